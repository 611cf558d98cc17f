"""One phase's least-squares problem, as users and stages get it."""

from pathlib import Path

from sysid_pipeline.estimation.least_squares import LeastSquares
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.estimation.optimizers.solve import Solution, solve


class Problem(LeastSquares):
    """A `LeastSquares` that can solve itself. The optimizers know only the base class."""

    def solve(self, checkpoint: Path | None = None) -> Solution:
        """The solve stage's own search. It writes nothing, unless it is given a checkpoint file to resume from."""
        return solve(self, Journal(checkpoint))

"""One phase's least-squares problem, as users and stages get it."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

from sysid_pipeline.estimation.least_squares import LeastSquares
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.estimation.optimizers.solve import Solution, solve
from sysid_pipeline.estimation.terms.space import ParameterSpace


class Problem(LeastSquares):
    """A `LeastSquares` that can solve itself. The optimizers know only the base class."""

    # A phase may solve more than once, as it learns its weights. Its problem then has the last weights, and this.
    solve_whole_phase: Callable[[Journal], Solution] | None = None

    def solve(self, checkpoint: Path | None = None) -> Solution:
        """The solve stage's own search. It writes nothing, unless it is given a checkpoint file to resume from."""
        journal = Journal(checkpoint)
        return self.solve_whole_phase(journal) if self.solve_whole_phase else solve(self, journal)

    def _over(self, space: ParameterSpace) -> Self:
        other = super()._over(space)
        other.solve_whole_phase = None  # it is no longer the phase's problem
        return other

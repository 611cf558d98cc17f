"""A search's best rollout so far, in a file that the guided page shows while the search goes on."""

import time
from pathlib import Path

import numpy as np

from sysid_pipeline.estimation.least_squares import LeastSquares
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.storage import write_npz

_INTERVAL, _MOST_SHARE = 1.0, 0.02  # s between pictures, and the share of the search's time that they may take


class Preview:
    """`costs` in the file has a row for each improvement: the seconds since the start, and the cost."""

    def __init__(self, path: Path, phase: str) -> None:
        self._path, self._phase = path, phase
        self._started = self._due = time.monotonic()
        self._costs: list[tuple[float, float]] = []
        self._residuals = 0  # of the best fit so far
        self._unshown: tuple[LeastSquares, Floats] | None = None

    def offer(self, problem: LeastSquares, values: Floats, cost: float) -> None:
        """Take a search's best values (P,). A fit to more of the data takes over, whatever its cost."""
        now = time.monotonic()
        if np.isfinite(cost) and (problem.objective.count > self._residuals or cost < self._costs[-1][1]):
            self._residuals, self._unshown = max(problem.objective.count, self._residuals), (problem, values)
            self._costs.append((now - self._started, cost))
        if self._unshown and now >= self._due:
            self._write(*self._unshown)
            self._unshown, self._due = None, now + max(_INTERVAL, (time.monotonic() - now) / _MOST_SHARE)

    def finish(self, problem: LeastSquares, values: Floats, cost: float) -> None:
        """Show the solution, whatever was shown before."""
        self._costs.append((time.monotonic() - self._started, cost))
        self._write(problem, values)

    def _write(self, problem: LeastSquares, values: Floats) -> None:
        """One slab, from the chunk in the middle of the data. A slow engine is spared that rollout."""
        if not problem.engine.fast:
            write_npz(self._path, {"phase": self._phase}, {"costs": np.array(self._costs)})
            return
        experiment, batch = problem.experiments[len(problem.experiments) // 2], problem.space.dynamics(values[None])
        motion = next(problem.engine.rollout(experiment, batch))
        channel, simulated = "effort" if experiment.chunk.by_torque else "position", experiment.joints.simulated
        measured = experiment.joints.gather(experiment.chunk.data.channels[channel].values[motion.samples])
        if experiment.chunk.by_torque:
            measured, best = measured / experiment.effort_scale(batch[0]), motion.values[0, :, 2]
        else:
            best = motion.values[0, :, 0] + batch.encoder_bias[0, simulated]
        arrays = {
            "time": experiment.chunk.time[motion.samples],
            "measured": measured,
            "best": best,
            "costs": np.array(self._costs),
        }
        header = {
            "phase": self._phase,
            "chunk": experiment.chunk.label,
            "joints": experiment.joint_names,
            "channel": channel,
        }
        write_npz(self._path, header, arrays)

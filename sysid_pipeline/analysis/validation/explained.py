"""How much of a log a model explains, beside a guess that needs no model.

The guess for a servo is that it is where it was told to be. For any other joint, it is that the joint keeps the speed
that it had when the replay last restarted. Unlike noise, that error grows with how hard the motion is.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sysid_pipeline.engines.base import Engine, in_threads, whole_rollout
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats


class PositionErrors(NamedTuple):
    """RMS in rad or m: the model's, and the guess's."""

    rmse: float
    guess_rmse: float

    @property
    def share(self) -> float:
        """Near 1 for a model that knows nothing."""
        return self.rmse / max(self.guess_rmse, 1e-12)


def guess_errors(experiment: Experiment) -> Floats:
    """(S, n) the guess less the measured position, NaN where there is none."""
    chunk, restarts = experiment.chunk, experiment.restarts
    window = np.searchsorted(restarts.steps, experiment.sample_steps, side="right") - 1
    since = (experiment.sample_steps - restarts.steps[window])[:, None] * experiment.timestep
    guess = restarts.position[window] + restarts.velocity[window] * since * restarts.windowed
    if (targets := chunk.data.channels.get("position_command")) is not None:
        commanded = experiment.joints.gather(targets.held_at(chunk.time))
        guess = np.where(np.isfinite(commanded), commanded, guess)
    return guess - experiment.measured_position


def guess_rmse(experiments: Sequence[Experiment]) -> float:
    """In rad or m."""
    return float(np.sqrt(np.nanmean(np.concatenate([guess_errors(each).ravel() for each in experiments]) ** 2)))


def position_errors(experiments: Sequence[Experiment], engine: Engine, dynamics: Dynamics) -> PositionErrors:
    """Of one set of values. The model's is inf if it diverges."""

    def errors(experiment: Experiment) -> Floats:
        measured = experiment.measured_position
        return (whole_rollout(engine, experiment, dynamics)[:, 0] - measured)[np.isfinite(measured)]

    with np.errstate(over="ignore", invalid="ignore"):
        rmse = np.sqrt(np.mean(np.concatenate(in_threads(errors, experiments)) ** 2))
    return PositionErrors(float(np.nan_to_num(rmse, nan=np.inf, posinf=np.inf)), guess_rmse(experiments))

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


class JointErrors(NamedTuple):
    """RMS in rad or m, each (J,), and NaN for a joint that is not simulated."""

    model: Floats
    still: Floats  # of holding the joint at its mean in each chunk, or where the replay last restarted
    guess: Floats
    worst: list[tuple[str, float]]  # the recording and the time in s around which the model is furthest off


def joint_errors(experiments: Sequence[Experiment], engine: Engine, dynamics: Dynamics) -> JointErrors:
    """Of one set of values. The model's is inf if it diverges."""
    count = len(dynamics.gain)
    sums, peaks, worst = np.zeros((4, count)), np.zeros(count), [("", 0.0)] * count
    for experiment, motion in zip(
        experiments, in_threads(lambda each: whole_rollout(engine, each, dynamics)[:, 0], experiments)
    ):
        measured, joints, restarts = experiment.measured_position, experiment.joints.simulated, experiment.restarts
        known = np.isfinite(measured)
        held = np.nansum(measured, axis=0) / np.maximum(known.sum(axis=0), 1)
        if restarts.windowed:
            held = restarts.position[np.searchsorted(restarts.steps, experiment.sample_steps, side="right") - 1]
        with np.errstate(over="ignore", invalid="ignore"):
            squares = np.where(
                known,
                np.nan_to_num((motion - measured) ** 2, nan=np.inf, posinf=np.inf),
                0,
            )
        sums[:, joints] += [
            squares.sum(axis=0),
            np.nansum((measured - held) ** 2, axis=0),
            np.nansum(guess_errors(experiment) ** 2, axis=0),
            known.sum(axis=0),
        ]
        for joint, own in zip(joints, squares.T):
            if own.max() > peaks[joint]:
                peaks[joint], worst[joint] = (
                    own.max(),
                    (experiment.chunk.data.name, float(experiment.chunk.time[own.argmax()])),
                )
    model, still, guess = np.sqrt(sums[:3] / np.where(sums[3] > 0, sums[3], np.nan))
    return JointErrors(model, still, guess, worst)

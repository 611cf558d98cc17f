"""Whether a new log still matches a fit: each joint's error, beside the most that the same robot would show.

Three things part an unchanged robot from its model. The sensors' noise is known well. The model's misfit is known
roughly, and grows with how hard the joint works. And what the fit's logs left undetermined shows on other motion, as
the spread among robots drawn from the posterior.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from typing_extensions import TypedDict

from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.residuals.replay import Comparison
from sysid_pipeline.estimation.yardsticks import guess_errors
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats

_TIMES_THE_NOISE, _TIMES_THE_REST = 2.0, 3.0


class Mismatch(TypedDict):
    """One joint's RMS error on the log, and the most that was expected: in rad, or in N m for a fit by torque."""

    joint: str
    error: float
    expected: float
    worst_at: float  # s from the log's start, the middle of the second with the largest error


class _Squares(NamedTuple):
    """Means (J,) over a dataset's samples. NaN for a joint with none."""

    error: Floats
    work: Floats  # of the model's own distance from its commands, or of its torque
    spread: Floats  # the variance among the robots of a batch, where the other two are its first robot's
    worst_at: Floats


def _of_experiment(dataset: Dataset, experiment: Experiment, batch: Dynamics) -> Floats:
    """(3, S, n) the squares of `_Squares`, NaN where nothing was measured."""
    comparison, parts = Comparison.of(experiment), []
    columns = comparison.columns("effort" if dataset.by_torque else "position")
    for motion in dataset.fast_engine().rollout(experiment, batch):
        with np.errstate(over="ignore", invalid="ignore"):
            values = comparison.simulated(motion, batch)[..., columns]
            spread = np.nan_to_num(values.var(axis=0), posinf=0.0)
        parts.append([values[0], comparison.measured(motion.samples)[:, columns], spread])
    simulated, measured, spread = np.concatenate(parts, axis=1)
    error = simulated - measured
    work = simulated if dataset.by_torque else guess_errors(experiment) - error
    scale = experiment.effort_scale(dataset.robot.dynamics) if dataset.by_torque else 1.0
    squares = np.nan_to_num([error**2, work**2, spread], nan=np.inf, posinf=np.inf) / scale**2
    return np.where(np.isfinite(measured), squares, np.nan)


def _squares(dataset: Dataset, batch: Dynamics) -> _Squares:
    joints = len(dataset.robot.joints)
    sums, counts, (worst, worst_at) = np.zeros((3, joints)), np.zeros(joints), np.zeros((2, joints))
    experiments = dataset.experiments()
    for experiment in experiments:
        squares, simulated = _of_experiment(dataset, experiment, batch), experiment.joints.simulated
        sums[:, simulated] += np.nansum(squares, axis=1)
        counts[simulated] += (~np.isnan(squares[0])).sum(axis=0)
        seconds = (experiment.chunk.time - experiments[0].chunk.time[0]).clip(0).astype(int)
        for column, joint in enumerate(simulated):
            by_second = np.bincount(seconds, np.nan_to_num(squares[0, :, column]))
            if by_second.max() > worst[joint]:
                worst[joint], worst_at[joint] = by_second.max(), by_second.argmax() + 0.5
    error, work, spread = sums / np.where(counts > 0, counts, np.nan)
    return _Squares(error, work, spread, worst_at)


def _noise_variance(dataset: Dataset) -> Floats:
    """(J,) in the unit of the errors."""
    if not dataset.by_torque:
        return dataset.noise["position"] ** 2
    is_current = dataset.training[0].chunk.data.effort_meaning == "current"
    return (dataset.noise["effort"] / (dataset.robot.dynamics.current_scale if is_current else 1.0)) ** 2


def find_mismatches(old: Dataset, new: Dataset, model: Dynamics, draws: Callable[[], Dynamics]) -> list[Mismatch]:
    """The joints that `model` does not explain in the new log, worst first."""
    before, after = _squares(old, old.robot.dynamics.batch()), _squares(new, model.batch())
    noise = np.fmin(_noise_variance(old), before.error)
    # A joint that happened to do little in the fit's logs is given the others' misfit.
    misfit, work = (np.fmax(squares, np.nanmean(squares)) for squares in (before.error - noise, before.work))
    misfit = misfit * np.fmax(after.work / work, 1.0)
    most = _TIMES_THE_NOISE**2 * noise + np.fmax(_noise_variance(new) - noise, 0.0) + _TIMES_THE_REST**2 * misfit
    if (after.error > most).any():
        most = most + _TIMES_THE_REST**2 * _squares(new, draws()).spread
    return [
        {
            "joint": old.robot.joint_names[joint],
            "error": float(np.sqrt(after.error[joint])),
            "expected": float(np.sqrt(most[joint])),
            "worst_at": float(after.worst_at[joint]),
        }
        for joint in np.argsort(-after.error / most)
        if after.error[joint] > most[joint]
    ]

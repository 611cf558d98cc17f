"""Replay one asset's chunks, and sum their errors by channel and joint."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from sysid_pipeline.artifacts.scores import Figures
from sysid_pipeline.engines.base import Engine, Motion, in_threads
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.reach import measured_stance
from sysid_pipeline.estimation.residuals.replay import Comparison, Objective, sum_of_squares
from sysid_pipeline.estimation.yardsticks import guess_errors, still_errors
from sysid_pipeline.model.free_base import BASE_JOINTS
from sysid_pipeline.model.recording import MEASURED
from sysid_pipeline.support.arrays import Floats

TRACE_POINTS = 12_000  # of each chunk, kept for plots


@dataclass(frozen=True, eq=False)
class Replay:
    """One chunk's replay. Sums are by (channel, joint), over every measured sample, those still settling included."""

    experiment: Experiment
    squares: dict[tuple[str, str], float]
    counts: dict[tuple[str, str], int]
    cost: float  # its part of its role's cost
    cost_weight: float
    trace: dict[str, Floats]

    @cached_property
    def naive(self) -> Floats:
        """(2, n) the squared position errors of a guess that needs no model, and of holding still."""
        return np.nansum(np.square([guess_errors(self.experiment), still_errors(self.experiment)]), axis=1)

    def torques_of(self, joint: str) -> Floats:
        """(3, T) at the trace's counted samples: a joint's measured and modelled torque, and 1 where that is sure."""
        chunk, column = self.experiment.chunk, self.experiment.joint_names.index(joint)
        rows = np.searchsorted(chunk.time, self.trace["time"])
        measured, modelled = self.trace["effort.measured"][:, column], self.trace["effort.simulated"][:, column]
        sure = self.experiment.sliding[rows, column] & np.isfinite(measured)
        return np.array([measured, modelled, sure])[:, chunk.counted()[rows]]

    @property
    def diverged(self) -> bool:
        """Whether any error is not finite."""
        return not np.isfinite(list(self.squares.values())).all()


def replay(experiment: Experiment, engine: Engine, objective: Objective | None = None) -> Replay:
    """Replay the experiment's own robot. The cost is zero without an `objective`."""
    dynamics = experiment.robot.dynamics.batch()
    comparison = Comparison.of(experiment)
    compared = objective.comparisons if objective else ()
    weighted = next((found for found in compared if found.experiment is experiment), None)
    kept = np.arange(len(experiment.chunk.time)) % -(-len(experiment.chunk.time) // TRACE_POINTS) == 0
    squares, counts, cost, simulated = 0.0, 0, 0.0, []
    for motion in engine.rollout(experiment, dynamics):
        if objective and weighted:
            cost += float(
                sum_of_squares(objective.residuals(weighted, Motion(motion.samples, motion.values.copy()), dynamics))[0]
            )
        values = comparison.simulated(motion, dynamics)[0]
        measured = comparison.measured(motion.samples)
        with np.errstate(over="ignore", invalid="ignore"):
            squares += (np.where(np.isfinite(measured), values - measured, 0.0) ** 2).sum(axis=0)
        counts += np.isfinite(measured).sum(axis=0)
        simulated.append(values[kept[motion.samples]])
    if "effort" in comparison.channels:
        np.asarray(squares)[comparison.columns("effort")] /= experiment.effort_scale(dynamics[0]) ** 2  # to N m
    sums: tuple[dict, dict] = ({}, {})
    trace = {"time": experiment.chunk.time[kept]}
    for channel in comparison.channels:
        columns = comparison.columns(channel)
        keys = (
            [("pose", "tip")] * 3 + [("orientation", "tip")] * 3
            if channel == "pose"
            else [(channel, name) for name in experiment.joint_names]
        )
        for total, values in zip(sums, (squares, counts)):
            for key, value in zip(keys, np.asarray(values)[columns].tolist()):
                total[key] = total.get(key, 0) + value
        if channel in MEASURED:
            trace[f"{channel}.simulated"] = np.vstack(simulated)[:, columns]
            trace[f"{channel}.measured"] = experiment.joints.gather(
                experiment.chunk.data.channels[channel].values[kept]
            )
    if experiment.chunk.by_torque:
        trace["position.simulated"] = trace["position.measured"] = experiment.joints.gather(
            experiment.chunk.data.position.values[kept]
        )
        for name in ("effort.simulated", "effort.measured"):
            trace[name] = trace[name] / experiment.effort_scale(dynamics[0])
    trace["held"] = experiment.joints.held
    if experiment.chunk.support.moves_base:
        trace["base"] = measured_stance(experiment, trace["time"]).motion[0, :, :BASE_JOINTS]
    weight = experiment.chunk.weight * objective.counts[weighted] if objective and weighted else 0.0
    return Replay(experiment, *sums, cost, weight, trace)


def replay_all(experiments: Sequence[Experiment], engine: Engine, objective: Objective | None = None) -> list[Replay]:
    """`replay` of each, on all cores where the engine allows."""
    work = partial(replay, engine=engine, objective=objective)
    return in_threads(work, experiments) if engine.fast else list(map(work, experiments))


def errors(replays: Sequence[Replay], joint: str | None = None) -> Figures:
    """CHANNEL_rmse over these chunks, for one joint or all. NaN if a replay diverged."""
    totals: dict[str, Floats] = {}
    for found in replays:
        for (channel, name), square in found.squares.items():
            if joint in (None, name) and found.counts[channel, name]:
                totals[channel] = totals.get(channel, np.zeros(2)) + np.array([square, found.counts[channel, name]])
    return {f"{channel}_rmse": float(np.sqrt(square / count)) for channel, (square, count) in totals.items()}


def by_joint(replays: Sequence[Replay]) -> dict[str, Figures]:
    """`errors`, for each joint that was measured."""
    names = dict.fromkeys(name for found in replays for name in found.experiment.joint_names)
    figures = {name: errors(replays, name) for name in names}
    return {name: found for name, found in figures.items() if found}

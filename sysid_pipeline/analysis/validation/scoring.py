"""Replay one asset and measure its error: by role, channel, joint, chunk and excitation tag."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np

from sysid_pipeline.artifacts.scores import Figures, RoleScores, Scores
from sysid_pipeline.engines.base import Engine, Motion, in_threads
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.reach import measured_stance
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.residuals import Comparison, Objective, sum_of_squares
from sysid_pipeline.fitting.settings import ResidualSettings
from sysid_pipeline.model.chunk import ROLES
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

    @property
    def diverged(self) -> bool:
        """Whether any error is not finite."""
        return not np.isfinite(list(self.squares.values())).all()


def replay(experiment: Experiment, engine: Engine, objective: Objective | None = None) -> Replay:
    """Replay the experiment's own robot. The cost is zero without an `objective`."""
    dynamics = experiment.robot.dynamics.batch()
    comparison = Comparison.of(experiment)
    weighted = (
        next((each for each in objective.comparisons if each.experiment is experiment), None) if objective else None
    )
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
    trace["held"] = experiment.joints.held
    if experiment.chunk.standing:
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
    for each in replays:
        for (channel, name), square in each.squares.items():
            if joint in (None, name) and each.counts[channel, name]:
                totals[channel] = totals.get(channel, np.zeros(2)) + np.array([square, each.counts[channel, name]])
    return {f"{channel}_rmse": float(np.sqrt(square / count)) for channel, (square, count) in totals.items()}


def by_joint(replays: Sequence[Replay]) -> dict[str, Figures]:
    """`errors`, for each joint that was measured."""
    names = dict.fromkeys(name for each in replays for name in each.experiment.joint_names)
    return {name: found for name in names if (found := errors(replays, name))}


def _group(replays: Sequence[Replay], role_weight: float) -> Figures:
    weight = sum(each.cost_weight for each in replays)
    return {"cost": sum(each.cost for each in replays) * role_weight / weight if weight else np.nan, **errors(replays)}


def score(bench: ReplayBench, residuals: ResidualSettings, engine: Engine) -> tuple[Scores, list[Replay]]:
    """Every role's figures, with weights from the training data, and each chunk's replay."""
    roles, everything = dict[str, RoleScores](), []
    for role in ROLES:
        if not (experiments := bench.experiments(role)):
            continue
        objective = Objective(experiments, bench.noise, residuals)
        replays = replay_all(experiments, engine, objective)
        weight = sum(each.cost_weight for each in replays)
        tags = dict.fromkeys(each.experiment.chunk.excitation for each in replays)
        breakdowns = {
            "diverged": any(each.diverged for each in replays),
            "joints": by_joint(replays),
            "chunks": {each.experiment.chunk.label: _group([each], weight) for each in replays},
            "excitations": {
                tag: _group([each for each in replays if each.experiment.chunk.excitation == tag], weight)
                for tag in tags
            },
        }
        roles[role] = cast(RoleScores, _group(replays, weight) | breakdowns)
        everything += replays
    scores: Scores = {"engine": engine.name, "timestep": bench.timestep, "roles": roles}
    if any(chunk.skipped for chunk in bench.chunks):
        scores["every_sample"] = _on_every_sample(bench, engine, everything)
    return scores, everything


def _on_every_sample(bench: ReplayBench, engine: Engine, replays: Sequence[Replay]) -> dict[str, Figures]:
    """By role, with nothing left out and so with no restart after it."""
    whole = replace(bench, chunks=[replace(chunk, skipped=()) for chunk in bench.chunks if chunk.skipped])
    again = [each for each in replays if not each.experiment.chunk.skipped] + replay_all(whole.experiments(), engine)
    return {
        role: errors(own) for role in ROLES if (own := [each for each in again if each.experiment.chunk.role == role])
    }

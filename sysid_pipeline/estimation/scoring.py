"""Replay one asset and measure its error: by role, channel, joint, chunk and excitation tag."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import cast

import numpy as np

from sysid_pipeline.artifacts.scores import Figures, RoleScores, Scores, Yardstick, headline
from sysid_pipeline.engines.base import Engine, Motion, in_threads
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.reach import measured_stance
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.residuals.replay import Comparison, Objective, sum_of_squares
from sysid_pipeline.estimation.settings import ResidualSettings
from sysid_pipeline.estimation.yardsticks import guess_errors, still_errors
from sysid_pipeline.model.chunk import ROLES, Role
from sysid_pipeline.model.free_base import BASE_JOINTS
from sysid_pipeline.model.recording import MEASURED
from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.support.storage import plain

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

    @cached_property
    def sliding(self) -> Mask:
        """(T, n) the trace's samples at which a torque is both measured and sure."""
        rows = np.searchsorted(self.experiment.chunk.time, self.trace["time"])
        sure = self.experiment.sliding() & self.experiment.chunk.counted()[:, None]
        return sure[rows] & np.isfinite(self.trace["effort.measured"])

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
    if "effort" in comparison.channels:
        np.asarray(squares)[comparison.columns("effort")] /= comparison.effort_scale(dynamics[0]) ** 2  # to N m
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
            trace[name] = trace[name] / comparison.effort_scale(dynamics[0])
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


def _furthest_off(replays: Sequence[Replay], name: str, channel: str) -> tuple[str, float]:
    """The recording and the time of a joint's largest error."""
    worst = (-1.0, "", 0.0)
    for found in replays:
        errors = found.trace[f"{channel}.simulated"] - found.trace[f"{channel}.measured"]
        missed = np.nan_to_num(np.abs(errors[:, found.experiment.joint_names.index(name)]))
        time = float(found.trace["time"][missed.argmax()])
        worst = max(worst, (float(missed.max()), found.experiment.chunk.data.name, time))
    return worst[1:]


def _yardstick(dataset: Dataset, replays: Sequence[Replay], name: str) -> Yardstick:
    sums = np.zeros(3)
    for found in replays:
        sums += [*found.naive[:, found.experiment.joint_names.index(name)], found.counts["position", name]]
    sizes, joint = dataset.magnitudes, dataset.robot.joint_names.index(name)
    recording, time = _furthest_off(replays, name, "position")
    return {
        "guess": float(np.sqrt(sums[0] / sums[2])),
        "still": float(np.sqrt(sums[1] / sums[2])),
        "noise": float(np.nan_to_num(dataset.noise["position"][joint])),
        "travel": float(sizes.highest[joint] - sizes.lowest[joint]) if sizes.moves[joint] else None,
        "worst_recording": recording,
        "worst_time": time,
    }


def _torque_yardstick(dataset: Dataset, replays: Sequence[Replay], name: str) -> Yardstick:
    """The guess that needs no model is that the joint takes no torque."""
    parts = [
        np.array([found.trace["effort.measured"], found.trace["effort.simulated"], found.sliding])[
            :,
            found.experiment.chunk.counted()[np.searchsorted(found.experiment.chunk.time, found.trace["time"])],
            found.experiment.joint_names.index(name),
        ]
        for found in replays
    ]
    measured, modelled, sliding = np.hstack(parts)

    def rms(values: Floats, chosen: Floats) -> float:
        return float(np.sqrt(np.mean(values[chosen > 0] ** 2))) if chosen.any() else 0.0

    sizes, joint = dataset.magnitudes, dataset.robot.joint_names.index(name)
    scale = Comparison.of(replays[0].experiment).effort_scale(dataset.robot.dynamics)
    noise = dataset.noise["effort"][joint] / scale[replays[0].experiment.joint_names.index(name)]
    recording, time = _furthest_off(replays, name, "effort")
    known = np.isfinite(measured)
    return {
        "guess": rms(measured, sliding),
        "still": rms(measured, sliding),
        "noise": float(np.nan_to_num(abs(noise))),
        "travel": float(sizes.effort[joint]) if sizes.moves[joint] else None,
        "worst_recording": recording,
        "worst_time": time,
        "sliding_error": rms(modelled - measured, sliding),
        "percent": 100 * rms(modelled - measured, known) / (rms(measured, known) or np.nan),
    }


def _yardsticks(dataset: Dataset, replays: Sequence[Replay]) -> dict[str, Yardstick]:
    """For the joints' positions or, if nothing was replayed, for their torques."""
    replayed = [found for found in replays if not found.experiment.chunk.by_torque]
    channel, measure = ("position", _yardstick) if replayed else ("effort", _torque_yardstick)
    yardsticks = {}
    for name in dict.fromkeys(name for found in replays for name in found.experiment.joint_names):
        having = [found for found in replayed or replays if found.counts.get((channel, name))]
        if having:
            yardsticks[name] = measure(dataset, having, name)
    return yardsticks


def role_scores(
    dataset: Dataset, role: Role, residuals: ResidualSettings, engine: Engine, weighed_as: Dataset | None = None
) -> tuple[RoleScores, list[Replay]]:
    """One role's figures, and each chunk's replay. Weights and sizes are those of `weighed_as`'s training data."""
    weighed_as, experiments = weighed_as or dataset, dataset.experiments(role)
    replays = replay_all(experiments, engine, Objective(experiments, weighed_as.noise, residuals))
    weight, joints = sum(found.cost_weight for found in replays), by_joint(replays)
    tags = dict.fromkeys(experiment.chunk.excitation for experiment in experiments)
    breakdowns = {
        "diverged": any(found.diverged for found in replays),
        "joints": joints,
        "chunks": {found.experiment.chunk.label: _group([found], weight) for found in replays},
        "excitations": {
            tag: _group([found for found in replays if found.experiment.chunk.excitation == tag], weight)
            for tag in tags
        },
        "yardsticks": _yardsticks(weighed_as, replays),
    }
    return cast(RoleScores, plain(_group(replays, weight) | breakdowns)), replays


def score(dataset: Dataset, residuals: ResidualSettings, engine: Engine) -> tuple[Scores, list[Replay]]:
    """Every role's figures on all that the user has not excluded. Any that leave out more, or less, stand beside them.

    The replays that are returned restart after each stretch that is left out.
    """
    roles, every_sample, replays = dict[str, RoleScores](), dict[str, Figures](), []
    for role in ROLES:
        chunks = [chunk for chunk in dataset.chunks if chunk.role == role]
        if not chunks:
            continue
        roles[role], found = role_scores(dataset, role, residuals, engine)
        replays += found
        left_out = [
            (chunk.data.name, *stretch)
            for chunk in chunks
            for stretch in chunk.skipped
            if stretch not in chunk.excluded
        ]
        if left_out:
            whole = role_scores(dataset.with_disturbances(), role, residuals, engine, dataset)[0]
            roles[role] = whole | {"undisturbed": roles[role], "left_out": left_out}
        if any(chunk.excluded for chunk in chunks):
            unbroken = replace(dataset, chunks=[replace(chunk, skipped=()) for chunk in dataset.chunks])
            every_sample[role] = errors(replay_all(unbroken.experiments(role), engine))
        elif any(chunk.skipped for chunk in dataset.chunks):
            every_sample[role] = headline(roles[role])
    scores: Scores = {"engine": engine.name, "timestep": dataset.timestep, "roles": roles}
    if every_sample:
        scores["every_sample"] = every_sample
    return scores, replays


def phase_scores(dataset: Dataset, residuals: ResidualSettings) -> tuple[Scores, list[Replay]]:
    """`score` in the reference engine, and also on the chunks by which a phase is judged, if those are fewer."""
    scores, replays = score(dataset, residuals, dataset.reference_engine())
    judged = dataset.on_base(residuals.base)
    if residuals.base != "any" and judged.experiments("train"):
        scores["judged"] = score(judged, residuals, dataset.reference_engine())[0]["roles"]
    return scores, replays

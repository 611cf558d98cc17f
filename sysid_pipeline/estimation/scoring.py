"""Score one asset: by role, channel, joint, chunk and excitation tag, and against what needs no model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from sysid_pipeline.artifacts.scores import Figures, RoleScores, Scores, Yardstick, headline
from sysid_pipeline.engines.base import Engine
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.replays import Replay, by_joint, errors, replay_all
from sysid_pipeline.estimation.residuals.replay import Objective
from sysid_pipeline.estimation.settings import ResidualSettings
from sysid_pipeline.model.chunk import ROLES, Role
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.storage import plain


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
    measured, modelled, sliding = np.hstack([found.torques_of(name) for found in replays])

    def rms(values: Floats, chosen: Floats) -> float:
        return float(np.sqrt(np.mean(values[chosen > 0] ** 2))) if chosen.any() else 0.0

    sizes, joint = dataset.magnitudes, dataset.robot.joint_names.index(name)
    scale = replays[0].experiment.effort_scale(dataset.robot.dynamics)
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

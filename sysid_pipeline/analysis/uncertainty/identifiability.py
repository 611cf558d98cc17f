"""Which parameters the data determines, from the noise-weighted rollout Jacobian."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from sysid_pipeline.analysis.uncertainty.intervals import Intervals, LocalFit, intervals
from sysid_pipeline.artifacts.analysis import Assessment, CoupledGroup, Estimate, ValueVerdict
from sysid_pipeline.fitting.families import CURRENT_SCALE
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.solve import has_no_effect
from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

WIDE = 0.25  # an interval's half-width, over the value, beyond which a parameter is weak
# How many times its variance grows because the others are unknown too. At 1000, any model error is magnified 30-fold.
_COUPLED, _COUPLED_IF_WIDE = 1000.0, 30.0
_RANK_TOLERANCE = 1e-5  # of the largest singular value, with columns scaled to one; differencing is good to 1e-7
_PAIRED = 0.9  # the correlation from which two parameters are said to stand in for each other
_GROUPS_SHOWN = 3
_NEEDS_MOTION = ("friction", "viscous", "armature", "damping", "delay")


def assess(fit: LocalFit, solved: bool = True) -> Assessment:
    """Rank and condition, an entry with a verdict for each parameter, and the coupled groups."""
    space = fit.problem.space
    hessian = fit.data.hessian
    found = intervals(fit, solved)
    count = fit.problem.objective.count
    idle = has_no_effect(hessian, fit.reach, found.variance * count, count)
    size = np.maximum(np.abs(fit.values), space.typical)
    # Before the solve, the distance to a refit is only how wrong the start is.
    displaced = np.abs(np.array([found.refit, found.released]) - fit.values).max(axis=0) * solved
    wide = (found.half_width + displaced > WIDE * size) | _never_moves(fit)
    inflation = np.diag(hessian) * np.diag(found.covariance) / found.variance
    coupled = ~idle & (inflation > np.where(wide, _COUPLED_IF_WIDE, _COUPLED))
    stopped = space.at_bound(fit.values) & solved  # a start at a bound says nothing of the data
    verdicts = np.select([idle, coupled, stopped, wide], ["no_effect", "coupled", "at_bound", "weak"], "identifiable")
    sensitivity = np.sqrt(np.diag(hessian)) * 0.1 * size / space.stretch(fit.values)
    prior_width = np.full(len(space), np.inf)
    prior_width[space.with_prior] = 2 / space.prior_jacobian(fit.values).sum(axis=1)
    undetermined = idle | (inflation > 1e8)
    entries: dict[str, Estimate] = {
        name: {
            "value": fit.values[index],
            "low": space.lower[index] if undetermined[index] else found.low[index],
            "high": space.upper[index] if undetermined[index] else found.high[index],
            "verdict": cast(ValueVerdict, str(verdicts[index])),
            "unit": space.parameters[index].unit(space.robot),
            "bounds": [space.lower[index], space.upper[index]],
            "relative_interval": found.half_width[index] / size[index],
            "sensitivity": sensitivity[index],
            "at_bound": stopped[index],
            "held_by_prior": found.half_width[index] > prior_width[index] / 2,
            "recordings_differ": found.between_recordings[index],
            "joint_refit": found.refit[index],
        }
        for index, name in enumerate(space.names)
    }
    return _spectrum(hessian, idle) | {"parameters": entries, "groups": list(_groups(fit, found, coupled, idle))}


def _never_moves(fit: LocalFit) -> Mask:
    """A stuck joint still creeps in the simulator, which lends its friction a slope that no robot has."""
    travel = np.zeros(len(fit.problem.space.robot.joints))
    for experiment in fit.problem.experiments:
        positions = experiment.joints.gather(experiment.chunk.data.position.interpolated_at(experiment.chunk.time))
        spread = np.nan_to_num(np.ptp(np.percentile(positions, [1, 99], axis=0), axis=0), nan=np.inf)
        travel[experiment.joints.simulated] = np.maximum(travel[experiment.joints.simulated], spread)
    least = np.array([0.001 if joint.prismatic else 0.01 for joint in fit.problem.space.robot.joints])
    return np.array(
        [
            each.family in _NEEDS_MOTION and (travel < least)[list(each.members)].all()
            for each in fit.problem.space.parameters
        ]
    )


def _spectrum(hessian: Floats, idle: Mask) -> Assessment:
    scale = np.where(idle, 0.0, 1 / np.sqrt(np.maximum(np.diag(hessian), 1e-300)))
    singular = np.sqrt(np.maximum(np.linalg.eigvalsh(hessian * np.outer(scale, scale))[::-1], 0))
    rank = int((singular > _RANK_TOLERANCE * singular[0]).sum())
    return {
        "size": len(hessian),
        "rank": rank,
        "condition": min(singular[0] / max(singular[-1], 1e-16), 1e16) if rank else 1e16,
    }


def _groups(fit: LocalFit, found: Intervals, coupled: Mask, idle: Mask) -> Iterator[CoupledGroup]:
    space = fit.problem.space
    logs_effort = any(each.effort for each in fit.problem.experiments)
    remedy = "fix one, or " + ("record richer motion" if logs_effort else "log effort")
    spread = np.sqrt(np.diag(found.covariance))
    correlation = found.covariance / np.outer(spread, spread) * np.outer(~idle, ~idle)
    np.fill_diagonal(correlation, 0)
    strength = np.abs(correlation)
    linked = (strength >= np.minimum(_PAIRED, strength.max(axis=1, keepdims=True))) & (strength > 0) & coupled[:, None]
    linked = linked | linked.T
    left = set(np.flatnonzero(coupled).tolist())
    while left:
        members = {min(left)}
        while (grown := members | set(np.flatnonzero(linked[list(members)].any(axis=0)).tolist())) != members:
            members = grown
        left -= members
        order = sorted(members)
        parameters = [space.parameters[index] for index in order]
        if coupled[order].all():
            text = _in_words(parameters, correlation[np.ix_(order, order)])
        else:
            # A large value can be well known although its small error hides another altogether.
            hidden = listing((space.names[index] for index in order if coupled[index]), 4)
            others = listing((space.names[index] for index in order if not coupled[index]), 4)
            text = f"the effect of {hidden} cannot be told from a small change in {others}"
        yield {"parameters": [each.name for each in parameters], "text": f"{text}: {remedy}"}


def _in_words(parameters: list[Parameter], correlation: Floats) -> str:
    families = list(dict.fromkeys(each.family for each in parameters))
    keys = list(dict.fromkeys(each.key for each in parameters))
    owners = listing(dict.fromkeys(each.owner for each in parameters), 4)
    if len(parameters) == 2 and abs(correlation[0, 1]) >= _PAIRED:
        first, second = families if len(keys) == 1 else [each.name for each in parameters]
        suffix = f" of {owners}" if len(keys) == 1 else ""
        return f"only {first} {'/' if correlation[0, 1] > 0 else '+'} {second}{suffix} is determined"
    if np.abs(correlation).max() < _PAIRED:
        names = listing(each.name for each in parameters)
        return f"the values {names} are determined only in combination with several others"
    what = "ratios" if (correlation >= 0).all() else "combinations"
    return f"only {what} of {listing(families)} of {owners} are determined"


def gradient_agreement(training: LocalFit, validation: LocalFit) -> dict[str, float]:
    """The cosine between the two gradients, overall and by family. Near 1, what helps one helps the other."""
    curvature = np.diag(training.data.hessian) + np.diag(validation.data.hessian)
    scale = np.divide(1.0, np.sqrt(curvature), out=np.zeros(len(curvature)), where=curvature > 0)
    one, other = training.data.gradient * scale, validation.data.gradient * scale
    families = np.array([each.family for each in training.problem.space.parameters])
    subsets = {"all": families == families} | {str(name): families == name for name in dict.fromkeys(families)}
    return {
        name: float(one[own] @ other[own] / max(np.linalg.norm(one[own]) * np.linalg.norm(other[own]), 1e-300))
        for name, own in subsets.items()
    }


def verdict_findings(assessment: Assessment) -> Iterator[Finding]:
    """A finding for each kind of value that the data does not determine."""
    entries = {name: entry for name, entry in assessment["parameters"].items() if not name.startswith(CURRENT_SCALE)}

    def having(verdict: str) -> list[str]:
        return [name for name, entry in entries.items() if entry["verdict"] == verdict]

    if rest := [name for group in assessment["groups"][_GROUPS_SHOWN:] for name in group["parameters"]]:
        yield Finding(
            "coupled", "warning", f"{listing(rest, 4)} are determined only in combinations.", "The report lists them."
        )
    for group in assessment["groups"][:_GROUPS_SHOWN]:
        yield Finding("coupled", "warning", f"{group['text'][0].upper()}{group['text'][1:]}.")
    moved = [name for name in having("no_effect") if entries[name].get("moved")]
    if unanchored := [name for name in moved if not entries[name]["held_by_prior"]]:
        cause = (
            f"{listing(unanchored)} had to leave their start, but a wide range of values fits as well as those written."
        )
        yield Finding("no_effect", "warning", cause, "Do not take them for measurements. Move those joints more.")
    if idle := [name for name in having("no_effect") if name not in moved]:
        fix = (
            "Gains that the log states replace the asset's: fit `gain` instead."
            if any(name.startswith(("stiffness", "damping")) for name in idle)
            else ""
        )
        yield Finding(
            "no_effect", "note", f"{listing(idle)} have no effect on this motion, and are held at their start.", fix
        )
    if weak := having("weak"):
        yield Finding(
            "weak", "note", f"{listing(weak)} are only weakly determined.", "`sysid excite` designs a motion for them."
        )
    if stopped := [name for name, entry in entries.items() if entry["at_bound"] and entry["verdict"] != "no_effect"]:
        natural = all(
            abs(entries[name]["value"]) < 1e-3 * entries[name]["bounds"][1] and entries[name]["bounds"][0] == 0
            for name in stopped
        )
        fix = (
            ""
            if natural
            else "Widen the bounds if the value is plausible; otherwise a missing family is being absorbed."
        )
        yield Finding(
            "at_bound",
            "note" if natural else "warning",
            f"{listing(stopped)} stopped at a bound, so they are limits, not measurements.",
            fix,
        )
    if held := [name for name, entry in entries.items() if entry["held_by_prior"]]:
        yield Finding(
            "held_by_prior", "note", f"{listing(held)} are held near the source's values by the prior, not by the data."
        )

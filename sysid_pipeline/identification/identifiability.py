"""Which parameters the data determines, from the noise-weighted rollout Jacobian."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from sysid_pipeline.artifacts.analysis import Assessment, CoupledGroup, Estimate, ValueVerdict
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.families import CURRENT_SCALE
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.solve import has_no_effect
from sysid_pipeline.identification.intervals import Intervals, LocalFit, intervals
from sysid_pipeline.identification.policy import WIDE
from sysid_pipeline.identification.posterior import Posterior
from sysid_pipeline.identification.priors import damping_shows
from sysid_pipeline.identification.uncertainty import Uncertainty
from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

# How many times its variance grows because the others are unknown too. At 1000, any model error is magnified 30-fold.
_COUPLED, _COUPLED_IF_WIDE = 1000.0, 30.0
_RANK_TOLERANCE = 1e-5  # of the largest singular value, with columns scaled to one; differencing is good to 1e-7
_PAIRED = 0.9  # the correlation from which two parameters are said to stand in for each other
_GROUPS_SHOWN = 3
_Z = 1.96
_USUAL_BANDWIDTH = 30.0  # rad/s, of a position loop whose gains are not known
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


def allow_for_assumptions(
    assessment: Assessment, fit: LocalFit, found: Posterior, bench: ReplayBench, uncertainty: Uncertainty
) -> None:
    """Make each interval the posterior's, and lower the verdicts that no longer hold."""
    space, sizes, tied = fit.problem.space, bench.magnitudes, list[Parameter]()
    for index, parameter in enumerate(space.parameters):
        entry, size = assessment["parameters"][parameter.name], max(abs(fit.values[index]), space.typical[index])
        value, centre = entry["value"], found.centre[index]
        spread = np.hypot(found.spread[index], uncertainty.laws * value)
        half = float(np.hypot(found.kept[index] * entry["relative_interval"] * size, _Z * spread))
        half = max(half, min(_Z * found.deviation[index], parameter.upper - parameter.lower))
        low, high = (value + found.kept[index] * (end - value) for end in (entry["low"], entry["high"]))
        if [entry["low"], entry["high"]] == entry["bounds"]:  # the data says nothing, so only a prior can
            half, low, high = min(_Z * found.deviation[index], parameter.upper - parameter.lower), value, value
        # Every assumption may also hold exactly, as in a simulated log.
        low, high = (
            min(low, value - _Z * uncertainty.laws * abs(value)),
            max(high, value + _Z * uncertainty.laws * abs(value)),
        )
        late = 2 * uncertainty.logging * _from_logging(parameter, bench)
        entry["low"] = max(min(low, centre - half) - late, parameter.lower)
        entry["high"] = min(max(high, centre + half), parameter.upper)
        entry["relative_interval"] = half / size
        reach = max(value - entry["low"], entry["high"] - value, half)
        if reach > WIDE * size and entry["verdict"] in ("identifiable", "weak"):
            hidden = (
                parameter.family in ("viscous", "damping")
                and (sizes.servo & ~damping_shows(sizes))[list(parameter.members)].any()
            )
            entry["verdict"] = "coupled" if hidden else "weak"
            tied += [parameter] * bool(hidden)
            entry["limited_by"] = (
                "logging" if late > half else found.owed_to[index] if _Z * found.spread[index] > 0.7 * half else "data"
            )
    if tied:
        text = (
            f"on {listing((each.key for each in tied), 4)} only viscous + gain x damping shows, and one of them was "
            "held: log effort"
        )
        assessment["groups"].append({"parameters": [each.name for each in tied], "text": text})


def doubt_everything(assessment: Assessment) -> None:
    """For a fit whose replay diverges once an assumption is moved: only the bounds then limit a value."""
    for entry in assessment["parameters"].values():
        entry["low"], entry["high"] = entry["bounds"]
        entry["limited_by"] = "step"
        if entry["verdict"] == "identifiable":
            entry["verdict"] = "weak"


def _from_logging(parameter: Parameter, bench: ReplayBench) -> float:
    """How much a value would gain if what drives the replay were logged one whole sample late."""
    sizes, joint = bench.magnitudes, parameter.members[0]
    if parameter.family == "delay":  # commands that changed between two rows look delayed, unless effort shows them
        polled = not (sizes.effort_known & ~sizes.effort_commanded).any() and all(map(_is_polled, bench.training))
        return sizes.command_period if polled else 0.0
    if (
        parameter.family not in ("viscous", "armature")
        or not sizes.effort_replayed[joint]
        or "hidden_servo" in sizes.robot.dynamics.scene
    ):
        return 0.0
    # A servo's effort that is held from one sample to the next lacks its feedback, which the joint's terms make up for.
    inertia, period = (
        sizes.inertia[joint] + sizes.robot.dynamics.armature[joint],
        bench.training[0].chunk.data.position.period,
    )
    return float(inertia * period * _USUAL_BANDWIDTH ** (2 if parameter.family == "viscous" else 1))


def _is_polled(experiment: Experiment) -> bool:
    """Whether commands were sampled with the positions, and not logged as they were sent."""
    data = experiment.chunk.data
    if (commands := data.channels.get("position_command")) is None:
        return False
    changes = np.abs(np.diff(commands.values[:, commands.present], axis=0)).sum(axis=1) > 0
    return bool(np.isclose(commands.period, data.position.period, rtol=0.01) and (changes[1:] & changes[:-1]).any())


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
            "coupled",
            "warning",
            f"{listing(rest, 4)} cannot be told apart from other values.",
            "The report lists them.",
        )
    for group in assessment["groups"][:_GROUPS_SHOWN]:
        yield Finding("coupled", "warning", f"{group['text'][0].upper()}{group['text'][1:]}.")
    moved = [name for name in having("no_effect") if entries[name].get("moved")]
    if unanchored := [name for name in moved if not entries[name]["held_by_prior"]]:
        cause = f"{listing(unanchored)} had to change, but many other values would fit equally well."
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
            else "Widen the bounds if the value is plausible; if not, it makes up for something not fitted."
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

"""Which values the data determines: an interval and a verdict for each, read from the posterior."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from sysid_pipeline.artifacts.analysis import Assessment, CoupledGroup, Estimate, ValueVerdict
from sysid_pipeline.estimation.linear_model import inverse
from sysid_pipeline.estimation.optimizers.solve import has_no_effect
from sysid_pipeline.estimation.posterior import Z_95, Posterior
from sysid_pipeline.estimation.terms.families import CURRENT_SCALE
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.space import ParameterSpace
from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

# An interval's reach over its value, beyond which the value is `weak`. A convention: its first digit is then in doubt.
WIDE = 0.25
# How many times its variance grows because the others are unknown too. At 1000, any model error is magnified 30-fold.
_COUPLED, _COUPLED_IF_WIDE = 1000.0, 30.0
_RANK_TOLERANCE = 1e-5  # of the largest singular value, with columns scaled to one; differencing is good to 1e-7
_PAIRED = 0.9  # the correlation from which two parameters are said to stand in for each other
_GROUPS_SHOWN = 3
_NEEDS_MOTION = ("friction", "viscous", "armature", "damping", "delay")


def assess(found: Posterior, *, solved: bool = True) -> Assessment:
    """Rank and condition, an entry for each fitted value, and the coupled groups. Unless `solved`, they are starts."""
    count, space = found.fitted, ParameterSpace(found.space.robot, found.space.parameters[: found.fitted])
    values, information = space.initial, found.information[:count, :count]
    size = np.maximum(np.abs(values), space.typical)
    low, high = found.intervals()
    # Before the solve, the distance to the peak is only how wrong the start is.
    reach = np.maximum(Z_95 * found.deviation, solved * np.maximum(values - low, high - values))
    wide = (reach > WIDE * size) | _never_moves(found, space)

    felt = np.diag(information) / found.errors.counts.sum()  # the share by which the cost grows for a unit, squared
    idle = has_no_effect(felt, space.stretch(values) * space.reach(values), 1.0, len(found.linear.residuals))
    from_data_alone = inverse(
        information + found.linear.loose_precision[:count, :count] + 1e-12 * np.diag(np.diag(information))
    )
    inflation = np.diag(information) * np.diag(from_data_alone)
    coupled = ~idle & (inflation > np.where(wide, _COUPLED_IF_WIDE, _COUPLED))
    stopped = space.at_bound(values) & solved  # a start at a bound says nothing of the data
    # The share of each value that the data sets is the diagonal of the resolution matrix.
    from_data = np.diag(found.covariance_as_assumed @ information)
    held_by_prior = np.array([value.prior is not None for value in space.parameters]) & (from_data < 0.5)
    weak = wide | held_by_prior  # a narrow interval that only repeats the prior is no measurement
    verdicts = np.select([idle, coupled, stopped, weak], ["no_effect", "coupled", "at_bound", "weak"], "identifiable")

    entries: dict[str, Estimate] = {}
    for index, parameter in enumerate(space.parameters):
        entries[parameter.name] = {
            "value": values[index],
            "low": low[index],
            "high": high[index],
            "verdict": cast(ValueVerdict, str(verdicts[index])),
            "unit": parameter.unit(space.robot),
            "bounds": [parameter.lower, parameter.upper],
            "relative_interval": Z_95 * found.deviation[index] / size[index],
            "sensitivity": 0.1 * size[index] * np.sqrt(felt[index]),
            "at_bound": stopped[index],
            "held_by_prior": held_by_prior[index],
            "joint_refit": found.peak[index],
        }
        if wide[index]:
            entries[parameter.name]["limited_by"] = _limited_by(found, index)
    logs_effort = any(experiment.effort for experiment in found.dataset.training)
    remedy = "fix one, or " + ("record richer motion" if logs_effort else "log effort")
    groups = list(_groups(space, from_data_alone, coupled, idle, remedy))
    return _spectrum(information, idle) | {"parameters": entries, "groups": groups}


def _limited_by(found: Posterior, index: int) -> str:
    """`data`, or the assumption that accounts for most of a value's variance."""
    variance = found.deviation[index] ** 2
    if found.hidden_bias[index] ** 2 > variance / 2:
        return "logging"
    assumed = slice(found.fitted, None)
    shares = np.abs(found.covariance[index, assumed]) / np.sqrt(np.diag(found.covariance)[assumed])
    if found.covariance_as_assumed[index, index] > variance / 2 or not len(shares):
        return "data"
    return found.augmented.names[assumed][int(np.argmax(shares))]


def _never_moves(found: Posterior, space: ParameterSpace) -> Mask:
    """A stuck joint still creeps in the simulator, which lends its friction a slope that no robot has."""
    sizes = found.dataset.magnitudes
    still = sizes.highest - sizes.lowest < 0.01 * sizes.reach
    return np.array([value.family in _NEEDS_MOTION and still[list(value.members)].all() for value in space.parameters])


def _spectrum(hessian: Floats, idle: Mask) -> Assessment:
    scale = np.where(idle, 0.0, 1 / np.sqrt(np.maximum(np.diag(hessian), 1e-300)))
    singular = np.sqrt(np.maximum(np.linalg.eigvalsh(hessian * np.outer(scale, scale))[::-1], 0))
    rank = int((singular > _RANK_TOLERANCE * singular[0]).sum())
    return {
        "size": len(hessian),
        "rank": rank,
        "condition": min(singular[0] / max(singular[-1], 1e-16), 1e16) if rank else 1e16,
    }


def _groups(
    space: ParameterSpace, covariance: Floats, coupled: Mask, idle: Mask, remedy: str
) -> Iterator[CoupledGroup]:
    """Each coupled value, with all that it is linked to by a strong correlation or by its strongest."""
    spread = np.sqrt(np.diag(covariance))
    correlation = covariance / np.outer(spread, spread) * np.outer(~idle, ~idle)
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

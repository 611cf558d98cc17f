"""From a phase's `parameters` config to the list of `Parameter`s."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from sysid_pipeline.fitting.families import CURRENT_SCALE, family_named
from sysid_pipeline.fitting.magnitudes import Magnitudes
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.settings import FamilySettings
from sysid_pipeline.model.chunk import MAX_DELAY
from sysid_pipeline.model.dynamics import LINK_FIELDS
from sysid_pipeline.support.arrays import Mask
from sysid_pipeline.support.errors import InputError, unknown_name

_BY_NAME = ("initial", "initial_scale", "bounds", "scale", "offset")


def select_parameters(settings: Mapping[str, FamilySettings | None], sizes: Magnitudes, where: str) -> list[Parameter]:
    """`where` names the config key in messages. A family whose settings are None is left out."""
    chosen = [
        parameter
        for name, family_settings in settings.items()
        if family_settings is not None
        for parameter in _family_parameters(name, family_settings, sizes, f"{where}.{name}")
    ]
    owners: dict[tuple[str, int], str] = {}
    for parameter in chosen:
        for quantity in _quantities(parameter):
            if (other := owners.setdefault(quantity, parameter.family)) != parameter.family:
                cause = (
                    f"`{other}` and `{parameter.family}` overlap: "
                    f"both set the {quantity[0]} of '{sizes.robot.links[quantity[1]].name}'"
                )
                raise InputError(
                    where, cause, "`inertia` fits mass, centre of mass and tensor together, so use it alone on a link."
                )
    return chosen


def with_inherited(own: Sequence[Parameter], earlier: Sequence[Parameter], sizes: Magnitudes) -> list[Parameter]:
    """Add earlier phases' parameters, newest first, from their present values, unless something newer covers them."""
    chosen = list(own)
    for parameter in reversed(earlier):
        if parameter.family != CURRENT_SCALE and not any(overlap(parameter, other) for other in chosen):
            present = parameter.value_in(sizes.robot.dynamics)
            chosen.insert(0, replace(parameter, initial=float(np.clip(present, parameter.lower, parameter.upper))))
    return chosen


def nuisance_parameters(sizes: Magnitudes) -> list[Parameter]:
    """Those that describe the log and not the robot, and go with any fit."""
    return list(_family_parameters(CURRENT_SCALE, FamilySettings(when="useful"), sizes, CURRENT_SCALE))


def _quantities(parameter: Parameter) -> set[tuple[str, int]]:
    return {(field, member) for field in family_named(parameter.family).fields for member in parameter.members}


def overlap(one: Parameter, other: Parameter) -> bool:
    """Whether both set the same quantity."""
    return bool(_quantities(one) & _quantities(other)) and (
        one.family != other.family or one.component == other.component
    )


def _eligible(name: str, when: str, sizes: Magnitudes) -> Mask:
    family = family_named(name)
    useful = family.applies(sizes)
    if when == "always":
        # Asked for outright: open it anyway, so that `check` can say why it has no effect.
        return useful if useful.any() or family.on_links else sizes.simulated
    condition = {
        "useful": sizes.simulated,
        "no_gains": sizes.asset_stiffness & (sizes.robot.dynamics.stiffness == 0),
        "logged_gains": sizes.commanded & ~sizes.asset_stiffness,
        "effort_known": sizes.effort_known,
        "gain_register": np.isfinite(sizes.logged.get("duty_gain", np.nan * sizes.effort)),
    }[when]
    return useful & (condition.any() if family.on_links else condition)


def _matching(patterns: Sequence[str], names: list[str], kind: str, where: str) -> list[int]:
    found: set[int] = set()
    for pattern in patterns:
        matches = (
            {names.index(pattern)}
            if pattern in names
            else {index for index, name in enumerate(names) if fnmatchcase(name, pattern)}
        )
        if not matches:
            raise unknown_name(where, kind, pattern, names)
        found |= matches
    return sorted(found)


def _groups(name: str, settings: FamilySettings, sizes: Magnitudes, where: str) -> dict[str, list[int]]:
    family = family_named(name)
    if family.member:
        return {family.member: [0]} if settings.when == "always" or family.applies(sizes)[0] else {}
    kind, names = "link" if family.on_links else "joint", family.members(sizes.robot)
    patterns, misplaced = (settings.links, settings.joints) if family.on_links else (settings.joints, settings.links)
    if misplaced is not None:
        raise InputError(where, f"`{name}` belongs to {kind}s", f"List them under `{kind}s`.")
    members = (
        np.flatnonzero(_eligible(name, settings.when, sizes)).tolist()
        if patterns is None
        else _matching(patterns, names, kind, where)
    )
    groups = {key: _matching(tied, names, kind, f"{where}.tie.{key}") for key, tied in settings.tie.items() if tied}
    tied = [member for group in groups.values() for member in group]
    if len(tied) > len(set(tied)):
        raise InputError(f"{where}.tie", f"'{names[max(tied, key=tied.count)]}' is in two groups", "Put it in one.")
    for member in members + tied if family.on_links and family.fields[0] in LINK_FIELDS else ():
        if not sizes.robot.source_dynamics.mass[member] > 0:
            raise InputError(
                where, f"link '{names[member]}' has no mass to start from", "Leave it out, or give it an inertial."
            )
    free = [member for member in members if member not in tied]
    if family.shared if settings.shared is None else settings.shared:
        return groups | ({"all": free} if free else {})
    if clash := set(groups) & {names[member] for member in free}:
        raise InputError(f"{where}.tie", f"the group '{clash.pop()}' has a {kind}'s name", "Rename the group.")
    return groups | {names[member]: [member] for member in free}


def _family_parameters(name: str, settings: FamilySettings, sizes: Magnitudes, where: str) -> Iterator[Parameter]:
    family = family_named(name)
    groups = _groups(name, settings, sizes, where)
    keys = {
        f"{group}.{label}" if label else group: (group, component)
        for group in groups
        for component, label in enumerate(family.components)
    }
    for field in _BY_NAME:
        for key in getattr(settings, field) if groups and isinstance(getattr(settings, field), dict) else ():
            if key not in keys and key not in groups:
                raise unknown_name(f"{where}.{field}", "link" if family.on_links else "joint", key, {**groups, **keys})
    for label in set(settings.components or ()) - {*family.components, *keys}:
        raise unknown_name(f"{where}.components", "component", label, filter(None, family.components))
    for key, (group, component) in keys.items():
        listed = {family.components[component], key} & set(settings.components or ())
        if not listed and (settings.components is not None or family.components[component] in family.on_request):
            continue
        given: dict[str, Any] = {}
        for field in _BY_NAME:
            value = getattr(settings, field)
            if (own := value.get(key, value.get(group)) if isinstance(value, dict) else value) is not None:
                # What is given by name comes first, so that it overrides what is given for all.
                given = {field: own} | given if isinstance(value, dict) else given | {field: own}
        yield _resolve(Parameter(name, key, tuple(groups[group]), component), given, settings, sizes, where)


def _resolve(
    parameter: Parameter, given: dict[str, Any], settings: FamilySettings, sizes: Magnitudes, where: str
) -> Parameter:
    family = family_named(parameter.family)
    ranges = [family.default_range(sizes, member, parameter.component) for member in parameter.members]
    lower, upper, typical = (
        parameter.pooled([getattr(each, field) for each in ranges]) for field in ("lower", "upper", "typical")
    )
    logarithmic = ranges[0].logarithmic
    present = parameter.value_in(sizes.robot.dynamics)
    if ranges[0].start is not None and all(family.is_absent(sizes.robot.dynamics, each) for each in parameter.members):
        present = parameter.pooled([each.start or 0.0 for each in ranges]) if "scale" not in "".join(given) else present
    bounds_key = next((key for key in given if not key.startswith("initial")), None)
    initial_key = next((key for key in given if key.startswith("initial")), None)
    if (bounds_key == "scale" or initial_key == "initial_scale") and not 0 < abs(present) < np.inf:
        cause = f"a scale cannot move '{parameter.key}', whose value in the asset is {present:g}"
        raise InputError(where, cause, "Give absolute values with `bounds: [LOWER, UPPER]` and `initial`.")
    initial = given["initial"] if initial_key == "initial" else present * given.get("initial_scale", 1.0)
    if bounds_key:
        ends = np.array(given[bounds_key], dtype=float)
        lower, upper = sorted({"bounds": ends, "scale": ends * present, "offset": ends + present}[bounds_key])
        typical = min(typical, (upper - lower) / 20)
    elif np.isfinite(initial):
        lower, upper = min(lower, initial), max(upper, initial)
    positive = ranges[0].positive
    most = MAX_DELAY if parameter.family == "delay" else np.inf
    if (
        (lower <= 0 if positive else lower < 0 and not family.signed)
        or not upper <= most
        or not np.isfinite([lower, upper]).all()
    ):
        allowed = f"{'above' if positive else 'at or above'} 0" + (f" and at most {most:g} s" if most < np.inf else "")
        raise InputError(
            where,
            f"bounds [{lower:g}, {upper:g}] of '{parameter.key}' are not physical",
            f"Keep them finite, {allowed}.",
        )
    if initial_key and not lower <= initial <= upper:
        raise InputError(
            where,
            f"the start {initial:g} of '{parameter.key}' is outside its bounds [{lower:g}, {upper:g}]",
            "Move one of them.",
        )
    prior = (
        {"auto": ranges[0].spread, "none": None}[settings.prior] if isinstance(settings.prior, str) else settings.prior
    )
    start = float(np.clip(initial, lower, upper))
    return replace(
        parameter,
        initial=start,
        lower=float(lower),
        upper=float(upper),
        typical=float(typical),
        logarithmic=logarithmic,
        prior=prior,
    )

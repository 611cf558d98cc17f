"""From a phase's `parameters` config to the list of `Parameter`s."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from sysid_pipeline.actuator.effect import Range
from sysid_pipeline.estimation.settings import FamilySettings
from sysid_pipeline.estimation.terms.default_priors import default_prior
from sysid_pipeline.estimation.terms.families import CURRENT_SCALE, family_named
from sysid_pipeline.estimation.terms.like_motors import believed_alike
from sysid_pipeline.estimation.terms.magnitudes import Magnitudes
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.model.chunk import MAX_DELAY
from sysid_pipeline.model.dynamics import LINK_FIELDS
from sysid_pipeline.support.arrays import Mask
from sysid_pipeline.support.errors import InputError, unknown_name

STARTS, LIMITS = ("initial", "initial_scale"), ("bounds", "scale", "offset")
EVERY = "all"  # the key of a shared value, and of the entry for every member that has none of its own


def select_parameters(settings: Mapping[str, FamilySettings | None], sizes: Magnitudes, where: str) -> list[Parameter]:
    """`where` names the config key in messages. A family whose settings are None is left out."""
    chosen: list[Parameter] = []
    for name, family_settings in settings.items():
        if family_settings is not None:
            found = list(_family_parameters(name, family_settings, sizes, f"{where}.{name}"))
            chosen += believed_alike(found, sizes) if family_settings.prior == "auto" else found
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
    settings = FamilySettings(when="useful", prior="auto" if sizes.by_torque.any() else "none")
    return believed_alike(list(_family_parameters(CURRENT_SCALE, settings, sizes, CURRENT_SCALE)), sizes)


def _quantities(parameter: Parameter) -> set[tuple[str, int]]:
    return {(field, member) for field in family_named(parameter.family).fields for member in parameter.members}


def overlap(one: Parameter, other: Parameter) -> bool:
    """Whether both set the same quantity."""
    if set(one.members).isdisjoint(other.members):
        return False
    if one.family == other.family and one.component != other.component:
        return False
    return not set(family_named(one.family).fields).isdisjoint(family_named(other.family).fields)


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


def groups_of(name: str, settings: FamilySettings, sizes: Magnitudes, where: str) -> dict[str, list[int]]:
    """The joints or links that a family is fitted on, by the key of the value that they share."""
    family = family_named(name)
    if family.member:
        applies = family.applies(sizes) | (settings.when == "always")
        return {member: [index] for index, member in enumerate(family.members(sizes)) if applies[index]}
    kind, names = "link" if family.on_links else "joint", family.members(sizes)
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
        return groups | ({EVERY: free} if free else {})
    if clash := set(groups) & {names[member] for member in free}:
        raise InputError(f"{where}.tie", f"the group '{clash.pop()}' has a {kind}'s name", "Rename the group.")
    return groups | {names[member]: [member] for member in free}


def _family_parameters(name: str, settings: FamilySettings, sizes: Magnitudes, where: str) -> Iterator[Parameter]:
    family = family_named(name)
    groups, names = groups_of(name, settings, sizes, where), family.members(sizes)
    keys = {
        f"{group}.{label}" if label else group: (group, component)
        for group in groups
        for component, label in enumerate(family.components)
    }
    # An entry stays valid while its member is left out or tied, so that it is still there when that is undone.
    owners = dict.fromkeys([*groups, *names, *settings.tie, EVERY])
    known = {*owners, *(f"{owner}.{label}" for owner in owners for label in family.components)}
    for field in (*STARTS, *LIMITS):
        for key in getattr(settings, field) if isinstance(getattr(settings, field), dict) else ():
            if key not in known:
                raise unknown_name(f"{where}.{field}", "link" if family.on_links else "joint", key, {**owners, **keys})
    for label in set(settings.components or ()) - {*family.components, *known}:
        raise unknown_name(f"{where}.components", "component", label, filter(None, family.components))
    for key, (group, component) in keys.items():
        listed = {family.components[component], key} & set(settings.components or ())
        if not listed and (settings.components is not None or family.components[component] in family.on_request):
            continue
        members, label = [names[each] for each in groups[group]], family.components[component]
        given = stated(settings, STARTS, group, members, label) | stated(settings, LIMITS, group, members, label)
        yield _resolve(Parameter(name, key, tuple(groups[group]), component), given, settings, sizes, where)


def stated(
    settings: FamilySettings, fields: Sequence[str], group: str, members: Sequence[str], label: str = ""
) -> dict[str, Any]:
    """The one of these fields that applies to a group's component, with its value; empty if none does.

    The group's own entry comes first. Then come its members' entries, whose bounds are joined and whose starts are
    averaged, and last what is given for all.
    """
    tables = {field: getattr(settings, field) for field in fields}
    tables = {field: table if isinstance(table, dict) else {EVERY: table} for field, table in tables.items()}
    for owners in ([group], members, [EVERY]):
        for field, table in tables.items():
            entries = [table.get(f"{owner}.{label}", table.get(owner)) for owner in owners]
            if entries := [entry for entry in entries if entry is not None]:
                ends = np.array(entries)
                return {field: float(ends.mean()) if field in STARTS else (ends[:, 0].min(), ends[:, 1].max())}
    return {}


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
    parameter = replace(
        parameter,
        initial=float(np.clip(initial, lower, upper)),
        lower=float(lower),
        upper=float(upper),
        typical=float(typical),
        logarithmic=logarithmic,
    )
    if settings.prior != "auto":
        return replace(parameter, prior=None if settings.prior == "none" else settings.prior)
    # A start that the user gives is their own belief. A link's values are believed to be the source's in every phase.
    is_inertial = family.fields[0] in LINK_FIELDS and not initial_key
    believed = parameter.value_in(sizes.robot.source_dynamics) if is_inertial else initial
    return _with_default_prior(parameter, believed, ranges, sizes)


def _with_default_prior(parameter: Parameter, believed: float, ranges: Sequence[Range], sizes: Magnitudes) -> Parameter:
    label = family_named(parameter.family).components[parameter.component]
    priors = [
        default_prior(parameter.family, label, sizes, member, believed, usual)
        for member, usual in zip(parameter.members, ranges)
    ]
    centre = np.clip(np.mean([prior.centre for prior in priors]), parameter.lower, parameter.upper)
    width = np.mean([prior.width for prior in priors])
    return replace(parameter, centre=float(centre), prior=float(width), linear_prior=priors[0].linear)


def lacking(opened: Sequence[Parameter], families: Sequence[str], sizes: Magnitudes) -> list[Parameter]:
    """The parameters of these families that apply, on the joints and links where nothing `opened` sets the same."""
    found = select_parameters({name: FamilySettings(when="useful") for name in families}, sizes, "parameters")
    return [new for new in found if not any(overlap(new, old) for old in opened)]

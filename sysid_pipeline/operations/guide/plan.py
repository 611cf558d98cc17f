"""What each phase will fit, as the check's own code resolves it. The page draws this, and never reads the config."""

from contextlib import suppress

from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.campaign.planning import PlannedPhase, planned_phases
from sysid_pipeline.estimation.settings import FamilySettings
from sysid_pipeline.estimation.terms.families import FAMILIES
from sysid_pipeline.estimation.terms.selection import EVERY, LIMITS, STARTS, groups_of, stated
from sysid_pipeline.operations.guide.survey import Survey
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import plain


def _entry(settings: FamilySettings, fields: tuple[str, ...], key: str, members: list[str]) -> Json:
    """The `kind` and the `value` of the start or the bounds that apply. Both are None for the default."""
    kind, value = next(iter(stated(settings, fields, key, members).items()), (None, None))
    return {"kind": kind, "value": value}


def family_plan(phase: PlannedPhase, name: str, settings: FamilySettings) -> Json:
    """A row for each joint or link. Its `key` names the value that is fitted for it, and is None if none is.

    `kind` is that of the `bounds` for all members, or else of the first member's. It is None while none are stated.
    """
    assert phase.sizes is not None
    family, robot, groups = FAMILIES[name], phase.sizes.robot, dict[str, list[int]]()
    with suppress(InputError):  # the phase has that error
        groups = groups_of(name, settings, phase.sizes, name)
    names, keys = family.members(phase.sizes), {member: key for key, members in groups.items() for member in members}
    opened = {each.key: each for each in phase.parameters if each.family == name}
    rows = []
    for index, member in enumerate(names):
        key = keys.get(index)
        owner, members = (key, [names[each] for each in groups[key]]) if key else (member, [member])
        row: Json = {
            "name": member,
            "key": key,
            "tie": key if key in settings.tie else None,
            "present": None if family.components[0] else family.read(robot.dynamics, index)[0],
            "start": _entry(settings, STARTS, owner, members),
            "bounds": _entry(settings, LIMITS, owner, members),
        }
        if parameter := opened.get(key or ""):
            row["opened"] = {"initial": parameter.initial, "lower": parameter.lower, "upper": parameter.upper}
        rows.append(row)
    shared = family.shared if settings.shared is None else settings.shared
    bounds = _entry(settings, LIMITS, EVERY, [])
    kinds = [bounds["kind"], *(row["bounds"]["kind"] for row in rows if row["key"])]
    kind = next(filter(None, kinds), None)
    return {"rows": rows, "shared": shared, "when": settings.when, "bounds": bounds, "kind": kind}


def plan_of(config: Config, survey: Survey) -> Json:
    """The survey's `logs` and `findings`, and the `phases`.

    Each phase has its `families`, those that it fits `also`, the `count` of its values, and any `error`.
    """
    phases = {}
    for phase in planned_phases(config, survey.sizes):
        own = config.phases[phase.name].parameters if phase.sizes else {}
        phases[phase.name] = {
            "families": {name: family_plan(phase, name, settings) for name, settings in own.items()},
            "also": list(dict.fromkeys(each.family for each in phase.parameters if each.family not in own)),
            "count": len(phase.parameters),
            "error": phase.error and phase.error.to_json(),
        }
    return plain({"logs": survey.logs, "findings": survey.findings, "phases": phases})

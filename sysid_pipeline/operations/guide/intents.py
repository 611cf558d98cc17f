"""One wish about a family's values, such as "leave this joint out", as the least change to its settings."""

from typing import Any, Literal

from sysid_pipeline.estimation.settings import FamilySettings
from sysid_pipeline.estimation.terms.families import FAMILIES
from sysid_pipeline.estimation.terms.selection import EVERY, LIMITS, STARTS
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, unknown_name
from sysid_pipeline.support.settings import Settings

Changes = dict[tuple[str, ...], Any]  # by the keys below the family's; None takes a value back


class Intent(Settings):
    """`member` is a joint or a link. Without one, `bounds` are for every member that has none of its own.

    `value` is a boolean for `fit` and `shared`, a group's name for `tie`, a number for `start`, [LOW, HIGH] for
    `bounds`, and null for none. `kind` is that of the bounds. As an intent, it says that the numbers of the family's
    bounds are of that kind; a member whose bounds are of another kind than the family's keeps them.
    """

    phase: str
    family: str
    intent: Literal["fit", "tie", "shared", "start", "bounds", "kind"]
    member: str | None = None
    value: bool | float | str | tuple[float, float] | None = None
    kind: Literal["bounds", "scale", "offset"] = "bounds"


def _table(settings: FamilySettings, field: str) -> dict[str, Any]:
    given = getattr(settings, field)
    return dict(given) if isinstance(given, dict) else {} if given is None else {EVERY: given}


def _with_entries(settings: FamilySettings, fields: tuple[str, ...], entries: dict[str, tuple[str, Any]]) -> Changes:
    """Give each key its (field, value), and take it out of the other fields."""
    changes: Changes = {}
    for field in fields:
        before = _table(settings, field)
        after = before | {key: value if kind == field else None for key, (kind, value) in entries.items()}
        after = {key: value for key, value in after.items() if value is not None}
        if isinstance(getattr(settings, field), dict):
            changes |= {(field, key): after.get(key) for key in before | after if before.get(key) != after.get(key)}
        elif after != before:
            changes[field,] = after if set(after) - {EVERY} else after.get(EVERY)
    return changes


def _members_of(rows: list[Json], key: str | None) -> list[str]:
    return [row["name"] for row in rows if row["key"] == key]


def _retied(settings: FamilySettings, rows: list[Json], row: Json, group: str | None) -> Changes:
    """A member that leaves a group takes the group's start and bounds with it, and stays fitted."""
    changes: Changes = {}
    if row["tie"] and row["tie"] != group:
        changes["tie", row["tie"]] = [name for name in _members_of(rows, row["tie"]) if name != row["name"]]
        for fields in (STARTS, LIMITS):
            for field in (field for field in fields if row["tie"] in _table(settings, field)):
                changes |= _with_entries(settings, fields, {row["name"]: (field, _table(settings, field)[row["tie"]])})
    if group and group != row["tie"]:
        changes["tie", group] = [each["name"] for each in rows if each["tie"] == group or each is row]
    return changes


def _in_kind(settings: FamilySettings, present: str | None, kind: str) -> Changes:
    """The numbers that are bounds of the `present` kind, taken as another: absolute values, factors or offsets."""
    if present is None:
        return {}
    return _with_entries(settings, LIMITS, {key: (kind, ends) for key, ends in _table(settings, present).items()})


def changes_for(given: Intent, settings: FamilySettings, plan: Json) -> Changes:
    """`plan` is the family's, as `family_plan` gives it for these settings."""
    rows, listed = plan["rows"], "links" if FAMILIES[given.family].on_links else "joints"
    if given.intent == "shared":
        return {("shared",): bool(given.value)}
    if given.intent == "kind":
        return _in_kind(settings, plan["kind"], given.kind)
    if given.intent == "bounds" and given.member is None:
        return _with_entries(settings, LIMITS, {EVERY: (given.kind, given.value)})
    if (row := next((row for row in rows if row["name"] == given.member), None)) is None:
        raise unknown_name(given.family, listed[:-1], str(given.member), [row["name"] for row in rows])
    if given.intent == "fit":
        fitted = [each["name"] for each in rows if (given.value if each is row else each["key"])]
        return {(listed,): fitted} | ({} if given.value else _retied(settings, rows, row, None))
    if given.intent == "tie":
        if given.value in (EVERY, *(each["name"] for each in rows)):
            raise InputError("tie", f"'{given.value}' cannot name a group", "Choose a name that no joint or link has.")
        leaves = row["tie"] and not given.value and getattr(settings, listed) is not None
        stays: Changes = {(listed,): [each["name"] for each in rows if each["key"]]} if leaves else {}
        return stays | _retied(settings, rows, row, str(given.value) if given.value else None)
    fields, kind = (STARTS, "initial") if given.intent == "start" else (LIMITS, given.kind)
    # A group with no entry would fall back on its members', so clearing it clears theirs.
    keys = [row["key"] or row["name"], *(_members_of(rows, row["key"]) if given.value is None and row["key"] else ())]
    return _with_entries(settings, fields, dict.fromkeys(keys, (kind, given.value)))

"""What was worked out, as the content of a mapping file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sysid_pipeline.model.recording import POSES
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.telemetry.inference.angles import AngleUnit
from sysid_pipeline.telemetry.inference.groups import Group
from sysid_pipeline.telemetry.inference.joints import Joints
from sysid_pipeline.telemetry.inference.roles import Partner
from sysid_pipeline.telemetry.mapping import Mapping


@dataclass(frozen=True)
class Choices:
    """One answer to everything that a mapping must say."""

    position: Group
    joints: Joints
    partners: dict[str, Partner]  # by channel
    for_all_joints: dict[str, Group] = field(default_factory=dict)  # by channel: a pose, or a gain that all share
    time: Json = field(default_factory=dict)
    unit: AngleUnit | None = None
    effort_meaning: str | None = None


def content_of(choices: Choices, given: Mapping, robot: Sequence[str]) -> Json:
    """With all that the user has stated on top."""
    position = Partner(choices.position, tuple(range(len(choices.position.columns))))
    content = {
        channel: _entry(partner, choices.joints, robot)
        for channel, partner in ({"position": position} | choices.partners).items()
    }
    if given.joints is not None and not _is_by_label(given, choices.position):
        for entry in content.values():
            entry.pop("joints", None)
    shared = content["position"].get("joints")
    if shared is not None and all(entry.get("joints") == shared for entry in content.values()):
        for entry in content.values():
            del entry["joints"]
        content = {"joints": shared} | content
    for channel, group in choices.for_all_joints.items():
        content[channel] = {"field": group.columns[0].field} | ({"source": group.source} if group.source else {})
    if choices.time:
        content["time"] = choices.time
    if choices.effort_meaning and "effort" in content:
        content["effort"]["meaning"] = choices.effort_meaning
    if choices.unit:
        _add_unit(content, choices.unit)
    return with_facts(content, given, keeps_joints=_is_by_label(given, choices.position))


def _is_by_label(given: Mapping, position: Group) -> bool:
    """Whether the user renames joints that only the columns' names carry, which a list must then spell out."""
    return isinstance(given.joints, dict) and not (position.whole and position.whole.names)


def with_facts(content: Json, given: Mapping, *, keeps_joints: bool = False) -> Json:
    """A channel that the user has set to null is left out."""
    content = {key: value for key, value in content.items() if key not in given.left_out}
    for key, value in given.to_json().items():
        if key == "joints" and keeps_joints:
            continue
        replaces = not isinstance(value, dict) or key == "joints" or "value" in value or "slope_of" in value
        content[key] = value if replaces or (key in POSES and "field" in value) else content.get(key, {}) | value
    return content


def _entry(partner: Partner, joints: Joints, robot: Sequence[str]) -> Json:
    group = partner.group
    entry: Json = {"source": group.source} if group.source else {}
    if group.unit or group.hint.unit:
        entry["unit"] = group.unit or group.hint.unit
    of_column = {place: joint for place, joint in zip(partner.order, joints) if place is not None}
    if group.whole and group.whole.names and not (group.is_numbered and not group.whole.by_name):
        names = {
            label: of_column.get(place, label if label in robot or not robot else None)
            for place, label in enumerate(group.whole.names)
        }
        renamed = {label: joint for label, joint in names.items() if joint != label}
        return {"field": group.columns[0].field} | entry | ({"joints": renamed} if renamed else {})
    if group.whole or group.is_stated:
        listed = [of_column.get(place) for place in range(len(group.columns))]
        return {"field": group.columns[0].field} | entry | {"joints": listed}
    columns = [None if place is None else group.columns[place] for place in partner.order]
    places = [column.place for column in columns if column and column.field == group.columns[0].field]
    first = places[0] if places else None
    if len(columns) > 1 and first is not None and places == list(range(first, first + len(columns))):
        return {"field": f"{group.columns[0].field}[{first}:{first + len(columns)}]"} | entry | {"joints": joints}
    return {"field": [column and str(column) for column in columns]} | entry | {"joints": joints}


def _add_unit(content: Json, unit: AngleUnit) -> None:
    if unit.name:
        content["unit"] = unit.name
        return
    for channel in ("position", "position_command", "velocity", "velocity_command"):
        if channel in content:
            content[channel]["scale"] = unit.scale
            if channel.startswith("position") and unit.offset:
                content[channel]["offset"] = unit.offset


def differences(content: Json, other: Json) -> Json:
    """By dotted key, the values that turn one mapping's content into the other's. None removes a key."""
    found: Json = {}
    for key in content | other:
        before, after = content.get(key), other.get(key)
        if isinstance(before, dict) and isinstance(after, dict) and key != "joints":
            found |= {
                f"{key}.{name}": after.get(name) for name in before | after if before.get(name) != after.get(name)
            }
        elif before != after:
            found[key] = after
    return found

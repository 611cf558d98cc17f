"""The mapping of a calibration's table. Its rows are separate poses, so only names, order and sizes can tell."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.recording import POSE_COLUMNS, Recording
from sysid_pipeline.model.rigid_body import link_pose
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.columns import fetch, field_names
from sysid_pipeline.telemetry.inference.joints import named_joints
from sysid_pipeline.telemetry.ingest import interpret
from sysid_pipeline.telemetry.log import Log, Table
from sysid_pipeline.telemetry.mapping import Mapping, joint_facts
from sysid_pipeline.telemetry.units import LENGTHS
from sysid_pipeline.telemetry.vocabulary import hint_of, names_time, words_of

_MOST_RADIANS = 4 * np.pi  # no arm's joint turns further from its zero
_MOST_ROWS = 2000  # from which the link's travel is taken
_READ = ("joints", "unit", "encoding", "episodes", "definitions", "motor_angles", "time", "position", "pose", "point")
_SOURCES = "Give the `source` and `field` of `position`, and of `point` or `pose`."
_EXAMPLE = "such as `{joints: [JOINT, ...], position: [COLUMN, ...], point: [X, Y, Z]}`"


class _Column(NamedTuple):
    field: str  # as a mapping names it
    label: str
    values: Floats


def pose_mapping(log: Log, given: Mapping, robot: Robot, link: int) -> tuple[Mapping, list[Finding]]:
    """What the user has given, completed, and a note for each thing that had to be taken from the numbers."""
    content, notes = {key: value for key, value in given.to_json().items() if key in _READ}, list[str]()
    if len(log.tables) == 1:
        content["time"] = {"rate": 1.0}  # its rows go together, whatever their times
        _complete(content, given, log, robot, link, notes)
    elif "position" not in given.stated:
        cause = f"it has several tables or topics ({listing(log.tables, 4)}), so it needs a mapping"
        raise InputError(log.path, cause, _SOURCES)
    if "position" in given.stated:
        content |= _stated_joints(given, log, robot, link, notes)
    _add_units(content, log, robot, link, notes)
    return Mapping.parse(content, log.path), [Finding("mapping_note", "note", note) for note in notes]


def _columns(table: Table) -> list[_Column]:
    """All but times, texts and a count of the rows."""
    found = []
    for name, field in table.fields.items():
        width = field.values.shape[1]
        for index, values in enumerate(field.values.T):
            is_count = len(values) > 2 and (np.diff(values) == 1).all()
            if not (field.problem or names_time(name) or is_count):
                label = f"{name}.{field.names[index] if field.names else index}"
                found.append(_Column(name, name, values) if width == 1 else _Column(f"{name}[{index}]", label, values))
    return found


def _complete(content: Json, given: Mapping, log: Log, robot: Robot, link: int, notes: list[str]) -> None:
    (table,) = log.tables.values()
    columns = _columns(table)
    tools = _tool_columns(columns, table, log)
    if not {"pose", "point"} & given.stated:
        wanted = [fields[:3] if "pose" in given.left_out or given.point else fields for fields in tools]
        if len(wanted) > 1:
            cause = f"{listing(fields[0] for fields in wanted)} could each begin the tracked point"
            raise InputError(log.path, cause, f"Name its columns in a mapping, {_EXAMPLE}.")
        for fields in wanted:
            channel = "point" if len(fields) == 3 else "pose"
            content[channel] = content.get(channel, {}) | {"field": fields}
    if "position" in given.stated:
        return
    stated = [given.channels[channel].field for channel in {"pose", "point"} & given.stated]
    taken = {field for fields in (*tools, *stated) for field in ([fields] if isinstance(fields, str) else fields or ())}
    columns = [column for column in columns if column.field not in taken and _may_be_position(column.label)]
    if not columns:
        fix = f"If they are in another file, the folder of both needs a mapping. {_SOURCES}"
        raise InputError(log.path, "it has no joint positions", fix)
    labels = [column.label for column in columns]
    joints = given.joints if isinstance(given.joints, tuple) else _joints_of(labels, given, robot, link, log, notes)
    content["joints"] = list(joints)
    content["position"] = content.get("position", {}) | {"field": [column.field for column in columns]}


def _stated_joints(given: Mapping, log: Log, robot: Robot, link: int, notes: list[str]) -> Json:
    """The `joints` of a mapping that gives the position's columns, but not which joint each is."""
    assert given.position is not None
    names = field_names("position", given.position)
    read = fetch(log.table(given.position.source, names, "position"), given.position, "position", str(log.path))
    if read.names or isinstance(given.joints, tuple) or given.position.joints:
        return {}
    width = read.values.shape[1]
    labels = names if len(names) == width else [f"{names[0]}.{index}" for index in range(width)]
    return {"joints": _joints_of(labels, given, robot, link, log, notes)}


def _may_be_position(label: str) -> bool:
    hint = hint_of(words_of(label))
    return hint.channel in (None, "position") and not hint.is_command


def _tool_columns(columns: list[_Column], table: Table, log: Log) -> list[list[str]]:
    """Each set of fields that is x, y and z, followed by qx, qy, qz and qw if the table has those too."""
    points, turns = (
        defaultdict[tuple[str, ...], dict[str, str]](dict),
        defaultdict[tuple[str, ...], dict[str, str]](dict),
    )
    for column in columns:
        words = [word for word in words_of(column.label) if word not in LENGTHS]
        for place, word in enumerate(words):
            others = (*words[:place], *words[place + 1 :])
            if word in ("x", "y", "z", "w", "px", "py", "pz", "tx", "ty", "tz"):
                points[others][word[-1]] = column.field
            elif word in POSE_COLUMNS[3:]:
                turns[others][word[-1]] = column.field
    quaternions = [[group[axis] for axis in "xyzw"] for group in (*points.values(), *turns.values()) if len(group) == 4]
    turn = quaternions[0] if len(quaternions) == 1 else []
    found = [[*(group[axis] for axis in "xyz"), *turn] for group in points.values() if set(group) == set("xyz")]
    for group in points.values() if not found else ():
        if len(group) == 2:
            cause = f"it has {listing(group.values())}, but no third coordinate"
            raise InputError(log.path, cause, "Add that column. For touches of a socket, remove the other two.")
    arrays = [(name, field.values.shape[1]) for name, field in table.fields.items() if name in ("pose", "point")]
    return found or [[f"{name}[{index}]" for index in range(width)] for name, width in arrays]


def _joints_of(
    labels: list[str], given: Mapping, robot: Robot, link: int, log: Log, notes: list[str]
) -> list[str | None]:
    renamed = given.joints if isinstance(given.joints, dict) else {}
    found = [renamed.get(label, joint) for label, joint in zip(labels, named_joints(labels, robot.joint_names))]
    if {robot.joint_names[joint] for joint in robot.joints_above(link)} <= set(found):
        return found
    series = _numbered_series(labels)
    candidates = series if len(series) >= len(robot.joints_above(link)) else labels
    names = _in_order(len(candidates), robot, link, log)
    by_label = dict(zip(candidates, names))
    ordered = [by_label.get(label) for label in labels]
    if any(joint and joint != by_order for joint, by_order in zip(found, ordered)):
        cause = f"its columns are {listing(labels, 12)}, and only some name a joint"
        raise InputError(log.path, cause, "Name the joint of each column under `joints` in a mapping.")
    notes.append(f"The columns are taken in the model's order, from {names[0]} to {names[-1]}.")
    if len(candidates) < len(labels):
        notes.append(f"These columns are not used: {listing(label for label in labels if label not in by_label)}.")
    return ordered


def _numbered_series(labels: list[str]) -> list[str]:
    """The labels that differ only by a number, such as q1 to q6, in the table's order, if just one series does."""
    series = defaultdict[tuple[str, ...], list[str]](list)
    for label in labels:
        series[tuple(word for word in words_of(label) if not word.isdigit())].append(label)
    found = [members for members in series.values() if len(members) > 1]
    return found[0] if len(found) == 1 else []


def _in_order(count: int, robot: Robot, link: int, log: Log) -> list[str]:
    """Unnamed columns are the joints that move the link, or the model's first joints if those include them."""
    chain = robot.joints_above(link)[::-1]
    if count != len(chain) and not max(chain) < count <= len(robot.joints):
        cause = f"it has {count} columns that name no joint, where {len(chain)} joints move {robot.link_names[link]}"
        raise InputError(
            log.path, cause, f"Give it a header of the joints' names and x, y, z, or a mapping, {_EXAMPLE}."
        )
    return [robot.joint_names[joint] for joint in (chain if count == len(chain) else range(count))]


def _add_units(content: Json, log: Log, robot: Robot, link: int, notes: list[str]) -> None:
    """Where nothing states them: angles too large for radians are degrees, and a tracker's travel is the link's."""

    def read() -> Recording:
        return interpret(log, Mapping.parse(content, log.path), joint_facts(robot), log.path.name)

    recording = read()
    turns = [not robot.joints[robot.joint_names.index(joint)].prismatic for joint in recording.joints]
    is_stated = "unit" in content or "unit" in content["position"]
    if not is_stated and np.nanmax(np.abs(recording.position.values[:, turns]), initial=0.0) > _MOST_RADIANS:
        content["unit"] = "deg"
        notes.append("The angles are too large for radians, so they are taken as degrees.")
        recording = read()
    channel = "pose" if "pose" in recording.channels else "point"
    if channel not in recording.channels or {"unit", "scale"} & set(content[channel]):
        return
    position = np.zeros((len(recording.position.time), len(robot.joints)))
    position[:, [robot.joint_names.index(joint) for joint in recording.joints]] = recording.position.values
    by_model = link_pose(robot, link, position[:: -(-len(position) // _MOST_ROWS)])[:, :3, 3]
    ratio = _spread(by_model) / _spread(recording.channels[channel].values[:, :3])
    unit = min(LENGTHS, key=lambda name: abs(np.log(LENGTHS[name] / ratio)))
    if unit != "m":
        content[channel]["unit"] = unit
        notes.append(f"The tracked {channel} is taken to be in {unit}, from how far the link travels.")


def _spread(points: Floats) -> float:
    """The usual distance of points (N, 3) from their middle."""
    return max(float(np.nanmedian(np.linalg.norm(points - np.nanmedian(points, axis=0), axis=1))), 1e-12)

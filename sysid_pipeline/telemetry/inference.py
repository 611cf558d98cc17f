"""Work out a log's mapping from its topics, message types and names. Where it has to guess, offer the guess."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sysid_pipeline.model.recording import COMMANDS, GAINS, JOINT_CHANNELS, MEASURED, POSES
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.changes import set_mapping
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.columns import fetch
from sysid_pipeline.telemetry.joint_names import column_labels, matched_joints
from sysid_pipeline.telemetry.log import (
    DUE_IN,
    LOG_TIME,
    POINT_FIELDS,
    SUPPLY_DEFINITIONS,
    Field,
    Log,
    Table,
    plain_name,
)
from sysid_pipeline.telemetry.mapping import CHANNELS, ChannelMap, JointFacts, Mapping
from sysid_pipeline.telemetry.poses import infer_imu
from sysid_pipeline.telemetry.ros_commands import faster_states, sent_by_controller
from sysid_pipeline.telemetry.unitree import unitree_mapping
from sysid_pipeline.telemetry.unnamed_columns import guess_from_numbers
from sysid_pipeline.telemetry.vocabulary import find_joint, oddness, read_name, time_fields, unit_in_name, words_of

_FIX = "Say which in the log's mapping."
_NOT_JOINTS = ("geometry_msgs", "nav_msgs", "Imu")
_LARGEST_ANGLE = 7.0  # rad; a LeRobot value beyond this is in other units


@dataclass(eq=False)
class _Candidate:
    channel: str | None
    table: Table
    entry: Json
    joints: list[str] | None = None  # found in the columns' names
    canonical: bool = False
    labels: Sequence[str] = ()  # the table's own names for all its joints, if `joints` are not the robot's
    data: Field = field(init=False)

    def __post_init__(self) -> None:
        self.data = fetch(self.table, ChannelMap(**self.entry), "", self.table.name)

    def __str__(self) -> str:
        fields = self.entry["field"]
        return f"{fields if isinstance(fields, str) else listing(fields, 3)} in {self.table.name}"


def infer_mapping(log: Log, robot: Sequence[JointFacts] | None, given: Mapping) -> tuple[Mapping, list[Finding]]:
    """`given` may add units, scales, names or constants to what is inferred."""
    names = [joint.name for joint in robot or ()]
    findings, doubts = list[Finding](), list[str]()
    content = unitree_mapping(log, names, findings) or _from_names(log, robot, given, findings, doubts)
    if not {"base_pose", "base_orientation"} & {*content, *given.channels} or "base_orientation" in content:
        taken = {
            str(name) for channel in JOINT_CHANNELS for name in np.atleast_1d(content.get(channel, {}).get("field", ()))
        }
        content |= {key: value for key, value in infer_imu(log, taken).items() if key not in content}
    for key, value in given.to_json().items():
        replaces = not isinstance(value, dict) or key == "joints" or "value" in value or "slope_of" in value
        content[key] = value if replaces else content.get(key, {}) | value
    mapping = Mapping.parse(content, f"the mapping inferred for {log.path}")
    if doubts:
        guess = "; ".join(f"{key}: {_shown(value)}" for key, value in content.items())
        changes = [set_mapping(key, value) for key, value in mapping.to_json().items()]
        raise InputError(
            log.path, "; ".join(dict.fromkeys(doubts)), f"The likeliest mapping is {guess}. {_FIX}", changes=changes
        )
    return mapping, findings


def _shown(setting: Any) -> str:
    if isinstance(setting, dict):
        return (
            _shown(setting["field"]) if "field" in setting else listing((f"{a} as {b}" for a, b in setting.items()), 12)
        )
    return listing(map(str, setting), 12) if isinstance(setting, list) else str(setting)


def _from_names(
    log: Log, robot: Sequence[JointFacts] | None, given: Mapping, findings: list[Finding], doubts: list[str]
) -> Json:
    """`doubts` gets a phrase for each thing that had to be guessed."""
    names = [joint.name for joint in robot or ()]
    # Humble repeats a controller's state under its old name, without what was sent.
    repeated = {
        f"{name.removesuffix('controller_state')}state" for name in log.tables if name.endswith("/controller_state")
    }
    tables = [table for table in log.tables.values() if table.name not in repeated]
    found = [each for table in tables for each in _candidates(table, names, findings)]
    if len(log.tables) == 1 and not any(each.channel == "position" for each in found):
        (table,) = log.tables.values()
        if numbered := guess_from_numbers(table, names):
            doubts.append("no column is named like joint positions, so they were told apart by their numbers")
            return numbered
    chosen = _choose(log, found, names, doubts)
    guessed = "effort" in chosen and not chosen["effort"].canonical and given.effort is None
    if guessed and (reason := _not_torque(chosen["effort"], robot or ())):
        findings.append(
            Finding(
                "effort_not_mapped",
                "note",
                f"{chosen.pop('effort')} is left out: {reason}.",
                "Map it with `meaning: current` if it is signed current.",
            )
        )
    if chosen["position"].canonical:
        findings += _unread_columns(chosen["position"], {*chosen, *given.channels})
    content: Json = {}
    for channel, candidate in chosen.items():
        content[channel] = candidate.entry | ({"source": candidate.table.name} if len(log.tables) > 1 else {})
        if (
            given.joints is None
            and not (given.channels.get(channel) and given.channels[channel].joints)
            and channel not in POSES
        ):
            content[channel] |= _joints(log, candidate, chosen["position"], names, findings, doubts)
    lists = [entry.get("joints") for channel, entry in content.items() if channel not in POSES]
    if lists[0] is not None and all(each == lists[0] for each in lists):
        content = {"joints": lists[0]} | {
            channel: {key: value for key, value in entry.items() if key != "joints"}
            for channel, entry in content.items()
        }
    if given.time.field is None and given.time.rate is None:
        content |= _time(log, chosen["position"].table)
    position, stated = chosen["position"], given.to_json().get("position", {})
    if (
        position.table.kind == "LeRobot"
        and np.nanmax(np.abs(position.data.values)) > _LARGEST_ANGLE
        and not (given.unit or "unit" in stated or "scale" in stated)
    ):
        fix = (
            "Give a mapping file with `unit: deg`, or with `unit: normalized` if -100 to 100 spans each joint's range."
        )
        raise InputError(
            log.path, "its positions are either degrees or normalised, and a dataset does not say which", fix
        )
    return content


def _unread_columns(position: _Candidate, channels: set[str]) -> Iterator[Finding]:
    """A misspelt `effort_comand.knee` would otherwise be dropped in silence."""
    table, joints = position.table, position.data.names or ()
    prefixes = {
        name.removesuffix(f".{joint}") for name in table.fields for joint in joints if name.endswith(f".{joint}")
    }
    if unread := sorted(name for name in prefixes if plain_name(name) not in channels):
        yield Finding(
            "unread_columns",
            "warning",
            f"The columns {listing(f'{name}.*' for name in unread)} of {table.name} name no channel and are left out.",
            f"If they are needed, rename or map them. The channels are {listing(CHANNELS, len(CHANNELS))}.",
        )


def _candidates(table: Table, joints: list[str], findings: list[Finding]) -> Iterator[_Candidate]:
    if table.kind == "LeRobot":
        known = {
            "position": "observation.state",
            "position_command": "action",
            "velocity": "observation.velocity",
            "effort": "observation.effort",
        }
        for channels, feature in ((MEASURED, "observation.state"), (COMMANDS, "action")):
            parts = zip(channels, (f"{feature}.{ending}" for ending in ("pos", "vel", "torque")))
            known |= {channel: name for channel, name in parts if name in table.fields}
        yield from (
            _Candidate(channel, table, {"field": name}, canonical=name.endswith(".torque"))
            for channel, name in known.items()
            if name in table.fields
        )
        return
    if table.kind == "BAM":
        yield from (_Candidate(channel, table, {"field": channel}) for channel in CHANNELS if channel in table.fields)
        return
    canonical = [channel for channel in CHANNELS if channel not in table.fields and table.find(channel) is not None]
    if "position" in canonical and not table.kind:
        yield from (_Candidate(channel, table, {"field": channel}, canonical=True) for channel in canonical)
        return
    if any(word in table.kind for word in _NOT_JOINTS):
        return
    if DUE_IN in table.fields:
        if POINT_FIELDS[0] in table.fields:
            yield _Candidate("position_command", table, {"field": POINT_FIELDS[0]})
        return
    sent = sent_by_controller(table, findings) if "ControllerState" in table.kind else {}
    yield from (_Candidate(channel, table, {"field": name}) for channel, name in sent.items())
    groups: dict[tuple[str | None, tuple[str, ...], str | None], dict[str | int, str]] = {}
    joints = (labels := [] if table.kind else column_labels(table, joints)) or joints
    for name, values in table.fields.items():
        # Some distributions publish a controller's state under both its old and its new names.
        superseded = name.replace("desired.", "reference.").replace("actual.", "feedback.")
        reading = read_name(
            name, joints, set(words_of(table.name.removesuffix(".csv"))) if table.kind or "." in table.name else set()
        )
        if (
            reading is None
            or (sent and name.startswith(("reference.", "desired.", "output.")))
            or (superseded != name and superseded in table.fields)
            or not (values.problem or np.isfinite(values.values).any())
            or (len(values.values) == 1 < table.rows and reading.channel not in GAINS)
        ):
            continue
        if reading.joint is not None and values.values.shape[1] == 1:
            groups.setdefault((reading.channel, reading.words, reading.unit), {})[reading.joint] = name
        elif not values.problem:
            yield _Candidate(reading.channel, table, {"field": name} | ({"unit": reading.unit} if reading.unit else {}))
    for (channel, _, unit), columns in groups.items():
        named = [joint for joint in joints if joint in columns]
        fields = [columns[joint] for joint in named] or [columns[index] for index in sorted(columns, key=int)]
        yield _Candidate(
            channel, table, {"field": fields} | ({"unit": unit} if unit else {}), named or None, labels=labels
        )


def _choose(log: Log, found: list[_Candidate], joints: list[str], doubts: list[str]) -> dict[str, _Candidate]:
    def concerns_robot(candidate: _Candidate) -> bool:
        return (
            candidate.channel in POSES
            or not (joints and candidate.data.by_name)
            or any(find_joint(words_of(name), joints)[0] for name in candidate.data.names or ())
        )

    found = [each for each in found if concerns_robot(each)] or found
    # A controller's own state has commands and motion on one clock, so it is preferred to /joint_states, unless slower.
    found = [each for each in found if each.channel not in MEASURED or not faster_states(log, each.table)]
    controller = {each.channel for each in found if "ControllerState" in each.table.kind}
    controller |= {*COMMANDS, None} if controller & set(COMMANDS) else set()
    found = [each for each in found if "ControllerState" in each.table.kind or each.channel not in controller]
    positions = [each for each in found if each.channel == "position"]
    if not positions and (
        undefined := [f"{each.name} ({each.kind})" for each in log.tables.values() if each.undefined]
    ):
        raise InputError(
            log.path, f"it does not define the messages on {listing(undefined)}", SUPPLY_DEFINITIONS, key="mapping"
        )
    if not positions:
        fields = listing((name for table in log.tables.values() for name in table.fields), 12)
        raise InputError(
            log.path,
            f"nothing is named like joint positions (it has {fields or 'no decodable fields'})",
            _FIX,
            key="mapping",
        )
    # One number for each sample, such as a speed override, is no joint channel of a log with several joints.
    if max(each.data.values.shape[1] for each in positions) > 1:
        found = [each for each in found if each.data.values.shape[1] > 1 or each.joints or each.data.names]
        positions = [each for each in positions if each in found]
    for candidate in found:
        if candidate.channel is None and _tracks(candidate, positions[0]):
            candidate.channel = "position_command"
    by_channel = {channel: own for channel in CHANNELS if (own := [each for each in found if each.channel == channel])}
    commands = any(channel in COMMANDS for channel in by_channel)
    if not commands and (
        unsure := [f"{each} could be a position, velocity or effort command" for each in found if each.channel is None]
    ):
        raise InputError(log.path, f"it can be read in several ways: {'; '.join(unsure)}", _FIX, key="mapping")
    if rivals := [
        f"{channel} could be {' or '.join(map(str, own))}" for channel, own in by_channel.items() if len(own) > 1
    ]:
        doubts.append(f"it can be read in several ways: {'; '.join(rivals)}")
    return {channel: min(own, key=_unlikeliness) for channel, own in by_channel.items()}


def _unlikeliness(candidate: _Candidate) -> tuple[bool, int, float]:
    fields, values = candidate.entry["field"], candidate.data.values
    return not np.nan_to_num(values).any(), -values.shape[1], oddness(fields if isinstance(fields, str) else fields[0])


def _tracks(command: _Candidate, position: _Candidate) -> bool:
    """Whether a command has the positions' own range, column by column."""
    sent, measured = command.data, position.data
    columns: Sequence[int] = range(measured.values.shape[1])
    if sent.names and measured.names and set(sent.names) <= set(measured.names):
        columns = [measured.names.index(name) for name in sent.names]
    if len(columns) != sent.values.shape[1] or not np.isfinite(sent.values).any(axis=0).all():
        return False
    wanted, reached = (
        np.nanpercentile(values, [5, 50, 95], axis=0) for values in (sent.values, measured.values[:, columns])
    )
    return bool(np.abs(wanted - reached).max() < 0.15 * np.ptp(wanted, axis=0).max())


def _not_torque(effort: _Candidate, robot: Sequence[JointFacts]) -> str | None:
    values = np.nan_to_num(effort.data.values)
    limits = [joint.effort_limit for joint in robot if np.isfinite(joint.effort_limit)]
    if not values.any():
        return "it is all zeros"
    if values.min() >= 0:
        return "it is never negative"
    return "it far exceeds the robot's effort limits" if limits and np.abs(values).max() > 3 * max(limits) else None


def _guessed_joints(labels: Sequence[str], robot: list[str], doubts: list[str]) -> dict[str, str | None] | None:
    if (matches := matched_joints(labels, robot)) is None:
        return None
    doubts.append(f"its joints, {listing(labels, 6)}, are not named as the robot's are")
    return dict(zip(labels, matches))


def _joints(
    log: Log, candidate: _Candidate, position: _Candidate, robot: list[str], findings: list[Finding], doubts: list[str]
) -> Json:
    labels, width = candidate.data.names, candidate.data.values.shape[1]
    if candidate.joints and candidate.labels and robot:
        if (renamed := _guessed_joints(candidate.labels, robot, doubts)) is None:
            cause = (
                f"its joints, {listing(candidate.labels, 40)}, cannot be matched to the robot's, {listing(robot, 40)}"
            )
            raise InputError(log.path, cause, "List the robot's joint for each under `joints` in a mapping file.")
        return {"joints": [renamed[label] for label in candidate.joints]}
    if candidate.joints:
        return {"joints": candidate.joints}
    if labels and (not robot or set(labels) <= set(robot)):
        return {}
    matches = [label if label in robot else find_joint(words_of(label), robot)[0] for label in labels or ()]
    exact = set(labels or ()) & set(robot)
    matches = [None if match in exact and match != label else match for label, match in zip(labels or (), matches)]
    if labels and any(matches) and len(set(filter(None, matches))) == len(list(filter(None, matches))):
        if not candidate.table.kind and None in matches:
            return {}  # a misspelt column in a table is refused by name, where a bag's extra joint is only noted
        if strangers := [label for label, match in zip(labels, matches) if match is None]:
            findings.append(
                Finding(
                    "unknown_joints",
                    "warning",
                    f"The robot has no {listing(strangers)}, so those are left out.",
                    "Rename them under `joints` in the mapping.",
                )
            )
        return {"joints": {label: match for label, match in zip(labels, matches) if label != match}}
    if labels and candidate.data.by_name:
        renamed = _guessed_joints(position.data.names or labels, robot, doubts) if robot else None
        return {"joints": {label: renamed.get(label) for label in labels}} if renamed else {}
    orders = [robot] if len(robot) == width else [] if robot else [[f"joint{number + 1}" for number in range(width)]]
    if (
        candidate is not position
        and position.data.values.shape[1] == width
        and (own := position.joints or position.data.names)
    ):
        rivals = (
            [] if position.table is candidate.table or not robot else [order for order in orders if order != list(own)]
        )
        orders = [list(own), *rivals] if set(own) <= set(robot or own) else orders
    if len(orders) != 1:
        options = (
            " or ".join(f"[{listing(order, 40)}]" for order in orders)
            or f"any of the robot's {len(robot)} ({listing(robot, 40)})"
        )
        raise InputError(
            log.path,
            f"{candidate} names no joints, and its {width} columns could be {options}",
            "List them under `joints` in a mapping file, with null to skip one.",
        )
    if len(robot) > 1:
        findings.append(
            Finding(
                "assumed_joint_order",
                "warning",
                f"Columns with no names are taken to be {listing(orders[0], 40)}.",
                "Check `joints` in the mapping.",
            )
        )
    return {"joints": orders[0]}


def _time(log: Log, table: Table) -> Json:
    if LOG_TIME in table.fields:
        return {}
    options = time_fields(table)
    if len(options) != 1:
        cause = f"time could be {' or '.join(options)}" if options else "it has no time column"
        raise InputError(log.path, cause, "Give a mapping file with `time: {field: NAME}` or `time: {rate: HZ}`.")
    return {"time": {"field": options[0]} | ({"unit": unit} if (unit := unit_in_name(options[0])) else {})}

"""A log and its whole mapping to a `Recording`. `loading` works out what a mapping leaves open."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.recording import COMMANDS, MEASURED, POSES, SETTINGS, Recording, Signal
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError, UnknownName, choices, listing
from sysid_pipeline.support.findings import Finding, worst_first
from sysid_pipeline.telemetry.canonical import read_sidecar
from sysid_pipeline.telemetry.clocks import Clock, bag_clocks, in_order, table_clock, without_resets
from sysid_pipeline.telemetry.columns import column_joints, fetch, field_names, for_columns, in_amperes, to_si
from sysid_pipeline.telemetry.log import LOG_TIME, STAMP, Field, Log, Table, plain_name
from sysid_pipeline.telemetry.mapping import JointFacts, Mapping
from sysid_pipeline.telemetry.motor_angles import at_the_joints
from sysid_pipeline.telemetry.poses import pose_values
from sysid_pipeline.telemetry.questions import open_questions_error
from sysid_pipeline.telemetry.readers import Request, read_log
from sysid_pipeline.telemetry.resampling import on_one_clock
from sysid_pipeline.telemetry.ros_commands import as_received
from sysid_pipeline.telemetry.turns import without_wraps
from sysid_pipeline.telemetry.unitree import as_acted_on
from sysid_pipeline.telemetry.unused import unused_columns


class _Columns(NamedTuple):
    table: Table | None  # None for a constant
    joints: list[str]
    values: Floats
    amperes: bool = False
    labels: Sequence[list[str | None]] = ()  # see `Columns`


def open_log(path: Path, mapping: Mapping, every_source: bool = False) -> Log:
    """Unless `every_source` is wanted, only those that the mapping needs are decoded."""
    sources = [entry.source for entry in mapping.channels.values() if entry.value is None]
    everything = not mapping.complete or None in sources
    mapped = frozenset(filter(None, [*sources, mapping.time.source]))
    needed = None if everything or every_source else mapped
    return read_log(path, Request(needed, mapping.episodes, mapped, mapping.definitions, mapping.encoding))


def interpret(log: Log, mapping: Mapping, robot: Sequence[JointFacts] | None, name: str) -> Recording:
    """A log as a recording in SI, with just the channels that the mapping has."""
    if mapping.open_questions:
        raise open_questions_error(log.path, mapping, is_saved=True)
    with log.doubting_encoding():
        return _interpret(log, mapping, robot, name)


def _interpret(log: Log, mapping: Mapping, robot: Sequence[JointFacts] | None, name: str) -> Recording:
    findings = log.findings + [Finding("mapping_note", "note", note) for note in mapping.notes]
    facts = {joint.name: joint for joint in robot or ()}
    log = as_received(as_acted_on(log, findings), mapping, facts, findings)
    columns = _read_channels(log, mapping, facts, findings)
    joints = columns["position"].joints
    signals, origin = _on_clocks(log, mapping, columns, findings)
    for channel, signal in signals.items():
        if channel not in POSES and columns[channel].joints != joints:
            own = columns[channel].joints
            signals[channel] = Signal(
                signal.time,
                np.where(
                    [name in own for name in joints],
                    signal.values[:, [own.index(name) if name in own else 0 for name in joints]],
                    np.nan,
                ),
            )
            if channel in COMMANDS and (unmeasured := [name for name in own if name not in joints]):
                findings.append(
                    Finding(
                        "unmeasured_joints",
                        "warning",
                        f"{listing(unmeasured)} have commands but no position, and are held still.",
                        "Map their positions.",
                    )
                )
    if len(signals["position"].time) < 2:
        raise InputError(log.path, "it has fewer than two position samples", "Check the recording and its mapping.")
    findings += without_wraps(signals, joints, facts)
    sidecar = read_sidecar(log.path)
    for channel, lead in sidecar.get("command_leads", {}).items():
        if channel in signals:
            signals[channel] = Signal(signals[channel].time - lead, signals[channel].values)
    if mapping.velocity_command and mapping.velocity_command.slope_of:
        if "position_command" not in signals:
            cause = "velocity_command is the slope of position_command, which the log does not have"
            raise InputError(log.path, cause, "Map position_command, or take velocity_command out of the mapping.")
        signals["velocity_command"] = signals["position_command"].slope()
    meaning = (mapping.effort and mapping.effort.meaning) or sidecar.get("effort_meaning")
    meaning = meaning or ("current" if "effort" in columns and columns["effort"].amperes else None)
    link = (mapping.pose and mapping.pose.link) or (mapping.pose_command and mapping.pose_command.link)
    link = link or sidecar.get("pose_link")
    labels = {channel: list(read.labels) for channel, read in columns.items() if channel not in POSES}
    recording = Recording(
        name,
        tuple(joints),
        signals,
        meaning or "motor",
        link,
        origin,
        sidecar.get("command_shift", 0.0),
        tuple(worst_first(findings)),
        meaning_is_known=meaning is not None,
        columns=labels,
        unused=unused_columns(log, mapping, labels),
    )
    return at_the_joints(recording, mapping.motor_angles, facts.values(), str(log.path))


def _read_channels(
    log: Log, mapping: Mapping, robot: dict[str, JointFacts], findings: list[Finding]
) -> dict[str, _Columns]:
    if mapping.position is None or mapping.position.value is not None:
        raise InputError(log.path, "its mapping has no measured `position`", "Add `position: {field: ...}`.")
    found: dict[str, _Columns] = {}
    for channel, entry in mapping.channels.items():
        where, joints = f"{log.path}: {channel}", entry.joints or mapping.joints
        if entry.value is not None:
            listed = joints if isinstance(joints, tuple) else tuple(found["position"].joints)
            table = None
            data = Field(for_columns(entry.value, np.nan, listed, f"{where}.value")[None])
            joints = listed
        else:
            try:
                table = log.table(entry.source, field_names(channel, entry), channel)
                data = fetch(table, entry, channel, where)
            except InputError as error:
                # Drivers leave the velocity and effort of a JointState empty when they have none.
                empty = (
                    channel in ("velocity", "effort")
                    and entry.field == channel
                    and any("JointState" in each.kind for each in log.tables.values())
                )
                if not (entry.optional or (empty and isinstance(error, UnknownName) and log.has(entry.source))):
                    raise
                findings.append(Finding("empty_channel", "note", f"The log has no {channel}, so it is read without."))
                continue
            if data.problem:
                raise InputError(where, data.problem, "Correct the file, or map another field.")
        if channel in POSES:
            found[channel] = _Columns(table, [], pose_values(channel, entry, data, where, mapping.imu_rpy))
            continue
        is_one_number = data.values.shape[1] == 1 and data.names is None and entry.joints is None
        if channel in SETTINGS and entry.value is None and is_one_number and len(found["position"].joints) > 1:
            joints = tuple(found["position"].joints)  # one gain for them all
            data = replace(data, values=np.repeat(data.values, len(joints), axis=1), column_units=())
        if (
            data.names is None
            and not isinstance(joints, tuple)
            and found
            and found["position"].table is table
            and len(found["position"].joints) == data.values.shape[1]
        ):
            joints = tuple(found["position"].joints)
        known = list(robot) or (found["position"].joints if found else [])
        names = [name and _spelled_as(name, known) for name in column_joints(data, joints, where)]
        kept = _checked_names(names, joints if channel == "position" else None, robot, where)
        values = to_si(channel, entry, data, names, mapping.unit, robot, where)
        amperes = in_amperes(entry, data, names)
        if amperes and channel == "effort_command":
            raise InputError(where, "it is a current, not an effort", "Give the torque constant, N m/A, as `scale`.")
        if not np.isfinite(values).any():
            if channel == "position":
                raise InputError(where, "every value is missing", "Map another field.")
            findings.append(
                Finding(
                    "empty_channel", "note", f"Every {channel} value is missing (NaN), so the log is read without it."
                )
            )
            continue
        order = [
            kept.index(name) for name in (joints if isinstance(joints, tuple) and data.names else kept) if name in kept
        ]
        labels = [[label, name] for label, name in zip(data.names or [None] * len(names), names)]
        values = values if order == sorted(order) else values[:, order]
        found[channel] = _Columns(table, [kept[index] for index in order], values, amperes, labels)
    return found


def _spelled_as(name: str, known: list[str]) -> str:
    alike = [each for each in known if plain_name(each) == plain_name(name)]
    return alike[0] if len(alike) == 1 else name


def _checked_names(names: list[str | None], listed: object, robot: dict[str, JointFacts], where: str) -> list[str]:
    kept = [name for name in names if name is not None]
    wanted = [name for name in listed if name is not None] if isinstance(listed, tuple) else []
    for name in kept + wanted:
        if robot and name not in robot:
            raise InputError(
                where,
                f"unknown joint '{name}'",
                f"{choices(name, robot)} Rename or skip it under `joints` in the mapping.",
            )
        if name not in kept:
            raise InputError(
                where, f"the log has no joint '{name}'", f"Remove it from `joints`; the log has {listing(kept, 40)}."
            )
        if kept.count(name) > 1:
            raise InputError(where, f"two columns are mapped to '{name}'", "Map each joint once.")
    return kept


def _on_clocks(
    log: Log, mapping: Mapping, columns: dict[str, _Columns], findings: list[Finding]
) -> tuple[dict[str, Signal], float]:
    timed = {
        channel: each.table
        for channel, each in columns.items()
        if each.table and (len(each.values) > 1 or each.table.rows == 1 or channel == "position")
    }
    stamped = mapping.time.field in (None, STAMP) and mapping.time.rate is None and LOG_TIME in timed["position"].fields
    topics = bag_clocks(list(dict.fromkeys(timed.values())), mapping.time, findings) if stamped else {}
    keys = {
        channel: (table.name, mapping.channels[channel].time, len(columns[channel].values))
        for channel, table in timed.items()
    }
    clocks: dict[tuple[str, str | None, int], Clock] = {}
    for channel, key in keys.items():
        if key not in clocks:
            clock = (
                topics[key[0]]
                if stamped and key[1] is None
                else table_clock(log, timed[channel], key[1], mapping.time, key[2], channel == "position")
            )
            seconds = (
                clock.seconds
                if stamped
                else without_resets(clock.seconds, f"{log.path}: {key[0]}", len(set(keys.values())) == 1, findings)
            )
            clocks[key] = Clock(clock.base, seconds)
    main = clocks[keys["position"]]
    measured = main.seconds[np.isfinite(columns["position"].values).any(axis=1) & np.isfinite(main.seconds)]
    origin = main.base + Fraction(measured.min() if len(measured) else 0)
    signals = {}
    for channel, each in columns.items():
        signal = in_order(
            channel, clocks[keys[channel]].since(origin) if channel in keys else np.zeros(1), each.values, findings
        )
        for column in np.flatnonzero(signal.present) if mapping.channels[channel].unwrap else ():
            known = np.isfinite(signal.values[:, column])
            signal.values[known, column] = np.unwrap(signal.values[known, column])
        if channel in MEASURED:
            signal = on_one_clock(signal)
        if len(signal.time) or channel == "position":
            signals[channel] = signal
    return signals, float(origin)

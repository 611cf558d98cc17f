"""Tables of joint positions, with or without a tracked point or pose, to `ToolPoses`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.recording import POSE_COLUMNS, Columns
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.rotations import from_quaternion
from sysid_pipeline.model.tool_poses import ToolPoses, approach_of
from sysid_pipeline.support.arrays import Floats, Ints
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.inference.pose_columns import pose_mapping
from sysid_pipeline.telemetry.ingest import interpret, open_log
from sysid_pipeline.telemetry.log import Log
from sysid_pipeline.telemetry.mapping import Mapping, joint_facts

MOST_POSES = 1000  # of one recording; more would not tell more, since what the model lacks does not average out
_MOST_SAMPLES = 50_000  # of a motion, that are looked at
_SMOOTH = 0.02  # rad or m: a log whose usual step is less is of a motion, and no table of separate poses
_ANOTHER_POSE = 0.1  # rad or m
_REVERSAL = 0.005  # rad or m, beyond an encoder's noise


class ReadPoses(NamedTuple):
    """`mapping` is the whole one that read the first table, and `columns` what it read there."""

    poses: ToolPoses
    mapping: Mapping
    columns: Columns
    findings: list[Finding]


def read_poses(path: Path, given: Mapping, robot: Robot, link: int, name: str) -> ReadPoses:
    """A log, or a folder with a table for each place that was touched. Every joint that moves `link` must be in it."""
    log = open_log(path, given, every_source=True)
    is_folder_of_tables = (
        path.is_dir() and log.format == "CSV" and not any(entry.source for entry in given.channels.values())
    )
    logs = [log]
    if is_folder_of_tables:
        logs = [Log(path / file, log.format, {file: table}) for file, table in log.tables.items() if table.rows]
        if not logs:
            raise InputError(path, "it holds no table of numbers", "Save a CSV file of joint angles for each place.")
    tables = [_read_table(part, given, robot, link, MOST_POSES // len(logs)) for part in logs]
    kinds = {(table.poses.point is None, table.poses.orientation is None) for table in tables}
    if len(kinds) > 1:
        cause = "its tables do not all have the same of a tracked point, a tracked pose or neither"
        raise InputError(path, cause, "Give a tracker's logs by their own paths.")
    findings = [*log.findings, *(finding for table in tables for finding in table.findings)]
    return ReadPoses(
        ToolPoses.joined(name, [table.poses for table in tables]),
        tables[0].mapping,
        tables[0].columns,
        list(dict.fromkeys(findings)),
    )


def _read_table(log: Log, given: Mapping, robot: Robot, link: int, most: int) -> ReadPoses:
    joints = tuple(robot.joint_names[joint] for joint in robot.joints_above(link)[::-1])
    mapping, findings = pose_mapping(log, given, robot, link)
    recording = interpret(log, mapping, joint_facts(robot), log.path.name)
    missing = [joint for joint in joints if joint not in recording.joints]
    if missing:
        cause = f"it has no column for {listing(missing)}, which moves {robot.link_names[link]}"
        raise InputError(log.path, cause, "Name the joint of each column under `joints` in a mapping.")
    tool = recording.channels.get("pose") or recording.channels.get("point")
    time = (tool or recording.position).time
    # Rows of one table go together. A tracker with its own clock is read where the joints are too.
    if np.array_equal(time, recording.position.time):
        position = recording.position.values
    else:
        position = recording.position.interpolated_at(time)
        position[(time < recording.position.time[0]) | (time > recording.position.time[-1])] = np.nan
    position = position[:, [recording.joints.index(joint) for joint in joints]]
    measured = tool.values if tool else np.zeros((len(time), 0))
    is_seen = measured[:, :3].any(axis=1) if tool else True  # many trackers write zeros while they have lost the marker
    cells = np.hstack([position, measured])
    rows = np.flatnonzero(np.isfinite(cells).all(axis=1) & is_seen)
    if len(rows) < 2:
        empty = listing(name for name, column in zip((*joints, *POSE_COLUMNS), cells.T) if np.isnan(column).all())
        cause = f"it has no values of {empty}" if empty else "fewer than two of its rows are whole"
        raise InputError(log.path, cause, "Check for empty cells, and the mapping.")
    if len(rows) < len(time):
        cause = f"{len(time) - len(rows)} of the {len(time)} rows of {log.path.name} have gaps, and are not used."
        findings.append(Finding("missing_values", "note", cause))
    is_motion = np.median(np.abs(np.diff(position[rows], axis=0)).max(axis=1)) < _SMOOTH
    speed = np.gradient(position[rows], rows, axis=0) * is_motion
    looked_at = slice(None, None, -(-len(rows) // _MOST_SAMPLES))
    rows, speed = rows[looked_at], speed[looked_at]
    row_numbers = np.round(time[rows]).astype(int) + 1 if mapping.time.rate == 1 else rows + 1
    poses = ToolPoses(
        log.path.name,
        joints,
        (log.path.name,),
        position[rows],
        speed,
        approach_of(position[rows], _REVERSAL),
        np.zeros(len(rows), dtype=int),
        row_numbers,
        np.zeros(len(rows), dtype=bool),
        measured[rows, :3] if tool else None,
        from_quaternion(measured[rows][:, [6, 3, 4, 5]]) if measured.shape[1] == 7 else None,
    )
    kept = _slowest_of_each_stretch(poses.position, speed) if is_motion else np.arange(len(poses))
    kept = kept[:: -(-len(kept) // max(most, 1))]
    if len(kept) < len(poses):
        cause = f"{len(kept)} different poses were taken from the {len(time)} rows of {log.path.name}."
        findings.append(Finding("poses_thinned", "note", cause))
    return ReadPoses(poses.rows(kept), mapping, recording.columns, findings)


def _slowest_of_each_stretch(position: Floats, speed: Floats) -> Ints:
    """One sample of a motion (N, n) for each stretch in which it stays near one pose."""
    starts = [0]
    for index in range(1, len(position)):
        if np.abs(position[index] - position[starts[-1]]).max() > _ANOTHER_POSE:
            starts.append(index)
    pace = np.linalg.norm(speed, axis=1)
    return np.array([start + stretch.argmin() for start, stretch in zip(starts, np.split(pace, starts[1:]))])


def with_roles(poses: ToolPoses, role: str, holdout: float) -> ToolPoses:
    """Of a training recording, the share `holdout` at the end of each table is kept for validation."""
    held_out = np.zeros(len(poses), dtype=bool)
    for table in range(len(poses.tables) if role == "train" else 0):
        rows = np.flatnonzero(poses.table == table)
        # At least one if any is asked for, but a place needs two fitted poses to tell anything.
        count = min(max(round(holdout * len(rows)), holdout > 0), len(rows) - 2)
        held_out[rows[len(rows) - count :]] = True
    return replace(poses, role=role, held_out=held_out)


def with_spacing(recordings: Sequence[ToolPoses], spacing: float | None) -> list[ToolPoses]:
    """The distance is that between the two places of each folder that has two."""
    pairs = [poses.point is None and len(poses.tables) == 2 for poses in recordings]
    if spacing and not any(is_pair and poses.role == "train" for is_pair, poses in zip(pairs, recordings)):
        cause = "it is the distance between two places, but no training folder has just two tables of touches"
        raise InputError("--spacing", cause, "Put the two places' tables in a folder of their own, and give that.")
    return [replace(poses, spacing=spacing if is_pair else None) for poses, is_pair in zip(recordings, pairs)]

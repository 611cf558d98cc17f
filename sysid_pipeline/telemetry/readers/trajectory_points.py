"""A ROS joint trajectory as a row for each of its points."""

from typing import Any

import numpy as np

from sysid_pipeline.telemetry.log import DUE_IN, POINT_FIELDS, TRAJECTORY


def parts_of(message: Any) -> dict[str, Any]:
    """A decoded message's fields, by name."""
    return message if type(message) is dict else vars(message)


def nanoseconds_of(time: Any) -> int:
    """A stamp or a duration, as ROS 1, ROS 2 and protobuf spell them."""
    parts = parts_of(time)
    whole = parts.get("sec") or parts.get("secs") or parts.get("seconds") or 0
    rest = parts.get("nanosec") or parts.get("nsec") or parts.get("nsecs") or parts.get("nanos") or 0
    return int(whole) * 10**9 + int(rest)


def trajectory_in(message: Any) -> dict[str, Any] | None:
    """The fields of a JointTrajectory, or of the one that an action's goal carries."""
    parts = parts_of(message)
    if "joint_names" in parts and type(parts.get("points")) is list:
        return parts if all("positions" in parts_of(point) for point in parts["points"][:1]) else None
    inner = parts.get("goal") or parts.get("trajectory")
    return trajectory_in(inner) if type(inner) is dict or hasattr(inner, "__dict__") else None


def point_rows(trajectory: dict[str, Any], number: int) -> list[dict[str, Any]]:
    """Each as a message of its own. A trajectory with no points, which stops the robot, gives one empty row."""
    stamp = parts_of(trajectory.get("header") or {}).get("stamp")
    shared = {"joint_names": list(trajectory["joint_names"]), "stamp": stamp, TRAJECTORY: number}
    rows = []
    for point in map(parts_of, trajectory["points"] or [{}]):
        values = {name: np.array(point.get(name.removeprefix("points."), ()), dtype=float) for name in POINT_FIELDS}
        rows.append(shared | values | {DUE_IN: nanoseconds_of(point.get("time_from_start") or {}) / 1e9})
    return rows

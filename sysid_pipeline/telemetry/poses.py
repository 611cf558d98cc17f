"""Poses and an IMU's channels: which fields hold them, and their values in SI."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sysid_pipeline.model.recording import IMU, POSE_COLUMNS, POSES
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.telemetry.columns import fetch, to_si
from sysid_pipeline.telemetry.log import Field, Log, Table
from sysid_pipeline.telemetry.mapping import ChannelMap
from sysid_pipeline.telemetry.vocabulary import COMMAND_WORDS, words_of

_OF_THE_BASE = {"imu", "base", "body", "trunk", "root", "torso", "pelvis"}
_OF_OTHERS = {"ee", "tcp", "tool", "hand", "foot", "camera", "object", "joint", "motor", "covariance", *COMMAND_WORDS}
_ANGLES = ("roll", "pitch", "yaw")
_AXES = ("x", "y", "z", "w")
_TURN = 7.0  # rad; a larger angle is in degrees


def _channel_named(words: set[str]) -> str | None:
    of_the_base = bool(words & _OF_THE_BASE)
    if words & {"gyro", "gyroscope", "gyr"} or (
        of_the_base and ("omega" in words or (words & {"ang", "angular"} and words & {"vel", "velocity"}))
    ):
        return "base_angular_velocity"
    if "accelerometer" in words or ("imu" in words and words & {"acc", "accel", "acceleration"}):
        return "base_acceleration"
    if words & {"quat", "quaternion", "rpy", "euler"} or words <= {"orientation", "ori", "q", *_OF_THE_BASE}:
        return "base_orientation"
    return None


def _vectors(table: Table) -> Iterator[tuple[set[str], Json]]:
    """Each field of three or four columns, or group of such columns, with the words of its name."""
    groups: dict[tuple[str, ...], dict[str, str]] = {}
    for name, field in table.fields.items():
        words = [part for word in words_of(name) for part in (word if word in ("qx", "qy", "qz", "qw") else [word])]
        if field.values.shape[1] in (3, 4) and words != ["q"]:
            yield set(words), {"field": name}
        elif field.values.shape[1] == 1 and words and (words[-1] in (*_AXES, *_ANGLES) or words[-1].isdigit()):
            groups.setdefault((*words[:-1], *["rpy"] * (words[-1] in _ANGLES)), {})[words[-1]] = name
    for stem, columns in groups.items():
        order = next((each for each in (_AXES, _AXES[:3], _ANGLES) if set(each) == set(columns)), None)
        numbered = len(columns) in (3, 4) and all(map(str.isdigit, columns)) and stem != ("q",)
        of_a_joint = order == _ANGLES and set(stem) - {"rpy", "euler", "angle", "orientation", *_OF_THE_BASE}
        if (order or numbered) and not of_a_joint:
            yield set(stem), {"field": [columns[key] for key in order or sorted(columns, key=int)]}


def _as_it_reads(channel: str, values: Floats) -> Json | None:
    """What the mapping must say of a field's numbers, or None if they cannot be this channel."""
    values = values[np.isfinite(values).all(axis=1)]
    if not values.any():
        return None
    size = float(np.median(np.linalg.norm(values, axis=1)))
    if values.shape[1] == 4:
        # A base is mostly upright, so of a quaternion's four numbers only w and z are large.
        first, _, third, _ = (values**2).mean(axis=0)
        order = {"order": "wxyz"} if first > max(third, 0.1) else {}
        return order if channel == "base_orientation" and abs(size - 1) < 0.05 else None
    if channel == "base_acceleration":  # without gravity in it, it is some filter's output
        return {"unit": "g"} if 0.5 < size < 2 else {} if size > 5 else None
    return {"unit": "deg"} if channel == "base_orientation" and np.abs(values).max() > _TURN else {}


def infer_imu(log: Log, taken: set[str]) -> Json:
    """Mapping entries for the base's orientation, gyroscope and accelerometer. `taken` are the joints' fields."""
    found: Json = {}
    for table in log.tables.values():
        of_table = {"imu"} if "Imu" in table.kind else set()
        for words, entry in _vectors(table) if "geometry_msgs" not in table.kind else ():
            fields = set(np.atleast_1d(entry["field"]))
            if not words or words & _OF_OTHERS or fields & taken or not (channel := _channel_named(words | of_table)):
                continue
            values = fetch(table, ChannelMap(**entry), "", table.name).values
            more = _as_it_reads(channel, values) if len(values) == table.rows else None
            if more is not None and (channel not in found or values.shape[1] == 4):
                found[channel] = entry | more | ({"source": table.name} if len(log.tables) > 1 else {})
    return found if "base_orientation" in found else {}


def pose_values(channel: str, entry: ChannelMap, data: Field, where: str) -> Floats:
    """A channel that is no joint's, in SI and with the columns of `POSES`."""
    columns, values = POSES[channel], data.values
    if values.shape[1] == 3 and channel in (*IMU, "base_orientation"):
        vectors = to_si(channel, entry, data, POSE_COLUMNS[:3], None, {}, where)
        if channel in IMU:
            return vectors
        from scipy.spatial.transform import Rotation

        known, values = np.isfinite(vectors).all(axis=1), np.full((len(vectors), 4), np.nan)
        values[known] = Rotation.from_euler("xyz", vectors[known]).as_quat()  # from roll, pitch and yaw
        entry, data = ChannelMap(), Field(values)
    fix, lengths = f"Map {', '.join(columns)}.", len(columns) - 4
    if values.shape[1] != len(columns):
        raise InputError(where, f"a {channel} has {len(columns)} columns, not {values.shape[1]}", fix)
    if entry.link and channel != "pose":
        raise InputError(where, "it is always that of the robot's first link", "Remove `link`.")
    names = entry.field if isinstance(entry.field, tuple) and len(entry.field) == len(columns) else data.names
    if sorted(spelled := [str(name).lower() for name in names or ()]) == sorted(columns):
        values = values[:, [spelled.index(name) for name in columns]]
    elif entry.order == "wxyz" or bool(names and str(names[lengths]).lower().endswith("w")):
        values = np.hstack([values[:, :lengths], np.roll(values[:, lengths:], -1, axis=1)])
    position, quaternion = values[:, :lengths], values[:, lengths:].astype(float)
    if lengths:
        position = to_si("pose", entry, replace(data, values=position), columns[:lengths], None, {}, where)
    length = np.linalg.norm(quaternion, axis=1, keepdims=True)
    if not (np.abs(length - 1) < 0.05).mean() > 0.5:
        raise InputError(where, "its last four columns are not a unit quaternion", fix)
    quaternion /= np.where(np.abs(length - 1) < 0.05, length, np.nan)
    # q and -q are one rotation. A steady sign lets poses be interpolated.
    flips = np.append(False, (quaternion[1:] * quaternion[:-1]).sum(axis=1) < 0)
    return np.hstack([position, quaternion * np.where(np.cumsum(flips) % 2, -1.0, 1.0)[:, None]])

"""Which fields of a log are the base's orientation, gyroscope and accelerometer."""

from collections.abc import Iterator

import numpy as np

from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.telemetry.columns import fetch
from sysid_pipeline.telemetry.log import Log, Table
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
    if words & {"gravity", "grav"}:
        return "base_orientation"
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
        order = next((keys for keys in (_AXES, _AXES[:3], _ANGLES, _ANGLES[:2]) if set(keys) == set(columns)), None)
        numbered = len(columns) in (3, 4) and all(map(str.isdigit, columns)) and stem != ("q",)
        of_a_joint = order in (_ANGLES, _ANGLES[:2]) and set(stem) - {
            "rpy",
            "euler",
            "angle",
            "orientation",
            *_OF_THE_BASE,
        }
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
    """Mapping entries for the base's orientation, gyroscope and accelerometer. `taken` are the joints' fields.

    A bag may have several IMUs, such as a camera's. All three channels come from the likeliest one.
    """
    tables = [table for table in log.tables.values() if "geometry_msgs" not in table.kind]
    tables = [table for table in tables if not (table.kind and set(words_of(table.name)) & _OF_OTHERS - {"joint"})]
    found: Json = {}
    for table in sorted(tables, key=lambda table: -len(set(words_of(table.name)) & _OF_THE_BASE)):
        entries = _imu_entries(table, taken)
        if len(log.tables) > 1:
            entries = {channel: entry | {"source": table.name} for channel, entry in entries.items()}
        if "base_orientation" in entries and table.kind:
            return entries
        found = entries | found
    return found if "base_orientation" in found else {}


def _imu_entries(table: Table, taken: set[str]) -> Json:
    found: Json = {}
    of_table = {"imu"} if "Imu" in table.kind else set()
    covariance = table.fields.get("orientation_covariance")
    has_no_orientation = covariance is not None and covariance.values[0, 0] == -1  # as sensor_msgs/Imu says that
    for words, entry in _vectors(table):
        channel = _channel_named(words | of_table) if words and not words & _OF_OTHERS else None
        if not channel or set(np.atleast_1d(entry["field"])) & taken:
            continue
        values = fetch(table, ChannelMap(**entry), "", table.name).values
        if len(values) != table.rows or (has_no_orientation and channel == "base_orientation"):
            continue
        more = _as_gravity(values) if words & {"gravity", "grav"} else _as_it_reads(channel, values)
        if more is not None and (channel not in found or values.shape[1] == 4):
            found[channel] = entry | more
    return found


def _as_gravity(values: Floats) -> Json | None:
    """A direction has the same length in every row, which a torque of gravity has not."""
    lengths = np.linalg.norm(values[np.isfinite(values).all(axis=1)], axis=1)
    is_direction = values.shape[1] == 3 and len(lengths) > 0 and lengths.std() < 0.02 * lengths.mean()
    return {"form": "gravity"} if is_direction else None

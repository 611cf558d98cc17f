"""The values of poses and of an IMU's channels, in SI and in the base's frame."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sysid_pipeline.model.recording import IMU, POSE_COLUMNS, POSES
from sysid_pipeline.model.rotations import with_steady_sign
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.telemetry.columns import to_si
from sysid_pipeline.telemetry.log import Field
from sysid_pipeline.telemetry.mapping import ChannelMap


def pose_values(channel: str, entry: ChannelMap, data: Field, where: str, mount: Sequence[float] | None) -> Floats:
    """A channel that is no joint's, in SI and with the columns of `POSES`.

    `mount` is the IMU's roll, pitch and yaw in the base's frame, in rad, if it is not mounted straight.
    """
    values = _in_its_own_frame(channel, entry, data, where)
    return in_base_frame(channel, values, mount) if mount and channel in (*IMU, "base_orientation") else values


def in_base_frame(channel: str, values: Floats, mount: Sequence[float]) -> Floats:
    """An IMU's vectors (N, 3) or orientations (N, 4), from its own frame to the base's."""
    from scipy.spatial.transform import Rotation

    imu_to_base = Rotation.from_euler("xyz", mount)
    if channel in IMU:
        return values @ imu_to_base.as_matrix().T
    known, turned = np.isfinite(values).all(axis=1), values.copy()
    turned[known] = (Rotation.from_quat(values[known]) * imu_to_base.inv()).as_quat()
    return turned


def _from_angles(entry: ChannelMap, vectors: Floats) -> Floats:
    """Quaternions (N, 4) from roll, pitch and perhaps yaw, or from the direction of gravity. A missing yaw is zero."""
    from scipy.spatial.transform import Rotation

    if entry.form == "gravity":
        x, y, z = vectors.T
        vectors = np.column_stack([np.arctan2(-y, -z), np.arctan2(x, np.hypot(y, z))])
    angles = np.pad(vectors, ((0, 0), (0, 3 - vectors.shape[1])))
    known, values = np.isfinite(angles).all(axis=1), np.full((len(angles), 4), np.nan)
    values[known] = Rotation.from_euler("xyz", angles[known]).as_quat()
    return values


def _in_its_own_frame(channel: str, entry: ChannelMap, data: Field, where: str) -> Floats:
    columns, values = POSES[channel], data.values
    width = values.shape[1]
    if channel == "point":
        if width != 3:
            raise InputError(where, f"a point has 3 columns, not {width}", "Map its x, y and z.")
        order = np.argsort(data.names or ()) if sorted(data.names or ()) == list(columns) else slice(None)
        return to_si("pose", entry, data, columns, None, {}, where)[:, order]
    if (width == 3 and channel in IMU) or (width in (2, 3) and channel == "base_orientation"):
        vectors = to_si(channel, entry, data, POSE_COLUMNS[:width], None, {}, where)
        if channel in IMU:
            return vectors
        if entry.form == "gravity" and width != 3:
            raise InputError(where, f"a direction has 3 columns, not {width}", "Map its x, y and z.")
        values = _from_angles(entry, vectors)
        entry, data = ChannelMap(), Field(values)
    fix, lengths = f"Map {', '.join(columns)}.", len(columns) - 4
    if values.shape[1] != len(columns):
        raise InputError(where, f"a {channel} has {len(columns)} columns, not {values.shape[1]}", fix)
    if entry.link and channel not in ("pose", "pose_command"):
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
    return np.hstack([position, with_steady_sign(quaternion)])

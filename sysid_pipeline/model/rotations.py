"""Rotations as matrices (..., 3, 3) and quaternions (..., 4) in w, x, y, z order.

SciPy has these, but importing it would add half a second to every stage.
"""

import numpy as np
from numpy.typing import ArrayLike

from sysid_pipeline.support.arrays import Floats

_SKEW_BASIS = np.cross(np.eye(3), np.eye(3)[:, None, :]).reshape(3, 9)  # `np.cross` itself is slow on small arrays


def skew(vector: Floats) -> Floats:
    """The matrix that takes u to `vector` x u."""
    return (np.asarray(vector) @ _SKEW_BASIS).reshape(*np.shape(vector), 3)


def about_axis(axis: Floats, angle: ArrayLike) -> Floats:
    """Rodrigues' formula for a unit axis (3,) and angles (...) in rad."""
    turn = np.asarray(angle)[..., None, None]
    cross = skew(axis)
    return np.eye(3) + np.sin(turn) * cross + (1 - np.cos(turn)) * (cross @ cross)


def from_rpy(rpy: ArrayLike) -> Floats:
    """Roll, pitch and yaw about the fixed x, y and z axes, as in URDF."""
    roll, pitch, yaw = (about_axis(axis, angle) for axis, angle in zip(np.eye(3), np.asarray(rpy)))
    return yaw @ pitch @ roll


def to_rpy(rotation: Floats) -> Floats:
    """Roll, pitch and yaw (3,) in rad, from a rotation (3, 3)."""
    pitch = np.arctan2(-rotation[2, 0], np.hypot(rotation[0, 0], rotation[1, 0]))
    if abs(np.cos(pitch)) < 1e-8:
        return np.array([np.arctan2(-rotation[1, 2], rotation[1, 1]), pitch, 0.0])
    return np.array([np.arctan2(rotation[2, 1], rotation[2, 2]), pitch, np.arctan2(rotation[1, 0], rotation[0, 0])])


def from_quaternion(quaternion: ArrayLike) -> Floats:
    """Rotations (..., 3, 3) from w, x, y, z (..., 4) of any length."""
    unit = np.asarray(quaternion, dtype=float)
    unit = unit / np.linalg.norm(unit, axis=-1, keepdims=True)
    cross = skew(unit[..., 1:])
    return np.eye(3) + 2 * unit[..., :1, None] * cross + 2 * cross @ cross


def to_quaternion(rotation: Floats) -> Floats:
    """The unit quaternion with w >= 0."""
    trace = np.trace(rotation, axis1=-2, axis2=-1)
    transposed = np.swapaxes(rotation, -1, -2)
    twist = (rotation - transposed)[..., [2, 0, 1], [1, 2, 0]]
    # This is 4 q q^T. Its row with the largest diagonal entry is the best-conditioned multiple of q.
    outer = np.empty((*rotation.shape[:-2], 4, 4))
    outer[..., 0, 0] = 1 + trace
    outer[..., 0, 1:] = outer[..., 1:, 0] = twist
    outer[..., 1:, 1:] = rotation + transposed + (1 - trace)[..., None, None] * np.eye(3)
    best = np.argmax(np.diagonal(outer, axis1=-2, axis2=-1), axis=-1)
    row = np.take_along_axis(outer, best[..., None, None], axis=-2)[..., 0, :]
    return row / np.linalg.norm(row, axis=-1, keepdims=True) * np.where(row[..., :1] < 0, -1.0, 1.0)


def rotation_vector(rotation: Floats) -> Floats:
    """The logarithm: axis times angle (..., 3), with the angle in [0, pi]."""
    quaternion = to_quaternion(rotation)
    half_sine = np.linalg.norm(quaternion[..., 1:], axis=-1, keepdims=True)
    return quaternion[..., 1:] * 2 * np.arctan2(half_sine, quaternion[..., :1]) / np.maximum(half_sine, 1e-300)


def from_rotation_vector(vector: Floats) -> Floats:
    """The rotation (3, 3) for axis times angle (3,)."""
    angle = float(np.linalg.norm(vector))
    return about_axis(vector / angle, angle) if angle else np.eye(3)


def nearest_rotation(matrix: Floats) -> Floats:
    """The rotation (3, 3) that is closest to a matrix, entry by entry."""
    left, _, right = np.linalg.svd(matrix)
    return left * [1.0, 1.0, np.linalg.det(left @ right)] @ right


def z_onto(axis: Floats) -> Floats:
    """A rotation whose third column is the unit vector `axis`."""
    first = np.eye(3)[np.argmin(np.abs(axis))]
    first = first - axis * (first @ axis)
    first /= np.linalg.norm(first)
    return np.column_stack([first, np.cross(axis, first), axis])


def transform(rotation: ArrayLike | None = None, position: ArrayLike = 0.0) -> Floats:
    """A homogeneous transform (4, 4)."""
    matrix = np.eye(4)
    matrix[:3, :3] = np.eye(3) if rotation is None else rotation
    matrix[:3, 3] = position
    return matrix


def inverse(pose: Floats) -> Floats:
    """Of a rigid transform (4, 4)."""
    return transform(pose[:3, :3].T, -pose[:3, :3].T @ pose[:3, 3])


def with_steady_sign(quaternions: Floats) -> Floats:
    """q and -q are one rotation. With one sign throughout, a series (T, 4) can be interpolated."""
    flips = np.append(False, (quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0)
    return quaternions * np.where(np.cumsum(flips) % 2, -1.0, 1.0)[:, None]

"""The ways to write one rigid body's inertia. Every function works on leading axes."""

import numpy as np

from sysid_pipeline.model.rotations import to_quaternion
from sysid_pipeline.support.arrays import Floats

# The order of a symmetric tensor's six entries: xx, yy, zz, xy, xz, yz.
ROWS, COLUMNS = [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]


def to_entries(tensor: Floats) -> Floats:
    """(..., 3, 3) as (..., 6): xx, yy, zz, xy, xz, yz."""
    return tensor[..., ROWS, COLUMNS]


def from_entries(entries: Floats) -> Floats:
    """The inverse of `to_entries`."""
    return np.asarray(entries, dtype=float)[..., [[0, 3, 4], [3, 1, 5], [4, 5, 2]]]


def from_second_moment(moment: Floats) -> Floats:
    """Inertia from the integral of r r^T over the mass."""
    return np.trace(moment, axis1=-2, axis2=-1)[..., None, None] * np.eye(3) - moment


def to_second_moment(inertia: Floats) -> Floats:
    """Positive semidefinite exactly when the principal moments obey the triangle inequality."""
    return np.trace(inertia, axis1=-2, axis2=-1)[..., None, None] / 2 * np.eye(3) - inertia


def nearest_possible(inertia: Floats) -> Floats:
    """The nearest tensor (..., 3, 3) that a body can have: one whose mass has no negative spread along any axis."""
    spreads, axes = np.linalg.eigh(to_second_moment(inertia))
    return inertia - from_second_moment(axes * np.minimum(spreads, 0.0)[..., None, :] @ np.swapaxes(axes, -1, -2))


def point_inertia(mass: Floats, position: Floats) -> Floats:
    """The parallel-axis term (..., 3, 3) of a mass (...) at a position (..., 3)."""
    return np.asarray(mass)[..., None, None] * from_second_moment(position[..., :, None] * position[..., None, :])


def linear_parameters(mass: Floats, com: Floats, inertia: Floats) -> Floats:
    """The ten numbers (..., 10) in which dynamics are linear: mass, mass * com, inertia about the origin."""
    about_origin = to_entries(inertia + point_inertia(mass, com))
    return np.concatenate([mass[..., None], mass[..., None] * com, about_origin], axis=-1)


def combine(mass: Floats, com: Floats, inertia: Floats) -> tuple[Floats, Floats, Floats]:
    """One body from parts (..., N), (..., N, 3) and (..., N, 3, 3) that are given in one frame."""
    total = mass.sum(axis=-1)
    centre = (mass[..., None] * com).sum(axis=-2) / np.maximum(total, 1e-300)[..., None]
    return total, centre, (inertia + point_inertia(mass, com - centre[..., None, :])).sum(axis=-3)


def principal(inertia: Floats) -> tuple[Floats, Floats]:
    """Principal moments (..., 3) and the quaternion (..., 4) of their axes."""
    moments, axes = np.linalg.eigh(inertia)
    return np.maximum(moments, 0.0), to_quaternion(axes * np.linalg.det(axes)[..., None, None])

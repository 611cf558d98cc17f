"""Vector algebra on small tuples, whose entries are lanes or plain numbers.

A matrix is a tuple of rows. A spatial vector is (angular, linear). A symmetric tensor is xx, yy, zz, xy, xz, yz.
"""

import math
from typing import Any

from sysid_pipeline.engines.compiled.lanes import Lanes, constant, inline

Vector = Any
Matrix = Any
Spatial = Any
Tensor = Any

_ROUNDER = 1.5 * 2.0**52  # adding and subtracting this rounds to a whole number
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(9, -1, -1))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in range(9, -1, -1))


@inline
def sine_and_cosine(angle: Lanes) -> tuple[Lanes, Lanes]:
    """Taylor series of the half angle, good to 1e-14."""
    turns = (constant(angle, angle) * (0.5 / math.pi) + _ROUNDER) - _ROUNDER
    half = 0.5 * angle - math.pi * turns
    square = half * half
    sine, cosine = square * _SINE[0] + _SINE[1], square * _COSINE[0] + _COSINE[1]
    for term in range(2, len(_SINE)):
        sine, cosine = sine * square + _SINE[term], cosine * square + _COSINE[term]
    sine = sine * half
    return 2.0 * sine * cosine, 1.0 - 2.0 * sine * sine


@inline
def add(a: Vector, b: Vector) -> Vector:
    """a + b."""
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inline
def subtract(a: Vector, b: Vector) -> Vector:
    """a - b."""
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline
def scale(a: Vector, factor: Lanes) -> Vector:
    """a times a number."""
    return a[0] * factor, a[1] * factor, a[2] * factor


@inline
def dot(a: Vector, b: Vector) -> Lanes:
    """The scalar product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Vector, b: Vector) -> Vector:
    """The vector product a x b."""
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def spread(like: Lanes, a: Vector) -> Vector:
    """A vector of plain numbers, the same in every lane."""
    return constant(like, a[0]), constant(like, a[1]), constant(like, a[2])


@inline
def rotate(matrix: Matrix, a: Vector) -> Vector:
    """The matrix times a column."""
    return dot(matrix[0], a), dot(matrix[1], a), dot(matrix[2], a)


@inline
def row_times(row: Vector, matrix: Matrix) -> Vector:
    """A row times the matrix."""
    return add(add(scale(matrix[0], row[0]), scale(matrix[1], row[1])), scale(matrix[2], row[2]))


@inline
def compose(a: Matrix, b: Matrix) -> Matrix:
    """The matrix product a b."""
    return row_times(a[0], b), row_times(a[1], b), row_times(a[2], b)


@inline
def turn_about_z(matrix: Matrix, angle: Lanes) -> Matrix:
    """`matrix` times the rotation by `angle` about z."""
    s, c = sine_and_cosine(angle)
    x, y, z = matrix
    return (
        (x[0] * c + x[1] * s, x[1] * c - x[0] * s, x[2]),
        (y[0] * c + y[1] * s, y[1] * c - y[0] * s, y[2]),
        (z[0] * c + z[1] * s, z[1] * c - z[0] * s, z[2]),
    )


@inline
def tensor_times(t: Tensor, a: Vector) -> Vector:
    """A symmetric tensor times a column."""
    return rotate(((t[0], t[3], t[4]), (t[3], t[1], t[5]), (t[4], t[5], t[2])), a)


@inline
def add_tensors(a: Tensor, b: Tensor) -> Tensor:
    """a + b, for symmetric tensors."""
    return a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4], a[5] + b[5]


@inline
def inertia_about_origin(rotation: Matrix, central: Tensor, centre: Vector, moment: Vector) -> Tensor:
    """R I R^T plus the parallel-axis term; `moment` is mass times `centre`."""
    x, y, z = rotation
    ix = tensor_times(central, x)
    iy = tensor_times(central, y)
    iz = tensor_times(central, z)
    xx, yy, zz = moment[0] * centre[0], moment[1] * centre[1], moment[2] * centre[2]
    return (
        dot(x, ix) + yy + zz,
        dot(y, iy) + xx + zz,
        dot(z, iz) + xx + yy,
        dot(x, iy) - moment[0] * centre[1],
        dot(x, iz) - moment[0] * centre[2],
        dot(y, iz) - moment[1] * centre[2],
    )


@inline
def add_spatial(a: Spatial, b: Spatial) -> Spatial:
    """a + b, for spatial vectors."""
    return add(a[0], b[0]), add(a[1], b[1])


@inline
def scale_spatial(a: Spatial, factor: Lanes) -> Spatial:
    """A spatial vector times a number."""
    return scale(a[0], factor), scale(a[1], factor)


@inline
def power(motion: Spatial, force: Spatial) -> Lanes:
    """The scalar product of a motion and a force."""
    return dot(motion[0], force[0]) + dot(motion[1], force[1])


@inline
def cross_motion(twist: Spatial, motion: Spatial) -> Spatial:
    """The rate of change of a motion that moves with `twist`."""
    return cross(twist[0], motion[0]), add(cross(twist[0], motion[1]), cross(twist[1], motion[0]))


@inline
def cross_force(twist: Spatial, force: Spatial) -> Spatial:
    """The rate of change of a force that moves with `twist`."""
    return add(cross(twist[0], force[0]), cross(twist[1], force[1])), cross(twist[0], force[1])


@inline
def momentum(mass: Lanes, moment: Vector, inertia: Tensor, motion: Spatial) -> Spatial:
    """A spatial inertia times a spatial motion."""
    angular, linear = motion
    return add(tensor_times(inertia, angular), cross(moment, linear)), subtract(
        scale(linear, mass), cross(moment, angular)
    )

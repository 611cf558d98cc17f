"""Vector algebra on small tuples, whose entries are lanes or plain numbers.

A matrix is a tuple of rows. A spatial vector is (angular, linear). A symmetric tensor is xx, yy, zz, xy, xz, yz.
"""

import math
from typing import Any

from sysid_pipeline.engines.compiled.layout import Lanes
from sysid_pipeline.engines.compiled.symbols import constant

Vector = Any
Matrix = Any
Spatial = Any
Tensor = Any
Turn = Any  # the sine and cosine of an angle

_ROUNDER = 1.5 * 2.0**52  # adding and subtracting this rounds to a whole number
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(7, -1, -1))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in range(7, -1, -1))


def sine_and_cosine(angle: Lanes) -> Turn:
    """Taylor series of the half angle, good to 2e-10."""
    turns = (constant(angle, angle) * (0.5 / math.pi) + _ROUNDER) - _ROUNDER
    half = 0.5 * angle - math.pi * turns
    square = half * half
    sine, cosine = square * _SINE[0] + _SINE[1], square * _COSINE[0] + _COSINE[1]
    for term in range(2, len(_SINE)):
        sine, cosine = sine * square + _SINE[term], cosine * square + _COSINE[term]
    sine = sine * half
    return 2.0 * sine * cosine, 1.0 - 2.0 * sine * sine


def add(a: Vector, b: Vector) -> Vector:
    """a + b."""
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def subtract(a: Vector, b: Vector) -> Vector:
    """a - b."""
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scale(a: Vector, factor: Lanes) -> Vector:
    """a times a number."""
    return a[0] * factor, a[1] * factor, a[2] * factor


def dot(a: Vector, b: Vector) -> Lanes:
    """The scalar product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    """The vector product a x b."""
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def spread(like: Lanes, a: Vector) -> Vector:
    """A vector of plain numbers, the same in every lane."""
    return constant(like, a[0]), constant(like, a[1]), constant(like, a[2])


def rotate(matrix: Matrix, a: Vector) -> Vector:
    """The matrix times a column."""
    return dot(matrix[0], a), dot(matrix[1], a), dot(matrix[2], a)


def row_times(row: Vector, matrix: Matrix) -> Vector:
    """A row times the matrix."""
    return add(add(scale(matrix[0], row[0]), scale(matrix[1], row[1])), scale(matrix[2], row[2]))


def compose(a: Matrix, b: Matrix) -> Matrix:
    """The matrix product a b."""
    return row_times(a[0], b), row_times(a[1], b), row_times(a[2], b)


def plus_cross(total: Vector, a: Vector, b: Vector) -> Vector:
    """total + a x b, in six fused operations."""
    return (
        total[0] + a[1] * b[2] - a[2] * b[1],
        total[1] + a[2] * b[0] - a[0] * b[2],
        total[2] + a[0] * b[1] - a[1] * b[0],
    )


def about_z(a: Vector, turn: Turn) -> Vector:
    """A vector turned about z."""
    sine, cosine = turn
    return a[0] * cosine - a[1] * sine, a[1] * cosine + a[0] * sine, a[2]


def about_x(a: Vector, turn: Turn) -> Vector:
    """A vector turned about x."""
    y, z, x = about_z((a[1], a[2], a[0]), turn)
    return x, y, z


def back(turn: Turn) -> Turn:
    """The opposite turn."""
    return -turn[0], turn[1]


def tensor_about_z(t: Tensor, turn: Turn) -> Tensor:
    """R t R^T, for a turn about z."""
    sine, cosine = turn
    square, mixed, difference = sine * sine, sine * cosine, t[0] - t[1]
    moved = square * difference + (mixed + mixed) * t[3]
    xz, yz, _ = about_z((t[4], t[5], t[2]), turn)
    return t[0] - moved, t[1] + moved, t[2], mixed * difference + (1.0 - 2.0 * square) * t[3], xz, yz


def tensor_about_x(t: Tensor, turn: Turn) -> Tensor:
    """R t R^T, for a turn about x."""
    yy, zz, xx, yz, xy, xz = tensor_about_z((t[1], t[2], t[0], t[5], t[3], t[4]), turn)
    return xx, yy, zz, xy, xz, yz


def plus_shifted(total: Tensor, inertia: Tensor, mass: Lanes, moment: Vector, offset: Vector) -> Tensor:
    """Add the inertia of a body whose inertia and first moment are about the point `offset`."""
    r, k = offset, add(moment, scale(offset, 0.5 * mass))
    xx, yy = r[0] * k[0], r[1] * k[1]
    return (
        total[0] + inertia[0] + 2.0 * (yy + r[2] * k[2]),
        total[1] + inertia[1] + 2.0 * (xx + r[2] * k[2]),
        total[2] + inertia[2] + 2.0 * (xx + yy),
        total[3] + inertia[3] - r[0] * k[1] - r[1] * k[0],
        total[4] + inertia[4] - r[0] * k[2] - r[2] * k[0],
        total[5] + inertia[5] - r[1] * k[2] - r[2] * k[1],
    )


def tensor_times(t: Tensor, a: Vector) -> Vector:
    """A symmetric tensor times a column."""
    return rotate(as_matrix(t), a)


def add_spatial(a: Spatial, b: Spatial) -> Spatial:
    """a + b, for spatial vectors."""
    return add(a[0], b[0]), add(a[1], b[1])


def scale_spatial(a: Spatial, factor: Lanes) -> Spatial:
    """A spatial vector times a number."""
    return scale(a[0], factor), scale(a[1], factor)


def power(motion: Spatial, force: Spatial) -> Lanes:
    """The scalar product of a motion and a force."""
    return dot(motion[0], force[0]) + dot(motion[1], force[1])


def transposed(a: Matrix) -> Matrix:
    """a^T."""
    return (a[0][0], a[1][0], a[2][0]), (a[0][1], a[1][1], a[2][1]), (a[0][2], a[1][2], a[2][2])


def as_matrix(t: Tensor) -> Matrix:
    """A symmetric tensor's rows."""
    return (t[0], t[3], t[4]), (t[3], t[1], t[5]), (t[4], t[5], t[2])


def add_matrix(a: Matrix, b: Matrix) -> Matrix:
    """a + b."""
    return add(a[0], b[0]), add(a[1], b[1]), add(a[2], b[2])


def add_tensor(a: Tensor, b: Tensor) -> Tensor:
    """a + b."""
    return a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4], a[5] + b[5]


def matrix_less_outer(m: Matrix, a: Vector, b: Vector) -> Matrix:
    """m - a b^T."""
    return subtract(m[0], scale(b, a[0])), subtract(m[1], scale(b, a[1])), subtract(m[2], scale(b, a[2]))


def tensor_less_outer(t: Tensor, a: Vector, b: Vector) -> Tensor:
    """t - a b^T, for parallel vectors."""
    return (
        t[0] - a[0] * b[0],
        t[1] - a[1] * b[1],
        t[2] - a[2] * b[2],
        t[3] - a[0] * b[1],
        t[4] - a[0] * b[2],
        t[5] - a[1] * b[2],
    )

"""The identified arm's inverse dynamics, for a real controller. It needs only NumPy.

    torque(q, v, a)    all that the motors must supply
    gravity(q)         the part that holds the links still
    friction(v)        the part that the unloaded joints lose

Each takes one row (J,) or many (N, J) in the order of JOINTS, and gives the same shape. Units are rad and N m, or m
and N for a sliding joint. Angles are as the encoders read them. `torque(q, v, a) / EFFORT_SCALE` is the effort that a
log would show, such as a current in A.
"""

from typing import Any

import numpy as np
from numpy import absolute, clip, exp, log, sqrt, where  # noqa: F401

Number = Any

# The export writes the steps and the robot's numbers here.
JOINTS: list[str] = []
GRAVITY: Any = ()
BODIES: Any = ()
MOTORS: Any = None
VALUES: dict[str, Any] = {}
STEPS: Any = ()
PASSES = 1

# The functions below work on three numbers at a time, which for one row is far faster than arrays are.
Vector = tuple[Any, Any, Any]  # of floats, or of arrays (N,)
_ZERO = (0.0, 0.0, 0.0)


def _sum(a: Vector, b: Vector, c: Vector = _ZERO) -> Vector:
    return a[0] + b[0] + c[0], a[1] + b[1] + c[1], a[2] + b[2] + c[2]


def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _dots(rows: Any, vector: Vector) -> Vector:
    """A matrix times a vector."""
    (a, b, c), (d, e, f), (g, h, i) = rows
    x, y, z = vector
    return a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z


def _links(q: Any, v: Any, a: Any) -> Any:
    """The links' own torque, by recursive Newton-Euler. Each body's frame is on its joint, with z along the axis."""
    angle = q - VALUES["encoder_bias"]
    states = [part.tolist() if q.ndim == 1 else part.T for part in (angle, np.cos(angle), np.sin(angle), v, a)]
    motions: list[Any] = []
    wrenches: list[Any] = []
    for body, position, cos, sin, speed, acceleration in zip(BODIES, *states):
        parent, slides, axes, place, mass, moment, inertia = body
        spin, spin_rate, surge = (
            motions[parent] if parent >= 0 else (_ZERO, _ZERO, (-GRAVITY[0], -GRAVITY[1], -GRAVITY[2]))
        )
        (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = axes
        if slides:
            place = _sum(place, (position * zx, position * zy, position * zz))
        else:
            first = cos * xx + sin * yx, cos * xy + sin * yy, cos * xz + sin * yz
            axes = first, (cos * yx - sin * xx, cos * yy - sin * xy, cos * yz - sin * xz), axes[2]
        surge = _dots(axes, _sum(surge, _cross(spin_rate, place), _cross(spin, _cross(spin, place))))
        spin, spin_rate = _dots(axes, spin), _dots(axes, spin_rate)
        if slides:
            surge = _sum(surge, (2 * spin[1] * speed, -2 * spin[0] * speed, acceleration))
        else:
            spin_rate = _sum(spin_rate, (spin[1] * speed, -spin[0] * speed, acceleration))
            spin = spin[0], spin[1], spin[2] + speed
        motions.append((spin, spin_rate, surge))
        pushed = mass * surge[0], mass * surge[1], mass * surge[2]
        force = _sum(pushed, _cross(spin_rate, moment), _cross(spin, _cross(spin, moment)))
        turning = _sum(_dots(inertia, spin_rate), _cross(spin, _dots(inertia, spin)), _cross(moment, surge))
        wrenches.append([force, turning, axes, place])
    efforts = [0.0] * len(BODIES)
    for index in reversed(range(len(BODIES))):
        (parent, slides), (force, turning, axes, place) = BODIES[index][:2], wrenches[index]
        efforts[index] = force[2] if slides else turning[2]
        if parent >= 0:
            back, above = tuple(zip(*axes)), wrenches[parent]
            force = _dots(back, force)
            above[0], above[1] = _sum(above[0], force), _sum(above[1], _dots(back, turning), _cross(place, force))
    return np.array(efforts).T


def _joint_laws(q: Any, v: Any, load: Any, effort: Any) -> dict[str, Any]:
    """The identified laws of each joint, where its links take `load` and its motor gives `effort`."""
    signals = {**VALUES, "reading": q, "velocity": v, "rate": v, "outside": -load, "effort": effort}
    for step, reads, writes in STEPS:
        result = step(*[signals[name] for name in reads])
        signals.update(zip(writes, result if len(writes) > 1 else [result]))
    return signals


def _friction(laws: dict[str, Any], v: Any) -> Any:
    """Dry friction turns smoothly within `rest_speed`, so that the noise in a velocity at rest does not chatter."""
    return laws["budget"] * (v / np.maximum(np.abs(v), VALUES["rest_speed"])) + laws["drag"] * v


def _at_motors(motion: Any) -> Any:
    return motion if MOTORS is None else motion @ MOTORS.T


def _at_joints(effort: Any) -> Any:
    return effort if MOTORS is None else effort @ MOTORS


def _rows(*given: Any) -> Any:
    arrays = [np.asarray(values, dtype=float) for values in given]
    if any(values.shape != arrays[0].shape for values in arrays):
        arrays = list(np.broadcast_arrays(*arrays))
    if arrays[0].ndim not in (1, 2) or arrays[0].shape[-1] != len(JOINTS):
        raise ValueError(f"The shape is {arrays[0].shape}. Give one row or many, with a column for each of {JOINTS}.")
    return arrays


def gravity(q: Any) -> Any:
    """The torque that holds the links' weight at positions q."""
    (q,) = _rows(q)
    return _links(q, 0 * q, 0 * q)


def friction(v: Any) -> Any:
    """The torque that dry and viscous friction take at velocities v, with no load and in the middle of the range."""
    (v,) = _rows(v)
    v = _at_motors(v)
    return _at_joints(_friction(_joint_laws(VALUES["middle"], v, 0 * v, 0 * v), v))


def torque(q: Any, v: Any, a: Any) -> Any:
    """For positions, velocities and accelerations: links, rotors, friction under that load, springs and offset."""
    q, v, a = _rows(q, v, a)
    effort = load = _links(q, v, a) + VALUES["spring"] * (q - VALUES["spring_rest"])
    if MOTORS is not None:
        effort = load = np.linalg.solve(MOTORS.T, load.T).T
    q, v, a = _at_motors(q), _at_motors(v), _at_motors(a)
    for _ in range(PASSES):
        laws = _joint_laws(q, v, load, effort)
        effort = load + laws["inertia"] * a + _friction(laws, v) + (effort - laws["applied"])
    return _at_joints(effort) + VALUES["effort_offset"]

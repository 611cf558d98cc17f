"""`Gearing`'s maps between joints and motors, on lanes."""

from typing import Any

from sysid_pipeline.engines.compiled.lanes import Lanes, constant, inline
from sysid_pipeline.engines.compiled.layout import Drives, FloatArray


@inline
def _sum_along(size: int, matrix: FloatArray, values: Any, first: int, stride: int) -> Lanes:
    total = constant(values[0], 0.0)
    for other in range(size):
        if matrix[first + other * stride] != 0:
            total += matrix[first + other * stride] * values[other]
    return total


@inline
def is_geared(drives: Drives, motor: int) -> bool:
    """Asking first whether any is lets the compiler take the question out of a loop."""
    return drives.gears != 0 and drives.geared[motor] != 0


@inline
def drive_motion(drives: Drives, values: Any, drive: int) -> Lanes:
    """A drive's angle or speed, from the joints'."""
    return _sum_along(drives.size, drives.drive_matrix, values, drive * drives.size, 1)


@inline
def effort_of_drives(drives: Drives, efforts: Any, joint: int) -> Lanes:
    """The effort at a joint, from the drives'."""
    return _sum_along(drives.size, drives.drive_matrix, efforts, joint, drives.size)


@inline
def motor_motion(drives: Drives, values: Any, motor: int) -> Lanes:
    """A motor's angle, speed or acceleration, from the joints'."""
    if is_geared(drives, motor):
        return _sum_along(drives.size, drives.motor_matrix, values, motor * drives.size, 1)
    return values[motor]


@inline
def motor_effort(drives: Drives, efforts: Any, motor: int) -> Lanes:
    """The effort at a motor, from those at the joints."""
    if drives.gears:
        return _sum_along(drives.size, drives.motor_inverse, efforts, motor, drives.size)
    return efforts[motor]


@inline
def joint_effort(drives: Drives, efforts: Any, joint: int) -> Lanes:
    """The effort at a joint, from those at the motors."""
    if drives.gears:
        return _sum_along(drives.size, drives.motor_matrix, efforts, joint, drives.size)
    return efforts[joint]

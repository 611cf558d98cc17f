"""The parameter files of BAM (github.com/Rhoban/bam), as a joint's values."""

from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from sysid_pipeline.actuator.registry import VALUES, value_of
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.errors import InputError, listing, unknown_name
from sysid_pipeline.support.settings import read_settings_file

# Ours, by BAM's name.
NAMES = {
    "kt": "motor_kt",
    "R": "motor_resistance",
    "armature": "armature",
    "command_delay": "delay",
    "friction_base": "friction",
    "friction_viscous": "viscous",
    "friction_stribeck": "stiction_excess",
    "dtheta_stribeck": "stiction_speed",
    "alpha": "stiction_shape",
    "load_friction_motor": "load_motor",
    "load_friction_external": "load_external",
    "load_friction_motor_stribeck": "load_motor_stribeck",
    "load_friction_external_stribeck": "load_external_stribeck",
    "load_friction_motor_quad": "load_motor_quad",
    "load_friction_external_quad": "load_external_quad",
    "max_velocity": "target_speed",
    "error_gain_ratio": "duty_ratio",
}
# Models M3 and M4 have one share for both torques.
_SHARED = {
    "load_friction_base": ("load_motor", "load_external"),
    "load_friction_stribeck": ("load_motor_stribeck", "load_external_stribeck"),
}
_UNUSED = ("model", "actuator", "q_offset", "provenance")
NO_SPEED_LIMIT = 1e6  # rad/s, which stands for none in a file
# What BAM's own classes assume of a servo, by the start of its name.
_ASSUMED = {
    "sts3215": {"voltage": 7.4, "target_speed": 3400 * 2 * np.pi / 4096},
    "xl": {"voltage": 7.5},
    "mx": {"voltage": 15.0},
}


def read_bam_parameters(path: Path) -> dict[str, float]:
    """In SI. `q_offset` is an error of BAM's test bench, and is left out."""
    stated = read_settings_file(path)
    if not isinstance(stated, dict) or not {"kt", "R", "model"} <= set(stated):
        raise InputError(
            path, "not a BAM parameter file of a voltage-driven servo", "Give one with `model`, `kt` and `R`."
        )
    servo = str(stated.get("actuator", "")).lower()
    if servo.startswith("erob"):
        cause = f"BAM drives an {servo} by current, and only its voltage-driven servos can be read"
        raise InputError(path, cause, "Take it out of robot.bam, and fit that joint's friction and gain.")
    values = next((dict(assumed) for start, assumed in _ASSUMED.items() if servo.startswith(start)), {})
    for key, value in stated.items():
        if key in _UNUSED:
            continue
        if key not in NAMES | _SHARED or not isinstance(value, int | float):
            raise InputError(
                path, f"`{key}` is not a number that can be used", f"Keep only {listing([*NAMES, *_SHARED], 20)}."
            )
        values |= dict.fromkeys(_SHARED.get(key) or [NAMES[key]], float(value) if value < NO_SPEED_LIMIT else np.inf)
    return values


def with_bam_parameters(robot: Robot, files: dict[str, Path]) -> tuple[Dynamics, list[int]]:
    """The robot's values with a file's on each joint that its name or glob matches, and those joints."""
    dynamics, changed = robot.dynamics, set[int]()
    for pattern, file in files.items():
        joints = np.array([name == pattern or fnmatchcase(name, pattern) for name in robot.joint_names])
        if not joints.any():
            raise unknown_name("robot.bam", "joint", pattern, robot.joint_names)
        changed |= set(np.flatnonzero(joints).tolist())
        for name, value in read_bam_parameters(file).items():
            present = value_of(dynamics, name) if name in VALUES else getattr(dynamics, name)
            dynamics = dynamics.with_values(**{name: np.where(joints, value, present)})
    return dynamics, sorted(changed)

"""Actuator config for Isaac Lab 3.0: `ArticulationCfg(actuators=ACTUATORS)`."""

from pathlib import Path

import numpy as np

from sysid_pipeline.assets.exports.python_module import call, pattern, write_module
from sysid_pipeline.assets.exports.result import Result

SUPPORTS = ("sticking",)  # PhysX's static friction holds


def write(result: Result, path: Path) -> list[str]:
    """Write the module, and return what Isaac Lab cannot represent."""
    lost = result.lost(
        (
            "integral",
            "encoder_bias",
            "effort_gain",
            "inertials",
            "limits",
            "passive",
            "target_range",
            "feedforward",
            "clamp",
            "tilt",
            "surface",
            "tendon",
        )
    )
    entries, classes = [], set()
    for index in np.flatnonzero(result.commanded).tolist():
        name = result.robot.joints[index].name
        values = result.delivered(index)
        arguments = {
            "joint_names_expr": [pattern(name)],
            "stiffness": values["stiffness"] if result.servo[index] else 0.0,
            "damping": values["damping"] if result.servo[index] or result.speed_servo[index] else 0.0,
            "armature": values["armature"],
            "friction": values["friction"],
            "dynamic_friction": values["friction"],
            "viscous_friction": values["viscous"],
        }
        # Only an explicit actuator can be delayed, and only by whole steps.
        steps = round(values["delay"] / result.timestep)
        kind = "DelayedPDActuatorCfg" if steps else "ImplicitActuatorCfg"
        arguments |= {"min_delay": steps, "max_delay": steps} if steps else {}
        if np.isfinite(values["effort_limit"]):
            arguments["actuator_effort_limit" if steps else "joint_effort_limit"] = values["effort_limit"]
        entries.append(f"    {name!r}: {call(kind, arguments)},")
        classes.add(kind)
    if result.robot.dynamics.delay.any():
        lost.append(
            f"a delay finer than the {result.timestep:g} s step; "
            "a delayed drive is explicit, so it needs a step that its damping allows"
        )
    code = [
        f"from isaaclab.actuators import {', '.join(sorted(classes))}",
        "",
        f"PHYSICS_DT = {result.timestep!r}  # the step of the fit; delays count these",
        "",
        "ACTUATORS = {",
        *entries,
        "}",
    ]
    write_module(path, result.comment_lines(lost), code)
    return lost

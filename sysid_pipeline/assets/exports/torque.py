"""One Python module that needs only NumPy, and gives the identified arm's torque to a real controller."""

from pathlib import Path

import numpy as np

from sysid_pipeline.actuator.effect import signature_of, source_of
from sysid_pipeline.actuator.registry import EFFECT_OF, features_of, value_of
from sysid_pipeline.actuator.torque_laws import joint_laws, passes_for, shows_in_torque
from sysid_pipeline.assets.exports.bodies import moving_bodies
from sysid_pipeline.assets.exports.python_module import literal, write_module
from sysid_pipeline.assets.exports.result import DynamicResult
from sysid_pipeline.model.scene import gravity_on

SUPPORTS = None
KEEPS = ("gearing", "loops")
_RUNTIME = Path(__file__).with_name("torque_runtime.py")
_PLACEHOLDERS = "# The export writes the steps and the robot's numbers here."
_FUNCTIONS = "# The functions below"


def write(result: DynamicResult, path: Path) -> list[str]:
    """Write the module, and return what it cannot represent."""
    robot, moving, use = result.robot, result.actuators.joints, result.torque_use
    dynamics, joints = robot.dynamics, [robot.joints[index] for index in moving]
    if use.at_the_link:
        dynamics = dynamics.with_values(friction=0.0, viscous=0.0, armature=0.0)
    effects, values = joint_laws(dynamics)
    values |= {"encoder_bias": dynamics.encoder_bias, "effort_offset": value_of(dynamics, "effort_offset")}
    values |= {"rest_speed": use.rest_speed, "middle": use.held}
    values = {name: row[moving] for name, row in values.items()}
    values |= {
        "spring": np.array([joint.spring_stiffness for joint in joints]),
        "spring_rest": np.array([joint.spring_rest for joint in joints]),
        "drive_damping": np.zeros(len(joints)),
        "timestep": np.full(len(joints), result.timestep),
    }
    motors = result.actuators.motors
    values["middle"] = motors.motor_motion(values["middle"])
    steps = [effect.steps["joint"] for effect in effects]
    code = [source_of(step) + "\n" for step in steps]
    code += [
        f"JOINTS = {literal([joint.name for joint in joints])}",
        f"EFFORT_SCALE = np.array({literal(use.effort_scale)})  # N m for each unit of the log's effort",
        f"GRAVITY = {literal(gravity_on(robot.gravity, dynamics))}  # m/s^2, on the model's axes",
        "# Of each joint's body: its parent, whether it slides, its axes and its place in that parent, and then",
        "# its mass, first moment and inertia about its own origin.",
        f"BODIES = {literal(moving_bodies(robot, robot.dynamics, moving, use.held))}",
        "# From the joints' angles to the motors', at which friction and armature act.",
        f"MOTORS = {'None' if motors.is_direct else f'np.array({literal(motors.matrix)})'}",
        "VALUES = {",
        *(f"    {name!r}: np.array({literal(row)})," for name, row in values.items()),
        "}",
        "STEPS = [",
        *(f"    ({step.__name__}, *{signature_of(step)!r})," for step in steps),
        "]",
        f"PASSES = {passes_for(values)}",
        "",
    ]
    lost = _lost(result)
    before, _, after = _RUNTIME.read_text(encoding="utf-8").partition(_PLACEHOLDERS)
    write_module(path, result.comment_lines(lost), [before, *code, after[after.index(_FUNCTIONS) :]], "Torque model")
    return lost


def _lost(result: DynamicResult) -> list[str]:
    effects = {name: EFFECT_OF[name] for name in features_of(result.robot.dynamics) if name in EFFECT_OF}
    lost = [
        f"the {name}, which depends on the motion so far"
        for name, effect in effects.items()
        if "joint" in effect.steps and not shows_in_torque(effect)
    ]
    lost += [
        "the joints' friction and armature, which a torque at the link does not show"
    ] * result.torque_use.at_the_link
    return lost + result.lost(("surface",)) + [coupling.description for coupling in result.robot.couplings]

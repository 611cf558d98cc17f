"""One Python module that needs only NumPy, and gives the identified arm's torque to a real controller."""

from pathlib import Path
from pprint import pformat
from typing import Any

import numpy as np

from sysid_pipeline.actuator.effect import signature_of, source_of
from sysid_pipeline.actuator.registry import EFFECT_OF, features_of, value_of
from sysid_pipeline.actuator.torque_laws import joint_laws, passes_for, shows_in_torque
from sysid_pipeline.assets.exports.python_module import write_module
from sysid_pipeline.assets.exports.result import Result
from sysid_pipeline.model.inertia import combine, point_inertia
from sysid_pipeline.model.rigid_body import link_poses
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.rotations import transform, z_onto
from sysid_pipeline.model.scene import gravity_on
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.storage import plain

SUPPORTS = None
KEEPS = ("gearing", "loops")
_RUNTIME = Path(__file__).with_name("torque_runtime.py")
_PLACEHOLDERS = "# The export writes the steps and the robot's numbers here."
_FUNCTIONS = "# The functions below"


def write(result: Result, path: Path) -> list[str]:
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
        f"JOINTS = {_literal([joint.name for joint in joints])}",
        f"EFFORT_SCALE = np.array({_literal(use.effort_scale)})  # N m for each unit of the log's effort",
        f"GRAVITY = {_literal(gravity_on(robot.gravity, dynamics))}  # m/s^2, on the model's axes",
        "# Of each joint's body: its parent, whether it slides, its axes and its place in that parent, and then",
        "# its mass, first moment and inertia about its own origin.",
        f"BODIES = {_literal(_bodies(robot, moving, use.held))}",
        "# From the joints' angles to the motors', at which friction and armature act.",
        f"MOTORS = {'None' if motors.is_direct else f'np.array({_literal(motors.matrix)})'}",
        "VALUES = {",
        *(f"    {name!r}: np.array({_literal(row)})," for name, row in values.items()),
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


def _literal(value: Any) -> str:
    return pformat(plain(value), width=110, compact=True)


def _lost(result: Result) -> list[str]:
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


def _bodies(robot: Robot, moving: list[int], held: Floats) -> list[list[Any]]:
    """One for each moving joint, with every link that is fixed to it or is held still on it."""
    pose = held.copy()
    pose[moving] = 0.0
    link_to_world, dynamics = link_poses(robot, pose), robot.dynamics
    joints = [robot.joints[index] for index in moving]
    body_to_world = [link_to_world[joint.link] @ transform(z_onto(joint.axis), joint.anchor) for joint in joints]
    owners = np.array(
        [
            next((moving.index(above) for above in robot.joints_above(link) if above in moving), -1)
            for link in range(len(robot.links))
        ]
    )
    bodies = []
    for body, joint in enumerate(joints):
        link_to_body = np.linalg.inv(body_to_world[body]) @ link_to_world[owners == body]
        turns, places = link_to_body[:, :3, :3], link_to_body[:, :3, 3]
        mass, com, inertia = combine(
            dynamics.mass[owners == body],
            np.einsum("lij,lj->li", turns, dynamics.com[owners == body]) + places,
            turns @ dynamics.inertia[owners == body] @ np.swapaxes(turns, 1, 2),
        )
        above = robot.links[joint.link].parent
        parent = int(owners[above]) if above >= 0 else -1
        to_parent = (np.linalg.inv(body_to_world[parent]) if parent >= 0 else np.eye(4)) @ body_to_world[body]
        frame = [to_parent[:3, :3].T, to_parent[:3, 3]]
        bodies.append([parent, joint.prismatic, *frame, mass, mass * com, inertia + point_inertia(mass, com)])
    return bodies

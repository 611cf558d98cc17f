"""Actuator config for Isaac Lab 3.0: `ArticulationCfg(actuators=ACTUATORS)`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sysid_pipeline.assets.exports.events import Event, Spans, events_code
from sysid_pipeline.assets.exports.python_module import call, pattern, write_module
from sysid_pipeline.assets.exports.result import Result
from sysid_pipeline.support.errors import listing

SUPPORTS = ("sticking",)  # PhysX's static friction holds
KEEPS = ("loops",)


def write(result: Result, path: Path) -> list[str]:
    """Write the module, and return what Isaac Lab cannot represent."""
    lost = result.lost(
        (
            "law",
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
            "spring",
        )
    )
    if doubled := [joint.name for joint in result.robot.joints if joint.owner == "newton_actuator"]:
        lost.append(f"the removal of the NewtonActuator of {listing(doubled)}: deactivate it, or it acts beside these")
    entries, classes = [], set()
    for index in np.flatnonzero(result.commanded).tolist():
        name = result.robot.joints[index].name
        values = result.delivered(index)
        arguments = {
            "joint_names_expr": [_prim_pattern(result.robot.joints[index].prim)],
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
        lost.append(f"a delay finer than the {result.timestep:g} s step")
    spans = Spans(result)
    lost += spans.losses()
    if spans.delay_steps():
        lost.append("a range of delays: the default actuator path uses only max_delay")
    if any(spans.scale(name, "friction", "viscous") for name in result.robot.joint_names):
        lost.append("uniform friction in events(): Isaac Lab takes the smaller of two draws, so it leans low")
    code = [
        "# Joints and bodies go by the names of their prims in the USD that `sysid export --to usd` writes.",
        f"from isaaclab.actuators import {', '.join(sorted(classes))}",
        "",
        f"PHYSICS_DT = {result.timestep!r}  # set sim.dt to this: delays count these steps",
        "",
        "ACTUATORS = {",
        *entries,
        "}",
    ]
    imports = ["from isaaclab.envs import mdp", "from isaaclab.managers import EventTermCfg, SceneEntityCfg"]
    write_module(path, result.comment_lines(lost), code + events_code(imports, list(_events(spans)), spans))
    return lost


def _prim_pattern(prim: str) -> str:
    return pattern(prim.rpartition("/")[2])


def _events(spans: Spans) -> Iterator[Event]:
    robot = spans.result.robot
    for name, prim in ((joint.name, joint.prim) for joint in robot.joints):
        joint, function = {"joint_names": [_prim_pattern(prim)]}, "mdp.randomize_joint_parameters"
        # One range serves dry and viscous friction alike, so only a scale is safe.
        if factors := spans.scale(name, "friction", "viscous"):
            yield Event(
                f"friction_{name}", function, joint, {"friction_distribution_params": factors, "operation": "scale"}
            )
        if span := spans.absolute("armature", name):
            yield Event(f"armature_{name}", function, joint, {"armature_distribution_params": span, "operation": "abs"})
        if drive := spans.drive(name):
            gains = {"stiffness_distribution_params": drive[0], "damping_distribution_params": drive[1]}
            yield Event(f"gains_{name}", "mdp.randomize_actuator_gains", joint, {**gains, "operation": "scale"})
    for name, factors, offsets in spans.links():
        body = {"body_names": [_prim_pattern(robot.links[robot.link_names.index(name)].prim)]}
        if factors:
            yield Event(
                f"mass_{name}",
                "mdp.randomize_rigid_body_mass",
                body,
                {"mass_distribution_params": factors, "operation": "scale"},
            )
        if offsets:
            yield Event(f"com_{name}", "mdp.randomize_rigid_body_com", body, {"com_range": offsets})
    if span := spans.absolute("surface", "plane.friction"):
        feet = {"body_names": [_prim_pattern(robot.links[link].prim) for link in spans.result.feet]}
        ranges = {"static_friction_range": span, "dynamic_friction_range": span, "restitution_range": (0.0, 0.0)}
        buckets = {"num_buckets": 64, "make_consistent": True}
        yield Event("ground_friction", "mdp.randomize_rigid_body_material", feet, ranges | buckets)

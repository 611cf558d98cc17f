"""Actuator config for mjlab 1.6: `EntityArticulationInfoCfg(actuators=ACTUATORS)`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sysid_pipeline.assets.exports.events import Event, Spans, events_code
from sysid_pipeline.assets.exports.python_module import call, pattern, write_module
from sysid_pipeline.assets.exports.result import CONTROLLER_TERMS, Result

SUPPORTS = ("sticking",)  # it keeps the `solimpfriction` of the MJCF export
KEEPS = ("loops",)
_JOINT_EVENTS = {"friction": "dr.joint_friction", "viscous": "dr.joint_damping", "armature": "dr.joint_armature"}
_NO_LIMIT = 1e9  # a motor's config requires a number
_REPLACING = '''

class Replacing:
    """mjlab adds its actuators to a model's own, so those of the same joints are removed first."""

    def build(self, entity, target_ids, target_names):
        for actuator in list(entity.spec.actuators):
            if "JOINT" in actuator.trntype.name and actuator.target.rpartition("/")[2] in target_names:
                entity.spec.delete(actuator)
        for key in entity.spec.keys:
            key.ctrl = []
        return super().build(entity, target_ids, target_names)
'''


def write(result: Result, path: Path) -> list[str]:
    """Write the module, and return what mjlab cannot represent."""
    terms = [term for term in CONTROLLER_TERMS if term != "velocity_targets"]
    lost = result.lost(("integral", "encoder_bias", "inertials", "limits", "passive", "target_range", *terms))
    if any(joint.motor for joint in result.original.joints):
        lost.append("the tendons of the mjcf export: their friction is in these actuators, so take it off them")
    entries, classes = [], set()
    for index in np.flatnonzero(result.commanded).tolist():
        values = result.delivered(index)
        limit = float(result.robot.dynamics.effort_limit[index])
        steps = round(values["delay"] / result.timestep)
        if result.servo[index]:
            kind = (
                "BuiltinPdActuatorCfg"
                if "velocity_targets" in result.controller_terms
                else "BuiltinPositionActuatorCfg"
            )
            drive = {
                "stiffness": values["stiffness"],
                "damping": values["damping"],
                "effort_limit": limit if np.isfinite(limit) else None,
            }
        elif result.speed_servo[index]:
            kind = "BuiltinVelocityActuatorCfg"
            drive = {"damping": values["damping"], "effort_limit": limit if np.isfinite(limit) else None}
        else:
            kind = "BuiltinMotorActuatorCfg"
            drive = {"gear": values["gain"], "effort_limit": min(limit / values["gain"], _NO_LIMIT)}
        joint = {
            "armature": values["armature"],
            "frictionloss": values["friction"],
            "viscous_damping": values["viscous"],
            "delay_min_lag": steps,
            "delay_max_lag": steps,
        }
        target = {"target_names_expr": (_pattern(result.robot.joints[index].name),)}
        entries.append(f"    {call(kind.replace('Builtin', 'Fitted'), target | drive | joint)},")
        classes.add(kind)
    if result.robot.dynamics.delay.any():
        lost.append(f"a delay finer than the {result.timestep:g} s step")
    code = [
        f"from mjlab.actuator import {', '.join(sorted(classes))}",
        "",
        f"PHYSICS_DT = {result.timestep!r}  # set the simulation's timestep to this: delays count these steps",
        _REPLACING,
        *(f"\nclass {kind.replace('Builtin', 'Fitted')}(Replacing, {kind}):\n    pass\n" for kind in sorted(classes)),
        "",
        "ACTUATORS = (",
        *entries,
        ")",
    ]
    spans = Spans(result)
    lost += spans.losses()
    imports = [
        "from mjlab.envs.mdp import dr",
        "from mjlab.managers.event_manager import EventTermCfg",
        "from mjlab.managers.scene_entity_config import SceneEntityCfg",
    ]
    write_module(path, result.comment_lines(lost), code + events_code(imports, list(_events(spans)), spans))
    return lost


def _pattern(name: str) -> str:
    """mjlab takes whatever comes before a slash for the name of an entity."""
    return pattern(name.rpartition("/")[2])


def _events(spans: Spans) -> Iterator[Event]:
    result = spans.result
    for name in result.robot.joint_names:
        for family, function in _JOINT_EVENTS.items():
            if span := spans.absolute(family, name):
                yield Event(
                    f"{family}_{name}",
                    function,
                    {"joint_names": [_pattern(name)]},
                    {"ranges": span, "operation": "abs"},
                )
    for place, joint in enumerate(np.flatnonzero(result.commanded).tolist()):
        if result.servo[joint] and (drive := spans.drive(name := result.robot.joints[joint].name)):
            gains = {"kp_range": drive[0], "kd_range": drive[1], "operation": "scale"}
            yield Event(f"gains_{name}", "dr.pd_gains", {"actuator_ids": [place]}, gains)
    for name, factors, offsets in spans.links():
        body = {"body_names": [_pattern(name)]}
        if factors:
            # Density, so that the inertia follows: `dr.body_mass` leaves it unscaled. The factor is exp(2 alpha).
            alpha = tuple(float(np.log(factor) / 2) for factor in factors)
            yield Event(f"mass_{name}", "dr.pseudo_inertia", body, {"alpha_range": alpha})
        if offsets:
            by_axis = {"xyz".index(axis): span for axis, span in offsets.items()}
            yield Event(f"com_{name}", "dr.body_com_offset", body, {"ranges": by_axis, "operation": "add"})
    if span := spans.absolute("surface", "plane.friction"):
        yield Event("ground_friction", "dr.geom_friction", {"geom_names": [".*"]}, {"ranges": span, "operation": "abs"})

"""An asset set up as it was on the bench, for a simulator that imports USD itself."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pxr import UsdPhysics

from sysid_pipeline.assets.usd.base import add_base, is_base, needs_base
from sysid_pipeline.assets.usd.bodies import GRAVITY_OFF
from sysid_pipeline.assets.usd.joint_writer import write_joint
from sysid_pipeline.assets.usd.layer import author, layer_over
from sysid_pipeline.assets.usd.stage import (
    Units,
    authored,
    editable,
    prims,
    put,
    quaternion_of,
    rotation_of,
    target,
    world_pose,
)
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.robot import DEFAULT_TIMESTEP, Joint, Robot
from sysid_pipeline.model.rotations import about_axis
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import write_text


def write_scene(
    path: Path, asset: Path, robot: Robot, values: Dynamics, simulated: Sequence[int], held: Floats, rewrite: bool
) -> None:
    """Fix the base, weld the held joints and remove whatever else could move or touch.

    Unless `rewrite`, a joint whose values are the robot's is left exactly as the asset has it.
    """
    stage = layer_over(asset)
    if (Units.of(stage).metres, Units.of(stage).kilograms) != (1, 1):
        raise InputError(
            asset, "Newton and PhysX are driven in metres and kilograms, and this stage has other units", "Use mujoco."
        )
    author(stage, robot, values, [])
    for index, joint in enumerate(robot.joints):
        for actuator in () if joint.network and index in simulated else joint.actuator_prims:
            editable(stage.GetPrimAtPath(actuator)).SetActive(False)
        if index not in simulated:
            _weld(editable(stage.GetPrimAtPath(joint.prim)), joint, held[index])
        elif rewrite or joint.owner != "drive" or values.of_joint(index) != robot.dynamics.of_joint(index):
            write_joint(
                stage, replace(joint, owner="drive"), values.of_joint(index), robot.timestep or DEFAULT_TIMESTEP
            )
        if authored(stage.GetPrimAtPath(joint.prim), "mjc:stiffness"):
            put(
                editable(stage.GetPrimAtPath(joint.prim)), "mjc:stiffness", "Double", 0.0
            )  # the engine applies springs itself
    _isolate(stage, robot)
    _mount(stage, robot)
    # Flattening drops references to missing mesh layers, which Newton refuses.
    write_text(path, stage.Flatten(False).ExportToString())


def _weld(prim: Any, joint: Joint, position: float) -> None:
    rotation = rotation_of(authored(prim, "physics:localRot0"))
    axis = np.eye(3)["XYZ".index(authored(prim, "physics:axis", "X"))]
    if joint.prismatic:
        put(
            prim,
            "physics:localPos0",
            "Point3f",
            np.array(authored(prim, "physics:localPos0", (0, 0, 0))) + rotation @ axis * position,
        )
    else:
        put(prim, "physics:localRot0", "Quatf", quaternion_of(rotation @ about_axis(axis, position)))
    prim.SetTypeName("PhysicsFixedJoint")
    for schema in prim.GetPrimTypeInfo().GetAppliedAPISchemas():
        prim.RemoveAppliedSchema(schema)


def _isolate(stage: Any, robot: Robot) -> None:
    bodies = [stage.GetPrimAtPath(link.prim).GetPath() for link in robot.links]
    for path in [prim.GetPath() for prim in prims(stage)]:
        if not (prim := stage.GetPrimAtPath(path)):
            continue
        if is_base(target(prim, "physics:body1") or prim):
            continue  # the body that stands for the world, or its mount
        if prim.IsA(UsdPhysics.Joint):
            # The only joint to the world that stays is a moving one; `_mount` adds the fixed one.
            ends = [target(prim, f"physics:body{side}") for side in (0, 1)]
            own = [end for end in ends if end and any(end.GetPath().HasPrefix(body) for body in bodies)]
            foreign = len(own) < 2 and str(path) not in [joint.prim for joint in robot.joints]
        else:
            physical = (
                prim.HasAPI(UsdPhysics.RigidBodyAPI)
                or prim.HasAPI(UsdPhysics.CollisionAPI)
                or prim.IsA(UsdPhysics.Scene)
            )
            foreign = physical and not any(path.HasPrefix(body) or body.HasPrefix(path) for body in bodies)
        if foreign:
            editable(prim).SetActive(False)
        elif prim.HasAPI(UsdPhysics.ArticulationRootAPI):
            editable(prim).RemoveAPI(UsdPhysics.ArticulationRootAPI)
    for body in (editable(stage.GetPrimAtPath(path)) for path in bodies):
        for name, off in GRAVITY_OFF.items():
            if authored(body, name):
                body.GetAttribute(name).Set(off)  # gravity is fed forward through the joints instead


def _anchor(stage: Any, robot: Robot, base: Any) -> None:
    """Hang the joints that move on the world from `base` instead."""
    grounded = [(link, joint) for link, joint in robot.joint_of_link().items() if robot.links[link].parent < 0]
    for link, joint in grounded:
        prim = editable(stage.GetPrimAtPath(robot.joints[joint].prim))
        first = target(prim, "physics:body0")
        side = int(bool(first) and first.GetPath().HasPrefix(robot.links[link].prim))
        frame = target(prim, f"physics:body{side}")
        pose = world_pose(frame, 1.0)[0] if frame else np.eye(4)
        position = np.array(authored(prim, f"physics:localPos{side}", (0, 0, 0)))
        rotation = rotation_of(authored(prim, f"physics:localRot{side}"))
        put(prim, f"physics:localPos{side}", "Point3f", pose[:3, :3] @ position + pose[:3, 3])
        put(prim, f"physics:localRot{side}", "Quatf", quaternion_of(pose[:3, :3] @ rotation))
        prim.CreateRelationship(f"physics:body{side}", False).SetTargets([base.GetPath()])


def _mount(stage: Any, robot: Robot) -> None:
    first = stage.GetPrimAtPath(robot.links[0].prim)
    top = stage.GetPrimAtPath(first.GetPath().GetPrefixes()[0])
    pose = world_pose(first, 1.0)[0]
    base = add_base(top) if needs_base(replace(robot, floating=False)) else None
    moving = robot.joint_of_link()
    for index, link in enumerate(robot.links):
        if link.parent < 0 and index not in moving:
            mount = stage.DefinePrim(top.GetPath().AppendChild(f"sysid_mount{index}"), "PhysicsFixedJoint")
            own = world_pose(stage.GetPrimAtPath(link.prim), 1.0)[0]
            mount.CreateRelationship("physics:body1", False).SetTargets([link.prim])
            if base:
                mount.CreateRelationship("physics:body0", False).SetTargets([base.GetPath()])
            put(mount, "physics:localPos0", "Point3f", own[:3, 3])
            put(mount, "physics:localRot0", "Quatf", quaternion_of(own[:3, :3]))
    if base:
        _anchor(stage, robot, base)
    UsdPhysics.ArticulationRootAPI.Apply(top)
    top.AddAppliedSchema("PhysxArticulationAPI")
    put(top, "physxArticulation:enabledSelfCollisions", "Bool", False)
    put(top, "physxArticulation:sleepThreshold", "Float", 0.0)
    # A tilted stand is the same as tilted gravity.
    gravity = pose[:3, :3] @ robot.links[0].link_to_parent[:3, :3].T @ robot.gravity
    scene = stage.DefinePrim("/sysid_scene", "PhysicsScene")
    put(scene, "physics:gravityDirection", "Vector3f", gravity / (np.linalg.norm(gravity) or 1.0))
    put(scene, "physics:gravityMagnitude", "Float", np.linalg.norm(gravity))

"""Move joints on their parents in a USD stage."""

from typing import Any

import numpy as np
from pxr import Gf, UsdGeom, UsdPhysics

from sysid_pipeline.assets.usd.stage import (
    Units,
    authored,
    editable,
    put,
    quaternion_of,
    rotation_of,
    target,
    world_pose,
)
from sysid_pipeline.model.placement import moved_links
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.rotations import inverse, transform
from sysid_pipeline.support.arrays import Floats

_TRANSFORM = ("xformOp:translate", "xformOp:orient", "xformOp:scale")


def write_placements(stage: Any, before: Robot, after: Robot) -> None:
    """`before` is what the stage reads as. The bodies are moved too, so that no simulator snaps a joint together."""
    metres, moved, joint_of = Units.of(stage).metres, moved_links(before, after), before.joint_of_link()
    bodies = [stage.GetPrimAtPath(link.prim) for link in before.links]
    old, new = [world_pose(body, metres)[0] for body in bodies], list[Floats]()
    for index, link in enumerate(before.links):
        old_parent, new_parent = (old[link.parent], new[link.parent]) if link.parent >= 0 else (np.eye(4), np.eye(4))
        on_parent = after.links[index].link_to_parent @ inverse(link.link_to_parent)
        new.append(new_parent @ on_parent @ inverse(old_parent) @ old[index])
        if index in moved:
            joint = editable(stage.GetPrimAtPath(before.joints[joint_of[index]].prim))
            _move_parents_side(joint, link.prim, old_parent @ on_parent @ inverse(old_parent), metres)
    carried = {index for index in range(len(old)) if not np.allclose(old[index], new[index], rtol=0.0, atol=1e-10)}
    # A body may be nested in another, so the outer ones go first.
    for index in sorted(carried, key=lambda index: before.links[index].prim.count("/")):
        _place(editable(stage.GetPrimAtPath(before.links[index].prim)), new[index], metres)


def _move_parents_side(joint: Any, child: str, in_world: Floats, metres: float) -> None:
    """By a transform (4, 4) in the world's frame, as the stage stands."""
    side = int(_body_of(target(joint, "physics:body0")) == child)
    holder = target(joint, f"physics:body{side}")
    pose, scale = world_pose(holder, metres) if holder else (np.eye(4), np.ones(3))
    position = np.array(authored(joint, f"physics:localPos{side}", (0, 0, 0)), dtype=float) * scale * metres
    local = (
        inverse(pose) @ in_world @ pose @ transform(rotation_of(authored(joint, f"physics:localRot{side}")), position)
    )
    put(joint, f"physics:localPos{side}", "Point3f", local[:3, 3] / scale / metres)
    put(joint, f"physics:localRot{side}", "Quatf", quaternion_of(local[:3, :3]))


def _body_of(prim: Any) -> str | None:
    """The path of the body that a joint's target is, or is part of."""
    while prim and not prim.HasAPI(UsdPhysics.RigidBodyAPI):
        prim = prim.GetParent()
    return str(prim.GetPath()) if prim else None


def _place(body: Any, pose: Floats, metres: float) -> None:
    """At a pose (4, 4) in the world, with its scale kept. Isaac Lab expects just these three operations."""
    frame, cache = UsdGeom.Xformable(body), UsdGeom.XformCache()
    to_world = transform(pose[:3, :3] * world_pose(body, metres)[1], pose[:3, 3] / metres)
    resets = frame.GetResetXformStack()
    above = np.eye(4) if resets else np.array(cache.GetParentToWorldTransform(body)).T
    local = Gf.Transform(Gf.Matrix4d((np.linalg.inv(above) @ to_world).T.tolist()))
    turn = local.GetRotation().GetQuat()
    parts = (list(local.GetTranslation()), [turn.GetReal(), *turn.GetImaginary()], list(local.GetScale()))
    for name, kind, value in zip(_TRANSFORM, ("Double3", "Quatd", "Double3"), parts):
        put(body, name, kind, value)
    frame.CreateXformOpOrderAttr().Set(["!resetXformStack!"] * resets + list(_TRANSFORM))

"""A body that stands for the world, so that a whole robot is one fixed-base articulation.

PhysX leaves a moving joint to the world out of the articulation, and makes one articulation of each limb that is
fixed to the world. Our reader takes this body for the world itself, so it is no link.
"""

from typing import Any

from pxr import UsdGeom, UsdPhysics

from sysid_pipeline.assets.usd.stage import authored, put
from sysid_pipeline.model.robot import Robot

_MARK = "sysid:isWorld"


def needs_base(robot: Robot) -> bool:
    """Whether PhysX needs a fixed body to stand for the world."""
    roots = [index for index, link in enumerate(robot.links) if link.parent < 0]
    jointed = any(index in robot.joint_of_link() or robot.links[index].ball is not None for index in roots)
    return jointed or (len(roots) > 1 and not robot.floating)


def add_base(top: Any) -> Any:
    """The body, below the prim `top` and fixed at the world's origin."""
    stage = top.GetStage()
    base = stage.DefinePrim(top.GetPath().AppendChild("sysid_base"), "Xform")
    mount = stage.DefinePrim(top.GetPath().AppendChild("sysid_base_mount"), "PhysicsFixedJoint")
    if top.HasAPI(UsdPhysics.RigidBodyAPI) or UsdGeom.Xformable(top).GetOrderedXformOps():
        UsdGeom.Xformable(base).SetResetXformStack(True)
    UsdPhysics.RigidBodyAPI.Apply(base)
    mass = UsdPhysics.MassAPI.Apply(base)
    mass.CreateMassAttr(1.0)
    mass.CreateDiagonalInertiaAttr((1.0, 1.0, 1.0))
    put(base, _MARK, "Bool", True)
    mount.CreateRelationship("physics:body1", False).SetTargets([base.GetPath()])
    return base


def is_base(prim: Any) -> bool:
    """Whether this prim is the body that stands for the world."""
    return bool(authored(prim, _MARK, False))

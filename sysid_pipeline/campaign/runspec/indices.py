"""How Isaac Sim names a robot's joints and counts its links."""

from pathlib import Path

from pxr import Sdf, Usd, UsdPhysics

from sysid_pipeline.assets.formats import Selection, kind_of
from sysid_pipeline.assets.usd.stage import open_stage
from sysid_pipeline.model.robot import Robot


def prim_names(robot: Robot) -> dict[str, str]:
    """The name of each joint's prim, by the joint's own."""
    return {joint.name: joint.prim.rpartition("/")[2] or joint.name for joint in robot.joints}


def top_prim(robot: Robot) -> str:
    """The deepest prim that holds the articulation's root and all its bodies."""
    top = Sdf.Path(robot.prim)
    for link in robot.links:
        top = top.GetCommonPrefix(Sdf.Path(link.prim))
    return str(top)


def indexed_links(asset: Path, robot: Robot) -> list[str | None]:
    """The link at each `link_index`: prims with a rigid body or a mass, breadth first. None is no link of ours."""
    if kind_of(asset) != "usd":
        depths = [0] * len(robot.links)
        for index, link in enumerate(robot.links):
            depths[index] = depths[link.parent] + 1 if link.parent >= 0 else 0
        return [name for _, name in sorted(zip(depths, robot.link_names), key=lambda pair: pair[0])]
    stage = open_stage(asset, Selection())[0]
    found = [stage.GetPrimAtPath(top_prim(robot))]
    for prim in found:
        found += prim.GetFilteredChildren(Usd.TraverseInstanceProxies())
    names = {link.prim: link.name for link in robot.links}
    bodies = (prim for prim in found if prim.HasAPI(UsdPhysics.RigidBodyAPI) or prim.HasAPI(UsdPhysics.MassAPI))
    return [names.get(str(prim.GetPath())) for prim in bodies]

"""The geometry below each of a stage's bodies that a viewer shows."""

from pathlib import Path
from typing import Any

import numpy as np
from pxr import UsdGeom

from sysid_pipeline.assets.formats import Selection
from sysid_pipeline.assets.usd.bodies import parts_of, shape_of
from sysid_pipeline.assets.usd.stage import Units, open_stage, world_pose
from sysid_pipeline.assets.visuals import Triangles, Visuals
from sysid_pipeline.model.robot import Robot, Shape
from sysid_pipeline.model.rotations import inverse


def _part(prim: Any, body: Any, metres: float) -> Shape | Triangles | None:
    if not (mesh := UsdGeom.Mesh(prim)):
        shape = shape_of(prim, body, metres)
        return shape if shape and shape.kind != "mesh" else None
    points, counts, corners = (
        np.array(each.Get() or [])
        for each in (mesh.GetPointsAttr(), mesh.GetFaceVertexCountsAttr(), mesh.GetFaceVertexIndicesAttr())
    )
    if not len(corners) or counts.sum() != len(corners) or not 0 <= corners.min() <= corners.max() < len(points):
        return None
    # Each polygon is a fan of triangles about its first corner.
    firsts = np.repeat(np.cumsum(counts) - counts, counts)
    thirds = np.flatnonzero(np.arange(len(corners)) - firsts >= 2)
    world, scale = world_pose(prim, metres)
    faces = corners[np.stack([firsts[thirds], thirds - 1, thirds], axis=1)]
    return Triangles(points * scale * metres, faces).placed(inverse(world_pose(body, metres)[0]) @ world)


def _is_shown(prim: Any) -> bool:
    imageable = UsdGeom.Imageable(prim)
    return imageable.ComputePurpose() in ("default", "render") and imageable.ComputeVisibility() != "invisible"


def read(path: Path, selection: Selection, robot: Robot) -> Visuals:
    """See `read_visuals`."""
    stage, found = open_stage(path, selection)[0], Visuals()
    metres = Units.of(stage).metres
    for link in robot.links:
        if link.prim and (body := stage.GetPrimAtPath(link.prim)):
            prims = [prim for prim in parts_of(body) if prim.IsA(UsdGeom.Gprim)]
            parts = [(prim, part) for prim in prims if (part := _part(prim, body, metres))]
            found[link.name] = [part for prim, part in parts if _is_shown(prim)] or [part for _, part in parts]
    return found

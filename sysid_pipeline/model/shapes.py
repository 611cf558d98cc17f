"""Collision shapes as convex hulls and as MuJoCo geoms."""

from typing import Any

import numpy as np

from sysid_pipeline.model.robot import Shape
from sysid_pipeline.model.rotations import to_quaternion
from sysid_pipeline.support.arrays import Floats


def hull(points: Floats) -> Floats | None:
    """The corners (V, 3) of the convex hull of points (N, 3), or None if they span no volume."""
    from scipy.spatial import ConvexHull, QhullError

    try:
        return np.asarray(points, dtype=float)[ConvexHull(points).vertices]
    except (QhullError, ValueError, IndexError):
        return None


def add_shape(spec: Any, body: Any, shape: Shape) -> Any:
    """Add a shape to a body of a `mujoco.MjSpec`, and return its geom."""
    import mujoco

    geom = body.add_geom(
        type=getattr(mujoco.mjtGeom, f"mjGEOM_{shape.kind.upper()}"),
        pos=shape.shape_to_link[:3, 3],
        quat=to_quaternion(shape.shape_to_link[:3, :3]),
        size=[*shape.size, 0, 0, 0][:3],
    )
    if shape.vertices is not None:
        geom.meshname = spec.add_mesh(name=f"hull{len(spec.meshes)}", uservert=shape.vertices.ravel()).name
    return geom

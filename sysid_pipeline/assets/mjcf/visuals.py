"""The geoms of an MJCF model that a viewer shows."""

from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from sysid_pipeline.assets.formats import Selection
from sysid_pipeline.assets.mjcf.compile import compile_mjcf
from sysid_pipeline.assets.mjcf.names import body_name
from sysid_pipeline.assets.mjcf.reader import geom_pose, primitive
from sysid_pipeline.assets.visuals import Triangles, Visuals
from sysid_pipeline.model.robot import Robot, Shape

_FIRST_HIDDEN_GROUP = 3  # as in MuJoCo's own viewer
_SPECK = 1e-5  # m; what stands in for a missing mesh is smaller


def mesh_of(model: Any, mesh: int) -> Triangles:
    """A compiled mesh, in its own frame."""
    vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    faces = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
    return Triangles(vertices.astype(float), faces.astype(np.int64))


def _part(model: Any, geom: int) -> Shape | Triangles | None:
    if model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_MESH:
        return mesh_of(model, model.geom_dataid[geom]).placed(geom_pose(model, geom))
    return primitive(model, geom) if model.geom_size[geom, 0] > _SPECK else None


def read(path: Path, selection: Selection, robot: Robot) -> Visuals:
    """See `read_visuals`."""
    model, found = compile_mjcf(path), Visuals()
    for body in range(1, model.nbody):
        parts = {geom: part for geom in np.flatnonzero(model.geom_bodyid == body) if (part := _part(model, int(geom)))}
        shown = [part for geom, part in parts.items() if model.geom_group[geom] < _FIRST_HIDDEN_GROUP]
        found[body_name(model, body)] = shown or list(parts.values())
    return found

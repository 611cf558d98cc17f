"""Inertia from collision shapes, for links that state none."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sysid_pipeline.assets.builder import Inertial
from sysid_pipeline.assets.visuals import read_mesh
from sysid_pipeline.model.inertia import combine
from sysid_pipeline.model.robot import Shape
from sysid_pipeline.model.rotations import from_quaternion
from sysid_pipeline.model.shapes import add_shape, hull
from sysid_pipeline.support.arrays import Floats

DEFAULT_DENSITY = 1000.0  # kg/m^3, as in MuJoCo and UsdPhysics


def solid_inertial(shape: Shape, density: float = DEFAULT_DENSITY, mass: float | None = None) -> Inertial:
    """The inertial of one solid shape, in its link's frame. A `mass` takes the place of the density."""
    import mujoco

    spec = mujoco.MjSpec()
    add_shape(spec, spec.worldbody.add_body(), shape).density = density
    body = spec.compile().body(1)
    axes = from_quaternion(body.iquat)
    scale = 1.0 if mass is None else mass / body.mass[0]
    return scale * float(body.mass[0]), body.ipos.copy(), scale * axes @ np.diag(body.inertia) @ axes.T


def joined(parts: Sequence[Inertial]) -> Inertial:
    """Mass (kg), centre (3,) and inertia (3, 3) about it, of several parts as one body."""
    mass, com, inertia = combine(*(np.array(column) for column in zip(*parts)))
    return float(mass), com, inertia


def mesh_vertices(path: Path, scale: Floats) -> Floats | None:
    """The convex hull (V, 3) of a mesh file such as STL, OBJ or DAE, or None if it cannot be read."""
    surface = read_mesh(path)
    return None if surface is None else hull(surface.vertices * scale)

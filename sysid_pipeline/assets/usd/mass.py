"""The inertial of a body that does not state all of it, by OpenUSD's own rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pxr import Gf, UsdPhysics

from sysid_pipeline.assets.builder import Inertial
from sysid_pipeline.assets.geometry import joined, solid_inertial
from sysid_pipeline.assets.usd.stage import Units, authored, quaternion_of, rotation_of, world_pose
from sysid_pipeline.model.inertia import from_second_moment
from sysid_pipeline.model.robot import Shape
from sysid_pipeline.model.rotations import inverse

MASS_ATTRIBUTES = [
    f"physics:{name}" for name in ("mass", "density", "centerOfMass", "diagonalInertia", "principalAxes")
]


def derived_inertial(body: Any, shapes: Sequence[tuple[Any, Shape]]) -> Inertial:
    """In SI, from the body's colliders and their prims."""
    units = Units.of(body.GetStage())
    to_body = inverse(world_pose(body, units.metres)[0])

    def describe(collider: Any) -> Any:
        """OpenUSD asks for each collider's volume, and its inertia at unit density, in its own frame."""
        pose = to_body @ world_pose(collider, units.metres)[0]
        own = [pair for pair in shapes if pair[0] == collider] or [
            pair for pair in shapes if pair[0].GetParent() == collider
        ]
        solids = [_enclosed(prim, shape, units.metres) or solid_inertial(shape, 1.0) for prim, shape in own]
        volume, centre, inertia = joined(solids) if solids else (0.0, pose[:3, 3], np.zeros((3, 3)))
        facts, axes = UsdPhysics.RigidBodyAPI.MassInformation(), pose[:3, :3]
        facts.volume = volume / units.metres**3
        facts.inertia = Gf.Matrix3f((axes.T @ inertia @ axes / units.metres**5).tolist())
        facts.centerOfMass = Gf.Vec3f(*(axes.T @ (centre - pose[:3, 3]) / units.metres).tolist())
        facts.localPos, facts.localRot = Gf.Vec3f(*(pose[:3, 3] / units.metres).tolist()), quaternion_of(axes)
        return facts

    mass, moments, centre, rotation = UsdPhysics.RigidBodyAPI(body).ComputeMassProperties(describe)
    axes = rotation_of(rotation)
    return mass * units.kilograms, np.array(centre) * units.metres, axes * np.array(moments) @ axes.T * units.inertia


def _enclosed(prim: Any, shape: Shape, metres: float) -> Inertial | None:
    """What a closed mesh encloses, at unit density. None for other shapes, and for a mesh that stands for its hull."""
    counts, indices = (
        np.array(authored(prim, name, []), dtype=int) for name in ("faceVertexCounts", "faceVertexIndices")
    )
    if not len(counts) or counts.sum() != len(indices) or authored(prim, "physics:approximation") == "convexHull":
        return None
    points = np.array(authored(prim, "points")) * world_pose(prim, metres)[1] * metres
    points = points @ shape.shape_to_link[:3, :3].T + shape.shape_to_link[:3, 3]
    # Meshes often repeat a corner for each face that meets there.
    points, merged = np.unique(points, axis=0, return_inverse=True)
    indices, first = merged.ravel()[indices], np.repeat(np.cumsum(counts) - counts, counts)
    fan = np.flatnonzero(np.arange(len(indices)) - first >= 2)
    triangles = indices[np.column_stack([first[fan], fan - 1, fan])]
    tails, heads = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    if not np.array_equal(np.sort(tails * len(points) + heads), np.sort(heads * len(points) + tails)):
        return None
    corners = points[triangles]
    volumes, sums = np.linalg.det(corners) / 6, corners.sum(axis=1)
    if not abs(volume := volumes.sum()) > 1e-15:
        return None
    centre = volumes @ sums / 4 / volume
    moment = (
        np.einsum("t,tki,tkj->ij", volumes, corners, corners) + np.einsum("t,ti,tj->ij", volumes, sums, sums)
    ) / 20
    return abs(volume), centre, from_second_moment(np.sign(volume) * (moment - volume * np.outer(centre, centre)))

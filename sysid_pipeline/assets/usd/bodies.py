"""A rigid body's inertial and collision shapes, to and from USD."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pxr import Usd, UsdGeom, UsdPhysics

from sysid_pipeline.assets.builder import MASSLESS, Inertial, RobotBuilder
from sysid_pipeline.assets.usd.mass import MASS_ATTRIBUTES, derived_inertial
from sysid_pipeline.assets.usd.stage import Units, authored, note_read, put, rotation_of, schemas, world_pose
from sysid_pipeline.model.inertia import from_entries, principal, to_entries
from sysid_pipeline.model.robot import Shape
from sysid_pipeline.model.rotations import inverse, transform, z_onto
from sysid_pipeline.model.shapes import hull
from sysid_pipeline.support.errors import InputError

# Attributes by which a body's weight is carried for it, with the value that switches each off.
GRAVITY_OFF = {"mjc:gravcomp": 0.0, "mjc:body:gravcomp": 0.0, "physxRigidBody:disableGravity": False}
# In USD a zero means "compute it", so a massless link is written with these.
_LEAST_MASS, _LEAST_INERTIA = 1e-6, 1e-9
_DUMMY_MASS = 1e-3  # a link with no geometry and less than this is a frame, not a part


def _packed(inertial: Inertial) -> np.ndarray:
    return np.concatenate([[inertial[0]], inertial[1], to_entries(inertial[2])])


def stored_inertial(prim: Any, name: str) -> Inertial | None:
    """A `sysid:*` inertial: mass, centre of mass, then xx, yy, zz, xy, xz, yz, in SI."""
    if (stored := authored(prim, name)) is None:
        return None
    values = np.array(stored)
    return float(values[0]), values[1:4], from_entries(values[4:])


def parts_of(body: Any) -> Iterator[Any]:
    """A body and the prims below it, less any other bodies."""
    walk = iter(Usd.PrimRange(body, Usd.TraverseInstanceProxies()))
    for prim in walk:
        if prim != body and prim.HasAPI(UsdPhysics.RigidBodyAPI):
            walk.PruneChildren()
        else:
            yield prim


def _colliders(body: Any) -> list[Any]:
    return [
        prim
        for prim in parts_of(body)
        if prim.IsA(UsdGeom.Gprim) and any(each.HasAPI(UsdPhysics.CollisionAPI) for each in (prim, prim.GetParent()))
    ]


def read_sites(body: Any) -> tuple[np.ndarray, ...]:
    """The points (3,) that a body marks, in metres in its own frame."""
    metres = Units.of(body.GetStage()).metres
    to_body = inverse(world_pose(body, metres)[0])
    sites = [prim for prim in parts_of(body) if {"MjcSiteAPI", "NewtonSiteAPI"} & set(schemas(prim))]
    stored = np.reshape(authored(body, "sysid:sites", []), (-1, 3))
    return (*stored, *((to_body @ world_pose(prim, metres)[0])[:3, 3] for prim in sites))


def shape_of(prim: Any, body: Any, metres: float) -> Shape | None:
    """A geometric prim in its body's frame."""
    world, scale = world_pose(prim, metres)
    pose = inverse(world_pose(body, metres)[0]) @ world
    size = np.abs(scale) * metres
    kind = prim.GetTypeName()
    if kind == "Cube":
        return Shape("box", tuple(size * prim.GetAttribute("size").Get() / 2), pose)
    if kind == "Sphere":
        radii = size * prim.GetAttribute("radius").Get()
        return (
            Shape("sphere", (radii[0],), pose)
            if np.allclose(radii, radii[0])
            else Shape("ellipsoid", tuple(radii), pose)
        )
    if kind in ("Cylinder", "Capsule"):
        along = "XYZ".index(prim.GetAttribute("axis").Get())
        radius = np.delete(size, along).max() * prim.GetAttribute("radius").Get()
        half = size[along] * prim.GetAttribute("height").Get() / 2
        return Shape(kind.lower(), (radius, half), pose @ transform(z_onto(np.eye(3)[along])))
    points = _round_outline(prim) if kind in ("Cone", "Cylinder_1", "Capsule_1") else authored(prim, "points")
    vertices = hull(np.array(points) * scale * metres) if points is not None and len(points) else None
    return None if vertices is None else Shape("mesh", (), pose, vertices)


def _round_outline(prim: Any) -> np.ndarray:
    """Points (N, 3) whose hull is a cone, or a cylinder or capsule with two radii."""
    names = ("radiusBottom", "radiusTop")
    radii = (
        [prim.GetAttribute("radius").Get(), 0.0]
        if prim.IsA(UsdGeom.Cone)
        else [prim.GetAttribute(name).Get() for name in names]
    )
    turn = np.linspace(0, 2 * np.pi, 128, endpoint=False)[:, None]
    rise = np.linspace(-np.pi / 2, np.pi / 2, 49 if prim.GetTypeName() == "Capsule_1" else 0)
    rise = rise if len(rise) else np.zeros(1)
    widen = np.sqrt(turn[1] / np.sin(turn[1]))  # so that the polygon has the circle's area
    ball = np.stack(
        [widen * np.cos(turn) * np.cos(rise), widen * np.sin(turn) * np.cos(rise), 0 * turn + np.sin(rise)], -1
    )
    half = np.array([0, 0, prim.GetAttribute("height").Get() / 2])
    points = np.vstack([radius * ball.reshape(-1, 3) + side * half for radius, side in zip(radii, (-1, 1))])
    return np.roll(points, "ZXY".index(prim.GetAttribute("axis").Get()), axis=1)


def read_shapes(body: Any) -> list[tuple[Any, Shape]]:
    """A body's colliders, each with its prim."""
    found = [(prim, shape_of(prim, body, Units.of(body.GetStage()).metres)) for prim in _colliders(body)]
    return [(prim, shape) for prim, shape in found if shape is not None and min(shape.size, default=1) > 0]


def unread_shapes(body: Any) -> tuple[str, ...]:
    """The names of a body's mesh colliders that have no points, as when the layer that holds them is missing."""
    meshes = [prim for prim in _colliders(body) if prim.IsA(UsdGeom.Mesh)]
    return tuple(prim.GetName() for prim in meshes if not len(authored(prim, "points", ())))


def read_inertial(body: Any, name: str, moves: bool, identified: bool, builder: RobotBuilder) -> Inertial:
    """`moves` says that the body has a joint of its own, and so needs an inertial."""
    standard = _standard_inertial(body, name, moves, builder)
    exact = stored_inertial(body, "sysid:inertial")
    if exact is None:
        return standard
    slack = [2 * _LEAST_MASS + 1e-5 * exact[0]] + [1e-6] * 3 + [4 * _LEAST_INERTIA + 1e-5 * np.trace(exact[2])] * 6
    if (np.abs(_packed(standard) - _packed(exact)) <= slack).all():
        return exact
    builder.remark("edited_asset", name)
    return exact if identified else standard


def _standard_inertial(body: Any, name: str, moves: bool, builder: RobotBuilder) -> Inertial:
    units = Units.of(body.GetStage())
    for part in parts_of(body):  # OpenUSD applies them, or the body's own values take their place
        note_read(part, *MASS_ATTRIBUTES * (part.HasAPI(UsdPhysics.MassAPI) or part.HasAPI(UsdPhysics.MaterialAPI)))
    mass = authored(body, "physics:mass", 0.0) * units.kilograms
    com = np.array(authored(body, "physics:centerOfMass", [np.inf] * 3), dtype=float)
    com = com * world_pose(body, units.metres)[1] * units.metres
    axes = rotation_of(authored(body, "physics:principalAxes"))
    inertia = axes @ np.diag(authored(body, "physics:diagonalInertia", (0, 0, 0))) @ axes.T * units.inertia
    if len(authored(body, "newton:inertia", [])) == 6:
        inertia = from_entries(np.array(authored(body, "newton:inertia"))) * units.inertia
    if mass and inertia.any() and np.isfinite(com).all():
        return mass, com, inertia

    parts = read_shapes(body)
    solid_mass, solid_com, solid_inertia = derived_inertial(body, parts) if parts else MASSLESS
    if parts and not (mass and inertia.any()):
        builder.remark("derived_inertia", name)
    elif moves and not inertia.any() and (mass > _DUMMY_MASS or (not mass and builder.has_remark("missing_layers"))):
        cause = f"body '{name}' has no physics:diagonalInertia, and no collision geometry to derive it from"
        raise InputError(builder.path, cause, "State its mass and inertia, or supply its meshes.")
    mass = mass or solid_mass
    derived = solid_inertia * mass / solid_mass if solid_mass else solid_inertia
    return mass, com if np.isfinite(com).all() else solid_com, inertia if inertia.any() else derived


def write_inertial(body: Any, inertial: Inertial, source: Inertial) -> None:
    """Author a body's mass, centre and tensor, given in SI."""
    units = Units.of(body.GetStage())
    mass, com, inertia = inertial
    moments, axes = principal(inertia)
    if "PhysicsMassAPI" not in schemas(body):
        body.AddAppliedSchema("PhysicsMassAPI")
    put(body, "physics:mass", "Float", max(mass, _LEAST_MASS) / units.kilograms)
    put(body, "physics:centerOfMass", "Point3f", com / units.metres / world_pose(body, units.metres)[1])
    put(body, "physics:diagonalInertia", "Float3", np.maximum(moments, _LEAST_INERTIA) / units.inertia)
    put(body, "physics:principalAxes", "Quatf", axes)
    if authored(body, "newton:inertia") is not None:
        put(body, "newton:inertia", "DoubleArray", to_entries(inertia) / units.inertia)
    put(body, "sysid:inertial", "DoubleArray", _packed(inertial))
    if not np.array_equal(_packed(inertial), _packed(source)):
        put(body, "sysid:sourceInertial", "DoubleArray", _packed(source))

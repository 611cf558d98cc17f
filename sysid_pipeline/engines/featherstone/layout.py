"""The fast engine's own records. `compiled.layout` says how to read them."""

from typing import Annotated, Any, NamedTuple

from sysid_pipeline.engines.compiled.layout import FloatArray, IntArray, LaneArray, LaneVectors

Vectors = Annotated[Any, "float", 3]
Matrices = Annotated[Any, "float", 3, 3]
LaneMatrices = Annotated[Any, "lanes", 3, 3]
LaneSpatial = Annotated[Any, "lanes", 2, 3]
LaneTensors = Annotated[Any, "lanes", 6]


class Tree(NamedTuple):
    """One body for each simulated joint, parents first. A body's frame is on its joint, with z along the axis."""

    size: int
    parent: IntArray  # -1 for the base
    prismatic: IntArray
    rotation: Matrices  # body to parent, at zero
    offset: Vectors
    reference: FloatArray
    spring_stiffness: FloatArray
    spring_rest: FloatArray
    compensates: int
    compensated_mass: FloatArray  # the source's, for gravity feedforward
    compensated_moment: Vectors  # that mass times its centre
    limit_softness: Annotated[Any, "float", 6]  # each a `Softness`
    limit_margin: FloatArray
    spheres: int  # that can touch the surface
    sphere_body: IntArray
    sphere_radius: FloatArray


class Work(NamedTuple):
    """One block's values, state and scratch space. Spatial quantities are about the world's origin, on its axes."""

    lower: LaneArray
    upper: LaneArray
    mass: LaneArray
    com: LaneVectors
    inertia: LaneTensors  # about the centre of mass: xx, yy, zz, xy, xz, yz
    gravity: LaneVectors  # one entry
    inverse_weight: LaneArray  # MuJoCo's dof_invweight0
    rotation: LaneMatrices  # body to world
    origin: LaneVectors
    screw: LaneSpatial  # the joint's axis of motion
    twist: LaneSpatial
    drift: LaneSpatial  # acceleration when no joint accelerates, less gravity
    wrench: LaneSpatial
    subtree_mass: LaneArray
    subtree_moment: LaneVectors
    subtree_inertia: LaneTensors
    carried_mass: LaneArray
    carried_moment: LaneVectors
    force: LaneArray  # all joint forces but those of constraints
    bias: LaneArray  # Coriolis, centrifugal and gravity
    diagonal: LaneArray  # added to the mass matrix before factoring
    acceleration: LaneArray
    slip: LaneArray  # -1, 0 or 1: sliding backwards, stuck, sliding forwards
    friction_force: LaneArray
    stop_side: LaneArray  # 1 below the lower limit, -1 above the upper, else 0
    stop_active: LaneArray
    stop_weight: LaneArray
    stop_acceleration: LaneArray
    pushed: LaneArray  # by stops and contacts
    pivot: LaneArray  # 1 / D of the factorisation
    mass_matrix: LaneArray  # size * size, lower triangle, without armature
    factor: LaneArray  # size * size
    surface_frame: LaneMatrices  # one entry; its rows are the normal and two tangents
    surface_offset: LaneArray  # one entry: normal . point, on the surface
    surface_friction: LaneArray  # one entry
    surface_grip: LaneArray  # one entry: friction^2 / impratio
    surface_turning: LaneVectors  # one entry: the friction (m) about the normal and the tangents
    surface_softness: LaneTensors  # one entry, a `Softness`
    sphere_centre: LaneVectors  # in its body's frame
    sphere_inverse_weight: LaneArray  # MuJoCo's body_invweight0
    contact_weight: LaneArray  # 0 where the sphere is clear of the surface
    contact_jacobian: LaneSpatial  # spheres * size, in the surface's frame
    contact_reference: LaneSpatial  # the acceleration that the contact aims for
    cone_normal: LaneArray  # these three are in `contacts`
    cone_across: LaneArray
    cone_direction: LaneSpatial


def work_lengths(size: int, spheres: int) -> dict[str, int]:
    """How many entries those arrays of `Work` have that do not have one for each joint."""
    lengths = dict.fromkeys((name for name in Work._fields if name.startswith(("sphere", "contact", "cone"))), spheres)
    lengths |= dict.fromkeys((name for name in Work._fields if name.startswith(("surface", "gravity"))), 1)
    return lengths | {
        "mass_matrix": size**2,
        "factor": size**2,
        "contact_jacobian": spheres * size,
    }

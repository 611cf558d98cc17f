"""The fast engine's own records. `compiled.layout` says how to read them."""

from typing import Annotated, Any, NamedTuple

from sysid_pipeline.engines.compiled.layout import FloatArray, IntArray, LaneArray, LaneVectors

Vectors = Annotated[Any, "float", 3]
Turns = Annotated[Any, "float", 2]  # sine, cosine
Matrices = Annotated[Any, "float", 3, 3]
LaneMatrices = Annotated[Any, "lanes", 3, 3]
LaneSpatial = Annotated[Any, "lanes", 2, 3]
LaneTensors = Annotated[Any, "lanes", 6]


class Tree(NamedTuple):
    """One body for each simulated joint, parents first.

    A body's frame is on its joint, with z along the axis. From its parent's, it is moved by `offset`, turned about z by
    `swivel`, about x by `tilt`, and about z by `phase` and the joint's angle. A first child has no swivel.
    """

    size: int
    parent: IntArray  # -1 for the base
    depth: IntArray  # how many earlier joints share entries with it: those above it, and any that a loop joins to it
    row: IntArray  # where a joint's row starts in a matrix; it has an entry for each of those, then the diagonal
    column: IntArray  # the joint of each entry
    prismatic: IntArray
    offset: Vectors
    swivels: IntArray
    swivel: Turns
    tilt: Turns
    phase: FloatArray
    rotation: Matrices  # the swivel and the tilt
    reference: FloatArray
    spring_stiffness: FloatArray
    spring_rest: FloatArray
    compensates: int
    compensated_mass: FloatArray  # the source's, with all that the body carries, for gravity feedforward
    compensated_moment: Vectors  # of the body alone
    limit_softness: Annotated[Any, "float", 6]  # each a `Softness`
    spheres: int  # that can touch the surface
    sphere_body: IntArray
    sphere_radius: FloatArray
    ties: int  # see `Tie`
    tie_kind: IntArray
    tie_softness: Annotated[Any, "float", 6]
    tie_constant: FloatArray
    tie_inverse_weight: FloatArray
    tie_bodies: IntArray  # two for each tie, as for the next
    tie_points: Vectors
    tie_coefficients: FloatArray  # ties * 3 * size: its own, then each side's
    tie_last: IntArray  # the last joint that it acts on, whose row has an entry for all the others
    articulated: int  # accelerations come from the articulated-body algorithm, and there is no mass matrix
    unrolled_dynamics: int = 0  # addresses of code for this tree alone, if it has any: see `unrolling`
    unrolled_solve: int = 0
    unrolled_loaded: int = 0


class Work(NamedTuple):
    """One block's values, state and scratch space. A body's are about its own origin, on its own axes."""

    lower: LaneArray  # the limits, drawn in by their margin
    upper: LaneArray
    mass: LaneArray
    moment: LaneVectors  # the mass times its centre
    inertia: LaneTensors  # xx, yy, zz, xy, xz, yz
    lift: LaneVectors  # one entry: minus gravity
    inverse_weight: LaneArray  # MuJoCo's dof_invweight0
    turn: Annotated[Any, "lanes", 2]
    offset: LaneVectors
    motion: LaneMatrices  # angular velocity; angular and linear acceleration, less gravity, when no joint accelerates
    wrench: LaneSpatial
    subtree_mass: LaneArray
    subtree_moment: LaneVectors
    subtree_inertia: LaneTensors
    force: LaneArray  # all joint forces but those of constraints
    bias: LaneArray  # Coriolis, centrifugal and gravity
    diagonal: LaneArray  # added to the mass matrix before factoring
    acceleration: LaneArray
    slip: LaneArray  # -1, 0 or 1: sliding backwards, stuck, sliding forwards
    friction_force: LaneArray  # at the motors
    scratch: LaneArray
    stop_side: LaneArray  # 1 below the lower limit, -1 above the upper, else 0
    stop_active: LaneArray
    stop_weight: LaneArray
    stop_acceleration: LaneArray
    pushed: LaneArray  # by stops, ties and contacts
    mass_matrix: LaneArray  # without armature; see `Tree.row`
    factor: LaneArray
    articulated_angular: LaneTensors  # these five are in `articulated_bodies`
    articulated_coupling: LaneMatrices
    articulated_linear: LaneTensors
    articulated_force: LaneSpatial
    articulated_gain: LaneSpatial
    carried_lift: LaneVectors
    carried_moment: LaneVectors
    rotation: LaneMatrices  # body to world; this and the next three are about the world's origin, on its axes
    origin: LaneVectors
    screw: LaneSpatial  # the joint's axis of motion
    twist: LaneSpatial
    surface_frame: LaneMatrices  # one entry; its rows are the normal and two tangents
    surface_offset: LaneArray  # one entry: normal . point, on the surface
    surface_friction: LaneArray  # one entry
    surface_grip: LaneArray  # one entry: friction^2 / impratio
    surface_turning: LaneVectors  # one entry: the friction (m) about the normal and the tangents
    surface_softness: LaneTensors  # one entry, a `Softness`
    sphere_centre: LaneVectors  # in its body's frame
    sphere_link_com: LaneVectors
    sphere_inverse_weight: LaneArray  # MuJoCo's body_invweight0
    contact_weight: LaneArray  # 0 where the sphere is clear of the surface
    contact_jacobian: LaneSpatial  # spheres * size, in the surface's frame
    contact_reference: LaneSpatial  # the acceleration that the contact aims for
    cone_normal: LaneArray  # these three are in `contacts`
    cone_across: LaneArray
    cone_direction: LaneSpatial
    tie_give: LaneArray  # the inverse weight that sizes its softness
    tie_weight: LaneArray
    tie_reference: LaneVectors  # the accelerations that its rows aim for: three for a point, else one
    tie_jacobian: LaneVectors  # ties * size


def work_lengths(tree: Tree) -> dict[str, int]:
    """How many entries those arrays of `Work` have that do not have one for each joint."""
    by_prefix = {
        ("sphere", "contact", "cone"): tree.spheres,
        ("contact_jacobian",): tree.spheres * tree.size,
        ("tie",): tree.ties,
        ("tie_jacobian",): tree.ties * tree.size,
        ("surface", "lift"): 1,
        ("mass_matrix", "factor"): 0 if tree.articulated else len(tree.column),
        ("articulated",): tree.size if tree.articulated else 0,
    }
    return {name: length for prefix, length in by_prefix.items() for name in Work._fields if name.startswith(prefix)}

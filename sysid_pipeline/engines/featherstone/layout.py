"""The kernel's arguments: records of numbers and pointers that Python fills and compiled code reads.

Annotations give each field's compiled type. An array `Annotated[..., "lanes", 3]` holds a 3-tuple of lanes for
each joint. This module must not import Numba, which a process needs only to compile.
"""

from typing import Annotated, Any, NamedTuple

WIDTH = 8  # lanes; LLVM splits them on a CPU with narrower registers
EFFORT_CODES = {None: 0, "commanded": 1, "motor": 2, "link": 3}
NO_EFFORT, COMMANDED, MOTOR, LINK = EFFORT_CODES.values()

IntArray = Annotated[Any, "int"]
FloatArray = Annotated[Any, "float"]
Vectors = Annotated[Any, "float", 3]
Matrices = Annotated[Any, "float", 3, 3]
LaneArray = Annotated[Any, "lanes"]
LaneVectors = Annotated[Any, "lanes", 3]
LaneMatrices = Annotated[Any, "lanes", 3, 3]
LaneSpatial = Annotated[Any, "lanes", 2, 3]
LaneTensors = Annotated[Any, "lanes", 6]


class Tree(NamedTuple):
    """One body for each simulated joint, parents first. A body's frame is on its joint, with z along the axis."""

    size: int
    timestep: float
    gravity: Vectors  # one entry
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
    motor_compensates: FloatArray  # 1 where that is motor effort, 0 where it is an outside force
    implicit: FloatArray  # 1 where the drive's damping is integrated implicitly
    integrates: int
    integral_limit: FloatArray
    stall_effort: FloatArray  # 0 without a DC-motor curve
    no_load_speed: FloatArray
    friction_softness: Annotated[Any, "float", 6]  # each a `Softness`
    limit_softness: Annotated[Any, "float", 6]
    limit_margin: FloatArray


class Schedule(NamedTuple):
    """See `Commands`, `Restarts` and `Experiment`. Tables are flat, with a row for each step, change or sample."""

    history: int
    position: FloatArray
    has_velocity: int
    velocity: FloatArray
    has_effort: int
    effort: FloatArray
    has_feedforward: int
    feedforward: FloatArray
    gain_steps: IntArray  # ends with -1
    stiffness: FloatArray  # negative where the candidate's applies
    damping: FloatArray
    restart_steps: IntArray  # ends with -1
    restart_position: FloatArray
    restart_velocity: FloatArray
    restart_integral: FloatArray
    sample_steps: IntArray
    sample_weights: Annotated[Any, "float", 2, 3]
    recorded_effort: int


class Candidates(NamedTuple):
    """See `Dynamics`."""

    friction: LaneArray
    viscous: LaneArray
    armature: LaneArray
    stiffness: LaneArray
    damping: LaneArray
    integral: LaneArray
    gain: LaneArray
    encoder_bias: LaneArray
    effort_limit: LaneArray
    lower: LaneArray
    upper: LaneArray
    delay_whole: LaneArray  # steps
    delay_fraction: LaneArray
    mass: LaneArray
    com: LaneVectors
    inertia: LaneTensors  # about the centre of mass: xx, yy, zz, xy, xz, yz


class Work(NamedTuple):
    """State and scratch space, kept between slabs. Spatial quantities are about the world's origin, on its axes."""

    position: LaneArray
    velocity: LaneArray
    error_integral: LaneArray
    stiffness: LaneArray  # the gains in force
    damping: LaneArray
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
    feedforward: LaneArray
    diagonal: LaneArray  # added to the mass matrix before factoring
    implicit_damping: LaneArray
    acceleration: LaneArray
    slip: LaneArray  # -1, 0 or 1: sliding backwards, stuck, sliding forwards
    stick_weight: LaneArray
    stop_side: LaneArray  # 1 below the lower limit, -1 above the upper, else 0
    stop_active: LaneArray
    stop_weight: LaneArray
    stop_acceleration: LaneArray
    constraint: LaneArray
    pivot: LaneArray  # 1 / D of the factorisation
    recent: LaneVectors  # 4 * size: position, velocity and effort at the last steps, by step mod 4
    mass_matrix: LaneArray  # size * size, lower triangle
    factor: LaneArray  # size * size


def work_lengths(size: int) -> dict[str, int]:
    """How many entries each array of `Work` has."""
    return dict.fromkeys(Work._fields, size) | {"recent": 4 * size, "mass_matrix": size**2, "factor": size**2}


class Slab(NamedTuple):
    """The steps to take, and where their samples go."""

    first_step: int
    stop_step: int
    first_sample: int
    stop_sample: int
    output: FloatArray  # (WIDTH, samples, channels, size)
    tangent_offset: int  # from a value in `output` to its tangent

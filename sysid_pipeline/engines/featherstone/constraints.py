"""Dry friction and joint limits as MuJoCo's soft constraints.

A constraint pulls a joint's acceleration a towards a reference with the force weight * (reference - a).
Friction clips that force to +-friction, and a limit only pushes. Once it is known which joints stick and which
limits push, a is the solution of one linear system; last step's answer is nearly always right.
"""

from sysid_pipeline.engines.compiled.gears import is_geared, motor_motion
from sysid_pipeline.engines.compiled.hooks import SLOTS
from sysid_pipeline.engines.compiled.lanes import Lanes, any_of, call, clip, constant, inline, subroutine, where
from sysid_pipeline.engines.compiled.layout import Drives, Joints
from sysid_pipeline.engines.compiled.stepping import ARMATURE
from sysid_pipeline.engines.featherstone.contacts import add_contacts, find_contacts, revise_contacts, size_contacts
from sysid_pipeline.engines.featherstone.factors import accelerate, factorise, load_matrix, solve, solve_loaded
from sysid_pipeline.engines.featherstone.gearing import add_along_chains, add_geared_motors
from sysid_pipeline.engines.featherstone.impedance import impedance_at
from sysid_pipeline.engines.featherstone.layout import Tree, Work
from sysid_pipeline.engines.featherstone.rigid_tree import rigid_dynamics
from sysid_pipeline.engines.featherstone.ties import add_ties, find_ties, push_by_ties, size_ties

# Changing every wrong guess at once is fast but can cycle. Changing only the first always ends (Murty's rule).
_BOLD_ROUNDS = 4


@inline
def update_dynamics(drives: Drives, joints: Joints, tree: Tree, work: Work) -> None:
    """`rigid_dynamics`, by the tree's own code if it has any."""
    if tree.unrolled_dynamics:
        call(tree.unrolled_dynamics, joints[0], work[0])
    else:
        rigid_dynamics(tree, joints, work)


@subroutine
def _accelerate_in_loops(tree: Tree, work: Work) -> None:
    accelerate(tree, work)


@inline
def update_acceleration(tree: Tree, joints: Joints, work: Work) -> None:
    """`accelerate`, by the tree's own code if it has any."""
    if tree.unrolled_solve:
        call(tree.unrolled_solve, joints[0], work[0])
    else:
        _accelerate_in_loops(tree, work)


@subroutine
def _solve_in_loops(tree: Tree, work: Work) -> None:
    solve_loaded(tree, work)


@inline
def solve_matrix(tree: Tree, joints: Joints, work: Work) -> None:
    """`solve_loaded`, by the tree's own code if it has any."""
    if tree.unrolled_loaded:
        call(tree.unrolled_loaded, joints[0], work[0])
    else:
        _solve_in_loops(tree, work)


@inline
def _give(drives: Drives, joints: Joints, tree: Tree, work: Work, row: int, of_motor: bool) -> Lanes:
    """How a joint or a motor accelerates under a unit effort of its own."""
    zero = constant(work.mass[0], 0.0)
    for other in range(tree.size):
        share = drives.motor_matrix[row * tree.size + other] if of_motor else 1.0 * (other == row)
        work.acceleration[other] = zero + share
    if drives.gears:
        solve(tree, work)
    else:
        update_acceleration(tree, joints, work)
    return motor_motion(drives, work.acceleration, row) if of_motor else work.acceleration[row]


@inline
def _factor_reference(drives: Drives, joints: Joints, tree: Tree, work: Work) -> None:
    load_matrix(tree, work)
    for motor in range(tree.size):
        if drives.geared[motor]:
            add_along_chains(tree, work, drives.motor_matrix, motor, joints.slots[motor * SLOTS + ARMATURE])
    factorise(tree, work)


@inline
def size_constraints(drives: Drives, joints: Joints, tree: Tree, work: Work) -> None:
    """MuJoCo scales constraints by the inverse mass matrix at the reference pose."""
    zero = constant(work.mass[0], 0.0)
    for joint in range(tree.size):
        joints.position[joint] = zero + tree.reference[joint]
        work.diagonal[joint] = zero if drives.geared[joint] else joints.slots[joint * SLOTS + ARMATURE]
    update_dynamics(drives, joints, tree, work)
    if drives.gears or tree.spheres or tree.ties:
        _factor_reference(drives, joints, tree, work)
    if tree.spheres:
        size_contacts(tree, work)
    if tree.ties:
        size_ties(tree, joints, work)
    for joint in range(tree.size):
        for side in range(1 + drives.geared[joint]):
            give = _give(drives, joints, tree, work, joint, side == 1)
            if side == 0:
                work.inverse_weight[joint] = give
            impedance = joints.stick_impedance[joint]
            joints.stick_weight[joint] = impedance / (1.0 - impedance) / give


@inline
def _find_stops(tree: Tree, joints: Joints, work: Work) -> bool:
    """Set up the limit constraints, and say whether any lane has a joint past a limit."""
    past = constant(joints.position[0], 0.0) > 0.0
    for joint in range(tree.size):
        past = past | (joints.position[joint] < work.lower[joint]) | (joints.position[joint] > work.upper[joint])
    if not any_of(past):
        return False
    for joint in range(tree.size):
        below, above = work.lower[joint] - joints.position[joint], joints.position[joint] - work.upper[joint]
        zero = constant(below, 0.0)
        side = where(below > 0.0, 1.0, where(above > 0.0, -1.0, zero))
        work.stop_side[joint] = side
        work.stop_active[joint] = where(side != 0.0, work.stop_active[joint], 0.0)
        if any_of(side != 0.0):
            depth = where(below > 0.0, below, where(above > 0.0, above, 0.0))
            spring, rate, touching, deep, width, midpoint = tree.limit_softness[joint]
            impedance = impedance_at(depth, touching, deep, width, midpoint)
            work.stop_weight[joint] = impedance / ((1.0 - impedance) * work.inverse_weight[joint])
            work.stop_acceleration[joint] = side * spring * impedance * depth - rate * joints.velocity[joint]
    return True


@inline
def constrained_acceleration(drives: Drives, joints: Joints, tree: Tree, work: Work) -> None:
    """From `work.force`, find `work.acceleration` and the constraints' `work.friction_force` and `work.pushed`."""
    stops, touches = _find_stops(tree, joints, work), find_contacts(tree, work)
    if tree.ties:
        find_ties(tree, joints, work)
    for attempt in range(_BOLD_ROUNDS + 50 * tree.size):
        for joint in range(tree.size):
            force, weight = work.force[joint], constant(work.force[joint], 0.0)
            if not is_geared(drives, joint):
                weight = where(work.slip[joint] == 0.0, joints.stick_weight[joint], 0.0)
                sliding = work.slip[joint] * joints.budget[joint]
                force = force - sliding - weight * joints.stick_rate[joint] * joints.velocity[joint]
                weight += joints.inertia[joint]
            if stops:
                pushing = work.stop_active[joint] != 0.0
                force = where(pushing, force + work.stop_weight[joint] * work.stop_acceleration[joint], force)
                weight = where(pushing, weight + work.stop_weight[joint], weight)
            work.diagonal[joint], work.acceleration[joint] = weight, force
        if touches or drives.gears or tree.ties:
            load_matrix(tree, work)
            if touches:
                add_contacts(tree, work)
            if drives.gears:
                add_geared_motors(drives, joints, tree, work)
            add_ties(tree, work)
            solve_matrix(tree, joints, work)
        else:
            update_acceleration(tree, joints, work)
        changed = _revise_guesses(drives, joints, work, stops, attempt < _BOLD_ROUNDS)
        if touches:
            changed = revise_contacts(tree, work, changed)
        if not any_of(changed):
            break
    push_by_ties(tree, work)


@inline
def _revise_guesses(drives: Drives, joints: Joints, work: Work, stops: bool, bold: bool) -> Lanes:
    """Compute the constraint forces, correct the guesses that they contradict, and return the lanes with any."""
    never = constant(joints.position[0], 0.0) > 0.0
    changed = never
    for joint in range(drives.size):
        slip = work.slip[joint]
        friction = joints.budget[joint]
        acceleration = motor_motion(drives, work.acceleration, joint)
        sticking = -joints.stick_weight[joint] * (acceleration + joints.stick_rate[joint] * joints.motor_speed[joint])
        work.friction_force[joint], work.pushed[joint] = clip(sticking, -friction, friction), constant(slip, 0.0)
        implied = where(sticking <= -friction, 1.0, where(sticking >= friction, -1.0, constant(slip, 0.0)))
        # A reversal passes through sticking. With no friction there is nothing to pass through.
        better = where((implied * slip < 0.0) & (friction > 0.0), 0.0, implied)
        wrong = (better != slip) & ~(never if bold else changed)
        work.slip[joint] = where(wrong, better, slip)
        changed = changed | (wrong & ((friction > 0.0) | (slip == 0.0)))
        if stops:
            push = work.stop_weight[joint] * (work.stop_acceleration[joint] - work.acceleration[joint])
            pushes = (work.stop_side[joint] != 0.0) & (work.stop_side[joint] * push > 0.0)
            work.pushed[joint] = where(pushes, push, 0.0)
            active = where(pushes, 1.0, constant(slip, 0.0))
            wrong = (active != work.stop_active[joint]) & ~(never if bold else changed)
            work.stop_active[joint] = where(wrong, active, work.stop_active[joint])
            changed = changed | wrong
    return changed

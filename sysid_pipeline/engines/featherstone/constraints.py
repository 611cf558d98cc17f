"""Dry friction and joint limits as MuJoCo's soft constraints.

A constraint pulls a joint's acceleration a towards a reference with the force weight * (reference - a).
Friction clips that force to +-friction, and a limit only pushes. Once it is known which joints stick and which
limits push, a is the solution of one linear system; last step's answer is nearly always right.
"""

from sysid_pipeline.engines.compiled.hooks import SLOTS
from sysid_pipeline.engines.compiled.lanes import Lanes, any_of, call, clip, constant, inline, subroutine, where
from sysid_pipeline.engines.compiled.layout import Drives, Joints
from sysid_pipeline.engines.compiled.stepping import ARMATURE
from sysid_pipeline.engines.featherstone.contacts import add_contacts, find_contacts, revise_contacts, size_contacts
from sysid_pipeline.engines.featherstone.factors import accelerate, factorise, load_matrix, solve
from sysid_pipeline.engines.featherstone.impedance import impedance_at
from sysid_pipeline.engines.featherstone.layout import Tree, Work
from sysid_pipeline.engines.featherstone.rigid_tree import rigid_dynamics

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


@inline
def size_constraints(drives: Drives, joints: Joints, tree: Tree, work: Work) -> None:
    """MuJoCo scales constraints by the inverse mass matrix at the reference pose."""
    zero = constant(work.mass[0], 0.0)
    for joint in range(tree.size):
        joints.position[joint] = zero + tree.reference[joint]
        work.diagonal[joint] = joints.slots[joint * SLOTS + ARMATURE]
    update_dynamics(drives, joints, tree, work)
    for joint in range(tree.size):
        for other in range(tree.size):
            work.acceleration[other] = zero + (1.0 if other == joint else 0.0)
        update_acceleration(tree, joints, work)
        work.inverse_weight[joint] = work.acceleration[joint]
        impedance = joints.stick_impedance[joint]
        joints.stick_weight[joint] = impedance / (1.0 - impedance) / work.acceleration[joint]
    if tree.spheres:
        load_matrix(tree, work)
        factorise(tree, work)
        size_contacts(tree, work)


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
def constrained_acceleration(tree: Tree, joints: Joints, work: Work) -> None:
    """From `work.force`, find `work.acceleration` and the constraints' `work.friction_force` and `work.pushed`."""
    stops, touches = _find_stops(tree, joints, work), find_contacts(tree, work)
    for attempt in range(_BOLD_ROUNDS + 50 * tree.size):
        for joint in range(tree.size):
            weight = where(work.slip[joint] == 0.0, joints.stick_weight[joint], 0.0)
            sliding = work.slip[joint] * joints.budget[joint]
            force = work.force[joint] - sliding - weight * joints.stick_rate[joint] * joints.velocity[joint]
            if stops:
                pushing = work.stop_active[joint] != 0.0
                force = where(pushing, force + work.stop_weight[joint] * work.stop_acceleration[joint], force)
                weight = where(pushing, weight + work.stop_weight[joint], weight)
            work.diagonal[joint], work.acceleration[joint] = weight + joints.inertia[joint], force
        if touches:
            load_matrix(tree, work)
            add_contacts(tree, work)
            factorise(tree, work)
            solve(tree, work)
        else:
            update_acceleration(tree, joints, work)
        changed = _revise_guesses(tree, joints, work, stops, attempt < _BOLD_ROUNDS)
        if touches:
            changed = revise_contacts(tree, work, changed)
        if not any_of(changed):
            return


@inline
def _revise_guesses(tree: Tree, joints: Joints, work: Work, stops: bool, bold: bool) -> Lanes:
    """Compute the constraint forces, correct the guesses that they contradict, and return the lanes with any."""
    never = constant(joints.position[0], 0.0) > 0.0
    changed = never
    for joint in range(tree.size):
        slip = work.slip[joint]
        friction = joints.budget[joint]
        acceleration = work.acceleration[joint]
        sticking = -joints.stick_weight[joint] * (acceleration + joints.stick_rate[joint] * joints.velocity[joint])
        work.friction_force[joint], work.pushed[joint] = clip(sticking, -friction, friction), constant(slip, 0.0)
        implied = where(sticking <= -friction, 1.0, where(sticking >= friction, -1.0, constant(slip, 0.0)))
        # A reversal passes through sticking. With no friction there is nothing to pass through.
        better = where((implied * slip < 0.0) & (friction > 0.0), 0.0, implied)
        wrong = (better != slip) & ~(never if bold else changed)
        work.slip[joint] = where(wrong, better, slip)
        changed = changed | (wrong & ((friction > 0.0) | (slip == 0.0)))
        if stops:
            push = work.stop_weight[joint] * (work.stop_acceleration[joint] - acceleration)
            pushes = (work.stop_side[joint] != 0.0) & (work.stop_side[joint] * push > 0.0)
            work.pushed[joint] = where(pushes, push, 0.0)
            active = where(pushes, 1.0, constant(slip, 0.0))
            wrong = (active != work.stop_active[joint]) & ~(never if bold else changed)
            work.stop_active[joint] = where(wrong, active, work.stop_active[joint])
            changed = changed | wrong
    return changed

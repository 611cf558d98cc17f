"""Dry friction and joint limits as MuJoCo's soft constraints.

A constraint pulls a joint's acceleration a towards a reference with the force weight * (reference - a).
Friction clips that force to +-friction, and a limit only pushes. Once it is known which joints stick and which
limits push, a is the solution of one linear system; last step's answer is nearly always right.
"""

from sysid_pipeline.engines.featherstone.lanes import Lanes, any_of, clip, constant, inline, where
from sysid_pipeline.engines.featherstone.layout import Candidates, Tree, Work
from sysid_pipeline.engines.featherstone.rigid_tree import factorise, inward_pass, outward_pass, solve

# Changing every wrong guess at once is fast but can cycle. Changing only the first always ends (Murty's rule).
_BOLD_ROUNDS = 4


@inline
def size_constraints(tree: Tree, candidates: Candidates, work: Work) -> None:
    """MuJoCo scales constraints by the diagonal of the inverse mass matrix at the reference pose."""
    zero = constant(work.position[0], 0.0)
    for joint in range(tree.size):
        work.position[joint], work.diagonal[joint] = zero + tree.reference[joint], zero
    outward_pass(tree, candidates, work)
    inward_pass(tree, candidates, work)
    factorise(tree, work)
    for joint in range(tree.size):
        for other in range(tree.size):
            work.acceleration[other] = zero + (1.0 if other == joint else 0.0)
        solve(tree, work, work.acceleration)
        work.inverse_weight[joint] = work.acceleration[joint]
        _, _, impedance, _, _, _ = tree.friction_softness[joint]
        work.stick_weight[joint] = impedance / (1 - impedance) / work.acceleration[joint]


@inline
def _stick_rate(tree: Tree, joint: int) -> float:
    """How quickly (1/s) a sticking joint loses its speed."""
    return tree.friction_softness[joint][1]


@inline
def _impedance(depth: Lanes, touching: float, deep: float, width: float, midpoint: float) -> Lanes:
    """Rises along two parabolas as a joint goes further past its limit."""
    x = clip(depth / width, 0.0, 1.0)
    rise = where(x < midpoint, x * x / midpoint, 1.0 - (1.0 - x) * (1.0 - x) / (1.0 - midpoint))
    return touching + (deep - touching) * rise


@inline
def _find_stops(tree: Tree, candidates: Candidates, work: Work) -> bool:
    """Set up the limit constraints, and say whether any lane has a joint past a limit."""
    found = False
    for joint in range(tree.size):
        below = candidates.lower[joint] + tree.limit_margin[joint] - work.position[joint]
        above = work.position[joint] + tree.limit_margin[joint] - candidates.upper[joint]
        zero = constant(below, 0.0)
        side = where(below > 0.0, 1.0, where(above > 0.0, -1.0, zero))
        work.stop_side[joint] = side
        work.stop_active[joint] = where(side != 0.0, work.stop_active[joint], 0.0)
        if any_of(side != 0.0):
            found = True
            depth = where(below > 0.0, below, where(above > 0.0, above, 0.0))
            spring, rate, touching, deep, width, midpoint = tree.limit_softness[joint]
            impedance = _impedance(depth, touching, deep, width, midpoint)
            work.stop_weight[joint] = impedance / ((1.0 - impedance) * work.inverse_weight[joint])
            work.stop_acceleration[joint] = side * spring * impedance * depth - rate * work.velocity[joint]
    return found


@inline
def constrained_acceleration(tree: Tree, candidates: Candidates, work: Work) -> None:
    """From `work.force`, find `work.acceleration` and the constraint forces `work.constraint`."""
    stops = _find_stops(tree, candidates, work)
    for attempt in range(_BOLD_ROUNDS + 50 * tree.size):
        for joint in range(tree.size):
            weight = where(work.slip[joint] == 0.0, work.stick_weight[joint], 0.0)
            sliding = work.slip[joint] * candidates.friction[joint]
            force = work.force[joint] - sliding - weight * _stick_rate(tree, joint) * work.velocity[joint]
            if stops:
                pushing = work.stop_active[joint] != 0.0
                force = where(pushing, force + work.stop_weight[joint] * work.stop_acceleration[joint], force)
                weight = where(pushing, weight + work.stop_weight[joint], weight)
            work.diagonal[joint], work.acceleration[joint] = weight, force
        factorise(tree, work)
        solve(tree, work, work.acceleration)
        if not _revise_guesses(tree, candidates, work, stops, attempt < _BOLD_ROUNDS):
            return


@inline
def _revise_guesses(tree: Tree, candidates: Candidates, work: Work, stops: bool, bold: bool) -> bool:
    """Compute the constraint forces, correct the guesses that they contradict, and say whether there were any."""
    never = constant(work.position[0], 0.0) > 0.0
    changed = never
    for joint in range(tree.size):
        slip = work.slip[joint]
        friction = candidates.friction[joint]
        acceleration = work.acceleration[joint]
        sticking = -work.stick_weight[joint] * (acceleration + _stick_rate(tree, joint) * work.velocity[joint])
        work.constraint[joint] = clip(sticking, -friction, friction)
        implied = where(sticking <= -friction, 1.0, where(sticking >= friction, -1.0, constant(slip, 0.0)))
        # A reversal passes through sticking. With no friction there is nothing to pass through.
        better = where((implied * slip < 0.0) & (friction > 0.0), 0.0, implied)
        wrong = (better != slip) & ~(never if bold else changed)
        work.slip[joint] = where(wrong, better, slip)
        changed = changed | (wrong & ((friction > 0.0) | (slip == 0.0)))
        if stops:
            push = work.stop_weight[joint] * (work.stop_acceleration[joint] - acceleration)
            pushes = (work.stop_side[joint] != 0.0) & (work.stop_side[joint] * push > 0.0)
            work.constraint[joint] = where(pushes, work.constraint[joint] + push, work.constraint[joint])
            active = where(pushes, 1.0, constant(slip, 0.0))
            wrong = (active != work.stop_active[joint]) & ~(never if bold else changed)
            work.stop_active[joint] = where(wrong, active, work.stop_active[joint])
            changed = changed | wrong
    return any_of(changed)

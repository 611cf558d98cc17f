"""Closed loops, as MuJoCo's soft equalities: each row pulls with the force weight * (reference - J a).

A tie between points has three rows, along the world's axes. Any other has one, and leaves the other two at zero.
"""

from sysid_pipeline.actuator.transmissions.ties import TieKind
from sysid_pipeline.engines.compiled import spatial as sp
from sysid_pipeline.engines.compiled.lanes import Lanes, constant, inline, sqrt, subroutine
from sysid_pipeline.engines.compiled.layout import Joints
from sysid_pipeline.engines.featherstone.factors import entry, solve
from sysid_pipeline.engines.featherstone.impedance import impedance_at
from sysid_pipeline.engines.featherstone.layout import Tree, Work

_LINEAR, _POINT, _ROD, _CABLE = map(int, TieKind)


@inline
def _columns(tree: Tree, tie: int) -> range:
    """The places in `tree.column` of the joints that a tie may act on."""
    last = tree.tie_last[tie]
    return range(tree.row[last], tree.row[last] + tree.depth[last] + 1)


@inline
def _end(tree: Tree, work: Work, tie: int, side: int) -> tuple[sp.Vector, sp.Vector]:
    """A point's place, and its acceleration less gravity if no joint accelerates. Adds to the tie's Jacobian."""
    body, point, sign = tree.tie_bodies[2 * tie + side], tree.tie_points[2 * tie + side], 1.0 - 2.0 * side
    arm = sp.spread(work.mass[0], point)
    if body < 0:
        return arm, work.lift[0]
    place = sp.add(work.origin[body], sp.rotate(work.rotation[body], arm))
    spin, angular, linear = work.motion[body]
    surge = sp.plus_cross(sp.plus_cross(linear, angular, arm), spin, sp.cross(spin, arm))
    joint = body
    while joint >= 0:
        moved = sp.scale(sp.plus_cross(work.screw[joint][1], work.screw[joint][0], place), sign)
        work.tie_jacobian[tie * tree.size + joint] = sp.add(work.tie_jacobian[tie * tree.size + joint], moved)
        joint = tree.parent[joint]
    return place, sp.rotate(work.rotation[body], surge)


@inline
def _times_jacobian(tree: Tree, work: Work, tie: int, values: Lanes) -> sp.Vector:
    total = sp.spread(work.mass[0], (0.0, 0.0, 0.0))
    for place in _columns(tree, tie):
        joint = tree.column[place]
        total = sp.add(total, sp.scale(work.tie_jacobian[tie * tree.size + joint], values[joint]))
    return total


@inline
def _gap(tree: Tree, joints: Joints, work: Work, tie: int) -> tuple[sp.Vector, sp.Vector]:
    """Fill the tie's Jacobian. Returns how far it is from holding, and how that accelerates if no joint does."""
    zero, kind, first = constant(work.mass[0], 0.0), tree.tie_kind[tie], tie * tree.size
    total = zero - tree.tie_constant[tie]
    for place in _columns(tree, tie):
        joint = tree.column[place]
        work.tie_jacobian[first + joint] = zero + tree.tie_coefficients[3 * first + joint], zero, zero
        total += tree.tie_coefficients[3 * first + joint] * joints.position[joint]
    if kind == _LINEAR:
        return (total, zero, zero), (zero, zero, zero)
    (one, one_surge), (other, other_surge) = _end(tree, work, tie, 0), _end(tree, work, tie, 1)
    apart, surge = sp.subtract(one, other), sp.subtract(one_surge, other_surge)
    if kind == _POINT:
        return apart, surge
    length, speed = sqrt(sp.dot(apart, apart)), _times_jacobian(tree, work, tie, joints.velocity)
    along = sp.scale(apart, 1.0 / length)
    for place in _columns(tree, tie):
        joint = tree.column[place]
        work.tie_jacobian[first + joint] = sp.dot(along, work.tie_jacobian[first + joint]), zero, zero
    swing = (sp.dot(speed, speed) - sp.dot(along, speed) * sp.dot(along, speed)) / length
    return (length + total, zero, zero), (sp.dot(along, surge) + swing if kind == _ROD else zero, zero, zero)


@subroutine
def find_ties(tree: Tree, joints: Joints, work: Work) -> None:
    """Set up each tie's rows at the present state."""
    for tie in range(tree.ties):
        gap, drift = _gap(tree, joints, work, tie)
        spring, rate, touching, deep, width, midpoint = tree.tie_softness[tie]
        impedance = impedance_at(sqrt(sp.dot(gap, gap) + 1e-40), touching, deep, width, midpoint)
        work.tie_weight[tie] = impedance / ((1.0 - impedance) * work.tie_give[tie])
        speed = _times_jacobian(tree, work, tie, joints.velocity)
        wanted = sp.add(sp.scale(gap, -spring * impedance), sp.scale(speed, -rate))
        work.tie_reference[tie] = sp.subtract(wanted, drift)


@subroutine
def size_ties(tree: Tree, joints: Joints, work: Work) -> None:
    """With the mass matrix factored at the reference pose: how each tie's sides give under a unit force."""
    zero = constant(work.mass[0], 0.0)
    find_ties(tree, joints, work)
    for tie in range(tree.ties):
        give = zero + tree.tie_inverse_weight[tie]
        for side in range(2):
            for joint in range(tree.size):
                work.force[joint] = zero + tree.tie_coefficients[(3 * tie + 1 + side) * tree.size + joint]
                if tree.tie_kind[tie] == _CABLE and side == 0:
                    work.force[joint] = work.tie_jacobian[tie * tree.size + joint][0]
                work.acceleration[joint] = work.force[joint]
            solve(tree, work)
            for joint in range(tree.size):
                give += work.force[joint] * work.acceleration[joint]
        work.tie_give[tie] = give


@inline
def add_ties(tree: Tree, work: Work) -> None:
    """Add their terms to `work.factor`, and to the force in `work.acceleration`."""
    for tie in range(tree.ties):
        first, start = tie * tree.size, _columns(tree, tie).start
        for place in _columns(tree, tie):
            joint = tree.column[place]
            weighted = sp.scale(work.tie_jacobian[first + joint], work.tie_weight[tie])
            work.acceleration[joint] += sp.dot(weighted, work.tie_reference[tie])
            for earlier in range(start, place + 1):
                other = tree.column[earlier]
                work.factor[entry(tree, joint, other)] += sp.dot(weighted, work.tie_jacobian[first + other])


@inline
def push_by_ties(tree: Tree, work: Work) -> None:
    """Add their forces at `work.acceleration` to `work.pushed`."""
    for tie in range(tree.ties):
        lacking = sp.subtract(work.tie_reference[tie], _times_jacobian(tree, work, tie, work.acceleration))
        force = sp.scale(lacking, work.tie_weight[tie])
        for place in _columns(tree, tie):
            joint = tree.column[place]
            work.pushed[joint] += sp.dot(work.tie_jacobian[tie * tree.size + joint], force)

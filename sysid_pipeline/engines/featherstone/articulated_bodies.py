"""Solve (M + diagonal) a = force with no mass matrix, in a time that grows linearly with the joints.

This is the articulated-body algorithm at zero velocity (Featherstone, 2008, chapter 7). A body's articulated inertia
has three blocks: moment = angular alpha + coupling a, and force = coupling^T alpha + linear a.
"""

from sysid_pipeline.engines.compiled import spatial as sp
from sysid_pipeline.engines.compiled.symbols import constant
from sysid_pipeline.engines.featherstone.layout import Tree, Work
from sysid_pipeline.engines.featherstone.rigid_tree import on_joint, tensor_to_parent, to_body, to_parent


def _offset(tree: Tree, work: Work, body: int) -> sp.Vector:
    return work.offset[body] if tree.prismatic[body] else sp.spread(work.mass[body], tree.offset[body])


def _rows_to_parent(tree: Tree, body: int, turn: sp.Turn, rows: sp.Matrix) -> sp.Matrix:
    """R rows^T, so that doing it twice turns the matrix."""
    return sp.transposed(
        (
            to_parent(tree, body, turn, rows[0]),
            to_parent(tree, body, turn, rows[1]),
            to_parent(tree, body, turn, rows[2]),
        )
    )


def _crossed(offset: sp.Vector, rows: sp.Matrix) -> sp.Matrix:
    return sp.cross(offset, rows[0]), sp.cross(offset, rows[1]), sp.cross(offset, rows[2])


def _pass_on(
    tree: Tree, work: Work, body: int, angular: sp.Tensor, coupling: sp.Matrix, linear: sp.Tensor, wrench: sp.Spatial
) -> None:
    """Add to the parent's inertia and force those that it feels through the body's joint."""
    parent, turn, offset = tree.parent[body], work.turn[body], _offset(tree, work, body)
    angular, linear = tensor_to_parent(tree, body, turn, angular), tensor_to_parent(tree, body, turn, linear)
    coupling = _rows_to_parent(tree, body, turn, _rows_to_parent(tree, body, turn, coupling))
    shifted = sp.add_matrix(coupling, sp.transposed(_crossed(offset, sp.as_matrix(linear))))
    lever = sp.add_matrix(sp.transposed(_crossed(offset, coupling)), _crossed(offset, shifted))
    angular = sp.add_tensor(angular, (lever[0][0], lever[1][1], lever[2][2], lever[0][1], lever[0][2], lever[1][2]))
    work.articulated_angular[parent] = sp.add_tensor(work.articulated_angular[parent], angular)
    work.articulated_coupling[parent] = sp.add_matrix(work.articulated_coupling[parent], shifted)
    work.articulated_linear[parent] = sp.add_tensor(work.articulated_linear[parent], linear)
    moment, force = to_parent(tree, body, turn, wrench[0]), to_parent(tree, body, turn, wrench[1])
    passed = sp.plus_cross(moment, offset, force), force
    work.articulated_force[parent] = sp.add_spatial(work.articulated_force[parent], passed)


def _inward_pass(tree: Tree, work: Work) -> None:
    """Leave in `work.acceleration` what each joint would have if its parent were held still."""
    zero = constant(work.mass[0], 0.0)
    none = zero, zero, zero
    for body in range(tree.size):
        work.articulated_angular[body] = work.articulated_linear[body] = none + none
        work.articulated_coupling[body], work.articulated_force[body] = (none, none, none), (none, none)
    for body in range(tree.size - 1, -1, -1):
        mass, (x, y, z), wrench = work.mass[body], work.moment[body], work.articulated_force[body]
        angular = sp.add_tensor(work.articulated_angular[body], work.inertia[body])
        coupling = sp.add_matrix(work.articulated_coupling[body], ((zero, -z, y), (z, zero, -x), (-y, x, zero)))
        linear = sp.add_tensor(work.articulated_linear[body], (mass, mass, mass, zero, zero, zero))
        if tree.prismatic[body]:
            unit_force = sp.transposed(coupling)[2], sp.as_matrix(linear)[2]
        else:
            unit_force = sp.as_matrix(angular)[2], coupling[2]
        pivot = 1.0 / (on_joint(tree, body, unit_force) + work.diagonal[body])
        work.acceleration[body] = (work.acceleration[body] - on_joint(tree, body, wrench)) * pivot
        if tree.parent[body] < 0:
            continue
        gain = work.articulated_gain[body] = sp.scale_spatial(unit_force, pivot)
        _pass_on(
            tree,
            work,
            body,
            sp.tensor_less_outer(angular, gain[0], unit_force[0]),
            sp.matrix_less_outer(coupling, gain[0], unit_force[1]),
            sp.tensor_less_outer(linear, gain[1], unit_force[1]),
            sp.add_spatial(wrench, sp.scale_spatial(unit_force, work.acceleration[body])),
        )


def _outward_pass(tree: Tree, work: Work) -> None:
    for body in range(tree.size):
        parent, turn = tree.parent[body], work.turn[body]
        angular = linear = sp.spread(turn[0], (0.0, 0.0, 0.0))
        if parent >= 0:
            _, angular, linear = work.motion[parent]
            linear = to_body(tree, body, turn, sp.plus_cross(linear, angular, _offset(tree, work, body)))
            angular = to_body(tree, body, turn, angular)
            work.acceleration[body] -= sp.power((angular, linear), work.articulated_gain[body])
        if tree.prismatic[body]:
            linear = linear[0], linear[1], linear[2] + work.acceleration[body]
        else:
            angular = angular[0], angular[1], angular[2] + work.acceleration[body]
        work.motion[body] = work.motion[body][0], angular, linear


def solve_articulated(tree: Tree, work: Work) -> None:
    """Replace `work.acceleration`, a force, by the acceleration that it causes. Overwrites `work.motion`."""
    _inward_pass(tree, work)
    _outward_pass(tree, work)

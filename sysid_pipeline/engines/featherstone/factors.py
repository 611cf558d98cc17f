"""Solve with a tree's mass matrix, as L^T D L. `Tree.row` leaves room for all that fills in."""

from sysid_pipeline.engines.featherstone.articulated_bodies import solve_articulated
from sysid_pipeline.engines.featherstone.layout import Tree, Work


def entry(tree: Tree, joint: int, ancestor: int) -> int:
    """Where a matrix keeps the term between a joint and one at or above it."""
    return tree.row[joint] + tree.depth[ancestor]


def load_matrix(tree: Tree, work: Work) -> None:
    """Set `work.factor` to M + diag(work.diagonal)."""
    for joint in range(tree.size):
        last = entry(tree, joint, joint)
        for place in range(tree.row[joint], last):
            work.factor[place] = work.mass_matrix[place]
        work.factor[last] = work.mass_matrix[last] + work.diagonal[joint]


def factorise(tree: Tree, work: Work) -> None:
    """Replace `work.factor` by its L^T D L, with 1 / D on the diagonal."""
    factor = work.factor
    for last in range(tree.size - 1, -1, -1):
        start, depth = tree.row[last], tree.depth[last]
        pivot = factor[start + depth] = 1.0 / factor[start + depth]
        for level in range(depth - 1, -1, -1):
            share, row = factor[start + level] * pivot, tree.row[tree.column[start + level]]
            for column in range(level, -1, -1):
                factor[row + column] -= share * factor[start + column]
            factor[start + level] = share


def solve(tree: Tree, work: Work) -> None:
    """Replace `work.acceleration`, a force, by the acceleration that it causes, using the last factorisation."""
    factor, vector = work.factor, work.acceleration
    for joint in range(tree.size - 1, -1, -1):
        start, value = tree.row[joint], vector[joint]
        for place in range(start + tree.depth[joint] - 1, start - 1, -1):
            vector[tree.column[place]] -= factor[place] * value
    for joint in range(tree.size):
        start, depth = tree.row[joint], tree.depth[joint]
        value = vector[joint] * factor[start + depth]
        for place in range(start, start + depth):
            value -= factor[place] * vector[tree.column[place]]
        vector[joint] = value


def solve_loaded(tree: Tree, work: Work) -> None:
    """`factorise`, then `solve`."""
    factorise(tree, work)
    solve(tree, work)


def accelerate(tree: Tree, work: Work) -> None:
    """Replace `work.acceleration`, a force, by the acceleration that it causes under M + diag(work.diagonal)."""
    if tree.articulated:
        solve_articulated(tree, work)
    else:
        load_matrix(tree, work)
        solve_loaded(tree, work)

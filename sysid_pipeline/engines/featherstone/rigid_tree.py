"""M(q) and c(q, v): recursive Newton-Euler and composite rigid bodies, in the world frame.

See Featherstone, Rigid Body Dynamics Algorithms (2008), chapters 5 and 6.
"""

from sysid_pipeline.engines.compiled.lanes import constant, inline
from sysid_pipeline.engines.compiled.layout import Joints, LaneArray
from sysid_pipeline.engines.featherstone import spatial as sp
from sysid_pipeline.engines.featherstone.layout import Tree, Work


@inline
def outward_pass(tree: Tree, joints: Joints, work: Work) -> None:
    """Each body's pose, velocity and inertia, and the force that it needs if no joint accelerates."""
    for body in range(tree.size):
        position, parent = joints.position[body], tree.parent[body]
        zero = sp.spread(position, (0.0, 0.0, 0.0))
        if parent < 0:
            x, y, z = tree.rotation[body]
            rotation = sp.spread(position, x), sp.spread(position, y), sp.spread(position, z)
            origin = sp.spread(position, tree.offset[body])
            twist = (zero, zero)
            drift = (zero, sp.subtract(zero, work.gravity[0]))
        else:
            rotation = sp.compose(work.rotation[parent], tree.rotation[body])
            origin = sp.add(work.origin[parent], sp.rotate(work.rotation[parent], tree.offset[body]))
            twist, drift = work.twist[parent], work.drift[parent]

        axis = rotation[0][2], rotation[1][2], rotation[2][2]
        if tree.prismatic[body]:
            origin = sp.add(origin, sp.scale(axis, position))
            screw = zero, axis
        else:
            rotation = sp.turn_about_z(rotation, position)
            screw = axis, sp.cross(origin, axis)
        joint_twist = sp.scale_spatial(screw, joints.velocity[body])
        drift = sp.add_spatial(drift, sp.cross_motion(twist, joint_twist))
        twist = sp.add_spatial(twist, joint_twist)
        work.rotation[body] = rotation
        work.origin[body] = origin
        work.screw[body] = screw
        work.twist[body], work.drift[body] = twist, drift

        mass = work.mass[body]
        centre = sp.add(origin, sp.rotate(rotation, work.com[body]))
        moment = sp.scale(centre, mass)
        inertia = sp.inertia_about_origin(rotation, work.inertia[body], centre, moment)
        work.subtree_mass[body] = mass
        work.subtree_moment[body] = moment
        work.subtree_inertia[body] = inertia
        gyroscopic = sp.cross_force(twist, sp.momentum(mass, moment, inertia, twist))
        work.wrench[body] = sp.add_spatial(sp.momentum(mass, moment, inertia, drift), gyroscopic)


@inline
def inward_pass(tree: Tree, work: Work) -> None:
    """Sum forces and inertias towards the base, and project them on the joints."""
    for body in range(tree.size - 1, -1, -1):
        screw, parent = work.screw[body], tree.parent[body]
        mass = work.subtree_mass[body]
        moment = work.subtree_moment[body]
        inertia = work.subtree_inertia[body]
        work.bias[body] = sp.power(screw, work.wrench[body])
        unit_force = sp.momentum(mass, moment, inertia, screw)
        work.mass_matrix[body * tree.size + body] = sp.power(screw, unit_force)
        above = parent
        while above >= 0:
            work.mass_matrix[body * tree.size + above] = sp.power(work.screw[above], unit_force)
            above = tree.parent[above]
        if parent >= 0:
            work.wrench[parent] = sp.add_spatial(work.wrench[parent], work.wrench[body])
            work.subtree_mass[parent] += mass
            work.subtree_moment[parent] = sp.add(work.subtree_moment[parent], moment)
            work.subtree_inertia[parent] = sp.add_tensors(work.subtree_inertia[parent], inertia)


@inline
def gravity_feedforward(tree: Tree, joints: Joints, work: Work) -> None:
    """The effort that carries the source asset's weight at the present pose."""
    for body in range(tree.size):
        mass = tree.compensated_mass[body]
        work.carried_mass[body] = constant(joints.position[body], mass)
        work.carried_moment[body] = sp.add(
            sp.scale(work.origin[body], mass), sp.rotate(work.rotation[body], tree.compensated_moment[body])
        )
    for body in range(tree.size - 1, -1, -1):
        mass = work.carried_mass[body]
        moment = work.carried_moment[body]
        parent = tree.parent[body]
        joints.carried[body] = -sp.power(
            work.screw[body], (sp.cross(moment, work.gravity[0]), sp.scale(work.gravity[0], mass))
        )
        if parent >= 0:
            work.carried_mass[parent] += mass
            work.carried_moment[parent] = sp.add(work.carried_moment[parent], moment)


@inline
def load_matrix(tree: Tree, work: Work) -> None:
    """Set `work.factor` to M + diag(work.diagonal)."""
    size, parent, factor = tree.size, tree.parent, work.factor
    for row in range(size):
        factor[row * size + row] = work.mass_matrix[row * size + row] + work.diagonal[row]
        column = parent[row]
        while column >= 0:
            factor[row * size + column] = work.mass_matrix[row * size + column]
            column = parent[column]


@inline
def factorise(tree: Tree, work: Work) -> None:
    """Replace `work.factor` by its L^T D L. A joint couples only with its ancestors, so nothing fills in."""
    size, parent, factor = tree.size, tree.parent, work.factor
    for last in range(size - 1, -1, -1):
        pivot = 1.0 / factor[last * size + last]
        work.pivot[last] = pivot
        row = parent[last]
        while row >= 0:
            multiplier = factor[last * size + row] * pivot
            column = row
            while column >= 0:
                factor[row * size + column] -= multiplier * factor[last * size + column]
                column = parent[column]
            factor[last * size + row] = multiplier
            row = parent[row]


@inline
def solve(tree: Tree, work: Work, vector: LaneArray) -> None:
    """Replace a force by the acceleration that it causes, using the last factorisation."""
    size, parent, factor = tree.size, tree.parent, work.factor
    for row in range(size - 1, -1, -1):
        value, column = vector[row], parent[row]
        while column >= 0:
            vector[column] -= factor[row * size + column] * value
            column = parent[column]
    for row in range(size):
        value, column = vector[row] * work.pivot[row], parent[row]
        while column >= 0:
            value -= factor[row * size + column] * vector[column]
            column = parent[column]
        vector[row] = value

"""M(q) and c(q, v): recursive Newton-Euler and composite rigid bodies, each body in its own frame.

See Featherstone, Rigid Body Dynamics Algorithms (2008), chapters 5 and 6. `Tree` says how a frame lies in its parent's.
"""

from sysid_pipeline.engines.compiled import spatial as sp
from sysid_pipeline.engines.compiled.layout import Joints, Lanes
from sysid_pipeline.engines.compiled.symbols import constant
from sysid_pipeline.engines.featherstone.layout import Tree, Work


def to_body(tree: Tree, body: int, turn: sp.Turn, vector: sp.Vector) -> sp.Vector:
    """From the parent's axes to the body's."""
    if tree.swivels[body]:
        vector = sp.about_z(vector, sp.back(tree.swivel[body]))
    return sp.about_z(sp.about_x(vector, sp.back(tree.tilt[body])), sp.back(turn))


def to_parent(tree: Tree, body: int, turn: sp.Turn, vector: sp.Vector) -> sp.Vector:
    """From the body's axes to its parent's."""
    vector = sp.about_x(sp.about_z(vector, turn), tree.tilt[body])
    return sp.about_z(vector, tree.swivel[body]) if tree.swivels[body] else vector


def tensor_to_parent(tree: Tree, body: int, turn: sp.Turn, tensor: sp.Tensor) -> sp.Tensor:
    """The same for a symmetric tensor."""
    tensor = sp.tensor_about_x(sp.tensor_about_z(tensor, turn), tree.tilt[body])
    return sp.tensor_about_z(tensor, tree.swivel[body]) if tree.swivels[body] else tensor


def _wrench_to_parent(tree: Tree, work: Work, body: int, wrench: sp.Spatial) -> sp.Spatial:
    turn = work.turn[body]
    moment, force = to_parent(tree, body, turn, wrench[0]), to_parent(tree, body, turn, wrench[1])
    return sp.plus_cross(moment, work.offset[body], force), force


def on_joint(tree: Tree, body: int, wrench: sp.Spatial) -> Lanes:
    """The part along the body's joint."""
    return wrench[1][2] if tree.prismatic[body] else wrench[0][2]


def _place_joints(tree: Tree, joints: Joints, work: Work) -> None:
    """Each body's `turn` and `offset` at the present positions."""
    for body in range(tree.size):
        position = joints.position[body]
        work.offset[body] = sp.spread(position, tree.offset[body])
        if tree.prismatic[body]:
            x, y, z = tree.rotation[body]
            work.offset[body] = sp.add(tree.offset[body], sp.scale((x[2], y[2], z[2]), position))
            position = constant(position, 0.0)
        work.turn[body] = sp.sine_and_cosine(position + tree.phase[body])


def _outward_pass(tree: Tree, joints: Joints, work: Work) -> None:
    """Each body's motion, and the force that it needs, if no joint accelerates."""
    for body in range(tree.size):
        parent, turn, speed = tree.parent[body], work.turn[body], joints.velocity[body]
        mass, moment, inertia = work.mass[body], work.moment[body], work.inertia[body]
        if parent < 0:
            # Of all that acts on a body at the base, only its weight reaches a joint.
            zero, linear = sp.spread(speed, (0.0, 0.0, 0.0)), to_body(tree, body, turn, work.lift[0])
            work.motion[body] = zero if tree.prismatic[body] else (zero[0], zero[0], speed), zero, linear
            work.wrench[body] = (
                (zero[0], zero[0], sp.cross(moment, linear)[2]),
                (zero[0], zero[0], mass * linear[2]),
            )
            continue
        (spin, angular, linear), offset = work.motion[parent], work.offset[body]
        linear = sp.plus_cross(sp.plus_cross(linear, angular, offset), spin, sp.cross(spin, offset))
        spin, angular = to_body(tree, body, turn, spin), to_body(tree, body, turn, angular)
        linear = to_body(tree, body, turn, linear)
        if tree.prismatic[body]:
            linear = linear[0] + 2.0 * speed * spin[1], linear[1] - 2.0 * speed * spin[0], linear[2]
        else:
            angular = angular[0] + speed * spin[1], angular[1] - speed * spin[0], angular[2]
            spin = spin[0], spin[1], spin[2] + speed
        work.motion[body] = spin, angular, linear
        torque = sp.plus_cross(sp.tensor_times(inertia, angular), spin, sp.tensor_times(inertia, spin))
        force = sp.plus_cross(sp.scale(linear, mass), angular, moment)
        work.wrench[body] = sp.plus_cross(torque, moment, linear), sp.plus_cross(force, spin, sp.cross(spin, moment))


def _force_pass(tree: Tree, work: Work) -> None:
    """Sum forces towards the base, and project them on the joints."""
    for body in range(tree.size - 1, -1, -1):
        parent, wrench = tree.parent[body], work.wrench[body]
        work.bias[body] = on_joint(tree, body, wrench)
        if parent >= 0:
            work.wrench[parent] = sp.add_spatial(work.wrench[parent], _wrench_to_parent(tree, work, body, wrench))


def _inertia_pass(tree: Tree, work: Work) -> None:
    """The same for inertias."""
    for body in range(tree.size):
        work.subtree_moment[body], work.subtree_inertia[body] = work.moment[body], work.inertia[body]
    for body in range(tree.size - 1, -1, -1):
        parent, turn = tree.parent[body], work.turn[body]
        mass, moment, inertia = work.subtree_mass[body], work.subtree_moment[body], work.subtree_inertia[body]
        zero = constant(mass, 0.0)
        if tree.prismatic[body]:
            unit_force = (moment[1], -moment[0], zero), (zero, zero, mass)
        else:
            unit_force = (inertia[4], inertia[5], inertia[2]), (-moment[1], moment[0], zero)
        work.mass_matrix[tree.row[body] + tree.depth[body]] = on_joint(tree, body, unit_force)
        if parent < 0:
            continue
        moment, offset = to_parent(tree, body, turn, moment), work.offset[body]
        inertia = tensor_to_parent(tree, body, turn, inertia)
        work.subtree_inertia[parent] = sp.plus_shifted(work.subtree_inertia[parent], inertia, mass, moment, offset)
        work.subtree_moment[parent] = sp.add(sp.add(work.subtree_moment[parent], moment), sp.scale(offset, mass))
        below = body
        while parent >= 0:
            unit_force = _wrench_to_parent(tree, work, below, unit_force)
            work.mass_matrix[tree.row[body] + tree.depth[parent]] = on_joint(tree, parent, unit_force)
            below, parent = parent, tree.parent[parent]


def _gravity_feedforward(tree: Tree, joints: Joints, work: Work) -> None:
    """The effort that carries the source asset's weight at the present pose."""
    for body in range(tree.size):
        parent = tree.parent[body]
        above = work.lift[0] if parent < 0 else work.carried_lift[parent]
        work.carried_lift[body] = to_body(tree, body, work.turn[body], above)
        work.carried_moment[body] = sp.spread(above[0], tree.compensated_moment[body])
    for body in range(tree.size - 1, -1, -1):
        parent, mass = tree.parent[body], tree.compensated_mass[body]
        moment, lift = work.carried_moment[body], work.carried_lift[body]
        joints.carried[body] = on_joint(tree, body, (sp.cross(moment, lift), sp.scale(lift, mass)))
        if parent >= 0:
            moment = sp.add(to_parent(tree, body, work.turn[body], moment), sp.scale(work.offset[body], mass))
            work.carried_moment[parent] = sp.add(work.carried_moment[parent], moment)


def _world_pass(tree: Tree, joints: Joints, work: Work) -> None:
    """Each body's pose and velocity in the world, which only contacts and ties need."""
    for body in range(tree.size):
        parent, speed = tree.parent[body], joints.velocity[body]
        zero, (x, y, z) = sp.spread(speed, (0.0, 0.0, 0.0)), tree.rotation[body]
        if parent < 0:
            rotation = sp.spread(speed, x), sp.spread(speed, y), sp.spread(speed, z)
            origin, twist = work.offset[body], (zero, zero)
        else:
            rotation, twist = sp.compose(work.rotation[parent], (x, y, z)), work.twist[parent]
            origin = sp.add(work.origin[parent], sp.rotate(work.rotation[parent], work.offset[body]))
        turn, axis = sp.back(work.turn[body]), (rotation[0][2], rotation[1][2], rotation[2][2])
        screw = (zero, axis) if tree.prismatic[body] else (axis, sp.cross(origin, axis))
        work.rotation[body] = (
            sp.about_z(rotation[0], turn),
            sp.about_z(rotation[1], turn),
            sp.about_z(rotation[2], turn),
        )
        work.origin[body], work.screw[body] = origin, screw
        work.twist[body] = sp.add_spatial(twist, sp.scale_spatial(screw, speed))


def rigid_dynamics(tree: Tree, joints: Joints, work: Work) -> None:
    """`work.bias`, `joints.carried` and any `work.mass_matrix` at the present state."""
    _place_joints(tree, joints, work)
    _outward_pass(tree, joints, work)
    _force_pass(tree, work)
    if not tree.articulated:
        _inertia_pass(tree, work)
    if tree.compensates:
        _gravity_feedforward(tree, joints, work)
    if tree.spheres or tree.ties:
        _world_pass(tree, joints, work)

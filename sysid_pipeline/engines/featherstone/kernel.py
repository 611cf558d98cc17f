"""One step of MuJoCo's `implicitfast`, for one block of lanes."""

from sysid_pipeline.engines.compiled.gears import joint_effort, motor_motion
from sysid_pipeline.engines.compiled.lanes import Lanes, compile_too, inline
from sysid_pipeline.engines.compiled.layout import Drives, Joints
from sysid_pipeline.engines.compiled.stepping import record_effort, time_loop
from sysid_pipeline.engines.featherstone import articulated_bodies, factors, rigid_tree
from sysid_pipeline.engines.featherstone.constraints import (
    constrained_acceleration,
    size_constraints,
    solve_matrix,
    update_acceleration,
    update_dynamics,
)
from sysid_pipeline.engines.featherstone.factors import load_matrix
from sysid_pipeline.engines.featherstone.gearing import add_along_chains
from sysid_pipeline.engines.featherstone.layout import Tree, Work

compile_too(rigid_tree, articulated_bodies, factors)


@inline
def _record_links(drives: Drives, joints: Joints, tree: Tree, work: Work, step: int) -> None:
    for motor in range(tree.size):
        rotor = joints.inertia[motor] * motor_motion(drives, work.acceleration, motor)
        work.scratch[motor] = work.friction_force[motor] - rotor
    for joint in range(tree.size):
        on_link = work.force[joint] + work.bias[joint] + joint_effort(drives, work.scratch, joint)
        record_effort(joints, joint, step, on_link if tree.spheres else on_link + work.pushed[joint])


@inline
def _solve_geared(drives: Drives, joints: Joints, tree: Tree, work: Work) -> None:
    """The implicit step, where drives or motors turn several joints."""
    for joint in range(tree.size):
        work.diagonal[joint] = 0.0 * joints.inertia[joint]
    load_matrix(tree, work)
    for row in range(tree.size):
        add_along_chains(tree, work, drives.motor_matrix, row, joints.inertia[row] + drives.timestep * joints.drag[row])
        add_along_chains(tree, work, drives.drive_matrix, row, drives.timestep * joints.drive_damping[row])
    solve_matrix(tree, joints, work)


@inline
def _less_drag(joints: Joints, motor: int) -> Lanes:
    return joints.motor_applied[motor] - joints.drag[motor] * joints.motor_speed[motor]


@inline
def _integrate(drives: Drives, joints: Joints, tree: Tree, work: Work, step: int, records_link: bool) -> None:
    if drives.gears:
        for motor in range(tree.size):
            work.scratch[motor] = _less_drag(joints, motor)
    for joint in range(tree.size):
        spring = tree.spring_stiffness[joint] * (tree.spring_rest[joint] - joints.position[joint])
        joints.outside[joint] = (
            spring + (1.0 - drives.motor_compensates[joint]) * joints.carried[joint] - work.bias[joint]
        )
        by_motors = joint_effort(drives, work.scratch, joint) if drives.gears else _less_drag(joints, joint)
        work.force[joint] = by_motors + joints.outside[joint]
    constrained_acceleration(drives, joints, tree, work)
    if records_link:
        _record_links(drives, joints, tree, work, step)

    for joint in range(tree.size):
        joints.outside[joint] += work.pushed[joint]
        force = work.force[joint] + joint_effort(drives, work.friction_force, joint)
        work.acceleration[joint] = force + work.pushed[joint]
        damping = joints.drag[joint] + joints.drive_damping[joint]
        work.diagonal[joint] = joints.inertia[joint] + drives.timestep * damping
    if drives.mixes or drives.gears:
        _solve_geared(drives, joints, tree, work)
    else:
        update_acceleration(tree, joints, work)
    for joint in range(tree.size):
        joints.velocity[joint] += drives.timestep * work.acceleration[joint]
        joints.position[joint] += drives.timestep * joints.velocity[joint]


@inline
def _restart(tree: Tree, work: Work, window: int) -> None:
    """All of this engine's state is the joints'."""


RECORDS = (Tree, Work)
run_slab = time_loop(size_constraints, _restart, update_dynamics, _integrate)

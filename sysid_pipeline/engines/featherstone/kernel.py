"""One step of MuJoCo's `implicitfast`, for one block of lanes."""

from sysid_pipeline.engines.compiled.lanes import compile_too, inline
from sysid_pipeline.engines.compiled.layout import Drives, Joints
from sysid_pipeline.engines.compiled.stepping import record_effort, time_loop
from sysid_pipeline.engines.featherstone import articulated_bodies, factors, rigid_tree, spatial
from sysid_pipeline.engines.featherstone.constraints import (
    constrained_acceleration,
    size_constraints,
    update_acceleration,
    update_dynamics,
)
from sysid_pipeline.engines.featherstone.factors import entry, factorise, load_matrix, solve
from sysid_pipeline.engines.featherstone.layout import Tree, Work

compile_too(spatial, rigid_tree, articulated_bodies, factors)


@inline
def _add_tendon_damping(drives: Drives, joints: Joints, tree: Tree, work: Work) -> None:
    """As in MuJoCo, only the terms between a joint and its ancestors are kept."""
    size = tree.size
    for drive in range(size):
        for joint in range(size):
            above = joint if drives.mixing[drive * size + joint] != 0 else -1
            while above >= 0:
                share = drives.timestep * drives.mixing[drive * size + joint] * drives.mixing[drive * size + above]
                work.factor[entry(tree, joint, above)] += share * joints.drive_damping[drive]
                above = tree.parent[above]


@inline
def _integrate(drives: Drives, joints: Joints, tree: Tree, work: Work, step: int, records_link: bool) -> None:
    for joint in range(tree.size):
        spring = tree.spring_stiffness[joint] * (tree.spring_rest[joint] - joints.position[joint])
        joints.outside[joint] = (
            spring + (1.0 - drives.motor_compensates[joint]) * joints.carried[joint] - work.bias[joint]
        )
        work.force[joint] = joints.applied[joint] - joints.drag[joint] * joints.velocity[joint] + joints.outside[joint]
    constrained_acceleration(tree, joints, work)

    for joint in range(tree.size):
        force = work.force[joint] + work.friction_force[joint]
        if records_link:
            on_link = force + work.bias[joint] - joints.inertia[joint] * work.acceleration[joint]
            record_effort(joints, joint, step, on_link if tree.spheres else on_link + work.pushed[joint])
        joints.outside[joint] += work.pushed[joint]
        work.acceleration[joint] = force + work.pushed[joint]
        damping = joints.drag[joint] if drives.mixes else joints.drag[joint] + joints.drive_damping[joint]
        work.diagonal[joint] = joints.inertia[joint] + drives.timestep * damping
    if drives.mixes:
        load_matrix(tree, work)
        _add_tendon_damping(drives, joints, tree, work)
        factorise(tree, work)
        solve(tree, work)
    else:
        update_acceleration(tree, joints, work)
    for joint in range(tree.size):
        joints.velocity[joint] += drives.timestep * work.acceleration[joint]
        joints.position[joint] += drives.timestep * joints.velocity[joint]


RECORDS = (Tree, Work)
run_slab = time_loop(size_constraints, update_dynamics, _integrate)

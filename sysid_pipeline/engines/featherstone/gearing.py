"""The terms that a motor or a drive puts off the mass matrix's diagonal when it turns several joints."""

from sysid_pipeline.engines.compiled.lanes import Lanes, inline, subroutine, where
from sysid_pipeline.engines.compiled.layout import Drives, FloatArray, Joints
from sysid_pipeline.engines.featherstone.factors import entry
from sysid_pipeline.engines.featherstone.layout import Tree, Work


@subroutine
def add_along_chains(tree: Tree, work: Work, matrix: FloatArray, row: int, weight: Lanes) -> None:
    """Add weight r^T r for a row r. As in MuJoCo, only the terms between a joint and its ancestors are kept."""
    first = row * tree.size
    for joint in range(tree.size):
        above = joint if matrix[first + joint] != 0 else -1
        while above >= 0:
            work.factor[entry(tree, joint, above)] += matrix[first + joint] * matrix[first + above] * weight
            above = tree.parent[above]


@inline
def add_geared_motors(drives: Drives, joints: Joints, tree: Tree, work: Work) -> None:
    """Add their inertia and their guessed friction to `work.factor` and to the force in `work.acceleration`."""
    matrix = drives.motor_matrix
    for motor in range(tree.size):
        if not drives.geared[motor]:
            continue
        add_along_chains(tree, work, matrix, motor, joints.inertia[motor])
        weight = where(work.slip[motor] == 0.0, joints.stick_weight[motor], 0.0)
        force = work.slip[motor] * joints.budget[motor] + weight * joints.stick_rate[motor] * joints.motor_speed[motor]
        first = motor * tree.size
        for joint in range(tree.size):
            if matrix[first + joint] != 0:
                work.acceleration[joint] -= matrix[first + joint] * force
                for other in range(joint + 1):
                    if matrix[first + other] != 0:
                        work.factor[entry(tree, joint, other)] += matrix[first + joint] * matrix[first + other] * weight

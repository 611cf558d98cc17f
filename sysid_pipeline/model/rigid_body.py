"""Kinematics and inverse dynamics in NumPy, for many instants at once. Rollouts live in `engines`."""

import numpy as np

from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.gearing import Gearing
from sysid_pipeline.model.newton_euler import rigid_effort
from sysid_pipeline.model.robot import Joint, Robot
from sysid_pipeline.model.rotations import skew
from sysid_pipeline.support.arrays import Floats


def joint_motion(joint: Joint, position: Floats | float) -> Floats:
    """The transform (..., 4, 4) from a link at `position` to the same link at zero."""
    amount, motion = np.asarray(position), np.zeros((3, 4, 4))
    motion[0] = np.eye(4)
    if joint.prismatic:
        motion[1, :3, 3] = joint.axis
        return motion[0] + amount[..., None, None] * motion[1]
    # Rodrigues' formula is linear in the sine and in one less the cosine, and so is the shift about the anchor.
    motion[1, :3, :3] = skew(joint.axis)
    motion[2, :3, :3] = motion[1, :3, :3] @ motion[1, :3, :3]
    motion[1:, :3, 3] = -motion[1:, :3, :3] @ joint.anchor
    shares = np.stack([np.ones(amount.shape), np.sin(amount), 1 - np.cos(amount)], axis=-1)
    return (shares @ motion.reshape(3, 16)).reshape(*amount.shape, 4, 4)


def _link_to_parent(robot: Robot, link: int, joint: int | None, position: Floats) -> Floats:
    fixed = robot.links[link].link_to_parent
    if joint is None:
        return np.broadcast_to(fixed, (*position.shape[:-1], 4, 4))
    return fixed @ joint_motion(robot.joints[joint], position[..., joint])


def link_poses(robot: Robot, position: Floats) -> Floats:
    """Link-to-world transforms (..., L, 4, 4) at joint positions (..., J)."""
    joint_of = robot.joint_of_link()
    poses: list[Floats] = []
    for index, link in enumerate(robot.links):
        local = _link_to_parent(robot, index, joint_of.get(index), position)
        poses.append(local if link.parent < 0 else poses[link.parent] @ local)
    return np.stack(poses, axis=-3)


def link_pose(robot: Robot, link: int, position: Floats) -> Floats:
    """One link's transform (..., 4, 4) to the base link's frame; to the world's if the first link moves."""
    joint_of, pose = robot.joint_of_link(), np.eye(4)
    while link >= 0:
        pose = _link_to_parent(robot, link, joint_of.get(link), position) @ pose
        link = robot.links[link].parent
    return pose if 0 in joint_of else np.linalg.inv(robot.links[0].link_to_parent) @ pose


def robot_size(robot: Robot) -> float:
    """A length (m) that spans the robot."""
    poses = link_poses(robot, np.zeros(len(robot.joints)))
    centres = poses[:, :3, 3] + np.einsum("lij,lj->li", poses[:, :3, :3], robot.source_dynamics.com)
    return max(float(np.linalg.norm(np.ptp(np.vstack([poses[:, :3, 3], centres]), axis=0))), 0.05)


def point_jacobian(robot: Robot, poses: Floats, link: int, point: Floats) -> Floats:
    """(..., T, J, 3) how each joint moves a link's points (..., T, 3), in the world. `poses` are `link_poses`."""
    jacobian = np.zeros((*point.shape[:-1], len(robot.joints), 3))
    for index in robot.joints_above(link):
        joint = robot.joints[index]
        rotation, origin = poses[:, joint.link, :3, :3], poses[:, joint.link, :3, 3]
        axis = np.einsum("tij,j->ti", rotation, joint.axis)
        if joint.prismatic:
            jacobian[..., index, :] = axis
        else:
            jacobian[..., index, :] = np.cross(axis, point - origin - np.einsum("tij,j->ti", rotation, joint.anchor))
    return jacobian


def inverse_dynamics(robot: Robot, dynamics: Dynamics, motion: Floats, gravity: Floats | None = None) -> Floats:
    """Rigid-body effort (T, J), without joint terms, for position, velocity and acceleration (3, T, J)."""
    return rigid_effort(robot, dynamics, motion).under(robot.gravity if gravity is None else gravity)


def gravity_effort(robot: Robot, dynamics: Dynamics, position: Floats) -> Floats:
    """The effort (T, J) that holds the robot still at positions (T, J)."""
    return inverse_dynamics(robot, dynamics, np.stack([position, 0 * position, 0 * position]))


def mass_matrix(robot: Robot, dynamics: Dynamics, position: Floats) -> Floats:
    """Joint-space inertia (J, J), armature included, at one pose (J,)."""
    count = len(position)
    motion = np.stack([np.tile(position, (count, 1)), np.zeros((count, count)), np.eye(count)])
    rotors = Gearing.of_motors(robot, robot.joint_names).at_joints(dynamics.armature)
    return inverse_dynamics(robot, dynamics, motion, np.zeros(3)) + rotors

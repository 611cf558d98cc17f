"""The frame whose pose a controller follows, and the chain of joints that carries it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.rigid_body import joint_motion, link_poses, point_jacobian
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.rotations import (
    from_quaternion,
    inverse,
    rotation_vector,
    to_quaternion,
    transform,
    with_steady_sign,
    z_onto,
)
from sysid_pipeline.model.smoothing import spread_over
from sysid_pipeline.support.arrays import Floats

_GLANCES = 40  # at a log, to see which link follows its targets
_SINGULAR = 0.02  # share of its easiest direction, below which the tool is taken not to move
_ARM = 0.2  # m, by which an error in angle counts beside one in position


class Chain(NamedTuple):
    """K joints from the base to the tool. Each turns about, or slides along, the z axis of its own frame."""

    joints: list[int]  # among the simulated ones
    prismatic: list[bool]
    frames: Floats  # (K + 1, 4, 4) each in the one before, with its joint at zero; the last is the tool's


@dataclass(frozen=True, eq=False)
class Tool:
    """Poses are in the frame of the robot's base, as a log's are."""

    robot: Robot
    link: int
    tool_to_link: Floats  # (4, 4)

    @property
    def joints(self) -> list[int]:
        """Those of the robot that move it, from the base outwards."""
        return self.robot.joints_above(self.link)[::-1]

    def _world_to_base(self) -> Floats:
        return np.eye(4) if 0 in self.robot.joint_of_link() else inverse(self.robot.links[0].link_to_parent)

    def chain(self, simulated: Sequence[str], held: Floats) -> Chain:
        """With the joints that are not simulated fixed where they are `held` (J,)."""
        robot, links, link = self.robot, list[int](), self.link
        while link >= 0:
            links, link = [link, *links], robot.links[link].parent
        joint_of, frame, chain, frames = robot.joint_of_link(), self._world_to_base(), Chain([], [], np.eye(4)), []
        for link in links:
            frame = frame @ robot.links[link].link_to_parent
            if link not in joint_of:
                continue
            joint = robot.joints[joint_of[link]]
            if joint.name in simulated:
                on_joint = transform(z_onto(joint.axis), joint.anchor)
                chain.joints.append(list(simulated).index(joint.name))
                chain.prismatic.append(joint.prismatic)
                frames.append(frame @ on_joint)
                frame = inverse(on_joint)
            else:
                frame = frame @ joint_motion(joint, held[joint_of[link]])
        return chain._replace(frames=np.array([*frames, frame @ self.tool_to_link]))

    def pose_and_jacobian(self, position: Floats) -> tuple[Floats, Floats]:
        """(T, 4, 4) and (T, 6, J), with the linear rows first, at joint positions (T, J)."""
        poses = self._world_to_base() @ link_poses(self.robot, position)
        tool = poses[:, self.link] @ self.tool_to_link
        turning = np.zeros((*position.shape, 3))
        for index in self.joints:
            joint = self.robot.joints[index]
            turning[:, index] = poses[:, joint.link, :3, :3] @ joint.axis * (not joint.prismatic)
        moving = point_jacobian(self.robot, poses, self.link, tool[:, :3, 3])
        return tool, np.swapaxes(np.concatenate([moving, turning], axis=2), 1, 2)

    def logged_poses(self, position: Floats) -> Floats:
        """(T, 7) as a log has them, at joint positions (T, J)."""
        poses = self.pose_and_jacobian(position)[0]
        turns = np.roll([to_quaternion(pose[:3, :3]) for pose in poses], -1, axis=1)
        return np.hstack([poses[:, :3, 3], with_steady_sign(turns)])

    def errors(self, position: Floats, targets: Floats) -> tuple[Floats, Floats]:
        """(T, 6) from the tool at joint positions (T, J) to logged poses (T, 7), and the Jacobian (T, 6, J)."""
        pose, jacobian = self.pose_and_jacobian(position)
        turn = from_quaternion(targets[:, [6, 3, 4, 5]]) @ np.swapaxes(pose[:, :3, :3], 1, 2)
        return np.hstack([targets[:, :3] - pose[:, :3, 3], rotation_vector(turn)]), jacobian

    def joints_toward(self, position: Floats, targets: Floats) -> Floats:
        """(T, J) the joint positions nearest to these that reach poses (T, 7), to first order."""
        error, jacobian = self.errors(position, targets)
        return position + (np.linalg.pinv(jacobian, _SINGULAR) @ error[..., None])[..., 0]

    def usual_offset(self, data: Recording) -> Floats:
        """(6,) the median error from a log's `pose_command`, on the tool's own axes: m, then a rotation vector."""
        at = spread_over(data.position.time, _GLANCES)
        position = np.zeros((len(at), len(self.robot.joints)))
        columns = [self.robot.joint_names.index(name) for name in data.joints]
        position[:, columns] = np.nan_to_num(data.position.interpolated_at(at))
        errors = self.errors(position, data.channels["pose_command"].held_at(at))[0].reshape(-1, 2, 3)
        return np.median(errors @ self.pose_and_jacobian(position)[0][:, :3, :3], axis=0).ravel()


def likeliest_link(robot: Robot, data: Recording, tool_to_link: Floats) -> int:
    """Of the links beyond the log's last arm joint, the one that stays nearest to any pose targets."""
    ends = robot.tool_links(robot.joint_names.index(name) for name in data.joints)
    if "pose_command" not in data.channels:
        return ends[-1]
    carrying = [robot.joints_above(end) for end in ends]
    links = [link for link in range(len(robot.links)) if robot.joints_above(link) in carrying]
    offsets = [Tool(robot, link, tool_to_link).usual_offset(data) * np.repeat([1.0, _ARM], 3) for link in links]
    return links[int(np.argmin(np.linalg.norm(offsets, axis=1)))]

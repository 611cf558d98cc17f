"""The n joints that move one link, as a chain whose placements can be changed."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.placement import placement_motions
from sysid_pipeline.model.rigid_body import gravity_effort, joint_motion, link_poses
from sysid_pipeline.model.robot import FRAME_MASS, Robot
from sysid_pipeline.support.arrays import Floats

_SPREAD_POSES = 200
_UNLIMITED_TRAVEL = 0.5  # m each way, of a sliding joint with no limits
_NO_LOAD = 1e-3  # of the largest joint's: an upright axis carries no weight


class Placed(NamedTuple):
    """A chain's fixed transforms, for one set of placements."""

    to_parent: Floats  # (n + 1, 4, 4) from each joint's link at zero to the one before, and last from the measured link
    axes: Floats  # (n, 6, 3) of each placement's motions, in the frame of the joint before
    anchors: Floats  # (n, 6, 3) m, a point of each


class Kinematics(NamedTuple):
    """At N poses, in the world's frame."""

    rotation: Floats  # (N, 3, 3) of the link
    point: Floats  # (N, 3) m, of the tip
    slopes: Floats  # (N, 6, n, 6) the tip's motion and turn, for each joint's six components

    @property
    def by_joint(self) -> Floats:
        """(N, 6, n) the same for each joint's position, which is its last component."""
        return self.slopes[..., -1]


class Chain:
    """From the base outwards."""

    def __init__(self, robot: Robot, link: int) -> None:
        self.robot, self.link = robot, link
        self.indices = robot.joints_above(link)[::-1]
        self.joints = [robot.joints[index] for index in self.indices]
        self.names = [joint.name for joint in self.joints]
        self.motions = [placement_motions(joint) for joint in self.joints]
        self.slides = np.array([[motion.prismatic for motion in motions.values()] for motions in self.motions])
        at_zero = link_poses(robot, np.zeros(len(robot.joints)))[[*(joint.link for joint in self.joints), link]]
        self._to_parent = np.linalg.inv([np.eye(4), *at_zero[:-1]]) @ at_zero
        limits = np.array([robot.dynamics.lower, robot.dynamics.upper])[:, self.indices]
        either_way = np.where(self.slides[:, -1], _UNLIMITED_TRAVEL, np.pi)
        self.lower, self.upper = np.where(np.isfinite(limits), limits, [-either_way, either_way])

    def __len__(self) -> int:
        return len(self.joints)

    @cached_property
    def reach(self) -> float:
        """In m: the lengths of the links, and the travel of any sliding joints."""
        lengths = np.linalg.norm(self._to_parent[1:, :3, 3], axis=1).sum()
        return max(float(lengths + (self.upper - self.lower) @ self.slides[:, -1]), 0.05)

    @cached_property
    def spread_poses(self) -> Floats:
        """(M, n) positions from all over the joints' ranges, the same every time."""
        return np.random.default_rng(0).uniform(self.lower, self.upper, (_SPREAD_POSES, len(self)))

    def placed(self, placements: Floats) -> Placed:
        """For values (n, 6) in m and rad."""
        to_parent, (axes, anchors) = self._to_parent.copy(), np.zeros((2, len(self), 6, 3))
        for joint, motions in enumerate(self.motions):
            for component, motion in enumerate(motions.values()):
                rotation, origin = to_parent[joint, :3, :3], to_parent[joint, :3, 3]
                axes[joint, component] = rotation @ motion.axis
                anchors[joint, component] = origin + rotation @ motion.anchor
                if placements[joint, component]:
                    to_parent[joint] = to_parent[joint] @ joint_motion(motion, placements[joint, component])
        return Placed(to_parent, axes, anchors)

    def at(self, placed: Placed, position: Floats, tip: Floats) -> Kinematics:
        """For true joint positions (N, n), and a tip (3,) or (N, 3) in the link's frame."""
        poses = [np.broadcast_to(np.eye(4), (len(position), 4, 4))]
        for index, joint in enumerate(self.joints):
            poses.append(poses[-1] @ placed.to_parent[index] @ joint_motion(joint, position[:, index]))
        link = poses.pop() @ placed.to_parent[-1]
        point = link[:, :3, 3] + (link[:, :3, :3] @ tip[..., None])[..., 0]
        before = np.stack(poses, axis=1)
        to_world = np.swapaxes(before[..., :3, :3], -1, -2)
        axes, anchors = placed.axes @ to_world, placed.anchors @ to_world + before[..., None, :3, 3]
        slides = self.slides[..., None]
        moves = np.where(slides, axes, np.cross(axes, point[:, None, None] - anchors))
        slopes = np.concatenate([moves, axes * ~slides], axis=-1)
        return Kinematics(link[:, :3, :3], point, np.moveaxis(slopes, -1, 1))

    def load(self, position: Floats) -> Floats:
        """(N, n) how hard gravity pulls each joint forwards, as a share of the most that it does in any pose."""
        return -self._holding_effort(position) / self._most_effort

    @cached_property
    def _most_effort(self) -> Floats:
        most = np.abs(self._holding_effort(self.spread_poses)).max(axis=0)
        return np.where(most > _NO_LOAD * most.max(), most, np.inf)

    def _holding_effort(self, position: Floats) -> Floats:
        """A model with no inertials gets the same mass at each joint and at the measured link."""
        dynamics, links = self.robot.dynamics, [joint.link for joint in self.joints]
        if dynamics.mass[links].max() <= FRAME_MASS:
            weighed = np.isin(np.arange(len(dynamics.mass)), [*links, self.link])
            dynamics = replace(dynamics, mass=weighed.astype(float))
        whole = np.zeros((len(position), len(self.robot.joints)))
        whole[:, self.indices] = position
        return gravity_effort(self.robot, dynamics, whole)[:, self.indices]

"""The n joints that move one link, as a chain whose placements can be changed."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.placement import placement_motions
from sysid_pipeline.model.rigid_body import gravity_effort, link_poses
from sysid_pipeline.model.robot import FRAME_MASS, Joint, Robot
from sysid_pipeline.model.rotations import skew
from sysid_pipeline.support.arrays import Floats, Mask

_SPREAD_POSES = 200
_UNLIMITED_TRAVEL = 0.5  # m each way, of a sliding joint with no limits
_NO_LOAD = 1e-3  # of the largest joint's: an upright axis carries no weight


class Placed(NamedTuple):
    """A chain's fixed transforms, for one set of placements."""

    to_parent: Floats  # (n + 1, 4, 4) from each joint's link at zero to the one before, and last from the measured link
    twists: Floats  # (n, 6, 4, 4) of each placement's motions, in the frame of the joint before


class Kinematics(NamedTuple):
    """At N poses, in the world's frame."""

    placed: Placed
    frames: Floats  # (N, n, 4, 4) of what each joint is mounted on
    rotation: Floats  # (N, 3, 3) of the link
    point: Floats  # (N, 3) m, of the tip

    def slopes(self, components: slice = slice(None)) -> Floats:
        """(N, 6, n, components) the tip's motion and turn, for each component of each joint's placement."""
        twists, to_world = self.placed.twists[:, components], self.frames[..., :3, :3]
        tip = np.einsum("pjab,pja->jpb", to_world, self.point[:, None] - self.frames[..., :3, 3])
        moves = twists[..., :3, :3] @ np.swapaxes(tip, 1, 2)[:, None] + twists[..., :3, 3:]  # (n, components, 3, N)
        turns = twists[..., [2, 0, 1], [1, 2, 0]]
        both = [to_world @ moves.transpose(3, 0, 2, 1), to_world @ np.swapaxes(turns, 1, 2)]
        return np.swapaxes(np.concatenate(both, axis=2), 1, 2)

    def by_joint(self) -> Floats:
        """(N, 6, n) the same for each joint's position, which is its last component."""
        return self.slopes(slice(-1, None))[..., 0]


def _twist(motion: Joint) -> Floats:
    """(4, 4) the slope of `joint_motion` at zero."""
    twist = np.zeros((4, 4))
    if not motion.prismatic:
        twist[:3, :3] = skew(motion.axis)
    twist[:3, 3] = motion.axis if motion.prismatic else -twist[:3, :3] @ motion.anchor
    return twist


def _moved(twists: Floats, slides: Mask, amounts: Floats) -> Floats:
    """`joint_motion` (..., 4, 4) for many joints at once."""
    first, second = np.where(slides, amounts, np.sin(amounts)), 1 - np.cos(amounts)
    return np.eye(4) + first[..., None, None] * twists + second[..., None, None] * (twists @ twists)


class Chain:
    """From the base outwards."""

    def __init__(self, robot: Robot, link: int) -> None:
        self.robot, self.link = robot, link
        self.indices = robot.joints_above(link)[::-1]
        self.joints = [robot.joints[index] for index in self.indices]
        self.names = [joint.name for joint in self.joints]
        self.motions = [placement_motions(joint) for joint in self.joints]
        self.slides = np.array([[motion.prismatic for motion in motions.values()] for motions in self.motions])
        self._twists = np.array([[*map(_twist, motions.values())] for motions in self.motions])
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
        frames = [self._to_parent[:-1]]
        for motions in np.swapaxes(_moved(self._twists, self.slides, placements), 0, 1):
            frames.append(frames[-1] @ motions)
        before = np.stack(frames[:-1], axis=1)
        return Placed(np.concatenate([frames[-1], self._to_parent[-1:]]), before @ self._twists @ np.linalg.inv(before))

    def at(self, placed: Placed, position: Floats, tip: Floats) -> Kinematics:
        """For true joint positions (N, n), and a tip (3,) or (N, 3) in the link's frame."""
        steps = placed.to_parent[:-1] @ _moved(self._twists[:, -1], self.slides[:, -1], position)
        frames = np.empty((len(position), len(self) + 1, 4, 4))
        frames[:, 0] = np.eye(4)
        for joint in range(len(self)):
            frames[:, joint + 1] = frames[:, joint] @ steps[:, joint]
        link = frames[:, -1] @ placed.to_parent[-1]
        point = link[:, :3, 3] + (link[:, :3, :3] @ tip[..., None])[..., 0]
        return Kinematics(placed, frames[:, :-1], link[:, :3, :3], point)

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

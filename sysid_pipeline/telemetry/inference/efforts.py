"""Which group is the effort: the one that follows the links' inverse dynamics, or the tracking error."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sysid_pipeline.model.newton_euler import rigid_effort
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.telemetry.inference.groups import Group
from sysid_pipeline.telemetry.inference.roles import NAME, Partner, distinct, name_score, orders
from sysid_pipeline.telemetry.inference.sample import SPAN, Sample
from sysid_pipeline.telemetry.mapping import JointFacts

_EXPLAINED = 0.75  # of its variance, for a group whose name does not say that it is an effort
_KINEMATIC = 0.98  # of its variance, explained by the motion alone
_QUIET = 0.2  # of a rival's noise; a sensor has noise, and a computed signal has none
_MOST_ROWS = 2000


class Balance:
    """The terms that a joint's effort is made of, averaged over short windows. Arrays have a row for each window."""

    def __init__(
        self,
        sample: Sample,
        position: Group,
        command: Partner | None,
        in_radians: tuple[float, float],
        joints: Sequence[str | None],
        robot: Robot | None,
    ) -> None:
        """`in_radians` is the positions' scale and offset, and `joints` has the robot's joint for each column."""
        half = SPAN // 2
        triangle = np.convolve(np.ones(half), np.ones(half)) / half**2
        self._sample, self._every = sample, len(sample.values) // _MOST_ROWS + 1
        self._mean = self._filtered(np.pad(triangle, 1))
        slope = self._filtered(np.convolve(triangle, [0.5, 0.0, -0.5]))
        curvature = self._filtered(np.convolve(triangle, [1.0, -2.0, 1.0]))
        self.places = sample.places(position.columns)
        motion = in_radians[0] * np.array([values[:, self.places] for values in (self._mean, slope, curvature)])
        motion[0] += in_radians[1]
        self._kinematic, self._terms = [], []
        links = _link_efforts(motion, joints, robot)
        for column, place in enumerate(self.places):
            angle, speed, acceleration = motion[:, :, column]
            kinematic = [[angle, speed], [acceleration]]
            terms = [speed, np.sign(speed), acceleration, *links[:, :, column]]
            sent = command.order[column] if command else None
            if command and sent is not None:
                goal = sample.columns[command.group.columns[sent]]
                kinematic += [[slope[:, goal]], [curvature[:, goal]], [self._mean[:, goal], slope[:, goal]]]
                terms.append(self._mean[:, goal] - self._mean[:, place])
                kinematic.append(terms[-1:])
            self._kinematic.append(kinematic)
            self._terms.append(terms)

    def _filtered(self, kernel: Floats) -> Floats:
        windows = (
            np.lib.stride_tricks.sliding_window_view(block.values, len(kernel), axis=0) for block in self._sample.blocks
        )
        parts = [window[:: self._every] @ kernel[::-1] for window in windows]
        return np.vstack([np.zeros((0, len(self._sample.columns))), *parts])

    def shares(self, partner: Partner) -> tuple[float, float]:
        """Of a group's variance, on the joints that move: that explained as an effort, and by the motion alone."""
        found = []
        for column, place in enumerate(partner.order):
            if place is not None and self._sample.varies[self.places[column]]:
                target = self._mean[:, self._sample.columns[partner.group.columns[place]]]
                alone = max(_explained(target, terms) for terms in self._kinematic[column])
                found.append((_explained(target, self._terms[column]), alone))
        return (
            (float(np.mean([pair[0] for pair in found])), float(np.median([pair[1] for pair in found])))
            if found
            else (0.0, 0.0)
        )


def _link_efforts(motion: Floats, joints: Sequence[str | None], robot: Robot | None) -> Floats:
    """(2, N, columns) the links' inertia and their weight, apart, so that the time's unit does not matter."""
    if robot is None or not motion.shape[1]:
        return np.array([np.sin(motion[0]), np.cos(motion[0])])
    columns = [column for column, joint in enumerate(joints) if joint in robot.joint_names]
    places = [robot.joint_names.index(str(joints[column])) for column in columns]
    whole = np.zeros((*motion.shape[:2], len(robot.joints)))
    whole[..., places] = motion[..., columns]
    inertial, weight = rigid_effort(robot, robot.dynamics, whole)
    found = np.zeros((2, *motion.shape[1:]))
    found[..., columns] = np.array([inertial, np.tensordot(robot.gravity, weight, 1)])[..., places]
    return found


def _explained(target: Floats, terms: Sequence[Floats]) -> float:
    if not np.ptp(target) > 1e-9 * np.abs(target).max():
        return 0.0
    matrix = np.column_stack(terms)
    matrix, target = matrix - matrix.mean(axis=0), target - target.mean()
    matrix /= np.maximum(np.linalg.norm(matrix, axis=0), 1e-300)
    left = target - matrix @ np.linalg.lstsq(matrix, target, rcond=1e-8)[0]
    return float(1 - left @ left / (target @ target))


def efforts(
    position: Group, groups: Sequence[Group], sample: Sample, joints: Sequence[str], balance: Balance
) -> list[Partner]:
    """The groups that could be the effort, the likeliest first. Each one's `evidence` is its explained share."""
    found = []
    for group in groups:
        named = name_score(group, "effort")
        for order in orders(position, group, joints)[:1] if named >= 0 else ():
            share, kinematic = balance.shares(Partner(group, order))
            if named > 0 or (share >= _EXPLAINED and kinematic < _KINEMATIC):
                found.append(Partner(group, order, share, named > 0, share + named - 3 * group.doubt))
    found = distinct(found)
    return distinct(
        [replace(partner, score=partner.score - NAME * is_noiseless(partner, found, sample)) for partner in found]
    )


def is_noiseless(partner: Partner, rivals: Sequence[Partner], sample: Sample) -> bool:
    """Whether it is far smoother than a rival, as a model's torque or a planned one is."""

    def roughness(found: Partner) -> float:
        places = sample.places(found.group.columns)
        return float(np.median(sample.noise[places] / np.maximum(sample.spread[places], 1e-300)))

    return roughness(partner) < _QUIET * max(map(roughness, rivals))


def why_not_torque(group: Group, sample: Sample, robot: Sequence[JointFacts]) -> str | None:
    """Servos often log an unsigned load, or a raw register, under the name of a torque."""
    values = sample.values[:, sample.places(group.columns)]
    limits = [joint.effort_limit for joint in robot if np.isfinite(joint.effort_limit)]
    if not len(values):
        return None
    if not values.any():
        return "it is all zeros"
    if values.min() >= 0:
        return "it is never negative"
    return "it far exceeds the robot's effort limits" if limits and np.abs(values).max() > 3 * max(limits) else None

"""A slow way from wherever the robot is to a motion's start, which is clear in simulation."""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np

from sysid_pipeline.assets.formats import ReadOptions, load_robot
from sysid_pipeline.model.motions import smooth_step
from sysid_pipeline.operations.excitation.collisions import Clearance, Surroundings
from sysid_pipeline.operations.motion_files import MODEL
from sysid_pipeline.support.arrays import Floats, Json

SPEED = 0.3  # rad/s at most; a tenth of that in m/s
_PEAK = 1.875  # of a smooth step's speed, over its mean
_LEAST_SECONDS = 1.0
_ORDERS = 60  # in which to move the joints one at a time


class WayFinder:
    """For the motion in a folder, whose `rows` (T, n) are its targets. It is made before the robot is connected."""

    def __init__(self, folder: Path, plan: Json, rows: Floats) -> None:
        self.plan, self.rows, self.robot = plan, rows, load_robot(folder / MODEL, ReadOptions(shapes=True))
        self.moved = [self.robot.joint_names.index(name) for name in plan["joints"]]
        self.start = np.array([plan["held"][name] for name in self.robot.joint_names])
        self.speeds = SPEED * np.array([0.1 if joint.prismatic else 1.0 for joint in self.robot.joints])
        self.speeds[self.moved] = np.minimum(self.speeds[self.moved], plan["limits"]["velocity"])
        surroundings = Surroundings(plan["floor"], Path(plan["scene"]) if plan["scene"] else None, tuple(plan["up"]))
        self.clearance = Clearance(self.robot, self.start, surroundings, plan.get("following", ()))

    def __call__(self, pose: Mapping[str, float]) -> list[list[float]] | str:
        """The moved joints' commands at the plan's rate, or why there are none. The other joints stay as they are."""
        here = np.array([pose.get(name, usual) for name, usual in zip(self.robot.joint_names, self.start)])
        there = here.copy()
        there[self.moved] = self.start[self.moved]
        motion = np.tile(there, (len(self.rows), 1))
        motion[:, self.moved] = self.rows
        # The joints that are not moved are never quite where the design had them, which may use half of its margin.
        misplaced = np.abs(there - self.start)
        if misplaced.max() > SPEED / 2 or (misplaced.any() and self.clearance.first_contact(motion, share=0.5)):
            name = self.robot.joint_names[int(misplaced.argmax())]
            return f"the motion was checked with {name} at {self.plan['held'][name]:.2f}. Put it there, and start again"
        first = None
        for stops in self._ways(here, there):
            poses = np.vstack([self._stroke(one, other) for one, other in pairwise(stops)])
            if (pair := self.clearance.first_contact(poses, leaving=True)) is None:
                return poses[:, self.moved].tolist()
            first = first or pair
        assert first is not None
        return f"on its way to the start, {first[0]} would meet {first[1]}. Bring the robot nearer to the start pose"

    def _ways(self, here: Floats, there: Floats) -> Iterator[list[Floats]]:
        """Straight; then with some of the joints going first."""
        yield [here, there]
        random = np.random.default_rng(0)
        for _ in range(_ORDERS):
            turns = random.integers(3, size=len(here))
            yield [here, np.where(turns < 1, there, here), np.where(turns < 2, there, here), there]

    def _stroke(self, one: Floats, other: Floats) -> Floats:
        seconds = max(_PEAK * float((np.abs(other - one) / self.speeds).max()), _LEAST_SECONDS)
        return one + np.outer(smooth_step(np.linspace(0, 1, math.ceil(seconds * self.plan["rate"]) + 1)), other - one)

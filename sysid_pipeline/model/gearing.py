"""A constant matrix between joints and motors, as in a differential, a coupled wrist or a parallelogram."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Floats, Mask

Rows = Mapping[str, Mapping[str, float]]  # by the joint that a motor is named after: each joint's share of its angle


class Gearing:
    """motor angles = matrix @ joint angles, for n joints. Efforts map back by the transpose.

    Arrays are (..., n). A missing value spoils only the results that depend on it.
    """

    def __init__(self, rows: Rows, joints: Sequence[str]) -> None:
        self.geared: Mask = np.array([bool(rows.get(name)) for name in joints], dtype=bool)
        self.matrix: Floats = np.eye(len(joints))
        for index in np.flatnonzero(self.geared).tolist():
            self.matrix[index] = [rows[joints[index]].get(name, 0.0) for name in joints]
        self.is_direct = not self.geared.any()

    @classmethod
    def of_drives(cls, robot: Robot, joints: Sequence[str]) -> "Gearing":
        """To the angles on which the position loops act."""
        return cls({joint.name: joint.tendon for joint in robot.joints}, joints)

    @classmethod
    def of_motors(cls, robot: Robot, joints: Sequence[str]) -> "Gearing":
        """To the angles at which friction and the rotors' inertia act."""
        return cls({joint.name: joint.motor for joint in robot.joints}, joints)

    @cached_property
    def inverse(self) -> Floats:
        """(n, n) from motor angles to joint angles."""
        return self.matrix if self.is_direct else np.round(np.linalg.pinv(self.matrix), 14)

    @property
    def ratio(self) -> Floats:
        """(n,) the most that each motor turns for a unit turn of one joint."""
        return np.abs(self.matrix).max(axis=1)

    def _times(self, matrix: Floats, values: Floats) -> Floats:
        if self.is_direct:
            return values
        missing = np.isnan(values)
        return np.where(missing @ (matrix != 0).T, np.nan, np.where(missing, 0.0, values) @ matrix.T)

    def motor_motion(self, motion: Floats) -> Floats:
        """The motors' angles, speeds or accelerations, from the joints'."""
        return self._times(self.matrix, motion)

    def joint_motion(self, motion: Floats) -> Floats:
        """The reverse."""
        return self._times(self.inverse, motion)

    def joint_effort(self, effort: Floats) -> Floats:
        """The efforts at the joints, from the motors'."""
        return self._times(self.matrix.T, effort)

    def motor_effort(self, effort: Floats) -> Floats:
        """The reverse."""
        return self._times(self.inverse.T, effort)

    def at_joints(self, per_motor: Floats) -> Floats:
        """(n, n) the joints' matrix for an inertia, a damping or a stiffness (n,) of each motor."""
        return self.matrix.T * per_motor @ self.matrix

    def on_every_motor(self, holds: Mask) -> Mask:
        """For each joint, whether something holds on all the motors that turn with it."""
        return holds if self.is_direct else ~(~holds @ (self.matrix != 0))

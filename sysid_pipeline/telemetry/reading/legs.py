"""What a log's legs show of the ground: the force that they push with, and whether the base's tilt follows them."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.rigid_body import link_poses, point_jacobian
from sysid_pipeline.model.rotations import from_quaternion
from sysid_pipeline.model.touchers import chain_ends
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.telemetry.reading.evidence import Evidence

_WINDOWS = 300
_LEAST_TILT = 0.005  # rad by which the legs must tilt the feet, for the IMU to show whether the base makes up for it


class _Leg(NamedTuple):
    places: list[int]  # its joints in the robot
    columns: list[int]  # and in the log
    link: int
    foot: Floats  # (3,) in that link


class Push(NamedTuple):
    """How hard the legs push down, as a share of the robot's weight; and the share of their effort that this takes."""

    weights: float
    explained: float
    is_measured: bool  # if not, the efforts' unit is unknown, and only the sign of `weights` means anything


def is_oriented(recording: Recording) -> bool:
    """Whether the log says how the base is turned."""
    return not set(recording.channels).isdisjoint(("base_orientation", "base_pose"))


class Legs:
    """Any limbs, if two or more have two or more joints that move. Arrays have a row for each of T sampled windows."""

    def __init__(self, evidence: Evidence) -> None:
        assert evidence.setting.robot is not None
        self._evidence, self._robot = evidence, evidence.setting.robot
        columns = {int(evidence.places[joint]): joint for joint in evidence.servos}
        legs = {}
        for _, link, foot in chain_ends(self._robot) if len(columns) >= 4 and self._robot.gravity.any() else ():
            places = [int(place) for place in self._robot.joints_above(link) if place in columns]
            if len(places) >= 2:
                legs[tuple(places)] = _Leg(places, [columns[place] for place in places], link, foot)
        self._legs = [leg for leg in legs.values() if not any(set(leg.places) < set(other) for other in legs)]
        rows = np.flatnonzero(evidence.powered[:, evidence.servos].all(axis=1))
        self._rows = rows[:: len(rows) // _WINDOWS + 1]

    def __bool__(self) -> bool:
        return len(self._legs) >= 2 and len(self._rows) > 0

    @cached_property
    def _poses(self) -> Floats:
        return link_poses(self._robot, self._evidence.of_the_robot(self._evidence.motion[:, self._rows])[0])

    @cached_property
    def _feet(self) -> Floats:
        """(T, legs, 3) with the base where the model has it."""
        return np.stack([(self._poses[:, leg.link] @ [*leg.foot, 1])[:, :3] for leg in self._legs], axis=1)

    @property
    def _up(self) -> Floats:
        return -self._robot.gravity / np.linalg.norm(self._robot.gravity)

    def _efforts(self) -> tuple[Floats, bool]:
        """(T, J), and whether they are in N m."""
        evidence, joints = self._evidence, self._evidence.servos
        is_logged = all(evidence.logs("effort", joint) for joint in joints)
        if is_logged and evidence.recording.effort_meaning != "current":
            return evidence.mean("effort")[self._rows], True
        gains = np.full((2, len(evidence.names)), np.nan)
        gains[:, joints] = [
            [evidence.stated_gain(name, joint) for joint in joints] for name in ("stiffness", "damping")
        ]
        if np.isfinite(gains[0, joints]).all():
            return (gains[0] * evidence.error - np.nan_to_num(gains[1]) * evidence.motion[1])[self._rows], True
        return (evidence.mean("effort") if is_logged else evidence.error)[self._rows], False

    @cached_property
    def push(self) -> Push:
        """From the steady forces on the feet that would explain the drives' efforts."""
        efforts, is_measured = self._efforts()
        if is_measured:
            efforts = efforts - self._evidence.rigid.under(self._robot.gravity)[self._rows]
        total = explained = power = 0.0
        for number, leg in enumerate(self._legs):
            jacobian = point_jacobian(self._robot, self._poses, leg.link, self._feet[:, number])[:, leg.places]
            target = -np.nan_to_num(efforts[:, leg.columns]).ravel()
            force = np.linalg.lstsq(jacobian.reshape(-1, 3), target, rcond=0.02)[0]
            total += float(force @ self._up)
            explained += ((jacobian @ force) ** 2).sum()
            power += float(target @ target)
        weight = self._robot.dynamics.mass.sum() * np.linalg.norm(self._robot.gravity)
        return Push(float(total / weight), float(explained / max(power, 1e-300)), is_measured)

    @cached_property
    def logged_up(self) -> Floats | None:
        """(T, 3) which way is up in the frame that the log takes for the base's. None if it does not say."""
        recording = self._evidence.recording
        signal = recording.channels.get("base_orientation") or recording.channels.get("base_pose")
        if signal is None:
            return None
        quaternions = signal.interpolated_at(self._evidence.windows.time[self._rows])[:, -4:]
        if not np.isfinite(quaternions).all():
            return None
        return from_quaternion(quaternions[:, [3, 0, 1, 2]])[:, 2]

    def is_upright(self, up: Floats) -> bool:
        """Whether the base is roughly as the model has it, if `up` (T, 3) is up in the base's frame."""
        return bool(self._up @ self._poses[0, 0, :3, :3] @ up.mean(axis=0) > 0.7)

    def unevenness(self, up: Floats) -> Floats:
        """(3,) rad by which the ground would seem to rock under all the feet, under the lowest two, and under a sole.

        `up` (T, 3) is in the base's frame. On the ground, one of the three is near zero.
        """
        up = up @ self._poses[0, 0, :3, :3].T
        heights = np.einsum("tlk,tk->tl", self._feet, up)
        span = np.linalg.norm(self._feet - self._feet.mean(axis=1, keepdims=True), axis=2).mean()
        of_all = (heights - heights.mean(axis=1, keepdims=True)).std(axis=0).mean() / span
        of_two = np.diff(np.sort(heights)[:, :2]).mean() / span / 2
        soles = np.stack([np.einsum("tik,ti->tk", self._poses[:, leg.link, :3, :3], up) for leg in self._legs], axis=1)
        lowest = np.argmin(heights, axis=1)
        leans = [soles[lowest == leg, leg] - soles[lowest == leg, leg].mean(axis=0) for leg in np.unique(lowest)]
        return np.array([of_all, of_two, np.linalg.norm(np.vstack(leans), axis=1).mean()])

    def tilt_ratio(self, up: Floats) -> float:
        """That unevenness, over the same for a base that never tilts. Far below 1, the tilt follows the legs."""
        steady = self.unevenness(np.tile(up.mean(axis=0), (len(up), 1)))
        return float(((self.unevenness(up) + _LEAST_TILT / 2) / (steady + _LEAST_TILT / 2)).min())

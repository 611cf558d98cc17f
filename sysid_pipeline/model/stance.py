"""Where a standing robot's base is and how it moves: from the log's base channel, corrected by the planted feet.

A base that is a millimetre out would kick the replay at each restart. The legs' encoders place it far better than
an IMU or motion capture does, wherever the feet are down.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.free_base import BASE_JOINTS, freed, with_base
from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.rigid_body import link_poses, point_jacobian, robot_size
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.rotations import from_quaternion
from sysid_pipeline.model.scene import scene_value
from sysid_pipeline.model.smoothing import smooth_columns
from sysid_pipeline.model.touchers import NEAR, lowest_points
from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.support.errors import InputError

_LEVELLED = [2, 4, 5]  # height, pitch and roll
# Shares of the robot's size: how high a foot may seem to be and still be down, before and after the sensor's steady
# error is known.
_MAYBE_DOWN, _DOWN = 0.02, 0.002
_SENSOR_WEIGHT, _GYROSCOPE_WEIGHT = 0.3, 10.0  # beside a foot's
_USUAL_TILT = 0.1  # rad, by which a sensor may be steadily off
_SETTLED = 0.04  # s after a foot lands, and before it lifts
_INSTANT = 1e-3  # s, for differences


class Stance(NamedTuple):
    """At T instants, for the K touchers and the 6 + J joints of `robot`."""

    robot: Robot  # with its base freed
    motion: Floats  # (3, T, 6 + J) position, velocity and acceleration
    heights: Floats  # (T, K) m above the ground
    planted: Mask  # (T, K)
    jacobians: Floats  # (T, K, 6 + J, 3) of each one's lowest point


def _logged_base(data: Recording, at: Floats) -> Floats:
    """(3, T, 6), with NaN for a position that is not logged."""
    signal = data.channels.get("base_pose") or data.channels["base_orientation"]
    signal = signal.rows(np.isfinite(signal.values).all(axis=1))
    turn = from_quaternion(signal.values[:, [-1, -4, -3, -2]])
    yaw, roll = np.arctan2(turn[:, 1, 0], turn[:, 0, 0]), np.arctan2(turn[:, 2, 1], turn[:, 2, 2])
    angles = np.unwrap(np.column_stack([yaw, -np.arcsin(np.clip(turn[:, 2, 0], -1, 1)), roll]), axis=0)
    position = signal.values[:, :3] if "base_pose" in data.channels else np.nan * angles
    motion = smooth_columns(signal.time, np.hstack([position, angles]), at)
    if (gyroscope := data.channels.get("base_angular_velocity")) is not None:
        (about_x, about_y, about_z), (pitch, roll) = gyroscope.interpolated_at(at).T, motion[0, :, 4:].T
        yawing = (about_y * np.sin(roll) + about_z * np.cos(roll)) / np.cos(pitch)
        rates = [yawing, about_y * np.cos(roll) - about_z * np.sin(roll), about_x + yawing * np.sin(pitch)]
        motion[1, :, 3:] = np.column_stack(rates)
    return motion


class _Feet:
    """The touchers of a `freed` robot whose own joints are at positions (T, 6 + J). Its base may then be anywhere."""

    def __init__(self, robot: Robot, position: Floats) -> None:
        self.robot, self._tips = robot, scene_value(robot.dynamics, "tip")
        self._base = replace(robot, links=robot.links[:BASE_JOINTS], joints=robot.joints[:BASE_JOINTS])
        self._on_base = link_poses(robot, with_base(position[:, BASE_JOINTS:]))

    def _lowest(self, position: Floats) -> tuple[Floats, Floats]:
        poses = link_poses(self._base, position)
        rotation, origin = poses[:, -1, :3, :3], poses[:, -1, None, :3, 3]
        points = lowest_points(self.robot.touching, self._on_base, rotation[:, 2], self._tips)
        return poses, points @ np.swapaxes(rotation, 1, 2) + origin

    def heights(self, position: Floats) -> tuple[Floats, Floats]:
        """Those (T, K) of the lowest points, and their slopes (T, K, 3) by the base's height, pitch and roll."""
        poses, points = self._lowest(position)
        arms = points - poses[:, -1, None, :3, 3]
        pitching, rolling = poses[:, -2, None, :3, 1], poses[:, -1, None, :3, 0]
        turned = [axis[..., 0] * arms[..., 1] - axis[..., 1] * arms[..., 0] for axis in (pitching, rolling)]
        return points[..., 2], np.stack([np.ones(points.shape[:2]), *turned], axis=2)

    def points(self, position: Floats) -> tuple[Floats, Floats]:
        """The lowest points (T, K, 3), and their Jacobians (T, K, 6 + J, 3)."""
        poses, points = self._lowest(position)
        poses = np.concatenate([poses, poses[:, -1:] @ self._on_base[:, BASE_JOINTS:]], axis=1)
        links = np.array([toucher.link for toucher in self.robot.touching])
        jacobians = np.empty((len(links), len(position), len(self.robot.joints), 3))
        for link in np.unique(links):
            jacobians[links == link] = point_jacobian(self.robot, poses, link, points.swapaxes(0, 1)[links == link])
        return points, jacobians.swapaxes(0, 1)


def _correction(slopes: Floats, errors: Floats, weights: Floats) -> Floats:
    """(T, C) the change that best cancels errors (T, R), given slopes (T, R, C) and the sensor's weights (C,)."""
    normal = np.swapaxes(slopes, 1, 2) @ slopes + np.diag(weights**2 + 1e-12)
    return -np.linalg.solve(normal, np.einsum("trc,tr->tc", slopes, errors)[..., None])[..., 0]


def _levelled(feet: _Feet, position: Floats, within: float, size: float, flies: bool) -> tuple[Floats, Mask]:
    """The change (T, 3) of height, pitch and roll that puts the planted feet on the ground, and which those are."""
    heights, slopes = feet.heights(position)
    lowest = heights.min(axis=1, keepdims=True)
    planted = (heights < lowest + within * size) & ~(flies & (lowest > within * size))
    return _correction(slopes * planted[..., None], heights, _SENSOR_WEIGHT * size * np.array([0, 1, 1])), planted


def _steady_tilt(feet: _Feet, position: Floats, within: float) -> Floats:
    """(2,) the one change of pitch and roll that best levels the feet that are down together, at all instants."""
    heights, slopes = feet.heights(position)
    planted = (heights < heights.min(axis=1, keepdims=True) + within)[..., None]
    terms = np.concatenate([slopes[..., 1:], heights[..., None]], axis=2) * planted
    apart = (terms - terms.sum(axis=1, keepdims=True) / planted.sum(axis=1, keepdims=True))[planted[..., 0]]
    return _correction(apart[None, :, :2], apart[None, :, 2], np.full(2, within / _USUAL_TILT))[0]


def _on_the_ground(robot: Robot, data: Recording, joint_motion: Floats, at: Floats) -> tuple[_Feet, Floats, Mask]:
    """`Stance.motion` with the base's height and tilt corrected, and which touchers are planted."""
    size, placed = robot_size(robot), "base_pose" in data.channels
    motion = np.concatenate([np.nan_to_num(_logged_base(data, at)), joint_motion], axis=2)
    motion[0, :, BASE_JOINTS:] -= robot.dynamics.encoder_bias
    feet = _Feet(freed(robot), motion[0])
    for within in np.geomspace(_MAYBE_DOWN, 2 * _DOWN, 3):
        motion[0][:, _LEVELLED[1:]] += _steady_tilt(feet, motion[0], within * size)
    change, _ = _levelled(feet, motion[0], 2 * _DOWN, size, flies=False)
    if placed and abs(steady := float(np.median(change[:, 0]))) > NEAR * size:
        cause = f"by base_pose, the feet are {abs(steady):.2f} m {'below' if steady > 0 else 'above'} the ground"
        fix = "Give base_pose in metres above the ground, with z up, or map base_orientation alone."
        raise InputError(data.name, cause, f"{fix} If the robot hangs, set recordings.{data.name}.base=fixed.")
    motion[0, :, 2] += np.median(change[:, 0])
    change, planted = _levelled(feet, motion[0], _DOWN, size, flies=placed)
    motion[0][:, _LEVELLED] += change
    return feet, motion, planted


def heights_and_turns(robot: Robot, data: Recording, joint_motion: Floats, at: Floats) -> tuple[Floats, Floats]:
    """`Stance.heights`, and the links' rotations (T, L, 3, 3). They take far less time than the whole `stance`."""
    feet, motion, _ = _on_the_ground(robot, data, joint_motion, at)
    return feet.heights(motion[0])[0], link_poses(feet.robot, motion[0])[:, BASE_JOINTS:, :3, :3]


def stance(robot: Robot, data: Recording, joint_motion: Floats, at: Floats) -> Stance:
    """From the joints' motion (3, T, J), as their encoders read it, at times (T,)."""
    size, placed = robot_size(robot), "base_pose" in data.channels
    feet, motion, planted = _on_the_ground(robot, data, joint_motion, at)
    points, jacobians = feet.points(motion[0])
    if not placed:
        motion[0, :, :2] -= (points[..., :2] * planted[..., None]).sum(axis=1) / planted.sum(axis=1, keepdims=True)
    slopes = np.swapaxes(jacobians[:, :, :BASE_JOINTS] * planted[..., None, None], 2, 3).reshape(len(at), -1, 6)
    turning = _GYROSCOPE_WEIGHT if "base_angular_velocity" in data.channels else _SENSOR_WEIGHT
    weights = np.repeat([_SENSOR_WEIGHT * placed, turning * size], 3)
    speed = np.einsum("tkjc,tj->tkc", jacobians, motion[1])
    motion[1, :, :BASE_JOINTS] += _correction(slopes, speed.reshape(len(at), -1), weights)
    # A round foot rolls, so it is the velocity of whichever point is lowest that stays zero.
    moved = motion[0] + _INSTANT * motion[1]
    later = _Feet(feet.robot, moved).points(moved)[1]
    rate = np.einsum("tkjc,tj->tkc", later, motion[1] + _INSTANT * motion[2])
    rate = (rate - np.einsum("tkjc,tj->tkc", jacobians, motion[1])) / _INSTANT
    motion[2, :, :BASE_JOINTS] += _correction(slopes, rate.reshape(len(at), -1), weights)
    return Stance(feet.robot, motion, points[..., 2], planted, jacobians)


def restart_doubt(found: Stance, data: Recording, at: Floats) -> Floats:
    """(T,) m/s, how far off the base's speed may be, at the log's own times `at`.

    It is sure where several feet have been down for a while and agree, and where it changes as the accelerometer says.
    Just after an impact a foot is still sinking in, and in flight the feet say nothing.
    """
    planted, speed, period = found.planted, found.motion[1, :, :3], float(np.median(np.diff(at)))
    slips = np.linalg.norm(np.einsum("tkjc,tj->tkc", found.jacobians, found.motion[1]), axis=2)
    doubt = np.where(planted, slips + np.abs(found.heights) / _SETTLED, 0.0).max(axis=1)
    acceleration = np.zeros_like(speed)
    if (felt := data.channels.get("base_acceleration")) is not None:
        turns = link_poses(found.robot, found.motion[0])[:, BASE_JOINTS - 1, :3, :3]
        acceleration = np.einsum("tij,tj->ti", turns, felt.interpolated_at(at)) + found.robot.gravity
    surprise = np.diff(speed, axis=0) - np.diff(at)[:, None] * (acceleration[1:] + acceleration[:-1]) / 2
    rows, reach = np.arange(len(at)), max(round(_SETTLED / period), 1)
    drifted = np.vstack([np.zeros(3), np.cumsum(surprise, axis=0)])
    before, after = np.maximum(rows - reach, 0), np.minimum(rows + reach // 2 + reach % 2, len(at) - 1)
    doubt += sum(np.linalg.norm(drifted[other] - drifted, axis=1) for other in (before, after)) / 2
    steady = (planted & planted[before]).sum(axis=1)
    # One foot has no other to be checked against.
    return doubt + np.median(doubt) * (2 - np.minimum(steady, 2))

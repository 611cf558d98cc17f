"""Where a standing robot's base is and how it moves: from the log's base channel, corrected by the planted feet.

A base that is a millimetre out would kick the replay at each restart. The legs' encoders place it far better than
an IMU or motion capture does, wherever the feet are down.
"""

from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.free_base import BASE_JOINTS, freed
from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.rigid_body import link_poses, point_jacobian, robot_size
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.rotations import from_quaternion
from sysid_pipeline.model.scene import scene_value
from sysid_pipeline.model.smoothing import smooth_columns
from sysid_pipeline.model.touchers import NEAR, lowest_points
from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.support.errors import InputError

_UP = np.array([0.0, 0.0, 1.0])
_LEVELLED = [2, 4, 5]  # height, pitch and roll
# Shares of the robot's size: how high a foot may seem to be and still be down, before and after the sensor's steady
# error is known.
_MAYBE_DOWN, _DOWN = 0.02, 0.002
_SENSOR_WEIGHT = 0.3  # beside a foot's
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
    return smooth_columns(signal.time, np.hstack([position, angles]), at)


def _feet(robot: Robot, position: Floats) -> tuple[Floats, Floats]:
    """The touchers' lowest points (T, K, 3), and those points' Jacobians."""
    poses = link_poses(robot, position)
    points = lowest_points(robot.touching, poses, _UP, scene_value(robot.dynamics, "tip"))
    jacobians = [point_jacobian(robot, poses, each.link, points[:, index]) for index, each in enumerate(robot.touching)]
    return points, np.stack(jacobians, axis=1)


def _correction(slopes: Floats, errors: Floats, weights: Floats) -> Floats:
    """(T, C) the change that best cancels errors (T, R), given slopes (T, R, C) and the sensor's weights (C,)."""
    normal = np.swapaxes(slopes, 1, 2) @ slopes + np.diag(weights**2 + 1e-12)
    return -np.linalg.solve(normal, np.einsum("trc,tr->tc", slopes, errors)[..., None])[..., 0]


def _levelled(robot: Robot, position: Floats, within: float, size: float, flies: bool) -> tuple[Floats, Mask]:
    """The change (T, 3) of height, pitch and roll that puts the planted feet on the ground, and which those are."""
    points, jacobians = _feet(robot, position)
    lowest = points[..., 2].min(axis=1, keepdims=True)
    planted = (points[..., 2] < lowest + within * size) & ~(flies & (lowest > within * size))
    slopes = jacobians[:, :, _LEVELLED, 2] * planted[..., None]
    return _correction(slopes, points[..., 2], _SENSOR_WEIGHT * size * np.array([0, 1, 1])), planted


def stance(robot: Robot, data: Recording, joint_motion: Floats, at: Floats) -> Stance:
    """From the joints' motion (3, T, J), as their encoders read it, at times (T,)."""
    size, free, placed = robot_size(robot), freed(robot), "base_pose" in data.channels
    motion = np.concatenate([np.nan_to_num(_logged_base(data, at)), joint_motion], axis=2)
    motion[0, :, BASE_JOINTS:] -= robot.dynamics.encoder_bias
    change, _ = _levelled(free, motion[0], _MAYBE_DOWN, size, flies=False)
    if placed and abs(steady := float(np.median(change[:, 0]))) > NEAR * size:
        cause = f"by base_pose, the feet are {abs(steady):.2f} m {'below' if steady > 0 else 'above'} the ground"
        fix = "Give base_pose in metres above the ground, with z up, or map base_orientation alone."
        raise InputError(data.name, cause, f"{fix} If the robot hangs, set recordings.{data.name}.base=fixed.")
    motion[0][:, _LEVELLED] += np.median(change, axis=0)
    change, planted = _levelled(free, motion[0], _DOWN, size, flies=placed)
    motion[0][:, _LEVELLED] += change
    points, jacobians = _feet(free, motion[0])
    if not placed:
        motion[0, :, :2] -= (points[..., :2] * planted[..., None]).sum(axis=1) / planted.sum(axis=1, keepdims=True)
    slopes = np.swapaxes(jacobians[:, :, :BASE_JOINTS] * planted[..., None, None], 2, 3).reshape(len(at), -1, 6)
    weights = _SENSOR_WEIGHT * np.repeat([placed, size], 3)
    speed = np.einsum("tkjc,tj->tkc", jacobians, motion[1])
    motion[1, :, :BASE_JOINTS] += _correction(slopes, speed.reshape(len(at), -1), weights)
    # A round foot rolls, so it is the velocity of whichever point is lowest that stays zero.
    later = _feet(free, motion[0] + _INSTANT * motion[1])[1]
    rate = np.einsum("tkjc,tj->tkc", later, motion[1] + _INSTANT * motion[2])
    rate = (rate - np.einsum("tkjc,tj->tkc", jacobians, motion[1])) / _INSTANT
    motion[2, :, :BASE_JOINTS] += _correction(slopes, rate.reshape(len(at), -1), weights)
    return Stance(free, motion, points[..., 2], planted, jacobians)

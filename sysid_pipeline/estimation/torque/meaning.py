"""What a logged effort is, found by regression: the motor's torque, the link's, or a current, and with which sign.

Each joint's effort is regressed on the torque that the model's links need, and on the joint's own terms:

    effort = scale * links' torque + friction * direction + viscous * v + armature * a
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sysid_pipeline.engines.experiment import SLIDING
from sysid_pipeline.estimation.noise import EFFECTIVE_SAMPLES_PER_JOINT
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.gearing import Gearing
from sysid_pipeline.model.recording import EffortMeaning, Signal
from sysid_pipeline.model.rigid_body import inverse_dynamics
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Floats, Mask

_MOST_ROWS = 600  # of each chunk
_SURE = 4.0  # standard errors
_NOT_A_TORQUE = 3.0  # times the links' torque, or as much less; few models have their masses so wrong
_NO_GEAR = 0.1  # of the effort. In the public logs, friction is 0.06 of a link's torque, and over 0.4 of a motor's


class Balance(NamedTuple):
    """Of the robot's J joints, in the log's unit of effort. NaN where a joint has no effort, or does not move."""

    scale: Floats  # effort for each N m that the model's links need
    scale_error: Floats
    drag: Floats  # the mean effort in the direction of motion, beyond the links'
    drag_error: Floats
    size: Floats  # the effort's RMS

    @property
    def has_scale(self) -> Mask:
        """Where the links' weight or inertia shows."""
        return np.asarray(np.abs(self.scale) > _SURE * self.scale_error)

    @property
    def has_drag(self) -> Mask:
        """Where friction shows."""
        return np.asarray(np.abs(self.drag) > _SURE * self.drag_error)

    @property
    def usual_scale(self) -> float:
        """That of the most loaded joint that shows it, on which an unmodelled tool matters least; else 1."""
        if not self.has_scale.any():
            return 1.0
        return float(self.scale[np.argmax(np.where(self.has_scale, self.size, 0.0))])


def _signals(robot: Robot, chunk: Chunk) -> Floats:
    """(5, T, J) effort, the links' torque, direction, velocity and acceleration, all at the motors."""
    rows = np.flatnonzero(chunk.counted())[:: len(chunk.time) // _MOST_ROWS + 1]
    names = ("position", "velocity", "acceleration", "direction", "effort")
    logged = np.full((len(names), len(rows), len(robot.joints)), np.nan)
    columns = [robot.joint_names.index(name) for name in chunk.data.joints]
    logged[..., columns] = [chunk.data.channels[name].values[rows] for name in names]
    # With the source's links, a log reads the same before and after a fit.
    links = inverse_dynamics(robot, robot.source_dynamics, np.nan_to_num(logged[:3]))
    motors = Gearing.of_motors(robot, robot.joint_names)
    return np.array([*motors.motor_effort(np.array([logged[4], links])), logged[3], *motors.motor_motion(logged[1:3])])


def balance(robot: Robot, chunks: Sequence[Chunk]) -> Balance:
    """For smoothed chunks."""
    signals = np.concatenate([_signals(robot, chunk) for chunk in chunks], axis=1)
    found = np.full((len(Balance._fields), len(robot.joints)), np.nan)
    for joint in range(len(robot.joints)):
        rows = signals[:, np.isfinite(signals[0, :, joint]) & (np.abs(signals[2, :, joint]) > SLIDING), joint]
        if rows.shape[1] < EFFECTIVE_SAMPLES_PER_JOINT:
            continue
        effort, terms = rows[0], rows[1:].T
        lengths = np.linalg.norm(terms, axis=0) + 1e-9
        inverse = np.linalg.inv((terms / lengths).T @ (terms / lengths) + 1e-9 * np.eye(4)) / np.outer(lengths, lengths)
        weights = inverse @ terms.T @ effort
        left = max(np.sum((effort - terms @ weights) ** 2), 1e-6 * effort @ effort, 1e-300)
        covariance = inverse * left / EFFECTIVE_SAMPLES_PER_JOINT
        mean = np.array([0.0, 1.0, np.abs(terms[:, 2]).mean(), 0.0])
        errors = np.sqrt([covariance[0, 0], mean @ covariance @ mean])
        found[:, joint] = weights[0], errors[0], mean @ weights, errors[1], np.sqrt(np.mean(effort**2))
    return Balance(*found)


def meaning_of(found: Balance) -> EffortMeaning:
    """A torque is about as large as the links need. One that is measured beyond the gear shows no friction."""
    if not 1 / _NOT_A_TORQUE < abs(found.usual_scale) < _NOT_A_TORQUE:
        return "current"
    is_slight = np.nansum(np.abs(found.drag)) < _NO_GEAR * np.nansum(found.size)
    return "link" if is_slight and found.has_scale.any() else "motor"


def signs_of(found: Balance, meaning: EffortMeaning) -> Floats:
    """(J,) 1 or -1. Friction takes effort and never gives it, whichever way up the robot is, so that decides first."""
    sure = found.has_drag & (meaning != "link")
    usual = np.sign(found.drag[sure]).sum() or found.usual_scale
    return np.where(sure, np.sign(found.drag), np.sign(usual))


def as_meant(chunk: Chunk, robot: Robot, found: Balance) -> Chunk:
    """A smoothed chunk with its effort's sign corrected, and with the meaning that was found unless one is known."""
    assert chunk.smoothing is not None
    data = chunk.data
    found_meaning = None if data.meaning_is_known else meaning_of(found)
    meaning = found_meaning or data.effort_meaning
    if found_meaning == "link" and found.has_drag.any():
        meaning = "motor"  # a direct drive looks the same, so what friction there is must still be fitted
    signs = signs_of(found, meaning)[[robot.joint_names.index(name) for name in data.joints]]
    effort = Signal(chunk.time, data.channels["effort"].values * signs)
    data = replace(data, channels=data.channels | {"effort": effort, "effort_command": effort}, effort_meaning=meaning)
    return replace(chunk, data=data, smoothing=chunk.smoothing._replace(effort_sign=signs, found_meaning=found_meaning))


def first_current_scale(robot: Robot, chunks: Sequence[Chunk], like_motors: Sequence[Sequence[int]]) -> Floats:
    """(J,) current for each N m. A joint whose links show none takes its like motors', or else the other joints'."""
    found = balance(robot, chunks)
    known = found.has_scale & (found.scale > 0)
    scale = np.where(known, found.scale, np.median(found.scale[known]) if known.any() else 1.0)
    for joints in like_motors:
        shown = [joint for joint in joints if known[joint]]
        if shown:
            scale[joints] = np.average(scale[shown], weights=found.scale_error[shown] ** -2)
    return scale

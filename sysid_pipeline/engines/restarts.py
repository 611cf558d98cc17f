"""The measured states from which a replay starts."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from sysid_pipeline.actuator.transmissions.loops import Closed
from sysid_pipeline.engines.experiment import STENCIL, Restarts
from sysid_pipeline.engines.joint_roles import JointRoles
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.free_base import BASE_JOINTS
from sysid_pipeline.model.recording import Signal
from sysid_pipeline.model.rigid_body import robot_size
from sysid_pipeline.model.robot import Robot, Toucher
from sysid_pipeline.model.smoothing import noise_level, smooth_columns, spread_over
from sysid_pipeline.model.stance import Stance, heights_and_turns, restart_doubt, stance
from sysid_pipeline.model.touchers import near_a_plane
from sysid_pipeline.support.arrays import Floats, Ints

_GLANCE = 0.01  # s between the instants that a robot on the ground may restart from
_MOST_AT_ONCE, _MOST_GLANCES = 2000, 150
_NEAR_GROUND = 0.025  # of the robot's size; its planted feet show exactly where the ground is
# A fit prepares each chunk for many robots, and its smoothed states are the same for all.
_STATES: WeakKeyDictionary[Signal, dict[object, Floats]] = WeakKeyDictionary()


def _state_at(time: Floats, values: Floats, at: Floats) -> Floats:
    """`smooth_columns`, but the sample itself where a cubic rounds off a kink: many windows would add up that bias."""
    smoothed = smooth_columns(time, values, at)
    on_samples = smooth_columns(time, values, nearest := time[np.searchsorted((time[1:] + time[:-1]) / 2, at)])[0]
    rounding = np.nan_to_num(values[np.searchsorted(time, nearest)] - on_samples)
    noise = 3 * np.array([noise_level(column) for column in values.T])
    smoothed[0] += rounding * (np.abs(rounding) > noise)
    return smoothed


def _joint_states(chunk: Chunk, joints: JointRoles, at: Floats, *, windowed: bool) -> Closed:
    """As the log has them at these times, with every loop closed."""
    data, counted, state_at = chunk.data, chunk.counted(), _state_at if windowed else smooth_columns
    usable = counted if counted.any() else ~counted
    key = np.packbits(usable).tobytes(), at.tobytes(), joints.columns.tobytes(), windowed, chunk.support

    def state(channel: str) -> Floats:
        known = _STATES.setdefault(data.channels[channel], {})
        if key not in known:
            logged = Signal(chunk.time[usable], joints.gather(data.channels[channel].values[usable]))
            found = state_at(logged.time, logged.values, at)
            if chunk.support.has_impacts:  # a foot must be placed to a millimetre
                found[0] = logged.interpolated_at(at)
            known[key] = found
        return known[key].copy()

    position, velocity, _ = state("position")
    if "velocity" in data.channels:
        measured = state("velocity")[0]
        velocity = np.where(np.isfinite(measured), measured, velocity)
    return joints.transmission.closed(position, velocity)


def _whole_motion(chunk: Chunk, joints: JointRoles, at: Floats) -> Floats:
    """(3, T, J) of every joint, with no acceleration."""
    motion = np.zeros((3, len(at), len(joints.held)))
    motion[0] = joints.held
    motion[:2, :, joints.simulated] = _joint_states(chunk, joints, at, windowed=True)[:2]
    return motion


def _stance_at(robot: Robot, chunk: Chunk, joints: JointRoles, at: Floats) -> Stance:
    return stance(robot, chunk.data, _whole_motion(chunk, joints, at), at)


def _calmest(robot: Robot, chunk: Chunk, joints: JointRoles, window: float) -> Ints:
    """In each window, the row from which a robot on the ground is best restarted."""
    rows = np.arange(0, len(chunk.time), max(round(_GLANCE / chunk.data.position.period), 1))
    at = chunk.time[rows]
    parts = np.array_split(at, 1 + len(at) // _MOST_AT_ONCE)
    doubt = np.concatenate([restart_doubt(_stance_at(robot, chunk, joints, part), chunk.data, part) for part in parts])
    slots = at // window
    return np.array([rows[slots == slot][np.argmin(doubt[slots == slot])] for slot in np.unique(slots)])


def restarts_of(
    robot: Robot, chunk: Chunk, joints: JointRoles, timestep: float, steps: int, window: float | None
) -> Restarts:
    """At the chunk's start, after each skipped stretch, and with a `window` (s) at about that interval.

    A robot on the ground must have only its `feet` as touchers.
    """
    data, counted = chunk.data, chunk.counted()
    every = steps if window is None else max(window / timestep, 1.0)
    # Between samples, the state would have to be guessed.
    sampled = (chunk.time - chunk.time[0]) / timestep
    regular = np.searchsorted((sampled[1:] + sampled[:-1]) / 2, np.arange(0, max(steps - STENCIL, 1), every))
    if chunk.support.moves_base and window:
        regular = _calmest(robot, replace(chunk, skipped=()), joints, window)
    rows = np.concatenate([[0], regular[counted[regular]], np.flatnonzero(counted[1:] & ~counted[:-1]) + 1])
    starts = np.unique(np.round(sampled[rows]).astype(np.int64))
    at = chunk.time[0] + starts * timestep
    position, velocity, balls = _joint_states(chunk, joints, at, windowed=window is not None)
    integral = np.zeros_like(position)
    if "position_command" in data.channels:
        running = data.error_integral() + (0 if chunk.error_integral is None else chunk.error_integral)
        integral = Signal(chunk.time, joints.gather(running, 0.0)).interpolated_at(at)
        integral = joints.transmission.drives.motor_motion(integral)
    base = _stance_at(robot, chunk, joints, at).motion[:2, :, :BASE_JOINTS] if chunk.support.moves_base else None
    return Restarts(
        starts, position, velocity, np.nan_to_num(integral), balls, window is not None and len(regular) > 1, base
    )


def feet(robot: Robot, chunk: Chunk, joints: JointRoles) -> tuple[Toucher, ...]:
    """Those of a standing robot's shapes that come near the ground. The rest cost nothing."""
    at = spread_over(chunk.time[chunk.counted()] if chunk.counted().any() else chunk.time, _MOST_GLANCES)
    heights, turns = heights_and_turns(robot, chunk.data, _whole_motion(chunk, joints, at), at)
    return near_a_plane(robot.touching, heights < _NEAR_GROUND * robot_size(robot), -turns[:, :, 2])

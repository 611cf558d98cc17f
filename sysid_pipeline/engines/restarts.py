"""The measured states from which a replay starts."""

import numpy as np

from sysid_pipeline.engines.experiment import STENCIL, Restarts
from sysid_pipeline.engines.joint_roles import JointRoles
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.free_base import BASE_JOINTS
from sysid_pipeline.model.recording import Signal
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.smoothing import noise_level, smooth_columns
from sysid_pipeline.model.stance import stance
from sysid_pipeline.support.arrays import Floats


def _state_at(time: Floats, values: Floats, at: Floats) -> Floats:
    """`smooth_columns`, but the sample itself where a cubic rounds off a kink: many windows would add up that bias."""
    smoothed = smooth_columns(time, values, at)
    on_samples = smooth_columns(time, values, nearest := time[np.searchsorted((time[1:] + time[:-1]) / 2, at)])[0]
    rounding = np.nan_to_num(values[np.searchsorted(time, nearest)] - on_samples)
    noise = 3 * np.array([noise_level(column) for column in values.T])
    smoothed[0] += rounding * (np.abs(rounding) > noise)
    return smoothed


def restarts_of(
    robot: Robot, chunk: Chunk, joints: JointRoles, timestep: float, steps: int, window: float | None
) -> Restarts:
    """At the chunk's start, after each skipped stretch, and with a `window` (s) at that interval."""
    data, counted = chunk.data, chunk.counted()
    every = steps if window is None else max(window / timestep, 1.0)
    # Between samples, the state would have to be guessed.
    sampled = (chunk.time - chunk.time[0]) / timestep
    regular = np.searchsorted((sampled[1:] + sampled[:-1]) / 2, np.arange(0, max(steps - STENCIL, 1), every))
    rows = np.concatenate([[0], regular[counted[regular]], np.flatnonzero(counted[1:] & ~counted[:-1]) + 1])
    starts = np.unique(np.round(sampled[rows]).astype(np.int64))
    at = chunk.time[0] + starts * timestep
    state_at = smooth_columns if window is None else _state_at
    usable = counted if counted.any() else ~counted

    def state(channel: str) -> Floats:
        return state_at(chunk.time[usable], joints.gather(data.channels[channel].values[usable]), at)

    position, velocity, _ = state("position")
    if "velocity" in data.channels:
        measured = state("velocity")[0]
        velocity = np.where(np.isfinite(measured), measured, velocity)
    integral = np.zeros_like(position)
    if "position_command" in data.channels:
        running = data.error_integral() + (0 if chunk.error_integral is None else chunk.error_integral)
        integral = Signal(chunk.time, joints.gather(running, 0.0)).interpolated_at(at)
    joints.follow_couplings(robot, position, velocity)
    position = np.where(np.isfinite(position), position, joints.held[joints.simulated])
    velocity, base = np.nan_to_num(velocity), None
    if chunk.standing:
        motion = np.zeros((3, len(at), len(joints.held)))
        motion[0] = joints.held
        motion[:2, :, joints.simulated] = position, velocity
        base = stance(robot, data, motion, at).motion[:2, :, :BASE_JOINTS]
    return Restarts(starts, position, velocity, np.nan_to_num(integral), window is not None and len(regular) > 1, base)

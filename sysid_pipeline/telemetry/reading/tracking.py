"""How closely each joint's position resembles each command, whatever their scale, sign and timing."""

from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.recording import Signal
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.telemetry.checks.lag import common_lag, tracking_pairs
from sysid_pipeline.telemetry.checks.timing import MOVES
from sysid_pipeline.telemetry.reading.evidence import Evidence


class Tracking(NamedTuple):
    """For the n joints whose commands and positions both move, on N even samples while their motors are on."""

    joints: list[int]
    commands: Floats  # (N, n), delayed by `lag`
    positions: Floats  # (N, n)
    as_logged: Floats  # (N, n) the commands with no delay
    lag: float  # s by which the motion trails the commands
    match: Floats  # (n,) the correlation of the two, with its sign


def tracking(evidence: Evidence) -> Tracking | None:
    """None if no joint has both."""
    names, time, commands, positions = tracking_pairs(evidence.recording)
    if len(time) < 12 or not names or not len(evidence.windows.time):
        return None
    joints = np.array([evidence.names.index(name) for name in names])
    # Commands that were converted twice move very little, and must still be compared.
    moving = (np.ptp(commands, axis=0) > MOVES / 100) & (np.ptp(positions, axis=0) > MOVES / 100)
    moving &= np.maximum(np.ptp(commands, axis=0), np.ptp(positions, axis=0)) > 2 * MOVES
    moving &= evidence.powered[:, joints].any(axis=0)
    if not moving.any():
        return None
    on = np.interp(time, evidence.windows.time, evidence.powered[:, joints[moving]].all(axis=1)) > 0.5
    if on.sum() < 12:
        return None
    commands, positions = (
        np.where(on[:, None], each, each[on].mean(axis=0))[:, moving] for each in (commands, positions)
    )
    lag, match = common_lag(commands, positions, time[1] - time[0], either_sign=True)
    delayed = Signal(time + lag, commands).interpolated_at(time)
    both = on & (np.interp(time - lag, time, on, 0.0, 0.0) > 0.99)
    return (
        Tracking(joints[moving].tolist(), delayed[both], positions[both], commands[both], lag, match)
        if both.sum() >= 12
        else None
    )

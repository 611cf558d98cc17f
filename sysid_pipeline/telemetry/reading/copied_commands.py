"""Commands that were copied from the readings, as when an arm is moved by hand and recorded for a policy to imitate."""

import numpy as np

from sysid_pipeline.model.smoothing import noise_level
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading

_SHIFTS = {0: "the same row's", 1: "the next", 2: "a later", -1: "the previous"}
_SAME = 0.2  # of the reading's noise. A joint that tracks however well still differs from its command by that noise.
_ROWS = 20_000


def _is_copy(commands: Floats, readings: Floats, shift: int) -> bool:
    differences = np.abs(commands[2:-2] - np.roll(readings, -shift)[2:-2])
    moving = np.diff(readings)[2:-1] != 0
    least = max(_SAME * noise_level(readings), 1e-7 * np.ptp(readings))
    return bool(moving.any() and (differences[moving] <= least).mean() > 0.9)


def test(evidence: Evidence) -> Reading | None:
    """They hold the sensor's own noise, and so no motor was following them."""
    recording = evidence.recording
    joints = np.flatnonzero(evidence.moves & recording.has("position_command")).tolist()
    if not joints:
        return None
    pairs = []
    for joint in joints:
        time, readings = (values[:_ROWS] for values in recording.position.column(joint))
        pairs.append((recording.channels["position_command"].held_at(time + 1e-9)[:, joint], readings))
    for shift, which in _SHIFTS.items():
        if 2 * sum(_is_copy(*pair, shift) for pair in pairs) > len(pairs):
            cause = f"The commands were never followed: each is a copy of {which} reading, as when moving by hand."
            fix = "Record the robot while its motors follow commands, and log those as they are sent."
            return Reading(Finding("copied_commands", "error", cause, fix), recording)
    return None

"""Angles that were logged in degrees."""

import numpy as np

from sysid_pipeline.support.changes import rescale, set_mapping
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.command_scale import DEGREES
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading
from sysid_pipeline.telemetry.reading.mending import ANGLES, mended

_BEYOND_A_TURN = 7.0


def test(evidence: Evidence) -> Reading | None:
    """They pass a joint's limits by far, or with no limits, a whole turn on most joints."""
    recording = evidence.recording
    turning, suspects, beyond, fastest = 0, list[str](), list[str](), 0.0
    for index, joint in enumerate(evidence.facts):
        time, values = recording.position.column(index)
        if joint.prismatic or len(values) < 2 or not values.any():
            continue
        if np.ptp(values) < 2 * np.pi + 0.01 and np.abs(np.diff(values)).max() > 5.6:
            continue  # wrapped, which has its own finding
        turning += 1
        peak, limit = np.percentile(np.abs(values), 99), max(-joint.lower, joint.upper)
        if peak > max(2 * limit, limit + 1) and peak / DEGREES < 1.1 * limit:
            beyond.append(joint.name)
        elif _BEYOND_A_TURN < peak < 720 and not np.isfinite(limit):
            suspects.append(joint.name)
            fastest = max(fastest, np.percentile(np.abs(np.diff(values) / np.diff(time)), 90))
    # A wheel does pass a full turn, so without limits the speed or the number of joints must be implausible too.
    if not (beyond or (2 * len(suspects) > turning and (fastest > 30 or len(suspects) > 2))):
        return None
    if 3 * len(beyond + suspects) < evidence.moves.sum():
        return None  # one joint among many has a scale of its own
    cause = (
        f"The position of {listing(beyond + suspects)} reaches {np.nanmax(np.abs(recording.position.values)):.3g}, "
        "which looks like degrees, not radians."
    )
    fix = "Add `unit: deg` to the mapping: at its top for every angle and speed, or to one channel."
    changes = (set_mapping("unit", "deg"),)
    by_speed = recording.has("velocity_command") & ~recording.has("position_command")
    if not beyond and all(by_speed[evidence.names.index(name)] for name in suspects):
        return Reading(Finding("degrees", "warning", cause, fix, changes=changes), recording)
    turns = [joint.name for joint in evidence.facts if not joint.prismatic]
    in_radians = mended(recording, [rescale(channel, 1 / DEGREES, name) for channel in ANGLES for name in turns])
    return Reading(Finding("degrees", "error", cause, fix, changes=changes), in_radians)

"""A logger that runs faster than the sensors, and so repeats their last reading."""

import numpy as np

from sysid_pipeline.model.recording import MEASURED
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.breaks import stale_rows
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading
from sysid_pipeline.telemetry.reading.mending import without_values

_AS_A_RULE = 0.2  # of the samples


def test(evidence: Evidence) -> Reading | None:
    """Repeats are dropped: in the midst of motion, or everywhere if they are the rule."""
    recording, position = evidence.recording, evidence.recording.position
    stale = stale_rows(position)
    if not stale.any():
        return None
    if stale.mean() > _AS_A_RULE:
        stale |= np.append(False, (np.diff(position.values[:, position.present], axis=0) == 0).all(axis=1))
    for channel in (name for name in MEASURED if name in recording.channels):
        if np.array_equal(recording.channels[channel].time, position.time):
            recording = without_values(recording, channel, stale[:, None])
    cause = (
        f"{stale.sum()} samples repeat the one before on every joint, in the midst of motion. "
        "They are left out of the cost."
    )
    fix = "Log on each new reading, not on a timer."
    return Reading(Finding("stale_samples", "warning" if stale.mean() > 0.02 else "note", cause, fix), recording)

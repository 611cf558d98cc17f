"""A log in which the robot stands still."""

import numpy as np

from sysid_pipeline.model.smoothing import noise_level
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.checks.timing import MOVES
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading


def test(evidence: Evidence) -> Reading | None:
    """Such a log says nothing of friction or inertia, and proves nothing of a fit. Beside others it can still weigh."""
    position = evidence.recording.position
    for joint in np.flatnonzero(position.present).tolist():
        values = position.column(joint)[1]
        if np.ptp(values) > max(MOVES / (10 if evidence.facts[joint].prismatic else 1) / 2, 12 * noise_level(values)):
            return None
    cause = "The robot never moves in this log, so the log says nothing of its friction or inertia."
    fix = "Record a motion, or check that `position` is mapped to the measured positions."
    return Reading(Finding("no_motion", "warning", cause, fix), evidence.recording)

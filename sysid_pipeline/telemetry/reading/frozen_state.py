"""A recorder that stopped receiving the robot's state, and went on writing its last one."""

import numpy as np

from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.checks.timing import MOVES
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading

_LEAST_SECONDS = 1.0
_MOST = 0.6  # of a log, that may be left out
_BEFORE = 5  # rows


def test(evidence: Evidence) -> Reading | None:
    """Every reading changes from row to row, and then none ever does again, while the commands go on.

    Coarse encoders on a robot that has come to rest repeat too, but they have not been changing in every row.
    """
    recording, position = evidence.recording, evidence.recording.position
    commands = recording.channels.get("position_command")
    changed = np.nansum(np.abs(np.diff(position.values, axis=0)), axis=1) > 0
    if commands is None or not changed.any():
        return None
    last = int(np.flatnonzero(changed)[-1]) + 1
    start, end = float(position.time[last]), float(position.time[-1])
    if end - start < _LEAST_SECONDS or last < _BEFORE or not changed[last - _BEFORE : last].all():
        return None
    later = commands.values[commands.time > start][:, commands.present]
    if not len(later) or not (np.fmax.reduce(later) - np.fmin.reduce(later) > 5 * MOVES).any():
        return None
    cause = f"The recorder froze at {start:.2f} s: no reading changes after that, though the commands move."
    if end - start > _MOST * end:
        fix = "Record again, and check that the recorder keeps receiving the robot's state."
        return Reading(Finding("frozen_state", "error", cause, fix, time=start), recording)
    finding = Finding("frozen_state", "warning", cause, "That part is left out.", time=start)
    return Reading(finding, evidence.leaving_out([(start, end)]))

"""A sensor that keeps giving its last reading while its joint moves on."""

import numpy as np

from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.breaks import runs_of
from sysid_pipeline.telemetry.checks.timing import MOVES
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading

_LEAST_SECONDS = 0.3
_MOST = 0.6  # of a log, that may be left out
_MARGIN = 0.1  # s


def _frozen(evidence: Evidence, joint: int) -> list[tuple[float, float]]:
    """A blocked joint reads the same too. But then its command stays on one side, and it leaves without a jump."""
    time, values = evidence.recording.position.column(joint)
    runs = [run for run in runs_of(np.diff(values) == 0) if time[run[1]] - time[run[0]] > _LEAST_SECONDS]
    if not runs or not evidence.recording.has("position_command")[joint]:
        return []
    commands = evidence.recording.channels["position_command"].held_at(time)[:, joint]
    powered = np.interp(time, evidence.windows.time, evidence.powered[:, joint]) > 0
    far, steps = max(5 * MOVES, 0.1 * np.ptp(commands)), np.abs(np.diff(values))
    stretches = []
    for start, stop in runs:
        error = (commands - values)[start:stop]
        # A servo may take half a second to answer a step.
        early = error[time[start:stop] < time[stop] - 0.5]
        on_both_sides = early.min(initial=0.0) < -far and early.max(initial=0.0) > far
        leaps = stop + 4 < len(steps) and steps[stop] > max(far, 5 * steps[stop + 1 : stop + 4].max())
        if (on_both_sides or leaps) and powered[start:stop].mean() > 0.5:
            stretches.append((float(time[start]), float(time[stop] + _MARGIN)))
    return stretches


def test(evidence: Evidence) -> Reading | None:
    """That stretch is left out. A joint that never moves at all is `not_following`."""
    length = evidence.recording.position.time[-1]
    for joint in np.flatnonzero(evidence.moves).tolist():
        if stretches := _frozen(evidence, joint):
            times = listing((f"{start:.1f} to {end:.1f} s" for start, end in stretches), 4)
            cause = (
                f"The reading of {evidence.names[joint]} is frozen from {times}, while its command moves. That is "
                "left out."
            )
            most = sum(end - start for start, end in stretches) > _MOST * length
            finding = Finding(
                "frozen_sensor",
                "error" if most else "warning",
                cause,
                "Check that joint's encoder.",
                time=stretches[0][0],
            )
            return Reading(finding, evidence.leaving_out(stretches))
    return None

"""A control loop that is unstable at its own rate, so that its effort leaps for a sample or two, again and again."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.breaks import runs_of
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading

_LONGEST_PERIOD = 0.012  # s, of a log that can tell it from motion
_LEAP = 2.0  # times the largest effort that lasts
_OFTEN = 0.01  # of the samples
_STEP = 0.05  # rad; a command that jumps further makes the effort leap too
_MARGIN, _MOST = 0.2, 0.6  # s around each leap; and the share of a log, that may be left out
_ROWS = 50_000


def test(evidence: Evidence) -> Reading | None:
    """No replay can keep in step with it, so those stretches are left out."""
    recording = evidence.recording
    if (signal := recording.channels.get("effort")) is None or len(signal.time) < 20:
        return None
    for joint in np.flatnonzero(evidence.moves & signal.present & recording.has("position_command")).tolist():
        time, effort = (each[:_ROWS] for each in signal.column(joint))
        if np.median(np.diff(time)) > _LONGEST_PERIOD:
            continue
        lasting = np.median(sliding_window_view(np.pad(effort, 4, "edge"), 9), axis=1)
        goals = recording.channels["position_command"]
        steady = np.abs(goals.held_at(time + signal.period) - goals.held_at(time - 4 * signal.period))[:, joint]
        leaps = np.abs(effort - lasting) > _LEAP * max(np.percentile(np.abs(lasting), 95), effort.std() / 2)
        leaps &= steady < _STEP + 3 * np.percentile(steady, 75)
        leaps &= np.interp(time, evidence.windows.time, evidence.powered[:, joint]) > 0.5
        if leaps.mean() < _OFTEN:
            continue
        near = np.convolve(leaps, np.ones(2 * round(_MARGIN / signal.period) + 1), "same")[: len(time)] > 0
        stretches = [(float(time[start]), float(time[stop - 1])) for start, stop in runs_of(near)]
        cause = (
            f"The effort of {evidence.names[joint]} chatters up to {np.abs(effort).max():.2g} from "
            f"{listing((f'{start:.1f} to {end:.1f} s' for start, end in stretches), 4)}, as in an unstable control "
            "loop."
        )
        most = near.mean() > _MOST
        fix = "Record with less damping, or with a faster controller."
        finding = Finding("chatter", "error" if most else "warning", cause + " That is left out." * (not most), fix)
        return Reading(finding, recording if most else evidence.leaving_out(stretches))
    return None

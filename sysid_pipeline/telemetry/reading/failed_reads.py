"""A reading that failed: position leaves its path for a few samples, and comes back."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sysid_pipeline.model.smoothing import noise_level
from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading
from sysid_pipeline.telemetry.reading.mending import without_values

_LONGEST = 5  # samples
_LEAST, _TIMES = 0.03, 8.0  # rad or m; and times the usual step around it


def _spikes(values: Floats) -> Mask:
    """(N,) for one joint's readings."""
    spikes, steps = np.zeros(len(values), dtype=bool), np.abs(np.diff(values))
    least = max(_LEAST, 20 * noise_level(values))
    sudden = np.flatnonzero(steps > least)
    if not len(sudden):
        return spikes
    # A median is not misled by the few failed readings in its reach.
    near = np.unique(np.clip(sudden[:, None] + np.arange(-_LONGEST, _LONGEST + 1), 0, len(values) - 1))
    around = sliding_window_view(np.pad(values, _LONGEST, "reflect"), 2 * _LONGEST + 1)[near]
    usual_step = np.percentile(np.abs(np.diff(around, axis=1)), 40, axis=1)
    off = np.abs(values[near] - np.median(around, axis=1))
    spikes[near] = off > np.maximum(least, _TIMES * usual_step)
    # A run of them begins and ends with a jump. The tip of a fast swing does not. At an end, one must do.
    edges = np.flatnonzero(np.diff(np.concatenate([[False], spikes, [False]])))
    for first, stop in zip(edges[::2], edges[1::2]):
        reach = np.abs(values[first:stop, None] - values[[max(first - 1, 0), min(stop, len(values) - 1)]]).max()
        jumps = steps[[row for row in (first - 1, stop - 1) if 0 <= row < len(steps)]]
        beside = steps[[row for row in (first - 2, stop) if 0 <= row < len(steps)]]
        spikes[first:stop] = jumps.min() > max(reach / 4, least) and jumps.min() > 3 ** (3 - len(jumps)) * beside.min(
            initial=np.inf
        )
    return spikes


def test(evidence: Evidence) -> Reading | None:
    """Those samples are dropped."""
    recording, position = evidence.recording, evidence.recording.position
    failed = np.zeros(position.values.shape, dtype=bool)
    for joint in np.flatnonzero(position.present):
        known = np.isfinite(position.values[:, joint])
        if known.sum() > 4 * _LONGEST:
            failed[known, joint] = _spikes(position.values[known, joint])
    if not failed.any():
        return None
    failed |= (2 * failed.sum(axis=1) > position.present.sum())[:, None] & np.isfinite(position.values)
    times = position.time[failed.any(axis=1)]
    for channel in ("velocity", "effort"):
        if channel in recording.channels and np.array_equal(recording.channels[channel].time, position.time):
            recording = without_values(recording, channel, failed)
    cause = (
        f"The position of {listing(np.array(evidence.names)[failed.any(axis=0)], 4)} jumps away and back in "
        f"{len(times)} samples, at {listing((f'{each:.2f}' for each in times), 4)} s. They are left out as failed "
        "reads."
    )
    finding = Finding("failed_reads", "note" if failed.any(axis=1).mean() < 0.02 else "warning", cause, time=times[0])
    return Reading(finding, without_values(recording, "position", failed))

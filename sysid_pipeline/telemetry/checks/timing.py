"""Faults in when a log was sampled."""

from collections.abc import Iterator

import numpy as np

from sysid_pipeline.model.recording import COMMANDS, MEASURED, Recording
from sysid_pipeline.support.changes import (
    set_mapping,
)
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.breaks import jumps, long_gaps

MOVES = 0.01  # rad or m of travel


def check_sampling(recording: Recording) -> Iterator[Finding]:
    """Gaps, uneven rates and missing samples."""
    for check in (_gaps, _rate, _missing):
        yield from check(recording)


def _gaps(recording: Recording) -> Iterator[Finding]:
    time = max(
        (recording.position.column(int(joint))[0] for joint in np.flatnonzero(recording.position.present)), key=len
    )
    steps = np.diff(time)
    if len(steps) < 4:
        return
    usual, long = np.median(steps), long_gaps(time)
    dropped = steps[steps > 2.5 * usual]
    if len(dropped) and not any(finding.code in ("episodes", "clock_reset") for finding in recording.findings):
        cause = (
            f"{len(dropped)} gaps take up {dropped.sum():.3g} s; "
            f"the longest is {steps.max():.3g} s, after {time[np.argmax(steps)]:.3f} s."
        )
        serious = len(long) or dropped.sum() > 0.02 * (time[-1] - time[0])
        fix = "The log is split at long ones. Check the recorder's load."
        yield Finding("gaps", "warning" if serious else "note", cause, fix, time=float(time[np.argmax(steps)]))
    if (jitter := float(np.ptp(np.percentile(steps, [16, 84])) / 2 / usual)) > 0.25:
        cause = f"Sample spacing varies by {jitter:.0%} of its usual {1000 * usual:.3g} ms."
        yield Finding(
            "jitter",
            "warning",
            cause,
            "Stamp samples when they are read, or give `time: {rate: HZ}` if the true rate is steady.",
        )


def _rate(recording: Recording) -> Iterator[Finding]:
    fast = []
    for index, name in enumerate(recording.joints):
        values = recording.position.column(index)[1]
        # For a sine with 10 samples a cycle, a step is 0.6 of the spread.
        if len(values) > 8 and np.ptp(values) > 5 * MOVES and np.median(np.abs(np.diff(values))) > 0.6 * values.std():
            fast.append(name)
    if fast:
        cause = (
            f"At {1 / recording.position.period:.3g} Hz there are fewer "
            f"than ten samples for each swing of {listing(fast)}."
        )
        yield Finding("low_rate", "warning", cause, "Record faster, or move more slowly.")


def _missing(recording: Recording) -> Iterator[Finding]:
    for channel in (name for name in MEASURED + COMMANDS if name in recording.channels):
        signal = recording.channels[channel]
        missing = np.isnan(signal.values[:, signal.present])
        # Joints that come in separate messages never share a row, and nothing is missing from them.
        if missing.any() and not missing.any(axis=1).all():
            names = np.array(recording.joints)[signal.present][missing.any(axis=0)]
            treatment = "They are left out of the cost." if channel in MEASURED else "The command before each is held."
            cause = f"{missing.sum()} {channel} values of {listing(names)} are missing. {treatment}"
            yield Finding(
                "missing_values",
                "warning" if missing.mean() > 0.01 else "note",
                cause,
                "Check the recorder if there are many.",
            )


def check_jumps(recording: Recording) -> Iterator[Finding]:
    """Steps in position that the motion around them does not explain."""
    found = jumps(recording)
    if wrapped := {recording.joints[joint] for _, joint, size in found if abs(abs(size) - 2 * np.pi) < 0.6}:
        cause = f"The angles of {listing(sorted(wrapped))} wrap around by a full turn."
        fix = "Add `unwrap: true` to position, and to position_command if it wraps too."
        angles = (name for name in ("position", "position_command") if name in recording.channels)
        changes = tuple(set_mapping(f"{name}.unwrap", True) for name in angles)
        yield Finding("wrapped_angles", "error", cause, fix, changes=changes)
    if rows := sorted({row for row, joint, _ in found if recording.joints[joint] not in wrapped}):
        times = listing(f"{time:.2f}" for time in recording.position.time[rows])
        yield Finding(
            "jumps",
            "warning",
            f"Position jumps at {times} s, so the log is split there.",
            "If gains differ between the parts, give them in `chunks`.",
            time=float(recording.position.time[rows[0]]),
        )

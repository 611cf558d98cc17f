"""Faults that a channel shows against the joints' limits, or alone."""

from collections.abc import Iterator

import numpy as np

from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.smoothing import noise_level
from sysid_pipeline.support.changes import (
    set_mapping,
)
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.checks.limits import limit_advice
from sysid_pipeline.telemetry.checks.timing import MOVES, check_jumps, check_sampling
from sysid_pipeline.telemetry.mapping import JointFacts


def check_as_logged(recording: Recording, *, without_commands: bool = False) -> Iterator[Finding]:
    """Of the log before anything is dropped from it."""
    yield from check_sampling(recording)
    if without_commands:
        return
    if not recording.commanded.any() and "effort" in recording.channels:
        cause = "The log has no commands, so its effort stands in for them. That shows nothing of the controller."
        yield Finding("effort_replayed", "note", cause)
    elif not recording.commanded.any():
        fix = "Record them or the effort, and map position_command, effort_command or effort."
        yield Finding("no_commands", "error", "The log has no commands, so there is nothing to replay.", fix)


def check_as_read(recording: Recording, joints: list[JointFacts]) -> Iterator[Finding]:
    """Of the log once its faults are mended, which would otherwise show here again."""
    yield from check_jumps(recording)
    yield from _motion(recording, joints)
    yield from _effort(recording, joints)
    yield from _clipping(recording)


def _motion(recording: Recording, joints: list[JointFacts]) -> Iterator[Finding]:
    still, one_way, outside, excess = [], [], [], 0.0
    for index, joint in enumerate(joints):
        values = recording.position.column(index)[1]
        if not len(values) or not recording.replayable().commanded[index]:
            continue
        least = max(MOVES / (10 if joint.prismatic else 1), 12 * noise_level(values))
        if np.ptp(values) < least:
            still.append(joint.name)
        elif (
            min((np.maximum.accumulate(values) - values).max(), (values - np.minimum.accumulate(values)).max()) < least
        ):
            one_way.append(joint.name)
        if (beyond := max(joint.lower - values.min(), values.max() - joint.upper)) > 2 * least:
            outside.append(f"{joint.name} by {beyond:.3g}")
            excess = max(excess, beyond / (joint.upper - joint.lower))
    if still:
        yield Finding(
            "joint_still",
            "warning",
            f"{listing(still)} never moves, so little can be learnt about it.",
            "Record a motion that uses it.",
        )
    if one_way:
        yield Finding(
            "no_reversal",
            "warning",
            f"{listing(one_way)} never reverses, so friction cannot be told from a constant load.",
            "Move it both ways.",
        )
    if outside:
        fix, changes = limit_advice(recording, joints)
        yield Finding(
            "outside_limits",
            "error" if excess > 0.1 else "warning",
            f"Motion passes the asset's limits: {listing(outside)}.",
            fix,
            changes=changes,
        )


def _effort(recording: Recording, joints: list[JointFacts]) -> Iterator[Finding]:
    if "effort" not in recording.channels:
        return
    values = np.nan_to_num(recording.channels["effort"].values)
    peaks = np.percentile(np.abs(values), 99.5, axis=0)
    limits = np.array([joint.effort_limit for joint in joints])
    # A load can keep effort positive, but then it does not bounce off zero.
    bounces = (values.min(axis=0) >= 0) & (values.min(axis=0) < 0.02 * peaks)
    without = (set_mapping("effort", None),)
    if not values.any():
        fix = "Leave effort out of the mapping."
        yield Finding("effort_not_torque", "error", "Effort is zero throughout.", fix, changes=without)
    elif values.min() >= 0 and 2 * bounces.sum() > (peaks > 0).sum():
        yield Finding(
            "effort_unsigned",
            "error",
            "Effort is never negative, so it is a magnitude and not a torque.",
            "Leave effort out of the mapping.",
            changes=without,
        )
    elif recording.effort_meaning in ("motor", "link") and (peaks > 2 * limits).any():
        worst = int(np.argmax(peaks / limits))
        cause = (
            f"Effort reaches {peaks[worst]:.3g} on {joints[worst].name}, "
            f"whose limit is {limits[worst]:.3g}, so it is not in N m."
        )
        fix = "Leave it out of the mapping, or give it a `scale` or `meaning: current`."
        yield Finding("effort_not_torque", "error", cause, fix, changes=without)
    elif recording.effort_meaning == "motor" and (pinned := (np.abs(values) > 0.97 * limits).mean(axis=0) > 0.02).any():
        cause = (
            f"Effort is at the asset's limit for over 2% of the time on {listing(np.array(recording.joints)[pinned])}."
        )
        yield Finding(
            "saturation",
            "warning",
            cause,
            "Gains are not seen while a motor saturates: move more gently, or fit `effort_limit`.",
        )


def _clipping(recording: Recording) -> Iterator[Finding]:
    for channel in (name for name in ("velocity", "effort") if name in recording.channels):
        clipped = []
        for index, name in enumerate(recording.joints):
            levels, counts = np.unique(recording.channels[channel].column(index)[1], return_counts=True)
            if len(levels) > 20:
                pairs = ((counts[0], counts[1:6], levels[0] < 0), (counts[-1], counts[-6:-1], levels[-1] > 0))
                if any(
                    outward and end > max(0.02 * counts.sum(), 5 * inner.mean(), 5) for end, inner, outward in pairs
                ):
                    clipped.append(name)
        if clipped:
            fix = (
                "If that is the sensor's range, move more gently or leave the channel out; "
                "if it is the motor's, fit `effort_limit`."
            )
            yield Finding(
                "clipping",
                "warning",
                f"The {channel} of {listing(clipped)} sits at one extreme value for over 2% of the time.",
                fix,
            )

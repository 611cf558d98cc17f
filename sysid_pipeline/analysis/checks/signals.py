"""Faults in what a log's numbers mean: units, signs, order and saturation."""

from collections.abc import Iterator, Sequence

import numpy as np

from sysid_pipeline.analysis.checks.lag import common_lag, tracking_pairs
from sysid_pipeline.analysis.checks.limits import limit_advice
from sysid_pipeline.analysis.checks.timing import MOVES, check_timing
from sysid_pipeline.analysis.checks.velocity import check_velocity
from sysid_pipeline.model.recording import COMMANDS, Recording, Signal
from sysid_pipeline.model.smoothing import noise_level
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding, worst_first
from sysid_pipeline.telemetry.mapping import JointFacts

_DEGREES = 180 / np.pi
_BEYOND_A_TURN = 7.0


def check_recording(recording: Recording, robot: Sequence[JointFacts] | None) -> list[Finding]:
    """Everything that can be said from the log and the joints' limits, with what its reader found."""
    known = {joint.name: joint for joint in robot or ()}
    joints = [known.get(name, JointFacts(name)) for name in recording.joints]
    findings = [*recording.findings, *_degrees(recording, joints)]
    # In the wrong unit, every other threshold would raise a false alarm.
    if not any((finding.code, finding.severity) == ("degrees", "error") for finding in findings):
        findings += [
            *check_timing(recording),
            *_tracking(recording),
            *check_velocity(recording),
            *_motion(recording, joints),
        ]
        findings += [*_effort(recording, joints), *_clipping(recording)]
    if not recording.has(*COMMANDS).any() and "effort" in recording.channels:
        cause = "The log has no commands, so its effort drives the replay. That shows nothing of the controller."
        findings.append(Finding("effort_replayed", "note", cause))
    elif not recording.has(*COMMANDS).any():
        findings.append(
            Finding(
                "no_commands",
                "error",
                "The log has no commands, so there is nothing to replay.",
                "Record them or the effort, and map position_command, effort_command or effort.",
            )
        )
    return worst_first(finding.at(recording.name) for finding in findings)


def _degrees(recording: Recording, joints: list[JointFacts]) -> Iterator[Finding]:
    by_speed = recording.has("velocity_command") & ~recording.has("position_command")
    wheels = {joint.name for joint, driven in zip(joints, by_speed) if driven}
    for channel in (name for name in ("position", "position_command") if name in recording.channels):
        signal = recording.channels[channel]
        turning = 0
        suspects = []
        beyond = []
        fastest = 0.0
        for index, joint in enumerate(joints):
            time, values = signal.column(index)
            if joint.prismatic or len(values) < 2 or not values.any():
                continue
            if np.ptp(values) < 2 * np.pi + 0.01 and np.abs(np.diff(values)).max() > 5.6:
                continue  # wrapped, which has its own finding
            turning += 1
            peak = np.percentile(np.abs(values), 99)
            limit = max(-joint.lower, joint.upper)
            if peak > max(2 * limit, limit + 1) and peak / _DEGREES < 1.1 * limit:
                beyond.append(joint.name)
            elif _BEYOND_A_TURN < peak < 720 and not np.isfinite(limit):
                suspects.append(joint.name)
                fastest = max(fastest, np.percentile(np.abs(np.diff(values) / np.diff(time)), 90))
        # A wheel does pass a full turn, so without limits the speed or the number of joints must be implausible too.
        if beyond or (2 * len(suspects) > turning and (fastest > 30 or len(suspects) > 2)):
            cause = (
                f"The {channel} of {listing(beyond + suspects)} reaches {np.nanmax(np.abs(signal.values)):.3g}, "
                "which looks like degrees, not radians."
            )
            yield Finding(
                "degrees",
                "warning" if not beyond and set(suspects) <= wheels else "error",
                cause,
                "Add `unit: deg` to the mapping: at its top for every angle and speed, or to one channel.",
            )
            return


def _tracking(recording: Recording) -> Iterator[Finding]:
    names, time, commands, positions = tracking_pairs(recording)
    moving = np.flatnonzero(np.ptp(commands, axis=0) > 2 * MOVES)
    if not len(moving) or len(time) < 12:
        return
    lag, match = common_lag(commands[:, moving], positions[:, moving], time[1] - time[0], either_sign=True)
    shifted = Signal(time + lag, commands).interpolated_at(time)
    swapped = _exchanged(commands, shifted, positions)
    for joint, correlation in zip(moving, match):
        sent, reached, name = shifted[:, joint], positions[:, joint], names[joint]
        ratio = sent.std() / max(reached.std(), 1e-12)
        if joint in swapped:
            continue
        if (
            correlation < -0.8
            and 0.5 < ratio < 2
            and not abs(sent.mean() - reached.mean()) < abs(sent.mean() + reached.mean()) - sent.std()
        ):
            fix = (
                f"Give that joint `scale: -1` in the mapping, as in `position_command: {{scale: {{{name}: -1}}}}`. "
                "If commands are only late or early, set `align: auto`."
            )
            yield Finding("flipped_sign", "error", f"{name} moves opposite to its command.", fix)
        elif correlation > 0.8 and 0.7 < max(ratio, 1 / ratio) / _DEGREES < 1.4:
            channel = "position_command" if ratio > 1 else "position"
            yield Finding(
                "degrees",
                "error",
                f"The {channel} of {name} is 57 times too large, so it is in degrees.",
                f"Add `unit: deg` to {channel}.",
            )
    if swapped:
        moved = (f"the command for {names[joint]} moves {names[other]}" for joint, other in swapped.items())
        yield Finding(
            "swapped_joints",
            "error",
            f"Joints are out of order: {listing(moved)}.",
            "Give position_command its own `joints` list, in the right order.",
        )


def _exchanged(commands: Floats, shifted: Floats, positions: Floats) -> dict[int, int]:
    """The joint that each misplaced command moves. All are (T, J), and `shifted` are the commands less their lag."""
    every = slice(None, None, len(positions) // 2000 + 1)
    distances = [
        [np.sqrt(((positions[every] - column[every, None]) ** 2).mean(axis=0)) for column in sent.T]
        for sent in (commands, shifted)
    ]
    misses, spread = np.nan_to_num(np.min(distances, axis=0)), shifted.std(axis=0)
    own, moves = np.diag(misses), np.minimum(np.ptp(commands, axis=0) / 2, np.ptp(positions, axis=0)) > MOVES
    suspects = moves & (own > 0.7 * spread) & (misses.min(axis=1) < np.minimum(0.35 * own, 0.7 * spread))
    if not suspects.any():
        return {}
    from scipy.optimize import linear_sum_assignment

    # Among many joints that move alike, some stranger always follows a command better than a joint that sags or
    # lags does. Columns are out of order only if passing them round a whole ring brings each much nearer.
    partner, found = linear_sum_assignment(misses)[1], {}
    for joint in np.flatnonzero(suspects).tolist():
        ring = [joint]
        while partner[ring[-1]] != joint:
            ring.append(int(partner[ring[-1]]))
        nearer = misses[ring, partner[ring]] < 0.7 * np.minimum(own[ring], own[partner[ring]])
        if nearer.all() and misses[joint, partner[joint]] < min(0.35 * own[joint], 0.7 * spread[joint]):
            found[joint] = int(partner[joint])
    return found


def _motion(recording: Recording, joints: list[JointFacts]) -> Iterator[Finding]:
    still, one_way, outside, excess = [], [], [], 0.0
    for index, joint in enumerate(joints):
        values = recording.position.column(index)[1]
        if not len(values) or not recording.replayable().has(*COMMANDS)[index]:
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
        fix = limit_advice(recording, joints)
        yield Finding(
            "outside_limits",
            "error" if excess > 0.1 else "warning",
            f"Motion passes the asset's limits: {listing(outside)}.",
            fix,
        )


def _effort(recording: Recording, joints: list[JointFacts]) -> Iterator[Finding]:
    if "effort" not in recording.channels:
        return
    values = np.nan_to_num(recording.channels["effort"].values)
    peaks = np.percentile(np.abs(values), 99.5, axis=0)
    limits = np.array([joint.effort_limit for joint in joints])
    # A load can keep effort positive, but then it does not bounce off zero.
    bounces = (values.min(axis=0) >= 0) & (values.min(axis=0) < 0.02 * peaks)
    if not values.any():
        yield Finding("effort_not_torque", "error", "Effort is zero throughout.", "Leave effort out of the mapping.")
    elif values.min() >= 0 and 2 * bounces.sum() > (peaks > 0).sum():
        yield Finding(
            "effort_unsigned",
            "error",
            "Effort is never negative, so it is a magnitude and not a torque.",
            "Leave effort out of the mapping.",
        )
    elif recording.effort_meaning in ("motor", "link") and (peaks > 2 * limits).any():
        worst = int(np.argmax(peaks / limits))
        cause = (
            f"Effort reaches {peaks[worst]:.3g} on {joints[worst].name}, "
            f"whose limit is {limits[worst]:.3g}, so it is not in N m."
        )
        yield Finding("effort_not_torque", "error", cause, "Give it a `scale`, or `meaning: current`, or leave it out.")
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

"""Every hypothesis, and the loop that applies the first that holds and then tests again."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from importlib import import_module

from sysid_pipeline.model.recording import SENT, Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.findings import Finding, worst_first
from sysid_pipeline.telemetry.checks.signals import check_as_logged, check_as_read
from sysid_pipeline.telemetry.mapping import JointFacts
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading, Setting

# By module. Each comes before those that its fault would mislead.
HYPOTHESES = (
    "failed_reads",
    "frozen_state",
    "stale_state",
    "no_motion",
    "copied_commands",
    "chatter",
    "command_order",
    "command_timing",
    "frozen_sensor",
    "command_scale",
    "degrees",
    "ground",
    "not_following",
    "velocity",
    "passive_joint",
    "effort_commands",
    "clipped_goal",
    "changing_gains",
    "velocity_commands",
    "joint_identity",
    "clock",
    "effort",
    "linkage",
    "ripple",
)
# A log with one of these is sound in itself, and is not of this robot. That is a verdict, and not bad input.
JUDGED_BY_DYNAMICS = (
    "reversed_joint",
    "swapped_joints",
    "exchanged_channels",
    "joint_scale",
    "time_scale",
    "linked_joints",
)
_TESTS = {name: import_module(f"{__package__}.{name}").test for name in HYPOTHESES}
_ONCE = HYPOTHESES[:4]  # no other mend makes these any plainer
_MOST_FINDINGS = 24


def _is_said(finding: Finding, findings: list[Finding]) -> bool:
    """An edit that is offered twice is only the first mend's remainder."""
    return finding in findings or any(each.changes and each.changes == finding.changes for each in findings)


def read_meaning(
    recording: Recording,
    joints: Sequence[JointFacts] | None,
    robot: Robot | None = None,
    *,
    gains_vary: bool = False,
    without_commands: bool = False,
    waived: Collection[str] = (),
) -> Recording:
    """The recording with the mends that only drop data or have no rival, and with every finding, worst first.

    Without a `robot`, the hypotheses that need its dynamics find nothing. `gains_vary` says that the config states
    gains by chunk. A `waived` error is still reported, but the hypotheses after it see the log as it is. A log is
    read `without_commands` if no joint's own PD law follows them: if it is fitted by torque, or by another law.
    """
    setting = Setting({joint.name: joint for joint in joints or ()}, robot, gains_vary)
    commands = {name: signal for name, signal in recording.channels.items() if without_commands and name in SENT}
    recording = replace(
        recording, channels={name: signal for name, signal in recording.channels.items() if name not in commands}
    )
    evidence, kept, findings = Evidence(recording, setting), recording, list[Finding]()
    pending = list(HYPOTHESES)
    while pending and len(findings) < _MOST_FINDINGS:
        reading: Reading | None = _TESTS[pending[0]](evidence)
        if reading is None or _is_said(reading.finding, findings):
            pending.pop(0)
            continue
        findings.append(reading.finding)
        is_error = reading.finding.severity == "error"
        if reading.recording is evidence.recording or (is_error and reading.finding.code in waived):
            if is_error and reading.finding.code not in waived:
                break  # nothing mends it, so whatever else is found would only be its echo
            pending.pop(0)
            continue
        # Once an error's mend is assumed, the fit is blocked, and later mends only serve to find further faults.
        if not is_error and kept is evidence.recording:
            kept = reading.recording
        evidence = evidence.of(reading.recording)
        if pending[0] not in _ONCE:
            pending = [name for name in HYPOTHESES if name not in _ONCE]
    found = [
        *findings,
        *recording.findings,
        *check_as_logged(recording, without_commands=without_commands),
        *check_as_read(evidence.recording, evidence.facts),
    ]
    return replace(
        kept,
        channels=kept.channels | commands,
        findings=tuple(worst_first(finding.of(recording.name) for finding in found)),
    )

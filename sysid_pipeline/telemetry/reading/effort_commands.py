"""An effort command that was logged and not sent, or is only the PD law's own output."""

import numpy as np

from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading
from sysid_pipeline.telemetry.reading.mending import without_values
from sysid_pipeline.telemetry.reading.regression import regress


def _is_output(evidence: Evidence, joint: int) -> bool:
    """A good feedforward is like the PD law's output too, but it is not its very image, noise and all."""
    recording = evidence.recording
    time, sent = recording.channels["effort_command"].column(joint)
    time, sent = time[:: len(time) // 4000 + 1], sent[:: len(time) // 4000 + 1]
    rows = np.interp(time, evidence.windows.time, evidence.powered[:, joint]) > 0.99
    goal, speed = (
        recording.channels[name].held_at(time)[:, joint] if name in recording.channels else 0 * time
        for name in ("position_command", "velocity_command")
    )
    measured = recording.channels["velocity"] if recording.has("velocity")[joint] else recording.position.slope()
    terms = {
        "error": goal - recording.position.interpolated_at(time)[:, joint],
        "velocity": measured.interpolated_at(time)[:, joint],
        "velocity_command": np.nan_to_num(speed),
        "goal_rate": np.gradient(goal, time) if len(time) > 1 else 0 * time,
        "weight": np.interp(time, evidence.windows.time, evidence.rigid.weight[2, :, joint]),
    }
    law = regress(sent, terms, rows)
    ratio = law.weights["error"] / evidence.stated_gain("stiffness", joint)
    return law.weights["error"] > 0 and law.unexplained < (0.2 if 0.85 < ratio < 1.15 else 0.02)


def _is_idle(evidence: Evidence, joint: int) -> bool:
    """Whether the joint balances as well with none of its effort command. One that was sent takes its share."""
    stiffness, fit = evidence.stated_gain("stiffness", joint), evidence.balance(joint)
    per_effort = 1 / stiffness if np.isfinite(stiffness) else fit.weights["load"]
    if not per_effort > 0 or fit.weights["load"] > 2 * per_effort or 0 < fit.weights["load"] < per_effort / 2:
        return False
    return abs(fit.weights["effort_command"]) + 2 * fit.errors["effort_command"] < 0.4 * per_effort


def test(evidence: Evidence) -> Reading | None:
    """Neither kind is replayed. A recorder treats its joints alike, so most of them must agree."""
    logged = [joint for joint in evidence.servos if evidence.logs("effort_command", joint)]
    for code, holds, what in (
        ("command_is_output", _is_output, "is the PD law's own output, and not a feedforward. It would count twice"),
        ("command_not_sent", _is_idle, "leaves no trace in the motion, so it was logged and not sent"),
    ):
        if logged and 2 * sum(holds(evidence, joint) for joint in logged) >= len(logged):
            cause = (
                f"The effort_command of {listing((evidence.names[joint] for joint in logged), 4)} {what}, and is left "
                "out."
            )
            finding = Finding(code, "warning", cause, "Take effort_command out of the mapping.")
            return Reading(
                finding,
                without_values(evidence.recording, "effort_command", evidence.recording.has("position_command")),
            )
    return None

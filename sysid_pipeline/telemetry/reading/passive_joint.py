"""A joint with no motor, whose planned motion was logged as if it were a command."""

from dataclasses import replace

import numpy as np

from sysid_pipeline.model.recording import Signal
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading
from sysid_pipeline.telemetry.reading.mending import without_values
from sysid_pipeline.telemetry.reading.regression import regress

_SWINGS_FREELY = 0.4  # of its links' weight, that their inertia may leave over


def _is_passive(evidence: Evidence, joint: int) -> bool:
    """Its links' weight and inertia cancel, so it needs no effort, and what is left does not follow the error."""
    robot, rows = evidence.setting.robot, evidence.powered[:, joint]
    if robot is None or evidence.logs("effort", joint) or np.isfinite(evidence.stated_gain("stiffness", joint)):
        return False
    needed, inertial = evidence.rigid.under(robot.gravity)[:, joint], evidence.rigid.inertial[:, joint]
    weight = needed - inertial
    if not needed[rows].std() < _SWINGS_FREELY * weight[rows].std():
        return False
    drag = {
        "velocity": evidence.motion[1, :, joint],
        "friction": evidence.direction[:, joint],
        "offset": 1 + 0 * weight,
    }
    drag |= {"weight": weight}
    driven = regress(needed, drag | {"error": evidence.error[:, joint]}, rows, ["error"])
    return driven.rms > 0.8 * regress(needed, drag, rows).rms


def test(evidence: Evidence) -> Reading | None:
    """A driven pendulum can swing at its own pace too, so some other joint must be seen to have a motor."""
    recording = evidence.recording
    for joint in evidence.commanded:
        has_motor = any(evidence.logs("effort", other) for other in evidence.commanded if other != joint)
        if not (has_motor and _is_passive(evidence, joint)):
            continue
        own = np.arange(len(evidence.names)) == joint
        for channel in ("position_command", "velocity_command"):
            recording = without_values(recording, channel, own)
        efforts = recording.channels.get("effort_command", Signal(np.zeros(1), np.full((1, len(own)), np.nan)))
        channels = recording.channels | {"effort_command": Signal(efforts.time, np.where(own, 0.0, efforts.values))}
        cause = (
            f"{evidence.names[joint]} swings as its links' weight and inertia alone would have it, and has no logged "
            "effort. So its commands were only a plan, and it is simulated with no motor."
        )
        return Reading(Finding("command_not_sent", "warning", cause), replace(recording, channels=channels))
    return None

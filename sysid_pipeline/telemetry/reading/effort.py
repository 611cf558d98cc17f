"""Logged effort that disagrees with the PD law and with the robot's dynamics alike."""

import numpy as np

from sysid_pipeline.support.changes import Change, rescale
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading
from sysid_pipeline.telemetry.reading.mending import without_values
from sysid_pipeline.telemetry.reading.regression import Regression

_LEAST_SCALE = 1.25
_LEAST_OFFSET = 0.15  # of the effort's own spread
_FOLLOWS_THE_LAW = 0.3  # of the effort, that the PD law may leave unexplained


def _law(evidence: Evidence, joint: int) -> Regression:
    """Effort as a PD law with any gains, any gravity compensation and an offset."""
    terms = {"error": evidence.drive[:, joint], "weight": evidence.rigid.weight[2, :, joint]}
    effort, rows = evidence.mean("effort")[:, joint], evidence.powered[:, joint]
    return evidence.fit(joint, terms, without=["friction", "acceleration"], target=effort, rows=rows, load=False)


def _balance(evidence: Evidence, joint: int, scale: float) -> Regression:
    """Effort, over `scale`, against what the links need under the robot's own gravity."""
    assert evidence.setting.robot is not None
    load = {"load": evidence.rigid.under(evidence.setting.robot.gravity)[:, joint]}
    without = ["delay", "velocity_command", "effort_command", "damping"]
    fits = [
        evidence.fit(joint, own, without=without, target=evidence.mean("effort")[:, joint] / scale, load=False)
        for own in (load, {"load": evidence.load[:, joint]})
    ]
    return min(fits, key=lambda each: each.rms)


def _scale(evidence: Evidence, joint: int, law: Regression, scales: dict[int, float]) -> tuple[str, Change] | None:
    """Effort may be off the stated gains because the motor is. Then it is the effort that balances the links."""
    scale, name = scales[joint], evidence.names[joint]
    if (
        not np.isfinite(scale)
        or 1 / _LEAST_SCALE < scale < _LEAST_SCALE
        or evidence.recording.effort_meaning == "current"
    ):
        return None
    others = [1 / _LEAST_SCALE < each < _LEAST_SCALE for other, each in scales.items() if other != joint]
    alone = bool(others) and 2 * sum(others) > len(others)
    by_links = _balance(evidence, joint, scale) if evidence.setting.robot else None
    if by_links and by_links.errors["load"] < 0.1 * by_links.weights["load"]:
        weight = by_links.weights["load"]  # 1 if the stated gains are right, and 1 / scale if the effort is
        if not (abs(np.log(weight)) < min(np.log(1.35), abs(np.log(weight * abs(scale)))) or scale < 0):
            return None
    elif not (alone or scale < 0):
        return None
    said = f"The effort of {name} reads {scale:.2g} times what its gains and its links' dynamics imply"
    return said, rescale("effort", float(f"{1 / scale:.3g}"), name)


def _offset(evidence: Evidence, joint: int, law: Regression) -> tuple[str, Change] | None:
    """A real constant effort, such as an integral term's, would be needed by the links too."""
    offset, name = law.weights["offset"], evidence.names[joint]
    if abs(offset) < max(_LEAST_OFFSET * law.size, 3 * law.rms, 5 * law.errors["offset"]) or not evidence.setting.robot:
        return None
    unneeded = _balance(evidence, joint, 1.0).weights["offset"]
    if abs(unneeded - offset) > 0.5 * abs(offset):
        return None
    said = f"The effort of {name} reads {offset:.2g} more than its gains and its links' dynamics imply"
    return said, rescale("effort", 1, name, -float(f"{offset:.3g}"))


def test(evidence: Evidence) -> Reading | None:
    """That joint's effort is left out, and the edit that would mend it is offered."""
    if evidence.recording.effort_meaning == "link":
        return None
    laws = {joint: _law(evidence, joint) for joint in evidence.servos if evidence.logs("effort", joint)}
    laws = {joint: law for joint, law in laws.items() if law.unexplained < _FOLLOWS_THE_LAW}
    scales = {joint: law.weights["error"] / evidence.stated_gain("stiffness", joint) for joint, law in laws.items()}
    for joint, law in laws.items():
        if found := _scale(evidence, joint, law, scales) or _offset(evidence, joint, law):
            fix = "To use it, give that joint's effort a `scale` or an `offset` in the mapping."
            finding = Finding("effort_mismatch", "warning", f"{found[0]}, so it is left out.", fix, changes=(found[1],))
            return Reading(
                finding, without_values(evidence.recording, "effort", np.arange(len(evidence.names)) == joint)
            )
    return None

"""Velocity targets that were logged and not sent, or sent and not logged."""

from dataclasses import replace

import numpy as np

from sysid_pipeline.model.recording import Signal
from sysid_pipeline.support.changes import set_mapping, set_recording
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.evidence import SLOW_LOG, Evidence, Reading

_LEAST_LEAD = 0.008  # s
_LEAST_DAMPING_LAG = 0.02  # s of damping over stiffness, below which a velocity target looks like any small delay


def _timing(evidence: Evidence, joint: int) -> tuple[float, float]:
    """The seconds by which the position error acts as if the commands were delayed, and the standard error of that.

    A velocity target that is sent makes it less, by damping over stiffness. Logged effort shows it most directly.
    """
    terms = {"error": evidence.error[:, joint], "weight": evidence.rigid.weight[2, :, joint]}
    without = ["velocity_command"]
    if evidence.logs("effort", joint) and evidence.recording.position.period < SLOW_LOG / 2:
        law = evidence.fit(
            joint,
            terms,
            without=[*without, "friction", "acceleration"],
            target=evidence.mean("effort")[:, joint],
            rows=evidence.powered[:, joint],
            load=False,
        )
        if law.weights["error"] > 0 and law.unexplained < 0.5:
            return -law.weights["delay"] / law.weights["error"], law.errors["delay"] / law.weights["error"]
    fit = evidence.fit(joint, evidence.weight_terms(joint), without=without)
    trusted = evidence.setting.robot is not None and fit.unexplained < 0.3
    return fit.weights["delay"], fit.errors["delay"] if trusted else np.inf


def test(evidence: Evidence) -> Reading | None:
    """Judged by the median joint."""
    recording = evidence.recording
    if not evidence.servos:
        return None
    delays, errors = np.array([_timing(evidence, joint) for joint in evidence.servos]).T
    lags = np.array(
        [evidence.stated_gain("damping", joint) / evidence.stated_gain("stiffness", joint) for joint in evidence.servos]
    )
    if any(evidence.logs("velocity_command", joint) for joint in evidence.servos):
        unsent = (lags > _LEAST_DAMPING_LAG) & (delays - 2 * errors > -0.3 * lags) & (delays < 0.5 * lags)
        is_slope = [
            np.corrcoef(evidence.mean("velocity_command")[:, joint], evidence.own_terms(joint)["delay"])[0, 1] > 0.9
            for joint in evidence.servos
            if evidence.logs("velocity_command", joint)
        ]
        if 2 * unsent.sum() <= len(unsent) or not all(is_slope):
            return None
        cause = (
            "The joints trail their commands as if velocity_command had been logged and not sent. If it was sent, "
            f"the commands arrive {1000 * np.median(delays + lags):.0f} ms late."
        )
        fix = "Take velocity_command out of the mapping. If it really was sent, waive this finding."
        return evidence.offering(
            Finding("command_not_sent", "error", cause, fix, changes=(set_mapping("velocity_command", None),))
        )
    # A logger slower than the commands makes them seem early by up to half its period.
    leads = -delays - recording.channels["position_command"].period / 2
    sure = leads - 2 * errors > np.fmax(_LEAST_LEAD, 0.3 * lags)
    if 2 * sure.sum() <= len(sure):
        return None
    lead = float(np.median(-delays))
    said = f"The joints answer as if they knew their commands {1000 * lead:.0f} ms early"
    if np.isfinite(lags).all() and np.median(leads / lags) < 1.3:
        cause = f"{said}, which is what velocity targets do: they were sent, and not logged."
        fix = (
            "Rebuild them with `velocity_command: {slope_of: position_command}` in the mapping. If there were none, "
            "set `align: auto`."
        )
        changes = (set_mapping("velocity_command", {"slope_of": "position_command"}),)
        rebuilt: dict[str, Signal] = {"velocity_command": recording.channels["position_command"].slope()}
        return Reading(
            Finding("command_not_logged", "error", cause, fix, changes=changes),
            replace(recording, channels=recording.channels | rebuilt),
        )
    finding = Finding(
        "commands_late",
        "error",
        f"{said}, so the commands' stamps are late.",
        "Set `align: auto`.",
        changes=(set_recording("align", "auto"),),
    )
    return Reading(finding, recording.shifted(-lead))

"""Which residual a log is fitted by: a replay of its commands, or the torque that its measured motion takes.

A replay compares position, velocity and effort, and needs a drive that acts on its tracking error as a PD law does. A
stiff controller hides the dynamics from the position, and one that nobody publishes cannot be replayed at all.
"""

import numpy as np

from sysid_pipeline.model.recording import SETTINGS, Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.smoothing import noise_level
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.evidence import Evidence

_NEAR_NOISE = 3.0  # times a position's noise
# Shares of a joint's motion. The servos and legs among the public logs leave 0.04 or more, and the cobots under 0.01.
_EXACT, _CLOSE = 0.0005, 0.02
_LONGEST_LAG = 0.03  # s; a longer one says something of the drive
_FOLLOWS_THE_ERROR = 0.5  # of the effort that the links and friction leave, for a PD law
_ROWS = 20_000


def _tracking(recording: Recording) -> Floats:
    """(2, moving joints) the tracking error beyond a short lag, over the noise and over the motion."""
    found = []
    for joint in np.flatnonzero(recording.has("position_command") & recording.has("position")).tolist():
        time, position = recording.position.column(joint)
        rows = slice(None, None, len(time) // _ROWS + 1)
        commands = recording.channels["position_command"].column(joint)
        goal, earlier = (np.interp(time[rows] - lag, *commands) for lag in (0.0, _LONGEST_LAG))
        error, trailing = goal - position[rows], goal - earlier
        moving = np.abs(trailing) > np.percentile(np.abs(trailing), 99) / 10
        noise, motion = noise_level(position[:_ROWS]), float(np.std(position))
        if moving.any() and motion > 10 * _NEAR_NOISE * noise:
            lag = np.clip(np.median(error[moving] / trailing[moving]), -1.0, 1.0)
            left = 1.4826 * np.median(np.abs(error - lag * trailing)[moving])
            found.append([left / max(noise, 1e-300), left / motion, motion])
    table = np.reshape(found, (-1, 3))
    return table[table[:, 2] >= table[:, 2].max(initial=0.0) / 10, :2].T


def _is_exact(tracking: Floats) -> bool:
    return bool(tracking.size and np.mean((tracking[0] < _NEAR_NOISE) | (tracking[1] < _EXACT)) > 0.5)


def _follows_a_pd_law(evidence: Evidence) -> bool:
    """Whether the tracking error explains most of the effort, beside any weight that is fed forward."""
    shares = []
    for joint in evidence.commanded:
        if evidence.logs("effort", joint):
            weight, effort = {"weight": evidence.rigid.weight[2, :, joint]}, evidence.mean("effort")[:, joint]
            fits = [
                evidence.fit(joint, terms, without=["friction", "acceleration"], target=effort, load=False)
                for terms in (weight, weight | {"error": evidence.drive[:, joint]})
            ]
            shares.append(fits[1].rms / max(fits[0].rms, 1e-300))
    return bool(shares) and float(np.median(shares)) < _FOLLOWS_THE_ERROR


def obstacle(recording: Recording, robot: Robot | None) -> str | None:
    """Why the log cannot be fitted by torque, if it cannot. A robot that may stand on the ground is None."""
    if "effort" not in recording.channels:
        return "it has no effort"
    if robot is None:
        return "the ground's force on a standing robot is not known"
    if recording.effort_meaning == "commanded":
        return "its effort is only what was commanded"
    usable = recording.has("effort") & ~np.isin(recording.joints, list(robot.constrained_joints))
    return None if 2 * usable.sum() > recording.has("position").sum() else "most joints are coupled or have no effort"


def needs_torque(evidence: Evidence) -> bool:
    """Whether the log has no commands, or tracks them too closely for a replay to show anything."""
    recording = evidence.recording
    if obstacle(recording, evidence.setting.robot):
        return False
    if not recording.commanded.any():
        return True
    tracking = _tracking(recording)
    if not tracking.size or np.median(tracking[1]) > _CLOSE:
        return False
    states_its_controller = recording.has("effort_command", *SETTINGS).any()
    return _is_exact(tracking) or not (states_its_controller or _follows_a_pd_law(evidence))


def too_stiff(recording: Recording) -> list[Finding]:
    """An error for a log with no effort, whose positions are its commands."""
    if "effort" in recording.channels or not _is_exact(_tracking(recording)):
        return []
    cause = (
        "The robot follows its commands almost exactly, so positions cannot show its dynamics: with any friction or "
        "mass, so stiff a controller would give the same motion."
    )
    return [Finding("too_stiff", "error", cause, "Record the joints' torque or current too, and map it as `effort`.")]

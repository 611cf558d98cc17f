"""Whether a legged robot hangs or stands on the ground, and how its IMU is mounted."""

from itertools import product
from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.rotations import from_rpy
from sysid_pipeline.support.changes import set_recording, turn_imu
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.support.questions import Option, Question
from sysid_pipeline.telemetry.chunking import SplitSettings
from sysid_pipeline.telemetry.mapping import joint_facts
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading, Setting
from sysid_pipeline.telemetry.reading.legs import Legs, is_oriented
from sysid_pipeline.telemetry.reading.regression import regress

_CARRIES = (0.5, 2.5)  # of the robot's weight
_MAY_CARRY, _TAKES = 0.2, 0.25  # of its weight; and of the legs' effort
_FOLLOWS = 0.6  # of the unevenness that the ground would have under a base that did not tilt
_EVENER = 0.7

# Roll, pitch and yaw of the 24 turns of a cube. Where it is pitched upright, a yaw is the same as a roll.
_QUARTER_TURNS = [*product((0, 1, 2, -1), [0], (0, 1, 2, -1)), *product((0, 1, 2, -1), (1, -1), [0])]


class _Mounting(NamedTuple):
    rpy: list[float]  # rad
    ratio: float  # `Legs.tilt_ratio`
    unevenness: float


def _mountings(legs: Legs) -> list[_Mounting]:
    """Each way of mounting the IMU along the base's axes by which the robot is upright, the likeliest first."""
    if legs.logged_up is None:
        return []
    found = []
    for quarters in _QUARTER_TURNS:
        rpy = np.array(quarters) * np.pi / 2
        up = legs.logged_up @ from_rpy(rpy).T
        if legs.is_upright(up):
            unevenness = legs.unevenness(up).min() / (_EVENER if any(quarters) else 1.0)
            found.append(_Mounting(rpy.tolist(), legs.tilt_ratio(up), float(unevenness)))
    return sorted(found, key=lambda mounting: mounting.unevenness)


def _why_standing(legs: Legs, robot: Robot) -> str | None:
    """None unless the log shows it."""
    if legs.push.is_measured and _CARRIES[0] < legs.push.weights < _CARRIES[1]:
        mass = robot.dynamics.mass.sum()
        return (
            f"The legs push down with the weight of {legs.push.weights * mass:.3g} kg, and the robot has {mass:.3g} kg"
        )
    # A robot on ropes tilts with its legs too, but they then pull, and do not push.
    if legs.push.weights > 0 and any(mounting.ratio < _FOLLOWS for mounting in _mountings(legs)):
        return "The base tilts with the legs, so that the feet stay level"
    return None


def _may_stand(legs: Legs) -> bool:
    push = legs.push
    return push.weights > (_MAY_CARRY if push.is_measured else 0.0) and push.explained > _TAKES


def with_base_decided(
    settings: SplitSettings, recording: Recording, robot: Robot
) -> tuple[SplitSettings, list[Finding]]:
    """`auto` becomes `free` if the robot stands and the log says how it is turned, and otherwise `fixed`.

    The findings ask where that is in doubt, and say how the IMU of a robot that stands is mounted.
    """
    if settings.base == "fixed" or (settings.base == "free" and not is_oriented(recording)):
        return settings, []
    evidence = Evidence(recording, Setting({joint.name: joint for joint in joint_facts(robot)}, robot))
    legs = Legs(evidence)
    stands = settings.base == "free" or bool(legs and _why_standing(legs, robot))
    findings = []
    if legs and stands and "base_orientation" in recording.channels:
        findings = [_turned_imu(mounting) for mounting in _mountings(legs)[:1] if any(mounting.rpy)]
    elif legs and not stands and _may_stand(legs):
        findings = [_in_doubt(evidence)]
    return settings.model_copy(update={"base": "free" if stands and is_oriented(recording) else "fixed"}), findings


def _turned_imu(mounting: _Mounting) -> Finding:
    roll, pitch, yaw = np.degrees(mounting.rpy)
    cause = (
        f"The IMU is not mounted as the log is read. The feet stay level with the ground only if it is turned by a "
        f"roll of {roll:g}, a pitch of {pitch:g} and a yaw of {yaw:g} degrees."
    )
    fix = "Give its mounting, in rad, as `imu_rpy` in the mapping."
    return Finding("imu_mounting", "error", cause, fix, changes=(turn_imu(mounting.rpy),))


def _in_doubt(evidence: Evidence) -> Finding:
    """Standing is the first answer, since a robot that stood and is fitted as hanging gets a wrong model."""
    cause = "The legs push down, as on the ground, but the log does not show that they carry the robot's weight."
    hangs = "If it hung in the air, set robot.base=fixed."
    if not is_oriented(evidence.recording):
        return Finding("on_the_ground", "error", cause, f"{hangs} If it stood: {_without_imu(evidence)}")
    options = (
        Option("It stood on the ground", (set_recording("base", "free"),)),
        Option("It hung in the air, or was held on a stand", (set_recording("base", "fixed"),)),
    )
    question = Question("Did the robot stand on the ground in this log?", options)
    fix = f"If it stood, set robot.base=free. {hangs}"
    return Finding("on_the_ground", "error", cause, fix, changes=options[0].changes, questions=(question,))


def _without_imu(evidence: Evidence) -> str:
    """The advice, with what the log shows even so: the drives' law does not depend on what the legs carry."""
    advice = "Log the IMU too, and map its quaternion, or its roll and pitch, as base_orientation."
    laws = []
    for joint in evidence.servos:
        if evidence.logs("effort", joint):
            terms = {"stiffness": evidence.error[:, joint], "damping": -evidence.motion[1, :, joint]}
            terms["lag"] = -evidence.mean("position_command", 1)[:, joint]
            fit = regress(evidence.mean("effort")[:, joint], terms, evidence.powered[:, joint])
            stiffness, damping, lag = fit.weights.values()
            if fit.unexplained < 0.5 and stiffness > 0:
                laws.append((stiffness, damping, 1000 * lag / stiffness))
    if 2 * len(laws) <= len(evidence.servos):
        return advice
    low, high = np.min(laws, axis=0), np.max(laws, axis=0)
    return (
        f"{advice} Without it, the log shows only the drives. In the logged effort's unit, they have a stiffness of "
        f"{low[0]:.3g} to {high[0]:.3g} for each rad and a damping of {low[1]:.2g} to {high[1]:.2g} for each rad/s, "
        f"and act {low[2]:.0f} to {high[2]:.0f} ms after their commands."
    )


def test(evidence: Evidence) -> Reading | None:
    """Only for a log whose base is taken to be fixed."""
    robot = evidence.setting.robot
    legs = robot and Legs(evidence)
    why = _why_standing(legs, robot) if robot and legs else None
    if why is None:
        return None
    cause = f"{why}. So it stands on the ground, but "
    if is_oriented(evidence.recording):
        changes = (set_recording("base", "free"),)
        finding = Finding(
            "on_the_ground", "error", f"{cause}its base is set to fixed.", "Set robot.base=free.", changes=changes
        )
    else:
        cause += "the log does not say how its base is turned."
        finding = Finding("on_the_ground", "error", cause, _without_imu(evidence))
    return Reading(finding, evidence.recording)

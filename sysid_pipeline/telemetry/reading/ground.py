"""A legged robot that is taken to hang, while its legs carry its weight."""

import numpy as np

from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.rigid_body import link_poses, point_jacobian
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.changes import set_recording
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.chunking import SplitSettings
from sysid_pipeline.telemetry.mapping import joint_facts
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading, Setting

_CARRIES = (0.5, 2.5)  # of the robot's weight
_WINDOWS = 100


def _carried(evidence: Evidence) -> float:
    """N, upward: the mean of the forces on the limbs' ends that would explain the drives' efforts."""
    robot = evidence.setting.robot
    assert robot is not None
    columns = {int(evidence.places[joint]): joint for joint in evidence.servos}
    rows = np.flatnonzero(evidence.powered[:, evidence.servos].all(axis=1))
    rows = rows[:: len(rows) // _WINDOWS + 1]
    inner = {int(above) for place in columns for above in robot.joints_above(robot.joints[place].link)[1:]}
    limbs = [
        [int(each) for each in robot.joints_above(robot.joints[place].link) if each in columns]
        for place in columns
        if place not in inner
    ]
    limbs = [limb for limb in limbs if len(limb) >= 2]
    if len(limbs) < 2 or not len(rows):
        return 0.0
    position = np.zeros((len(rows), len(robot.joints)))
    position[:, evidence.places] = np.nan_to_num(evidence.motion[0, rows])
    poses, total = link_poses(robot, position), 0.0
    needed = evidence.rigid.under(robot.gravity)[rows]
    for limb in limbs:
        link, own = robot.joints[limb[0]].link, [columns[place] for place in limb]
        stiffness, damping = (
            np.array([evidence.stated_gain(name, joint) for joint in own]) for name in ("stiffness", "damping")
        )
        effort = stiffness * evidence.error[rows][:, own] - np.nan_to_num(damping) * evidence.motion[1][rows][:, own]
        if evidence.recording.effort_meaning != "current" and all(evidence.logs("effort", joint) for joint in own):
            effort = evidence.mean("effort")[rows][:, own]
        if not np.isfinite(effort).all():
            return 0.0
        # A link's end is taken to be twice as far out as its centre of mass.
        end = poses[:, link, :3, :3] @ (2 * robot.dynamics.com[link]) + poses[:, link, :3, 3]
        jacobian = point_jacobian(robot, poses, link, end)[:, limb].reshape(-1, 3)
        force = np.linalg.lstsq(jacobian, (needed[:, own] - effort).ravel(), rcond=0.02)[0]
        total -= force @ robot.gravity / np.linalg.norm(robot.gravity)
    return float(total)


def _mass_carried(evidence: Evidence) -> float | None:
    """kg, if that is about the robot's own. Limbs that hang need only their own weight."""
    robot = evidence.setting.robot
    if robot is None or not robot.gravity.any() or len(evidence.servos) < 4:
        return None
    mass = float(_carried(evidence) / np.linalg.norm(robot.gravity))
    return mass if _CARRIES[0] < mass / robot.dynamics.mass.sum() < _CARRIES[1] else None


def is_oriented(recording: Recording) -> bool:
    """Whether the log says how the base is turned."""
    return not set(recording.channels).isdisjoint(("base_orientation", "base_pose"))


def with_base_decided(settings: SplitSettings, recording: Recording, robot: Robot) -> SplitSettings:
    """`auto` becomes `free` if the legs carry the robot and the log says how it is turned, and otherwise `fixed`."""
    if settings.base != "auto":
        return settings
    setting = Setting({joint.name: joint for joint in joint_facts(robot)}, robot, False)
    stands = is_oriented(recording) and _mass_carried(Evidence(recording, setting)) is not None
    return settings.model_copy(update={"base": "free" if stands else "fixed"})


def test(evidence: Evidence) -> Reading | None:
    """Only for a log whose base is taken to be fixed."""
    if (mass := _mass_carried(evidence)) is None or (robot := evidence.setting.robot) is None:
        return None
    cause = (
        f"The legs push down with the weight of {mass:.3g} kg, and the robot has {robot.dynamics.mass.sum():.3g} kg. "
        "So it stands on the ground, but "
    )
    if is_oriented(evidence.recording):
        changes = (set_recording("base", "free"),)
        finding = Finding(
            "on_the_ground", "error", f"{cause}its base is set to fixed.", "Set robot.base=free.", changes=changes
        )
    else:
        fix = "Log the IMU too, and map its quaternion, or its roll, pitch and yaw, as base_orientation."
        finding = Finding("on_the_ground", "error", f"{cause}the log does not say how its base is turned.", fix)
    return Reading(finding, evidence.recording)

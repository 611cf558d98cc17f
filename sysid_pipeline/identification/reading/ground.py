"""A legged robot that is taken to hang, while its legs carry its weight."""

import numpy as np

from sysid_pipeline.identification.reading.evidence import Evidence, Reading
from sysid_pipeline.model.rigid_body import link_poses, point_jacobian
from sysid_pipeline.support.changes import set_recording
from sysid_pipeline.support.findings import Finding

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


def test(evidence: Evidence) -> Reading | None:
    """Limbs that hang need only their own weight."""
    robot = evidence.setting.robot
    if robot is None or not robot.gravity.any() or len(evidence.servos) < 4:
        return None
    mass = _carried(evidence) / np.linalg.norm(robot.gravity)
    if not _CARRIES[0] < mass / robot.dynamics.mass.sum() < _CARRIES[1]:
        return None
    cause = (
        f"The legs push down with the weight of {mass:.3g} kg, and the robot has {robot.dynamics.mass.sum():.3g} kg. "
        "So it stands on the ground, but its base is taken to be fixed."
    )
    oriented = not set(evidence.recording.channels).isdisjoint(("base_orientation", "base_pose"))
    fix = (
        "Set robot.base=free." if oriented else "Map the IMU's quaternion as base_orientation, and set robot.base=free."
    )
    return Reading(
        Finding("on_the_ground", "error", cause, fix, changes=(set_recording("base", "free"),) * oriented),
        evidence.recording,
    )

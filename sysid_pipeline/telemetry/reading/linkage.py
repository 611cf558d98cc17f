"""Two joints that two motors turn together, as in a parallel ankle or a differential wrist."""

import numpy as np

from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.evidence import CONVINCING, Evidence, Reading

_EXPLAINED = 0.15  # the share that a joint may leave


def _is_linked(evidence: Evidence, one: int, other: int) -> bool:
    """Each motor's friction then turns with the sum or the difference of the joints' speeds, and not with either."""
    speeds = [evidence.speeds[..., one] + sign * evidence.speeds[..., other] for sign in (1, -1)]
    friction = {f"motor_{index}": evidence.windows.mean(np.sign(each)) for index, each in enumerate(speeds)}
    rows = evidence.powered[:, one] & evidence.powered[:, other] & (np.abs(list(friction.values())).min(axis=0) > 0.9)
    if rows.sum() < 60:
        return False
    ratios = []
    for joint in (one, other):
        weight = evidence.rival_terms(joint)
        linked = evidence.fit(joint, evidence.weight_terms(joint) | friction, without=["friction"], rows=rows)
        shares = np.array([linked.weights[name] for name in friction]) * [1, 1 if joint == one else -1]
        if linked.unexplained > _EXPLAINED or shares.min() < shares.max() / 3:
            return False
        ratios.append(linked.ratio_to(evidence.fit(joint, weight, rows=rows)))
    return max(ratios) < 0.8 and min(ratios) < CONVINCING


def test(evidence: Evidence) -> Reading | None:
    """Only neighbours in the chain are tried."""
    robot = evidence.setting.robot
    if robot is None:
        return None
    columns = {int(evidence.places[joint]): joint for joint in evidence.driven}
    for place, joint in columns.items():
        above = robot.joints_above(robot.joints[place].link)[1:2]
        if len(above) and int(above[0]) in columns and _is_linked(evidence, columns[int(above[0])], joint):
            first, second = evidence.names[columns[int(above[0])]], evidence.names[joint]
            cause = (
                f"{first} and {second} are coupled: their friction turns with {first} + {second} and {first} - "
                f"{second}, "
                "as when two motors drive both through a linkage. The model has a motor on each."
            )
            fix = (
                "Model the two motors as position servos on fixed tendons in MJCF, or leave these joints out of the "
                "mapping."
            )
            return Reading(Finding("linked_joints", "error", cause, fix), evidence.recording)
    return None

"""A drive whose strength changes during the log: at once, as when gains are switched, or steadily, as it warms."""

import numpy as np

from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.support.changes import exclude
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading
from sysid_pipeline.telemetry.reading.regression import LEAST_ROWS

_LEAST_SWITCH, _LEAST_DRIFT = 1.2, 1.05
_BETTER = 0.6  # of a joint's residual, that may be left
_MOMENTS = 15


def _comparable(evidence: Evidence, joint: int, late: Mask, early: Mask) -> Mask:
    """(T,) windows no faster than both parts get. A sweep that outruns a motor at its end is no change of gains."""
    rows, sizes = evidence.sliding[:, joint], np.abs(evidence.motion[1:, :, joint])
    if min((rows & late).sum(), (rows & early).sum()) < LEAST_ROWS / 3:
        return rows & False
    reach = np.min([sizes[:, rows & part].max(axis=1) for part in (late, early)], axis=0)
    return rows & (sizes <= 1.3 * reach[:, None]).all(axis=0)


def _varying(evidence: Evidence, joint: int, shape: Floats | Mask) -> tuple[float, float]:
    """The error that a motion takes where `shape` (T,) is 1, over that where it is 0; and the residual's ratio."""
    rows = _comparable(evidence, joint, shape > 0.7, shape < 0.3)
    if min((rows & (shape > 0.7)).sum(), (rows & (shape < 0.3)).sum()) < LEAST_ROWS / 3 or rows.sum() < LEAST_ROWS:
        return 1.0, 1.0
    fit = evidence.fit(joint, rows=rows)
    terms = {"load": evidence.load[:, joint]} | evidence.own_terms(joint)
    # The drive's damping goes with its stiffness, and so takes the same error whatever their size.
    lag = evidence.stated_gain("damping", joint) / evidence.stated_gain("stiffness", joint)
    factor = 0.0
    for _ in range(3):
        needed = np.sum([fit.weights[name] * terms[name] for name in ("load", "acceleration", "friction", "offset")], 0)
        drag = max(fit.weights["velocity"] - lag, 0.0) * terms["velocity"] if np.isfinite(lag) else 0.0
        fit = evidence.fit(joint, {"change": shape * (needed + drag), "drag": shape * terms["velocity"]}, rows=rows)
        factor = fit.weights["change"]
    if fit.errors["change"] > 0.25 * min(abs(factor), abs(1 + factor)):
        return 1.0, 1.0
    rival = evidence.fit(joint, evidence.rival_terms(joint), rows=rows)
    return 1 + factor, fit.ratio_to(rival)


def _is_off(factor: float, least: float) -> bool:
    return factor > 0 and not 1 / least < factor < least


def _moment(evidence: Evidence, joints: list[int]) -> float:
    """When a switch would best explain these joints, on ever finer grids."""
    time = evidence.windows.time
    usable = time[evidence.powered[:, joints].all(axis=1)]
    first, last = np.percentile(usable if len(usable) > LEAST_ROWS else time, [8, 92])
    for _ in range(2):
        moments = np.linspace(first, last, _MOMENTS)
        misfits = [sum(np.log(_varying(evidence, joint, time > each)[1]) for joint in joints) for each in moments]
        best = int(np.argmin(misfits))
        first, last = moments[max(best - 1, 0)], moments[min(best + 1, _MOMENTS - 1)]
    return float(moments[best])


def test(evidence: Evidence) -> Reading | None:
    """A switch is refused, since no one model has both gains. A drift is named."""
    time = evidence.windows.time
    if evidence.setting.robot is None or evidence.setting.gains_vary or not evidence.servos:
        return None
    ramp = (time - time[0]) / (time[-1] - time[0])
    drifts = {joint: _varying(evidence, joint, ramp) for joint in evidence.servos}
    # A switch shows as some drift, which spares clean logs the search for its moment.
    joints = [joint for joint, (_, left) in drifts.items() if left < 0.92]
    if not joints:
        return None
    moment = _moment(evidence, joints[:4])
    switches = {joint: _varying(evidence, joint, time > moment) for joint in joints}
    switched = sum(np.log(switches[joint][1] / drifts[joint][1]) for joint in joints) < 0
    found = {
        evidence.names[joint]: factor
        for joint, (factor, left) in (switches if switched else drifts).items()
        if _is_off(factor, _LEAST_SWITCH if switched else _LEAST_DRIFT) and left < _BETTER
    }
    if not found:
        return None
    strength = 1 / float(np.median(list(found.values())))
    if not switched:
        how = "weaker" if strength < 1 else "stronger"
        cause = (
            f"The drives of {listing(found, 4)} grow {how} through the log, by {abs(strength - 1):.0%} in all, as "
            "when motors warm."
        )
        fix = "The fit gives their average. Record shorter logs, each at the temperature at which the robot works."
        return Reading(Finding("drift", "warning", cause, fix), evidence.recording)
    end = float(evidence.recording.position.time[-1])
    stretch = (round(moment - 0.3, 2), round(end, 2)) if moment > 0.35 * end else (0.0, round(moment + 0.3, 2))
    cause = (
        f"At about {moment:.1f} s the stiffness of {listing(found, 4)} changes by a factor of {strength:.2g}, which "
        "the log does not record."
    )
    fix = "Map `stiffness` and `damping`, or give each part's gains under `chunks`. Or else exclude one part."
    changes = (exclude([list(stretch)]),)
    return Reading(
        Finding("gains_switch", "error", cause, fix, changes=changes, time=moment), evidence.leaving_out([stretch])
    )

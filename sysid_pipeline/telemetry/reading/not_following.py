"""A motor that is off or limp: its joint is far from its command, and makes no way toward it."""

import numpy as np

from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.breaks import runs_of
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading
from sysid_pipeline.telemetry.reading.legs import is_oriented
from sysid_pipeline.telemetry.reading.regression import LEAST_ROWS

_FAR, _VERY_FAR = 0.1, 0.5  # rad; a joint that presses on something is seldom further off than the second
_LEAST_SECONDS = 1.0
_MARGIN = 0.3  # s, in which a joint falls away from its command or catches up with it
_PULLS = 0.4  # of the joint's peak load and speed
_LAGS = (0.03, 0.06, 0.1)  # s
_MOST = 0.6  # of a log, that may be left out


def _limp(evidence: Evidence, joint: int) -> list[tuple[float, float]]:
    windows, facts, powered = evidence.windows, evidence.facts[joint], evidence.powered[:, joint]
    reached = evidence.motion[0, powered, joint]
    goal = np.clip(evidence.goal[..., joint], min(facts.lower, reached.min()), max(facts.upper, reached.max()))
    error, asked = windows.mean(goal) - evidence.motion[0, :, joint], windows.mean(goal, 1)
    speed, spacing = evidence.motion[1, :, joint], windows.time[1] - windows.time[0]
    reach = max(round(0.4 / spacing), 1)

    def nearby(values: np.ndarray, reach: int = reach) -> np.ndarray:
        return np.convolve(values, np.ones(2 * reach + 1), "full")[reach:-reach]

    # A slow or saturated servo is far off too, but it runs toward its command.
    pace = np.maximum(nearby(np.abs(asked)), nearby(np.abs(error)))
    progress = np.maximum(nearby(np.sign(error) * speed), nearby(np.sign(asked) * speed)) / np.maximum(pace, 1e-9)
    far = _FAR / (10 if facts.prismatic else 1)
    # A command that is too quick to follow averages out.
    lasting = nearby(error, reach // 2 + 1) / (2 * (reach // 2 + 1) + 1)
    weight = evidence.rigid.under(_gravity(evidence))[:, joint]
    carries = np.abs(weight[powered]).max()
    unused = np.zeros(len(error), dtype=bool)
    if joint in evidence.servos:  # a limp joint may be swung along by the others, but its error does no work
        size = nearby(error**2)
        usual = evidence.sliding[:, joint] & (size <= np.median(size[powered]))
        if usual.sum() >= LEAST_ROWS:
            terms = {"load": evidence.load[:, joint]} | evidence.own_terms(joint)
            weights = evidence.fit(joint, target=error, rows=usual).weights
            needed = sum(weight * np.nan_to_num(terms[name]) for name, weight in weights.items())
            unused = (nearby((error - needed) ** 2) > 0.5 * size) & (size > 4 * np.median(size[usual]))
    # A saturated motor spends its most on the links' load or on speed, and toward its command. A limp one spends none.
    pull = np.sign(error) * (_share_of_peak(evidence.load[:, joint], powered) + _share_of_peak(speed, powered))
    stretches = []
    for start, stop in runs_of(powered & ((progress < 0.25) | unused)):
        own = lasting[start:stop]
        if (stop - start) * spacing < _LEAST_SECONDS:
            continue
        on_both_sides = min(own.max(), -own.min()) > far
        lets_go = np.abs(weight[start:stop]).mean() < 0.15 * carries and np.ptp(own) > 2 * far
        saturates = pull[start:stop].mean() > _PULLS or _chases(evidence, joint, slice(start, stop))
        very_far = np.percentile(np.abs(own), 75) > _VERY_FAR / _FAR * far
        if not saturates and (on_both_sides or lets_go or very_far):
            margin = _MARGIN + reach * spacing
            stretches.append((float(windows.time[start] - margin), float(windows.time[stop - 1] + margin)))
    return stretches


def _chases(evidence: Evidence, joint: int, rows: slice) -> bool:
    """Whether it runs, a little late, after a command that changes sides too often for the windows to show that."""
    time, position = evidence.recording.position.column(joint)
    speed = np.gradient(position, time)
    inside = (time >= evidence.windows.time[rows][0]) & (time <= evidence.windows.time[rows][-1])
    commands, peak = evidence.recording.channels["position_command"], np.percentile(np.abs(speed), 95)
    for lag in _LAGS if inside.any() else ():
        side = np.sign(commands.held_at(time[inside] - lag)[:, joint] - position[inside])
        if (side * speed[inside]).mean() > _PULLS * peak:
            return True
    return False


def _share_of_peak(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    values = np.nan_to_num(values)
    return values / max(float(np.percentile(np.abs(values[rows]), 95)), 1e-9)


def _gravity(evidence: Evidence) -> np.ndarray:
    return evidence.setting.robot.gravity if evidence.setting.robot else np.zeros(3)


def test(evidence: Evidence) -> Reading | None:
    """Those stretches are left out. If they are most of the log, it is refused."""
    recording = evidence.recording
    commanded = recording.has("position_command") & recording.has("position") & evidence.powered.any(axis=0)
    if len(evidence.windows.time) < 2:
        return None
    found = {
        evidence.names[joint]: own for joint in np.flatnonzero(commanded).tolist() if (own := _limp(evidence, joint))
    }
    # The ground holds an ankle far from its command too. A robot that goes limp lets go with most of its joints.
    may_stand = evidence.setting.robot is None and is_oriented(recording)
    if len(found) <= may_stand * commanded.sum() // 2:
        return None
    stretches, time = sorted(each for own in found.values() for each in own), evidence.windows.time
    inside = np.any([(time >= start) & (time <= end) for start, end in stretches], axis=0)
    spans = [(max(time[start] - evidence.windows.half, 0.0), time[stop - 1]) for start, stop in runs_of(inside)]
    cause = (
        f"{listing(found, 4)} {'does' if len(found) == 1 else 'do'} not follow the commands from "
        f"{listing((f'{start:.1f} to {end:.1f} s' for start, end in spans), 4)}, as if the motor were off or limp."
    )
    if inside.mean() > _MOST:
        fix = "Record with the motors on. If a joint has no motor or follows another column, correct the mapping."
        return Reading(Finding("not_following", "error", cause, fix, time=spans[0][0]), evidence.leaving_out(stretches))
    fix = "If the log says when the torque was off, map that as `torque_enable`."
    finding = Finding("not_following", "warning", f"{cause} That is left out.", fix, time=spans[0][0])
    return Reading(finding, evidence.leaving_out(stretches))

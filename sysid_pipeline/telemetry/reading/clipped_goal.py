"""A goal that was logged before the driver clipped it to some distance from the position, as LeRobot does."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from sysid_pipeline.model.recording import Recording
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading
from sysid_pipeline.telemetry.reading.mending import with_values
from sysid_pipeline.telemetry.reading.regression import Regression

_EXPLAINED, _BETTER = 0.12, 0.35  # the share that may be left; and of the residual without a clip
_TRIED, _ROWS = 14, 30_000
_SLOPES = (1.0, -1.0, 0.3, -0.25)  # of the damping, that a motor's limit would clip too


def _clipped(recording: Recording, limits: Floats) -> Recording:
    goals = recording.channels["position_command"]
    position = recording.position.interpolated_at(goals.time)
    sent = position + np.clip(goals.values - position, -limits, limits)
    return with_values(recording, "position_command", np.where(np.isfinite(limits), sent, goals.values))


def _best_limit(evidence: Evidence, joint: int, signal: Floats) -> tuple[float, Regression]:
    """The level at which to clip a signal (T, K) so that it best balances the joint, on ever finer grids."""
    weight = evidence.weight_terms(joint)

    def fit(limit: float) -> Regression:
        return evidence.fit(joint, weight, target=evidence.windows.mean(np.clip(signal, -limit, limit)))

    low, high = np.percentile(np.abs(signal[evidence.powered[:, joint]]), [10, 99]) + 1e-6
    for _ in range(2):
        limits = np.geomspace(low, high, _TRIED)
        best = int(np.argmin([fit(limit).unexplained for limit in limits]))
        low, high = limits[max(best - 1, 0)], limits[min(best + 1, _TRIED - 1)]
    return float(limits[best]), fit(limits[best])


def _limit(evidence: Evidence, joint: int) -> float | None:
    """A motor that saturates differs: it clips the damping's effort too, and its limit may fall with speed."""
    plain = evidence.fit(joint, evidence.weight_terms(joint))
    if plain.unexplained < _EXPLAINED / 2:
        return None
    error = evidence.goal[..., joint] - evidence.sampled("position")[..., joint]
    limit, clipped = _best_limit(evidence, joint, error)
    if clipped.unexplained > min(_EXPLAINED, _BETTER * plain.unexplained):
        return None
    if clipped.weights["friction"] > 0.5 * limit:
        return None  # nothing is left of the error but its sign
    lag = evidence.stated_gain("damping", joint) / evidence.stated_gain("stiffness", joint)
    lag = lag if np.isfinite(lag) else clipped.weights["velocity"]
    rivals = (_best_limit(evidence, joint, error - share * lag * evidence.speeds[..., joint])[1] for share in _SLOPES)
    return limit if all(clipped.rms < each.rms for each in chain(rivals, _with_speed_limits(evidence, joint))) else None


def _with_speed_limits(evidence: Evidence, joint: int) -> Iterator[Regression]:
    """A firmware that limits its target's speed falls behind the goal in much the same way."""
    time, goals = (each[:_ROWS] for each in evidence.recording.channels["position_command"].column(joint))
    rates = np.percentile(np.abs(evidence.speeds[evidence.powered[:, joint], :, joint]), 90) * np.geomspace(
        0.7, 1.3, 25
    )
    targets = np.tile(goals[:, None], len(rates))
    for row, step in enumerate(np.diff(time), 1):
        targets[row] = targets[row - 1] + np.clip(goals[row - 1] - targets[row - 1], -rates * step, rates * step)
    rows = evidence.sliding[:, joint] & (evidence.windows.time < time[-1])
    for target in targets.T:
        sent = np.interp(evidence.windows.points, time, target)
        terms = evidence.weight_terms(joint) | {"delay": evidence.windows.mean(sent, 1)}
        yield evidence.fit(joint, terms, target=evidence.windows.mean(sent) - evidence.motion[0, :, joint], rows=rows)


def _refined(evidence: Evidence, joints: list[int], limits: Floats) -> float:
    """The factor on the limits that fits best once goals are clipped where they were sent, and then held."""

    def misfit(factor: float) -> float:
        trial = evidence.of(_clipped(evidence.recording, limits * factor))
        trial.rigid, trial.powered, trial.gravity = evidence.rigid, evidence.powered, evidence.gravity
        fits = (trial.fit(joint, trial.weight_terms(joint), without=["delay"]) for joint in joints)
        return sum(np.log(each.unexplained) for each in fits)

    factors = np.linspace(0.9, 1.2, 16)
    best = factors[np.argmin([misfit(each) for each in factors])]
    factors = best + np.linspace(-0.02, 0.02, 11)
    return float(factors[np.argmin([misfit(each) for each in factors])])


def test(evidence: Evidence) -> Reading | None:
    """The clip is applied to the commands. One that several joints share is taken to be every joint's."""
    found = {joint: limit for joint in evidence.servos if (limit := _limit(evidence, joint))}
    if not found:
        return None
    limits, shared = np.full(len(evidence.names), np.inf), np.ptp(list(found.values())) < 0.25 * max(found.values())
    limits[list(found)] = list(found.values())
    if shared:
        limits[evidence.servos] = np.median(list(found.values()))
        limits *= _refined(evidence, list(found), limits)
    for joint in () if shared else found:
        limits[joint] *= _refined(evidence, [joint], limits)
    sizes = (f"{limits[joint]:.3g} for {evidence.names[joint]}" for joint in found)
    cause = (
        f"The goal was logged before it was clipped to a distance from the position: {listing(sizes, 4)}. "
        "The commands are replayed with that clip."
    )
    fix = "Log the goal that was really sent, and apply the same clip in your simulator."
    return Reading(Finding("clipped_goal", "warning", cause, fix), _clipped(evidence.recording, limits))

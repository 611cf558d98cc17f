"""Find the stretches in which an outside force acts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.engines.base import Engine, in_threads
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.reach import measured_poses
from sysid_pipeline.estimation.outliers.forces import Push, explain
from sysid_pipeline.estimation.outliers.outside_effort import OutsideEffort, outside_effort
from sysid_pipeline.estimation.outliers.own_faults import Suspect, not_the_models_own
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.rigid_body import robot_size
from sysid_pipeline.model.touchers import NEAR, clearances
from sysid_pipeline.support.arrays import Floats, Mask


class Threshold(NamedTuple):
    """An effort must pass these multiples of a joint's usual unexplained effort, and of its friction."""

    spreads: float
    frictions: float


# A joint that sticks can rest anywhere within its friction, in the log and in the replay. A fit that has bent to the
# pushes overstates both scales, so the first look is lenient.
STRICT, LENIENT = Threshold(6.0, 2.0), Threshold(4.0, 1.0)
_LEAST_EFFORT = 0.01  # of a joint's usual motor effort; a simulated log has no noise to set the scale
_LOWER_QUARTILE = 0.3186  # of the size of a standard normal variable
_EDGE, _EDGE_OF_PEAK = 0.5, 0.15  # of the threshold, and of the peak: where a stretch ends
_BRIEFEST, _MARGIN = 0.15, 0.05  # s
_EXPLAINED, WHOLLY_EXPLAINED, _BEYOND_DOUBT = 0.75, 0.95, 0.98
_MOST_LEFT = 2.0  # squared thresholds
_EXTREME = 0.5  # percent, at either end
_MOST_INSTANTS = 40


@dataclass(frozen=True, eq=False)
class Event:
    """One stretch of one chunk. Times are in seconds."""

    experiment: Experiment
    start: float
    end: float
    pressed: Floats  # (T,) the times at which the force is at least half its peak
    joints: list[str]
    push: Push
    square_error: float  # rad^2 s, of the replay within it
    is_a_force: bool  # the push explains it. Under a fit that has bent to it, a real one may not seem to be
    doubtful: bool = False  # a missing effect could leave the same, so only a surface that fits can show it to be real

    @property
    def duration(self) -> float:
        """In seconds."""
        return self.end - self.start

    @property
    def severity(self) -> float:
        """The replay's mean square error within it, in rad^2."""
        return self.square_error / self.duration

    @property
    def recording(self) -> str:
        """Its name."""
        return self.experiment.chunk.data.name

    def record(self) -> Disturbance:
        """As JSON holds it."""
        return {
            "recording": self.recording,
            "start": round(self.start, 3),
            "end": round(self.end, 3),
            "joints": self.joints,
            "links": self.push.links,
            "force": [float(f"{each:.3g}") for each in self.push.force] if self.push.determined else None,
        }


def _pooled(signals: Sequence[OutsideEffort], parts: Sequence[Floats]) -> Floats:
    """(..., all T, J) from each signal's (..., T, n), with NaN for the joints that it holds."""
    wide = [np.full((*part.shape[:-1], len(signals[0].experiment.robot.joints)), np.nan) for part in parts]
    for signal, part, own in zip(signals, parts, wide):
        own[..., signal.experiment.joints.simulated] = part
    return np.concatenate(wide, axis=-2)


def _percentile(values: Floats, percent: float) -> Floats:
    """(..., J) over the instants of (..., T, J); NaN for a joint with none."""
    ordered, known = np.sort(values, axis=-2), np.isfinite(values).sum(axis=-2, keepdims=True)
    return np.take_along_axis(ordered, (np.maximum(known - 1, 0) * percent / 100).astype(int), axis=-2)[..., 0, :]


def _runs(mask: Mask) -> list[slice]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [slice(*pair) for pair in edges.reshape(-1, 2).tolist()]


def _stretches(level: Floats, period: float) -> Iterator[slice]:
    """Where the effort over its threshold (T,) passes 1, out to where it has died away."""
    raised = np.zeros(len(level), dtype=bool)
    for run in _runs(level > _EDGE):
        raised[run] = level[run] > _EDGE_OF_PEAK * level[run].max()
    for gap in _runs(~raised)[int(not raised[0]) : None if raised[-1] else -1]:
        raised[gap] = (gap.stop - gap.start) * period < _BRIEFEST
    return (run for run in _runs(raised) if (level[run] > 1).sum() * period >= _BRIEFEST)


def _on_the_surface(experiment: Experiment, dynamics: Dynamics, time: Floats) -> bool:
    """There the model has a force of its own, and what is left is the model's fault."""
    if not experiment.touching:
        return False
    heights = clearances(experiment.robot, experiment.touching, dynamics, measured_poses(experiment, time))
    return bool(heights.min() < NEAR * robot_size(experiment.robot) / 2)


def _event(suspect: Suspect, dynamics: Dynamics) -> Event | None:
    signal, rows, limits = suspect
    experiment, time, efforts = signal.experiment, signal.time[rows], np.nan_to_num(signal.effort[rows])
    if _on_the_surface(experiment, dynamics, time):
        return None
    some, level = slice(None, None, 1 + len(time) // _MOST_INSTANTS), np.abs(efforts / limits).max(axis=1)
    push = explain(experiment, time[some], efforts[some], limits)
    # What the force leaves must be no disturbance in itself, unless it is only the linearisation's error.
    left = (1 - push.share) * ((efforts / limits) ** 2).sum(axis=1).mean()
    peaks = suspect.peaks
    return Event(
        experiment,
        float(max(time[0] - _MARGIN, experiment.chunk.time[0])),
        float(min(time[-1] + _MARGIN, experiment.chunk.time[-1])),
        time[level >= level.max() / 2],
        [experiment.joint_names[joint] for joint in np.argsort(-peaks) if peaks[joint] > limits[joint]],
        push,
        float(np.nansum(signal.error[rows] ** 2) * signal.period),
        push.share >= (_EXPLAINED if left < _MOST_LEFT else WHOLLY_EXPLAINED),
    )


def find_events(
    experiments: Sequence[Experiment], engine: Engine, dynamics: Dynamics, threshold: Threshold = STRICT
) -> list[Event]:
    """Under one set of values. What is usual comes from the training chunks, if there are any.

    A standing robot has none: the ground takes up a push in ways that its joints cannot tell apart.
    """
    return _judged(*_suspects(experiments, engine, dynamics, threshold), dynamics)


def _suspects(
    experiments: Sequence[Experiment], engine: Engine, dynamics: Dynamics, threshold: Threshold
) -> tuple[list[Suspect], list[Suspect]]:
    """Every stretch of unusual effort, and those among them that do not look like the model's own fault."""
    fixed = [each for each in experiments if not each.chunk.support.has_unknown_forces]
    signals = list(filter(None, in_threads(lambda each: outside_effort(each, engine, dynamics), fixed)))
    if not (trained := [each for each in signals if each.experiment.chunk.role == "train"] or signals):
        return [], []
    spread = _percentile(np.abs(_pooled(trained, [each.effort for each in trained])), 50) / 0.6745
    motor = _percentile(np.abs(_pooled(trained, [each.demand[2] for each in trained])), 90)
    least = np.fmax(
        threshold.frictions * dynamics.friction, np.fmax(threshold.spreads * spread, _LEAST_EFFORT * np.nanmax(motor))
    )
    found, calm = [], {}
    for signal in signals:
        own = threshold.spreads * _percentile(np.abs(signal.effort), 25) / _LOWER_QUARTILE
        limits = np.fmax(own, least[signal.experiment.joints.simulated]) + 1e-12
        level = np.nan_to_num(np.abs(signal.effort) / limits).max(axis=1)
        found += [Suspect(signal, rows, limits) for rows in _stretches(level, signal.period)]
        calm[signal] = np.where((level > _EDGE)[:, None], np.nan, signal.demand)
    demands = _pooled(trained, [calm[signal] for signal in trained])
    usual = np.stack([_percentile(demands, percent) for percent in (_EXTREME, 100 - _EXTREME)])
    return found, not_the_models_own(found, usual)


def _judged(suspects: Sequence[Suspect], cleared: Sequence[Suspect], dynamics: Dynamics) -> list[Event]:
    """One joint alone cannot tell of a surface, so if that is in doubt it is dropped."""
    clear = set(map(id, cleared))
    worth_explaining = [each for each in suspects if id(each) in clear or each.main.sum() > 1]
    events = [
        replace(event, doubtful=id(each) not in clear or not event.is_a_force)
        for each in worth_explaining
        if (event := _event(each, dynamics))
    ]
    # Where most such stretches are the model's fault, one that only resembles a push is likelier another of them.
    suspected = Counter(each.signal.experiment.chunk.data.name for each in suspects)
    explained = Counter(each.recording for each in events if not each.doubtful)
    poor = {name for name, count in suspected.items() if count > 2 * explained[name]}
    return [
        replace(each, doubtful=True) if each.recording in poor and each.push.share < _BEYOND_DOUBT else each
        for each in events
    ]

"""Tell a model's own faults from outside forces. A push does not know what the robot is being asked to do."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sysid_pipeline.estimation.outliers.outside_effort import OutsideEffort
from sysid_pipeline.support.arrays import Floats, Mask

_ONSET, _TRANSIENT = 0.15, 1.0  # s
_MAIN_JOINT = 0.2  # of the largest effort
_ABRUPT = 8.0  # times the chunk's median acceleration
_RECURS = 3


class Suspect(NamedTuple):
    """A stretch in which some joint's unexplained effort passes its entry of `limits` (n,)."""

    signal: OutsideEffort
    rows: slice
    limits: Floats

    @property
    def peaks(self) -> Floats:
        """(n,) N m."""
        return np.abs(np.nan_to_num(self.signal.effort[self.rows])).max(axis=0)

    @property
    def main(self) -> Mask:
        """(n,) the joints that take a fair part of it."""
        peaks = self.peaks
        return (peaks > self.limits / 2) & (peaks >= _MAIN_JOINT * peaks[peaks > self.limits].max())

    @property
    def onset(self) -> slice:
        """The instants around its start."""
        reach = max(round(_ONSET / self.signal.period), 1)
        return slice(max(self.rows.start - reach, 0), self.rows.start + reach)


def _falls_short(suspect: Suspect, usual: Floats) -> bool:
    """Whether its joints lag just as more is asked of them than elsewhere, as with saturation or a stop.

    A surface is met at an extreme pose too, so the pose counts only where one joint alone feels it.
    """
    signal, main = suspect.signal, suspect.main
    low, high = usual[:, :, None, signal.experiment.joints.simulated]
    pushed_up = np.nansum(signal.effort[suspect.rows.start : suspect.onset.stop], axis=0) > 0
    demand = signal.demand[:, suspect.onset]
    beyond = np.where(pushed_up, demand < low, demand > high).any(axis=1)[: 4 if main.sum() == 1 else 3]
    return bool(beyond.any(axis=0)[main].all())


def _is_a_transient(suspect: Suspect) -> bool:
    """Whether it comes and goes with an abrupt command, which shows every error of delay, inertia and limits."""
    signal, rows = suspect.signal, suspect.rows
    jolt = np.linalg.norm(np.nan_to_num(signal.demand[1]), axis=1)
    earliest = max(rows.stop - round(_TRANSIENT / signal.period), 0)
    return bool(jolt[earliest : suspect.onset.stop].max(initial=0) > max(_ABRUPT * np.median(jolt), jolt.max() / 20))


def not_the_models_own(suspects: Sequence[Suspect], usual: Floats) -> list[Suspect]:
    """`usual` (2, 4, J) bounds each `OutsideEffort.demand` where nothing is amiss."""

    def lone_joint(each: Suspect) -> str | None:
        names = np.array(each.signal.experiment.joint_names)[each.main]
        return str(names[0]) if len(names) == 1 else None

    # What keeps happening to one joint, and never to the joints around it, is that joint's.
    shared = {
        name
        for each in suspects
        if not lone_joint(each)
        for name in np.array(each.signal.experiment.joint_names)[each.main]
    }
    recurring = {
        name for name, count in Counter(map(lone_joint, suspects)).items() if name and count >= _RECURS
    } - shared
    return [
        each
        for each in suspects
        if not (lone_joint(each) in recurring or _is_a_transient(each) or _falls_short(each, usual))
    ]

"""What a ROS trajectory controller makes of timed points: it interpolates, replaces and holds them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sysid_pipeline.model.recording import Signal
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.telemetry.mapping import Approach

RESOLUTION = 1e-3  # s between the commands that stand for a smooth stretch


@dataclass(frozen=True, eq=False)
class Points:
    """The points of all trajectories, in the order in which they were received."""

    received: Floats  # (N,) s, when the point's trajectory reached the controller
    due: Floats  # (N,) s
    first: Any  # (N,) whether it is the first of its trajectory
    state: Floats  # (N, 4, J) position, velocity, acceleration and effort; NaN where not given
    start: Floats  # (N,) s, from which its trajectory's times count
    late: Any  # (N,) whether it was stamped, and already due when it was received

    def rows(self, kept: Any) -> "Points":
        """Some of them."""
        return Points(*(each[kept] for each in vars(self).values()))


class Playback:
    """Each point ends a segment, which starts at the point before or, for a first point, where `approach` says."""

    def __init__(self, points: Points, approach: Approach, position: Signal, velocity: Signal | None) -> None:
        firsts, trajectory = np.flatnonzero(points.first), np.cumsum(points.first) - 1
        received = points.received[firsts]
        if approach in ("when_due", "from_stamp"):
            awaited = (points.due if approach == "when_due" else points.start)[firsts]
            received = np.minimum.accumulate(np.maximum(received, awaited)[::-1])[::-1]
        self.due, self.end = points.due, points.state.copy()
        self.origin = np.where(points.first, received[trajectory], np.roll(points.due, 1))
        self.begin = np.clip(self.origin, received[trajectory], np.append(received[1:], np.inf)[trajectory])
        self.start = np.roll(self.end, 1, axis=0)
        self.start[firsts] = np.nan
        self.start[firsts, 0] = position.interpolated_at(received)
        self.start[firsts, 1] = np.nan_to_num(velocity.interpolated_at(received)) if velocity else 0.0
        self.start[firsts, 2] = 0.0
        if approach in ("from_command", "from_stamp"):
            for row in firsts[(self.due[firsts] > received) & (firsts > 0)]:
                time = self.begin[row : row + 1]
                sent = self._state(np.minimum(self._rows_at(time), row - 1), time)[0]
                self.start[row] = np.where(np.isfinite(sent[0]), sent, self.start[row])

    def _rows_at(self, time: Floats) -> Any:
        return np.maximum(np.searchsorted(self.begin, time + 1e-9, side="right") - 1, 0)

    def commands(self, until: float) -> Signal:
        """Held commands (T, 4 J) that average to the controller's. NaN keeps a joint's last command."""
        stop = np.minimum(np.append(self.begin[1:], np.inf), until)
        moving = np.maximum(np.minimum(self.due, stop) - self.begin, 0)
        counts = np.ceil(moving / RESOLUTION - 1e-6).astype(int)
        rows = np.repeat(np.arange(len(counts)), counts)
        step = moving[rows] / counts[rows]
        time = self.begin[rows] + step * (np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows])
        arrival = np.maximum(self.due, self.begin)
        held = np.flatnonzero(arrival < stop - 1e-9)
        values = np.concatenate([self._state(rows, time + step / 2), self._state(held, arrival[held])])
        time = np.concatenate([time, arrival[held]])
        return Signal(time, values.reshape(len(time), self.end[0].size)).rows(np.argsort(time, kind="stable"))

    def _state(self, rows: Any, time: Floats) -> Floats:
        """(T, 4, J) on a line, a cubic or a quintic, as both ends give positions, velocities or accelerations."""
        (p0, v0, a0, e0), (p1, v1, a1, e1) = self.start[rows].swapaxes(0, 1), self.end[rows].swapaxes(0, 1)
        span = np.maximum(self.due[rows] - self.origin[rows], 1e-9)[:, None]
        arrived = (time >= self.due[rows] - 1e-9)[:, None]
        s = np.where(arrived, 1.0, (time - self.origin[rows])[:, None] / span)
        p0 = np.where(np.isfinite(p0), p0, p1)
        rise, v0, v1, a0, a1 = p1 - p0, v0 * span, v1 * span, a0 * span**2, a1 * span**2
        zero = np.zeros_like(rise)
        line = [rise, zero, zero, zero, zero]
        cubic = [v0, 3 * rise - 2 * v0 - v1, v0 + v1 - 2 * rise, zero, zero]
        quintic = [
            v0,
            a0 / 2,
            10 * rise - 6 * v0 - 4 * v1 - 1.5 * a0 + 0.5 * a1,
            -15 * rise + 8 * v0 + 7 * v1 + 1.5 * a0 - a1,
            6 * rise - 3 * v0 - 3 * v1 - 0.5 * a0 + 0.5 * a1,
        ]
        terms = np.where(np.isfinite(v0 + v1 + a0 + a1), quintic, np.where(np.isfinite(v0 + v1), cubic, line))
        position = p0 + sum(term * s**power for power, term in enumerate(terms, 1))
        velocity = sum(power * term * s ** (power - 1) for power, term in enumerate(terms, 1)) / span
        acceleration = sum(power * (power - 1) * term * s ** (power - 2) for power, term in enumerate(terms[1:], 2))
        effort = np.where(np.isfinite(e0), e0 + s * (e1 - e0), e1)
        # A point that is due on receipt is passed on with its velocity. After any other, the robot is held at rest.
        passed_on = (self.due[rows] <= self.origin[rows] + 1e-9)[:, None]
        held = [p1, np.where(passed_on, np.nan_to_num(self.end[rows, 1]), 0.0) + zero, zero, effort]
        return np.where(arrived, held, [position, velocity, acceleration / span**2, effort]).swapaxes(0, 1)

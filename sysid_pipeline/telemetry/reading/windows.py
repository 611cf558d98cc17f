"""A log's channels, averaged over short windows.

Averaging is linear, so an equation between channels still holds between their averages. It removes the noise of
differentiation, and the steps of held commands.
"""

import numpy as np

from sysid_pipeline.model.recording import MEASURED, Recording, Signal
from sysid_pipeline.support.arrays import Floats

_HALF_WIDTH, _LEAST_SAMPLES = 0.08, 4  # s; and samples on each side, for a slow log
_POINTS, _MOST_WINDOWS = 25, 1200


class Windows:
    """T windows spread over a recording, each of K points."""

    def __init__(self, position: Signal, period: float) -> None:
        self.half = max(_HALF_WIDTH, _LEAST_SAMPLES * period)
        first, last = position.time[0] + self.half, position.time[-1] - self.half
        count = int(np.clip((last - first) / (self.half / 2), 0, _MOST_WINDOWS))
        self.time = np.linspace(first, last, count)
        offsets, self.step = np.linspace(-self.half, self.half, _POINTS, retstep=True)
        self.points = self.time[:, None] + offsets
        bell = (1 - (offsets / self.half) ** 2) ** 3
        bell[[0, 1, -2, -1]] = 0.0
        bell /= bell.sum()
        slope = (np.roll(bell, 1) - np.roll(bell, -1)) / (2 * self.step)
        curvature = (np.roll(bell, 1) - 2 * bell + np.roll(bell, -1)) / self.step**2
        self._kernels = np.array([bell, slope, curvature])
        self.spread = float(np.sqrt(bell @ offsets**2))  # s
        self._sampled: dict[tuple[Signal, bool], Floats] = {}
        self._averaged: dict[tuple[Signal, bool, int], Floats] = {}

    def mean(self, values: Floats, derivative: int = 0) -> Floats:
        """(T, ...) from values (T, K, ...): their average, or that of their first or second derivative."""
        return np.tensordot(self._kernels[derivative], values, (0, 1))

    def sampled(self, recording: Recording, channel: str) -> Floats:
        """(T, K, J), NaN for a joint that lacks the channel. A command is held, and a measurement interpolated."""
        if (signal := recording.channels.get(channel)) is None:
            return np.broadcast_to(np.nan, (*self.points.shape, len(recording.joints)))
        key = signal, channel in MEASURED
        if key not in self._sampled:
            values = signal.interpolated_at(self.points.ravel()) if channel in MEASURED else self._held(signal)
            self._sampled[key] = values.reshape(*self.points.shape, signal.values.shape[1])
        return self._sampled[key]

    def averaged(self, recording: Recording, channel: str, derivative: int = 0) -> Floats:
        """(T, J) the `mean` of a channel's samples."""
        if (signal := recording.channels.get(channel)) is None:
            return np.full((len(self.time), len(recording.joints)), np.nan)
        key = signal, channel in MEASURED, derivative
        if key not in self._averaged:
            self._averaged[key] = self.mean(self.sampled(recording, channel), derivative)
        return self._averaged[key].copy()

    def _held(self, signal: Signal) -> Floats:
        """The mean around each point, so that it does not matter where the steps fall."""
        points = self.points.ravel()
        means = np.full((len(points), signal.values.shape[1]), np.nan)
        for index in np.flatnonzero(signal.present):
            time, values = signal.column(int(index))
            area = np.append(0.0, np.cumsum((values[:-1] - values[0]) * np.diff(time)))
            ends = points + np.array([[-0.5], [0.5]]) * self.step
            rows = np.maximum(np.searchsorted(time, ends, side="right") - 1, 0)
            integrals = area[rows] + (values[rows] - values[0]) * (ends - time[rows])
            means[:, index] = values[0] + (integrals[1] - integrals[0]) / self.step
        return means

"""Measured channels on the position's clock."""

import numpy as np

from sysid_pipeline.model.recording import Signal
from sysid_pipeline.support.arrays import Floats

_SAME_INSTANT = 1e-6  # s
_OWN_CLOCKS = 0.6  # of the rows, that even the fullest joint then has


def on_clock(signal: Signal, time: Floats) -> Floats:
    """(T, J) interpolated between neighbouring samples, and missing across a gap or beyond the ends."""
    if len(signal.time) == len(time) and np.array_equal(signal.time, time):
        return signal.values
    values = np.full((len(time), signal.values.shape[1]), np.nan)
    for index in np.flatnonzero(signal.present):
        stamps, column = signal.column(int(index))
        after = np.clip(np.searchsorted(stamps, time), 0, len(stamps) - 1)
        before = np.maximum(after - 1, 0)
        exact = np.minimum(np.abs(stamps[after] - time), np.abs(stamps[before] - time)) < _SAME_INSTANT
        usual = np.median(np.diff(stamps)) if len(stamps) > 1 else 0.0
        bridged = (stamps[before] <= time) & (time <= stamps[after]) & (stamps[after] - stamps[before] < 1.75 * usual)
        values[:, index] = np.where(exact | bridged, np.interp(time, stamps, column), np.nan)
    return values


def on_one_clock(signal: Signal) -> Signal:
    """Joints that were each stamped at their own instants, on the clock of the one with the most samples."""
    known = np.isfinite(signal.values)
    if not len(known) or known.sum(axis=0).max() > _OWN_CLOCKS * len(known):
        return signal
    time = signal.time[known[:, known.sum(axis=0).argmax()]]
    return Signal(time, on_clock(signal, time))

"""Logged commands on the simulation's time grid."""

import numpy as np

from sysid_pipeline.model.recording import Signal
from sysid_pipeline.support.arrays import Floats

_SETTING_OFF = 0.2  # s in which a servo is well on its way


def step_averages(signal: Signal, edges: Floats, interpolate: bool) -> Floats:
    """(K, J) each command averaged over each step between `edges` (K + 1,); zero where a joint has none.

    Averaging, unlike sampling, makes a rollout continuous in the commands' timing.
    """
    averages = np.zeros((len(edges) - 1, signal.values.shape[1]))
    for index in np.flatnonzero(signal.present):
        time, values = signal.column(int(index))
        if interpolate:
            averages[:, index] = np.interp((edges[:-1] + edges[1:]) / 2, time, values)
            continue
        # Integrate the change from the first value, which keeps round-off small in a long log.
        change = values - values[0]
        area = np.concatenate([[0.0], np.cumsum(change[:-1] * np.diff(time))])
        held = np.maximum(np.searchsorted(time, edges, side="right") - 1, 0)
        integral = area[held] + change[held] * (edges - time[held])
        averages[:, index] = values[0] + np.diff(integral) / np.diff(edges)
    return averages


def delayed(commands: Floats, rows: slice, delay_steps: Floats) -> Floats:
    """(B, K, n) these rows of `commands` (N, n), as they were `delay_steps` (B, n) earlier.

    A fraction of a step blends two neighbours, which is the average of the held command over the shifted step.
    """
    whole = np.floor(np.maximum(delay_steps, 0)).astype(np.int64)  # below zero, the blend extrapolates
    fraction = (delay_steps - whole)[:, None]
    index = np.arange(rows.start, rows.stop)[:, None] - whole[:, None]
    columns = np.arange(commands.shape[1])
    newer = commands[np.maximum(index, 0), columns]
    older = commands[np.maximum(index - 1, 0), columns]
    return newer + fraction * (older - newer)


def with_earlier_target(commands: Signal, measured: Signal) -> Signal:
    """A joint that rests as a log begins, then leaves for its first target, was until then told to stay."""
    start = measured.time[0]
    first, earlier = commands.held_at(measured.time[:1])[0], commands.time < start
    at_start, next_sample, under_way = measured.interpolated_at(start + np.array([0, measured.period, _SETTING_OFF]))
    gap, travel = first - at_start, under_way - at_start
    rested = np.abs(next_sample - at_start) < 0.2 * np.abs(travel) * measured.period / _SETTING_OFF
    leaves = rested & (commands.values[earlier] == first).all(axis=0)
    leaves &= (gap * travel > 0.25 * gap**2) & (np.abs(gap) > 0.25 * np.abs(travel))
    if not leaves.any():
        return commands
    later = commands.rows(commands.time > start)
    opening = np.vstack([commands.values[:1], commands.values[earlier]])
    return Signal(
        np.concatenate([[min(commands.time[0], start) - measured.period], commands.time[earlier], [start], later.time]),
        np.vstack([np.where(leaves, at_start, opening), first, later.values]),
    )

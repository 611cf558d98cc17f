"""Logged commands on the simulation's time grid."""

import numpy as np

from sysid_pipeline.model.recording import Signal
from sysid_pipeline.support.arrays import Floats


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

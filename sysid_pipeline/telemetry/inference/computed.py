"""Columns that the recorder worked out from others. An exact relation gives them away, which no measurement obeys."""

import numpy as np

from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.telemetry.inference.sample import SPAN, Sample

_EXACT = 1e-3  # of a column's spread, or of its steps
_MOST_COLUMNS = 300  # among which differences are looked for
_PROJECTIONS = 4


def computed_columns(sample: Sample) -> Mask:
    """(K,) those that are a filtered copy of another, or the difference of two others."""
    found = _differences(sample)
    likeness = sample.following * sample.varies * ~found * (1 - np.eye(len(sample.columns)))
    for column in np.flatnonzero(sample.varies & (likeness.max(axis=1, initial=0.0) > 0.8)):
        found[column] |= _is_filtered(sample, int(column), int(np.argmax(likeness[column])))
    return found


def _is_filtered(sample: Sample, result: int, source: int) -> bool:
    view = np.lib.stride_tricks.sliding_window_view
    windows = np.concatenate([view(block.values[:, [result, source]], SPAN, axis=0) for block in sample.blocks])
    terms, target = np.hstack([windows[:, 0, -3:-1], windows[:, 1]]), windows[:, 0, -1]
    left = target - terms @ np.linalg.lstsq(terms, target, rcond=None)[0]
    return bool(left.std() < _EXACT * (target - windows[:, 0, -2]).std())


def _differences(sample: Sample) -> Mask:
    """A joint smooths its command, so of a command, a position and their difference, the last changes fastest.

    Nor does it lie on an encoder's grid.
    """
    found, columns = np.zeros(len(sample.columns), dtype=bool), np.flatnonzero(sample.varies)[:_MOST_COLUMNS]
    if len(columns) < 3:
        return found
    values, spread = sample.values[:, columns], sample.spread[columns]
    # A few random mixtures of the rows stand for them all, so that every triple can be tried.
    points: Floats = values.T @ np.random.default_rng(0).normal(size=(len(values), _PROJECTIONS)) / np.sqrt(len(values))
    first, second = np.triu_indices(len(columns), 1)
    # SciPy's tree would take longer to import than comparing them all does.
    totals = points[first] + points[second]
    sums = np.argmin((points**2).sum(axis=1) - 2 * totals @ points.T, axis=1)
    distances = np.linalg.norm(totals - points[sums], axis=1)
    pace = np.linalg.norm(sample.travel[:, columns], axis=0) / spread * ~sample.is_counted[columns]
    is_exact = distances < 3 * _EXACT * np.minimum(spread[first], spread[second])
    for triple in np.column_stack([first, second, sums])[is_exact]:
        found[columns[triple[np.argmax(pace[triple])]]] = True
    return found

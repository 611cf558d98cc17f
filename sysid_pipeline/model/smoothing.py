"""Noise levels and derivatives of sampled signals, never by a raw difference."""

import math
from collections import defaultdict

import numpy as np

from sysid_pipeline.support.arrays import Floats

_DIFFERENCE_ORDER = 4
_WIDTHS = (7, 11, 17, 27, 41)
_MOST_AT_ONCE = 20_000  # cubics, which bounds memory


def noise_level(values: Floats) -> float:
    """The standard deviation of the white noise on one smooth signal (N,), no less than its quantisation.

    High differences remove the motion. A median ignores the steps and impacts that remain.
    """
    known = values[np.isfinite(values)]
    if len(known) <= 2 * _DIFFERENCE_ORDER:
        return 0.0
    spread = math.sqrt(math.comb(2 * _DIFFERENCE_ORDER, _DIFFERENCE_ORDER))
    white = 1.4826 * np.median(np.abs(np.diff(known, _DIFFERENCE_ORDER))) / spread
    levels = np.unique(known)
    quantised = 2 < len(levels) < 0.9 * len(known)
    return float(max(white, np.diff(levels).min() / math.sqrt(12) if quantised else 0.0))


def local_cubic(time: Floats, values: Floats, at: Floats, width: int) -> tuple[Floats, Floats]:
    """Fit a cubic to each column of `values` (N, J), on the `width` samples nearest each time in `at`.

    The stamps may be uneven. Returns value, first and second derivative (3, T, J), and the misfit as a standard
    deviation (T, J).
    """
    width = min(width, len(time))
    degree = min(3, width - 1)
    first = np.clip(np.searchsorted(time, at) - width // 2, 0, len(time) - width)
    rows = first[:, None] + np.arange(width)
    span = np.maximum(time[rows[:, -1]] - time[rows[:, 0]], 1e-12)
    offsets = np.clip((time[rows] - at[:, None]) / span[:, None], -1.5, 1.5)
    squares = offsets * offsets
    transposed = np.stack([np.ones_like(offsets), offsets, squares, squares * offsets][: degree + 1], axis=1)
    powers = np.swapaxes(transposed, 1, 2)
    centre = values[rows[:, width // 2]]
    relative = values[rows] - centre[:, None]
    coefficients = np.linalg.solve(transposed @ powers + 1e-13 * np.eye(degree + 1), transposed @ relative)
    relative -= powers @ coefficients
    misfit = np.sqrt(np.einsum("twj,twj->tj", relative, relative) / max(width - degree - 1, 1))
    padded = np.zeros((4, len(at), values.shape[1]))
    padded[: degree + 1] = np.swapaxes(coefficients, 0, 1)
    return np.stack([padded[0] + centre, padded[1] / span[:, None], 2 * padded[2] / span[:, None] ** 2]), misfit


def _smooth(time: Floats, values: Floats, at: Floats) -> Floats:
    noise = np.array([noise_level(column) for column in values.T])
    best = np.empty((3, len(at), values.shape[1]))
    for part in np.array_split(np.arange(len(at)), 1 + best[0].size // _MOST_AT_ONCE):
        best[:, part] = local_cubic(time, values, at[part], 5)[0]
        rows, widening = part, np.ones((len(part), values.shape[1]), dtype=bool)
        for width in _WIDTHS:
            estimate, misfit = local_cubic(time, values, at[rows], width)
            widening &= misfit <= (1 + 2 / math.sqrt(width - 4)) * noise
            best[:, rows] = np.where(widening, estimate, best[:, rows])
            rows, widening = rows[widening.any(axis=1)], widening[widening.any(axis=1)]
            if not len(rows):
                break
    return best


def smooth_columns(time: Floats, values: Floats, at: Floats) -> Floats:
    """Value, first and second derivative (3, T, J) of each column of `values` (N, J).

    Each is from the widest cubic that fits the column to its noise. NaN marks a missing sample.
    """
    known, result = np.isfinite(values), np.full((3, len(at), values.shape[1]), np.nan)
    alike = defaultdict(list)  # columns with the same gaps share most of the work
    for column in np.flatnonzero(known.any(axis=0)):
        alike[known[:, column].tobytes()].append(column)
    for columns in alike.values():
        rows = known[:, columns[0]]
        result[..., columns] = _smooth(time[rows], values[rows][:, columns], at)
    return result


def spread_over(time: Floats, most: int) -> Floats:
    """At most `most` of these times, or of any rows, evenly spread."""
    return time[:: max(1, math.ceil(len(time) / most))]

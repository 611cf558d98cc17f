"""Noise levels and derivatives of sampled signals, never by a raw difference."""

import math

import numpy as np

from sysid_pipeline.support.arrays import Floats

_DIFFERENCE_ORDER = 4
_WIDTHS = (7, 11, 17, 27, 41)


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
    """Fit a cubic to the `width` samples nearest each time in `at`; the stamps may be uneven.

    Returns value, first and second derivative (3, T), and the misfit as a standard deviation (T,).
    """
    width = min(width, len(time))
    degree = min(3, width - 1)
    first = np.clip(np.searchsorted(time, at) - width // 2, 0, len(time) - width)
    rows = first[:, None] + np.arange(width)
    span = np.maximum(time[rows[:, -1]] - time[rows[:, 0]], 1e-12)
    offsets = np.clip((time[rows] - at[:, None]) / span[:, None], -1.5, 1.5)
    powers = np.vander(offsets.ravel(), degree + 1, increasing=True).reshape(*rows.shape, degree + 1)
    transposed = np.swapaxes(powers, 1, 2)
    centre = values[rows[:, width // 2]]
    relative = values[rows] - centre[:, None]
    coefficients = np.linalg.solve(transposed @ powers + 1e-13 * np.eye(degree + 1), transposed @ relative[..., None])
    misfit = np.sqrt(((relative - (powers @ coefficients)[..., 0]) ** 2).sum(axis=1) / max(width - degree - 1, 1))
    padded = np.zeros((len(at), 4))
    padded[:, : degree + 1] = coefficients[..., 0]
    return np.stack([padded[:, 0] + centre, padded[:, 1] / span, 2 * padded[:, 2] / span**2]), misfit


def smooth(time: Floats, values: Floats, at: Floats) -> Floats:
    """Value, first and second derivative (3, T) of one signal, from the widest cubic that fits it to its noise."""
    known = np.isfinite(values)
    time, values = time[known], values[known]
    if not len(time):
        return np.full((3, len(at)), np.nan)
    noise = noise_level(values)
    best, _ = local_cubic(time, values, at, 5)
    widening = np.arange(len(at))
    for width in _WIDTHS:
        estimate, misfit = local_cubic(time, values, at[widening], width)
        fits = misfit <= (1 + 2 / math.sqrt(width - 4)) * noise
        widening = widening[fits]
        best[:, widening] = estimate[:, fits]
        if not len(widening):
            break
    return best


def smooth_columns(time: Floats, values: Floats, at: Floats) -> Floats:
    """`smooth` for each column of `values` (N, J), giving (3, T, J)."""
    return np.stack([smooth(time, column, at) for column in values.T], axis=-1)


def spread_over(time: Floats, most: int) -> Floats:
    """At most `most` of these times, evenly spread."""
    return time[:: max(1, math.ceil(len(time) / most))]

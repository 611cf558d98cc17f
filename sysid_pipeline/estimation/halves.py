"""Fit one half of the data, and predict the other.

A true value is the same in slow and fast motion, under light and heavy load, early and late. A value that stands in
for something else is not. So this tells an effect that explains from one that only fits, and its worst case is the
error to expect on unlike motion.
"""

from dataclasses import replace

import numpy as np

from sysid_pipeline.engines.base import whole_rollout
from sysid_pipeline.estimation.least_squares import LeastSquares
from sysid_pipeline.estimation.linear_model import LinearModel
from sysid_pipeline.estimation.linearising import sampled_residuals
from sysid_pipeline.estimation.residuals.layout import Layout
from sysid_pipeline.support.arrays import Floats, Mask

SPLITS = ("slow and fast motion", "light and heavy load", "the start and the end of the logs")
_WINDOW = 0.5  # s, over which speed and load are averaged
_HARDLY_SHOWN = 0.25  # share of the whole data's information on a value
_DIVERGED = 1e50  # stands for the residual of a rollout that has


def split_rows(problem: LeastSquares, layout: Layout) -> Mask:
    """(splits, R) the residuals of each split's upper half. Each joint is split by its own speed and load."""
    dynamics = problem.space.dynamics(problem.initial[None])[0]
    keys, elapsed = np.zeros((len(SPLITS), len(layout.column))), 0.0
    for chunk, comparison in enumerate(problem.objective.comparisons):
        experiment, rows = comparison.experiment, layout.chunk == chunk
        windows = ((experiment.chunk.time - experiment.chunk.time[0]) / _WINDOW).astype(int)
        demand = whole_rollout(problem.engine, replace(experiment, effort="motor"), dynamics)[:, 1:] ** 2
        means = np.zeros((windows[-1] + 1, *demand.shape[1:]))
        np.add.at(means, windows, demand / np.bincount(windows)[windows, None, None])
        samples, places = layout.masks[chunk].nonzero()
        keys[:2, rows] = means[windows[samples], :, places % experiment.size].T
        keys[2, rows] = elapsed + windows[samples]
        elapsed += windows[-1] + 1
    upper = np.zeros(keys.shape, dtype=bool)
    for column in range(len(layout.columns)):
        rows = np.flatnonzero(layout.column == column)
        ranked = rows[np.argsort(keys[:, rows], axis=1, kind="stable")]
        np.put_along_axis(upper, ranked[:, len(rows) // 2 :], True, axis=1)
    return upper


def cross_predicted(
    problem: LeastSquares, linear: LinearModel, upper: Mask, hardly_shown: float = _HARDLY_SHOWN
) -> Floats:
    """(splits, 2, C) the sum of squares in each half, replayed with the values that the other half would give.

    Each half's fit is one Gauss-Newton step from the whole fit, if that does help the half. A value that a half hardly
    shows stays as it is, so an effect that only hard motion reaches is not held against the gentle half.
    """
    halves, fits = [side for split in upper for side in (split, ~split)], []
    restraint = linear.precision() + hardly_shown * linear.normal_equations(linear.errors)[1]
    for half in halves:
        gradient, information = linear.normal_equations(linear.errors, ~half)
        fits.append(linear.point + linear.bounded_step(gradient, information + restraint, linear.point))
    replayed = sampled_residuals(problem, linear.layout, np.array(fits))
    weights, sums = 1 / linear.errors.variance[linear.layout.column], []
    for half, moved in zip(halves, replayed):
        squares = np.nan_to_num([linear.residuals, moved], nan=_DIVERGED).clip(-_DIVERGED, _DIVERGED) ** 2
        best = np.argmin(squares @ (weights * ~half))
        sums.append(linear.layout.sums(squares[best] * half))
    return np.reshape(sums, (len(upper), 2, -1))


def unlike_factors(problem: LeastSquares, linear: LinearModel, upper: Mask) -> dict[str, float]:
    """By channel: the RMS error of the half that is predicted worst, over the whole fit's.

    Here a half may move even the values that it hardly shows, since a log that is too gentle leaves just those wrong.
    """
    layout, predicted = linear.layout, cross_predicted(problem, linear, upper, hardly_shown=0.01)
    variances = np.array([problem.objective.noise[channel][joint] for channel, joint in layout.columns]) ** 2
    shares = np.array([[layout.sums(layout.weight * side) for side in (split, ~split)] for split in upper])
    whole = layout.sums(linear.residuals**2)
    factors = {}
    for channel in dict.fromkeys(layout.channel.tolist()):
        weights = variances * layout.share * (layout.channel == channel)
        worst = (predicted / np.maximum(shares, 0.1) @ weights).max()
        factors[channel] = float(np.sqrt(max(worst / max(whole @ weights, 1e-300), 1.0)))
    return factors

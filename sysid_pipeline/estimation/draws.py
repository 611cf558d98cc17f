"""Whole robots drawn from the posterior, as a simulator can hold them.

The posterior is normal only to first order, and it has terms that no simulator has, such as the controller's period.
A plain normal draw therefore moves unlike the robot that it stands for. So each draw is first taken as the motion that
the linear model gives it. Its values are then corrected until the simulator makes that motion, by Gauss-Newton steps
with the posterior's own slopes. Each step costs one rollout.
"""

import numpy as np

from sysid_pipeline.estimation.linear_model import MOST_SHRINKAGE, inverse
from sysid_pipeline.estimation.linearising import sampled_residuals
from sysid_pipeline.estimation.optimizers.quadratic import bounded_step
from sysid_pipeline.estimation.posterior import Posterior
from sysid_pipeline.support.arrays import Floats, Mask

_MOST_CORRECTIONS = 5
_CLOSE = 1.0  # a gain in chi-squared, for the median draw, below which no further correction is made


def normal(covariance: Floats, count: int, random: np.random.Generator) -> Floats:
    """(count, N) about zero."""
    scale = np.sqrt(np.diag(covariance))
    # Values that trade almost exactly leave eigenvalues that round-off can take below zero.
    correlation = covariance / np.outer(scale, scale)
    strengths, directions = np.linalg.eigh(correlation)
    # The symmetric root is the only one that round-off cannot turn, so a seed gives the same draws on any machine.
    root = directions * np.sqrt(np.maximum(strengths, 0.0)) @ directions.T
    return scale * (random.standard_normal((count, len(scale))) @ root)


def _within(points: Floats, precision: Floats, lower: Floats, upper: Floats) -> Floats:
    """The most probable point within the bounds, for each. Clipping would part values that stand in for each other."""
    clipped = np.clip(points, lower, upper)
    return np.array(
        [
            start + bounded_step(precision, precision @ (start - point), lower - start, upper - start)
            for start, point in zip(clipped, points)
        ]
    )


def draws(
    found: Posterior, count: int, random: np.random.Generator, *, held: Mask | None = None, widen: float = 1.0
) -> Floats:
    """(count, P) values of the posterior's `space`. Those that are `held` (P,) stay the asset's."""
    space, linear, size = found.space, found.linear, len(found.space)
    free = np.flatnonzero(np.ones(size, dtype=bool) if held is None else ~held)
    prior = linear.precision(found.step)
    smallest = space.prior.shrunk(np.minimum(found.peak[:size], space.initial), MOST_SHRINKAGE)
    lower = np.append(
        np.where(space.prior.is_relative, np.maximum(space.lower, smallest), space.lower), linear.lower[size:]
    )
    upper = np.append(space.upper, linear.upper[size:])
    meant = found.peak + widen * normal(found.covariance, count, random)
    meant = _within(meant, found.information + prior, lower, upper)
    motions = linear.residuals + (meant - linear.point) @ linear.slopes
    weights, slopes = 1 / found.errors.variance[linear.layout.column], linear.slopes[free]
    prior, precision = prior[np.ix_(free, free)], (found.information + prior)[np.ix_(free, free)]

    def whole(values: Floats) -> Floats:
        rows = np.tile(space.initial, (count, 1))
        rows[:, free] = values
        return rows

    def misfit(values: Floats) -> tuple[Floats, Floats]:
        """Each draw's chi-squared from the one that was meant, and half its gradient."""
        moved = values - meant[:, free]
        with np.errstate(over="ignore", invalid="ignore"):
            errors = sampled_residuals(found.augmented.problem, linear.layout, whole(values)) - motions
            costs = np.nan_to_num(errors**2 @ weights + ((moved @ prior) * moved).sum(axis=1), nan=np.inf)
            gradients = (errors * weights) @ slopes.T + moved @ prior
        return costs, np.where(np.isfinite(gradients), gradients, 0.0)

    values = meant[:, free].copy()
    costs, gradients = misfit(values)
    for _ in range(_MOST_CORRECTIONS):
        tried = _within(values - gradients @ inverse(precision), precision, lower[free], upper[free])
        new_costs, new_gradients = misfit(tried)
        better = new_costs < costs
        gains = np.where(better, costs - np.where(better, new_costs, 0.0), 0.0)
        values[better], costs[better], gradients[better] = tried[better], new_costs[better], new_gradients[better]
        if np.median(gains) < _CLOSE:
            break
    return whole(values)

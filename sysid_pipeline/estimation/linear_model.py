"""The objective to first order about one point: residuals(point + step) = residuals + step @ slopes.

Forecasts of a larger model, fits to part of the data, intervals and draws are all read from it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sysid_pipeline.estimation.noise import ErrorModel
from sysid_pipeline.estimation.optimizers.quadratic import bounded_step
from sysid_pipeline.estimation.residuals.layout import Layout
from sysid_pipeline.estimation.terms.prior import Prior
from sysid_pipeline.support.arrays import Floats, Ints, Mask

_ROUNDS = 4  # of reweighting
MOST_SHRINKAGE = 3.0  # times, of a size such as a mass, in one step
_WITHOUT_A_PRIOR = 3.0  # ranges: the width that stands in for a prior, so that every direction has some


@dataclass(frozen=True, eq=False)
class LinearModel:
    """For N values in SI, and the R residuals of a layout."""

    layout: Layout
    point: Floats  # (N,)
    residuals: Floats  # (R,)
    slopes: Floats  # (N, R)
    prior: Prior
    lower: Floats  # (N,)
    upper: Floats  # (N,)

    @cached_property
    def is_finite(self) -> bool:
        """False if a rollout diverged."""
        return bool(np.isfinite(self.residuals).all() and np.isfinite(self.slopes).all())

    @cached_property
    def errors(self) -> ErrorModel:
        """Those at the point itself."""
        return self.layout.errors(self.residuals)

    def residuals_after(self, step: Floats) -> Floats:
        """(R,) for a step (N,)."""
        return self.residuals + step @ self.slopes

    def normal_equations(self, errors: ErrorModel, rows: Mask | None = None) -> tuple[Floats, Floats]:
        """Half of chi-squared's gradient (N,) and Hessian (N, N), which is the information in the data.

        With `rows` (R,), only those count, but for as much as all did: misfit says no more for being repeated.
        """
        if errors is vars(self).get("errors") and rows is None:
            return self._own_equations
        return self._normal_equations(errors, rows)

    @cached_property
    def _own_equations(self) -> tuple[Floats, Floats]:
        return self._normal_equations(self.errors, None)

    def _normal_equations(self, errors: ErrorModel, rows: Mask | None) -> tuple[Floats, Floats]:
        weights = 1 / errors.variance[self.layout.column]
        if rows is not None:
            weights = weights * rows / np.maximum(self.layout.sums(self.layout.weight * rows), 0.1)[self.layout.column]
        scaled = self.slopes * np.sqrt(weights)
        return scaled @ (self.residuals * np.sqrt(weights)), scaled @ scaled.T

    @property
    def loose_precision(self) -> Floats:
        """(N, N) of a prior that says only that each value is within a few times its range."""
        return np.diag(1 / (_WITHOUT_A_PRIOR * (self.upper - self.lower)) ** 2)

    def precision(self, step: Floats | float = 0.0) -> Floats:
        """(N, N) of the prior, after a step."""
        return self.prior.normal_equations(self.point + step)[1] + self.loose_precision

    def bounded_step(self, gradient: Floats, curvature: Floats, start: Floats, free: Mask | None = None) -> Floats:
        """(N,) from `start` to a quadratic's lowest point within the bounds, moving only the `free` values.

        A size may fall to no less than a third at once, since first order says little of its logarithm beyond that.
        """
        free = np.ones(len(start), dtype=bool) if free is None else free
        least = np.where(
            self.prior.is_relative, np.maximum(self.lower, self.prior.shrunk(start, MOST_SHRINKAGE)), self.lower
        )
        step = np.zeros(len(start))
        if free.any():
            room = np.minimum(least - start, 0.0)[free], np.maximum(self.upper - start, 0.0)[free]
            step[free] = bounded_step(curvature[np.ix_(free, free)], gradient[free], *room)
        return step

    def most_probable_step(
        self, gradient: Floats, information: Floats, free: Mask | None = None, *, far_first: bool = False
    ) -> Floats:
        """(N,) to the posterior's peak, for the data's normal equations.

        A heavy-tailed prior can give a second peak, far out. `far_first` begins where the data alone would go.
        """
        step = np.zeros(len(self.point))
        for number in range(_ROUNDS):
            strength = 0.01 if far_first and number == 0 else 1.0
            pull, precision = self.prior.normal_equations(self.point + step)
            step += self.bounded_step(
                gradient + information @ step + strength * pull,
                information + strength * precision + self.loose_precision,
                self.point + step,
                free,
            )
        return step

    def settled(self, free: Mask | None = None) -> tuple[Floats, ErrorModel]:
        """The most probable step (N,), and the errors that it leaves. The less is left, the more the data counts."""
        errors = self.errors
        for _ in range(_ROUNDS):
            step = self.most_probable_step(*self.normal_equations(errors), free)
            before, errors = errors, self.layout.errors(self.residuals_after(step))
            if np.allclose(errors.variance, before.variance, rtol=0.2, atol=0.0):
                break
        return step, errors

    def set_by_data(self, errors: ErrorModel, step: Floats) -> float:
        """How many of the values the data sets, and not the priors: the trace of the resolution matrix."""
        information = self.normal_equations(errors)[1]
        return float(np.trace(inverse(information + self.precision(step)) @ information))

    def gain(self, step: Floats) -> float:
        """The logarithm of the factor by which a step shrinks the squared error, averaged over the columns."""
        return log_ratio(self.errors.mean_square, self.layout.sums(self.residuals_after(step) ** 2), self.errors.counts)


@dataclass(frozen=True, eq=False)
class Neighbour(LinearModel):
    """A model that shares most of its values with the model `near`, and takes their slopes from there.

    `slopes` has rows only for the values that are new. Copying the others would take as long as the rollouts.
    """

    near: LinearModel
    places: Ints  # (N,) each value's row in `near`, or -1 for a new one

    def residuals_after(self, step: Floats) -> Floats:
        """See `LinearModel`."""
        is_new, shared = self.places < 0, np.zeros(len(self.near.point))
        shared[self.places[~is_new]] = step[~is_new]
        return self.residuals + step[is_new] @ self.slopes + shared @ self.near.slopes

    def _normal_equations(self, errors: ErrorModel, rows: Mask | None) -> tuple[Floats, Floats]:
        assert rows is None
        own = np.vstack([self.slopes, self.residuals])
        weighted = own / errors.variance[self.layout.column]
        across = self.near.slopes @ weighted.T
        products = np.block([[self.near.normal_equations(errors)[1], across], [across.T, own @ weighted.T]])
        order = np.where(self.places < 0, len(self.near.point) + np.cumsum(self.places < 0) - 1, self.places)
        return products[order, -1], products[np.ix_(order, order)]


def log_ratio(before: Floats, after: Floats, counts: Floats, floor: float = 1.0) -> float:
    """The mean of log(before / after) over columns (C,) that hold `counts` errors. Nothing counts as below `floor`."""
    with np.errstate(invalid="ignore"):
        ratio = np.average(np.log(np.maximum(before, floor)) - np.log(np.maximum(after, floor)), weights=counts)
    return -np.inf if np.isnan(ratio) else float(ratio)


def share_removed(gain: float) -> float:
    """A gain as the share of the squared error that goes."""
    return float(1 - np.exp(-max(gain, -10.0)))


def inverse(information: Floats) -> Floats:
    """The covariance, for values whose sizes differ by many orders."""
    scale = 1 / np.sqrt(np.diag(information))
    scales = np.outer(scale, scale)
    return np.linalg.inv(information * scales + 1e-13 * np.eye(len(scale))) * scales

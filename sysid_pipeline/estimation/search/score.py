"""The one criterion by which two models are compared: the fit's own objective, and a charge for what it has bent to.

    gain   = mean over columns of log(the smaller model's squared error / the larger one's)
    hurdle = price + (the growth of the priors' penalty + 2 for each further value that the data sets) / n

for the n independent errors that the smaller model leaves. The second charge is Akaike's. The price stands for the odds
against a change of that kind.
"""

from typing import NamedTuple

import numpy as np

from sysid_pipeline.estimation.linear_model import LinearModel, inverse, log_ratio
from sysid_pipeline.estimation.noise import ErrorModel
from sysid_pipeline.support.arrays import Floats


class Score(NamedTuple):
    """A model's, before any price."""

    mean_square: Floats  # (C,) in units of the noise variance
    complexity: float  # in units of chi-squared
    values: Floats  # (P,) at which it is taken


class Price(NamedTuple):
    """What a change costs beyond its own values."""

    gain: float
    values: float = 0.0  # the best of many useless changes gains by luck as much as this many values would


class Advantage(NamedTuple):
    """Of a larger model over a smaller one."""

    gain: float
    hurdle: float

    @classmethod
    def of(cls, larger: Score, smaller: Score, errors: ErrorModel, price: Price) -> "Advantage":
        """Both must have been scored on the same data, with these errors."""
        charge = (larger.complexity - smaller.complexity + 2 * price.values) / errors.counts.sum()
        return cls(log_ratio(smaller.mean_square, larger.mean_square, errors.counts), price.gain + max(charge, 0.0))

    @property
    def margin(self) -> float:
        """Positive if the larger model is preferred."""
        return self.gain - self.hurdle


def score(linear: LinearModel, errors: ErrorModel, *, forecast: bool = False) -> Score:
    """At the linear model's point or, as a `forecast` for values that are not yet fitted, at its peak."""
    if not linear.is_finite:
        return Score(np.full(len(errors.counts), np.inf), 0.0, linear.point)
    gradient, information = linear.normal_equations(errors)
    step = linear.most_probable_step(gradient, information, far_first=True) if forecast else 0 * linear.point
    values = linear.point + step
    set_by_data = np.trace(inverse(information + linear.precision(step)) @ information)
    complexity = float(2 * set_by_data + linear.prior.penalty(values))
    return Score(linear.layout.sums(linear.residuals_after(step) ** 2), complexity, values)

"""The one criterion by which two models are compared: the fit's own objective, and a charge for what it has bent to.

    gain   = mean over columns of log(the smaller model's squared error / the larger one's)
    hurdle = price + (the growth of the priors' penalty + 2 k) / n

for the n independent errors that the smaller model leaves, and the k further values that the data sets. The charge for
k is Akaike's. The price stands for the odds against a change of that kind. A value far outside its prior is simply
wrong in the model, so it is charged no more for being further.
"""

from typing import NamedTuple

import numpy as np

from sysid_pipeline.estimation.linear_model import LinearModel, inverse, log_ratio
from sysid_pipeline.estimation.noise import ErrorModel
from sysid_pipeline.estimation.terms.prior import FAR_OUT
from sysid_pipeline.support.arrays import Floats

# Times the noise's variance. Reading a log, by interpolating or mending it, leaves this much, so it is no effect's.
_AS_GOOD_AS_NOISE = 2.0


def gain_of(before: Floats, after: Floats, errors: ErrorModel) -> float:
    """From mean squares (C,) in units of the noise variance."""
    return log_ratio(before, after, errors.counts, _AS_GOOD_AS_NOISE)


class Score(NamedTuple):
    """A model's, before any price."""

    mean_square: Floats  # (C,) in units of the noise variance
    penalty: float  # of the priors, in units of chi-squared
    set_by_data: float  # how many of its values the data sets, and not the priors
    values: Floats  # (P,) at which it is taken


class Price(NamedTuple):
    """What a change costs: a gain, and the range within which its k is counted."""

    gain: float
    fewest_values: float = 0.0
    most_values: float = np.inf


class Advantage(NamedTuple):
    """Of a larger model over a smaller one."""

    gain: float
    hurdle: float

    @classmethod
    def of(cls, larger: Score, smaller: Score, errors: ErrorModel, price: Price) -> "Advantage":
        """Both must have been scored on the same data, with these errors."""
        values = float(np.clip(larger.set_by_data - smaller.set_by_data, price.fewest_values, price.most_values))
        charge = (max(larger.penalty - smaller.penalty, 0.0) + 2 * values) / errors.counts.sum()
        return cls(gain_of(smaller.mean_square, larger.mean_square, errors), price.gain + charge)

    @property
    def margin(self) -> float:
        """Positive if the larger model is preferred."""
        return self.gain - self.hurdle


def score(linear: LinearModel, errors: ErrorModel, *, forecast: bool = False) -> Score:
    """At the linear model's point or, as a `forecast` for values that are not yet fitted, at its peak."""
    if not linear.is_finite:
        return Score(np.full(len(errors.counts), np.inf), 0.0, 0.0, linear.point)
    gradient, information = linear.normal_equations(errors)
    step = linear.most_probable_step(gradient, information, far_first=True) if forecast else 0 * linear.point
    values = linear.point + step
    set_by_data = float(np.trace(inverse(information + linear.precision(step)) @ information))
    mean_square = linear.layout.sums(linear.residuals_after(step) ** 2)
    return Score(mean_square, float(linear.prior.penalty(values, FAR_OUT)), set_by_data, values)

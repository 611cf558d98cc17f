"""The one criterion by which models are compared. Lower is better.

    score = mean over joints and channels of log(cross-validated mean squared error)

That is the likelihood when each joint's error is of a size of its own, so one bad joint cannot outweigh the others.

The larger of two models must lead by a standard error, by a price that stands for the prior odds against it, and by
Akaike's penalty, 2 values / errors. A misfit repeats itself, which cross-validation cannot see, so the number of
independent errors is taken from the residuals' autocorrelation.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sysid_pipeline.fitting.parameters import ParameterSpace
from sysid_pipeline.fitting.quadratic import bounded_step, damped
from sysid_pipeline.fitting.residuals import Noise, Objective
from sysid_pipeline.identification.policy import FOLDS, PATTERNS
from sysid_pipeline.identification.residual_sample import Layout, Sample
from sysid_pipeline.support.arrays import Floats, Mask

_DAMPING = 1e-4  # of the one step that forecasts a fit


@dataclass(frozen=True, eq=False)
class Score:
    """A model's, before any price."""

    misfit: float
    values: float  # how many the data determines, and more for those far from their priors
    folds: Floats  # (folds,) each fold's share of the error, averaged over joints and channels
    errors: float = PATTERNS  # how many independent ones its residuals hold


DIVERGES = Score(np.inf, 0.0, np.zeros(FOLDS))


class Price(NamedTuple):
    """What a change costs beyond its own values. Both are negative for taking it out."""

    gain: float
    values: float = 0.0  # the best of many useless changes gains by luck as much as this many values would

    def __neg__(self) -> "Price":
        return Price(-self.gain, -self.values)


class Advantage(NamedTuple):
    """Of one model over another, in the score's units."""

    gain: float
    penalty: float  # for its further values; negative for the smaller model
    price: float  # negative for the smaller model
    scatter: float  # the gain's standard error over the folds

    @classmethod
    def of(cls, one: Score, other: Score, price: Price) -> "Advantage":
        """Both must be on the same data. The errors that are to be explained are the smaller model's."""
        gain = other.misfit - one.misfit if np.isfinite(one.misfit) else -np.inf
        errors = one.errors if price.gain < 0 else other.errors
        scatter = float((other.folds - one.folds).std(ddof=1) * np.sqrt(FOLDS))
        return cls(gain, 2 * (one.values - other.values + price.values) / errors, price.gain, scatter)

    @property
    def hurdle(self) -> float:
        """Penalty, price and standard error each guard against a lucky gain, so the highest counts, not their sum."""
        side = np.copysign(1.0, self.price)
        return float(side * max(side * self.penalty, side * self.price, self.scatter))

    @property
    def margin(self) -> float:
        """Positive if the model is preferred."""
        return self.gain - self.hurdle


def share_removed(gain: float) -> float:
    """A gain as the share of the squared error that goes."""
    return float(1 - np.exp(-max(gain, -10.0)))


class Criterion:
    """For samples with one layout. `moves` (J,) are the joints that count."""

    def __init__(self, objective: Objective, layout: Layout, moves: Mask) -> None:
        self.objective, self.layout = objective, layout
        self.noise_costs = np.array([objective.noise_costs(channel)[joint] for channel, joint in layout.columns])
        counted = np.array([channel == "pose" or moves[joint] for channel, joint in layout.columns])
        self.counted = counted & (layout.share > 0) if counted.any() else layout.share > 0
        self.joints = max(int(moves.sum()), 1)
        self._rows = [np.flatnonzero(layout.column == column) for column in np.flatnonzero(self.counted)]

    def _score(self, residuals: Floats, values: float) -> Score:
        squares, floors = self.layout.squares(residuals), self.noise_costs
        if self.objective.settings.by_noise:
            squares, floors = squares[:, self.counted], floors[self.counted]
        else:  # the user has said what each channel is worth
            squares, floors = squares @ self.layout.share[:, None], floors @ self.layout.share[:, None]
        errors = np.maximum(squares.sum(axis=0), floors)
        return Score(float(np.log(errors).mean()), values, (squares / errors).mean(axis=1), self._errors(residuals))

    def _errors(self, residuals: Floats) -> float:
        """A column's samples over the sum of its squared autocorrelations (Bartlett), which its spectrum gives."""
        spectra = (np.abs(np.fft.fft(residuals[rows])) ** 2 + 1e-100 for rows in self._rows)
        usual = np.median([power.sum() ** 2 / (power @ power) for power in spectra])
        return float(self.joints * np.clip(usual, PATTERNS / 2, 2 * PATTERNS))

    def _complexity(self, space: ParameterSpace, values: Floats, hessian: Floats, cost: float) -> float:
        """How many values the data sets (the trace of the hat matrix), and how far they lie from their priors.

        The priors have the heavy tails of Student's t with three degrees of freedom, since a model can be plain wrong.
        """
        widths = (space.upper - space.lower) / 2
        widths[space.with_prior] = 1 / space.prior_jacobian(space.initial).sum(axis=1)
        strengths = np.linalg.eigvalsh(PATTERNS * self.joints * hessian * np.outer(widths, widths) / max(cost, 1e-300))
        strengths = np.maximum(strengths, 0.0)
        return float((strengths / (1 + strengths)).sum() + 2 * np.log1p(space.prior_errors(values) ** 2 / 3).sum())

    def of_fit(self, sample: Sample) -> Score:
        """For converged values. Each fold is predicted by a fit, to first order, of all the others."""
        if not sample.finite:
            return DIVERGES
        space, sums, residuals = sample.problem.space, sample.sums(), sample.residuals.copy()
        hessian, free = sample.problem.normal_equations(space.initial, sums)[2], ~space.at_bound(space.initial)
        # A move across a whole range must gain a tenth of the cost: that far out, first order says nothing.
        firm = (hessian + np.diag(0.1 * sums.cost / space.stretch(space.initial) ** 2 + 1e-300))[np.ix_(free, free)]
        for fold in range(FOLDS):
            rows = slice(*np.searchsorted(self.layout.fold, [fold, fold + 1]))
            slopes, errors = sample.slopes[free, rows], residuals[rows]
            change = np.linalg.solve(firm - slopes @ slopes.T, slopes @ errors) @ slopes
            # Where one fold alone determines a value, first order overshoots without limit.
            errors += change * min(1.0, 0.5 * np.linalg.norm(errors) / max(np.linalg.norm(change), 1e-300))
        return self._score(residuals, self._complexity(space, space.initial, sums.hessian, sums.cost))

    def forecast(self, sample: Sample) -> Score:
        """For values that have not been fitted: what one Gauss-Newton step would leave."""
        if not sample.finite:
            return DIVERGES
        space, sums = sample.problem.space, sample.sums()
        _, gradient, hessian = sample.problem.normal_equations(space.initial, sums)
        stretch, step = space.stretch(space.initial), np.zeros(len(space))
        if len(space):
            room = ((end - space.initial) / stretch for end in (space.lower, space.upper))
            step = stretch * bounded_step(
                damped(hessian * np.outer(stretch, stretch), _DAMPING), gradient * stretch, *room
            )
        left = sample.residuals + step @ sample.slopes
        return self._score(left, self._complexity(space, space.initial + step, sums.hessian, float(left @ left)))

    def noise_ratios(self, sample: Sample) -> Floats:
        """(columns,) each one's RMS error over its noise, and at least 1."""
        return np.sqrt(np.maximum(self.layout.squares(sample.residuals).sum(axis=0) / self.noise_costs, 1.0))

    def most_gain(self, sample: Sample) -> float:
        """That of a model which left only noise."""
        return self._score(sample.residuals, 0.0).misfit - self._score(0 * sample.residuals, 0.0).misfit

    def levels(self, sample: Sample) -> Noise | None:
        """Weights under which least squares descends this score: see `Objective`. The cost keeps its scale."""
        if not (self.objective.settings.by_noise and sample.finite):
            return None
        ratios = self.noise_ratios(sample)
        # A joint that stands still hides its error.
        ratios = np.where(self.counted, ratios, np.maximum(ratios, np.median(ratios[self.counted])))
        levels = {channel: noise.copy() for channel, noise in self.objective.noise.items()}
        for (channel, joint), ratio in zip(self.layout.columns, ratios / np.exp(np.log(ratios).mean())):
            levels[channel][joint] *= ratio
        return levels

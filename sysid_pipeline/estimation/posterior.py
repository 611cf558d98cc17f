"""What the fitted values could be, given that nothing else about the robot is exactly known either.

This is the only source of intervals and draws. The objective is the fit's own, with the assumptions and the timing left
free under their priors. About its peak, the posterior is normal with covariance

    C = (J^T V^-1 J + the priors' precision)^-1

for the residuals' slopes J and the variances V of `noise`. The asset keeps the values that replay best with the
assumptions as the model has them. The posterior is about the robot.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import NormalDist

import numpy as np

from sysid_pipeline.actuator.registry import features_of
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.hidden_bias import from_late_logging, from_scaled_moments
from sysid_pipeline.estimation.linear_model import LinearModel, inverse, log_ratio
from sysid_pipeline.estimation.linearising import careful_slopes, sampled_residuals
from sysid_pipeline.estimation.noise import ErrorModel, Noise
from sysid_pipeline.estimation.optimizers.levenberg_marquardt import WIDE_SECANT
from sysid_pipeline.estimation.residuals.layout import Layout
from sysid_pipeline.estimation.settings import ALL_KNOWN, ResidualSettings
from sysid_pipeline.estimation.terms.assumptions import assumptions
from sysid_pipeline.estimation.terms.like_motors import loosened
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.prior import Prior
from sysid_pipeline.estimation.terms.space import ParameterSpace
from sysid_pipeline.estimation.timing import Timing, with_exact_tie
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats

Z_95 = 1.96
_MOST_STEPS = 5
_SMALL_STEP = 1e-7  # share of a range
_CONVERGED = 0.5  # a step whose gain is less is left to first order
_ON_THE_GROUND = 3.0  # times the usual secant, since a foot's impacts ripple the residuals most
_MOST_SLOPES = 10_000_000  # numbers that are kept


class AugmentedProblem:
    """These parameters and then the timing terms, on a dataset's training chunks: N values in all.

    Problems whose information is added up must be given one `secant`. Slopes that were taken in two ways disagree a
    little on what is tied, and that would pass for information.
    """

    def __init__(
        self,
        dataset: Dataset,
        parameters: Sequence[Parameter],
        residuals: ResidualSettings,
        noise: Noise,
        secant: float | None = None,
    ) -> None:
        self.problem = problem = dataset.problem(parameters, residuals, dataset.fast_engine(), noise=noise)
        self.layout = Layout(problem.objective, dataset.magnitudes.moves, _MOST_SLOPES // max(len(parameters), 100))
        self.secant = self._secant(has_impacts=dataset.magnitudes.support.has_impacts) if secant is None else secant
        problem.rough = self.secant > 0
        self._timing = Timing(dataset, problem)
        terms, space = self._timing.terms, problem.space
        self.names = [*space.names, *(term.key for term in terms)]
        self.start = np.append(space.initial, np.zeros(len(terms)))
        self.prior = Prior([*parameters, *terms], np.append(space.source, np.zeros(len(terms))))
        lower, upper = space.released_bounds()
        self.lower = np.append(lower, [term.lower for term in terms])
        self.upper = np.append(upper, [term.upper for term in terms])

    def _secant(self, *, has_impacts: bool) -> float:
        """Contacts and gears rattle. Otherwise a fit that is down to the noise needs exact slopes, and no secant."""
        problem, robot = self.problem, self.problem.space.robot
        if not problem.rough:
            return 0.0
        if not robot.touching and not {"backlash", "elasticity"} & set(features_of(robot.dynamics)):
            residuals = sampled_residuals(problem, self.layout, problem.initial[None])[0]
            if np.isfinite(residuals).all() and self.layout.errors(residuals).is_only_noise:
                return 0.0
        return WIDE_SECANT * (_ON_THE_GROUND if has_impacts else 1.0)

    def linearised(self, point: Floats) -> LinearModel:
        """At a point (N,)."""
        values, timing = np.split(point, [len(self.problem.space)])
        further = partial(self._timing.slopes, values)
        residuals, slopes = careful_slopes(self.problem, self.layout, values, self.secant, further)
        slopes = with_exact_tie(slopes, self.names)
        residuals = residuals + timing @ slopes[len(values) :]
        return LinearModel(self.layout, point, residuals, slopes, self.prior, self.lower, self.upper)


@dataclass(frozen=True, eq=False)
class Posterior:
    """Over N values in SI: first the `fitted` ones, then the assumed ones, and last the timing terms."""

    dataset: Dataset  # the part of the training data that it rests on
    augmented: AugmentedProblem
    fitted: int
    linear: LinearModel
    step: Floats  # (N,) from the linear model's point to the peak
    errors: ErrorModel  # those left at the peak

    @property
    def space(self) -> ParameterSpace:
        """Of the fitted and the assumed values. Its initial values are the asset's."""
        return self.augmented.problem.space

    @property
    def peak(self) -> Floats:
        """(N,) the most probable values."""
        return self.linear.point + self.step

    @cached_property
    def information(self) -> Floats:
        """(N, N) of the data alone."""
        return self.linear.normal_equations(self.errors)[1]

    @cached_property
    def covariance(self) -> Floats:
        """(N, N)."""
        return inverse(self.information + self.linear.precision(self.step))

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        """The mean (N,) and covariance (N, N), given that no delay, period or step can be less than zero."""
        mean, covariance = self.peak, self.covariance
        for index, name in enumerate(self.augmented.names):
            if index >= len(self.space) or (index >= self.fitted and name.startswith("delay.")):
                mean, covariance = _truncated(mean, covariance, index, self.augmented.lower[index])
        return mean, covariance

    @cached_property
    def covariance_as_assumed(self) -> Floats:
        """(fitted, fitted) if every assumption held exactly."""
        return inverse((self.information + self.linear.precision(self.step))[: self.fitted, : self.fitted])

    @cached_property
    def hidden_bias(self) -> Floats:
        """(fitted,) by how much each value is expected to be raised by what no log shows, and the spread of that."""
        fitted = self.space.parameters[: self.fitted]
        late = np.array([from_late_logging(parameter, self.dataset) for parameter in fitted])
        return self.dataset.uncertainty.logging * late + from_scaled_moments(fitted, self.dataset) / 2

    @cached_property
    def deviation(self) -> Floats:
        """(fitted,) each value's standard deviation."""
        laws = self.dataset.uncertainty.laws * self.space.initial[: self.fitted]
        return np.sqrt(np.diag(self.moments[1])[: self.fitted] + self.hidden_bias**2 + laws**2)

    def intervals(self) -> tuple[Floats, Floats]:
        """Low and high ends (fitted,) at 95%. They also hold if every assumption is exact, as in a simulated log."""
        centres = np.array([self.moments[0][: self.fitted] - self.hidden_bias, self.space.initial[: self.fitted]])
        halves = Z_95 * np.array([self.deviation, np.sqrt(np.diag(self.covariance_as_assumed))])
        ends = (centres - halves).min(axis=0), (centres + halves).max(axis=0)
        lower, upper = self.space.lower[: self.fitted], self.space.upper[: self.fitted]
        return np.maximum(ends[0], lower), np.minimum(ends[1], upper)

    def intervals_of(self, quantities: Callable[[Dynamics], Floats]) -> tuple[Floats, Floats]:
        """Low and high ends (Q,) at 95% for quantities (B, Q) of a batch of robots. They hold the asset's own too."""
        space, size = self.space, len(self.space)
        mean, covariance = np.clip(self.moments[0][:size], space.lower, space.upper), self.moments[1][:size, :size]
        steps = _SMALL_STEP * space.stretch(mean)
        asset, centre, *moved = quantities(space.dynamics(np.vstack([space.initial, mean, mean + np.diag(steps)])))
        slopes = (np.array(moved) - centre) / steps[:, None]
        half = Z_95 * np.sqrt(np.maximum(np.einsum("pq,pq->q", slopes, covariance @ slopes), 0.0))
        return np.minimum(centre - half, asset), np.maximum(centre + half, asset)


def _truncated(mean: Floats, covariance: Floats, index: int, least: float) -> tuple[Floats, Floats]:
    """The moments of a normal distribution without the part in which one value is under `least`."""
    if not np.isfinite(least):
        return mean, covariance
    normal, deviation = NormalDist(), np.sqrt(covariance[index, index])
    cut = min((least - mean[index]) / deviation, 0.0)
    hazard, along = normal.pdf(cut) / normal.cdf(-cut), covariance[index] / deviation
    return mean + hazard * along, covariance - hazard * (hazard - cut) * np.outer(along, along)


def posterior(
    dataset: Dataset, fitted: Sequence[Parameter], residuals: ResidualSettings, steps: int = _MOST_STEPS
) -> Posterior | None:
    """`dataset` has the fitted values, and they are the parameters' initial ones. None if a rollout diverges."""
    sizes, excerpts = dataset.magnitudes, dataset.excerpts(dataset.affordable_seconds, abrupt=True)
    parameters = [*loosened(fitted, sizes), *assumptions(fitted, sizes)]
    augmented = AugmentedProblem(excerpts, parameters, residuals, dataset.noise)
    linear = augmented.linearised(augmented.start)
    if not linear.is_finite:
        return None
    step, errors = linear.settled()
    for _ in range(steps - 1):
        if linear.gain(step) < _CONVERGED:
            break
        better = _line_search(augmented, linear, step)
        if better is None:  # first order has promised more than the robot gives
            errors = linear.errors
            break
        linear = better
        step, errors = linear.settled()
    errors = errors.before_fitting(linear.set_by_data(errors, step))
    return Posterior(excerpts, augmented, len(fitted), linear, step, errors)


def as_assumed(dataset: Dataset) -> Dataset:
    """For a posterior that takes every assumption as exact."""
    return replace(dataset, uncertainty=ALL_KNOWN)


def _line_search(augmented: AugmentedProblem, linear: LinearModel, step: Floats) -> LinearModel | None:
    """The model after the step or, if that overshoots, after a part of it. None if neither lowers the error."""
    for share in (1.0, 0.3):
        trial = augmented.linearised(linear.point + share * step)
        if trial.is_finite and log_ratio(linear.errors.mean_square, trial.errors.mean_square, linear.errors.counts) > 0:
            return trial
    return None

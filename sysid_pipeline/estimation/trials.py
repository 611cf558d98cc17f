"""Fits of several models to the same chunks."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sysid_pipeline.engines.base import whole_rollout
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.halves import cross_predicted, split_rows, unlike_factors
from sysid_pipeline.estimation.linear_model import LinearModel
from sysid_pipeline.estimation.linearising import linearise, sampled_residuals
from sysid_pipeline.estimation.model import Model
from sysid_pipeline.estimation.noise import Weighting
from sysid_pipeline.estimation.optimizers import auto
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.estimation.optimizers.levenberg_marquardt import descend, refine
from sysid_pipeline.estimation.optimizers.progress import Search
from sysid_pipeline.estimation.plausibility import far_out_finding
from sysid_pipeline.estimation.problem import Problem
from sysid_pipeline.estimation.residuals.layout import Layout
from sysid_pipeline.estimation.residuals.replay import Comparison, Objective
from sysid_pipeline.estimation.settings import ResidualSettings, SolverSettings
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.support.findings import Finding

_MOST_ITERATIONS = 25
_GROSS = 0.25  # share; it only decides where a search looks further
_CONVERGED = 0.003  # share of the cost: a smaller fall ends a descent. It is under a tenth of any change's price


@dataclass(frozen=True, eq=False)
class Fit:
    """A model at its fitted values, which are its problem's initial ones."""

    model: Model
    problem: Problem
    cost: float
    trials: "Trials"

    @cached_property
    def dynamics(self) -> Dynamics:
        """The fitted robot."""
        return self.problem.space.dynamics(self.problem.initial[None])[0]

    @cached_property
    def residuals(self) -> Floats:
        """(R,) those of the trials' layout."""
        return sampled_residuals(self.problem, self.trials.layout(self), self.problem.initial[None])[0]

    @cached_property
    def linear(self) -> LinearModel:
        """The same with their slopes."""
        return linearise(self.problem, self.trials.layout(self))

    @cached_property
    def in_brief(self) -> "Fit":
        """The same values on the chunks that forecasts are made on."""
        brief = self.trials.brief.as_it_is(self.model) if self.trials.brief else self
        return brief if brief.linear.is_finite else self

    @cached_property
    def cross_predicted(self) -> Floats:
        """(splits, 2, C): see `halves`."""
        return cross_predicted(self.problem, self.linear, self.trials.halves(self))

    @cached_property
    def is_gross(self) -> bool:
        """Whether the error is a large share of the motion or, where nothing is replayed, of the torque."""
        errors, sizes = 0.0, 0.0
        for experiment in self.problem.experiments:
            simulated = whole_rollout(self.problem.engine, experiment, self.dynamics)
            if self.trials.whole.by_torque:
                torque = Comparison.of(experiment).measured() / experiment.effort_scale(self.dynamics)
                size = torque * experiment.sliding
                error = simulated[:, 2] * experiment.sliding - size
            else:
                measured = experiment.measured_position
                error, size = simulated[:, 0] - measured, measured - measured[0]
            errors, sizes = errors + np.nansum(error**2), sizes + np.nansum(size**2)
        return bool(errors > _GROSS**2 * sizes)

    def far_out(self, unjudged: Collection[str]) -> Finding | None:
        """What is said of its values that lie far outside their priors, but for those of the families `unjudged`."""
        sizes, is_only_noise = self.trials.whole.magnitudes, self.linear.errors.is_only_noise
        return far_out_finding(self.problem.space, sizes, unjudged, is_only_noise=is_only_noise)

    @property
    def unlike_factors(self) -> dict[str, float]:
        """By channel, how many times its error is expected to grow on unlike motion."""
        return unlike_factors(self.problem, self.linear, self.trials.halves(self))


class Trials:
    """Fits on one set of chunks. Noise and default ranges come from `whole`, of which the chunks may be excerpts.

    Forecasts are made on the chunks of `brief`, if that is given.
    """

    def __init__(
        self,
        dataset: Dataset,
        whole: Dataset,
        residuals: ResidualSettings,
        journal: Journal,
        brief: Dataset | None = None,
    ) -> None:
        self.dataset, self.whole, self.residuals, self.journal = dataset, whole, residuals, journal
        self.brief = Trials(brief, whole, residuals, journal) if brief else None
        self.weighting: Weighting | None = None
        self.evaluations = 0
        self._datasets: dict[str, Dataset] = {}
        self._objectives: dict[str, Objective] = {}
        self._layout: Layout | None = None
        self._halves: Mask | None = None
        self._preparing = threading.Lock()  # several candidates are forecast at once

    def on(self, dataset: Dataset, brief: Dataset | None = None) -> "Trials":
        """The same trials on other chunks."""
        other = Trials(dataset, self.whole, self.residuals, self.journal, brief)
        other._weigh(self.weighting)
        other.evaluations = self.evaluations
        return other

    def _weigh(self, weighting: Weighting | None) -> None:
        self.weighting, self._objectives = weighting, {}
        if self.brief:
            self.brief._weigh(weighting)

    def layout(self, fit: Fit) -> Layout:
        """The same for every fit, so that their residuals compare."""
        if self._layout is None:
            self._layout = Layout(fit.problem.objective, self.whole.magnitudes.moves)
        return self._layout

    def halves(self, fit: Fit) -> Mask:
        """(splits, R) likewise."""
        if self._halves is None:
            self._halves = split_rows(fit.problem, self.layout(fit))
        return self._halves

    def weigh_by(self, fit: Fit) -> Model:
        """From now on, weigh by the errors that this fit leaves. Returns its model, so weighted."""
        if np.isfinite(fit.residuals).all():
            layout = self.layout(fit)
            self._weigh(layout.weighting(fit.problem.objective, layout.errors(fit.residuals)))
        return replace(fit.model, weighting=self.weighting)

    def problem(self, model: Model) -> Problem:
        """A model's least-squares problem."""
        with self._preparing:
            if model.setting not in self._datasets:
                self._datasets[model.setting] = model.on(self.dataset)
            dataset = self._datasets[model.setting]
            if model.setting not in self._objectives:
                objective = Objective(dataset.training, self.whole.noise, self.residuals, self.weighting)
                self._objectives[model.setting] = objective
        space, solver = model.space(dataset, self.whole.magnitudes), SolverSettings(tolerance=_CONVERGED)
        return Problem(space, self._objectives[model.setting], dataset.fast_engine(), solver)

    def fit(self, model: Model, iterations: int = _MOST_ITERATIONS, *, afresh: bool = False) -> Fit:
        """A descent, by default to convergence. If `afresh`, the start may be far off, and others are tried too."""
        if afresh and self.brief:  # the long way down, and the other starts, need little data
            before = self.brief.evaluations
            start = self.brief.fit(model, afresh=True)
            self.evaluations += self.brief.evaluations - before
            found = self.fit(start.model, iterations)
            if np.isfinite(found.cost):
                return found
        problem = self.problem(model)
        search = Search(problem, self.journal, auto.ITERATIONS if afresh else iterations, quiet=True)
        if afresh:
            auto.run(search)
        else:
            descend(search, problem.initial)
        self.evaluations += search.evaluations
        fitted = replace(model.at(search.best), weighting=self.weighting)
        return Fit(fitted, problem.starting_at(search.best), search.best_cost, self)

    def as_it_is(self, model: Model) -> Fit:
        """With no descent."""
        problem = self.problem(model)
        return Fit(replace(model, weighting=self.weighting), problem, float(problem.cost(problem.initial)[0]), self)

    def fit_part(self, model: Model, free: Sequence[Parameter], iterations: int) -> Model:
        """A descent in some of its parameters. Several may run at once, so none is journalled."""
        problem, moved = self.problem(model), np.array([parameter in free for parameter in model.parameters])
        values = problem.initial
        values[moved] = refine(problem.in_part(moved, values), values[moved], iterations)[0]
        return model.at(values)

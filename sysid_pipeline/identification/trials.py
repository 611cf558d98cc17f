"""Fits of several models to the same chunks, and their scores."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.checkpoint import Journal
from sysid_pipeline.fitting.optimizers import auto
from sysid_pipeline.fitting.optimizers.levenberg_marquardt import descend
from sysid_pipeline.fitting.parameters import Parameter, ParameterSpace
from sysid_pipeline.fitting.problem import Problem
from sysid_pipeline.fitting.residuals import Noise, Objective
from sysid_pipeline.fitting.search import Search
from sysid_pipeline.fitting.settings import ResidualSettings, SolverSettings
from sysid_pipeline.identification.models import Model
from sysid_pipeline.identification.policy import CONVERGED
from sysid_pipeline.identification.residual_sample import Layout, Sample, sample
from sysid_pipeline.identification.score import Criterion, Score
from sysid_pipeline.model.dynamics import Dynamics

_MOST_ITERATIONS = 25


@dataclass(frozen=True, eq=False)
class Fit:
    """A model at its fitted values."""

    model: Model
    problem: Problem
    cost: float
    criterion: Criterion

    @cached_property
    def dynamics(self) -> Dynamics:
        """The fitted robot."""
        return self.problem.space.dynamics(self.problem.initial[None])[0]

    @cached_property
    def sample(self) -> Sample:
        """Its residuals and their slopes."""
        return sample(self.problem, self.criterion.layout)

    @cached_property
    def score(self) -> Score:
        """Cross-validated."""
        return self.criterion.of_fit(self.sample)

    @cached_property
    def forecast(self) -> Score:
        """What other models' forecasts are compared with."""
        return self.criterion.forecast(self.sample)

    @cached_property
    def over_noise(self) -> float:
        """Its usual error, in units of the noise."""
        return float(np.exp(self.criterion.most_gain(self.sample) / 2))


class Trials:
    """Fits on one set of chunks. Noise and default ranges come from `whole`, of which the chunks may be excerpts."""

    def __init__(self, bench: ReplayBench, whole: ReplayBench, residuals: ResidualSettings, journal: Journal) -> None:
        self.bench, self.whole, self.residuals, self.journal = bench, whole, residuals, journal
        self.levels: Noise | None = None
        self.evaluations = 0
        self._benches: dict[str, ReplayBench] = {}
        self._objectives: dict[str, Objective] = {}
        self._criterion: Criterion | None = None
        self._preparing = threading.Lock()  # several candidates are forecast at once

    def on(self, bench: ReplayBench) -> "Trials":
        """The same trials on other chunks."""
        other = Trials(bench, self.whole, self.residuals, self.journal)
        other.levels, other.evaluations = self.levels, self.evaluations
        return other

    def weigh_by(self, fit: Fit) -> None:
        """From now on, weigh joints and channels by the error that this fit leaves. Earlier costs do not compare."""
        self.levels, self._objectives, self._criterion = fit.criterion.levels(fit.sample), {}, None

    def problem(self, model: Model) -> Problem:
        """A model's least-squares problem."""
        with self._preparing:
            if model.setting not in self._benches:
                self._benches[model.setting] = model.on(self.bench)
            bench = self._benches[model.setting]
            if model.setting not in self._objectives:
                objective = Objective(bench.training, self.whole.noise, self.residuals, self.levels)
                self._objectives[model.setting] = objective
        space, solver = model.space(bench, self.whole.magnitudes), SolverSettings(tolerance=CONVERGED)
        return Problem(space, self._objectives[model.setting], bench.fast_engine(), solver)

    def _as_fit(self, model: Model, problem: Problem, cost: float) -> Fit:
        if self._criterion is None:
            self._criterion = Criterion(problem.objective, Layout(problem.objective), self.whole.magnitudes.moves)
        return Fit(replace(model, levels=self.levels), problem, cost, self._criterion)

    def fit(self, model: Model, iterations: int = _MOST_ITERATIONS, *, afresh: bool = False) -> Fit:
        """A descent, by default to convergence. If `afresh`, the start may be far off, and others are tried too."""
        problem = self.problem(model)
        search = Search(problem, self.journal, auto.ITERATIONS if afresh else iterations, quiet=True)
        if afresh:
            auto.run(search)
        else:
            descend(search, problem.initial)
        self.evaluations += search.evaluations
        return self._as_fit(model.at(search.best), problem.starting_at(search.best), search.best_cost)

    def as_it_is(self, model: Model) -> Fit:
        """With no descent."""
        problem = self.problem(model)
        return self._as_fit(model, problem, float(problem.cost(problem.initial)[0]))

    def forecast(self, model: Model, near: Fit) -> Score:
        """What a fit of the model would score, to first order. It needs rollouts only for the values that it adds."""
        return near.criterion.forecast(sample(self.problem(model), near.criterion.layout, near.sample))

    def fit_part(self, model: Model, free: Sequence[Parameter], iterations: int) -> Model:
        """A descent in some of its parameters. The others stay at their start. Several may run at once, so none is
        journalled.
        """
        problem, kept = self.problem(model), np.array([each in free for each in model.parameters])
        robot = replace(problem.space.robot, dynamics=problem.space.dynamics(problem.initial[None])[0])
        part = Problem(
            ParameterSpace(robot, list(compress(model.parameters, kept))),
            problem.objective,
            problem.engine,
            problem.solver,
        )
        values = problem.initial
        values[kept] = descend(Search(part, Journal(None), iterations, quiet=True), part.initial)[0]
        return model.at(values)

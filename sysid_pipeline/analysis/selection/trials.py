"""Fit one model briefly, and say by cross-validation whether it predicts better than another."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from sysid_pipeline.artifacts.solution import SolutionRecord
from sysid_pipeline.engines.base import Engine
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.checkpoint import Journal
from sysid_pipeline.fitting.choices import with_values_from_data
from sysid_pipeline.fitting.magnitudes import Magnitudes
from sysid_pipeline.fitting.optimizers import auto
from sysid_pipeline.fitting.optimizers.levenberg_marquardt import WIDE_SECANT, descend
from sysid_pipeline.fitting.parameters import Parameter, ParameterSpace
from sysid_pipeline.fitting.problem import Problem
from sysid_pipeline.fitting.residuals import Objective
from sysid_pipeline.fitting.search import Search
from sysid_pipeline.fitting.selection import overlap
from sysid_pipeline.fitting.settings import ResidualSettings, SolverSettings
from sysid_pipeline.identification.explained import PositionErrors, position_errors
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats

_FOLDS, _LAST_DESCENT = 24, 30
_TOLERANCE = 0.003  # a trial need only be good to a small share of the gain that decides it
_FLOOR = 1.3  # a noise-weighted cost below this is noise, to within the noise's own estimate


@dataclass(frozen=True, eq=False)
class Model:
    """What is searched, from each parameter's `initial`, and what is set."""

    parameters: tuple[Parameter, ...]
    fixed: dict[str, Floats] = field(default_factory=dict)  # (J,) by field of `Dynamics` or value of an effect
    controller: dict[str, str] = field(default_factory=dict)  # in place of the config's `auto`
    scene: dict[str, Floats] = field(default_factory=dict)  # the parts of `Dynamics.scene` that it brings

    @property
    def families(self) -> set[str]:
        """Those that it fits."""
        return {each.family for each in self.parameters}

    @property
    def setting(self) -> str:
        """The same for two models whose chunks are prepared alike."""
        return repr((sorted(self.controller.items()), [(name, rows.tolist()) for name, rows in self.scene.items()]))

    def on(self, bench: ReplayBench) -> ReplayBench:
        """The bench with this model's controller and scene."""
        return bench.with_found(self.controller).in_scene(self.scene)

    def space(self, bench: ReplayBench, sizes: Magnitudes) -> ParameterSpace:
        """Its parameters, on the bench's robot with the set values."""
        robot = with_values_from_data(bench.robot, self.parameters, sizes)
        return ParameterSpace(replace(robot, dynamics=robot.dynamics.with_values(**self.fixed)), self.parameters)

    def problem(
        self, bench: ReplayBench, residuals: ResidualSettings, solver: SolverSettings, engine: str | None = None
    ) -> Problem:
        """The last descent, on all the training data. The search has already tried other starts."""
        own = self.on(bench)
        if solver.optimizer == "auto":
            solver = solver.model_copy(
                update={"optimizer": "levenberg_marquardt", "max_iterations": solver.max_iterations or _LAST_DESCENT}
            )
        objective = Objective(own.training, bench.noise, residuals)
        return Problem(self.space(own, bench.magnitudes), objective, own.engine(engine)[0], solver)

    @classmethod
    def of(cls, solution: SolutionRecord) -> "Model":
        """As a solve stage left it, starting where its descent did."""
        fixed = {
            name: np.array([np.inf if each is None else each for each in values])
            for name, values in solution.get("fixed", {}).items()
        }
        scene = {name: np.array(rows) for name, rows in solution.get("scene", {}).items()}
        return cls(
            tuple(map(Parameter.from_json, solution["parameters"])), fixed, solution.get("controller", {}), scene
        )

    @property
    def size(self) -> float:
        """How many values it is free to choose. One that a prior holds counts as half."""
        return sum(1.0 if each.prior is None else 0.5 for each in self.parameters)

    def at(self, values: Floats) -> "Model":
        """Starting from other values (P,), within the bounds."""
        moved = (
            replace(each, initial=float(np.clip(value, each.lower, each.upper)))
            for each, value in zip(self.parameters, values)
        )
        return replace(self, parameters=tuple(moved))

    def adding(self, parameters: Sequence[Parameter] = (), /, **fixed: Floats) -> "Model":
        """With more parameters, which replace those that set the same quantity, and with more set values."""
        kept = [each for each in self.parameters if not any(overlap(each, new) for new in parameters)]
        return replace(self, parameters=(*kept, *parameters), fixed=self.fixed | fixed)

    def without(self, names: Collection[str]) -> "Model":
        """With these families, parameters or set values as the asset has them."""
        kept = tuple(each for each in self.parameters if each.family not in names and each.name not in names)
        return replace(
            self,
            parameters=kept,
            fixed={name: values for name, values in self.fixed.items() if name not in names},
            controller={key: value for key, value in self.controller.items() if key not in names},
            scene={name: rows for name, rows in self.scene.items() if name not in names},
        )


@dataclass(frozen=True, eq=False)
class Fit:
    """A model at its fitted values."""

    model: Model
    problem: Problem
    cost: float

    @cached_property
    def dynamics(self) -> Dynamics:
        """The fitted robot."""
        return self.problem.space.dynamics(self.problem.initial[None])[0]

    @property
    def at_floor(self) -> bool:
        """Whether only noise is left."""
        return self.problem.objective.settings.by_noise and self.cost < _FLOOR

    @cached_property
    def held_out(self) -> Floats:
        """(folds,) each stretch's cost under a fit, to first order, of all the others."""
        space, values = self.problem.space, self.problem.initial
        data = self.problem.linearise(values, _FOLDS, secant=WIDE_SECANT * self.problem.rough)
        if not np.isfinite(data.hessians).all():
            return np.full(len(data.costs), np.inf)
        hessian = self.problem.normal_equations(values, data)[2]
        free = ~space.at_bound(values)
        # A move across a whole range must gain a tenth of the cost: that far out, first order says nothing.
        firm = (hessian + np.diag(0.1 * data.cost / space.stretch(values) ** 2))[np.ix_(free, free)]
        slopes, curves = data.gradients[:, free], data.hessians[:, free][:, :, free]
        steps = np.linalg.solve(firm - curves, slopes[..., None])[..., 0]
        optimism = np.einsum("np,np->n", steps, 2 * slopes + np.einsum("npq,nq->np", curves, steps))
        # Where one stretch alone determines a value, first order overshoots without limit.
        return data.costs + np.clip(optimism, 0.0, data.costs)


class Advantage(NamedTuple):
    """The share of one fit's held-out cost that another removes, and its standard error over the folds."""

    share: float
    scatter: float

    @classmethod
    def of(cls, better: Fit, over: Fit) -> "Advantage":
        """Both must be on the same data."""
        if not np.isfinite(better.held_out).all():
            return cls(0.0, 0.0)
        if not np.isfinite(over.held_out).all():
            return cls(1.0, 0.0)
        gains = (over.held_out - better.held_out) / over.held_out.sum()
        return cls(float(gains.sum()), float(gains.std(ddof=1) * np.sqrt(len(gains))) if len(gains) > 1 else 0.0)

    def exceeds(self, least: float) -> bool:
        """Whether it is worth having, and beyond the folds' own scatter."""
        return self.share > max(least, self.scatter)


class Trials:
    """Fits on one set of chunks. Weights and default ranges come from `whole`, of which they may be excerpts."""

    def __init__(self, bench: ReplayBench, whole: ReplayBench, residuals: ResidualSettings, journal: Journal) -> None:
        self.bench, self.whole, self.residuals, self.journal = bench, whole, residuals, journal
        self.evaluations = 0
        self._prepared: dict[str, tuple[ReplayBench, Objective, Engine]] = {}

    def on(self, bench: ReplayBench) -> "Trials":
        """The same trials on other chunks."""
        return Trials(bench, self.whole, self.residuals, self.journal)

    def problem(self, model: Model) -> Problem:
        """A model's least-squares problem."""
        if (key := model.setting) not in self._prepared:
            bench = model.on(self.bench)
            objective = Objective(bench.training, self.whole.noise, self.residuals)
            self._prepared[key] = bench, objective, bench.fast_engine()
        bench, objective, engine = self._prepared[key]
        return Problem(
            model.space(bench, self.whole.magnitudes), objective, engine, SolverSettings(tolerance=_TOLERANCE)
        )

    def fit(self, model: Model, iterations: int, *, afresh: bool = False) -> Fit:
        """A short descent. If `afresh`, the start may be far off, and others are tried too."""
        problem = self.problem(model)
        search = Search(problem, self.journal, auto.ITERATIONS if afresh else iterations, quiet=True)
        if afresh:
            auto.run(search)
        else:
            descend(search, problem.initial)
        self.evaluations += search.evaluations
        return Fit(model.at(search.best), problem.starting_at(search.best), search.best_cost)

    def as_it_is(self, model: Model) -> Fit:
        """With no descent."""
        problem = self.problem(model)
        return Fit(model, problem, float(problem.cost(problem.initial)[0]))

    def fit_part(self, model: Model, free: Sequence[Parameter], iterations: int) -> Model:
        """A descent in some of its parameters. The others stay at their start."""
        problem, kept = self.problem(model), np.array([each in free for each in model.parameters])
        robot = replace(problem.space.robot, dynamics=problem.space.dynamics(problem.initial[None])[0])
        part = Problem(
            ParameterSpace(robot, list(compress(model.parameters, kept))),
            problem.objective,
            problem.engine,
            problem.solver,
        )
        values = problem.initial
        values[kept] = descend(Search(part, self.journal, iterations, quiet=True), part.initial)[0]
        return model.at(values)

    def position_errors(self, fit: Fit) -> PositionErrors:
        """On these trials' chunks."""
        return position_errors(fit.problem.experiments, fit.problem.engine, fit.dynamics)

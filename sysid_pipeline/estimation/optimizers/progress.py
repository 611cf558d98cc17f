"""What all optimizers share: bounds, the seed, budgets, stopping, the best point so far and the trace."""

from typing import NamedTuple

import numpy as np

from sysid_pipeline.artifacts.solution import TraceRow
from sysid_pipeline.estimation.least_squares import LeastSquares
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.events import Iteration, StageProgress, emit

_USUAL_STEPS_LEFT = 6


class Quadratic(NamedTuple):
    """cost(u + s) is about cost + 2 gradient s + s hessian s, in the unit cube."""

    cost: float
    gradient: Floats
    hessian: Floats
    data_curvature: Floats  # the Hessian's diagonal without the prior

    @property
    def finite(self) -> bool:
        """False if a rollout diverged."""
        return bool(np.isfinite(self.hessian).all() and np.isfinite(self.cost))


class Search:
    """Optimizers ask this for costs at absolute values, and call `end_iteration` after each step."""

    def __init__(
        self, problem: LeastSquares, journal: Journal, default_iterations: int, *, quiet: bool = False
    ) -> None:
        self._quiet = quiet  # a trial, whose iterations are no news
        self.problem = problem
        self.space = problem.space
        self.settings = problem.solver
        self._journal = journal
        self.random = np.random.default_rng(self.settings.seed)
        self.max_iterations = self.settings.max_iterations or default_iterations
        self.best, self.best_cost = problem.initial, np.inf
        self.evaluations, self.trace = 0, list[TraceRow]()
        self._latest: tuple[Floats, Quadratic] | None = None
        self.initial_cost = float(self.costs(problem.initial[None])[0])
        self._record(self.initial_cost)

    @property
    def iterations(self) -> int:
        """How many have ended."""
        return len(self.trace) - 1

    @property
    def exhausted(self) -> bool:
        """Whether a budget is spent."""
        return self.iterations >= self.max_iterations or self.evaluations >= (self.settings.max_evaluations or np.inf)

    def costs(self, candidates: Floats) -> Floats:
        """(B, P) to (B,), after clipping to the bounds."""
        candidates = np.clip(candidates, self.space.lower, self.space.upper)
        costs = self._journal.answer("cost", candidates, lambda: self.problem.cost(candidates))
        self._consider(candidates[np.argmin(costs)], float(costs.min()), len(candidates))
        return costs

    def quadratic(self, values: Floats, exact: bool = False, secant: float = 0.0) -> Quadratic:
        """The Gauss-Newton model at values (P,)."""

        def compute() -> Floats:
            return np.concatenate(self.problem.normal_equations(values, exact, secant), axis=None)

        with np.errstate(over="ignore", invalid="ignore"):
            packed = self._journal.answer(f"quadratic {exact} {secant}", values, compute)
            size = len(values)
            stretch = self.space.stretch(values)
            model = Quadratic(
                float(packed[0]),
                packed[1 : size + 1] * stretch,
                packed[size + 1 : -size].reshape(size, size) * np.outer(stretch, stretch),
                packed[-size:] * stretch**2,
            )
        self._consider(values, model.cost, size + 1)
        self._latest = values.copy(), model
        return model

    def quadratic_near_best(self) -> Quadratic:
        """The last model if it was made near the best point, else a new one."""
        if self._latest is not None and np.allclose(self._latest[0], self.best, rtol=0.01, atol=0):
            return self._latest[1]
        return self.quadratic(self.best)

    def end_iteration(self, cost: float) -> None:
        """`cost` is where the optimizer now stands, which may be worse than the best so far."""
        self._record(cost)
        if self._journal.preview:
            self._journal.preview.offer(self.problem, self.best, self.best_cost)
        if not self._quiet:
            emit(Iteration(None, None, self.iterations, self.best_cost if np.isfinite(self.best_cost) else None))
            emit(StageProgress(None, None, self._share_done()))

    def _share_done(self) -> float:
        """A population spends its budget. A descent usually ends long before that."""
        descends = self.settings.optimizer in ("auto", "levenberg_marquardt")
        expected = min(self.iterations + _USUAL_STEPS_LEFT, self.max_iterations) if descends else self.max_iterations
        return min(max(self.iterations / expected, self.evaluations / (self.settings.max_evaluations or np.inf)), 1.0)

    def _record(self, cost: float) -> None:
        self.trace.append(
            {"iteration": len(self.trace), "cost": cost, "best_cost": self.best_cost, "evaluations": self.evaluations}
        )

    def _consider(self, values: Floats, cost: float, evaluations: int) -> None:
        self.evaluations += evaluations
        if cost < self.best_cost:
            self.best, self.best_cost = values.copy(), cost


class Patience:
    """Says when one descent has stopped making progress."""

    def __init__(self, search: Search, default: int) -> None:
        self._tolerance = search.settings.tolerance
        self._most = search.settings.patience or default
        self._mark, self._waited = np.inf, 0

    def runs_out(self, cost: float) -> bool:
        """Take an iteration's cost, and say whether to stop."""
        self._waited += 1
        if cost < self._mark * (1 - self._tolerance):
            self._mark, self._waited = cost, 0
        return self._waited >= self._most

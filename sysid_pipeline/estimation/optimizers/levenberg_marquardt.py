"""Bounded Levenberg-Marquardt. Each iteration tries several dampings at once, since the engines are batched."""

import numpy as np

from sysid_pipeline.estimation.least_squares import LeastSquares
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.estimation.optimizers.progress import Patience, Quadratic, Search
from sysid_pipeline.estimation.optimizers.quadratic import bounded_step, damped
from sysid_pipeline.support.arrays import Floats

ITERATIONS = 60
_DAMPING_FACTORS = np.array([0.01, 0.1, 1.0, 10.0])
_LEAST_DAMPING, _MOST_DAMPING = 1e-7, 1e4
WIDE_SECANT, _WIDE_PROGRESS = 0.01, 0.98
_AVERAGED_STEPS, _AVERAGING_SECANT = 8, 0.03
_KEPT_PROMISE = 0.99  # of the predicted fall in cost


def run(search: Search) -> str:
    """Descend from the start values, and say so."""
    descend(search, search.space.initial)
    return "Levenberg-Marquardt from the start values"


def refine(problem: LeastSquares, values: Floats, iterations: int) -> tuple[Floats, float]:
    """A short descent on its own, outside any phase's search."""
    return descend(Search(problem, Journal(None), iterations, quiet=True), values)


def descend(search: Search, values: Floats, most: int = ITERATIONS * 1000) -> tuple[Floats, float]:
    """Go downhill from `values` for at most `most` iterations. Returns where it stopped, and the cost there."""
    stop, cost = search.iterations + most, np.inf
    # Ripples steepen the slopes, and so shorten the steps. A wide secant sees past them.
    for secant in (WIDE_SECANT, 0.0) if search.problem.rough else (0.0,):
        values, cost = _descend(search, values, stop - search.iterations, secant, cost)
    return values, cost


def average_ripples(search: Search, most_cost: float) -> None:
    """Where rollouts are chaotic, the lowest point is a lucky ripple. Take the mean of full steps around it instead."""
    visited = [search.best]
    for _ in range(_AVERAGED_STEPS):
        if not (model := search.quadratic(visited[-1], secant=_AVERAGING_SECANT)).finite:
            return
        visited.append(_moved(search, visited[-1], _step(search, visited[-1], model, _LEAST_DAMPING)))
    mean = np.mean(visited[1:], axis=0)
    if (cost := float(search.costs(mean[None])[0])) <= most_cost:
        search.best, search.best_cost = mean, cost


def _descend(search: Search, values: Floats, most: int, secant: float, cost: float) -> tuple[Floats, float]:
    patience = Patience(search, 2)
    damping, trusted = 0.01, False
    known: Quadratic | None = None  # the model at `values`, if the last step has made it already
    for _ in range(most):
        if search.exhausted or not (model := known or search.quadratic(values, secant=secant)).finite:
            break
        step = _step(search, values, model, _LEAST_DAMPING)
        promised = -step @ (2 * model.gradient + model.hessian @ step)
        cost, known = model.cost, None
        if promised <= 0.1 * search.settings.tolerance * cost:
            break
        last = promised <= search.settings.tolerance * cost
        if trusted and not last:
            # The next Jacobian gives the cost too, which spares the trials if the full step keeps its promise.
            ahead = _moved(search, values, step)
            if (
                known := search.quadratic(ahead, secant=secant)
            ).finite and cost - known.cost > _KEPT_PROMISE * promised:
                values, cost = ahead, known.cost
            else:
                known = None
        if known is None:
            values, cost, damping = _best_trial(search, values, model, damping)
        trusted = bool(model.cost - cost > _KEPT_PROMISE * promised)
        search.end_iteration(cost)
        if last or patience.runs_out(cost) or damping >= _MOST_DAMPING:
            break
        if secant and cost > _WIDE_PROGRESS * model.cost:
            break
    return values, cost


def _best_trial(search: Search, values: Floats, model: Quadratic, damping: float) -> tuple[Floats, float, float]:
    """The values, cost and damping of the best step, raising the damping until one goes downhill."""
    while damping < _MOST_DAMPING:
        trials = _trials(search, values, model, damping)
        costs = search.costs(trials)
        if costs.min() < model.cost:
            best = int(np.argmin(costs))
            damping = max(damping * _DAMPING_FACTORS[best % len(_DAMPING_FACTORS)], _LEAST_DAMPING)
            return trials[best], float(costs[best]), damping
        damping *= 1000
    return values, model.cost, damping


def _moved(search: Search, values: Floats, steps: Floats) -> Floats:
    return np.clip(values + steps * search.space.stretch(values), search.space.lower, search.space.upper)


def _step(search: Search, values: Floats, model: Quadratic, damping: float) -> Floats:
    space = search.space
    stretch = space.stretch(values)
    return bounded_step(
        damped(model.hessian, damping),
        model.gradient,
        (space.lower - values) / stretch,
        (space.upper - values) / stretch,
    )


def _trials(search: Search, values: Floats, model: Quadratic, damping: float) -> Floats:
    """Each step twice: straight, which suits friction, and along the logarithm, which suits a gain that is far off."""
    space = search.space
    steps = np.array([_step(search, values, model, damping * factor) for factor in _DAMPING_FACTORS])
    curved = np.where(steps == 0, values, space.from_unit(space.to_unit(values) + steps))
    return np.vstack([_moved(search, values, steps), curved])

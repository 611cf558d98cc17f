"""Bounded Levenberg-Marquardt. Each iteration tries several dampings at once, since the engines are batched."""

import numpy as np

from sysid_pipeline.fitting.checkpoint import Journal
from sysid_pipeline.fitting.problem import Problem
from sysid_pipeline.fitting.quadratic import bounded_step, damped
from sysid_pipeline.fitting.search import Patience, Quadratic, Search
from sysid_pipeline.model.arrays import Floats

ITERATIONS = 60
_DAMPING_FACTORS = np.array([0.01, 0.1, 1.0, 10.0])
_LEAST_DAMPING, _MOST_DAMPING = 1e-7, 1e4


def run(search: Search) -> str:
    descend(search, search.space.initial)
    return "Levenberg-Marquardt from the start values"


def refine(problem: Problem, values: Floats, iterations: int) -> tuple[Floats, float]:
    """A short descent on its own, outside any phase's search."""
    return descend(Search(problem, Journal(None), iterations), values)


def descend(search: Search, values: Floats, most: int = ITERATIONS * 1000) -> tuple[Floats, float]:
    """Go downhill from `values` for at most `most` iterations. Returns where it stopped, and the cost there."""
    patience = Patience(search, 2)
    damping = 0.01
    cost = np.inf
    for _ in range(most):
        if search.exhausted or not (model := search.quadratic(values)).finite:
            break
        cost = model.cost
        step = _step(search, values, model, _LEAST_DAMPING)
        if -step @ (2 * model.gradient + model.hessian @ step) <= 0.1 * search.settings.tolerance * cost:
            break
        while damping < _MOST_DAMPING:
            trials = _trials(search, values, model, damping)
            costs = search.costs(trials)
            if costs.min() < cost:
                best = int(np.argmin(costs))
                values, cost = trials[best], float(costs[best])
                damping = max(damping * _DAMPING_FACTORS[best % len(_DAMPING_FACTORS)], _LEAST_DAMPING)
                break
            damping *= 1000
        search.end_iteration(cost)
        if patience.runs_out(cost) or damping >= _MOST_DAMPING:
            break
    return values, cost


def _step(search: Search, values: Floats, model: Quadratic, damping: float) -> Floats:
    space = search.space
    stretch = search.space.stretch(values)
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
    straight = np.clip(values + steps * space.stretch(values), space.lower, space.upper)
    return np.vstack([straight, np.where(steps == 0, values, space.from_unit(space.to_unit(values) + steps))])

"""Run an optimizer on a problem, and leave alone whatever the data does not touch."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np

from sysid_pipeline.artifacts.solution import TraceRow
from sysid_pipeline.fitting.checkpoint import Journal
from sysid_pipeline.fitting.least_squares import LeastSquares
from sysid_pipeline.fitting.optimizers.levenberg_marquardt import descend
from sysid_pipeline.fitting.search import Search
from sysid_pipeline.fitting.stability import divergence_error
from sysid_pipeline.support.arrays import Floats, Mask

_PROBES = 16
_WORTH_MOVING = 0.98
_WORTH_KEEPING = 0.995
_STOPS = ("limits", "effort_limit")  # families that act only where a rollout reaches them


@dataclass(frozen=True, eq=False)
class Solution:
    """The best values that a search found, in SI, and how it went."""

    names: list[str]
    values: Floats  # (P,)
    cost: float
    initial_cost: float
    held: list[str]  # parameters with no effect, which stay at their start
    optimizer: str
    reason: str
    converged: bool  # False if the budget ran out
    evaluations: int
    trace: list[TraceRow]


def has_no_effect(hessian: Floats, reach: Floats, cost: float, count: int) -> Mask:
    """(P,) from a Hessian in the unit cube: crossing the whole range would change the fit by less than its noise."""
    return np.diag(hessian) * reach**2 * count <= max(cost, 1e-12)


def solve(problem: LeastSquares, checkpoint: Path | None = None) -> Solution:
    """Run the problem's optimizer, resuming from `checkpoint` if that exists."""
    from threadpoolctl import threadpool_limits

    name = problem.solver.optimizer
    optimizer = import_module(f"{__package__}.optimizers.{name}")
    # BLAS threads would fight the engine's for the cores, and make sums depend on their number.
    with threadpool_limits(1):
        search = Search(problem, Journal(checkpoint), optimizer.ITERATIONS)
        reason = optimizer.run(search)
        if not np.isfinite(search.best_cost):
            raise divergence_error(problem.experiments, problem.space.dynamics(problem.initial[None])[0])
        if name in ("auto", "levenberg_marquardt") and _probe_flat_parameters(search):
            descend(search, search.best)
        _drop_idle_stops(search)
        values, cost, held = _restore_idle(search)
    return Solution(
        problem.names,
        values,
        cost,
        search.initial_cost,
        [parameter for parameter, idle in zip(problem.names, held) if idle],
        "levenberg_marquardt" if name == "auto" else name,
        reason,
        not search.exhausted,
        search.evaluations,
        search.trace,
    )


def _flat(search: Search) -> Mask:
    model = search.quadratic_near_best()
    reach = search.space.reach(search.best)
    # A prior gives every parameter curvature, and already holds those with no effect.
    return has_no_effect(model.hessian, reach, model.cost, search.problem.objective.count) & model.finite


def _probe_flat_parameters(search: Search) -> bool:
    """A stop or a clamp that the rollout never reaches has no slope, so look along its whole range.

    True if that helped.
    """
    before = search.best_cost
    for index in np.flatnonzero(_flat(search)):
        if search.space.parameters[index].family not in _STOPS:
            continue
        kept = search.best, search.best_cost
        probes = np.tile(search.best, (_PROBES, 1))
        probes[:, index] = search.space.from_unit(np.linspace(0, 1, _PROBES)[:, None])[:, index]
        if not search.costs(probes).min() < _WORTH_MOVING * kept[1]:
            search.best, search.best_cost = kept
    return search.best_cost < before


def _drop_idle_stops(search: Search) -> None:
    """A stop at the very edge of the motion always fits a little noise, so it must do more than that to stay."""
    space, fitted_cost = search.space, search.best_cost
    for index, parameter in enumerate(space.parameters):
        if parameter.family in _STOPS and search.best[index] != space.initial[index]:
            restored = np.where(np.arange(len(space)) == index, space.initial, search.best)
            cost = float(search.costs(restored[None])[0])
            if _WORTH_KEEPING * cost < fitted_cost:
                search.best, search.best_cost = restored, cost


def _restore_idle(search: Search) -> tuple[Floats, float, Mask]:
    """Put parameters that the data does not feel back at their start, unless that makes the fit worse."""
    flat = _flat(search)
    best = search.best
    cost = search.best_cost
    start = search.space.initial
    allowed = cost * (1 + (1 + flat.sum()) / search.problem.objective.count)
    if (flat & (best != start)).any():
        singly = search.costs(np.where(np.eye(len(best), dtype=bool)[flat], start, best))
        flat[np.flatnonzero(flat)[singly > allowed]] = False
        restored = np.where(flat, start, best)
        if (restored_cost := float(search.costs(restored[None])[0])) <= allowed:
            return restored, restored_cost, flat
    return best, cost, flat & (best == start)

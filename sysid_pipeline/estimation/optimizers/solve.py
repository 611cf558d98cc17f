"""Run an optimizer on a problem, and leave alone whatever the data does not touch."""

from dataclasses import dataclass, field
from importlib import import_module

import numpy as np

from sysid_pipeline.actuator.registry import EFFECT_OF
from sysid_pipeline.artifacts.solution import TraceRow
from sysid_pipeline.estimation.least_squares import LeastSquares
from sysid_pipeline.estimation.optimizers import auto
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.estimation.optimizers.levenberg_marquardt import average_ripples, descend
from sysid_pipeline.estimation.optimizers.progress import Search
from sysid_pipeline.estimation.stability import divergence_error
from sysid_pipeline.estimation.terms.families import family_named
from sysid_pipeline.support.arrays import Floats, Mask

_PROBES, _CHOICE_ITERATIONS = 16, 10
_WORTH_MOVING = 0.98
_WORTH_KEEPING = 0.995
_STOPS = ("limits", "effort_limit", "target_speed")  # families that act only where a rollout reaches them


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
    fixed: dict[str, Floats] = field(
        default_factory=dict
    )  # (J,) the effects' values that were set or chosen, not searched


def has_no_effect(data_curvature: Floats, reach: Floats, cost: float, count: int) -> Mask:
    """(P,) from curvatures in the unit cube: crossing the whole range would change the fit by less than its noise."""
    return data_curvature * reach**2 * count <= max(cost, 1e-12)


def solve(problem: LeastSquares, journal: Journal) -> Solution:
    """Run the problem's optimizer. The journal may hold earlier work, from which it then resumes."""
    from threadpoolctl import threadpool_limits

    name = problem.solver.optimizer
    optimizer = import_module(f"{__package__}.{name}")
    # BLAS threads would fight the engine's for the cores, and make sums depend on their number.
    with threadpool_limits(1):
        opens = bool(problem.choices) or (name == "auto" and problem.brief is not None)
        chosen = _opening(problem, journal) if opens else problem
        search = Search(chosen, journal, optimizer.ITERATIONS)
        if opens and name == "auto":
            descend(search, chosen.initial)
            reason = "Levenberg-Marquardt ran from the best of several starts on excerpts or on a plainer model"
        else:
            reason = optimizer.run(search)
        if not np.isfinite(search.best_cost):
            raise divergence_error(problem.experiments, problem.space.dynamics(problem.initial[None])[0])
        if name in ("auto", "levenberg_marquardt") and _probe_flat_parameters(search):
            descend(search, search.best)
        if name in ("auto", "levenberg_marquardt"):
            _smooth_rattle(search)
        _drop_idle_stops(search, problem.initial)
        values, cost, held = _restore_idle(search, problem.initial)
    return Solution(
        problem.names,
        values,
        cost,
        float(problem.cost(problem.initial)[0]) if opens else search.initial_cost,
        [parameter for parameter, idle in zip(problem.names, held) if idle],
        "levenberg_marquardt" if name == "auto" else name,
        reason,
        not search.exhausted,
        search.evaluations,
        search.trace,
        chosen.space.robot.dynamics.effects,
    )


def _opening(problem: LeastSquares, journal: Journal) -> LeastSquares:
    """The problem from a better start, found on excerpts, and with its choices made."""
    dynamics, parameters = problem.space.robot.dynamics, problem.space.parameters
    effect = np.array([each.family in EFFECT_OF and each.family != "motor" for each in parameters])
    # An earlier phase fitted these to all the data. Excerpts may lack what shows them, and would trade them away.
    settled = effect & [
        not family_named(each.family).is_absent(dynamics, each.members[0]) and each.initial == each.value_in(dynamics)
        for each in parameters
    ]
    moved = ~settled | settled.all()
    brief, start = problem.on_excerpts().restricted(moved), problem.initial
    # An effect would make up for whatever else is still wrong, so the rest is fitted first.
    if not effect.all() and problem.solver.optimizer == "auto":
        auto.run(search := Search(brief.restricted(~effect[moved]), journal, auto.ITERATIONS))
        start[~effect] = search.best
    if not problem.choices:
        return problem.starting_at(start)

    def fitted(option: LeastSquares) -> Search:
        search = Search(option, journal, _CHOICE_ITERATIONS)
        descend(search, option.initial, _CHOICE_ITERATIONS)
        return search

    best = fitted(brief.starting_at(start[moved]))
    for name, options in problem.choices.items():
        for option in options[1:]:
            # One option's best values can be a trap for another, so each also starts afresh.
            changed = best.problem.with_fixed(**{name: option})
            trial = min(
                (fitted(changed.starting_at(values)) for values in (best.best, start[moved])),
                key=lambda each: each.best_cost,
            )
            if trial.best_cost < _WORTH_MOVING * best.best_cost:
                # The trial has had more iterations, which would make an option that changes nothing seem better.
                best = min(best, fitted(best.problem.starting_at(trial.best)), key=lambda each: each.best_cost)
            best = trial if trial.best_cost < _WORTH_MOVING * best.best_cost else best
    start[moved] = best.best
    return problem.with_fixed(**best.problem.space.robot.dynamics.effects).starting_at(start)


def _smooth_rattle(search: Search) -> None:
    """Where gears bounce, a minute change in their fitted play moves the cost."""
    play = np.array([each.family == "backlash" for each in search.space.parameters])
    if play.any() and not search.exhausted:
        costs = search.costs(search.best * (1 - 1e-4 * np.outer(np.arange(8), play)))
        if np.isfinite(costs).all() and costs.min() < _WORTH_KEEPING * costs.max():
            average_ripples(search, costs.max() + 2 * np.ptp(costs))


def _flat(search: Search) -> Mask:
    model = search.quadratic_near_best()
    reach = search.space.reach(search.best)
    return has_no_effect(model.data_curvature, reach, model.cost, search.problem.objective.count) & model.finite


def _probe_flat_parameters(search: Search) -> bool:
    """A stop or a clamp that the rollout never reaches has no slope, so look along its whole range.

    True if that helped.
    """
    is_stop = np.array([parameter.family in _STOPS for parameter in search.space.parameters], dtype=bool)
    flat = np.flatnonzero(is_stop & _flat(search))
    before = search.best_cost
    for index in flat:
        kept = search.best, search.best_cost
        probes = np.tile(search.best, (_PROBES, 1))
        probes[:, index] = search.space.from_unit(np.linspace(0, 1, _PROBES)[:, None])[:, index]
        if not search.costs(probes).min() < _WORTH_MOVING * kept[1]:
            search.best, search.best_cost = kept
    return search.best_cost < before


def _drop_idle_stops(search: Search, start: Floats) -> None:
    """A stop at the very edge of the motion always fits a little noise, so it must do more than that to stay."""
    space, fitted_cost = search.space, search.best_cost
    for index, parameter in enumerate(space.parameters):
        if parameter.family in _STOPS and search.best[index] != start[index]:
            restored = np.where(np.arange(len(space)) == index, start, search.best)
            cost = float(search.costs(restored[None])[0])
            if _WORTH_KEEPING * cost < fitted_cost:
                search.best, search.best_cost = restored, cost


def _restore_idle(search: Search, start: Floats) -> tuple[Floats, float, Mask]:
    """Put parameters that the data does not feel back at their start, unless that makes the fit worse."""
    flat = _flat(search)
    best = search.best
    cost = search.best_cost
    allowed = cost * (1 + (1 + flat.sum()) / search.problem.objective.count)
    if (flat & (best != start)).any():
        singly = search.costs(np.where(np.eye(len(best), dtype=bool)[flat], start, best))
        flat[np.flatnonzero(flat)[singly > allowed]] = False
        restored = np.where(flat, start, best)
        if (restored_cost := float(search.costs(restored[None])[0])) <= allowed:
            return restored, restored_cost, flat
    return best, cost, flat & (best == start)

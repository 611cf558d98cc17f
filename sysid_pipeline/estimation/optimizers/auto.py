"""Levenberg-Marquardt, with more starts for as long as the result could be a local minimum."""

import numpy as np

from sysid_pipeline.estimation.least_squares import LeastSquares
from sysid_pipeline.estimation.optimizers.levenberg_marquardt import descend, refine
from sysid_pipeline.estimation.optimizers.progress import Search
from sysid_pipeline.estimation.optimizers.regression import regression_start
from sysid_pipeline.estimation.residuals.replay import Objective
from sysid_pipeline.estimation.stability import least_armature
from sysid_pipeline.estimation.terms.families import family_named
from sysid_pipeline.support.arrays import Floats

ITERATIONS = 150
_NOISE_FLOOR = 1.5  # a noise-weighted cost below this leaves nothing to find
_FIRST_DESCENT, _TRIAL_DESCENT, _RIVALS, _SCAN = 40, 6, 2, 46
_CLEAR_GAIN, _CHATTER_ENDS = 0.99, 0.5


def run(search: Search) -> str:
    """Search, and say what was done and why."""
    problem = search.problem
    start = search.space.initial
    origin = "the start values"
    steady = _without_chatter(problem)
    if (steady != start).any() and search.costs(steady[None])[0] < _CHATTER_ENDS * search.initial_cost:
        start, origin = steady, "enough armature to keep the drives from chattering"
    if any(each.restarts.windowed for each in problem.experiments):
        regressed, so_far = regression_start(problem), search.best_cost
        if regressed is not None and search.costs(regressed[None])[0] < so_far:
            start, origin = regressed, "an inverse-dynamics regression"
    descend(search, start, _FIRST_DESCENT)
    reason = f"the residuals are smooth least squares, so Levenberg-Marquardt ran from {origin}"
    if problem.objective.settings.by_noise and search.best_cost < _NOISE_FLOOR:
        return f"{reason}; it reached the noise floor"
    if problem.by_torque:
        return f"{reason}; torque is linear in the robot's values, so other starts would find the same"
    if not problem.engine.fast and np.isfinite(search.best_cost):
        return f"{reason}; this engine is too slow for more starts"

    first = search.best
    first_cost = search.best_cost
    starts = _other_starts(search)
    for rival in starts[np.argsort(search.costs(starts), kind="stable")[:_RIVALS]]:
        descend(search, rival, _TRIAL_DESCENT)
    if not search.best_cost < _CLEAR_GAIN * first_cost:
        # An equally good point elsewhere differs only along directions that the data does not determine.
        search.best, search.best_cost = first, first_cost
        return f"{reason}; it stopped above the noise floor, and {len(starts)} other starts found nothing better"
    descend(search, search.best)
    return f"{reason}; it stopped above the noise floor, and the best of {len(starts)} other starts did better"


def _without_chatter(problem: LeastSquares) -> Floats:
    """Many models give a light link no armature. Its replay is then chaos, whose slopes lead nowhere."""
    space = problem.space
    least = least_armature(problem.experiments[0], space.dynamics(space.initial[None])[0])
    needed = [least[list(each.members)].max() if each.family == "armature" else -np.inf for each in space.parameters]
    return np.clip(np.maximum(space.initial, needed), space.lower, space.upper)


def _motion_only_fit(search: Search) -> Floats | None:
    """Effort jumps with each held command, which gives the cost a local minimum in `delay` for every sample period."""
    problem, objective = search.problem, search.problem.objective
    if not any(each.family == "delay" for each in search.space.parameters):
        return None
    if not any({"effort", "position"} <= set(each.channels) for each in objective.comparisons):
        return None
    settings = objective.settings.model_copy(update={"weights": objective.settings.weights | {"effort": 0.0}})
    smooth = LeastSquares(search.space, Objective(problem.experiments, objective.noise, settings), problem.engine)
    return refine(smooth, search.space.initial, _FIRST_DESCENT)[0]


def _other_starts(search: Search) -> Floats:
    """The source's values, a regression, and points at which all of a family's joints move together, as a wrong
    unit would.
    """
    space = search.space
    families = np.unique([parameter.family for parameter in space.parameters], return_inverse=True)[1]
    strata = np.array([search.random.permutation(_SCAN) for _ in range(families.max() + 1)]).T
    scan = space.from_unit(((strata + 0.5) / _SCAN)[:, families])
    # A place or an inertial has no unit in common with the rest of its family.
    kept = [family_named(parameter.family).on_links or parameter.lower < 0 for parameter in space.parameters]
    scan[:, kept] = space.initial[kept]
    known = [
        start
        for start in (space.source, regression_start(search.problem), _motion_only_fit(search))
        if start is not None
    ]
    return np.vstack([*(start for start in known if not np.allclose(start, space.initial)), scan])

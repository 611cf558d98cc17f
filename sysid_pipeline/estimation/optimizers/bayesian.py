"""Bayesian optimisation on a Gaussian process: for a few parameters and a slow engine.

Expected improvement of the log cost is maximised inside a trust region, as in TuRBO (Eriksson et al., 2019).
"""

import numpy as np

from sysid_pipeline.estimation.optimizers.gaussian_process import predict
from sysid_pipeline.estimation.optimizers.progress import Patience, Search
from sysid_pipeline.support.arrays import Floats

ITERATIONS = 40
_PROPOSALS, _NEIGHBOURS = 1024, 80


def run(search: Search) -> str:
    """Search, and say what was done."""
    from scipy.stats import qmc

    space = search.space
    size = len(search.space)
    batch = search.settings.population or 4
    design = qmc.LatinHypercube(size, seed=search.random).random(max(batch, 4 * size + 4))
    points = np.vstack([space.to_unit(space.initial), design])
    costs = np.append(search.initial_cost, search.costs(space.from_unit(design)))
    search.end_iteration(float(costs.min()))
    radius, patience = 0.4, Patience(search, 15)
    while not search.exhausted and np.isfinite(costs).any():
        chosen = _propose(search, points, costs, radius, batch)
        found = search.costs(space.from_unit(chosen))
        radius = min(1.3 * radius, 0.5) if found.min() < costs.min() else 0.6 * radius
        points = np.vstack([points, chosen])
        costs = np.append(costs, found)
        search.end_iteration(float(found.min()))
        if patience.runs_out(float(costs.min())):
            break
    return f"Bayesian optimisation in batches of {batch}"


def _propose(search: Search, points: Floats, costs: Floats, radius: float, batch: int) -> Floats:
    from scipy.stats import norm

    centre = points[np.argmin(costs)]
    near = np.argsort(np.abs(points - centre).max(axis=1), kind="stable")[:_NEIGHBOURS]
    # A rollout that diverged counts as the worst that did not.
    heights = np.log(np.maximum(np.minimum(costs[near], costs[np.isfinite(costs)].max()), 1e-300))
    reach = radius * search.random.choice([0.1, 0.3, 1.0], (batch, 1, 1))
    proposals = np.clip(centre + reach * search.random.uniform(-1, 1, (batch, _PROPOSALS, len(centre))), 0, 1)
    mean, spread = predict(points[near] / radius, heights, proposals.reshape(-1, len(centre)) / radius)
    margin = (heights.min() - mean) / np.maximum(spread, 1e-12)
    improvement = (spread * (margin * norm.cdf(margin) + norm.pdf(margin))).reshape(batch, _PROPOSALS)
    return proposals[np.arange(batch), np.argmax(improvement, axis=1)]

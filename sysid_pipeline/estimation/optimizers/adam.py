"""Adam (Kingma and Ba, 2015) on the exact gradient of the log cost, restarted from seeded points."""

import numpy as np

from sysid_pipeline.estimation.optimizers.progress import Patience, Search
from sysid_pipeline.support.arrays import Floats

ITERATIONS = 450
_MOMENTUM, _MEMORY = 0.8, 0.99


def run(search: Search) -> str:
    """Descend from several starts, and say what was done."""
    space, restarts = search.space, search.settings.restarts
    for restart in range(restarts):
        start = space.to_unit(space.initial)
        if restart:
            # The last run polishes the best point; those between explore around it.
            start = space.to_unit(search.best) + search.random.normal(
                0, 0.25 if restart < restarts - 1 else 0.01, len(space)
            )
        _descend(search, np.clip(start, 0, 1), -(-(search.max_iterations - search.iterations) // (restarts - restart)))
    return f"Adam with {restarts} starts"


def _descend(search: Search, unit: Floats, iterations: int) -> None:
    mean = np.zeros_like(unit)
    square = np.zeros_like(unit)
    patience = Patience(search, 40)
    for count in range(1, iterations + 1):
        if search.exhausted:
            return
        model = search.quadratic(search.space.from_unit(unit), exact=True)
        search.end_iteration(model.cost)
        if not model.finite or patience.runs_out(model.cost):
            return
        gradient = model.gradient / max(model.cost, 1e-300)
        mean += (1 - _MOMENTUM) * (gradient - mean)
        square += (1 - _MEMORY) * (gradient**2 - square)
        rate = (search.settings.step or 0.05) * (1 + np.cos(np.pi * (count - 1) / iterations)) / 2
        direction = mean / (1 - _MOMENTUM**count) / (np.sqrt(square / (1 - _MEMORY**count)) + 1e-12)
        unit = np.clip(unit - rate * direction, 0, 1)

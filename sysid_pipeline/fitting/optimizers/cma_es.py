"""CMA-ES, from the `cma` package: no derivatives, and tolerant of rough costs."""

import warnings

import numpy as np

from sysid_pipeline.fitting.search import Patience, Search

ITERATIONS = 200


def run(search: Search) -> str:
    """Search, and say what was done."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it warns about plotting back ends and flat costs
        import cma

        space, size = search.space, len(search.space)
        options = {
            "bounds": [0, 1],
            "popsize": search.settings.population or 16,
            "seed": np.nan,  # its own seed would set NumPy's global state, and treats 0 as "use the clock"
            "randn": lambda *shape: search.random.standard_normal(shape),
            "verbose": -9,
        }
        # It needs two dimensions, so a single parameter gets an idle twin.
        start = np.resize(np.clip(space.to_unit(space.initial), 0, 1), max(size, 2))
        strategy = cma.CMAEvolutionStrategy(start, search.settings.step or 0.2, options)
        patience = Patience(search, 40)
        while not search.exhausted:
            points = strategy.ask()
            costs = search.costs(space.from_unit(np.array(points)[:, :size]))
            # Only ranks matter, and it cannot rank infinity.
            strategy.tell(points, np.argsort(np.argsort(costs, kind="stable")).astype(float).tolist())
            search.end_iteration(float(costs.min()))
            if patience.runs_out(float(costs.min())):
                break
    return f"CMA-ES with a population of {options['popsize']}"

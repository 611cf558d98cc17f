"""CMA-ES, from the `cma` package: no derivatives, and tolerant of rough costs."""

import warnings

import numpy as np

from sysid_pipeline.estimation.optimizers.levenberg_marquardt import WIDE_SECANT
from sysid_pipeline.estimation.optimizers.progress import Patience, Search
from sysid_pipeline.support.arrays import Floats

ITERATIONS = 200
_WIDEST_STEP = 0.2  # of a range
_POPULATION = 16
_RESHAPE = 0.5  # of the cost at which the steps were last shaped


def run(search: Search) -> str:
    """Search, and say what was done."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it warns about plotting back ends and flat costs
        centre: Floats | None = search.space.initial
        patience = Patience(search, 40)
        while centre is not None:
            centre = _evolve(search, centre, patience)
    return f"CMA-ES with a population of {search.settings.population or _POPULATION}"


def _evolve(search: Search, centre: Floats, patience: Patience) -> Floats | None:
    """From values (P,), until the search ends or has gained so much that it should go on afresh from those returned."""
    import cma

    space, size, first_cost = search.space, len(search.space), search.best_cost
    options = {
        "popsize": search.settings.population or _POPULATION,
        "seed": np.nan,  # its own seed would set NumPy's global state, and treats 0 as "use the clock"
        "randn": lambda *shape: search.random.standard_normal(shape),
        "verbose": -9,
    }
    curvature, spread = _shape(search, centre)
    start, stretch = space.to_unit(centre), space.stretch(centre)

    def moved(steps: Floats) -> Floats:
        # Upwards straight, which suits friction that starts near zero. Downwards along the logarithm, as suits a gain.
        return np.where(steps > 0, np.minimum(centre + steps * stretch, space.upper), space.from_unit(start + steps))

    # It needs two dimensions, so a single parameter gets an idle twin.
    strategy = cma.CMAEvolutionStrategy(np.zeros(max(size, 2)), 1.0, options)
    while not search.exhausted:
        if search.best_cost < _RESHAPE * first_cost:
            return moved(strategy.mean[:size] @ spread)
        points = strategy.ask()
        steps = np.array(points)[:, :size] @ spread
        costs = search.costs(moved(steps))
        # Beyond a bound the cost is the bound's, and a penalty leads back.
        fitness = costs + (steps - np.clip(steps, -start, (space.upper - centre) / stretch)) ** 2 @ curvature
        # Only ranks matter, and it cannot rank infinity.
        strategy.tell(points, np.argsort(np.argsort(fitness, kind="stable")).astype(float).tolist())
        search.end_iteration(float(costs.min()))
        if patience.runs_out(float(costs.min())):
            break
    return None


def _shape(search: Search, centre: Floats) -> tuple[Floats, Floats]:
    """The cost's curvature (P,) along each parameter, and the matrix (P, P) that makes standard normal draws steps.

    A whole step changes the cost by about the cost itself, and by as much in each direction. Learning that shape would
    take CMA-ES hundreds of generations; one more rollout for each parameter shows it.
    """
    size, widest = len(search.space), search.settings.step or _WIDEST_STEP
    model = search.quadratic(centre, secant=WIDE_SECANT)
    if not (model.finite and model.cost > 0):
        return np.ones(size), widest * np.eye(size)
    share = model.cost / size
    hessian = model.hessian + share / widest**2 * np.eye(size)
    curvatures, directions = np.linalg.eigh(hessian)
    return np.diag(hessian), directions * np.sqrt(share / np.maximum(curvatures, share / widest**2)) @ directions.T

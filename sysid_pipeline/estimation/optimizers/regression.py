"""A start for a descent, by regression on the equation of motion, wherever effort is known."""

import numpy as np

from sysid_pipeline.estimation.least_squares import LeastSquares
from sysid_pipeline.estimation.optimizers.quadratic import bounded_step, damped
from sysid_pipeline.estimation.residuals.balance import INSTANTS, coefficients, equations
from sysid_pipeline.support.arrays import Floats

_ITERATIONS = 25
_STEP = 1e-7  # share of a range, for slopes


def regression_start(problem: LeastSquares) -> Floats | None:
    """Values (P,) within the bounds, or None if no effort is known."""
    space = problem.space
    instants = INSTANTS // len(problem.experiments) + 20
    rows = np.vstack([equations(experiment, instants) for experiment in problem.experiments])
    if len(rows) <= len(space):
        return None
    triangle = np.linalg.qr(rows, mode="r") / np.sqrt(len(rows))
    values = space.initial
    for _ in range(_ITERATIONS):
        stretch = space.stretch(values)
        errors = coefficients(space.dynamics(np.vstack([values, values + _STEP * np.diag(stretch)]))) @ triangle.T
        jacobian = (errors[1:] - errors[0]).T / _STEP
        variance = errors[0] @ errors[0] / problem.objective.independent_errors
        pull, precision = space.prior.normal_equations(values)
        step = bounded_step(
            damped(jacobian.T @ jacobian + variance * precision * np.outer(stretch, stretch), 1e-4),
            jacobian.T @ errors[0] + variance * pull * stretch,
            np.maximum((space.lower - values) / stretch, -0.1),
            np.minimum((space.upper - values) / stretch, 0.3),
        )
        values = np.clip(values + step * stretch, space.lower, space.upper)
    return values

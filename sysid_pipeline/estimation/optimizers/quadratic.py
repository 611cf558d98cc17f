"""The bounded Gauss-Newton step."""

import numpy as np

from sysid_pipeline.support.arrays import Floats


def bounded_step(hessian: Floats, gradient: Floats, lower: Floats, upper: Floats) -> Floats:
    """Minimise s^T H s / 2 + g^T s for lower <= s <= upper, where H is positive definite and 0 is feasible.

    A primal active-set method. SciPy's equivalent takes longer to import than a whole fit takes to run.
    """
    scale = 1 / np.sqrt(np.maximum(np.diag(hessian), 1e-300))
    hessian = hessian * np.outer(scale, scale)
    gradient = gradient * scale
    lower = lower / scale
    upper = upper / scale
    step = np.zeros(len(gradient))
    fixed = ((lower >= 0) & (gradient > 0)) | ((upper <= 0) & (gradient < 0))
    for _ in range(5 * len(step) + 5):
        free, move = ~fixed, np.zeros(len(step))
        move[free] = -np.linalg.solve(
            hessian[np.ix_(free, free)] + 1e-13 * np.eye(free.sum()), (hessian @ step + gradient)[free]
        )
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            room = np.where(move == 0, np.inf, (np.where(move > 0, upper, lower) - step) / move)
        if room.min() < 1:
            blocking = np.argmin(room)
            step += max(room[blocking], 0.0) * move
            step[blocking] = (upper if move[blocking] > 0 else lower)[blocking]
            fixed[blocking] = True
            continue
        step += move
        inward_pull = fixed * np.where(step <= lower, -1, 1) * (hessian @ step + gradient)
        if inward_pull.max() <= 1e-12 * np.abs(gradient).max():
            break
        fixed[np.argmax(inward_pull)] = False
    return np.clip(step, lower, upper) * scale


def damped(hessian: Floats, damping: float) -> Floats:
    """Marquardt's scaling, with a floor that keeps a barely felt parameter from leaping across its range."""
    diagonal = np.diag(hessian)
    return hessian + np.diag(damping * (diagonal + 1e-3 * np.median(diagonal) + 1e-9 * diagonal.max()) + 1e-200)

"""Which terms the poses support. One is added if the model then predicts poses that it was not fitted to better."""

from collections.abc import Collection

import numpy as np

from sysid_pipeline.artifacts.solution import SearchStep
from sysid_pipeline.estimation.calibration.fit import CalibrationFit, fitted
from sysid_pipeline.estimation.calibration.terms import Kind
from sysid_pipeline.estimation.linear_model import inverse
from sysid_pipeline.support.arrays import Floats, Mask

# A model has the first, and may have any of the others. `solver.search_without` names one by its first word.
PARTS: dict[str, tuple[Kind, ...]] = {
    "zeros": ("zeros",),
    "geometry": ("shifts", "tilts"),
    "sag": ("sag",),
    "backlash by weight": ("backlash_by_weight",),
    "backlash by travel": ("backlash_by_travel",),
}
_FOLDS = 5
_BEYOND_CHANCE = 2.24  # standard errors: one of four candidates that do nothing passes once in twenty times


def choose_terms(
    start: CalibrationFit, opened: Mask, without: Collection[str]
) -> tuple[CalibrationFit, list[SearchStep]]:
    """The fit of the chosen ones among the `opened` values (P,), on the poses that `start` uses, and what was tried."""
    residual, used = start.residual, start.used
    fit = fitted(start, opened & residual.of_kinds("zeros", "tip", "setup"), used)
    lacking = {name: opened & ~fit.free & residual.of_kinds(*kinds) for name, kinds in PARTS.items()}
    left = {name: values for name, values in lacking.items() if values.any() and name.split()[0] not in without}
    path: list[SearchStep] = []
    while left:
        misses, squares = _predicted(fit)
        trials = {name: fitted(fit, fit.free | values, used) for name, values in left.items()}
        gains, steps = {}, dict[str, SearchStep]()
        for name, trial in trials.items():
            new_misses, new_squares = _predicted(trial)
            better = misses - new_misses
            is_clear = better.mean() > _BEYOND_CHANCE * better.std() / np.sqrt(len(better))
            reason = f"it predicts the other poses {'clearly' if is_clear else 'no'} better"
            steps[name] = {"change": name, "outcome": "dropped", "gain": 1 - new_squares / squares, "reason": reason}
            if is_clear:
                gains[name] = better.mean()
        if not gains:
            return fit, path + list(steps.values())
        best = max(gains, key=lambda name: gains[name])
        path.append({**steps[best], "outcome": "kept"})
        fit = trials[best]
        del left[best]
    return fit, path


def _predicted(fit: CalibrationFit) -> tuple[Floats, float]:
    """Each used pose's -2 log(probability) by a fit to the other folds, and the sum of their squared errors in m^2.

    A fold is a stretch of every table, since poses that follow each other are alike.
    """
    fold = np.full(len(fit.weights), -1)
    for _, _, table in fit.residual.tables():
        rows = table[fit.used[table]]
        fold[rows] = np.arange(len(rows)) * _FOLDS // max(len(rows), 1)
    misses, squares = np.zeros(len(fold)), 0.0
    for number in range(_FOLDS):
        rows = fold == number
        gradient, hessian = (whole - part for whole, part in zip(fit.normal_equations, fit.from_poses(1.0 * rows)))
        covariance = inverse(hessian)
        slopes, whitening = fit.slopes[rows], fit.whitening[rows]
        errors = (fit.errors[rows] - slopes @ (covariance @ gradient))[..., None]
        spread = np.eye(errors.shape[1]) + slopes @ covariance @ np.swapaxes(slopes, 1, 2)
        sizes = np.linalg.slogdet(spread)[1] - 2 * np.linalg.slogdet(whitening)[1]
        misses[rows] = (errors * np.linalg.solve(spread, errors)).sum(axis=(1, 2)) + sizes
        squares += float((np.linalg.solve(whitening, errors)[:, :3] ** 2).sum())
    return misses[fit.used], squares

"""Small least-squares fits with named terms."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from sysid_pipeline.support.arrays import Floats, Mask

# Smoothing leaves about this share of a signal unexplained even in a perfect log, so no less counts as better.
FLOOR = 0.01
LEAST_ROWS = 30


@dataclass(frozen=True, eq=False)
class Regression:
    """A target as a weighted sum of terms."""

    weights: dict[str, float]  # 0 for a term that was left out
    errors: dict[str, float]  # their standard errors, with the residuals' correlation allowed for
    residual: Floats  # (T,), zero outside the rows that were fitted
    rms: float  # of the residual
    size: float  # the target's standard deviation

    @property
    def unexplained(self) -> float:
        """The residual's share of the target."""
        return self.rms / max(self.size, 1e-300)

    def ratio_to(self, other: "Regression") -> float:
        """This fit's residual over that of another fit in the same units."""
        floor = FLOOR * min(self.size, other.size)
        return float(np.hypot(self.rms, floor) / max(np.hypot(other.rms, floor), 1e-300))


def regress(target: Floats, terms: Mapping[str, Floats], rows: Mask, positive: Collection[str] = ()) -> Regression:
    """Fit the `rows` of a target (T,). A `positive` term whose weight would be negative is left out."""
    names = [
        name
        for name, term in terms.items()
        if np.isfinite(term[rows]).all() and np.abs(term[rows]).max(initial=0) > 1e-7
    ]
    goal = target[rows]
    while True:
        matrix = np.column_stack([terms[name][rows] for name in names]) if names else np.zeros((len(goal), 0))
        norms = np.linalg.norm(matrix, axis=0)
        # A little damping makes terms that stand in for each other share a weight, with a large error.
        inverse = np.linalg.inv((matrix / norms).T @ (matrix / norms) + 1e-9 * np.eye(len(names)))
        weights = inverse @ ((matrix / norms).T @ goal) / norms
        wrong = [name for name, weight in zip(names, weights) if name in positive and weight < 0]
        if not wrong:
            break
        names.remove(wrong[0])
    residual = np.zeros(len(target))
    residual[rows] = left = goal - matrix @ weights
    power = max(float(left @ left), 1e-300)
    memory = np.clip(left[1:] @ left[:-1] / power, 0.0, 0.95)
    variance = power / max(len(goal) - len(names), 1) * (1 + memory) / (1 - memory)
    errors = np.sqrt(variance * np.diag(inverse)) / norms
    return Regression(
        dict.fromkeys(terms, 0.0) | dict(zip(names, weights.tolist())),
        dict.fromkeys(terms, np.inf) | dict(zip(names, errors.tolist())),
        residual,
        float(np.sqrt(power / max(len(goal), 1))),
        float(goal.std()) if len(goal) else 0.0,
    )


def mean_unexplained(fits: Collection[Regression]) -> float:
    """The geometric mean of the shares that they leave, or 1 if there are none."""
    return float(np.exp(np.mean(np.log([each.unexplained + FLOOR for each in fits])))) if fits else 1.0

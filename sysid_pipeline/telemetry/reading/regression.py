"""Small least-squares fits with named terms."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import compress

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
    table = np.reshape(list(terms.values()), (len(terms), len(target))).astype(float).compress(rows, axis=1)
    peaks = np.abs(table).max(axis=1, initial=0)
    is_used = np.isfinite(peaks) & (peaks > 1e-7)
    names, table, goal = list(compress(terms, is_used)), table[is_used], target[rows]
    norms = np.sqrt(np.einsum("kt,kt->k", table, table))
    table /= norms[:, None]
    # A little damping makes terms that stand in for each other share a weight, with a large error.
    products, pull = table @ table.T + 1e-9 * np.eye(len(names)), table @ goal
    kept = list(range(len(names)))
    while True:
        inverse = np.linalg.inv(products[kept][:, kept])
        weights = inverse @ pull[kept]
        wrong = [place for place, weight in zip(kept, weights) if names[place] in positive and weight < 0]
        if not wrong:
            break
        kept.remove(wrong[0])
    left, names, norms = goal - weights @ table[kept], [names[place] for place in kept], norms[kept]
    weights = weights / norms
    residual = np.zeros(len(target))
    residual[rows] = left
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

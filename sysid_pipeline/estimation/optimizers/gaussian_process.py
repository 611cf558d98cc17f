"""Gaussian-process regression with a Matern 5/2 kernel (Rasmussen and Williams, 2006, chapters 2, 4 and 5)."""

import numpy as np

from sysid_pipeline.support.arrays import Floats

_LENGTHS = (0.05, 100.0)  # the bounds of each axis's length scale
_JITTER = 1e-8  # of the variance, which keeps nearly equal points from making the matrix singular


def _correlations(one: Floats, other: Floats, lengths: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    distance = np.sqrt(5) * cdist(one / lengths, other / lengths)
    return (1 + distance + distance**2 / 3) * np.exp(-distance)


def predict(points: Floats, heights: Floats, at: Floats) -> tuple[Floats, Floats]:
    """The mean and standard deviation (M,) at points (M, D), from exact heights (N,) at points (N, D).

    The length scales and the variance are those that make the heights most likely.
    """
    from scipy.linalg import solve_triangular
    from scipy.optimize import minimize

    def conditioned(lengths: Floats) -> tuple[Floats, Floats, float]:
        factor = np.linalg.cholesky(_correlations(points, points, lengths) + _JITTER * np.eye(len(points)))
        white = solve_triangular(factor, heights - heights.mean(), lower=True)
        return factor.astype(float), white, max(float(np.mean(white**2)), 1e-300)

    def surprise(log_lengths: Floats) -> float:
        factor, _, variance = conditioned(np.exp(log_lengths))
        return float(len(points) * np.log(variance) / 2 + np.log(np.diag(factor)).sum())

    axes, options = points.shape[1], {"eps": 1e-4, "maxiter": 30}
    lengths = np.exp(minimize(surprise, np.zeros(axes), bounds=[np.log(_LENGTHS)] * axes, options=options).x)
    factor, white, variance = conditioned(lengths)
    cross = solve_triangular(factor, _correlations(points, at, lengths), lower=True)
    return heights.mean() + white @ cross, np.sqrt(variance * np.maximum(1 - (cross**2).sum(axis=0), 0.0))

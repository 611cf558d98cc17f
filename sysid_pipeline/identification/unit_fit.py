"""Refit a chosen model on another unit of the robot. What its logs leave open stays near the first unit's value."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.optimizers.levenberg_marquardt import refine
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.selection import nuisance_parameters, with_inherited
from sysid_pipeline.fitting.settings import ResidualSettings
from sysid_pipeline.identification.intervals import LocalFit
from sysid_pipeline.identification.policy import LIKE_MOTORS
from sysid_pipeline.identification.pooling import relative_variances
from sysid_pipeline.support.arrays import Floats

_LOOSE = 1.0  # of a value's size
_ITERATIONS = 25


def fit_unit(bench: ReplayBench, parameters: Sequence[Parameter], residuals: ResidualSettings) -> LocalFit:
    """`bench` has the first unit's values, and this unit's chunks."""
    starts = with_inherited([], parameters, bench.magnitudes)
    sizes = np.array([1.0 if each.logarithmic else abs(each.initial) + each.typical for each in starts])

    def fitted(widths: Floats, values: Floats | None = None) -> LocalFit:
        held = [replace(each, prior=float(width), centre=each.initial) for each, width in zip(starts, widths * sizes)]
        problem = bench.problem(held + nuisance_parameters(bench.magnitudes), residuals, bench.fast_engine())
        problem = problem if values is None else problem.starting_at(values)
        return LocalFit.at(problem, refine(problem, problem.initial, _ITERATIONS)[0])

    loose = fitted(np.full(len(starts), _LOOSE))
    if not np.isfinite(loose.data.hessian).all():
        return loose
    variances, narrower = relative_variances(loose)
    space, own = loose.problem.space, slice(len(starts))
    moves = ((loose.values - space.initial) / (np.abs(space.initial) + space.typical))[own]
    widths, families = np.zeros(len(starts)), np.array([each.family for each in starts])
    for family in set(families):
        # How far the units differ in a family, from the values that are well determined.
        weights = (families == family) / (variances[own] + LIKE_MOTORS**2)
        excess = np.average(moves**2 - variances[own], weights=weights)
        widths[families == family] = np.sqrt(max(excess, LIKE_MOTORS**2))
    return fitted(widths / narrower, loose.values)

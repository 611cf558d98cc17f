"""Refit a chosen model on another unit of the robot. What its logs leave open stays near the first unit's value."""

from collections.abc import Sequence
from dataclasses import replace

from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.terms.like_motors import LIKE_MOTORS_DIFFER
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.selection import nuisance_parameters, with_inherited


def unit_parameters(dataset: Dataset, fitted: Sequence[Parameter]) -> list[Parameter]:
    """`dataset` has the first unit's values. Two units are believed to differ as two like motors of one robot do."""
    parameters = []
    for parameter in with_inherited([], fitted, dataset.magnitudes):
        width = LIKE_MOTORS_DIFFER * (1.0 if parameter.logarithmic else abs(parameter.initial) + parameter.typical)
        if parameter.prior and not parameter.linear_prior:
            width = min(width, parameter.prior)
        parameters.append(replace(parameter, prior=width, centre=parameter.initial, linear_prior=False, alike=None))
    return parameters + nuisance_parameters(dataset.magnitudes)

"""What the poses determine. The intervals allow for every term, also those that the search left out."""

from dataclasses import replace

import numpy as np

from sysid_pipeline.artifacts.analysis import Estimate, ValueVerdict
from sysid_pipeline.estimation.calibration.fit import CalibrationFit, fitted, likeliest_widths
from sysid_pipeline.estimation.noise import independent_samples
from sysid_pipeline.estimation.posterior import Z_95
from sysid_pipeline.support.arrays import Mask

ABSORBED = 0.01  # share of a value that the poses set, below which something else takes up all that it does
_DETERMINED = 0.1  # share of its prior's variance that may be left
_SHOWN_RANGE = 100.0  # widths; no value has bounds, but the report's bars need some


def with_every_term(chosen: CalibrationFit, opened: Mask) -> CalibrationFit:
    """The posterior of all the `opened` values (P,). Errors that carry over from pose to pose count for fewer poses."""
    fit = fitted(chosen, opened, chosen.used)
    repeats = [
        len(series) / independent_samples(series)
        for errors, is_measured in zip(fit.errors.T, fit.residual.is_measured.T)
        for series in [errors[fit.used & is_measured]]
        if len(series)
    ]
    # What the poses do not determine may be as far out as what they do.
    widths = likeliest_widths(fit, fit.values)
    return replace(fit, weights=fit.weights / max(float(np.mean(repeats)), 1.0), widths=widths)


def estimates(chosen: CalibrationFit, whole: CalibrationFit, shown: Mask) -> dict[str, Estimate]:
    """For the `shown` values (P,), by name. Each interval also holds the value that the chosen model has."""
    found = {}
    for column, index in enumerate(np.flatnonzero(whole.free)):
        if not shown[index]:
            continue
        term, value, peak = whole.residual.terms[index], chosen.values[index], whole.values[index]
        half, from_data = Z_95 * np.sqrt(whole.covariance[column, column]), whole.from_data[column]
        low, high = min(peak - half, value), max(peak + half, value)
        is_narrow = max(high - value, value - low) < Z_95 * np.sqrt(_DETERMINED) * term.width
        verdict: ValueVerdict = "coupled" if from_data < ABSORBED else "identifiable" if is_narrow else "weak"
        found[term.name] = Estimate(
            value=value,
            low=low,
            high=high,
            verdict=verdict,
            unit=term.unit,
            bounds=[-_SHOWN_RANGE * term.width, _SHOWN_RANGE * term.width],
            relative_interval=half / max(abs(value), term.width),
            sensitivity=float(from_data),
            at_bound=False,
            held_by_prior=bool(from_data < 0.5),
            joint_refit=peak,
            initial=0.0,
            moved=bool(value),
        )
    return found

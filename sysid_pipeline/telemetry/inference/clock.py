"""Which column of a table is the time, and what the rate is if none is."""

from typing import NamedTuple

import numpy as np

from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.telemetry.inference.groups import Column
from sysid_pipeline.telemetry.inference.recorders import source_of
from sysid_pipeline.telemetry.log import LOG_TIME, Log, Table
from sysid_pipeline.telemetry.vocabulary import time_fields

_ROWS = 5000
_USUAL_RATES = (10, 15, 20, 25, 30, 40, 50, 60, 100, 120, 125, 200, 240, 250, 300, 400, 500, 1000, 2000)  # Hz
_NEAR = 0.04  # share by which a velocity that is sampled in step with held commands can be off its average


class Clocks(NamedTuple):
    """A table's columns that could be its time, the likeliest first."""

    columns: list[Column]
    are_named: bool
    disagree: bool = False  # they run at different rates


def clocks_of(log: Log, table: Table) -> Clocks:
    """Those that are named like a time. Failing that, those that rise steadily, other than a row counter."""
    source = source_of(log, table)
    if LOG_TIME in table.fields:
        return Clocks([Column(source, LOG_TIME)], are_named=True)
    named = {name: table.fields[name].values[:_ROWS, 0] for name in time_fields(table)}
    if named:
        # PlotJuggler gives each topic rows of its own, and only its first clock has a value in them all.
        order = sorted(named, key=lambda name: (not _rises_steadily(named[name]), -np.isfinite(named[name]).sum()))
        spans = [_span(named[name]) for name in order if _rises_steadily(named[name])]
        is_alone = all(np.isfinite(named[name]).sum() < np.isfinite(named[order[0]]).sum() for name in order[1:])
        disagree = not is_alone and not np.allclose(spans, spans[:1], rtol=0.01)
        return Clocks([Column(source, name) for name in order], True, disagree)
    columns = []
    for name, field in table.fields.items():
        first = field.values[:_ROWS, 0]
        if not field.problem and _rises_steadily(first) and not (np.diff(first) == 1).mean() > 0.95:
            columns.append(Column(source, name, 0 if field.values.shape[1] > 1 else None))
    return Clocks(columns, are_named=False)


def _span(values: Floats) -> float:
    return float(np.ptp(values[np.isfinite(values)]))


def _rises_steadily(values: Floats) -> bool:
    """It may pause or start again now and then, but it goes about as far in any ten rows."""
    values = values[np.isfinite(values)]
    if len(values) < 21 or (np.diff(values) < 0).mean() > 0.03:
        return False
    low, high = np.percentile(values[10:] - values[:-10], [25, 75])
    return bool(low > 0 and high < (3.0 if (np.diff(values) > 0).all() else 1.3) * low)


def usual_rate(measured: float) -> float:
    """In Hz: a rate that recorders often have, if one is near, and otherwise three digits of the measured one."""
    nearest = min(_USUAL_RATES, key=lambda rate: abs(np.log(rate / measured)))
    return float(nearest) if abs(nearest / measured - 1) < _NEAR else float(f"{measured:.3g}")

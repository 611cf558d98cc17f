"""The step of a draft that settles the clock or the rate."""

from dataclasses import replace

import numpy as np

from sysid_pipeline.support.arrays import Json
from sysid_pipeline.telemetry.inference.clock import usual_rate
from sysid_pipeline.telemetry.inference.doubts import MOST_OPTIONS, Doubt, Drafting, setting
from sysid_pipeline.telemetry.inference.entries import Choices
from sysid_pipeline.telemetry.inference.roles import seconds_for_each_unit
from sysid_pipeline.telemetry.log import LOG_TIME
from sysid_pipeline.telemetry.vocabulary import unit_in_name


def choose_time(work: Drafting, choices: Choices) -> Choices:
    """Ask unless just one column is named like a clock."""
    position, stated = choices.position, work.given.time
    if stated.field or stated.rate or LOG_TIME in position.table.fields:
        return choices
    clocks, borrowed = work.survey.clocks[position.source], {}
    for source, others in work.survey.clocks.items():  # in a folder, the time may have a file of its own
        if (
            not clocks.columns
            and source
            and others.columns
            and work.survey.log.tables[source].rows == position.table.rows
        ):
            clocks, borrowed = others, {"source": source}
    times = []
    for column in clocks.columns[:MOST_OPTIONS]:
        unit = unit_in_name(column.field) if clocks.are_named else None
        times.append(
            (
                f"Column {column}{' in ' + column.source if column.source else ''}",
                {"field": str(column)} | borrowed | ({"unit": unit} if unit else {}),
            )
        )
    if clocks.are_named and not clocks.disagree:
        return replace(choices, time=times[0][1])
    times = _with_measured_rate(work, choices, times, is_named=clocks.are_named, in_rows=bool(borrowed) or not times)
    if not times:
        question = (
            "It has no time column, and no velocity that would give its rate. How many rows are there in a second?"
        )
        work.doubts.append(Doubt("time", question, [], asks_for="time.rate"))
        return choices
    work.doubts.append(
        Doubt("time", "What is the log's clock?", [(label, setting(time=time)) for label, time in times])
    )
    return replace(choices, time=times[0][1])


def _with_measured_rate(
    work: Drafting, choices: Choices, times: list[tuple[str, Json]], *, is_named: bool, in_rows: bool
) -> list[tuple[str, Json]]:
    """The velocity says how long a row lasts. That rate comes first, unless the first clock agrees with it."""
    if "velocity" not in choices.partners:
        return times
    ratios = seconds_for_each_unit(choices.position, choices.partners["velocity"], work.sample)
    if not np.isfinite(ratios).any() or (times and in_rows):
        return times
    seconds = float(np.nanmedian(ratios))
    if is_named or (times and min(abs(np.log(seconds * 1000**power)) for power in range(4)) < np.log(2)):
        return times
    step = 1.0 if in_rows else float(np.median(np.diff(work.survey.stamps(choices.position.source))))
    measured = 1 / (seconds * step)
    label = f"{{:g}} rows in a second: the velocity is the position's slope at {measured:.4g} Hz"
    rates = dict.fromkeys([usual_rate(measured), float(f"{measured:.4g}")])
    return [*((label.format(rate), {"rate": rate}) for rate in rates), *times]

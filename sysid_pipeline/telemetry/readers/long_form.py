"""Tables with a row for each joint or signal, as tables with a column for each."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from sysid_pipeline.support.arrays import Ints
from sysid_pipeline.telemetry.limits import MAX_COLUMNS, check_size, number_budget
from sysid_pipeline.telemetry.log import Field, Table
from sysid_pipeline.telemetry.vocabulary import hint_of, time_field, words_of

# A column's name, less `name`, `id` or `index`.
_JOINT_KEYS = {"joint", "motor", "actuator", "servo", "axis", "dof", ""}
_SIGNAL_KEYS = {"field", "signal", "variable", "channel", "topic", "key", "metric", "quantity", "tag", "measurement"}
_RUN_KEYS = {"experiment", "run", "episode", "trial"}


def _subject(name: str) -> str:
    words = [word for word in words_of(name.rpartition(".")[2]) if word not in ("name", "id", "index", "idx")]
    hint = hint_of(words_of(name))
    return "?" if hint.channel or hint.is_command else " ".join(words)


def _labelled(field: Field, rows: int) -> tuple[Ints, tuple[str, ...]] | None:
    """Each row's place among a column's few texts or whole numbers, and those."""
    if field.values.shape != (rows, 1) or not np.isfinite(field.values).all() or (field.problem and not field.texts):
        return None
    if field.texts:
        return field.values[:, 0].astype(np.int64), field.texts
    numbers, places = np.unique(field.values[:, 0], return_inverse=True)
    few = len(numbers) <= min(MAX_COLUMNS, rows // 4) and (numbers == np.round(numbers)).all()
    return (places, tuple(str(int(each)) for each in numbers)) if few else None


def widened(path: Path, table: Table) -> Table:
    """Columns are named `KEY/COLUMN`, or `KEY` if there is only `value`. Any other table is returned as it is."""
    clock, rows = None if table.kind else time_field(table), table.rows
    if clock is None or table.fields[clock].values.shape != (rows, 1):
        return table
    labels = {
        name: found
        for name, field in table.fields.items()
        if name != clock
        and _subject(name) in _JOINT_KEYS | _SIGNAL_KEYS | _RUN_KEYS
        and (found := _labelled(field, rows))
    }
    keys = sorted(
        (name for name in labels if _subject(name) not in _RUN_KEYS), key=lambda name: _subject(name) in _SIGNAL_KEYS
    )
    signals = [
        name
        for name, field in table.fields.items()
        if name not in (clock, *labels) and len(field.values) == rows and not field.problem
    ]
    only_value = len(signals) == 1 and _subject(signals[0]) in ("value", "values", "val", "data", "reading")
    if not keys or not signals or not (only_value or any(len(labels[name][1]) > 1 for name in keys)):
        return table
    series, column = np.unique(np.column_stack([labels[name][0] for name in keys]), axis=0, return_inverse=True)
    run = next((labels[name][0] for name in labels if name not in keys), np.zeros(rows, dtype=np.int64))
    time = table.fields[clock].values[:, 0]
    order = np.lexsort((time, run))
    if len(series) > 1 and np.count_nonzero(np.diff(column[order])) < rows / 8:
        return table  # the labels name stretches of the log
    fresh = np.append(True, (np.diff(time[order]) != 0) | (np.diff(run[order]) != 0))
    row = np.empty(rows, dtype=np.int64)
    row[order] = np.cumsum(fresh) - 1
    check_size(path, "the number of columns", len(series) * len(signals), MAX_COLUMNS)
    check_size(
        path, "the size of its numbers in bytes", 8 * int(fresh.sum()) * len(series) * len(signals), number_budget()
    )
    fields = {name: field for name, field in table.fields.items() if len(field.values) == 1}
    fields[clock] = replace(table.fields[clock], values=time[order][fresh, None])
    for place, codes in enumerate(series):
        own, key = np.flatnonzero(column == place), "/".join(labels[name][1][code] for name, code in zip(keys, codes))
        for name in signals:
            values = np.full((fresh.sum(), table.fields[name].values.shape[1]), np.nan)
            values[row[own]] = table.fields[name].values[own]
            fields[key if only_value else f"{key}/{name}"] = replace(table.fields[name], values=values)
    return replace(table, fields=fields)

"""Named arrays, as npz, MATLAB and HDF5 files hold them, as one table."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sysid_pipeline.support.errors import InputError
from sysid_pipeline.telemetry.limits import MAX_COLUMNS
from sysid_pipeline.telemetry.log import Field, Log, Table, text_field
from sysid_pipeline.telemetry.vocabulary import names_time

NAME_ARRAYS = ("joint_names", "dof_names", "names", "joints", "name")


def is_image(shape: tuple[int, ...]) -> bool:
    """Camera frames are saved beside the signals, and are not read."""
    return len(shape) > 2 and math.prod(shape[1:]) > MAX_COLUMNS // 10


def array_log(
    path: Path, kind: str, arrays: dict[str, Any], problems: dict[str, str], units: dict[str, str] | None = None
) -> Log:
    """A field for each array of numbers. `problems` says why others were not read."""
    labels = {
        key: tuple(array.astype(str).ravel().tolist())
        for name in NAME_ARRAYS
        for key, array in arrays.items()
        if key.rpartition(".")[2] == name and array.dtype.kind in "US"
    }
    numeric = {
        name: array for name, array in _without_records(arrays).items() if array.dtype.kind in "fiub" and array.size
    }
    lengths = {max(array.shape) for name, array in numeric.items() if array.size in array.shape and names_time(name)}
    numeric = {name: _samples_first(array, lengths) for name, array in numeric.items()}
    widths = {array.shape[-1] for array in numeric.values() if array.ndim > 1}
    fields = {
        name: _field(array, widths, _nearest(labels, name), (units or {}).get(name)) for name, array in numeric.items()
    }
    rows = max((len(each.values) for each in fields.values()), default=0)
    texts = {name: array for name, array in arrays.items() if array.dtype.kind == "U" and array.shape == (rows,)}
    fields |= {name: text_field(array.tolist()) for name, array in texts.items() if rows not in widths}
    unread = {name: Field(np.full((1, 1), np.nan), problem=problem) for name, problem in problems.items()}
    return Log(path, kind, {path.name: Table(path.name, fields | unread)})


def _nearest(labels: dict[str, tuple[str, ...]], name: str) -> tuple[str, ...] | None:
    """The names in the array's own group, or in the nearest above it. Those of other groups count if they all agree."""
    above = [key for key in labels if f"{name}.".startswith(key[: key.rfind(".") + 1])]
    if above:
        return labels[max(above, key=lambda key: key.count("."))]
    return next(iter(labels.values())) if len(set(labels.values())) == 1 else None


def _without_records(arrays: dict[str, Any]) -> dict[str, Any]:
    flat = dict[str, Any]()
    for name, array in arrays.items():
        parts = {f"{name}.{part}": array[part] for part in array.dtype.names or ()}
        flat |= _without_records(parts) if parts else {name: array}
    return flat


def _samples_first(array: Any, lengths: set[int]) -> Any:
    """MATLAB's users often keep a row for each joint."""
    return array.T if array.ndim == 2 and len(array) not in lengths and array.shape[1] in lengths else array


def _field(array: Any, widths: set[int], names: tuple[str, ...] | None, unit: str | None) -> Field:
    # A vector as long as the signals are wide holds one constant for each joint.
    constant = array.ndim == 0 or (array.ndim == 1 and len(array) in widths)
    values = array.reshape(1, -1) if constant else array.reshape(len(array), -1)
    values = values.astype(np.int64 if array.dtype.kind in "iu" else float, copy=False)
    return Field(values, names if names and len(names) == values.shape[1] else None, unit=unit)


def named_arrays(log: Any, where: str) -> dict[str, Any]:
    """Copies of the columns of a DataFrame, or of the arrays in a dictionary."""
    import pandas as pd

    if isinstance(log, pd.DataFrame):
        log = log.reset_index() if log.index.name or not isinstance(log.index, pd.RangeIndex) else log
    elif not isinstance(log, Mapping):
        fix = "Give a file's path, a DataFrame, or a dictionary of arrays."
        raise InputError(where, f"a {type(log).__name__} is not a log", fix)
    return {str(name): _plain_array(log[name]) for name in log}


def _plain_array(column: Any) -> Any:
    """A copy that holds numbers or text. Dates become nanoseconds, and a column of lists becomes rows."""
    array = np.array(column)
    if array.dtype.kind in "mM":
        return array.astype(f"{array.dtype.kind}8[ns]").astype(np.int64)
    return np.array(array.tolist()) if array.dtype.hasobject else array

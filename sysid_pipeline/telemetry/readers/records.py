"""Nested data, as JSON and MATLAB's structs hold it, as named arrays with a row for each sample."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from sysid_pipeline.telemetry.limits import MAX_COLUMNS, MAX_NESTING
from sysid_pipeline.telemetry.readers.arrays import NAME_ARRAYS
from sysid_pipeline.telemetry.readers.csv_cells import BadCell, parse_column

_NAME_KEYS = ("name", "joint", "joint_name", "id")


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _leaves(record: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    """A list within a record has an entry for each joint, which goes by its name or else its place."""
    if depth > MAX_NESTING:
        raise ValueError(f"it is nested more than {MAX_NESTING} levels deep")
    for key, value in record.items():
        if _is_records(value):
            value = {
                str(next((item[name] for name in _NAME_KEYS if name in item), place)): {
                    name: each for name, each in item.items() if name not in _NAME_KEYS
                }
                for place, item in enumerate(value)
            }
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.", depth + 1)
        elif value is not None:
            yield prefix + key, value


def as_array(name: str, value: Any) -> Any:
    """Numbers or texts, or None for a mixture. A null is a missing number.

    Numbers may be saved as strings, as protobuf saves every 64-bit integer. Joints named "1" and "2" stay names.
    """
    try:
        items = np.array(value, dtype=object)
        if not (items.size and all(isinstance(item, str) for item in items.flat)):
            return np.array(value) if all(type(item) is int for item in items.flat) else np.array(value, dtype=float)
    except (TypeError, ValueError):
        return None
    texts = np.asarray(np.char.strip(items.astype(str)))
    if name.rpartition(".")[2] not in NAME_ARRAYS and np.any(texts != ""):
        with suppress(BadCell, ValueError):
            return parse_column(texts.ravel().tolist())[0].reshape(texts.shape)
    return texts


def _columns(records: list[dict[str, Any]], prefix: str) -> Iterator[tuple[str, Any]]:
    columns: dict[str, dict[int, Any]] = {}
    for row, record in enumerate(records):
        for name, value in _leaves(record, prefix, 0):
            columns.setdefault(name, {})[row] = value
        if len(columns) > MAX_COLUMNS:
            raise ValueError(f"its records have more than the limit of {MAX_COLUMNS:,} different keys")
    for name, cells in columns.items():
        if (values := as_array(name, list(cells.values()))) is None:
            continue
        if values.dtype.kind == "U" and values.ndim == 2:  # the joints' names, repeated in every record
            if (values != values[0]).any():
                raise ValueError(f"the order of `{name}` changes from record to record")
            yield name, values[0]
        elif len(cells) == len(records):
            yield name, values
        elif values.dtype.kind != "U":
            whole = np.full((len(records), *values.shape[1:]), np.nan)
            whole[list(cells)] = values
            yield name, whole


def arrays_in(content: Any, prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each array by its dotted path."""
    if depth > MAX_NESTING:
        raise ValueError(f"it is nested more than {MAX_NESTING} levels deep")
    if _is_records(content):
        yield from _columns(content, prefix)
    elif isinstance(content, dict):
        for key, value in content.items():
            yield from arrays_in(value, f"{prefix}{key}.", depth + 1)
    elif isinstance(content, np.ndarray) and content.dtype.kind in "fiub":
        yield prefix[:-1], content
    elif content is not None and (values := as_array(prefix[:-1], content)) is not None:
        yield prefix[:-1] or "data", values

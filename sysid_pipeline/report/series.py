"""Signals as the page's plots take them: packed, and thinned without losing a peak."""

import base64
from collections.abc import Mapping
from typing import Any

import numpy as np

from sysid_pipeline.support.arrays import Floats, Json


def packed(values: Any, kind: str = "<f4") -> str:
    """An array's bytes in Base64."""
    with np.errstate(over="ignore"):
        return base64.b64encode(np.ascontiguousarray(values, dtype=kind).tobytes()).decode()


def extremes(low: Floats, high: Floats, firsts: Any) -> tuple[Floats, Floats]:
    """The least of `low` and the most of `high` (N, J), over the stretches that begin at these rows."""
    return np.fmin.reduceat(low, firsts, axis=0), np.fmax.reduceat(high, firsts, axis=0)


def envelope(time: Floats, ranges: Mapping[str, tuple[Floats, Floats]], most: int) -> Json:
    """At most `most` points: each stretch's least value at its start, and its greatest at its middle."""
    edges = np.linspace(0, len(time), min(most, len(time)) // 2 + 1).astype(int)
    rows = np.stack([edges[:-1], (edges[:-1] + edges[1:]) // 2], axis=1).ravel()
    columns = {
        name: np.stack(extremes(low, high, edges[:-1]), axis=1).reshape(len(rows), -1)
        for name, (low, high) in ranges.items()
    }
    return series(time[rows], columns, len(rows)) | {"exact": False}


def series(time: Floats, columns: Mapping[str, Floats], most: int) -> Json:
    """Signals (N, J) on one clock: `time` in float64, and each as float32 (J, N). `exact` unless it was thinned."""
    if len(time) > most:
        return envelope(time, {name: (values, values) for name, values in columns.items()}, most)
    return {
        "time": packed(time, "<f8"),
        "columns": {name: packed(each.T) for name, each in columns.items()},
        "exact": True,
    }

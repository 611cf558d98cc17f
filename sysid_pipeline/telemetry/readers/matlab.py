"""MATLAB files up to version 7. Those of version 7.3 are HDF5."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat, whosmat

from sysid_pipeline.telemetry.limits import check_expansion
from sysid_pipeline.telemetry.log import Log
from sysid_pipeline.telemetry.readers import Request
from sysid_pipeline.telemetry.readers.arrays import array_log


def read(path: Path, request: Request) -> Log:
    """One table, with a field for each array. A struct's arrays are named by dotted paths."""
    check_expansion(path, 8 * sum(math.prod(shape) for _, shape, _ in whosmat(path)))
    variables = {name: value for name, value in loadmat(path, simplify_cells=True).items() if name[:2] != "__"}
    arrays = dict(_arrays(variables, ""))
    check_expansion(path, 8 * sum(array.size for array in arrays.values()))
    return array_log(path, "MATLAB", arrays, {})


def _arrays(struct: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in struct.items():
        if isinstance(value, dict):
            yield from _arrays(value, f"{prefix}{name}.")
        elif isinstance(value, np.ndarray | float | int):
            array = np.asarray(value)
            is_text = array.dtype.kind in "OU" and all(isinstance(item, str) for item in array.flat)
            yield prefix + name, np.char.strip(array.astype(str)) if is_text else array

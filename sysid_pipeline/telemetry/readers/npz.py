"""NumPy archives. Object arrays are pickles, and are never loaded."""

import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from sysid_pipeline.telemetry.limits import check_size, number_budget
from sysid_pipeline.telemetry.log import Field, Log, Table
from sysid_pipeline.telemetry.readers import Request

_NAME_ARRAYS = ("joint_names", "dof_names", "names", "joints")


def read(path: Path, request: Request) -> Log:
    """One table, with a field for each array."""
    arrays, pickled, size = {}, [], 0
    with zipfile.ZipFile(path) as archive:
        for member in (name for name in archive.namelist() if name.endswith(".npy")):
            with archive.open(member) as file:
                version = np.lib.format.read_magic(file)
                shape, _, dtype = (
                    np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
                )(file)
                size += math.prod(shape) * max(dtype.itemsize, 8)
                check_size(path, "the expanded size of its arrays in bytes", size, number_budget())
                file.seek(0)
                if dtype.hasobject:
                    pickled.append(member[:-4])
                else:
                    arrays[member[:-4]] = np.lib.format.read_array(file, allow_pickle=False)
    labels = next((arrays[name] for name in _NAME_ARRAYS if name in arrays and arrays[name].dtype.kind in "US"), None)
    names = None if labels is None else tuple(labels.astype(str).ravel().tolist())
    numeric = {name: array for name, array in arrays.items() if array.dtype.kind in "fiub" and array.size}
    widths = {array.shape[-1] for array in numeric.values() if array.ndim > 1}
    fields = {name: _field(array, widths, names) for name, array in numeric.items()}
    problem = "it is an object array, which would have to be unpickled; save it as numbers"
    return Log(
        path,
        "npz",
        {
            path.name: Table(
                path.name, fields | {name: Field(np.full((1, 1), np.nan), problem=problem) for name in pickled}
            )
        },
    )


def _field(array: Any, widths: set[int], names: tuple[str, ...] | None) -> Field:
    # A vector as long as the signals are wide holds one constant for each joint.
    constant = array.ndim == 0 or (array.ndim == 1 and len(array) in widths)
    values = array.reshape(1, -1) if constant else array.reshape(len(array), -1)
    values = values.astype(np.int64 if array.dtype.kind in "iu" else float, copy=False)
    return Field(values, names if names and len(names) == values.shape[1] else None)

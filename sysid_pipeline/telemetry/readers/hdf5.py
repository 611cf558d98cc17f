"""HDF5 files, MATLAB's version 7.3 included. Links and storage in other files are not followed."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np

from sysid_pipeline.telemetry.limits import check_expansion
from sysid_pipeline.telemetry.log import Log
from sysid_pipeline.telemetry.readers import Request
from sysid_pipeline.telemetry.readers.arrays import NAME_ARRAYS, array_log, is_image
from sysid_pipeline.telemetry.units import is_unit


def read(path: Path, request: Request) -> Log:
    """One table, with a field for each dataset, named by its path with dots."""
    datasets, arrays = {}, {}

    def visit(name: str, item: Any) -> None:
        prefix = f"{name.replace('/', '.')}." if name else ""
        arrays.update({prefix + key: np.array(item.attrs[key]).astype(str) for key in NAME_ARRAYS if key in item.attrs})
        is_data = isinstance(item, h5py.Dataset) and item.shape is not None and not name.startswith("#")
        if is_data and not (item.external or item.is_virtual or is_image(item.shape)):
            datasets[name.replace("/", ".")] = item

    with h5py.File(path, "r", locking=False) as file:
        visit("", file)
        file.visititems(visit)
        check_expansion(path, sum(each.size * max(each.dtype.itemsize, 8) for each in datasets.values()))
        arrays |= {name: _values(name, dataset) for name, dataset in datasets.items()}
        stated = {
            name: str(np.array(each.attrs[key]).astype(str))
            for name, each in datasets.items()
            for key in ("unit", "units")
            if key in each.attrs
        }
    return array_log(path, "HDF5", arrays, {}, {name: unit for name, unit in stated.items() if is_unit(unit)})


def _values(name: str, dataset: Any) -> Any:
    kind = dataset.attrs.get("MATLAB_class")
    if kind == b"cell" and name.rpartition(".")[2] in NAME_ARRAYS:
        return np.array([dataset.file[each][()].tobytes().decode("utf-16") for each in dataset[()].flat])
    if kind == b"char" and dataset.ndim == 2:  # a row of padded UTF-16 for each text
        return np.array([row.tobytes().decode("utf-16").strip("\0 ") for row in dataset[()].astype("<u2").T])
    if h5py.check_string_dtype(dataset.dtype):
        return np.array(dataset.asstr()[()], dtype=str)
    # MATLAB stores columns first, and has no array of one dimension.
    return np.asarray(dataset[()]) if kind is None else np.asarray(dataset[()]).T.squeeze()

"""MATLAB files up to version 7. Those of version 7.3 are HDF5."""

import math
from pathlib import Path

from scipy.io import loadmat, whosmat

from sysid_pipeline.telemetry.limits import check_expansion
from sysid_pipeline.telemetry.log import Log
from sysid_pipeline.telemetry.readers import Request
from sysid_pipeline.telemetry.readers.arrays import array_log
from sysid_pipeline.telemetry.readers.records import arrays_in


def read(path: Path, request: Request) -> Log:
    """One table, with a field for each array. A struct's arrays are named by dotted paths."""
    check_expansion(path, 8 * sum(math.prod(shape) for _, shape, _ in whosmat(path)))
    variables = {name: value for name, value in loadmat(path, simplify_cells=True).items() if name[:2] != "__"}
    arrays = dict(arrays_in(variables))
    check_expansion(path, 8 * sum(array.size for array in arrays.values()))
    return array_log(path, "MATLAB", arrays, {})

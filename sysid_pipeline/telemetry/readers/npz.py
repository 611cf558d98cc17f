"""NumPy archives. Object arrays are pickles, and are never loaded."""

import math
import zipfile
from pathlib import Path

import numpy as np

from sysid_pipeline.support.errors import InputError
from sysid_pipeline.telemetry.limits import check_expansion
from sysid_pipeline.telemetry.log import Log
from sysid_pipeline.telemetry.readers import Request
from sysid_pipeline.telemetry.readers.arrays import array_log, is_image

_PICKLED = "it is an object array, which would have to be unpickled; save it as numbers"


def read(path: Path, request: Request) -> Log:
    """One table, with a field for each array."""
    with zipfile.ZipFile(path) as archive:
        # Python expands bzip2 and LZMA members a whole block at a time, however little is asked for.
        if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in archive.infolist()):
            cause = "it is compressed in a way that NumPy never uses, so its expanded size cannot be held to the limit"
            raise InputError(path, cause, "Save it with numpy.savez or numpy.savez_compressed.")
        headers = {name[:-4]: _header(archive, name) for name in archive.namelist() if name.endswith(".npy")}
    wanted = {name: each for name, each in headers.items() if not (each[1].hasobject or is_image(each[0]))}
    check_expansion(path, sum(math.prod(shape) * max(dtype.itemsize, 8) for shape, dtype in wanted.values()))
    with np.load(path, allow_pickle=False) as file:
        arrays = {name: file[name] for name in wanted}
    return array_log(path, "npz", arrays, {name: _PICKLED for name, (_, dtype) in headers.items() if dtype.hasobject})


def _header(archive: zipfile.ZipFile, member: str) -> tuple[tuple[int, ...], np.dtype]:
    with archive.open(member) as file:
        first_version = np.lib.format.read_magic(file) == (1, 0)
        read_header = np.lib.format.read_array_header_1_0 if first_version else np.lib.format.read_array_header_2_0
        shape, _, dtype = read_header(file)
    return shape, dtype

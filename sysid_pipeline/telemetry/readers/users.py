"""A log in the user's own format, through a plugin whose `read(path)` returns named arrays or a DataFrame."""

from pathlib import Path

from sysid_pipeline.telemetry.log import Log
from sysid_pipeline.telemetry.readers import Request, user_reader_of
from sysid_pipeline.telemetry.readers.arrays import array_log, named_arrays


def read(path: Path, request: Request) -> Log:
    """One table, with a field for each array."""
    reader = user_reader_of(path)
    assert reader is not None
    arrays = named_arrays(reader.read(path), f"what {reader.__file__} read from {path}")
    return array_log(path, f"read by {Path(str(reader.__file__)).name}", arrays, {})

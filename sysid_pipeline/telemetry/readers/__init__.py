"""Log formats. To add one, write a module with `read(path, request) -> Log` and give it a line in `READERS`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

from sysid_pipeline.support.errors import InputError, SysidError, first_line
from sysid_pipeline.support.storage import refuse_lfs_pointer
from sysid_pipeline.telemetry.definitions import Definitions
from sysid_pipeline.telemetry.limits import MAX_FILE_BYTES, check_size
from sysid_pipeline.telemetry.log import Log
from sysid_pipeline.telemetry.readers.long_form import widened

CSV_SUFFIXES = (".csv", ".tsv", ".txt", ".dat")
COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}  # the module that opens a CSV file with this ending
BAG_SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")


@dataclass(frozen=True)
class Request:
    """The parts of a log that are needed, so that a reader can skip the rest."""

    sources: frozenset[str] | None = None  # topics or files that are needed; None for all
    episodes: tuple[int, ...] | None = None
    mapped: frozenset[str] = frozenset()  # topics that a mapping names, which are decoded whatever their type and size
    definitions: Definitions = field(default_factory=dict)
    encoding: str | None = None  # of a table of text; None to have it detected

    def insists_on(self, source: str) -> bool:
        """Whether a mapping names this topic."""
        return source.lstrip("/") in {name.lstrip("/") for name in self.mapped}

    def wants(self, source: str) -> bool:
        """Whether a topic or file is needed."""
        return self.sources is None or source.lstrip("/") in {name.lstrip("/") for name in self.sources}


def files_in(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """The file itself, or a folder's files, if they end in one of these. Numbered parts come in numerical order."""
    found = [file for file in (path.iterdir() if path.is_dir() else [path]) if file.name.lower().endswith(suffixes)]
    return sorted(
        (file for file in found if file.is_file() and not file.name.startswith(".")),
        key=lambda file: (len(file.name), file.name),
    )


def csv_files_in(path: Path) -> list[Path]:
    """The file itself if it is a table of text. In a folder, the CSV and TSV files, or failing those any text files."""

    def ending_in(suffixes: tuple[str, ...]) -> list[Path]:
        return files_in(path, tuple(suffix + packed for suffix in suffixes for packed in ("", *COMPRESSORS)))

    found = ending_in(CSV_SUFFIXES[:2])
    return found if found or (path.is_dir() and files_in(path, (".parquet", ".pq"))) else ending_in(CSV_SUFFIXES)


def _is(path: Path, *suffixes: str) -> bool:
    return path.is_file() and path.suffix.lower() in suffixes


# The first whose test passes reads the log.
READERS: dict[str, Callable[[Path], object]] = {
    "lerobot": lambda path: (path / "meta" / "info.json").is_file(),
    "ros2_bag": lambda path: files_in(path, BAG_SUFFIXES),
    "ros1_bag": lambda path: files_in(path, (".bag",)),
    "npz": lambda path: _is(path, ".npz"),
    "json_files": lambda path: _is(path, ".json", ".jsonl", ".ndjson"),
    "excel": lambda path: _is(path, ".xlsx", ".xlsm"),
    "hdf5": lambda path: (
        _is(path, ".h5", ".hdf5", ".hdf") or (_is(path, ".mat") and import_module("h5py").is_hdf5(path))
    ),
    "matlab": lambda path: _is(path, ".mat"),
    "csv_files": csv_files_in,
    "parquet": lambda path: files_in(path, (".parquet", ".pq")),
}


USER_READERS: dict[str, ModuleType] = {}  # by the file that defines each; they come before the built-in ones


def user_reader_of(path: Path) -> ModuleType | None:
    """The plugin whose `accepts(path)` is true, or whose `SUFFIXES` have the file's."""
    for reader in USER_READERS.values():
        suffixes = tuple(suffix.lower() for suffix in getattr(reader, "SUFFIXES", ()))
        if reader.accepts(path) if hasattr(reader, "accepts") else path.name.lower().endswith(suffixes):
            return reader
    return None


def _is_pickle(path: Path) -> bool:
    """By its ending, or by the two bytes with which pickle's protocols 2 to 5 begin."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(2)
    return _is(path, ".pkl", ".pickle", ".pt", ".pth") or start in (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")


def _pickle_error(path: Path) -> InputError:
    module, load = "pickle", f"pickle.load(open({str(path)!r}, 'rb'))"
    if _is(path, ".pt", ".pth"):
        module, load = "torch", f"torch.load({str(path)!r}, map_location='cpu')"
    lines = f"import numpy, {module}\n  numpy.savez({str(path.with_suffix('.npz'))!r}, **{load})"
    fix = f"If you trust it and it holds a dictionary of arrays, save it as npz in Python:\n  {lines}"
    return InputError(path, "it is a pickle, which can run any code when it is opened, so it is never opened here", fix)


def log_root(path: Path) -> Path:
    """The file or folder that a log consists of. A bag's metadata file stands for its folder."""
    return path.parent if path.name == "metadata.yaml" else path


def read_log(path: Path, request: Request | None = None) -> Log:
    """Read a log of any format."""
    path = log_root(path)
    if not path.exists():
        raise InputError(path, "the recording does not exist", "Check the path.")
    for file in [*path.glob("*"), *path.glob("data/*/*"), *path.glob("meta/*.json")] if path.is_dir() else [path]:
        if file == path or file.name.lower().endswith((".json", ".bag", ".parquet", *BAG_SUFFIXES, *CSV_SUFFIXES[:2])):
            refuse_lfs_pointer(file)
    name = "users" if user_reader_of(path) else next((name for name, accepts in READERS.items() if accepts(path)), None)
    if name != "users" and _is_pickle(path):
        raise _pickle_error(path)
    if name is None:
        fix = (
            "Give CSV, JSON, xlsx, npz, MATLAB, HDF5, Parquet, MCAP, a ROS bag, a BAM log or a LeRobot folder. "
            "For any other format, see docs/own-format.md."
        )
        raise InputError(path, "not a kind of log that can be read", fix)
    check_size(path, "its size in bytes", path.stat().st_size, MAX_FILE_BYTES)
    try:
        log = import_module(f"{__name__}.{name}").read(path, request or Request())
    except SysidError:
        raise
    except Exception as error:  # each library has its own ways to fail on a damaged file
        how = "by your reader" if name == "users" else f"as {name.replace('_', ' ')}"
        cause = f"cannot be read {how} ({type(error).__name__}: {first_line(error)})"
        raise InputError(path, cause, "Check that the file is whole, or export it again.") from error
    if not any(table.rows or table.skipped for table in log.tables.values()):
        fix = "Save tables and timeseries as plain arrays." if name == "matlab" else "Check that it is not empty."
        raise InputError(path, "it holds no data", fix)
    return replace(log, tables={key: widened(path, table) for key, table in log.tables.items()})

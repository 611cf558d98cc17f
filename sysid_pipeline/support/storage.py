"""Versioned JSON and npz files, written atomically and byte for byte the same for the same content."""

import csv
import hashlib
import json
import math
import os
import shutil
import stat
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar, cast

from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, first_line

FORMAT = 1
Artifact = TypeVar("Artifact")


_PROTECTED = ContextVar[tuple[Path, ...]]("protected", default=())


@contextmanager
def protecting(paths: Iterable[Path]) -> Iterator[None]:
    """Within the block, nothing is written to these files, or into these folders."""
    token = _PROTECTED.set((*_PROTECTED.get(), *(path.resolve() for path in paths)))
    try:
        yield
    finally:
        _PROTECTED.reset(token)


def refuse_protected(path: Path) -> None:
    """Raise if `protecting` forbids writing here."""
    for kept in _PROTECTED.get():
        if path.resolve().is_relative_to(kept) or (path.is_file() and kept.is_file() and path.samefile(kept)):
            cause = f"writing here would change the source or workspace file {kept}"
            raise InputError(path, cause, "Choose another output path.")


def remove_file(path: Path) -> None:
    """Delete a file if it is there. DVC makes cached files read-only, and Windows deletes no such file."""
    try:
        path.unlink(missing_ok=True)
    except PermissionError:
        path.chmod(path.stat().st_mode | stat.S_IWRITE)
        path.unlink()


def remove_folder(folder: Path) -> None:
    """Delete as much as can be of a folder that holds only what the product wrote. Links are not followed."""

    def remove_read_only(_: object, path: str, __: object) -> None:
        with suppress(OSError):
            if Path(path).is_file():
                remove_file(Path(path))

    shutil.rmtree(folder, onerror=remove_read_only)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which replaces it only if the block succeeds."""
    refuse_protected(path)
    scratch = path.with_name(f".{os.getpid()}.{threading.get_ident()}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            try:
                scratch.replace(path)
            except PermissionError:  # Windows replaces no read-only file
                remove_file(path)
                scratch.replace(path)
        finally:
            remove_file(scratch)
    except OSError as error:
        cause = f"cannot be written ({error.strerror})"
        raise InputError(path, cause, "Free some disk space or choose a writable place, then run again.") from None


def write_bytes(path: Path, content: bytes) -> None:
    """Replace a file whole, or not at all."""
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    """`write_bytes`, in UTF-8."""
    write_bytes(path, text.encode())


def add_lines(path: Path, lines: str) -> None:
    """Add to a file such as .gitignore those of these lines that it lacks, and keep the user's."""
    present = path.read_bytes() if path.is_file() else b""
    lacking = [line for line in lines.encode().splitlines() if line not in present.splitlines()]
    if lacking:
        ending = b"\n" if present and not present.endswith(b"\n") else b""
        write_bytes(path, present + ending + b"".join(line + b"\n" for line in lacking))


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def as_text(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell

    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [as_text(cell) for cell in row] for row in chain([header], rows)
        )


def read_bytes(path: Path, most_bytes: int = 1 << 28) -> bytes:
    """A file, refused if it is larger than `most_bytes`."""
    try:
        if path.stat().st_size > most_bytes:
            raise InputError(
                path, f"larger than the limit of {most_bytes >> 20} MiB", "Check that it is the right file."
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror})", "Check the path.") from None


def read_document(path: Path, most_bytes: int = 1 << 28) -> bytes:
    """A user's XML, JSON or YAML file, for its parser, which knows how that format states its encoding."""
    refuse_lfs_pointer(path)
    return read_bytes(path, most_bytes)


def read_text(path: Path) -> str:
    """A workspace's own text file. These are UTF-8, which is all that Hydra reads."""
    try:
        return read_document(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(path, f"its encoding is not UTF-8 ({first_line(error)})", "Save it as UTF-8.") from None


def is_lfs_pointer(path: Path) -> bool:
    """A clone made without Git LFS holds a few lines of text in place of each large file."""
    return path.is_file() and path.stat().st_size < 1024 and read_bytes(path).startswith(b"version https://git-lfs.")


def refuse_lfs_pointer(path: Path) -> None:
    """Raise if the file is one."""
    if is_lfs_pointer(path):
        raise InputError(
            path, "it is a Git LFS pointer, not the file itself", "Run `git lfs pull` in the repository that holds it."
        )


def plain(value: Any) -> Any:
    """Arrays and tuples as lists, and numbers that JSON cannot hold as null."""
    if value is None or type(value) in (str, int, bool):
        return value
    if hasattr(value, "dtype"):
        return value.tolist() if value.dtype.kind in "iub" else plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value.to_json() if hasattr(value, "to_json") else value


def dump_json(content: Mapping[str, Any], compact: bool = False) -> str:
    """JSON that starts with the format version."""
    return json.dumps(plain({"format": FORMAT, **content}), indent=None if compact else 1)


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    """Write `dump_json`."""
    write_text(path, dump_json(content) + "\n")


def parse_json(text: str | bytes, where: object) -> Json:
    """The inverse of `dump_json`. `where` names the text in messages."""
    try:
        content = json.loads(text)
        version = content["format"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(where, f"damaged ({first_line(error)})", "Run the campaign again to rewrite it.") from None
    check_format(version, where)
    return content


def check_format(version: object, where: object) -> None:
    """Refuse a format that this release cannot read."""
    if version != FORMAT:
        raise InputError(where, f"has format {version}, and this release reads {FORMAT}", "Upgrade sysid-pipeline.")


def read_json(path: Path) -> Json:
    """The inverse of `write_json`."""
    return parse_json(read_bytes(_produced(path)), path)


def read_artifact(path: Path, kind: type[Artifact]) -> Artifact:
    """A JSON file that a stage wrote as this type from `artifacts`."""
    return cast(Artifact, read_json(path))


def restricted(record: Mapping[str, Any], kind: type[Artifact]) -> Artifact:
    """Only those keys of a record that this type from `artifacts` has."""
    return cast(Artifact, {key: record[key] for key in kind.__annotations__ if key in record})


def write_npz(path: Path, header: Json, arrays: Mapping[str, Any]) -> None:
    """Write arrays with a JSON header."""
    import numpy as np

    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, header=np.array(dump_json(header)), **arrays)


def read_npz(path: Path) -> tuple[Json, dict[str, Any]]:
    """The inverse of `write_npz`."""
    from zipfile import BadZipFile

    import numpy as np

    try:
        with np.load(_produced(path), allow_pickle=False) as file:
            arrays = dict(file)
    except (BadZipFile, ValueError, EOFError) as error:
        raise InputError(path, f"damaged ({first_line(error)})", "Run the campaign again to rewrite it.") from None
    return parse_json(str(arrays.pop("header")), path), arrays


def _produced(path: Path) -> Path:
    if not path.exists():
        raise InputError(path, "not produced yet", "Run `sysid run` first.")
    return path


def sha256(path: Path) -> str:
    """The digest of a file; of a folder, the digest of its files' names and digests."""
    if not path.is_dir():
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    files = sorted(child.relative_to(path).as_posix() for child in path.rglob("*") if child.is_file())
    return digest([[name, sha256(path / name)] for name in files])


def digest(content: Any) -> str:
    """The SHA-256 of plain data."""
    return hashlib.sha256(json.dumps(plain(content), sort_keys=True).encode()).hexdigest()


def cache_folder() -> Path:
    """Where compiled kernels and engine environments are kept for this user."""
    if chosen := os.environ.get("SYSID_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sysid-pipeline"

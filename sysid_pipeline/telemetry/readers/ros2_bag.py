"""MCAP files and ROS 2 bags: sqlite3 or MCAP storage, split, and compressed by file or by message."""

import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.settings import read_settings_file
from sysid_pipeline.telemetry.definitions import read_definitions
from sysid_pipeline.telemetry.limits import MAX_FILE_BYTES, MAX_MAPPED_MESSAGE_BYTES, check_size
from sysid_pipeline.telemetry.log import Log
from sysid_pipeline.telemetry.readers import BAG_SUFFIXES, Request, files_in
from sysid_pipeline.telemetry.readers.mcap_file import read_mcap
from sysid_pipeline.telemetry.readers.messages import Collector
from sysid_pipeline.telemetry.readers.ros_types import make_decoder

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_MAX_EXPANSION = 1000  # times a compressed file's own size


def read(path: Path, request: Request) -> Log:
    """A table for each topic."""
    if path.is_dir() and any(path.rglob("*.msg")):
        request = replace(request, definitions=read_definitions(path) | request.definitions)
    collector = Collector(path, request)
    files = files_in(path, BAG_SUFFIXES)
    _require_listed_files(path)
    for file in files:
        if file.suffix != ".zstd":
            _read_storage(file, collector)
        elif file.with_suffix("") not in files:
            with tempfile.TemporaryDirectory() as scratch:
                _read_storage(_expanded(file, Path(scratch) / file.stem), collector)
    return Log(
        path, "ROS 2 bag" if path.is_dir() or ".db3" in path.name else "MCAP", collector.tables(), collector.findings
    )


def _require_listed_files(path: Path) -> None:
    if (path / "metadata.yaml").is_file():
        metadata = read_settings_file(path / "metadata.yaml") or {}
        for listed in metadata.get("rosbag2_bagfile_information", {}).get("relative_file_paths", []):
            name = Path(listed).name
            if not any((path / each).is_file() for each in (name, name.removesuffix(".zstd"))):
                raise InputError(
                    path, f"metadata.yaml lists {name}, which is missing", "Restore it, or name the files that remain."
                )


def _expanded(file: Path, target: Path) -> Path:
    import zstandard

    limit = min(MAX_FILE_BYTES, _MAX_EXPANSION * file.stat().st_size + (1 << 24))
    with zstandard.open(file, "rb") as source, target.open("wb") as copy:
        while block := source.read(1 << 22):
            check_size(file, "its expanded size in bytes", copy.tell() + len(block), limit)
            copy.write(block)
    return target


def _unwrapped(payload: bytes) -> bytes:
    if not payload.startswith(_ZSTD_MAGIC):
        return payload
    import zstandard

    return zstandard.ZstdDecompressor().stream_reader(payload).read(MAX_MAPPED_MESSAGE_BYTES + 1)


def _read_storage(file: Path, collector: Collector) -> None:
    if file.suffix.lower() == ".mcap":
        read_mcap(file, collector, _unwrapped)
        return
    # An immutable database is never written to. A killed recorder leaves messages in a journal that must be read too.
    journal = file.with_name(f"{file.name}-wal")
    if journal.is_file() and journal.stat().st_size:
        raise InputError(
            file, f"some of its messages are still in {journal.name}", "Run `ros2 bag reindex` on a copy of the bag."
        )
    with closing(sqlite3.connect(f"{file.resolve().as_uri()}?immutable=1", uri=True)) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        if not {"topics", "messages"} <= tables:
            raise InputError(file, "this database is not a ROS 2 bag", "Check that it is the right file.")
        query = "SELECT topic_type, encoding, encoded_message_definition FROM message_definitions"
        definitions = {
            kind: (text, encoding == "ros2idl")
            for kind, encoding, text in (database.execute(query) if "message_definitions" in tables else ())
        }
        decoder = partial(make_decoder, supplied=collector.request.definitions)
        topics = {
            number: name
            for number, name, kind, encoding in database.execute(
                "SELECT id, name, type, serialization_format FROM topics"
            ).fetchall()
            if collector.wants(name, kind, partial(decoder, kind, encoding, *definitions.get(kind, ("", False))))
        }
        query = (
            "SELECT topic_id, timestamp, data FROM messages WHERE topic_id "
            f"IN ({','.join('?' * len(topics))}) ORDER BY id"
        )
        for number, log_time, payload in database.execute(query, list(topics)):
            collector.add(topics[number], log_time, _unwrapped(payload))

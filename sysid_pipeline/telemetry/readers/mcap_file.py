"""One MCAP file, read front to back, so that one whose recorder was killed still gives every whole chunk."""

import io
import struct
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, Schema

from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.limits import MAX_BLOCK_BYTES, check_size
from sysid_pipeline.telemetry.readers.messages import Collector, Decoder
from sysid_pipeline.telemetry.readers.ros_types import make_decoder

_MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # opcode and length
_MESSAGE = struct.Struct("<HIQQ")  # channel, sequence, log time, publish time


def _expand(path: Path, chunk: Any) -> bytes:
    check_size(path, "the expanded size of a chunk in bytes", chunk.uncompressed_size, MAX_BLOCK_BYTES)
    if chunk.compression == "zstd":
        import zstandard

        data = (
            zstandard.ZstdDecompressor()
            .stream_reader(chunk.data, read_across_frames=True)
            .read(chunk.uncompressed_size + 1)
        )
    elif chunk.compression == "lz4":
        import lz4.frame

        data = lz4.frame.LZ4FrameDecompressor().decompress(chunk.data, max_length=chunk.uncompressed_size + 1)
    else:
        data = chunk.data
    if len(data) != chunk.uncompressed_size or (chunk.uncompressed_crc and zlib.crc32(data) != chunk.uncompressed_crc):
        raise InputError(path, "a chunk does not match its size or checksum", "Repair the file with `mcap recover`.")
    return data


class _Records:
    """The `mcap` package parses definitions and chunks.

    Messages are sliced here, so that unwanted ones cost nothing.
    """

    def __init__(self, path: Path, collector: Collector, unwrap: Callable[[bytes], bytes]) -> None:
        self.path, self.collector, self.unwrap = path, collector, unwrap
        self.schemas: dict[int, Any] = {}
        self.topics: dict[int, str] = {}
        self.times: list[int] = []  # the first and the latest log time

    def take(self, opcode: int, data: bytes, start: int, stop: int) -> None:
        if opcode == Opcode.MESSAGE:
            channel, _, log_time, _ = _MESSAGE.unpack_from(data, start)
            self.times[1:] = [log_time] * (1 if self.times else 2)
            if channel in self.topics:
                self.collector.add(self.topics[channel], log_time, self.unwrap(data[start + _MESSAGE.size : stop]))
        elif opcode == Opcode.SCHEMA:
            schema = Schema.read(ReadDataStream(io.BytesIO(data[start:stop])))
            self.schemas[schema.id] = schema
        elif opcode == Opcode.CHANNEL:
            self._add_channel(Channel.read(ReadDataStream(io.BytesIO(data[start:stop]))))

    def take_chunk(self, record: bytes) -> None:
        data = _expand(self.path, Chunk.read(ReadDataStream(io.BytesIO(record))))
        place = 0
        while place < len(data):
            opcode, length = _RECORD.unpack_from(data, place)
            place += _RECORD.size + length
            self.take(opcode, data, place - length, place)

    def _add_channel(self, channel: Any) -> None:
        schema = self.schemas.get(channel.schema_id) or Schema(
            id=0, data=b"", encoding="", name=channel.message_encoding
        )
        if self.collector.wants(channel.topic, schema.name, lambda: self._decoder(schema, channel.message_encoding)):
            self.topics[channel.id] = channel.topic

    def _decoder(self, schema: Any, encoding: str) -> Decoder | None:
        if encoding == "protobuf":
            from sysid_pipeline.telemetry.readers.protobuf_types import protobuf_decoder

            return protobuf_decoder(schema)
        definition, supplied = schema.data.decode(errors="replace"), self.collector.request.definitions
        return make_decoder(schema.name, encoding, definition, schema.encoding == "ros2idl", supplied)


def read_mcap(path: Path, collector: Collector, unwrap: Callable[[bytes], bytes]) -> None:
    """Pass every wanted message to the collector, as far as the file is whole."""
    records = _Records(path, collector, unwrap)
    size = path.stat().st_size
    with path.open("rb") as file:
        if file.read(len(_MAGIC)) != _MAGIC:
            raise InputError(path, "it does not start as an MCAP file does", "Check that it is the right file.")
        while len(head := file.read(_RECORD.size)) == _RECORD.size:
            opcode, length = _RECORD.unpack(head)
            if opcode in (Opcode.DATA_END, Opcode.FOOTER):
                return
            if opcode == 0 or length > size - file.tell():
                break
            if opcode == Opcode.CHUNK or opcode in (Opcode.MESSAGE, Opcode.SCHEMA, Opcode.CHANNEL):
                check_size(path, "the size of a record in bytes", length, MAX_BLOCK_BYTES)
                body = file.read(length)
                records.take_chunk(body) if opcode == Opcode.CHUNK else records.take(opcode, body, 0, length)
            else:
                file.seek(length, io.SEEK_CUR)
    span = (records.times[-1] - records.times[0]) / 1e9 if records.times else 0.0
    cause = (
        f"{path.name} was cut short and has no footer. "
        f"Every whole chunk is read, and the data ends {span:.3f} s after its start."
    )
    collector.findings.append(
        Finding("cut_short", "warning", cause, "Stop the recorder cleanly to keep the last chunk.")
    )

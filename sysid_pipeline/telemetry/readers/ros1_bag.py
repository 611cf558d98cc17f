"""ROS 1 bags: one file, or a folder of the parts of one recording."""

from functools import partial
from pathlib import Path

from rosbags.rosbag1 import Reader

from sysid_pipeline.telemetry.limits import MAX_BLOCK_BYTES, check_size
from sysid_pipeline.telemetry.log import Log
from sysid_pipeline.telemetry.readers import Request, files_in
from sysid_pipeline.telemetry.readers.messages import Collector
from sysid_pipeline.telemetry.readers.ros_types import make_decoder


def _bounded(file: Path, data: bytes) -> bytes:
    """Expand a bz2 or lz4 chunk, which `rosbags` would do without a limit."""
    import bz2

    import lz4.frame

    expander = bz2.BZ2Decompressor() if data.startswith(b"BZh") else lz4.frame.LZ4FrameDecompressor()
    expanded = bytearray(expander.decompress(data, max_length=1 << 24))
    while not expander.eof and not expander.needs_input:
        expanded += expander.decompress(b"", max_length=1 << 24)
        check_size(file, "the expanded size of a chunk in bytes", len(expanded), MAX_BLOCK_BYTES)
    return bytes(expanded)


def read(path: Path, request: Request) -> Log:
    """A table for each topic."""
    collector = Collector(path, request)
    for file in files_in(path, (".bag",)):
        with Reader(file) as reader:
            for place, chunk in reader.chunks.items():
                check_size(file, "the size of a chunk in bytes", chunk.datasize, MAX_BLOCK_BYTES)
                if chunk.decompressor.__name__ == "decompress":
                    reader.chunks[place] = chunk._replace(decompressor=partial(_bounded, file))
            wanted = [
                each
                for each in reader.connections
                if collector.wants(
                    each.topic, each.msgtype, partial(make_decoder, each.msgtype, "ros1", each.msgdef.data)
                )
            ]
            for connection, log_time, payload in reader.messages(wanted) if wanted else ():
                collector.add(connection.topic, log_time, payload)
    return Log(path, "ROS 1 bag", collector.tables(), collector.findings)

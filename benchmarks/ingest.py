"""Time and memory to read 1 kHz MCAP of 7 joints, and the same file through `mcap-ros2-support`."""

import struct
import sys
import tempfile
from pathlib import Path

import numpy as np
from mcap.reader import make_reader
from mcap.writer import Writer
from mcap_ros2.decoder import DecoderFactory
from rosbags.typesys import Stores, get_typestore

from benchmarks.harness import fastest, in_new_process, peak_gigabytes
from sysid_pipeline.telemetry.ingest import load_recording
from sysid_pipeline.telemetry.mapping import Mapping

MINUTES = (6, 20, 60)
_KIND = "sensor_msgs/msg/JointState"


def write_log(path: Path, minutes: float) -> None:
    store = get_typestore(Stores.ROS2_HUMBLE)
    random = np.random.default_rng(0)
    header = store.types["std_msgs/msg/Header"](store.types["builtin_interfaces/msg/Time"](0, 0), "")
    with path.open("wb") as file:
        writer = Writer(file)
        writer.start("ros2")
        schema = writer.register_schema(_KIND, "ros2msg", store.generate_msgdef(_KIND, ros_version=2)[0].encode())
        channels = [writer.register_channel(topic, "cdr", schema) for topic in ("/joint_states", "/joint_commands")]
        messages = [
            store.types[_KIND](header, [f"joint{number}" for number in range(7)], *random.normal(size=(3, 7)))
            for _ in range(4999)
        ]
        payloads = [bytes(store.serialize_cdr(message, _KIND)) for message in messages]
        for index in range(round(minutes * 60_000)):
            stamp = 1_780_000_000 * 10**9 + index * 10**6
            payload = payloads[index % len(payloads)]
            for channel in channels:
                writer.add_message(
                    channel, stamp, payload[:4] + struct.pack("<iI", *divmod(stamp, 10**9)) + payload[12:], stamp
                )
        writer.finish()


def read_with_peer(path: Path) -> int:
    with path.open("rb") as file:
        return len(
            [
                each.decoded_message.position
                for each in make_reader(file, decoder_factories=[DecoderFactory()]).iter_decoded_messages()
            ]
        )


if __name__ == "__main__":
    if sys.argv[1:]:
        print(fastest(lambda: load_recording(Path(sys.argv[1]), Mapping(), None), 1)[0], peak_gigabytes())
        sys.exit()
    with tempfile.TemporaryDirectory() as scratch:
        for minutes in MINUTES:
            write_log(file := Path(scratch) / "log.mcap", minutes)
            seconds, peak = in_new_process("benchmarks.ingest", file)
            print(f"{minutes} min: {seconds:.1f} s ({seconds / minutes:.2f} s a minute), peak {peak:.2f} GB")
            if minutes == MINUTES[0]:
                theirs, _ = fastest(lambda: read_with_peer(Path(scratch) / "log.mcap"), 1)
                print(f"  mcap-ros2-support: {theirs:.1f} s, so ours is {theirs / seconds:.1f}x faster")

"""Time and memory to read 1 kHz MCAP of 7 joints, and the same file through `mcap-ros2-support`."""

import struct
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from mcap.reader import make_reader
from mcap.writer import Writer
from mcap_ros2.decoder import DecoderFactory
from rosbags.rosbag1 import Writer as Ros1Writer
from rosbags.rosbag2 import StoragePlugin
from rosbags.rosbag2 import Writer as Ros2Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from benchmarks.harness import fastest, in_new_process, peak_gigabytes
from sysid_pipeline.telemetry.ingest import open_log
from sysid_pipeline.telemetry.loading import load_recording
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


def write_motor_states(path: Path, minutes: float, number: str, ros1: bool) -> None:
    """Twelve nested motor states in each message at 500 Hz, as a Unitree robot logs them."""
    store, kind = get_typestore(Stores.EMPTY), "legs/msg/LowState"
    store.register(get_types_from_msg(f"uint8 mode\n{number} q\n{number} dq\n{number} tau", "legs/msg/Motor"))
    store.register(get_types_from_msg("legs/Motor[12] motors", kind))
    serialise = store.serialize_ros1 if ros1 else store.serialize_cdr
    states = np.random.default_rng(0).normal(size=(499, 12, 3))
    messages = [store.types[kind]([store.types["legs/msg/Motor"](1, *row) for row in each]) for each in states]
    payloads = [bytes(serialise(message, kind)) for message in messages]
    with Ros1Writer(path) if ros1 else Ros2Writer(path, version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        connection = writer.add_connection("/lowstate", kind, typestore=store)
        for index in range(round(minutes * 30_000)):
            writer.write(connection, 1_780_000_000 * 10**9 + index * 2 * 10**6, payloads[index % len(payloads)])


def compare_encodings(folder: Path) -> None:
    times = {}
    for name, number in (("ros2_float64", "float64"), ("ros2_float32", "float32"), ("ros1_float32.bag", "float32")):
        write_motor_states(path := folder / name, MINUTES[0], number, name.endswith(".bag"))
        times[name] = fastest(partial(open_log, path, Mapping()), 3)[0]
        print(f"{name}: {times[name]:.2f} s, {times[name] / times['ros2_float64']:.1f}x the time of the first")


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
        compare_encodings(Path(scratch))
        for minutes in MINUTES:
            write_log(file := Path(scratch) / "log.mcap", minutes)
            seconds, peak = in_new_process("benchmarks.ingest", file)
            print(f"{minutes} min: {seconds:.1f} s ({seconds / minutes:.2f} s a minute), peak {peak:.2f} GB")
            if minutes == MINUTES[0]:
                theirs, _ = fastest(lambda: read_with_peer(Path(scratch) / "log.mcap"), 1)
                print(f"  mcap-ros2-support: {theirs:.1f} s, so ours is {theirs / seconds:.1f}x faster")

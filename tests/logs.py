"""One small motion, saved in every format by the formats' own libraries."""

import gzip
import json
import lzma
import sqlite3

import h5py
import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from mcap.writer import CompressionType, Writer
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.io import savemat

from benchmarks import plain_mujoco as plain
from tests.support import LEG_JOINTS

TIME, COMMANDS = plain.multisine(1.5, np.array([0.1, 0.5, -0.3]))
LOG = {
    "time": TIME,
    "position": 0.95 * COMMANDS,
    "velocity": np.gradient(0.95 * COMMANDS, TIME, axis=0),
    "position_command": COMMANDS,
}
STAMPS = 1_780_000_000 * 10**9 + 10**7 * np.arange(len(TIME))
STATE, ARRAY, IMAGE = "sensor_msgs/msg/JointState", "std_msgs/msg/Float64MultiArray", "sensor_msgs/msg/Image"
NONE = np.empty(0)


def header(store, stamp):
    time = store.types["builtin_interfaces/msg/Time"](*divmod(int(stamp), 10**9))
    kind = store.types["std_msgs/msg/Header"]
    return kind(0, time, "") if "seq" in kind.__dataclass_fields__ else kind(time, "")


def messages(store, array_commands=False):
    for row, stamp in enumerate(STAMPS):
        yield (
            "/joint_states",
            stamp,
            store.types[STATE](header(store, stamp), LEG_JOINTS, LOG["position"][row], LOG["velocity"][row], NONE),
        )
        if array_commands:
            yield (
                "/position_controller/commands",
                stamp,
                store.types[ARRAY](store.types["std_msgs/msg/MultiArrayLayout"]([], 0), COMMANDS[row]),
            )
        else:
            yield (
                "/joint_commands",
                stamp,
                store.types[STATE](header(store, stamp), LEG_JOINTS[::-1], COMMANDS[row, ::-1].copy(), NONE, NONE),
            )


def write_bag(writer, store, serialise, stream):
    connections = {}
    with writer:
        # Not a valid image: decoding it would fail.
        writer.write(writer.add_connection("/camera", IMAGE, typestore=store), int(STAMPS[0]), b"\0\1\0\0junk")
        for topic, stamp, message in stream:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=store)
            writer.write(connections[topic], int(stamp), serialise(message, message.__msgtype__))


def ros2(path, storage="SQLITE3", compression=None, rows=slice(None), array_commands=False):
    store, writer = (
        get_typestore(Stores.ROS2_HUMBLE),
        rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage]),
    )
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    write_bag(writer, store, store.serialize_cdr, list(messages(store, array_commands))[rows])
    return path


def split_ros2(path):
    path.mkdir()
    for number, rows in ((2, slice(0, 101)), (10, slice(101, None))):
        next(ros2(path.with_name(f"part{number}"), rows=rows).glob("*.db3")).rename(path / f"bag_{number}.db3")
    return path


def controller_state_without_definitions(path):
    store, kind = get_typestore(Stores.ROS2_HUMBLE), "control_msgs/msg/JointTrajectoryControllerState"
    points = "".join(f"trajectory_msgs/JointTrajectoryPoint {name}\n" for name in ("desired", "actual", "error"))
    store.register(get_types_from_msg(f"std_msgs/Header header\nstring[] joint_names\n{points}", kind))

    def point(positions, velocities=NONE):
        return store.types["trajectory_msgs/msg/JointTrajectoryPoint"](
            positions, velocities, NONE, NONE, store.types["builtin_interfaces/msg/Duration"](0, 0)
        )

    stream = [
        (
            "/arm_controller/state",
            stamp,
            store.types[kind](
                header(store, stamp),
                LEG_JOINTS,
                point(COMMANDS[row]),
                point(LOG["position"][row], LOG["velocity"][row]),
                point(NONE),
            ),
        )
        for row, stamp in enumerate(STAMPS)
    ]
    write_bag(rosbag2.Writer(path, version=8), store, store.serialize_cdr, stream)
    database = sqlite3.connect(next(path.glob("*.db3")))
    database.execute("DROP TABLE message_definitions")
    database.close()
    return path


def ros1(path, compression=None):
    store, writer = get_typestore(Stores.ROS1_NOETIC), rosbag1.Writer(path.with_suffix(".bag"))
    if compression:
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    write_bag(writer, store, store.serialize_ros1, messages(store))
    return path.with_suffix(".bag")


def json_mcap(path):
    with path.with_suffix(".mcap").open("wb") as file:
        writer = Writer(file, chunk_size=4096, compression=CompressionType.LZ4)
        writer.start()
        channel = writer.register_channel("/robot", "json", writer.register_schema("State", "jsonschema", b"{}"))
        for row, stamp in enumerate(STAMPS.tolist()):
            motors = [
                {
                    "name": name,
                    "q": LOG["position"][row, column],
                    "dq": LOG["velocity"][row, column],
                    "q_des": COMMANDS[row, column],
                }
                for column, name in enumerate(LEG_JOINTS)
            ]
            writer.add_message(channel, stamp, json.dumps({"motors": motors}).encode(), stamp)
        writer.finish()
    return path.with_suffix(".mcap")


def npz(path):
    np.savez_compressed(
        path.with_suffix(".npz"),
        t=TIME,
        qpos=LOG["position"],
        qvel=LOG["velocity"],
        qdes=COMMANDS,
        joint_names=LEG_JOINTS,
    )
    return path.with_suffix(".npz")


def parquet(path):
    prefixes = {"position": "pos", "velocity": "vel", "position_command": "target_pos"}
    columns = {
        f"{joint}_{prefix}": LOG[channel][:, column]
        for channel, prefix in prefixes.items()
        for column, joint in enumerate(LEG_JOINTS)
    }
    pq.write_table(
        pa.table({"stamp": pa.array(STAMPS, pa.timestamp("ns"))} | columns),
        path.with_suffix(".parquet"),
        write_page_checksum=True,
    )
    return path.with_suffix(".parquet")


def lerobot(path, version="v3.0", scale=1.0):
    (path / "meta").mkdir(parents=True)
    (path / "data" / "chunk-000").mkdir(parents=True)
    names = {"names": [f"{joint}.pos" for joint in LEG_JOINTS]}
    (path / "meta" / "info.json").write_text(
        json.dumps({"codebase_version": version, "features": {"action": names, "observation.state": names}})
    )
    episodes = [
        pa.table(
            {
                "timestamp": TIME,
                "episode_index": [episode] * len(TIME),
                "observation.state": list(sign * scale * LOG["position"]),
                "action": list(sign * scale * COMMANDS),
            }
        )
        for episode, sign in enumerate((-1, 1))
    ]
    for number, table in enumerate([pa.concat_tables(episodes)] if version == "v3.0" else episodes):
        pq.write_table(table, path / "data" / "chunk-000" / f"file-{number:03}.parquet")
    return path


def csv(path):
    return plain.write_csv(path.with_suffix(".csv"), LOG, LEG_JOINTS)


def csv_folder(path):
    path.mkdir()
    for name, columns in (
        ("state", {"positions": LOG["position"], "velocities": LOG["velocity"]}),
        ("commands", {"positions": COMMANDS}),
    ):
        rows = [
            ",".join([f"{1000 * time:.0f}", *(f'"{values[row].tolist()}"' for values in columns.values())])
            for row, time in enumerate(TIME)
        ]
        (path / f"{name}.csv").write_text("\n".join([",".join(["time_ms", *columns]), *rows]))
    return path


def compressed_csv(path, suffix, module):
    with module.open(file := path.with_suffix(f".csv{suffix}"), "wb") as stream:
        stream.write(csv(path).read_bytes())
    return file


def xlsx(path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the run"])
    sheet = book.create_sheet("Signals")
    for row in (["kp", 80], [], ["Time", *(f"{name}.{joint}" for name in list(LOG)[1:] for joint in LEG_JOINTS)]):
        sheet.append(row)
    for row in np.column_stack(list(LOG.values())).tolist():
        sheet.append(row)
    book.save(file := path.with_suffix(".xlsx"))
    return file


def matlab(path):
    """With a row for each joint, inside a struct."""
    signals = {"q": LOG["position"].T, "qd": LOG["velocity"].T, "q_des": COMMANDS.T}
    savemat(
        file := path.with_suffix(".mat"), {"log": {"t": TIME, **signals}, "joint_names": np.array(LEG_JOINTS, object)}
    )
    return file


def matlab_hdf5(path):
    """Laid out as version 7.3 is: columns first, and text as references to UTF-16."""
    with h5py.File(file := path.with_suffix(".mat"), "w", userblock_size=512) as stored:
        for name, values in {
            "t": TIME[:, None],
            "q": LOG["position"],
            "qd": LOG["velocity"],
            "q_des": COMMANDS,
        }.items():
            stored.create_dataset(name, data=values.T).attrs["MATLAB_class"] = np.bytes_("double")
        texts = [
            stored.create_dataset(f"#refs#/{name}", data=np.uint16([list(map(ord, name))]).T) for name in LEG_JOINTS
        ]
        names = stored.create_dataset("joint_names", data=[[each.ref] for each in texts], dtype=h5py.ref_dtype)
        names.attrs["MATLAB_class"] = np.bytes_("cell")
    return file


def hdf5(path):
    with h5py.File(file := path.with_suffix(".h5"), "w") as stored:
        stored.attrs["joint_names"] = LEG_JOINTS
        stored.create_dataset("observations/camera", (len(TIME), 4800, 6400, 3), "u1", chunks=True)
        signals = {"observations/qpos": LOG["position"], "observations/qvel": LOG["velocity"], "action": COMMANDS}
        for name, values in ({"time": TIME} | signals).items():
            stored[name] = values
    return file


FORMATS = {
    "csv.gz": lambda path: compressed_csv(path, ".gz", gzip),
    "csv.xz": lambda path: compressed_csv(path, ".xz", lzma),
    "xlsx": xlsx,
    "matlab": matlab,
    "matlab 7.3": matlab_hdf5,
    "hdf5": hdf5,
    "csv": csv,
    "csv folder": csv_folder,
    "npz": npz,
    "parquet": parquet,
    "json mcap": json_mcap,
    "ros1": ros1,
    "ros1 bz2": lambda path: ros1(path, "BZ2"),
    "ros1 lz4": lambda path: ros1(path, "LZ4"),
    "ros2 sqlite": ros2,
    "ros2 mcap": lambda path: ros2(path, "MCAP"),
    "ros2 split": split_ros2,
    "ros2 compressed file": lambda path: ros2(path, compression="FILE"),
    "ros2 compressed messages": lambda path: ros2(path, compression="MESSAGE"),
    "ros2 array commands": lambda path: ros2(path, array_commands=True),
    "ros2 no definitions": controller_state_without_definitions,
}

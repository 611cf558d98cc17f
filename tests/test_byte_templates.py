"""Messages that skip their decoder are read exactly as those that do not."""

import struct
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from sysid_pipeline.telemetry.log import STAMP
from sysid_pipeline.telemetry.readers import Request
from sysid_pipeline.telemetry.readers.messages import Collector

KINDS = {"a": "float32", "b": "int8", "c": "float64", "d": "uint16", "e": "bool", "f": "int64", "g": "uint32"}
MOTOR = "\n".join(f"{kind} {name}" for name, kind in KINDS.items())
STATE = "std_msgs/Header header\nstring[] name\nrobot/Motor[2] motors\nfloat32[] imu\nuint8 mode"
COUNT = 1500


def drawn(random, kind):
    if kind.startswith("float"):
        return np.where(random.random((COUNT, 2)) < 0.05, np.nan, random.normal(size=(COUNT, 2))).astype(kind)
    return random.integers(*(0, 2) if kind == "bool" else (np.iinfo(kind).min, np.iinfo(kind).max), (COUNT, 2), kind)


@pytest.mark.parametrize("version", [1, 2])
@settings(max_examples=max(settings().max_examples // 20, 2))
@given(seed=st.integers(0, 10**6))
def test_every_kind_of_number_is_read_without_the_decoder(version, seed):
    random, store = np.random.default_rng(seed), get_typestore(Stores.ROS1_NOETIC if version == 1 else Stores.LATEST)
    store.register(get_types_from_msg(MOTOR, "robot/msg/Motor") | get_types_from_msg(STATE, "robot/msg/State"))
    encode, decode = (
        partial(getattr(store, f"{way}_{'ros1' if version == 1 else 'cdr'}"), typename="robot/msg/State")
        for way in ("serialize", "deserialize")
    )
    values, imu = {name: drawn(random, kind) for name, kind in KINDS.items()}, drawn(random, "float32")
    stamps, swapped = random.integers(0, 2**60, COUNT), (random.random(COUNT) < 0.03) & (np.arange(COUNT) > 300)
    decoded, collector = [], Collector(Path("log"), Request())
    collector.wants("/state", "robot/msg/State", lambda: lambda payload: decoded.append(1) or decode(payload))
    for row in range(COUNT):
        order = [1, 0] if swapped[row] else [0, 1]
        time = store.types["builtin_interfaces/msg/Time"](*divmod(int(stamps[row]), 10**9))
        header = store.types["std_msgs/msg/Header"](*[row][: 2 - version], time, "base" if row % 97 else "elsewhere")
        motors = [store.types["robot/msg/Motor"](*(each[row, at].item() for each in values.values())) for at in order]
        message = store.types["robot/msg/State"](header, ["lr"[at] for at in order], motors, imu[row, order], row % 256)
        collector.add("/state", row, bytes(encode(message)))
    collector.add("/state", COUNT, struct.pack("<q", 7))
    fields = collector.tables()["/state"].fields
    assert len(decoded) < 0.6 * COUNT and "1 messages" in collector.findings[0].cause
    assert (fields[STAMP].values[:, 0] == stamps).all() and (
        fields["mode"].values[:, 0] == np.arange(COUNT) % 256
    ).all()
    for name, expected in ({f"motors.{name}": each for name, each in values.items()} | {"imu": imu}).items():
        columns = [fields[name].names.index(side) for side in "lr"]
        np.testing.assert_array_equal(fields[name].values[:, columns], expected.astype(float), name)


def test_a_message_of_numbers_alone_is_read_without_the_decoder():
    """With no length in it, such a message also decodes in the other byte order."""
    store, kind = get_typestore(Stores.EMPTY), "robot/msg/Angles"
    store.register(get_types_from_msg("float32[12] q", kind))
    angles = np.random.default_rng(0).normal(size=(COUNT, 12)).astype(np.float32)
    decoded, collector = [], Collector(Path("log"), Request())
    collector.wants("/q", kind, lambda: lambda payload: decoded.append(1) or store.deserialize_cdr(payload, kind))
    for row, each in enumerate(angles):
        collector.add("/q", row, bytes(store.serialize_cdr(store.types[kind](each), kind)))
    assert np.array_equal(collector.tables()["/q"].fields["q"].values, angles) and len(decoded) < 0.2 * COUNT

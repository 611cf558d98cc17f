"""Commands as ROS carries them, and messages of any type."""

import shutil
import sqlite3

import mujoco
import numpy as np
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, timestamp_pb2
from mcap_protobuf.writer import Writer as ProtobufWriter
from rosbags import rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.interpolate import BPoly

from sysid_pipeline.support.errors import InputError
from sysid_pipeline.telemetry.mapping import JointFacts
from sysid_pipeline.telemetry.readers.ros_types import CONTROLLER_STATE, controller_state_definition
from tests import logs
from tests.support import LEG_JOINTS, codes, refused, succeed, summary_of
from tests.test_logs import assert_is_the_motion, load

START, JOINTS, NONE = 1_780_000_000 * 10**9, ["a", "b"], np.empty(0)
PAIR = [JointFacts(name) for name in JOINTS]
POINT, TRAJECTORY = "trajectory_msgs/msg/JointTrajectoryPoint", "trajectory_msgs/msg/JointTrajectory"
STORE = get_typestore(Stores.ROS2_HUMBLE)


def nanoseconds(seconds):
    return START + round(seconds * 1e9)


def point(due=0.0, positions=NONE, velocities=NONE, accelerations=NONE, effort=NONE):
    duration = STORE.types["builtin_interfaces/msg/Duration"](*divmod(round(due * 1e9), 10**9))
    return STORE.types[POINT](
        *(np.array(each, float) for each in (positions, velocities, accelerations, effort)), duration
    )


def write(path, stream, store=STORE):
    ordered = sorted(stream, key=lambda each: each[1])
    logs.write_bag(rosbag2.Writer(path, version=9), store, store.serialize_cdr, ordered)
    return path


def trajectory_bag(path, trajectories, time=None, position=None, others=()):
    """Each trajectory is its time of receipt, its stamp or None for zero, and its points."""
    time = np.arange(400) / 100 if time is None else time
    position = np.zeros((len(time), 2)) if position is None else position
    stream = [
        ("/joint_states", stamp, STORE.types[logs.STATE](logs.header(STORE, stamp), JOINTS, row, NONE, NONE))
        for stamp, row in zip(map(nanoseconds, time), position)
    ]
    for received, stamp, points in trajectories:
        header = logs.header(STORE, 0 if stamp is None else nanoseconds(stamp))
        stream.append(("/arm/joint_trajectory", nanoseconds(received), STORE.types[TRAJECTORY](header, JOINTS, points)))
    return write(path, [*stream, *others])


@pytest.mark.parametrize(("percent", "refusals"), [(100.0, set()), (40.0, {"speed_scaled"})])
def test_trajectories_that_a_speed_factor_stretched_are_refused(tmp_path, percent, refusals):
    factor = STORE.types["std_msgs/msg/Float64"](percent)
    others = [("/speed_scaling_state_broadcaster/speed_scaling", nanoseconds(at), factor) for at in range(4)]
    bag = trajectory_bag(tmp_path / "bag", [(0, 0, [point(0, [0, 0]), point(2, [2, 2])])], others=others)
    assert codes(load(bag, robot=PAIR).findings, "error") == refusals


@pytest.mark.parametrize("derivatives", [1, 2, 3])
def test_points_are_joined_by_lines_cubics_or_quintics_and_the_last_is_held(tmp_path, derivatives):
    random, due = np.random.default_rng(derivatives), np.array([0, 0.4, 1.1, 1.5])
    knots = random.normal(size=(4, derivatives, 2))
    bag = trajectory_bag(tmp_path / "bag", [(0.5, None, [point(at, *knot) for at, knot in zip(due, knots)])])
    assert set(load(bag, robot=PAIR).channels) == {"position", "position_command"}
    mapping = {
        "position": {"source": "/joint_states"},
        "position_command": "points.positions",
        "velocity_command": "points.velocities",
    }
    channels, spline = load(bag, mapping, PAIR).channels, BPoly.from_derivatives(due + 0.5, knots)
    time = np.arange(0.5005, 2, 0.001)
    assert np.allclose(channels["position_command"].held_at(time), spline(time), atol=1e-9)
    assert np.allclose(channels["velocity_command"].held_at(time), spline(time, 1), atol=1e-7)
    assert np.allclose(channels["position_command"].held_at(np.array([2.0, 3.9])), knots[-1, 0])
    assert not channels["velocity_command"].held_at(np.array([2.0, 3.9])).any()


@pytest.mark.parametrize(
    ("approach", "expected"), [("from_command", [0.5, 0.5, 0, -1]), ("from_measurement", [0.5, 0, -1 / 3, -1])]
)
def test_a_trajectory_replaces_the_running_one_on_receipt_and_counts_from_its_stamp(tmp_path, approach, expected):
    long = [point(step / 1000, [step / 1000] * 2) for step in range(2001)]  # larger than a sensor's limit
    bag = trajectory_bag(tmp_path / "bag", [(0, None, long), (0.5, 1.5, [point(0.5, [-1, -1])])])
    commands = load(bag, {"trajectories": approach}, PAIR).channels["position_command"]
    assert np.allclose(commands.held_at(np.array([0.4995, 0.5, 1, 3]))[:, 0], expected, atol=2e-3)


def test_an_empty_trajectory_and_one_out_of_order_are_rejected(tmp_path):
    ramp, disordered = [point(0, [0, 0]), point(2, [2, 2])], [point(1, [5, 5]), point(0.5, [6, 6])]
    recording = load(trajectory_bag(tmp_path / "bag", [(0, 0, ramp), (0.5, 0.5, disordered), (1, 1, [])]), robot=PAIR)
    assert np.allclose(recording.channels["position_command"].held_at(np.array([0.75, 3]))[:, 0], [0.75, 2], atol=2e-3)
    assert {"damaged_messages", "rejected_trajectories"} <= codes(recording.findings)


ARM = """<mujoco><option timestep="0.001" integrator="implicitfast"/>
<default><joint axis="0 1 0" frictionloss="0.3" armature="0.03"/><position kp="60" kv="4"/></default>
<worldbody><body><joint name="a"/><geom pos="0 0 -0.2" size="0.1" mass="2"/>
<body pos="0 0 -0.4"><joint name="b"/><geom pos="0 0 -0.15" size="0.1" mass="1"/></body></body></worldbody>
<actuator><position joint="a"/><position joint="b"/></actuator></mujoco>"""


@pytest.mark.parametrize(
    ("approach", "period", "lead"),
    [
        *((each, 20, 100) for each in ("from_measurement", "from_command", "when_due")),
        *((each, 400, 400) for each in ("from_measurement", "from_command")),
    ],
)
def test_the_motion_shows_where_the_controller_set_off_from(tmp_path, approach, period, lead):
    model = mujoco.MjModel.from_xml_string(ARM)
    data, random, sent, motion = mujoco.MjData(model), np.random.default_rng(0), [], []
    for step in range(10_000):
        if step % period == 0:
            goal = 0.3 * np.sin(np.array([[1.3, 4.1, 9.0], [2.2, 5.3, 11.0]]) * step / 1000).sum(axis=1)
            start = (data.qpos if approach == "from_measurement" else data.ctrl).copy()
            sent.append((step / 1000, None, [point(lead / 1000, goal)]))
        if approach != "when_due":
            data.ctrl = start + (goal - start) * (step % period + 0.5) / lead
        elif step >= lead:
            data.ctrl = sent[(step - lead) // period][2][0].positions
        motion.append(data.qpos + 1e-4 * random.normal(size=2))
        mujoco.mj_step(model, data)
    bag = trajectory_bag(tmp_path / "bag", sent, np.arange(1000) / 100, np.array(motion[::10]))
    chosen, stated = (load(bag, mapping, PAIR) for mapping in (None, {"trajectories": approach}))
    assert np.array_equal(*(each.channels["position_command"].values for each in (chosen, stated)))
    assert "trajectory_start" in codes(chosen.findings, "note")


@pytest.mark.parametrize(
    ("outputs", "channels"),
    [
        (["positions"], {"position_command"}),
        (["positions", "velocities"], {"position_command", "velocity_command"}),
        (["velocities"], {"velocity_command"}),
        (["effort"], {"effort_command"}),
    ],
)
def test_a_controllers_state_gives_what_it_sent(tmp_path, outputs, channels):
    store, stream = get_typestore(Stores.ROS2_HUMBLE), []
    store.register(get_types_from_msg(controller_state_definition("reference feedback error output"), CONTROLLER_STATE))
    for stamp, row in zip(logs.STAMPS, logs.COMMANDS):
        parts = point(0, row, row), point(0, row), point(), point(**dict.fromkeys(outputs, 2 * row))
        stream.append(
            ("/arm/state", stamp, store.types[CONTROLLER_STATE](logs.header(store, stamp), LEG_JOINTS, *parts))
        )
    recording = load(bag := write(tmp_path / "bag", stream, store))
    assert set(recording.channels) == {"position", *channels}
    assert all(np.array_equal(recording.channels[name].values, 2 * logs.COMMANDS) for name in channels)
    mapped = load(bag, {"position": "feedback.positions", "velocity_command": "reference.velocities"})
    assert ("controller_output" in codes(mapped.findings, "warning")) == (outputs == ["positions"])


def test_a_bag_without_definitions_is_read_with_the_users_own(tmp_path, leg_files):
    texts = {"Motor": "float64 q  # rad\r\nfloat64 q_des\r\n", "LowImage": "Motor[3] motors\r\nuint8[] frame\r\n"}
    store, package = get_typestore(Stores.ROS2_HUMBLE), tmp_path / "dog_msgs" / "msg"
    package.mkdir(parents=True)
    for name, text in texts.items():
        (package / f"{name}.msg").write_text(text)
        store.register(get_types_from_msg(text.replace("\r", ""), f"dog_msgs/msg/{name}"))
    motor, state = (store.types[f"dog_msgs/msg/{name}"] for name in texts)
    stream = [
        ("/low", stamp, state([motor(0.95 * each, each) for each in row], np.zeros(70_000, np.uint8)))
        for stamp, row in zip(logs.STAMPS, logs.COMMANDS)
    ]
    with sqlite3.connect(next(write(tmp_path / "bag", stream, store).glob("*.db3"))) as database:
        database.execute("DROP TABLE message_definitions")
    mapping = tmp_path / "mapping.yaml"
    fields = "position: {source: /low, field: motors.q}\nposition_command: {source: /low, field: motors.q_des}\n"
    mapping.write_text(f"joints: {LEG_JOINTS}\n{fields}")
    with pytest.raises(InputError, match=r"dog_msgs/msg/LowImage.*`definitions: FOLDER`"):
        load(tmp_path / "bag", mapping)
    shutil.copytree(package.parent, shutil.copytree(tmp_path / "bag", tmp_path / "beside") / "dog_msgs")
    assert_is_the_motion(load(tmp_path / "beside", mapping), ("position", "position_command"))
    mapping.write_text(f"{mapping.read_text()}definitions: dog_msgs\n")
    succeed("init", tmp_path / "ws", "--robot", leg_files.robot, "--train", tmp_path / "bag", "--mapping", mapping)
    (package / "Motor.msg").write_text("float64 [")
    assert "Motor.msg: not a message definition" in refused("inspect", tmp_path / "bag", "--mapping", mapping)
    kept = tmp_path / "ws" / "data" / "bag.mapping.yaml"
    assert_is_the_motion(load(tmp_path / "bag", kept), ("position", "position_command"))


def test_protobuf_messages_keep_their_stamps_names_and_zeros(tmp_path):
    file = descriptor_pb2.FileDescriptorProto(
        name="arm.proto", syntax="proto3", dependency=[timestamp_pb2.DESCRIPTOR.name]
    )
    joint, state = file.message_type.add(name="Joint"), file.message_type.add(name="State")
    kinds = descriptor_pb2.FieldDescriptorProto
    for number, name in enumerate(("name", "position", "velocity", "position_command", "effort"), 1):
        joint.field.add(name=name, number=number, type=kinds.TYPE_STRING if number == 1 else kinds.TYPE_DOUBLE)
    state.field.add(name="timestamp", number=1, type_name=".google.protobuf.Timestamp")
    state.field.add(name="joints", number=2, type_name=".Joint", label=kinds.LABEL_REPEATED)
    state.field.add(name="blob", number=3, type=kinds.TYPE_BYTES)
    kind = message_factory.GetMessageClass(
        descriptor_pool.Default().AddSerializedFile(file.SerializeToString()).message_types_by_name["State"]
    )
    with (tmp_path / "log.mcap").open("wb") as stream, ProtobufWriter(stream) as writer:
        for row, stamp in enumerate(logs.STAMPS.tolist()):
            message = kind(blob=b"x")
            message.timestamp.FromNanoseconds(stamp)
            for column, name in enumerate(LEG_JOINTS):
                values = {key: values[row, column] for key, values in logs.LOG.items() if key != "time"}
                message.joints.add(name=name, **values)
            writer.write_message("/arm", message, log_time=stamp + row**2)
    assert_is_the_motion(load(tmp_path / "log.mcap"))


ON_ITS_ARM = {"friction": [0.3, 0.3], "viscous": [0.2, 0.2]}
ON_SETUPS_ARM = {"friction": [0.4, 0.2], "viscous": [0.3, 0.1], "armature": [0.05, 0.02]}


@pytest.mark.real
@pytest.mark.parametrize("name", ["position_interface", "due_later", "custom_type", "planned", "streamed"])
def test_ros_logs_give_the_true_values_with_no_mapping(awkward_logs, tmp_path, name):
    folder, truth = ("setups", ON_SETUPS_ARM) if name in ("planned", "streamed") else ("ros", ON_ITS_ARM)
    options = ["--robot", awkward_logs / folder / "arm.xml", "--train", awkward_logs / "ros" / f"{name}.mcap"]
    succeed("fit", tmp_path, *options)
    fitted = summary_of(tmp_path)["parameters"]
    for family, values in truth.items():
        assert [each["value"] for each in fitted[family].values()] == pytest.approx(values, rel=0.1), family
    assert "damping" not in fitted  # the source's is right
    # The controller of the planned motion was simulated at 50 Hz, so its commands are half a period late on average.
    delay = fitted["delay"]["all"]["value"] if "delay" in fitted else 0.0
    assert delay == pytest.approx(0.01 if name == "planned" else 0.0, abs=1e-3)


def test_a_trajectory_sets_off_from_the_position_in_its_own_units_and_on_the_bags_clock(tmp_path):
    bag = trajectory_bag(
        tmp_path / "bag", [(1, None, [point(1, [0.1, 0.1])])], position=np.full((400, 2), np.degrees(0.1))
    )
    assert np.allclose(load(bag, {"position": {"unit": "deg"}}, PAIR).channels["position_command"].values, 0.1)
    with pytest.raises(InputError, match="timed by the bag's own clock"):
        load(bag, {"time": {"rate": 100}}, PAIR)
    with pytest.raises(InputError, match="comes after the last position"):
        load(trajectory_bag(tmp_path / "late", [(9, None, [point(1, [0, 0])])]), robot=PAIR)

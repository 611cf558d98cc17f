"""Logs as other programs write them, and tables whose columns must be worked out."""

import json
from pathlib import Path

import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, robot_from
from sysid_pipeline.assets.bam import read_bam_parameters
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.engines.base import whole_rollout
from sysid_pipeline.engines.registry import engine_named
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.telemetry.inference.joints import matched_joints
from sysid_pipeline.telemetry.loading import understand
from sysid_pipeline.telemetry.log import LOG_TIME, STAMP, Field, Log, Table
from sysid_pipeline.telemetry.mapping import JointFacts, Mapping
from sysid_pipeline.telemetry.unitree import unitree_mapping
from tests.support import LEG_JOINTS, codes, leg_log, succeed, summary_of, sysid
from tests.test_logs import load

LOG = leg_log(4, noise={"position": 1e-4, "velocity": 5e-3})
ONE = [JointFacts("j")]


def offered(path):
    """The recording, read with the whole mapping that its refusal offers."""
    with pytest.raises(InputError) as refusal:
        load(path)
    return load(path, {each.key: each.value for each in refusal.value.changes})


def assert_is_the_log(recording, channels=("position", "position_command"), tolerance=1e-9):
    assert sorted(recording.joints) == sorted(LEG_JOINTS)
    order = [recording.joints.index(name) for name in LEG_JOINTS]
    for name in channels:
        found = recording.channels[name].held_at(LOG["time"][1:-1] + 1e-7)[:, order]
        assert found == pytest.approx(LOG[name][1:-1], abs=tolerance), name


def table(path, header, *blocks):
    np.savetxt(path, np.column_stack([LOG["time"], *blocks]), delimiter=",", header=header, comments="")
    return path


@pytest.mark.parametrize(
    ("position", "command", "labels"),
    [
        ("{}_pos", "{}_des_pos", ("sh", "elb", "wr")),
        ("pos_{}", "cmd_pos_{}", ("a", "b", "c")),
        ("arm_{}_q_present_rad", "arm_{}_q_goal_rad", ("upper_1", "lower_1", "lower_2")),
    ],
)
def test_columns_named_otherwise_than_the_joints_are_offered_as_one_mapping(tmp_path, position, command, labels):
    header = ",".join(["t", *map(position.format, labels), *map(command.format, labels)])
    assert_is_the_log(offered(table(tmp_path / "log.csv", header, LOG["position"], LOG["position_command"])))


def test_joints_are_matched_by_their_parts_whatever_their_order():
    robot = [f"{leg}_{part}_joint" for leg in ("FL", "FR", "RL", "RR") for part in ("hip", "knee")]
    labels = ["hr_kn", "hr_hip", "front_left_kn", "front_left_hip", "lh_hip", "lh_knee", "rf_hip", "rf_kn"]
    assert matched_joints(labels, robot) == [robot[place] for place in (7, 6, 1, 0, 4, 5, 2, 3)]
    assert matched_joints(["motor_12", "motor_3"], ["a", "b"]) == ["b", "a"]


@pytest.mark.parametrize("by_joint", [False, True])
def test_a_table_with_no_header_is_told_apart_by_its_numbers(tmp_path, by_joint):
    names = ("position_command", "velocity", "position")
    values = np.stack([LOG[name] for name in names], axis=2 if by_joint else 1).reshape(len(LOG["time"]), -1)
    assert_is_the_log(offered(table(tmp_path / "log.csv", "", values)), names)


def test_a_first_fit_that_offers_a_mapping_goes_on_with_fix_and_run(tmp_path, leg_files):
    header = ",".join(["t", *(f"{kind}_{name}" for kind in ("pos", "des_pos") for name in ("sh", "el", "wr"))])
    log = table(tmp_path / "log.csv", header, LOG["position"], LOG["position_command"])
    log.write_text(
        "\n".join(
            [
                header,
                *(f"{10 * row},{line.partition(',')[2]}" for row, line in enumerate(log.read_text().splitlines()[1:])),
            ]
        )
        + "\n"
    )
    first = sysid("fit", tmp_path / "work", "--robot", leg_files.robot, "--train", log, "--until", "check")
    assert first.returncode == 2 and "sysid fix" in first.stderr and "unit: ms" in first.stderr
    succeed("fix", "-C", tmp_path / "work")
    succeed("run", "-C", tmp_path / "work", "--until", "check")


def rows():
    return zip(LOG["time"].tolist(), LOG["position"].tolist(), LOG["position_command"].tolist())


SHAPES = {
    "records.json": lambda: json.dumps(
        {"config": {"start_pos": 1}, "data": [{"t": t, "q": q, "q_des": goal} for t, q, goal in rows()]}
    ),
    "columns.json": lambda: json.dumps({name: LOG[name].tolist() for name in ("time", "position", "position_command")}),
    "nested.jsonl": lambda: (
        "\n".join(
            json.dumps(
                {"t": t, "joints": [{"name": n, "pos": a, "target_pos": b} for n, a, b in zip(LEG_JOINTS, q, goal)]}
            )
            for t, q, goal in rows()
        )
        + '\n{"t": 9'
    ),
    "per_joint.jsonl": lambda: "\n".join(
        json.dumps({"t": t, "joint": n, "pos": a, "target_pos": b})
        for t, q, goal in rows()
        for n, a, b in zip(LEG_JOINTS, q, goal)
    ),
    "long.csv": lambda: (
        "time,run,joint,signal,value\n"
        + "".join(
            f"{t},a,{n},{kind},{v!r}\n"
            for t, q, goal in rows()
            for kind, own in (("q", q), ("q_des", goal))
            for n, v in zip(LEG_JOINTS, own)
        )
    ),
    "by_id.csv": lambda: (
        "time,motor_id,position,goal_position\n"
        + "".join(f"{t},{n + 11},{a!r},{b!r}\n" for t, q, goal in rows() for n, (a, b) in enumerate(zip(q, goal)))
    ),
}


@pytest.mark.parametrize("name", SHAPES)
def test_records_and_long_tables_need_no_mapping(tmp_path, name):
    (tmp_path / name).write_text(SHAPES[name]())
    assert_is_the_log(load(tmp_path / name))


def test_joints_that_are_stamped_one_after_another_are_put_on_one_clock(tmp_path):
    lines = [
        f"{t + 0.002 * n},{name},{np.interp(t + 0.002 * n, LOG['time'], LOG['position'][:, n])},{goal[n]}"
        for t, _, goal in rows()
        for n, name in enumerate(LEG_JOINTS)
    ]
    (tmp_path / "log.csv").write_text("\n".join(["time,joint,position,target_position", *lines, ""]))
    recording = load(tmp_path / "log.csv")
    assert recording.position.period == pytest.approx(0.01)
    assert_is_the_log(recording, ["position"], 2e-3)


def test_a_mapped_time_field_takes_its_unit_from_its_name(tmp_path):
    np.savez(tmp_path / "log.npz", timestamp_ms=1000 * LOG["time"], q=LOG["position"], q_des=LOG["position_command"])
    assert_is_the_log(load(tmp_path / "log.npz", {"time": {"field": "timestamp_ms"}}))


@pytest.mark.parametrize("name", ["long_form.parquet", "row_per_joint.csv"])
def test_long_forms_read_as_the_plain_table(awkward_logs, name):
    arm = [JointFacts("shoulder"), JointFacts("elbow")]
    found, expected = (load(awkward_logs / each, robot=arm) for each in (f"recorders/{name}", "setups/plain.csv"))
    for channel in ("position", "position_command"):
        assert found.channels[channel].time == pytest.approx(expected.channels[channel].time)
        assert found.channels[channel].values == pytest.approx(expected.channels[channel].values)


@pytest.mark.parametrize(
    ("name", "mapping", "expected"),
    [
        ("first_point_with_acceleration", None, {1.24: 0.093}),
        ("empty_trajectory", None, {2: 0.75, 3: 1}),
        ("ends_in_the_past", None, {3: 0.2}),
        ("ends_moving", None, {3: 0.2}),
        ("future_stamp", {"trajectories": "from_stamp"}, {1.5: 0.5, 2: 0.75, 2.5: 0.375}),
    ],
)
def test_trajectories_are_played_or_rejected_as_ros_2_does(awkward_logs, name, mapping, expected):
    recording = load(awkward_logs / "recorders" / name, mapping, ONE)
    sent = recording.channels["position_command"].held_at(np.array(list(expected), dtype=float))
    assert sent[:, 0] == pytest.approx(list(expected.values()), abs=2e-3)
    assert ("rejected_trajectories" in codes(recording.findings, "warning")) == name.startswith(("empty", "ends"))
    assert "controller_rate" in codes(recording.findings, "note")


def test_lerobots_full_turns_grippers_and_mixed_features(awkward_logs):
    folder, gripper = awkward_logs / "recorders", JointFacts("gripper", False, -1.1, 0.5)
    roll = load(folder / "lerobot_roll", {"unit": "normalized"}, [JointFacts("wrist_roll", False, -2.7, 2.8), gripper])
    assert roll.position.values[[0, -1], 0] == pytest.approx([0, np.pi / 2]) and "nominal_clock" in codes(roll.findings)
    for name in ("lerobot_openarm", "lerobot_openarm_wide"):
        arm = load(folder / name, {"unit": "deg"}, [JointFacts("joint_1"), gripper])
        assert arm.position.values[[0, -1], 1] == pytest.approx([0, -np.pi / 3])
    assert arm.channels["velocity"].values[-1] == pytest.approx(np.radians([15, -30]))
    assert arm.channels["effort"].values[-1] == pytest.approx([1, 0.1])


def test_matlabs_struct_arrays_and_character_names_and_integer_stamps(awkward_logs):
    folder = awkward_logs / "recorders"
    assert load(folder / "struct_array.mat").position.values[1] == pytest.approx([0.00999933, 0.01999467, 0.029982])
    assert load(folder / "v73_char_names.mat", robot=None).joints == ("c", "b", "a")
    assert np.diff(load(folder / "proto_Counted.mcap", robot=ONE).position.time) == pytest.approx(0.01, abs=1e-12)


@pytest.mark.real
@pytest.mark.parametrize(
    ("name", "mapping", "delay"),
    [
        ("state_50hz", None, 0.012),
        ("both_state_topics", None, 0.012),
        ("unitree_switching_gains", "unitree.yaml", 0.006),
        ("unitree_stop_values", "unitree.yaml", 0.006),
        ("unitree_stop_values", None, 0.006),
    ],
)
def test_a_controllers_delay_comes_back(awkward_logs, tmp_path, name, mapping, delay):
    folder = awkward_logs / "recorders"
    succeed(
        "fit",
        tmp_path,
        "--robot",
        folder / "joint.xml",
        "--train",
        folder / name,
        *(("--mapping", folder / mapping) if mapping else ()),
    )
    entry = summary_of(tmp_path)["parameters"]["delay"]["all"]
    assert entry["low"] <= delay <= entry["high"] and entry["value"] == pytest.approx(delay, abs=0.0015)


def unitree_log(**commands):
    stamps = {LOG_TIME: 1_780_000_000 * 10**9 + 2_000_000 * np.arange(50)[:, None], STAMP: np.zeros((50, 1), dtype=int)}
    slots = np.tile(np.arange(20.0) / 20, (50, 1))
    state = {"motor_state.q": slots, "imu_state.quaternion": np.tile([0.8, 0, 0, 0.6], (50, 1))}
    sent = {f"motor_cmd.{name}": slots + 1 for name in ("q", "dq", "tau", "kp", "kd", "mode")} | commands
    tables = {
        name: Table(name, {key: Field(each) for key, each in (stamps | own).items()}, "Low")
        for name, own in (("/lowstate", state), ("/lowcmd", sent))
    }
    robot = [JointFacts(f"{leg}_{part}_joint") for leg in ("FL", "FR", "RL", "RR") for part in ("hip", "thigh", "calf")]
    return understand(Log(Path("bag"), "MCAP", tables), Mapping(), robot, "bag").confirmed()


def test_unitrees_slots_quaternion_and_modes():
    recording = unitree_log()
    assert 20 * recording.position.values[
        0, [recording.joints.index(f"{leg}_hip_joint") for leg in ("FR", "FL", "RR", "RL")]
    ] == pytest.approx([0, 3, 6, 9])
    assert recording.channels["base_orientation"].values[0] == pytest.approx([0, 0, 0.6, 0.8])
    off = unitree_log(**{"motor_cmd.mode": np.zeros((50, 20))})
    assert not any(off.channels[name].values.any() for name in ("stiffness", "damping", "effort_command"))
    assert "motor_coordinates" in codes(unitree_log(mode_pr=np.ones((50, 1))).findings, "error")


@pytest.mark.parametrize("hips", [("yaw", "pitch", "roll"), ("pitch", "roll", "yaw")], ids=["H1-2", "G1"])
def test_unitree_legs_with_the_same_names_get_the_slots_of_their_own_robot(hips):
    parts = [*(f"hip_{axis}" for axis in hips), "knee", "ankle_pitch", "ankle_roll"]
    joints = [f"{side}_{part}_joint" for side in ("left", "right") for part in parts]
    fields = {name: Field(np.ones((50, 35))) for name in ("motor_state.q", "motor_cmd.q")}
    assert unitree_mapping(Log(Path("log"), "npz", {"log": Table("log", fields)}), joints, [])["joints"][:12] == joints


@pytest.mark.parametrize("engine", ["featherstone", "mujoco"])
def test_logged_gains_are_delayed_with_their_commands(engine):
    robot, shape = robot_from(plain.legs_xml(1)), LOG["position"].shape
    stiffness = np.where(LOG["time"][:, None] % 1 < 0.5, 30.0, 8.0) * np.ones(shape)
    log = LOG | {"stiffness": stiffness, "damping": stiffness / 20}
    late = log | {
        name: log[name][np.maximum(np.arange(shape[0]) - 3, 0)] for name in ("position_command", "stiffness", "damping")
    }
    delayed, shifted = (
        whole_rollout(
            engine_named(engine), dataset_from(robot, each).training[0], robot.dynamics.with_values(delay=delay)
        )
        for each, delay in ((log, 0.03), (late, 0.0))
    )
    assert delayed[:, 0] == pytest.approx(shifted[:, 0], abs=1e-6)


def test_bams_own_assumptions_are_read_with_its_parameters(tmp_path):
    def read(**more):
        (tmp_path / "m1.json").write_text(json.dumps({"model": "m1", "kt": 1, "R": 2, "provenance": ["ours"]} | more))
        return read_bam_parameters(tmp_path / "m1.json")

    servo = read(actuator="sts3215", error_gain_ratio=1.1)
    assert (servo["voltage"], servo["duty_ratio"]) == (7.4, 1.1) and servo["target_speed"] == pytest.approx(
        5.2, abs=0.02
    )
    assert read(actuator="sts3215", max_velocity=1e6)["target_speed"] == np.inf
    assert read(actuator="mx64")["voltage"] == 15
    with pytest.raises(InputError, match="by current"):
        read(actuator="erob80_100")


def test_a_xacro_package_is_found_deep_under_the_package_path(tmp_path, monkeypatch):
    (package := tmp_path / "src/vendor/folder").mkdir(parents=True)
    (package / "package.xml").write_text("<package><name>parts</name></package>")
    xacro = '<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">{}</robot>'
    inertial = '<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>'
    joint = '<joint name="j" type="continuous"><parent link="a"/><child link="b"/></joint>'
    (package / "arm.xacro").write_text(xacro.format(f'<link name="a"/><link name="b">{inertial}</link>{joint}'))
    (tmp_path / "robot.xacro").write_text(xacro.format('<xacro:include filename="$(find parts)/arm.xacro"/>'))
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(tmp_path / "src"))
    assert load_robot(tmp_path / "robot.xacro").joint_names == ["j"]

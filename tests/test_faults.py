"""Logs that mean something other than they seem to: each fault is named, and no wrong value is accepted."""

import mujoco
import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.faulty_logs import make_case
from benchmarks.harness import robot_from
from sysid_pipeline import identify
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.model.inertia import linear_parameters
from sysid_pipeline.model.newton_euler import regressor, rigid_effort
from sysid_pipeline.telemetry.loading import load_recording
from sysid_pipeline.telemetry.mapping import Mapping, joint_facts, load_mapping
from sysid_pipeline.telemetry.reading.registry import read_meaning
from tests.support import codes, succeed, summary_of, sysid

ARM = {"friction": (0.4, 0.2), "viscous": (0.3, 0.1), "armature": (0.05, 0.02)}
FITTED = {
    "effort_quarter": ("effort_mismatch", "shoulder reads 0.25 times"),
    "effort_offset": ("effort_mismatch", "shoulder reads 1 more"),
    "velocity_scale": ("velocity_mismatch", "1.25"),
    "pd_output_as_command": ("command_is_output", "count twice"),
    "clipped_goal": ("clipped_goal", "0.15"),
    "failed_reads": ("failed_reads", "10 samples"),
    "stale_state": ("stale_samples", "left out"),
    "torque_off": ("not_following", "elbow"),
    "frozen_encoder": ("frozen_sensor", "elbow is frozen from 9.0 to 13.1 s"),
    "cogging": ("ripple", "42 cycles"),
}
REFUSED = {
    "motor_side": ({"joint_scale"}, "2:1"),
    "small_early_commands": ({"commands_early", "command_scale"}, "converted to radians twice"),
    "reversed_and_swapped": ({"reversed_joint", "swapped_joints"}, "exchanged"),
    "parallel_ankle": ({"linked_joints"}, "pitch + roll"),
    "never_moves": ({"no_motion"}, "never moves"),
}


def fit(folder, root, name):
    robot = folder / ("faults/ankle.xml" if name == "parallel_ankle" else "setups/arm.xml")
    done = sysid("fit", root, "--robot", robot, "--train", folder / f"faults/{name}.csv")
    return done.returncode, summary_of(root)


def said(summary, code=None):
    return " ".join(each["message"] for each in summary["findings"] if code in (None, each["code"]))


def assert_true_values(summary, tolerance=0.06):
    for family, truth in ARM.items():
        for entry, true in zip(summary["parameters"][family].values(), truth, strict=True):
            assert entry["value"] == pytest.approx(true, rel=tolerance) and entry["low"] <= true <= entry["high"]


def mended(root, status):
    """After at most two `sysid fix`."""
    for _ in range(2):
        if status:
            succeed("fix", "-C", root)
            status = sysid("run", "-C", root).returncode
    assert status == 0
    return summary_of(root)


def findings_of(robot_file, log, mapping=None):
    robot = load_robot(robot_file)
    recording, _ = load_recording(log, mapping or Mapping(), joint_facts(robot))
    return read_meaning(recording, joint_facts(robot), robot).findings


@pytest.mark.real
@pytest.mark.parametrize("name", FITTED)
def test_a_fault_that_can_be_set_aside_is_named_and_the_true_values_come_back(awkward_logs, tmp_path, name):
    status, summary = fit(awkward_logs, tmp_path, name)
    assert status == 0 and FITTED[name][1] in said(summary, FITTED[name][0])
    assert_true_values(summary)


@pytest.mark.real
@pytest.mark.parametrize("name", REFUSED)
def test_a_fault_that_changes_the_logs_meaning_is_refused_with_its_cause_first(awkward_logs, tmp_path, name):
    status, summary = fit(awkward_logs, tmp_path, name)
    assert status and codes(summary["findings"], "error") == REFUSED[name][0] and REFUSED[name][1] in said(summary)
    assert summary["next"].startswith(summary["findings"][0]["cause"])
    if name in ("motor_side", "reversed_and_swapped"):
        assert_true_values(mended(tmp_path, status))


@pytest.mark.real
def test_a_torque_speed_line_is_fitted_and_a_drift_is_named(awkward_logs, tmp_path):
    summary = fit(awkward_logs, tmp_path / "line", "torque_speed")[1]
    assert_true_values(summary)
    assert [each["value"] for each in summary["parameters"]["torque_speed"].values()] == pytest.approx(
        [12, 4, 5, 4], rel=0.03
    )
    summary = fit(awkward_logs, tmp_path / "hot", "hot_motor")[1]
    assert "grow weaker" in summary["next"] and summary["trust"]["level"] != "values"


@pytest.mark.parametrize("seed", range(3))
def test_a_clean_simulated_arm_raises_nothing(tmp_path, seed):
    case = make_case(seed, 0, tmp_path)
    assert findings_of(case.robot, case.log) == ()


@pytest.mark.real
def test_the_real_logs_as_they_are_raise_no_alarm(datasets):
    so101 = load_mapping(datasets / "so101/mapping.yaml")
    logs = [("go2/go2.xml", log, None) for log in datasets.glob("go2/*.npz")]
    logs += [("so101/so101_new_calib.xml", log.parent, so101) for log in datasets.glob("so101/*/control.csv")]
    logs += [
        (f"{name}/bench.xml", log, None) for name in ("xl330", "sts3250") for log in datasets.glob(f"{name}/*.json")
    ]
    assert len(logs) > 30
    for robot, log, mapping in logs:
        found = codes(findings_of(datasets / robot, log, mapping), "error", "warning")
        assert found <= {"assumed_joint_order", "jitter", "no_reversal", "joint_still", "stale_samples"}, log


@pytest.mark.real
def test_a_real_quadruped_is_seen_to_stand_or_to_be_limp(datasets):
    for log, code in (("trot", "on_the_ground"), ("limp", "not_following")):
        assert findings_of(datasets / "go2_trot/go2.urdf", datasets / f"go2_trot/{log}.npz")[0].code == code


@pytest.mark.real
def test_the_kbots_velocity_targets_are_rebuilt(datasets, tmp_path):
    logs = sorted(datasets.glob("kbot/*.csv"))[:4]
    first = sysid("fit", tmp_path, "--robot", datasets / "kbot/kbot.xml", "--train", *logs)
    assert "sent, and not logged" in first.stderr
    assert mended(tmp_path, first.returncode)["train"]["after"]["position_rmse"] < 0.006


@pytest.mark.real
def test_a_servo_whose_torque_is_switched_off_in_part(datasets, tmp_path):
    *logs, last = sorted(datasets.glob("sts3250/*.json"))
    succeed("fit", tmp_path, "--robot", datasets / "sts3250/bench.xml", "--train", *logs, "--test", last)
    assert summary_of(tmp_path)["test"]["after"]["position_rmse"] < 0.008


@pytest.mark.real
def test_the_acromonks_joints_are_matched_by_one_edit(datasets, tmp_path):
    logs = sorted(datasets.glob("acromonk/*.csv"))
    assert sysid("fit", tmp_path, "--robot", datasets / "acromonk/acromonk.urdf", "--train", *logs).returncode == 2
    succeed("fix", "-C", tmp_path)
    succeed("run", "-C", tmp_path)
    stiffness = summary_of(tmp_path)["parameters"]["stiffness"]
    elbow = stiffness["joint_1"]
    assert list(stiffness) == ["joint_1"]  # the hook has no motor, though one of the logs has few of its swings
    assert elbow["low"] < 15.6 < elbow["high"] and elbow["value"] == pytest.approx(15.6, rel=0.15)


@pytest.mark.real
def test_a_swing_up_is_fitted_and_one_that_chatters_is_refused_for_that(datasets, tmp_path):
    robot = ("--robot", datasets / "simple_pendulum/dfki_simple_pendulum.urdf")
    succeed("fit", tmp_path / "ddp", *robot, "--train", datasets / "simple_pendulum/ddp")
    friction = summary_of(tmp_path / "ddp")["parameters"]["friction"]["Joint_1"]
    assert friction["low"] < 0.18 < friction["high"]
    assert sysid("fit", tmp_path / "pd", *robot, "--train", datasets / "simple_pendulum/pd").returncode
    assert "chatters" in summary_of(tmp_path / "pd")["next"]


def test_newton_euler_agrees_with_the_regressor():
    robot = robot_from(plain.panda_xml(plain.PANDA_NOMINAL))
    motion, values, gravity = np.random.default_rng(0).normal(size=(3, 20, 7)), robot.dynamics, np.array([1, -2, -9.0])
    linear = np.einsum(
        "tjlk,lk->tj", regressor(robot, motion, gravity), linear_parameters(values.mass, values.com, values.inertia)
    )
    assert rigid_effort(robot, values, motion).under(gravity) == pytest.approx(linear, abs=1e-9)


@pytest.mark.real
def test_a_servo_that_saturates_is_not_called_limp():
    xml = plain.legs_xml(1, friction=0.25).replace('forcerange="-30 30"', 'forcerange="-1.8 1.8"')
    log = plain.record(xml, *plain.multisine(12, np.zeros(3), reach=1.6))
    assert np.abs(log["position"] - log["position_command"]).max() > 0.5
    estimate = identify(mujoco.MjSpec.from_string(plain.legs_xml(1)), plain.noisy(log, levels={"position": 1e-4}))
    assert "not_following" not in codes(estimate.summary["findings"])
    assert estimate.summary["parameters"]["effort_limit"]["elbow"]["value"] == pytest.approx(1.8, rel=0.05)

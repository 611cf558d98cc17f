"""The examples on public recordings, against the figures that docs/results.md gives."""

import json
from types import SimpleNamespace
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
import yaml

from benchmarks.real_robots import campaigns
from sysid_pipeline import Workspace
from sysid_pipeline.campaign.history.frozen import open_run
from sysid_pipeline.engines.registry import engine_named
from sysid_pipeline.estimation.replays import errors, replay_all
from sysid_pipeline.operations.randomisation import AS_FITTED, randomisation
from sysid_pipeline.telemetry.loading import load_recording
from sysid_pipeline.telemetry.mapping import load_mapping
from tests.support import REPOSITORY, as_json, codes, replay_in_plain_mujoco, run_example, succeed, summary_of

pytestmark = pytest.mark.real


def ceiling(mrad):
    """In rad, a tenth above a figure in docs/results.md. A better result passes."""
    return 1.1 * mrad / 1000


def error_on(root, recording, *options):
    return as_json("evaluate", "-C", root, recording, *options)["position_rmse"]


def test_the_go2_beats_its_published_model(go2, datasets):
    assert error_on(go2, datasets / "go2/xing_traj_8.npz") < ceiling(6.2)


def test_the_go2_from_zero_with_the_default_recipe(datasets, tmp_path):
    run_example("go2/from_zero.sh", datasets, tmp_path)
    assert error_on(tmp_path, datasets / "go2/xing_traj_8.npz") < ceiling(6.5)
    assert summary_of(tmp_path)["held_out"]["after"]["position_rmse"] < ceiling(3.6)
    assert_ranges_replay(tmp_path)


def assert_ranges_replay(root):
    """The ranges cover the intervals, and the joint samples replay in MuJoCo."""
    succeed("export", "-C", root, "--to", "ranges", "--output", root / "ranges.json")
    found, workspace = json.loads((root / "ranges.json").read_text()), open_run(root)
    dataset, fitted, estimates = (
        workspace.dataset(workspace.asset),
        workspace.parameters("joints"),
        summary_of(root)["parameters"],
    )
    keys = [
        each.key if each.key in found["parameters"][each.family] else dataset.robot.joint_names[0] for each in fitted
    ]
    for each, key in zip(fitted, keys):
        span, entry = found["parameters"][each.family][key], estimates[each.family][each.key]
        assert entry["verdict"] == "no_effect" or (span["low"] <= entry["low"] and entry["high"] <= span["high"])
    assert found["verified"]["share_within"] >= 0.95
    samples = dict(zip(found["samples"]["names"], np.transpose(found["samples"]["values"])))
    spans = [
        np.ptp(np.percentile(samples[f"{value.family}.{key}"], [2.5, 97.5])) / (entry["high"] - entry["low"])
        for value, key in zip(fitted, keys)
        for entry in [estimates[value.family][value.key]]
    ]
    assert 0.75 < np.median(spans) < 1.25
    robots = randomisation(workspace, dataset, AS_FITTED)[0]
    assert robots.friction[:, 0] == pytest.approx(samples[f"friction.{dataset.robot.joint_names[0]}"])
    engine, limit = engine_named("mujoco"), 3 * summary_of(root)["held_out"]["after"]["position_rmse"]
    replays = [replay_all(dataset.with_dynamics(robots[row]).experiments("validation"), engine) for row in range(20)]
    assert np.mean([errors(replayed)["position_rmse"] < limit for replayed in replays]) >= 0.95


def test_the_go2_on_a_new_log_of_the_same_unit(datasets, tmp_path):
    succeed("fit", tmp_path, *campaigns(datasets)["go2-xing"][0])
    assert summary_of(tmp_path)["test"]["after"]["position_rmse"] < ceiling(3.1)
    assert Workspace(tmp_path).drift(datasets / "go2/xing_traj_2.npz")["answer"] == "unchanged"


def test_the_so101_with_no_option_but_its_files(datasets, tmp_path):
    succeed("fit", tmp_path, *campaigns(datasets)["so101"][0])
    summary = summary_of(tmp_path)
    assert summary["train"]["after"]["position_rmse"] < 0.0065 and summary["trust"]["level"] == "motion"
    assert summary["test"]["after"]["position_rmse"] < ceiling(5.6)
    for family, most in (("stiffness", 2), ("target_acceleration", 1.1)):
        found = [entry["value"] for entry in summary["parameters"][family].values()]
        assert len(found) == 5 and max(found) < most * min(found)
    for name in ("step_response", "square_pattern"):
        assert Workspace(tmp_path).drift(datasets / "so101" / name)["answer"] == "unchanged"
    assert_ranges_replay(tmp_path)


def published_pendulum_error(folder, log):
    """The acrobot's closed-form equations with the laboratory's own parameters, in windows of 0.5 s."""
    p = SimpleNamespace(**yaml.safe_load((folder / "model_3.0_parameters.yml").read_text()))
    channels = load_recording(log, load_mapping(folder / "mapping.yaml"), None)[0].channels
    starts, errors, step = np.arange(0, channels["position"].time[-1] - 0.5, 0.5), [], 0.001
    q, v = (channels[name].interpolated_at(starts).T for name in ("position", "velocity"))
    for time in np.arange(0, 0.5, step):
        errors.append(q - channels["position"].interpolated_at(starts + time).T)
        lever, outer = p.m2 * p.l1 * p.r2, p.g * p.m2 * p.r2 * np.sin(q[0] + q[1])
        mixed = p.I2 + lever * np.cos(q[1]) - p.gr * p.Ir
        first = p.I1 + p.I2 + p.m2 * p.l1**2 + 2 * lever * np.cos(q[1]) + (p.gr**2 + 1) * p.Ir
        mass = np.array([[first, mixed], [mixed, p.I2 + p.gr**2 * p.Ir + 0 * mixed]])
        effort = channels["effort_command"].held_at(starts + time).T - [[p.b1], [p.b2]] * v
        effort -= [[p.cf1], [p.cf2]] * np.arctan(100 * v) + outer
        effort += lever * np.sin(q[1]) * np.array([v[1] * (2 * v[0] + v[1]), -(v[0] ** 2)])
        effort[0] -= p.g * (p.m1 * p.r1 + p.m2 * p.l1) * np.sin(q[0])
        v = v + step * np.linalg.solve(mass.T, effort.T[..., None])[..., 0].T
        q = q + step * v
    return np.sqrt(np.mean(np.square(errors)))


def test_the_pendulum_beats_its_published_parameters_on_runs_left_out(datasets, tmp_path):
    folder, ours, published = datasets / "double_pendulum", [], []
    for run in ("01", "02", "03", "05"):
        succeed("fit", tmp_path / run, *campaigns(datasets)[f"pendulum-{run}"][0])
        ours.append(summary_of(tmp_path / run)["test"]["after"]["position_rmse"])
        published.append(published_pendulum_error(folder, folder / f"trajectory_{run}.csv"))
    assert np.mean(ours) < ceiling(54) and np.mean(ours) < np.mean(published)


def test_the_go2s_exported_mjcf_scores_the_same_in_plain_mujoco(go2, datasets, tmp_path):
    succeed("export", "-C", go2, "--to", "mjcf", "--output", tmp_path / "go2.xml")
    root, log = ElementTree.parse(tmp_path / "go2.xml").getroot(), dict(np.load(datasets / "go2/iit_2026-04.npz"))
    root.find("worldbody/body").remove(root.find("worldbody/body/freejoint"))
    model = mujoco.MjModel.from_xml_string(ElementTree.tostring(root, encoding="unicode"))
    data, order = mujoco.MjData(model), [model.joint(name).id for name in log["joint_names"]]
    data.qpos[order], times, positions = log["dof_pos"][0], [], []
    for actuator, target in zip(order, log["des_dof_pos"][0]):
        mujoco.mj_initCtrlHistory(
            model, data, actuator, None, np.full(model.actuator_history[actuator, 0], float(target))
        )
    while data.time <= log["time"][-1]:
        times.append(data.time)
        positions.append(data.qpos[order])
        data.ctrl[order] = log["des_dof_pos"][np.searchsorted(log["time"], data.time + model.opt.timestep / 2) - 1]
        mujoco.mj_step(model, data)
    replayed = np.column_stack([np.interp(log["time"], times, column) for column in np.transpose(positions)])
    assert np.sqrt(np.mean((replayed - log["dof_pos"]) ** 2)) == pytest.approx(
        error_on(go2, datasets / "go2/iit_2026-04.npz"), rel=0.03
    )


def test_the_so101(datasets, tmp_path):
    run_example("so101/run.sh", datasets, tmp_path)
    assert error_on(tmp_path, datasets / "so101/random_waypoints") < ceiling(17.8)
    assert error_on(tmp_path, datasets / "so101/figure_eight") < ceiling(20.2)


def test_so101_intervals_hold_the_values_from_other_recordings(datasets, tmp_path):
    halves = (
        ("chirp_sweep", "step_response", "figure_eight"),
        ("prbs_excitation", "friction_gravity", "random_waypoints"),
    )
    options = (
        "--robot",
        datasets / "usd/so101/so101.usda",
        "--mapping",
        REPOSITORY / "examples/so101/mapping.yaml",
        "--identify",
        "stiffness,friction,viscous,armature,delay",
        "analysis.enabled=false",
    )
    for half in halves:
        succeed("fit", tmp_path / half[0], "--train", *(datasets / "so101" / name for name in half), *options)
    one, other = (summary_of(tmp_path / half[0])["parameters"] for half in halves)
    for own, theirs in ((one, other), (other, one)):
        held = [
            entry["low"] <= theirs[family][key]["value"] <= entry["high"]
            for family in own
            for key, entry in own[family].items()
        ]
        assert np.mean(held) >= 0.9


def test_the_so101s_unsigned_torque_and_jaw_velocity_are_reported(datasets, tmp_path):
    mapping = (REPOSITORY / "examples/so101/mapping.yaml").read_text().replace("- null", "- gripper")
    extra = (
        "velocity: {source: state_motor.csv, field: velocities}\neffort: {source: state_motor.csv, field: torques}\n"
    )
    (tmp_path / "all.yaml").write_text(mapping + extra)
    found = {
        each["code"]: each["message"]
        for each in as_json("inspect", datasets / "so101/chirp_sweep", "--mapping", tmp_path / "all.yaml")["findings"]
    }
    assert (
        "effort_unsigned" in found
        and "gripper" in found["velocity_mismatch"]
        and "elbow" not in found["velocity_mismatch"]
    )


def test_the_double_pendulum_and_its_odd_run(datasets, tmp_path):
    folder = datasets / "double_pendulum"
    run_example("double_pendulum/run.sh", datasets, tmp_path / "three")
    assert error_on(tmp_path / "three", folder / "trajectory_02.csv", "--window", 0.5) < ceiling(55)
    runs = [folder / f"trajectory_0{number}.csv" for number in (0, 1, 3, 5)]
    succeed(
        "fit",
        tmp_path / "four",
        "--robot",
        folder / "acrobot.urdf",
        "--mapping",
        REPOSITORY / "examples/double_pendulum/mapping.yaml",
        "--train",
        *runs,
        "--recipe",
        "full_inertial_inair",
    )
    left_out = summary_of(tmp_path / "four")["analysis"]["leave_one_out"]
    assert left_out["trajectory_00"]["others_improve"] > 0.1
    (finding,) = as_json("inspect", runs[0])["findings"]
    assert "pos_meas1" in finding["message"] and "pos_filt1" in finding["message"]


def test_the_fr3_on_gains_that_it_was_not_fitted_on(datasets, tmp_path):
    run_example("fr3/run.sh", datasets, tmp_path)
    summary = summary_of(tmp_path)
    assert summary["test"]["after"]["position_rmse"] < ceiling(9.0)
    assert "identifiable" not in {entry["verdict"] for entry in summary["parameters"]["inertia"].values()}
    unsplit = as_json("inspect", datasets / "fr3/sysid_run1.npz", "--mapping", REPOSITORY / "examples/fr3/mapping.yaml")
    assert any("jumps at 4.00, 8.00, 12.00 s" in each["message"] for each in unsplit["findings"])


def test_the_widowx_is_fitted_from_its_waist_with_its_lag_reported(datasets, tmp_path):
    assert "trails the commands by 0.3" in run_example("widowx/run.sh", datasets, tmp_path).stdout
    summary = summary_of(tmp_path)
    assert list(summary["parameters"]["friction"]) == ["waist"] and summary["held_out"]["after"][
        "position_rmse"
    ] < ceiling(25)


def test_the_reader_only_sets_load(datasets):
    assert as_json("inspect", datasets / "formats/lerobot_v2")["channels"]["position"]["samples"] == 2096
    assert "effort_replayed" in codes(as_json("inspect", datasets / "formats/ros2_mcap/rosbag")["findings"])


def test_the_so101_as_a_hobby_servo_and_its_exported_controller(datasets, tmp_path):
    folder, root = datasets / "so101", tmp_path / "work"
    model, log = folder / "so101_new_calib.xml", folder / "fast_transitions"
    train = [folder / name for name in ("chirp_sweep", "prbs_excitation", "step_response", "friction_gravity")]
    test = [log, folder / "square_pattern", folder / "symmetric_motion"]
    options = ("--mapping", folder / "mapping.yaml", "--recipe", "hobby_servo", "analysis.enabled=false")
    succeed("fit", root, "--robot", model, "--train", *train, "--test", *test, *options)
    summary = summary_of(root)
    assert summary["train"]["after"]["position_rmse"] < 0.0065
    assert summary["test"]["after"]["position_rmse"] < ceiling(4.6)

    succeed("export", "-C", root, "--to", "controller", "--output", tmp_path / "servos.py")
    bare = ElementTree.parse(model)
    for parent in bare.iter():  # its meshes are not published with it
        parent[:] = [each for each in parent if each.tag not in ("geom", "asset")]
    bare.write(tmp_path / "bare.xml")
    channels = load_recording(log, load_mapping(folder / "mapping.yaml"), None)[0].channels
    measured, sent = channels["position"], channels["position_command"]
    replayed = replay_in_plain_mujoco(
        tmp_path / "servos.py", tmp_path / "bare.xml", measured.time, (sent.time, sent.values), measured.values[0]
    )
    assert np.sqrt(np.mean((replayed - measured.values) ** 2)) == pytest.approx(error_on(root, log), abs=3e-4)


def test_the_go2s_friction_varies_with_angle(datasets, tmp_path):
    files = ("--robot", datasets / "go2/go2.xml", "--train", datasets / "go2/iit_2026-04.npz")
    succeed(
        "fit",
        tmp_path,
        *files,
        "--identify",
        "friction,viscous,armature,gain,delay,angle_friction",
        "analysis.enabled=false",
    )
    assert summary_of(tmp_path)["train"]["after"]["position_rmse"] < 0.0026


def test_load_friction_cuts_the_xl330s_error_at_another_gain(datasets, tmp_path):
    run_example("xl330/run.sh", datasets, tmp_path)
    before, after = (
        open_run(tmp_path).scores("gears", stage)["roles"]["test"]["position_rmse"] for stage in ("baseline", "replay")
    )
    assert after < 0.75 * before and after < ceiling(51)

"""Robots that walk, and policies in closed loop, against plain MuJoCo and a real trot."""

import json

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from benchmarks import plain_mujoco as plain
from benchmarks import walking
from sysid_pipeline.telemetry.loading import load_recording
from sysid_pipeline.telemetry.mapping import Mapping
from tests.support import as_json, codes, refused, run_example, succeed, summary_of, sysid

TURNS = Rotation.from_euler("xyz", np.outer(np.linspace(0, 1, 50), [0.1, -0.2, 2.0]))
SPELLINGS = {
    "xyzw": {f"imu_quat_{axis}": column for axis, column in zip("xyzw", TURNS.as_quat().T)},
    "wxyz by name": {f"q{axis}": column for axis, column in zip("wxyz", TURNS.as_quat(scalar_first=True).T)},
    "wxyz by number": {f"base_quat_{n}": column for n, column in enumerate(TURNS.as_quat(scalar_first=True).T)},
    "angles": dict(zip(("roll", "pitch", "yaw"), TURNS.as_euler("xyz").T)),
    "degrees": {f"imu_rpy_{n}": column for n, column in enumerate(TURNS.as_euler("xyz", degrees=True).T)},
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_an_imu_is_found_under_its_usual_names(tmp_path, name):
    time = np.arange(50) / 50
    columns = {"time": time, "position.hip_roll": np.sin(time), "position_command.hip_roll": np.sin(time)}
    columns |= SPELLINGS[name] | {f"gyro_{axis}": time + 1 for axis in "xyz"}
    columns |= {f"imu_acc_{axis}": 0 * time + (axis == "z") for axis in "xyz"}
    np.savetxt(
        tmp_path / "log.csv", np.array(list(columns.values())).T, delimiter=",", header=",".join(columns), comments=""
    )
    channels = load_recording(tmp_path / "log.csv", Mapping(), None)[0].channels
    assert (Rotation.from_quat(channels["base_orientation"].values) * TURNS.inv()).magnitude().max() < 1e-9
    assert channels["base_angular_velocity"].values[0] == pytest.approx([1, 1, 1])
    assert channels["base_acceleration"].values[0] == pytest.approx([0, 0, 9.80665])


CONTROLLER = """
import numpy as np

class Policy:
    period, joints, start = 0.02, ["wrist", "shoulder", "elbow"], [0.0, 0.0, 0.0]

    def __call__(self, state):
        wanted = np.array([0.3, 0.1, 0.2]) * np.sin(3 * state.time)
        return wanted + 1.5 * (wanted - state.position) - 0.02 * state.velocity
"""


def test_an_arms_controller_is_rehearsed_as_a_plain_loop_runs_it(leg, tmp_path):
    (tmp_path / "policy.py").write_text(CONTROLLER)
    result = as_json("rehearse", "-C", leg, "--policy", tmp_path / "policy.py", "--seconds", 3, "--draws", 3)
    exec(CONTROLLER, names := {})
    policy, order, errors = names["Policy"](), [2, 0, 1], []
    model = mujoco.MjModel.from_xml_string(plain.legs_xml(1, friction=0.25, viscous=0.15))
    data = mujoco.MjData(model)
    for _ in range(149):
        data.ctrl[order] = policy(
            walking.SimpleNamespace(time=data.time, position=data.qpos[order], velocity=data.qvel[order])
        )
        mujoco.mj_step(model, data, 10)
        errors.append(data.qpos - data.ctrl)
    true = np.sqrt(np.mean(np.square(errors)))
    assert result["fitted"]["tracking"] == pytest.approx(true, rel=0.01) != result["source"]["tracking"]
    assert result["fitted"]["survived"] == 3 and "speed" not in result["fitted"] and len(result["draws"]) == 3
    assert 0.005 < result["margins"]["delay"] < 0.15 and (leg / "runs/rehearse/rehearsal.html").is_file()
    (tmp_path / "policy.py").write_text(CONTROLLER.replace("state.velocity", "state.speed"))
    assert "AttributeError" in refused("rehearse", "-C", leg, "--policy", tmp_path / "policy.py")


@pytest.mark.real
def test_a_real_trot_is_fitted_on_the_ground_and_a_limp_robot_is_refused(datasets, tmp_path):
    folder = datasets / "go2_trot"
    succeed("fit", tmp_path / "trot", "--robot", folder / "go2.urdf", "--train", folder / "trot.npz")
    summary = summary_of(tmp_path / "trot")
    assert summary["train"]["after"]["position_rmse"] < 0.04
    assert summary["held_out"]["after"]["position_rmse"] <= summary["held_out"]["before"]["position_rmse"]
    assert max(each["value"] for each in summary["parameters"]["friction"].values()) < 3
    assert "engine_fallback" not in codes(summary["findings"])
    for target, name in (("usd", "go2.usda"), ("isaaclab", "isaac.py"), ("mjlab", "lab.py"), ("mjcf", "go2.xml")):
        succeed("export", "-C", tmp_path / "trot", "--to", target, "--output", tmp_path / name)
        assert ("ground_friction" if name.endswith(".py") else "riction") in (tmp_path / name).read_text()
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "go2.xml"))
    assert model.geom_friction[model.geom_priority > 0, 0] == pytest.approx(
        summary["parameters"]["surface"]["plane.friction"]["value"]
    )
    assert sysid("fit", tmp_path / "limp", "--robot", folder / "go2.urdf", "--train", folder / "limp.npz").returncode
    assert codes(summary_of(tmp_path / "limp")["findings"], "error") == {"not_following"}


def speed_of(log):
    return np.linalg.norm(log["speed"][len(log["time"]) // 2 :, :2], axis=1).mean()


@pytest.mark.real
def test_a_walking_log_gives_a_model_on_which_the_policy_does_as_on_the_true_robot(datasets, tmp_path, monkeypatch):
    run_example("go2/walking.sh", datasets, tmp_path)
    hidden, summary = walking.Hidden.drawn(np.random.default_rng(0)), summary_of(tmp_path)
    assert np.mean(walking.held(summary["parameters"], hidden, 0.1)) >= 0.9
    assert np.mean([each["value"] for each in summary["parameters"]["gain"].values()]) == pytest.approx(
        hidden.gain, rel=0.03
    )

    def true_walk(delay):
        policy = walking.PublicPolicy(datasets / "policies/go2", lambda _: (1.0, 0.0, 0.0))
        model = walking.true_robot(datasets / "go2/go2.xml", policy, hidden)
        return walking.walk(model, policy, hidden._replace(delay=hidden.delay + delay), 10.0)

    result = json.loads((tmp_path / "runs/rehearse/rehearsal.json").read_text())
    assert result["fitted"]["speed"] == pytest.approx(speed_of(true_walk(0.0)), rel=0.1)
    assert result["source"]["speed"] != pytest.approx(result["fitted"]["speed"], rel=0.1)
    borne = result["margins"]["delay"]
    falls = next(delay for delay in np.arange(0.024, 0.2, 0.004) if len(true_walk(delay)["time"]) < 500)
    assert falls - 0.004 == pytest.approx(borne, abs=0.01)

    model, policy = (
        walking.on_a_floor(tmp_path / "go2_fitted.xml").compile(),
        walking.PublicPolicy(datasets / "policies/go2", lambda _: (1.0, 0.0, 0.0)),
    )
    data, speeds = walking.standing(model, policy), []
    for _ in range(500):
        data.ctrl[:] = policy(walking.state_of(model, data, policy))
        mujoco.mj_step(model, data, 10)
        speeds.append(np.linalg.norm(data.qvel[:2]))
    assert np.mean(speeds[250:]) == pytest.approx(result["fitted"]["speed"], rel=0.05)

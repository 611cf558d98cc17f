"""`sysid rehearse` with each form of policy, and what it calls a failure."""

import mujoco
import numpy as np
import pytest
import yaml

from benchmarks import plain_mujoco as plain
from sysid_pipeline import InputError, Workspace
from sysid_pipeline.engines.closed_loop import State, Trajectory
from sysid_pipeline.operations.rehearsing.failure import failure
from sysid_pipeline.operations.rehearsing.network import network_policy
from tests.support import REPOSITORY, as_json, succeed
from tests.test_trainers import FRAMEWORKS, in_framework

TORQUES = """
from gains import STIFFNESS

class Policy:
    period, joints, start, returns_torque = 0.004, ["shoulder", "elbow", "wrist"], [0.0, 0.0, 0.0], True

    def __call__(self, state):
        print("a line that is not JSON")
        return STIFFNESS * (0.3 - state.position) - 0.3 * state.velocity
"""
BEYOND = """
class Policy:
    period, joints, start, clip_targets = 0.02, ["shoulder", "elbow", "wrist"], [0.0, 0.0, 0.0], CLIPS

    def __call__(self, state):
        return [0.0, 0.0, 3.0]
"""


def test_a_policy_returns_torques_and_imports_a_file_beside_it(leg, tmp_path):
    (tmp_path / "policy.py").write_text(TORQUES)
    (tmp_path / "gains.py").write_text("STIFFNESS = 12.0")
    result = as_json("rehearse", "-C", leg, "--policy", tmp_path / "policy.py", "--seconds", 0.4, "--draws", 0)
    model = mujoco.MjModel.from_xml_string(
        plain.legs_xml(1, friction=0.25, viscous=0.15).partition("<actuator>")[0] + "</mujoco>"
    )
    data, efforts = mujoco.MjData(model), []
    for _ in range(100):
        data.qfrc_applied = 12 * (0.3 - data.qpos) - 0.3 * data.qvel
        efforts.append(data.qfrc_applied.copy())
        mujoco.mj_step(model, data, 2)
    assert result["fitted"]["effort"] == pytest.approx(np.sqrt(np.mean(np.square(efforts))), rel=0.02)
    assert "tracking" not in result["fitted"] and not list(tmp_path.glob("__pycache__"))


def test_targets_are_clipped_only_if_the_policy_says_so(leg, tmp_path):
    found = {}
    for clips in (False, True):
        (tmp_path / "policy.py").write_text(BEYOND.replace("CLIPS", str(clips)))
        found[clips] = Workspace(leg).rehearse(tmp_path / "policy.py", seconds=1, draws=0)
    assert found[False]["fitted"]["effort"] > 2 * found[True]["fitted"]["effort"]
    assert found[False]["fitted"]["failure"] == "misses its targets" and found[False]["margins"]["delay"] == 0


@pytest.mark.parametrize(
    ("amplitude", "hertz", "offset", "verdict"),
    [
        (0.5, 0.5, 0.05, None),
        (0.02, 10, 0, None),
        (1.0, 1.5, 0, "shakes"),
        (0.1, 8, 0, "shakes"),
        (0, 1, 0.4, "misses its targets"),
    ],
)
def test_failure_does_not_depend_on_how_the_policy_usually_does(amplitude, hertz, offset, verdict):
    time = np.arange(500) * 0.02
    position = amplitude * np.sin(2 * np.pi * hertz * time)[:, None]
    run = Trajectory(time, position, np.roll(position, -1, axis=0) + offset, 0 * position, None, 10.0)
    assert failure(run, run, 10.0, np.array([[-2.0], [2.0]])) == verdict


def test_observations_follow_mjlabs_metadata(tmp_path):
    metadata = {
        "joint_names": "a,b",
        "default_joint_pos": "0.100,0.200",
        "action_scale": "0.500,2.000",
        "observation_names": "joint_pos,joint_vel,actions,command",
        "observation_terms_scale": "1.000,0.100;0.200,1.000,1.000",
        "observation_terms_clip": "-inf;inf,-3.000;3.000,-inf;inf,-inf;inf",
        "observation_terms_history_length": "2.000,0.000,0.000,0.000",
    }
    seen = []

    def ask(method, *given):
        seen.extend(given)
        return {"metadata": metadata, "inputs": 9} if method == "describe" else [[1.0, -1.0]]

    act = network_policy(tmp_path, {"command": [7.0]}, ask, has_base=False, with_gains=True).started()
    assert act(State(0.0, np.array([0.1, 0.3]), np.array([1.0, 5.0]))) == pytest.approx([0.6, -1.8])
    act(State(0.02, np.array([0.5, 0.2]), np.zeros(2)))
    assert seen[0] == pytest.approx([0, 0.1, 0, 0.1, 0.1, 0.6, 0, 0, 7])
    assert seen[1] == pytest.approx([0, 0.1, 0.4, 0, 0, 0, 1, -1, 7])
    with pytest.raises(InputError, match="takes 9 numbers, and its observations come to 11"):
        network_policy(tmp_path, {}, ask, has_base=False, with_gains=True).started()(
            State(0.0, np.zeros(2), np.zeros(2))
        )
    with pytest.raises(InputError, match="unknown observation 'height_scan'"):
        network_policy(tmp_path, {"observations": ["height_scan"]}, ask, has_base=True, with_gains=True)


@pytest.mark.engines
def test_torchscript_runs_in_the_trainers_python_as_its_class_does(leg, tmp_path):
    in_framework("pack_policy.py", "linear", tmp_path / "policy.pt")
    settings = {"joints": ["shoulder", "elbow", "wrist"], "start": [0.0, 0.1, 0.0], "period": 0.02}
    (tmp_path / "policy.yaml").write_text(
        yaml.safe_dump(settings | {"network": "policy.pt", "observations": ["joint_pos"]})
    )
    (tmp_path / "policy.py").write_text(
        f"class Policy:\n    period, joints, start = 0.02, {settings['joints']}, {settings['start']}\n"
        "    def __call__(self, state):\n        return self.start + (0.2 - 0.5 * (state.position - self.start))\n"
    )
    network = Workspace(leg).rehearse(tmp_path / "policy.yaml", seconds=1, draws=0, python=FRAMEWORKS)
    by_hand = Workspace(leg).rehearse(tmp_path / "policy.py", seconds=1, draws=0)
    assert network["fitted"]["tracking"] == pytest.approx(by_hand["fitted"]["tracking"], rel=1e-4)
    with pytest.raises(InputError, match=r"torch.*--python"):
        Workspace(leg).rehearse(tmp_path / "policy.yaml")


@pytest.mark.engines
def test_the_public_go2_policy_as_mjlab_packs_it_needs_no_python(datasets, tmp_path, monkeypatch):
    in_framework("pack_policy.py", datasets / "policies/go2", tmp_path / "policy.onnx")
    options = ("--robot", datasets / "go2/go2.xml", "--train", datasets / "go2/xing_traj_0.npz")
    succeed("fit", tmp_path / "work", *options, "--identify", "friction,viscous,armature,delay")
    rehearse = ("rehearse", "-C", tmp_path / "work", "--seconds", 2, "--draws", 0, "--policy")
    monkeypatch.setenv("POLICY_DIR", str(datasets / "policies/go2"))
    by_hand = as_json(*rehearse, REPOSITORY / "examples/go2/policy.py")["fitted"]
    for python in ((), ("--python", FRAMEWORKS)):
        packed = as_json(*rehearse, tmp_path / "policy.onnx", "--command", "1,0,0", *python)["fitted"]
        assert packed["speed"] == pytest.approx(by_hand["speed"], rel=0.05) and packed["failure"] == by_hand["failure"]

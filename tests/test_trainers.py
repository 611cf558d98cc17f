"""Every effect inside mjlab, and through Isaac Lab's actuator classes."""

import json
import shutil
from dataclasses import replace

import mujoco
import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, robot_from
from benchmarks.real_robots import campaigns
from sysid_pipeline import Workspace
from sysid_pipeline.actuator.registry import EFFECT_OF, VALUES
from sysid_pipeline.assets.exports.bodies import moving_bodies
from sysid_pipeline.assets.exports.python_module import joined
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.assets.usd.generator import generate_usd
from sysid_pipeline.engines.base import whole_rollout
from sysid_pipeline.engines.registry import engine_named
from sysid_pipeline.support.storage import write_json
from tests.support import LEG_JOINTS, REPOSITORY, run, succeed
from tests.test_effects import LEG, examples
from tests.test_torque import BRANCHED

pytestmark = pytest.mark.engines
FRAMEWORKS = REPOSITORY / ".venv" / "frameworks" / "bin" / "python"
# The effects of each joint of three robots.
ROBOTS = {
    "servos": (("target_acceleration", "stiction"), ("target_speed", "dead_band"), ("motor", "target_lag")),
    "gears": (("elasticity", "spring"), ("backlash", "torque_speed"), ("angle_friction", "friction_feedforward")),
    "loaded": (("load_friction",), ("cascade",), ()),
}


def in_framework(script, *arguments):
    if not FRAMEWORKS.is_file():
        pytest.skip("mjlab and Isaac Lab are not installed: run make test-engines")
    done = run(FRAMEWORKS, REPOSITORY / "tests" / "frameworks" / script, *arguments)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def replayed_in_mjlab(root, folder, draws):
    Workspace(root).export("mjlab", folder / "robot.zip")
    shutil.unpack_archive(folder / "robot.zip", folder)
    return in_framework(folder / "replay_robot.py", "--json", "--draws", draws, "--seconds", 4)


@pytest.fixture(scope="module", params=ROBOTS)
def fitted(request, tmp_path_factory):
    """A leg whose model states its effects, under gravity compensation. Its friction and delay are fitted."""
    assert {family for robot in ROBOTS.values() for joint in robot for family in joint} == set(EFFECT_OF)
    folder, effects = tmp_path_factory.mktemp(request.param), {}
    for joint, families in enumerate(ROBOTS[request.param]):
        for name, value in (pair for family in families for pair in examples(family).items()):
            effects.setdefault(name, np.full(3, VALUES[name].neutral))[joint] = value
    feedforward = "gravity" if request.param == "servos" else "none"
    time, commands = plain.multisine(3, np.zeros(3), reach=0.6, highest=3.0)
    commands = (commands + 0.15 * (time % 2 > 1)[:, None]) * np.clip(time - 0.5, 0, 1)[:, None]  # from rest
    plan = {"time": time, "position": 0 * commands, "position_command": commands}
    (experiment,) = dataset_from(robot_from(LEG), plan, feedforward=feedforward).training
    source = experiment.robot.dynamics.with_values(**effects, sticking=1)
    generate_usd(replace(experiment.robot, dynamics=source), folder / "leg.usda")
    motion = whole_rollout(engine_named("mujoco"), experiment, source.with_values(friction=0.3, delay=0.005))
    log = {"time": experiment.chunk.time, "position": motion[:, 0], "position_command": commands}
    for name, seed in (("train", 0), ("test", 1)):
        plain.write_csv(folder / f"{name}.csv", plain.noisy(log, seed, levels={"position": 2e-5}), LEG_JOINTS)
    files = ("--robot", folder / "leg.usda", "--train", folder / "train.csv", "--test", folder / "test.csv")
    succeed(
        "fit", folder / "work", *files, "--identify", "friction,delay", f"robot.controller.feedforward={feedforward}"
    )
    return folder / "work", experiment


def test_mjlab_replays_every_effect_as_the_fit_does(fitted, tmp_path):
    (row,) = replayed_in_mjlab(fitted[0], tmp_path, 3)
    assert row["export"] == pytest.approx(row["fit"], abs=1e-4) and len(set(row["draws"])) == 3


def test_isaac_labs_actuator_gives_the_fitted_motion_in_mujoco(fitted, tmp_path):
    root, experiment = fitted
    lost = Workspace(root).export("isaaclab", tmp_path / "lab.py")["not_represented"]
    (tmp_path / "leg.xml").write_text(LEG)
    np.savez(
        tmp_path / "case.npz", start=np.zeros(3), targets=experiment.commands.position[experiment.commands.history :]
    )
    first, second = np.array(
        in_framework("in_isaac_lab.py", *(tmp_path / name for name in ("lab.py", "leg.xml", "case.npz")))["episodes"]
    )
    wanted = whole_rollout(engine_named("mujoco"), experiment, load_robot(Workspace(root).asset).dynamics)[:, 0]
    sampled = np.einsum(
        "sk,skn->sn", experiment.sample_weights[:, 0], first[experiment.sample_steps[:, None] + np.arange(3)]
    )
    error = np.sqrt(np.mean((sampled - wanted) ** 2))
    assert error < 1e-4 and np.array_equal(first, second)
    assert any("load friction" in phrase for phrase in lost) == ("loaded" in str(root))


@pytest.mark.parametrize("name", ["go2-xing", "so101"])
def test_mjlab_replays_real_test_logs_as_the_fit_does_and_its_draws_nearly(datasets, tmp_path, name):
    succeed("fit", tmp_path / "work", *campaigns(datasets)[name][0])
    for row in replayed_in_mjlab(tmp_path / "work", tmp_path, 16):
        assert row["export"] == pytest.approx(row["fit"], rel=0.1) and np.median(row["draws"]) < 1.5 * row["fit"]


def test_mjlab_replays_a_real_trot_on_the_ground_with_the_drawn_friction(datasets, tmp_path):
    succeed(
        "fit", tmp_path / "work", "--robot", datasets / "go2_trot/go2.urdf", "--train", datasets / "go2_trot/trot.npz"
    )
    (row,) = replayed_in_mjlab(tmp_path / "work", tmp_path, 8)
    assert row["export"] == pytest.approx(row["fit"], rel=0.1) and np.median(row["draws"]) < 1.5 * row["fit"]


def test_the_links_weight_in_torch_is_mujocos_for_a_tree_with_sliding_and_held_joints(tmp_path):
    robot, moving = robot_from(BRANCHED), [0, 1, 3, 4]
    poses, model, expected = np.random.default_rng(0).normal(size=(6, 5)), mujoco.MjModel.from_xml_string(BRANCHED), []
    poses[:, 2] = 0.7
    for pose in poses:
        data = mujoco.MjData(model)
        data.qpos = pose
        mujoco.mj_forward(model, data)
        expected.append(data.qfrc_bias[moving])
    bodies = [body[:-1] for body in moving_bodies(robot, robot.dynamics, moving, poses[0])]
    write_json(tmp_path / "case.json", {"bodies": bodies, "gravity": robot.gravity, "poses": poses[:, moving]})
    (tmp_path / "module.py").write_text("\n".join(joined(("torch_arrays", "drives", "robots"))))
    assert in_framework("weight.py", tmp_path / "module.py", tmp_path / "case.json") == pytest.approx(
        np.array(expected), abs=1e-4
    )

"""Cartesian impedance, a user's own law, a cascade, and MuJoCo's own servos, against plain MuJoCo loops."""

import runpy
import shutil
from dataclasses import replace

import mujoco
import numpy as np
import pandas as pd
import pytest

from benchmarks import plain_machines as machines
from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, problem_from, robot_from
from benchmarks.plain_machines import ARM, ARM_JOINTS, ARM_REST, IMPEDANCE
from sysid_pipeline.api import Workspace
from sysid_pipeline.engines.base import whole_rollout
from sysid_pipeline.engines.registry import ENGINES, engine_named
from sysid_pipeline.model.recording import POSE_COLUMNS
from sysid_pipeline.support.errors import InputError
from tests.support import as_json, codes, refused, succeed, summary_of
from tests.test_portability import assert_same_in_numpy

CLASS = f"""
import numpy as np

class Controller:
    joints, link = {ARM_JOINTS[::-1]}, "tool"
    values = {{"stiffness": {IMPEDANCE["stiffness"]}, "brake": 0.5}}

    def __call__(self, state, values):
        speed = np.einsum("bij,bj->bi", state.jacobian, state.velocity)
        wrench = values["stiffness"] * state.pose_error - speed * {IMPEDANCE["damping"]}
        spring = ({IMPEDANCE["rest"][::-1]} - state.position) * {IMPEDANCE["joint_stiffness"][::-1]}
        return np.einsum("bi,bij->bj", wrench, state.jacobian) + spring - values["brake"] * state.velocity
"""
POLICY = f"""
import numpy as np

class Policy:
    period, joints, start, returns_pose = 0.02, {ARM_JOINTS}, {ARM_REST.tolist()}, RETURNS_POSE

    def __call__(self, state):
        if not self.returns_pose:
            return np.add(self.start, [0.1 * np.sin(3 * state.time), 0, 0, 0, 0])
        self.first = getattr(self, "first", state.pose)
        return self.first + [0, 0.05 * np.sin(3 * state.time), 0, 0, 0, 0, 0]
"""


@pytest.fixture(scope="module")
def pose_log():
    return machines.impedance_log(5, on_poses=True)


def error_from_rest(dataset, engine):
    (experiment,) = dataset.training
    experiment.restarts.position[:], experiment.restarts.velocity[:] = experiment.chunk.data.position.values[0], 0.0
    replayed = whole_rollout(engine_named(engine), experiment, dataset.robot.dynamics)[:, 0]
    return np.abs(replayed - experiment.measured_position).max()


def with_class(log, folder, text=CLASS):
    (folder / "law.py").write_text(text)
    return dataset_from(robot_from(ARM), log, file=str(folder / "law.py"), feedforward="gravity")


def first(log, rows=60):
    return {name: values[:rows] for name, values in log.items()}


@pytest.mark.parametrize("engine", ENGINES)
def test_impedance_is_that_of_a_plain_mujoco_loop(engine, pose_log, tmp_path):
    for log in (pose_log, machines.impedance_log(1.5, on_poses=False)):
        assert error_from_rest(dataset_from(robot_from(ARM), log, cartesian=IMPEDANCE), engine) < 1e-6
    assert error_from_rest(with_class(pose_log, tmp_path), engine) < 1e-6


@pytest.mark.parametrize("by_class", [False, True])
def test_the_laws_run_without_compiled_code(by_class, pose_log, tmp_path, monkeypatch):
    built_in = dataset_from(robot_from(ARM), first(pose_log), cartesian=IMPEDANCE)
    assert_same_in_numpy(with_class(first(pose_log), tmp_path) if by_class else built_in, monkeypatch)


def test_a_class_and_the_built_in_law_have_the_same_derivatives(pose_log, tmp_path):
    log = first(pose_log, 150)
    built_in = dataset_from(robot_from(ARM), log, cartesian=IMPEDANCE | {"stiffness": None})
    exact, stepped = (
        problem_from(dataset, {"controller": {"prior": "none"}}) for dataset in (built_in, with_class(log, tmp_path))
    )
    assert exact.names[0] == "controller.stiffness.x" and stepped.names[-2:] == [
        "controller.stiffness.5",
        "controller.brake",
    ]
    values = 1.1 * stepped.initial
    wanted = exact.jacobian(values[:6])
    found = stepped.jacobian(np.append(values[:6], 0.5))[:, :6]
    assert np.linalg.norm(found - wanted) < 1e-3 * np.linalg.norm(wanted)


def test_a_class_is_called_at_its_period_and_made_anew_at_each_restart(pose_log, tmp_path):
    counting = f"""
calls = []
class Controller:
    joints, period = {ARM_JOINTS}, 0.01
    def __call__(self, state, values):
        self.count = getattr(self, "count", 0) + 1
        calls.append((state.time, self.count, len(state.position)))
        return 0 * state.position
"""
    dataset = with_class(first(pose_log), tmp_path, counting)
    (experiment,) = replace(dataset, simulation=dataset.simulation.model_copy(update={"window": 0.3})).training
    list(engine_named("featherstone").rollout(experiment, dataset.robot.dynamics.batch(11)))
    time, count, batch = np.transpose(
        experiment.law.stepped(dataset.robot.dynamics.batch()).start().args[0].__call__.__globals__["calls"]
    )
    assert np.diff(time) == pytest.approx(0.01) and count.max() == 30 and set(batch) == {11}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("class Controller", "class Other", "has no attribute 'Controller'"),
        ("return np.einsum", "return 1 / 0 * np.einsum", "ZeroDivisionError"),
        ("* state.velocity\n", "* state.velocity[:, :1, None]\n", "it returned the shape"),
        ('"tool"', '"tol"', "tool"),
        ("'twist'", "'twost'", "twist"),
    ],
)
def test_a_faulty_class_is_named(old, new, cause, pose_log, tmp_path):
    with pytest.raises(InputError, match=cause) as raised:
        error_from_rest(with_class(first(pose_log), tmp_path, CLASS.replace(old, new)), "featherstone")
    assert "law.py" in str(raised.value)


def write_log(path, log):
    noisy = plain.noisy(log, levels={"position": 2e-5, "velocity": 2e-3})
    table = pd.read_csv(
        plain.write_csv(path, {name: noisy[name] for name in ("time", "position", "velocity")}, ARM_JOINTS)
    )
    table[[f"pose_command.{name}" for name in POSE_COLUMNS]] = log["pose_command"]
    table.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def fitted(tmp_path_factory, pose_log):
    folder = tmp_path_factory.mktemp("impedance")
    (folder / "arm.xml").write_text(ARM.replace('frictionloss=".3" damping=".2" armature=".05"', 'armature=".03"'))
    succeed("fit", folder / "work", "--robot", folder / "arm.xml", "--train", write_log(folder / "log.csv", pose_log))
    return folder


def test_pose_targets_choose_the_law_and_its_link_and_the_intervals_hold_its_gains(fitted):
    summary = summary_of(fitted / "work")
    found = summary["parameters"]
    assert summary["accepted"] and summary["held_out"]["after"]["position_rmse"] < 3e-4
    truths = [*zip(found["controller"].values(), IMPEDANCE["stiffness"] + IMPEDANCE["damping"])]
    for family, true in (("friction", 0.3), ("viscous", 0.2), ("armature", 0.05)):
        truths += [(entry, true) for entry in found[family].values()]
    assert all(entry["low"] <= true <= entry["high"] for entry, true in truths)
    assert found["controller"]["stiffness.x"]["unit"] == "N/m"


def test_exports_keep_the_law_or_name_it(fitted, pose_log, tmp_path):
    workspace = Workspace(fitted / "work")
    for target, name in (
        ("mjcf", "out.xml"),
        ("usd", "out.usda"),
        ("urdf", "out.urdf"),
        ("isaaclab", "a.py"),
        ("mjlab", "b.py"),
    ):
        exported = workspace.export(target, tmp_path / name)
        assert exported["accepted"] and any("Cartesian impedance" in line for line in exported["not_represented"])
    assert workspace.export("controller", tmp_path / "drive.py")["not_represented"] == []
    model = mujoco.MjModel.from_xml_path(str(fitted / "arm.xml"))
    data, drive, rows = mujoco.MjData(model), runpy.run_path(str(tmp_path / "drive.py"))["Controller"](model), []
    data.qpos[:] = ARM_REST
    drive.reset(data)
    for pose in pose_log["pose_command"][:150]:
        rows.append(drive.read(data))
        for _ in range(10):
            drive.apply(data, pose=pose)
            mujoco.mj_step(model, data)
    assert np.abs(rows - pose_log["position"][:150]).max() < 1e-3


@pytest.mark.parametrize("returns_pose", [False, True])
def test_a_policy_is_rehearsed_through_the_law(fitted, returns_pose, tmp_path):
    (tmp_path / "policy.py").write_text(POLICY.replace("RETURNS_POSE", str(returns_pose)))
    root = shutil.copytree(fitted / "work", tmp_path / "work")
    found = as_json("rehearse", "-C", root, "--policy", tmp_path / "policy.py", "--seconds", 0.6, "--draws", 0)
    assert found["fitted"]["survived"] == pytest.approx(0.6) and 1e-3 < found["fitted"]["tracking"] < 0.05


def test_a_designed_motion_comes_as_poses_and_more_friction_is_seen(fitted, tmp_path):
    succeed("excite", "-C", fitted / "work", "--duration", 4, "--kind", "random", "--output", tmp_path / "motion")
    assert list(pd.read_csv(tmp_path / "motion/poses.csv"))[1:] == [f"pose_command.{name}" for name in POSE_COLUMNS]
    worn = machines.impedance_log(3, on_poses=True, xml=ARM.replace('"bend"', '"bend" frictionloss=".6"'), seed=1)
    change = Workspace(fitted / "work").drift(write_log(tmp_path / "worn.csv", worn))["changes"][0]
    assert (change["family"], change["key"]) == ("friction", "bend") and change["after"] == pytest.approx(0.6, rel=0.1)


def test_targets_of_a_frame_that_the_model_lacks_are_named_with_an_edit(pose_log, tmp_path):
    (tmp_path / "arm.xml").write_text(ARM.replace('<body name="tool" pos=".1 0 .02" euler=".3 0 .5"/>', ""))
    root, log = tmp_path / "work", write_log(tmp_path / "log.csv", pose_log)
    assert "another frame" in refused("fit", root, "--robot", tmp_path / "arm.xml", "--train", log)
    assert codes(summary_of(root)["findings"], "error") == {"other_tool_frame"}
    succeed("fix", "-C", root)
    succeed("run", "-C", root, "--until", "check")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_cascade_is_that_of_a_plain_loop_and_resumes_in_mid_log(engine):
    xml = plain.legs_xml(1, friction=0.2, viscous=0.1, armature=0.02)
    robot, model, sums = robot_from(xml), mujoco.MjModel.from_xml_string(xml), np.zeros(3)
    (time, targets), stiffness, damping = (
        plain.multisine(4, np.zeros(3), reach=0.6),
        robot.dynamics.stiffness,
        robot.dynamics.damping,
    )
    model.actuator_gainprm[:] = model.actuator_biasprm[:] = 0

    def law(_, data, row):
        error = np.clip(stiffness / damping * (targets[row] - data.qpos), -2, 2) - data.qvel
        sums[:] = np.clip(sums + 0.002 * 5 * damping * error, -1, 1)
        return damping * error + sums

    log = machines.run(model, time, robot.joint_names, law) | {"position_command": targets}
    truth = robot.dynamics.with_values(cascade_rate=5, cascade_limit=1, cascade_speed=2)
    whole = dataset_from(robot, log, explicit=["*"]).with_dynamics(truth)
    late = replace(whole, chunks=[whole.chunks[0].between(2.0, 4.0, "late")])
    for (experiment,), settled, most in ((whole.training, 100, 1e-4), (late.training, 0, 3e-3)):
        error = whole_rollout(engine_named(engine), experiment, truth)[:, 0] - experiment.measured_position
        assert np.abs(error[settled:]).max() < most


NATIVE = {
    "pid": '<pid joint="{}" kp="20" kv="1" ki="30" imax=".01" slewmax="1.5" input="pos" forcerange="-3 3"/>',
    "dcmotor": '<dcmotor joint="{}" motorconst=".5 .5" resistance="2" input="pos" controller="20 10 .5 0 0 4"/>',
}


@pytest.mark.parametrize("kind", NATIVE)
def test_mujocos_own_servos_are_read_as_effects(kind):
    xml, joints = plain.legs_xml(1, armature=0.05).replace("0.002", "0.0005"), ["shoulder", "elbow", "wrist"]
    xml = xml[: xml.index("<actuator>")] + f"<actuator>{''.join(map(NATIVE[kind].format, joints))}</actuator></mujoco>"
    dataset = dataset_from(robot_from(xml), machines.servo_log(xml, joints, 2, reach=0.8))
    assert error_from_rest(dataset, "featherstone") < 1e-3
    plain_pd = replace(dataset.asset.dynamics, effects={}, integral=np.zeros(3))
    assert error_from_rest(dataset.with_dynamics(plain_pd), "featherstone") > 0.02


def test_what_is_left_of_a_dc_motor_is_named():
    motor = NATIVE["dcmotor"].format("elbow").replace("/>", ' cogging=".1 6 0" inductance=".01 0"/>')
    xml = plain.legs_xml(1)
    (finding,) = robot_from(xml[: xml.index("<actuator>")] + f"<actuator>{motor}</actuator></mujoco>").findings
    assert "the inductance of the motor on elbow" in finding.cause and "the cogging" in finding.cause


@pytest.mark.real
@pytest.mark.parametrize("gains_given", [True, False])
def test_the_pandas_true_values(awkward_logs, tmp_path, gains_given):
    folder, truth = awkward_logs / "machines", machines.PANDA_TRUTH
    workspace = Workspace.create(tmp_path, robot=folder / "panda.xml", train=[folder / "cartesian.csv"])
    workspace.run(machines.PANDA_GAINS if gains_given else [])
    found = workspace.summary()["parameters"]
    assert workspace.summary()["accepted"] and set(found) - {"controller"} == set(truth)
    for family, values in truth.items():
        for entry, true in zip(found[family].values(), values, strict=True):
            assert entry["low"] <= true <= entry["high"]
            assert not gains_given or entry["value"] == pytest.approx(true, rel=0.05)


def test_a_class_that_the_command_line_names_is_tracked(pose_log, tmp_path):
    (tmp_path / "arm.xml").write_text(ARM)
    (tmp_path / "law.py").write_text(CLASS)
    files = ("--robot", "arm.xml", "--train", write_log(tmp_path / "log.csv", first(pose_log, 150)))
    succeed(
        "init", "work", *files, "robot.controller.file=law.py", "robot.controller.feedforward=gravity", cwd=tmp_path
    )
    assert "7 of its values are fitted" in " ".join(
        succeed("run", "-C", tmp_path / "work", "--until", "check").stderr.split()
    )
    assert "law.py" in (tmp_path / "work/runs/source/asset/robot.usda").read_text()

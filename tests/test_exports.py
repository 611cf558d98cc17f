"""Exports as the other tools read them."""

import json
import runpy
import shutil

import mujoco
import numpy as np
import pytest
from pxr import Usd, UsdPhysics

import sysid_pipeline
from benchmarks import plain_mujoco as plain
from sysid_pipeline import Workspace
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.support.errors import InputError
from tests.support import edit, refused, succeed
from tests.test_delivery import export
from tests.test_trainers import in_framework

JOINTS = ["1", "arm/wrist-roll"]
# A spring, a wrist too light for an explicit drive, a keyframe, and names that no prim can have.
ARM = """<mujoco model="arm"><compiler angle="radian"/><option integrator="implicitfast"/>
<default><joint frictionloss="0"/></default><worldbody><body name="base"><geom size="0.1" contype="0"/>
<body name="upper"><joint name="1" axis="0 1 0" stiffness="9" springref="0.2"/>
<inertial pos="0 0 -0.25" mass="1.5" diaginertia="0.02 0.02 0.01"/>
<body name="fore" pos="0 0 -0.3"><joint name="arm/wrist-roll"/>
<inertial pos="0 0 -0.1" mass="0.8" diaginertia="0.01 0.01 0.002"/></body></body></body></worldbody>
<actuator><position joint="1" kp="50" kv="3"/><position joint="arm/wrist-roll" kp="50" kv="4"/></actuator>
<keyframe><key qpos="0 0" ctrl="0 0"/></keyframe></mujoco>"""


@pytest.fixture(scope="module")
def arm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arm")
    (folder / "arm.xml").write_text(ARM)
    truth = mujoco.MjModel.from_xml_string(ARM.replace('frictionloss="0"', 'frictionloss="0.3"'))
    data, (time, commands), positions = mujoco.MjData(truth), plain.multisine(6, np.zeros(2)), []
    for late in np.vstack([commands[:1], commands[:-1]]):
        positions.append(data.qpos.copy())
        data.ctrl = late
        mujoco.mj_step(truth, data, 5)
    plain.write_csv(
        folder / "log.csv", {"time": time, "position": np.array(positions), "position_command": commands}, JOINTS
    )
    options = ("--robot", folder / "arm.xml", "--train", folder / "log.csv", "--identify", "friction,delay,mass")
    succeed("fit", folder / "work", *options)
    return folder / "work"


@pytest.mark.parametrize(("target", "name"), [("mjcf", "out.xml"), ("usd", "out.usda")])
def test_another_step_and_other_gains_are_written_and_the_replay_is_checked(arm, tmp_path, target, name):
    (gains := tmp_path / "gains.yaml").write_text("stiffness: {'1': 20}\ndamping: 0.5\n")
    outcome = export(arm, target, tmp_path / name, "--timestep", 0.005, "--gains", gains)
    robot = load_robot(tmp_path / name)
    assert robot.timestep == 0.005 and outcome["held_out"]["export"]["position_rmse"] < 1e-3
    assert np.allclose(robot.dynamics.stiffness, [20, 50]) and np.allclose(robot.dynamics.damping, 0.5)
    assert not robot.findings and robot.joints[0].spring_rest == pytest.approx(0.2)
    assert any("spring of 1" in line for line in outcome["not_represented"]) == (target == "usd")
    gains.write_text("'1': {kp: 1e7, kd: 0}\n")
    assert "too stiff" in export(arm, target, tmp_path / name, "--gains", gains, status=3)["reasons"][0]
    gains.write_text("stiffness: {elbow: 3}\n")
    assert "unknown joint 'elbow'" in refused(
        "export", "-C", arm, "--to", target, "--output", tmp_path / name, "--gains", gains
    )


@pytest.mark.parametrize("name", ["mjcf.xml", "urdf.urdf", "mjlab.py", "controller.py", "ranges.json", "runspec.json"])
def test_every_export_can_be_audited_and_an_edit_shows(arm, tmp_path, name):
    outcome = Workspace(arm).export(name.partition(".")[0], file := tmp_path / name)
    assert outcome["accepted"] == (name != "urdf.urdf")  # which has neither the spring nor the delay
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    audit = Workspace(arm).audit(file)
    assert audit["verified"] == outcome["accepted"] and audit["values"]["friction.1"]["phase"] == "fit"
    edit(file, "0", "1")
    assert Workspace(arm).audit(file)["problems"] == [*audit["problems"], "edited since it was exported"]


def test_a_runspec_keeps_isaac_sims_rules_and_comes_back(arm, tmp_path):
    export(arm, "runspec", tmp_path / "spec.json")
    spec, columns = (json.loads((tmp_path / name).read_text()) for name in ("spec.json", "spec.columns.json"))
    selected = spec["parameters"]["selected"]
    assert [each["link_index"] for each in selected if each["param_type"] == "link_mass"] == [1, 2]
    assert [each["dof_index"] for each in selected if each["param_type"] == "joint_friction"] == [0, 1]
    assert all(each["min"] <= each["initial"] <= each["max"] and each["min"] < each["max"] for each in selected)
    assert spec["parameters"]["space"]["include_per_link_mass"] and spec["parameters"]["space"]["include_command_delay"]
    assert columns["joint_names"] == ["_1", "arm_wrist_roll"] and spec["residuals"]["velocity_weight"] == 0
    back = Workspace.from_runspec(tmp_path / "spec.json", tmp_path / "back")[0].config.phases["fit"].parameters
    assert list(back["mass"].links) == ["upper", "fore"] and list(back["friction"].joints) == JOINTS


@pytest.mark.installation
def test_the_awkward_arm_exports_and_its_runspec_names_the_right_link(awkward_logs, tmp_path):
    folder = shutil.copytree(awkward_logs / "exports", tmp_path / "exports", copy_function=shutil.copyfile)
    folder.chmod(0o755)
    options = ("--robot", folder / "spring_names.xml", "--train", folder / "spring_names.csv")
    succeed("fit", tmp_path / "work", *options, "--identify", "friction,delay")
    assert "spring of 1" in " ".join(export(tmp_path / "work", "usd", folder / "sn.usda")["not_represented"])
    export(tmp_path / "work", "isaaclab", tmp_path / "lab.py")
    assert "'arm_wrist_roll'" in (tmp_path / "lab.py").read_text()
    imported = Workspace.from_runspec(folder / "runspec_link_index.json", tmp_path / "back")[0]
    phase = imported.config.phases["fit"]
    assert list(phase.parameters["mass"].links) == ["upper"]
    assert phase.residuals.weights == {"position": 1, "velocity": 1, "effort": 0}
    assert "mass.upper" in imported.run(until="check")["parameters"]


def test_no_output_replaces_an_input_or_a_workspaces_file(arm):
    robot, log = arm.parent / "arm.xml", arm.parent / "log.csv"
    files = [robot, log, *(arm / name for name in ("conf/config.yaml", "params.yaml", "dvc.yaml", "runs/summary.json"))]
    before = [file.read_bytes() for file in files]
    for file in files:
        with pytest.raises(InputError, match="would change the source"):
            Workspace(arm).export("ranges", file)
        with pytest.raises(InputError, match="would change the source"):
            sysid_pipeline.convert(log, file, robot=robot)
        with pytest.raises(InputError, match="would change the source"):
            sysid_pipeline.inspect(log, robot=robot, preview=file)
    assert [file.read_bytes() for file in files] == before


def test_no_export_replaces_the_original_of_a_copied_robot(fitted_leg, leg_files):
    assert "would change the source" in refused("export", "-C", fitted_leg, "--to", "mjcf", "--output", leg_files.robot)


def test_a_delayed_mjcf_starts_at_rest_after_one_call(arm, tmp_path):
    assert "start_at_rest" in " ".join(export(arm, "mjcf", tmp_path / "arm.zip")["not_represented"])
    shutil.unpack_archive(tmp_path / "arm.zip", tmp_path)
    model, moved = mujoco.MjModel.from_xml_path(str(tmp_path / "arm.xml")), []
    for start in (
        lambda *_: None,
        sysid_pipeline.start_at_rest,
        runpy.run_path(str(tmp_path / "start_at_rest.py"))["start_at_rest"],
    ):
        data = mujoco.MjData(model)
        data.qpos[1] = data.ctrl[1] = 1.0
        start(model, data)
        mujoco.mj_step(model, data, 10)
        moved.append(abs(data.qpos[1] - 1))
    assert moved[0] > 0.03 and max(moved[1:]) < 1e-4


@pytest.mark.engines
def test_in_an_mjlab_task_a_reset_is_at_rest_and_each_environment_has_its_own_robot(arm, tmp_path):
    export(arm, "mjlab", tmp_path / "lab.py")
    export(arm, "mjcf", tmp_path / "arm.xml")
    for model in (arm.parent / "arm.xml", tmp_path / "arm.xml"):
        outcome = in_framework("in_mjlab.py", tmp_path / "lab.py", model)
        assert outcome["actuators"] == 2 and outcome["gains"] == [50, 50]
        assert outcome["kick"] < 1e-5 and outcome["first_step"] < 0.01 < 0.1 < outcome["moved"]
        assert outcome["between_episodes"] < 1e-5 and outcome["from_others_resets"] < 1e-6
        assert outcome["robots"] == outcome["masses"] == 4


@pytest.mark.engines
def test_isaac_labs_module_names_the_prims_and_draws_the_samples(arm, tmp_path):
    export(arm, "isaaclab", tmp_path / "lab.zip")
    export(arm, "ranges", tmp_path / "ranges.json")
    shutil.unpack_archive(tmp_path / "lab.zip", tmp_path)
    np.savez(tmp_path / "case.npz", start=np.zeros(2), targets=np.zeros((2, 2)))
    outcome = in_framework("in_isaac_lab.py", tmp_path / "lab.py", arm.parent / "arm.xml", tmp_path / "case.npz")
    stage = Usd.Stage.Open(str(tmp_path / "lab.usda"))
    assert set(outcome["joints"]) <= {prim.GetName() for prim in stage.Traverse() if prim.IsA(UsdPhysics.Joint)}
    samples = json.loads((tmp_path / "ranges.json").read_text())["samples"]
    masses = np.array(samples["values"])[:, [samples["names"].index(f"mass.{link}") for link in ("upper", "fore")]]
    assert np.abs(masses - [outcome["masses"]["upper"], outcome["masses"]["fore"]]).max(axis=1).min() < 1e-6
    compile((tmp_path / "replay_lab.py").read_text(), "replay_lab.py", "exec")

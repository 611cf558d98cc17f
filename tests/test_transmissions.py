"""Motors that turn several joints, through a matrix or through rods, against plain MuJoCo."""

import re
import runpy
from dataclasses import replace

import mujoco
import numpy as np
import pytest
from pxr import Usd

from benchmarks import plain_machines as machines
from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, recording_from, robot_from
from benchmarks.plain_machines import ANKLE_MOTORS, ankle_xml
from sysid_pipeline.actuator.transmissions.settings import TransmissionConfig, with_transmissions
from sysid_pipeline.api import Workspace
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.assets.usd.generator import generate_usd
from sysid_pipeline.engines.base import whole_rollout
from sysid_pipeline.engines.registry import ENGINES, engine_named
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.settings import SimulationSettings
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.support.errors import InputError
from tests.support import LEG_JOINTS, as_json, codes, refused, replay_in_plain_mujoco, succeed, summary_of, sysid
from tests.test_controllers import error_from_rest
from tests.test_portability import assert_same_in_numpy

BARE = plain.legs_xml(1, friction=0.0, viscous=0.0, armature=0.0)
MATRICES = {"differential": [[1, 0, 0], [0, 1, 1], [0, 1, -1]], "parallelogram": [[1, 0, 0], [1, 1, 0], [0, 0, 1]]}
TRUTH = {"friction": 0.25, "viscous": 0.12, "armature": 0.02}


def geared_xml(matrix, *, pd_on_motors):
    """The leg with every motor as a tendon."""
    tendons = "".join(
        f'<fixed name="m_{name}" frictionloss=".25" damping=".12" armature=".02">'
        + "".join(f'<joint joint="{joint}" coef="{share}"/>' for joint, share in zip(LEG_JOINTS, row) if share)
        + "</fixed>"
        for name, row in zip(LEG_JOINTS, matrix)
    )
    bodies, actuators = BARE.split("<actuator>")
    return f"{bodies}<tendon>{tendons}</tendon><actuator>" + (
        actuators.replace('joint="', 'tendon="m_') if pd_on_motors else actuators
    )


def geared_log(name, seconds, *, pd_on_motors):
    """With the joints' angles and commands."""
    xml = geared_xml(MATRICES[name], pd_on_motors=pd_on_motors)
    log = machines.servo_log(xml, LEG_JOINTS, seconds, reach=0.6)
    if pd_on_motors:
        log["position_command"] = log["position_command"] @ np.linalg.inv(MATRICES[name]).T
    return xml, log


def on_joints(robot, log, joints, **settings):
    chunk = Chunk("all", "train", recording_from(log, joints))
    return Dataset(robot, [chunk], Controller(), SimulationSettings(**settings))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("pd_on_motors", [False, True])
def test_friction_and_armature_on_tendons_are_plain_mujocos(engine, pd_on_motors):
    xml, log = geared_log("differential", 2, pd_on_motors=pd_on_motors)
    robot = robot_from(xml)
    assert not robot.couplings and robot.dynamics.friction == pytest.approx(0.25)
    assert error_from_rest(dataset_from(robot, log), engine) < 1e-6


def test_effects_act_at_geared_motors_in_every_engine(monkeypatch):
    xml, log = geared_log("differential", 0.6, pd_on_motors=True)
    dataset = dataset_from(robot_from(xml), log | {"effort": log["velocity"]}, meaning="link", feedforward="gravity")
    effects = {"load_external": 0.2, "stiction_excess": 0.1, "spring_rate": 1.0}
    fast, reference = (
        whole_rollout(engine_named(name), dataset.training[0], dataset.robot.dynamics.with_values(**effects))
        for name in ENGINES
    )
    assert fast == pytest.approx(reference, abs=1e-5)
    assert_same_in_numpy(dataset, monkeypatch, **effects)
    with pytest.raises(InputError, match="backlash or elasticity on the geared motor"):
        dataset.with_dynamics(dataset.robot.dynamics.with_values(backlash=0.01)).engine("mujoco")


@pytest.mark.parametrize(("engine", "most"), [("mujoco", 1e-6), ("featherstone", 1e-4)])
def test_light_rods_agree_with_mujocos_closed_loop(engine, most):
    log = machines.servo_log(ankle_xml(), [*ANKLE_MOTORS, "pitch", "roll"], 3)
    log["position_command"] = np.pad(log["position_command"], ((0, 0), (0, 2)), constant_values=np.nan)
    dataset = on_joints(robot_from(ankle_xml()), log, [*ANKLE_MOTORS, "pitch", "roll"])
    assert dataset.engine()[0].name == "featherstone" and error_from_rest(dataset, engine) < most


@pytest.mark.parametrize("engine", ENGINES)
def test_every_restart_closes_the_loop(engine, monkeypatch):
    dataset = on_joints(
        robot_from(ankle_xml(0.05)), machines.servo_log(ankle_xml(0.05), ANKLE_MOTORS, 3), ANKLE_MOTORS, window=0.2
    )
    (experiment,) = dataset.training
    error = whole_rollout(engine_named(engine), experiment, dataset.robot.dynamics)[:, 0] - experiment.measured_position
    assert np.sqrt(np.nanmean(error**2)) < 1e-4 and np.abs(experiment.restarts.position[:, 3:]).max() > 0.1
    if engine == "mujoco":
        assert_same_in_numpy(replace(dataset, chunks=[dataset.chunks[0].between(1.0, 1.5, "late")]), monkeypatch)


FOUR_BAR = """<mujoco><option integrator="implicitfast"/><default><geom type="capsule" size=".01" contype="0"/>
<joint axis="0 1 0" damping=".01"/></default><worldbody>
<body name="crank"><joint name="motor" frictionloss=".1" armature=".01"/><geom fromto="0 0 0 0 0 -.1"/>
<body name="coupler" pos="0 0 -.1"><joint name="pin"/><geom fromto="0 0 0 .2 0 -.05"/></body></body>
<body name="rocker" pos=".2 0 0"><joint name="pivot"/><geom fromto="0 0 0 0 0 -.15"/></body></worldbody>
<equality><connect body1="coupler" body2="rocker" anchor=".2 0 -.05" solref=".005 1"/></equality>
<actuator><position joint="motor" kp="10" kv=".3"/></actuator></mujoco>"""


@pytest.mark.parametrize("engine", ENGINES)
def test_a_planar_loop_needs_no_approximation(engine):
    dataset = on_joints(robot_from(FOUR_BAR), machines.servo_log(FOUR_BAR, ["motor"], 2, reach=0.6), ["motor"])
    (experiment,) = dataset.training
    experiment.restarts.position[:] = experiment.restarts.velocity[:] = 0
    error = whole_rollout(engine_named(engine), experiment, dataset.robot.dynamics)[:, 0] - experiment.measured_position
    assert np.nanmax(np.abs(error)) < 1e-6


def test_a_weld_runs_in_mujoco():
    welded = FOUR_BAR.replace("connect", "weld")
    dataset = on_joints(robot_from(welded), machines.servo_log(welded, ["motor"], 0.5), ["motor"])
    assert dataset.engine()[0].name == "mujoco" and "equality" in dataset.engine()[1]


def test_joint_targets_go_to_the_motors_that_the_model_drives():
    names = ["hip", "pitch", "roll"]
    of_motors, of_joints = (machines.servo_log(ankle_xml(), joints, 2) for joints in (ANKLE_MOTORS, names))
    (experiment,) = on_joints(robot_from(ankle_xml()), of_motors, ANKLE_MOTORS).training
    wanted = np.pad(of_motors["position_command"], ((0, 0), (0, 2)), constant_values=np.nan)
    of_joints["position_command"] = experiment.transmission.closed(wanted, 0 * wanted).position[:, [0, 3, 4]]
    dataset = on_joints(experiment.robot, of_joints, names)
    assert dataset.magnitudes.has_motor.tolist() == dataset.magnitudes.servo.tolist() == [True] * 3 + [False] * 2
    error = (
        whole_rollout(dataset.engine()[0], dataset.training[0], dataset.robot.dynamics)[:, 0]
        - dataset.training[0].measured_position
    )
    assert np.sqrt(np.nanmean(error**2)) < 2e-4


def replay_error(robot, log):
    (experiment,) = on_joints(robot, log, ANKLE_MOTORS).training
    errors = [
        whole_rollout(engine_named(name), experiment, robot.dynamics)[:, 0] - experiment.measured_position
        for name in ENGINES
    ]
    return np.sqrt(np.nanmean(np.square(errors), axis=(1, 2))).max()


def test_rods_come_from_a_usds_loop_joints_and_from_the_config(tmp_path):
    log = machines.servo_log(ankle_xml(), ANKLE_MOTORS, 2)
    open_tree = robot_from(
        re.sub(r'<equality>.*</equality>|<body name="\w+_rod".*?</body>', "", ankle_xml(), flags=re.DOTALL)
    )
    ends = {
        side: [{"link": f"{side}_crank", "point": (0.05, 0, 0)}, {"link": "foot", "point": (0.05, y, 0)}]
        for side, y in (("left", 0.04), ("right", -0.04))
    }
    stated = with_transmissions(open_tree, {side: TransmissionConfig(rod=rod) for side, rod in ends.items()})
    assert replay_error(stated, log) < 3e-4 < 1e-3 < replay_error(open_tree, log)
    for number, robot in enumerate((robot_from(ankle_xml()), stated)):
        prim = generate_usd(robot, tmp_path / f"{number}.usda")
        stage = Usd.Stage.Open(str(tmp_path / f"{number}.usda"))
        stage.GetPrimAtPath(prim).RemoveProperty("sysid:couplings")  # leaving only what another tool would write
        stage.Save()
        read = load_robot(tmp_path / f"{number}.usda")
        assert len(read.couplings) == 2 and replay_error(read, log) < 3e-4


URDF = """<robot name="r"><link name="a"/><link name="b">{0}</link><link name="c">{0}</link>
<joint name="j1" type="continuous"><parent link="a"/><child link="b"/></joint>
<joint name="j2" type="continuous"><parent link="b"/><child link="c"/></joint>{1}</robot>"""
INERTIAL = '<inertial><mass value="1"/><inertia ixx=".1" iyy=".1" izz=".1" ixy="0" ixz="0" iyz="0"/></inertial>'


@pytest.mark.parametrize(
    ("transmission", "rows"),
    [
        (
            "<transmission><type>transmission_interface/DifferentialTransmission</type>"
            '<joint name="j2"><role>joint2</role><mechanicalReduction>2</mechanicalReduction></joint>'
            '<joint name="j1"><role>joint1</role></joint></transmission>',
            [{"j1": 1, "j2": 2}, {"j1": 1, "j2": -2}],
        ),
        (
            "<ros2_control><transmission><plugin>transmission_interface/FourBarLinkageTransmission</plugin>"
            '<joint name="j1" role="joint1"/><joint name="j2" role="joint2"/></transmission></ros2_control>',
            [{}, {"j1": 1, "j2": 1}],
        ),
        ('<transmission><type>SimpleTransmission</type><joint name="j1"/></transmission>', [{}, {}]),
    ],
)
def test_a_urdfs_transmissions_are_read(transmission, rows, tmp_path):
    (tmp_path / "r.urdf").write_text(URDF.format(INERTIAL, transmission))
    joints = load_robot(tmp_path / "r.urdf").joints
    assert [joint.motor for joint in joints] == [joint.tendon for joint in joints] == rows


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        ("{motors: {elbow: {elbow: 1, wrist: 1}, wrist: {elbow: 2, wrist: 2}}}", "do not determine"),
        ("{motors: {elbow: {elbo: 1}}}", "elbow"),
        ("{pd: joints}", "either `motors` or `rod`"),
    ],
)
def test_a_faulty_transmission_is_named(stated, cause, leg_files, tmp_path):
    message = refused(
        "fit",
        tmp_path / "work",
        "--robot",
        leg_files[0],
        "--train",
        leg_files[1],
        f"+robot.transmissions.wrist={stated}",
    )
    assert cause in message and "transmissions" in message


def written(folder, xml, log, joints):
    (folder / "robot.xml").write_text(xml)
    noisy = plain.noisy(log, levels={"position": 5e-5})
    return "--robot", folder / "robot.xml", "--train", plain.write_csv(folder / "log.csv", noisy, joints)


@pytest.mark.parametrize(
    ("name", "source"), [("parallelogram", "mjcf"), ("differential", "usd"), ("differential", "tendons")]
)
def test_a_coupling_that_only_the_log_shows_is_an_edit(name, source, tmp_path):
    xml, log = geared_log(name, 14, pd_on_motors=source != "usd")
    if name == "parallelogram":
        log |= {channel: log[channel] @ np.transpose(MATRICES[name]) for channel in ("position", "position_command")}
    model = re.sub(r' frictionloss=".25" damping=".12" armature=".02"', "", xml) if source == "tendons" else BARE
    files, root = list(written(tmp_path, model, log, LEG_JOINTS)), tmp_path / "work"
    if source == "usd":
        files[1] = tmp_path / "robot.usda"
        generate_usd(robot_from(BARE), files[1])
    assert sysid("fit", root, *files).returncode == 3 and codes(summary_of(root)["findings"], "error") == {
        "linked_joints"
    }
    succeed("fix", "-C", root)
    succeed("run", "-C", root)
    found = summary_of(root)["parameters"]
    assert set(found) == set(TRUTH)
    for family, true in TRUTH.items():
        assert [entry["value"] for entry in found[family].values()] == pytest.approx([true] * 3, rel=0.05)
    if source == "mjcf":
        check_exports(root, tmp_path, geared_log(name, 2, pd_on_motors=True)[1])


def check_exports(root, folder, log):
    workspace = Workspace(root)
    kept = workspace.export("mjcf", folder / "out.xml")
    assert kept["held_out"]["export"]["position_rmse"] < 1e-4 and kept["not_represented"] == []
    assert mujoco.MjModel.from_xml_path(str(folder / "out.xml")).tendon_frictionloss == pytest.approx([0.25], rel=0.05)
    workspace.export("controller", folder / "drive.py")
    commands = (log["time"], log["position_command"])
    replayed = replay_in_plain_mujoco(folder / "drive.py", folder / "out.xml", log["time"], commands, np.zeros(3))
    assert np.abs(replayed - log["position"]).max() < 2e-3
    serial = workspace.export("usd", folder / "out.usda")
    assert any("the gearing of elbow" in line for line in serial["not_represented"])
    assert (
        1e-3 < serial["held_out"]["export"]["position_rmse"] < 0.1 and load_robot(folder / "out.usda").joints[1].motor
    )
    workspace.export("torque", folder / "torque.py")
    friction = runpy.run_path(str(folder / "torque.py"))["friction"]
    assert friction([0.0, 1.0, 0.0]) == pytest.approx([0.37, 0.37, 0.0], abs=0.02)


def test_a_linkage_is_fitted_exported_rehearsed_excited_and_watched(tmp_path):
    xml, root = ankle_xml(0.03, friction=0.05), tmp_path / "work"
    succeed("fit", root, *written(tmp_path, xml, machines.servo_log(ankle_xml(0.03), ANKLE_MOTORS, 8), ANKLE_MOTORS))
    friction, workspace = summary_of(root)["parameters"]["friction"], Workspace(root)
    assert list(friction) == ANKLE_MOTORS and friction["left"]["value"] == pytest.approx(0.2, rel=0.03)
    for target, name in (("mjcf", "out.xml"), ("usd", "out.usda")):
        exported = workspace.export(target, tmp_path / name)
        assert exported["held_out"]["export"]["position_rmse"] < 2e-4 and exported["not_represented"] == []
    serial = workspace.export("urdf", tmp_path / "out.urdf")
    assert any("the loops of" in line for line in serial["not_represented"])
    assert serial["held_out"]["export"]["position_rmse"] < 0.01
    (tmp_path / "policy.py").write_text(
        "class Policy:\n    period, joints, start = 0.02, ['hip', 'pitch', 'roll'], [0.0, 0.2, 0.0]\n"
        "    def __call__(self, state): return [0.0, 0.2, 0.2 * state.time]\n"
    )
    rehearsed = as_json("rehearse", "-C", root, "--policy", tmp_path / "policy.py", "--seconds", 0.5, "--draws", 0)
    assert rehearsed["fitted"]["tracking"] < 0.03
    succeed("excite", "-C", root, "--duration", 4, "--kind", "random", "--output", tmp_path / "motion")
    succeed("record", tmp_path / "motion", "--driver", "sim", "--output", tmp_path / "recorded.csv", "--yes")
    worn = machines.servo_log(ankle_xml(0.03, friction=0.3), ANKLE_MOTORS, 4, seed=1)
    changes = workspace.drift(written(tmp_path, xml, worn, ANKLE_MOTORS)[-1])["changes"]
    assert {(change["family"], change["key"]) for change in changes} == {("friction", "left"), ("friction", "right")}


@pytest.mark.real
@pytest.mark.parametrize(
    ("robot", "log", "truth"),
    [
        ("machines/linkage.xml", "machines/linkage.csv", [0.4, 0.25, 0.18, 0.2, 0.1, 0.12, 0.04, 0.012, 0.012, 0.008]),
        ("faults/ankle.xml", "faults/parallel_ankle.csv", [0.2, 0.2, 0.05, 0.05, 0.01, 0.01]),
        ("unexplained/parallelogram.xml", "unexplained/parallelogram.csv", [0.4, 0.2, 0.3, 0.1, 0.05, 0.02]),
    ],
)
def test_true_values_come_back_with_one_fix_at_most(robot, log, truth, awkward_logs, tmp_path):
    if sysid("fit", tmp_path, "--robot", awkward_logs / robot, "--train", awkward_logs / log).returncode:
        succeed("fix", "-C", tmp_path)
        succeed("run", "-C", tmp_path)
    found = [entry["value"] for entries in summary_of(tmp_path)["parameters"].values() for entry in entries.values()]
    assert found == pytest.approx(truth, rel=0.08)


def test_a_loop_that_is_stated_twice_is_closed_once():
    robot = robot_from(ankle_xml())
    twice = replace(robot, couplings=(robot.couplings[0], *robot.couplings))
    log = machines.servo_log(ankle_xml(), ANKLE_MOTORS, 1)
    assert replay_error(twice, log) == replay_error(robot, log)

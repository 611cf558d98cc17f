"""MJCF and URDF against plain MuJoCo, directly and through the generated USD."""

import mujoco
import numpy as np
import pytest
from pxr import Usd, UsdPhysics

from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from
from sysid_pipeline.assets.formats import ReadOptions, load_robot
from sysid_pipeline.assets.usd.generator import generate_usd
from sysid_pipeline.engines.base import whole_rollout
from sysid_pipeline.model.rigid_body import gravity_effort, link_poses, mass_matrix
from sysid_pipeline.support.errors import InputError
from tests.support import codes

ODD = """<mujoco><option integrator="implicitfast"/><default><geom type="capsule" size=".03"
contype="0"/></default><worldbody>
<body name="a b" euler="10 20 30"><joint name="&lt;script&gt;" axis="1 1 0" pos="0 .1 0" ref="20"
stiffness="3" springref="5" frictionloss=".1"/>
<joint name="1st" type="slide" axis="0 0 1" damping="20" range="-.1 .1"/><geom fromto="0 0 0 .3 0 0"/><site
name="s" pos=".1 0 .1"/>
<body pos=".3 0 0" name="b"><joint name="third" axis="0 1 0" armature=".01"/><geom fromto="0 0 0 .2 0
0"/><site name="t" pos=".1 0 .1"/>
BALL</body></body></worldbody>
<actuator><position joint="&lt;script&gt;" kp="30" kv="2" ctrlrange="-.2 .2"/><position joint="1st" kp="900" kv="30"/>
<position joint="third" kp="10" kv=".5"/></actuator>EXTRA</mujoco>"""
EXTRAS = {
    "plain": ("", "", "featherstone"),
    "tendon": (
        "",
        '<tendon><spatial stiffness="90" damping="2"><site site="s"/><site site="t"/></spatial></tendon>',
        "tendon",
    ),
    "equality": (
        "",
        '<equality><joint joint1="third" joint2="&lt;script&gt;" polycoef="0 .5 0 0 0"/></equality>',
        "featherstone",
    ),
    "curved equality": (
        "",
        '<equality><joint joint1="third" joint2="&lt;script&gt;" polycoef="0 .5 .3 0 0"/></equality>',
        "equality",
    ),
    "ball": (
        '<body pos=".2 0 0"><joint type="ball" damping=".05"/><geom fromto="0 0 0 0 .02 -.1"/></body>',
        "",
        "ball joint",
    ),
}
URDF = """<robot name="r"><link name="base"/><link name="rod">BODY</link>
<joint name="j" type="continuous"><parent link="base"/><child link="rod"/><origin xyz="0 0 1" rpy="0 0
1"/><axis xyz="0 1 0"/>
<dynamics damping="0.2" friction="0.1"/></joint></robot>"""


def write(path, text):
    path.write_text(text)
    return path


@pytest.mark.parametrize("case", EXTRAS)
def test_an_odd_mjcf_moves_as_in_plain_mujoco_after_a_trip_through_usd(tmp_path, case):
    ball, extra, named = EXTRAS[case]
    xml = ODD.replace("BALL", ball).replace("EXTRA", extra)
    time, commands = plain.multisine(2, np.zeros(3), reach=0.3)
    log = plain.record(xml, time, commands * [1, 0.5, 1])
    generate_usd(load_robot(write(tmp_path / "odd.xml", xml)), tmp_path / "odd.usda")
    dataset = dataset_from(load_robot(tmp_path / "odd.usda"), log)
    (engine, reason), (experiment,) = dataset.engine(), dataset.training
    assert dataset.robot.joint_names == ["<script>", "1st", "third"] and named in f"{engine.name} {reason}"
    experiment.restarts.position[:], experiment.restarts.velocity[:] = log["position"][0], 0
    assert np.abs(whole_rollout(engine, experiment, dataset.robot.dynamics)[:, 0] - log["position"]).max() < 1e-5


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        (
            '<position name="elbow"',
            '<position name="slow" joint="elbow" timeconst="0.1"/><position name="elbow"',
            "elbow",
        ),
        ("<actuator>", '<actuator><muscle name="biceps" joint="elbow" lengthrange="0.1 1"/>', "'biceps'"),
    ],
)
def test_physics_that_no_engine_has_is_refused_by_name(tmp_path, old, new, named):
    xml = plain.legs_xml(1).replace(old, new)
    log = plain.record(plain.legs_xml(1), *plain.multisine(1, np.zeros(3)))
    with pytest.raises(InputError, match=named):
        dataset_from(load_robot(write(tmp_path / "leg.xml", xml)), log).engine()


def test_limbs_that_hang_from_the_world_get_one_base_body_that_is_no_link(tmp_path):
    source = load_robot(write(tmp_path / "legs.xml", plain.legs_xml(2)))
    generate_usd(source, tmp_path / "legs.usda")
    stage = Usd.Stage.Open(str(tmp_path / "legs.usda"))
    joints = [UsdPhysics.Joint(prim) for prim in stage.Traverse() if prim.IsA(UsdPhysics.Joint)]
    to_world = [joint.GetPrim().GetTypeName() for joint in joints if not joint.GetBody0Rel().GetTargets()]
    assert to_world == ["PhysicsFixedJoint"] and len(joints) == 7
    robot, pose = load_robot(tmp_path / "legs.usda"), np.linspace(-1, 1, 6)
    assert robot.link_names == source.link_names and not robot.floating
    assert np.allclose(link_poses(robot, pose), link_poses(source, pose), atol=1e-6)


def test_urdf_agrees_with_mujocos_reader(tmp_path):
    inertial = (
        '<inertial><origin xyz=".2 0 .1" rpy=".3 .2 .1"/><mass value="2"/><inertia '
        'ixx=".1" iyy=".2" izz=".25" ixy=".01" ixz="0" iyz="0"/></inertial>'
    )
    robot = load_robot(file := write(tmp_path / "r.urdf", URDF.replace("BODY", inertial)))
    model = mujoco.MjModel.from_xml_path(str(file))
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    assert mass_matrix(robot, robot.dynamics, np.zeros(1))[0, 0] == pytest.approx(model.dof_M0[0])
    assert gravity_effort(robot, robot.dynamics, np.zeros((1, 1)))[0, 0] == pytest.approx(data.qfrc_bias[0])
    assert (robot.dynamics.viscous[0], robot.dynamics.friction[0]) == (0.2, 0.1)


def test_urdf_without_inertials(tmp_path):
    collision = "<collision><geometry>{}</geometry></collision>"
    robot = load_robot(write(tmp_path / "box.urdf", URDF.replace("BODY", collision.format('<box size=".1 .2 .3"/>'))))
    assert robot.dynamics.mass[1] == pytest.approx(6) and "derived_inertia" in codes(robot.findings)
    with pytest.raises(InputError, match="'rod' has no inertial"):
        load_robot(write(tmp_path / "mesh.urdf", URDF.replace("BODY", collision.format('<mesh filename="gone.stl"/>'))))


def test_every_public_robot_loads(datasets):
    files = [file for pattern in ("*/*.xml", "*/*.urdf", "usd/*/*.usda") for file in datasets.glob(pattern)]
    assert len(files) >= 10
    for file in files:
        robot = load_robot(file, ReadOptions(shapes=True))
        assert np.linalg.eigvalsh(mass_matrix(robot, robot.dynamics, np.zeros(len(robot.joints))))[0] > 0, file


def test_the_so101_has_the_same_dynamics_as_usd_and_as_mjcf(datasets):
    usd, mjcf = (load_robot(datasets / name) for name in ("usd/so101/so101.usda", "so101/so101_new_calib.xml"))
    assert usd.joint_names == mjcf.joint_names
    for name in ("stiffness", "damping", "friction", "viscous", "armature"):
        assert np.allclose(getattr(usd.dynamics, name), getattr(mjcf.dynamics, name), rtol=1e-6)
    # The published USD adds a 12 g camera mount to the gripper, which the MJCF lacks.
    usd.dynamics.mass[[name not in mjcf.link_names for name in usd.link_names]] = 0
    usd.dynamics.inertia[[name not in mjcf.link_names for name in usd.link_names]] = 0
    pose = np.linspace(-0.5, 0.7, 6)
    assert np.allclose(mass_matrix(usd, usd.dynamics, pose), mass_matrix(mjcf, mjcf.dynamics, pose), atol=1e-6)
    assert np.allclose(
        gravity_effort(usd, usd.dynamics, pose[None]), gravity_effort(mjcf, mjcf.dynamics, pose[None]), atol=1e-5
    )


@pytest.mark.parametrize("engine", ["featherstone", "mujoco"])
@pytest.mark.parametrize("by_motor", ["true", "false"])
def test_gravcomp_is_clamped_only_where_the_motor_supplies_it(tmp_path, engine, by_motor):
    xml = plain.legs_xml(1).replace("<body ", '<body gravcomp="1" ')
    xml = xml.replace("<joint ", f'<joint actuatorfrcrange="-1 1" actuatorgravcomp="{by_motor}" ')
    log = plain.record(xml, *plain.multisine(2, np.full(3, 0.3)))
    generate_usd(load_robot(write(tmp_path / "leg.xml", xml)), tmp_path / "leg.usda")
    dataset = dataset_from(load_robot(tmp_path / "leg.usda"), log)
    (experiment,) = dataset.training
    experiment.restarts.position[:], experiment.restarts.velocity[:] = log["position"][0], 0
    replayed = whole_rollout(dataset.engine(engine)[0], experiment, dataset.robot.dynamics)
    assert np.abs(log["effort"]).max() == 1 and np.abs(replayed[:, 0] - log["position"]).max() < 1e-5
    assert np.abs(replayed[:, 2] - log["effort"]).max() < 1e-3

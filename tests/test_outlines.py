"""The spheres that stand in for other shapes in the fast engine, against closed forms and plain MuJoCo."""

import mujoco
import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.harness import recording_from
from sysid_pipeline.assets.formats import ReadOptions, load_robot
from sysid_pipeline.engines.base import whole_rollout
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.settings import SimulationSettings
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.model.outlines import stand_in_spheres
from sysid_pipeline.model.robot import Shape
from sysid_pipeline.model.supports import GROUND

DOWN = np.array([[0.0, 0.0, -1.0]])


def ball(radius, count):
    points = np.random.default_rng(0).normal(size=(count, 3))
    return radius * points / np.linalg.norm(points, axis=1, keepdims=True)


SOLE = np.array([[x, y, z] for x in (-0.03, 0.03) for y in (-0.02, 0.02) for z in (-0.02, 0.02)])
FEET = {
    "round mesh": 'type="mesh" mesh="ball"',
    "flat mesh": 'type="mesh" mesh="sole"',
    "box": 'type="box" size=".03 .02 .02"',
    "cylinder": 'type="cylinder" size=".02 .015" euler="1.5708 0 0"',
    "ellipsoid": 'type="ellipsoid" size=".03 .025 .02"',
}


def centres_and_radii(spheres):
    return np.array([sphere.shape_to_link[:3, 3] for sphere in spheres]), np.array(
        [sphere.size[0] for sphere in spheres]
    )


def test_a_ball_gets_one_sphere_and_a_flat_sole_its_corners():
    centres, radii = centres_and_radii(stand_in_spheres(Shape("mesh", (), np.eye(4), ball(0.02, 2000)), DOWN))
    assert radii == pytest.approx([0.02], abs=0.003) and centres[0, 2] - radii[0] == pytest.approx(-0.02, abs=3e-4)
    centres, radii = centres_and_radii(stand_in_spheres(Shape("mesh", (), np.eye(4), SOLE), DOWN))
    assert np.sign(centres[:, :2]).sum(axis=0).tolist() == [0, 0] and len(radii) == 4
    assert np.abs(centres[:, :2]) == pytest.approx(np.tile([0.03, 0.02], (4, 1)), abs=0.002)
    assert centres[:, 2] - radii == pytest.approx(-0.02, abs=3e-4)


@pytest.mark.parametrize("seed", range(5))
def test_stand_ins_reach_as_far_as_an_ellipsoid_wherever_it_faces_the_plane(seed):
    random = np.random.default_rng(seed)
    size = random.uniform(0.015, 0.04, 3)
    seen = random.normal(size=3) + 0.1 * random.normal(size=(50, 3))
    seen /= np.linalg.norm(seen, axis=1, keepdims=True)
    centres, radii = centres_and_radii(stand_in_spheres(Shape("ellipsoid", tuple(size), np.eye(4)), seen))
    assert (seen @ centres.T + radii).max(axis=1) == pytest.approx(np.linalg.norm(seen * size, axis=1), abs=5e-4)


def standing_xml(foot, floor=""):
    legs, drives = "", ""
    for number, (x, y) in enumerate(((0.2, 0.1), (0.2, -0.1), (-0.2, 0.1), (-0.2, -0.1))):
        legs += f"""<body name="thigh{number}" pos="{x} {y} 0">
        <joint name="hip{number}"/><geom fromto="0 0 0 -.08 0 -.12"/>
        <body name="shin{number}" pos="-.08 0 -.12"><joint name="knee{number}"/><geom fromto="0 0 0 .08 0 -.1"/>
        <geom class="foot" pos=".08 0 -.12" {foot}/></body></body>"""
        drives += f'<position joint="hip{number}" kp="40" kv="1"/><position joint="knee{number}" kp="40" kv="1"/>'
    meshes = "".join(
        f'<mesh name="{name}" vertex="{" ".join(map(str, points.ravel()))}"/>'
        for name, points in (("ball", ball(0.02, 600)), ("sole", SOLE))
    )
    return f"""<mujoco><compiler angle="radian"/><option timestep=".002" integrator="implicitfast" cone="elliptic"/>
    <asset>{meshes}</asset><default><joint axis="0 1 0" armature=".02" damping=".1" range="-2 2"/>
    <geom type="capsule" size=".01" mass=".3" contype="0" conaffinity="0"/>
    <default class="foot"><geom mass=".05" contype="1"/></default></default>
    <worldbody>{floor}<body name="trunk" pos="0 0 .26"><freejoint/>
    <geom type="box" size=".2 .1 .03" mass="6"/>{legs}</body></worldbody><actuator>{drives}</actuator></mujoco>"""


def squat(foot):
    """Three seconds of it, after one in which the robot settles."""
    model = mujoco.MjModel.from_xml_string(standing_xml(foot, '<geom type="plane" size="0 0 1" conaffinity="1"/>'))
    data, (time, commands), rows = mujoco.MjData(model), plain.multisine(4, np.zeros(2), reach=0.15), []
    commands = np.tile(commands, 4)
    for command in commands:
        rows.append(data.qpos.copy())
        data.ctrl[:] = command
        mujoco.mj_step(model, data, 5)
    states = np.array(rows)
    log = {"time": time, "position": states[:, 7:], "position_command": commands}
    return {name: values[100:] for name, values in (log | {"base_pose": states[:, [0, 1, 2, 4, 5, 6, 3]]}).items()}


@pytest.mark.parametrize("foot", FEET)
def test_a_legged_robot_stays_in_the_fast_engine_whatever_its_feet(tmp_path, foot):
    (tmp_path / "robot.xml").write_text(standing_xml(FEET[foot]))
    robot, log = load_robot(tmp_path / "robot.xml", ReadOptions(shapes=True)), squat(FEET[foot])
    chunk = Chunk("all", "train", recording_from(log, robot.joint_names), support=GROUND)
    dataset = Dataset(robot, [chunk], Controller(), SimulationSettings())
    fast, (experiment,) = dataset.engine()[0], dataset.training
    assert fast.name == "featherstone"
    ours, in_mujoco = (
        whole_rollout(engine, experiment, dataset.robot.dynamics)[:, 0] for engine in (fast, dataset.reference_engine())
    )

    def apart(one, other):
        return np.sqrt(np.mean((one - other) ** 2))

    # The ground holds the joints this far from their targets, and an engine without it would miss all of that.
    borne = apart(log["position"], log["position_command"])
    assert apart(ours, in_mujoco) < 0.03 * borne and apart(ours, log["position"]) < 0.03 * borne

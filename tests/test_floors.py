"""Designs clear the floor, by the kinematics written out here, or are refused."""

import io
import json
import shlex
import zipfile

import numpy as np
import pytest
import trimesh
import yaml
from scipy.spatial.transform import Rotation

from benchmarks.browser import serving
from sysid_pipeline import Workspace
from tests.client import Client
from tests.support import LEG_JOINTS, as_json, edit, refused, succeed, sysid

QUICK = ("--duration", 4, "--rounds", 2)
PADDLE = trimesh.creation.box([0.5, 0.05, 0.05]).apply_translation([0.25, 0, 0])
HUB = '<collision><geometry><sphere radius=".03"/></geometry></collision>'


def write_arm(folder, origins, geometry, centre="0.1 0 0"):
    """A URDF chain of joints about y, each at its origin from the last. Every link has this geometry."""
    text = '<link name="link0"/>'
    for number, origin in enumerate(origins, 1):
        text += (
            f'<link name="link{number}"><inertial><origin xyz="{centre}"/><mass value=".3"/>'
            f'<inertia ixx=".001" iyy=".005" izz=".005" ixy="0" ixz="0" iyz="0"/></inertial>{geometry}</link>'
            f'<joint name="joint{number}" type="revolute"><parent link="link{number - 1}"/><child link="link{number}"/>'
            f'<origin xyz="{" ".join(map(str, origin))}"/><axis xyz="0 1 0"/>'
            '<limit lower="-1.5" upper="1.5" effort="40" velocity="4"/></joint>'
        )
    (folder / "arm.urdf").write_text(f'<robot name="arm">{text}</robot>')
    return folder / "arm.urdf"


def paddle(folder, suffix, tag="collision"):
    PADDLE.export(folder / f"paddle.{suffix}")
    return f'<{tag}><geometry><mesh filename="paddle.{suffix}"/></geometry></{tag}>'


def lowest(commands, origins, points, mount=(0, 0, 0)):
    """The least height of these points (K, 3) of every link, over a commands.csv."""
    angles = np.loadtxt(commands, delimiter=",", skiprows=1)[:, 1:]
    turn, place, heights = Rotation.from_euler("xyz", mount), np.zeros(3), []
    for origin, angle in zip(origins, angles.T):
        place = place + turn.apply(origin)
        turn = turn * Rotation.from_rotvec(np.outer(angle, [0, 1, 0]))
        heights += [(place + turn.apply(point))[:, 2].min() for point in np.array(points)]
    return min(heights)


@pytest.mark.parametrize(("suffix", "tag"), [("stl", "collision"), ("dae", "collision"), ("dae", "visual")])
def test_a_mesh_is_kept_off_the_floor(tmp_path, suffix, tag):
    origins = [(0, 0, 0.45)]
    robot = write_arm(tmp_path, origins, HUB * (tag == "collision") + paddle(tmp_path, suffix, tag))
    succeed("excite", "--robot", robot, "--floor", 0.3, "--centre", 0, "--output", tmp_path / "m", *QUICK)
    assert 0.32 < lowest(tmp_path / "m/commands.csv", origins, PADDLE.vertices) < 0.41


@pytest.mark.parametrize("kind", ["urdf", "mjcf"])
def test_a_link_that_has_lost_one_of_its_shapes_is_refused(tmp_path, kind):
    robot = write_arm(tmp_path, [(0, 0, 0.45)], HUB + paddle(tmp_path, "stl"))
    if kind == "mjcf":
        robot = tmp_path / "arm.xml"
        robot.write_text(
            '<mujoco><asset><mesh file="paddle.stl"/></asset><worldbody><body pos="0 0 .45"><joint axis="0 1 0"/>'
            '<inertial pos=".1 0 0" mass=".3" diaginertia=".001 .005 .005"/>'
            '<geom size=".03"/><geom type="mesh" mesh="paddle"/></body></worldbody></mujoco>'
        )
    (tmp_path / "paddle.stl").unlink()
    assert "paddle.stl" in refused("excite", "--robot", robot, "--floor", 0.3, "--output", tmp_path / "m", *QUICK)


@pytest.mark.parametrize("floor", [-0.3, -0.125, -0.09, -0.05, -0.01])
def test_a_one_joint_bench_clears_the_floor_or_is_refused(tmp_path, floor):
    robot = write_arm(tmp_path, [(0, 0, 0)], "", centre="0 0 -0.1")
    edit(robot, 'lower="-1.5" upper="1.5"', 'lower="-3" upper="3"')
    done = sysid("excite", "--robot", robot, "--floor", floor, "--output", tmp_path / "m", *QUICK)
    assert done.returncode == 0 or (done.returncode == 2 and floor > -0.3), done.stderr
    assert done.returncode or lowest(tmp_path / "m/commands.csv", [(0, 0, 0)], [(0, 0, -0.1)]) > floor


def test_a_turntable_may_stand_on_the_floor_but_not_under_it(tmp_path):
    robot = write_arm(tmp_path, [(0, 0, 0)], "", centre="0.1 0 0.1")
    edit(robot, 'axis xyz="0 1 0"', 'axis xyz="0 0 1"')
    succeed("excite", "--robot", robot, "--floor", 0, "--output", tmp_path / "m", *QUICK)
    assert "would touch" in refused("excite", "--robot", robot, "--floor", 0.3, "--output", tmp_path / "m", *QUICK)


TWO_LINKS = [(0, 0, 0.2), (0.5, 0, 0)]


@pytest.mark.parametrize("seed", range(3))
def test_a_mounted_arm_clears_the_floor(tmp_path, seed):
    mount = np.random.default_rng(seed).uniform([-0.6, 0.3, -3], [0.6, 0.9, 3]).round(3)
    robot = write_arm(tmp_path, TWO_LINKS, paddle(tmp_path, "stl"))
    options = ("--floor=-0.4", f"--base-rpy={','.join(map(str, mount))}", "--output", tmp_path / "m", *QUICK)
    succeed("excite", "--robot", robot, *options)
    assert lowest(tmp_path / "m/commands.csv", TWO_LINKS, PADDLE.vertices, mount) > -0.4
    done = succeed("record", tmp_path / "m", "--driver", "sim", "--output", tmp_path / "log.csv", "--yes")
    assert f"'robot.base_rpy=[{','.join(map(str, mount))}]'" in done.stdout


def designed(api, floor):
    job = api("runs", {"kind": "design", "floor": floor})
    api.follow(job)
    return api(f"runs/{job['number']}")["status"] == "done"


@pytest.mark.page
def test_the_page_designs_for_the_mount_and_offers_a_motion_for_nothing_else(tmp_path):
    root, mount = tmp_path / "work", [0.0, np.pi / 2, 0.0]
    root.mkdir()
    robot = write_arm(root, TWO_LINKS, paddle(root, "stl"))
    with serving(root) as served:
        api = Client(served)
        api.edit("robot", robot={"path": str(robot)})
        api.edit("robot", robot={"base_rpy": mount})
        assert designed(api, -0.95)
        archive = zipfile.ZipFile(io.BytesIO(api.raw("/api/downloads/motion")[1]))
        assert lowest(archive.open("commands.csv"), TWO_LINKS, PADDLE.vertices, mount) > -0.95
        assert "floor at -0.5" in api("downloads/motion", status=400, floor=-0.5)["refused"]["cause"]
        api.edit("robot", robot={"base_rpy": [0, 0, 0]})
        assert "base_rpy" in api("downloads/motion", status=400)["refused"]["cause"]
        api.edit("robot", robot={"base_rpy": mount})
        assert api("motion")["floor"] == -0.95
        assert not designed(api, 3.0) and api.raw("/api/downloads/motion")[0] == 400


@pytest.mark.page
def test_the_page_designs_for_the_chosen_prim_and_variant(tmp_path):
    from tests.test_page import STAGE

    root = tmp_path / "work"
    root.mkdir()
    (root / "two.usda").write_text(STAGE.format(name="left") + STAGE.format(name="right").split("\n", 2)[2])
    with serving(root) as served:
        api = Client(served)
        api.edit("robot", robot={"path": str(root / "two.usda")})
        api.edit("robot", robot={"prim": "/right", "variants": {"/right:size": "heavy"}})
        assert designed(api, None)
    assert json.loads((root / "motion/chunks.json").read_text())["joints"] == ["right_joint"]
    assert 'mass="7.0"' in (root / "motion/designed_for.xml").read_text()
    done = succeed("record", root / "motion", "--driver", "sim", "--output", tmp_path / "log.csv", "--yes")
    following = done.stdout.partition("Next: sysid ")[2]
    succeed("init", *shlex.split(following)[1:], cwd=tmp_path)
    assert Workspace(tmp_path / "my_robot").compose().robot.variants == {"/right:size": "heavy"}


def test_a_workspace_whose_mount_has_changed_gets_no_motion_for_the_old_one(leg):
    Workspace(leg).edit({"robot.base_rpy": [0, 1.57, 0]})
    assert "robot.base_rpy has changed" in refused("excite", "-C", leg, "--floor", 0, *QUICK)


def test_a_ros_goal_names_exactly_the_controllers_joints(leg_files, tmp_path):
    options = ("excite", "--robot", leg_files.robot, "--output", tmp_path, "--joints", "elbow", *QUICK)
    assert "--controller-joints" in succeed(*options).stdout
    plan = as_json(*options, "--controller-joints", ",".join(LEG_JOINTS))
    goal = yaml.safe_load((tmp_path / "ros2_goal.yaml").read_text())["trajectory"]
    positions = np.array([point["positions"] for point in goal["points"]])
    assert goal["joint_names"] == LEG_JOINTS and np.ptp(positions[:, 1]) > 0.1
    assert positions[:, ::2] - [plan["held"]["shoulder"], plan["held"]["wrist"]] == pytest.approx(0, abs=1e-4)


ARM = (
    '<body name="base" pos="0 0 {height}"><geom size=".02"/><body name="link1"><joint name="joint1" axis="0 1 0" '
    'range="-85 85"/><geom type="box" size=".25 .025 .025" pos=".25 0 0" mass=".3"/></body></body>'
)
TABLE = '<geom type="box" size="2 2 .05" pos="0 0 {}"/>'
SCENES = {  # in each, the table's top is 0.15 m below the joint
    "a table named like a link": f'<body name="base">{TABLE.format(0.25)}</body>',
    "a rig that holds both": f'<body name="rig">{TABLE.format(0.25)}{ARM.format(height=0.45)}</body>',
    "a moved robot": f'{TABLE.format(1.25)}<frame pos="1 0 1" euler="0 0 70">{ARM.format(height=0.45)}</frame>',
    "an attached one": f'{TABLE.format(0.05)}<frame pos="0 0 -.2"><attach model="a" body="base" prefix="a/"/></frame>',
}


def designed_in(folder, scene):
    (folder / "arm.xml").write_text(f"<mujoco><worldbody>{ARM.format(height=0.45)}</worldbody></mujoco>")
    asset = '<asset><model name="a" file="arm.xml"/></asset>'
    (folder / "scene.xml").write_text(f"<mujoco>{asset}<worldbody>{TABLE.format(-9)}{scene}</worldbody></mujoco>")
    return "excite", "--robot", folder / "arm.xml", "--scene", folder / "scene.xml", "--output", folder / "m", *QUICK


@pytest.mark.parametrize("scene", SCENES)
def test_a_scene_keeps_its_table_where_that_is_to_the_robot(tmp_path, scene):
    succeed(*designed_in(tmp_path, SCENES[scene]), "--centre", 0)
    assert 0.32 < lowest(tmp_path / "m/commands.csv", [(0, 0, 0.45)], PADDLE.vertices) < 0.41


def test_a_scene_that_mounts_the_robot_otherwise_is_refused(tmp_path):
    options = designed_in(tmp_path, f'<frame euler="0 30 0">{ARM.format(height=0.45)}</frame>')
    assert "tilted by 30 degrees" in refused(*options)
    succeed(*options, f"--base-rpy=0,{np.pi / 6},0")


def test_a_link_with_no_shape_is_kept_clear_though_a_small_part_on_it_has_one(tmp_path):
    robot = write_arm(tmp_path, [(0, 0, 0.45)], "", centre="0.25 0 0")
    joint = '<joint name="bolt" type="fixed"><parent link="link1"/><child link="hub"/></joint>'
    edit(robot, "</robot>", f'<link name="hub">{HUB}</link>{joint}</robot>')
    done = succeed("excite", "--robot", robot, "--floor", 0.3, "--centre", 0, "--output", tmp_path / "m", *QUICK)
    assert lowest(tmp_path / "m/commands.csv", [(0, 0, 0.45)], [(0.25, 0, 0)]) > 0.32 and "Rods" in done.stdout

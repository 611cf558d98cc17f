"""Designed motions, played in plain MuJoCo."""

import shutil

import mujoco
import numpy as np
import pytest
import yaml

from benchmarks import plain_mujoco as plain
from benchmarks.designs import played
from sysid_pipeline.assets.formats import ReadOptions, load_robot
from sysid_pipeline.campaign.history.frozen import open_run
from sysid_pipeline.operations.excitation.collisions import Clearance, Surroundings
from sysid_pipeline.operations.excite import ExciteSettings, make_designer
from tests.support import LEG_JOINTS, as_json, leg_log, refused, succeed

QUICK = ("--duration", 6, "--rounds", 3)
FOOT = '<geom name="foot" size=".02" pos="0 0 -.2" mass="0"/></body>'
TABLE = 0.56  # above the hanging leg's foot


@pytest.mark.parametrize("given", ["--floor", "--scene"])
def test_a_first_motion_keeps_off_a_table_that_it_would_otherwise_go_through(tmp_path, given):
    (robot := tmp_path / "leg.xml").write_text(plain.legs_xml(1).replace("</body>", FOOT, 1))
    box = f'<geom type="box" size="1 1 .1" pos="0 0 {TABLE - 0.1}"/>'
    (scene := tmp_path / "table.xml").write_text(f"<mujoco><worldbody>{box}</worldbody></mujoco>")
    as_json("excite", "--robot", robot, "--output", tmp_path / "free", *QUICK)
    plan = as_json(
        "excite", "--robot", robot, "--output", tmp_path / "kept", given, TABLE if given == "--floor" else scene, *QUICK
    )
    model = mujoco.MjModel.from_xml_path(str(robot))
    free, kept = (played(model, tmp_path / name, np.random.default_rng(1), ("foot", 0.02)) for name in ("free", "kept"))
    assert free.lowest < TABLE < kept.lowest - 0.01 and kept.to_limits > 0.05
    assert any("the surroundings" in each for each in plan["limited_by"].values())
    goal = yaml.safe_load((tmp_path / "kept/ros2_goal.yaml").read_text())["trajectory"]
    assert goal["joint_names"] == plan["joints"] and not any(goal["points"][-1]["velocities"])
    assert goal["points"][0]["positions"] == pytest.approx(plan["limits"]["centre"], abs=1e-4)


def test_a_start_pose_in_the_table_and_a_design_with_nowhere_to_go_are_refused(tmp_path, leg_files):
    options = ("excite", "--robot", leg_files.robot, *QUICK)
    assert "--output" in refused(*options)
    assert "would touch the floor" in refused(*options, "--output", tmp_path, "--floor", 0.7, "--centre", 0)


def test_a_design_says_what_it_will_determine_and_what_no_motion_can(leg_files, tmp_path):
    plan = as_json("excite", "--robot", leg_files.robot, "--output", tmp_path, *QUICK)
    assert "logged effort" in plan["unsettled"]["viscous.elbow"] and "friction.elbow" not in plan["unsettled"]
    assert plan["predicted"]["friction.elbow"] < plan["now"]["friction.elbow"] / 3


def test_no_motion_is_said_to_tell_the_scale_that_only_the_masses_give(leg_files, tmp_path):
    """Positions stay the same if every mass, gain and joint term doubles. Three masses are each known to 10%."""
    log = leg_log(delay=0.004, noise={"position": 1e-4})
    kept = {name: log[name] for name in ("time", "position", "position_command")}
    files = ("--robot", leg_files.robot, "--train", plain.write_csv(tmp_path / "log.csv", kept, LEG_JOINTS))
    succeed("fit", tmp_path / "work", *files, "--identify", "friction,armature,stiffness,damping,target_lag")
    plan = as_json("excite", "-C", tmp_path / "work", "--parameters", "stiffness", *QUICK)
    assert min(plan["predicted"].values()) > 0.9 * 1.96 * 0.1 / np.sqrt(3)


@pytest.mark.parametrize("kind", ["multisine", "chirp", "reversals", "holds"])
def test_a_designed_motion_rests_at_its_ends_and_keeps_its_limits(fitted_leg, tmp_path, kind):
    limits = ("--max-reach", 0.4, "--max-velocity", 1.5, "--max-acceleration", 6)
    design = as_json(
        "excite", "-C", fitted_leg, "--output", tmp_path, "--kind", kind, "--duration", 8, "--rounds", 4, *limits
    )
    commands = np.loadtxt(tmp_path / "commands.csv", delimiter=",", skiprows=1)[:, 1:] - design["limits"]["centre"]
    assert "NOT certified" in design["safety"] and [chunk["role"] for chunk in design["chunks"]] == [
        "train",
        "validation",
    ]
    assert np.abs(commands[[0, 1, 798, 799, 800, -2, -1]]).max() < 1e-3 and 0.02 < np.abs(commands).max() <= 0.4
    assert (
        np.abs(np.diff(commands, axis=0)).max() < 1.51 * 0.01
        and np.abs(np.diff(commands, 2, axis=0)).max() < 6.2 * 0.01**2
    )
    if kind == "multisine":
        assert as_json(
            "simsim", "-C", shutil.copytree(fitted_leg, tmp_path / "copy"), "--commands", tmp_path / "commands.csv"
        )["passed"]


def test_a_motion_is_shrunk_until_it_clears_the_robots_own_shapes(leg):
    robot = leg / "data/robot/leg.xml"
    post = '<worldbody><body pos="-.2 .08 .65"><geom size=".05"/></body>'
    robot.write_text(
        robot.read_text()
        .replace("<worldbody>", post)
        .replace('<joint name="wrist"', '<geom size=".05" pos="0 0 -.1"/><joint name="wrist"')
    )
    succeed("run", "-C", leg)
    designer, time = make_designer(open_run(leg), ExciteSettings(centre=[0.0])), np.arange(400) / 100
    swing = np.outer(np.sin(np.pi * time / 4) ** 2, [0, 0.5, 0])
    assert all(designer.violations(time, swing)) and not any(designer.violations(time, -swing))
    offsets, limited_by = designer.feasible(time, swing)
    assert 0.1 < offsets.max() < 0.4 and "nearing wrist_link" in limited_by[1]


def test_links_that_are_close_at_the_centre_pose_may_not_go_through_each_other(tmp_path):
    post = '<worldbody><body name="post" pos="-.103 .08 .63"><geom size=".05"/></body>'
    xml = plain.legs_xml(1).replace("<worldbody>", post)
    (tmp_path / "leg.xml").write_text(
        xml.replace('<joint name="wrist"', '<geom size=".05" pos="0 0 -.1"/><joint name="wrist"')
    )
    collisions = Clearance(load_robot(tmp_path / "leg.xml", ReadOptions(shapes=True)), np.zeros(3), Surroundings())
    swing = np.outer(np.linspace(0, 0.1, 20), [0, 1, 0])
    assert collisions.first_contact(swing) == ("post", "wrist_link") and collisions.first_contact(-swing) is None
    assert (
        "post and wrist_link"
        in Clearance(load_robot(tmp_path / "leg.xml", ReadOptions(shapes=True)), swing[-1], Surroundings()).describe()
    )

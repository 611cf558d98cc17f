"""Surfaces, scenes and standing robots, against logs that plain MuJoCo made and against a real table."""

import sys

import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from sysid_pipeline import Workspace
from tests.support import (
    LEG_JOINTS,
    REPOSITORY,
    as_json,
    codes,
    refused,
    report_of,
    run,
    run_example,
    succeed,
    summary_of,
    sysid,
)

TABLE = 0.56
SCENE = f'<geom type="plane" size="0 0 1" pos="0 0 {TABLE}" friction="0.4" priority="1"/>'
FEET = {
    "sphere": '<geom size=".02" pos="0 0 -.2" mass="0"/>',
    "ellipsoid": '<geom type="ellipsoid" size=".02 .02 .03" pos="0 0 -.19" mass="0"/>',
}


def leg_xml(foot, **terms):
    return plain.legs_xml(1, **terms).replace("</body>", f"{foot}</body>", 1)


def write_tapping_leg(folder, foot, stated=True):
    """A hanging leg that straightens onto a table four times."""
    time, commands = plain.multisine(20, np.array([0.0, -0.8, 1.6]), reach=0.15)
    commands[:, 1:] += np.outer(np.clip(2.5 * np.sin(2 * np.pi * (time - 1) / 5) - 1.5, 0, 1), [0.5, -1.0])
    true = (
        leg_xml(foot, friction=0.25)
        .replace("<worldbody>", f"<worldbody>{SCENE}")
        .replace("<option", '<option cone="elliptic"')
    )
    (folder / "leg.xml").write_text(leg_xml(foot if stated else ""))
    log = plain.noisy(plain.record(true, time, commands), levels={"position": 1e-4})
    return "--robot", folder / "leg.xml", "--train", plain.write_csv(folder / "log.csv", log, LEG_JOINTS)


def surface_of(summary):
    return {key.removeprefix("plane."): each["value"] for key, each in summary["parameters"]["surface"].items()}


def surfaces(root):
    return [each["surface"] for each in report_of(root)["chunks"]]


def test_a_table_is_fitted_and_replayed_alike_by_both_engines_and_in_a_scene(tmp_path):
    root, log = tmp_path / "work", tmp_path / "log.csv"
    succeed("fit", root, *write_tapping_leg(tmp_path, FEET["sphere"]), "--identify", "friction,surface")
    summary = summary_of(root)
    assert surface_of(summary)["height"] == pytest.approx(TABLE, abs=0.003) and not summary["disturbances"]
    assert surface_of(summary)["friction"] == pytest.approx(0.4, rel=0.1)
    assert "guessed_contact_point" not in codes(summary["findings"])
    assert surfaces(root)[0]["point"][2] == pytest.approx(TABLE, abs=0.005)
    fitted, fast = (as_json("evaluate", "-C", root, log, "--engine", name) for name in ("mujoco", "featherstone"))
    assert fitted["position_rmse"] == pytest.approx(fast["position_rmse"], rel=1e-3) and fitted["scene"] == "surface"
    assert fitted["position_rmse"] < 1e-3 < fitted["before"]["position_rmse"]

    for name, geoms in (("table", SCENE), ("floor", SCENE.replace(str(TABLE), "0"))):
        content = f'<include file="leg.xml"/><option cone="elliptic"/><worldbody>{geoms}</worldbody>'
        (tmp_path / f"{name}.xml").write_text(f"<mujoco>{content}</mujoco>")
    table, floor = (
        as_json("evaluate", "-C", root, log, "--scene", tmp_path / name) for name in ("table.xml", "floor.xml")
    )
    assert table["position_rmse"] < 2e-3 < 0.02 < floor["position_rmse"]
    assert "nothing that the robot could touch" in refused("evaluate", "-C", root, log, "--scene", tmp_path / "leg.xml")
    assert "surface" in str(Workspace(root).export("mjcf", tmp_path / "out.xml")["not_represented"])
    assert "plane" not in (tmp_path / "out.xml").read_text()


def test_a_table_that_is_touched_by_a_guessed_point_is_said_to_be_in_doubt(tmp_path):
    files = write_tapping_leg(tmp_path, FEET["sphere"], stated=False)
    succeed("fit", tmp_path / "work", *files, "--identify", "friction,surface")
    assert "guessed_contact_point" in codes(summary_of(tmp_path / "work")["findings"], "warning")


@pytest.mark.real
@pytest.mark.parametrize("foot", ["sphere", "ellipsoid", "named"])
def test_the_default_recipe_finds_a_simulated_table(tmp_path, foot):
    files = write_tapping_leg(tmp_path, FEET.get(foot, FEET["sphere"]), stated=foot != "named")
    named = ["robot.spheres=[{link:wrist_link,position:[0,0,-0.2],radius:0.02}]"] * (foot == "named")
    succeed("fit", tmp_path / "work", *files, *named)
    summary = summary_of(tmp_path / "work")
    assert surface_of(summary)["height"] == pytest.approx(TABLE, abs=0.003) and not summary["disturbances"]
    assert [each["value"] for each in summary["parameters"]["friction"].values()] == pytest.approx([0.25] * 3, rel=0.05)


@pytest.mark.real
def test_contacts_at_one_height_are_named_where_no_surface_is_fitted(tmp_path):
    sysid("fit", tmp_path / "work", *write_tapping_leg(tmp_path, FEET["sphere"]), "--identify", "friction")
    assert "surface_contact" in codes(summary_of(tmp_path / "work")["findings"])


@pytest.mark.real
def test_the_so101_finds_its_table(datasets, tmp_path):
    run_example("so101/table.sh", datasets, tmp_path)
    assert surface_of(summary_of(tmp_path))["height"] == pytest.approx(-0.040, abs=0.005)
    for name, most in (("random_waypoints", 0.012), ("figure_eight", 0.014)):
        found = as_json("evaluate", "-C", tmp_path, datasets / "so101" / name)["position_rmse"]
        assert found < most
    for name in (
        "chirp_sweep",
        "prbs_excitation",
        "step_response",
        "friction_gravity",
        "fast_transitions",
        "square_pattern",
        "symmetric_motion",
    ):
        assert not as_json("evaluate", "-C", tmp_path, datasets / "so101" / name, "--skip-disturbances")["disturbances"]


@pytest.mark.real
def test_a_standing_go2_weighs_its_load_from_orientation_alone(datasets, tmp_path):
    run_example("go2/standing.sh", datasets, tmp_path)
    summary = summary_of(tmp_path)
    assert summary["parameters"]["payload"]["base.mass"]["value"] == pytest.approx(3.0, rel=0.05)
    assert surface_of(summary)["friction"] == pytest.approx(0.8, rel=0.1)
    assert summary["analysis"]["weighing"]["per_gain"] > 0.05 and "score_gap" not in codes(summary["findings"])


@pytest.mark.real
def test_a_campaign_takes_the_joints_from_the_air_and_the_load_from_the_ground(datasets, tmp_path):
    import pandas as pd

    robot, log = datasets / "go2/go2.xml", tmp_path / "ground.csv"
    assert (
        run(sys.executable, REPOSITORY / "examples/go2/simulate_standing.py", robot, log, "base_pose").returncode == 0
    )
    table = pd.read_csv(log)
    for joint in [name.removeprefix("position.") for name in table if name.startswith("position.")]:
        error = table[f"position_command.{joint}"] - table[f"position.{joint}"]
        table[f"effort.{joint}"] = 50 * error - 2 * table[f"velocity.{joint}"]
    table.to_csv(log, index=False)
    files = ("--robot", robot, "--train", log, datasets / "go2/iit_2026-04.npz", "--recipe", "standing")
    assert "neither base_pose nor base_orientation" in refused("fit", tmp_path / "work", *files)
    hanging = next(name for name in Workspace(tmp_path / "work").compose().recordings if name != "ground")
    succeed("run", "-C", tmp_path / "work", f"recordings.{hanging}.base=fixed", "phases.joints.solver.search=false")
    summary = summary_of(tmp_path / "work")
    assert summary["parameters"]["payload"]["base.mass"]["value"] == pytest.approx(3.0, rel=0.05)
    weighing = summary["analysis"]["weighing"]
    assert weighing["from_torque"] == pytest.approx(weighing["mass"], rel=0.05)
    assert [each is not None for each in surfaces(tmp_path / "work")] == [True, False, True, False]

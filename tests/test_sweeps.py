"""Sweeps under each launcher, known-truth runs and designed motions."""

import csv
import json
import shlex
import shutil

import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from sysid_pipeline.analysis.excitation.collisions import SelfCollision
from sysid_pipeline.assets.formats import ReadOptions, load_robot
from sysid_pipeline.campaign.history.frozen import open_run
from sysid_pipeline.operations.excite import ExciteSettings, make_designer
from tests.support import as_json, run_example, stages_run, succeed, summary_of, sysid

GRID = ("phases.fit.parameters.friction.bounds=[0,0.2],[0,1]", "phases.fit.solver.seed=0,1", "analysis.enabled=false")


def rows_of(root):
    with (root / "runs" / "sweep.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.mark.installation
def test_a_sweep_ingests_once_and_is_the_same_under_every_launcher(leg_files, tmp_path):
    succeed("init", tmp_path / "start", *leg_files.fit_options)
    tables = []
    for launcher in ("basic", "joblib", "submitit_local"):
        root = shutil.copytree(tmp_path / "start", tmp_path / launcher)
        done = succeed("sweep", "-C", root, "--launcher", launcher, *GRID, dvc=True)
        logs = "".join(file.read_text() for file in root.glob("runs/sweep/*/log.txt"))
        assert (done.stderr + logs).count("ingest log: running") == 1 and logs.count("solve fit: running") == 4
        tables.append(rows_of(root))
    best = tables[0][0]
    assert (
        tables[0] == tables[1] == tables[2]
        and len(tables[0]) == 4
        and best["phases.fit.parameters.friction.bounds"] == "[0,1]"
    )
    assert stages_run(succeed("run", "-C", root, *shlex.split(best["overrides"]), dvc=True)) == []
    assert summary_of(root)["parameters"]["friction"]["elbow"]["value"] == float(best["friction.elbow"])
    assert (root / "runs/sweep.png").stat().st_size > 10_000


@pytest.mark.installation
def test_a_failed_job_does_not_lose_the_rest_and_recipes_can_be_swept(leg):
    succeed("sweep", "-C", leg, "recipe=custom,drive_calibration_inair", "simulation.timestep=0.002,-1", dvc=True)
    assert [row["status"] for row in rows_of(leg)] == ["accepted"] * 2 + ["failed"] * 2
    assert "simulation.timestep" in rows_of(leg)[-1]["error"]


@pytest.mark.installation
def test_a_rejected_job_shows_what_it_found_and_an_ignored_seed_is_named(leg):
    strict = "phases.fit.gate.cost_falls_percent=99.9999"
    for settings in ([], ["phases.fit.required=true"]):
        done = sysid("sweep", "-C", leg, strict, "phases.fit.solver.seed=0,1", *settings, dvc=True)
        assert done.returncode == 3 and "phases.fit.solver.seed changed nothing" in done.stderr
        for row in rows_of(leg):
            assert row["status"] == "rejected" and row["reasons"] in done.stdout and "cost" in row["reasons"]
            assert float(row["friction.elbow"]) == pytest.approx(0.25, rel=0.02) and float(row["position_rmse"]) < 3e-4
    settings = (
        "phases.fit.solver.optimizer=cma_es",
        "phases.fit.solver.max_iterations=3",
        "phases.fit.solver.seed=0,1",
    )
    assert "changed nothing" not in sysid("sweep", "-C", leg, *settings, dvc=True).stderr


@pytest.mark.installation
def test_simsim_passes_on_the_shipped_pendulum_and_fails_when_it_should(tmp_path):
    run_example("simulated_pendulum/run.sh", tmp_path / "work")
    result = json.loads((tmp_path / "work/runs/simsim.json").read_text())
    assert result["passed"] and set(result["families"]) == {"friction", "stiffness", "damping", "mass"}
    assert all(not family["undetermined"] for family in result["families"].values())
    done = sysid(
        "simsim", "-C", tmp_path / "work", "simsim.truth.friction=0.3", "phases.fit.parameters.friction.bounds=[0,0.2]"
    )
    assert done.returncode == 3 and "FAILED" in done.stdout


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
    assert designer.violations(time, swing).tolist() == [True] * 3 and not designer.violations(time, -swing).any()
    assert 0.1 < designer.feasible(time, swing).max() < 0.4


def test_links_that_are_close_at_the_centre_pose_may_not_go_through_each_other(tmp_path):
    post = '<worldbody><body name="post" pos="-.103 .08 .63"><geom size=".05"/></body>'
    xml = plain.legs_xml(1).replace("<worldbody>", post)
    (tmp_path / "leg.xml").write_text(
        xml.replace('<joint name="wrist"', '<geom size=".05" pos="0 0 -.1"/><joint name="wrist"')
    )
    collisions = SelfCollision(load_robot(tmp_path / "leg.xml", ReadOptions(shapes=True)), np.zeros(3))
    swing = np.outer(np.linspace(0, 0.1, 20), [0, 1, 0])
    assert collisions.first_contact(swing) == ("post", "wrist_link") and collisions.first_contact(-swing) is None
    assert (
        "post and wrist_link"
        in SelfCollision(load_robot(tmp_path / "leg.xml", ReadOptions(shapes=True)), swing[-1]).describe()
    )


def test_simsim_scores_what_no_motion_can_take_apart_as_one(leg):
    opened = [f"phases.fit.parameters.{family}={{}}" for family in ("mass", "com", "armature")]
    opened.append("simsim.tolerance.com=0.005")
    result = as_json("simsim", "-C", leg, *opened)
    assert result["families"]["mass"]["undetermined"] and result["combinations"]["the links' effort"]["worst_error"] > 0
    assert sysid("simsim", "-C", leg, *opened, "simsim.tolerance.mass=1e-6").returncode == 3

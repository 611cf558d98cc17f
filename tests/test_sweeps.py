"""Sweeps under each launcher, known-truth runs and designed motions."""

import csv
import json
import shlex
import shutil

import pytest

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


def test_simsim_scores_what_no_motion_can_take_apart_as_one(leg):
    opened = [f"phases.fit.parameters.{family}={{}}" for family in ("mass", "com", "armature")]
    opened.append("simsim.tolerance.com=0.005")
    result = as_json("simsim", "-C", leg, *opened)
    assert result["families"]["mass"]["undetermined"] and result["combinations"]["the links' effort"]["worst_error"] > 0
    assert sysid("simsim", "-C", leg, *opened, "simsim.tolerance.mass=1e-6").returncode == 3

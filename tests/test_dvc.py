"""What real DVC reruns, caches and shares."""

import shutil

import pytest

from sysid_pipeline import Workspace
from sysid_pipeline.campaign.execution.progress import PHASE_STAGES
from tests.support import BIN, REPOSITORY, as_json, edit, run, stages_run, succeed, sysid_process

ASSET = "runs/fit/gate/robot.usda"


def repro(root):
    done = run(BIN / "dvc", "repro", cwd=root)
    assert done.returncode == 0, done.stderr
    return stages_run(done)


@pytest.mark.installation
def test_only_what_changed_reruns(leg):
    assert repro(leg) == []
    edit(leg / "conf/phase/fit.yaml", "optimizer: auto", "optimizer: levenberg_marquardt")
    assert repro(leg)[:4] == list(PHASE_STAGES[2:])
    assert repro(leg) == []
    edit(leg / "stages/chunk.py", "run_stage(", "# edited\nrun_stage(")
    assert repro(leg) == ["chunk"]
    assert stages_run(succeed("run", "-C", leg, "phases.fit.gate.worsen_percent.velocity=5", dvc=True))[0] == "gate"
    # An override lasts for one run, whatever starts the next.
    assert repro(leg) == [] and "velocity" not in Workspace(leg).config.phases["fit"].gate.worsen_percent
    edit(leg / "data/robot/leg.xml", 'mass="0.4"', 'mass="0.401"')
    assert stages_run(succeed("run", "-C", leg, dvc=True))[:8] == ["source", "chunk", *PHASE_STAGES]
    log = leg / "data/log/log.csv"
    log.write_text("".join(log.read_text().splitlines(True)[:-5]))
    assert stages_run(succeed("run", "-C", leg, dvc=True))[:9] == ["ingest", "align", "chunk", *PHASE_STAGES]


def test_library_code_invalidates_its_stages(leg, tmp_path):
    package = shutil.copytree(REPOSITORY / "sysid_pipeline", tmp_path / "other" / "sysid_pipeline")
    edit(package / "report/page.py", "import Path", "import Path  # edited")
    assert stages_run(sysid_process("run", "-C", leg, PYTHONPATH=str(package.parent))) == ["report"]


def test_only_the_stages_of_recordings_share_a_process(leg):
    for script in (leg / "stages").glob("[a-z]*.py"):
        note = f'import os\nprint("{script.stem}", os.getpid(), file=open("processes", "a"), flush=True)\n'
        script.write_text(note + script.read_text())
    succeed("run", "-C", leg, dvc=True)
    processes = dict(map(str.split, (leg / "processes").read_text().splitlines()))
    assert len({processes.pop(stage) for stage in ("ingest", "align", "chunk")} - set(processes.values())) == 1
    assert set(PHASE_STAGES) < set(processes) and len(set(processes.values())) == len(processes)


def test_dvc_views_and_a_changed_plan(leg):
    assert "position_rmse" in run(BIN / "dvc", "metrics", "show", cwd=leg).stdout
    assert '"solve@fit" -> "apply@fit"' in run(BIN / "dvc", "dag", "--dot", cwd=leg).stdout
    assert (
        run(BIN / "dvc", "plots", "show", cwd=leg).returncode == 0
        and "best_cost" in (leg / "dvc_plots/index.html").read_text()
    )
    edit(leg / "conf/config.yaml", "recipe: custom", "recipe: drive_calibration_inair")
    assert "Run `dvc repro` again" in run(BIN / "dvc", "repro", cwd=leg).stderr


@pytest.mark.installation
def test_the_same_inputs_give_the_same_bytes(fitted_leg, leg_files, tmp_path):
    options = leg_files.fit_options
    succeed("init", tmp_path / "again", *options)
    succeed("fit", tmp_path / "in_process", *options)
    assert run(BIN / "dvc", "repro", cwd=tmp_path / "again", SYSID_THREADS="1").returncode == 0
    for file in (file for file in (fitted_leg / "runs").rglob("*") if file.is_file()):
        for other in ("again", "in_process"):
            assert file.read_bytes() == (tmp_path / other / file.relative_to(fitted_leg)).read_bytes(), file
    assert [entry["accepted"] for entry in Workspace(tmp_path / "again").history()] == [True]


@pytest.mark.installation
def test_git_experiments_and_a_remote(leg, tmp_path):
    def git(*arguments):
        done = run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments, cwd=leg)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    git("init")
    git("commit", "--allow-empty", "-m", "start")
    git("config", "user.name", "test")
    git("config", "user.email", "test@example.invalid")
    run(BIN / "dvc", "remote", "add", "-d", "store", tmp_path / "remote", cwd=leg)
    succeed("run", "-C", leg, "--save", "phases.fit.solver.seed=5", dvc=True)
    assert as_json("audit", leg / ASSET)["phases"][0]["git"] == git("rev-parse", "HEAD")
    git("add", "-A")
    git("commit", "-m", "the campaign")
    assert repro(leg) == [] and run(BIN / "dvc", "push", cwd=leg).returncode == 0
    git("clone", ".", tmp_path / "clone")
    pulled = run(BIN / "dvc", "pull", cwd=tmp_path / "clone")
    assert pulled.returncode == 0, pulled.stderr
    assert repro(tmp_path / "clone") == [] and as_json("audit", tmp_path / "clone" / ASSET)["verified"]
    done = run(BIN / "dvc", "exp", "run", "-S", "phases.fit.solver.seed=9", cwd=leg)
    assert stages_run(done)[0] == "solve" and as_json("audit", leg / ASSET)["phases"][0]["seed"] == 9

"""Programs that follow a release's docs, and workspaces made by it, keep working.

released/workspace_COMMIT.tar.xz is a finished workspace of that commit, on a simulated log.
released/hidden_servo_COMMIT.tar.xz is another, whose search chose that family for a simulated log with no commands.
released/examples_COMMIT holds the examples of its docs, as they stood.
"""

import re
import shutil
import sys
import tarfile

import pytest

import sysid_pipeline
from sysid_pipeline import Workspace
from tests.support import BIN, REPOSITORY, as_json, copy_demo, run, stages_run, succeed, summary_of

RELEASED = REPOSITORY / "tests" / "released"


def unpacked(archive, folder):
    with tarfile.open(archive) as content:
        content.extractall(folder, filter="data")
    return folder / "workspace"


def test_the_documented_names_are_there_and_no_import_hook_is():
    calls = "create from_runspec add evaluate export audit history compare restore sweep simsim excite parity run edit"
    assert all(hasattr(Workspace, name) for name in f"{calls} compose config summary asset traces problem".split())
    names = "inspect convert evaluate audit install_engine SysidError InputError VerdictError Cancelled events"
    assert all(hasattr(sysid_pipeline, name) for name in names.split())
    assert not any("sysid_pipeline" in str(finder) for finder in sys.meta_path)


@pytest.mark.installation
@pytest.mark.parametrize("examples", sorted(RELEASED.glob("examples_*")), ids=lambda folder: folder.name)
def test_the_examples_of_a_releases_docs_run(examples, tmp_path):
    root = copy_demo(tmp_path)
    for script in sorted(examples.iterdir()):
        done = run(*([sys.executable] if script.suffix == ".py" else ["bash", "-e"]), script, cwd=root)
        assert done.returncode == 0, f"{script.name}: {done.stdout}{done.stderr}"


@pytest.mark.parametrize("release", ["5e42be9", "f345c52"])
def test_a_released_history_is_whole_and_then_survives_a_collection(tmp_path, release):
    root = unpacked(RELEASED / f"workspace_{release}.tar.xz", tmp_path)
    last = (root / summary_of(root)["asset"]).read_bytes()
    assert [(each["number"], each["current"]) for each in as_json("history", "-C", root)["runs"]] == [
        (1, False),
        (2, True),
    ]
    assert all(as_json("audit", root / "exports" / name, "-C", root)["verified"] for name in ("leg.xml", "ranges.json"))
    shutil.rmtree(root / ".dvc" / "cache")
    assert as_json("compare", "-C", root, 1, 2)["parameters"]["viscous"]["elbow"][0] is None
    assert "viscous" not in Workspace(root).restore(1)["parameters"]
    assert (root / Workspace(root).restore(2)["asset"]).read_bytes() == last


def test_the_changelogs_step_keeps_every_run_of_an_old_workspace_from_dvc_gc(tmp_path):
    root = unpacked(RELEASED / "workspace_5e42be9.tar.xz", tmp_path)
    (step,) = re.findall(r"run `(sysid \w+)` once,? before any\s+`dvc gc`", (REPOSITORY / "CHANGELOG.md").read_text())
    assert run("bash", "-c", f"{step} && dvc gc --workspace --force", cwd=root).returncode == 0
    assert [each["restorable"] for each in Workspace(root).history()] == [True, True]


@pytest.fixture(params=sorted(RELEASED.glob("workspace_*.tar.xz")), ids=lambda file: file.name)
def released(request, tmp_path):
    return unpacked(request.param, tmp_path)


def test_a_released_workspace_opens_audits_evaluates_and_exports(released, tmp_path):
    workspace = Workspace(released)
    log = released / workspace.config.first_training.path
    assert workspace.audit()["verified"] and workspace.problem(workspace.config.campaign[0]).names
    assert as_json("evaluate", "-C", released, log)["position_rmse"] < 3e-4
    for target, name in (("mjcf", "a.xml"), ("usd", "a.usda"), ("ranges", "a.yaml"), ("isaaclab", "a.py")):
        succeed("export", "-C", released, "--to", target, "--output", tmp_path / name)
    assert as_json("audit", tmp_path / "a.usda")["verified"]


@pytest.mark.parametrize(
    "command",
    [("sysid", "run", "--verbose"), pytest.param(("dvc", "repro"), marks=pytest.mark.installation)],
    ids=" ".join,
)
@pytest.mark.installation
def test_a_released_workspace_reruns_on_its_own_pipeline_to_the_same_values(released, command):
    before, pipeline = summary_of(released), (released / "dvc.yaml").read_bytes()
    asset = (released / before["asset"]).read_bytes()
    done = run(BIN / command[0], *command[1:], cwd=released)
    assert done.returncode == 0 and "solve" in stages_run(done), done.stderr
    after = summary_of(released)
    assert [phase["accepted"] for phase in after["phases"]] == [phase["accepted"] for phase in before["phases"]]
    for family, entries in before["parameters"].items():
        for key, entry in entries.items():
            # The weights of the channels have changed between releases, which moves a value within its noise.
            assert after["parameters"][family][key]["value"] == pytest.approx(entry["value"], rel=3e-3)
    assert (released / "dvc.yaml").read_bytes() == pipeline
    succeed("restore", "-C", released, len(Workspace(released).history()) - 1)
    assert (released / before["asset"]).read_bytes() == asset


@pytest.mark.installation
def test_a_run_that_fitted_a_hidden_servo_opens_and_is_fitted_again_without_one(tmp_path):
    root = unpacked(RELEASED / "hidden_servo_f345c52.tar.xz", tmp_path)
    workspace = Workspace(root)
    assert "hidden_servo" in workspace.summary()["parameters"] and workspace.audit(root / "exports/leg.xml")["verified"]
    assert "friction.elbow" in workspace.problem("joints").names
    succeed("evaluate", "-C", root, root / workspace.config.first_training.path)
    for target, name in (("mjcf", "out.xml"), ("ranges", "out.json")):
        succeed("export", "-C", root, "--to", target, "--output", tmp_path / name)
    succeed("run", "-C", root)
    assert "hidden_servo" not in workspace.summary()["parameters"]
    assert "hidden_servo" in succeed("compare", "-C", root, 1, 2).stdout
    succeed("restore", "-C", root, 1)
    assert "hidden_servo" in workspace.summary()["parameters"]

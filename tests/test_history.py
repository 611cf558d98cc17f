"""The history under git, beside the user's own files, and while the user goes on editing."""

import hashlib
import shutil
from pathlib import Path

import pytest

from benchmarks.harness import without_dvc
from sysid_pipeline import InputError, Workspace
from sysid_pipeline.support.events import StageStarted
from tests.support import BIN, as_json, edit, refused, run, succeed, summary_of, sysid
from tests.test_released import RELEASED, unpacked
from tests.workspaces import dvc, exported, git, merge, under_git

pytestmark = pytest.mark.installation  # these run whole campaigns through real DVC
NO_VISCOUS, LOW_FRICTION = "phases.fit.parameters.viscous=false", "phases.fit.parameters.friction.bounds=[0,0.2]"


def listed(root):
    return [(entry["number"], entry["current"]) for entry in Workspace(root).history()]


def record_of(root, number):
    (entry,) = (entry for entry in Workspace(root).history() if entry["number"] == number)
    return root / entry.get("record", f"history/{number}.json")


def commit(root):
    git(root, "add", "-A")
    git(root, "commit", "-m", "a fit")


def test_a_users_files_under_history_stay(leg_files, tmp_path):
    (tmp_path / "history/files").mkdir(parents=True)
    log = shutil.copyfile(leg_files.log, tmp_path / "history/files/monday.csv")
    for name in ("files/tuesday.csv", f"files/{'0' * 32}", "notes.json", "7.json", "current.json"):
        (tmp_path / "history" / name).write_text('{"mine": 1}')
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    (tmp_path / "history/.gitignore").write_text("*.bak")
    for name in ("7.json", "current.json"):  # named like ours, and so tried apart
        (tmp_path / "history" / name).rename(tmp_path / name)
    succeed("fit", ".", "--robot", leg_files.robot, "--train", log, "--identify", "friction", cwd=tmp_path)
    assert log.is_file()
    for name in ("7.json", "current.json"):
        (tmp_path / name).rename(tmp_path / "history" / name)
    succeed("run", "-C", tmp_path, "align=0.001")
    assert "7.json" not in succeed("history", "-C", tmp_path).stderr
    assert listed(tmp_path) == [(1, False), (2, True)] and {file: file.read_bytes() for file in before} == before
    assert "*.bak" in (tmp_path / "history/.gitignore").read_text().split()


def test_a_log_in_a_folder_that_a_run_empties_is_refused(leg, leg_files):
    log = shutil.copyfile(leg_files.log, leg / "runs/fit/replay/mine.csv")
    assert "which a run deletes" in refused("add", "-C", leg, "--test", log)
    assert "which a run deletes" in refused("run", "-C", leg, "robot.path=runs/fit/gate/robot.usda")
    (leg / "runs/chunk/mine").mkdir()
    kept = shutil.copyfile(leg_files.log, leg / "runs/chunk/mine/log.csv")
    succeed("run", "-C", leg, "--until", "check")
    assert log.is_file() and kept.is_file()


@pytest.mark.parametrize("ignored", [False, True])
def test_a_branch_gives_its_own_result_whatever_runs_holds(leg, tmp_path, ignored):
    if ignored:
        (leg / ".gitignore").write_text("/runs/\n/history/\n__pycache__/\n")
    under_git(leg)
    first = exported(leg, tmp_path)
    git(leg, "checkout", "-b", "other")
    succeed("run", "-C", leg, "--save", NO_VISCOUS, dvc=True)
    second = exported(leg, tmp_path)
    commit(leg)
    git(leg, "checkout", "-")
    assert exported(leg, tmp_path) == first != second
    assert listed(leg) == [(1, True), (2, False)][: 1 + ignored] and not run("git", "status", "-s", cwd=leg).stdout
    git(leg, "checkout", "other")
    assert exported(leg, tmp_path) == second and listed(leg) == [(1, False), (2, True)]


def test_a_branch_with_no_run_exports_nothing(leg_files, tmp_path):
    root = tmp_path / "work"
    succeed("init", root, *leg_files.fit_options)
    under_git(root, running=False)
    git(root, "checkout", "-b", "other")
    succeed("run", "-C", root, "--save", NO_VISCOUS, dvc=True)
    commit(root)
    git(root, "checkout", "-")
    assert "has no run" in refused("export", "-C", root, "--to", "mjcf", "--output", tmp_path / "a.xml")
    assert listed(root) == []


@pytest.mark.parametrize("side", ["--ours", "--theirs"])
def test_two_clones_merge_their_runs_and_each_keeps_its_numbers(leg, tmp_path, side):
    dvc(leg, "remote", "add", "-d", "store", tmp_path / "remote")
    under_git(leg)
    dvc(leg, "push")
    clone, results = tmp_path / "clone", {}
    git(leg, "clone", ".", clone)
    dvc(clone, "pull")
    for root, change in ((leg, NO_VISCOUS), (clone, "simulation.timestep=0.001")):
        succeed("run", "-C", root, "--save", change, dvc=True)
        results[root] = exported(root, tmp_path)
        assert listed(root) == [(1, False), (2, True)]
        commit(root)
        dvc(root, "push")
    git(clone, "fetch")
    merge(clone, "@{upstream}", side, meanwhile=lambda: succeed("history", "-C", clone) and exported(clone, tmp_path))
    dvc(clone, "pull")
    assert listed(clone) == [(1, False), (2, side == "--ours"), (3, side == "--theirs")]
    assert exported(clone, tmp_path) == results[clone if side == "--ours" else leg]
    git(leg, "pull", clone)
    dvc(leg, "pull")
    for root, other in ((leg, clone), (clone, leg)):
        for number, maker in ((2, root), (3, other)):
            Workspace(root).restore(number)
            assert exported(root, tmp_path) == results[maker]


def test_branches_whose_records_were_never_added_to_git_give_their_own_results(leg, tmp_path):
    under_git(leg)
    git(leg, "branch", "start")
    results = {"start": exported(leg, tmp_path)}
    for branch, change in (("a", NO_VISCOUS), ("b", "simulation.timestep=0.001")):
        git(leg, "checkout", "-b", branch, "start")
        succeed("run", "-C", leg, "--save", change, dvc=True)
        results[branch] = exported(leg, tmp_path)
        git(leg, "commit", "-am", "a fit")
    for branch in ("start", "a", "b", "a", "start", "b"):
        git(leg, "checkout", branch)
        assert exported(leg, tmp_path) == results[branch], branch


def test_branches_that_each_replace_a_run_keep_both_records_whole(leg, tmp_path):
    under_git(leg)
    git(leg, "branch", "start")
    for branch, change in (("a", "align=0.001"), ("b", "align=0.002")):
        git(leg, "checkout", "-b", branch, "start")
        succeed("run", "-C", leg, "--save", change, dvc=True)
        record_of(leg, 1).unlink()
        listed(leg)
        commit(leg)
    git(leg, "merge", "a", check=False)
    git(leg, "checkout", "HEAD", "--", "conf", "params.yaml", "dvc.lock")
    commit(leg)
    assert [number for number, _ in listed(leg)] == [2, 3]


def test_a_restored_run_of_a_plain_dvc_repro_is_the_one_that_dvc_lock_names(leg, tmp_path):
    Workspace(leg).edit({"phases.fit.parameters.viscous": False})
    dvc(leg, "repro")
    second = exported(leg, tmp_path)
    Workspace(leg).restore(1)
    Workspace(leg).restore(2)
    assert hashlib.md5((leg / "runs/summary.json").read_bytes()).hexdigest() in (leg / "dvc.lock").read_text()
    dvc(leg, "repro")
    assert exported(leg, tmp_path) == second and listed(leg) == [(1, False), (2, True)]


def test_a_plain_dvc_run_whose_config_changed_between_its_stages_is_not_kept(leg):
    edit(leg / "params.yaml", "seed: 0", "seed: 5")
    done = run(BIN / "dvc", "repro", "--single-item", "--force", "report", cwd=leg)
    assert done.returncode and "another config" in done.stderr and listed(leg) == [(1, True)]


def test_a_run_that_was_deleted_whole_does_not_come_back_with_its_branch(leg):
    under_git(leg)
    git(leg, "checkout", "-b", "other")
    succeed("run", "-C", leg, "--save", NO_VISCOUS, dvc=True)
    record = record_of(leg, 2)
    shutil.rmtree(record.with_suffix(""))
    for file in list(record.parent.glob(f"{record.stem}.*")):
        file.unlink()
    commit(leg)
    for _ in range(2):
        git(leg, "checkout", "-")
        assert listed(leg) == [(1, True)]


def test_reading_a_branch_of_an_earlier_release_changes_nothing_in_git(tmp_path):
    root = unpacked(RELEASED / "workspace_f345c52.tar.xz", tmp_path)
    under_git(root, running=False)
    exported(root, tmp_path)
    assert not run("git", "status", "-s", cwd=root).stdout


def test_a_record_that_holds_a_merge_conflict_is_named_and_a_new_run_goes_on(tmp_path):
    root = unpacked(RELEASED / "workspace_f345c52.tar.xz", tmp_path)
    edit(root / "history/2.json", ' "time"', '<<<<<<< HEAD\n "time"')
    done = succeed("history", "-C", root)
    assert "2.json" in done.stderr and "1.json" in done.stdout
    assert "merge conflict" in refused("export", "-C", root, "--to", "mjcf", "--output", tmp_path / "a.xml")
    succeed("run", "-C", root)
    assert "viscous" in Workspace(root).summary()["parameters"]


def test_a_deleted_record_stays_deleted(leg, tmp_path):
    first = exported(leg, tmp_path)
    succeed("run", "-C", leg, NO_VISCOUS, dvc=True)
    record_of(leg, 2).unlink()
    assert listed(leg) == [(1, True)] and exported(leg, tmp_path) == first
    shutil.rmtree(leg / ".dvc/tmp")  # as in a clone
    assert listed(leg) == [(1, True)]
    record_of(leg, 1).unlink()
    assert listed(leg) == [] and refused("export", "-C", leg, "--to", "mjcf", "--output", tmp_path / "a.xml")


def test_a_result_that_dvc_brings_from_its_cache_becomes_the_result(leg, tmp_path):
    first = exported(leg, tmp_path)
    succeed("run", "-C", leg, NO_VISCOUS, dvc=True)
    dvc(leg, "repro")
    assert listed(leg) == [(1, True), (2, False)]
    record_of(leg, 1).unlink()
    dvc(leg, "repro")
    assert listed(leg) == [(2, False), (3, True)] and exported(leg, tmp_path) == first


@pytest.mark.parametrize("release", ["5e42be9", "f345c52"])
def test_a_restored_run_of_an_earlier_release_leaves_conf_editable(tmp_path, release):
    workspace = Workspace(unpacked(RELEASED / f"workspace_{release}.tar.xz", tmp_path))
    workspace.restore(1)
    assert workspace.compose() == workspace.config
    edit(workspace.root / "conf/phase/fit.yaml", "seed: 0", "seed: 5")
    assert workspace.compose().phases["fit"].solver.seed == 5


def saving_at(stage, file, old, new):
    def save(event):
        if isinstance(event, StageStarted) and event.stage == stage:
            edit(file, old, new)

    return save


@pytest.mark.parametrize("stage", ["configure", "solve"])
def test_conf_saved_during_a_run_is_for_the_next_one(leg, stage):
    workspace = Workspace(leg)
    with without_dvc():
        summary = workspace.run(
            [NO_VISCOUS], on_event=saving_at(stage, leg / "conf/phase/fit.yaml", "seed: 0", "seed: 5")
        )
    assert "viscous" not in summary["parameters"] and workspace.history()[-1]["overrides"] == [NO_VISCOUS]
    assert workspace.config.phases["fit"].solver.seed == 0 and workspace.compose().phases["fit"].solver.seed == 5
    workspace.restore(2)
    assert workspace.compose() == workspace.config
    assert "seed: 5" in next(leg.glob("history/unsaved_*/conf/phase/fit.yaml")).read_text()


@pytest.mark.parametrize(
    ("stage", "name", "old", "new"),
    [
        ("source", "robot/leg.xml", 'mass="0.4"', 'mass="0.5"'),
        ("ingest", "log.mapping.yaml", "time:", "unit: deg\ntime:"),
    ],
)
def test_an_input_saved_as_it_is_read_is_not_taken_for_the_earlier_one(leg, stage, name, old, new):
    with without_dvc(), pytest.raises(InputError, match="changed during the run"):
        Workspace(leg).run(on_event=saving_at(stage, leg / "data" / name, old, new))
    assert listed(leg) == [(1, True)]


@pytest.mark.parametrize(("ending", "written"), [("os._exit(9)", 12), ("interrupt()", 30)])
def test_an_interrupted_init_is_started_again(leg_files, tmp_path, ending, written):
    root = tmp_path / "work"
    program = f"""
import os, pathlib, sysid_pipeline
replace, root, written = pathlib.Path.replace, pathlib.Path({str(root)!r}), []
def interrupt():
    raise KeyboardInterrupt
def counted(path, place):
    written.append(place) if pathlib.Path(place).is_relative_to(root) else None
    return {ending} if len(written) == {written} else replace(path, place)
pathlib.Path.replace = counted
sysid_pipeline.Workspace.create(root, robot={str(leg_files.robot)!r}, train={str(leg_files.log)!r})"""
    assert run(BIN / "python", "-c", program).returncode != 0 and root.is_dir()
    succeed("init", root, *leg_files.fit_options)
    succeed("run", "-C", root, "--until", "check")


def test_the_printed_commands_work_from_where_they_were_printed(leg_files, tmp_path):
    def follow(output, opening):
        command = output.partition(opening)[2].partition("\n")[0]
        done = run("bash", "-e", "-c", command, cwd=tmp_path)
        assert command and done.returncode == 0, command + done.stdout + done.stderr

    root = Path("Ann's {new} arm")
    made = succeed("init", root, *leg_files.fit_options, LOW_FRICTION, cwd=tmp_path)
    follow(made.stdout, "then: ")
    checked = succeed("run", "-C", root, "--until", "check", "align=0.001", cwd=tmp_path)
    follow(checked.stdout, "Next: ")
    assert as_json("history", "-C", tmp_path / root)["runs"][-1]["overrides"] == ["align=0.001"]


def test_fix_takes_the_edits_that_the_run_said_to_take_next(leg):
    done = sysid("run", "-C", leg, "--save", LOW_FRICTION)
    assert "sysid fix" in done.stdout and summary_of(leg)["next_edits"]
    assert as_json("fix", "-C", leg)["edits"] == summary_of(leg)["next_edits"]
    succeed("run", "-C", leg)
    assert summary_of(leg)["parameters"]["friction"]["elbow"]["value"] == pytest.approx(0.25, rel=0.05)


@pytest.mark.parametrize("name", ["a {b}", "${c} {"])
def test_a_workspace_may_have_braces_in_its_path(leg, name):
    succeed("run", "-C", leg.rename(leg.with_name(name)), NO_VISCOUS, dvc=True)
    assert "viscous" not in summary_of(leg.with_name(name))["parameters"]


def test_runs_with_different_mappings_are_each_replayed_on_their_own_reading(leg):
    workspace = Workspace(leg)
    workspace.edit({"recordings.log.mapping": {"position": {"scale": {"elbow": 1.05}}}})
    workspace.run()
    for first, second in ((1, 2), (2, 1)):
        compared = workspace.compare(first, second)
        scales = dict(zip((first, second), compared["config"]["recordings.log.mapping.position.scale.elbow"]))
        assert scales == {1: None, 2: 1.05} and "different mappings" in compared["notes"][0]
        errors = dict(zip((first, second), (figures["position_rmse"] for figures in compared["held_out"]["all"])))
        assert errors[1] == pytest.approx(workspace.history()[0]["held_out"]["after"]["position_rmse"], rel=0.01)
        assert errors[2] > 2 * errors[1]

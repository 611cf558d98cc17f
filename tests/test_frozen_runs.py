"""A finished run is a value, and nothing of the user's is lost."""

import random
import shutil
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.harness import without_dvc
from sysid_pipeline import Cancelled, InputError, SysidError, Workspace
from sysid_pipeline.support.events import StageCached, StageStarted
from tests.support import BIN, LEG_JOINTS, as_json, edit, leg_log, run, succeed, summary_of, sysid

ASSET = "runs/fit/gate/robot.usda"
BAD_CHECK = "phases.fit.parameters.friction.joints=[elbo]"


def exported(root, folder, names=("mjcf.xml", "ranges.yaml")):
    for name in names:
        succeed("export", "-C", root, "--to", name.partition(".")[0], "--output", folder / name)
    return [(folder / name).read_bytes() for name in names]


def dvc(root, *arguments):
    done = run(BIN / "dvc", *arguments, cwd=root)
    assert done.returncode == 0, done.stdout + done.stderr


def git(root, *arguments, check=True):
    done = run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments, cwd=root)
    assert done.returncode == 0 or not check, done.stdout + done.stderr
    return done.stdout


def under_git(root, running=True):
    git(root, "init")
    git(root, "config", "user.name", "test")
    git(root, "config", "user.email", "test@example.invalid")
    git(root, "commit", "--allow-empty", "-m", "start")
    if running:
        succeed("run", "-C", root, dvc=True)
    git(root, "add", "-A")
    git(root, "commit", "-m", "the campaign")


def merge(root, other, side, meanwhile=lambda: None):
    """Nothing under history/ may conflict. Whatever else does is taken from one side, as the manual says."""
    git(root, "merge", "--no-commit", "--no-ff", other, check=False)
    conflicts = git(root, "diff", "--name-only", "--diff-filter=U").split()
    assert not [name for name in conflicts if name.startswith("history/")]
    meanwhile()
    if conflicts:
        git(root, "checkout", side, "--", *conflicts)
    git(root, "add", "-A")
    git(root, "commit", "--allow-empty", "-m", "merged")


def test_a_check_or_a_failure_leaves_the_result_as_it_was(leg, tmp_path):
    def result():
        return (
            exported(leg, tmp_path),
            as_json("evaluate", "-C", leg, leg / "data/log/log.csv"),
            Workspace(leg).summary(),
        )

    before = result()
    succeed("run", "-C", leg, "--save", "robot.controller.feedforward=gravity", "--until", "check")
    assert result() == before
    assert sysid("run", "-C", leg, BAD_CHECK, "--until", "check").returncode == 2
    assert result() == before and summary_of(leg) == before[2]
    assert sysid("run", "-C", leg, BAD_CHECK).returncode == 2
    assert result() == before and summary_of(leg)["stopped"] and len(Workspace(leg).history()) == 1
    shutil.rmtree(leg / "runs")
    assert exported(leg, tmp_path) == before[0] and Workspace(leg).audit()["verified"]


def test_every_figure_of_a_run_can_be_had_again(leg_files, tmp_path):
    clean = plain.record(
        plain.legs_xml(1, friction=0.25),
        *plain.multisine(8, np.zeros(3), 1),
        pushes=[(3.0, 3.8, "wrist_link", (9, 6, 0))],
    )
    pushed = plain.write_csv(tmp_path / "pushed.csv", plain.noisy(clean), LEG_JOINTS)
    done = succeed("fit", root := tmp_path / "work", *leg_files.fit_options, "--validation", pushed)
    summary = summary_of(root)
    assert summary["disturbances"] and "leave out where an outside force acted: pushed" in done.stdout
    for options, figures in (
        ([pushed], "held_out"),
        (["--role", "validation"], "held_out"),
        (["--role", "train"], "train"),
    ):
        again = as_json("evaluate", "-C", root, *options, "--skip-disturbances")
        assert again["disturbances"] == summary["disturbances"] * (figures == "held_out")
        for when in ("before", "after"):
            assert again[when]["position_rmse"] == pytest.approx(summary[figures][when]["position_rmse"], rel=1e-9)
    whole = as_json("evaluate", "-C", root, "--role", "validation")["position_rmse"]
    assert whole == pytest.approx(summary["every_sample"]["held_out"]["after"]["position_rmse"], rel=1e-9)


def test_a_value_set_in_params_yaml_is_kept_until_conf_sets_another(leg):
    def seed():
        return as_json("audit", leg / ASSET)["phases"][0]["config"]["solver"]["seed"]

    edit(leg / "params.yaml", "seed: 0", "seed: 7")
    assert "Saved in conf/" in succeed("run", "-C", leg).stderr and seed() == 7
    edit(leg / "params.yaml", "seed: 7", "seed: 8")
    edit(leg / "conf/phase/fit.yaml", "seed: 7", "seed: 9")
    assert "have both been edited" in succeed("run", "-C", leg).stderr and seed() == 9
    assert "seed: 8" in next(leg.glob("history/unsaved_*/params.yaml")).read_text()


@pytest.mark.installation
def test_bounds_from_a_dvc_experiment_outlast_sysid_run_and_later_edits(leg):
    under_git(leg)
    dvc(leg, "exp", "run", "-S", "+phases.fit.parameters.friction.bounds=[0,0.9]")
    git(leg, "add", "-A")
    git(leg, "commit", "-m", "narrower")
    edit(leg / "conf/phase/fit.yaml", "seed: 0", "seed: 3")
    succeed("run", "-C", leg, dvc=True)
    assert summary_of(leg)["parameters"]["friction"]["elbow"]["bounds"] == [0, 0.9]


@pytest.mark.installation
def test_the_history_survives_gc_push_and_pull(leg, tmp_path):
    first = exported(leg, tmp_path)
    succeed("run", "-C", leg, "--save", "phases.fit.parameters.viscous=false", dvc=True)
    dvc(leg, "remote", "add", "-d", "store", tmp_path / "remote")
    under_git(leg)
    dvc(leg, "gc", "--workspace", "--force")
    dvc(leg, "push")
    git(leg, "clone", ".", clone := tmp_path / "clone")
    assert not any(each["restorable"] for each in Workspace(clone).history())
    dvc(clone, "pull")
    for root in (leg, clone):
        assert [each["restorable"] for each in Workspace(root).history()] == [True, True]
        succeed("restore", "-C", root, 1)
        assert exported(root, tmp_path) == first
    kept = len(list(leg.glob(".dvc/cache/files/md5/*/*")))
    (leg / Workspace(leg).history()[1]["record"]).unlink()
    succeed("history", "-C", leg)
    dvc(leg, "gc", "--workspace", "--force")
    assert len(list(leg.glob(".dvc/cache/files/md5/*/*"))) < kept - 10 and exported(leg, tmp_path) == first


@pytest.mark.parametrize("kept", [0, pytest.param(700, marks=pytest.mark.installation)])
def test_a_lock_file_that_a_full_disk_cut_short_is_written_again(leg, kept):
    whole = (leg / "dvc.lock").read_bytes()
    (leg / "dvc.lock").write_bytes(whole[:kept])
    succeed("run", "-C", leg, dvc=True)
    assert (leg / "dvc.lock").read_bytes() == whole


def files_of(root):
    return {
        file: file.read_bytes() for folder in ("conf", "data") for file in (root / folder).rglob("*") if file.is_file()
    }


@pytest.mark.parametrize("writes", [0, 1, 2])
def test_an_interrupted_add_leaves_nothing_behind(leg, leg_files, monkeypatch, writes):
    before, replace, written = files_of(leg), Path.replace, []

    def interrupt(path, place):
        if Path(place).parent.name in ("conf", "recording", "data") and Path(place).is_relative_to(leg):
            if len(written) == writes:
                raise KeyboardInterrupt
            written.append(place)
        return replace(path, place)

    monkeypatch.setattr(Path, "replace", interrupt)
    assert sysid("add", "-C", leg, "--test", leg_files.log).returncode == 130
    assert files_of(leg) == before


def test_an_add_that_was_killed_is_taken_back_by_the_next_command(leg, leg_files):
    before = files_of(leg)
    program = f"""
import os, pathlib, sysid_pipeline
replace = pathlib.Path.replace
pathlib.Path.replace = lambda path, place: os._exit(9) if place == root / "conf/config.yaml" else replace(path, place)
sysid_pipeline.Workspace(root := pathlib.Path({str(leg)!r})).add(test={str(leg_files.log)!r})"""
    assert run(BIN / "python", "-c", program).returncode == 9 and files_of(leg) != before
    succeed("run", "-C", leg, "--until", "check")
    assert files_of(leg) == before


def test_a_users_own_mapping_is_never_overwritten(leg, tmp_path):
    (own := leg / "data/day2.mapping.yaml").write_text(text := "# measured by me\nposition: {offset: {elbow: 0.001}}\n")
    log = plain.write_csv(tmp_path / "day2.csv", leg_log(3, 1, friction=0.25, viscous=0.15), LEG_JOINTS)
    succeed("add", "-C", leg, "--test", log, "--mapping", own)
    used = (leg / Workspace(leg).compose().recordings["day2"].mapping).read_text()
    assert own.read_text() == text and "elbow: 0.001" in used


def as_recorded(path, log, degrees=False, reversed_elbow=False):
    factors = {name: np.degrees(1) if degrees and name != "effort" else 1 for name in log if name != "time"}
    signs = np.array([1, -1 if reversed_elbow else 1, 1])
    return plain.write_csv(
        path, log | {name: log[name] * factor * signs for name, factor in factors.items()}, LEG_JOINTS
    )


@pytest.mark.parametrize(("degrees", "reversed_elbow"), [(False, False), (True, False), (False, True), (True, True)])
def test_a_new_log_takes_only_the_corrections_that_its_own_numbers_allow(leg_files, tmp_path, degrees, reversed_elbow):
    first, second = leg_log(4), leg_log(4, seed=1)
    signs = "".join(f"{name}: {{scale: {{elbow: -1}}}}\n" for name in first if name != "time")
    (mapping := tmp_path / "mapping.yaml").write_text(f"unit: deg\n{signs}")
    options = ("--robot", leg_files.robot, "--train", as_recorded(tmp_path / "a.csv", first, True, True))
    succeed("init", root := tmp_path / "work", *options, "--mapping", mapping)
    shown = succeed(
        "add", "-C", root, "--test", as_recorded(tmp_path / "b.csv", second, degrees, reversed_elbow)
    ).stderr
    assert "`unit: deg`" in shown and "position.scale.elbow" in shown
    used = root / Workspace(root).compose().recordings["b"].mapping
    succeed("convert", tmp_path / "b.csv", tmp_path / "read.csv", "--mapping", used)
    read = np.genfromtxt(tmp_path / "read.csv", delimiter=",", names=True)
    for name in ("position", "position_command", "velocity", "effort"):
        assert read[f"{name}elbow"] == pytest.approx(second[name][:, 1], abs=1e-5)


class Session:
    """A user at a workspace, and what must stay true whatever they do."""

    STEPS = ("edit", "add", "check", "run", "cancel", "failure", "restore", "gc", "export", "edit_during_a_run")

    def __init__(self, root, folder, seed):
        self.workspace, self.folder, self.random = Workspace(root), folder, random.Random(seed)
        self.phase = root / "conf/phase/fit.yaml"
        edit(self.phase, "solver:", "# the user's note\nsolver:")
        edit(root / "conf/config.yaml", "align:", "# and another\nalign:")
        self.own = {root / "data/notes.txt": b"mine", root / "data/more_0.mapping.yaml": b"# mine\nnotes: [day two]\n"}
        for file, content in self.own.items():
            file.write_bytes(content)
        self.own |= {root / name: (root / name).read_bytes() for name in ("data/robot/leg.xml", "data/log/log.csv")}
        self.exports, self.current, self.added = {1: self.exported()}, 1, 0
        self.present = {1}  # the numbers of the runs that the history must list

    def exported(self):
        return exported(self.workspace.root, self.folder, ("mjcf.xml",))

    def edit(self):
        key, value = self.random.choice(
            [
                ("simulation.timestep", self.random.choice([0.001, 0.002])),
                ("phases.fit.solver.seed", self.random.randrange(9)),
            ]
        )
        self.workspace.edit({key: value})

    def add(self):
        log = leg_log(2, self.added + 1, friction=0.25, viscous=0.15)
        file = plain.write_csv(self.folder / f"more_{self.added}.csv", log, LEG_JOINTS)
        self.own[file], self.added = file.read_bytes(), self.added + 1
        self.workspace.add(test=file)

    def check(self):
        self.workspace.run(["robot.controller.feedforward=gravity"], until="check")

    def run(self, *overrides, **options):
        assert self.workspace.run(*overrides, **options)["accepted"]
        (self.current,) = (each["number"] for each in self.workspace.history() if each["current"])
        self.exports.setdefault(self.current, self.exported())
        self.present = self.present | {self.current}

    def edit_during_a_run(self):
        stage, seed = self.random.choice(["configure", "check", "solve", "report"]), self.random.randrange(10, 99)
        override, saved = f"align={self.random.random() / 1e4}", []

        def save(event):
            if isinstance(event, StageStarted | StageCached) and event.stage == stage:
                saved.append(self.workspace.edit({"phases.fit.solver.seed": seed}))

        used = self.workspace.compose([override])
        self.run([override], on_event=save)
        assert saved and self.workspace.config == used and self.workspace.compose().phases["fit"].solver.seed == seed

    def cancel(self):
        stage, flag = self.random.choice(["check", "solve", "replay", "analyse"]), threading.Event()

        def stop(event):
            if isinstance(event, StageStarted) and event.stage == stage:
                flag.set()
                raise Cancelled

        with pytest.raises(Cancelled):
            self.workspace.run([f"align={self.random.random() / 1e4}"], on_event=stop, cancel=flag)

    def failure(self):
        with pytest.raises(InputError):
            self.workspace.run([BAD_CHECK], until=self.random.choice([None, "check"]))

    def restore(self):
        self.current = self.random.choice(sorted(self.present))
        self.workspace.restore(self.current)

    def gc(self):
        dvc(self.workspace.root, "gc", "--workspace", "--force")

    def export(self):
        with suppress(SysidError):
            self.workspace.export("usd", self.random.choice([*self.own, self.folder / "robot.zip"]))

    def take(self, step):
        conf = {file: file.read_text() for file in (self.workspace.root / "conf").rglob("*.yaml")}
        getattr(self, step)()
        assert self.exported() == self.exports[self.current], step
        assert {file: file.read_bytes() for file in self.own} == self.own, step
        assert {each["number"] for each in self.workspace.history()} == self.present, step
        lines = [
            line for file, text in conf.items() for line in set(text.splitlines()) ^ set(file.read_text().splitlines())
        ]
        if step == "restore":
            kept = "".join(file.read_text() for file in self.workspace.root.glob("history/**/*.*[nl]"))
            assert "the user's note" in kept and "and another" in kept
        elif step in Session.STEPS:
            asked = {"edit": ("timestep:", "seed:"), "edit_during_a_run": ("seed:",), "add": ("recording:",)}.get(
                step, ()
            )
            assert all(any(key in line for key in asked) for line in lines), (step, lines)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.installation) for seed in (1, 2))])
def test_whatever_is_done_the_last_run_exports_the_same_bytes_and_the_users_files_stay(leg, tmp_path, seed):
    session = Session(leg, tmp_path, seed)
    steps = list(Session.STEPS) * (2 if seed else 1)
    session.random.shuffle(steps)
    for step in steps:
        if seed:
            session.take(step)
        else:
            with without_dvc():
                session.take(step)


class TeamSession(Session):
    """The same user under git, with a second branch, and a teammate who fits in a clone."""

    STEPS = (*(step for step in Session.STEPS if step != "add"), "run", "switch", "switch", "merge", "pull")

    def __init__(self, root, folder, seed):
        super().__init__(root, folder, seed)
        dvc(root, "remote", "add", "-d", "store", folder / "remote")
        under_git(root)
        git(root, "branch", "-M", "one")
        git(root, "branch", "two")
        self.root, self.branch, self.other = root, "one", ("two", self.current, self.present)

    def commit(self):
        git(self.root, "add", "-A")
        git(self.root, "commit", "--allow-empty", "-m", "work")

    def switch(self):
        self.commit()
        here = self.branch, self.current, self.present
        (self.branch, self.current, self.present), self.other = self.other, here
        git(self.root, "checkout", self.branch)

    def take_in(self, revision, current, present):
        """The result is then that of the side whose dvc.lock is kept, or of the only side that has changed it."""
        side = self.random.choice(["--ours", "--theirs"])
        ours = (self.root / "dvc.lock").read_text()
        merge(self.root, revision, side)
        (result,) = (each["number"] for each in self.workspace.history() if each["current"])
        assert result in (self.current, current)
        assert result == current or (self.root / "dvc.lock").read_text() == ours
        self.current, self.present = result, self.present | present

    def merge(self):
        self.commit()
        self.take_in(*self.other)

    def pull(self):
        self.commit()
        clone = self.folder / f"clone_{len(self.exports)}"
        git(self.root, "clone", ".", clone)
        overrides = [f"align={self.random.random() / 1e4}"]
        assert Workspace(clone).run(overrides)["accepted"]
        theirs = exported(clone, self.folder, ("mjcf.xml",))
        (record,) = (each["record"] for each in Workspace(clone).history() if each["current"])
        pointer = record.replace(".json", ".dvc")
        git(clone, "add", "-A")
        git(clone, "commit", "-m", "a teammate's fit")
        dvc(clone, "push", pointer)
        self.run([f"align={self.random.random() / 1e4}"])  # so that both have taken the same number
        self.commit()
        git(self.root, "fetch", clone)
        number = max(self.exports) + 1
        self.exports[number] = theirs
        self.take_in("FETCH_HEAD", number, {number})
        dvc(self.root, "pull", pointer)


@pytest.mark.installation
@pytest.mark.parametrize("seed", [3, 4])
def test_the_same_holds_through_branches_merges_and_pulls(leg, tmp_path, seed):
    session = TeamSession(leg, tmp_path, seed)
    steps = list(TeamSession.STEPS)
    session.random.shuffle(steps)
    for step in [*steps, "run", "switch", "merge"]:
        session.take(step)

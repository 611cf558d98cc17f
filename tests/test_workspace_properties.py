"""Seeded sequences of what users do, after which every run and every file of theirs must be intact."""

import random
import threading
from contextlib import suppress

import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.harness import without_dvc
from sysid_pipeline import Cancelled, InputError, SysidError, Workspace
from sysid_pipeline.support.events import StageCached, StageStarted
from tests.support import LEG_JOINTS, edit, leg_log
from tests.workspaces import BAD_CHECK, dvc, exported, git, merge, under_git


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

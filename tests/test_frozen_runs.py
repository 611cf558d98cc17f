"""A finished run is a value, and nothing of the user's is lost."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from sysid_pipeline import Workspace
from tests.support import BIN, LEG_JOINTS, as_json, edit, leg_log, run, succeed, summary_of, sysid
from tests.workspaces import BAD_CHECK, dvc, exported, git, under_git

ASSET = "runs/fit/gate/robot.usda"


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
    assert summary["disturbances"] and "left out where an outside force acted: pushed" in done.stdout
    for options, figures in (
        ([pushed], "held_out"),
        (["--role", "validation"], "held_out"),
        (["--role", "train"], "train"),
    ):
        again = as_json("evaluate", "-C", root, *options, "--skip-disturbances")
        assert again["disturbances"] == summary["disturbances"] * (figures == "held_out")
        for when in ("before", "after"):
            reported = summary["undisturbed"].get(figures, summary[figures])[when]["position_rmse"]
            assert again[when]["position_rmse"] == pytest.approx(reported, rel=1e-9)
    whole = as_json("evaluate", "-C", root, "--role", "validation")["position_rmse"]
    assert whole == pytest.approx(summary["held_out"]["after"]["position_rmse"], rel=1e-9)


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

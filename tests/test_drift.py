"""`sysid drift` on simulated robots."""

import json
from contextlib import suppress

import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from sysid_pipeline import InputError, Workspace
from tests.support import LEG_JOINTS, leg_log, succeed, sysid

CHANGES = {
    "nothing": (None, None),
    "friction.elbow": (('name="elbow" axis="0 1 0" range="-2 2" frictionloss="0.25"', "0.25", "0.35"), 0.35),
    "gain.shoulder": (('joint="shoulder" kp="20.0" kv="1.0"', 'kp="20.0" kv="1.0"', 'kp="16" kv="0.8"'), 0.8),
    "gain.elbow": (('joint="elbow" kp="20.0" kv="1.0"', 'kp="20.0" kv="1.0"', 'kp="18.6" kv="0.93"'), 0.93),
    "payload.wrist_link.mass": (('mass="0.4"', "0.4", "0.6"), 0.2),
}


def test_changes_in_every_joint_do_not_hide_each_other(fitted_leg, tmp_path):
    file = plain.write_csv(tmp_path / "new.csv", leg_log(friction=0.6), LEG_JOINTS)
    changes = json.loads(sysid("drift", "-C", fitted_leg, file, "--json").stdout)["changes"]
    frictions = [change["after"] for change in changes if change["family"] == "friction"]
    assert frictions == pytest.approx([0.6] * 3, rel=0.05)


@pytest.mark.parametrize("name", CHANGES)
def test_drift_names_the_one_change_and_writes_nothing(fitted_leg, tmp_path, name):
    (edit, after), xml = CHANGES[name], plain.legs_xml(1, friction=0.25, viscous=0.15)
    xml = xml.replace(edit[0], edit[0].replace(*edit[1:])) if edit else xml
    log = plain.noisy(plain.record(xml, *plain.multisine(8, np.zeros(3), 5)), 5, levels={"position": 1e-4})
    file = plain.write_csv(tmp_path / "new.csv", log, LEG_JOINTS)
    kept = {
        each: each.read_bytes() for part in ("conf", "runs", "history") for each in (fitted_leg / part).rglob("*.*")
    }
    done = sysid("drift", "-C", fitted_leg, file, "--json")
    result = json.loads(done.stdout)
    assert [f"{each['family']}.{each['key']}" for each in result["changes"]] == [name] * bool(edit)
    assert result["answer"] == ("changed" if edit else "unchanged") and not result["mismatches"]
    assert done.returncode == 3 * bool(edit) and all(each.read_bytes() == content for each, content in kept.items())
    for change in result["changes"]:
        assert change["after"] == pytest.approx(after, rel=0.1) and change["low"] < change["after"] < change["high"]
        assert result["after"]["position_rmse"] < result["before"]["position_rmse"] / 2


def test_a_joint_that_seizes_no_longer_matches_and_is_named_with_its_time(fitted_leg, tmp_path):
    log = leg_log(8, friction=0.25, viscous=0.15)
    log = {name: log[name].copy() for name in ("time", "position", "position_command")}
    log["position"][500:, 1] = log["position"][500, 1] + np.random.default_rng(0).normal(0, 1e-4, 300)
    done = sysid("drift", "-C", fitted_leg, plain.write_csv(tmp_path / "new.csv", log, LEG_JOINTS), "--json")
    result = json.loads(done.stdout)
    assert done.returncode == 3 and result["answer"] == "no_longer_matches" and not result["changes"]
    worst = result["mismatches"][0]
    assert worst["joint"] == "elbow" and worst["worst_at"] > 5 and worst["error"] > 100 * worst["expected"]


@pytest.mark.real
def test_no_log_that_replays_three_times_worse_is_called_unchanged(awkward_logs, tmp_path):
    succeed("fit", tmp_path, "--robot", awkward_logs / "setups/arm.xml", "--train", awkward_logs / "setups/plain.csv")
    workspace, answers = Workspace(tmp_path), {}
    for file in (*awkward_logs.glob("setups/*.csv"), *awkward_logs.glob("faults/*.csv")):
        with suppress(InputError):
            result = workspace.drift(file)
            answers[file.stem] = result["answer"]
            is_worse = workspace.evaluate(file)["position_rmse"] > 3 * result["held_out"]["position_rmse"]
            assert result["answer"] != "unchanged" or not is_worse, file
    expected = {"plain": "unchanged", "zero_offset": "changed", "saturates": "no_longer_matches"}
    assert expected.items() <= answers.items()

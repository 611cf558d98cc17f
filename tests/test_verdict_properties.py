"""What holds of every run, on seeded legs that are as their model, or are pushed, or do not obey it at all."""

import json

import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from tests.support import LEG_JOINTS, as_json, succeed, summary_of, sysid

FAMILIES = ("--identify", "friction,viscous,armature", "analysis.enabled=false")


def written_log(file, seed, *, pushed=False, shaken=0.0):
    random = np.random.default_rng(seed)
    start, force = random.uniform(1.5, 3.0), random.choice([-12, 12]) * np.array([1.0, 0.5, 0.0])
    pushes = [(start, start + 0.7, "wrist_link", force)] * pushed
    log = plain.record(plain.legs_xml(1, friction=0.25), *plain.multisine(6, np.zeros(3), seed), pushes=pushes)
    log["position"] += shaken * np.sin(23 * log["time"])[:, None]
    return plain.write_csv(file, plain.noisy(log, seed, levels={"position": 1e-4}), LEG_JOINTS)


@pytest.mark.parametrize(("seed", "options"), [pytest.param(0, (), marks=pytest.mark.real), (1, FAMILIES)])
def test_test_data_changes_no_value(tmp_path, leg_files, seed, options):
    files = ("--robot", leg_files.robot, "--train", written_log(tmp_path / "train.csv", seed, pushed=True))
    test = written_log(tmp_path / "test.csv", seed + 10, pushed=True, shaken=0.05)
    succeed("fit", tmp_path / "without", *files, *options)
    succeed("fit", tmp_path / "with", *files, "--test", test, *options)
    without, with_test = summary_of(tmp_path / "without"), summary_of(tmp_path / "with")
    assert without["disturbances"] and with_test["test"]["after"]["position_rmse"] > 0.02
    for key in ("parameters", "changed", "held_out", "unlike_motion"):
        assert with_test[key] == without[key], key


@pytest.mark.parametrize(
    ("seed", "in_training", "held_out", "accepted"), [(2, 0.0, 0.0, True), (3, 0.5, 0.5, False), (4, 0.0, 0.3, False)]
)
def test_every_account_of_a_run_gives_one_verdict(tmp_path, leg_files, seed, in_training, held_out, accepted):
    train = written_log(tmp_path / "train.csv", seed, shaken=in_training)
    validation, root = written_log(tmp_path / "other.csv", seed + 10, shaken=held_out), tmp_path / "work"
    done = sysid("fit", root, "--robot", leg_files.robot, "--train", train, "--validation", validation, *FAMILIES)
    summary, gate = summary_of(root), root / "runs/fit/gate"
    audited = json.loads(sysid("audit", gate / "robot.usda", "--json").stdout)
    accounts = {
        "exit status": done.returncode == 0,
        "summary": summary["accepted"],
        "trust": summary["trust"]["level"] != "none",
        "phase": summary["phases"][0]["accepted"],
        "gate": json.loads((gate / "verdict.json").read_text())["accepted"],
        "metrics": json.loads((gate / "metrics.json").read_text())["accepted"],
        "audit": any(phase["verdict"] == "accepted" for phase in audited["phases"]),
        "history": as_json("history", "-C", root)["runs"][-1]["accepted"],
    }
    assert accounts == dict.fromkeys(accounts, accepted)


@pytest.mark.parametrize(("seed", "pushed"), [(5, False), (6, True)])
def test_the_reported_error_is_what_evaluate_gives_on_the_exported_file(tmp_path, leg_files, seed, pushed):
    train = written_log(tmp_path / "train.csv", seed)
    validation, root = written_log(tmp_path / "other.csv", seed + 10, pushed=pushed), tmp_path / "work"
    succeed("fit", root, "--robot", leg_files.robot, "--train", train, "--validation", validation, *FAMILIES)
    summary = summary_of(root)
    assert bool(summary["disturbances"]) == pushed
    for target, name in (("mjcf", "out.xml"), ("usd", "out.usda")):
        succeed("export", "-C", root, "--to", target, "--output", tmp_path / name)
        evaluated = as_json("evaluate", "-C", root, validation, "--asset", tmp_path / name)["position_rmse"]
        assert evaluated == pytest.approx(summary["held_out"]["after"]["position_rmse"], rel=0.01)

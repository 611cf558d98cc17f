"""Logs on which a close replay can hide a wrong model. An accepted fit must be honest on a wider motion."""

import contextlib

import pytest

from sysid_pipeline import SysidError, Workspace
from tests.support import codes
from tests.test_faults import ARM

pytestmark = pytest.mark.real

FOUND = {
    "unit_inertia": {"inertia"},
    "tenfold_inertia": {"inertia"},
    "heavy_link": {"mass"},
    "half_turn": {"encoder_bias"},
    "cable_spring": {"spring"},
    "self_locking": {"load_friction"},
}
NAMED = {
    "clock_drift": "the commands' clock",
    "battery_sag": "their supply sags",
    "parallelogram": "a motor turns with shoulder + elbow",
    "scaled_gains_logged": "does not explain the logs",
}


def fitted(awkward_logs, root, name):
    folder = awkward_logs / "unexplained"
    logs = {"train": folder / f"{name}.csv", "test": folder / f"{name}_other.csv"}
    workspace = Workspace.create(root, robot=folder / f"{name}.xml", **logs)
    with contextlib.suppress(SysidError):
        workspace.run()
    return workspace


def assert_honest(summary, truth):
    assert summary["accepted"]
    for family, true_values in truth.items():
        for entry, true in zip(summary["parameters"][family].values(), true_values):
            assert entry["low"] <= true <= entry["high"], family
    claimed = max(summary["held_out"]["after"]["position_rmse"], summary["unlike_motion"]["position_rmse"])
    assert summary["test"]["after"]["position_rmse"] <= min(summary["test"]["before"]["position_rmse"], 3 * claimed)


@pytest.mark.parametrize("name", FOUND)
def test_what_differs_is_fitted_and_nothing_is_invented(awkward_logs, tmp_path, name):
    summary = fitted(awkward_logs, tmp_path / "work", name).summary()
    assert_honest(summary, ARM)
    added = set(summary["parameters"]) - set(ARM)
    assert added and added <= FOUND[name]


@pytest.mark.parametrize("name", NAMED)
def test_what_no_family_can_fit_is_refused_with_its_cause(awkward_logs, tmp_path, name):
    summary = fitted(awkward_logs, tmp_path / "work", name).summary()
    assert not summary["accepted"] and NAMED[name] in summary["next"]


@pytest.mark.parametrize("name", ["native_dcmotor", "native_pid"])
def test_mujocos_own_servos_give_the_true_values(awkward_logs, tmp_path, name):
    summary = fitted(awkward_logs, tmp_path / "work", name).summary()
    assert_honest(summary, ARM)
    assert set(summary["parameters"]) == set(ARM)


def test_a_cascade_is_found_with_the_limits_that_its_log_reaches(awkward_logs, tmp_path):
    found = fitted(awkward_logs, tmp_path / "work", "cascade").summary()["parameters"]
    assert set(found) == {*ARM, "cascade"}
    for family, truth in ARM.items():
        assert [entry["value"] for entry in found[family].values()] == pytest.approx(truth, rel=0.02)
    cascade = {"shoulder.rate": 10, "shoulder.limit": 4, "shoulder.speed": 3, "elbow.rate": 10}
    assert {key: entry["value"] for key, entry in found["cascade"].items()} == pytest.approx(cascade, rel=0.01)


def test_a_slide_in_millimetres_is_mended_by_edits(awkward_logs, tmp_path):
    workspace = fitted(awkward_logs, tmp_path / "work", "slide_mm")
    for _ in ("the training log", "the test log"):
        assert codes(workspace.summary()["findings"], "error") == {"outside_limits"}
        workspace.fix()
        with contextlib.suppress(SysidError):
            workspace.run()
        if workspace.summary()["accepted"]:
            break
    assert_honest(workspace.summary(), {"friction": (8, 0.2), "viscous": (20, 0.1), "armature": (2, 0.02)})

"""The estimator as a library, and the promises that it keeps to whoever states a family's settings."""

import mujoco
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import least_squares

from benchmarks import plain_mujoco as plain
from sysid_pipeline import InputError, VerdictError, Workspace, audit, identify
from tests.support import LEG_JOINTS, leg_log, succeed, summary_of

POSITION = {"position": 1e-4}
TERMS = ["friction", "viscous"]


def values(summary, family):
    return [entry["value"] for entry in summary["parameters"][family].values()]


def fit(folder, log, *options, xml=None):
    (folder / "leg.xml").write_text(xml or plain.legs_xml(1))
    file = plain.write_csv(folder / "log.csv", log, LEG_JOINTS)
    succeed("fit", folder / "work", "--robot", folder / "leg.xml", "--train", file, *options)
    return summary_of(folder / "work")


def test_it_gives_a_workspaces_summary_and_writes_nothing(leg_files, fitted_leg, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    before = sorted(leg_files.robot.parent.iterdir())
    ours, theirs = identify(leg_files.robot, leg_files.log, families=TERMS).summary, summary_of(fitted_leg)
    assert not list(tmp_path.iterdir()) and sorted(leg_files.robot.parent.iterdir()) == before
    assert set(theirs) - set(ours) == {"format"} and ours["trust"] == theirs["trust"]
    assert ours["held_out"]["after"] == pytest.approx(theirs["held_out"]["after"], rel=1e-3)
    for family in TERMS:
        assert values(ours, family) == pytest.approx(values(theirs, family), rel=1e-4)


def test_a_spec_with_a_frame_or_arrays_gives_what_the_files_do(leg_files):
    spec, frame = mujoco.MjSpec.from_file(str(leg_files.robot)), pd.read_csv(leg_files.log)
    arrays = {
        name: frame.filter(regex=rf"^{name}(\.|$)").to_numpy().squeeze()
        for name in ("time", "position", "velocity", "effort", "position_command")
    }
    expected = values(identify(leg_files.robot, leg_files.log, families=TERMS).summary, "friction")
    for log in (frame, frame.set_index("time"), [arrays]):
        assert values(identify(spec, log, families=TERMS).summary, "friction") == pytest.approx(expected, rel=1e-6)
    assert spec.joint("elbow").frictionloss == 0.1


def test_a_spring_is_found_drawn_from_and_exported_to_plain_mujoco(tmp_path):
    truth = plain.legs_xml(1, friction=0.25).replace('name="elbow"', 'name="elbow" stiffness="1.5" springref="0.4"', 1)
    log = plain.noisy(plain.record(truth, *plain.multisine(8, np.zeros(3))), levels=POSITION)
    estimate = identify(mujoco.MjSpec.from_string(plain.legs_xml(1)), log)
    assert list(estimate.summary["parameters"]["spring"]) == ["elbow.stiffness", "elbow.rest"]
    draws, entry = estimate.draws(400), estimate.summary["parameters"]["friction"]["elbow"]
    assert len(draws) == 400 and 0.9 < draws["friction.elbow"].between(entry["low"], entry["high"]).mean() < 1
    assert estimate.export("mjcf", tmp_path / "out.xml")["accepted"]
    replayed = plain.record((tmp_path / "out.xml").read_text(), log["time"], log["position_command"])
    assert np.sqrt(np.mean((replayed["position"] - log["position"]) ** 2)) < 3e-4
    assert audit(tmp_path / "out.xml")["trust"] == estimate.summary["trust"]


def test_a_refused_fit_is_returned_and_gives_nothing_to_use(leg_files, tmp_path):
    log = leg_log(4, noise=POSITION)
    log["position"] += 0.5 * np.sin(23 * log["time"])[:, None]
    estimate = identify(leg_files.robot, log, families="friction")
    assert not estimate.summary["accepted"] and estimate.summary["trust"]["level"] == "none"
    for use in (estimate.draws, lambda: estimate.export("mjcf", tmp_path / "out.xml")):
        with pytest.raises(VerdictError, match="not accepted"):
            use()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"robot": 3}, "is not a robot"),
        ({"train": np.zeros((9, 3))}, "is not a log"),
        ({"train": []}, "no log was given"),
        ({"families": ["frition"]}, "friction"),
    ],
)
def test_a_wrong_argument_is_named(leg_files, change, message):
    with pytest.raises(InputError, match=message):
        identify(**{"robot": leg_files.robot, "train": leg_files.log} | change)


def test_the_search_keeps_a_users_tie_and_the_bounds_of_a_family_that_it_adds(tmp_path):
    xml = plain.legs_xml(1, friction=0.25).replace('frictionloss="0.25"', 'frictionloss="0.3"', 1)
    log = plain.noisy(plain.record(xml, *plain.multisine(6, np.zeros(3)), delay=0.02), levels=POSITION)
    tie = "phases.joints.parameters.friction={tie:{upper:[shoulder,elbow]}}"
    summary = fit(tmp_path, log, tie, "phases.joints.parameters.delay={bounds:[0,0.015],when:no_gains}")
    assert sorted(summary["parameters"]["friction"]) == ["upper", "wrist"]
    assert summary["changed"]["friction.shoulder"]["value"] == summary["changed"]["friction.elbow"]["value"]
    assert values(summary, "delay") == pytest.approx([0.015])


def test_a_recipe_with_no_prior_is_plain_least_squares(tmp_path):
    log = leg_log(
        4, delay=0.01, noise=POSITION, friction=0.25
    )  # the delay leaves a misfit, on which a prior would pull
    summary = fit(tmp_path, log, "--identify", "armature", "phases.fit.parameters.armature.prior=none")
    problem = Workspace(tmp_path / "work").problem("fit")
    best = least_squares(
        lambda point: problem.residuals(point[None])[0], problem.initial, bounds=(0, np.inf), diff_step=1e-4
    )
    assert values(summary, "armature") == pytest.approx(best.x, rel=0.01, abs=1e-5)

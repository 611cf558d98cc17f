"""Pushes are found and left out. A model's own faults are not."""

import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from sysid_pipeline import Workspace
from tests.support import LEG_JOINTS, as_json, codes, leg_log, refused, report_of, succeed, summary_of, sysid

PANDA = plain.panda_xml(plain.PANDA_TRUTH)
PUSHES = [(5.0, 6.0, "link7", (12.0, 0.0, -16.0)), (11.5, 12.0, "link5", (0.0, 20.0, 0.0))]
JOINT_TERMS = ("--identify", "friction,viscous,armature")


def fit_panda(folder, log, *options, seed=0):
    folder.mkdir(exist_ok=True)
    (folder / "panda.xml").write_text(plain.panda_xml(plain.PANDA_NOMINAL))
    plain.write_csv(folder / "log.csv", plain.noisy(log, seed), plain.PANDA_JOINTS)
    sysid("fit", folder / "work", "--robot", folder / "panda.xml", "--train", folder / "log.csv", *options)
    return summary_of(folder / "work")


def panda_log(seed=0, xml=PANDA, **options):
    return plain.record(xml, *plain.multisine(20, plain.PANDA_HOME, seed), **options)


def assert_true_values(summary):
    for family, true in plain.PANDA_TRUTH.items():
        assert [each["value"] for each in summary["parameters"][family].values()] == pytest.approx(true, rel=0.05)


@pytest.mark.parametrize("options", [JOINT_TERMS, pytest.param((), marks=pytest.mark.real)], ids=["plain", "search"])
def test_two_pushes_are_found_and_do_not_bend_the_values(tmp_path, options):
    summary = fit_panda(tmp_path, panda_log(pushes=PUSHES), *options)
    assert_true_values(summary)
    assert set(summary["parameters"]) == set(plain.PANDA_TRUTH) and len(summary["disturbances"]) == len(PUSHES)
    for found, (start, end, link, force) in zip(summary["disturbances"], PUSHES):
        assert (found["start"], found["end"]) == pytest.approx((start, end), abs=0.2)
        assert found["links"][0] == link and found["force"] == pytest.approx(force, abs=3)
    whole = summary["train"]["after"]["position_rmse"]
    assert whole > 10 * summary["undisturbed"]["train"]["after"]["position_rmse"] and "disturbed" in codes(
        summary["findings"]
    )
    assert sum(len(chunk["skipped"]) for chunk in report_of(tmp_path / "work")["chunks"]) == len(PUSHES)

    every, calm = (
        as_json("evaluate", "-C", tmp_path / "work", tmp_path / "log.csv", *more)
        for more in ([], ["--skip-disturbances"])
    )
    assert every["samples"] == 2000 and every["position_rmse"] == calm["every_sample"]["position_rmse"]
    assert calm["position_rmse"] < 2e-4 < calm["before"]["position_rmse"] and len(calm["disturbances"]) == len(PUSHES)
    problem = Workspace(tmp_path / "work").problem(summary["phases"][0]["name"])
    assert problem.cost(problem.solve().values)[0] < 1.3


@pytest.mark.real
def test_a_push_in_held_out_data_is_reported_and_also_left_out_of_before_and_after_alike(tmp_path):
    push = [(18.0, 18.8, "link7", (0.0, 16.0, 12.0))]
    pushed, clean = (
        fit_panda(tmp_path / name, panda_log(pushes=own), *JOINT_TERMS) for name, own in (("a", push), ("b", []))
    )
    assert len(pushed["disturbances"]) == 1 and not clean["disturbances"] and not clean["every_sample"]
    for when in ("before", "after"):
        figure = pushed["undisturbed"]["held_out"][when]["position_rmse"]
        assert figure == pytest.approx(clean["held_out"][when]["position_rmse"], rel=0.25)
        assert pushed["held_out"][when] == pushed["phases"][0][when]
        assert figure < 0.6 * pushed["held_out"][when]["position_rmse"]


@pytest.mark.real
def test_a_long_push_stays_in_until_the_user_excludes_it(tmp_path):
    summary = fit_panda(tmp_path, panda_log(pushes=[(4.0, 9.5, "link7", (0.0, 0.0, -20.0))]), *JOINT_TERMS)
    fix = next(each["fix"] for each in summary["findings"] if each["code"] == "disturbance_kept")
    assert not summary["disturbances"] and summary["trust"]["level"] != "values"
    succeed("run", "-C", tmp_path / "work", fix.split("'")[1])
    assert_true_values(summary_of(tmp_path / "work"))


@pytest.mark.real
def test_twenty_clean_logs_lose_nothing(tmp_path):
    found = [
        fit_panda(tmp_path / str(seed), panda_log(seed), *JOINT_TERMS, seed=seed)["disturbances"] for seed in range(20)
    ]
    assert not any(found)


LACKING = {
    "delay": {"delay": 0.02},
    "saturation": {
        "xml": PANDA.replace(
            'joint2" kp="600" kv="30" forcerange="-87 87', 'joint2" kp="600" kv="30" forcerange="-30 30'
        )
    },
    "stop": {"xml": PANDA.replace("-3.0718 -.0698", "-3.0718 -1.8")},
    "load": {"xml": PANDA.replace("0.735522", "1.5")},
}


@pytest.mark.real
@pytest.mark.parametrize("effect", LACKING)
def test_a_missing_effect_is_no_disturbance(tmp_path, effect):
    log = panda_log(**LACKING[effect])
    assert np.abs(log["position"] - panda_log()["position"]).max() > 0.005
    summary = fit_panda(tmp_path, log, *JOINT_TERMS)
    assert not summary["stopped"] and not summary["disturbances"]


def test_an_excluded_stretch_may_hold_anything(tmp_path):
    log = leg_log(friction=0.25)
    log["position"][300:340] += 0.3
    (tmp_path / "leg.xml").write_text(plain.legs_xml(1))
    files = ("--robot", tmp_path / "leg.xml", "--train", plain.write_csv(tmp_path / "log.csv", log, LEG_JOINTS))
    succeed("fit", tmp_path / "work", *files, "--identify", "friction", "recordings.log.exclude=[[2.99,3.4]]")
    values = [each["value"] for each in summary_of(tmp_path / "work")["parameters"]["friction"].values()]
    assert values == pytest.approx([0.25] * 3, rel=0.02)
    assert "runs from 0 to 7.99 s" in refused("run", "-C", tmp_path / "work", "recordings.log.exclude=[[30,40]]")
    assert "not before" in refused("run", "-C", tmp_path / "work", "recordings.log.exclude=[[4,3]]")

"""When the model lacks something, the run says what, and its intervals still hold the truth."""

import mujoco
import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from tests.support import ALL_KNOWN, LEG_JOINTS, codes, leg_log, succeed, summary_of

TRUTH = {"friction": 0.25, "viscous": 0.15, "armature": 0.02}
TRUE_LEG = plain.legs_xml(1, **TRUTH)


def logged(xml, rate=100):
    return plain.noisy(plain.record(xml, *plain.multisine(8, np.zeros(3), rate=rate)), levels={"position": 1e-4})


def fit(folder, log, *options):
    (folder / "leg.xml").write_text(plain.legs_xml(1))
    file = plain.write_csv(folder / "log.csv", log, LEG_JOINTS)
    succeed("fit", folder / "work", "--robot", folder / "leg.xml", "--train", file, *options)
    return summary_of(folder / "work")


LACKS = {
    "commands=interpolate": lambda: {name: values[::10] for name, values in logged(TRUE_LEG, 500).items()},
    "feedforward=gravity": lambda: logged(TRUE_LEG.replace("<body ", '<body gravcomp="1" ')),
    "`effort_limit`": lambda: logged(TRUE_LEG.replace('forcerange="-30 30"', 'forcerange="-1.6 1.6"')),
    "`payload`": lambda: logged(TRUE_LEG.replace('mass="0.4"', 'mass="0.7"')),
    "`mass`": lambda: logged(
        TRUE_LEG.replace(
            '"0.4" pos=".01 .02 -.1" diaginertia=".006 .005 .002"',
            '"0.8" pos=".01 .02 -.1" diaginertia=".012 .01 .004"',
        )
    ),
}


@pytest.mark.parametrize("lack", LACKS)
def test_a_better_model_is_named_and_no_identifiable_value_is_far_outside_its_interval(tmp_path, lack):
    summary = fit(tmp_path, LACKS[lack](), "--identify", ",".join(TRUTH), "waive=[unexplained]")
    assert summary["trust"]["level"] == "motion"
    assert lack in summary["next"] and "better_model" in codes(summary["findings"], "warning")
    entries = [(entry, true) for family, true in TRUTH.items() for entry in summary["parameters"][family].values()]
    least_bias = 0.05 if lack == "`effort_limit`" else 0.3  # only one joint saturates, and so counts for little
    assert any(abs(entry["value"] / true - 1) > least_bias for entry, true in entries)
    for entry, true in entries:
        assert entry["verdict"] != "identifiable" or 0.9 * entry["low"] < true < 1.1 * entry["high"]


def test_the_same_fit_with_nothing_lacking_calls_its_values_identifiable(tmp_path):
    """Without this, the test above would pass if nothing were ever identifiable."""
    parameters = fit(tmp_path, logged(TRUE_LEG), "--identify", ",".join(TRUTH), ALL_KNOWN)["parameters"]
    for family, true in TRUTH.items():
        for entry in parameters[family].values():
            assert entry["verdict"] == "identifiable" and entry["value"] == pytest.approx(true, rel=0.03)


@pytest.mark.parametrize("levels", [{"position": 1e-4}, plain.NOISE], ids=["positions", "effort"])
def test_a_wrong_damping_gain_does_not_pass_for_measured_viscous_friction(tmp_path, levels):
    damped = TRUE_LEG.replace('kv="1.0"', 'kv="1.6"')
    assert damped != TRUE_LEG
    summary = fit(tmp_path, plain.noisy(plain.record(damped, *plain.multisine(8, np.zeros(3))), levels=levels))
    for entry in summary["parameters"]["viscous"].values():
        assert entry["verdict"] != "identifiable" and 0.9 * entry["low"] < TRUTH["viscous"] < entry["high"]


def test_the_intervals_allow_for_a_controller_that_holds_its_effort_for_a_step(tmp_path):
    """The model's drives are implicit, so this lowers the fitted armature by the step times the damping gain."""
    model = mujoco.MjModel.from_xml_string(TRUE_LEG)
    model.actuator_gainprm[:, 0], model.actuator_biasprm[:] = 1.0, 0.0
    time, commands = plain.multisine(8, np.zeros(3))
    data, positions = mujoco.MjData(model), []
    for command in commands:
        positions.append(data.qpos.copy())
        for _ in range(round(time[1] / model.opt.timestep)):
            data.ctrl[:] = 20 * (command - data.qpos) - data.qvel
            mujoco.mj_step(model, data)
    log = {"time": time, "position_command": commands, "position": np.array(positions)}
    summary = fit(tmp_path, plain.noisy(log, levels={"position": 1e-4}), "--identify", ",".join(TRUTH))
    for entry in summary["parameters"]["armature"].values():
        assert entry["value"] < 0.95 * TRUTH["armature"] and entry["high"] > TRUTH["armature"]


def test_a_joint_whose_sign_no_weight_shows_is_named(tmp_path, fitted_leg):
    def turntable(xml):
        return xml.replace('name="shoulder" axis="1 0 0"', 'name="shoulder" axis="0 0 1"')

    robot, log = tmp_path / "leg.xml", plain.write_csv(tmp_path / "log.csv", logged(turntable(TRUE_LEG)), LEG_JOINTS)
    robot.write_text(turntable(plain.legs_xml(1)))
    succeed("fit", tmp_path / "work", "--robot", robot, "--train", log, "--identify", ",".join(TRUTH))
    messages = {finding["code"]: finding["message"] for finding in summary_of(tmp_path / "work")["findings"]}
    assert "loads shoulder, so" in messages["weightless_joints"]
    assert "weightless_joints" not in codes(summary_of(fitted_leg)["findings"])


def test_an_error_that_nothing_explains_is_a_warning_and_a_good_fit_has_none(tmp_path, fitted_leg):
    log = logged(TRUE_LEG)
    log["position"][:, 2] += 0.02 * np.sin(40 * log["time"])
    assert "above_noise" in codes(fit(tmp_path, log, "--identify", ",".join(TRUTH))["findings"], "warning")
    assert not codes(summary_of(fitted_leg)["findings"], "warning")


def test_rejected_joint_terms_are_tried_again_with_the_drive(tmp_path):
    summary = fit(
        tmp_path,
        leg_log(gain=0.7, **TRUTH),
        "--recipe",
        "stepwise",
        "campaign=[joints,drive]",
        "phases.joints.gate.cost_falls_percent=99.99",
    )
    assert [phase["accepted"] for phase in summary["phases"]] == [False, True]
    assert summary["parameters"]["friction"]["elbow"]["value"] == pytest.approx(TRUTH["friction"], rel=0.03)


def test_a_solve_that_stops_short_or_at_a_bound_is_told_so(tmp_path):
    short = ("phases.fit.solver.optimizer=adam", "phases.fit.solver.max_iterations=3")
    summary = fit(tmp_path, leg_log(friction=0.25), "--identify", "friction", *short)
    assert "stopped_short" in codes(summary["findings"]) and "needs_joint_refit" not in codes(summary["findings"])
    succeed(
        "run",
        "-C",
        tmp_path / "work",
        "phases.fit.solver={optimizer:auto,max_iterations:20}",
        "phases.fit.parameters.friction.bounds=[0,0.2]",
    )
    assert "widen" in [each["action"] for each in summary_of(tmp_path / "work")["advice"]]

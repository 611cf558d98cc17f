"""Verdicts, intervals, advice, gates and alignment."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.coverage import coverage
from benchmarks.harness import dataset_from, posterior_at, problem_from, recording_from, robot_from
from sysid_pipeline.estimation.checks.alignment import estimate_offset
from sysid_pipeline.estimation.checks.effort_gain import gain_findings, regress_gain
from sysid_pipeline.estimation.conclusions.advice import advise
from sysid_pipeline.estimation.conclusions.next_step import forward_step
from sysid_pipeline.estimation.conclusions.refits import Refits
from sysid_pipeline.estimation.gate import GatePolicy, judge
from sysid_pipeline.estimation.identifiability import assess, verdict_findings
from sysid_pipeline.estimation.settings import ResidualSettings, SimulationSettings
from sysid_pipeline.estimation.stability import drive_responses
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.operations.correction import unexplained_effort
from sysid_pipeline.telemetry.chunking import SplitSettings
from tests.support import LEG_NOISE, leg_log

MOTION_ONLY = {"position": 1e-4, "velocity": 5e-3}


def leg_dataset(*logs, **options):
    return dataset_from(robot_from(plain.legs_xml(1)), *logs, **options)


def solved(dataset, families):
    problem = problem_from(dataset, families)
    return posterior_at(dataset, problem, problem.solve().values)


def refits(found, iterations=0):
    return Refits(found.dataset, found.augmented.problem, iterations)


def verdicts(fit):
    return {name: entry["verdict"] for name, entry in assess(fit)["parameters"].items()}


def test_intervals_cover_the_truth():
    assert 0.88 <= coverage(8, 0.0, seconds=12) < 1


@pytest.mark.real
def test_filtered_noise_in_the_positions_counts_as_misfit_and_errs_on_the_safe_side():
    assert coverage(4, 0.85, seconds=12) >= 0.95


def test_damping_alone_gets_real_verdicts():
    assert set(verdicts(solved(leg_dataset(leg_log()), "damping")).values()) == {"identifiable"}


def test_values_that_make_up_for_one_at_a_bound_are_not_identifiable():
    dataset = leg_dataset(leg_log(viscous=0.5, noise=MOTION_ONLY))
    found = verdicts(solved(dataset, {"friction": {}, "viscous": {"bounds": (0, 0.1)}}))
    assert found["viscous.elbow"] == "at_bound" and found["friction.elbow"] != "identifiable"


def test_default_bounds_reach_a_geared_servo_that_states_no_effort_limit():
    xml = (
        '<mujoco><option integrator="implicitfast"/><worldbody><body><joint name="horn" {}/>'
        '<inertial mass="0.005" pos=".01 0 0" diaginertia="2e-7 2e-7 2e-7"/></body></worldbody>'
        '<actuator><position joint="horn" kp="0.3" kv="0.003"/></actuator></mujoco>'
    )
    truth = xml.format('frictionloss="0.004" damping="0.002" armature="1e-4"')
    log = plain.noisy(plain.record(truth, *plain.multisine(8, np.zeros(1))), levels=MOTION_ONLY)
    fit = solved(dataset_from(robot_from(xml.format("")), log), "friction,viscous,armature")
    assert np.allclose(fit.space.initial, [0.004, 0.002, 1e-4], rtol=0.05)


def test_an_unlogged_finger_starts_on_its_constraint():
    finger = '<body><joint name="{}" type="slide" axis="1 0 0" ref="{}"/><geom size=".02" contype="0"/></body>'
    xml = (
        f"<mujoco><worldbody>{finger.format('left', 0)}{finger.format('right', 0.01)}</worldbody>"
        '<equality><joint joint1="right" joint2="left" polycoef="0 -1 0 0 0"/></equality>'
        '<actuator><position joint="left" kp="200" kv="5"/></actuator></mujoco>'
    )
    time = np.arange(50) / 100
    log = {"time": time} | dict.fromkeys(("position", "position_command"), 0.02 + 0.01 * time[:, None])
    restarts = dataset_from(robot_from(xml), log).training[0].restarts
    assert np.allclose(restarts.position, [0.02, -0.01]) and np.allclose(restarts.velocity, [0.01, -0.01])


def test_a_joint_that_never_moves_is_not_identifiable():
    time, commands = plain.multisine(8, np.zeros(3))
    log = plain.noisy(plain.record(plain.legs_xml(1, friction=2), time, commands * [1, 1, 0]), levels=LEG_NOISE)
    found = verdicts(
        solved(dataset_from(robot_from(plain.legs_xml(1, friction=1.5)), log), "friction,viscous,armature")
    )
    assert found["friction.elbow"] == "identifiable"
    assert "identifiable" not in [verdict for name, verdict in found.items() if name.endswith("wrist")]


def test_gains_that_the_log_states_have_no_effect_and_are_held():
    dataset = leg_dataset(leg_log(friction=0.2) | {"stiffness": np.full((1, 3), 20.0)})
    problem = problem_from(
        dataset,
        "friction,stiffness",
        optimizer="cma_es",
        max_iterations=30,
    )
    solution = problem.solve()
    assert solution.held == problem.names[3:] and np.array_equal(solution.values[3:], problem.initial[3:])
    assert list(verdicts(posterior_at(dataset, problem, solution.values)).values())[3:] == ["no_effect"] * 3


def test_mass_gains_and_friction_without_effort_are_coupled():
    xml = plain.legs_xml(1, viscous=0, armature=0)
    log = plain.noisy(plain.record(xml, *plain.multisine(8, np.zeros(3))), levels=MOTION_ONLY)
    fit = solved(dataset_from(robot_from(xml), log), "mass,stiffness,damping,friction")
    assert set(verdicts(fit).values()) == {"coupled"} and assess(fit)["rank"] == 11


def test_a_coupled_pair_is_put_in_words():
    (group,) = assess(
        solved(
            leg_dataset(leg_log(noise=MOTION_ONLY)),
            {"viscous": {"joints": ["elbow"]}, "damping": {"joints": ["elbow"]}},
        )
    )["groups"]
    assert group["text"] == "only viscous + damping of elbow is determined: fix one, or log effort"


def test_a_value_that_only_hides_another_is_not_said_to_be_undetermined():
    noise = {"position": 2e-3, "velocity": 0.1, "effort": 0.3}
    dataset = leg_dataset(leg_log(noise=noise))
    found = assess(solved(dataset, {"viscous": {"joints": ["elbow"]}, "damping": {"joints": ["elbow"]}}))
    assert [entry["verdict"] for entry in found["parameters"].values()] == ["coupled", "identifiable"]
    assert "viscous.elbow cannot be told from a small change in damping.elbow" in found["groups"][0]["text"]


@pytest.mark.parametrize("noise", [MOTION_ONLY, LEG_NOISE])
@pytest.mark.parametrize(("delay", "expected"), [(0.02, ("open", "delay")), (0.0, ("stop", None))])
def test_the_first_advice(delay, expected, noise):
    fit = solved(leg_dataset(leg_log(12, delay=delay, friction=0.2, noise=noise)), "friction,viscous,armature")
    better = forward_step(fit.dataset, fit.space.parameters, ResidualSettings())[1]
    first = advise(assess(fit) | {"refit_gain": 0.0, "noise_ratio": {"position": 1.0}}, "fit", better)[0]
    assert (first["action"], first.get("family")) == expected


def test_weak_motors_are_found_from_effort_alone():
    gains = np.linspace(0.76, 0.95, 7)
    xml = plain.panda_xml(plain.PANDA_TRUTH)
    spec = mujoco.MjSpec.from_string(xml)
    for actuator, gain in zip(spec.actuators, gains):
        actuator.gainprm, actuator.biasprm = actuator.gainprm * gain, actuator.biasprm * gain
    log = plain.noisy(plain.record(spec.to_xml(), *plain.multisine(20, plain.PANDA_HOME), delay=0.01))
    regressed = regress_gain(dataset_from(robot_from(plain.panda_xml(plain.PANDA_NOMINAL)), log).training)
    assert np.allclose([entry["gain"] for entry in regressed.values()], gains, rtol=0.02)
    assert gain_findings(regressed)[0].code == "gain_disagrees"


@pytest.mark.parametrize("iterations", [0, 3])
def test_a_recording_that_disagrees_is_named_and_widens_the_intervals(iterations):
    agreeing = [leg_log(4, seed, friction=0.2) for seed in range(3)]
    dataset = leg_dataset(*agreeing, leg_log(4, 3, friction=0.4))
    fit = solved(dataset, "friction")
    assert "log3 disagrees" in refits(fit, iterations).leave_one_out()[1][0].message
    assert all(entry["low"] < 0.2 for entry in assess(fit)["parameters"].values())
    assert not refits(solved(leg_dataset(*agreeing), "friction"), iterations).leave_one_out()[1]


def test_values_that_belong_to_the_step_are_named():
    fine = plain.legs_xml(1).replace('timestep="0.002"', 'timestep="0.0002"')
    dataset = leg_dataset(plain.noisy(plain.record(fine, *plain.multisine(8, np.zeros(3))), levels=MOTION_ONLY))
    fit = solved(dataset, "friction,armature")
    table, (finding,) = refits(fit).step_dependence(fit.dataset, assess(fit))
    wrist, friction = table["friction.wrist"], fit.space.initial[2]
    assert wrist["belongs_to_step"] and "friction.wrist" in finding.message and "armature" not in finding.message
    assert abs(friction * (1 + wrist["change_to_zero_step"]) - 0.1) < abs(friction - 0.1) / 3


def test_natural_frequency_uses_the_full_inertia():
    dataset = leg_dataset(leg_log(1))
    wrist, inertia = (
        drive_responses(dataset.training[0], dataset.robot.dynamics)[2],
        0.005 + 0.4 * (0.01**2 + 0.1**2) + 0.01,
    )
    assert wrist.natural_frequency == pytest.approx(np.sqrt(20 / inertia) / (2 * np.pi))
    assert wrist.damping_ratio == pytest.approx(1.05 / (2 * np.sqrt(20 * inertia)))


def test_the_correction_is_the_effort_that_the_model_lacks():
    log = leg_log(friction=0.3, noise={"position": 1e-6, "effort": 1e-4})
    wrong = leg_dataset(log)
    right = wrong.with_dynamics(replace(wrong.robot.dynamics, friction=np.full(3, 0.3)))
    missing, left = (unexplained_effort(each, each.engine()[0], 4.0)["correction_rms"] for each in (wrong, right))
    assert missing == pytest.approx(0.2, rel=0.3) and left < missing / 2


@pytest.mark.parametrize("channels", [plain.NOISE, MOTION_ONLY])
@pytest.mark.parametrize("offset", [0.0, 0.536])
def test_auto_alignment_does_not_mistake_servo_lag_for_offset(offset, channels):
    log = plain.noisy(
        plain.record(plain.panda_xml(plain.PANDA_TRUTH), *plain.multisine(16, plain.PANDA_HOME), delay=offset),
        levels=channels,
    )
    robot = robot_from(plain.panda_xml(plain.PANDA_NOMINAL))
    found, findings = estimate_offset(
        recording_from(log, plain.PANDA_JOINTS), SplitSettings(), robot, Controller(), SimulationSettings()
    )
    assert found["offset"] == pytest.approx(offset, abs=0.002) and found["spread"] < 0.004 and not findings


def scores(cost, position, effort, elbow=None):
    figures = {"position_rmse": position, "effort_rmse": effort}
    return figures | {
        "cost": cost,
        "diverged": cost is None,
        "joints": {"elbow": {"position_rmse": elbow or position}},
        "chunks": {},
    }


@pytest.mark.parametrize(
    ("policy", "after", "hits", "failed"),
    [
        ({}, scores(9, 1, 1), ["friction.elbow"], []),
        ({}, scores(10, 1, 1), [], ["cost_falls"]),
        ({}, scores(5, 1.1, 0.1), [], ["worsen.position"]),
        ({}, scores(None, None, None), [], ["stable", "cost_falls", "worsen.position"]),
        ({"improve_percent": {"effort": 10}}, scores(9, 1, 0.91), [], ["improve.effort"]),
        ({"improve_percent": {"effort": 10}}, scores(9, 1, 0.9), [], []),
        ({"improve_percent": {"velocity": 1}}, scores(9, 1, 1), [], ["improve.velocity"]),
        ({"no_bound_hits": True}, scores(9, 1, 1), ["friction.elbow"], ["no_bound_hits"]),
        ({"no_regression": True}, scores(9, 0.9, 1, elbow=1.001), [], ["no_regression"]),
    ],
)
def test_gate_rules(policy, after, hits, failed):
    assert [
        rule["rule"] for rule in judge(GatePolicy(**policy), scores(10, 1, 1), after, hits) if not rule["passed"]
    ] == failed


def test_an_interval_spans_what_a_partner_at_zero_could_take():
    dataset = leg_dataset(leg_log(noise=MOTION_ONLY))
    problem = problem_from(dataset, "viscous,damping")
    found = assess(posterior_at(dataset, problem, np.repeat([1.05, 0.0], 3)))["parameters"]
    assert found["viscous.elbow"]["verdict"] == "coupled" and found["viscous.elbow"]["low"] <= 0.05


def test_a_value_that_had_to_leave_its_start_is_not_said_to_be_held():
    entry = {"verdict": "no_effect", "at_bound": False, "held_by_prior": False}
    parameters = {"friction.stuck": entry | {"moved": True}, "viscous.stuck": entry | {"moved": False}}
    moved, held = verdict_findings({"parameters": parameters, "groups": []})
    assert moved.severity == "warning" and "friction.stuck" in moved.cause and "friction.stuck" not in held.cause

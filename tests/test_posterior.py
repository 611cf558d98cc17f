"""Intervals and acceptance when the robot is not quite its model."""

import json
from dataclasses import replace

import numpy as np
import pytest
from sysid_pipeline.identification.acceptance import implausible, unexplained_joints

from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, problem_from, robot_from
from sysid_pipeline.estimation.posterior import posterior
from sysid_pipeline.estimation.settings import ResidualSettings, Uncertainty
from tests.support import LEG_JOINTS, codes, leg_log, refused, succeed, summary_of, sysid
from tests.test_faults import ARM

POSITION = {"position": 1e-4}
KNOWN = dict.fromkeys(Uncertainty.model_fields, 0.0)


def fitted(log, families="friction,viscous,armature"):
    dataset = dataset_from(robot_from(plain.legs_xml(1)), log)
    problem = problem_from(dataset, families)
    values = problem.solve().values
    return (
        dataset,
        dataset.with_dynamics(problem.space.dynamics(values[None])[0]),
        problem.starting_at(values).space.parameters,
    )


def test_the_spread_is_what_the_priors_on_scale_imply():
    """Motion stays the same if masses, gains and joint terms all grow alike. Priors of 10% fix that scale:
    three independent ones on masses, and three on gains, which with a correlation of a half are worth 1.5.
    """
    source, dataset, parameters = fitted(leg_log(4, noise=POSITION, friction=0.25, viscous=0.15, armature=0.02))
    doubts = Uncertainty(**KNOWN | {"mass": 0.1, "gain": 0.1})
    found = posterior(dataset, parameters, source.robot.dynamics, ResidualSettings(), doubts)
    assert found.spread[:3] / 0.25 == pytest.approx(0.1 / np.sqrt(4.5), rel=0.1)
    assert not posterior(
        dataset, parameters, source.robot.dynamics, ResidualSettings(), Uncertainty(**KNOWN)
    ).spread.any()


def test_a_clock_that_is_off_is_measured_where_all_else_is_known():
    log = leg_log(4, noise=POSITION, friction=0.25, viscous=0.15, armature=0.02)
    source, dataset, parameters = fitted(log | {"time": log["time"] / 1.02})
    found = posterior(
        dataset, parameters, source.robot.dynamics, ResidualSettings(), Uncertainty(**KNOWN | {"clock": 0.05})
    )
    assert found.assumed["clock"][0] == pytest.approx(0.02, abs=0.003)
    assert found.centre[6:] == pytest.approx(0.02, rel=0.05)


def test_a_joint_that_is_replayed_no_better_than_a_constant_is_singled_out():
    log = leg_log(4, noise=POSITION)
    log["position"][:, 2] = 0.2 * np.sin(23 * log["time"])
    dataset = dataset_from(robot_from(plain.legs_xml(1)), log)
    assert unexplained_joints(dataset, dataset.training, dataset.fast_engine(), dataset.robot.dynamics)[0].tolist() == [
        False,
        False,
        True,
    ]


def test_values_far_outside_their_priors_are_refused():
    dataset = dataset_from(robot_from(plain.legs_xml(1)), leg_log(2))
    source, parameters = dataset.robot.dynamics, problem_from(dataset, "friction,com,encoder_bias").space.parameters
    usual = replace(source.with_values(friction=3.0, encoder_bias=0.2), com=source.com + 0.02)
    assert not list(implausible(parameters, usual, source, Uncertainty()))
    absurd = replace(source.with_values(friction=30.0, encoder_bias=0.85), com=source.com + 0.12)
    assert len(list(implausible(parameters, absurd, source, Uncertainty()))) == 3


def test_validation_data_in_which_nothing_moves_earns_no_trust_in_the_values(tmp_path, leg_files):
    time = np.arange(200) / 100
    still = plain.noisy(plain.record(plain.legs_xml(1, friction=0.25), time, np.zeros((200, 3))))
    files = (
        "--robot",
        leg_files.robot,
        "--train",
        leg_files.log,
        "--validation",
        plain.write_csv(tmp_path / "still.csv", still, LEG_JOINTS),
    )
    succeed(
        "fit",
        tmp_path / "work",
        *files,
        "--identify",
        "friction",
        "phases.fit.gate={cost_falls_percent:null,worsen_percent:{position:null}}",
    )
    assert summary_of(tmp_path / "work")["trust"]["level"] == "motion"


@pytest.mark.real
def test_a_joint_that_nothing_explains_keeps_its_source_and_the_others_are_accepted(tmp_path, leg_files):
    log = leg_log(noise=POSITION, friction=0.25)
    log["position"][:, 2] += 0.5 * np.sin(23 * log["time"])
    succeed(
        "fit",
        tmp_path / "work",
        "--robot",
        leg_files.robot,
        "--train",
        plain.write_csv(tmp_path / "log.csv", log, LEG_JOINTS),
    )
    summary = summary_of(tmp_path / "work")
    assert "joint_unexplained" in codes(summary["findings"]) and "wrist" in summary["next"]
    assert list(summary["parameters"]["friction"]) == LEG_JOINTS[:2] and "friction.wrist" not in summary["changed"]


@pytest.mark.real
def test_a_banned_family_is_not_brought_in_by_another(tmp_path, leg_files):
    xml = plain.legs_xml(1, friction=0.2).replace('mass="0.4"', 'mass="0.7"')
    log = plain.write_csv(
        tmp_path / "log.csv", plain.noisy(plain.record(xml, *plain.multisine(6, np.zeros(3)))), LEG_JOINTS
    )
    sysid(
        "fit",
        tmp_path / "work",
        "--robot",
        leg_files.robot,
        "--train",
        log,
        "phases.joints.solver.search_without=[com,payload]",
    )
    families = set(summary_of(tmp_path / "work")["parameters"])
    assert "mass" in families and not families & {"com", "inertia"}


ASSUMED = (
    "exact controller_100hz explicit_pd fine_step heavier_links weak_motors clock_2_percent slow_logger velocity_4ms "
    "effort_only"
)


@pytest.mark.real
@pytest.mark.parametrize("name", ASSUMED.split())
def test_intervals_and_ranges_hold_the_truth(awkward_logs, tmp_path, name):
    robot = awkward_logs / f"setups/{'arm_motors' if name == 'effort_only' else 'arm'}.xml"
    succeed("fit", tmp_path, "--robot", robot, "--train", awkward_logs / f"assumptions/{name}.csv")
    succeed("export", "-C", tmp_path, "--to", "ranges", "--output", tmp_path / "ranges.json")
    gain = 0.8 if name == "weak_motors" else 1.0
    truth = ARM | {"stiffness": (30 * gain, 20 * gain), "damping": (1.5 * gain, gain), "delay": (0, 0)}
    truth["hidden_servo"] = (30, 1.5, 20, 1.0)  # each joint's stiffness and damping
    for found in (summary_of(tmp_path), json.loads((tmp_path / "ranges.json").read_text())):
        for family, entries in found["parameters"].items():
            for entry, true in zip(entries.values(), truth[family]):
                assert entry["low"] <= true <= entry["high"], family
    assert {each["verdict"] for each in summary_of(tmp_path)["parameters"]["friction"].values()} == {"identifiable"}


@pytest.mark.real
def test_damping_that_was_not_told_from_viscous_friction_cannot_be_replaced(awkward_logs, tmp_path):
    folder = awkward_logs / "assumptions"
    succeed("fit", tmp_path, "--robot", folder / "no_gains.urdf", "--train", folder / "exact.csv")
    for entry, true in zip(summary_of(tmp_path)["parameters"]["viscous"].values(), ARM["viscous"]):
        assert entry["verdict"] == "coupled" and entry["low"] <= true <= entry["high"]
    options = ("--to", "mjcf", "--output", tmp_path / "out.xml", "--gains", folder / "same_gains.yaml")
    assert "did not tell the drive's damping from viscous" in refused("export", "-C", tmp_path, *options)

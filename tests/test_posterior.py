"""Intervals and acceptance when the robot is not quite its model."""

import json

import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, posterior_at, problem_from, robot_from
from sysid_pipeline.estimation.draws import draws as posterior_draws
from sysid_pipeline.estimation.plausibility import far_out_finding
from sysid_pipeline.estimation.scoring import role_scores
from sysid_pipeline.estimation.settings import ResidualSettings, Uncertainty
from sysid_pipeline.estimation.verdict import failed_joints
from tests.support import LEG_JOINTS, codes, leg_log, refused, succeed, summary_of, sysid
from tests.test_faults import ARM
from tests.test_model_search import BY_TORQUE

POSITION = {"position": 1e-4}
KNOWN = dict.fromkeys(Uncertainty.model_fields, 0.0)


def fitted(log, **doubts):
    dataset = dataset_from(robot_from(plain.legs_xml(1)), log)
    problem = problem_from(dataset, "friction,viscous,armature")
    return posterior_at(dataset, problem, problem.solve().values, Uncertainty(**KNOWN | doubts))


def test_the_spread_is_what_the_priors_on_scale_imply():
    """Motion stays the same if masses, gains and joint terms all grow alike. Priors of 10% fix that scale:
    three on the masses, and one on the motors' common gain.
    """
    log = leg_log(4, noise=POSITION, friction=0.25, viscous=0.15, armature=0.02)
    assert fitted(log, mass=0.1, gain=0.1).deviation[:3] / 0.25 == pytest.approx(0.1 / np.sqrt(4), rel=0.1)
    assert (fitted(log).deviation[:3] / 0.25 < 0.005).all()


def test_draws_have_the_spread_of_the_intervals():
    found = fitted(leg_log(4, noise=POSITION, friction=0.25, viscous=0.15, armature=0.02), mass=0.1, gain=0.1)
    draws = posterior_draws(found, 2000, np.random.default_rng(0))[:, : found.fitted]
    assert draws.std(axis=0) == pytest.approx(found.deviation, rel=0.1)


def test_a_clock_that_is_off_is_measured_where_all_else_is_known():
    log = leg_log(4, noise=POSITION, friction=0.25, viscous=0.15, armature=0.02)
    found = fitted(log | {"time": log["time"] / 1.02}, clock=0.05)
    assert found.peak[found.augmented.names.index("clock")] == pytest.approx(0.02, abs=0.003)
    assert found.peak[6:9] == pytest.approx(0.02, rel=0.05)


def test_a_joint_that_is_replayed_no_better_than_a_constant_is_singled_out():
    log = leg_log(4, noise=POSITION)
    log["position"][:, 2] = 0.2 * np.sin(23 * log["time"])
    dataset = dataset_from(robot_from(plain.legs_xml(1)), log)
    assert failed_joints(role_scores(dataset, "train", ResidualSettings(), dataset.fast_engine())[0]) == ["wrist"]


@pytest.mark.parametrize(
    ("friction", "severity"), [((0.3, 0.2, 0.1), None), ((0.3, 25, 0.1), "warning"), ((25, 25, 25), "error")]
)
def test_one_value_far_outside_its_prior_is_named_and_many_are_refused(friction, severity):
    dataset = dataset_from(robot_from(plain.legs_xml(1)), leg_log(2))
    space = problem_from(dataset, "friction").starting_at(np.array(friction, dtype=float)).space
    finding = far_out_finding(space, dataset.magnitudes, (), is_only_noise=False)
    assert (finding and finding.severity) == severity
    assert not finding or "friction of elbow" in finding.cause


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
    truth = ARM | {"gain": (gain, gain), "delay": (0, 0)}
    for found in (summary_of(tmp_path), json.loads((tmp_path / "ranges.json").read_text())):
        for family, entries in found["parameters"].items():
            if name == "effort_only" and family in BY_TORQUE:
                continue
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

"""Known-truth recovery from logs made in plain MuJoCo."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, problem_from, robot_from
from sysid_pipeline.estimation.optimizers import OPTIMIZERS
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.estimation.optimizers.progress import Search
from sysid_pipeline.estimation.optimizers.regression import regression_start
from sysid_pipeline.estimation.optimizers.solve import _drop_idle_stops
from sysid_pipeline.known_truth.synthesis import simulate
from sysid_pipeline.model.inertia import to_second_moment
from sysid_pipeline.support.errors import InputError
from tests.support import LEG_NOISE, leg_log

NOMINAL = plain.legs_xml(1)


def leg_dataset(log, xml=NOMINAL, **options):
    return dataset_from(robot_from(xml), log, **options)


def fitted(dataset, families, **options):
    problem = problem_from(dataset, families, **options)
    return problem.space.dynamics(problem.solve().values[None])[0]


def logged(xml, seconds=10, reach=0.8):
    return plain.noisy(
        plain.record(xml, *plain.multisine(seconds, np.zeros(3), reach=reach, highest=3)), levels=LEG_NOISE
    )


@pytest.mark.parametrize("engine", ["featherstone", "mujoco"])
def test_defaults_recover_21_panda_values(engine):
    log = plain.noisy(plain.record(plain.panda_xml(plain.PANDA_TRUTH), *plain.multisine(24, plain.PANDA_HOME, seed=3)))
    problem = problem_from(
        dataset_from(robot_from(plain.panda_xml(plain.PANDA_NOMINAL)), log), "friction,viscous,armature", engine
    )
    errors = np.abs(problem.solve().values / np.concatenate(list(plain.PANDA_TRUTH.values())) - 1)
    assert np.median(errors) < 0.003 and errors.max() < 0.02


# What is changed in the true robot's MJCF, the field, its true value, and the tolerance.
TRUTHS = {
    "friction": ('frictionloss="0.1"', 'frictionloss="0.3"', "friction", 0.3, 0.3 * 0.05),
    "viscous": ('damping="0.05"', 'damping="0.2"', "viscous", 0.2, 0.2 * 0.05),
    "armature": ('armature="0.01"', 'armature="0.03"', "armature", 0.03, 0.03 * 0.05),
    "stiffness": ('kp="20.0"', 'kp="33"', "stiffness", 33, 33 * 0.02),
    "damping": ('kv="1.0"', 'kv="1.6"', "damping", 1.6, 1.6 * 0.02),
    "effort_limit": ("-30 30", "-2.5 2.5", "effort_limit", 2.5, 2.5 * 0.02),
    "limits": ('range="-2 2"', 'range="-0.3 0.35"', "upper", 0.35, 0.002),
    "mass": ('mass="0.4"', 'mass="0.55"', "mass", [1, 1.2, 0.55], 0.004),
    "com": ('pos=".01 .02 -.1" diaginertia', 'pos=".01 .02 -.1" diaginertia', "com", None, 0.005 / 3),
}


@pytest.mark.parametrize("family", TRUTHS)
def test_a_family_is_recovered(family):
    old, new, field, expected, tolerance = TRUTHS[family]
    truth, settings = NOMINAL.replace(old, new), {}
    if family == "mass":
        truth = truth.replace(
            '"0.55" pos=".01 .02 -.1" diaginertia=".006 .005 .002"',
            '"0.55" pos=".01 .02 -.1" diaginertia=".00825 .006875 .00275"',
        )
    if family == "com":
        truth = truth.replace('"0.4" pos=".01 .02 -.1"', '"0.4" pos=".025 .01 -.12"')
        expected, settings = [[0.01, 0.02, -0.1]] * 2 + [[0.025, 0.01, -0.12]], {"links": ["wrist_link"]}
    if family == "effort_limit":
        settings = {"joints": ["shoulder", "elbow"], "shared": True}
    assert truth != NOMINAL
    found = getattr(fitted(leg_dataset(logged(truth)), {family: settings}), field)
    assert np.abs((found - expected)[: 2 if family == "effort_limit" else None]).max() < tolerance


def test_encoder_bias_is_recovered():
    bias = np.array([0.03, -0.05, 0.04])
    time, commands = plain.multisine(10, np.zeros(3), reach=0.9)
    log = plain.noisy(plain.record(NOMINAL, time, commands - bias), levels=LEG_NOISE)
    log |= {"position": log["position"] + bias, "position_command": commands}
    assert np.abs(fitted(leg_dataset(log), "encoder_bias").encoder_bias - bias).max() < 0.002


def test_an_integral_gain_and_the_feedforward_from_the_source_are_recovered():
    dataset = leg_dataset(leg_log(10), feedforward="gravity")
    source = dataset.robot.dynamics
    truth = replace(source, integral=np.array([30.0, 20.0, 10.0]), mass=source.mass * 1.2, inertia=source.inertia * 1.2)
    log = plain.noisy(
        leg_log(10) | dict(zip(plain.NOISE, simulate(dataset.training[0], truth, False))), levels=LEG_NOISE
    )
    found = fitted(leg_dataset(log, feedforward="gravity"), {"integral": {}, "mass": {"shared": True}})
    assert np.allclose(found.integral, truth.integral, rtol=0.03) and np.allclose(found.mass, truth.mass, rtol=0.01)


def test_inertia_is_recovered_and_always_physical():
    truth = NOMINAL.replace(
        '"0.4" pos=".01 .02 -.1" diaginertia=".006 .005 .002"', '"0.5" pos=".02 .01 -.12" diaginertia=".009 .008 .003"'
    )
    problem = problem_from(leg_dataset(logged(truth, 20, 1.2)), {"inertia": {"links": ["wrist_link"]}})
    found = problem.space.dynamics(problem.solve().values[None])[0]
    assert found.mass[2] == pytest.approx(0.5, rel=0.01) and np.allclose(
        found.com[2], [0.02, 0.01, -0.12], atol=0.005 / 3
    )
    assert np.allclose(np.diag(found.inertia[2]), [0.009, 0.008, 0.003], atol=3e-4)
    anything = problem.space.dynamics(problem.space.from_unit(np.random.default_rng(0).random((500, 10))))
    assert np.linalg.eigvalsh(to_second_moment(anything.inertia[:, 2])).min() > -1e-15 and anything.mass.min() > 0


def test_a_weak_late_leg_gives_both_and_shows_the_bias_of_a_missing_delay():
    dataset = leg_dataset(leg_log(12, delay=0.02, gain=0.6, noise={"position": 1e-4, "velocity": 5e-3}))
    found = fitted(dataset, "friction,viscous,gain,delay")
    assert np.allclose(found.gain, 0.6, rtol=0.02) and np.allclose(found.delay, 0.02, rtol=0.02)
    biased = fitted(dataset, "friction,viscous,gain")
    assert biased.viscous[2] > 4 * found.viscous[2] and biased.gain[2] < 0.9 * 0.6


def test_tied_joints_and_separate_delays():
    dataset = leg_dataset(leg_log(delay=0.016, friction=0.2))
    problem = problem_from(dataset, {"friction": {"tie": {"lower": ["elbow", "wr*"]}}, "delay": {"shared": False}})
    assert problem.names == ["friction.lower", "friction.shoulder", "delay.shoulder", "delay.elbow", "delay.wrist"]
    assert np.allclose(problem.solve().values, [0.2, 0.2, 0.016, 0.016, 0.016], rtol=0.02)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_each_optimizer_recovers_a_truth_and_is_repeatable(optimizer):
    dataset = leg_dataset(leg_log(3, friction=0.3, viscous=0.2))
    families = {"friction": {"shared": True, "bounds": (0, 1)}, "viscous": {"shared": True, "bounds": (0, 1)}}
    solution = problem_from(dataset, families, optimizer=optimizer).solve()
    assert np.allclose(solution.values, [0.3, 0.2], rtol=0.03)
    best = [row["best_cost"] for row in solution.trace]
    assert best == sorted(best, reverse=True) and best[0] == solution.initial_cost
    short = [problem_from(dataset, families, optimizer=optimizer, max_iterations=2).solve() for _ in range(2)]
    assert len(short[0].trace) == 3 and np.array_equal(short[0].values, short[1].values)


@pytest.mark.parametrize("stiffness", [0.4, 1000])
def test_cma_es_survives_a_start_fifty_times_off(stiffness):
    dataset = leg_dataset(leg_log(4, noise={"position": 1e-4}), NOMINAL.replace('kp="20.0"', f'kp="{stiffness}"'))
    found = fitted(dataset, "stiffness,friction", optimizer="cma_es", max_iterations=80)
    assert np.allclose(found.stiffness, 20, rtol=0.02)


def test_auto_survives_a_start_fifty_times_off():
    found = fitted(
        leg_dataset(leg_log(noise={"position": 1e-4}), NOMINAL.replace('kp="20.0"', 'kp="1000"')), "stiffness,friction"
    )
    assert np.allclose(found.stiffness, 20, rtol=0.02)


def test_torque_commands_are_fitted_in_windows_from_a_regression():
    truth = (
        plain.legs_xml(1, friction=0.2, viscous=0.15, armature=0.02)
        .replace("position name", "motor name")
        .replace(' kp="20.0" kv="1.0"', "")
    )
    log = plain.noisy(
        plain.record(truth, *plain.multisine(10, np.zeros(3), rate=250, reach=0.9), start=np.zeros(3)),
        levels={"position": 1e-5},
    )
    log["effort_command"] = log.pop("position_command")
    problem = problem_from(leg_dataset(log), "friction,viscous,armature")
    expected = np.repeat([0.2, 0.15, 0.02], 3)
    assert len(problem.experiments[0].restarts.steps) == 20
    assert np.allclose(regression_start(problem)[:6], expected[:6], rtol=0.3)
    assert np.allclose(problem.solve().values, expected, rtol=0.1)


def test_current_of_unknown_scale_is_fitted_beside_the_rest():
    log = leg_log(friction=0.3)
    found = fitted(leg_dataset(log | {"effort": log["effort"] * [40, -25, 10]}, meaning="current"), "friction")
    assert np.allclose(found.friction, 0.3, rtol=0.02) and np.allclose(found.current_scale, [40, -25, 10], rtol=0.02)


def test_a_robust_loss_ignores_outliers():
    log = leg_log(friction=0.3, noise={"position": 1e-4})
    log["position"][50::20] += 0.015 * np.sign(np.gradient(log["position"], axis=0))[50::20]
    errors = [
        np.abs(fitted(leg_dataset(log), "friction", residuals={"loss": loss}).friction - 0.3).max()
        for loss in ("squared", "soft_l1", "cauchy")
    ]
    assert max(errors[1:]) < min(0.003, errors[0] / 4)


def test_an_end_effector_pose_alone_determines_friction():
    log, model = leg_log(friction=0.3, noise={"position": 1e-6}), mujoco.MjModel.from_xml_string(NOMINAL)
    data, poses = mujoco.MjData(model), []
    for row, position in enumerate(log["position"]):
        data.qpos = position
        mujoco.mj_kinematics(model, data)
        poses.append([*data.xpos[3], *(data.xquat[3][[1, 2, 3, 0]] * (-1) ** row)])
    found = fitted(leg_dataset(log | {"pose": np.array(poses)}), "friction", residuals={"weights": {"pose": 1}})
    assert np.allclose(found.friction, 0.3, rtol=0.02)


@pytest.mark.parametrize(
    ("families", "message"),
    [
        ({"mass": {}, "inertia": {}}, "overlap"),
        ({"integral": {"scale": (0.5, 2)}}, "Give absolute values"),
        ({"friction": {"joints": ["elbw"]}}, "Did you mean 'elbow'"),
        ({"friction": {"bounds": (-1, 1)}}, "not physical"),
        ({"friction": {"bounds": (0, 1), "initial": 2}}, "outside its bounds"),
    ],
)
def test_impossible_parameters_are_refused(families, message):
    with pytest.raises(InputError, match=message):
        problem_from(leg_dataset(leg_log(1)), families)


def test_when_all_diverge_the_stiffest_drive_is_named():
    dataset = leg_dataset(
        leg_log(2), NOMINAL.replace('joint="wrist" kp="20.0"', 'joint="wrist" kp="5e6"'), clamp="none"
    )
    with pytest.raises(InputError, match=r"stiffest drive is 'wrist'.*needs a step below.*57 times"):
        problem_from(dataset, "friction", optimizer="cma_es", max_iterations=2).solve()


def test_a_stop_that_only_fits_noise_goes_back_to_its_start():
    log = leg_log()
    problem = problem_from(leg_dataset(log), {"limits": {"joints": ["elbow"], "components": ["upper"]}})
    edge = np.array([log["position"][:, 1].max() - 1e-4])
    search = Search(problem, Journal(None), 1)
    search.best, search.best_cost = edge, 0.9999 * search.initial_cost
    _drop_idle_stops(search, problem.initial)
    assert search.best == problem.initial


@pytest.mark.parametrize("delay", [0.004, 0.005])
def test_simulated_logs_have_the_stated_delay_also_within_a_step(delay):
    log = leg_log()
    dataset = leg_dataset(log)
    truth = replace(dataset.robot.dynamics, delay=np.full(3, delay))
    position, velocity, _ = simulate(dataset.training[0], truth, False)
    simulated = {key: log[key] for key in ("time", "position_command")} | {"position": position, "velocity": velocity}
    assert fitted(leg_dataset(simulated), "delay").delay[0] == pytest.approx(delay, rel=0.01)

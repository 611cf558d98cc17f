"""The engines against closed forms, plain MuJoCo and each other."""

import os
import sys
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.growth import chain_log
from benchmarks.harness import dataset_from, problem_from, robot_from
from sysid_pipeline.actuator.registry import EFFECT_OF
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.engines.base import whole_rollout
from sysid_pipeline.engines.featherstone import packing, unrolling
from sysid_pipeline.engines.registry import ENGINES, engine_named
from sysid_pipeline.estimation.settings import SimulationSettings
from sysid_pipeline.estimation.terms.families import FAMILIES
from tests.support import REPOSITORY, leg_log, run


def rollout(name, experiment, candidates):
    return np.concatenate([motion.values for motion in engine_named(name).rollout(experiment, candidates)], axis=1)


def random_tree(seed, softness=""):
    random = np.random.default_rng(seed)

    def numbers(count, low, high):
        return " ".join(map(str, random.uniform(low, high, count)))

    def body(depth):
        slide = random.random() < 0.3
        joint = (
            f'<joint type="{"slide" if slide else "hinge"}" axis="{numbers(3, -1, 1)}" '
            f'pos="{numbers(3, -0.1, 0.1)}" range="-.3 .4" '
            f'frictionloss="{numbers(1, 0, 0.5)}" damping="{numbers(1, 0.1, 1)}" armature="{numbers(1, 0.01, 0.1)}" '
            f'stiffness="{numbers(1, 0, 3)}" springref=".1" actuatorfrcrange="-9 9" {softness}/>'
        )
        children = "".join(body(depth + 1) for _ in range(random.integers(1, 3) if depth < 2 else 0))
        inertial = (
            f'<inertial mass="{numbers(1, 0.2, 1)}" pos="{numbers(3, -0.1, 0.1)}" '
            f'quat="{numbers(4, -1, 1)}" diaginertia="{numbers(3, 0.01, 0.019)}"/>'
        )
        joint = joint if not depth or random.random() < 0.85 else ""
        return f'<body pos="{numbers(3, -0.2, 0.2)}" quat="{numbers(4, -1, 1)}">{joint}{inertial}{children}</body>'

    return robot_from(f'<mujoco><compiler angle="radian"/><worldbody>{body(0)}{body(1)}</worldbody></mujoco>')


def overdriven(robot, stiffness, damping, joints=None):
    """Commands that pass both limits of each joint, so that limits and saturation act."""
    count, values = joints or len(robot.joints), robot.dynamics
    time, waves = plain.multisine(3, np.zeros(count), reach=0.9)
    commands = ((values.lower + values.upper) / 2)[:count] + waves * (values.upper - values.lower)[:count]
    gains = {"stiffness": np.full((1, count), float(stiffness)), "damping": np.full((1, count), float(damping))}
    return {
        "time": time,
        "position": commands[:1] + 0 * commands,
        "effort": 0 * commands,
        "position_command": commands,
    } | gains


def assert_engines_agree(dataset, **changes):
    (experiment,), random = dataset.training, np.random.default_rng(0)
    candidates = replace(dataset.robot.dynamics, **changes).batch(3)
    for name in ("friction", "armature", "gain", "mass"):
        getattr(candidates, name)[:] *= random.uniform(0.7, 1.3, getattr(candidates, name).shape)
    candidates.delay[:] = random.uniform(0, 0.02, candidates.delay.shape)
    candidates.com[:] += 0.002
    fast, reference = (rollout(name, experiment, candidates) for name in ("featherstone", "mujoco"))
    assert np.abs(fast - reference)[:, :, 0].max() < 1e-6 and np.abs(fast - reference).max() < 1e-3
    return reference, candidates[0], experiment.joints.simulated


def assert_agree_at_limits(robot, stiffness, damping, **options):
    motion, values, joints = assert_engines_agree(dataset_from(robot, overdriven(robot, stiffness, damping, **options)))
    assert ((motion[:, :, 0] > values.upper[joints]) | (motion[:, :, 0] < values.lower[joints])).any()
    assert (np.abs(motion[:, :, 2]) > 0.999 * values.effort_limit[joints]).any()


@pytest.mark.parametrize("seed", range(6))
def test_engines_agree_on_random_trees(seed):
    robot = random_tree(seed)
    assert_agree_at_limits(robot, 60, 4, joints=len(robot.joints) - seed % 2)


@pytest.mark.parametrize(
    "softness",
    [
        'solimplimit="0 .99 .01" solreflimit=".01 .8" margin=".002"',
        'solreflimit="-3000 -80" solimplimit=".8 .97 .05 .3 2" solreffriction=".001 1" solimpfriction=".99 .999 .001"',
        'solimplimit=".7 .9 0" solreffriction="-1 -60" solimpfriction=".7 .9 0"',
    ],
)
def test_engines_agree_on_softer_and_harder_constraints(softness):
    assert_agree_at_limits(random_tree(0, softness), 60, 4)


@pytest.mark.parametrize("deep", [0, 99])
def test_a_tree_too_large_to_unroll_gives_the_same_motion(monkeypatch, deep):
    monkeypatch.setattr(unrolling, "_MOST_ENTRIES", 0)
    monkeypatch.setattr(packing, "_DEEP", deep)
    assert_engines_agree(dataset_from(robot := random_tree(2), overdriven(robot, 40, 2), feedforward="gravity"))


@pytest.mark.parametrize("seed", range(3))
def test_the_articulated_body_algorithm_agrees_with_mujoco(seed, monkeypatch):
    monkeypatch.setattr(packing, "_DEEP", 0)
    assert_agree_at_limits(random_tree(seed), 60, 4)


def test_engines_agree_on_a_long_chain():
    assert_engines_agree(dataset_from(robot_from(plain.chain_xml(30)), chain_log(30, 1)))


@pytest.mark.parametrize("loss", ["squared", "soft_l1", "cauchy"])
def test_the_kernel_sums_the_cost_that_the_residuals_define(loss):
    dataset = dataset_from(robot_from(plain.legs_xml(1)), leg_log(2), leg_log(3), meaning="current")
    problem = problem_from(dataset, "friction,encoder_bias", residuals={"loss": loss})
    candidates = problem.space.from_unit(np.random.default_rng(0).uniform(0.4, 0.6, (9, len(problem.names))))
    assert problem.cost(candidates) == pytest.approx((problem.residuals(candidates) ** 2).sum(axis=1), rel=1e-9)


def test_a_batch_that_is_changed_in_place_is_packed_again():
    (experiment,), engine = (
        dataset_from(robot_from(plain.legs_xml(1)), leg_log(2)).training,
        engine_named("featherstone"),
    )
    candidates = experiment.robot.dynamics.batch()
    list(engine.rollout(experiment, candidates))
    candidates.friction[:] = 0.3
    (again,) = engine.rollout(experiment, candidates)
    assert np.array_equal(again.values, rollout("featherstone", experiment, candidates))


def test_a_limit_curve_that_the_kernel_lacks_falls_back_to_mujoco():
    robot = random_tree(0, 'solimplimit=".9 .95 .001 .5 3"')
    engine, reason = dataset_from(robot, overdriven(robot, 60, 4)).engine()
    assert engine.name == "mujoco" and "solimplimit" in reason


def test_engines_agree_on_the_panda():
    assert_agree_at_limits(load_robot(REPOSITORY / "data/panda/panda_friction.usda"), 300, 30)


@pytest.mark.parametrize(
    ("file", "stiffness", "damping"),
    [("usd/go2/go2.usda", 40, 1), ("go2/go2.xml", 40, 1), ("so101/so101_new_calib.xml", 30, 1)],
)
def test_engines_agree_on_public_robots(datasets, file, stiffness, damping):
    assert_agree_at_limits(load_robot(datasets / file), stiffness, damping)


def test_engines_agree_on_a_lone_slider():
    xml = (
        '<mujoco><worldbody><body><joint type="slide" range="-.2 .2" frictionloss="2" armature=".5" '
        'actuatorfrcrange="-30 30"/><geom size=".05"/></body></worldbody></mujoco>'
    )
    assert_agree_at_limits(robot_from(xml), 400, 20)


CONTROLLERS = {
    "gravity": {"feedforward": "gravity"},
    "inverse_dynamics": {"feedforward": "inverse_dynamics", "commands": "interpolate"},
    "dc_motor": {"clamp": "dc_motor", "stall_effort": 3.0, "no_load_speed": 4.0, "feedforward": "gravity"},
    "unclamped": {"clamp": "none"},
    "mixed": {"explicit": ("elbow",)},
}


@pytest.mark.parametrize("meaning", ["commanded", "motor", "link"])
@pytest.mark.parametrize("controller", CONTROLLERS)
def test_engines_agree_on_every_controller(controller, meaning):
    log = leg_log(2)
    log |= {
        "velocity_command": log["velocity"],
        "effort_command": log["effort"] / 3,
        "stiffness": np.where(log["time"] < 1, 20.0, 35.0)[:, None] * np.ones(3),
    }
    dataset = dataset_from(robot_from(plain.legs_xml(1)), log, meaning=meaning, **CONTROLLERS[controller])
    windowed = replace(dataset, simulation=SimulationSettings(window=0.7, timestep=0.003))
    assert_engines_agree(
        windowed, integral=np.array([0.0, 30.0, 10.0]), encoder_bias=np.full(3, 0.02), effort_limit=np.full(3, 2.5)
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_a_replay_is_plain_mujoco(engine):
    log = plain.record(plain.legs_xml(1), *plain.multisine(10, np.zeros(3)), delay=0.014)
    dataset = dataset_from(robot_from(plain.legs_xml(1)), log)
    (experiment,) = dataset.training
    experiment.restarts.position[:] = experiment.restarts.velocity[:] = 0
    replayed = whole_rollout(engine_named(engine), experiment, replace(dataset.robot.dynamics, delay=np.full(3, 0.014)))
    assert np.abs(replayed - np.stack([log[name] for name in plain.NOISE], axis=1)).max() < 1e-6


@pytest.mark.parametrize("engine", ENGINES)
def test_a_delayed_step_of_a_damped_spring_follows_the_closed_form(engine):
    xml = (
        '<mujoco><option timestep="1e-4"/><worldbody><body><joint type="slide" axis="1 '
        '0 0"/><geom size=".1" mass="2"/></body></worldbody></mujoco>'
    )
    time = np.arange(200) / 100
    log = {
        "time": time,
        "position": np.zeros((200, 1)),
        "position_command": (time >= 0.5)[:, None] * 1.0,
        "stiffness": np.full((1, 1), 400.0),
        "damping": np.full((1, 1), 16.0),
    }
    dataset = dataset_from(robot_from(xml), log)
    values = replace(dataset.robot.dynamics, gain=np.array([0.5]), delay=np.array([0.03333]))
    since, ringing = np.maximum(time - 0.53333, 0), np.sqrt(10**2 - 2**2)
    expected = 1 - np.exp(-2 * since) * (np.cos(ringing * since) + 2 / ringing * np.sin(ringing * since))
    assert np.abs(whole_rollout(engine_named(engine), dataset.training[0], values)[:, 0, 0] - expected).max() < 1e-3


@pytest.mark.parametrize("engine", ENGINES)
def test_cost_does_not_depend_on_threads_or_batch_and_divergence_is_infinite(engine, monkeypatch):
    dataset = dataset_from(robot_from(plain.legs_xml(1)), leg_log(10), clamp="none")
    problem = problem_from(dataset, {"friction": {}, "stiffness": {"bounds": (1, 1e7)}, "delay": {}}, engine)
    candidates = np.random.default_rng(0).uniform(0.5, 2, (19, 7)) * (problem.initial + 0.003)
    candidates[4, 3:6] = 1e7
    costs = problem.cost(candidates)
    assert np.flatnonzero(np.isinf(costs)).tolist() == [4]
    monkeypatch.setenv("SYSID_THREADS", "1")
    assert np.array_equal(problem.cost(candidates[::-1])[::-1], costs)
    assert np.array_equal(problem.cost(candidates[7:8]), costs[7:8])
    assert np.allclose((problem.residuals(candidates) ** 2).sum(axis=1), costs)


@pytest.mark.parametrize(
    "family", [name for name in FAMILIES if name not in (*EFFECT_OF, "surface", "tip", "controller")]
)
def test_the_exact_jacobian_matches_differences_in_mujoco(family):
    xml = plain.legs_xml(1).replace('range="-2 2"', 'range="-.25 .25"').replace("-30 30", "-3 3")
    log = plain.noisy(plain.record(xml, *plain.multisine(2, np.zeros(3), reach=0.6)))
    log["pose"] = np.tile([0, 0.1, 0.7, 0, 0, 0, 1.0], (200, 1)) + np.random.default_rng(0).normal(0, 1e-3, (200, 7))
    dataset = dataset_from(robot_from(xml), log, meaning="link", feedforward="gravity")
    fast, reference = (problem_from(dataset, {family: {}}, engine) for engine in ("featherstone", "mujoco"))
    values = fast.initial + 0.0031 * fast.space.stretch(fast.initial)
    steps = np.diag(1e-8 * fast.space.stretch(values))
    differences = (
        (reference.residuals(values + steps) - reference.residuals(values - steps)) / (2 * np.diag(steps))[:, None]
    ).T
    assert np.linalg.norm(differences) > 0
    assert np.linalg.norm(fast.jacobian(values) - differences) < 1e-4 * np.linalg.norm(differences)


@pytest.mark.installation
def test_the_kernel_is_right_on_a_generic_cpu_and_loads_without_numba(tmp_path):
    script = (
        "import sys; from tests.test_engines import *; "
        "test_engines_agree_on_random_trees(1); print('numba' in sys.modules)"
    )
    options = {"cwd": REPOSITORY, "SYSID_CACHE": os.fspath(tmp_path), "NUMBA_CPU_NAME": "generic"}
    assert [run(sys.executable, "-c", script, **options).stdout.strip() for _ in range(2)] == ["True", "False"]


def test_a_delay_just_below_zero_is_the_same_in_both_engines():
    dataset = dataset_from(robot_from(plain.legs_xml(1)), leg_log(2))
    costs = [problem_from(dataset, "delay", engine).cost([[-0.01]])[0] for engine in ENGINES]
    assert costs[0] == pytest.approx(costs[1], rel=1e-4)

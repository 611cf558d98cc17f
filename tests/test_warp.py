"""MuJoCo Warp against MuJoCo, on whichever device Warp finds. All logs are simulated."""

import sys
from dataclasses import replace

import numpy as np
import psutil
import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.browser import serving
from benchmarks.harness import dataset_from, problem_from, robot_from
from sysid_pipeline import InputError, Workspace
from sysid_pipeline.actuator.registry import EFFECT_OF
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.campaign.history.frozen import open_run
from sysid_pipeline.campaign.surroundings import with_touchers
from sysid_pipeline.engines.registry import engine_named
from sysid_pipeline.estimation.settings import SimulationSettings
from sysid_pipeline.model.scene import LEVEL_GROUND
from tests.pages import opened
from tests.support import LEG_JOINTS, REPOSITORY, as_json, leg_log, refused, run, succeed, summary_of
from tests.test_contact import FEET, TABLE, write_tapping_leg
from tests.test_effects import examples, planned
from tests.test_engines import CONTROLLERS

TRUTH = {"friction": 0.25, "viscous": 0.15}


@pytest.fixture(scope="module")
def warp():
    try:
        return engine_named("warp")
    except InputError as error:
        pytest.skip(str(error))


def differences(warp, experiment, candidates):
    """The largest in position, velocity and any effort."""
    ours, reference = (
        np.concatenate([motion.values for motion in engine.rollout(experiment, candidates)], axis=1)
        for engine in (warp, engine_named("mujoco"))
    )
    assert np.abs(reference[0] - reference[-1])[:, 0].max() > 1e-3  # the worlds do differ
    return np.abs(ours - reference).max(axis=(0, 1, 3))


def varied(dynamics):
    candidates, random = dynamics.batch(3), np.random.default_rng(0)
    for name in ("friction", "armature", "gain", "mass"):
        getattr(candidates, name)[:] *= random.uniform(0.7, 1.3, getattr(candidates, name).shape)
    candidates.delay[:] = random.uniform(0, 0.02, candidates.delay.shape)
    return candidates


def test_it_must_be_installed_first(leg, tmp_path):
    message = refused("run", "-C", leg, "simulation.engine=warp", SYSID_CACHE=str(tmp_path))
    assert "sysid install-engine warp" in message


@pytest.mark.engines
def test_it_agrees_on_the_panda(warp):
    xml = plain.panda_xml(plain.PANDA_TRUTH)
    (experiment,) = dataset_from(robot_from(xml), plain.record(xml, *plain.multisine(10, plain.PANDA_HOME))).training
    assert len(list(experiment.slabs())) > 1
    assert differences(warp, experiment, varied(experiment.robot.dynamics))[0] < 1e-4


@pytest.mark.engines
@pytest.mark.parametrize("family", EFFECT_OF)
@pytest.mark.parametrize("sticking", [0, 1])
def test_it_agrees_on_every_effect(warp, family, sticking):
    (experiment,) = planned(3, feedforward="gravity" if sticking else "none").training
    values = experiment.robot.dynamics.with_values(sticking=sticking, **examples(family))
    assert differences(warp, experiment, varied(values))[0] < 1e-4


@pytest.mark.engines
@pytest.mark.parametrize(("controller", "meaning"), list(zip(CONTROLLERS, ["link", "commanded", "motor"] * 2)))
def test_it_agrees_on_every_controller(warp, controller, meaning):
    log = leg_log(2)
    log |= {"velocity_command": log["velocity"], "effort_command": log["effort"] / 3}
    log["stiffness"] = np.where(log["time"] < 1, 20.0, 35.0)[:, None] * np.ones(3)
    dataset = dataset_from(robot_from(plain.legs_xml(1)), log, meaning=meaning, **CONTROLLERS[controller])
    (experiment,) = replace(dataset, simulation=SimulationSettings(window=0.7, timestep=0.003)).training
    values = experiment.robot.dynamics.with_values(integral=10.0, encoder_bias=0.02, effort_limit=2.5)
    assert (differences(warp, experiment, varied(values)) < [1e-4, 1e-3, 1e-2]).all()


@pytest.mark.engines
def test_each_world_has_its_own_table(warp, tmp_path):
    surface = np.array([[TABLE, 0.05, *LEVEL_GROUND[2:]]])
    write_tapping_leg(tmp_path, FEET["sphere"])
    robot = load_robot(tmp_path / "leg.xml")
    robot = with_touchers(
        replace(robot, dynamics=replace(robot.dynamics, scene={"surface": surface})), tmp_path / "leg.xml", None, ()
    )
    time, commands = plain.multisine(3, np.array([0.0, -0.8, 1.6]), reach=0.15)
    commands[:, 1:] += np.outer(np.sin(time) ** 2, [0.5, -1.0])
    (experiment,) = dataset_from(robot, {"time": time, "position": commands, "position_command": commands}).training
    candidates = experiment.robot.dynamics.batch(3)
    candidates.scene["surface"][:, 0, 0] += [0, -0.01, -1]
    candidates.scene["surface"][:, 0, 3] = [0.3, 0.6, 1]
    assert differences(warp, experiment, candidates)[0] < 1e-4


@pytest.mark.engines
def test_it_agrees_on_a_standing_go2(warp, datasets, tmp_path):
    robot, log = datasets / "go2/go2.xml", tmp_path / "ground.csv"
    run(sys.executable, REPOSITORY / "examples/go2/simulate_standing.py", robot, log, "base_pose")
    succeed("fit", tmp_path / "work", "--robot", robot, "--train", log, "robot.base=free", "--until", "check")
    workspace = open_run(tmp_path / "work")
    dataset = workspace.dataset(workspace.source_asset).shortened(3)
    assert differences(warp, dataset.training[0], varied(dataset.robot.dynamics))[0] < 1e-4
    costs = [problem_from(dataset, "friction", name) for name in ("warp", "mujoco")]
    assert costs[0].cost(costs[0].initial) == pytest.approx(costs[1].cost(costs[1].initial), rel=1e-2)


@pytest.mark.engines
@pytest.mark.parametrize("loss", ["squared", "soft_l1", "cauchy"])
def test_costs_on_the_device_are_those_of_the_residuals(warp, loss):
    log = leg_log(2, friction=0.3)
    log["position"][40:50, 1] = np.nan
    dataset = dataset_from(robot_from(plain.legs_xml(1)), log, meaning="current")
    residuals = {"loss": loss, "weights": {"velocity": 0.0}}
    ours, reference = (problem_from(dataset, "friction,encoder_bias", name, residuals) for name in ("warp", "mujoco"))
    ours.engine = warp
    candidates = ours.space.from_unit(np.random.default_rng(0).uniform(0.4, 0.6, (5, len(ours.names))))
    assert ours.cost(candidates) == pytest.approx((reference.residuals(candidates) ** 2).sum(axis=1), rel=1e-3)


@pytest.mark.engines
def test_a_world_that_diverges_costs_infinity_and_spares_the_others(warp):
    dataset = dataset_from(robot_from(plain.legs_xml(1)), leg_log(2), clamp="none")
    problem = problem_from(dataset, "stiffness", "warp")
    problem.engine = warp
    steady, diverged = problem.cost(np.outer([1, 1e5], problem.initial))
    assert steady < 10 and diverged == np.inf


@pytest.mark.engines
def test_it_names_what_it_cannot_simulate(warp, awkward_logs):
    robot = robot_from((awkward_logs / "setups/differential.xml").read_text())
    time, commands = plain.multisine(1, np.zeros(2))
    dataset = dataset_from(robot, {"time": time, "position": commands, "position_command": commands})
    with pytest.raises(InputError, match="warp cannot simulate the transmission of"):
        dataset.engine("warp")


@pytest.mark.engines
def test_a_campaign_recovers_a_known_truth_and_passes_parity(warp, leg):
    succeed("run", "-C", leg, "simulation.engine=warp")
    fitted = summary_of(leg)["parameters"]
    assert open_run(leg).solution("fit")["engine"] == "warp"
    for family, truth in TRUTH.items():
        assert [each["value"] for each in fitted[family].values()] == pytest.approx([truth] * 3, rel=0.02)
    (pair,) = as_json("parity", "-C", leg, "--engines", "warp")["pairs"]
    assert 0 < pair["max"] < 1e-4


@pytest.mark.engines
def test_the_page_checks_follows_and_cancels_a_solve_in_it(warp, tmp_path, leg_files):
    log = plain.write_csv(tmp_path / "log.csv", leg_log(2, **TRUTH), LEG_JOINTS)
    workspace = Workspace.create(tmp_path / "work", robot=leg_files.robot, train=[log], identify=["friction"])
    endless = {"optimizer": "cma_es", "max_iterations": 100_000, "patience": 100_000, "tolerance": 0}
    workspace.edit({"simulation.engine": "warp", "phases.fit.solver": endless})
    with serving(tmp_path / "work") as served, opened(served.address, webgl=False) as tab:
        tab.go("check")
        tab.press("Run the check")
        tab.sees("The solve will use warp")
        server = psutil.Process(served.process.pid)
        its_own = server.children()
        tab.go("solve")
        tab.press("Solve")
        tab.sees("Training cost")
        family = [each for each in server.children(recursive=True) if each not in its_own]
        assert any("warp_worker" in " ".join(each.cmdline()) for each in family)
        tab.press("Cancel")
        tab.sees("Cancelled")
        _, alive = psutil.wait_procs(family, timeout=2)
        assert [each.cmdline() for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []

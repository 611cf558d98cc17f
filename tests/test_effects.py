"""Every effect that the registry declares: in both engines, against the known-truth simulator, and in each file."""

import json
import re
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, problem_from, robot_from
from sysid_pipeline.actuator.registry import EFFECT_OF, value_of
from sysid_pipeline.api import Workspace
from sysid_pipeline.assets.bam import read_bam_parameters
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.assets.usd.generator import generate_usd
from sysid_pipeline.engines.base import whole_rollout
from sysid_pipeline.engines.registry import ENGINES, engine_named
from sysid_pipeline.known_truth.synthesis import simulate
from sysid_pipeline.known_truth.true_effects import KNOWN
from tests.support import LEG_JOINTS, as_json, refused, replay_in_plain_mujoco, succeed, summary_of

LEG = plain.legs_xml(1, friction=0.2, viscous=0.1, armature=0.02)
each_family = pytest.mark.parametrize("family", EFFECT_OF)


def examples(family):
    values = EFFECT_OF[family].values
    return {each.name: each.example for each in values if each.example is not None and each.family in (family, None)}


def planned(seconds, xml=LEG, joints=3, **controller):
    time, commands = plain.multisine(seconds, np.zeros(joints), reach=0.6, highest=3.0)
    commands += 0.15 * (time % 2 > 1)[:, None]
    log = {"time": time, "position": 0 * commands, "effort": 0 * commands, "position_command": commands}
    return dataset_from(robot_from(xml), log, **controller)


def true_log(family, seconds=8, xml=LEG, lead_in=2, **more):
    """By the known-truth simulator, or for an effect that it lacks, by MuJoCo."""
    (experiment,) = planned(seconds + lead_in, xml).training
    truth = experiment.robot.dynamics.with_values(**examples(family), **more)
    if family in KNOWN:
        motion = simulate(experiment, truth, interpolate=False)
    else:
        motion = whole_rollout(engine_named("mujoco"), experiment, truth).swapaxes(0, 1)
    log = {"time": experiment.chunk.time, "position_command": experiment.chunk.data.channels["position_command"].values}
    # That simulator starts with its gears unloaded, and they ring for a while.
    log = {name: values[100 * lead_in :] for name, values in (log | {"position": motion[0]}).items()}
    return plain.noisy(log, levels={"position": 2e-5}), truth


@each_family
@pytest.mark.parametrize("sticking", [0, 1])
def test_the_engines_agree_and_the_effect_matters(family, sticking):
    (experiment,) = planned(3, feedforward="gravity" if sticking else "none").training
    without = experiment.robot.dynamics.with_values(sticking=sticking)
    values = without.with_values(**examples(family))
    fast, reference = (whole_rollout(engine_named(name), experiment, values) for name in ("featherstone", "mujoco"))
    assert np.abs(fast - reference)[:, 0].max() < 1e-6 and np.abs(fast - reference).max() < 1e-3
    assert np.abs(fast - whole_rollout(engine_named("featherstone"), experiment, without))[:, 0].max() > 1e-3


ALSO = {
    "load_friction": {
        "stiction_excess": 0.1,
        "stiction_shape": 5,
        "load_motor_stribeck": 0.1,
        "load_external_stribeck": 0.2,
        "load_motor_quad": 0.01,
        "load_external_quad": 0.02,
    },
    "target_acceleration": {"target_release": 0.005, "target_speed": 1.0},
    "motor": {"duty_gain": 9.0, "max_duty": 0.9, "effort_limit": 1.5, "effort_centre": 0.5},
    "elasticity": {"backlash": 0.005, "encoder_side": 1},
    "backlash": {"encoder_side": 2},
}


@pytest.mark.parametrize("family", sorted(KNOWN & set(EFFECT_OF)))
@pytest.mark.parametrize("more", [False, True])
def test_the_known_truth_simulator_agrees(family, more):
    (experiment,) = planned(3).training
    truth = experiment.robot.dynamics.with_values(
        **examples(family), sticking=more, **ALSO.get(family, {}) if more else {}
    )
    ours = whole_rollout(engine_named("featherstone"), experiment, truth)[:, 0]
    error = (simulate(experiment, truth, interpolate=False)[0] - ours)[150:]
    # There, a gear's play is a second hinge under MuJoCo's soft limits, which is other physics.
    # And a cascade's integrator starts empty, where a replay works it out from the log.
    assert np.sqrt(np.mean(error**2)) < {"gear_play": 2e-3, "cascade": 1e-4}.get(EFFECT_OF[family].name, 1e-6)


def test_the_known_truth_simulator_limits_the_integral():
    dataset = planned(3)
    joints = tuple(replace(joint, integral_limit=0.002) for joint in dataset.asset.joints)
    (experiment,) = replace(dataset, asset=replace(dataset.asset, joints=joints)).training
    truth = experiment.robot.dynamics.with_values(integral=200)
    ours = whole_rollout(engine_named("mujoco"), experiment, truth)[:, 0]
    assert np.abs(simulate(experiment, truth, interpolate=False)[0] - ours).max() < 1e-6


@pytest.mark.parametrize("engine", ["featherstone", "mujoco"])
def test_an_integral_resumes_in_mid_log_behind_lagging_commands(engine):
    robot, (time, commands) = robot_from(plain.legs_xml(1)), plain.multisine(6, np.zeros(3), highest=0.5)
    truth = robot.dynamics.with_values(integral=150, target_lag=0.2, delay=0.02)
    planned_log = {"time": time, "position": np.zeros_like(commands), "position_command": commands}
    position = simulate(dataset_from(robot, planned_log).training[0], truth, interpolate=False)[0]
    dataset = dataset_from(robot, planned_log | {"position": position})
    chunk = replace(dataset.chunks[0], error_integral=np.zeros(3)).between(3.0, 6.0, "late")
    (late,) = replace(dataset, chunks=[chunk]).training
    errors = []
    for start in (late, replace(late, chunk=replace(chunk, first_position=None))):  # the second ignores the lag
        errors.append(np.abs(whole_rollout(engine_named(engine), start, truth)[:, 0] - late.measured_position).max())
    assert errors[0] < errors[1] / 10


@each_family
def test_derivatives_match_differences_in_mujoco(family):
    log, truth = true_log(family, 2)
    dataset = dataset_from(robot_from(LEG), log).with_dynamics(truth)
    fast, reference = (
        problem_from(dataset, {family: {"prior": "none"}}, engine) for engine in ("featherstone", "mujoco")
    )
    values = fast.initial * 1.0123
    # Rattling gears make the slope change within any step that round-off allows, unless the step is the same.
    if family == "backlash":
        assert fast.jacobian(values, exact=False) == pytest.approx(reference.jacobian(values, exact=False), abs=1.0)
        early = slice(0, 30)
        assert fast.jacobian(values)[early] == pytest.approx(
            reference.jacobian(values, exact=False)[early], rel=0.02, abs=1.0
        )
        return
    differences = reference.jacobian(values, exact=False)
    assert np.linalg.norm(fast.jacobian(values) - differences) < 0.02 * np.linalg.norm(differences)


@each_family
def test_true_values_come_back(family):
    # MuJoCo's limits, of which the true backlash is made, are hard only at a fine step.
    xml = LEG.replace('timestep="0.002"', 'timestep="0.0005"') if EFFECT_OF[family].name == "gear_play" else LEG
    log, truth = true_log(family, xml=xml, encoder_side=1)
    # What an effect takes from the data, such as the logged range of angles, is the truth's too.
    known = {each.name: value_of(truth, each.name) for each in EFFECT_OF[family].values if each.from_data}
    problem = problem_from(dataset_from(robot_from(xml), log), f"friction,{family}").with_fixed(**known)
    found = dict(zip(problem.space.parameters, problem.solve().values))
    for parameter, value in found.items():
        if parameter.family == family:
            assert value == pytest.approx(parameter.value_in(truth), rel=0.05), parameter.name


@each_family
def test_values_survive_a_usd(family, tmp_path):
    robot = robot_from(LEG)
    values = robot.dynamics.with_values(**examples(family), sticking=1)
    generate_usd(replace(robot, dynamics=values), tmp_path / "robot.usda")
    read = load_robot(tmp_path / "robot.usda")
    assert read.dynamics.of_joint(1) == values.of_joint(1) and not read.findings


@each_family
def test_a_campaign_delivers_the_effect_or_says_that_it_cannot(family, tmp_path):
    log, _ = true_log(family, 5, lead_in=0, sticking=1, delay=0.005)
    (tmp_path / "leg.xml").write_text(LEG)
    file, root = plain.write_csv(tmp_path / "log.csv", log, LEG_JOINTS), tmp_path / "work"
    options = ("--identify", f"delay,{family}", "simulation.friction=sticking", "analysis.enabled=false")
    succeed("fit", root, "--robot", tmp_path / "leg.xml", "--train", file, *options)
    assert all(entry["low"] < entry["high"] for entry in summary_of(root)["parameters"][family].values())
    assert (
        as_json("export", "-C", root, "--to", "controller", "--output", tmp_path / "drive.py")["not_represented"] == []
    )
    replayed = replay_in_plain_mujoco(
        tmp_path / "drive.py",
        tmp_path / "leg.xml",
        log["time"],
        (log["time"], log["position_command"]),
        log["position"][0],
    )
    own = as_json("evaluate", "-C", root, file)["position_rmse"]
    in_plain_mujoco = np.sqrt(np.mean((replayed - log["position"]) ** 2))
    # A replay must work out a cascade's integrator from the log, and this one was given it.
    assert in_plain_mujoco == pytest.approx(own, abs=5e-4 if family == "cascade" else 1e-4)
    for target, name in (("mjcf", "out.xml"), ("usd", "out.usda")):
        exported = Workspace(root).export(target, tmp_path / name)
        supported = family in import_module(f"sysid_pipeline.assets.exports.{target}").SUPPORTS
        assert any(f"the {family} of" in line for line in exported["not_represented"]) != supported
        errors = [exported["held_out"][kind]["position_rmse"] for kind in ("usd", "export")]
        assert errors[1] < 1.2 * errors[0] + 3e-4 if supported else errors[1] > errors[0]
    assert (load_robot(tmp_path / "out.xml").joints[0].softness["solimpfriction"][0]) == 0.9999
    flattened = as_json("evaluate", "-C", root, file, "--asset", tmp_path / "out.usda")
    assert flattened["position_rmse"] == pytest.approx(own) and not load_robot(tmp_path / "out.usda").findings


TENDONS = re.sub(
    r'<actuator>.*?<position name="wrist"',
    '<tendon><fixed name="a"><joint joint="shoulder" coef="1"/><joint joint="elbow" coef="1"/></fixed>'
    '<fixed name="b"><joint joint="shoulder" coef="1"/><joint joint="elbow" coef="-.5"/></fixed></tendon><actuator>'
    '<position tendon="a" kp="15" kv=".7" forcerange="-1 2"/><position tendon="b" kp="9" kv=".4" timeconst=".02"/>'
    '<position name="wrist"',
    LEG,
)


@pytest.mark.parametrize("engine", ENGINES)
def test_tendon_servos_uneven_ranges_and_timeconst_are_plain_mujocos(engine):
    time, targets = plain.multisine(3, np.zeros(3), reach=0.8)
    log = plain.record(TENDONS, time, targets @ np.array([[1, 1, 0], [1, -0.5, 0], [0, 0, 1]]).T)
    (experiment,) = dataset_from(robot_from(TENDONS), log | {"position_command": targets}).training
    experiment.restarts.position[:] = experiment.restarts.velocity[:] = 0
    replayed = whole_rollout(engine_named(engine), experiment, experiment.robot.dynamics)
    assert np.abs(replayed - np.stack([log[name] for name in plain.NOISE], axis=1)).max() < 1e-6


def test_tendon_servos_are_fitted_and_exported(awkward_logs, tmp_path):
    files = ("--robot", awkward_logs / "setups/differential.xml", "--train", awkward_logs / "setups/differential.csv")
    succeed("fit", tmp_path / "work", *files, "--identify", "friction,viscous,armature")
    errors = as_json("export", "-C", tmp_path / "work", "--to", "mjcf", "--output", tmp_path / "out.xml")["held_out"]
    assert (
        errors["export"]["position_rmse"] == pytest.approx(errors["usd"]["position_rmse"], rel=0.01)
        and errors["usd"]["position_rmse"] < 2e-4
    )
    assert (tmp_path / "out.xml").read_text().count("<position") == 2


def test_a_firmwares_speed_limit_comes_back(awkward_logs, tmp_path):
    files = ("--robot", awkward_logs / "setups/arm.xml", "--train", awkward_logs / "setups/profile_velocity.csv")
    succeed("fit", tmp_path, *files, "--identify", "friction,viscous,armature,target_speed")
    found = [entry["value"] for entries in summary_of(tmp_path)["parameters"].values() for entry in entries.values()]
    assert found == pytest.approx([0.4, 0.2, 0.3, 0.1, 0.05, 0.02, 1.5, 1.5], rel=0.05)


def test_bam_logs_and_parameters_go_in_and_come_out(datasets, tmp_path):
    folder, root = datasets / "xl330", tmp_path / "work"
    files = (
        "--robot",
        folder / "bench.xml",
        "--train",
        folder / "kp400_sin_sin.json",
        "--validation",
        folder / "kp100_lift_and_drop.json",
    )
    succeed(
        "fit",
        root,
        *files,
        "--identify",
        "delay,motor",
        f"robot.bam={folder / 'params/m6.json'}",
        "phases.fit.gate={cost_falls_percent:null,worsen_percent:{position:null}}",
    )
    succeed("export", "-C", root, "--to", "bam", "--output", tmp_path / "servo.json")
    ours, theirs = (json.loads(file.read_text()) for file in (tmp_path / "servo.json", folder / "params/m6.json"))
    assert set(theirs) <= set(ours) and ours["kt"] == summary_of(root)["parameters"]["motor"]["servo.kt"]["value"]
    assert all(ours[key] == theirs[key] for key in set(theirs) - {"kt", "R", "q_offset"})
    # BAM ignores the delay's key without a word, and assumes a supply of its own, so the export must say both.
    assert set(ours) - set(theirs) == {"provenance", "command_delay"}
    assert all(each in " ".join(ours["provenance"]) for each in ("the delay", "the supply of"))
    again = read_bam_parameters(tmp_path / "servo.json")
    assert again["motor_kt"] == ours["kt"] and again["friction"] == theirs["friction_base"]


def test_an_export_to_bam_needs_a_servo(fitted_leg, tmp_path):
    assert "gain register" in refused("export", "-C", fitted_leg, "--to", "bam", "--output", tmp_path / "a.json")

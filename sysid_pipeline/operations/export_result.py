"""Gather what an export is made from."""

import json
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from sysid_pipeline.actuator.effect import UNLIMITED
from sysid_pipeline.actuator.torque_laws import rest_speed
from sysid_pipeline.assets.exports.result import Actuators, Drawn, DynamicResult, TorqueUse
from sysid_pipeline.assets.formats import ReadOptions, load_robot
from sysid_pipeline.assets.visuals import read_visuals
from sysid_pipeline.campaign.provenance.record import provenance_of, provenance_text
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.engines.actuators import actuator_values, friction_solver
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.torque_findings import torque_reading
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.recording import GAINS
from sysid_pipeline.operations.held_out_logs import held_out_logs
from sysid_pipeline.operations.randomisation import Spread, randomisation
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.settings import read_settings_file
from sysid_pipeline.support.storage import read_document

_MOST_DRAWS = 0.95  # the share that should replay the logs


def _controller_terms(dataset: Dataset) -> dict[str, str]:
    """What the fit's controller did beyond PD, by the names of `CONTROLLER_TERMS`."""
    controller, terms = dataset.controller, {}
    if dataset.law:
        terms["law"] = f"{dataset.law.description}: run it yourself, and send its efforts to the joints"
    if controller.feedforward in ("gravity", "inverse_dynamics"):
        terms["feedforward"] = f"the controller's {controller.feedforward} feedforward"
    if controller.feedforward == "inverse_dynamics":
        terms["path_feedforward"] = terms["feedforward"]
    if controller.clamp == "none" and np.isfinite(dataset.robot.dynamics.effort_limit).any():
        terms["clamp"] = "`clamp: none`: the fit ignored the effort limits, and the export has them"
    if controller.commands == "interpolate":
        terms["interpolation"] = "the interpolation of commands"
    for experiment in dataset.training:
        actuation, speed_targets = experiment.actuation, experiment.commands.velocity
        if actuation.gravity_compensation.any():
            terms.setdefault("feedforward", "the asset's gravity compensation")
        if np.isfinite(actuation.stall_effort).any():
            terms["clamp"] = "the DC motors' torque-speed curve"
        if speed_targets is not None and speed_targets[:, actuation.servo].any():
            terms["velocity_targets"] = "velocity targets, which a position actuator lacks"
        if "torque_enable" in experiment.commands.servo_settings:
            terms["torque_enable"] = "switching the torque off, which also takes away the motor's braking"
        if "duty_gain" in experiment.commands.servo_settings:
            terms["register"] = "other values of the gain register than the first training log's"
        if actuation.explicit.any():
            terms["explicit"] = "the explicit integration of some drives"
    return terms


def result_of(
    workspace: WorkspaceFiles,
    dataset: Dataset,
    whole: Dynamics | None,
    as_logged: Dataset,
    output: Path | None,
    spread: Spread,
) -> DynamicResult:
    """`dataset` has the values to write, and `as_logged` the logs' gains. `whole` has any effects that were dropped.

    `output` is None for an archive.
    """
    provenance, summary = provenance_of(workspace.asset), workspace.summary()
    source = workspace.root / workspace.config.robot.path
    terms = _controller_terms(dataset)
    if any(tilt := workspace.config.robot.base_rpy):
        terms["tilt"] = f"the stand's tilt, base_rpy {list(tilt)}, which the replay of the logs needs"
    if "mount" in (scene := dataset.robot.dynamics.scene):
        terms["tilt"] = f"the fitted tilt of the mount, roll and pitch {scene['mount'][0].round(4).tolist()} rad"
    feet = {each.link for own in dataset.training if own.chunk.support.moves_base for each in own.touching}
    if dataset.robot.touching:
        terms["surface"] = "the feet's contact with the ground" if feet else "the surface, which belongs to the scene"
    robot = load_robot(workspace.asset, ReadOptions(shapes=True))
    by_law = np.isin(robot.joint_names, dataset.law.joints if dataset.law else [])
    controller = dataset.controller.with_found({"feedforward": dataset.training[0].law.feedforward})
    actuators = _actuators(dataset)
    return DynamicResult(
        asset=workspace.asset,
        robot=replace(robot, dynamics=dataset.robot.dynamics, joints=dataset.robot.joints),
        original=load_robot(workspace.source_asset),
        source=source,
        source_kind=provenance["source"]["kind"],
        commanded=dataset.magnitudes.commanded,
        servo=dataset.magnitudes.servo & ~by_law,
        speed_servo=dataset.magnitudes.speed_commanded & ~dataset.magnitudes.servo & ~by_law,
        gravity_compensation=dataset.training[0].actuation.gravity_compensation,
        motor_compensates=np.array([controller.compensates_by_motor(each) for each in dataset.robot.joints]),
        timestep=dataset.timestep,
        controller_terms=terms,
        parameters=summary["parameters"],
        provenance=provenance,
        header=provenance_text(provenance, str(summary["asset_sha256"])),
        actuators=actuators,
        torque_use=TorqueUse(
            np.array(list(torque_reading(dataset)["effort_scale"].values())),
            dataset.by_torque and dataset.training[0].chunk.data.effort_meaning == "link",
            rest_speed(dataset.magnitudes.speed),
            dataset.training[0].joints.held,
        ),
        drawn=cache(partial(_drawn, workspace, as_logged, dataset, spread)),
        held_out=partial(held_out_logs, as_logged, actuators.values),
        whole=whole,
        feet=tuple(sorted(feet)),
        visuals=partial(read_visuals, source, workspace.config.robot, robot),
        servo_name=partial(_servo_name, workspace),
        destination=output,
    )


def _drawn(workspace: WorkspaceFiles, as_logged: Dataset, written: Dataset, spread: Spread) -> Drawn:
    robots, record = randomisation(workspace, as_logged, spread)
    for name in GAINS:  # other gains than the logs' are as uncertain as those
        old, new = (getattr(dataset.robot.dynamics, name) for dataset in (as_logged, written))
        shares = np.divide(getattr(robots, name), old, out=np.ones_like(robots.gain), where=old > 0)
        robots = robots.with_values(**{name: np.where(new == old, getattr(robots, name), new * shares)})
    if "duty_gain" in robots.effects:
        robots = robots.with_values(duty_gain=written.robot.dynamics.effects["duty_gain"])
    share, warnings = record["verified"].get("share_within", 1.0), []
    if share < _MOST_DRAWS and spread.widen <= 1:
        warnings.append(f"{1 - share:.0%} of the draws, which replayed the logs over three times worse than the fit")
    return Drawn(robots, _actuator_values(written.training[0], robots), record, warnings)


def _actuator_values(experiment: Experiment, batch: Dynamics) -> dict[str, Floats]:
    """Each (B, n, ...)."""
    joints, (solref, solimp) = experiment.joints.simulated, friction_solver(experiment, batch)
    values, zero = actuator_values(experiment, batch), np.zeros((len(batch), experiment.size))
    for name, logged in (("stiffness", experiment.commands.stiffness), ("damping", experiment.commands.damping)):
        values[name] = values[name] * (logged[0] != 0)
    least, most = np.transpose([experiment.robot.joints[index].target_range for index in joints])
    more = {
        "delay": batch.delay[:, joints],
        "solref": solref,
        "solimp": solimp,
        "range": np.stack([batch.lower, batch.upper], axis=-1)[:, joints],
        "least_target": least + zero,
        "most_target": most + zero,
        "motor_compensates": experiment.actuation.motor_compensates + zero,
    }
    return values | {name: np.clip(rows, -UNLIMITED, UNLIMITED) for name, rows in more.items()}


def _actuators(dataset: Dataset) -> Actuators:
    first, dynamics = dataset.training[0], dataset.robot.dynamics
    values = {name: rows[0] for name, rows in _actuator_values(first, dynamics.batch()).items()}
    targets = np.vstack(
        [found.commands.position for found in dataset.training if found.joint_names == first.joint_names]
    )
    was_clipped = (targets.min(axis=0) <= values["least_target"] + 1e-9) | (
        targets.max(axis=0) >= values["most_target"] - 1e-9
    )
    drives, motors = first.transmission.drives, first.transmission.motors
    return Actuators(first.joints.simulated.tolist(), values, drives, motors, _cartesian(first, dynamics), was_clipped)


def _cartesian(experiment: Experiment, dynamics: Dynamics) -> Json | None:
    impedance, tool, robot = experiment.law.impedance(dynamics.batch()), experiment.law.tool, experiment.robot
    if impedance is None or tool is None:
        return None
    return {
        "link": robot.links[tool.link].name,
        "base": "world" if 0 in robot.joint_of_link() else robot.links[0].name,
        "tool_to_link": tool.tool_to_link,
        "tool": impedance.of_tool[0],
        "joints": impedance.of_joints[0, experiment.joints.simulated],
        "by_law": experiment.actuation.by_law,
        "follows_pose": impedance.follows_pose,
    }


def _servo_name(workspace: WorkspaceFiles) -> str | None:
    config = workspace.config
    if files := list(config.robot.bam_files.values()):
        return read_settings_file(workspace.root / files[0]).get("actuator")
    log = workspace.root / config.first_training.path
    return json.loads(read_document(log)).get("motor") if log.suffix.lower() == ".json" else None

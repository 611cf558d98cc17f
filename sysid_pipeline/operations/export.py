"""Write the accepted result for another tool, and replay what can be loaded here."""

import json
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

from sysid_pipeline.actuator.effect import UNLIMITED
from sysid_pipeline.actuator.registry import features_of
from sysid_pipeline.analysis.bench import ReplayBench
from sysid_pipeline.analysis.selection.nearest import nearest_plain
from sysid_pipeline.analysis.uncertainty.randomisation import randomisation
from sysid_pipeline.analysis.validation.scoring import errors, replay_all
from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.assets.exports import EXPORTS
from sysid_pipeline.assets.exports.result import Actuators, Result
from sysid_pipeline.assets.formats import ReadOptions, load_robot
from sysid_pipeline.campaign.history import way_back
from sysid_pipeline.campaign.provenance.audit import audit_asset
from sysid_pipeline.campaign.provenance.record import accepted_parameters, provenance_of, provenance_text
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.engines.actuators import actuator_values, friction_solver
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.recording import GAINS
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, VerdictError, listing, unknown_name
from sysid_pipeline.support.settings import read_settings_file
from sysid_pipeline.support.storage import read_text, sha256

# The targets that can be read back and scored, with their suffixes.
_RELOADED = {
    "usd": (".usda", ".usdc", ".usd"),
    "mjcf": (".xml", ".mjcf"),
    "urdf": (".urdf", ".xml"),
}


def export_result(workspace: WorkspaceFiles, target: str, output: Path) -> Json:
    """What the target cannot represent and, if it can be reloaded, its held-out error beside the USD's."""
    if target not in (*EXPORTS, "runspec"):
        raise unknown_name("export", "target", target, (*EXPORTS, "runspec"))
    _protect_inputs(workspace, output)
    if target == "runspec":
        from sysid_pipeline.campaign.runspec.exporting import export_runspec

        return {"output": str(output), "not_represented": export_runspec(workspace, output)}
    if not (summary := workspace.summary())["accepted"]:
        cause = (
            f"the last run stopped at `{summary['stopped']['stage']}`"
            if summary["stopped"]
            else "the model does not explain the logs"
            if any(phase["accepted"] for phase in summary["phases"])
            else "no phase was accepted"
        )
        instead = way_back(workspace.root) or "See runs/report.html."
        raise VerdictError(f"{workspace.root}: {cause}, so there is nothing to export. {instead}")
    if target in _RELOADED and output.suffix.lower() not in _RELOADED[target]:
        raise InputError(output, f"not a name for --to {target}", f"End it in {' or '.join(_RELOADED[target])}.")
    if stale := [
        problem
        for problem in audit_asset(workspace.asset, workspace.root)["problems"]
        if problem.startswith(("the source", "edited"))
    ]:
        raise InputError(workspace.asset, f"it is not what the fit saw: {stale[0]}", "Run `sysid run` again.")
    if summary["asset_sha256"] != sha256(workspace.asset):
        raise InputError(
            workspace.root, "the last run did not finish, so its summary is of another asset", "Run `sysid run` again."
        )
    bench = workspace.bench(workspace.asset)
    module = import_module(f"sysid_pipeline.assets.exports.{target}")
    dropped = features_of(bench.robot.dynamics) if module.SUPPORTS is not None else {}
    dropped = {name: joints for name, joints in dropped.items() if name not in module.SUPPORTS}
    phase = workspace.config.phases[provenance_of(workspace.asset)["phases"][-1]["name"]]
    plain = (
        nearest_plain(bench, accepted_parameters(provenance_of(workspace.asset)), phase.residuals, dropped)
        if dropped
        else bench
    )
    result = _result(workspace, plain, summary, bench.robot.dynamics if dropped else None)
    names = np.array(bench.robot.joint_names)
    refitted = [
        f"the {name} of {listing(names[joints], 4)}: the other values were refitted without it"
        for name, joints in dropped.items()
    ]
    result = replace(result, header=[*result.header, *(f"Not represented: {phrase}" for phrase in refitted)])
    outcome: Json = {"output": str(output), "not_represented": refitted + module.write(result, output)}
    if dropped or target in _RELOADED:
        outcome["held_out"] = {
            "usd": _held_out(bench),
            "export": _held_out(_as_exported(workspace, plain, target, output, bool(dropped))),
        }
    return outcome


def _as_exported(
    workspace: WorkspaceFiles, plain: ReplayBench, target: str, output: Path, refitted: bool
) -> ReplayBench:
    """The written file where it can be read back and driven by the logs; otherwise the values that went into it."""
    if target not in _RELOADED or (target == "usd" and refitted) or "motor" in features_of(plain.robot.dynamics):
        return plain
    robot = workspace.robot(output)
    robot = replace(
        robot,
        dynamics=replace(
            robot.dynamics,
            scene={name: each for name, each in plain.robot.dynamics.scene.items() if name != "payload"},
        ),
    )
    reloaded = replace(
        plain, asset=robot, usd=None, simulation=plain.simulation.model_copy(update={"friction": "auto"})
    )
    if target == "mjcf" and plain.controller.feedforward == "gravity":  # the file holds it
        reloaded = replace(reloaded, controller=plain.controller.model_copy(update={"feedforward": "auto"}))
    return reloaded if target == "usd" else _as_its_reader_would(reloaded, plain, target == "mjcf")


def _protect_inputs(workspace: WorkspaceFiles, output: Path) -> None:
    config, real = workspace.config, output.resolve()
    stated = [
        config.robot.path,
        *(
            value
            for each in config.recordings.values()
            for value in (each.path, each.mapping, each.manifest)
            if isinstance(value, str)
        ),
    ]
    layers = [each["path"] for each in provenance_of(workspace.source_asset)["source"]["files"]]
    own = [f"runs/{name}" for name in ("source", *config.campaign)]
    if any(real.is_relative_to((workspace.root / path).resolve()) for path in (*stated, *layers, *own)):
        raise InputError(
            output, "writing here would change a source or a result of the campaign", "Choose another --output."
        )


def _controller_terms(bench: ReplayBench) -> dict[str, str]:
    """What the fit's controller did beyond PD, by the names of `CONTROLLER_TERMS`."""
    controller, terms = bench.controller, {}
    if controller.feedforward in ("gravity", "inverse_dynamics"):
        terms["feedforward"] = f"the controller's {controller.feedforward} feedforward"
    if controller.feedforward == "inverse_dynamics":
        terms["path_feedforward"] = terms["feedforward"]
    if controller.clamp == "none" and np.isfinite(bench.robot.dynamics.effort_limit).any():
        terms["clamp"] = "`clamp: none`: the fit ignored the effort limits, and the export has them"
    if controller.commands == "interpolate":
        terms["interpolation"] = "the interpolation of commands"
    for experiment in bench.training:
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


def _result(workspace: WorkspaceFiles, bench: ReplayBench, summary: Summary, whole: Dynamics | None) -> Result:
    provenance = provenance_of(workspace.asset)
    terms = _controller_terms(bench)
    if any(tilt := workspace.config.robot.base_rpy):
        terms["tilt"] = f"the stand's tilt, base_rpy {list(tilt)}, which the replay of the logs needs"
    if "mount" in (scene := bench.robot.dynamics.scene):
        terms["tilt"] = f"the fitted tilt of the mount, roll and pitch {scene['mount'][0].round(4).tolist()} rad"
    if bench.robot.touching:
        terms["surface"] = "the surface, which belongs to the scene"
    robot = load_robot(workspace.asset, ReadOptions(shapes=True))
    return Result(
        asset=workspace.asset,
        robot=replace(robot, dynamics=bench.robot.dynamics),
        original=load_robot(workspace.source_asset),
        source=workspace.root / workspace.config.robot.path,
        source_kind=provenance["source"]["kind"],
        commanded=bench.magnitudes.commanded,
        servo=bench.magnitudes.servo,
        speed_servo=bench.magnitudes.speed_commanded & ~bench.magnitudes.servo,
        gravity_compensation=bench.training[0].actuation.gravity_compensation,
        motor_compensates=np.array([bench.controller.compensates_by_motor(each) for each in bench.robot.joints]),
        timestep=bench.timestep,
        controller_terms=terms,
        parameters=summary["parameters"],
        provenance=provenance,
        header=provenance_text(provenance, sha256(workspace.asset)),
        actuators=_actuators(bench.training[0], bench.robot.dynamics),
        randomisation=partial(
            randomisation,
            bench,
            accepted_parameters(provenance),
            summary["parameters"],
            [unit["parameters"] for unit in summary.get("units", {}).values()],
        ),
        whole=whole,
        servo_name=_servo_name(workspace),
    )


def _actuators(experiment: Experiment, dynamics: Dynamics) -> Actuators:
    joints, batch = experiment.joints.simulated, dynamics.batch()
    solref, solimp = friction_solver(experiment, batch)
    values = {name: each[0] for name, each in actuator_values(experiment, batch).items()}
    for name, logged in (("stiffness", experiment.commands.stiffness), ("damping", experiment.commands.damping)):
        values[name] = values[name] * (logged[0] != 0)
    more = {
        "delay": dynamics.delay[joints],
        "solref": solref[0],
        "solimp": solimp[0],
        "range": np.column_stack([dynamics.lower, dynamics.upper])[joints],
        "target_range": np.array([experiment.robot.joints[index].target_range for index in joints]),
        "motor_compensates": experiment.actuation.motor_compensates,
    }
    values |= {name: np.clip(each, -UNLIMITED, UNLIMITED) for name, each in more.items()}
    return Actuators(joints.tolist(), values, experiment.actuation.mixing)


def _servo_name(workspace: WorkspaceFiles) -> str | None:
    config = workspace.config
    if files := list(config.robot.bam_files.values()):
        return read_settings_file(workspace.root / files[0]).get("actuator")
    log = workspace.root / config.first_training.path
    return json.loads(read_text(log)).get("motor") if log.suffix.lower() == ".json" else None


def _as_its_reader_would(reloaded: ReplayBench, original: ReplayBench, has_drives: bool) -> ReplayBench:
    """Drive the exported robot as the original was driven.

    A log's own gains replace a drive's, so where `gain` is folded into the drive it is unfolded. A format with no
    drives is given the original's, since whoever loads it must supply those.
    """
    order = [original.robot.joint_names.index(name) for name in reloaded.asset.joint_names]
    values, fitted = reloaded.asset.dynamics, original.robot.dynamics
    if not has_drives:
        return reloaded.with_dynamics(values.with_values(**{name: getattr(fitted, name)[order] for name in GAINS}))
    gain = fitted.gain[order]
    return reloaded.with_dynamics(
        replace(values, gain=gain, stiffness=values.stiffness / gain, damping=values.damping / gain)
    )


def _held_out(bench: ReplayBench) -> Json:
    engine = bench.reference_engine()
    return errors(replay_all(bench.experiments("validation") or bench.training, engine))

"""Write the accepted result for another tool, and replay what can be loaded here."""

import tempfile
from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

from sysid_pipeline.actuator.registry import features_of
from sysid_pipeline.artifacts.provenance import ChangedValue, ExportRecord, Provenance
from sysid_pipeline.artifacts.scores import main_channel
from sysid_pipeline.assets.exports import SUFFIXES
from sysid_pipeline.assets.exports.archives import is_archive
from sysid_pipeline.campaign.history.frozen import FrozenRun
from sysid_pipeline.campaign.history.records import way_back
from sysid_pipeline.campaign.provenance.audit import changed_source
from sysid_pipeline.campaign.provenance.record import accepted_parameters, changed_values, evidence_of, provenance_of
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.replays import errors, replay_all
from sysid_pipeline.estimation.terms.families import CURRENT_SCALE, EFFORT_SENSOR
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.scene_families import SCENE_FAMILIES
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.recording import GAINS
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.steps import MIN_TIMESTEP
from sysid_pipeline.operations.calibrated import export_geometry
from sysid_pipeline.operations.delivery import deliver, where_it_will_be
from sysid_pipeline.operations.export_result import result_of
from sysid_pipeline.operations.nearest import nearest_plain
from sysid_pipeline.operations.outputs import writing
from sysid_pipeline.operations.randomisation import AS_FITTED, Spread
from sysid_pipeline.operations.retuning import (
    at_step,
    read_gains,
    refuse_hidden_damping,
    unstable_drives,
)
from sysid_pipeline.operations.serial import lost_parts, without_gearing
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, VerdictError, listing, unknown_name
from sysid_pipeline.support.storage import plain

_RELOADED = ("usd", "mjcf", "urdf")  # the targets that can be read back and scored
_WITH_DRIVES = ("usd", "mjcf", "isaaclab", "mjlab", "controller")
_WITH_DRAWS = ("isaaclab", "mjlab", "ranges")
_LONGEST_STEP = 0.1  # s
_TORQUE_SLACK = 0.01  # share of the torque, by which any export may be further off


def export_result(
    workspace: WorkspaceFiles,
    target: str,
    output: Path,
    timestep: float | None = None,
    gains: Path | None = None,
    spread: Spread = AS_FITTED,
) -> Json:
    """What the target cannot represent, its held-out error beside the fit's, and whether that is `accepted`.

    One that is not accepted is `written` only where it replaces nothing good.
    """
    if target not in SUFFIXES:
        raise unknown_name("export", "target", target, SUFFIXES)
    if timestep is not None and not MIN_TIMESTEP <= timestep <= _LONGEST_STEP:
        fix = f"Give seconds, from {MIN_TIMESTEP:g} to {_LONGEST_STEP:g}."
        raise InputError("--timestep", f"{timestep:g} is not a simulator's step", fix)
    if target in _RELOADED and output.suffix.lower() not in (*SUFFIXES[target], ".zip"):
        raise InputError(output, f"not a name for --to {target}", f"End it in {' or '.join(SUFFIXES[target])} or .zip.")
    if target not in _RELOADED or timestep or gains:
        workspace.require_dynamics()
    _require_accepted(workspace, target)
    with writing(output, gains, workspace=workspace.root), tempfile.TemporaryDirectory() as scratch:
        staged = Path(scratch) / (output.stem + SUFFIXES[target][0] if is_archive(output) else output.name)
        if target == "runspec":
            from sysid_pipeline.campaign.runspec.exporting import export_runspec

            lost = export_runspec(workspace, staged, carrying=is_archive(output))
            lost += ["--timestep: Isaac Sim takes the stage's"] * (timestep is not None)
            outcome: Json = {"not_represented": lost, "reasons": [], "refitted": {}}
            changed = provenance_of(workspace.asset).get("changed", {})
        elif workspace.config.calibration:
            outcome = export_geometry(workspace, target, staged, output, in_archive=is_archive(output))
            changed = provenance_of(workspace.asset).get("changed", {})
        else:
            outcome, changed = _export(workspace, target, staged, output, timestep, gains, spread.checked())
        if gains and target not in _WITH_DRIVES:
            outcome["not_represented"].append(f"--gains, since --to {target} sets no drives")
        if spread != AS_FITTED and target not in _WITH_DRAWS:
            outcome["not_represented"].append(f"--widen and --unit-spread, since --to {target} holds one robot")
        written = deliver(staged, output, _record(workspace, target, outcome, changed))
    return {
        "output": str(output),
        "accepted": not outcome["reasons"],
        "written": written,
        "run": workspace.record["number"] if isinstance(workspace, FrozenRun) else None,
        "disturbances": workspace.summary().get("disturbances", []),
    } | outcome


def _record(workspace: WorkspaceFiles, target: str, outcome: Json, changed: dict[str, ChangedValue]) -> Provenance:
    export: ExportRecord = {
        "target": target,
        "not_represented": outcome["not_represented"],
        "refitted": outcome["refitted"],
        "reasons": outcome["reasons"],
    }
    if "held_out" in outcome:
        export["held_out"] = outcome["held_out"]["export"]
    record = provenance_of(workspace.asset)
    return plain(record | {"changed": changed, "evidence": evidence_of(workspace.summary()), "export": export})


def _require_accepted(workspace: WorkspaceFiles, target: str) -> None:
    """A RunSpec is a task for another solver, so it can start from a result that was rejected."""
    summary = workspace.summary()
    if not summary["accepted"] and target != "runspec":
        cause = (
            f"the last run stopped at `{summary['stopped']['stage']}`"
            if summary["stopped"]
            else "the fit was not accepted"
        )
        instead = way_back(workspace.root) or "See runs/report.html."
        raise VerdictError(f"{workspace.root}: {cause}, so there is nothing to export. {instead}")
    if stale := changed_source(workspace.root, provenance_of(workspace.asset)):
        fix = "Put back the file that the fit saw, or run `sysid run` again."
        raise InputError(workspace.root, f"the result is not that of the robot as it is now: {stale[0]}", fix)


def _export(
    workspace: WorkspaceFiles,
    target: str,
    staged: Path,
    output: Path,
    timestep: float | None,
    file: Path | None,
    spread: Spread,
) -> tuple[Json, dict[str, ChangedValue]]:
    """Write `staged`. Returns the outcome, and the values that differ from the source's."""
    dataset = workspace.dataset(workspace.asset)
    gains = read_gains(file, dataset.robot) if file and target in _WITH_DRIVES else {}
    if file and gains:
        refuse_hidden_damping(file, dataset, gains, workspace.summary()["parameters"])
    if gains and target != "mjcf" and "motor" in features_of(dataset.robot.dynamics):
        if target in ("usd", "controller"):
            cause = "this robot's servos are driven through a gain register, not a stiffness"
            raise InputError(file, cause, "Export --to mjcf, isaaclab or mjlab, where they become plain drives.")
        gains["duty_gain"] = 0.0  # so that the motors follow the drive
    module = import_module(f"sysid_pipeline.assets.exports.{target}")
    dropped = features_of(dataset.robot.dynamics) if module.SUPPORTS is not None else {}
    dropped = {name: joints for name, joints in dropped.items() if name not in module.SUPPORTS}
    dropped |= lost_parts(dataset, module.KEEPS)
    names, own = np.array(dataset.robot.joint_names), _held_out(dataset)
    lost = [
        f"the {name} of {listing(names[joints], 4)}: the other values were refitted without it"
        for name, joints in dropped.items()
    ]
    provenance = provenance_of(workspace.asset)
    refit = partial(
        nearest_plain,
        fitted=accepted_parameters(provenance),
        residuals=workspace.config.phases[provenance["phases"][-1]["name"]].residuals,
        dropped=dropped,
    )
    run = at_step(dataset, timestep) if timestep else dataset
    run = refit(run) if dropped else run
    if run.timestep != dataset.timestep:  # a fit absorbs the integration error of its own step
        replayed = _held_out(run)
        if _clearly_worse(workspace, own, replayed) and np.isfinite(replayed.get("position_rmse", np.inf)):
            # MuJoCo has no delay of less than a step.
            run = refit(run, fixed=("delay",) * bool(run.robot.dynamics.delay.max() < run.timestep))
            lost.append(f"the values at a step of {dataset.timestep:g} s: they were refitted at {run.timestep:g} s")
    whole = dataset.robot.dynamics.with_values(**gains) if dropped else None
    written = run.with_dynamics(run.robot.dynamics.with_values(**gains)) if gains else run
    result = result_of(workspace, written, whole, run, None if is_archive(output) else output, spread)
    header = [*result.header, *(f"Not represented: {phrase}" for phrase in lost)]
    lost += module.write(replace(result, header=header, retuned=written is not dataset), staged)
    outcome: Json = {"not_represented": lost, "timestep": run.timestep, "reasons": unstable_drives(run, gains)}
    outcome["refitted"] = _refitted(provenance, dataset.robot, run.robot.dynamics, dropped)
    if run is not dataset or target in _RELOADED:
        with where_it_will_be(staged, output) if target in _RELOADED else nullcontext(staged) as placed:
            exported = _held_out(_as_exported(workspace, run, target, placed, bool(dropped), bool(gains)))
        outcome["held_out"] = {"usd": own, "export": exported}
        outcome["reasons"] += _clearly_worse(workspace, own, exported)
    source = result.original
    before_campaign = provenance_of(workspace.source_asset)
    return outcome, changed_values(source, source.dynamics, written.robot.dynamics, before_campaign.get("changed"))


def _refitted(provenance: Provenance, robot: Robot, exported: Dynamics, dropped: Collection[str]) -> dict[str, float]:
    """By name, the exported value of each fitted one that has another, and of a delay that stands in for an effect."""
    parameters = [each for each in accepted_parameters(provenance) if each.family not in (*SCENE_FAMILIES, *dropped)]
    if not any(each.family == "delay" for each in parameters):
        parameters += [Parameter("delay", name, (joint,), 0) for joint, name in enumerate(robot.joint_names)]
    pairs = {each.name: (each.value_in(robot.dynamics), each.value_in(exported)) for each in parameters}
    return {name: after for name, (before, after) in pairs.items() if not np.isclose(before, after, 1e-6, 1e-12)}


def _clearly_worse(workspace: WorkspaceFiles, own: Json, exported: Json) -> list[str]:
    """By the measure that parity applies to another engine. A fit by torque is judged by that."""
    limits, channel = workspace.config.parity, main_channel(own)
    fitted, replayed = (figures.get(f"{channel}_rmse", np.inf) for figures in (own, exported))
    if channel == "position":
        slack, factor, unit, instead = limits.error_slack, 1000, "mrad", "controller"
    else:
        slack, factor, unit, instead = _TORQUE_SLACK * _held_out_torque(workspace), 1, "N m", "torque"
    if replayed <= (1 + limits.error_percent / 100) * fitted + slack:
        return []
    how = f"is {factor * replayed:.3g} {unit} off" if np.isfinite(replayed) else "diverges"
    return [
        f"The export {how} on held-out motion, where the fit is {factor * fitted:.3g} {unit} off. "
        f"Add what is not represented in your simulator, or export to `{instead}`, which keeps every effect."
    ]


def _held_out_torque(workspace: WorkspaceFiles) -> float:
    """N m RMS, over all the joints."""
    errors = workspace.summary().get("torque_errors", {}).values()
    sizes = [
        100 * error["after"] / error["after_percent"] for error in errors if error["after"] and error["after_percent"]
    ]
    return float(np.sqrt(np.mean(np.square(sizes)))) if sizes else 0.0


def _as_exported(
    workspace: WorkspaceFiles, nearest: Dataset, target: str, output: Path, refitted: bool, other_gains: bool
) -> Dataset:
    """The written file where it can be read back and driven by the logs; otherwise the values that went into it."""
    if target not in _RELOADED or (target == "usd" and refitted) or "motor" in features_of(nearest.robot.dynamics):
        return nearest
    robot = without_gearing(workspace.robot(output)) if target == "urdf" else workspace.robot(output)
    robot = replace(
        robot,
        dynamics=replace(
            robot.dynamics,
            scene={name: each for name, each in nearest.robot.dynamics.scene.items() if name != "payload"},
        ),
    )
    # These describe the logs. URDF has no armature, so whoever loads one supplies that, as they do its drives.
    fitted, order = nearest.robot.dynamics, [nearest.robot.joint_names.index(name) for name in robot.joint_names]
    supplied: Json = {
        name: fitted.effects[name][order] for name in (CURRENT_SCALE, *EFFORT_SENSOR) if name in fitted.effects
    }
    supplied |= {"armature": fitted.armature[order]} if target == "urdf" else {}
    robot = replace(robot, dynamics=robot.dynamics.with_values(**supplied))
    reloaded = replace(
        nearest, asset=robot, usd=None, simulation=nearest.simulation.model_copy(update={"friction": "auto"})
    )
    if target == "mjcf" and nearest.controller.feedforward == "gravity":  # the file holds it
        reloaded = replace(reloaded, controller=nearest.controller.model_copy(update={"feedforward": "auto"}))
    reloaded = reloaded if target == "usd" else _as_its_reader_would(reloaded, nearest, target == "mjcf")
    # The logs can only be replayed with the gains that made them.
    return _as_its_reader_would(reloaded, nearest, False) if other_gains else reloaded


def _as_its_reader_would(reloaded: Dataset, original: Dataset, has_drives: bool) -> Dataset:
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


def _held_out(dataset: Dataset) -> Json:
    whole = dataset.with_disturbances()
    return errors(replay_all(whole.experiments("validation") or whole.training, whole.reference_engine()))

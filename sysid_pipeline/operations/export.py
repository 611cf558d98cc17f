"""Write the accepted result for another tool, and replay what can be loaded here."""

from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

from sysid_pipeline.actuator.registry import features_of
from sysid_pipeline.analysis.bench import ReplayBench
from sysid_pipeline.analysis.selection.nearest import nearest_plain
from sysid_pipeline.analysis.validation.scoring import errors, replay_all
from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.assets.exports import EXPORTS
from sysid_pipeline.campaign.history import way_back
from sysid_pipeline.campaign.provenance.audit import audit_asset
from sysid_pipeline.campaign.provenance.exported import stamp_export
from sysid_pipeline.campaign.provenance.record import accepted_parameters, provenance_of
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.model.recording import GAINS
from sysid_pipeline.model.steps import MIN_TIMESTEP
from sysid_pipeline.operations.export_result import result_of
from sysid_pipeline.operations.outputs import writing
from sysid_pipeline.operations.retuning import at_step, for_isaac_lab, in_whole_steps, read_gains, unstable_drives
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, VerdictError, listing, unknown_name
from sysid_pipeline.support.storage import sha256

# The targets that can be read back and scored, with their suffixes.
_RELOADED = {
    "usd": (".usda", ".usdc", ".usd"),
    "mjcf": (".xml", ".mjcf"),
    "urdf": (".urdf", ".xml"),
}
_WITH_DRIVES = ("usd", "mjcf", "isaaclab", "mjlab", "controller")
_LONGEST_STEP = 0.1  # s


def export_result(
    workspace: WorkspaceFiles, target: str, output: Path, timestep: float | None = None, gains: Path | None = None
) -> Json:
    """What the target cannot represent, its held-out error beside the fit's, and whether that is `accepted`."""
    if target not in (*EXPORTS, "runspec"):
        raise unknown_name("export", "target", target, (*EXPORTS, "runspec"))
    if timestep is not None and not MIN_TIMESTEP <= timestep <= _LONGEST_STEP:
        fix = f"Give seconds, from {MIN_TIMESTEP:g} to {_LONGEST_STEP:g}."
        raise InputError("--timestep", f"{timestep:g} is not a simulator's step", fix)
    with writing(output, gains, workspace=workspace.root):
        before = _inodes(output)
        if target == "runspec":
            from sysid_pipeline.campaign.runspec.exporting import export_runspec

            outcome: Json = {"not_represented": export_runspec(workspace, output), "reasons": []}
            outcome["not_represented"] += ["--timestep: Isaac Sim takes the stage's"] * (timestep is not None)
        else:
            outcome = _export(workspace, _accepted_summary(workspace), target, output, timestep, gains)
        if gains and target not in _WITH_DRIVES:
            outcome["not_represented"].append(f"--gains, since --to {target} sets no drives")
        if target != "usd":
            replaced = [file for file, inode in _inodes(output).items() if inode != before.get(file)]
            for file in replaced if output.is_dir() else [output]:
                stamp_export(file, provenance_of(workspace.asset), outcome["not_represented"])
    return {"output": str(output), "accepted": not outcome["reasons"]} | outcome


def _inodes(folder: Path) -> dict[Path, int]:
    """A file that is written afresh gets a new one."""
    return {file: file.stat().st_ino for file in folder.glob("*.json")} if folder.is_dir() else {}


def _accepted_summary(workspace: WorkspaceFiles) -> Summary:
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
    return summary


def _export(
    workspace: WorkspaceFiles, summary: Summary, target: str, output: Path, timestep: float | None, file: Path | None
) -> Json:
    if target in _RELOADED and output.suffix.lower() not in _RELOADED[target]:
        raise InputError(output, f"not a name for --to {target}", f"End it in {' or '.join(_RELOADED[target])}.")
    bench = workspace.bench(workspace.asset)
    gains = read_gains(file, bench) if file and target in _WITH_DRIVES else {}
    if gains and target in ("usd", "controller") and "motor" in features_of(bench.robot.dynamics):
        cause = "this robot's servos are driven through a gain register, not a stiffness"
        raise InputError(file, cause, "Export --to mjcf, isaaclab or mjlab, where they become plain drives.")
    module = import_module(f"sysid_pipeline.assets.exports.{target}")
    dropped = features_of(bench.robot.dynamics) if module.SUPPORTS is not None else {}
    dropped = {name: joints for name, joints in dropped.items() if name not in module.SUPPORTS}
    names, own = np.array(bench.robot.joint_names), _held_out(bench)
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
    plain = at_step(bench, timestep) if timestep else bench
    plain = refit(plain) if dropped else plain
    run, limits = in_whole_steps(plain) if target == "mjlab" else plain, list[str]()
    if target == "isaaclab":
        run, limits = for_isaac_lab(plain, gains, timestep is not None)
    # A fit absorbs the integration error of its own step. It must not absorb a delay that users are told to add.
    keeps_delay = not (plain.robot.dynamics.delay - run.robot.dynamics.delay > run.timestep / 2 + 1e-9).any()
    if run.timestep != bench.timestep and keeps_delay:
        replayed = _held_out(run)
        if _clearly_worse(workspace, own, replayed) and np.isfinite(replayed.get("position_rmse", np.inf)):
            # No simulator has a delay of less than a step.
            short = ("delay",) * bool(run.robot.dynamics.delay.max() < run.timestep)
            fixed = short if run is plain else ("delay", "integral")
            plain = run = refit(run, fixed=fixed)
            limits.append(f"the values at a step of {bench.timestep:g} s: they were refitted at {run.timestep:g} s")
    lost += limits
    whole = bench.robot.dynamics.with_values(**gains) if dropped else None
    integral = (
        bench if target in ("isaaclab", "mjlab") else run
    ).robot.dynamics.integral  # each target names it as lost for itself
    written = (
        run
        if run is bench and not gains
        else run.with_dynamics(run.robot.dynamics.with_values(**gains, integral=integral))
    )
    result = result_of(workspace, written, summary, whole, plain)
    header = [*result.header, *(f"Not represented: {phrase}" for phrase in lost)]
    lost += module.write(replace(result, header=header, retuned=written is not bench), output)
    outcome: Json = {"not_represented": lost, "timestep": run.timestep, "reasons": unstable_drives(run, gains)}
    if run is not bench or target in _RELOADED:
        exported = _held_out(_as_exported(workspace, run, target, output, bool(dropped), bool(gains)))
        outcome["held_out"] = {"usd": own, "export": exported}
        outcome["reasons"] += _clearly_worse(workspace, own, exported)
    return outcome


def _clearly_worse(workspace: WorkspaceFiles, own: Json, exported: Json) -> list[str]:
    """By the measure that parity applies to another engine."""
    limits = workspace.config.parity
    fitted, replayed = (each.get("position_rmse", np.inf) for each in (own, exported))
    if replayed <= (1 + limits.error_percent / 100) * fitted + limits.error_slack:
        return []
    how = f"is {1000 * replayed:.3g} mrad off" if np.isfinite(replayed) else "diverges"
    return [
        f"The export {how} on held-out motion, where the fit is {1000 * fitted:.3g} mrad off. "
        "Supply what is not represented, or export --to controller at the fit's step, which holds all of it."
    ]


def _as_exported(
    workspace: WorkspaceFiles, plain: ReplayBench, target: str, output: Path, refitted: bool, other_gains: bool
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
    reloaded = reloaded if target == "usd" else _as_its_reader_would(reloaded, plain, target == "mjcf")
    # The logs can only be replayed with the gains that made them.
    return _as_its_reader_would(reloaded, plain, False) if other_gains else reloaded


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

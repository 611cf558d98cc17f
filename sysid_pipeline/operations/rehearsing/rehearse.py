"""`sysid rehearse`: the user's policy on the source model, on the fitted one, and on draws from the posterior."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from sysid_pipeline.assets.visuals import read_visuals
from sysid_pipeline.campaign.workspace import PLAYBACK, REHEARSAL, WorkspaceFiles
from sysid_pipeline.engines.closed_loop import Trajectory
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.model.recording import Recording, Signal
from sysid_pipeline.model.supports import GROUND
from sysid_pipeline.operations.evaluate import read_as_in_campaign
from sysid_pipeline.operations.randomisation import AS_FITTED, randomisation
from sysid_pipeline.operations.rehearsing.failure import DEFINITION
from sysid_pipeline.operations.rehearsing.opening import checked, opened
from sysid_pipeline.operations.rehearsing.rehearsal import Rehearsal, gait
from sysid_pipeline.operations.rehearsing.wording import rehearsal_notes, rehearsal_table
from sysid_pipeline.report.playback import BASE, write_playback
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.events import report_if_due
from sysid_pipeline.support.storage import sha256, write_json

_MOST_SECONDS = 600.0
_SPARE_DRAWS = 8  # in place of any that do not replay the logs


def _logged_gait(workspace: WorkspaceFiles, dataset: Dataset, log: Path, joints: list[str]) -> Json:
    data = max(read_as_in_campaign(workspace, log, None, dataset, None).chunks, key=lambda each: each.duration).data
    for name in set(joints) - set(data.joints):
        raise InputError(log, f"it has no {name}, which the policy moves", "Give a log of that same policy.")
    columns, effort = [data.joints.index(name) for name in joints], data.channels.get("effort")
    known = effort is not None and data.effort_meaning != "current"
    return gait(
        data.position.time, data.position.values[:, columns], effort.values[:, columns] if effort and known else None
    )


def rehearse(
    workspace: WorkspaceFiles,
    file: Path,
    seconds: float,
    draws: int,
    log: Path | None,
    python: Path | None = None,
    command: Sequence[float] | None = None,
) -> Json:
    """Also writes runs/rehearse: the result as JSON, and a page that plays it."""
    if not workspace.summary()["accepted"]:
        raise InputError(workspace.root, "it has no accepted fit to rehearse on", "Run `sysid run` first.")
    if not 0 < seconds <= _MOST_SECONDS or draws < 0:
        raise InputError(
            "rehearse", "--seconds or --draws is out of range", f"Give up to {_MOST_SECONDS:g} s, and 0 or more."
        )
    dataset, base = workspace.dataset(workspace.asset), workspace.config.robot.base
    # A legged robot that was fitted in the air is rehearsed on the ground.
    support = GROUND if base == "auto" and dataset.robot.floating else dataset.robot.support
    # A stiffness that had to be fitted is the servo's own, whatever a trainer's model had.
    with_gains = "stiffness" not in workspace.summary()["parameters"]
    with opened(file, python, command, has_base=support.moves_base, with_gains=with_gains) as policy:
        policy_record = {"path": str(file.absolute()), "sha256": sha256(file)}  # before it can be saved again
        rehearsal = Rehearsal(dataset, checked(file, policy, dataset), max(seconds, policy.declared.period), support)
        runs, result = _rehearsed(workspace, dataset, rehearsal, draws)
    result |= {
        "failure_means": DEFINITION,
        "assumed": policy.assumed,
        "seconds": float(rehearsal.loop.time[-1]),
        "joints": rehearsal.joints,
        "policy": policy_record,
        "asset_sha256": workspace.summary()["asset_sha256"],
        "playback": str(workspace.root / PLAYBACK),
    }
    if log:
        result["gait"] = {"log": _logged_gait(workspace, dataset, log, rehearsal.joints)} | {
            name: gait(run.time, run.position, run.effort) for name, run in runs.items() if len(run.time) > 1
        }
    _write(workspace, rehearsal, runs, result)
    return result


def _rehearsed(
    workspace: WorkspaceFiles, dataset: Dataset, rehearsal: Rehearsal, draws: int
) -> tuple[dict[str, Trajectory], Json]:
    """The motions on the fitted model and the source, and the figures for those, the draws and the margins."""
    fitted, source = dataset.robot.dynamics, workspace.robot(workspace.source_asset).dynamics
    source = replace(source, scene={name: rows for name, rows in fitted.scene.items() if name in ("surface", "tip")})
    if rehearsal.policy.declared.stiffness is None and not source.stiffness.any():
        source = source.with_values(stiffness=fitted.stiffness, damping=fitted.damping)
    models = {"fitted": fitted, "source": source}
    runs, drawn = {name: rehearsal.run(model) for name, model in models.items()}, []
    if draws:
        robots = randomisation(workspace, dataset, AS_FITTED, draws + _SPARE_DRAWS)[0]
        for number in range(min(draws, len(robots))):
            report_if_due(f"draw {number + 1} of {draws}")
            drawn.append(rehearsal.figures(robots[number], runs["fitted"]))
    return runs, {name: rehearsal.figures(model, runs["fitted"], runs[name]) for name, model in models.items()} | {
        "draws": drawn,
        "share_failing": float(np.mean([bool(figures["failure"]) for figures in drawn])) if drawn else None,
        "margins": rehearsal.margins(fitted, runs["fitted"]),
    }


def _write(workspace: WorkspaceFiles, rehearsal: Rehearsal, runs: dict[str, Trajectory], result: Json) -> None:
    robot, source = rehearsal.dataset.robot, workspace.root / workspace.config.robot.path
    motions = {
        name: Recording(
            name,
            tuple(rehearsal.joints),
            {"position": Signal(run.time, run.position)}
            | ({} if run.base is None else {BASE: Signal(run.time, run.base[0])}),
        )
        for name, run in runs.items()
    }
    write_json(workspace.root / REHEARSAL, result)
    write_playback(
        workspace.root / PLAYBACK,
        f"{robot.name} under {Path(result['policy']['path']).name}",
        robot,
        read_visuals(source, workspace.config.robot, robot) if source.is_file() else {},
        motions,
        held=rehearsal.loop.experiment.joints.held,
        floor=0.0 if rehearsal.loop.free else None,
        notes=rehearsal_notes(result),
        table=rehearsal_table(result),
    )

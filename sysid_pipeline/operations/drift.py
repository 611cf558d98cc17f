"""`sysid drift`: compare a new log with those of the accepted fit. Nothing is written."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from sysid_pipeline.artifacts.scores import main_channel
from sysid_pipeline.campaign.provenance.record import accepted_parameters, provenance_of
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.model import Model
from sysid_pipeline.estimation.outliers.finder import find_outliers
from sysid_pipeline.estimation.replays import errors, replay_all
from sysid_pipeline.estimation.terms.selection import with_inherited
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.operations.change_detection import find_changes
from sysid_pipeline.operations.evaluate import read_as_in_campaign
from sysid_pipeline.operations.mismatch import find_mismatches
from sysid_pipeline.operations.randomisation import AS_FITTED, randomisation
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError

_DRAWS = 16
_MESSAGES = {
    "unchanged": "The log still matches the fit, and no change was found.",
    "changed": "The robot has changed since the fit.",
    "no_longer_matches": (
        "The log no longer matches the fit, and no change of a value explains it. Check these joints, the controller's "
        "settings and the mounting, or fit this log anew."
    ),
}


def drift(workspace: WorkspaceFiles, path: Path, mapping: Path | Json | None = None) -> Json:
    """The `answer`, with its `changes` or its `mismatches`, and the log's errors `before` and `after` the changes."""
    summary = workspace.summary()
    if not summary["accepted"]:
        raise InputError(workspace.root, "it has no accepted fit to compare a log with", "Run `sysid run` first.")
    old = workspace.dataset(workspace.asset)
    subject = read_as_in_campaign(workspace, path, mapping, old, None)
    if fault := next((each for each in subject.findings if each.severity == "error"), None):
        raise InputError(path, fault.cause, fault.fix)
    new = replace(old, chunks=[replace(chunk, role="train") for chunk in subject.chunks])
    if new.by_torque != old.by_torque:
        has, had = ("no commands", "some") if new.by_torque else ("commands", "none")
        cause = f"it has {has} to replay, where the fit's logs had {had}"
        raise InputError(path, cause, "Log the same channels as for the fit, or give --mapping.")
    pushes = (
        find_outliers(new, Model(()), ("train",)).left_out if subject.disturbances is None else subject.disturbances
    )
    whole, new = new.with_disturbances(), new.skipping(pushes)
    fitted = with_inherited([], accepted_parameters(provenance_of(workspace.asset)), old.magnitudes)
    changes, robots = find_changes(old, new, fitted)
    models = [robots[row] for row in range(len(robots))] if changes else [old.robot.dynamics]
    replayed = [_errors(new, model) for model in models]
    figure = f"{main_channel(replayed[0])}_rmse"
    best = int(np.argmin(np.nan_to_num([figures[figure] for figures in replayed], nan=np.inf)))
    # A seized joint or a dead motor looks like an outside force, so the match is judged with nothing left out.
    # Pushes in the fit's own logs would blunt that, so it is also judged with them left out of both.
    judge = partial(find_mismatches, model=models[best], draws=cache(partial(_draws, workspace, old)))
    old_whole = old.with_disturbances()
    mismatches = judge(old_whole, whole)
    if not mismatches and (old_whole is not old or whole is not new):
        mismatches = judge(old, new)
    if mismatches:  # values that were bent toward another cause say nothing of the robot
        changes, new, pushes = [], whole, []
    before = _errors(new, new.robot.dynamics)
    answer = "no_longer_matches" if mismatches else "changed" if changes else "unchanged"
    return {
        "answer": answer,
        "message": _MESSAGES[answer],
        "mismatches": mismatches,
        "changes": [
            {"family": each.parameter.family, "key": each.parameter.key, "unit": each.parameter.unit(old.robot)}
            | {name: getattr(each, name) for name in ("before", "after", "low", "high")}
            for each in changes
        ],
        "before": before,
        "after": replayed[best] if changes else before,
        "held_out": summary["held_out"].get("after", {}),
        "disturbances": pushes,
        "findings": subject.findings,
    }


def _draws(workspace: WorkspaceFiles, dataset: Dataset) -> Dynamics:
    return randomisation(workspace, dataset, AS_FITTED, _DRAWS)[0]


def _errors(dataset: Dataset, dynamics: Dynamics) -> Json:
    robot = replace(dataset.robot, dynamics=dynamics)
    experiments = [replace(experiment, robot=robot) for experiment in dataset.experiments()]
    return errors(replay_all(experiments, dataset.fast_engine()))

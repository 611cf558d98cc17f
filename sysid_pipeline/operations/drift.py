"""`sysid drift`: compare a new log with those of the accepted fit. Nothing is written."""

from dataclasses import replace
from pathlib import Path

from sysid_pipeline.campaign.provenance.record import accepted_parameters, provenance_of
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.estimation.model import Model
from sysid_pipeline.estimation.outliers.finder import find_outliers
from sysid_pipeline.estimation.replays import errors, replay_all
from sysid_pipeline.estimation.terms.selection import with_inherited
from sysid_pipeline.operations.change_detection import find_changes
from sysid_pipeline.operations.evaluate import read_as_in_campaign
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError


def drift(workspace: WorkspaceFiles, path: Path, mapping: Path | Json | None = None) -> Json:
    """The significant `changes`, largest first, and the new log's errors `before` and `after` allowing for them."""
    summary = workspace.summary()
    if not summary["accepted"]:
        raise InputError(workspace.root, "it has no accepted fit to compare a log with", "Run `sysid run` first.")
    old = workspace.dataset(workspace.asset)
    subject = read_as_in_campaign(workspace, path, mapping, old, None)
    if fault := next((each for each in subject.findings if each.severity == "error"), None):
        raise InputError(path, fault.cause, fault.fix)
    new = replace(old, chunks=[replace(chunk, role="train") for chunk in subject.chunks])
    pushes = (
        find_outliers(new, Model(()), ("train",)).left_out if subject.disturbances is None else subject.disturbances
    )
    new = new.skipping(pushes)
    fitted = with_inherited([], accepted_parameters(provenance_of(workspace.asset)), old.magnitudes)
    changes, changed = find_changes(old, new, fitted)
    before, after = (
        errors(replay_all(each.experiments(), each.fast_engine())) for each in (new, new.with_dynamics(changed))
    )
    return {
        "changes": [
            {"family": each.parameter.family, "key": each.parameter.key, "unit": each.parameter.unit(old.robot)}
            | {name: getattr(each, name) for name in ("before", "after", "low", "high")}
            for each in changes
        ],
        "before": before,
        "after": after if changes else before,
        "held_out": summary["held_out"].get("after", {}),
        "disturbances": pushes,
        "findings": subject.findings,
    }

"""Write runs/summary.json and runs/report.html, for a finished campaign and for one that stopped."""

from dataclasses import replace

from sysid_pipeline.artifacts.summary import Stopped, Summary
from sysid_pipeline.assets.visuals import read_visuals
from sysid_pipeline.campaign.attempts import note_attempt
from sysid_pipeline.campaign.open_questions import open_questions
from sysid_pipeline.campaign.summary import collect, summarise
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.report.artifacts import Artifacts
from sysid_pipeline.report.page import report_content, write_report
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import SysidError
from sysid_pipeline.support.findings import Finding, leading_finding
from sysid_pipeline.support.storage import write_json

_PER_RECORDING = ("ingest", "align", "chunk")


def report(workspace: WorkspaceFiles) -> None:
    """The stage, for a campaign that went to its end."""
    artifacts = collect(workspace, None)
    _write(workspace, artifacts, summarise(workspace, artifacts, None))


def write_failure(workspace: WorkspaceFiles, stage: str, name: str | None, error: SysidError) -> None:
    """Say why a stage failed on a recording or phase, and give the error the edits that `sysid fix` would apply."""
    stopped: Stopped = {"stage": stage, "name": name, "message": str(error)}
    artifacts = collect(workspace, stopped)
    failure = Finding("stopped", "error", str(error), changes=error.changes)
    if name in workspace.config.recordings and stage in _PER_RECORDING:
        failure = replace(failure.of(str(name)), where="")
    if stage == "ingest":  # DVC stops at the first log, and the others may have questions too
        failure = open_questions(workspace.root, workspace.config) or failure
    summary = summarise(workspace, artifacts, stopped, failure)
    leading = leading_finding(summary["findings"])
    error.edits = leading.get("edits", []) if leading else []
    error.questions = summary["questions"]
    note_attempt(workspace.root, {"findings": summary["findings"], "stage": stage, "name": name})
    _write(workspace, artifacts, summary)


def _write(workspace: WorkspaceFiles, artifacts: Artifacts, summary: Summary) -> None:
    write_json(workspace.runs / "summary.json", summary)
    write_report(workspace.runs / "report.html", content_from(workspace, artifacts, summary))


def content_from(workspace: WorkspaceFiles, artifacts: Artifacts, summary: Summary) -> Json:
    """What the report shows."""
    robot, settings = (
        workspace.robot(workspace.home / summary["asset"]) if summary["asset"] else None,
        workspace.config.robot,
    )
    moves = not workspace.config.calibration
    visuals = read_visuals(workspace.root / settings.path, settings, robot) if robot and moves else {}
    return report_content(summary, artifacts, robot, visuals, workspace.chunks() if artifacts.before and moves else [])

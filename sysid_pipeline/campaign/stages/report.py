"""Write runs/summary.json and runs/report.html, for a finished campaign and for one that stopped."""

from sysid_pipeline.artifacts.summary import Stopped, Summary
from sysid_pipeline.assets.visuals import read_visuals
from sysid_pipeline.campaign.summary import collect, summarise
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.report.artifacts import Artifacts
from sysid_pipeline.report.page import report_content, write_report
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.storage import write_json


def report(workspace: WorkspaceFiles) -> None:
    """The stage, for a campaign that went to its end."""
    write_outcome(workspace, None)


def write_outcome(workspace: WorkspaceFiles, stopped: Stopped | None) -> None:
    """`stopped` names the `stage` that failed, its recording or phase as `name`, and its `message`."""
    artifacts = collect(workspace, stopped)
    summary = summarise(artifacts, stopped)
    write_json(workspace.runs / "summary.json", summary)
    write_report(workspace.runs / "report.html", content_from(workspace, artifacts, summary))


def content_from(workspace: WorkspaceFiles, artifacts: Artifacts, summary: Summary) -> Json:
    """What the report shows."""
    robot, settings = (
        workspace.robot(workspace.root / summary["asset"]) if summary["asset"] else None,
        workspace.config.robot,
    )
    visuals = read_visuals(workspace.root / settings.path, settings, robot) if robot else {}
    return report_content(summary, artifacts, robot, visuals, workspace.chunks() if artifacts.before else [])

"""Write runs/summary.json and runs/report.html, for a finished campaign and for one that stopped."""

from sysid_pipeline.artifacts.summary import Stopped
from sysid_pipeline.campaign.summary import collect, summarise
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.report.page import write_report
from sysid_pipeline.support.storage import write_json


def report(workspace: WorkspaceFiles) -> None:
    """The stage, for a campaign that went to its end."""
    write_outcome(workspace, None)


def write_outcome(workspace: WorkspaceFiles, stopped: Stopped | None) -> None:
    """`stopped` names the `stage` that failed, its recording or phase as `name`, and its `message`."""
    artifacts = collect(workspace, stopped)
    summary = summarise(artifacts, stopped)
    write_json(workspace.runs / "summary.json", summary)
    robot = workspace.robot(workspace.root / summary["asset"]) if summary["asset"] else None
    write_report(workspace.runs / "report.html", summary, artifacts, robot)

"""What runs have left in a workspace, as the page shows it."""

import csv
import json
import re
import shlex
from pathlib import Path

from sysid_pipeline.campaign.config.editing import as_changes
from sysid_pipeline.campaign.stages.report import content_from
from sysid_pipeline.campaign.summary import collect
from sysid_pipeline.campaign.workspace import PREVIEW, WorkspaceFiles
from sysid_pipeline.operations.guide.project import Project
from sysid_pipeline.operations.guide.remedies import located, next_changes
from sysid_pipeline.report.bundle import content_of
from sysid_pipeline.report.series import series
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.storage import read_bytes, read_json, read_npz

_PREVIEW_POINTS = 1500


def _read(path: Path) -> Json:
    return read_json(path) if path.is_file() else {}


def check_view(project: Project) -> Json:
    """The first phase's last check, with the robot's findings, and the values that each phase last opened."""
    runs, config = project.root / "runs", project.config
    check = _read(runs / config.campaign[0] / "check" / "check.json")
    findings = [*check.get("findings", ()), *_read(runs / "source" / "asset" / "verdict.json").get("findings", ())]
    return check | {
        "findings": [located(each, list(config.recordings)) for each in findings],
        "opened": {
            name: _read(runs / name / "check" / "parameters.json").get("parameters", []) for name in config.campaign
        },
    }


def preview(project: Project) -> Json:
    """The best rollout of the solve that is under way, or of the last; empty before the first."""
    if not (file := project.root / PREVIEW).is_file():
        return {}
    header, arrays = read_npz(file)
    lines = {name: arrays[name] for name in ("measured", "best")}
    return header | {
        "costs": arrays["costs"],
        "series": series(arrays["time"], lines, _PREVIEW_POINTS),
        "written": file.stat().st_mtime,
    }


def results(project: Project) -> Json:
    """The report's content, which stays that of the last finished run whatever was edited or checked since."""
    workspace = WorkspaceFiles(project.root)
    summary = workspace.summary()
    if embedded := content_of(read_bytes(workspace.runs / "report.html").decode()):
        content = json.loads(embedded)
    else:  # the first release's report holds none
        content = content_from(workspace, collect(workspace, summary["stopped"]), summary)
    return content | {"next_changes": next_changes(summary, project.config)}


def sweep_rows(project: Project) -> list[Json]:
    """runs/sweep.csv, best first, each with the `changes` that would adopt it."""
    if not (file := project.root / "runs" / "sweep.csv").is_file():
        return []
    with file.open(encoding="utf-8", newline="") as text:
        rows = list(csv.DictReader(text))
    # The apostrophe keeps a spreadsheet from taking +KEY for a formula.
    return [row | {"changes": as_changes(shlex.split(re.sub(r"^'(?=\+)", "", row["overrides"])))} for row in rows]

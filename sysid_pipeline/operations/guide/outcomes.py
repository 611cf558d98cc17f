"""What runs have left in a workspace, as the page shows it."""

import csv
import json
import re
import shlex
from contextlib import suppress
from pathlib import Path

from sysid_pipeline.campaign.config.editing import as_changes
from sysid_pipeline.campaign.edits import last_check
from sysid_pipeline.campaign.history.frozen import open_run
from sysid_pipeline.campaign.history.records import REPORT
from sysid_pipeline.campaign.stages.report import content_from
from sysid_pipeline.campaign.summary import collect
from sysid_pipeline.campaign.workspace import PLAYBACK, PREVIEW, REHEARSAL, WorkspaceFiles
from sysid_pipeline.operations.guide.project import Project
from sysid_pipeline.report.bundle import content_of
from sysid_pipeline.report.series import series
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import read_bytes, read_json, read_npz

FIRST_MOTION = "motion"  # the folder of a motion that is designed before there is any log
_PREVIEW_POINTS = 1500


def _read(path: Path) -> Json:
    return read_json(path) if path.is_file() else {}


def check_view(project: Project) -> Json:
    """The first phase's last check, with the robot's findings."""
    runs, check = project.root / "runs", Json(findings=[])
    with suppress(InputError):  # params.yaml is damaged, and the next check will rewrite it
        check = dict(last_check(WorkspaceFiles(project.root)))
    robot = _read(runs / "source" / "asset" / "verdict.json").get("findings", ())
    return check | {"findings": [*check["findings"], *robot]}


def preview(project: Project) -> Json:
    """The best rollout of the solve that is under way, or of the last; empty before the first."""
    if not (file := project.root / PREVIEW).is_file():
        return {}
    header, arrays = read_npz(file)
    if "time" in arrays:
        lines = {name: arrays[name] for name in ("measured", "best")}
        header["series"] = series(arrays["time"], lines, _PREVIEW_POINTS)
    return header | {"costs": arrays["costs"], "written": file.stat().st_mtime}


def playback(file: Path) -> Json:
    """What a page of playback holds; empty if there is none."""
    return json.loads(content_of(read_bytes(file).decode()) or "{}") if file.is_file() else {}


def rehearsal(project: Project) -> Json:
    """The playback of the last rehearsal, if that was on the result that is shown."""
    is_current = _read(project.root / REHEARSAL).get("asset_sha256") == open_run(project.root).summary()["asset_sha256"]
    return playback(project.root / PLAYBACK) if is_current else {}


def results(project: Project) -> Json:
    """The report's content, which stays that of the last finished run whatever was edited or checked since."""
    result = open_run(project.root)
    summary, report = result.summary(), result.file(REPORT)
    if report and (embedded := content_of(read_bytes(report).decode())):
        return json.loads(embedded)
    # The first release's report holds none.
    return content_from(result, collect(result, summary["stopped"]), summary)


def sweep_rows(project: Project) -> list[Json]:
    """runs/sweep.csv, best first, each with the `changes` that would adopt it."""
    if not (file := project.root / "runs" / "sweep.csv").is_file():
        return []
    with file.open(encoding="utf-8", newline="") as text:
        rows = list(csv.DictReader(text))
    # The apostrophe keeps a spreadsheet from taking +KEY for a formula.
    return [row | {"changes": as_changes(shlex.split(re.sub(r"^'(?=\+)", "", row["overrides"])))} for row in rows]

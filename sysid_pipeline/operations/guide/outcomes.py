"""What runs have left in a workspace, as the page shows it."""

import csv
import json
import re
import shlex
from pathlib import Path

from sysid_pipeline.campaign.config.editing import as_changes
from sysid_pipeline.campaign.freshness import content_digest
from sysid_pipeline.campaign.history.frozen import FrozenRun, open_run
from sysid_pipeline.campaign.history.records import REPORT
from sysid_pipeline.campaign.stages.report import content_from
from sysid_pipeline.campaign.summary import collect
from sysid_pipeline.campaign.workspace import PLAYBACK, PREVIEW, REHEARSAL, SWEEP_INPUTS
from sysid_pipeline.operations.guide.project import Project
from sysid_pipeline.report.bundle import content_of
from sysid_pipeline.report.series import series
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.storage import digest, read_bytes, read_json, read_npz

FIRST_MOTION = "motion"  # the folder of a motion that is designed before there is any log
_PREVIEW_POINTS = 1500


def _read(path: Path) -> Json:
    return read_json(path) if path.is_file() else {}


def check_view(project: Project) -> Json:
    """The first phase's check, with whether it `passed`, the `error` that stopped it, and its inputs' `stamp`."""
    outcome = project.check() if project.exists else None
    if outcome is None:
        return {"findings": [], "passed": False, "error": None, "stamp": None}
    error = None if outcome["passed"] else outcome["error"]
    return outcome["check"] | {"passed": outcome["passed"], "error": error, "stamp": digest(outcome["inputs"])}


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


def rehearsal_stamp(project: Project, policy: Path | None) -> str | None:
    """A digest of the last rehearsal. None unless that was on the result that is shown, with its policy as it is now.

    `policy` is the one that the page was started with, if any. A rehearsal of another is then not shown.
    """
    file = project.root / REHEARSAL
    made, result = _read(file), open_run(project.root)
    if not made or not isinstance(result, FrozenRun) or made["asset_sha256"] != result.record["asset_sha256"]:
        return None
    is_current = content_digest(policy or project.root / made["policy"]["path"]) == made["policy"]["sha256"]
    return digest([content_digest(file), content_digest(project.root / PLAYBACK)]) if is_current else None


def rehearsal(project: Project, policy: Path | None) -> Json:
    """The playback of the last rehearsal, with its `stamp`. Empty unless it has one."""
    stamp = rehearsal_stamp(project, policy)
    return playback(project.root / PLAYBACK) | {"stamp": stamp} if stamp else {}


def drift_stamp(results: str | None, log: Path) -> str:
    """A digest of a result, by the state's name for it, and of a log that is compared with it."""
    return digest([results, str(log), content_digest(log)])


def results(project: Project) -> Json:
    """The report's content, which stays that of the last finished run whatever was edited or checked since.

    Its `results` is the state's when it was read, and `stamp` the digest of its inputs.
    """
    result = open_run(project.root)
    summary, report = result.summary(), result.file(REPORT)
    name, inputs = project.made_from(result)
    embedded = report and content_of(read_bytes(report).decode())
    # The first release's report holds none.
    content = json.loads(embedded) if embedded else content_from(result, collect(result, summary["stopped"]), summary)
    return content | {"results": name, "stamp": inputs and digest(inputs)}


def sweep(project: Project) -> Json:
    """The last sweep's `rows`, and the `stamp` of the inputs that its settings were laid over."""
    inputs = _read(project.root / SWEEP_INPUTS).get("inputs")
    return {"rows": _sweep_rows(project), "stamp": inputs and digest(inputs)}


def _sweep_rows(project: Project) -> list[Json]:
    """runs/sweep.csv, best first, each with the `changes` that would adopt it."""
    if not (file := project.root / "runs" / "sweep.csv").is_file():
        return []
    with file.open(encoding="utf-8", newline="") as text:
        rows = list(csv.DictReader(text))
    # The apostrophe keeps a spreadsheet from taking +KEY for a formula.
    return [row | {"changes": as_changes(shlex.split(re.sub(r"^'(?=\+)", "", row["overrides"])))} for row in rows]

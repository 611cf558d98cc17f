"""Routes for a result, its history and its exports."""

import io
import zipfile
from pathlib import Path

from starlette.responses import FileResponse, Response

from sysid_pipeline.assets.exports import SUFFIXES
from sysid_pipeline.campaign.history.frozen import open_run
from sysid_pipeline.campaign.history.records import REPORT
from sysid_pipeline.operations.guide import outcomes
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, unknown_name
from sysid_pipeline.support.settings import Settings
from sysid_pipeline.web.context import Context, Edit, route

# What an export is called, if not after its target.
_STEMS = {
    "usd": "robot",
    "mjcf": "robot",
    "urdf": "robot",
    "isaaclab": "actuators",
    "mjlab": "actuators",
    "bam": "servo",
}


class Target(Settings):
    """An export's target, or for a download also `report` or `excite`."""

    to: str


class Export(Target):
    """`timestep` is the other simulator's, in seconds."""

    timestep: float | None = None


class Pair(Settings):
    """Two runs of the history."""

    first: int
    second: int


class Restore(Edit):
    """A run of the history."""

    number: int


def _archive(context: Context, target: str) -> Path:
    if target not in SUFFIXES:
        raise unknown_name("export", "target", target, SUFFIXES)
    return context.project.root / "exports" / target / f"{_STEMS.get(target, target)}.zip"


def _export(context: Context, given: Export) -> Json:
    with context.changing():
        return context.workspace.export(given.to, _archive(context, given.to), timestep=given.timestep)


def _attachment(name: str, content: bytes) -> Response:
    kind = "application/zip" if name.endswith(".zip") else "application/octet-stream"
    return Response(content, headers={"content-disposition": f'attachment; filename="{name}"'}, media_type=kind)


def _download(context: Context, given: Target) -> Response:
    """An export that needs no other file comes as it is, and several files as one ZIP archive."""
    root = context.project.root
    if given.to == "report" and (report := open_run(root).file(REPORT)):
        return _attachment("report.html", report.read_bytes())
    if given.to == "excite" and (files := sorted(root.glob("runs/excite/*"))):
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for file in files:
                archive.write(context.folders.allowed(file), file.name)
        return _attachment("excite.zip", content.getvalue())
    if given.to in ("report", "excite") or not (made := _archive(context, given.to)).is_file():
        raise InputError(given.to, "it has not been made yet", "Make it first.")
    with zipfile.ZipFile(context.folders.allowed(made)) as archive:
        if len(names := archive.namelist()) == 1:
            return _attachment(names[0], archive.read(names[0]))
    return FileResponse(made, filename=f"{given.to}.zip", media_type="application/zip")


def _summary(context: Context) -> Json:
    return dict(context.workspace.summary())


def _results(context: Context) -> Json:
    return outcomes.results(context.project)


def _history(context: Context) -> Json:
    return {"runs": context.workspace.history()}


def _compare(context: Context, given: Pair) -> Json:
    return dict(context.workspace.compare(given.first, given.second))


def _restore(context: Context, given: Restore) -> Json:
    with context.changing(given):
        context.workspace.restore(given.number)
    return context.state()


def _sweep(context: Context) -> Json:
    return {"rows": outcomes.sweep_rows(context.project)}


def _audit(context: Context) -> Json:
    return dict(context.workspace.audit())


ROUTES = [
    route("GET", "summary", _summary),
    route("GET", "results", _results),
    route("GET", "history", _history),
    route("GET", "compare", _compare),
    route("POST", "restore", _restore),
    route("GET", "sweep", _sweep),
    route("GET", "audit", _audit),
    route("POST", "exports", _export),
    route("GET", "downloads/{to}", _download),
]

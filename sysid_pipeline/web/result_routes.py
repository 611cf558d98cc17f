"""Routes for a result, its history and its exports."""

import io
import zipfile
from pathlib import Path

from starlette.responses import FileResponse, Response

from sysid_pipeline.operations.guide import outcomes
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, unknown_name
from sysid_pipeline.support.settings import Settings
from sysid_pipeline.web.context import Context, Edit, route

# What each export is called, in the workspace's exports/TARGET/.
EXPORT_NAMES = {
    "usd": "robot.usda",
    "mjcf": "robot.xml",
    "urdf": "robot.urdf",
    "isaaclab": "actuators.py",
    "mjlab": "actuators.py",
    "controller": "controller.py",
    "ranges": "ranges.yaml",
    "bam": "servo.json",
    "runspec": "runspec.json",
}
_FILES = {"report": "runs/report.html", "excite": "runs/excite"}


class Target(Settings):
    """A key of `EXPORT_NAMES`, or for a download also `report` or `excite`."""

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


def _folder(context: Context, target: str) -> Path:
    if target not in EXPORT_NAMES:
        raise unknown_name("export", "target", target, EXPORT_NAMES)
    return context.project.root / "exports" / target


def _export(context: Context, given: Export) -> Json:
    with context.changing():
        output = _folder(context, given.to) / EXPORT_NAMES[given.to]
        return context.workspace.export(given.to, output, timestep=given.timestep)


def _download(context: Context, given: Target) -> Response:
    """Several files come as one ZIP archive."""
    place = context.project.root / _FILES[given.to] if given.to in _FILES else _folder(context, given.to)
    files = [context.folders.allowed(file) for file in (place, *sorted(place.rglob("*"))) if file.is_file()]
    if not files:
        raise InputError(place, "it has not been made yet", "Make it first.")
    if len(files) == 1:
        return FileResponse(files[0], filename=files[0].name, media_type="application/octet-stream")
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.write(file, file.relative_to(place))
    named = {"content-disposition": f'attachment; filename="{given.to}.zip"'}
    return Response(content.getvalue(), headers=named, media_type="application/zip")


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

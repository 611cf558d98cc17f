"""Routes for a result, its history and its exports."""

import io
import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import Annotated

from pydantic import Field
from starlette.responses import FileResponse, Response

from sysid_pipeline.assets.exports import SUFFIXES
from sysid_pipeline.campaign.history.frozen import open_run
from sysid_pipeline.campaign.history.records import REPORT
from sysid_pipeline.operations.guide import outcomes
from sysid_pipeline.operations.guide.robots import settings_of
from sysid_pipeline.operations.motion_files import read_plan
from sysid_pipeline.operations.motion_setup import DESIGN_AGAIN, MountedRobot, require_same_robot
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, unknown_name
from sysid_pipeline.support.settings import Settings
from sysid_pipeline.support.storage import sha256
from sysid_pipeline.web.context import Context, Edit, route

# What an export is called, if not after its target.
_STEMS = {
    "usd": "robot",
    "mjcf": "robot",
    "urdf": "robot",
    "isaaclab": "actuators",
    "mjlab": "actuators",
    "torque": "arm_model",
    "bam": "servo",
}
_MOTIONS = {"excite": "runs/excite", "motion": outcomes.FIRST_MOTION}


class Target(Settings):
    """An export's target, `report`, `excite` or `motion`. With an export's `digest`, that very one.

    With a `floor`, in m, a motion is given only if it was designed for that one.
    """

    to: str
    floor: float | None = None
    digest: Annotated[str, Field(pattern="^[0-9a-f]{64}$")] | None = None


class Export(Settings):
    """`timestep` is the other simulator's, in seconds."""

    to: str
    timestep: float | None = None


class Pair(Settings):
    """Two runs of the history."""

    first: int
    second: int


class NewLog(Settings):
    """A log to compare with the fit."""

    path: str
    mapping: str | None = None  # a file


class Restore(Edit):
    """A run of the history."""

    number: int


def _archive(context: Context, target: str) -> Path:
    if target not in SUFFIXES:
        raise unknown_name("export", "target", target, SUFFIXES)
    return context.project.root / "exports" / target / f"{_STEMS.get(target, target)}.zip"


def _results_name(context: Context) -> str | None:
    return context.project.made_from(open_run(context.project.root))[0]


def _export(context: Context, given: Export) -> Json:
    """The answer says which `results` and which `timestep` it was made from."""
    with context.changing():
        file, made_from = _archive(context, given.to), {"results": _results_name(context), "timestep": given.timestep}
        made = context.workspace.export(given.to, file, timestep=given.timestep) | {"made_from": made_from}
        if not made["written"]:  # it stays out of the workspace, where it would replace a better one
            file = Path(tempfile.mkdtemp(dir=context.downloads.name)) / file.name
            context.workspace.export(given.to, file, timestep=given.timestep)
        # The folder's file may be replaced before it is downloaded.
        shutil.copyfile(file, Path(context.downloads.name) / (digest := sha256(file)))
        return made | {"digest": digest}


def _attachment(name: str, content: bytes) -> Response:
    kind = "application/zip" if name.endswith(".zip") else "application/octet-stream"
    return Response(content, headers={"content-disposition": f'attachment; filename="{name}"'}, media_type=kind)


def _made(context: Context, given: Target) -> Path:
    latest = context.folders.allowed(_archive(context, given.to))
    return Path(context.downloads.name) / given.digest if given.digest else latest


def _download(context: Context, given: Target) -> Response:
    """An export that needs no other file comes as it is, and several files as one ZIP archive."""
    root = context.project.root
    if given.to == "report" and (report := open_run(root).file(REPORT)):
        return _attachment("report.html", report.read_bytes())
    if given.to in _MOTIONS and (files := sorted(root.glob(f"{_MOTIONS[given.to]}/*"))):
        _plan_of_motion(context, given.to, given.floor)
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for file in files:
                archive.write(context.folders.allowed(file), file.name)
        return _attachment(f"{given.to}.zip", content.getvalue())
    if given.to in ("report", *_MOTIONS) or not (made := _made(context, given)).is_file():
        raise InputError(given.to, "it has not been made yet", "Make it first.")
    with zipfile.ZipFile(made) as archive:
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
    with context.editing(given):
        context.workspace.restore(given.number)
    return context.state()


def _sweep(context: Context) -> Json:
    return outcomes.sweep(context.project)


def _drift(context: Context, given: NewLog) -> Json:
    with context.changing():
        context.compared = log = context.folders.allowed(given.path, "path")
        stamp = outcomes.drift_stamp(_results_name(context), log)
        mapping = context.folders.allowed(given.mapping, "mapping") if given.mapping else None
        return context.workspace.drift(log, mapping=mapping) | {"log": str(log), "stamp": stamp}


def _motion(context: Context) -> Json:
    preview = context.project.root / outcomes.FIRST_MOTION / "preview.html"
    if not preview.is_file():
        return {}
    return outcomes.playback(preview) | {"floor": _plan_of_motion(context, "motion")["floor"]}


def _plan_of_motion(context: Context, name: str, floor: float | None = None) -> Json:
    """Refuses a motion that is not for the robot as the page now has it, or that the user has asked to replace."""
    folder, robot = context.project.root / _MOTIONS[name], settings_of(context.project)
    designs = [job for job in context.jobs.all if job.kind == ("design" if name == "motion" else name)]
    if designs and designs[-1].status != "done":
        raise InputError(folder, "it is from before the last design, which has not made a motion", DESIGN_AGAIN)
    plan = read_plan(folder)
    require_same_robot(folder, plan, context.project.root / robot.path, MountedRobot.of(robot))
    if floor is not None and floor != plan["floor"]:
        raise InputError(folder, f"it was not designed for a floor at {floor:g} m", DESIGN_AGAIN)
    return plan


def _rehearsal(context: Context) -> Json:
    return outcomes.rehearsal(context.project, context.policy)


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
    route("POST", "drift", _drift),
    route("GET", "motion", _motion),
    route("GET", "rehearsal", _rehearsal),
    route("POST", "exports", _export),
    route("GET", "downloads/{to}", _download),
]

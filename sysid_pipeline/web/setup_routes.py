"""Routes for the robot, the logs and the config. Each edit answers with the new state."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.estimation.terms.families import CURRENT_SCALE, FAMILIES
from sysid_pipeline.operations.fix import apply_edits
from sysid_pipeline.operations.guide import edits, logs, phases, robots
from sysid_pipeline.operations.guide.intents import Intent
from sysid_pipeline.support import changes
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.settings import Settings
from sysid_pipeline.web.context import Context, Edit, route
from sysid_pipeline.web.folders import Forbidden, is_one_log
from sysid_pipeline.web.jobs import Conflict


class Folder(Settings):
    """A folder's path."""

    path: str


class Named(Settings):
    """A recording's name."""

    name: str


class LogQuery(Named):
    """Without `findings`, the answer does not wait for every log to be checked."""

    findings: bool = True


class Window(Named):
    """Seconds from the recording's first sample."""

    channel: str = "position"
    start: float
    end: float
    points: Annotated[int, Field(ge=2, le=20_000)] = 2400
    sampled: bool = False


class RobotEdit(Edit):
    """Keys of `robot`; null resets one."""

    robot: Json


class ConfigEdit(Edit):
    """As `Workspace.edit`."""

    changes: dict[str, Any] = {}
    unset: list[str] = []


class ValuesEdit(Intent):
    """An intent is carried out on the latest config. With a `revision`, only if that is still the latest."""

    revision: str | None = None


class PhasesEdit(Edit):
    """Dotted keys of `phases`, or `campaign`; and the name of a phase to `add`."""

    changes: dict[str, Any] = {}
    add: str | None = None


class FindingEdits(Edit):
    """The `edits` that a finding offers. With the `stamp` of the inputs that it was found on, only while they hold."""

    edits: list[changes.Edit]
    stamp: str | None = None


class CalibrationEdit(Edit):
    """The config's `calibration`; null fits the dynamics instead."""

    calibration: Json | None


class RecipeEdit(Edit):
    """A file of conf/recipe."""

    recipe: str


class MappingEdit(Edit):
    """The first recording's whole mapping. The others get the same changes."""

    names: Annotated[list[str], Field(min_length=1)]
    mapping: Json


class Logs(Settings):
    """`mapping` is a file or the mapping itself, and by default inferred."""

    paths: Annotated[list[str], Field(min_length=1)]
    role: Literal["train", "validation", "test"] = "train"
    mapping: str | Json | None = None


class LogsEdit(Logs, Edit):
    """Logs to add."""


def refuse_hydra(keys: list[str]) -> None:
    """Hydra's own keys, its defaults list and its interpolations can name any file or class."""
    for key in keys:
        if key.lstrip("+~").startswith("plugins"):
            cause = "the page runs no Python file that the workspace does not name already"
            raise Forbidden(key, cause, "Add it to `plugins` in conf/config.yaml.", key=key)
        if key.lstrip("+~").startswith(("hydra", "defaults")) or "${" in key:
            raise Forbidden(key, "Hydra's own settings cannot be changed from here", "Edit conf/ itself.", key=key)


def _open_folder(context: Context, given: Folder) -> Json:
    path = Path(given.path.strip().strip("\"'")).expanduser()  # as a file manager copies it
    listing = context.folders.listing(str(context.folders.open(path)))
    is_named = path.is_file() or is_one_log(path)
    return listing | {"file": str(path.resolve()) if is_named else None}


def _files(context: Context, given: Folder) -> Json:
    return context.folders.listing(given.path)


def _places(context: Context) -> Json:
    return {"opened": list(map(str, context.folders.folders)), "suggested": [str(Path.cwd()), str(Path.home())]}


def _robot(context: Context) -> Json:
    return robots.robot_view(context.project, robots.settings_of(context.project))


def _edit_robot(context: Context, given: RobotEdit) -> Json:
    with context.editing(given):
        for key in set(given.robot) - {"path", "prim", "variants", "base", "base_rpy"}:
            raise InputError(f"robot.{key}", "this route does not set it", "Use /api/config.", key=f"robot.{key}")
        if "path" in given.robot:
            context.folders.allowed(str(given.robot["path"]), "robot.path")
        edits.change_robot(context.project, given.robot)
    return context.state()


def _edit_calibration(context: Context, given: CalibrationEdit) -> Json:
    with context.editing(given):
        edits.change_calibration(context.project, given.calibration)
    return context.state()


def _edit_config(context: Context, given: ConfigEdit) -> Json:
    with context.editing(given):
        refuse_hydra([*given.changes, *given.unset])
        edits.change_config(context.project, given.changes, given.unset, partial(_vet_config, context))
    return context.state()


def _vet_config(context: Context, config: Config) -> None:
    """Whether a controller's settings suit the robot shows only once they meet the logs."""
    context.folders.vet(config)
    if config.robot.controller.cartesian not in (None, context.project.config.robot.controller.cartesian):
        try:
            context.surveyor.made(config)
        except InputError as error:
            if error.where.startswith("robot.controller.cartesian."):
                raise


def _apply_edits(context: Context, given: FindingEdits) -> Json:
    with context.editing(given):
        if given.stamp and given.stamp != context.project.stamp():
            cause = "the config or a file has changed since this was found, so its edits may no longer be right"
            raise Conflict("the finding", cause, "Check again.")
        refuse_hydra([each["key"] for each in given.edits])
        for each in given.edits:
            context.folders.vet_mapping({each["key"]: each["value"]})
        apply_edits(context.project.root, given.edits, context.folders.vet)
    return context.state()


def _choices(context: Context) -> Json:
    described = ("unit", "units", "exposed_by", "components", "on_links", "shared", "member")
    families = {
        name: {key: getattr(each, key) for key in described} for name, each in FAMILIES.items() if name != CURRENT_SCALE
    }
    return {"families": families} | context.project.recipes()


def _edit_recipe(context: Context, given: RecipeEdit) -> Json:
    with context.editing(given):
        phases.choose_recipe(context.project, given.recipe)
    return context.state()


def _plan(context: Context) -> Json:
    return context.plan(waits=True) or {}


def _edit_values(context: Context, given: ValuesEdit) -> Json:
    with context.editing(Edit(revision=given.revision) if given.revision else None):
        phases.change_values(context.project, context.survey(), given)
    return context.state()


def _edit_phases(context: Context, given: PhasesEdit) -> Json:
    with context.editing(given):
        phases.change_phases(context.project, context.survey(), given.changes, given.add)
    return context.state()


def _demo(context: Context, given: Edit) -> Json:
    with context.editing(given):
        edits.start_demo(context.project)
    return context.state()


def _mapping_in(context: Context, given: Logs) -> Path | Json | None:
    context.folders.vet_mapping(given.mapping)
    return (
        context.folders.allowed(given.mapping, "mapping") if isinstance(given.mapping, str) else given.mapping or None
    )


def _add_logs(context: Context, given: LogsEdit) -> Json:
    with context.editing(given):
        paths = [context.folders.allowed(path, "paths") for path in given.paths]
        edits.add_logs(context.project, paths, given.role, _mapping_in(context, given))
    return context.state()


def _try_log(context: Context, given: Logs) -> Json:
    path = context.folders.allowed(given.paths[0], "paths")
    return edits.try_log(context.project, path, _mapping_in(context, given))


def _log(context: Context, given: LogQuery) -> Json:
    view = logs.log_view(context.project, given.name)
    return view | ({"findings": context.survey().logs[given.name]["findings"]} if given.findings else {})


def _signals(context: Context, given: Window) -> Json:
    span = sorted((given.start, given.end))
    return logs.log_signals(
        context.project, given.name, given.channel, span[0], span[1], given.points, sampled=given.sampled
    )


def _edit_mapping(context: Context, given: MappingEdit) -> Json:
    with context.editing(given):
        context.folders.vet_mapping(given.mapping)
        edits.change_mapping(context.project, given.names, given.mapping)
    return context.state()


ROUTES = [
    route("GET", "state", Context.state),
    route("GET", "folders", _places),
    route("POST", "folders", _open_folder),
    route("GET", "files", _files),
    route("POST", "demo", _demo),
    route("GET", "robot", _robot),
    route("POST", "robot", _edit_robot),
    route("POST", "calibration", _edit_calibration),
    route("POST", "config", _edit_config),
    route("POST", "fix", _apply_edits),
    route("GET", "choices", _choices),
    route("POST", "recipe", _edit_recipe),
    route("GET", "plan", _plan),
    route("POST", "values", _edit_values),
    route("POST", "phases", _edit_phases),
    route("POST", "undo", Context.take_back),
    route("POST", "redo", Context.make_again),
    route("POST", "recordings", _add_logs),
    route("POST", "inspect", _try_log),
    route("GET", "recordings/{name}", _log),
    route("GET", "recordings/{name}/signals", _signals),
    route("POST", "mapping", _edit_mapping),
]

"""The page's changes to a folder. Each is refused whole, or written as a person would write it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sysid_pipeline.campaign.config.composition import compose_config
from sysid_pipeline.campaign.config.conf_files import UNSET, choose, set_key
from sysid_pipeline.campaign.config.editing import apply_changes, drafting, edit_config
from sysid_pipeline.campaign.config.schema import CalibrationConfig, Config, RecordingConfig, RobotConfig
from sysid_pipeline.campaign.execution.runner import reproduce
from sysid_pipeline.campaign.processes import exclusive
from sysid_pipeline.campaign.recording_files import add_recordings, recordings_for
from sysid_pipeline.campaign.scaffold import Blueprint, calibration_phase, create_demo, create_workspace
from sysid_pipeline.estimation.calibration.checks import chain_to
from sysid_pipeline.operations.fix import save_mapping
from sysid_pipeline.operations.guide.log_store import VIEW
from sysid_pipeline.operations.guide.logs import log_view, reading_process, recording_named, stored
from sysid_pipeline.operations.guide.project import DRAFT, Project
from sysid_pipeline.operations.guide.robots import read_robot, robot_view, settings_of
from sysid_pipeline.operations.guide.same_change import with_same_change
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, error_from_json
from sysid_pipeline.support.events import report
from sysid_pipeline.support.storage import read_json, write_json
from sysid_pipeline.telemetry.mapping import load_mapping


def change_config(
    project: Project, changes: Mapping[str, Any], unset: Sequence[str], vet: Callable[[Config], None]
) -> None:
    """As `Workspace.edit`, if `vet` does not raise at the result."""
    with drafting(project.root) as draft:
        apply_changes(draft / "conf", dict.fromkeys(unset, UNSET))
        apply_changes(draft / "conf", changes)
        vet(config := compose_config(draft))
        _require_usable_exclusions(project, config)


def _require_usable_exclusions(project: Project, config: Config) -> None:
    for name, settings in config.recordings.items():
        if (
            settings.exclude
            and name in project.config.recordings
            and settings.exclude != project.config.recordings[name].exclude
        ):
            view, where = log_view(project, name), f"recordings.{name}.exclude"
            first = view.get("origin", 0.0) * (settings.clock == "log")
            reached, last = first, first + view.get("duration", math.inf)
            for start, end in sorted(settings.exclude):
                if start >= last or end <= first:
                    raise InputError(
                        where, f"the log runs from {first:g} to {last:g} s", "Keep the stretch within that."
                    )
                reached = max(reached, end) if start <= reached + 1 / view.get("rate", 1.0) else reached
            if reached >= last - 1 / view.get("rate", 1.0):
                raise InputError(where, "that would leave nothing of the log", "Exclude less, or remove the log.")


def change_robot(project: Project, changes: Json) -> None:
    """Set keys of `robot`, if the robot can then be read. Another file starts from the default settings and recipe."""
    present = robot.model_dump(mode="json", exclude_defaults=True) if (robot := project.robot) else {}
    is_another = (
        bool(present) and (project.root / changes.get("path", present["path"])) != project.root / present["path"]
    )
    changes = dict.fromkeys(RobotConfig.model_fields if is_another else ()) | changes
    stated = {key: value for key, value in (present | changes).items() if value is not None}
    robot_view(project, RobotConfig.parse(stated, "robot"))
    if not project.exists:
        write_json(project.root / DRAFT, ({} if is_another else project.draft) | {"robot": stated})
        return
    with drafting(project.root) as draft:
        conf = draft / "conf"
        for key in (key for key, value in changes.items() if value is None or isinstance(value, dict)):
            for _ in ("config.yaml", "the robot's own file"):
                apply_changes(conf, {f"robot.{key}": UNSET} if key in present else {})
        apply_changes(conf, {f"robot.{key}": value for key, value in changes.items() if value is not None})
        if is_another and not project.calibration and (conf / "recipe" / "auto.yaml").is_file():
            for key in ("campaign", "phases", "waive"):
                set_key(conf / "config.yaml", [key], UNSET)
            choose(conf, "recipe", "auto")
        if is_another:
            report("This robot starts from the default mount, controller and plan. Undo brings back the last one's.")


def change_calibration(project: Project, stated: Json | None) -> None:
    """Set the `link` and `spacing` of a calibration. With None, it is the dynamics that are fitted."""
    if project.exists and (stated is None or project.calibration is None):
        cause = "its logs were added for the other kind of fit, and a workspace holds one kind"
        raise InputError(project.root, cause, "Start the page in another folder.")
    if stated is not None:
        chain_to(read_robot(project, settings_of(project)), CalibrationConfig.parse(stated, "calibration").link)
    if project.exists and stated:
        edit_config(project.root, {f"calibration.{key}": stated.get(key) for key in CalibrationConfig.model_fields})
    else:
        write_json(project.root / DRAFT, project.draft | {"calibration": stated})


def add_logs(project: Project, paths: list[Path], role: str, mapping: Path | Json | None) -> None:
    """The first logs make the workspace."""
    roles = {"train": [], "validation": [], role: paths}
    if project.exists:
        add_recordings(project.root, roles, mapping, copy=False)
        return
    stated, calibration = settings_of(project).model_dump(mode="json", exclude_defaults=True), project.calibration
    blueprint = Blueprint(project.root / stated.pop("path"), recordings_for(roles, mapping), robot_settings=stated)
    if calibration:
        settings = {"calibration": calibration.model_dump()}
        blueprint = replace(blueprint, phases=dict([calibration_phase()]), settings=settings)
    create_workspace(project.root, blueprint)
    (project.root / DRAFT).unlink()


def try_log(project: Project, path: Path, mapping: Path | Json | None) -> Json:
    """The view of a log that is not in the config, from which a mapping can be written for it."""
    return read_json(stored(project, path.name, RecordingConfig(path=str(path)), load_mapping(mapping)) / VIEW)


def change_mapping(project: Project, names: Sequence[str], content: Json) -> None:
    """Give the first recording this mapping, and the others the same changes, if they can then all be read.

    A user's own mapping file is left as it is.
    """
    mappings = {names[0]: load_mapping(content)}
    with reading_process() as reader:

        def read(name: str) -> Json:
            view = read_json(stored(project, name, recording_named(project, name), mappings[name], reader) / VIEW)
            if view["error"]:
                raise error_from_json(view["error"])
            return view

        before = log_view(project, names[0], reader) if names[1:] else {}
        after = read(names[0])
        for name in names[1:]:
            mappings[name] = load_mapping(with_same_change(name, log_view(project, name, reader), before, after))
            read(name)
    with drafting(project.root) as draft:
        for name, mapping in mappings.items():
            save_mapping(project.root, draft, project.config, name, mapping.to_json())


def start_demo(project: Project) -> None:
    """Make the folder the demo's workspace, and simulate its log."""
    if project.exists:
        raise InputError(project.root, "it is already a workspace", "Start the page in an empty folder.")
    create_demo(project.root)
    (project.root / DRAFT).unlink(missing_ok=True)
    with exclusive(project.root):
        reproduce(project.root, ["generate"])

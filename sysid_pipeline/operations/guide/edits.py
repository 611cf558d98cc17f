"""The page's changes to a folder. Each is refused whole, or written as a person would write it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from sysid_pipeline.campaign.config.composition import compose_config
from sysid_pipeline.campaign.config.conf_files import UNSET, choose, write_conf
from sysid_pipeline.campaign.config.editing import apply_changes, drafting
from sysid_pipeline.campaign.config.schema import Config, RecordingConfig, RobotConfig
from sysid_pipeline.campaign.execution.runner import reproduce
from sysid_pipeline.campaign.processes import exclusive
from sysid_pipeline.campaign.recording_files import add_recordings, recordings_for
from sysid_pipeline.campaign.scaffold import Blueprint, create_demo, create_workspace
from sysid_pipeline.operations.fix import save_mapping
from sysid_pipeline.operations.guide.log_store import VIEW
from sysid_pipeline.operations.guide.logs import log_view, recording_named, stored
from sysid_pipeline.operations.guide.project import DRAFT, Project
from sysid_pipeline.operations.guide.robots import robot_view, settings_of
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, error_from_json
from sysid_pipeline.support.storage import read_json, write_json
from sysid_pipeline.telemetry.mapping import load_mapping


def change_config(
    project: Project, changes: Mapping[str, Any], unset: Sequence[str], vet: Callable[[Config], None]
) -> None:
    """As `Workspace.edit`, if `vet` does not raise at the result."""
    with drafting(project.root) as draft:
        apply_changes(draft / "conf", dict.fromkeys(unset, UNSET))
        apply_changes(draft / "conf", changes)
        vet(compose_config(draft))


def change_robot(project: Project, changes: Json) -> None:
    """Set keys of `robot`, if the robot can then be read. Another file starts with no prim or variants."""
    present = robot.model_dump(mode="json", exclude_defaults=True) if (robot := project.robot) else {}
    changes = {key: None for key in ("prim", "variants") if "path" in changes and key in present} | changes
    stated = {key: value for key, value in (present | changes).items() if value is not None}
    robot_view(project, RobotConfig.parse(stated, "robot"))
    if project.exists:
        replaced = [f"robot.{key}" for key, value in changes.items() if value is None or isinstance(value, dict)]
        kept = {f"robot.{key}": value for key, value in changes.items() if value is not None}
        change_config(project, kept, replaced, lambda _: None)
    else:
        write_json(project.root / DRAFT, {"robot": stated})


def add_logs(project: Project, paths: list[Path], role: str, mapping: Path | Json | None) -> None:
    """The first logs make the workspace."""
    roles = {"train": [], "validation": [], role: paths}
    if project.exists:
        add_recordings(project.root, roles, mapping, copy=False)
        return
    stated = settings_of(project).model_dump(mode="json", exclude_defaults=True)
    robot = project.root / stated.pop("path")
    create_workspace(project.root, Blueprint(robot, recordings_for(roles, mapping), robot_settings=stated))
    (project.root / DRAFT).unlink()


def try_log(project: Project, path: Path, mapping: Path | Json | None) -> Json:
    """The view of a log that is not in the config, from which a mapping can be written for it."""
    return read_json(stored(project, RecordingConfig(path=str(path)), load_mapping(mapping)) / VIEW)


def _likewise(own: Json, before: Json, after: Json) -> Json:
    """`own`, changed as `before` was changed into `after`."""
    changed = dict(own)
    for key in (key for key in before | after if before.get(key) != after.get(key)):
        if key not in after:
            changed.pop(key, None)
        elif all(isinstance(each.get(key), dict) for each in (own, after)):
            changed[key] = _likewise(own[key], before[key] if isinstance(before.get(key), dict) else {}, after[key])
        else:
            changed[key] = after[key]
    return changed


def change_mapping(project: Project, names: Sequence[str], content: Json) -> None:
    """Give the first recording this mapping, and the others the same changes, if they can then all be read.

    A user's own mapping file is left as it is.
    """
    mappings = {names[0]: load_mapping(content)}
    for name in names[1:]:
        own, before = (log_view(project, each)["mapping"] for each in (name, names[0]))
        mappings[name] = load_mapping(_likewise(own, before, mappings[names[0]].to_json()))
    for name, mapping in mappings.items():
        if error := read_json(stored(project, recording_named(project, name), mapping) / VIEW)["error"]:
            raise error_from_json(error)
    with drafting(project.root) as draft:
        for name, mapping in mappings.items():
            save_mapping(project.root, draft, project.config, name, mapping.to_json())


def choose_recipe(project: Project, name: str) -> None:
    """`custom` is made on first use, from the phases that are in the campaign then."""
    with drafting(project.root) as draft:
        if name == "custom" and not (file := draft / "conf" / "recipe" / "custom.yaml").exists():
            config = project.config
            phases = {
                phase: each.model_dump(mode="json", exclude_defaults=True) for phase, each in config.phases.items()
            }
            write_conf(
                file, ["@package _global_", "Phases built by hand."], {"campaign": config.campaign, "phases": phases}
            )
            choose(draft / "conf", "recipe", name)
        apply_changes(draft / "conf", {"recipe": name})


def start_demo(project: Project) -> None:
    """Make the folder the demo's workspace, and simulate its log."""
    if project.exists:
        raise InputError(project.root, "it is already a workspace", "Start the page in an empty folder.")
    create_demo(project.root)
    (project.root / DRAFT).unlink(missing_ok=True)
    with exclusive(project.root):
        reproduce(project.root, ["generate"])

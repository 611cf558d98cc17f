"""A workspace's logs, as the page shows them."""

import multiprocessing
import shutil
import threading
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import lru_cache
from pathlib import Path

from sysid_pipeline.campaign.config.schema import RecordingConfig
from sysid_pipeline.campaign.edits import edits_for, with_edits
from sysid_pipeline.campaign.plugins import plugin_files
from sysid_pipeline.campaign.provenance.fingerprints import code_of
from sysid_pipeline.model.recording import COMMANDS, MEASURED
from sysid_pipeline.operations.guide.log_store import VIEW, store_log, window
from sysid_pipeline.operations.guide.project import Project
from sysid_pipeline.operations.guide.robots import read_robot, settings_of
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.changes import Change
from sysid_pipeline.support.errors import InputError, unknown_name
from sysid_pipeline.support.findings import Finding, as_records
from sysid_pipeline.support.storage import digest, read_json
from sysid_pipeline.telemetry.chunking import SplitSettings
from sysid_pipeline.telemetry.mapping import JointFacts, Mapping, joint_facts, load_mapping

_READING = threading.Lock()  # one at a time bounds memory
_KEPT_VIEWS = 2  # of one log: the saved mapping's, and the one being tried


def file_stamps(path: Path) -> list[object]:
    """Of a file, or of every file in a folder: these change whenever its content does."""
    files = [file for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
    return [(str(file), file.stat().st_size, file.stat().st_ino, file.stat().st_ctime_ns) for file in files]


@lru_cache(4)
def _joints(project: Project, identity: str) -> list[JointFacts]:
    return joint_facts(read_robot(project, settings_of(project)))


def stored(project: Project, settings: RecordingConfig, mapping: Mapping) -> Path:
    """The folder of a log as this mapping reads it. A process of its own reads it, and gives its memory back."""
    path, robot = project.root / settings.path, settings_of(project)
    if not path.exists():
        raise InputError(path, "the file does not exist", "Restore it, or remove the recording.")
    split = SplitSettings(**settings.model_dump(include={"role", "holdout", "manifest", "start", "end", "clock"}))
    model = digest([robot.model_dump(include={"prim", "variants"}), file_stamps(project.root / robot.path)])
    plugins = project.config.plugins if project.exists else ()
    code = [code_of("chunk"), *map(file_stamps, plugin_files(plugins, project.root))]
    identity = digest([code, file_stamps(path), mapping.to_json(), split.model_dump(), model])
    folder = project.root / ".dvc" / "tmp" / "sysid-views" / digest(str(path))[:16] / identity[:16]
    if (folder / VIEW).is_file():
        return folder
    with _READING:
        if not (folder / VIEW).is_file():
            for old in sorted(folder.parent.glob("*"), key=lambda each: -each.stat().st_mtime)[_KEPT_VIEWS - 1 :]:
                shutil.rmtree(old)
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as reader:
                try:
                    reader.submit(
                        store_log, path, mapping, _joints(project, model), split, project.root, folder, plugins
                    ).result()
                except BrokenExecutor:
                    raise InputError(path, "its reader was killed", "Free some memory, or use a shorter log.") from None
    return folder


def recording_named(project: Project, name: str) -> RecordingConfig:
    """A recording's settings."""
    if name not in project.config.recordings:
        raise unknown_name(project.root, "recording", name, project.config.recordings)
    return project.config.recordings[name]


def mapping_of(project: Project, settings: RecordingConfig) -> Mapping:
    """As far as the config states it."""
    return load_mapping(project.root / settings.mapping if isinstance(settings.mapping, str) else settings.mapping)


def _folder(project: Project, name: str) -> Path:
    return stored(project, settings := recording_named(project, name), mapping_of(project, settings))


def shift_of(project: Project, name: str) -> float | None:
    """Seconds by which commands are moved later; None until a run has estimated an `auto`."""
    align, found = project.config.align_of(name), project.root / "runs" / "chunk" / name / "chunks.json"
    if align != "auto":
        return 0.0 if align == "none" else float(align)
    alignment = read_json(found)["alignment"] if found.is_file() else {}
    return alignment["offset"] if alignment.get("method") == "auto" else None


def log_view(project: Project, name: str) -> Json:
    """What was understood of a recording. Its `chunks` are those that it has if the config lists none."""
    view = read_json(_folder(project, name) / VIEW)
    findings = as_records(Finding.from_json(each).of(name) for each in view.get("findings", ()))
    readings = {name: {"mapping": view["mapping"], "columns": view.get("read", {}), "origin": view.get("origin", 0.0)}}
    view["findings"] = with_edits(findings, project.root, project.config, readings)
    if view["error"]:
        changes = (Change(**each | {"recording": name}) for each in view["error"]["changes"])
        view["error"]["edits"] = edits_for(changes, project.root, project.config, readings)
    return view | {"shift": shift_of(project, name)}


def log_signals(
    project: Project, name: str, channel: str, start: float, end: float, points: int, *, sampled: bool
) -> Json:
    """The `series` of a measured channel and of its command, where the log has them. Commands are as logged."""
    if channel not in MEASURED:
        raise unknown_name(name, "channel", channel, MEASURED)
    folder, shift = _folder(project, name), shift_of(project, name) or 0.0
    return {
        "series": [
            window(
                folder,
                each,
                start - shift * (each in COMMANDS),
                end - shift * (each in COMMANDS),
                points,
                sampled=sampled,
            )
            for each in (channel, f"{channel}_command")
            if (folder / f"{each}.time.npy").is_file()
        ]
    }

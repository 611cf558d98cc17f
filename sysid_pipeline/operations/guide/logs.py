"""A workspace's logs, as the page shows them."""

import multiprocessing
import shutil
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from sysid_pipeline.campaign.config.schema import RecordingConfig
from sysid_pipeline.campaign.edits import edits_for
from sysid_pipeline.campaign.freshness import robot_digests
from sysid_pipeline.campaign.plugins import plugin_files
from sysid_pipeline.campaign.provenance.fingerprints import code_of
from sysid_pipeline.model.recording import COMMANDS, MEASURED
from sysid_pipeline.operations.guide.log_store import VIEW, store_log, window
from sysid_pipeline.operations.guide.project import Project
from sysid_pipeline.operations.guide.robots import read_robot, settings_of
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.changes import Change
from sysid_pipeline.support.errors import InputError, unknown_name
from sysid_pipeline.support.storage import digest, read_json
from sysid_pipeline.telemetry.chunking import SplitSettings
from sysid_pipeline.telemetry.mapping import JointFacts, Mapping, joint_facts

_VIEWS = ".dvc/tmp/sysid-views"
_READING = threading.Lock()  # one at a time bounds memory
_KEPT_VIEWS = 2  # of one log: the saved mapping's, and the one being tried


def file_stamps(path: Path) -> list[object]:
    """Of a file, or of every file in a folder: these change whenever its content does."""
    files = [file for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
    return [(str(file), file.stat().st_size, file.stat().st_ino, file.stat().st_ctime_ns) for file in files]


@lru_cache(4)
def _joints(project: Project, identity: str) -> list[JointFacts]:
    return joint_facts(read_robot(project, settings_of(project)))


@contextmanager
def reading_process() -> Iterator[Executor]:
    """A process that reads logs, and gives its memory back at the end. It starts only if it is given work."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as reader:
        try:
            yield reader
        except BrokenExecutor:
            raise InputError("the logs", "their reader was killed", "Free some memory, or use shorter logs.") from None


def _view_folder(project: Project, name: str, settings: RecordingConfig, mapping: Mapping) -> Path:
    """Where a log is kept as this mapping reads it. The name changes with anything that decides that."""
    path = project.root / settings.path
    code = [code_of("chunk"), *map(file_stamps, plugin_files(_plugins(project), project.root))]
    identity = [code, name, file_stamps(path), mapping.to_json(), _split(settings).model_dump(), _model(project)]
    return project.root / _VIEWS / digest([str(path), name])[:16] / digest(identity)[:16]


def _plugins(project: Project) -> tuple[str, ...]:
    return project.config.plugins if project.exists else ()


def _split(settings: RecordingConfig) -> SplitSettings:
    return SplitSettings(**settings.model_dump(include={"role", "holdout", "manifest", "start", "end", "clock"}))


def _model(project: Project) -> str:
    robot = settings_of(project)
    stated = robot.model_dump(mode="json", include={"prim", "variants", "transmissions"})
    return digest([stated, list(robot_digests(project.root / robot.path).values())])


def stored(
    project: Project, name: str, settings: RecordingConfig, mapping: Mapping, reader: Executor | None = None
) -> Path:
    """The `_view_folder`, once it holds the log. Without a `reader`, a `reading_process` of its own reads that."""
    path = project.root / settings.path
    if not path.exists():
        raise InputError(path, "the file does not exist", "Restore it, or remove the recording.")
    folder = _view_folder(project, name, settings, mapping)
    if (folder / VIEW).is_file():
        return folder
    if reader is None:
        with reading_process() as process:
            return stored(project, name, settings, mapping, process)
    with _READING:
        if not (folder / VIEW).is_file():
            for old in sorted(folder.parent.glob("*"), key=lambda view: -view.stat().st_mtime)[_KEPT_VIEWS - 1 :]:
                shutil.rmtree(old)
            joints, split = _joints(project, _model(project)), _split(settings)
            reader.submit(
                store_log, path, name, mapping, joints, split, project.root, folder, _plugins(project)
            ).result()
    return folder


def forget_other_logs(project: Project, kept: Iterable[Path]) -> None:
    """Free the disk of every log but those with these view folders, such as one that was removed or only tried."""
    with _READING:
        for folder in set((project.root / _VIEWS).glob("*")) - {view.parent for view in kept}:
            shutil.rmtree(folder)


def recording_named(project: Project, name: str) -> RecordingConfig:
    """A recording's settings."""
    if name not in project.config.recordings:
        raise unknown_name(project.root, "recording", name, project.config.recordings)
    return project.config.recordings[name]


def _folder(project: Project, name: str, reader: Executor | None = None) -> Path:
    settings = recording_named(project, name)
    return stored(project, name, settings, project.mapping_of(settings), reader)


def shift_of(project: Project, name: str) -> float | None:
    """Seconds by which commands are moved later; None until a run has estimated an `auto`."""
    align, found = project.config.align_of(name), project.root / "runs" / "chunk" / name / "chunks.json"
    if align != "auto":
        return 0.0 if align == "none" else float(align)
    alignment = read_json(found)["alignment"] if found.is_file() else {}
    return alignment["offset"] if alignment.get("method") == "auto" else None


def log_view(project: Project, name: str, reader: Executor | None = None) -> Json:
    """What was understood of a recording. Its `chunks` are those that it has if the config lists none.

    `version` changes with the log's content and with how it is read, and `stamp` is the workspace's.
    """
    stamp, folder = project.stamp(), _folder(project, name, reader)
    view = read_json(folder / VIEW)
    if view["error"]:
        changes = (Change(**change | {"recording": name}) for change in view["error"]["changes"])
        view["error"]["edits"] = edits_for(changes, project.root, project.config, {name: reading_in(view)})
    return view | {"shift": shift_of(project, name), "stamp": stamp, "version": folder.name}


def reading_in(view: Json) -> Json:
    """How a log was read, in the form from which a finding's edits are worked out."""
    return {"mapping": view["mapping"], "columns": view.get("read", {}), "origin": view.get("origin", 0.0)}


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

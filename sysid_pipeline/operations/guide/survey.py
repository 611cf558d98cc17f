"""Every log as the check would read it, so that the page can say what will be fitted before anything has run."""

import multiprocessing
import shutil
import threading
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.campaign.planning import sizes_by_base
from sysid_pipeline.campaign.provenance.fingerprints import code_of
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.terms.magnitudes import Magnitudes
from sysid_pipeline.model.chunk import load_chunks, save_chunks
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.operations.guide.logs import file_stamps, mapping_of, shift_of
from sysid_pipeline.operations.guide.project import Project
from sysid_pipeline.operations.guide.robots import read_robot
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, SysidError, from_os_error
from sysid_pipeline.support.findings import waive
from sysid_pipeline.support.storage import digest, read_json, write_json
from sysid_pipeline.telemetry.loading import load_as_saved
from sysid_pipeline.telemetry.mapping import joint_facts
from sysid_pipeline.telemetry.reading.cutting import read_and_cut

_FOLDER = ".dvc/tmp/sysid-survey"


class Survey(NamedTuple):
    """`logs` has each recording's `roles`, its first `fault`, and the `error` that keeps it from being read."""

    logs: dict[str, Json]
    sizes: dict[str, Magnitudes]  # by base; empty without training data


def _source(project: Project, config: Config) -> Robot:
    robot = read_robot(project, config.robot)
    if not config.robot.bam:
        return robot
    from sysid_pipeline.assets.bam import with_bam_parameters

    files = {joint: project.root / file for joint, file in config.robot.bam_files.items()}
    return replace(robot, dynamics=with_bam_parameters(robot, files)[0])


def _cut(project: Project, config: Config, name: str, robot: Robot, folder: Path) -> None:
    settings, joints = config.recording(name), joint_facts(robot)
    record: Json = {"roles": [], "fault": None, "error": None}
    try:
        recording = load_as_saved(project.root / settings.path, mapping_of(project, settings), joints, name)[0]
        moved = recording.shifted(shift_of(project, name) or 0.0)
        chunks, _, findings = read_and_cut(
            moved, settings, joints, robot, config.waive, project.root, config.robot.controller
        )
        save_chunks(folder / "chunks.npz", chunks)
        record["roles"] = list(dict.fromkeys(chunk.role for chunk in chunks))
        record["fault"] = next((each for each in waive(findings, config.waive) if each.severity == "error"), None)
    except (SysidError, OSError) as error:
        record["error"] = (from_os_error(error) if isinstance(error, OSError) else error).to_json()
    write_json(folder / "log.json", record)


def _survey(root: Path, config: Config, folders: dict[str, Path]) -> Survey:
    project = Project(root)
    robot = _source(project, config)
    for name, folder in folders.items():
        if not (folder / "log.json").is_file():
            _cut(project, config, name, robot, folder)
    logs = {name: read_json(folder / "log.json") for name, folder in folders.items()}
    chunks = [each for name, log in logs.items() if log["roles"] for each in load_chunks(folders[name] / "chunks.npz")]
    sizes = sizes_by_base(Dataset(robot, chunks, config.robot.controller.within(project.root), config.simulation))
    no_robot: Any = None  # a robot cannot be pickled
    return Survey(logs, {base: replace(each, robot=no_robot) for base, each in sizes.items()})


class Surveyor:
    """Keeps the latest survey. A process of its own reads the logs that have changed, and gives its memory back."""

    def __init__(self, project: Project) -> None:
        self._project, self._working = project, threading.Lock()
        self._latest: tuple[str, Survey] | None = None

    def _identity(self, config: Config) -> tuple[str, dict[str, Path]]:
        project, root = self._project, self._project.root
        robot = [
            config.robot.model_dump(include={"prim", "variants", "base_rpy"}),
            file_stamps(root / config.robot.path),
        ]
        folders = {}
        for name, each in config.recordings.items():
            named = [path for path in (each.path, each.mapping, each.manifest) if isinstance(path, str)]
            own = [
                config.recording(name).model_dump(),
                shift_of(project, name),
                [file_stamps(root / one) for one in named],
            ]
            folders[name] = root / _FOLDER / digest([code_of("chunk"), robot, config.waive, name, own])[:16]
        return digest([list(map(str, folders.values())), config.model_dump(include={"robot", "simulation"})]), folders

    def at_hand(self, config: Config) -> Survey | None:
        """That of this config, if it has been made."""
        latest = self._latest
        return latest[1] if latest and latest[0] == self._identity(config)[0] else None

    def made(self, config: Config) -> Survey:
        """That of this config."""
        with self._working:
            identity, folders = self._identity(config)
            if self._latest is None or self._latest[0] != identity:
                for old in set((self._project.root / _FOLDER).glob("*")) - set(folders.values()):
                    shutil.rmtree(old)
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as reader:
                    try:
                        logs, sizes = reader.submit(_survey, self._project.root, config, folders).result()
                    except BrokenExecutor:
                        raise InputError("the logs", "their reader was killed", "Free some memory.") from None
                robot = _source(self._project, config)
                self._latest = (
                    identity,
                    Survey(logs, {base: replace(each, robot=robot) for base, each in sizes.items()}),
                )
            return self._latest[1]

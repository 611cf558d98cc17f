"""Every log as the check would read it, so that the page can say what will be fitted before anything has run."""

import shutil
import threading
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.campaign.edits import Readings, with_edits
from sysid_pipeline.campaign.freshness import content_digest, present_inputs
from sysid_pipeline.campaign.planning import sizes_by_base
from sysid_pipeline.campaign.plugins import load_plugins
from sysid_pipeline.estimation.checks.screening import faults_of_the_logs
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.terms.magnitudes import Magnitudes
from sysid_pipeline.model.chunk import load_chunks, save_chunks
from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.operations.guide.log_store import RECORDING, VIEW
from sysid_pipeline.operations.guide.logs import forget_other_logs, reading_in, reading_process, shift_of, stored
from sysid_pipeline.operations.guide.poses import surveyed_poses
from sysid_pipeline.operations.guide.project import Project
from sysid_pipeline.operations.guide.robots import read_robot
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import SysidError, from_os_error
from sysid_pipeline.support.findings import Finding, as_records, waive, worst_first
from sysid_pipeline.support.storage import digest, read_json, write_json
from sysid_pipeline.telemetry.mapping import joint_facts
from sysid_pipeline.telemetry.reading.cutting import read_and_cut

_FOLDER = ".dvc/tmp/sysid-survey"


class Survey(NamedTuple):
    """`logs` has each recording's `roles`, its `findings`, and the `error` that keeps it from being read.

    `fault` is the first of those findings that is an error, and `left_out` the stretches (s) that they take out.
    """

    logs: dict[str, Json]
    findings: list[Json]  # that concern no one log
    sizes: dict[str, Magnitudes]  # by base; empty without training data, and for a calibration


def _source(project: Project, config: Config) -> Robot:
    robot = read_robot(project, config.robot)
    if not config.robot.bam:
        return robot
    from sysid_pipeline.assets.bam import with_bam_parameters

    files = {joint: project.root / file for joint, file in config.robot.bam_files.items()}
    return replace(robot, dynamics=with_bam_parameters(robot, files)[0])


def _as_json(error: SysidError | OSError) -> Json:
    return (from_os_error(error) if isinstance(error, OSError) else error).to_json()


def _cut(project: Project, config: Config, name: str, robot: Robot, view: Path, folder: Path) -> None:
    """As the chunk stage would, from the log as it is kept in the folder `view`."""
    understood = read_json(view / VIEW)
    record: Json = {"roles": [], "error": understood["error"]}
    if not record["error"]:
        moved = Recording.load(view / RECORDING).shifted(shift_of(project, name) or 0.0)
        settings, controller = config.recording(name), config.robot.controller
        try:
            cut = read_and_cut(moved, settings, joint_facts(robot), robot, config.waive, project.root, controller)
        except (SysidError, OSError) as error:
            record["error"] = _as_json(error)
        else:
            save_chunks(folder / "chunks.npz", cut.chunks)
            record["roles"] = list(dict.fromkeys(chunk.role for chunk in cut.chunks))
            record["by_torque"] = any(chunk.by_torque for chunk in cut.chunks)
            found = {stretch for chunk in cut.chunks for stretch in chunk.skipped if stretch not in chunk.excluded}
            record["left_out"] = sorted(found)
            record["report"] = cut.described(moved) | reading_in(understood)
    write_json(folder / "log.json", record)


def _cut_folder(project: Project, config: Config, name: str, view: Path) -> Path:
    settings = config.recording(name)
    manifest = settings.manifest and present_inputs(project.root, config)["files"]
    identity = [str(view), settings.model_dump(), shift_of(project, name), manifest, config.waive]
    return project.root / _FOLDER / digest([identity, config.robot.model_dump(mode="json")])[:16]


def _survey(root: Path, config: Config, views: dict[str, Path], logs: dict[str, Json]) -> Survey:
    """`views` has the folder of each log that could be opened, and `logs` the error of each other one."""
    load_plugins(config.plugins, root)
    project = Project(root)
    robot = _source(project, config)
    folders = {name: _cut_folder(project, config, name, view) for name, view in views.items()}
    for old in set((root / _FOLDER).glob("*")) - set(folders.values()):
        shutil.rmtree(old)
    chunks, reports = [], dict[str, Any]()
    for name, folder in folders.items():
        if not (folder / "log.json").is_file():
            _cut(project, config, name, robot, views[name], folder)
        record, path = read_json(folder / "log.json"), config.recordings[name].path
        logs[name] = {key: value for key, value in record.items() if key not in ("format", "report")}
        if not record["error"]:
            chunks += load_chunks(folder / "chunks.npz")
            reports[name] = record["report"] | {"path": path, "sha256": content_digest(root / path)}
    dataset = Dataset(robot, chunks, config.robot.controller.within(root), config.simulation)
    sizes = sizes_by_base(dataset)
    if sizes:
        findings = faults_of_the_logs(dataset, reports)
    else:  # logs are compared with the training data, and there is none
        findings = [Finding.from_json(entry) for report in reports.values() for entry in report["findings"]]
    no_robot: Any = None  # a robot cannot be pickled
    sizes = {base: replace(found, robot=no_robot) for base, found in sizes.items()}
    return _with_findings(root, config, logs, findings, reports)._replace(sizes=sizes)


def _survey_of_poses(root: Path, config: Config) -> Survey:
    load_plugins(config.plugins, root)
    logs, findings, readings = surveyed_poses(Project(root), config)
    return _with_findings(root, config, logs, findings, readings)


def _with_findings(
    root: Path, config: Config, logs: dict[str, Json], findings: Iterable[Finding], readings: Readings
) -> Survey:
    """Give each log the findings that concern it, as the check will word them."""
    records: list[Any] = with_edits(as_records(worst_first(waive(findings, config.waive))), root, config, readings)
    surveyed = {}
    for name in config.recordings:
        found = [record for record in records if record.get("recording") == name]
        fault = next((record for record in found if record["severity"] == "error"), None)
        surveyed[name] = logs[name] | {"findings": found, "fault": fault}
    return Survey(surveyed, [record for record in records if record.get("recording") not in surveyed], {})


class Surveyor:
    """Keeps the latest survey. A process of its own reads the logs that have changed, and gives its memory back."""

    def __init__(self, project: Project) -> None:
        self._project, self._working = project, threading.Lock()
        self._latest: tuple[str, Survey] | None = None

    def _identity(self, config: Config) -> str:
        """Of all that a survey depends on, which the phases are no part of."""
        files = present_inputs(self._project.root, config)["files"]
        shifts = [shift_of(self._project, name) for name in config.recordings]
        return digest([files, shifts, config.model_dump(mode="json", exclude={"campaign", "phases"})])

    def at_hand(self, config: Config) -> Survey | None:
        """That of this config, if it has been made."""
        latest = self._latest
        return latest[1] if latest and latest[0] == self._identity(config) else None

    def made(self, config: Config) -> Survey:
        """That of this config."""
        with self._working:
            identity = self._identity(config)
            if self._latest is None or self._latest[0] != identity:
                with reading_process() as reader:
                    self._latest = identity, self._read(config, reader)
            return self._latest[1]

    def _read(self, config: Config, reader: Executor) -> Survey:
        project = self._project
        if config.calibration:
            return reader.submit(_survey_of_poses, project.root, config).result()
        robot, views, unopened = _source(project, config), {}, {}
        for name, settings in config.recordings.items():
            try:
                views[name] = stored(project, name, settings, project.mapping_of(settings), reader)
            except (SysidError, OSError) as error:
                unopened[name] = {"roles": list[str](), "error": _as_json(error)}
        forget_other_logs(project, views.values())
        survey = reader.submit(_survey, project.root, config, views, unopened).result()
        return survey._replace(sizes={base: replace(found, robot=robot) for base, found in survey.sizes.items()})

"""Read each log before a workspace is written, and keep the whole mapping that was worked out for it."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from sysid_pipeline.actuator.transmissions.settings import with_transmissions
from sysid_pipeline.assets.formats import ReadOptions, Selection, load_robot
from sysid_pipeline.campaign.config.conf_files import set_key, write_conf
from sysid_pipeline.campaign.config.mapping_files import HEADER, free_mapping_file, has_header
from sysid_pipeline.campaign.config.schema import Config, RecordingConfig
from sysid_pipeline.model.robot import DEFAULT_TIMESTEP, Robot
from sysid_pipeline.model.steps import check_steps
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.events import report
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.support.storage import read_text
from sysid_pipeline.telemetry.inference.draft import Draft
from sysid_pipeline.telemetry.inference.survey import layout_of
from sysid_pipeline.telemetry.ingest import interpret, open_log
from sysid_pipeline.telemetry.loading import LogToRead, Understood, load_as_saved, understand_logs
from sysid_pipeline.telemetry.mapping import joint_facts, load_mapping
from sysid_pipeline.telemetry.reading.borrowing import borrow_mapping


def draft_mappings(
    root: Path,
    draft: Path,
    config: Config,
    robot_file: Path,
    recordings: dict[str, Json],
    *,
    borrowing: bool = False,
    keeps_questions: bool = False,
) -> Config:
    """A bad log is refused here. What was worked out is shown, and written under the draft's data/ for editing.

    If `borrowing`, a log that is laid out like one of the workspace's starts from that one's mapping. Open questions
    are raised, unless it `keeps_questions` in the files. Returns the config, which now names those files.
    """
    robot = load_robot(robot_file, ReadOptions(Selection(prim=config.robot.prim, variants=config.robot.variants)))
    if config.calibration:
        _require_poses(config, robot, recordings)
        return config
    timestep = config.simulation.timestep
    check_steps(robot_file, 0.0, 0, robot.timestep or DEFAULT_TIMESTEP if timestep == "auto" else timestep)
    robot = with_transmissions(robot, config.robot.transmissions).tilted(config.robot.base_rpy)
    earlier = {name: known for name, known in config.recordings.items() if borrowing and name not in recordings}
    drafts: dict[str, Draft] = {}
    logs: dict[str, LogToRead] = {}
    for name, recording in recordings.items():
        stated = config.recordings[name].mapping
        if isinstance(stated, str) and not recording.get("mapping"):
            continue
        borrowed = None if stated else _borrowed(root, earlier, recording["path"], robot)
        if borrowed:
            drafts[name] = borrowed
            continue
        given = load_mapping(stated if isinstance(stated, dict) else recording.get("mapping"))
        logs[name] = LogToRead(
            name, given, partial(open_log, recording["path"], given), config.recordings[name].role != "test"
        )

    def keep(name: str, found: Understood) -> None:
        if not keeps_questions:
            found.confirmed()
        # Definitions are copied in, so that the workspace holds all that it needs.
        if found.mapping != logs[name].given or found.mapping.definitions:
            drafts[name] = Draft(found.mapping, found.findings)

    understand_logs(list(logs.values()), robot, keep)
    files = _write(root, draft, {name: drafts[name] for name in recordings if name in drafts}, replaces=not borrowing)
    named = {name: config.recordings[name].model_copy(update={"mapping": file}) for name, file in files.items()}
    return config.model_copy(update={"recordings": config.recordings | named})


def _require_poses(config: Config, robot: Robot, recordings: dict[str, Json]) -> None:
    """The tables of a folder may each be laid out otherwise, so a calibration keeps no mapping but the user's."""
    from sysid_pipeline.estimation.calibration.checks import chain_to
    from sysid_pipeline.telemetry.pose_tables import read_poses, with_spacing

    assert config.calibration is not None
    link, read = chain_to(robot, config.calibration.link).link, []
    for name, recording in recordings.items():
        stated = config.recordings[name].mapping
        given = load_mapping(stated if isinstance(stated, dict) else recording.get("mapping"))
        found = read_poses(recording["path"], given, robot, link, name)
        read.append(replace(found.poses, role=config.recordings[name].role))
        for finding in found.findings:
            report(f"{name}: {finding.message}")
    if len(read) == len(config.recordings):
        with_spacing(read, config.calibration.spacing)


def _write(root: Path, folder: Path, drafts: dict[str, Draft], *, replaces: bool) -> dict[str, str]:
    """Write and show each mapping, and return the files' names. It `replaces` those of an attempt that failed."""
    files, alike = {}, dict[str, list[str]]()
    for name, (mapping, findings) in drafts.items():
        file = f"data/{name}.mapping.yaml"
        files[name] = file = file if replaces and has_header(root / file) else free_mapping_file(root, name)
        header = [HEADER, *dict.fromkeys(finding.message for finding in findings)]
        write_conf(folder / file, header, mapping.to_json(), interpolates=False)
        set_key(folder / "conf" / "recording" / f"{name}.yaml", ["mapping"], file)
        lines = [] if mapping.definitions else read_text(folder / file).partition("\nquestions:")[0].splitlines()[1:]
        alike.setdefault("".join(f"\n  {line}" for line in lines), []).append(file)
    for text, names in alike.items():
        report(f"{names[0]}{f' and {len(names) - 1} more alike' * (len(names) > 1)}{text and ':'}{text}")
    return files


def _borrowed(root: Path, earlier: dict[str, RecordingConfig], path: Path, robot: Robot) -> Draft | None:
    """From the first recording that has a mapping and the same fields as this log, if there is one."""
    for name, known in earlier.items():
        if not known.mapping or (root / known.path).suffix != path.suffix:
            continue
        try:
            given = load_mapping(root / known.mapping if isinstance(known.mapping, str) else known.mapping)
            log = open_log(path, given)
            if layout_of(open_log(root / known.path, given)) != layout_of(log):
                continue
            recording, whole = load_as_saved(root / known.path, given, robot, name)
        except InputError:
            continue
        mapping, findings = borrow_mapping(log, whole, recording, robot)
        interpret(log, mapping, joint_facts(robot), path.name)  # refuses a log that this does not read
        return Draft(mapping, [Finding("borrowed_mapping", "note", f"It is laid out like {name}."), *findings])
    return None

"""Read each log before a workspace is written, and keep the mapping that was inferred for it."""

from pathlib import Path

from sysid_pipeline.assets.formats import ReadOptions, Selection, load_robot
from sysid_pipeline.campaign.config.conf_files import set_key, write_conf
from sysid_pipeline.campaign.config.mapping_files import HEADER, free_mapping_file, has_header
from sysid_pipeline.campaign.config.schema import Config, RecordingConfig
from sysid_pipeline.model.robot import DEFAULT_TIMESTEP, Robot
from sysid_pipeline.model.steps import check_steps
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.changes import Change
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.events import report
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.support.storage import read_text
from sysid_pipeline.telemetry.inference import infer_mapping
from sysid_pipeline.telemetry.ingest import interpret, open_log
from sysid_pipeline.telemetry.log import Log
from sysid_pipeline.telemetry.mapping import JointFacts, Mapping, joint_facts, load_mapping
from sysid_pipeline.telemetry.mending import with_value
from sysid_pipeline.telemetry.reading.borrowing import borrow_mapping
from sysid_pipeline.telemetry.reading.velocity import odd_joints


def infer_mappings(
    root: Path,
    draft: Path,
    config: Config,
    robot_file: Path,
    recordings: dict[str, Json],
    *,
    borrowing: bool = False,
    mendable: list[Finding] | None = None,
) -> Config:
    """A bad log is refused here. What was inferred is shown, and written under the draft's data/ for editing.

    If `borrowing`, a log that is laid out like one of the workspace's starts from that one's mapping.
    If `mendable` is given, a log that an edit of its mapping would mend is added to it, and is not refused.
    Returns the config, which now names those files.
    """
    robot = load_robot(robot_file, ReadOptions(Selection(prim=config.robot.prim, variants=config.robot.variants)))
    joints, timestep = joint_facts(robot), config.simulation.timestep
    check_steps(robot_file, 0.0, 0, robot.timestep or DEFAULT_TIMESTEP if timestep == "auto" else timestep)
    earlier = {name: each for name, each in config.recordings.items() if borrowing and name not in recordings}
    mounted = robot.tilted(config.robot.base_rpy)
    inferred: dict[str, tuple[Mapping, list[Finding]]] = {}
    odd: dict[str, float] = {}
    for name, recording in recordings.items():
        stated = config.recordings[name].mapping
        if isinstance(stated, str) and not recording.get("mapping"):
            continue
        if stated is None and (borrowed := _borrowed(root, earlier, recording["path"], mounted)):
            inferred[name] = borrowed
            continue
        given = load_mapping(stated if isinstance(stated, dict) else recording.get("mapping"))
        log = open_log(recording["path"], given)
        try:
            with log.doubting_encoding():
                mapping, findings = (given, []) if given.complete else infer_mapping(log, joints, given)
            read = interpret(log, mapping, joints, name)[0]
        except InputError as error:
            if mendable is None or not error.changes:
                raise
            changes = _all_changes(log, given, joints, error)
            mendable.append(Finding("needs_mapping", "error", f"{error.cause}.", error.fix, changes=changes).of(name))
            continue
        if _order_is_assumed(findings) and config.recordings[name].role != "test":  # those decide nothing
            odd = odd_joints(read) | odd
        if not given.complete or given.definitions:  # those are copied in, so that the workspace holds all it needs
            inferred[name] = mapping, findings
    alike: dict[str, list[str]] = {}
    named = dict(config.recordings)
    for name, (mapping, findings) in inferred.items():
        mapping = _without_odd_tips(mapping, robot, odd) if _order_is_assumed(findings) else mapping
        file, header = free_mapping_file(root, name), [HEADER, *dict.fromkeys(each.message for each in findings)]
        if not borrowing and has_header(root / f"data/{name}.mapping.yaml"):
            file = f"data/{name}.mapping.yaml"  # of an attempt that a new workspace replaces
        write_conf(draft / file, header, mapping.to_json(), interpolates=False)
        set_key(draft / "conf" / "recording" / f"{name}.yaml", ["mapping"], file)
        named[name] = named[name].model_copy(update={"mapping": file})
        lines = [] if mapping.definitions else read_text(draft / file).splitlines()[1:]
        alike.setdefault("".join(f"\n  {line}" for line in lines), []).append(file)
    for text, files in alike.items():
        report(f"{files[0]}{f' and {len(files) - 1} more alike' * (len(files) > 1)}{text and ':'}{text}")
    return config.model_copy(update={"recordings": named})


def _all_changes(log: Log, given: Mapping, joints: list[JointFacts], error: InputError) -> tuple[Change, ...]:
    """An error's changes, and those of the errors that they would bring to light."""
    changes, content = error.changes, given.to_json()
    for _ in range(3):
        for change in changes:
            content = with_value(content, change.key, change.value)
        try:
            interpret(log, Mapping.parse(content, log.path), joints, log.path.name)
            break
        except InputError as later:
            changes = tuple(dict.fromkeys((*changes, *later.changes)))
    return changes


def _borrowed(
    root: Path, earlier: dict[str, RecordingConfig], path: Path, robot: Robot
) -> tuple[Mapping, list[Finding]] | None:
    """From the first recording that has a mapping and the same fields as this log, if there is one."""

    def layout(log: Log) -> list[dict[str, int]]:
        return [source["fields"] for source in log.describe() if source["fields"]]

    joints = joint_facts(robot)
    for name, known in earlier.items():
        if not known.mapping or (root / known.path).suffix != path.suffix:
            continue
        try:
            given = load_mapping(root / known.mapping if isinstance(known.mapping, str) else known.mapping)
            theirs, log = open_log(root / known.path, given), open_log(path, given)
            if layout(theirs) != layout(log):
                continue
            recording, whole = interpret(theirs, given, joints, name)
        except InputError:
            continue
        mapping, findings = borrow_mapping(log, whole, recording, robot)
        interpret(log, mapping, joints, path.name)  # refuses a log that this does not read
        return mapping, [Finding("borrowed_mapping", "note", f"It is laid out like {name}."), *findings]
    return None


def _order_is_assumed(findings: list[Finding]) -> bool:
    return any(finding.code == "assumed_joint_order" for finding in findings)


def _without_odd_tips(mapping: Mapping, robot: Robot, odd: dict[str, float]) -> Mapping:
    """A gripper is often logged as a share of its opening. It carries no other joint, so it can be held still."""
    carrying = {above for joint in robot.joints for above in robot.joints_above(joint.link)[1:]}
    tips = [name for name in odd if robot.joint_names.index(name) not in carrying]
    if not tips or not isinstance(mapping.joints, tuple):
        return mapping
    notes = (
        f"{name} is left out: its position changes {odd[name]:.2g} times as fast as its velocity says, so one of them "
        "is in other units. To fit it, put it back in `joints` and give that channel a `scale`."
        for name in tips
    )
    kept = tuple(None if name in tips else name for name in mapping.joints)
    return mapping.model_copy(update={"joints": kept, "notes": (*mapping.notes, *notes)})

"""Read each log before a workspace is written, and keep the mapping that was inferred for it."""

from pathlib import Path

from sysid_pipeline.analysis.checks.velocity import odd_joints
from sysid_pipeline.assets.formats import ReadOptions, Selection, load_robot
from sysid_pipeline.campaign.config.conf_files import set_key, write_conf
from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.model.robot import DEFAULT_TIMESTEP, Robot
from sysid_pipeline.model.steps import check_steps
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.events import report
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.support.storage import read_text
from sysid_pipeline.telemetry.inference import infer_mapping
from sysid_pipeline.telemetry.ingest import interpret, open_log
from sysid_pipeline.telemetry.mapping import Mapping, joint_facts, load_mapping

_HEADER = "Inferred from the log. Correct it if it is wrong; docs/logs.md describes the format."


def infer_mappings(draft: Path, config: Config, robot_file: Path, recordings: dict[str, Json]) -> Config:
    """A bad log is refused here. What was inferred is shown, and written under data/ for editing.

    Returns the config, which now names those files.
    """
    robot = load_robot(robot_file, ReadOptions(Selection(prim=config.robot.prim, variants=config.robot.variants)))
    joints, timestep = joint_facts(robot), config.simulation.timestep
    check_steps(robot_file, 0.0, 0, robot.timestep or DEFAULT_TIMESTEP if timestep == "auto" else timestep)
    inferred: dict[str, tuple[Mapping, list[Finding]]] = {}
    odd: dict[str, float] = {}
    for name, recording in recordings.items():
        stated = config.recordings[name].mapping
        if isinstance(stated, str) and not recording.get("mapping"):
            continue
        given = load_mapping(stated if isinstance(stated, dict) else recording.get("mapping"))
        log = open_log(recording["path"], given)
        mapping, findings = (given, []) if given.complete else infer_mapping(log, joints, given)
        read = interpret(log, mapping, joints, name)[0]
        if _order_is_assumed(findings):
            odd = odd_joints(read) | odd
        if not given.complete or given.definitions:  # those are copied in, so that the workspace holds all it needs
            inferred[name] = mapping, findings
    alike: dict[str, list[str]] = {}
    named = dict(config.recordings)
    for name, (mapping, findings) in inferred.items():
        mapping = _without_odd_tips(mapping, robot, odd) if _order_is_assumed(findings) else mapping
        file, header = f"data/{name}.mapping.yaml", [_HEADER, *dict.fromkeys(each.message for each in findings)]
        write_conf(draft / file, header, mapping.to_json(), interpolates=False)
        set_key(draft / "conf" / "recording" / f"{name}.yaml", ["mapping"], file)
        named[name] = named[name].model_copy(update={"mapping": file})
        lines = [] if mapping.definitions else read_text(draft / file).splitlines()[1:]
        alike.setdefault("".join(f"\n  {line}" for line in lines), []).append(file)
    for text, files in alike.items():
        report(f"{files[0]}{f' and {len(files) - 1} more alike' * (len(files) > 1)}{text and ':'}{text}")
    return config.model_copy(update={"recordings": named})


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

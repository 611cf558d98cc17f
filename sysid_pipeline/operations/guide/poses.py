"""A calibration's recordings, as the page shows them before anything has run."""

from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.campaign.edits import Readings
from sysid_pipeline.estimation.calibration.checks import chain_to, faults
from sysid_pipeline.model.tool_poses import ToolPoses
from sysid_pipeline.operations.guide.project import Project
from sysid_pipeline.operations.guide.robots import read_robot
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import SysidError
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.pose_tables import read_poses, with_roles, with_spacing


def surveyed_poses(project: Project, config: Config) -> tuple[dict[str, Json], list[Finding], Readings]:
    """Each recording's `roles`, `tables` or `error`; what the check will find; and how each recording was read."""
    assert config.calibration is not None
    chain = chain_to(read_robot(project, config.robot), config.calibration.link)
    logs, findings, readings, recordings = dict[str, Json](), list[Finding](), dict[str, Json](), list[ToolPoses]()
    for name, settings in config.recordings.items():
        try:
            read = read_poses(project.root / settings.path, project.mapping_of(settings), chain.robot, chain.link, name)
        except SysidError as error:
            logs[name] = {"roles": [], "error": error.to_json()}
            continue
        poses = with_roles(read.poses, settings.role, settings.holdout)
        logs[name] = {"roles": list(dict.fromkeys(poses.roles)), "error": None} | _described(poses)
        findings += [finding.of(name) for finding in read.findings]
        readings[name] = {"mapping": read.mapping.to_json(), "columns": read.columns}
        recordings.append(poses)
    if len(recordings) == len(config.recordings):
        try:
            findings += faults(chain, with_spacing(recordings, config.calibration.spacing))
        except SysidError as error:
            findings.append(Finding("stopped", "error", f"{error.cause[0].upper()}{error.cause[1:]}.", error.fix))
    return logs, findings, readings


def _described(poses: ToolPoses) -> Json:
    """What was `measured`, and each table's `name` with its number of `poses` and how many of them are `fitted`."""
    tables = []
    for index, name in enumerate(poses.tables):
        roles = [role for role, table in zip(poses.roles, poses.table) if table == index]
        tables.append({"name": name, "poses": len(roles), "fitted": roles.count("train")})
    measured = "touch" if poses.point is None else "point" if poses.orientation is None else "pose"
    return {"measured": measured, "joints": poses.joints, "tables": tables}

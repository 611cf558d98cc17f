"""From a calibration's recordings to their poses: ingest, align and chunk."""

from collections.abc import Iterator

import numpy as np

from sysid_pipeline.artifacts.recordings import ChunkRecord
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.model.tool_poses import ToolPoses
from sysid_pipeline.support.findings import as_records
from sysid_pipeline.support.storage import read_bytes, read_json, sha256, write_bytes, write_json
from sysid_pipeline.telemetry.mapping import load_mapping
from sysid_pipeline.telemetry.pose_tables import read_poses, with_roles


def ingest(workspace: WorkspaceFiles, name: str) -> None:
    """Writes runs/ingest/RECORDING."""
    settings, folder = workspace.config.recordings[name], workspace.runs / "ingest" / name
    path, chain = workspace.root / settings.path, workspace.chain(workspace.source_asset)
    read = read_poses(path, load_mapping(workspace.mapping_of(settings)), chain.robot, chain.link, name)
    read.poses.save(folder / "recording.npz")
    write_json(
        folder / "recording.json",
        {
            "path": settings.path,
            "sha256": sha256(path),
            "files": read_json(workspace.runs / "inputs" / "ingest" / f"{name}.json")["files"],
            "mapping": read.mapping,
            "origin": 0.0,
            "columns": read.columns,
            "findings": as_records(finding.of(name) for finding in read.findings),
        },
    )


def align(workspace: WorkspaceFiles, name: str) -> None:
    """Writes runs/align/RECORDING. Poses have no commands to move, and the solve fits a tracker's lag."""
    read, folder = workspace.runs / "ingest" / name, workspace.runs / "align" / name
    write_bytes(folder / "recording.npz", read_bytes(read / "recording.npz"))
    alignment = {"method": "none", "offset": 0.0, "already_shifted": 0.0}
    write_json(folder / "alignment.json", read_json(read / "recording.json") | {"alignment": alignment})


def chunk(workspace: WorkspaceFiles, name: str) -> None:
    """Writes runs/chunk/RECORDING."""
    settings, aligned = workspace.config.recordings[name], workspace.runs / "align" / name
    poses = with_roles(ToolPoses.load(aligned / "recording.npz"), settings.role, settings.holdout)
    poses.save(workspace.runs / "chunk" / name / "chunks.npz")
    tool = [] if poses.point is None else ["point" if poses.orientation is None else "pose"]
    described = {"duration": 0.0, "rate": 0.0, "channels": ["position", *tool], "response_lag": None}
    write_json(
        workspace.runs / "chunk" / name / "chunks.json",
        read_json(aligned / "alignment.json") | described | {"chunks": list(_chunks(poses))},
    )


def _chunks(poses: ToolPoses) -> Iterator[ChunkRecord]:
    roles = np.array(poses.roles)
    for index, table in enumerate(poses.tables):
        for role in dict.fromkeys(roles[poses.table == index].tolist()):
            rows = poses.row[(poses.table == index) & (roles == role)].tolist()
            yield ChunkRecord(
                name=table,
                role=role,
                weight=1.0,
                excitation=poses.tip,
                residual="points",
                start=rows[0],
                end=rows[-1],
                samples=len(rows),
            )

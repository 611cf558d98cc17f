"""Find out what one recording means, and cut it into chunks."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.model.chunk import save_chunks
from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.storage import read_json, sha256, write_json
from sysid_pipeline.telemetry.mapping import facts_from_json
from sysid_pipeline.telemetry.reading.cutting import read_and_cut


@lru_cache(maxsize=1)
def _robot(asset: Path, _digest: str) -> Robot:
    """Read once for all the recordings. The asset's own digest will do, since it holds those of its sources."""
    return load_robot(asset)


def chunk(workspace: WorkspaceFiles, name: str) -> None:
    """Writes runs/chunk/RECORDING."""
    aligned = workspace.runs / "align" / name
    folder = workspace.runs / "chunk" / name
    settings = workspace.config.recording(name)
    recording = Recording.load(aligned / "recording.npz")
    record = read_json(aligned / "alignment.json")
    joints = facts_from_json(read_json(workspace.source_asset.with_name("joints.json"))["joints"])
    asset = workspace.source_asset.resolve()
    robot = _robot(asset, sha256(asset)).tilted(workspace.config.robot.base_rpy)
    cut = read_and_cut(
        recording, settings, joints, robot, workspace.config.waive, workspace.root, workspace.config.robot.controller
    )
    save_chunks(folder / "chunks.npz", [replace(piece, unit=settings.unit) for piece in cut.chunks])
    files = record["files"] + read_json(workspace.runs / "inputs" / "chunk" / f"{name}.json")["files"]
    write_json(folder / "chunks.json", record | {"files": files} | cut.described(recording))

"""Check one recording, and cut it into chunks."""

from dataclasses import replace

from sysid_pipeline.analysis.checks.lag import response_lag
from sysid_pipeline.analysis.checks.signals import check_recording
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.model.chunk import save_chunks
from sysid_pipeline.model.recording import Recording
from sysid_pipeline.support.storage import read_json, write_json
from sysid_pipeline.telemetry.chunking import cut, within_span
from sysid_pipeline.telemetry.mapping import facts_from_json


def chunk(workspace: WorkspaceFiles, name: str) -> None:
    """Writes runs/chunk/RECORDING."""
    aligned = workspace.runs / "align" / name
    folder = workspace.runs / "chunk" / name
    settings = workspace.config.recording(name)
    recording = Recording.load(aligned / "recording.npz")
    record = read_json(aligned / "alignment.json")
    chunks, findings = cut(recording, settings, workspace.root)
    joints = facts_from_json(read_json(workspace.source_asset.with_name("joints.json"))["joints"])
    used = within_span(recording, min(each.time[0] for each in chunks), max(each.time[-1] for each in chunks))
    save_chunks(folder / "chunks.npz", [replace(each, unit=settings.unit) for each in chunks])
    described = {
        "files": record["files"] + read_json(workspace.runs / "inputs" / "chunk" / f"{name}.json")["files"],
        "origin": recording.origin,
        "duration": recording.position.time[-1],
        "rate": 1 / recording.position.period,
        "channels": list(recording.channels),
        "response_lag": response_lag(used),
        "chunks": [each.describe() for each in chunks],
        "findings": check_recording(used, joints) + [finding.at(name) for finding in findings],
    }
    write_json(folder / "chunks.json", record | described)

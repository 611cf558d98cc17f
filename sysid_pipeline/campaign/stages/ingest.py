"""Read one log into SI units."""

from dataclasses import replace

from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.support.storage import read_json, sha256, write_json
from sysid_pipeline.telemetry.canonical import read_sidecar
from sysid_pipeline.telemetry.loading import load_as_saved
from sysid_pipeline.telemetry.mapping import facts_from_json, load_mapping


def ingest(workspace: WorkspaceFiles, name: str) -> None:
    """Writes runs/ingest/RECORDING."""
    settings = workspace.config.recordings[name]
    folder = workspace.runs / "ingest" / name
    joints = facts_from_json(read_json(workspace.source_asset.with_name("joints.json"))["joints"])
    recording, mapping = load_as_saved(
        workspace.root / settings.path, load_mapping(workspace.mapping_of(settings)), joints, name
    )
    sidecar = read_sidecar(workspace.root / settings.path)
    if sidecar.get("simulated"):
        cause = "This log is of the simulated robot of `--driver sim`, so the fit says nothing about your real one."
        finding = Finding("simulated_log", "warning", cause, "Record the real robot before you use the model.")
        recording = replace(recording, findings=(*recording.findings, finding))
    recording.save(folder / "recording.npz")
    companions = read_json(workspace.runs / "inputs" / "ingest" / f"{name}.json")["files"]
    write_json(
        folder / "recording.json",
        {
            "path": settings.path,
            "sha256": sha256(workspace.root / settings.path),
            "files": companions,
            "mapping": mapping,
            "origin": recording.origin,
            "columns": recording.columns,
            "unused": recording.unused,
        }
        | {key: value for key, value in sidecar.items() if key in ("motion", "simulated")},
    )

"""The campaign's first asset: a layer over the user's USD, or over one generated from their MJCF or URDF."""

from pathlib import Path

from sysid_pipeline.actuator.transmissions.settings import with_transmissions
from sysid_pipeline.artifacts.provenance import Lineage, Provenance, SourceRecord
from sysid_pipeline.assets.bam import with_bam_parameters
from sysid_pipeline.assets.formats import ReadOptions, Selection, kind_of, load_robot
from sysid_pipeline.assets.usd.generator import generate_usd
from sysid_pipeline.assets.usd.layer import (
    read_provenance,
    write_base_layer,
    write_identified_layer,
    write_transmissions,
)
from sysid_pipeline.campaign.provenance.exported import exported_provenance
from sysid_pipeline.campaign.provenance.record import changed_values, write_sidecar
from sysid_pipeline.campaign.workspace import ASSET, GENERATED, REJECTED, WorkspaceFiles
from sysid_pipeline.model.touchers import touchers_of
from sysid_pipeline.support.storage import read_json, restricted, sha256, write_json
from sysid_pipeline.telemetry.mapping import joint_facts


def source(workspace: WorkspaceFiles) -> None:
    """Writes runs/source/asset."""
    settings, folder = workspace.config.robot, workspace.source_asset.parent
    file = workspace.root / settings.path
    selection = Selection(prim=settings.prim, variants=settings.variants)
    inputs = read_json(workspace.runs / "inputs" / "robot.json")
    record: SourceRecord = {
        "kind": kind_of(file),
        "files": inputs["files"],
        "prim": selection.prim,
        "variants": selection.variants,
    }
    if "plugins" in inputs:
        record["plugins"] = inputs["plugins"]
    if settings.spheres:
        record["spheres"] = [each.model_dump(mode="json") for each in settings.spheres]
    if settings.transmissions:
        record["transmissions"] = inputs["transmissions"]
    stated = load_robot(file, ReadOptions(selection, shapes=record["kind"] != "usd"))
    robot = with_transmissions(stated, settings.transmissions)
    touchers_of(robot, settings.spheres)  # refuses an unknown link
    below = settings.path
    prim = robot.prim
    if record["kind"] != "usd":
        below, selection = GENERATED, Selection()
        prim = generate_usd(robot, workspace.root / below)
        record["generated"] = {"path": below, "sha256": sha256(workspace.root / below)}
    earlier = read_provenance(file) if record["kind"] == "usd" else exported_provenance(file)
    if earlier:
        record["earlier"] = restricted(earlier, Lineage)  # the source is itself a result
    # Every asset is three folders deep, so one relative address serves them all.
    address = below if Path(below).is_absolute() else f"../../../{below}"
    write_base_layer(folder / ASSET, workspace.root / below, address, selection, prim, {"source": record, "phases": []})
    if settings.transmissions and record["kind"] == "usd":
        write_transmissions(folder / ASSET, stated, robot, {"source": record, "phases": []})
    if settings.bam:
        layered = load_robot(folder / ASSET)
        started = with_bam_parameters(
            layered, {joint: workspace.root / file for joint, file in settings.bam_files.items()}
        )
        changed = changed_values(layered, layered.dynamics, started[0])
        provenance: Provenance = {"source": record, "phases": [], "changed": changed}
        write_identified_layer(folder / ASSET, folder / ASSET, layered, *started, provenance)
    write_sidecar(folder / ASSET)
    write_json(folder / REJECTED, {"phases": {}})
    write_json(folder / "joints.json", {"joints": joint_facts(robot)})
    write_json(
        folder / "verdict.json", {"history": [], "findings": [finding.at(file.name) for finding in robot.findings]}
    )

"""Which telemetry produced this USD, and is everything still as it was?"""

from collections.abc import Iterator
from pathlib import Path

from sysid_pipeline.artifacts.provenance import Audit, Provenance
from sysid_pipeline.artifacts.verdicts import Verdict
from sysid_pipeline.assets.usd.layer import opinions, seal
from sysid_pipeline.assets.usd.stage import open_layer
from sysid_pipeline.campaign.provenance.exported import content_digest
from sysid_pipeline.campaign.provenance.record import provenance_of, set_by, sidecar_of
from sysid_pipeline.campaign.workspace import ASSET, is_workspace
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.storage import read_artifact, read_json, sha256


def audit_asset(asset: Path, workspace: Path | None) -> Audit:
    """An asset that still lies in its workspace is checked against that, even if none is named."""
    provenance = provenance_of(asset)
    root = workspace or next(
        (folder for folder in asset.resolve().parents[3:4] if is_workspace(folder) and "export" not in provenance), None
    )
    problems = list(_in_the_file(asset, provenance))
    if seal(provenance) == provenance.get("seal") and root is not None:
        problems += [*_inputs(root, provenance), *_chain(root, provenance)]
    scope = (
        "the file alone; give -C to check its source and logs too"
        if root is None
        else "the file, its source layers, its logs and each phase's parent"
    )
    return {
        "verified": not problems,
        "problems": problems,
        "scope": scope,
        "source": provenance["source"],
        "phases": provenance["phases"],
        "values": set_by(provenance),
    }


def _in_the_file(asset: Path, provenance: Provenance) -> Iterator[str]:
    if seal(provenance) != provenance.get("seal"):
        yield "the provenance record itself was edited"
    if digests := provenance.get("export", {}).get("sha256"):
        if content_digest(asset) not in digests:
            yield "edited since it was exported"
        return
    if "export" not in provenance and sidecar_of(asset).is_file() and read_json(sidecar_of(asset)) != provenance:
        yield f"{sidecar_of(asset).name} differs from the provenance in the asset"
    written = provenance["opinions"]
    present = opinions(open_layer(asset))
    edits = [
        f"{prim}.{name}" if name else prim or "the layer's own settings, such as its units"
        for prim in dict.fromkeys([*written, *present])
        for name in dict.fromkeys([*written.get(prim, ()), *present.get(prim, ())])
        if written.get(prim, {}).get(name) != present.get(prim, {}).get(name)
    ]
    if edits:
        yield f"edited since it was written: {listing(edits, 20)}"
    if provenance["phases"] and (last := provenance["phases"][-1])["verdict"] != "accepted":
        yield (
            f"this is the candidate of phase '{last['name']}', which its gate "
            "has rejected or not yet stamped; use the asset in gate/"
        )


def _inputs(root: Path, provenance: Provenance) -> Iterator[str]:
    source = provenance["source"]
    files = [("source layer", each) for each in (*source["files"], source.get("generated")) if each]
    for recording in (each for phase in provenance["phases"] for each in phase["recordings"].values()):
        files += [("recording", recording), *(("mapping or manifest", each) for each in recording["files"])]
    for kind, path, digest in dict.fromkeys((kind, each["path"], each["sha256"]) for kind, each in files):
        if not (root / path).exists():
            yield f"the {kind} {path} is missing"
        elif sha256(root / path) != digest:
            yield f"the {kind} {path} has changed"


def _chain(root: Path, provenance: Provenance) -> Iterator[str]:
    parent = root / "runs" / "source" / "asset" / ASSET
    for phase in provenance["phases"]:
        gate = root / "runs" / phase["name"] / "gate"
        if not parent.is_file() or sha256(parent) != phase["parent_sha256"]:
            yield f"phase '{phase['name']}' started from another asset than {parent.relative_to(root)}"
        elif not (gate / "verdict.json").is_file():
            yield f"the workspace has no verdict for phase '{phase['name']}'"
        elif not (verdict := read_artifact(gate / "verdict.json", Verdict))["accepted"]:
            yield f"phase '{phase['name']}' was rejected: {'; '.join(verdict['reasons'])}"
        elif "unit" not in phase and provenance_of(gate / ASSET)["phases"][-1]["values"] != phase["values"]:
            yield f"phase '{phase['name']}' has since been run again, with another result"
        parent = gate / ASSET

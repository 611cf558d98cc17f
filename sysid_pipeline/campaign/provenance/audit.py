"""What produced an asset, how good is it, and is everything still as it was?"""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from sysid_pipeline.artifacts.provenance import Audit, Evidence, Provenance
from sysid_pipeline.artifacts.recordings import FileRecord
from sysid_pipeline.artifacts.verdicts import Verdict
from sysid_pipeline.assets.exports.archives import is_archive, unpack
from sysid_pipeline.assets.usd.layer import opinions, seal
from sysid_pipeline.assets.usd.stage import open_layer
from sysid_pipeline.campaign.history.frozen import FrozenRun
from sysid_pipeline.campaign.history.records import kept_runs
from sysid_pipeline.campaign.provenance.exported import content_digest
from sysid_pipeline.campaign.provenance.record import evidence_of, provenance_of, set_by, sidecar_of
from sysid_pipeline.campaign.workspace import ASSET, WorkspaceFiles, is_workspace
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.storage import read_artifact, read_json, sha256


def audit_asset(asset: Path, workspace: Path | None) -> Audit:
    """An asset that still lies in its workspace is checked against that, even if none is named."""
    if is_archive(asset):
        with tempfile.TemporaryDirectory() as folder:
            try:
                return audit_asset(unpack(asset, Path(folder)), workspace)
            except InputError as error:
                raise InputError(asset, error.cause, error.fix) from None
    provenance = provenance_of(asset)
    export = provenance.get("export")
    home = next(
        (folder.parent for folder in asset.resolve().parents[2:3] if folder.name == "runs" and not export), None
    )
    root = workspace or (home if home and is_workspace(home) else None)
    problems, evidence = list(_in_the_file(asset, provenance)), provenance.get("evidence")
    if seal(provenance) == provenance.get("seal") and root is not None:
        problems += changed_source(root, provenance)
        generated = provenance["source"].get("generated")
        problems += _changed(home or root, "source layer", [generated] if generated and not export else [])
        problems += _changed_logs(root, provenance)
        run = _run_behind(root, provenance)
        problems += [] if run else _chain(WorkspaceFiles(root), provenance)
        evidence = evidence or (_evidence_in(run, provenance) if run else None)
    scope = (
        "the file alone; give -C to check its source and logs too"
        if root is None
        else "the file, its source layers, its logs and each phase's parent"
    )
    values = set_by(provenance)
    for name, value in export.get("refitted", {}).items() if export else ():
        values[name] = {"value": value, "phase": "export"}
    return {
        "verified": not problems,
        "problems": problems,
        "scope": scope,
        "source": provenance["source"],
        "phases": provenance["phases"],
        "values": values,
        "changed": provenance.get("changed", {}),
        "export": export,
        **(evidence or _evidence_of_last_phase(provenance)),
    }


def _evidence_of_last_phase(provenance: Provenance) -> Evidence:
    """Intervals and trust are worked out after a gate has written its asset, so that has only its error."""
    last = provenance["phases"][-1] if provenance["phases"] else None
    return {
        "held_out": last.get("held_out", {}) if last else {},
        "every_sample": {},
        "disturbances": last.get("disturbances", []) if last else [],
        "trust": None,
        "parameters": {},
    }


def _evidence_in(run: FrozenRun, provenance: Provenance) -> Evidence | None:
    """A run's figures are those of its final asset, and of no earlier phase's."""
    unit = provenance["phases"][-1].get("unit") if provenance["phases"] else None
    summary = run.of_unit(unit).summary()
    final = run.file(sidecar_of(Path(str(summary["asset"]))).as_posix())
    return evidence_of(summary) if final and read_json(final)["phases"] == provenance["phases"] else None


def _in_the_file(asset: Path, provenance: Provenance) -> Iterator[str]:
    if seal(provenance) != provenance.get("seal"):
        yield "the provenance record itself was edited"
    if export := provenance.get("export"):
        yield from (f"the export was not accepted: {reason}" for reason in export.get("reasons", ()))
        companions: list[FileRecord] = [
            {"path": name, "sha256": digest} for name, digest in export.get("files", {}).items()
        ]
        yield from _changed(asset.parent, "file", companions)
        if digests := export.get("sha256"):
            if content_digest(asset) not in digests:
                yield "edited since it was exported"
            return
    elif sidecar_of(asset).is_file() and read_json(sidecar_of(asset)) != provenance:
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


def _changed(root: Path, kind: str, files: Sequence[FileRecord]) -> Iterator[str]:
    for path, digest in dict.fromkeys((each["path"], each["sha256"]) for each in files):
        if not (root / path).exists():
            yield f"the {kind} {path} is missing"
        elif sha256(root / path) != digest:
            yield f"the {kind} {path} has changed"


def changed_source(root: Path, provenance: Provenance) -> list[str]:
    """A phrase for each file of the user's robot or plugins that is no longer what the fit saw."""
    source = provenance["source"]
    return [*_changed(root, "source layer", source["files"]), *_changed(root, "plugin", source.get("plugins", ()))]


def _changed_logs(root: Path, provenance: Provenance) -> Iterator[str]:
    recordings = [each for phase in provenance["phases"] for each in phase["recordings"].values()]
    yield from _changed(root, "recording", recordings)
    yield from _changed(root, "mapping or manifest", [file for each in recordings for file in each["files"]])


def _run_behind(root: Path, provenance: Provenance) -> FrozenRun | None:
    """The latest kept run that made an asset with these very phases."""
    for record in reversed(kept_runs(root)):
        run = FrozenRun(root, record)
        names = (name for name in record["outputs"] if name.endswith(".provenance.json") and "/apply/" not in name)
        made = (read_json(file) for file in map(run.file, names) if file)
        if any((each["source"], each["phases"]) == (provenance["source"], provenance["phases"]) for each in made):
            return run
    return None


def _chain(workspace: WorkspaceFiles, provenance: Provenance) -> Iterator[str]:
    """For an asset of no finished run: whether runs/ holds each of its phases."""
    parent = workspace.runs / "source" / "asset" / ASSET
    for phase in provenance["phases"]:
        gate = workspace.runs / phase["name"] / "gate"
        if not parent.is_file() or sha256(parent) != phase["parent_sha256"]:
            yield f"phase '{phase['name']}' started from another asset than {parent.relative_to(workspace.root)}"
        elif not (gate / "verdict.json").is_file():
            yield f"the workspace has no verdict for phase '{phase['name']}'"
        elif not (verdict := read_artifact(gate / "verdict.json", Verdict))["accepted"]:
            yield f"phase '{phase['name']}' was rejected: {'; '.join(verdict['reasons'])}"
        elif "unit" not in phase and provenance_of(gate / ASSET)["phases"][-1]["values"] != phase["values"]:
            yield f"phase '{phase['name']}' has since been run again, with another result"
        parent = gate / ASSET

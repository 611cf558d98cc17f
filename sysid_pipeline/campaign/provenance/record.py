"""Which data, config and code produced an asset. It is kept in the asset's layer and in a sidecar."""

from pathlib import Path

from sysid_pipeline.artifacts.provenance import Provenance, SetBy
from sysid_pipeline.assets.formats import USD_SUFFIXES
from sysid_pipeline.assets.usd.layer import read_provenance
from sysid_pipeline.campaign.provenance.exported import exported_provenance
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import write_json


def provenance_of(asset: Path) -> Provenance:
    """The record in an asset. It must have one."""
    if not asset.is_file():
        raise InputError(asset, "the asset does not exist", "Check the path, or run `sysid run` first.")
    read = read_provenance if asset.suffix.lower() in USD_SUFFIXES else exported_provenance
    if (provenance := read(asset)) is None:
        raise InputError(
            asset,
            "it holds no provenance record",
            "Give an asset from runs/, or a file from `sysid export`. JSON needs its .provenance.json beside it.",
        )
    return provenance


def sidecar_of(asset: Path) -> Path:
    """Where an asset's record is also kept as JSON."""
    return asset.with_suffix(".provenance.json")


def write_sidecar(asset: Path) -> None:
    """Write an asset's record beside it."""
    write_json(sidecar_of(asset), provenance_of(asset))


def accepted_parameters(provenance: Provenance) -> list[Parameter]:
    """Of every phase behind an asset, oldest first."""
    return [Parameter.from_json(entry) for phase in provenance["phases"] for entry in phase["parameters"]]


def set_by(provenance: Provenance) -> dict[str, SetBy]:
    """For each fitted value, the last phase that set it."""
    return {
        name: {"value": value, "phase": phase["name"]}
        for phase in provenance["phases"]
        for name, value in phase["values"].items()
    }


def provenance_text(provenance: Provenance, asset_digest: str) -> list[str]:
    """A few lines for the header of an exported file."""
    lines = [f"Identified by sysid-pipeline. USD asset sha256 {asset_digest}"]
    lines += [f"source {each['path']} sha256 {each['sha256']}" for each in provenance["source"]["files"][:1]]
    recordings = {
        each["path"]: each["sha256"] for phase in provenance["phases"] for each in phase["recordings"].values()
    }
    lines += [f"recording {path} sha256 {digest}" for path, digest in recordings.items()]
    return lines + [
        f"phase {phase['name']}, seed {phase['seed']}, code sha256 {phase['code']['sha256']}"
        for phase in provenance["phases"]
    ]

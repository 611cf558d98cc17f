"""Which data, config and code produced an asset. It is kept in the asset's layer and in a sidecar."""

from pathlib import Path

import numpy as np

from sysid_pipeline.actuator.registry import value_of
from sysid_pipeline.artifacts.provenance import ChangedValue, Evidence, Provenance, SetBy
from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.assets.formats import USD_SUFFIXES
from sysid_pipeline.assets.usd.layer import read_provenance
from sysid_pipeline.campaign.provenance.exported import exported_provenance
from sysid_pipeline.estimation.terms.parameters import Parameter, stored_parameters
from sysid_pipeline.model.dynamics import JOINT_DEFAULTS, LINK_FIELDS, Dynamics
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import plain, write_json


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
    return [parameter for phase in provenance["phases"] for parameter in stored_parameters(phase["parameters"])]


def set_by(provenance: Provenance) -> dict[str, SetBy]:
    """For each fitted value, the last phase that set it."""
    return {
        name: {"value": value, "phase": phase["name"]}
        for phase in provenance["phases"]
        for name, value in phase["values"].items()
    }


def changed_values(
    robot: Robot, before: Dynamics, after: Dynamics, earlier: dict[str, ChangedValue] | None = None
) -> dict[str, ChangedValue]:
    """Every value of a joint or a link that differs from the source's. `earlier` has those in which `before` did."""
    fields = {name: (getattr(before, name), getattr(after, name)) for name in (*JOINT_DEFAULTS, *LINK_FIELDS)}
    fields |= {name: (value_of(before, name), value_of(after, name)) for name in before.effects | after.effects}
    changed = dict[str, ChangedValue]()
    for field, (old, new) in fields.items():
        for index, member in enumerate(robot.link_names if field in LINK_FIELDS else robot.joint_names):
            known = (earlier or {}).get(f"{field}.{member}")
            source, value = known["source"] if known else plain(old[index]), plain(new[index])
            # USD holds single precision.
            if not np.allclose(np.array(source, float), np.array(value, float), 1e-6, 1e-12, equal_nan=True):
                changed[f"{field}.{member}"] = {"source": source, "value": value}
    return changed


def evidence_of(summary: Summary) -> Evidence:
    """What whoever receives an asset needs in order to judge it."""
    return {
        "held_out": summary["held_out"],
        "every_sample": summary.get("every_sample", {}).get("held_out", {}),
        "disturbances": summary.get("disturbances", []),
        "trust": summary.get("trust"),
        "parameters": summary["parameters"],
    }


def provenance_text(provenance: Provenance, asset_digest: str) -> list[str]:
    """A few lines for the header of an exported file."""
    lines = [f"Identified by sysid-pipeline. USD asset sha256 {asset_digest}"]
    lines += [f"source {each['path']} sha256 {each['sha256']}" for each in provenance["source"]["files"][:1]]
    lines += [f"plugin {file['path']} sha256 {file['sha256']}" for file in provenance["source"].get("plugins", ())]
    recordings = {
        each["path"]: each["sha256"] for phase in provenance["phases"] for each in phase["recordings"].values()
    }
    lines += [f"recording {path} sha256 {digest}" for path, digest in recordings.items()]
    return lines + [
        f"phase {phase['name']}, seed {phase['seed']}, code sha256 {phase['code']['sha256']}"
        for phase in provenance["phases"]
    ]

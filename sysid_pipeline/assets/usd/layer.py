"""The result: a thin USD layer of identified values and provenance, over the untouched source."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast

import numpy as np
from pxr import Sdf, Usd

from sysid_pipeline.artifacts.provenance import Provenance
from sysid_pipeline.assets.formats import Selection
from sysid_pipeline.assets.usd.bodies import write_inertial
from sysid_pipeline.assets.usd.generator import write_couplings, write_extras
from sysid_pipeline.assets.usd.joint_writer import write_joint
from sysid_pipeline.assets.usd.placements import write_placements
from sysid_pipeline.assets.usd.stage import editable, open_layer, prims, select_variants
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.robot import DEFAULT_TIMESTEP, Robot
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import FORMAT, digest, dump_json, parse_json, replacing, write_text

PROVENANCE = "sysid:provenance"
# A layer does not inherit these from its sublayers.
_STAGE_METADATA = ("defaultPrim", "metersPerUnit", "kilogramsPerUnit", "upAxis", "timeCodesPerSecond")


def layer_over(source: Path) -> Any:
    """An in-memory stage whose empty root layer has `source` as its sublayer."""
    below = open_layer(source)
    layer = Sdf.Layer.CreateAnonymous(".usda")
    layer.subLayerPaths = [below.identifier]
    for key in _STAGE_METADATA:
        if below.pseudoRoot.HasInfo(key):
            layer.pseudoRoot.SetInfo(key, below.pseudoRoot.GetInfo(key))
    return Usd.Stage.Open(layer, Usd.Stage.LoadAll)


def write_base_layer(
    path: Path, source: Path, address: str, selection: Selection, robot_prim: str, provenance: Provenance
) -> None:
    """The campaign's first asset. It changes no physics: it names the robot and pins every variant selection.

    `address` is how the layer at `path` refers to `source`.
    """
    stage = layer_over(source)
    select_variants(stage, selection, source)
    for prim in prims(stage):
        if not prim.IsInstanceProxy():
            for variant_set, variant in prim.GetVariantSets().GetAllVariantSelections().items():
                prim.GetVariantSets().SetSelection(variant_set, variant)
    layer = stage.GetRootLayer()
    layer.customLayerData = {"sysid:format": FORMAT, "sysid:prim": robot_prim}
    _save(layer, [address], provenance, path)


def write_transmissions(path: Path, stated: Robot, robot: Robot, provenance: Provenance) -> None:
    """Add to one of our layers, which reads as `stated`, the transmissions that `robot` has beyond that."""
    stage, addresses = open_copy(path)
    for before, joint in zip(stated.joints, robot.joints):
        changed = [name for name in ("tendon", "motor") if getattr(joint, name) != getattr(before, name)]
        if changed:
            write_extras(editable(stage.GetPrimAtPath(joint.prim)), joint, changed)
    bodies = [stage.GetPrimAtPath(link.prim) for link in robot.links]
    added = [coupling for coupling in robot.couplings if coupling not in stated.couplings]
    write_couplings(editable(stage.GetPrimAtPath(robot.prim)), robot, added, [*bodies, None])
    _save(stage.GetRootLayer(), addresses, provenance, path)


def author(stage: Any, robot: Robot, dynamics: Dynamics, joints: Iterable[int]) -> None:
    """Author these joints, and every link whose inertial differs from the robot's."""
    for index in joints:
        write_joint(stage, robot.joints[index], dynamics.of_joint(index), robot.timestep or DEFAULT_TIMESTEP)
    for index, link in enumerate(robot.links):
        if any(np.any(new != old) for new, old in zip(dynamics.of_link(index), robot.dynamics.of_link(index))):
            write_inertial(
                editable(stage.GetPrimAtPath(link.prim)), dynamics.of_link(index), robot.source_dynamics.of_link(index)
            )


def open_copy(parent: Path) -> tuple[Any, list[str]]:
    """An in-memory stage on a copy of one of our layers, and that layer's sublayers as it writes them."""
    original = open_layer(parent)
    layer = Sdf.Layer.CreateAnonymous(".usda")
    layer.TransferContent(original)
    layer.subLayerPaths = [original.ComputeAbsolutePath(address) for address in original.subLayerPaths]
    return Usd.Stage.Open(layer, Usd.Stage.LoadAll), list(original.subLayerPaths)


def write_identified_layer(
    path: Path, parent: Path, robot: Robot, dynamics: Dynamics, joints: Iterable[int], provenance: Provenance
) -> None:
    """A copy of the layer `parent` with new values, so that one file holds the whole campaign's result.

    `robot` is what `parent` reads as. Both paths must be equally deep in the workspace.
    """
    stage, addresses = open_copy(parent)
    author(stage, robot, dynamics, joints)
    _save(stage.GetRootLayer(), addresses, provenance, path)


def write_placed_layer(path: Path, parent: Path, robot: Robot, placed: Robot, provenance: Provenance) -> None:
    """Likewise, with the joints where `placed` has them."""
    stage, addresses = open_copy(parent)
    write_placements(stage, robot, placed)
    _save(stage.GetRootLayer(), addresses, provenance, path)


def restamp(path: Path, original: Path, provenance: Provenance, address: str | None = None) -> None:
    """A copy of a layer with other provenance, and if one is given, another address for its source."""
    layer = open_layer(original)
    _save(layer, [address] if address else list(layer.subLayerPaths), provenance, path)


def read_provenance(path: Path) -> Provenance | None:
    """The record in an asset's root layer, or None if it has none."""
    stored = open_layer(path).customLayerData.get(PROVENANCE)
    return None if stored is None else cast(Provenance, parse_json(stored, path))


def opinions(layer: Any) -> dict[str, dict[str, str]]:
    """A short digest of everything that a layer says, by prim and attribute, so that an edit can be named."""
    found: dict[str, dict[str, str]] = {}

    def note(path: Any) -> None:
        if (spec := layer.GetObjectAtPath(path)) and not path.IsTargetPath():
            said = [
                (key, str(spec.GetInfo(key)))
                for key in sorted(spec.ListInfoKeys())
                if key not in ("customLayerData", "subLayerOffsets")
            ]
            found.setdefault(str(path.GetPrimPath()), {})[path.name if path.IsPropertyPath() else ""] = digest(said)[:8]

    layer.Traverse(Sdf.Path.absoluteRootPath, note)
    return {prim: dict(sorted(entries.items())) for prim, entries in sorted(found.items())}


def seal(provenance: Provenance) -> str:
    """The digest of the record itself."""
    return digest({key: value for key, value in provenance.items() if key not in ("format", "seal")})


def stamp(layer: Any, provenance: Provenance) -> None:
    """Store provenance in a finished layer. Digests are of the layer as it reads back from text."""
    saved = Sdf.Layer.CreateAnonymous(".usda")
    saved.ImportFromString(layer.ExportToString())
    record = provenance | {"opinions": opinions(saved)}
    layer.customLayerData = dict(layer.customLayerData) | {
        PROVENANCE: dump_json(record | {"seal": seal(record)}, compact=True)
    }


def stamp_file(path: Path, provenance: Provenance) -> None:
    """`stamp` a layer that is in a file of ours, in any of USD's formats."""
    layer = Sdf.Layer.OpenAsAnonymous(str(path))
    stamp(layer, provenance)
    save_layer(layer, path)


def save_layer(layer: Any, path: Path) -> None:
    """Write a layer in the format that the path's suffix names."""
    with replacing(path) as scratch:
        if not layer.Export(str(scratch)):
            raise InputError(path, "USD could not write it", "Check the path and the free space.")


def _save(layer: Any, addresses: list[str], provenance: Provenance, path: Path) -> None:
    detached = Sdf.Layer.CreateAnonymous(".usda")
    detached.TransferContent(layer)
    detached.subLayerPaths = addresses
    stamp(detached, provenance)
    write_text(path, detached.ExportToString())

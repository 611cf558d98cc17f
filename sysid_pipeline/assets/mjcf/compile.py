"""Compile a user's MJCF with MuJoCo itself, whether or not its meshes and textures are there."""

import math
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import mujoco

from sysid_pipeline.assets.builder import MAX_JOINTS, MAX_LINKS, check_count
from sysid_pipeline.assets.xml_file import is_utf8, parse_xml
from sysid_pipeline.support.errors import InputError, first_line
from sysid_pipeline.support.storage import is_lfs_pointer, read_bytes, refuse_lfs_pointer

_MAX_ELEMENTS = 20_000


def parse_mjcf(path: Path) -> Any:
    """The file's `MjSpec`."""
    check_count(path, "elements, once it is expanded", _expanded_size(path, (path.resolve(),), {}), _MAX_ELEMENTS)
    try:
        if path.suffix == ".xml" and all(is_utf8(read_bytes(file)) for file in (path, *included_files(path))):
            return mujoco.MjSpec.from_file(str(path))
        # MuJoCo opens no other suffix or encoding, and finds no includes from text.
        names = [
            each.get("file", "") for file in (path, *included_files(path)) for each in parse_xml(file).iter("include")
        ]
        included = {name: _as_text(path.parent / name).encode() for name in names}
        spec = mujoco.MjSpec.from_string(_as_text(path), include=included)
        spec.modelfiledir = f"{path.resolve().parent}/"
        return spec
    except ValueError as error:
        raise InputError(path, f"MuJoCo cannot read it ({first_line(error)})", "Correct the file.") from None


def _as_text(path: Path) -> str:
    return ElementTree.tostring(parse_xml(path), encoding="unicode")


def _expanded_size(main: Path, chain: tuple[Path, ...], known: dict[Path, int]) -> int:
    """The elements that the last file of `chain` stands for. MuJoCo crashes on a loop, and expands without limit."""

    def size_of_file(name: str) -> int:
        file = include_target(main, chain[-1], name)
        if file in chain:
            loop = " -> ".join(each.name for each in (*chain[chain.index(file) :], file))
            raise InputError(main, f"it includes or attaches itself in a loop: {loop}", "Remove one of those links.")
        if file not in known:
            known[file] = _expanded_size(main, (*chain, file), known) if file.is_file() else 0
        return known[file]

    root, total = parse_xml(chain[-1]), 0
    attached = max((size_of_file(each.get("file", "")) for each in root.iterfind("asset/model")), default=0)
    pending = [(root, 1)]
    while pending and total <= _MAX_ELEMENTS:
        element, copies = pending.pop()
        if element.tag in ("replicate", "composite", "flexcomp"):
            copies *= math.prod(map(int, re.findall(r"\d+", element.get("count", "1"))))
        inner = (
            size_of_file(element.get("file", "")) if element.tag == "include" else attached * (element.tag == "attach")
        )
        total += copies * (1 + inner)
        pending += [(child, copies) for child in element]
    return total


def mesh_file(path: Path, spec: Any, mesh: Any) -> Path:
    """Where MuJoCo looks for one of the spec's meshes."""
    name = Path(mesh.file).name if spec.strippath else mesh.file
    return path.parent / mesh.compiler.meshdir / name


def included_files(path: Path) -> list[Path]:
    """The model's file and every file that it includes."""
    found, pending = [], [path]
    while pending:
        current = pending.pop()
        root = parse_xml(current)
        for element in [*root.iter("include"), *root.iterfind("asset/model")]:
            file = include_target(path, current, element.get("file", ""))
            if file.is_file() and file not in found:
                found.append(file)
                pending.append(file)
    return found


def include_target(main: Path, including: Path, name: str) -> Path:
    """MuJoCo looks beside the main file, then beside the including one."""
    return (main.parent / name if (main.parent / name).is_file() else including.parent / name).resolve()


def mesh_files(path: Path) -> list[Path]:
    """The mesh files that the model names, present or not."""
    spec = parse_mjcf(path)
    return [mesh_file(path, spec, mesh) for mesh in spec.meshes if mesh.file]


def compile_mjcf(path: Path) -> Any:
    """The `MjModel`, less its textures and any meshes that are missing."""
    return compile_spec(path, parse_mjcf(path))[0]


def compile_spec(path: Path, spec: Any) -> tuple[Any, dict[int, list[str]]]:
    """The model, and by each body's index the names of its missing collision meshes. These leave the spec."""
    check_count(path, "joints", len(spec.joints) - 1, MAX_JOINTS)  # one may be the base's
    check_count(path, "links", len(spec.bodies) - 1, MAX_LINKS)
    missing, lost_colliders = {}, []
    for mesh in list(spec.meshes):
        if mesh.file and (not (file := mesh_file(path, spec, mesh)).is_file() or is_lfs_pointer(file)):
            missing[mesh.name or Path(mesh.file).stem] = file
            spec.delete(mesh)
    for geom in list(spec.geoms):
        if geom.meshname in missing:
            if _gives_inertia(spec, geom):
                refuse_lfs_pointer(missing[geom.meshname])
                cause = f"body '{geom.parent.name}' takes its inertia from {missing[geom.meshname]}, which is missing"
                raise InputError(path, cause, "Add an <inertial>, or supply the mesh.")
            if geom.contype or geom.conaffinity:
                lost_colliders.append((geom, missing[geom.meshname].name))
            # A speck keeps the geom's name valid for contact pairs and sensors.
            geom.type = mujoco.mjtGeom.mjGEOM_SPHERE
            geom.meshname = ""
            geom.size = [1e-6] * 3
            geom.mass = 0.0
            geom.contype = geom.conaffinity = 0
    for material in spec.materials:
        material.textures = [""] * len(material.textures)
    for decoration in [*spec.textures, *spec.skins]:
        spec.delete(decoration)
    try:
        model = spec.compile()
    except ValueError as error:
        raise InputError(path, f"MuJoCo cannot compile it ({first_line(error)})", "Correct the file.") from None
    losses: dict[int, list[str]] = {}
    for geom, name in lost_colliders:
        losses.setdefault(int(model.geom_bodyid[geom.id]), []).append(name)
    return model, losses


def _gives_inertia(spec: Any, geom: Any) -> bool:
    body, (first_group, last_group) = geom.parent, spec.compiler.inertiagrouprange
    from_geoms = spec.compiler.inertiafromgeom == 1 or (
        spec.compiler.inertiafromgeom == 2 and not body.explicitinertial
    )
    moves = False
    while body.name != "world":
        moves |= any(joint.type != mujoco.mjtJoint.mjJNT_FREE for joint in body.joints)
        body = body.parent
    return from_geoms and moves and first_group <= geom.group <= last_group and geom.mass != 0 and geom.density != 0

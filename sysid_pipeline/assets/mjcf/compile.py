"""Compile a user's MJCF with MuJoCo itself, whether or not its meshes and textures are there."""

from pathlib import Path
from typing import Any

import mujoco

from sysid_pipeline.assets.xml_file import parse_xml
from sysid_pipeline.support.errors import InputError, first_line


def _parse(path: Path) -> Any:
    try:
        if path.suffix == ".xml":
            return mujoco.MjSpec.from_file(str(path))
        spec = mujoco.MjSpec.from_string(path.read_text(encoding="utf-8-sig"))
        spec.modelfiledir = f"{path.resolve().parent}/"
        return spec
    except ValueError as error:
        raise InputError(path, f"MuJoCo cannot read it ({first_line(error)})", "Correct the file.") from None


def _mesh_file(path: Path, spec: Any, mesh: Any) -> Path:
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
    spec = _parse(path)
    return [_mesh_file(path, spec, mesh) for mesh in spec.meshes if mesh.file]


def compile_mjcf(path: Path) -> Any:
    """The `MjModel`, less its textures and any meshes that are missing."""
    spec = _parse(path)
    missing = {}
    for mesh in list(spec.meshes):
        if mesh.file and not (file := _mesh_file(path, spec, mesh)).is_file():
            missing[mesh.name or Path(mesh.file).stem] = file
            spec.delete(mesh)
    for geom in list(spec.geoms):
        if geom.meshname in missing:
            if _gives_inertia(spec, geom):
                cause = f"body '{geom.parent.name}' takes its inertia from {missing[geom.meshname]}, which is missing"
                raise InputError(path, cause, "Add an <inertial>, or supply the mesh.")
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
        return spec.compile()
    except ValueError as error:
        raise InputError(path, f"MuJoCo cannot compile it ({first_line(error)})", "Correct the file.") from None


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

"""Compile a user's MJCF with MuJoCo itself, whether or not its meshes and textures are there."""

from collections.abc import Collection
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
    return _compiled(path, _parse(path))


def read_scenery(path: Path, robot_links: Collection[str]) -> Any:
    """The `MjSpec` of a scene. If the file includes the robot too, that is taken out."""
    if not path.is_file():
        raise InputError(path, "the scene does not exist", "Give an MJCF file.")
    spec = _parse(path)
    for body in list(spec.worldbody.bodies):
        if {each.name for each in (body, *body.find_all("body"))} & set(robot_links):
            spec.delete(body)
    for key in list(spec.keys):
        spec.delete(key)
    meshes = {mesh.name or Path(mesh.file).stem: _mesh_file(path, spec, mesh) for mesh in spec.meshes if mesh.file}
    solid = [geom for geom in spec.geoms if geom.contype or geom.conaffinity]
    for geom in solid:
        geom.priority += 1  # its friction and softness are the scene's
        if geom.meshname in meshes and not meshes[geom.meshname].is_file():
            raise InputError(path, f"{meshes[geom.meshname]} is missing", "Supply the mesh, or remove its geom.")
    if not solid:
        raise InputError(path, "it has nothing that the robot could touch", "Add a <geom> to its <worldbody>.")
    _compiled(path, spec)
    return spec


def _compiled(path: Path, spec: Any) -> Any:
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

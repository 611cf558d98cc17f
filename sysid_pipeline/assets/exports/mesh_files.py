"""The meshes and textures that an archive carries, under assets/."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from sysid_pipeline.assets.formats import kind_of
from sysid_pipeline.assets.mjcf.compile import mesh_files
from sysid_pipeline.assets.urdf.macros import parse_urdf
from sysid_pipeline.assets.urdf.reader import mesh_file
from sysid_pipeline.assets.visuals import Triangles, Visuals, hull_triangles
from sysid_pipeline.model.robot import Shape
from sysid_pipeline.support.errors import listing

COLOURS = "the meshes' colours and textures, which do not come over from another format"
NEEDS_ARCHIVE = "meshes, which need files of their own: export to NAME.zip"
_FOLDER = "assets"
# How a mesh file names its materials, and those their textures.
_REFERENCES = {
    ".obj": re.compile(rb"(?m)^mtllib[ \t]+(.+?)\s*$"),
    ".mtl": re.compile(rb"(?m)^\s*(?:map_\w+|bump|norm)[ \t]+(?:-.*[ \t])?(.+?)\s*$"),
    ".dae": re.compile(rb"<init_from>\s*(?:<ref>)?\s*([^<]+?)\s*<"),
    ".gltf": re.compile(rb'"uri"\s*:\s*"(?!data:)([^"]+)"'),
}


def has_meshes(visuals: Visuals) -> bool:
    """Whether a robot's looks are more than plain shapes."""
    return any(isinstance(part, Triangles) for part in chain(*visuals.values()))


def missing_files(names: Iterable[str]) -> list[str]:
    """A phrase for the files that the source names and lacks, if there are any."""
    missing = sorted(set(names))
    return (
        [f"files that the source lacks too, and that a simulator will ask for: {listing(missing)}"] if missing else []
    )


def missing_meshes(source: Path) -> list[str]:
    """A phrase for the meshes that an MJCF or URDF file names and lacks, for an export in another format."""
    if kind_of(source) == "mjcf":
        files = mesh_files(source)
    else:
        files = [mesh_file(source, each.get("filename", "")) for each in parse_urdf(source)[0].iter("mesh")]
    missing = sorted({file.name for file in files if not file.is_file()})
    return [f"meshes that the source lacks too, whose links have only plain shapes: {listing(missing, 4)}"] * bool(
        missing
    )


def with_references(file: Path) -> Iterator[Path]:
    """A mesh file, and the materials and textures that it names."""
    yield file
    pattern = _REFERENCES.get(file.suffix.lower())
    for name in pattern.findall(file.read_bytes()) if pattern else ():
        other = _normal(file.parent / unquote(os.fsdecode(name)).replace("\\", "/"))
        if other.is_file() and other.suffix.lower() not in (".obj", ".dae", ".gltf", file.suffix.lower()):
            yield from with_references(other)


def _normal(file: Path) -> Path:
    """Absolute and without `..`, but under its own name even if it is a link."""
    return file.parent.resolve() / file.name


def carry(files: Iterable[Path], folder: Path) -> dict[Path, str]:
    """Copy those that exist, with the files that they name. Returns each one's address from `folder`.

    They keep their places relative to each other, which is how they name each other.
    """
    present = {file: _normal(file) for file in files if file.is_file()}
    every = {each for file in set(present.values()) for each in with_references(file)}
    if not every:
        return {}
    common = Path(os.path.commonpath([file.parent for file in every]))
    addresses = {file: (_FOLDER / file.relative_to(common)).as_posix() for file in every}
    for file, address in addresses.items():
        (folder / address).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / address)
    return {file: addresses[normal] for file, normal in present.items()}


def _surface_of(shape: Shape) -> Triangles:
    """Of a capsule, an ellipsoid or a hull, in its own frame."""
    if shape.vertices is not None:
        return hull_triangles(shape.vertices)
    from trimesh.creation import icosphere

    ball = np.array(icosphere(2).vertices)
    if shape.kind == "ellipsoid":
        return hull_triangles(ball * shape.size)
    ends = [shape.size[0] * ball[side * ball[:, 2] > -1e-9] + [0, 0, side * shape.size[1]] for side in (1, -1)]
    return hull_triangles(np.vstack(ends))


def save_mesh(part: Triangles | Shape, name: str, folder: Path) -> str:
    """Write a surface as OBJ, and return its address from `folder`."""
    from trimesh import Trimesh

    surface, address = part if isinstance(part, Triangles) else _surface_of(part), f"{_FOLDER}/{name}.obj"
    (folder / _FOLDER).mkdir(exist_ok=True)
    Trimesh(surface.vertices, surface.faces, process=False).export(folder / address, header=None)
    return address

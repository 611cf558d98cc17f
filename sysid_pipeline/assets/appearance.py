"""The files that a model needs only for its looks: visual meshes, their materials, and textures."""

from pathlib import Path

from sysid_pipeline.assets.exports.mesh_files import with_references
from sysid_pipeline.assets.formats import kind_of


def appearance_files(path: Path) -> list[Path]:
    """Those that exist. Some that the physics needs may be among them."""
    kind = kind_of(path)
    if kind == "usd":
        from pxr import UsdUtils

        named = list(map(Path, UsdUtils.ComputeAllDependencies(str(path.resolve()))[1]))
    elif kind == "mjcf":
        from sysid_pipeline.assets.exports.mjcf_files import files_of_model

        named = list(files_of_model(path))
    else:
        from sysid_pipeline.assets.urdf.macros import parse_urdf
        from sysid_pipeline.assets.urdf.reader import mesh_file

        elements = (each for each in parse_urdf(path)[0].iter() if each.tag in ("mesh", "texture"))
        named = [mesh_file(path, each.get("filename", "")) for each in elements]
    return [each for file in named if file.is_file() for each in with_references(file)]

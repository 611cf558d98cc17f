"""A URDF's <visual> elements."""

from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from sysid_pipeline.assets.formats import ReadOptions, Selection
from sysid_pipeline.assets.urdf.reader import Reader, mesh_file
from sysid_pipeline.assets.visuals import Triangles, Visuals, read_mesh
from sysid_pipeline.model.robot import Robot, Shape


def _part(reader: Reader, element: Element) -> Shape | Triangles | None:
    if (mesh := element.find("geometry/mesh")) is None:
        return reader.shape(element)
    if (surface := read_mesh(mesh_file(reader.path, mesh.get("filename", "")))) is None:
        return None
    scale = reader.numbers(mesh, "scale", 1, 1, 1)
    faces = surface.faces if np.prod(scale) > 0 else surface.faces[:, ::-1]  # a mirror turns a surface inside out
    return Triangles(surface.vertices * scale, faces).placed(reader.origin(element))


def read(path: Path, selection: Selection, robot: Robot) -> Visuals:
    """See `read_visuals`."""
    reader = Reader(path, ReadOptions())

    def parts(link: Element, tag: str) -> list[Shape | Triangles]:
        return [part for element in link.findall(tag) if (part := _part(reader, element))]

    return {
        link.get("name", ""): parts(link, "visual") or parts(link, "collision") for link in reader.root.findall("link")
    }

"""A URDF's <visual> elements. Of meshes, STL and OBJ are read."""

from pathlib import Path
from xml.etree.ElementTree import Element

import mujoco

from sysid_pipeline.assets.formats import ReadOptions, Selection
from sysid_pipeline.assets.mjcf.visuals import mesh_of
from sysid_pipeline.assets.urdf.reader import Reader, mesh_file
from sysid_pipeline.assets.visuals import Triangles, Visuals
from sysid_pipeline.model.robot import Robot, Shape
from sysid_pipeline.model.rotations import from_quaternion, transform


def _part(reader: Reader, element: Element) -> Shape | Triangles | None:
    if (mesh := element.find("geometry/mesh")) is None:
        return reader.shape(element)
    spec, file = mujoco.MjSpec(), mesh_file(reader.path, mesh.get("filename", "")).resolve()
    shell = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL  # a picture need not enclose a volume
    spec.add_mesh(name="mesh", file=str(file), scale=reader.numbers(mesh, "scale", 1, 1, 1), inertia=shell)
    try:
        model = spec.compile()
    except ValueError:
        return None
    return mesh_of(model, 0).placed(
        reader.origin(element) @ transform(from_quaternion(model.mesh_quat[0]), model.mesh_pos[0])
    )


def read(path: Path, selection: Selection, robot: Robot) -> Visuals:
    """See `read_visuals`."""
    reader = Reader(path, ReadOptions())

    def parts(link: Element, tag: str) -> list[Shape | Triangles]:
        return [part for element in link.findall(tag) if (part := _part(reader, element))]

    return {
        link.get("name", ""): parts(link, "visual") or parts(link, "collision") for link in reader.root.findall("link")
    }

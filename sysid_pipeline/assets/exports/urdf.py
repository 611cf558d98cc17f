"""The user's own URDF with only the identified values changed, or a generated one for another source."""

from itertools import chain
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from sysid_pipeline.assets.exports.mesh_files import COLOURS, NEEDS_ARCHIVE, carry, missing_files, save_mesh
from sysid_pipeline.assets.exports.result import CONTROLLER_TERMS, Result
from sysid_pipeline.assets.exports.xml_output import child, save, seen_from
from sysid_pipeline.assets.urdf.macros import parse_urdf
from sysid_pipeline.assets.urdf.reader import INERTIA_ATTRIBUTES, mesh_file
from sysid_pipeline.assets.visuals import Triangles, Visuals
from sysid_pipeline.assets.xml_file import numbers_text
from sysid_pipeline.model.inertia import to_entries
from sysid_pipeline.model.placement import moved_links
from sysid_pipeline.model.robot import Robot, Shape
from sysid_pipeline.model.rotations import to_rpy, transform
from sysid_pipeline.support.arrays import Floats

SUPPORTS = ()
KEEPS: tuple[str, ...] = ()
_NO_LIMIT = 1e6  # URDF requires a number


def write(result: Result, path: Path) -> list[str]:
    """Write the model, and return what URDF cannot represent."""
    robot = result.robot
    lost = result.lost(
        ("armature", "stiffness", "damping", "integral", "delay", "encoder_bias", "effort_gain", *CONTROLLER_TERMS)
    )
    if result.source_kind == "urdf":
        root = _edited(result)
        lost += _address_meshes(root, result, path)
    else:
        visuals, folder = result.visuals(), None if result.destination else path.parent
        root = _generated(robot, visuals, folder)
        parts = [*(shape for link in robot.links for shape in link.shapes), *chain(*visuals.values())]
        if not all(map(_is_primitive, parts)):
            lost.append(NEEDS_ARCHIVE if folder is None else COLOURS)
        lost += [each.description for each in robot.couplings]
        lost += [f"the ball joint of {link.name}" for link in robot.links if link.ball] + [
            f"the spring of {joint.name}" for joint in robot.joints if joint.spring_stiffness
        ]
    save(root, result.comment_lines(lost), path)
    return lost


def _set_inertial(link: Element, mass: float, com: Floats, inertia: Floats) -> None:
    inertial = child(link, "inertial", first=True)
    child(inertial, "origin").attrib |= {"xyz": numbers_text(com), "rpy": "0 0 0"}
    child(inertial, "mass").set("value", numbers_text(mass))
    child(inertial, "inertia").attrib |= dict(zip(INERTIA_ATTRIBUTES, map(numbers_text, to_entries(inertia))))


def _set_joint(element: Element, values: dict[str, float], fields: set[str]) -> None:
    for field, tag, attribute in (
        ("friction", "dynamics", "friction"),
        ("viscous", "dynamics", "damping"),
        ("effort_limit", "limit", "effort"),
        ("lower", "limit", "lower"),
        ("upper", "limit", "upper"),
    ):
        if field in fields and np.isfinite(values[field]):
            child(element, tag).set(attribute, numbers_text(values[field]))
    if element.get("type") == "continuous" and np.isfinite([values["lower"], values["upper"]]).any():
        element.set("type", "revolute")
    if fields - {"friction", "viscous"} and element.get("type") != "continuous":
        for attribute, unlimited in (
            ("effort", _NO_LIMIT),
            ("velocity", _NO_LIMIT),
            ("lower", -_NO_LIMIT),
            ("upper", _NO_LIMIT),
        ):
            child(element, "limit").attrib.setdefault(attribute, numbers_text(unlimited))


def _edited(result: Result) -> Element:
    robot, root = result.robot, parse_urdf(result.source)[0]
    links, joints = ({each.get("name"): each for each in root.findall(tag)} for tag in ("link", "joint"))
    moved = moved_links(result.original, robot)
    for index in result.changed_links:
        _set_inertial(links[robot.links[index].name], *robot.dynamics.of_link(index))
    for index, joint in enumerate(robot.joints):
        changed = {
            field
            for field in ("friction", "viscous", "effort_limit", "lower", "upper")
            if index in result.changed(field)
        }
        _set_joint(joints[joint.name], robot.dynamics.of_joint(index), changed)
        if joint.link in moved:
            child(joints[joint.name], "origin", first=True).attrib |= _origin_of(robot.links[joint.link].link_to_parent)
    return root


def _address_meshes(root: Element, result: Result, path: Path) -> list[str]:
    """Name the source's meshes and textures from where the export will be. Returns a phrase for missing ones."""
    named = {
        element: element.get("filename", "")
        for element in root.iterfind(".//*[@filename]")
        if element.tag in ("mesh", "texture")
    }
    files = {element: mesh_file(result.source, address) for element, address in named.items()}
    if result.destination:
        for element, address in named.items():
            element.set("filename", seen_from(result.destination, result.source, address))
        return missing_files(file.name for file in files.values() if not file.is_file())
    carried = carry(files.values(), path.parent)
    for element, file in files.items():
        element.set("filename", carried.get(file, named[element]))
    return missing_files(file.name for file in files.values() if file not in carried)


def _origin_of(pose: Floats) -> dict[str, str]:
    return {"xyz": numbers_text(pose[:3, 3]), "rpy": numbers_text(to_rpy(pose[:3, :3]))}


def _origin(parent: Element, pose: Floats) -> None:
    SubElement(parent, "origin", _origin_of(pose))


def _is_primitive(part: Shape | Triangles) -> bool:
    return isinstance(part, Shape) and part.kind in ("box", "sphere", "cylinder")


def _add_geometry(element: Element, part: Shape | Triangles, shift: Floats, name: str, folder: Path | None) -> None:
    """What URDF has no shape for becomes a mesh."""
    _origin(element, transform(position=-shift) @ (part.shape_to_link if isinstance(part, Shape) else np.eye(4)))
    geometry = SubElement(element, "geometry")
    if isinstance(part, Triangles) or not _is_primitive(part):
        assert folder is not None
        SubElement(geometry, "mesh", filename=save_mesh(part, name, folder))
    elif part.kind == "box":
        SubElement(geometry, "box", size=numbers_text(2 * np.array(part.size)))
    else:
        length = {"length": numbers_text(2 * part.size[1])} if part.kind == "cylinder" else {}
        SubElement(geometry, part.kind, {"radius": numbers_text(part.size[0]), **length})


def _generated(robot: Robot, visuals: Visuals, folder: Path | None) -> Element:
    """URDF puts a link's frame on its joint, and takes gravity to be along -z. Meshes go into `folder`, if any."""
    root = Element("robot", name=robot.name)
    joint_of = robot.joint_of_link()
    shifts = [
        robot.joints[joint_of[index]].anchor if index in joint_of else np.zeros(3) for index in range(len(robot.links))
    ]
    upright = transform(
        np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]) if robot.gravity[1] < min(robot.gravity[2], 0) else None
    )
    SubElement(root, "link", name="world")
    for index, link in enumerate(robot.links):
        element = SubElement(root, "link", name=link.name)
        mass, com, inertia = robot.dynamics.of_link(index)
        _set_inertial(element, mass, com - shifts[index], inertia)
        for tag, parts in (("visual", visuals.get(link.name, ())), ("collision", link.shapes)):
            for number, part in enumerate(parts):
                if folder or _is_primitive(part):
                    _add_geometry(SubElement(element, tag), part, shifts[index], f"{tag}{index}_{number}", folder)
        joint = SubElement(
            root, "joint", name=f"{link.name}_mount", type="floating" if link.parent < 0 and robot.floating else "fixed"
        )
        SubElement(joint, "parent", link=robot.links[link.parent].name if link.parent >= 0 else "world")
        SubElement(joint, "child", link=link.name)
        above = transform(position=-shifts[link.parent]) if link.parent >= 0 else upright
        _origin(joint, above @ link.link_to_parent @ transform(position=shifts[index]))
        if index in joint_of:
            own = robot.joints[joint_of[index]]
            values = robot.dynamics.of_joint(joint_of[index])
            joint.attrib |= {"name": own.name, "type": "prismatic" if own.prismatic else "continuous"}
            SubElement(joint, "axis", xyz=numbers_text(own.axis))
            SubElement(
                joint,
                "limit",
                effort=numbers_text(_NO_LIMIT),
                velocity=numbers_text(min(own.velocity_limit, _NO_LIMIT)),
            )
            _set_joint(joint, values, set(values))
    ElementTree.indent(root)
    return root

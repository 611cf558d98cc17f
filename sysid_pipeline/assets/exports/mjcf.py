"""The user's own MJCF with only the identified values changed, or a generated one for another source."""

import math
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from sysid_pipeline.assets.exports.result import Result
from sysid_pipeline.assets.exports.xml_output import attach, child, save, seen_from
from sysid_pipeline.assets.mjcf_compile import include_target
from sysid_pipeline.assets.xml_file import numbers_text, parse_xml
from sysid_pipeline.model.arrays import Json
from sysid_pipeline.model.errors import InputError
from sysid_pipeline.model.mjcf import add, build_mjcf, inertial_attributes, joint_attributes
from sysid_pipeline.model.rotations import to_quaternion

_JOINT_FIELDS = {
    "frictionloss": ("friction",),
    "damping": ("viscous",),
    "armature": ("armature",),
    "range": ("lower", "upper"),
}


def write(result: Result, path: Path) -> list[str]:
    own = result.source_kind == "mjcf"
    root = _edited(result, path) if own else _generated(result)
    _set(child(root, "option", first=True), {"integrator": "implicitfast", "timestep": result.timestep})
    for joint in np.flatnonzero(result.commanded).tolist():
        _set_actuator(root, result, joint, own)
    lost = result.lost(("integral", "encoder_bias", "clamp", "velocity_targets", "interpolation", "explicit"))
    lost += _compensate_gravity(root, result)
    if root.find("actuator/*[@delay]") is not None:
        lost.append(
            "commands from before the start: MuJoCo takes them as zero, so call mj_initCtrlHistory after a reset"
        )
    if not own:
        lost += ["visual meshes: only collision shapes come over"] + [
            each.description for each in result.robot.couplings if not each.elements
        ]
        ElementTree.indent(root)
    save(root, result.comment_lines(lost), path)
    return lost


def _set(element: Element, attributes: Json) -> None:
    element.attrib |= {
        name: value if isinstance(value, str) else numbers_text(value) for name, value in attributes.items()
    }


def _generated(result: Result) -> Element:
    robot = result.robot
    root, bodies = build_mjcf(robot, robot.dynamics, result.timestep, {}, robot.couplings)
    # The fit had no contacts, so the shapes meet the world but not each other.
    add(add(root, "default"), "geom", contype="1", conaffinity="0")
    for link, body in zip(robot.links, bodies):
        for shape in link.shapes:
            geom = add(
                body,
                "geom",
                type=shape.kind,
                pos=shape.shape_to_link[:3, 3],
                quat=to_quaternion(shape.shape_to_link[:3, :3]),
            )
            if shape.vertices is None:
                _set(geom, {"size": shape.size})
            else:
                geom.set("mesh", f"hull{len(child(root, 'asset'))}")
                add(child(root, "asset"), "mesh", name=geom.get("mesh"), vertex=numbers_text(shape.vertices))
    if robot.floating and 0 not in robot.joint_of_link():
        attach(bodies[0], Element("freejoint"), first=True)
    return root


def _inline_includes(parent: Element, main: Path, including: Path) -> None:
    for element in list(parent):
        if element.tag != "include":
            _inline_includes(element, main, including)
            continue
        file = include_target(main, including, element.get("file", ""))
        included, place = parse_xml(file), list(parent).index(element)
        _inline_includes(included, main, file)
        parent[place : place + 1] = list(included)


def _named(root: Element, tag: str, name: str, source: Path) -> Element:
    """Compiled order is document order, which is how an element with no name was given one."""
    elements = [each for world in root.findall("worldbody") for each in world.iter() if each.tag in (tag, f"free{tag}")]
    numbered = {
        f"{tag}{number}": each for number, each in enumerate(elements, int(tag == "body")) if each.get("name") is None
    }
    found = next((each for each in elements if each.get("name") == name), numbered.get(name))
    if found is None:
        raise InputError(
            source,
            f"{tag} '{name}' is made by <attach> or <replicate>, so it cannot be edited in place",
            "Save the compiled model from MuJoCo and fit that.",
        )
    return found


def _edited(result: Result, path: Path) -> Element:
    robot, root = result.robot, parse_xml(result.source)
    _inline_includes(root, result.source, result.source)
    compiler = {name: value for element in root.findall("compiler") for name, value in element.items()}
    if result.changed_links and (compiler.get("inertiafromgeom") == "true" or "settotalmass" in compiler):
        raise InputError(
            result.source,
            "its compiler settings would override the identified inertials",
            "Remove inertiafromgeom and settotalmass.",
        )
    for kind in ("mesh", "texture"):
        folder = compiler.get(f"{kind}dir", compiler.get("assetdir", "."))
        if (
            root.find(f"asset/{kind}[@file]") is not None
            and (moved := seen_from(path, result.source, folder)) != folder
        ):
            child(root, "compiler", first=True)
            root.findall("compiler")[-1].set(f"{kind}dir", moved)
    for index, joint in enumerate(robot.joints):
        values = joint_attributes(robot.dynamics, index)
        changed = {
            name: values[name]
            for name, fields in _JOINT_FIELDS.items()
            if any(index in result.changed(field) for field in fields)
        }
        if "range" in changed:
            in_degrees = compiler.get("angle", "degree") == "degree" and not joint.prismatic
            changed |= {"range": np.degrees(changed["range"]) if in_degrees else changed["range"], "limited": "true"}
        if changed or result.commanded[index]:
            _set(_named(root, "joint", joint.name, result.source), changed | {"name": joint.name})
    for link in result.changed_links:
        inertial = child(_named(root, "body", robot.links[link].name, result.source), "inertial", first=True)
        inertial.attrib.clear()
        _set(inertial, inertial_attributes(*robot.dynamics.of_link(link)))
    return root


def _set_actuator(root: Element, result: Result, index: int, own: bool) -> None:
    """One actuator for the joint, in the place and under the name of its first, whose control is the command."""
    joint, values = result.robot.joints[index], result.delivered(index)
    existing = [
        (section, each)
        for section in root.findall("actuator")
        for each in section
        if joint.name in (each.get("joint"), each.get("jointinparent"))
    ]
    for section, extra in existing[1:]:
        section.remove(extra)
        for key in root.iterfind("keyframe/key"):
            key.attrib.pop("ctrl", None)
    if existing:
        element = existing[0][1]
        element.attrib = {name: value for name, value in element.items() if name in ("name", "class", "group", "user")}
    else:
        element = attach(child(root, "actuator"), Element("", name=joint.name))
        for key in root.iterfind("keyframe/key[@ctrl]"):
            key.set("ctrl", f"{key.get('ctrl')} 0")
    # Every attribute that a default class could supply is stated, so that none of the old ones applies.
    inherits = root.find("default") is not None and own
    attributes: Json = {"joint": joint.name} | (
        {"gear": 1, "ctrllimited": "false", "forcelimited": "false"} if inherits else {}
    )
    if result.servo[index]:
        element.tag = "position"
        attributes |= {"kp": values["stiffness"], "kv": values["damping"]} | ({"inheritrange": 0} if inherits else {})
        attributes |= (
            {"ctrllimited": "true", "ctrlrange": joint.target_range} if np.isfinite(joint.target_range).all() else {}
        )
    else:
        element.tag = "general"
        attributes |= {"gainprm": values["gain"], "biastype": "none"}
    if np.isfinite(values["effort_limit"]):
        attributes |= {"forcelimited": "true", "forcerange": [-values["effort_limit"], values["effort_limit"]]}
    if index in result.changed("effort_limit") and own:
        _set(_named(root, "joint", joint.name, result.source), {"actuatorfrclimited": "false"})
    # MuJoCo turns a delay of less than one step into a whole step, so the nearer of the two is written.
    if values["delay"] >= result.timestep / 2:
        attributes |= {
            "delay": values["delay"],
            "nsample": str(math.ceil(values["delay"] / result.timestep) + 2),
            "interp": "linear",
        }
    _set(element, attributes)


def _compensate_gravity(root: Element, result: Result) -> list[str]:
    """MuJoCo can do gravity feedforward, but only with the present masses."""
    term = result.controller_terms.get("feedforward")
    if term is None or "inverse" in term:
        return result.lost(("feedforward",))
    for link in result.robot.links:
        if share := link.gravity_compensation if "asset" in term else 1.0:
            for body in (each for each in root.iter("body") if each.get("name") == link.name):
                body.set("gravcomp", f"{share:g}")
    return ["gravity feedforward from the source's masses: gravcomp uses the identified ones"] * bool(
        result.changed_links
    )

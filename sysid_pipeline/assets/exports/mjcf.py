"""The user's own MJCF with only the identified values changed, or a generated one for another source."""

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from sysid_pipeline.actuator.friction import STICKING_SOLIMP
from sysid_pipeline.actuator.registry import value_of
from sysid_pipeline.assets.exports.mesh_files import COLOURS, NEEDS_ARCHIVE, has_meshes, save_mesh
from sysid_pipeline.assets.exports.mjcf_drives import (
    compensate_gravity,
    has_passive_terms,
    motor_of,
    move_passive_terms,
    set_actuator,
)
from sysid_pipeline.assets.exports.mjcf_elements import by_name, named, set_attributes
from sysid_pipeline.assets.exports.mjcf_files import carry_files, name_from_main, point_at_source
from sysid_pipeline.assets.exports.mjcf_keyframes import actuators_of, update_keyframes
from sysid_pipeline.assets.exports.mjcf_placements import set_placements
from sysid_pipeline.assets.exports.python_module import joined, write_module
from sysid_pipeline.assets.exports.result import DynamicResult, Result
from sysid_pipeline.assets.exports.xml_output import attach, child, save
from sysid_pipeline.assets.formats import ReadOptions
from sysid_pipeline.assets.mjcf.compile import include_target
from sysid_pipeline.assets.mjcf.reader import read as read_mjcf
from sysid_pipeline.assets.xml_file import parse_xml
from sysid_pipeline.model.mjcf import (
    MOTOR_TERMS,
    add,
    add_couplings,
    add_shape,
    build_mjcf,
    inertial_attributes,
    joint_attributes,
)
from sysid_pipeline.model.robot import DEFAULT_SOFTNESS, FRAME_MASS, Joint, Shape
from sysid_pipeline.model.scene import CONTACT_SOLIMP
from sysid_pipeline.support.errors import InputError

SUPPORTS = ("sticking", "effort_centre", "target_lag", "motor", "spring")
KEEPS = ("gearing", "loops")
_PLACEHOLDER = {"boundmass": 1e-3, "boundinertia": 1e-6}  # kg and kg m^2
_JOINT_FIELDS = {
    "frictionloss": ("friction",),
    "damping": ("viscous",),
    "armature": ("armature",),
    "range": ("lower", "upper"),
}


def write(result: Result, path: Path) -> list[str]:
    """Write the model, and return what MJCF cannot represent."""
    only_geometry = result.source_kind == "mjcf" and not isinstance(result, DynamicResult)
    root, lost = (_edited(result), []) if only_geometry else _with_actuators(result)
    lost += _with_files(root, result, path)
    if result.destination is None and root.find("actuator/*[@delay]") is not None:
        write_module(path.with_name("start_at_rest.py"), [], joined(("start_at_rest",)), "Reset for a model")
    save(root, result.comment_lines(lost), path)
    return lost


def write_model(result: Result, path: Path) -> list[str]:
    """Write the model for a module that replaces its actuators, and return what no such module could supply."""
    root = _with_actuators(result)[0]
    for name, element in (*by_name(root, "body").items(), *by_name(root, "joint").items()):
        element.set("name", name)  # the module finds them by name
    lost = _with_files(root, result, path)
    save(root, result.comment_lines(["the actuators' effects, which are in the module beside this", *lost]), path)
    return lost


def _with_actuators(result: Result) -> tuple[Element, list[str]]:
    """The model with the identified values, and what it lacks of them."""
    own, result = result.source_kind == "mjcf", result.with_motors_as_drives()
    root = _edited(result) if own else _generated(result)
    reflected = has_passive_terms(root)
    for option in root.findall("option") or [child(root, "option", first=True)]:
        set_attributes(option, {"integrator": "implicitfast", "timestep": result.timestep})
    lost = result.lost(("law", "encoder_bias", "clamp", "velocity_targets", "interpolation", "explicit", "tilt"))
    lost += [] if result.feet else result.lost(("surface",))
    lost += result.lost(("torque_enable", "register", "lag_of_others"))
    source_actuators = actuators_of(root)
    if any(float(each.get("gear", "1").split()[0]) != 1 for each in root.iterfind(".//*[@gear]")):
        lost.append("the `gear` of commanded joints: their controls are now in the joint's own units")
    keeps_integral = [set_actuator(root, result, joint, own) for joint in np.flatnonzero(result.commanded).tolist()]
    lost += [] if all(keeps_integral) else result.lost(("integral",))
    for joint in np.flatnonzero(value_of(result.robot.dynamics, "sticking")).tolist():
        sticks = result.robot.dynamics.effects["sticking"][joint] > 0
        softness = {
            "solreffriction": DEFAULT_SOFTNESS["solreffriction"],
            "solimpfriction": STICKING_SOLIMP if sticks else DEFAULT_SOFTNESS["solimpfriction"],
        }
        set_attributes(motor_of(root, result, joint), softness)
    _set_springs(root, result)
    if own:
        lost += update_keyframes(root, source_actuators, result)
    if reflected:
        move_passive_terms(root, result)
    lost += compensate_gravity(root, result)
    if root.find("actuator/*[@delay]") is not None:
        call = "start_at_rest(model, data)"
        call = f"sysid_pipeline.{call}" if result.destination else f"{call}, from the archive's start_at_rest.py"
        lost.append(
            "commands from before a reset: MuJoCo takes them as zero, which kicks the robot. "
            f"After each reset, call {call}"
        )
    if result.feet:
        _set_ground_contact(root, result)
    return root, lost


def _with_files(root: Element, result: Result, path: Path) -> list[str]:
    """Give the model its meshes. Returns phrases for those that it lacks, and for a generated model's couplings."""
    if result.source_kind != "mjcf":
        lost = _add_visuals(root, result, path)
        lost += _bound_masses(root, result)
        ElementTree.indent(root)
        return lost + [coupling.description for coupling in result.robot.couplings if not coupling.elements]
    if result.destination:
        return point_at_source(root, result.source, result.destination)
    return carry_files(root, result.source, path.parent)


def _bound_masses(root: Element, result: Result) -> list[str]:
    """A model that is only calibrated need have no inertials, but MuJoCo loads no moving body without them."""
    robot = result.robot
    weighed = {
        next(iter(robot.joints_above(link)), None) for link in np.flatnonzero(robot.dynamics.mass > FRAME_MASS).tolist()
    }
    if isinstance(result, DynamicResult) or weighed >= set(range(len(robot.joints))):
        return []
    set_attributes(child(root, "compiler"), _PLACEHOLDER)
    return ["inertials, which the source lacks: placeholders stand in for them, so use this model for kinematics alone"]


def _set_springs(root: Element, result: Result) -> None:
    """A fitted spring and any that the model states make one spring."""
    dynamics = result.robot.dynamics
    rates, angles = value_of(dynamics, "spring_rate"), value_of(dynamics, "spring_angle") - dynamics.encoder_bias
    for index in np.flatnonzero(rates).tolist():
        joint = result.robot.joints[index]
        stiffness = joint.spring_stiffness + rates[index]
        rest = (joint.spring_stiffness * joint.spring_rest + rates[index] * angles[index]) / stiffness
        spring = {"stiffness": stiffness, "springref": np.degrees(rest) if _in_degrees(root, joint) else rest}
        set_attributes(named(root, "joint", joint.name, result.source), spring)


def _compiler(root: Element) -> dict[str, str]:
    return {name: value for element in root.findall("compiler") for name, value in element.items()}


def _in_degrees(root: Element, joint: Joint) -> bool:
    return _compiler(root).get("angle", "degree") == "degree" and not joint.prismatic


def _set_ground_contact(root: Element, result: Result) -> None:
    """On the feet, with a priority, so that it holds on any plain floor."""
    ground = result.ground
    for option in root.findall("option"):
        set_attributes(option, {"cone": "elliptic", "impratio": 1 / ground["creep"]})
    contact = {
        "priority": "1",
        "condim": "6" if ground["spinning"] or ground["rolling"] else "3",
        "friction": (ground["friction"], ground["spinning"], ground["rolling"]),
        "solref": (ground["softness"], 1.0),
        "solimp": CONTACT_SOLIMP,
        "margin": max(ground["height"], 0.0),
    }
    for link in result.feet:
        for geom in named(root, "body", result.robot.links[link].name, result.source).findall("geom"):
            set_attributes(geom, contact)


def _generated(result: Result) -> Element:
    robot = result.robot
    root, bodies = build_mjcf(robot, robot.dynamics, result.timestep, {}, robot.couplings)
    # The fit had no contacts, so the shapes meet the world but not each other.
    add(add(root, "default"), "geom", contype="1", conaffinity="0")
    for link, body in zip(robot.links, bodies):
        for shape in link.shapes:
            add_shape(root, body, shape)
    if (robot.floating or result.feet) and 0 not in robot.joint_of_link():
        attach(bodies[0], Element("freejoint"), first=True)
    return root


def _add_visuals(root: Element, result: Result, path: Path) -> list[str]:
    """Meshes need files of their own, so only an archive has them."""
    visuals = result.visuals()
    if result.destination or not has_meshes(visuals):
        return [NEEDS_ARCHIVE] * has_meshes(visuals)
    bodies = {body.get("name"): body for body in root.iter("body")}
    unfelt = {"contype": "0", "conaffinity": "0", "density": "0", "group": "2"}
    for link, parts in visuals.items():
        if (body := bodies.get(link)) is None or not parts:
            continue
        for collider in body.findall("geom"):
            collider.set("group", "3")  # which the viewer hides
        for part in parts:
            if isinstance(part, Shape):
                add_shape(root, body, part, **unfelt)
                continue
            name = f"visual{len(child(root, 'asset'))}"
            add(child(root, "asset"), "mesh", name=name, file=save_mesh(part, name, path.parent), inertia="shell")
            add(body, "geom", type="mesh", mesh=name, **unfelt)
    return [COLOURS]


def _inline_includes(parent: Element, main: Path, including: Path) -> None:
    for element in list(parent):
        if element.tag != "include":
            _inline_includes(element, main, including)
            continue
        file = include_target(main, including, element.get("file", ""))
        included = parse_xml(file)
        place = list(parent).index(element)
        _inline_includes(included, main, file)
        name_from_main(included, main, file)
        parent[place : place + 1] = list(included)


def _edited(result: Result) -> Element:
    robot, root = result.robot, parse_xml(result.source)
    _inline_includes(root, result.source, result.source)
    compiler = _compiler(root)
    if result.changed_links and (compiler.get("inertiafromgeom") == "true" or "settotalmass" in compiler):
        raise InputError(
            result.source,
            "its compiler settings would override the identified inertials",
            "Remove inertiafromgeom and settotalmass.",
        )
    for index, joint in enumerate(robot.joints):
        values = joint_attributes(robot.dynamics, index)
        changed = {
            name: values[name]
            for name, fields in _JOINT_FIELDS.items()
            if any(index in result.changed(field) for field in fields)
        }
        if "range" in changed:
            in_degrees = _in_degrees(root, joint)
            changed |= {"range": np.degrees(changed["range"]) if in_degrees else changed["range"], "limited": "true"}
        if changed or result.commanded[index]:
            set_attributes(named(root, "joint", joint.name, result.source), changed | {"name": joint.name})
        if joint.motor:
            terms = {name: values[name] for name in MOTOR_TERMS if name in values}
            set_attributes(named(root, "joint", joint.name, result.source), dict.fromkeys(terms, 0))
            set_attributes(motor_of(root, result, index), terms)
    stated = read_mjcf(result.source, ReadOptions()).couplings if robot.couplings else ()
    added = [
        coupling for coupling in robot.couplings if coupling.description not in {known.description for known in stated}
    ]
    add_couplings(root, by_name(root, "body") | {"world": child(root, "worldbody")}, added)
    set_placements(root, compiler, result)
    for link in result.changed_links:
        inertial = child(named(root, "body", robot.links[link].name, result.source), "inertial", first=True)
        inertial.attrib.clear()
        set_attributes(inertial, inertial_attributes(*robot.dynamics.of_link(link)))
    return root

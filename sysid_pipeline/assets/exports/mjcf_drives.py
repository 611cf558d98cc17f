"""The actuators and gravity compensation of an exported MJCF."""

import math
from xml.etree.ElementTree import Element

import numpy as np

from sysid_pipeline.assets.exports.mjcf_elements import by_name, named, set_attributes
from sysid_pipeline.assets.exports.result import Result
from sysid_pipeline.assets.exports.xml_output import attach, child
from sysid_pipeline.model.mjcf import add, add_tendon, motor_tendon
from sysid_pipeline.support.arrays import Json

_SPECK = 1e-6  # kg


def _actuators(root: Element, joint: str) -> list[tuple[Element, Element]]:
    """Each with the section that holds it."""
    return [
        (section, each)
        for section in root.findall("actuator")
        for each in section
        if joint in (each.get("joint"), each.get("jointinparent"))
    ]


def has_passive_terms(root: Element) -> bool:
    """Whether an actuator, or a default for one, adds its own armature or damping to a joint's."""
    elements = (*root.iterfind("actuator/*"), *root.iterfind(".//default/*"))
    return any(each.tag not in ("joint", "tendon") and {"armature", "damping"} & set(each.attrib) for each in elements)


def move_passive_terms(root: Element, result: Result) -> None:
    """The identified values are totals, so the joint gets them whole and its actuators add nothing."""
    for index, joint in enumerate(result.robot.joints):
        if actuators := _actuators(root, joint.name):
            values = result.delivered(index)
            totals = {"armature": values["armature"], "damping": values["viscous"]}
            set_attributes(motor_of(root, result, index), totals)
            for _, actuator in actuators:
                set_attributes(actuator, dict.fromkeys(totals, 0))


def _tendon(root: Element, coefficients: dict[str, float], name: str) -> Element:
    """The fixed tendon with these coefficients, added under this name if the model lacks it."""
    for tendon in root.iterfind("tendon/fixed"):
        if {part.get("joint"): float(part.get("coef", "0")) for part in tendon.iter("joint")} == coefficients:
            tendon.set("name", tendon.get("name", name))
            return tendon
    return add_tendon(root, name, coefficients)


def motor_of(root: Element, result: Result, index: int) -> Element:
    """The element that has a joint's friction, damping and armature: the joint, or its geared motor's tendon."""
    joint = result.robot.joints[index]
    if joint.motor:
        return _tendon(root, joint.motor, motor_tendon(joint.name))
    return named(root, "joint", joint.name, result.source)


def set_actuator(root: Element, result: Result, index: int, own: bool) -> bool:
    """One actuator for the joint, in the place and under the name of its first, whose control is the command.

    Returns whether it holds any integral gain that the joint has.
    """
    joint = result.robot.joints[index]
    values = result.delivered(index)
    target, existing = {"joint": joint.name}, _actuators(root, joint.name)
    if joint.tendon:
        target = {"tendon": _tendon(root, joint.tendon, f"{joint.name}_servo").attrib["name"]}
        sections = root.findall("actuator")
        existing += [
            (section, part) for section in sections for part in section if part.get("tendon") == target["tendon"]
        ]
    # Older releases of MuJoCo have no actuator with an integral, so only a model that has one gets one.
    integrates = bool(
        values["integral"]
        and result.servo[index]
        and not values.get("target_lag")
        and existing
        and existing[0][1].tag in ("pid", "dcmotor")
    )
    for section, extra in existing[1:]:
        section.remove(extra)
    if existing:
        element = existing[0][1]
        element.attrib = {name: value for name, value in element.items() if name in ("name", "class", "group", "user")}
    else:
        element = attach(child(root, "actuator"), Element("", name=joint.name))
    # Every attribute that a default class could supply is stated, so that none of the old ones applies.
    inherits = root.find("default") is not None and own
    attributes: Json = target | ({"gear": 1, "ctrllimited": "false", "forcelimited": "false"} if inherits else {})
    if result.servo[index]:
        element.tag = "position"
        attributes |= {"kp": values["stiffness"], "kv": values["damping"]} | ({"inheritrange": 0} if inherits else {})
        if values.get("target_lag") or (inherits and root.find(".//default/*[@timeconst]") is not None):
            attributes["timeconst"] = values.get("target_lag", 0.0)
        attributes |= (
            {"ctrllimited": "true", "ctrlrange": joint.target_range} if np.isfinite(joint.target_range).all() else {}
        )
        if integrates:
            element.tag, windup = "pid", joint.integral_limit
            attributes |= {"input": "pos", "ki": values["integral"], "imax": windup if np.isfinite(windup) else 0.0}
    elif result.speed_servo[index]:
        element.tag = "velocity"
        attributes |= {"kv": values["damping"]}
    else:
        element.tag = "general"
        attributes |= {"gainprm": values["gain"], "biastype": "none"}
    on_joint: Json = {"actuatorfrclimited": "false"} if index in result.changed("effort_limit") and own else {}
    limit = values["effort_limit"]
    efforts = values.get("effort_centre", 0.0) + np.array([-limit, limit])
    if result.gravity_compensation.any() and result.motor_compensates[index]:
        on_joint |= {"actuatorgravcomp": "true"}
        if np.isfinite(limit):
            # The limit applies to the sum of the drive and the feedforward, which only the joint sees.
            on_joint |= {"actuatorfrclimited": "true", "actuatorfrcrange": efforts}
    elif np.isfinite(limit):
        attributes |= {"forcelimited": "true", "forcerange": efforts}
    if on_joint:
        set_attributes(named(root, "joint", joint.name, result.source), on_joint)
    # MuJoCo turns a delay of less than one step into a whole step, so the nearer of the two is written.
    if values["delay"] >= result.timestep / 2:
        attributes |= {
            "delay": values["delay"],
            "nsample": str(math.ceil(values["delay"] / result.timestep) + 2),
            "interp": "linear",
        }
    set_attributes(element, attributes)
    return integrates or not values["integral"]


def compensate_gravity(root: Element, result: Result) -> list[str]:
    """`gravcomp` follows a body's present mass, and would cancel a load that the real controller does not know of.

    So where an inertial has changed, a speck at the source's centre of mass is lifted by the source's weight instead.
    """
    robot, bodies = result.robot, by_name(root, "body")
    speck = max([_SPECK, *(float(each.get("boundmass", "0")) for each in root.findall("compiler"))])
    for index, (name, share) in enumerate(zip(robot.link_names, result.gravity_compensation)):
        if (body := bodies.get(name)) is None:
            continue
        frozen = share and index in result.changed_links
        if share or "gravcomp" in body.attrib:
            body.set("gravcomp", "0" if frozen else f"{share:g}")
        if frozen:
            mass, com, _ = robot.source_dynamics.of_link(index)
            lifted = attach(body, Element("body", name=f"{name}_feedforward"))
            set_attributes(lifted, {"pos": com, "gravcomp": share * mass / speck})
            add(lifted, "inertial", pos=(0, 0, 0), mass=speck, diaginertia=[speck * 1e-6] * 3)
    return [] if result.gravity_compensation.any() else result.lost(("feedforward",))

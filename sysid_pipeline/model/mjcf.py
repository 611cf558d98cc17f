"""A `Robot` as MJCF, for the MuJoCo engine and for exports of other sources."""

from collections.abc import Collection, Iterable
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.inertia import principal
from sysid_pipeline.model.rigid_body import joint_motion
from sysid_pipeline.model.robot import Coupling, Joint, Robot, Shape
from sysid_pipeline.model.rotations import to_quaternion
from sysid_pipeline.support.arrays import Floats, Json

# MuJoCo refuses a moving body with no mass at all.
LEAST_MASS, LEAST_INERTIA = 1e-12, 1e-14
MOTOR_TERMS = ("frictionloss", "damping", "armature", "solreffriction", "solimpfriction")  # of a <joint> or a tendon


def text_of(value: Any) -> str:
    """Text or numbers as an attribute, with no digit lost."""
    return value if isinstance(value, str) else " ".join(repr(float(number)) for number in np.ravel(value))


def add(parent: Element, tag: str, **attributes: Any) -> Element:
    """Add a child element."""
    return SubElement(parent, tag, {name: text_of(value) for name, value in attributes.items()})


def inertial_attributes(mass: float, com: Floats, inertia: Floats) -> Json:
    """Those of an <inertial> that MuJoCo accepts."""
    moments, axes = principal(inertia)
    # Round-off, or a faulty source, can leave the largest moment just beyond the triangle inequality.
    moments = np.maximum(moments, LEAST_INERTIA)
    moments[:2] += max(0.0, moments[2] * (1 + 1e-9) - moments[:2].sum()) / 2
    return {"pos": com, "quat": axes, "mass": max(mass, LEAST_MASS), "diaginertia": moments}


def build_mjcf(
    robot: Robot, dynamics: Dynamics, timestep: float, held: dict[int, float], couplings: Iterable[Coupling]
) -> tuple[Element, list[Element]]:
    """The tree on a fixed base, with no actuators, and each link's <body>. Joints in `held` are welded there."""
    root = Element("mujoco", model=robot.name)
    add(root, "compiler", angle="radian")
    add(root, "option", timestep=timestep, gravity=robot.gravity, integrator="implicitfast")
    world = add(root, "worldbody")
    joint_of = robot.joint_of_link()
    bodies: list[Element] = []
    for index, link in enumerate(robot.links):
        pose, own = link.link_to_parent, joint_of.get(index)
        if own is not None:
            pose = pose @ joint_motion(robot.joints[own], held.get(own, robot.joints[own].reference))
        name = "world_link" if link.name == "world" else link.name
        body = add(
            bodies[link.parent] if link.parent >= 0 else world,
            "body",
            name=name,
            pos=pose[:3, 3],
            quat=to_quaternion(pose[:3, :3]),
        )
        add(body, "inertial", **inertial_attributes(*dynamics.of_link(index)))
        if link.ball is not None:
            add(body, "joint", type="ball", **link.ball)
        elif own is not None and own not in held:
            _add_joint(root, body, robot, dynamics, own)
        bodies.append(body)
    add_couplings(root, dict(zip(robot.link_names, bodies)) | {"world": world}, list(couplings))
    return root, bodies


def _add_joint(root: Element, body: Element, robot: Robot, dynamics: Dynamics, index: int) -> None:
    joint, attributes = robot.joints[index], joint_attributes(dynamics, index) | robot.joints[index].softness
    optional = {"ref": joint.reference, "stiffness": joint.spring_stiffness, "springref": joint.spring_rest}
    if joint.motor:
        terms = {name: attributes.pop(name) for name in MOTOR_TERMS if name in attributes}
        add_tendon(root, motor_tendon(joint.name), joint.motor, **terms)
    add(
        body,
        "joint",
        name=joint.name,
        type="slide" if joint.prismatic else "hinge",
        pos=joint.anchor,
        axis=joint.axis,
        **attributes,
        **{name: value for name, value in optional.items() if value},
    )


def add_tendon(root: Element, name: str, coefficients: dict[str, float], **attributes: Any) -> Element:
    """Add a fixed tendon."""
    section = root.find("tendon")
    tendon = add(add(root, "tendon") if section is None else section, "fixed", name=name, **attributes)
    for joint, coefficient in coefficients.items():
        add(tendon, "joint", joint=joint, coef=coefficient)
    return tendon


def motor_tendon(joint: str) -> str:
    """The name of the tendon that stands for a joint's geared motor."""
    return f"{joint}_motor"


def motor_element(root: Element, bodies: list[Element], joint: Joint) -> Element:
    """The element of `build_mjcf`'s model that has a joint's `MOTOR_TERMS`."""
    if joint.motor:
        return next(tendon for tendon in root.iter("fixed") if tendon.get("name") == motor_tendon(joint.name))
    return bodies[joint.link].findall("joint")[0]


def drive_target(root: Element, joint: Joint) -> dict[str, str]:
    """The attribute by which an actuator acts on a joint's drive. Adds a tendon if it needs one."""
    if not joint.tendon:
        return {"joint": joint.name}
    return {"tendon": add_tendon(root, f"{joint.name}_servo", joint.tendon).attrib["name"]}


def joint_attributes(dynamics: Dynamics, index: int) -> Json:
    """Those of a <joint> that a fit can change."""
    attributes = {
        "frictionloss": dynamics.friction[index],
        "damping": dynamics.viscous[index],
        "armature": dynamics.armature[index],
    }
    ends = np.array([dynamics.lower[index], dynamics.upper[index]])
    return attributes | ({"range": np.clip(ends, -1e9, 1e9)} if np.isfinite(ends).any() else {})


def add_couplings(root: Element, bodies: dict[str, Element], couplings: Collection[Coupling]) -> None:
    """Add their elements to a model. `bodies` has each link's <body> by name, and the world's."""
    added = []
    for element in (element for coupling in couplings for element in coupling.elements):
        if element in added:
            continue
        added.append(element)
        section = bodies[element["link"]] if "link" in element else root.find(element["section"])
        node = add(
            add(root, element["section"]) if section is None else section, element["tag"], **element["attributes"]
        )
        for child in element.get("children", []):
            add(node, child["tag"], **child["attributes"])


def add_shape(root: Element, body: Element, shape: Shape, **attributes: Any) -> None:
    """Add a shape to a body as a <geom>."""
    place = {"pos": shape.shape_to_link[:3, 3], "quat": to_quaternion(shape.shape_to_link[:3, :3])}
    geom = add(body, "geom", type=shape.kind, **place | attributes)
    if shape.vertices is None:
        geom.set("size", text_of(shape.size))
    else:
        assets = root.find("asset") if root.find("asset") is not None else add(root, "asset")
        assert assets is not None
        geom.set("mesh", f"hull{len(assets)}")
        add(assets, "mesh", name=geom.get("mesh"), vertex=" ".join(f"{each:.9g}" for each in shape.vertices.ravel()))

"""Move the bodies of a user's MJCF to where a calibration has put their joints."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import mujoco

from sysid_pipeline.assets.exports.mjcf_elements import by_name, set_attributes
from sysid_pipeline.assets.exports.result import Result
from sysid_pipeline.model.placement import moved_links
from sysid_pipeline.model.rigid_body import joint_motion
from sysid_pipeline.model.rotations import from_quaternion, to_quaternion, transform
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError

_POSE = ("pos", "quat", "euler", "axisangle", "xyaxes", "zaxis")


def set_placements(root: Element, compiler: dict[str, str], result: Result) -> None:
    """`compiler` has the attributes that say how the file's angles are read."""
    robot, bodies = result.robot, by_name(root, "body")
    for link, move in moved_links(result.original, robot).items():
        joint, body = robot.joints[robot.joint_of_link()[link]], bodies.get(robot.links[link].name)
        if body is None or len(body.findall("joint")) != 1:
            cause = f"joint '{joint.name}' has no <body> to itself, so it cannot be moved there"
            raise InputError(
                result.source, cause, "Give it a body of its own and calibrate again, or export to URDF or USD."
            )
        # A body's pose is that with its joint at `ref`.
        pose = (
            _stated_pose(body, compiler)
            @ joint_motion(joint, -joint.reference)
            @ move
            @ joint_motion(joint, joint.reference)
        )
        for name in _POSE[2:]:
            body.attrib.pop(name, None)
        set_attributes(body, {"pos": pose[:3, 3], "quat": to_quaternion(pose[:3, :3])})


def _stated_pose(body: Element, compiler: dict[str, str]) -> Floats:
    """(4, 4) in the body or <frame> around it, as MuJoCo reads any of its ways to give an orientation."""
    alone = Element("mujoco")
    SubElement(alone, "compiler", {name: compiler[name] for name in ("angle", "eulerseq") if name in compiler})
    SubElement(
        SubElement(alone, "worldbody"), "body", {name: body.attrib[name] for name in _POSE if name in body.attrib}
    )
    model = mujoco.MjModel.from_xml_string(ElementTree.tostring(alone, encoding="unicode"))
    return transform(from_quaternion(model.body_quat[1]), model.body_pos[1])

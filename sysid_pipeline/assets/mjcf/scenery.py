"""Read an MJCF scene as the surroundings of a robot that comes from elsewhere."""

from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from sysid_pipeline.assets.mjcf.compile import compile_spec, mesh_file, parse_mjcf
from sysid_pipeline.model.rigid_body import link_poses
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.rotations import from_quaternion, inverse, to_quaternion, transform
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError


def read_scenery(path: Path, robot: Robot) -> Any:
    """The `MjSpec` of a scene, in the robot's world.

    If the file includes the robot too, that copy is taken out, and the scene is moved to put the robot in its place.
    """
    if not path.is_file():
        raise InputError(path, "the scene does not exist", "Give an MJCF file.")
    spec = parse_mjcf(path)
    copies = _copies_of_robot(path, spec, robot)
    shift = _shift_onto_robot(path, robot, copies)
    for body in copies.values():
        spec.delete(body)
    for key in list(spec.keys):
        spec.delete(key)
    meshes = {mesh.name or Path(mesh.file).stem: mesh_file(path, spec, mesh) for mesh in spec.meshes if mesh.file}
    solid = [geom for geom in spec.geoms if geom.contype or geom.conaffinity]
    for geom in solid:
        geom.priority += 1  # its friction and softness are the scene's
        if geom.meshname in meshes and not meshes[geom.meshname].is_file():
            raise InputError(path, f"{meshes[geom.meshname]} is missing", "Supply the mesh, or remove its geom.")
    if not solid:
        raise InputError(path, "it has nothing that the robot could touch", "Add a <geom> to its <worldbody>.")
    compile_spec(path, spec)
    if np.allclose(shift, np.eye(4)):
        return spec
    moved = mujoco.MjSpec()
    moved.option = spec.option
    moved.attach(spec, prefix="", frame=moved.worldbody.add_frame(pos=shift[:3, 3], quat=to_quaternion(shift[:3, :3])))
    return moved


def _copies_of_robot(path: Path, spec: Any, robot: Robot) -> dict[int, Any]:
    """By the index of its link, each body of the scene at which a copy of the robot begins.

    A copy is known by its joints, since a table may well be named like a link. `<attach>` gives its names a prefix.
    """
    found: dict[str, dict[int, Any]] = {}
    for joint in robot.joints:
        if len(robot.joints_above(joint.link)) > 1:
            continue
        for candidate in spec.joints:
            ours = joint.name if candidate.name else robot.link_names[joint.link]
            theirs = candidate.name or candidate.parent.name
            if theirs.endswith(ours):
                prefix = theirs.removesuffix(ours)
                link, body = _top_of_copy(robot, joint.link, candidate.parent, prefix)
                found.setdefault(prefix, {})[link] = body
    names = {joint.name for joint in spec.joints}
    attached = [prefix for prefix in found if all(prefix + name in names for name in robot.joint_names)]
    if "" in found or not attached:
        return found.get("", {})
    if len(attached) > 1:
        cause = f"it has {len(attached)} copies of the robot, so it is not known which of them will move"
        raise InputError(path, cause, "Give that one the model's own names, with no prefix.")
    return found[attached[0]]


def _top_of_copy(robot: Robot, link: int, body: Any, prefix: str) -> tuple[int, Any]:
    """Climb from a link and its copy for as long as the scene's bodies are the robot's."""
    while robot.links[link].parent >= 0 and body.parent.name != "world":
        parent = robot.links[link].parent
        if body.parent.name != prefix + robot.link_names[parent]:
            break
        link, body = parent, body.parent
    return link, body


def _shift_onto_robot(path: Path, robot: Robot, copies: dict[int, Any]) -> Floats:
    """The transform (4, 4) from the scene's world to the robot's. A copy with a free base has no place of its own."""
    if not copies:
        return np.eye(4)
    link, body = next(iter(copies.items()))
    if any(joint.type == mujoco.mjtJoint.mjJNT_FREE for joint in body.joints):
        return np.eye(4)
    model = compile_spec(path, parse_mjcf(path))[0]
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    placed = data.body(body.name) if body.name else data.body(model.joint(body.joints[0].name).bodyid[0])
    pose = link_poses(robot, np.array([joint.reference for joint in robot.joints]))[link]
    shift = pose @ inverse(transform(from_quaternion(placed.xquat), placed.xpos))
    if not np.allclose(shift[:3, 2], [0, 0, 1], atol=1e-3):
        tilt = np.degrees(np.arccos(np.clip(shift[2, 2], -1, 1)))
        cause = f"its copy of the robot is tilted by {tilt:.3g} degrees from the robot as it is mounted"
        raise InputError(path, cause, "Give the same mount in `base_rpy`, or take the robot out of the scene.")
    return shift

"""Write a whole `Robot` as USD, for sources that are MJCF or URDF."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Gf, Tf, Usd, UsdGeom, UsdPhysics, Vt

from sysid_pipeline.assets.usd.base import add_base, needs_base
from sysid_pipeline.assets.usd.bodies import write_inertial
from sysid_pipeline.assets.usd.joint_writer import write_joint
from sysid_pipeline.assets.usd.joints import EXTRAS
from sysid_pipeline.assets.usd.stage import Units, authored, put, quaternion_of, world_pose
from sysid_pipeline.assets.visuals import Visuals, hull_triangles
from sysid_pipeline.model.couplings import loop_ends
from sysid_pipeline.model.rigid_body import link_poses
from sysid_pipeline.model.robot import DEFAULT_TIMESTEP, Coupling, Joint, Robot, Shape
from sysid_pipeline.model.rotations import to_quaternion, transform, z_onto
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.storage import FORMAT, dump_json, write_text

_PRIM_TYPES = {
    "box": "Cube",
    "sphere": "Sphere",
    "ellipsoid": "Sphere",
    "capsule": "Capsule",
    "cylinder": "Cylinder",
    "mesh": "Mesh",
}


def generate_usd(robot: Robot, path: Path) -> str:
    """Physics and collision shapes, in metres and kilograms. Returns the robot's prim.

    Every stage reads this file, so it is kept small: an export adds the visual meshes.
    """
    stage = Usd.Stage.CreateInMemory()
    UsdGeom.SetStageMetersPerUnit(stage, 1.0)
    UsdPhysics.SetStageKilogramsPerUnit(stage, 1.0)
    UsdGeom.SetStageUpAxis(stage, "Z")
    stage.GetRootLayer().customLayerData = {"sysid:format": FORMAT}
    _add_scene(stage, robot)
    root = _define(stage.GetPseudoRoot(), robot.name, "Xform")
    stage.SetDefaultPrim(root)
    UsdPhysics.ArticulationRootAPI.Apply(root)
    joint_scope = _define(root, "joints", "Scope")
    joint_of = robot.joint_of_link()
    poses = link_poses(robot, np.zeros(len(robot.joints)))
    base = add_base(root) if needs_base(robot) else None
    bodies: list[Any] = []
    for index, link in enumerate(robot.links):
        bodies.append(_add_body(root, robot, index, poses[index]))
        parent = bodies[link.parent] if link.parent >= 0 else base
        if index in joint_of:
            joint = robot.joints[joint_of[index]]
            prim = _add_movable(joint_scope, joint, parent, bodies[index], link.link_to_parent)
            write_joint(
                stage,
                replace(joint, prim=str(prim.GetPath()), owner="drive"),
                robot.dynamics.of_joint(joint_of[index]),
                robot.timestep or DEFAULT_TIMESTEP,
            )
        elif link.ball is not None:
            prim = _define(joint_scope, f"{link.name}_ball", "PhysicsSphericalJoint")
            _connect(prim, parent, bodies[index], link.link_to_parent, transform(position=link.ball["pos"]))
            put(prim, "sysid:ball", "String", json.dumps(link.ball))
        elif link.parent >= 0 or not robot.floating:
            _connect(
                _define(joint_scope, f"{link.name}_fixed", "PhysicsFixedJoint"),
                parent,
                bodies[index],
                link.link_to_parent,
                np.eye(4),
            )
    write_couplings(root, robot, robot.couplings, [*bodies, base])
    write_text(path, stage.GetRootLayer().ExportToString())
    return str(root.GetPath())


def _define(parent: Any, name: str, kind: str) -> Any:
    valid = Tf.MakeValidIdentifier(name if name[:1].isalpha() else f"_{name}")
    while parent.GetChild(valid):
        valid += "_"
    prim = parent.GetStage().DefinePrim(parent.GetPath().AppendChild(valid), kind)
    if valid != name:
        put(prim, "sysid:name", "String", name)
    return prim


def _add_scene(stage: Any, robot: Robot) -> None:
    scene = _define(stage.GetPseudoRoot(), "PhysicsScene", "PhysicsScene")
    magnitude = np.linalg.norm(robot.gravity)
    put(scene, "physics:gravityDirection", "Vector3f", robot.gravity / (magnitude or 1.0))
    put(scene, "physics:gravityMagnitude", "Float", magnitude)
    if robot.timestep:
        scene.AddAppliedSchema("NewtonSceneAPI")
        put(scene, "newton:timeStepsPerSecond", "Int", max(1, round(1 / robot.timestep)), uniform=True)
        put(scene, "mjc:option:timestep", "Double", robot.timestep, uniform=True)


def _place(prim: Any, pose: Floats) -> None:
    frame = UsdGeom.Xformable(prim)
    frame.AddTranslateOp().Set(Gf.Vec3d(*pose[:3, 3].tolist()))
    frame.AddOrientOp(UsdGeom.XformOp.PrecisionDouble).Set(Gf.Quatd(*to_quaternion(pose[:3, :3]).tolist()))


def _add_body(root: Any, robot: Robot, index: int, pose: Floats) -> Any:
    link = robot.links[index]
    body = _define(root, link.name, "Xform")
    _place(body, pose)
    UsdPhysics.RigidBodyAPI.Apply(body)
    write_inertial(body, robot.dynamics.of_link(index), robot.source_dynamics.of_link(index))
    if link.gravity_compensation:
        put(body, "mjc:gravcomp", "Double", link.gravity_compensation, uniform=True)
    if link.sites:
        put(body, "sysid:sites", "DoubleArray", np.ravel(link.sites))
    for number, shape in enumerate(link.shapes):
        _add_shape(_define(body, f"collision{number}", _PRIM_TYPES[shape.kind]), shape)
    return body


def add_visuals(stage: Any, robot: Robot, visuals: Visuals) -> None:
    """Give a generated stage's links their source's looks. Those that have some hide their collision shapes."""
    for link in robot.links:
        if not (link.prim and visuals.get(link.name)):
            continue
        body = stage.GetPrimAtPath(link.prim)
        for collider in (each for each in body.GetChildren() if each.HasAPI(UsdPhysics.CollisionAPI)):
            UsdGeom.Imageable(collider).CreatePurposeAttr("guide")
        for number, part in enumerate(visuals[link.name]):
            if isinstance(part, Shape):
                _set_geometry(_define(body, f"visual{number}", _PRIM_TYPES[part.kind]), part)
                continue
            mesh = UsdGeom.Mesh(_define(body, f"visual{number}", "Mesh"))
            mesh.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(part.vertices.astype(np.float32)))
            mesh.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(part.faces.astype(np.int32).ravel()))
            mesh.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(np.full(len(part.faces), 3, np.int32)))
            mesh.CreateExtentAttr([tuple(end.tolist()) for end in (part.vertices.min(0), part.vertices.max(0))])
            mesh.CreateSubdivisionSchemeAttr("none")


def _add_shape(prim: Any, shape: Shape) -> None:
    _set_geometry(prim, shape)
    UsdPhysics.CollisionAPI.Apply(prim)
    if shape.vertices is not None:
        UsdPhysics.MeshCollisionAPI.Apply(prim).CreateApproximationAttr("convexHull")


def _set_geometry(prim: Any, shape: Shape) -> None:
    _place(prim, shape.shape_to_link)
    if shape.vertices is not None:
        faces = hull_triangles(shape.vertices).faces
        put(prim, "points", "Point3fArray", [tuple(point) for point in shape.vertices.tolist()])
        put(prim, "faceVertexIndices", "IntArray", faces.ravel())
        put(prim, "faceVertexCounts", "IntArray", [3] * len(faces))
    elif len(shape.size) == 3:
        UsdGeom.Xformable(prim).AddScaleOp().Set(Gf.Vec3f(*map(float, shape.size)))  # the unit cube and sphere span 2
    else:
        put(prim, "radius", "Double", shape.size[0])
        if len(shape.size) == 2:
            put(prim, "height", "Double", 2 * shape.size[1])


def _connect(joint: Any, parent: Any, child: Any, child_to_parent: Floats, joint_to_child: Floats) -> None:
    for side, (body, frame) in enumerate(((parent, child_to_parent @ joint_to_child), (child, joint_to_child))):
        if body is not None:
            joint.CreateRelationship(f"physics:body{side}", False).SetTargets([body.GetPath()])
        put(joint, f"physics:localPos{side}", "Point3f", frame[:3, 3])
        put(joint, f"physics:localRot{side}", "Quatf", quaternion_of(frame[:3, :3]))


def _add_movable(scope: Any, joint: Joint, parent: Any, child: Any, child_to_parent: Floats) -> Any:
    prim = _define(scope, joint.name, "PhysicsPrismaticJoint" if joint.prismatic else "PhysicsRevoluteJoint")
    along = int(np.argmax(joint.axis))
    aligned = joint.axis[along] == 1
    _connect(prim, parent, child, child_to_parent, transform(None if aligned else z_onto(joint.axis), joint.anchor))
    put(prim, "physics:axis", "Token", "XYZ"[along] if aligned else "Z")
    if np.isfinite(joint.velocity_limit):
        put(prim, "newton:velocityLimit", "Float", joint.velocity_limit / Units(1.0, 1.0, joint.prismatic).position)
    if joint.motor_compensates:
        put(prim, "mjc:actuatorgravcomp", "Bool", True, uniform=True)
    if joint.spring_stiffness:
        prim.AddAppliedSchema("MjcJointAPI")
        put(prim, "mjc:stiffness", "Double", joint.spring_stiffness, uniform=True)
        put(
            prim, "mjc:springref", "Double", joint.spring_rest / Units(1.0, 1.0, joint.prismatic).position, uniform=True
        )
    plain = Joint(joint.name, joint.link, joint.axis)
    write_extras(prim, joint, [name for name in EXTRAS if getattr(joint, name) != getattr(plain, name)])
    return prim


def write_extras(prim: Any, joint: Joint, names: Sequence[str]) -> None:
    """Keep these fields of a joint, for which USD has no attribute, beside any that it already has."""
    if names:
        extras = json.loads(authored(prim, "sysid:joint", "{}")) | {name: getattr(joint, name) for name in names}
        put(prim, "sysid:joint", "String", json.dumps(extras))


def write_couplings(root: Any, robot: Robot, new: Sequence[Coupling], bodies: Sequence[Any]) -> None:
    """Keep all the robot's couplings for this tool, and close the `new` loops by joints that other simulators read.

    `bodies` has each link's prim, and last the world's, or None.
    """
    if new:
        put(root, "sysid:couplings", "String", dump_json({"couplings": [vars(known) for known in robot.couplings]}))
    metres = UsdGeom.GetStageMetersPerUnit(root.GetStage())
    for ends, length in filter(None, (loop_ends(robot, coupling) for coupling in new)):
        joint = _define(root, "loop", "PhysicsDistanceJoint" if length else "PhysicsSphericalJoint")
        put(joint, "physics:excludeFromArticulation", "Bool", True, uniform=True)
        for side, end in enumerate(ends):
            scale = np.ones(3)
            if bodies[end.link] is not None:
                joint.CreateRelationship(f"physics:body{side}", False).SetTargets([bodies[end.link].GetPath()])
                scale = world_pose(bodies[end.link], metres)[1]
            put(joint, f"physics:localPos{side}", "Point3f", end.point / scale / metres)
        for bound in ("min", "max") if length else ():
            put(joint, f"physics:{bound}Distance", "Float", length / metres)

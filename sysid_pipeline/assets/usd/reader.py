"""A UsdPhysics articulation to `Robot`."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pxr import UsdGeom, UsdPhysics, UsdUtils

from sysid_pipeline.assets.builder import MAX_JOINTS, MAX_LINKS, RobotBuilder, check_count
from sysid_pipeline.assets.formats import ReadOptions
from sysid_pipeline.assets.usd.articulation import MOVABLE, Edge, as_tree, choose_robot
from sysid_pipeline.assets.usd.bodies import (
    GRAVITY_OFF,
    parts_of,
    read_inertial,
    read_shapes,
    read_sites,
    stored_inertial,
    unread_shapes,
)
from sysid_pipeline.assets.usd.joints import name_of, read_joint
from sysid_pipeline.assets.usd.stage import (
    Units,
    authored,
    note_read,
    noting_reads,
    open_layer,
    open_stage,
    prims,
    rotation_of,
    schemas,
    target,
    world_pose,
)
from sysid_pipeline.assets.usd.unread import name_unread
from sysid_pipeline.model.couplings import Attachment, joining_coupling, rod_coupling
from sysid_pipeline.model.rigid_body import mass_matrix
from sysid_pipeline.model.robot import DEFAULT_TIMESTEP, Coupling, Joint, Link, Robot
from sysid_pipeline.model.rotations import inverse, transform
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import parse_json

_AXES = ("transX", "transY", "transZ", "rotX", "rotY", "rotZ")
_NEWTON_RATE = 1000  # steps a second, the default of Newton's schema
_HINGE_SPAN = 0.05  # m; any length gives the same hinge
_GEARS = ("PhysxPhysicsGearJoint", "PhysxPhysicsRackAndPinionJoint")


def files(path: Path) -> list[Path]:
    """Every layer that the stage depends on."""
    layers, _, _ = UsdUtils.ComputeAllDependencies(open_layer(path).identifier)
    return [Path(layer.realPath) for layer in layers]


def read(path: Path, options: ReadOptions) -> Robot:
    """The chosen articulation, in SI."""
    with noting_reads() as asked:
        return _read(path, options, asked)


def _read(path: Path, options: ReadOptions, asked: set[tuple[Any, str]]) -> Robot:
    stage, missing = open_stage(path, options.selection)
    builder = RobotBuilder(path)
    for name in missing:
        builder.remark("missing_layers", name)
    if not UsdGeom.StageHasAuthoredMetersPerUnit(stage):
        builder.remark("unstated_units", path.name)
    chosen = options.selection.prim or stage.GetRootLayer().customLayerData.get("sysid:prim")
    root, mechanisms = choose_robot(stage, path, chosen)
    gravity, timestep = _scene(stage)
    reader = _Reader(stage, builder, options, timestep or DEFAULT_TIMESTEP)
    floating = False
    for mechanism in mechanisms:
        check_count(path, "joints", sum(edge.joint.GetTypeName() in MOVABLE for edge in mechanism), MAX_JOINTS)
        check_count(path, "links", len(mechanism), MAX_LINKS)
        tree, loops = as_tree(mechanism, root)
        floating |= tree[0].joint is None
        for edge in tree:
            reader.add(edge)
        builder.couplings += [coupling for edge in loops for coupling in reader.loop(edge)]
    builder.couplings += reader.tendons()
    if stored := authored(root, "sysid:couplings"):
        entries = parse_json(stored, path)["couplings"]
        builder.couplings = [
            Coupling(each["description"], tuple(each["joints"]), tuple(each["elements"])) for each in entries
        ]
    name = name_of(
        stage.GetPrimAtPath(root.GetPath().GetPrefixes()[0]) if root.HasAPI(UsdPhysics.RigidBodyAPI) else root
    )
    name_unread(reader.own_prims(root), asked, builder)
    robot = builder.finish(name, gravity=gravity, timestep=timestep, floating=floating, prim=str(root.GetPath()))
    return _with_damping_ratios(_with_force_drives(robot, reader.acceleration_drives), reader.damping_ratios)


def _is_locked(joint: Any, axis: str) -> bool:
    return bool(authored(joint, f"limit:{axis}:physics:low", -1) > authored(joint, f"limit:{axis}:physics:high", 1))


def _scene_prim(stage: Any) -> Any:
    return next((prim for prim in prims(stage) if prim.IsA(UsdPhysics.Scene)), None)


def _scene(stage: Any) -> tuple[Floats, float | None]:
    """Gravity, and the time step if the stage states one."""
    down = -np.eye(3)["XYZ".index(UsdGeom.GetStageUpAxis(stage))]
    if (scene := _scene_prim(stage)) is None:
        return 9.81 * down, None
    direction = np.array(authored(scene, "physics:gravityDirection", (0, 0, 0)), dtype=float)
    magnitude = authored(scene, "physics:gravityMagnitude", -1.0)
    magnitude = 9.81 if magnitude < 0 else float(f"{magnitude * Units.of(stage).metres:.7g}")
    magnitude *= authored(scene, "newton:gravityEnabled", True) * authored(scene, "mjc:flag:gravity", True)
    rate = authored(scene, "newton:timeStepsPerSecond") or authored(scene, "physxScene:timeStepsPerSecond")
    rate = rate or _NEWTON_RATE * any(re.fullmatch(r"Newton\w*SceneAPI", name) for name in schemas(scene))
    timestep = authored(scene, "mjc:option:timestep") or (1 / rate if rate else None)
    return magnitude * (direction / np.linalg.norm(direction) if direction.any() else down), timestep


def _with_force_drives(robot: Robot, joints: list[int]) -> Robot:
    """An acceleration drive's gains are per unit of the inertia that its joint feels."""
    if not joints:
        return robot
    scale = np.ones(len(robot.joints))
    scale[joints] = 1 / np.diag(np.linalg.pinv(mass_matrix(robot, robot.dynamics, 0 * scale)))[joints]
    dynamics = replace(
        robot.dynamics, stiffness=robot.dynamics.stiffness * scale, damping=robot.dynamics.damping * scale
    )
    return replace(robot, dynamics=dynamics)


def _with_damping_ratios(robot: Robot, ratios: dict[int, float]) -> Robot:
    """As MuJoCo does, from the inertia that each joint has at the zero pose."""
    if not ratios:
        return robot
    inertia = np.diag(mass_matrix(robot, robot.source_dynamics, np.zeros(len(robot.joints))))
    damping = robot.dynamics.damping.copy()
    for joint, ratio in ratios.items():
        damping[joint] += 2 * ratio * np.sqrt(robot.dynamics.stiffness[joint] * inertia[joint])
    return replace(robot, dynamics=replace(robot.dynamics, damping=damping))


class _Reader:
    def __init__(self, stage: Any, builder: RobotBuilder, options: ReadOptions, timestep: float) -> None:
        self.stage = stage
        self.builder = builder
        self.options = options
        self.timestep = timestep
        self.metres = Units.of(stage).metres
        self.link_of: dict[Any, int] = {None: -1}
        self.acceleration_drives: list[int] = []
        self.actuators: dict[Any, list[Any]] = {}
        self.damping_ratios: dict[int, float] = {}
        self.welds: list[Any] = []  # and ball joints
        self.scene = _scene_prim(stage)
        self.degrees = not self.scene or authored(self.scene, "mjc:compiler:angle", "degree") == "degree"
        disabled = list(authored(self.scene, "mjc:option:actuatorgroupdisable", [])) if self.scene else []
        for prim in prims(stage):
            if (
                prim.GetTypeName() in ("MjcActuator", "NewtonActuator")
                and authored(prim, "mjc:group", 0) not in disabled
            ):
                self.actuators.setdefault(target(prim, "mjc:target") or target(prim, "newton:targets"), []).append(prim)

    def own_prims(self, root: Any) -> list[Any]:
        """The scene, the robot's root, its bodies with their parts, its joints, and whatever acts on those."""
        parts = [part for body in self.link_of if body for part in parts_of(body)]
        joints = [self.stage.GetPrimAtPath(joint.prim) for joint in self.builder.joints]
        own = {prim.GetPath() for prim in (*parts, *joints)}
        # Only a plain tree's joints are read in full. Any other mechanism is simulated as a coupling or refused.
        acting = [
            prim
            for prim in prims(self.stage)
            if not any(prim.GetName() in each.description for each in self.builder.couplings)
            and not prim.IsA(UsdPhysics.Joint)
            and any(path in own for each in prim.GetAuthoredRelationships() for path in each.GetTargets())
        ]
        return list(dict.fromkeys(filter(None, [self.scene, root, *parts, *joints, *self.welds, *acting])))

    def _joint_frame(self, joint: Any, side: int, body: Any) -> Floats:
        """The joint's frame on one side, in the frame of that side's body or of the world."""
        holder = target(joint, f"physics:body{side}")
        pose, scale = world_pose(holder, self.metres) if holder else (np.eye(4), np.ones(3))
        position = np.array(authored(joint, f"physics:localPos{side}", (0, 0, 0)), dtype=float) * scale * self.metres
        local = transform(rotation_of(authored(joint, f"physics:localRot{side}")), position)
        if holder == body:
            return local
        return (inverse(world_pose(body, self.metres)[0]) if body else np.eye(4)) @ pose @ local

    def add(self, edge: Edge) -> None:
        body, joint = edge.child, edge.joint
        # A plain joint to the world only marks the base, which is fixed in place whatever that joint allows.
        marks_base = edge.parent is None and (joint is None or joint.GetTypeName() == "PhysicsJoint")
        kind = "PhysicsFixedJoint" if marks_base else self._kind(joint)
        if edge.parent is None and kind == "PhysicsFixedJoint":
            pose = in_child = world_pose(body, self.metres)[0]
        else:
            in_child = self._joint_frame(joint, int(not edge.flipped), body)
            pose = self._joint_frame(joint, int(edge.flipped), edge.parent) @ inverse(in_child)
        if edge.parent is None and kind == "PhysicsFixedJoint":  # the base is fixed where it stands, by any means
            note_read(body, "physics:kinematicEnabled")
            for mount in filter(None, [joint]):
                note_read(mount, *mount.GetPropertyNames())
        elif kind not in MOVABLE:
            self.welds.append(joint)
        name = self._unique(body, [link.name for link in self.builder.links])
        ball = None
        if kind == "PhysicsSphericalJoint":
            ball = json.loads(authored(joint, "sysid:ball", "{}")) | {"pos": in_child[:3, 3].tolist()}
        link = Link(
            name,
            self.link_of[edge.parent],
            pose,
            str(body.GetPath()),
            max(float(authored(body, name, 0.0)) for name in GRAVITY_OFF),
            tuple(shape for _, shape in read_shapes(body)) if self.options.shapes else (),
            ball,
            read_sites(body) if self.options.shapes else (),
            unread_shapes(body) if self.options.shapes else (),
        )
        inertial = read_inertial(body, name, kind in MOVABLE, self.options.identified, self.builder)
        self.link_of[body] = self.builder.add_link(link, inertial, stored_inertial(body, "sysid:sourceInertial"))
        if kind in MOVABLE:
            self._add_joint(edge, in_child)

    def _kind(self, joint: Any) -> str:
        kind = joint.GetTypeName()
        locked = kind == "PhysicsJoint" and all(_is_locked(joint, axis) for axis in _AXES)
        if not locked and kind not in (*MOVABLE, "PhysicsFixedJoint", "PhysicsSphericalJoint"):
            cause = f"joint {joint.GetPath()} is a {kind}, which no engine here simulates"
            raise InputError(self.builder.path, cause, "Model it with revolute, prismatic and fixed joints.")
        return "PhysicsFixedJoint" if locked else kind

    @staticmethod
    def _unique(prim: Any, taken: list[str]) -> str:
        name = name_of(prim)
        while name in taken and prim.GetParent():
            prim = prim.GetParent()
            name = f"{prim.GetName()}_{name}"
        return name

    def _add_joint(self, edge: Edge, in_child: Floats) -> None:
        prim = edge.joint
        joint = Joint(
            self._unique(prim, [joint.name for joint in self.builder.joints]),
            self.link_of[edge.child],
            in_child[:3, "XYZ".index(authored(prim, "physics:axis", "X"))] * (-1 if edge.flipped else 1),
            in_child[:3, 3],
            prim.GetTypeName() == "PhysicsPrismaticJoint",
            str(prim.GetPath()),
        )
        joint, values = read_joint(
            prim,
            joint,
            self.actuators.get(prim, []),
            self.timestep,
            self.options.identified,
            self.builder,
            self.degrees,
        )
        if ratio := values.pop("damping_ratio", 0.0):
            self.damping_ratios[len(self.builder.joints)] = ratio
        drive_type = authored(prim, f"drive:{Units.of(self.stage, joint.prismatic).axis}:physics:type")
        if joint.owner == "drive" and drive_type == "acceleration" and (values["stiffness"] or values["damping"]):
            self.builder.remark("acceleration_drive", joint.name)
            self.acceleration_drives.append(len(self.builder.joints))
        self.builder.add_joint(joint, **values)

    def loop(self, edge: Edge) -> list[Coupling]:
        """The constraints by which a joint closes a loop. One with no elements is refused if it would act."""
        prim, links, joints = edge.joint, self.builder.links, self.builder.joints
        description, kind = f"the loop that joint {prim.GetPath()} closes", prim.GetTypeName()
        bodies = [edge.parent, edge.child]
        frames = [self._joint_frame(prim, side, body) for side, body in enumerate(bodies)]

        def ends(along: Floats | float = 0.0, *, with_axes: bool = False) -> list[Attachment]:
            places = [frame[:3, 3] + frame[:3, :3] @ (np.zeros(3) + along) for frame in frames]
            return [
                Attachment(self.link_of.get(body, -1), place, frame[:3, :3] if with_axes else None)
                for body, frame, place in zip(bodies, frames, places)
            ]

        locked = [_is_locked(prim, axis) for axis in _AXES] if kind == "PhysicsJoint" else []
        shortest, longest = (authored(prim, f"physics:{end}Distance", -1.0) * self.metres for end in ("min", "max"))
        is_driven = any(
            authored(prim, f"drive:{axis}:physics:{gain}")
            for axis in ("angular", *_AXES)
            for gain in ("stiffness", "damping")
        )
        point = joining_coupling(description, links, joints, ends())
        if is_driven or prim in self.actuators:
            return [replace(point, description=f"{description}, which has a drive", elements=())]
        if kind == "PhysicsSphericalJoint" or locked == [True] * 3 + [False] * 3:
            return [point]
        if kind == "PhysicsRevoluteJoint":  # two points of its axis
            along = _HINGE_SPAN * np.eye(3)["XYZ".index(authored(prim, "physics:axis", "X"))]
            return [point, joining_coupling(f"the axis of {description}", links, joints, ends(along))]
        if kind == "PhysicsFixedJoint" or locked == [True] * 6:
            return [joining_coupling(description, links, joints, ends(with_axes=True))]
        if kind == "PhysicsDistanceJoint" and shortest > 0 and np.isclose(shortest, longest, rtol=1e-3):
            return [rod_coupling(description, links, joints, ends(), (shortest + longest) / 2)]
        return [replace(point, elements=())]

    def tendons(self) -> list[Coupling]:
        """Tendons and MuJoCo equalities in a user's USD, which are refused if they would act."""
        names = {joint.prim: joint.name for joint in self.builder.joints}
        found = []
        for prim in prims(self.stage):
            marks = [prim.GetTypeName(), *schemas(prim)]
            read_as_mimic = target(prim, "newton:mimicJoint") is not None
            if (
                any(mark.startswith(("MjcTendon", "PhysxTendon", "MjcEqualityJoint", *_GEARS)) for mark in marks)
                and not read_as_mimic
            ):
                paths = [prim.GetPath(), *(path for each in prim.GetRelationships() for path in each.GetTargets())]
                joints = tuple(names[str(path)] for path in paths if str(path) in names)
                found.append(
                    Coupling(f"the tendon, gear or equality on {prim.GetPath()}", joints or tuple(names.values()))
                )
        return found

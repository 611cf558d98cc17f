"""MJCF to `Robot`, from the model that MuJoCo compiles."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from sysid_pipeline.assets.builder import MASSLESS, RobotBuilder
from sysid_pipeline.assets.formats import ReadOptions
from sysid_pipeline.assets.mjcf.actuators import UNLIMITED, as_drive
from sysid_pipeline.assets.mjcf.compile import compile_spec, included_files, mesh_files, parse_mjcf
from sysid_pipeline.assets.mjcf.couplings import couplings
from sysid_pipeline.assets.mjcf.drives import Drive, driven_joint, gear_of, is_disabled, read_drives
from sysid_pipeline.assets.mjcf.motors import with_tendon_motors
from sysid_pipeline.assets.mjcf.names import BALL, FREE, SLIDE, body_name, joint_name, joints_of
from sysid_pipeline.model.rigid_body import joint_motion
from sysid_pipeline.model.robot import DEFAULT_SOFTNESS, Coupling, Joint, Link, Robot, Shape
from sysid_pipeline.model.rotations import from_quaternion, transform
from sysid_pipeline.model.shapes import hull
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.storage import plain

_SIZE_COUNT: dict[Any, int] = {"sphere": 1, "capsule": 2, "cylinder": 2, "ellipsoid": 3, "box": 3}


def files(path: Path) -> list[Path]:
    """Every file that the model depends on."""
    return [*included_files(path), *mesh_files(path)]


def read(path: Path, options: ReadOptions) -> Robot:
    """The robot as MuJoCo compiles it, in SI."""
    return read_spec(parse_mjcf(path), path, options)


def read_spec(spec: Any, path: Path, options: ReadOptions) -> Robot:
    """The same for an `MjSpec`, which may be changed. `path` names it in messages, and leads to its meshes."""
    model, lost_shapes = compile_spec(path, spec)
    builder = RobotBuilder(path)
    actuators, builder.couplings = read_drives(model)
    _refuse_odd_joints(model, builder)
    for joint, drive in actuators.items():
        for part in (part for actuator in drive.actuators for part in actuator.left_out):
            builder.remark("unsimulated_attributes", f"the {part} of the motor on {joint_name(model, joint)}")
    link_of_body = {0: -1}
    for body in range(1, model.nbody):
        link_of_body[body] = _add_body(
            model, body, link_of_body[model.body_parentid[body]], builder, actuators, options
        )
    for body, names in lost_shapes.items():
        link = link_of_body[body]
        builder.links[link] = replace(builder.links[link], unread_shapes=tuple(names))
    builder.couplings += couplings(model)
    robot = builder.finish(
        model.names[: model.names.index(b"\0")].decode() or path.stem,
        gravity=model.opt.gravity * (not is_disabled(model, "GRAVITY")),
        timestep=float(model.opt.timestep),
        floating=bool((model.jnt_type == FREE).any()),
    )
    return with_tendon_motors(model, robot)


def _add_body(
    model: Any,
    body: int,
    parent: int,
    builder: RobotBuilder,
    actuators: dict[int, Drive],
    options: ReadOptions,
) -> int:
    """A body with several joints becomes a chain of massless links that ends in the body."""
    pose = transform(from_quaternion(model.body_quat[body]), model.body_pos[body])
    joints: list[int | None] = [joint for joint in joints_of(model, body) if model.jnt_type[joint] != FREE]
    for index in joints or [None]:
        joint, ball = None, None
        if index is not None and model.jnt_type[index] == BALL:
            ball = _ball(model, index)
        elif index is not None:
            joint, values = _joint(model, index, len(builder.links), actuators.get(index, Drive()))
            pose = pose @ joint_motion(joint, -joint.reference)
        if index is not None and index != joints[-1]:
            parent = builder.add_link(Link(f"{joint_name(model, index)}_frame", parent, pose, ball=ball), MASSLESS)
        else:
            axes = from_quaternion(model.body_iquat[body])
            inertial = (
                float(model.body_mass[body]),
                model.body_ipos[body].copy(),
                axes @ np.diag(model.body_inertia[body]) @ axes.T,
            )
            shapes = _shapes(model, body) if options.shapes else ()
            sites = tuple(model.site_pos[model.site_bodyid == body].copy()) if options.shapes else ()
            link = Link(body_name(model, body), parent, pose, "", float(model.body_gravcomp[body]), shapes, ball, sites)
            parent = builder.add_link(link, inertial)
        if joint is not None:
            builder.add_joint(joint, **values)
        pose = np.eye(4)
    return parent


def _ball(model: Any, index: int) -> Json:
    dof = model.jnt_dofadr[index]
    attributes = {name: getattr(model, f"dof_{name}")[dof] for name in ("damping", "armature", "frictionloss")}
    attributes |= {"pos": model.jnt_pos[index], "stiffness": model.jnt_stiffness[index]}
    return plain(attributes | ({"range": model.jnt_range[index]} if model.jnt_limited[index] else {}))


def _joint(model: Any, index: int, link: int, drive: Drive) -> tuple[Joint, dict[str, float]]:
    dof, address = model.jnt_dofadr[index], model.jnt_qposadr[index]
    efforts = tuple(model.jnt_actfrcrange[index]) if model.jnt_actfrclimited[index] and not drive.tendon else UNLIMITED
    values, target_range = as_drive(drive.actuators, efforts)
    softness = {
        "solreflimit": model.jnt_solref[index],
        "solimplimit": model.jnt_solimp[index],
        "solreffriction": model.dof_solref[dof],
        "solimpfriction": model.dof_solimp[dof],
        "margin": model.jnt_margin[index],
    }
    joint = Joint(
        joint_name(model, index),
        link,
        model.jnt_axis[index].copy(),
        model.jnt_pos[index].copy(),
        prismatic=bool(model.jnt_type[index] == SLIDE),
        reference=float(model.qpos0[address]),
        spring_stiffness=0.0 if is_disabled(model, "SPRING") else float(model.jnt_stiffness[index]),
        spring_rest=float(model.qpos_spring[address]),
        target_range=UNLIMITED if is_disabled(model, "CLAMPCTRL") else target_range,
        motor_compensates=bool(model.jnt_actgravcomp[index]),
        integral_limit=values.pop("integral_limit", np.inf),
        tendon=drive.tendon,
        softness={
            name: plain(value) for name, value in softness.items() if not np.allclose(value, DEFAULT_SOFTNESS[name])
        },
    )
    own = [each for each in range(len(model.actuator_trnid)) if driven_joint(model, each) == index]
    reflected = {
        name: sum(getattr(model, f"actuator_{name}")[each] * gear_of(model, each) ** 2 for each in own)
        for name in ("armature", "damping")
    }
    unconstrained = is_disabled(model, "CONSTRAINT")
    friction = 0.0 if unconstrained or is_disabled(model, "FRICTIONLOSS") else model.dof_frictionloss[dof]
    values["friction"] = values.get("friction", 0.0) + friction
    values["viscous"] = 0.0 if is_disabled(model, "DAMPER") else model.dof_damping[dof] + reflected["damping"]
    values["armature"] = model.dof_armature[dof] + reflected["armature"]
    if model.jnt_limited[index] and not (unconstrained or is_disabled(model, "LIMIT")):
        values["lower"], values["upper"] = model.jnt_range[index]
    return joint, values


def _refuse_odd_joints(model: Any, builder: RobotBuilder) -> None:
    for joint in np.flatnonzero((model.jnt_type != FREE) & (model.jnt_type != BALL)).tolist():
        name = joint_name(model, joint)
        if model.jnt_stiffnesspoly[joint].any() or model.dof_dampingpoly[model.jnt_dofadr[joint]].any():
            builder.couplings.append(Coupling(f"the polynomial spring or damper of '{name}'", (name,)))


def geom_pose(model: Any, geom: int) -> Floats:
    """(4, 4) in its body's frame."""
    return transform(from_quaternion(model.geom_quat[geom]), model.geom_pos[geom])


def primitive(model: Any, geom: int) -> Shape | None:
    """A geom that its size alone describes."""
    kind: Any = mujoco.mjtGeom(model.geom_type[geom]).name.removeprefix("mjGEOM_").lower()
    if kind not in _SIZE_COUNT:
        return None
    return Shape(kind, tuple(model.geom_size[geom, : _SIZE_COUNT[kind]].tolist()), geom_pose(model, geom))


def _shapes(model: Any, body: int) -> tuple[Shape, ...]:
    shapes = []
    solid = (model.geom_bodyid == body) & ((model.geom_contype | model.geom_conaffinity) != 0)
    for geom in np.flatnonzero(solid).tolist():
        if shape := primitive(model, geom):
            shapes.append(shape)
        elif model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_MESH:
            first = model.mesh_vertadr[model.geom_dataid[geom]]
            count = model.mesh_vertnum[model.geom_dataid[geom]]
            if (vertices := hull(model.mesh_vert[first : first + count])) is not None:
                shapes.append(Shape("mesh", (), geom_pose(model, geom), vertices))
    return tuple(shapes)

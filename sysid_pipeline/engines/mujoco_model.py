"""An experiment as a MuJoCo model, and a copy of that for each candidate."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any
from xml.etree import ElementTree

import mujoco
import numpy as np

from sysid_pipeline.actuator.effect import UNLIMITED
from sysid_pipeline.engines.actuators import friction_solver
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.inertia import principal
from sysid_pipeline.model.mjcf import (
    LEAST_INERTIA,
    LEAST_MASS,
    add,
    add_shape,
    build_mjcf,
    drive_target,
    motor_element,
    motor_tendon,
)
from sysid_pipeline.model.rotations import to_quaternion
from sysid_pipeline.model.scene import SURFACE, gravity_on, scene_value, surface_pose
from sysid_pipeline.support.arrays import Floats, Ints
from sysid_pipeline.support.errors import InputError, first_line

_SURFACE = "sysid_surface"


def model_xml(experiment: Experiment) -> str:
    """With an affine actuator for each simulated joint's drive, and the surface if anything can touch it."""
    robot, simulated = experiment.robot, experiment.joints.simulated
    held = {index: float(position) for index, position in enumerate(experiment.joints.held) if index not in simulated}
    root, bodies = build_mjcf(robot, robot.dynamics, experiment.timestep, held, experiment.transmission.couplings)
    for index, (body, share) in enumerate(zip(bodies, experiment.actuation.gravity_compensation)):
        body.set("simple", "false")  # so that a candidate may move the centre of mass
        mass, com, _ = robot.source_dynamics.of_link(index)
        if share * mass:
            # MuJoCo compensates a body's present mass. A speck that stands in for the source's keeps it frozen.
            _add_speck(body, com, gravcomp=share * mass / LEAST_MASS)
    actuators = add(root, "actuator")
    for joint in (robot.joints[index] for index in simulated):
        bodies[joint.link].findall("joint")[0].set("range", "-1 1")
        motor_element(root, bodies, joint).set("frictionloss", "1")
        add(actuators, "general", biastype="affine", **drive_target(root, joint))
    if experiment.touching and not robot.scenery:
        add(
            add(root, "worldbody"),
            "geom",
            name=_SURFACE,
            type="plane",
            size=(0, 0, 1),
            priority="1",
            contype="0",
        )
    for number, each in enumerate(experiment.touching):
        if robot.scenery:
            shift = each.movable * scene_value(robot.dynamics, "tip")[each.link]
            add_shape(root, bodies[each.link], each.shape, pos=each.shape.shape_to_link[:3, 3] + shift, conaffinity="0")
            continue
        if each.movable:
            speck = _add_speck(bodies[each.link], each.shape.shape_to_link[:3, 3], name=f"sysid_toucher{number}")
            add_shape(root, speck, each.shape, pos=(0, 0, 0), conaffinity="0")
        else:
            add_shape(root, bodies[each.link], each.shape, conaffinity="0")
    return ElementTree.tostring(root, encoding="unicode")


def _add_speck(body: ElementTree.Element, position: Floats, **attributes: Any) -> ElementTree.Element:
    speck = add(body, "body", pos=position, **attributes)
    add(speck, "inertial", pos=(0, 0, 0), mass=LEAST_MASS, diaginertia=[LEAST_INERTIA] * 3)
    return speck


def compile_model(experiment: Experiment) -> Any:
    """The `MjModel` of `model_xml`."""
    try:
        spec = mujoco.MjSpec.from_string(model_xml(experiment))
        if experiment.robot.scenery:
            scenery = experiment.robot.scenery.copy()
            spec.option.cone, spec.option.impratio = scenery.option.cone, scenery.option.impratio
            scenery.option = spec.option  # the step and gravity are the robot's
            spec.attach(scenery, prefix="scene/", frame=spec.worldbody.add_frame())
        model = spec.compile()
    except ValueError as error:
        raise InputError(
            f"robot '{experiment.robot.name}'", f"MuJoCo cannot simulate it ({first_line(error)})", "Correct the model."
        ) from None
    # The surface moves between candidates, which the compiled bounding volumes would not follow.
    model.opt.disableflags |= int(
        mujoco.mjtDisableBit.mjDSBL_MIDPHASE
        if experiment.touching or experiment.robot.scenery
        else mujoco.mjtDisableBit.mjDSBL_CONTACT
    )
    model.opt.tolerance = 1e-14  # differences between candidates must not drown in the solver's error
    return model


def motor_rows(experiment: Experiment, model: Any) -> Ints:
    """(n,) where each motor's terms are: among the tendons if it is geared, else among the degrees of freedom."""
    geared = experiment.transmission.motors.geared
    return np.array(
        [
            model.tendon(motor_tendon(name)).id if on_tendon else model.joint(name).dofadr[0]
            for name, on_tendon in zip(experiment.joint_names, geared)
        ]
    )


def motor_inverse_weights(experiment: Experiment, models: Sequence[Any]) -> Floats:
    """(B, n) by which MuJoCo sizes each motor's friction."""
    rows = motor_rows(experiment, models[0]) + models[0].nv * experiment.transmission.motors.geared
    return np.array([np.append(model.dof_invweight0, model.tendon_invweight0)[rows] for model in models])


def _motor_fields(experiment: Experiment, template: Any, candidates: Dynamics) -> Iterator[tuple[str, Any, Floats]]:
    rows, geared = motor_rows(experiment, template), experiment.transmission.motors.geared
    values = candidates.armature[:, experiment.joints.simulated], *friction_solver(experiment, candidates)
    for names, chosen in (
        (("dof_armature", "dof_solref", "dof_solimp"), ~geared),
        (("tendon_armature", "tendon_solref_fri", "tendon_solimp_fri"), geared),
    ):
        for name, batch in zip(names, values) if chosen.any() else ():
            yield name, rows[chosen], batch[:, chosen]


def candidate_models(experiment: Experiment, template: Any, candidates: Dynamics) -> list[Any]:
    """A copy of the compiled model for each candidate."""
    robot, simulated = experiment.robot, experiment.joints.simulated
    joints = np.array([template.joint(name).id for name in experiment.joint_names])
    bodies = [template.body("world_link" if name == "world" else name).id for name in robot.link_names]
    moments, axes = principal(candidates.inertia)
    on_surface = experiment.touching and not robot.scenery
    fields = [
        *_motor_fields(experiment, template, candidates),
        (
            "jnt_range",
            joints,
            np.clip(np.stack([candidates.lower, candidates.upper], axis=-1)[:, simulated], -UNLIMITED, UNLIMITED),
        ),
        ("body_mass", bodies, np.maximum(candidates.mass, LEAST_MASS)),
        ("body_ipos", bodies, candidates.com),
        ("body_inertia", bodies, np.maximum(moments, LEAST_INERTIA)),
        ("body_iquat", bodies, axes),
        *(_contact_fields(experiment, template, candidates) if on_surface else ()),
    ]
    creep = scene_value(candidates, "surface")[:, 0, SURFACE.index("creep")]
    models, scratch = [], mujoco.MjData(template)
    for index, gravity in enumerate(gravity_on(robot.gravity, candidates)):
        models.append(model := copy.copy(template))
        for name, rows, values in fields:
            getattr(model, name)[rows] = values[index]
        model.opt.gravity = gravity
        if on_surface:
            model.opt.cone, model.opt.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 1 / creep[index]
        mujoco.mj_setConst(model, scratch)
    return models


def _contact_fields(experiment: Experiment, template: Any, candidates: Dynamics) -> Iterator[tuple[str, Any, Floats]]:
    plane = template.geom(_SURFACE).id
    point, axes = surface_pose(experiment.robot.gravity, candidates)
    values = scene_value(candidates, "surface")[:, 0]
    yield "geom_pos", plane, point
    yield "geom_quat", plane, np.array([to_quaternion(each) for each in axes])
    yield "geom_sameframe", slice(None), np.zeros(len(candidates))  # no shape follows a centre of mass
    yield "geom_friction", plane, values[:, [3, 6, 7]]
    yield "geom_condim", plane, np.where(values[:, 6:].any(axis=1), 6, 3)
    yield "geom_solref", (plane, 0), values[:, 4]
    for number, each in enumerate(experiment.touching):
        if each.movable:
            shift = scene_value(candidates, "tip")[:, each.link]
            yield "body_pos", template.body(f"sysid_toucher{number}").id, each.shape.shape_to_link[:3, 3] + shift

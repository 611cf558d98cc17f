"""The identified robot, for mjlab 1.6.

    EntityCfg(spec_fn=spec, articulation=EntityArticulationInfoCfg(actuators=ACTUATORS))
    SimulationCfg(mujoco=MUJOCO)
    cfg.events = events() | cfg.events  # each environment gets one whole robot, drawn from the fit's uncertainty

`spec` loads the model that an archive holds. Your own MJCF of the robot also serves: the actuator replaces its
actuators, and sets its joints' friction, damping and armature at every step. So to randomise those further, change
`actuator.robots.values`, and not the model.
"""

import gc
import re
import warnings
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import torch
from mjlab.actuator import Actuator, ActuatorCfg
from mjlab.managers.event_manager import EventTermCfg, RecomputeLevel
from mjlab.sim import MujocoCfg, Simulation

from .numbers import DRAWS, DRIVEN, FEET, GROUND, INERTIALS, JOINTS, MODEL, PHYSICS_DT, VALUES
from .robots import Robots, is_needed

_OF_EACH_ENVIRONMENT = (
    *("dof_frictionloss", "dof_damping", "dof_armature", "dof_solref", "dof_solimp", "jnt_range", "geom_friction"),
    *("body_mass", "body_ipos", "body_inertia", "body_iquat"),
    *("body_subtreemass", "body_invweight0", "dof_invweight0", "tendon_length0", "tendon_invweight0", "actuator_acc0"),
)


def _local(name: str) -> str:
    """For mjlab, whatever comes before a slash is the name of an entity."""
    return name.rpartition("/")[2]


def _simulation_of(model: Any) -> Any:
    """Only it can give each environment its own values and rebuild the GPU's graph, and actuators are not handed it."""
    return next(found for found in gc.get_objects() if issubclass(type(found), Simulation) and found.model is model)


class FittedActuator(Actuator):
    """The delay, the drive and every fitted effect of all the joints."""

    def edit_spec(self, spec: Any, target_names: list[str]) -> None:
        """Each driven joint gets a plain motor."""
        for name in target_names:
            self._mjs_actuators.append(spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT))
            motor = self._mjs_actuators[-1]  # it has the defaults of the model's own actuators
            motor.set_to_motor()
            motor.gear[0], motor.ctrllimited, motor.forcelimited = 1.0, False, False

    def initialize(self, mj_model: Any, model: Any, data: Any, device: str) -> None:
        """Every environment starts with the fitted robot."""
        super().initialize(mj_model, model, data, device)
        self.simulation, self.robots = _simulation_of(model), Robots(data.nworld, mj_model.opt.timestep, device)
        self.simulation.expand_model_fields(_OF_EACH_ENVIRONMENT)
        entity, indexing = self.entity, self.entity.indexing
        self.joints = torch.tensor([entity.joint_names.index(name) for name in JOINTS], device=device)
        self.driven = torch.tensor([JOINTS.index(name) for name in self.target_names], device=device)
        joint_ids = indexing.joint_ids[self.joints].tolist()
        self.dofs, self.places = (
            torch.tensor(addresses[joint_ids], dtype=torch.long, device=device)
            for addresses in (mj_model.jnt_dofadr, mj_model.jnt_qposadr)
        )
        self.bodies = dict(zip(entity.body_names, indexing.body_ids.tolist()))
        missing = [link for link in INERTIALS if link not in self.bodies]
        if missing:
            warnings.warn(f"The model lacks the bodies {missing}, so their inertials are not set.", stacklevel=1)
        self.outside = self.robots.zero if is_needed("outside") else None
        # mjlab copies a policy's gains into its ONNX file from here. This model is never stepped.
        for control, joint in zip(self.global_ctrl_ids.tolist(), self.driven.tolist()):
            mj_model.actuator_gainprm[control, 0] = VALUES["stiffness"][joint]
            mj_model.actuator_biasprm[control, 2] = -VALUES["damping"][joint]
        self.write_model()

    def write_model(self) -> None:
        """Put each environment's inertials, limits and friction solver into the simulation."""
        model, values = self.simulation.model, self.robots.values
        for link, rows in self.robots.inertials.items():
            if link in self.bodies:
                for field, numbers in zip(("mass", "ipos", "inertia", "iquat"), rows.split([1, 3, 3, 4], dim=1)):
                    getattr(model, f"body_{field}")[:, self.bodies[link]] = numbers.squeeze(1)
        for field in ("armature", "solref", "solimp"):
            getattr(model, f"dof_{field}")[:, self.dofs] = values[field]
        if "range" in values:
            model.jnt_range[:, self.entity.indexing.joint_ids[self.joints]] = values["range"]
        self.simulation.recompute_constants(RecomputeLevel.set_const)

    def _state(self) -> tuple[Any, Any]:
        return self.simulation.data.qpos[:, self.places], self.simulation.data.qvel[:, self.dofs]

    def read(self) -> Any:
        """(E, n) what the encoders show, rad, in the order of JOINTS."""
        return self.robots.read(self._state())

    def compute(self, cmd: Any) -> Any:
        """The motors' efforts. It also sets the joints' friction, damping and armature for this step."""
        model, sent, state = self.simulation.model, self.entity.data, self._state()
        commands = [sent.joint_pos_target, sent.joint_vel_target, sent.joint_effort_target]
        commands = [command[:, self.joints] for command in commands]
        for command, given in zip(commands, (cmd.position_target, cmd.velocity_target, cmd.effort_target)):
            command[:, self.driven] = given  # after any further delay that the config asks for
        signals = self.robots.compute(commands, state, self.outside)
        model.dof_frictionloss[:, self.dofs], model.dof_armature[:, self.dofs] = signals["budget"], signals["inertia"]
        # The drive's damping is given to the joint, where MuJoCo integrates it implicitly, and taken out of the force.
        model.dof_damping[:, self.dofs] = signals["drag"] + signals["drive_damping"]
        undriven = signals["applied"].index_fill(1, self.driven, 0.0)
        others = undriven + signals["drive_damping"] * state[1] + signals["lifted"]
        self.simulation.data.qfrc_applied[:, self.dofs] = others
        return signals["applied"][:, self.driven]

    def update(self, dt: float) -> None:
        """After each step."""
        self.robots.advance()
        if self.outside is not None:
            data = self.simulation.data
            rows = torch.arange(data.efc.type.shape[1], device=self.dofs.device)
            rubs = (data.efc.type[:] == int(mujoco.mjtConstraint.mjCNSTR_FRICTION_DOF)) & (rows < data.nefc[:, None])
            friction = torch.zeros_like(data.qvel[:]).scatter_add(
                1, torch.where(rubs, data.efc.id[:], 0).long(), torch.where(rubs, data.efc.force[:], 0.0)
            )
            self.outside = (data.qfrc_constraint[:] - friction - data.qfrc_bias[:])[:, self.dofs]

    def reset(self, env_ids: Any = None) -> None:
        """The targets of zero that mjlab writes when it resets never reach a joint."""
        super().reset(env_ids)
        self.robots.reset(env_ids)


class FittedActuatorCfg(ActuatorCfg):
    """Adds the actuator, and takes from the model whatever would act beside it."""

    def build(self, entity: Any, target_ids: list[int], target_names: list[str]) -> FittedActuator:
        """Called by mjlab."""
        for actuator in list(entity.spec.actuators):
            if "JOINT" in actuator.trntype.name and _local(actuator.target) in target_names:
                entity.spec.delete(actuator)
        for key in entity.spec.keys:
            key.ctrl = []
        for body in entity.spec.bodies:
            body.gravcomp = 0.0
        for joint in (joint for joint in entity.spec.joints if _local(joint.name) in JOINTS):
            joint.stiffness, joint.actfrclimited = np.zeros_like(joint.stiffness), False
            joint.frictionloss = max(joint.frictionloss, 1e-6)  # so that the solver keeps a row for it
            if "range" in VALUES and joint.range[0] == joint.range[1]:
                joint.range, joint.limited = (-1e6, 1e6), True
        return FittedActuator(self, entity, target_ids, target_names)


def actuator_of(env: Any, asset: str = "robot") -> Any:
    """The `FittedActuator` of a running environment."""
    return next(actuator for actuator in env.scene[asset].actuators if isinstance(actuator, FittedActuator))


def draw_robots(env: Any, env_ids: Any, asset: str = "robot") -> None:
    """An event: each of these environments gets one whole robot."""
    actuator = actuator_of(env, asset)
    rows = actuator.robots.draw(env_ids)
    actuator.write_model()
    if "ground_friction" in DRAWS:
        feet = [actuator.bodies[link] for link in FEET]
        for geom in np.flatnonzero(np.isin(env.sim.mj_model.geom_bodyid, feet)).tolist():
            friction = actuator.robots.array(DRAWS["ground_friction"])[rows]
            env.sim.model.geom_friction[slice(None) if env_ids is None else env_ids, geom, 0] = friction


def events(asset: str = "robot") -> dict[str, Any]:
    """Domain randomisation, as start-up event terms."""
    return {"identified_robot": EventTermCfg(func=draw_robots, mode="startup", params={"asset": asset})}


def spec() -> Any:
    """The model that came in the archive."""
    model = mujoco.MjSpec.from_file(str(Path(__file__).with_name(MODEL)))
    for geom in model.geoms:
        if geom.type in (mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_MESH):
            geom.margin = 0.0  # MuJoCo Warp refuses any other
    return model


ACTUATORS = (FittedActuatorCfg(target_names_expr=tuple(map(re.escape, DRIVEN))),)
# mjlab drops the options that an MJCF states.
MUJOCO = MujocoCfg(timestep=PHYSICS_DT, **({"cone": "elliptic", "impratio": 1 / GROUND["creep"]} if FEET else {}))

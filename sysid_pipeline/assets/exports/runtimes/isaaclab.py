"""The identified robot, for Isaac Lab 3.0. Joints and bodies go by the names of their prims in the exported USD.

    ArticulationCfg(spawn=UsdFileCfg(usd_path=USD), actuators=ACTUATORS)
    SimulationCfg(dt=PHYSICS_DT)
    for name, term in events().items():  # each environment gets one whole robot, drawn from the fit's uncertainty
        setattr(cfg.events, name, term)

The actuator sets its joints' friction, damping and armature whenever they change. So to randomise those further,
change `actuator.robots.values`, and not the articulation. Isaac Lab's terrain multiplies its friction by the feet's:
leave the terrain's at 1.
"""

import re
from pathlib import Path
from typing import Any

import numpy as np
import torch
from isaaclab.actuators import ImplicitActuator, ImplicitActuatorCfg
from isaaclab.sim import SimulationContext

from .numbers import DRAWS, FEET, JOINTS, MODEL
from .robots import Robots, is_needed

_NO_LIMIT = 1e9  # N m: the actuator clamps its own effort


class FittedActuator(ImplicitActuator):
    """The delay, the drive and every fitted effect of all the joints. The solver's own drive only damps."""

    def _bind_actuator_parameters(self, control: Any) -> None:
        """The one call in which Isaac Lab hands an actuator its articulation."""
        super()._bind_actuator_parameters(control)
        if control.native_actuator_path_active:
            raise RuntimeError(
                "Isaac Lab skips Python actuators on a robot that also has explicit ones. Make its other actuators "
                "implicit, or set use_newton_actuators=False in SimulationCfg."
            )
        self.articulation, self.simulation = control._articulation, SimulationContext.instance()
        self.robots = Robots(self._num_envs, self.simulation.get_physics_dt(), self._device)
        self.ours = [self.joint_names.index(name) for name in JOINTS]
        self.theirs = [JOINTS.index(name) for name in self.joint_names]
        self.step, self.written = self.simulation.get_physics_step_count(), dict[str, Any]()

    def _catch_up(self) -> None:
        if self.step != self.simulation.get_physics_step_count():
            self.step = self.simulation.get_physics_step_count()
            self.robots.advance()

    def _write(self, name: str, value: Any, *keywords: str) -> None:
        """Only what has changed, since a write costs more than a comparison."""
        if name not in self.written or not torch.equal(value, self.written[name]):
            self.written[name], write = value.clone(), getattr(self.articulation, f"write_joint_{name}_to_sim_index")
            write(**dict.fromkeys(keywords, value[:, self.theirs]), joint_ids=self.joint_indices)

    def write_model(self) -> None:
        """Put each environment's inertials and limits into the simulation."""
        if "range" in self.robots.values:
            self._write("position_limit", self.robots.values["range"], "limits")
        links = [link for link in self.robots.inertials if link in self.articulation.body_names]
        if links:
            bodies = [self.articulation.body_names.index(link) for link in links]
            rows = torch.stack([self.robots.inertials[link] for link in links], dim=1)
            centres = self.articulation.data.body_com_pose_b.torch[:, bodies].clone()
            centres[..., :3] = rows[..., 1:4]
            self.articulation.set_masses_index(masses=rows[..., 0].contiguous(), body_ids=bodies)
            self.articulation.set_coms_index(coms=centres, body_ids=bodies)
            self.articulation.set_inertias_index(inertias=rows[..., 4:].contiguous(), body_ids=bodies)

    def read(self) -> Any:
        """(E, n) what the encoders show, rad, in the order of JOINTS."""
        self._catch_up()
        state = (self.articulation.data.joint_pos, self.articulation.data.joint_vel)
        return self.robots.read([array.torch[:, self.joint_indices][:, self.ours] for array in state])

    def reset(self, env_ids: Any = None) -> None:
        """No earlier command reaches a joint after a reset."""
        self._catch_up()
        self.robots.reset(env_ids)

    def compute(self, control_action: Any, joint_pos: Any, joint_vel: Any) -> Any:
        """Turn the targets into efforts."""
        self._catch_up()
        sent = (control_action.joint_positions, control_action.joint_velocities, control_action.joint_efforts)
        position, velocity, *commands = (array[:, self.ours] for array in (joint_pos, joint_vel, *sent))
        outside = -self.robots.weight("fitted", position) if is_needed("outside") else None
        signals = self.robots.compute(commands, (position, velocity), outside)
        self._write("friction_coefficient", signals["budget"], "joint_friction_coeff", "joint_dynamic_friction_coeff")
        self._write("armature", signals["inertia"], "armature")
        # The drive's damping is given to the solver, which integrates it implicitly, and taken out of the effort.
        self._write("damping", signals["drag"] + signals["drive_damping"], "damping")
        effort = signals["applied"] + signals["drive_damping"] * velocity + signals["lifted"]
        self.computed_effort = self.applied_effort = signals["applied"][:, self.theirs]
        control_action.joint_efforts, control_action.joint_velocities = effort[:, self.theirs], self.robots.zero
        return control_action


def draw_robots(env: Any, env_ids: Any, asset: str = "robot") -> None:
    """An event: each of these environments gets one whole robot."""
    actuator = env.scene[asset].actuators["identified"]
    actuator.robots.draw(env_ids)
    actuator.write_model()


def events(asset: str = "robot") -> dict[str, Any]:
    """Domain randomisation, as start-up event terms."""
    from isaaclab.envs import mdp
    from isaaclab.managers import EventTermCfg, SceneEntityCfg

    terms = {"identified_robot": EventTermCfg(func=draw_robots, mode="startup", params={"asset": asset})}
    if "ground_friction" in DRAWS:
        span = tuple(np.percentile(DRAWS["ground_friction"], [2.5, 97.5]).tolist())
        params = {"static_friction_range": span, "dynamic_friction_range": span, "restitution_range": (0.0, 0.0)}
        feet = SceneEntityCfg(asset, body_names=list(map(re.escape, FEET)))
        params |= {"asset_cfg": feet, "num_buckets": 64, "make_consistent": True}  # type: ignore[dict-item]
        terms["ground_friction"] = EventTermCfg(func=mdp.randomize_rigid_body_material, mode="startup", params=params)
    return terms


USD = str(Path(__file__).with_name(MODEL))  # the model that came in the archive
ACTUATORS = {
    "identified": ImplicitActuatorCfg(
        class_type=FittedActuator,
        joint_names_expr=list(map(re.escape, JOINTS)),
        stiffness=0.0,
        damping=0.0,
        viscous_friction=0.0,
        joint_effort_limit=_NO_LIMIT,
    )
}

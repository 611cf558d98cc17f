"""Run this where mjlab is installed: it replays held-out logs there, and prints the errors beside the fit's own."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import mujoco
import torch
from mjlab.entity import EntityArticulationInfoCfg, EntityCfg
from mjlab.envs import ManagerBasedRlEnv, ManagerBasedRlEnvCfg
from mjlab.scene import SceneCfg
from mjlab.sim import SimulationCfg
from mjlab.terrains import TerrainEntityCfg

from .replay import compare


def as_logged(spec: Any, scene: dict[str, Any]) -> Any:
    """The model as the logs had it: on a stand unless it stood, and with the joints that they lack held still."""
    folder = Path(spec.modelfiledir) / spec.meshdir
    missing = [mesh for mesh in spec.meshes if mesh.file and not (folder / mesh.file).is_file()]
    names = {mesh.name or Path(mesh.file).stem for mesh in missing}
    for part in [*(geom for geom in spec.geoms if geom.meshname in names), *missing, *spec.keys]:
        spec.delete(part)
    for joint in list(spec.joints):
        if joint.type == mujoco.mjtJoint.mjJNT_FREE and not scene["on_the_ground"]:
            spec.delete(joint)
        elif joint.name.rpartition("/")[2] in scene["held"]:
            hold = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, objtype=mujoco.mjtObj.mjOBJ_JOINT, name1=joint.name)
            hold.data[:5] = scene["held"][joint.name.rpartition("/")[2]], 0, 0, 0, 0
    return spec


class Mjlab:
    """An environment with no task."""

    def __init__(self, load_module: Any, scene: dict[str, Any], environments: int, device: str) -> None:
        module, stands = load_module(), scene["on_the_ground"]
        robot = EntityCfg(
            spec_fn=lambda: as_logged(module["spec"](), scene),
            articulation=EntityArticulationInfoCfg(actuators=module["ACTUATORS"]),
        )
        options = replace(module["MUJOCO"], gravity=tuple(scene["gravity"]), disableflags=("contact",) * (not stands))
        terrain = TerrainEntityCfg(terrain_type="plane") if stands else None
        config = ManagerBasedRlEnvCfg(
            scene=SceneCfg(entities={"robot": robot}, num_envs=environments, terrain=terrain),
            sim=SimulationCfg(mujoco=options, njmax=300),
            decimation=1,
        )
        self.env, self.held = ManagerBasedRlEnv(config, device), scene["held"]
        self.robot, self.actuator = self.env.scene["robot"], module["actuator_of"](self.env)
        for term in module["events"]().values():
            term.func(self.env, torch.arange(1, environments, device=device), **term.params)

    def reset(self, position: Any, velocity: Any, base: Any) -> None:
        """Through the environment's own reset. `base` is a position, a quaternion wxyz, and two velocities."""
        self.env.reset()
        whole = torch.zeros((2, *self.robot.data.joint_pos.shape), device=position.device)
        for name, angle in self.held.items():
            whole[0, :, self.robot.joint_names.index(name)] = angle
        whole[:, :, self.actuator.joints] = torch.stack([position, velocity])
        self.robot.write_joint_state_to_sim(*whole)
        if base is not None:
            self.robot.write_root_state_to_sim(base.repeat(len(position), 1))

    def step(self, target: Any, velocity: Any, effort: Any) -> None:
        """One physics step, as an environment takes it."""
        self.robot.set_joint_position_target(target, joint_ids=self.actuator.joints)
        self.robot.set_joint_velocity_target(velocity, joint_ids=self.actuator.joints)
        self.robot.set_joint_effort_target(effort, joint_ids=self.actuator.joints)
        self.env.scene.write_data_to_sim()
        self.env.sim.step()
        self.env.scene.update(self.env.physics_dt)


if __name__ == "__main__":
    compare(Mjlab)

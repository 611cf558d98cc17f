"""Run this where Isaac Lab is installed: it replays held-out logs there, and prints the errors beside the fit's own."""

from types import SimpleNamespace
from typing import Any

import torch

from .replay import compare

_IMMOVABLE = 1e6  # kg m^2, the armature of a joint that the logs lack
_APART, _ON_A_STAND = 4.0, 2.0  # m between the robots, and above the ground


class IsaacLab:
    """A scene with no task."""

    def __init__(self, load_module: Any, scene: dict[str, Any], environments: int, device: str) -> None:
        # Isaac Lab's other modules can be imported only once its application runs.
        from isaaclab.app import AppLauncher

        self.app = AppLauncher(headless=True, device=device).app
        from isaaclab import sim
        from isaaclab.assets import ArticulationCfg, AssetBaseCfg
        from isaaclab.scene import InteractiveScene, InteractiveSceneCfg

        module, stands = load_module(), scene["on_the_ground"]
        options = sim.SimulationCfg(dt=module["PHYSICS_DT"], device=device, gravity=tuple(scene["gravity"]))
        self.simulation = sim.SimulationContext(options)
        config = InteractiveSceneCfg(num_envs=environments, env_spacing=_APART)
        config.robot = ArticulationCfg(
            prim_path="{ENV_REGEX_NS}/Robot",
            spawn=sim.UsdFileCfg(usd_path=module["USD"], fix_root_link=not stands),
            init_state=ArticulationCfg.InitialStateCfg(pos=(0.0, 0.0, _ON_A_STAND), joint_pos=scene["pose"]),
            actuators=module["ACTUATORS"],
        )
        floor = sim.RigidBodyMaterialCfg(static_friction=1.0, dynamic_friction=1.0, friction_combine_mode="multiply")
        config.ground = AssetBaseCfg(prim_path="/World/ground", spawn=sim.GroundPlaneCfg(physics_material=floor))
        self.scene = InteractiveScene(config)
        self.simulation.reset()
        self.robot = self.scene["robot"]
        self.actuator = self.robot.actuators["identified"]
        self.joints = [self.robot.joint_names.index(name) for name in module["JOINTS"]]
        held = [self.robot.joint_names.index(name) for name in scene["held"]]
        if held:
            self.robot.write_joint_armature_to_sim_index(armature=_IMMOVABLE, joint_ids=held)
        module["draw_robots"](SimpleNamespace(scene=self.scene), torch.arange(1, environments, device=device))

    def reset(self, position: Any, velocity: Any, base: Any) -> None:
        """`base` is a position, a quaternion wxyz, and two velocities."""
        self.scene.reset()
        self.robot.write_joint_position_to_sim_index(position=self.robot.data.default_joint_pos.torch.clone())
        self.robot.write_joint_position_to_sim_index(position=position, joint_ids=self.joints)
        self.robot.write_joint_velocity_to_sim_index(velocity=velocity, joint_ids=self.joints)
        if base is not None:
            rows = base.repeat(len(position), 1)
            pose = torch.cat([rows[:, :3] + self.scene.env_origins, rows[:, [4, 5, 6, 3]]], dim=1)
            self.robot.write_root_link_pose_to_sim_index(root_pose=pose)
            self.robot.write_root_link_velocity_to_sim_index(root_velocity=rows[:, 7:].contiguous())

    def step(self, target: Any, velocity: Any, effort: Any) -> None:
        """One physics step, as an environment takes it."""
        commands = self.robot.actuators.target_command
        commands.set_position_index(value=target, joint_ids=self.joints)
        commands.set_velocity_index(value=velocity, joint_ids=self.joints)
        commands.set_effort_index(value=effort, joint_ids=self.joints)
        self.scene.write_data_to_sim()
        self.simulation.step(render=False)
        self.scene.update(self.simulation.get_physics_dt())


if __name__ == "__main__":
    compare(IsaacLab)

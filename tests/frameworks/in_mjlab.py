"""Run by mjlab's own interpreter: MODULE MJCF LOG.csv. Prints how the exported actuators replay the log."""

import json
import runpy
import sys

import mujoco
import numpy as np
import torch
from mjlab.entity import EntityArticulationInfoCfg, EntityCfg
from mjlab.envs import ManagerBasedRlEnv, ManagerBasedRlEnvCfg
from mjlab.scene import SceneCfg
from mjlab.sim import MujocoCfg, SimulationCfg

module, log = runpy.run_path(sys.argv[1]), np.loadtxt(sys.argv[3], delimiter=",", skiprows=1)
with open(sys.argv[3]) as file:  # noqa: PTH123
    header = file.readline().strip().split(",")
positions, commands = (
    log[:, [name.startswith(f"{channel}.") for name in header]] for channel in ("position", "position_command")
)


def environment(events):
    robot = EntityCfg(
        spec_fn=lambda: mujoco.MjSpec.from_file(sys.argv[2]),
        articulation=EntityArticulationInfoCfg(actuators=module["ACTUATORS"]),
    )
    config = ManagerBasedRlEnvCfg(
        scene=SceneCfg(entities={"robot": robot}, num_envs=1),
        sim=SimulationCfg(mujoco=MujocoCfg(timestep=module["PHYSICS_DT"])),
        decimation=1,
        events=events,
    )
    return ManagerBasedRlEnv(config, "cpu")


env, replayed = environment({}), []
robot, step = env.scene["robot"], module["PHYSICS_DT"]
start = torch.tensor(positions[:1], dtype=torch.float32)
robot.write_joint_state_to_sim(start, 0 * start)
for command in commands[:200]:
    replayed.append(robot.data.joint_pos[0].numpy().copy())
    for _ in range(round((log[1, 0] - log[0, 0]) / step)):
        robot.set_joint_position_target(torch.tensor(command[None], dtype=torch.float32))
        env.scene.write_data_to_sim()
        env.sim.step()
        env.scene.update(step)
randomised = environment(module["events"]())
outcome = {
    "actuators": env.sim.mj_model.nu,
    "error": float(np.sqrt(np.mean((np.array(replayed) - positions[:200])[50:] ** 2))),
    "events": len(randomised.event_manager.active_terms["startup"]),
}
print(json.dumps(outcome))

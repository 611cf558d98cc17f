"""Run by mjlab's own interpreter: MODULE MJCF. Uses the module in a task, with the user's own model."""

import json
import runpy
import sys
from dataclasses import replace

import mujoco
import torch
from mjlab.entity import EntityArticulationInfoCfg, EntityCfg
from mjlab.envs import ManagerBasedRlEnv, ManagerBasedRlEnvCfg, mdp
from mjlab.managers.event_manager import EventTermCfg
from mjlab.managers.observation_manager import ObservationGroupCfg, ObservationTermCfg
from mjlab.managers.termination_manager import TerminationTermCfg
from mjlab.rl.exporter_utils import get_base_metadata
from mjlab.scene import SceneCfg
from mjlab.sim import SimulationCfg

module, POSE, EPISODE = runpy.run_path(sys.argv[1]), 0.6, 10


def environment(events):
    robot = EntityCfg(
        spec_fn=lambda: mujoco.MjSpec.from_file(sys.argv[2]),
        articulation=EntityArticulationInfoCfg(actuators=module["ACTUATORS"]),
        init_state=EntityCfg.InitialStateCfg(joint_pos={"1": 0.2, "wrist-roll": POSE}),
    )
    config = ManagerBasedRlEnvCfg(
        scene=SceneCfg(entities={"robot": robot}, num_envs=4),
        sim=SimulationCfg(mujoco=replace(module["MUJOCO"], gravity=(0, 0, 0))),
        decimation=5,
        episode_length_s=EPISODE * 5 * module["PHYSICS_DT"],
        actions={"joint_pos": mdp.JointPositionActionCfg(entity_name="robot", actuator_names=(".*",))},
        observations={"actor": ObservationGroupCfg({"joint_pos": ObservationTermCfg(func=mdp.joint_pos_rel)})},
        terminations={"time_out": TerminationTermCfg(func=mdp.time_out, time_out=True)},
        events=events | {"reset": EventTermCfg(func=mdp.reset_scene_to_default, mode="reset")},
    )
    return ManagerBasedRlEnv(config, "cpu")


def motion(env, action, staggered=False):
    env.reset()
    env.episode_length_buf[1:] = 4 * staggered
    with torch.inference_mode():  # as the trainer steps it
        return torch.stack([env.step(torch.full((4, 2), action))[0]["actor"][:, 1].clone() for _ in range(3 * EPISODE)])


fitted, drawn = environment({}), environment(module["events"]())
together, staggered = motion(fitted, 0.3), motion(fitted, 0.3, staggered=True)
outcome = {
    "actuators": fitted.sim.mj_model.nu,
    "kick": float(motion(fitted, 0.0).abs().max()),
    "first_step": float(together[0, 0]),
    "moved": float(together[EPISODE - 2, 0]),
    "between_episodes": float((together[:EPISODE] - together[EPISODE : 2 * EPISODE]).abs().max()),
    "from_others_resets": float((together - staggered)[:, 0].abs().max()),
    "gains": get_base_metadata(fitted, "")["joint_stiffness"],
    "robots": len(set(motion(drawn, 0.3)[EPISODE - 2].tolist())),
    "masses": len(set(drawn.sim.model.body_mass[:].sum(dim=1).tolist())),
}
print(json.dumps(outcome))

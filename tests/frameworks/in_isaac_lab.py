"""Run beside Isaac Lab's package: MODULE MJCF CASE.npz. Steps the exported actuator with torch against MuJoCo.

Isaac Lab's own `ActuatorCollection` builds and calls the actuator. MuJoCo stands in for the articulation, whose every
call is checked against the signature of Isaac Lab's.
"""

import inspect
import json
import runpy
import sys
from types import SimpleNamespace
from unittest import mock

import mujoco
import numpy as np
import torch
import warp
from isaaclab.actuators.actuator_collection import ActuatorCollection
from isaaclab.actuators.actuator_control import ArticulationActuatorControl
from isaaclab.assets.articulation.base_articulation import BaseArticulation
from isaaclab.sim import SimulationContext
from isaaclab.utils.warp import ProxyArray

module, case = runpy.run_path(sys.argv[1]), np.load(sys.argv[3])
model = mujoco.MjModel.from_xml_path(sys.argv[2])
model.opt.timestep, model.opt.integrator = module["PHYSICS_DT"], mujoco.mjtIntegrator.mjINT_IMPLICITFAST
model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_ACTUATION | mujoco.mjtDisableBit.mjDSBL_SPRING
model.dof_solimp, model.dof_armature = module["VALUES"]["solimp"], module["VALUES"]["armature"]
model.dof_frictionloss, model.body_gravcomp = 1.0, 0.0
data, steps, written = mujoco.MjData(model), [0], {}
mujoco.mj_setConst(model, data)
ORDER = np.arange(model.nv)[::-1].copy()  # Isaac Lab has an order of its own
FIELDS = {"damping": model.dof_damping, "armature": model.dof_armature, "joint_friction_coeff": model.dof_frictionloss}


def proxy(values):
    return ProxyArray(warp.from_torch(torch.tensor(np.array([values]), dtype=torch.float32)))


class Data:
    joint_pos = property(lambda _: proxy(data.qpos[ORDER]))
    joint_vel = property(lambda _: proxy(data.qvel[ORDER]))
    body_com_pose_b = proxy(np.zeros((len(module["INERTIALS"]), 7)))

    def __getattr__(self, name):
        return proxy(np.zeros(model.nv))


class Articulation:
    num_instances, num_joints, num_fixed_tendons, device, data = 1, model.nv, 0, "cpu", Data()
    joint_names, body_names = module["JOINTS"][::-1], list(module["INERTIALS"])

    def find_joints(self, patterns, as_proxy):
        return list(range(model.nv)), self.joint_names

    def __getattr__(self, name):
        def write(**given):
            inspect.signature(getattr(BaseArticulation, name)).bind(None, **given)
            written.update(given)
            for key in given.keys() & FIELDS.keys():
                FIELDS[key][ORDER] = given[key][0].numpy()

        return write


class Control(ArticulationActuatorControl):
    def submit_commands(self, collection):
        sent = collection.output_command
        pull = model.dof_damping[ORDER] * sent.velocity.torch[0].numpy()
        data.qfrc_applied[ORDER] = sent.effort.torch[0].numpy() + pull


simulation = SimpleNamespace(get_physics_dt=lambda: model.opt.timestep, get_physics_step_count=lambda: steps[0])
with mock.patch.object(SimulationContext, "instance", lambda: simulation):
    actuators = ActuatorCollection(module["ACTUATORS"], Control(Articulation()))
episodes = []
for _ in range(2):
    mujoco.mj_resetData(model, data)
    actuators.reset()
    actuators.target_command.position.torch[:] = 0.0
    actuators.compute()  # as an environment's reset does, with no step after it
    data.qpos, shown = case["start"], []
    data.qpos += case["start"] - actuators["identified"].read()[0].numpy()  # the gears twist
    for target in case["targets"]:
        actuators.target_command.position.torch[:] = torch.tensor(target[ORDER])
        shown.append(actuators["identified"].read()[0].numpy())
        actuators.compute()
        actuators.submit_commands()
        mujoco.mj_step(model, data)
        steps[0] += 1
    episodes.append(np.array(shown).tolist())
for term in module["events"]().values():
    term.func(SimpleNamespace(scene={"robot": SimpleNamespace(actuators=actuators)}), None, **term.params)
masses = written["masses"][0].tolist() if "masses" in written else []
print(json.dumps({"episodes": episodes, "joints": module["JOINTS"], "masses": dict(zip(module["INERTIALS"], masses))}))

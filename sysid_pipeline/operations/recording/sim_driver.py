"""A noisy simulated robot, which differs from its model as real ones do, for trying the whole flow."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

_NOISE = 3e-4  # rad
_DELAY = 0.01  # s
_LEAST_SPAN = 0.15  # rad of error at which a servo reaches its effort limit


class Driver:
    """`motion` is the motion's folder, and `seed` chooses the robot. It keeps its own time, so nobody waits for it.

    `like` is another motion's designed_for.xml, about which to draw the robot in place of this motion's.
    """

    def __init__(self, motion: str, seed: str = "0", like: str | None = None) -> None:
        plan = json.loads((Path(motion) / "chunks.json").read_text(encoding="utf-8"))
        self.model = model = mujoco.MjModel.from_xml_path(like or str(Path(motion) / "designed_for.xml"))
        self.random, self.joints = np.random.default_rng(int(seed)), plan["joints"]
        model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
        self.data = data = mujoco.MjData(model)
        joints = [model.joint(name).id for name in self.joints]
        self.places, dofs = model.jnt_qposadr[joints], model.jnt_dofadr[joints]
        self.drives = [model.actuator(name).id for name in self.joints]
        factors = self.random.uniform(0.8, 1.5, (3, len(joints)))
        # Models often state gains far stiffer than any real servo's.
        limits = np.where(model.actuator_forcelimited, model.actuator_forcerange[:, 1], np.inf)[self.drives]
        softer = np.minimum(limits / _LEAST_SPAN / model.actuator_gainprm[self.drives, 0], 1.0)
        model.actuator_gainprm[self.drives, 0] *= softer
        model.actuator_biasprm[self.drives, 1:3] *= np.column_stack([softer, np.sqrt(softer)])
        stiffness = model.actuator_gainprm[self.drives, 0]
        model.dof_frictionloss[dofs] = factors[0] * np.where(
            model.dof_frictionloss[dofs], model.dof_frictionloss[dofs], 0.003 * stiffness
        )
        model.dof_damping[dofs] *= factors[1]
        model.dof_armature[dofs] *= factors[2]
        heavier = self.random.normal(1, 0.04, model.nbody)
        model.body_mass[:], model.body_inertia[:] = heavier * model.body_mass, heavier[:, None] * model.body_inertia
        mujoco.mj_setConst(model, data)
        for name, position in plan["held"].items():
            data.joint(name).qpos = data.actuator(name).ctrl = position
            if name not in (*self.joints, *plan.get("following", ())):
                model.dof_armature[model.joint(name).dofadr] = 1e6  # which holds it
        data.qpos[self.places] = data.ctrl[self.drives] = plan["limits"]["centre"] + 0.5 * np.array(plan["first_pass"])
        self.time, self.waiting = 0.0, list[tuple[float, Any]]()
        self.sleep(1.0)

    def now(self) -> float:
        """The simulated time, in seconds."""
        return self.time

    def sleep(self, seconds: float) -> None:
        """Simulate this long."""
        self.time += seconds
        half_step = self.model.opt.timestep / 2
        while self.data.time < self.time - half_step:
            while self.waiting and self.waiting[0][0] < self.data.time + half_step:
                self.data.ctrl[self.drives] = self.waiting.pop(0)[1]
            mujoco.mj_step(self.model, self.data)

    def read(self) -> dict[str, Any]:
        """Positions, in rad."""
        return {"position": self.data.qpos[self.places] + self.random.normal(0, _NOISE, len(self.joints))}

    def send(self, targets: Any) -> Any:
        """They act after a delay."""
        self.waiting.append((self.time + _DELAY, np.array(targets)))
        return targets

    def stop(self) -> None:
        """A simulated robot needs nothing."""

"""An experiment and its candidates as the arrays that the worker puts on the device. `warp_kernels` gives shapes."""

import copy
from typing import Any

import mujoco
import numpy as np

from sysid_pipeline.engines.actuators import acting, acting_bits, actuator_values, delay_steps, has_memory
from sysid_pipeline.engines.base import Target
from sysid_pipeline.engines.compiled.layout import EFFORT_CODES, LOSSES, slot_names
from sysid_pipeline.engines.experiment import STENCIL, Experiment
from sysid_pipeline.engines.mujoco_model import candidate_models
from sysid_pipeline.engines.start_signals import start_signals
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.recording import SETTINGS
from sysid_pipeline.support.arrays import Floats, Ints

# What `candidate_models` sets, what MuJoCo derives from that, and what the actuator writes at each step.
_OWN_FIELDS = (
    *("dof_armature", "dof_solref", "dof_solimp", "jnt_range", "body_mass", "body_ipos", "body_inertia", "body_iquat"),
    *("body_pos", "geom_pos", "geom_quat", "geom_friction", "geom_solref"),
    *("body_subtreemass", "body_invweight0", "dof_invweight0", "tendon_invweight0"),
    *("dof_frictionloss", "dof_damping", "actuator_biasprm"),
)
_MODELS_AT_ONCE = 64  # each is a whole copy, meshes included


def world_arrays(experiment: Experiment, template: Any, candidates: Dynamics) -> tuple[Any, dict[str, Any]]:
    """The model that all worlds share, and the fields (B, ...) of which each has its own."""
    shared, data, worlds = copy.copy(template), mujoco.MjData(template), []
    shared.actuator_biasprm[:, 2] = -1.0  # MuJoCo Warp skips the terms that are zero when it loads a model
    for first in range(0, len(candidates), _MODELS_AT_ONCE):
        for model in candidate_models(experiment, template, candidates[first : first + _MODELS_AT_ONCE]):
            shared.opt.cone, shared.geom_condim[:] = model.opt.cone, np.maximum(shared.geom_condim, model.geom_condim)
            mujoco.mj_kinematics(model, data)  # MuJoCo Warp never moves the world's own shapes
            own = {name: getattr(model, name) for name in _OWN_FIELDS}
            own |= {"gravity": model.opt.gravity, "impratio_invsqrt": model.opt.impratio**-0.5}
            own |= {"geom_xpos": data.geom_xpos, "geom_xquat": data.geom_xquat}
            worlds.append({name: np.array(values, dtype=np.float32) for name, values in own.items()})
    return shared, {name: np.stack([world[name] for world in worlds]) for name in worlds[0]}


def _row_at_each_step(steps: Ints, count: int) -> Ints:
    rows = np.full(count, -1)
    rows[steps[steps < count]] = np.flatnonzero(steps < count)
    return rows


def drive_arrays(experiment: Experiment, model: Any, candidates: Dynamics, inverse_weight: Floats) -> dict[str, Any]:
    """The fields of the worker's `Replay` that do not concern the cost. `inverse_weight` is (B, dofs)."""
    commands, restarts, steps = experiment.commands, experiment.restarts, experiment.steps
    values = actuator_values(experiment, candidates)
    effects, absent = acting(values), np.zeros_like(values["gain"])
    joints = [model.joint(name).id for name in experiment.joint_names]
    dofs, impedance = model.jnt_dofadr[joints], values["friction_impedance"]
    tables = commands.position, commands.velocity, commands.effort, commands.feedforward
    gains = commands.switching_gains
    lag = candidates.delay[:, experiment.joints.simulated] / experiment.timestep
    whole = delay_steps(experiment, lag)
    return {
        "timestep": experiment.timestep,
        "history": commands.history,
        "has_memory": int(has_memory(effects)),
        "compensates": int(experiment.actuation.gravity_compensation.any()),
        "has_contact": int(bool(experiment.touching)),
        "recorded_effort": EFFORT_CODES[experiment.effort],
        "acting": acting_bits(effects),
        "places": model.jnt_qposadr[joints],
        "dofs": dofs,
        "motor_compensates": experiment.actuation.motor_compensates,
        "commands": np.stack([0 * commands.position if each is None else each for each in tables], axis=-1),
        "gains": np.full((1, experiment.size, 2), -1.0) if gains is None else np.moveaxis(gains, 0, -1),
        "settings_row": _row_at_each_step(commands.gain_steps, steps),
        "settings": commands.logged_settings,
        "restart_row": _row_at_each_step(restarts.steps, steps),
        "restarts": start_signals(experiment, effects),
        "samples_before": np.searchsorted(experiment.sample_steps + STENCIL - 1, np.arange(steps + 1)),
        "sample_weights": experiment.sample_weights,
        "slots": np.stack([values.get(name, absent) for name in slot_names()], axis=-1),
        "own_settings": np.stack([values.get(name, absent) for name in SETTINGS], axis=-1),
        "delay_whole": whole,
        "delay_fraction": lag - whole,
        "stick_weight": impedance / (1 - impedance) / inverse_weight[:, dofs],
        "stick_rate": values["friction_rate"],
    }


def target_arrays(target: Target) -> dict[str, Any]:
    """The fields of `Replay` that concern the cost."""
    arrays: dict[str, Any] = target._asdict()
    return arrays | {"loss": LOSSES.index(target.loss)}

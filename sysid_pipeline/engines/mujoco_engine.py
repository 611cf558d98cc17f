"""The reference engine: real MuJoCo, with one simulation for each candidate, on all cores."""

import ctypes
import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import mujoco
import numpy as np

from sysid_pipeline.actuator.transmissions.loops import ball_addresses
from sysid_pipeline.engines.actuators import unsupported
from sysid_pipeline.engines.base import Motion, thread_count
from sysid_pipeline.engines.compiled.compiler import kernel, load_failure
from sysid_pipeline.engines.compiled.layout import WIDTH
from sysid_pipeline.engines.compiled.records import Record
from sysid_pipeline.engines.compiled.rollouts import Batches, Physics, Rollout
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.mujoco_model import candidate_models, compile_model, motor_inverse_weights, motor_rows
from sysid_pipeline.engines.mujoco_steps.layout import DATA_ARRAYS, MODEL_ARRAYS, Library, Simulations
from sysid_pipeline.engines.plain_steps import PlainSteps
from sysid_pipeline.engines.standing import with_free_base
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing

_KERNEL = f"{__package__}.mujoco_steps.kernel"


@cache
def _library() -> ctypes.CDLL:
    """The shared library that the `mujoco` package has loaded."""
    folder = Path(mujoco.__file__).parent
    return ctypes.CDLL(str(next(chain(folder.glob("libmujoco.*"), folder.glob("mujoco.dll")))))


def why_uncompiled() -> str | None:
    """Why the time loop runs in NumPy on this computer, if it does."""
    return load_failure(_KERNEL)


class Stepping(NamedTuple):
    """A rollout that has not begun."""

    motions: Iterator[Motion]
    targets: Floats  # (history + K, n) the position commands, which may be changed between slabs
    efforts: Floats | None  # likewise the effort commands, if there are any
    pose_targets: Floats  # (history + K, 7) likewise, if the law has any
    simulations: list[tuple[Any, Any]]  # each candidate's `MjModel` and `MjData`


class MujocoEngine:
    """The `Engine` that gates trust."""

    name = "mujoco"
    fast = True
    difference_step = 1e-6

    def __init__(self) -> None:
        self._templates: WeakKeyDictionary[Experiment, Any] = WeakKeyDictionary()
        self._last: tuple[object, Any] | None = None

    def refusal(self, experiment: Experiment) -> str | None:
        """See `Engine`."""
        return listing(unsupported(experiment, None), 3) or None

    def rollout(self, experiment: Experiment, candidates: Dynamics) -> Iterator[Motion]:
        """See `Engine`."""
        return with_free_base(self._run, experiment, [candidates])

    def _run(self, experiment: Experiment, batches: Batches) -> Iterator[Motion]:
        motions, *_, simulations = self.start(experiment, batches)
        for motion in motions:
            # MuJoCo freezes or resets a simulation that diverges, so only its warning counters tell.
            motion.values[[data.warning.number.any() for _, data in simulations]] = np.nan
            yield motion

    def start(self, experiment: Experiment, batches: Batches) -> Stepping:
        """A free base must be joints."""
        # Divergence is read from the warning counters. Without this, MuJoCo prints and writes a log file.
        mujoco.set_mju_user_warning(lambda _: None)
        if experiment not in self._templates:
            last = self._last  # the chunks of many short logs mostly have one model
            if last is None or last[0] != experiment.setup:
                self._last = last = experiment.setup, compile_model(experiment)
            self._templates[experiment] = last[1]
        template, candidates = self._templates[experiment], experiment.as_driven(batches[0])
        simulations = [(model, mujoco.MjData(model)) for model in candidate_models(experiment, template, candidates)]
        if why_uncompiled():
            steps = PlainSteps(experiment, candidates, simulations)
            return Stepping(steps.run(), steps.targets, steps.efforts, steps.pose_targets, simulations)
        per_block = min(WIDTH, math.ceil(len(candidates) / thread_count()))
        rollout = Rollout(experiment, [candidates], per_block)
        joints = [template.joint(name).id for name in experiment.joint_names]
        dofs, impedance = template.jnt_dofadr[joints], rollout.stick_impedance
        inverse_weight = motor_inverse_weights(experiment, [model for model, _ in simulations])
        rollout.joints.fill("stick_weight", (impedance / (1 - impedance) / inverse_weight)[None])
        functions = [getattr(_library(), name) for name in ("mj_step", "mj_kinematics", "mj_comPos", "mj_passive")]
        addresses: list[Any] = [ctypes.cast(function, ctypes.c_void_p).value for function in functions]
        flags = int(experiment.actuation.gravity_compensation.any()), int(bool(experiment.touching))
        places = template.jnt_qposadr[joints], dofs, motor_rows(experiment, template)
        balls = experiment.restarts.balls.shape[1], np.hstack(ball_addresses(template)), experiment.restarts.balls
        library = Record(Library._make([*addresses, *flags, mujoco.mjNBIAS, *places, *balls]))
        blocks = [_block(simulations[first : first + per_block]) for first in range(0, len(simulations), per_block)]
        physics = Physics(kernel(_KERNEL), library, lambda block: blocks[block].address)
        return Stepping(rollout.run(physics), rollout.targets, rollout.efforts, rollout.pose_targets, simulations)


def _block(simulations: list[tuple[Any, Any]]) -> Record:
    addresses = [
        [
            model._address,
            data._address,
            *(getattr(model, name).ctypes.data for name in MODEL_ARRAYS),
            *(getattr(data, name).ctypes.data for name in DATA_ARRAYS),
        ]
        for model, data in simulations
    ]
    return Record(Simulations(len(simulations), addresses))


def gravity_feedforward(experiment: Experiment) -> Callable[[Floats], Floats]:
    """The effort (n,) that is fed forward at a pose (n,), for an engine that cannot compute it."""
    if not experiment.actuation.gravity_compensation.any():
        return np.zeros_like
    model = compile_model(experiment)
    data = mujoco.MjData(model)

    def effort(position: Floats) -> Floats:
        data.qpos[:] = position
        mujoco.mj_forward(model, data)
        return data.qfrc_gravcomp.copy()

    return effort

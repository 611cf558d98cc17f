"""Replay in another simulator, which imports the USD itself and runs its own drives, friction and integrator.

What no USD drive can express is done here between steps: delay, feedforward, explicit actuators, and the effects on
commands and in the drive.
"""

import tempfile
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from sysid_pipeline.engines.actuators import unsupported
from sysid_pipeline.engines.base import EXTERNAL_SUPPORTS, Motion, samples_from
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.external.actuators import SteppedActuators
from sysid_pipeline.engines.external.environments import engine_python
from sysid_pipeline.engines.external.worker_process import Worker
from sysid_pipeline.engines.mujoco_engine import gravity_feedforward
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.rigid_body import inverse_dynamics
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.events import report_if_due

# Writes the scene for an experiment and one set of values; the flag asks for every joint to be authored anew.
SceneWriter = Callable[[Experiment, Dynamics, bool, Path], None]
_LARGEST = 1e6  # a state beyond this has diverged


class ExternalEngine:
    """An `Engine` whose simulator runs in a worker process."""

    fast = False
    difference_step = 1e-3  # these simulators hold their state in single precision

    def __init__(self, name: str, write_scene: SceneWriter) -> None:
        engine_python(name)
        self.name, self._write_scene = name, write_scene

    @cached_property
    def _worker(self) -> Worker:
        return Worker(self.name)

    def refusal(self, experiment: Experiment) -> str | None:
        """See `Engine`."""
        reasons = []
        if len(experiment.commands.gain_steps) > 1:
            reasons.append("gains that change within a chunk")
        reasons += unsupported(
            experiment, (*EXTERNAL_SUPPORTS, *(["neural actuator"] if self.name == "newton" else []))
        )
        return listing(reasons, 3) or None

    def rollout(self, experiment: Experiment, candidates: Dynamics) -> Iterator[Motion]:
        """See `Engine`. Candidates are simulated one after another."""
        candidates = experiment.as_driven(candidates)
        records = np.stack(
            [self._simulate(experiment, candidates[[index]], len(candidates) > 1) for index in range(len(candidates))]
        )
        return (samples_from(experiment, records, slab.samples) for slab in experiment.slabs())

    def _load(
        self, experiment: Experiment, values: Dynamics, stiffness: Floats, damping: Floats, rewrite: bool
    ) -> None:
        gains = {"stiffness": values.stiffness.copy(), "damping": values.damping.copy()}
        gains["stiffness"][experiment.joints.simulated] = stiffness
        gains["damping"][experiment.joints.simulated] = damping
        limit = values.effort_limit if experiment.actuation.clamped else np.full_like(values.effort_limit, np.inf)
        with tempfile.TemporaryDirectory() as scratch:
            self._write_scene(
                experiment, values.with_values(effort_limit=limit, **gains), rewrite, Path(scratch) / "scene.usda"
            )
            joints = [experiment.robot.joints[index] for index in experiment.joints.simulated]
            self._worker.call(
                "load",
                f"{scratch}/scene.usda",
                [each.prim for each in joints],
                [each.prismatic for each in joints],
                experiment.timestep,
            )

    def _simulate(self, experiment: Experiment, candidate: Dynamics, rewrite: bool) -> Floats:
        """(K, C, n) for a batch of one."""
        values, simulated, timestep = candidate[0], experiment.joints.simulated, experiment.timestep
        actuators = SteppedActuators(experiment, candidate)
        signals, by_motor, native = (
            actuators.signals,
            experiment.actuation.motor_compensates,
            ~experiment.actuation.explicit,
        )
        kp, kd = signals["stiffness"] * native, signals["damping"] * native
        gravity = gravity_feedforward(experiment)
        spring, rest = np.array([(each.spring_stiffness, each.spring_rest) for each in experiment.robot.joints])[
            simulated
        ].T
        networks = np.array([experiment.robot.joints[index].network for index in simulated])
        self._load(experiment, values, kp, kd, rewrite)
        records = np.full((experiment.steps, 3, experiment.size), np.nan)
        for step in range(experiment.steps):
            if (state := actuators.restart(step)) is not None:
                position, velocity = state
                self._worker.call("reset", position, velocity)
            if not (np.abs([position, velocity]) < _LARGEST).all():
                break
            carried = gravity(position)
            actuators.drive(step, position, velocity, by_motor * carried)
            target, speed = signals["target"] - signals["encoder_bias"], signals["velocity_target"]
            by_drive = signals["gain"] * (kp * (target - position) + kd * (speed - velocity))
            by_drive = np.clip(by_drive, -signals["effort_limit"], signals["effort_limit"])
            records[step] = position, velocity, signals["commanded" if experiment.effort == "commanded" else "effort"]
            extra = signals["effort"] - by_drive + ~by_motor * carried + spring * (rest - position)
            position, velocity, *more = np.array(self._worker.call("step", target, speed, extra), dtype=float)
            if networks.any():
                records[step, 2] += networks * more[0]
            report_if_due(f"{self.name}: step {step} of {experiment.steps}")
        if experiment.effort == "link":
            motion = np.zeros((3, len(records), len(values.gain)))
            motion[0] = experiment.all_positions(records[:, 0])
            motion[1:, :, simulated] = records[:, 1], np.diff(records[:, 1], axis=0, append=records[-1:, 1]) / timestep
            records[:, 2] = inverse_dynamics(experiment.robot, values, motion)[:, simulated]
        return records[:, : len(experiment.channels)]

"""Replay in another simulator, which imports the USD itself and runs its own drives, friction and integrator.

What no USD drive can express is done here between steps: delay, feedforward, an integral term, a motor's curve and
explicit actuators.
"""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from sysid_pipeline.engines.base import Motion, sampled
from sysid_pipeline.engines.drive_law import DriveLaw, effort_limits, motor_range, restart_at
from sysid_pipeline.engines.experiment import Experiment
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
        reasons = [coupling.description for coupling in experiment.joints.couplings]
        reasons += [f"the ball joint of '{link.name}'" for link in experiment.robot.links if link.ball is not None]
        if len(experiment.commands.gain_steps) > 1:
            reasons.append("gains that change within a chunk")
        return listing(reasons, 3) or None

    def rollout(self, experiment: Experiment, candidates: Dynamics) -> Iterator[Motion]:
        """See `Engine`. Candidates are simulated one after another."""
        records = np.stack(
            [self._simulate(experiment, candidates[[index]], len(candidates) > 1) for index in range(len(candidates))]
        )
        return sampled(experiment, lambda steps: records[:, steps])

    def _load(
        self, experiment: Experiment, values: Dynamics, stiffness: Floats, damping: Floats, rewrite: bool
    ) -> None:
        gains = {"stiffness": values.stiffness.copy(), "damping": values.damping.copy()}
        gains["stiffness"][experiment.joints.simulated] = stiffness
        gains["damping"][experiment.joints.simulated] = damping
        limit = values.effort_limit if experiment.actuation.clamped else np.full_like(values.effort_limit, np.inf)
        with tempfile.TemporaryDirectory() as scratch:
            self._write_scene(
                experiment, replace(values, effort_limit=limit, **gains), rewrite, Path(scratch) / "scene.usda"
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
        values = candidate[0]
        simulated = experiment.joints.simulated
        timestep = experiment.timestep
        law = DriveLaw.over(experiment, candidate, slice(0, experiment.steps))
        gain = values.gain[simulated]
        native = ~experiment.actuation.explicit
        limit = effort_limits(experiment, candidate)
        open_loop = law.open_loop()[0]
        kp = law.stiffness[0]
        kd = law.damping[0]
        gravity = gravity_feedforward(experiment)
        by_motor = experiment.actuation.motor_compensates
        spring, rest, windup = np.array(
            [(each.spring_stiffness, each.spring_rest, each.integral_limit) for each in experiment.robot.joints]
        )[simulated].T
        self._load(experiment, values, kp * native, kd * native, rewrite)
        records = np.full((experiment.steps, 3, experiment.size), np.nan)
        for step in range(experiment.steps):
            if (window := restart_at(experiment, step)) is not None:
                position = experiment.restarts.position[window] - values.encoder_bias[simulated]
                velocity = experiment.restarts.velocity[window]
                integral = experiment.restarts.integral[window]
                self._worker.call("reset", position, velocity)
            if not (np.abs([position, velocity]) < _LARGEST).all():
                break
            target, speed = law.target[0, step], law.velocity_target[0, step]
            integral = np.clip(integral + timestep * (target - position), -windup, windup)
            commanded = open_loop[step] - kp * position - kd * velocity + law.integral[0] * integral
            carried = gravity(position)
            delivered = np.clip(
                gain * commanded + law.feedforward[0, step] + by_motor * carried,
                *motor_range(experiment, limit, velocity[None])[0].T,
            )
            by_drive = np.clip(
                native * gain * (kp * (target - position) + kd * (speed - velocity)), -limit[0], limit[0]
            )
            records[step] = position, velocity, commanded if experiment.effort == "commanded" else delivered
            extra = delivered - by_drive + ~by_motor * carried + spring * (rest - position)
            position, velocity = np.array(self._worker.call("step", target, speed, extra), dtype=float)
            report_if_due(f"{self.name}: step {step} of {experiment.steps}")
        if experiment.effort == "link":
            motion = np.zeros((3, len(records), len(values.gain)))
            motion[0] = experiment.all_positions(records[:, 0])
            motion[1:, :, simulated] = records[:, 1], np.diff(records[:, 1], axis=0, append=records[-1:, 1]) / timestep
            records[:, 2] = inverse_dynamics(experiment.robot, values, motion)[:, simulated]
        return records[:, : len(experiment.channels)]

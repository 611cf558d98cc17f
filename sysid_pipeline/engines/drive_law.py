"""The controller's equations in NumPy, for engines that do not evaluate them themselves."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sysid_pipeline.engines.commands import delayed
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats


def stretches(experiment: Experiment, steps: slice) -> list[slice]:
    """`steps`, cut wherever the gains change or the state restarts."""
    cuts = np.concatenate([experiment.commands.gain_steps, experiment.restarts.steps, [steps.start, steps.stop]])
    cuts = np.unique(cuts[(cuts >= steps.start) & (cuts <= steps.stop)]).tolist()
    return [slice(start, stop) for start, stop in pairwise(cuts)]


def restart_at(experiment: Experiment, step: int) -> int | None:
    """The index of the restart at this step, if there is one."""
    window = int(np.searchsorted(experiment.restarts.steps, step))
    return window if window < len(experiment.restarts.steps) and experiment.restarts.steps[window] == step else None


@dataclass(frozen=True, eq=False)
class DriveLaw:
    """Over K steps with constant gains: u = open_loop - stiffness q - damping v + integral * INT(target - q)."""

    stiffness: Floats  # (B, n)
    damping: Floats  # (B, n)
    integral: Floats  # (B, n)
    target: Floats  # (B, K, n) delayed, in true rather than encoder coordinates
    velocity_target: Floats  # (B, K, n)
    effort_command: Floats  # (B, K, n)
    feedforward: Floats  # (B, K, n) along the commanded path; gravity compensation is not in it

    @classmethod
    def over(cls, experiment: Experiment, candidates: Dynamics, steps: slice) -> "DriveLaw":
        """The law for a batch, over steps in which the gains do not change."""
        commands, joints = experiment.commands, experiment.joints.simulated
        row = np.searchsorted(commands.gain_steps, steps.start, side="right") - 1
        rows = slice(commands.history + steps.start, commands.history + steps.stop)
        lag = candidates.delay[:, joints] / experiment.timestep
        target = delayed(commands.position, rows, lag) - candidates.encoder_bias[:, None, joints]
        velocity, effort, feedforward = (
            np.broadcast_to(0.0, target.shape) if each is None else delayed(each, rows, lag)
            for each in (commands.velocity, commands.effort, commands.feedforward)
        )
        return cls(
            np.where(np.isnan(commands.stiffness[row]), candidates.stiffness[:, joints], commands.stiffness[row]),
            np.where(np.isnan(commands.damping[row]), candidates.damping[:, joints], commands.damping[row]),
            candidates.integral[:, joints] * experiment.actuation.servo,
            target,
            velocity,
            effort,
            feedforward,
        )

    def open_loop(self) -> Floats:
        """(B, K, n) N m: the part of the command that does not depend on the state."""
        return (
            self.stiffness[:, None] * self.target + self.damping[:, None] * self.velocity_target + self.effort_command
        )


def effort_limits(experiment: Experiment, candidates: Dynamics) -> Floats:
    """(B, n) the constant clamp: zero for a joint with no motor, inf for none."""
    limits = candidates.effort_limit[:, experiment.joints.simulated]
    return np.where(
        experiment.actuation.commanded, limits if experiment.actuation.clamped else np.full_like(limits, np.inf), 0.0
    )


def motor_range(experiment: Experiment, limit: Floats, velocity: Floats) -> Floats:
    """(B, n, 2) the least and greatest effort at these speeds: a DC motor's line, within the constant clamp."""
    stall = experiment.actuation.stall_effort
    slip = velocity / experiment.actuation.no_load_speed
    return np.stack([np.clip(stall * (side - slip), -limit, limit) for side in (-1, 1)], axis=-1)

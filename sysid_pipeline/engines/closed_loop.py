"""A policy in closed loop, in MuJoCo, through the same compiled actuators as every replay."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sysid_pipeline.engines.experiment import STENCIL, Experiment, Slab
from sysid_pipeline.engines.mujoco_engine import MujocoEngine
from sysid_pipeline.engines.standing import as_simulated
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.free_base import BASE_JOINTS, base_spin
from sysid_pipeline.model.rotations import from_rpy
from sysid_pipeline.support.arrays import Floats

_FALLEN_HEIGHT, _FALLEN_TILT = 0.5, 0.5  # of the height at the start; and the cosine of the tilt


class State(NamedTuple):
    """What a policy is given. The three after `velocity` are in the base's frame, and None for a fixed base."""

    time: float
    position: Floats
    velocity: Floats
    base_velocity: Floats | None = None
    base_angular_velocity: Floats | None = None
    gravity: Floats | None = None
    pose: Floats | None = None  # (7,) of the tool, for a policy that returns poses


class Sent(NamedTuple):
    """What a policy's call comes to."""

    target: Floats  # (n,) rad
    pose: Floats | None = None  # (7,) the tool's target, which the law follows instead
    effort: Floats | None = None  # (n,) N m, from a policy that returns torques. `target` is then not sent


class Trajectory(NamedTuple):
    """At each call of the policy, until the robot falls or the simulation diverges."""

    time: Floats  # (T,)
    position: Floats  # (T, n), as are the next two
    target: Floats
    effort: Floats
    base: Floats | None  # (2, T, 6): see `model.free_base`
    survived: float  # s


@dataclass(frozen=True, eq=False)
class _ByPeriods(Experiment):
    """Each slab is one period of the policy, and ends with one sample, at its last step."""

    def slabs(self) -> Iterator[Slab]:
        ends = np.append(0, self.sample_steps + STENCIL).tolist()
        return (Slab(slice(ends[row], ends[row + 1]), slice(row, row + 1)) for row in range(len(self.sample_steps)))


def _state(time: float, position: Floats, velocity: Floats, *, free: bool) -> State:
    if not free:
        return State(time, position, velocity)
    turn, spin = from_rpy(position[5:2:-1]), base_spin(position, velocity)
    return State(time, position[BASE_JOINTS:], velocity[BASE_JOINTS:], velocity[:3] @ turn, spin, -turn[2])


class ClosedLoop:
    """`experiment` holds the start pose, with a sample for each call. The policy replaces its commands."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self._engine = experiment, MujocoEngine()
        self.free, self.time = experiment.chunk.support.moves_base, experiment.chunk.time
        self._ends = np.round(self.time / experiment.timestep).astype(np.int64)
        fields = vars(replace(as_simulated(experiment, [])[0], effort="motor"))
        # The latest that a sample can hold is the state of the last step but one, and the effort of the last.
        weights = np.zeros((len(self.time) - 1, 2, STENCIL)) + np.eye(STENCIL)[1:]
        self._stepped = replace(_ByPeriods(**fields), sample_steps=self._ends[1:] - STENCIL, sample_weights=weights)

    def run(self, dynamics: Dynamics, policy: Callable[[State], Sent]) -> Trajectory:
        """`policy` takes and returns arrays in the order of the simulated joints."""
        stepped, own = self._stepped, slice(BASE_JOINTS * self.free, None)
        batch = as_simulated(self.experiment, [dynamics.batch()])[1][0]
        periods, targets, efforts, poses, ((model, data),) = self._engine.start(stepped, [batch])
        joints = [model.joint(name).id for name in stepped.joint_names]
        dofs, places = model.jnt_dofadr[joints], model.jnt_qposadr[joints]
        table, drives = targets[stepped.commands.history :, own], self.experiment.transmission
        position, velocity = stepped.restarts.position[0], 0 * stepped.restarts.velocity[0]
        rows, survived = [], float(self.time[-1])
        for time, first, last in zip(self.time, self._ends, self._ends[1:]):
            state = _state(float(time), position, velocity, free=self.free)
            if data.warning.number.any() or not np.isfinite(position).all() or self._has_fallen(state, position):
                survived = float(time)
                break
            target, pose, torque = policy(state)
            if pose is not None:
                earlier = poses[stepped.commands.history + first - 1, 3:]
                poses[stepped.commands.history + first :][: last + 1 - first] = pose * np.repeat(
                    [1, -1 if earlier @ pose[3:] < 0 else 1], [3, 4]
                )
            if torque is None or efforts is None:
                table[first : last + 1] = drives.targets(self.experiment.chunk.data, target[None])[0]
            else:
                efforts[: stepped.commands.history] = 0.0
                efforts[stepped.commands.history :, own][first : last + 1] = drives.drives.motor_effort(torque[None])[0]
            shown, earlier, effort = next(periods).values[0, 0]
            rows.append((position, velocity, target, effort[own]))
            # The encoder may be on the motor's side of a gear, so its reading is carried on for those two steps.
            velocity = data.qvel[dofs]
            position = shown + stepped.timestep * (earlier + 3 * velocity) / 2 if last > 1 else data.qpos[places]
            position = position + batch.encoder_bias[0, stepped.joints.simulated]
        positions, velocities, sent, delivered = map(np.array, zip(*rows))
        base = np.array([positions, velocities])[..., :BASE_JOINTS] if self.free else None
        return Trajectory(self.time[: len(rows)], positions[:, own], sent, delivered, base, survived)

    def _has_fallen(self, state: State, position: Floats) -> bool:
        if state.gravity is None:
            return False
        height = self._stepped.restarts.position[0, 2]
        return bool(position[2] < _FALLEN_HEIGHT * height or -state.gravity[2] < _FALLEN_TILT)

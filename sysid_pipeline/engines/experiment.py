"""Everything that an engine needs to replay one chunk, apart from the candidates."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sysid_pipeline.actuator.controllers.law import ControlLaw
from sysid_pipeline.actuator.transmissions.transmission import Transmission
from sysid_pipeline.engines.joint_roles import JointRoles
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.inertia import linear_parameters
from sysid_pipeline.model.recording import SETTINGS
from sysid_pipeline.model.rigid_body import gravity_effort, mass_matrix
from sysid_pipeline.model.robot import Robot, Toucher
from sysid_pipeline.model.scene import add_to_link, scene_value
from sysid_pipeline.support.arrays import Floats, Ints, Mask

# A slab bounds memory. Its size is fixed, so that sums do not depend on the batch.
_SLAB_STEPS, _SLAB_SAMPLES = 4096, 2048
# Each sample is a weighted sum of the records of this many consecutive steps.
STENCIL = 3
SLIDING = 0.9  # the least size of a smoothed chunk's `direction` at which a joint counts as sliding

# Properties of an `Experiment` that an effect may read.
OF_THE_CHUNK = ("link_inertia", "first_position")


@dataclass(frozen=True, eq=False)
class Actuation:
    """How each of the n simulated joints is driven."""

    commanded: Mask  # (n,) has a motor that acts
    servo: Mask  # (n,) has a position command
    by_law: Mask  # (n,) is driven by the experiment's `law`, and not by a PD law of its own
    explicit: Mask  # (n,) its damping term is not integrated implicitly
    clamped: bool  # effort limits apply
    stall_effort: Floats  # (n,) N m; inf without a DC-motor curve
    no_load_speed: Floats  # (n,) rad/s
    gravity_compensation: Floats  # (L,) the share of each link's source weight that is fed forward
    motor_compensates: Mask  # (n,) that is motor effort, within the clamp; elsewhere it is an outside force


@dataclass(frozen=True, eq=False)
class Commands:
    """Step averages (history + K, n). Row `history` is the first step; None stands for zeros."""

    history: int
    position: Floats
    velocity: Floats | None
    effort: Floats | None
    feedforward: Floats | None
    gain_steps: Ints  # (G,) steps from which the next two apply, starting with 0
    stiffness: Floats  # (G, n) logged; NaN where the candidate's applies
    damping: Floats  # (G, n)
    servo_settings: dict[str, Floats] = field(default_factory=dict)  # the same, for those that the log has
    pose: Floats | None = None  # (history + K, 7) the tool's target

    @property
    def settings(self) -> dict[str, Floats]:
        """Every setting that has a schedule."""
        return {"stiffness": self.stiffness, "damping": self.damping} | self.servo_settings

    @cached_property
    def switching_gains(self) -> Floats | None:
        """(2, history + K, n) logged stiffness and damping, as in `logged_settings`; None if they never change.

        They come in the same message as the target, so they are delayed with it.
        """
        gains = np.nan_to_num([self.stiffness, self.damping], nan=-1.0)
        steps = np.maximum(np.arange(len(self.position)) - self.history, 0)
        return (
            gains[:, np.searchsorted(self.gain_steps, steps, side="right") - 1]
            if np.diff(gains, axis=1).any()
            else None
        )

    @cached_property
    def logged_settings(self) -> Floats:
        """(G, n, SETTINGS), and -1 where the candidate's applies."""
        logged = [self.settings.get(name, np.nan * self.stiffness) for name in SETTINGS]
        return np.nan_to_num(np.stack(logged, axis=-1), nan=-1.0)


@dataclass(frozen=True, eq=False)
class Restarts:
    """The states from which the replay starts: once, or at the start of each window."""

    steps: Ints  # (W,) starting with 0
    position: Floats  # (W, n) as the encoder reads it
    velocity: Floats  # (W, n)
    integral: Floats  # (W, n) of the position error
    balls: Floats  # (W, ball joints, 7): see `Closed`
    windowed: bool = False  # at intervals, and not only after skipped stretches
    base: Floats | None = None  # (2, W, 6) position and velocity of a free base: see `model.free_base`


class Slab(NamedTuple):
    """The steps and samples that are simulated at once."""

    steps: slice
    samples: slice  # those whose stencil ends within `steps`


@dataclass(frozen=True, eq=False)
class Experiment:
    """One chunk on the simulation's time grid, for n simulated joints and S samples."""

    robot: Robot
    chunk: Chunk
    joints: JointRoles
    timestep: float
    actuation: Actuation
    commands: Commands
    restarts: Restarts
    sample_steps: Ints  # (S,) the first step of each sample's stencil
    sample_weights: Floats  # (S, 2, STENCIL) for the state, and for effort
    effort: str | None  # which effort to record: commanded, motor or link
    touching: tuple[Toucher, ...] = ()

    @property
    def transmission(self) -> Transmission:
        """How the motors turn the simulated joints."""
        return self.joints.transmission

    @property
    def law(self) -> ControlLaw:
        """What turns the commands into effort."""
        return self.joints.law

    @cached_property
    def link_inertia(self) -> Floats:
        """(n,) kg m^2 that each joint's links offer with every other joint free, at the median pose."""
        source, simulated = self.robot.source_dynamics, self.joints.simulated
        inertia = mass_matrix(self.robot, replace(source, armature=0 * source.armature), self.joints.held)
        return 1 / np.diag(np.linalg.inv(inertia[np.ix_(simulated, simulated)] + 1e-10 * np.eye(self.size)))

    @cached_property
    def restart_load(self) -> Floats:
        """(W, n) N m that holds the source's links at each restart."""
        position = self.all_positions(self.restarts.position)
        return gravity_effort(self.robot, self.robot.source_dynamics, position)[:, self.joints.simulated]

    @property
    def first_position(self) -> Floats:
        """(n,) rad, from which the restarts' `integral` is counted."""
        return self.joints.gather(self.chunk.integrated_from, 0.0)

    @cached_property
    def setup(self) -> tuple[object, ...]:
        """Equal for two experiments that differ only in their commands, restarts, samples and `OF_THE_CHUNK`."""
        simulated, data = self.joints.simulated, self.chunk.data
        arrays = [simulated, np.delete(self.joints.held, simulated), *vars(self.actuation).values()]
        return (
            self.robot,
            (self.timestep, self.commands.history, data.replays_effort, data.effort_meaning),
            id(self.law) if self.law.joints else None,
            [id(each) for each in self.touching],
            [each.tobytes() if isinstance(each, np.ndarray) else each for each in arrays],
        )

    @property
    def steps(self) -> int:
        """How many steps the replay takes."""
        return int(self.sample_steps[-1]) + STENCIL

    @property
    def size(self) -> int:
        """n, the number of simulated joints."""
        return len(self.joints.simulated)

    @property
    def channels(self) -> tuple[str, ...]:
        """What a rollout records."""
        return ("position", "velocity", "effort")[: 3 if self.effort else 2]

    @property
    def joint_names(self) -> list[str]:
        """Of the simulated joints."""
        return [self.robot.joints[index].name for index in self.joints.simulated]

    @property
    def measured_position(self) -> Floats:
        """(S, n), NaN where it is missing or skipped."""
        return np.where(self.chunk.counted()[:, None], self.joints.gather(self.chunk.data.position.values), np.nan)

    def all_positions(self, position: Floats) -> Floats:
        """(..., J) the whole robot's pose, from the simulated joints' (..., n)."""
        full = np.tile(self.joints.held, (*position.shape[:-1], 1))
        full[..., self.joints.simulated] = position
        return full

    def all_motion(self, motion: Floats) -> Floats:
        """(3, T, J) the whole robot's position, velocity and acceleration, from the simulated joints' (3, T, n).

        A joint rests where it is held, wherever its own is missing.
        """
        whole = np.zeros((3, motion.shape[1], len(self.joints.held)))
        whole[0] = self.joints.held
        simulated = self.joints.simulated
        whole[..., simulated] = np.where(np.isfinite(motion), motion, whole[..., simulated])
        return whole

    @cached_property
    def sliding(self) -> Mask:
        """(S, n) where a smoothed chunk's effort is sure. Near rest, a gear's friction can take any value.

        The samples on either side go too, since the filter spreads into them what the joint did as it turned.
        """
        data = self.chunk.data
        moving = np.abs(self.joints.gather(data.channels["direction"].values, 0.0)) > SLIDING
        padded = np.pad(self.transmission.motors.on_every_motor(moving), ((1, 1), (0, 0)), "edge")
        sure = padded[:-2] & padded[1:-1] & padded[2:]
        # Held-out data in which nothing moves must still be scored.
        is_all_there_is = self.chunk.role != "train" and not sure.any()
        return np.asarray(sure | (data.effort_meaning == "link" or is_all_there_is))

    def with_load(self, candidates: Dynamics) -> Dynamics:
        """With the chunk's known load on the last link, as a point mass at the scene's `load`."""
        if not self.chunk.load:
            return candidates
        link, loaded = self.robot.tool_links(self.joints.simulated)[-1], candidates.map(np.copy)
        place = scene_value(candidates, "load")[..., 0, :]
        add_to_link(loaded, link, linear_parameters(self.chunk.load + 0 * place[..., 0], place, np.zeros((3, 3))))
        return loaded

    def carried_weight(self, pose: Floats) -> Floats:
        """(T, n) N m of gravity compensation at poses (T, J), whether the motors or an outside force supply it."""
        if not self.actuation.gravity_compensation.any():
            return np.zeros((len(pose), self.size))
        source = self.robot.source_dynamics
        carried = replace(source, mass=source.mass * self.actuation.gravity_compensation)
        return gravity_effort(self.robot, carried, pose)[:, self.joints.simulated]

    def effort_scale(self, dynamics: Dynamics) -> Floats:
        """(..., n) the logged effort for each N m."""
        scale = dynamics.current_scale[..., self.joints.simulated]
        return scale if self.chunk.data.effort_meaning == "current" else np.ones(scale.shape)

    def as_driven(self, candidates: Dynamics) -> Dynamics:
        """With any known load. A measured effort that drives the replay has passed all that lies before its sensor."""
        data, candidates = self.chunk.data, self.with_load(candidates)
        if not data.replays_effort:
            return candidates
        passed = (
            "delay",
            "stiffness",
            "damping",
            *(("friction", "viscous", "armature") if data.effort_meaning == "link" else ()),
        )
        gain = 1 / candidates.current_scale if data.effort_meaning == "current" else 1.0
        return candidates.with_values(gain=gain, **dict.fromkeys(passed, 0.0))

    def slabs(self) -> Iterator[Slab]:
        """The whole replay, in parts of bounded size."""
        return iter(self._slabs)

    @cached_property
    def _slabs(self) -> list[Slab]:
        last_steps, step, sample, found = self.sample_steps + STENCIL - 1, 0, 0, []
        most_steps = self.steps if self.chunk.by_torque else _SLAB_STEPS  # such a chunk is not stepped through
        while step < self.steps:
            stop = min(step + most_steps, int(last_steps[min(sample + _SLAB_SAMPLES, len(last_steps)) - 1]) + 1)
            done = int(np.searchsorted(last_steps, stop))
            found.append(Slab(slice(step, stop), slice(sample, done)))
            step, sample = stop, done
        return found

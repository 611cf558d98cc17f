"""The torque residual's engine. It follows the measured motion, and gives the effort that this takes.

    effort = Y(q, v, a) inertials + armature a + viscous v + friction direction + springs + offset, `effort_lag` late

No controller appears, so it suits an arm whose controller is unknown, or too stiff for its error to show anything.
"""

from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np

from sysid_pipeline.actuator.registry import run_hook, value_of
from sysid_pipeline.actuator.torque_laws import joint_laws, passes_for
from sysid_pipeline.engines.base import Engine, Motion
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.inertia import linear_parameters
from sysid_pipeline.model.newton_euler import regressor
from sysid_pipeline.model.rigid_body import inverse_dynamics
from sysid_pipeline.model.scene import gravity_on
from sysid_pipeline.support.arrays import Floats


def measured_motion(experiment: Experiment, samples: slice = slice(None)) -> Floats:
    """(4, S, n) position, velocity, acceleration and direction of a smoothed chunk."""
    channels, joints = experiment.chunk.data.channels, experiment.joints
    names = ("position", "velocity", "acceleration", "direction")
    motion = joints.gather(np.array([channels[name].values[samples] for name in names]))
    motion[0] = np.where(np.isfinite(motion[0]), motion[0], joints.held[joints.simulated])
    return np.nan_to_num(motion)


@lru_cache(maxsize=32)
def _regressor(experiment: Experiment, start: int, stop: int, biases: tuple[float, ...], axis: int | None) -> Floats:
    """(10 L, S n) for a slab: under the robot's own gravity, or its change for 1 m/s^2 more along an `axis`."""
    motion = experiment.all_motion(measured_motion(experiment, slice(start, stop))[:3])
    motion[0] -= biases
    gravity = experiment.robot.gravity
    if axis is not None:
        motion[1:], gravity = 0.0, np.eye(3)[axis]
    rows = regressor(experiment.robot, motion, gravity)[:, experiment.joints.simulated]
    return np.moveaxis(rows, (0, 1), (2, 3)).reshape(10 * len(experiment.robot.links), -1)


def _links_effort(experiment: Experiment, candidates: Dynamics, samples: slice) -> Floats:
    """(B, S n) in N m. Candidates share a regressor unless their encoders' biases differ."""
    inertials = linear_parameters(candidates.mass, candidates.com, candidates.inertia).reshape(len(candidates), -1)
    tilt = gravity_on(experiment.robot.gravity, candidates) - experiment.robot.gravity
    alike: dict[tuple[float, ...], list[int]] = {}
    for index, biases in enumerate(candidates.encoder_bias.tolist()):
        alike.setdefault(tuple(biases), []).append(index)
    effort = np.empty((len(candidates), (samples.stop - samples.start) * experiment.size))
    for biases, members in alike.items():
        if len(members) == 1 and members[0] > 0:  # one robot's effort takes far less time than a regressor
            motion = experiment.all_motion(measured_motion(experiment, samples)[:3])
            motion[0] -= biases
            alone = candidates[members[0]]
            needed = inverse_dynamics(experiment.robot, alone, motion, gravity_on(experiment.robot.gravity, alone))
            effort[members] = needed[:, experiment.joints.simulated].ravel()
            continue
        rows = partial(_regressor, experiment, samples.start, samples.stop, biases)
        effort[members] = inertials[members] @ rows(None)
        for axis in range(3) if tilt.any() else ():
            effort[members] += (tilt[members, axis, None] * inertials[members]) @ rows(axis)
    return effort


def _with_joint_terms(experiment: Experiment, candidates: Dynamics, motion: Floats, load: Floats) -> Floats:
    """(B, S, n) the motors' effort at the joints, where the links take `load` (B, S, n)."""
    motors = experiment.transmission.motors
    (position, velocity, acceleration), direction = motors.motor_motion(motion[:3]), motion[3]
    load = motors.motor_effort(load)
    effects, values = joint_laws(candidates)
    values = {name: batch[:, None, experiment.joints.simulated] for name, batch in values.items()}
    values |= {"velocity": velocity, "rate": velocity, "reading": position, "outside": -load}
    values |= {"timestep": np.array(experiment.timestep), "drive_damping": np.zeros(())}
    effort = load
    for _ in range(passes_for(values)):
        signals = values | {"effort": effort}
        run_hook("joint", effects, signals)
        taken = signals["inertia"] * acceleration + signals["drag"] * velocity + signals["budget"] * direction
        effort = load + taken + (0.0 if signals["applied"] is effort else effort - signals["applied"])
    return motors.joint_effort(effort)


def _delayed(effort: Floats, samples: Floats) -> Floats:
    """(B, S, n) later by a share (B, 1, n) of a sample, along the parabola through each sample and its neighbours."""
    if not samples.any():
        return effort
    padded = np.pad(effort, ((0, 0), (1, 1), (0, 0)), "reflect", reflect_type="odd")
    before, after = padded[:, :-2], padded[:, 2:]
    return effort + samples / 2 * (before - after + samples * (before + after - 2 * effort))


class InverseDynamicsEngine:
    """An `Engine` for the chunks that are fitted by torque. Any others go to `replaying`."""

    def __init__(self, replaying: Engine | None = None) -> None:
        self._replaying = replaying
        self.name = replaying.name if replaying else "inverse_dynamics"
        self.fast = replaying.fast if replaying else True
        self.difference_step = replaying.difference_step if replaying else 1e-7

    def refusal(self, experiment: Experiment) -> str | None:
        """See `Engine`."""
        if experiment.chunk.by_torque:
            return None
        return self._replaying.refusal(experiment) if self._replaying else "a replay"

    def rollout(self, experiment: Experiment, candidates: Dynamics) -> Iterator[Motion]:
        """See `Engine`. Position and velocity are the measured ones."""
        if not experiment.chunk.by_torque:
            assert self._replaying is not None
            yield from self._replaying.rollout(experiment, candidates)
            return
        candidates, simulated = experiment.with_load(candidates), experiment.joints.simulated
        joints = [experiment.robot.joints[index] for index in simulated]
        spring, rest = np.array([[joint.spring_stiffness, joint.spring_rest] for joint in joints]).T
        for _, samples in experiment.slabs():
            motion = measured_motion(experiment, samples)
            effort = _links_effort(experiment, candidates, samples).reshape(len(candidates), *motion.shape[1:])
            effort += spring * (motion[0] - rest)
            if experiment.chunk.data.effort_meaning != "link":
                carried = experiment.carried_weight(experiment.all_positions(motion[0]))
                effort -= carried * ~experiment.actuation.motor_compensates
                effort = _with_joint_terms(experiment, candidates, motion, effort)
            lag = value_of(candidates, "effort_lag")[:, None, simulated]
            effort = _delayed(effort, lag / experiment.chunk.data.position.period)
            values = np.empty((len(candidates), motion.shape[1], 3, len(simulated)))
            values[:, :, 0] = motion[0] - candidates.encoder_bias[:, None, simulated]
            values[:, :, 1] = motion[1]
            values[:, :, 2] = effort + value_of(candidates, "effort_offset")[:, None, simulated]
            yield Motion(samples, values)

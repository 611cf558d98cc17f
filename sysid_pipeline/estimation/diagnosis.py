"""Where the error that a fit leaves is, and with what it varies.

The torque that would turn the replay into the log is regressed on a plain dictionary of signals. The fit has already
taken out all that the model's own terms explain, so a signal is judged by what it adds to those.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sysid_pipeline.engines.base import Engine, in_threads
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.estimation.noise import EFFECTIVE_SAMPLES_PER_JOINT
from sysid_pipeline.estimation.outliers.outside_effort import OutsideEffort, outside_effort
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.recording import Signal
from sysid_pipeline.support.arrays import Floats


class Motion(NamedTuple):
    """Signals (T, n) of the replay, for its n joints. The log's would hold the very error that they are to explain."""

    angle: Floats
    speed: Floats
    direction: Floats
    acceleration: Floats
    effort: Floats
    tracking_error: Floats  # zero for a joint with no position command
    drag: Floats
    gear_friction: Floats
    sag: Floats
    clock_drift: Floats
    warming: Floats


class Cause(NamedTuple):
    """An entry of the dictionary."""

    words: str
    signals: Floats  # (T, k)
    fix: str = ""  # given if no family could have this cause, so that no values can be right until it is mended


class Leftover(NamedTuple):
    """The joint with the most error."""

    joint: str
    share_of_error: float  # of all joints' squared position error
    cause: Cause | None  # None if no signal explains more than chance would
    explained: float  # the share of its unexplained torque's square that the cause explains

    @property
    def sentence(self) -> str:
        """For the user."""
        where = f"{'Most of the' if self.share_of_error > 0.5 else 'The largest'} error is on {self.joint}"
        if self.cause is None:
            return f"{where}, and follows none of the joints' angles, speeds or efforts."
        return f"{where}, and {self.explained:.0%} of it varies with {self.cause.words}."


def diagnose(experiments: Sequence[Experiment], engine: Engine, dynamics: Dynamics) -> Leftover | None:
    """None if the replay diverges, or if a robot stands, since the ground's torque is then unknown."""
    hanging = [experiment for experiment in experiments if not experiment.chunk.support.has_unknown_forces]
    found = in_threads(lambda experiment: outside_effort(experiment, engine, dynamics), hanging)
    signals = [signal for signal in found if signal]
    signals = [signal for signal in signals if signal.experiment.joint_names == signals[0].experiment.joint_names]
    if not signals:
        return None
    squares = np.nansum(np.vstack([signal.error for signal in signals]) ** 2, axis=0)
    joint = int(np.argmax(squares))
    torque = np.concatenate([signal.effort[:, joint] for signal in signals])
    motion = Motion(*np.concatenate([_motion(signal) for signal in signals], axis=1))
    fitted_terms = [motion.direction, motion.speed, motion.acceleration, motion.effort, motion.tracking_error]
    known = np.column_stack([np.ones(len(torque)), *(term[:, joint] for term in fitted_terms)])
    causes = list(_dictionary(motion, signals[0].experiment, joint))
    rows = np.isfinite(np.column_stack([torque, known, *(cause.signals for cause in causes)])).all(axis=1)
    if rows.sum() < 10 * EFFECTIVE_SAMPLES_PER_JOINT:
        return None
    left = min(_unexplained(torque[rows], known[rows]), float(np.sum(torque[rows] ** 2)) + 1e-300)
    shares = [_unexplained(torque[rows], np.hstack([known, cause.signals])[rows]) / left for cause in causes]
    # Akaike's criterion, with a charge for being the best of many.
    merits = [
        -EFFECTIVE_SAMPLES_PER_JOINT * np.log(share) - 2 * cause.signals.shape[1] - 2 * np.log(len(causes))
        for share, cause in zip(shares, causes)
    ]
    best = int(np.argmax(merits))
    name, share_of_error = signals[0].experiment.joint_names[joint], float(squares[joint] / max(squares.sum(), 1e-300))
    return Leftover(name, share_of_error, causes[best] if merits[best] > 0 else None, 1 - shares[best])


def _unexplained(target: Floats, signals: Floats) -> float:
    """The sum of squares that signals (T, k) leave of a target (T,), when each half of it is predicted from the other.

    A log with few poses is fitted by any few signals, and is not predicted by them.
    """
    scaled, early = signals / (np.linalg.norm(signals, axis=0) + 1e-300), np.arange(len(target)) < len(target) / 2
    left = 1e-300
    for half in (early, ~early):
        weights = np.linalg.lstsq(scaled[half], target[half], rcond=1e-6)[0]
        left += float(np.sum((target[~half] - scaled[~half] @ weights) ** 2))
    return left


def _motion(signal: OutsideEffort) -> Floats:
    """(fields of `Motion`, T, n) for one chunk."""
    experiment, (speed, acceleration, effort, angle) = signal.experiment, signal.demand
    commands, targets = experiment.chunk.data.channels.get("position_command"), angle
    if commands is not None:
        logged = Signal(commands.time, experiment.joints.gather(commands.values)).interpolated_at(signal.time)
        targets = np.where(np.isfinite(logged), logged, angle)
    time = signal.time[:, None]
    motion = Motion(
        angle=angle,
        speed=speed,
        direction=np.sign(speed),
        acceleration=acceleration,
        effort=effort,
        tracking_error=targets - angle,
        drag=speed * np.abs(speed),
        gear_friction=np.abs(effort) * np.sign(speed),
        sag=effort * np.abs(effort).sum(axis=1, keepdims=True),
        clock_drift=time * np.gradient(targets, signal.period, axis=0),
        warming=time * effort,
    )
    return np.array([signal.smoothed_alike(values) for values in motion])


def _dictionary(motion: Motion, experiment: Experiment, joint: int) -> Iterator[Cause]:
    yield Cause("its angle, as a spring's or a cable's would", motion.angle[:, [joint]])
    yield Cause("its speed, otherwise than friction does", motion.drag[:, [joint]])
    yield Cause("its load, as a gear's friction would", motion.gear_friction[:, [joint]])
    yield Cause("time and effort, as when a motor warms", motion.warming[:, [joint]])
    yield Cause(
        "the effort that all motors draw together, as when their supply sags",
        motion.sag[:, [joint]],
        "Record on a stiffer supply or a full battery.",
    )
    yield Cause(
        "time and speed, as when the commands' clock runs at another rate than the sensors'",
        motion.clock_drift[:, [joint]],
        "Stamp commands and measurements from one clock, or record shorter logs.",
    )
    robot, simulated = experiment.robot, experiment.joints.simulated
    above = robot.joints_above(robot.joints[simulated[joint]].link)
    for other, index in enumerate(simulated):
        if other != joint and (index in above or simulated[joint] in robot.joints_above(robot.joints[index].link)):
            name = robot.joint_names[index]
            yield Cause(f"the acceleration of {name}, as when an inertia is wrong", motion.acceleration[:, [other]])
            yield Cause(
                f"the angle and the effort of {name}, as when a linkage or a belt couples the two",
                np.column_stack([motion.angle[:, [joint, other]], motion.effort[:, other]]),
                f"Check that the log gives each joint's own angle, and not a motor's or one that includes {name}'s.",
            )

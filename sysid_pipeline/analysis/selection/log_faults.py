"""Faults of a log that a model could be bent to fit: signs, joint order, exchanged channels and the clock.

Each is a way to mend the log. Inverse dynamics ranks them cheaply, and only the likeliest are fitted.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from sysid_pipeline.analysis.bench import ReplayBench
from sysid_pipeline.analysis.checks.lag import response_lag
from sysid_pipeline.analysis.checks.limits import exchange, reversal
from sysid_pipeline.analysis.selection.trials import Fit, Model, Trials
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.fitting.regression import commanded_effort, smoothed_motion
from sysid_pipeline.model.recording import COMMANDS, MEASURED, Recording, Signal
from sysid_pipeline.model.rigid_body import gravity_effort, inverse_dynamics
from sysid_pipeline.support.arrays import Floats, Ints
from sysid_pipeline.support.findings import Finding

_SIGNED = (*MEASURED, *COMMANDS)
_INSTANTS, _FITTED, _SECONDS = 240, 3, 20.0
_PROMISING = 0.9  # of the regression's error
_CLOCK_RATES = [rate for rate in 2.0 ** np.linspace(-2, 2, 81) if abs(np.log(rate)) > 0.1]
_ITERATIONS = 8


@dataclass(frozen=True, eq=False)
class LogFault:
    """What may be wrong, how the log would be mended, and the mapping that does it."""

    code: str
    cause: str
    fix: str
    mend: Callable[[Recording], Recording]

    def refit(self, trials: Trials, fit: Fit, fresh: Sequence[Model]) -> float:
        """The position error on the mended log, as a share of that on the log as it is."""
        short = trials.bench.excerpts(_SECONDS)
        mended = replace(short, chunks=[replace(each, data=self.mend(each.data)) for each in short.chunks])
        errors = []
        for bench, starts in ((short, [fit.model]), (mended, [fit.model, *fresh])):
            own = trials.on(bench)
            errors.append(min(own.position_errors(own.fit(start, _ITERATIONS)).rmse for start in starts))
        return errors[1] / errors[0]

    def finding(self, share: float) -> Finding:
        """As an error, with the evidence."""
        return Finding(
            self.code, "error", f"{self.cause}: mending that removes {1 - share:.0%} of the error.", self.fix
        )


def _reversed(data: Recording, joint: str) -> Recording:
    signs = np.where(np.array(data.joints) == joint, -1.0, 1.0)
    signed = {name: Signal(each.time, each.values * signs) for name, each in data.channels.items() if name in _SIGNED}
    return replace(data, channels=data.channels | signed)


def _swapped(data: Recording, one: str, other: str) -> Recording:
    return replace(data, joints=tuple({one: other, other: one}.get(name, name) for name in data.joints))


def _exchanged(data: Recording) -> Recording:
    position, commands = data.position, data.channels["position_command"]
    exchanged = {"position": Signal(position.time, commands.held_at(position.time)), "position_command": position}
    return replace(data, channels=data.channels | exchanged)


def _on_a_slower_clock(data: Recording, rate: float) -> Recording:
    return replace(data, channels={name: Signal(each.time * rate, each.values) for name, each in data.channels.items()})


class _Regression:
    """Each joint's drive effort, as a positive multiple of its links' plus its own inertia, drag and friction."""

    def __init__(self, experiments: Sequence[Experiment]) -> None:
        self.robot, self.joints = experiments[0].robot, experiments[0].joints.simulated
        alike = [each for each in experiments if np.array_equal(each.joints.simulated, self.joints)]
        smoothed = [smoothed_motion(each, _INSTANTS // len(alike) + 4) for each in alike]
        self.motion = np.concatenate([each.motion for each in smoothed], axis=1)
        # The multiple is free, so a stiffness that is missing or far off does no harm.
        unit_drive = self.robot.dynamics.with_values(stiffness=1.0, damping=0.0)
        self.effort = np.zeros(self.motion.shape[1:])
        self.effort[:, self.joints] = np.vstack(
            [commanded_effort(one, unit_drive, own) for one, own in zip(alike, smoothed)]
        )
        self.carried = replace(
            self.robot.dynamics, mass=self.robot.dynamics.mass * alike[0].actuation.gravity_compensation
        )

    def error(self, order: Ints, signs: Floats, rate: float = 1.0) -> float:
        """The geometric mean over the joints of what is unexplained, for the log mended in this way."""
        motion = self.motion[..., order] * signs / (rate ** np.arange(3))[:, None, None]
        effort, links = self.effort[:, order] * signs, inverse_dynamics(self.robot, self.robot.dynamics, motion)
        if self.carried.mass.any():
            links -= gravity_effort(self.robot, self.carried, motion[0])
        errors = []
        for joint in self.joints:
            speed = motion[1, :, joint]
            terms = np.column_stack([links[:, joint], motion[2, :, joint], speed, np.sign(speed)])
            moving = np.abs(speed) >= 0.1 * np.abs(speed).max()
            weights = np.linalg.lstsq(terms[moving], effort[moving, joint])[0]
            if weights[0] < 0:
                weights = np.append(0.0, np.linalg.lstsq(terms[moving, 1:], effort[moving, joint])[0])
            errors.append(np.linalg.norm((terms @ weights - effort[:, joint])[moving]) + 1e-12)
        return float(np.exp(np.mean(np.log(errors))))


def _ranked(bench: ReplayBench) -> Iterator[tuple[float, LogFault]]:
    regression, data = _Regression(bench.training), bench.training[0].chunk.data
    names, count = bench.robot.joint_names, len(bench.robot.joints)
    order, signs = np.arange(count), np.ones(count)
    as_logged = regression.error(order, signs)
    logged = [int(joint) for joint in regression.joints if names[joint] in data.joints]
    for joint in logged:
        name = names[joint]
        cause = f"The log counts {name} the other way round than the model does"
        fault = LogFault(
            "reversed_joint", cause, f"In the mapping, {reversal(data, name)}.", partial(_reversed, joint=name)
        )
        yield regression.error(order, np.where(order == joint, -1.0, 1.0)) / as_logged, fault
    for pair in combinations(logged, 2):
        one, other = (names[joint] for joint in pair)
        fix = f"In the mapping, {exchange(one, other)}."
        fault = LogFault(
            "swapped_joints", f"The log's {one} and {other} are exchanged", fix, partial(_swapped, one=one, other=other)
        )
        swapped = order.copy()
        swapped[list(pair)] = pair[::-1]
        yield regression.error(swapped, signs) / as_logged, fault
    if "velocity" not in data.channels:  # with it, the log's own check compares the two
        error, rate = min((regression.error(order, signs, rate), rate) for rate in _CLOCK_RATES)
        fix = f"Set `time: {{scale: {rate:.3g}}}` in the mapping, or the true rate if you know it."
        cause = f"The motion fits a clock on which each of the log's seconds lasts about {rate:.3g} s"
        yield error / as_logged, LogFault("time_scale", cause, fix, partial(_on_a_slower_clock, rate=rate))


def likely_faults(bench: ReplayBench) -> list[LogFault]:
    """The few that are worth a fit, the likeliest first."""
    if any(chunk.standing for chunk in bench.chunks):
        return []
    faults = []
    lag = response_lag(max(bench.training, key=lambda each: each.chunk.duration).chunk.data)
    if lag is not None and lag < 0 and all("position_command" in each.data.channels for each in bench.chunks):
        fix = (
            "In the mapping, exchange their fields, as in `position: {field: position_command}` and "
            "`position_command: {field: position}`."
        )
        faults.append(LogFault("exchanged_channels", "Commands and positions are exchanged", fix, _exchanged))
        cause = f"The motion comes {-lag:.3f} s before its commands, so their stamps are late"
        faults.append(
            LogFault("commands_late", cause, "Set `align: auto`.", partial(Recording.shifted, seconds=2 * lag - 0.02))
        )
    ranked = sorted(_ranked(bench), key=lambda each: each[0])
    return faults + [fault for share, fault in ranked[:_FITTED] if share < _PROMISING]

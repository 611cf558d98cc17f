"""One time step of the identified actuators, on the arrays of any library."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .numbers import MIXING, MOTORS, STEPS
from .numpy_arrays import absolute, clip, concatenate, stack, where

Signals = dict[str, Any]  # every value and state by name, each (..., n) for n joints
_COMMANDS = ("target", "velocity_target", "effort_command")


def run_steps(hook: str, signals: Signals) -> None:
    """Run one hook of each effect, on the joints that have that effect."""
    for step, reads, writes, acts in STEPS[hook]:
        result = step(*(signals[name] for name in reads))
        for name, value in zip(writes, result if len(writes) > 1 else [result]):
            signals[name] = value if acts is None else where(signals[acts] > 0, value, signals.get(name, 0.0))


class Drives:
    """Each method takes signals and returns later ones. `commands` is (targets, velocity targets, efforts)."""

    def __init__(self, array: Callable[[Any], Any]) -> None:
        self.array, self.is_direct = array, MIXING is None and MOTORS is None
        if not self.is_direct:
            same = np.eye(len(MOTORS if MIXING is None else MIXING))
            mixing, motors = (same if matrix is None else np.array(matrix) for matrix in (MIXING, MOTORS))
            self.mixing, self.unmixing = array(mixing), array(np.linalg.pinv(mixing))
            self.motors, self.to_joints = array(motors), array(np.linalg.inv(motors))

    def _for_drives(self, signals: Signals, commands: Any) -> Any:
        target, velocity, effort = commands
        if not self.is_direct:
            target, velocity, effort = target @ self.mixing.T, velocity @ self.mixing.T, effort @ self.unmixing
        return stack([clip(target, signals["least_target"], signals["most_target"]), velocity, effort])

    def restarted(self, signals: Signals, commands: Any, state: Any, load: Any, carried: Any, steps: int) -> Signals:
        """As if `commands` had long been sent. `steps` must exceed the delay.

        `state` is the encoders' position and velocity. `load` (N m) holds the links, and `carried` is fed forward.
        """
        first, zero = self._for_drives(signals, commands), 0.0 * load
        signals = (
            {name: zero for hook in STEPS.values() for _, reads, _, _ in hook for name in reads}
            | {"mean_load": load - carried}
            | signals
        )
        signals.update(zip(_COMMANDS, first), position=state[0], velocity=state[1])
        signals.update(load=load, outside=zero, history=stack([first] * steps))
        signals["ages"] = self.array(np.arange(steps).reshape(-1, *[1] * load.ndim))
        run_steps("first_command", signals)
        run_steps("start", signals)
        return signals

    def reading(self, signals: Signals, state: Any) -> Any:
        """The positions that the robot would log, rad, when its links have this position and velocity."""
        signals = signals | {"position": state[0], "velocity": state[1]}
        run_steps("sense", signals)
        return signals["shown"] + signals["encoder_bias"]

    def stepped(self, signals: Signals, commands: Any, state: Any, carried: Any, law: Any = None) -> Signals:
        """With what the simulator must apply at each motor in this step.

        That is the effort `applied`, dry friction of up to `budget`, viscous `drag`, and `inertia` as the armature.
        `applied` falls with speed by `drive_damping`, which must be integrated implicitly. `lifted` acts on the joints.
        """
        signals = signals | {"position": state[0], "velocity": state[1]}
        signals["history"] = concatenate([self._for_drives(signals, commands)[None], signals["history"][:-1]])
        # A delay between two steps takes a share of each.
        shares = clip(1.0 - absolute(signals["ages"] - signals["delay"] / signals["timestep"]), 0.0, 1.0)
        signals.update(zip(_COMMANDS, (shares[:, None] * signals["history"]).sum(0)))
        by_motor = carried * signals["motor_compensates"]
        signals.update(lifted=carried - by_motor, feedforward=by_motor * (MIXING is None))
        run_steps("sense", signals)
        run_steps("command", signals)
        if law:
            signals["effort_command"] = signals["effort_command"] + law(signals)
        if self.is_direct:
            run_steps("drive", signals)
        else:
            self._drive_through_gearing(signals, by_motor)
        run_steps("joint", signals)
        return signals

    def _drive_through_gearing(self, signals: Signals, by_motor: Any) -> None:
        """Each drive acts in its own coordinates, and the results are left in the motors'."""
        reading, rate = signals["reading"], signals["rate"]
        signals.update(reading=reading @ self.mixing.T, rate=rate @ self.mixing.T)
        run_steps("drive", signals)
        signals.update(reading=reading, rate=rate)
        signals["drive_damping"] = signals["drive_damping"] @ (self.mixing @ self.to_joints) ** 2
        signals["effort"] = signals["effort"] @ self.mixing + by_motor * (MIXING is not None)
        signals.update({name: signals[name] @ self.motors.T for name in ("velocity", "reading", "rate")})
        signals.update({name: signals[name] @ self.to_joints for name in ("effort", "outside")})

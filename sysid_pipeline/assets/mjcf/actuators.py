"""MuJoCo's affine actuators as the gains and limits of one drive."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

UNLIMITED = (-np.inf, np.inf)


def is_symmetric(low: float, high: float) -> bool:
    """The model has one effort limit for both directions."""
    return bool(np.isclose(-low, high, rtol=1e-3))


@dataclass(frozen=True)
class AffineActuator:
    """force = gain * control + bias[0] + bias[1] * gear * q + bias[2] * gear * v, applied through `gear`."""

    gain: float
    bias: tuple[float, float, float]
    gear: float = 1.0
    control_range: tuple[float, float] = UNLIMITED
    force_range: tuple[float, float] = UNLIMITED
    delay: float = 0.0

    @property
    def effort_range(self) -> tuple[float, float]:
        """The least and greatest effort at the joint, N m."""
        low, high = self.force_range
        if not any(self.bias) and self.gain:
            commanded = sorted(self.gain * limit for limit in self.control_range)
            low = max(low, commanded[0])
            high = min(high, commanded[1])
        low, high = sorted((self.gear * low, self.gear * high))
        return low, high

    def unsupported(self) -> str | None:
        """What about this actuator no engine simulates, if anything."""
        if self.bias[0] or self.bias[1] > 0 or self.bias[2] > 0:
            return "a constant or destabilising bias"
        return None if is_symmetric(*self.effort_range) else "an effort range that is not symmetric"


def as_drive(actuators: Sequence[AffineActuator]) -> tuple[dict[str, float], tuple[float, float]]:
    """The `Dynamics` values of the actuators on one joint, and the range of its position target."""
    values = {
        "stiffness": sum(abs(each.bias[1]) * each.gear**2 for each in actuators),
        "damping": sum(abs(each.bias[2]) * each.gear**2 for each in actuators),
        "effort_limit": sum(each.effort_range[1] for each in actuators) if actuators else np.inf,
        "delay": max((each.delay for each in actuators), default=0.0),
    }
    for each in actuators:
        if each.bias[1] and each.gain and each.gear:
            low, high = sorted(-each.gain * limit / (each.bias[1] * each.gear) for limit in each.control_range)
            return values, (low, high)
    return values, UNLIMITED

"""MuJoCo's affine actuators as the gains and limits of one drive."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

UNLIMITED = (-np.inf, np.inf)
_FAR = 1e6  # N m


def as_limit(low: float, high: float) -> dict[str, float]:
    """An effort range as `effort_limit` about `effort_centre`. A range that is open on one side ends far off."""
    if np.isclose(-low, high, rtol=1e-3):
        return {"effort_limit": high}
    low, high = max(low, -_FAR), min(high, _FAR)
    return {"effort_limit": (high - low) / 2, "effort_centre": (high + low) / 2}


@dataclass(frozen=True)
class AffineActuator:
    """force = gain * control + bias[0] + bias[1] * gear * q + bias[2] * gear * v, applied through `gear`."""

    gain: float
    bias: tuple[float, float, float]
    gear: float = 1.0
    control_range: tuple[float, float] = UNLIMITED
    force_range: tuple[float, float] = UNLIMITED
    delay: float = 0.0
    lag: float = 0.0  # s, the time constant of a filter on the control
    further: dict[str, float] = field(default_factory=dict)  # other values of the joint, such as its `integral`
    left_out: tuple[str, ...] = ()  # the parts of its law that nothing here simulates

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
        return "a constant or destabilising bias" if self.bias[0] or self.bias[1] > 0 or self.bias[2] > 0 else None


def as_drive(
    actuators: Sequence[AffineActuator], joint_range: tuple[float, float] = UNLIMITED
) -> tuple[dict[str, float], tuple[float, float]]:
    """The `Dynamics` values of the actuators on one joint, and the range of its position target."""
    low, high = np.sum([each.effort_range for each in actuators], axis=0) if actuators else UNLIMITED
    values = as_limit(max(low, joint_range[0]), min(high, joint_range[1])) | {
        "stiffness": sum(abs(each.bias[1]) * each.gear**2 for each in actuators),
        "damping": sum(abs(each.bias[2]) * each.gear**2 for each in actuators),
        "target_lag": max((each.lag for each in actuators), default=0.0),
        "delay": max((each.delay for each in actuators), default=0.0),
    }
    for actuator in actuators:
        values |= actuator.further
    for each in actuators:
        if each.bias[1] and each.gain and each.gear:
            low, high = sorted(-each.gain * limit / (each.bias[1] * each.gear) for limit in each.control_range)
            return values, (low, high)
    return values, UNLIMITED

"""What counts as a policy's failure. No limit here depends on how well the policy usually does."""

import numpy as np

from sysid_pipeline.engines.closed_loop import Trajectory
from sysid_pipeline.support.arrays import Floats

_ASTRAY = 0.25  # rad or m RMS, about 15 degrees
_SHAKING, _SHAKING_HZ = 0.05, 2.0  # rad or m RMS, about 3 degrees; and above what frequency
_AT_A_STOP = 0.25  # share of the time
DEFINITION = (
    "A robot on the ground fails if it falls: to half its height, or by 60 degrees. One on a fixed base fails if, in "
    f"the second half of the run, a joint is over {_ASTRAY:g} rad RMS from its target or from its motion on the fitted "
    f"robot, shakes by over {_SHAKING:g} rad RMS above {_SHAKING_HZ:g} Hz, or is against a stop a quarter of the time."
)


def failure(found: Trajectory, on_the_fit: Trajectory, seconds: float, limits: Floats) -> str | None:
    """How it fails, as a verb, or None. `limits` (2, n) are the joints' stops."""
    if found.survived < seconds:
        return "diverges" if found.base is None else "falls"
    if found.base is not None or len(found.time) < 2:
        return None
    late = slice(len(found.time) // 2, None)
    position = found.position[late]
    if _worst_rms(_fast_part(found)[late]) > _SHAKING:
        return "shakes"
    if _worst_rms(position - np.roll(found.target, 1, axis=0)[late]) > _ASTRAY:
        return "misses its targets"
    if len(on_the_fit.time) == len(found.time) and _worst_rms(position - on_the_fit.position[late]) > _ASTRAY:
        return "strays"
    if np.mean((position < limits[0]) | (position > limits[1]), axis=0).max() > _AT_A_STOP:
        return "presses on a stop"
    return None


def _worst_rms(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2, axis=0)).max())


def _fast_part(found: Trajectory) -> Floats:
    """(T, n) the motion through a high-pass filter of the fourth order, with no phase."""
    # Continued by its own mirror image, and less the line between its ends, a motion has no jump or corner there.
    bowed = found.position - np.linspace(found.position[0], found.position[-1], len(found.time))
    periodic = np.vstack([bowed, -bowed[-2:0:-1]])
    powers = (np.fft.rfftfreq(len(periodic), found.time[1] - found.time[0])[:, None] / _SHAKING_HZ) ** 4
    return np.fft.irfft(np.fft.rfft(periodic, axis=0) * powers / (1 + powers), len(periodic), axis=0)[: len(bowed)]

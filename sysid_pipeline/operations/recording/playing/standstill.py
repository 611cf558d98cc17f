"""Notice a jam or a frozen encoder in a motion that is too small for its tracking error to show it."""

from __future__ import annotations

import numpy as np

from .guard import Array

_STILL = 0.1  # of the swing, within which a joint counts as standing
_SECONDS = 1.0  # longer than a sound joint stands as it turns back


class Standstill:
    """The first pass shows that each joint follows a `swing` (n,) to either side, so it must not stand through one."""

    def __init__(self, swing: Array, time: float, start: Array) -> None:
        self._swing, self._position = swing, start
        self._since = np.full(len(swing), time)  # s
        self._least_target, self._most_target = start, start

    def stuck(self, time: float, position: Array, target: Array) -> Array:
        """Take one reading (n,), at a time in s, and say which joints (n,) are stuck."""
        moved = np.abs(position - self._position) > _STILL * self._swing
        self._position = np.where(moved, position, self._position)
        self._since = np.where(moved, time, self._since)
        self._least_target = np.where(moved, target, np.minimum(self._least_target, target))
        self._most_target = np.where(moved, target, np.maximum(self._most_target, target))
        return (time - self._since > _SECONDS) & (self._most_target - self._least_target > 2 * self._swing)

"""The one guard through which every target passes on its way to a driver."""

from __future__ import annotations

from typing import Any

import numpy as np

Array = Any  # (n,) rad or m


class Guard:
    """Keeps each target within its joint's range, and within `step` (n,) of the one before.

    A position servo runs to any goal at full torque, so nothing else may make a target. A joint that rests past its
    limit at the `start` (n,) is not jerked back into its range, but is never sent further out than it was last.
    """

    def __init__(self, start: Array, lower: Array, upper: Array, step: Array) -> None:
        self.lower, self.upper, self.step = lower, upper, step
        self.target = start  # the last that was sent
        self.has_sent = False
        self.least, self.most = start, start  # of all that were sent

    def allowed(self, wanted: Array) -> Array:
        """The nearest target to `wanted` that may come next."""
        lower = np.maximum(self.target - self.step, np.minimum(self.lower, self.target))
        upper = np.minimum(self.target + self.step, np.maximum(self.upper, self.target))
        return np.clip(np.where(np.isfinite(wanted), wanted, self.target), lower, upper)

    def note_sent(self, target: Array) -> None:
        """The driver has taken this target."""
        self.target, self.has_sent = target, True
        self.least, self.most = np.minimum(self.least, target), np.maximum(self.most, target)

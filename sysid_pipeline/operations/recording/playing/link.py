"""The player's only way to a driver. It trusts nothing that comes back, and guards all that goes out."""

from __future__ import annotations

import time
from typing import Any

import numpy as np

from .guard import Array, Guard
from .watchdog import AT_REST, IN_MOTION, Watchdog

LATE = 2.5  # periods that one read or send may take


class Stop(Exception):
    """A safety rule ends the motion. `code` names the rule."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


class Miss(Stop):
    """A read or a send has failed. One lost packet is routine, so this ends the motion only if it keeps happening."""


def described(error: BaseException) -> str:
    """A driver's error, as a phrase."""
    return f"{type(error).__name__}: {error}"


class Link:
    """Arrays here have an entry for each of the driver's joints, moved or not."""

    def __init__(self, driver: Any, period: float, watchdog: Watchdog) -> None:
        self._driver, self._watchdog = driver, watchdog
        self.joints, self.period = list(driver.joints), period
        # A simulated robot may bring a clock of its own, so that nobody waits for it.
        self.now, self._sleep = getattr(driver, "now", time.perf_counter), getattr(driver, "sleep", time.sleep)
        self.guard: Guard | None = None  # nothing can be sent until the robot's pose is known

    def sleep(self, seconds: float) -> None:
        """On the driver's clock."""
        with self._watchdog.allowing(seconds + IN_MOTION, "sleep"):
            self._sleep(seconds)

    def read(self) -> tuple[float, dict[str, Array]]:
        """When the robot was read, in s, and its `position` with any `velocity` and `effort`. Raises `Miss`."""
        asked = self.now()
        try:
            with self._watchdog.allowing(IN_MOTION if self.guard else AT_REST, "read"):
                given = self._driver.read()
            channels = [name for name in ("position", "velocity", "effort") if given.get(name) is not None]
            state = {name: np.array(given[name], dtype=float).reshape(len(self.joints)) for name in channels}
        except Exception as error:
            raise Miss("failed_read", f"reading the robot failed ({described(error)})") from error
        if "position" not in state or not np.isfinite(state["position"]).all():
            raise Miss("failed_read", "a read did not give one finite position for each joint")
        took = self.now() - asked
        if self.guard and took > LATE * self.period:
            cause = f"a read took {1000 * took:.0f} ms, where commands are {1000 * self.period:.3g} ms apart"
            raise Miss("late_read", cause)
        return asked + took / 2, state

    def send(self, wanted: Array) -> Array:
        """Send the nearest targets that the guard allows, and return those that the driver says it sent on."""
        assert self.guard is not None
        targets = self.guard.allowed(wanted)
        try:
            with self._watchdog.allowing(IN_MOTION, "send"):
                echo = self._driver.send(targets.copy())
        except Exception as error:
            raise Miss("error", f"sending a command failed ({described(error)})") from error
        self.guard.note_sent(targets)
        try:
            echo = np.array(echo, dtype=float)
        except (TypeError, ValueError):
            return targets
        if echo.shape != targets.shape:  # such as None, or True for success
            return targets
        return np.where(np.isfinite(echo), echo, targets)

"""Deadlines for calls into a driver, which may block for ever."""

from __future__ import annotations

import contextlib
import faulthandler
import math
import os
import threading
import time
from typing import Callable, Iterator

# Seconds that a driver may take.
TO_CONNECT = 120.0  # which includes importing its library
AT_REST = 10.0  # for a read before the robot moves, and for `stop`
IN_MOTION = 2.0  # for any other call
_TICK = 0.05


class Watchdog:
    """Calls `give_up` with a call's name, from a thread of its own, once that call outlasts its deadline.

    `give_up` must end the process. The driver's calls stay in the main thread, as libraries such as rospy require.
    """

    def __init__(self, give_up: Callable[[str], object]) -> None:
        self._give_up = give_up
        self._call, self._deadline, self._exit_at = "", math.inf, math.inf
        self._lock = threading.Lock()
        self._discard = os.open(os.devnull, os.O_WRONLY)
        threading.Thread(target=self._watch, daemon=True).start()

    @contextlib.contextmanager
    def allowing(self, seconds: float, call: str) -> Iterator[None]:
        """Give the block this long. If it returns too late, its thread goes no further, and so sends nothing more."""
        with self._lock:
            self._call, self._deadline = call, time.monotonic() + seconds
            self.exit_within(seconds + AT_REST)
        try:
            yield
        finally:
            with self._lock:
                self._call, self._deadline = "", math.inf

    def hurry(self, call: str) -> None:
        """Shorten the deadline of this call, if it is the one under way. It is safe in a signal handler."""
        if self._call == call:
            self._deadline = min(self._deadline, time.monotonic() + IN_MOTION)

    def exit_within(self, seconds: float) -> None:
        """End the process about then, even if C code holds Python's lock so that no thread can run."""
        exit_at = time.monotonic() + seconds
        if abs(exit_at - self._exit_at) > 1.0:  # setting the timer starts a thread, which is too slow for every call
            faulthandler.dump_traceback_later(seconds, file=self._discard, exit=True)
            self._exit_at = exit_at

    def _watch(self) -> None:
        while True:
            with self._lock:
                if time.monotonic() > self._deadline:
                    self.exit_within(AT_REST)
                    self._give_up(self._call)
            time.sleep(_TICK)

"""The player's process: connect, play, and stop the robot however the playing ends.

It talks to `sysid record` in lines of JSON. It takes a job and then a way, and tells a `pose`, things to `say`, and an
`outcome`, of which the last one counts. It also tells whether the motion was `complete`, and whether the driver is
`live`: connected, and not yet told to stop.
"""

from __future__ import annotations

import contextlib
import gc
import json
import os
import queue
import runpy
import signal
import sys
import threading
from pathlib import Path
from typing import Any, Callable

from .link import Link, Stop, described
from .player import Player
from .watchdog import AT_REST, TO_CONNECT, Watchdog

# Ctrl-C, a kill, a closed terminal, Ctrl-\\, Ctrl-Z and Windows' Ctrl-Break.
_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGTSTP", "SIGBREAK")
_TO_FIND_A_WAY = 600.0  # s


class Recorder:
    """One recording. It takes over this process's standard input and output."""

    def __init__(self) -> None:
        self._orders = os.fdopen(os.dup(0), encoding="utf-8")
        self._messages = os.dup(1)
        # A driver must neither read our orders, nor print what could be taken for a message.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._answers: queue.Queue[Any] = queue.Queue()
        self._interrupted = threading.Event()
        self._watchdog = Watchdog(self._give_up)
        self._driver: Any = None
        self._stopped: str | None = None
        self._reasons: list[str] = []

    def run(self) -> None:
        """Do the job that `sysid record` gives."""
        self._catch_signals()
        job = json.loads(self._orders.readline())
        sys.path += [folder for folder in job["path"] if folder not in sys.path]
        threading.Thread(target=self._listen, daemon=True).start()
        self._attempt("driver", lambda: self._connect(job))
        if self._driver is not None:
            self._tell(live=True)
            self._catch_signals()  # again, since libraries such as rclpy set their own handlers
            self._attempt("error", lambda: self._play(job))
            with self._watchdog.allowing(AT_REST, "stop"):
                self._stop_driver()
        self._tell_outcome()
        self._watchdog.exit_within(AT_REST)  # a thread that the driver has left running must not keep us

    def _connect(self, job: dict[str, Any]) -> None:
        with self._watchdog.allowing(TO_CONNECT, "__init__"):
            self._driver = runpy.run_path(job["driver"])["Driver"](**job["options"])

    def _play(self, job: dict[str, Any]) -> None:
        with Path(job["log"]).open("a", newline="", encoding="utf-8") as log:
            link = Link(self._driver, 1 / job["plan"]["rate"], self._watchdog)
            player = Player(job["plan"], link, log, self._interrupted)
            gc.freeze()  # a full collection can take several periods
            self._attempt("error", lambda: player.play(self._find_way, lambda text: self._tell(say=text)))
            if self._stopped:
                self._attempt("error", player.hold, "Holding the pose failed: ")
            else:
                self._tell(complete=True)

    def _stop_driver(self) -> None:
        self._tell(live=False)
        self._attempt("error", self._driver.stop, "Stopping the driver failed: ")

    def _attempt(self, code: str, step: Callable[[], object], opening: str = "") -> None:
        """No failure, not even a driver's `sys.exit`, may keep the next step of stopping from being tried."""
        try:
            step()
        except Stop as stop:
            self._note(stop.code, str(stop))
        except KeyboardInterrupt:
            self._note("interrupted", "it was interrupted")
        except BaseException as error:
            self._note(code, opening + described(error))

    def _note(self, code: str, reason: str) -> None:
        self._stopped = self._stopped or code
        self._reasons.append(reason)
        self._tell_outcome()  # at once, since the driver may yet take this process down

    def _give_up(self, call: str) -> None:
        """In the watchdog's thread, while the main one is still inside the driver."""
        if self._driver is None and self._interrupted.is_set():
            self._note("interrupted", "it was interrupted")
        else:
            cause = f"the driver's `{call}` did not return in time"
            self._note("driver" if self._driver is None else "blocked", cause)
        if self._driver is not None and call != "stop":
            self._tell(say="the driver does not answer, and is being stopped")
            self._stop_driver()
        os._exit(1)

    def _catch_signals(self) -> None:
        for name in _SIGNALS:
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), self._interrupt)

    def _interrupt(self, *_: object) -> None:
        """Only a flag is set. An exception could cut a packet short, or the stopping itself."""
        self._interrupted.set()
        self._watchdog.hurry("__init__")

    def _listen(self) -> None:
        """`sysid record` closes this pipe when it is interrupted, and so does its death."""
        with contextlib.suppress(ValueError):  # it ended in the middle of a line
            for line in self._orders:
                self._answers.put(json.loads(line))
        self._interrupt()
        self._answers.put("it was interrupted")

    def _find_way(self, pose: dict[str, float]) -> Any:
        self._tell(pose=pose)
        self._watchdog.exit_within(_TO_FIND_A_WAY + AT_REST)
        return self._answers.get(timeout=_TO_FIND_A_WAY)

    def _tell_outcome(self) -> None:
        self._tell(outcome={"stopped": self._stopped, "reason": ". ".join(self._reasons)})

    def _tell(self, **message: Any) -> None:
        with contextlib.suppress(OSError):  # nobody is listening, and the robot must still be stopped
            os.write(self._messages, f"{json.dumps(message)}\n".encode())

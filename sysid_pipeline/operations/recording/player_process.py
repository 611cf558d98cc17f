"""Run the player in a process of its own, so that a driver which blocks or crashes takes nothing else with it."""

import json
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from sysid_pipeline.operations.recording.playing.watchdog import AT_REST
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.events import report

# `playing` is imported with no folder of ours left on the path, where our modules could hide the robot's library.
_START = (
    "import sys; sys.path.insert(0, sys.argv[1]); import playing; del sys.path[0]; "
    "from playing.process import Recorder; Recorder().run()"
)
_TO_END = 2 * AT_REST  # s for which an interrupted player may hold and stop, before it is killed
_POLL = 0.1  # s


def play(job: Json, python: Path | None, find_way: Callable[[dict[str, float]], Any]) -> Json:
    """Returns the code for which the player `stopped` early, if any, the `reason`, and whether it was `complete`."""
    command = [str(python or sys.executable), "-c", _START, str(Path(__file__).parent)]
    try:
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
    except OSError as error:
        raise InputError(python, f"it cannot be run ({error.strerror})", "Give --python a Python program.") from None
    assert child.stdin and child.stdout
    messages: queue.SimpleQueue[Json | None] = queue.SimpleQueue()
    threading.Thread(target=_forward, args=(child.stdout, messages), daemon=True).start()
    told: Json = {}
    kill_at = float("inf")
    try:
        _tell(child.stdin, job | {"path": [] if python else sys.path})
        while time.monotonic() < kill_at:
            try:
                message = _next_message(child, messages)
                if message is None:
                    break
                told |= message
                if "pose" in message:
                    _tell(child.stdin, find_way(message["pose"]))
                elif "say" in message:
                    report(message["say"])
            except KeyboardInterrupt:
                _hang_up(child.stdin)
                kill_at = min(kill_at, time.monotonic() + _TO_END)
    finally:
        _hang_up(child.stdin)
        with suppress(subprocess.TimeoutExpired):
            child.wait(min(_TO_END, max(kill_at - time.monotonic(), 0.0)))
        child.kill()
    return _outcome(told, child.wait()) | {"complete": told.get("complete", False)}


def _outcome(told: Json, status: int) -> Json:
    """From the last of each kind of message, and the player's exit status."""
    if "outcome" in told and not told.get("live"):
        return told["outcome"]
    missed = "during its `stop`" if told.get("live") is False else "so its `stop` was not called"
    cause = f"the driver's process ended with status {status}, {missed}. Check the robot"
    earlier = told.get("outcome", {})
    reasons = [earlier["reason"]] if earlier else []
    return {"stopped": earlier.get("stopped", "vanished"), "reason": ". Then ".join([*reasons, cause])}


def _forward(lines: IO[str], messages: "queue.SimpleQueue[Json | None]") -> None:
    with lines:
        for line in lines:
            with suppress(ValueError):  # a Python may print something of its own as it starts
                messages.put(json.loads(line))
    messages.put(None)


def _next_message(child: "subprocess.Popen[str]", messages: "queue.SimpleQueue[Json | None]") -> Json | None:
    """Empty if there is none yet. None once the player has ended, even if a driver's own child keeps the pipe open."""
    ended = child.poll() is not None
    try:
        return messages.get(timeout=_POLL)
    except queue.Empty:
        return None if ended else {}


def _tell(pipe: IO[str], content: Any) -> None:
    with suppress(OSError, ValueError):  # the player has ended, or has been told to
        print(json.dumps(content), file=pipe, flush=True)


def _hang_up(pipe: IO[str]) -> None:
    """The player stops at this, and then says how it ended."""
    with suppress(OSError):
        pipe.close()

"""Spare each stage the half second that importing NumPy, USD and MuJoCo takes.

Under `sysid run` on Linux, one process imports them and then only forks. A stage's script asks it, through a
pipe, for a fresh child to do the work, so each stage is still a new process that has seen no other's data. Anywhere
else, and under plain `dvc repro`, the script does the work itself.
"""

import json
import os
import sys
from collections.abc import Callable
from importlib import import_module

from sysid_pipeline.campaign.processes import exit_with_parent

_PIPES = "SYSID_FORK_SERVER"  # where a script finds the server's two pipes
_PRELOADED = (
    "campaign.stages.check",
    "campaign.stages.report",
    "campaign.stages.chunk",
    "campaign.stages.ingest",
    "assets.usd.reader",
    "engines.mujoco_engine",
    "engines.featherstone.engine",
    "fitting.solve",
)


def start_server(run: Callable[[str, list[str]], None]) -> None:
    """Call this before any thread exists. `run` does a stage's work and exits the process."""
    if sys.platform != "linux":
        return
    (requests, _), (_, replies) = pipes = os.pipe(), os.pipe()
    if (server := os.fork()) == 0:
        try:
            _serve(requests, replies, run)
        finally:
            os._exit(1)
    for end in (*pipes[0], *pipes[1]):
        os.close(end)
    # DVC passes no descriptors on to a stage, but /proc lets the stage open the server's.
    os.environ[_PIPES] = f"/proc/{server}/fd/{pipes[0][1]} /proc/{server}/fd/{pipes[1][0]}"


def _serve(requests: int, replies: int, run: Callable[[str, list[str]], None]) -> None:
    exit_with_parent()
    for module in _PRELOADED:
        import_module(f"sysid_pipeline.{module}")
    for line in os.fdopen(requests):
        if (child := os.fork()) == 0:
            os.close(replies)
            try:
                run(*json.loads(line))
            except BaseException:
                sys.excepthook(*sys.exc_info())
            os._exit(1)
        os.write(replies, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def delegate(stage: str, names: list[str]) -> int | None:
    """Have the server run a stage, and return its exit status; None if there is no server."""
    try:
        requests, replies = (os.open(*pipe) for pipe in zip(os.environ[_PIPES].split(), (os.O_WRONLY, os.O_RDONLY)))
    except (KeyError, OSError):
        return None
    os.write(requests, json.dumps([stage, names]).encode() + b"\n")
    return int(os.read(replies, 16) or 1)

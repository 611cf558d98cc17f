"""Spare each stage the second that starting Python and importing NumPy, USD and MuJoCo take.

Under `sysid run` on Linux, one process imports them and then only forks. Each stage's script runs in a fresh child of
it, so a stage is still a new process that has seen no other's data. Only the stages of recordings, of which there may
be hundreds and which fit nothing, stay in one child for as long as they follow each other.
"""

import gc
import json
import os
import runpy
import select
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any, NoReturn

from sysid_pipeline.campaign.execution import stage_process
from sysid_pipeline.campaign.execution.progress import RECORDING_STAGES
from sysid_pipeline.campaign.processes import exit_with_parent

# In the order in which a run needs them.
_PRELOADED = (
    "assets.mjcf.reader",
    "assets.usd.reader",
    "campaign.stages.source",
    "campaign.stages.ingest",
    "telemetry.readers.csv_files",
    "campaign.stages.align",
    "campaign.stages.chunk",
    "campaign.stages.check",
    "campaign.stages.calibration.poses",
    "campaign.stages.calibration.geometry",
    "engines.mujoco_engine",
    "engines.featherstone.engine",
    "engines.compiled.machine_code",
    "campaign.stages.replay",
    "campaign.stages.solve",
    "campaign.stages.apply",
    "campaign.stages.gate",
    "campaign.stages.analyse",
    "campaign.stages.report",
    "assets.mjcf.visuals",
)
# What libraries import only when they are first used.
_ALSO = ("numpy.ma", "encodings.cp437", "threadpoolctl")
_STAYING = b"staying\n"  # the reply of a child that has succeeded, in place of its exit status


class ForkServer:
    """Make this before any thread exists."""

    def __init__(self, *, busy: bool) -> None:
        (requests, self._requests), (self._replies, replies) = os.pipe(), os.pipe()
        further, self._further = os.pipe()  # requests for a child that has stayed
        self._has_stayed = False
        if os.fork() == 0:
            try:
                _serve(requests, further, replies, busy)
            finally:
                os._exit(1)
        for end in (requests, further, replies):
            os.close(end)

    def run(self, arguments: list[str], folder: str, environment: dict[str, str]) -> int:
        """What `python SCRIPT ...` does. Returns the exit status."""
        if self._has_stayed and not _is_of_a_recording(arguments):
            self._ask(None)
        return self._ask([arguments, folder, environment])

    def _ask(self, request: list[Any] | None) -> int:
        """None dismisses a child that has stayed."""
        with open(self._further if self._has_stayed else self._requests, "w", closefd=False) as pipe:
            pipe.write(json.dumps(request) + "\n")
        reply = os.read(self._replies, 16)
        self._has_stayed = reply == _STAYING
        return 0 if self._has_stayed else int(reply or 1)


def _is_of_a_recording(arguments: list[str]) -> bool:
    return Path(arguments[0]).stem in RECORDING_STAGES


def _first_preparations() -> Iterator[object]:
    """One step of getting ready for each item."""
    yield import_module("sysid_pipeline.campaign.stages.configure")
    yield import_module("sysid_pipeline.campaign.config.schema").Config.model_rebuild()
    yield import_module("sysid_pipeline.campaign.provenance.fingerprints").code_of("solve")


def _later_preparations() -> Iterator[object]:
    yield from map(import_module, _ALSO)
    for module in _PRELOADED:
        yield import_module(f"sysid_pipeline.{module}")
        if module == "engines.mujoco_engine":
            yield import_module("sysid_pipeline.engines.compiled.layout").slot_names()
        elif module == "assets.usd.reader":
            yield import_module("pxr.Usd").Stage.CreateInMemory().DefinePrim("/a", "Xform")


def _until_one_fails(steps: Iterator[object]) -> Iterator[object]:
    with suppress(Exception):  # the stage that needs it will fail likewise, and say why
        yield from steps


def _serve(requests: int, further: int, replies: int, busy: bool) -> None:
    exit_with_parent()
    os.environ["PXR_WORK_THREAD_LIMIT"] = "1"  # USD's threads would not survive a fork
    # `configure` always runs. Loading the rest would slow a run in which nothing else does.
    later = _until_one_fails(_later_preparations())
    lines, done = os.fdopen(requests), object()
    steps = chain(_until_one_fails(_first_preparations()), later if busy else ())
    child = 0
    while True:
        # Getting ready goes on while a stage runs, and gives way to a request.
        while not select.select([requests], [], [], 0)[0] and next(steps, done) is not done:
            if child and (ended := os.waitpid(child, os.WNOHANG))[0]:
                child = _reply(replies, ended[1])
        if child:
            child = _reply(replies, os.waitpid(child, 0)[1])
            continue
        request = json.loads(lines.readline())
        if not busy and Path(request[0][0]).stem != "configure":
            steps, busy = chain(steps, later), True
        if busy:
            import_module("sysid_pipeline.campaign.config.params").read_params_ahead(Path(request[1]))
        gc.freeze()  # a collection in the child would copy every page that it looked at
        if (child := os.fork()) == 0:
            _run_scripts(request, further, replies)


def _reply(replies: int, status: int) -> int:
    os.write(replies, b"%d\n" % os.waitstatus_to_exitcode(status))
    return 0


def _run_scripts(request: list[Any], further: int, replies: int) -> NoReturn:
    """The child's whole life."""
    stage_process.ends_the_process, lines = False, os.fdopen(further)
    status = _run_script(*request)
    while status == 0 and _is_of_a_recording(request[0]):
        gc.collect()  # a long log must be gone before the next is read
        gc.freeze()
        os.write(replies, _STAYING)
        request = json.loads(lines.readline())
        if request is None:
            break
        status = _run_script(*request)
    os._exit(status)


def _run_script(arguments: list[str], folder: str, environment: dict[str, str]) -> int:
    status, path = 0, sys.path.copy()
    try:
        os.chdir(folder)
        os.environ.update(environment)
        sys.argv = arguments
        sys.path.insert(0, str(Path(arguments[0]).parent))
        sys.modules.pop("_library", None)  # it takes that folder off the path again
        runpy.run_path(arguments[0], run_name="__main__")
    except SystemExit as ended:
        status = int(bool(ended.code))
    except BaseException:
        sys.excepthook(*sys.exc_info())
        status = 1
    sys.path[:] = path
    sys.stdout.flush()
    return status

"""Spare each stage the second that starting Python and importing NumPy, USD and MuJoCo take.

Under `sysid run` on Linux, one process imports them and then only forks. Each stage's script runs in a fresh child of
it, so a stage is still a new process that has seen no other's data.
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


class ForkServer:
    """Make this before any thread exists."""

    def __init__(self, *, busy: bool) -> None:
        (requests, self._requests), (self._replies, replies) = os.pipe(), os.pipe()
        if os.fork() == 0:
            try:
                _serve(requests, replies, busy)
            finally:
                os._exit(1)
        os.close(requests)
        os.close(replies)

    def run(self, arguments: list[str], folder: str, environment: dict[str, str]) -> int:
        """What `python SCRIPT ...` does. Returns the exit status."""
        with open(self._requests, "w", closefd=False) as pipe:
            pipe.write(json.dumps([arguments, folder, environment]) + "\n")
        return int(os.read(self._replies, 16) or 1)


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


def _serve(requests: int, replies: int, busy: bool) -> None:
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
            os.close(replies)
            _run_script(*request)


def _reply(replies: int, status: int) -> int:
    os.write(replies, b"%d\n" % os.waitstatus_to_exitcode(status))
    return 0


def _run_script(arguments: list[str], folder: str, environment: dict[str, str]) -> None:
    status = 0
    try:
        os.chdir(folder)
        os.environ.update(environment)
        sys.argv = arguments
        sys.path.insert(0, str(Path(arguments[0]).parent))
        runpy.run_path(arguments[0], run_name="__main__")
    except SystemExit as ended:
        status = int(bool(ended.code))
    except BaseException:
        sys.excepthook(*sys.exc_info())
        status = 1
    sys.stdout.flush()
    os._exit(status)

"""Start the process that runs DVC. It takes a second to get ready, so it can be started ahead of its use."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from sysid_pipeline.campaign.processes import SUPERVISOR, kill_family

BUSY = "--busy"  # tells the child that stages are sure to run
_waiting: ContextVar["list[subprocess.Popen[str]]"] = ContextVar("waiting")


@contextmanager
def _started(busy: bool) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.dvc_process", *[BUSY] * busy],
        env=os.environ | {"DVC_NO_ANALYTICS": "1", "PYTHONUTF8": "1", SUPERVISOR: str(os.getpid())},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as child:
        try:
            yield child
        finally:
            kill_family(child)


@contextmanager
def starting_ahead(*, busy: bool = False) -> Iterator[None]:
    """Have a child ready for the first `dvc_child` within the block. If `busy`, it loads every stage's libraries."""
    if _waiting.get(None):
        yield
        return
    with _started(busy) as child:
        token = _waiting.set([child])
        try:
            yield
        finally:
            _waiting.reset(token)


@contextmanager
def dvc_child() -> Iterator["subprocess.Popen[str]"]:
    """A child that waits for its orders. It and all its descendants are killed if it outlasts the block."""
    with starting_ahead():
        child = _waiting.get().pop()
        try:
            yield child
        finally:
            kill_family(child)

"""One line of progress, for a long run."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from sysid_pipeline.support.events import (
    Event,
    Listener,
    LogsUnderstood,
    Message,
    Progress,
    as_line,
    log_event,
    time_left,
)

_QUICK_SECONDS = 2.0  # a run that ends sooner shows none
_DOING = {
    "ingest": "Reading the logs",
    "align": "Aligning the commands",
    "chunk": "Checking the logs",
    "check": "Checking the set-up",
    "baseline": "Replaying the original model",
    "solve": "Fitting",
    "apply": "Writing the model",
    "replay": "Replaying the fitted model",
    "gate": "Judging it",
    "analyse": "Working out the intervals",
    "report": "Writing the report",
}


def _is_news(event: Event) -> bool:
    """What is done to the user's own files, and what they are taken to be, as opposed to a stage's work."""
    return isinstance(event, LogsUnderstood) or (isinstance(event, Message) and event.stage in (None, "configure"))


def _log_briefly(event: Event) -> None:
    if isinstance(event, Progress) or _is_news(event):
        log_event(event)


class _Bar:
    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._started = stack, time.monotonic()
        self._shown: Any = None

    def __call__(self, event: Event) -> None:
        if isinstance(event, Progress):
            self._update(event)
        elif self._shown is None:
            _log_briefly(event)
        elif _is_news(event):
            self._shown.console.print(as_line(event), end="")
        elif isinstance(event, Message):
            self._shown.update(self._task, detail=event.text)

    def _update(self, event: Progress) -> None:
        if self._shown is None and time.monotonic() - self._started > _QUICK_SECONDS:
            from rich import console, progress

            fields = progress.TextColumn("{task.fields[left]}  {task.fields[detail]}", markup=False)
            columns = progress.TextColumn("{task.description}"), progress.BarColumn(20), progress.TimeElapsedColumn()
            terminal = console.Console(stderr=True, markup=False, highlight=False, emoji=False)
            self._shown = self._stack.enter_context(
                progress.Progress(*columns, fields, console=terminal, transient=True, refresh_per_second=2)
            )
            self._task = self._shown.add_task("", total=1, left="", detail="")
        if self._shown is not None:
            left = "" if event.seconds_left is None else time_left(event.seconds_left)
            doing = _DOING.get(event.stage or "", "Preparing")
            self._shown.update(self._task, description=doing, completed=event.share, left=left)


@contextmanager
def progress_bar(*, verbose: bool = False) -> Iterator[Listener]:
    """A listener for a run. Without a terminal, the time left is printed now and then."""
    with ExitStack() as stack:
        yield log_event if verbose else _Bar(stack) if sys.stderr.isatty() else _log_briefly

"""A bar and the time left, for a long run on a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from sysid_pipeline.support.events import Event, Iteration, Listener, Progress, as_line, log_event, time_left

_QUICK_SECONDS = 2.0  # a run that ends sooner shows none


class _Bar:
    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._started = stack, time.monotonic()
        self._shown: Any = None

    def __call__(self, event: Event) -> None:
        if isinstance(event, Progress):
            self._update(event)
        elif self._shown is None:
            log_event(event)
        elif isinstance(event, Iteration) and event.cost is not None:
            self._shown.update(self._task, cost=f"cost {event.cost:.5g}")
        elif line := as_line(event):
            self._shown.console.print(line, end="")

    def _update(self, event: Progress) -> None:
        if self._shown is None and time.monotonic() - self._started > _QUICK_SECONDS:
            from rich import console, progress

            fields = progress.TextColumn("{task.fields[left]}  {task.fields[cost]}")
            columns = progress.TextColumn("{task.description}"), progress.BarColumn(), progress.TimeElapsedColumn()
            terminal = console.Console(stderr=True, markup=False, highlight=False, emoji=False)
            self._shown = self._stack.enter_context(
                progress.Progress(*columns, fields, console=terminal, transient=True, refresh_per_second=2)
            )
            self._task = self._shown.add_task("", total=1, left="", cost="")
        if self._shown is not None:
            left = "" if event.seconds_left is None else time_left(event.seconds_left)
            self._shown.update(self._task, description=event.stage or "", completed=event.share, left=left)


@contextmanager
def progress_bar() -> Iterator[Listener | None]:
    """A listener for a run. Without a terminal there is none, and the run's log gives the time left."""
    with ExitStack() as stack:
        yield _Bar(stack) if sys.stderr.isatty() else None

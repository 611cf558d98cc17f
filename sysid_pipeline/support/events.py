"""What long work tells whoever is listening. The library prints nothing; a command decides what is shown."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

from sysid_pipeline.support.findings import Severity

_LOGGER = logging.getLogger("sysid_pipeline")
_QUIET_SECONDS, _PROGRESS_SECONDS = 2.0, 10.0
_last_report = time.monotonic()


@dataclass(frozen=True)
class Event:
    """`stage` is such as `solve`, and `name` is its recording or phase. Both are None outside a stage."""

    kind: ClassVar[str]
    stage: str | None
    name: str | None

    def to_json(self) -> dict[str, Any]:
        """The line that `--events` prints, with the kind under `event`."""
        return {"event": self.kind} | asdict(self)


@dataclass(frozen=True)
class StageStarted(Event):
    """A stage is out of date and has begun to run."""

    kind = "stage_started"


@dataclass(frozen=True)
class StageCached(Event):
    """A stage was up to date, or its outputs came from DVC's cache."""

    kind = "stage_cached"


@dataclass(frozen=True)
class Iteration(Event):
    """A step of an optimizer, with the best training cost so far; None while every rollout has diverged."""

    kind = "iteration"
    iteration: int
    cost: float | None


@dataclass(frozen=True)
class LogsUnderstood(Event):
    """What the logs were taken to be. It comes once, before the first solve."""

    kind = "logs_understood"
    lines: list[str]


@dataclass(frozen=True)
class Progress(Event):
    """The share of the run that is done, from 0 to 1, and once a solve is under way, a rough time to its end."""

    kind = "progress"
    share: float
    seconds_left: float | None = None


@dataclass(frozen=True)
class StageProgress(Event):
    """A long stage's guess at the share of its own work that is done. A run turns this into `Progress`."""

    kind = "stage_progress"
    share: float


@dataclass(frozen=True)
class FindingRaised(Event):
    """A finding, as the summary will hold it."""

    kind = "finding"
    code: str
    severity: Severity
    message: str


@dataclass(frozen=True)
class Message(Event):
    """A line for a person to read."""

    kind = "message"
    text: str


Listener = Callable[[Event], object]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def event_from_json(record: dict[str, Any]) -> Event:
    """The inverse of `Event.to_json`."""
    kind = next(each for each in Event.__subclasses__() if each.kind == record["event"])
    return kind(**{key: value for key, value in record.items() if key != "event"})


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send this thread's events to `listener` within the block. None leaves them going where they were."""
    token = _listener.set(listener or _listener.get())
    try:
        yield
    finally:
        _listener.reset(token)


def current_listener() -> Listener:
    """Where this thread's events go."""
    return _listener.get() or log_event


def emit(event: Event) -> None:
    """Pass an event to this thread's listener, or with none, to the logger `sysid_pipeline`."""
    current_listener()(event)


def time_left(seconds: float) -> str:
    """An estimate, no more exact than it deserves."""
    return (
        f"about {round(seconds / 60)} min left" if seconds >= 90 else f"about {5 * max(round(seconds / 5), 1)} s left"
    )


def as_line(event: Event) -> str:
    """An event as a line for a person, with its newline; empty if it is not worth one."""
    if isinstance(event, Iteration) and event.cost is not None:
        text = f"iteration {event.iteration}, cost {event.cost:.5g}"
    elif isinstance(event, StageStarted) and event.stage != "configure":
        text = "running"
    elif isinstance(event, Progress) and event.seconds_left is not None:
        text = f"{event.share:.0%} of the run is done, {time_left(event.seconds_left)}"
    elif isinstance(event, Message):
        text = event.text
    elif isinstance(event, LogsUnderstood):
        return "".join(f"{line}\n" for line in event.lines)
    else:
        return ""
    label = " ".join(filter(None, (event.stage, event.name)))
    return f"{label}: {text}\n" if label else f"{text}\n"


def log_event(event: Event) -> None:
    """Log an event's line. Iterations and progress are logged only when nothing else has been for a while."""
    global _last_report
    wait = _PROGRESS_SECONDS if isinstance(event, Progress) else _QUIET_SECONDS * isinstance(event, Iteration)
    if (line := as_line(event)) and time.monotonic() - _last_report >= wait:
        _last_report = time.monotonic()
        _LOGGER.info(line.rstrip("\n"))


def report(message: str) -> None:
    """Emit a `Message`."""
    global _last_report
    _last_report = time.monotonic()
    emit(Message(None, None, message))


def report_if_due(message: str) -> None:
    """`report`, unless something was said in the last two seconds."""
    if time.monotonic() - _last_report > _QUIET_SECONDS:
        report(message)


def show_progress(prefix: str) -> None:
    """Print logged events on standard error."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter(prefix.replace("%", "%%") + "%(message)s"))
    _LOGGER.handlers, _LOGGER.propagate = [handler], False
    _LOGGER.setLevel(logging.INFO)

"""Runs that the server carries on, one at a time, whether or not a page is open."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sysid_pipeline.campaign.processes import kill_family
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import Cancelled, InputError, SysidError, first_line, unknown_name
from sysid_pipeline.support.events import Event, Message

_VERDICT_NO = 3


class Conflict(InputError):
    """The workspace is not as the request took it to be."""


@dataclass
class Job:
    """`status` is running, then done, failed or cancelled. Times are seconds since the epoch."""

    number: int
    kind: str
    stamp: str | None  # the state's, when it started
    started: float = field(default_factory=time.time)
    ended: float | None = None
    status: str = "running"
    error: Json | None = None
    events: list[Json] = field(default_factory=list)
    cancel: threading.Event = field(default_factory=threading.Event)

    def tell(self, event: Event) -> None:
        """Keep an event for whoever follows the job, now or later."""
        self.events.append(event.to_json() | {"time": time.time()})

    def to_json(self) -> Json:
        """Without its events."""
        return {name: each for name, each in vars(self).items() if name not in ("events", "cancel")}


class Jobs:
    """Numbered from 1, for as long as the server runs."""

    def __init__(self) -> None:
        self.all: list[Job] = []
        self._threads: list[threading.Thread] = []

    def numbered(self, number: int) -> Job:
        """One job."""
        if not 1 <= number <= len(self.all):
            raise unknown_name("runs", "run", str(number), [str(each.number) for each in self.all])
        return self.all[number - 1]

    def require_idle(self) -> None:
        """Refuse while a job uses the workspace."""
        if self.all and self.all[-1].status == "running":
            raise Conflict(f"run {self.all[-1].number}", "it is under way", "Wait for it to end, or cancel it.")

    def start(self, kind: str, stamp: str | None, work: Callable[[Job], object]) -> Job:
        """Do `work` in a thread. The caller keeps two requests from doing this at once."""
        self.require_idle()
        self.all.append(job := Job(len(self.all) + 1, kind, stamp))
        self._threads.append(threading.Thread(target=_carry_out, args=(job, work), daemon=True))
        self._threads[-1].start()
        return job

    def stop(self) -> None:
        """Cancel what is running, and wait for it."""
        for job, thread in zip(self.all, self._threads):
            job.cancel.set()
            thread.join()


def _carry_out(job: Job, work: Callable[[Job], object]) -> None:
    status = "failed"
    try:
        work(job)
        status = "done"
    except Cancelled:
        status = "cancelled"
    except SysidError as error:
        job.error = error.to_json()
    except Exception as error:
        job.error = SysidError(f"The run stopped: {first_line(error)}").to_json()
        raise
    finally:
        job.ended, job.status = time.time(), status


def run_command(job: Job, arguments: Sequence[str]) -> None:
    """A `sysid` command as a job, for those that take no cancel flag. What it prints becomes messages."""
    line = [sys.executable, "-X", "utf8", "-P", "-m", "sysid_pipeline", *arguments]
    printed = []
    with subprocess.Popen(
        line,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as child:

        def watch() -> None:
            while child.poll() is None and not job.cancel.wait(0.2):
                continue
            kill_family(child)

        threading.Thread(target=watch, daemon=True).start()
        for text in filter(None, map(str.strip, child.stdout or ())):
            printed.append(text)
            job.tell(Message(None, None, text))
    if job.cancel.is_set():
        raise Cancelled
    if child.returncode not in (0, _VERDICT_NO):
        raise SysidError(printed[-1].removeprefix("error: ") if printed else f"`sysid {arguments[0]}` failed.")

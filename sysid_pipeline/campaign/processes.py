"""A campaign's processes: one run for each workspace, no orphans, and git."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sysid_pipeline.support.errors import InputError

LOCK_HELD = "SYSID_LOCK_HELD"  # tells a stage that `sysid run` already holds the workspace
SUPERVISOR = "SYSID_SUPERVISOR"  # the ID of the process with which DVC and its stages must end
EVENT_MARK = "\x1e"  # starts a line of JSON, by which a stage's events and error get past DVC
_PR_SET_PDEATHSIG = 1
_HOLDER = ".dvc/tmp/sysid.pid"


@contextmanager
def exclusive(root: Path, *, tidying: bool = False) -> Iterator[None]:
    """Hold the workspace's lock, or refuse at once if a run has it.

    A reader that only brings the history up to date passes `tidying`. That takes a moment, so others wait for it
    and are not turned away: it keeps the lock at the entrance, which they only pass through.
    """
    from filelock import FileLock, Timeout

    folder = root / ".dvc" / "tmp"
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            entrance = held.enter_context(FileLock(folder / "sysid-entrance.lock", timeout=0 if tidying else -1))
            held.enter_context(FileLock(folder / "sysid.lock", timeout=0))
        except Timeout:
            raise InputError(
                root.resolve(), "another run is using this workspace", "Wait for it to end, or stop it."
            ) from None
        if not tidying:
            entrance.release()
        (root / _HOLDER).write_text(str(os.getpid()))
        held.callback((root / _HOLDER).unlink, missing_ok=True)
        yield


def is_held_elsewhere(root: Path) -> bool:
    """Whether another process is using the workspace. Trying its lock instead could turn that process away."""
    import psutil

    with suppress(OSError, ValueError, psutil.Error):
        holder = psutil.Process(int((root / _HOLDER).read_text()))
        return holder.pid != os.getpid() and holder.create_time() <= (root / _HOLDER).stat().st_mtime + 1
    return False


def can_fork() -> bool:
    """Windows has no fork, and on macOS it is unsafe once system libraries are loaded."""
    return sys.platform == "linux" and hasattr(os, "fork")


def exit_with_parent() -> None:
    """Killing DVC leaves its stage running, and killing `sysid` would leave DVC."""
    parent = os.getppid()
    if can_fork():
        import ctypes

        # The kernel does it, with no thread that would make forking unsafe.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)
        return
    import psutil

    def watch() -> None:
        # On Windows the parent is often a shell or a launcher, which outlives whoever started it.
        with suppress(psutil.Error):
            watched = [psutil.Process(each) for each in (parent, int(os.environ.get(SUPERVISOR, parent)))]
            while all(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in watched):
                time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def kill_family(child: "subprocess.Popen[str]") -> None:
    """End a process and all that it has started, at once."""
    if child.poll() is not None:
        return
    import psutil

    family = []
    with suppress(psutil.Error):
        family = [psutil.Process(child.pid)]
        family[0].suspend()  # so that it starts no other meanwhile
        family += family[0].children(recursive=True)
    for process in family:
        with suppress(psutil.Error):
            process.kill()
    child.wait()


def git(root: Path, *arguments: str) -> str | None:
    """What a git command prints, or None if it fails or there is no git."""
    if shutil.which("git") is None:
        return None
    command = ["git", "-C", str(root), *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    return done.stdout.strip() if done.returncode == 0 else None

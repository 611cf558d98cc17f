"""Compose the config and let DVC run what is out of date."""

import json
import os
import queue
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, Protocol

from sysid_pipeline.artifacts.analysis import Check
from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.campaign.attempts import forget_attempt, last_attempt, note_attempt, note_outcome
from sysid_pipeline.campaign.config.params import conf_digest, is_composed, note_composed, read_stamp, write_params
from sysid_pipeline.campaign.execution.dvc_child import dvc_child
from sysid_pipeline.campaign.execution.progress import RunProgress
from sysid_pipeline.campaign.history.keeping import config_texts, keep_run, update_history
from sysid_pipeline.campaign.history.records import REPORT, SUMMARY
from sysid_pipeline.campaign.history.store import copy_file
from sysid_pipeline.campaign.processes import EVENT_MARK, LOCK_HELD, exclusive, git
from sysid_pipeline.support.errors import Cancelled, InputError, SysidError, error_from_json
from sysid_pipeline.support.events import emit, event_from_json, listening
from sysid_pipeline.support.findings import Finding, as_records, merged
from sysid_pipeline.support.storage import add_lines, read_artifact, write_text
from sysid_pipeline.support.transactions import recover

_COMPLAINT = re.compile(r'error:|Fatal|\w+Error\b|  File "')  # our child's last word, or Python's on a crash
_POLL_SECONDS = 0.1
_MOST_COMPLAINTS = 3  # lines


class CancelFlag(Protocol):
    """Such as a `threading.Event`."""

    def is_set(self) -> bool:
        """Whether the run should stop."""


def prepare_dvc(root: Path) -> None:
    """Settle what depends on where the workspace now is: whether git is around it, and which Python runs it."""
    from configobj import ConfigObj

    write_text(root / ".dvc" / "tmp" / "sysid-python", sys.executable)
    if not (root / ".dvc" / "config").is_file():
        write_text(root / ".dvc" / "config", "[core]\n    analytics = false\n    check_update = false\n")
        add_lines(root / ".dvc" / ".gitignore", "/config.local\n/tmp\n/cache\n")
    # DVC refuses a folder that git ignores, and needs telling when there is no git at all.
    tracked = git(root, "rev-parse", "--show-toplevel") is not None and git(root, "check-ignore", "dvc.lock") is None
    local = ConfigObj(str(root / ".dvc" / "config.local"), encoding="utf-8")
    if local.setdefault("core", {}).get("no_scm") != str(not tracked).lower():
        local["core"]["no_scm"] = str(not tracked).lower()
        write_text(root / ".dvc" / "config.local", "\n".join(ConfigObj(local.dict()).write()) + "\n")


def run_campaign(
    root: Path, overrides: Sequence[str] = (), until: Literal["check"] | None = None, cancel: CancelFlag | None = None
) -> None:
    """Compose, run what is out of date, and keep the result in the history."""
    if until not in (None, "check"):
        raise InputError("until", f"a run cannot stop at '{until}'", "Use `check`, or leave it out.")
    with exclusive(root):
        started, has_begun = time.time_ns(), False
        try:
            recover(root)
            update_history(root)
            if not is_composed(root, overrides):
                _compose(root, overrides)
            params, texts = read_stamp(root), config_texts(root)
            note_attempt(root, {})
            has_begun = True
            with listening(progress := RunProgress(params["plan"], until)):
                if until:
                    _check(root, next(iter(params["plan"]["phases"])), cancel)
                else:
                    reproduce(root, cancel=cancel)
                    if read_stamp(root) != params:
                        cause = "it was changed during the run, as by a git checkout, so no result is kept"
                        raise InputError(root / "params.yaml", cause, "Run again.")
                    keep_run(root, texts)
                    forget_attempt(root)
            progress.finish([] if until else read_artifact(root / SUMMARY, Summary)["findings"])
        except Cancelled:
            raise
        except SysidError as error:
            from sysid_pipeline.campaign.config.conf_files import locate
            from sysid_pipeline.campaign.outcomes import note_failure

            attempt = last_attempt(root) if has_begun else None
            note_failure(root, overrides, locate(error, root), attempt or {}, started, was_run=not until)
            raise error from None


def _check(root: Path, phase: str, cancel: CancelFlag | None) -> None:
    """A check alone makes no run. If it fails, the summary and the report stay those of the last run that finished."""
    from sysid_pipeline.campaign.edits import readings_of, with_edits
    from sysid_pipeline.campaign.history.frozen import FrozenRun, open_run
    from sysid_pipeline.campaign.outcomes import passed_check
    from sysid_pipeline.campaign.workspace import WorkspaceFiles

    result = open_run(root)
    try:
        reproduce(root, [f"check@{phase}"], cancel=cancel)
    except SysidError:
        for name in (SUMMARY, REPORT) if isinstance(result, FrozenRun) else ():
            if kept := result.file(name):
                copy_file(kept, root / name)
        raise
    files = WorkspaceFiles(root)
    if len(files.config.campaign) > 1:
        from sysid_pipeline.campaign.planning import require_runnable

        require_runnable(files.config, files.dataset(files.source_asset))
    found = read_artifact(files.runs / phase / "check" / "check.json", Check)["findings"]
    findings = with_edits(as_records(merged(map(Finding.from_json, found))), root, files.config, readings_of(files))
    note_attempt(root, {"findings": findings})
    note_outcome(root, passed_check(files))


def _compose(root: Path, overrides: Sequence[str]) -> None:
    from sysid_pipeline.campaign.config.refreshing import next_config
    from sysid_pipeline.campaign.provenance.fingerprints import require_inputs

    composed_from = None
    while composed_from != conf_digest(root):  # it may be saved at any moment, also by `next_config`
        composed_from = conf_digest(root)
        config = next_config(root, overrides)
        require_inputs(root, config)
        write_params(root, config, overrides)
        note_composed(root, overrides)


def reproduce(
    root: Path, targets: Sequence[str] = (), threads: int | None = None, cancel: CancelFlag | None = None
) -> None:
    """`dvc repro`, emitting its stages' events and raising their error. The caller holds the workspace's lock."""
    prepare_dvc(root)
    # Under our lock, DVC's list of running stages can only be left over from a run that was killed.
    (root / ".dvc" / "tmp" / "rwlock").unlink(missing_ok=True)
    environment = {
        LOCK_HELD: "1",
        # bash replaces itself by the stage, which then sees DVC as its parent.
        "SHELL": shutil.which("bash") or "/bin/sh",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}",
    }
    if threads:
        environment["SYSID_THREADS"] = str(threads)
    with dvc_child() as dvc:
        assert dvc.stdin is not None
        with suppress(BrokenPipeError), dvc.stdin as orders:  # if it has died, its last words follow
            orders.write(json.dumps([str(root.resolve()), list(targets), environment]) + "\n")
        failure, complaints = _relay(_lines(dvc, cancel))
        dvc.wait()
    if dvc.returncode:
        raise failure or InputError(
            root,
            f"the run stopped ({' '.join(complaints[-_MOST_COMPLAINTS:]) or f'exit status {dvc.returncode}'})",
            "Correct the cause and run again; finished stages are kept.",
        )


def _lines(dvc: "subprocess.Popen[str]", cancel: CancelFlag | None) -> Iterator[str]:
    """What DVC and its stages print, until they end or the flag is set."""
    lines = queue.SimpleQueue[str | None]()

    def read() -> None:
        with suppress(ValueError):  # the pipe was closed under us
            for line in dvc.stdout or ():
                lines.put(line)
        lines.put(None)

    threading.Thread(target=read, daemon=True).start()
    while not (cancel and cancel.is_set()):
        with suppress(queue.Empty):
            if (line := lines.get(timeout=_POLL_SECONDS)) is None:
                return
            yield line
    raise Cancelled(
        "The run was cancelled. Run again to continue: finished stages and the solver's checkpoint are kept."
    )


def _relay(lines: Iterable[str]) -> tuple[SysidError | None, list[str]]:
    """Emit the stages' events. Return the error of one that failed, and whatever else was printed about a failure."""
    failure, complaints = None, list[str]()
    for line in lines:
        if EVENT_MARK in line:
            record = json.loads(line.partition(EVENT_MARK)[2])
            if "event" in record:
                emit(event_from_json(record))
            else:
                failure = error_from_json(record)
        elif _COMPLAINT.match(line):
            complaints.append(line.strip())
    return failure, complaints

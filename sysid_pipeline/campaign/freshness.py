"""Whether a check or a result is still that of the files as they are. Only DVC decides what reruns."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import read_json

Goal = Literal["check", "end"]


def _mark(root: Path, goal: Goal) -> Path:
    """Its time is when the last run that reached the goal began."""
    return root / ".dvc" / "tmp" / f"sysid-reached-{goal}"


def note_reached(root: Path, goal: Goal, began: float | None = None) -> None:
    """`began` is in seconds since the epoch, and by default now. A run that ends has passed its check too."""
    for mark in (_mark(root, "check"), _mark(root, goal)):
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()
        os.utime(mark, (time.time(), time.time() if began is None else began))


@contextmanager
def reaching(root: Path, goal: Goal, *, overridden: bool) -> Iterator[None]:
    """Around a run. One with overrides leaves outputs that are not those of conf/."""
    began = time.time()
    if overridden or not _mark(root, "end").exists():
        note_reached(root, "end", 0.0 if overridden else reached_at(root, "end"))
    yield
    if not overridden:
        note_reached(root, goal, began)


def changed_at(root: Path, inputs: Iterable[Path]) -> float:
    """When conf/, or one of these files or a file in one of these folders, last changed."""
    files = [file for path in (root / "conf", *inputs) for file in (path, *path.rglob("*"))]
    return max(file.stat().st_mtime for file in files if file.is_file())


def reached_at(root: Path, goal: Goal) -> float:
    """0 if it never was. A workspace that an earlier release ran has only its summary to tell."""
    if (mark := _mark(root, goal)).exists():
        return mark.stat().st_mtime
    with suppress(InputError):
        if not read_json(summary := root / "runs" / "summary.json")["stopped"]:
            return summary.stat().st_mtime
    return 0.0

"""The files under history/ that say which runs have finished, and which of them is the workspace's result.

They are safe to branch and merge in git, because none is ever changed, and no two clones give different content one
name. run-ID.json is a run's record, and the empty run-ID.current marks the result. A merge can bring two runs with one
number, so each clone also remembers the numbers that it has shown, and gives a newcomer the next one that is free.
"""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, cast

from typing_extensions import TypedDict

from sysid_pipeline.artifacts.history import RunRecord
from sysid_pipeline.support.errors import InputError, unknown_name
from sysid_pipeline.support.shell import command_line
from sysid_pipeline.support.storage import check_format, digest, read_artifact, read_bytes, write_bytes, write_json

SUMMARY, REPORT = "runs/summary.json", "runs/report.html"
_NAME = r"run-[0-9a-f]{12}"
_RECORD = re.compile(rf"({_NAME}|\d+)\.json")  # earlier releases named a record by its number,
_NUMBERED_MARK = "history/current.json"  # and gave that of the result here
_MEMORY = ".dvc/tmp/sysid-history.json"


class Memory(TypedDict):
    """What this clone has shown, and what it saw when it last looked. It is never shared."""

    numbers: dict[str, int]  # by the run's name, also of runs that are deleted or on another branch
    current: str | None
    marks: list[str] | None
    locked: list[str] | None  # the MD5 that dvc.lock gives for runs/summary.json; two in a merge conflict
    summary: str | None  # the MD5 of that file itself


def read_memory(root: Path) -> Memory:
    """Empty in a new clone."""
    with suppress(InputError):
        return read_artifact(root / _MEMORY, Memory)
    return Memory(numbers={}, current=None, marks=None, locked=None, summary=None)


def write_memory(root: Path, memory: Memory) -> None:
    """The inverse of `read_memory`."""
    write_json(root / _MEMORY, memory)


class Records(NamedTuple):
    """The runs of a history in the order of their numbers, and the files that are named like records and are none."""

    runs: list[RunRecord]
    damaged: list[Path]


def name_of(run: RunRecord) -> str:
    """run-ID, from the record as it is stored."""
    return f"run-{digest([run['identity'], run['time'], run['number'], run['outputs']])[:12]}"


def read_records(root: Path) -> Records:
    """Each with its `name`, its `file`, and the `number` that it has in this clone."""
    runs, damaged = {}, []
    for file in sorted((root / "history").glob("*.json")):
        if not _RECORD.fullmatch(file.name):
            continue
        try:
            content = json.loads(read_bytes(file))
            if file.stem.isdigit() and not (isinstance(content, dict) and "outputs" in content):
                continue  # the user's
            check_format(content["format"], file)
            run = cast(RunRecord, content)
            run["name"], run["file"] = name_of(run), f"history/{file.name}"
            runs[run["name"]] = run
        except (ValueError, KeyError, TypeError):
            damaged.append(file)
    numbers = dict(read_memory(root)["numbers"])
    newcomers = sorted((run for run in runs.values() if run["name"] not in numbers), key=lambda run: run["time"])
    for run in newcomers:
        if run["number"] not in numbers.values():
            numbers[run["name"]] = run["number"]
    for run in newcomers:
        numbers.setdefault(run["name"], max(numbers.values()) + 1)
    for name, run in runs.items():
        run["number"] = numbers[name]
    return Records(sorted(runs.values(), key=lambda run: run["number"]), damaged)


def damage_of(file: Path) -> InputError:
    """What to say of one of `Records.damaged`."""
    fix = "If it holds a merge conflict, save each side under a number of its own. Otherwise restore it, or delete it."
    return InputError(file, "it cannot be read as the record of a run", fix)


def kept_runs(root: Path) -> list[RunRecord]:
    """In the order of their numbers."""
    return read_records(root).runs


def kept_run(root: Path, number: int) -> RunRecord:
    """One run, by its number."""
    runs = {run["number"]: run for run in kept_runs(root)}
    if number not in runs:
        raise unknown_name(root / "history", "run", str(number), map(str, runs))
    return runs[number]


def _mark_files(root: Path) -> dict[Path, list[str]]:
    """Each mark, with the `name` or the `file` of the run that it points to."""
    marks = {file: [file.stem] for file in (root / "history").glob("*.current") if re.fullmatch(_NAME, file.stem)}
    if (root / _NUMBERED_MARK).is_file():
        numbers = re.findall(rb'"number": (\d+)', read_bytes(root / _NUMBERED_MARK))
        if numbers:
            marks[root / _NUMBERED_MARK] = [f"history/{int(number)}.json" for number in numbers]
    return marks


def read_marks(root: Path) -> list[str]:
    """The `name` or `file` of the run that last finished or was restored. After a merge, of each side's."""
    return sorted(name for names in _mark_files(root).values() for name in names)


def write_mark(root: Path, name: str | None) -> None:
    """Mark this run alone. The file is empty, since git would take two that are alike for a rename, and conflict."""
    mark = root / "history" / f"{name}.current"
    if name and not mark.is_file():
        write_bytes(mark, b"")
    for file in _mark_files(root).keys() - {mark}:
        file.unlink()


def way_back(root: Path) -> str:
    """A sentence that points to the last accepted run; empty if there is none."""
    numbers = [run["number"] for run in kept_runs(root) if run["accepted"]]
    if not numbers:
        return ""
    return f"Run {numbers[-1]} was accepted and is kept: {command_line('restore', '-C', root, numbers[-1])}"

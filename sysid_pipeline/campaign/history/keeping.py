"""Keep a finished run, and follow what git, DVC or the user does to a workspace between runs.

A check alone, a failure and a cancel make no run, so they never change which one is the result.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, cast

from sysid_pipeline.artifacts.history import ListedRun, RunEntry, RunRecord
from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.campaign.config.mapping_files import is_own_mapping
from sysid_pipeline.campaign.config.params import conf_digest, conf_files, read_params, read_stamp
from sysid_pipeline.campaign.history.lock import is_one_whole_run, locked_summaries
from sysid_pipeline.campaign.history.records import (
    REPORT,
    SUMMARY,
    Memory,
    Records,
    damage_of,
    name_of,
    read_marks,
    read_memory,
    read_records,
    write_mark,
    write_memory,
)
from sysid_pipeline.campaign.history.store import RunFiles, md5_of, track_runs
from sysid_pipeline.campaign.processes import exclusive
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.events import report
from sysid_pipeline.support.storage import (
    digest,
    read_artifact,
    read_json,
    remove_folder,
    restricted,
    sha256,
    write_json,
)

if TYPE_CHECKING:
    from sysid_pipeline.campaign.config.schema import Config

UNPACKED = ".dvc/tmp/sysid-runs"  # a folder for each run that has been read, under its name
_PER_RECORDING = ("ingest", "align", "chunk")


def exact_text(path: Path) -> str:
    """A file as text from which its bytes can be had again."""
    return path.read_bytes().decode(errors="surrogateescape")


def finished_summary(root: Path) -> Summary | None:
    """The summary in runs/, if its run went to the end and its asset is still there."""
    with suppress(InputError, OSError):
        summary = read_artifact(root / SUMMARY, Summary)
        if not summary["stopped"] and sha256(root / str(summary["asset"])) == summary["asset_sha256"]:
            return summary
    return None


def config_texts(root: Path) -> dict[str, str]:
    """The workspace's mapping files, and conf/ if it is what params.yaml was composed from."""
    texts = {file.relative_to(root).as_posix(): exact_text(file) for file in conf_files(root)}
    if read_stamp(root).get("composed", {}).get("conf") != conf_digest(root):
        texts.clear()
    return texts | {f"data/{file.name}": exact_text(file) for file in root.glob("data/*.mapping.yaml")}


def _used_texts(root: Path, config: "Config", at_start: dict[str, str]) -> dict[str, str]:
    """The small files that configured the run. The user may have saved others since it started."""
    at_end = config_texts(root)
    texts = {name: exact_text(root / name) for name in ("params.yaml", "dvc.lock") if (root / name).is_file()}
    for name, recording in config.recordings.items():
        if not is_own_mapping(root, name, recording):
            continue
        file, fingerprint = str(recording.mapping), root / "runs" / "inputs" / "ingest" / f"{name}.json"
        texts[file] = at_end[file]
        if file in at_start and fingerprint.is_file():
            first = hashlib.sha256(at_start[file].encode(errors="surrogateescape")).hexdigest()
            if {"path": file, "sha256": first} in read_json(fingerprint)["files"]:
                texts[file] = at_start[file]
    return texts | {name: text for name, text in (at_start or at_end).items() if name.startswith("conf/")}


def _output_files(root: Path, config: "Config") -> list[Path]:
    folders = ["inputs", "source", "analysis", *config.campaign]
    folders += [f"{stage}/{name}" for stage in _PER_RECORDING for name in config.recordings]
    files = [root / SUMMARY, root / REPORT]
    files += [root / each.path for each in config.recordings.values() if each.simulate]
    files += [file for folder in folders for file in sorted((root / "runs" / folder).rglob("*"))]
    return [file for file in files if file.is_file() and not file.name.startswith(".")]


def keep_run(root: Path, at_start: dict[str, str] | None = None) -> None:
    """Make the finished result in runs/ the current run. The caller holds the workspace's lock.

    `at_start` is what `config_texts` gave when the run began.
    """
    summary = finished_summary(root)
    if summary is None:
        return
    identity = digest([summary, {key: value for key, value in read_stamp(root).items() if key != "composed"}])
    runs, memory = read_records(root).runs, read_memory(root)
    recent = [run for run in runs if run["name"] == memory["current"]] + runs[-1:]
    for run in recent:
        if run["identity"] == identity and RunFiles(root, run).track():
            make_current(root, run["name"])
            return
    params = read_params(root)
    outputs = _output_files(root, params.config)
    content = {
        "number": max([0, *memory["numbers"].values(), *(run["number"] for run in runs)]) + 1,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "accepted": summary["accepted"],
        "overrides": params.overrides,
        "recordings": {name: each.role for name, each in params.config.recordings.items()},
        "held_out": summary["held_out"],
        "asset_sha256": summary["asset_sha256"],
        "identity": identity,
        "summary": summary,
        "texts": _used_texts(root, params.config, at_start or {}),
        "outputs": {file.relative_to(root).as_posix(): md5_of(file) for file in outputs},
    }
    name = name_of(cast(RunRecord, content))
    RunFiles(root, cast(RunRecord, content | {"name": name})).track()  # first, so that no record lacks its files
    write_json(root / "history" / f"{name}.json", content)
    make_current(root, name)


def make_current(root: Path, name: str) -> None:
    """Make a run the workspace's result. The caller holds the workspace's lock."""
    write_mark(root, name)
    write_memory(root, _as_it_is_now(root, read_records(root), read_memory(root)) | {"current": name})


def _has_new_mark(marks: list[str], memory: Memory) -> bool:
    return not set(marks) <= set(memory["marks"] or ())


def _as_it_is_now(root: Path, records: Records, memory: Memory) -> Memory:
    """What to remember, with the run that is now the result."""
    marks, locked = read_marks(root), locked_summaries(root)
    summary = md5_of(root / SUMMARY) if (root / SUMMARY).is_file() else None
    marked = [run for run in records.runs if run["name"] in marks or run["file"] in marks]
    in_lock = [run for run in records.runs if run["outputs"].get(SUMMARY) in locked]
    if _has_new_mark(marks, memory):  # git has brought another state of history/
        candidates = marked
    elif locked != memory["locked"] and in_lock:  # DVC has brought another result back, or its mark is not in git
        candidates = in_lock
    elif marks != memory["marks"]:
        candidates = marked
    else:
        candidates = [run for run in records.runs if run["name"] == memory["current"]] or marked

    def evidence(run: RunRecord) -> tuple[object, ...]:
        """Of the two sides of a merge, the result is the one whose dvc.lock was kept."""
        made = run["outputs"].get(SUMMARY)
        return made in locked, run["name"] == memory["current"], made == summary, run["time"], run["number"]

    current = max(candidates or records.runs, key=evidence, default=None)
    return {
        "numbers": memory["numbers"] | {run["name"]: run["number"] for run in records.runs},
        "current": current["name"] if current else None,
        "marks": marks,
        "locked": locked,
        "summary": summary,
    }


def _marks_no_run(root: Path, records: Records) -> bool:
    """Whether the current run's record was deleted, or is damaged."""
    marks = read_marks(root)
    return bool(marks) and not any(run["name"] in marks or run["file"] in marks for run in records.runs)


def has_unkept_run(root: Path, records: Records, now: Memory | None = None) -> bool:
    """Whether runs/ holds a run that DVC finished or brought by itself, as from its cache or from an experiment."""
    memory = read_memory(root)
    now = now or _as_it_is_now(root, records, memory)
    if now["summary"] == memory["summary"] or _marks_no_run(root, records):
        return False
    is_kept = any(run["outputs"].get(SUMMARY) == now["summary"] for run in records.runs)
    return not is_kept and now["summary"] in (now["locked"] or ()) and is_one_whole_run(root)


def update_history(root: Path) -> None:
    """Follow what DVC, git or the user has done to runs/ and history/. The caller holds the workspace's lock."""
    records = read_records(root)
    track_runs(root, records.runs, prune=not records.damaged)
    for folder in (root / UNPACKED).glob("*"):
        if not folder.name.startswith(".") and folder.name not in (run["name"] for run in records.runs):
            remove_folder(folder)
    _follow_result(root)


def _follow_result(root: Path) -> None:
    """The part of `update_history` that a reader needs. It leaves a branch of an earlier release as git has it."""
    records, memory = read_records(root), read_memory(root)
    now = _as_it_is_now(root, records, memory)
    marks = read_marks(root)
    is_marked = any(run["name"] == now["current"] and {run["name"], run["file"]} & {*marks} for run in records.runs)
    is_brought_back = now["locked"] != memory["locked"] and not _has_new_mark(marks, memory)
    if has_unkept_run(root, records, now):
        with suppress(InputError):  # params.yaml is not valid, and the run that follows will rewrite it
            keep_run(root)
    elif is_brought_back and now["current"] not in (None, memory["current"]) and not is_marked:
        make_current(root, str(now["current"]))
    elif now != memory:
        write_memory(root, now)


def expect_run(root: Path) -> None:
    """Before a plain `dvc repro`, which runs no stage of ours at its end if the report comes from its cache."""
    update_history(root)
    if _marks_no_run(root, read_records(root)):
        write_mark(root, None)
    write_memory(root, read_memory(root) | {"summary": None, "marks": read_marks(root)})


def _if_idle(root: Path, update: Callable[[Path], None]) -> None:
    """A run that is under way has done it, and a workspace that is read-only is read as it is."""
    with suppress(InputError, OSError), exclusive(root, tidying=True):
        update(root)


def _current_of(root: Path, records: Records) -> RunRecord | None:
    name = _as_it_is_now(root, records, read_memory(root))["current"]
    return next((run for run in records.runs if run["name"] == name), None)


def current_run(root: Path) -> RunRecord | None:
    """The workspace's result: the run that last finished or was restored. None until one has finished."""
    records, memory = read_records(root), read_memory(root)
    if _as_it_is_now(root, records, memory) != memory:
        _if_idle(root, _follow_result)
        records = read_records(root)
    if records.damaged and _marks_no_run(root, records):
        raise damage_of(records.damaged[-1])
    return _current_of(root, records)


def list_runs(root: Path) -> list[ListedRun]:
    """In the order of their numbers."""
    _if_idle(root, update_history)
    records = read_records(root)
    for file in records.damaged:
        report(str(damage_of(file)))
    current = _current_of(root, records)
    return [
        {
            **restricted(run, RunEntry),
            "record": run["file"],
            "disturbances": run["summary"].get("disturbances", []),
            "current": run is current,
            "restorable": RunFiles(root, run).is_whole(),
        }
        for run in records.runs
    ]

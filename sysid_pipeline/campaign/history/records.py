"""history/NUMBER.json, the record of each finished run, and which of them is the workspace's result.

A check alone, a failure and a cancel make no run, so they never change which that is.
"""

import shlex
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from sysid_pipeline.artifacts.history import ListedRun, RunEntry, RunRecord
from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.campaign.config.mapping_files import is_own_mapping
from sysid_pipeline.campaign.config.params import conf_digest, conf_files, read_params, read_stamp
from sysid_pipeline.campaign.history.store import RunFiles, md5_of
from sysid_pipeline.campaign.processes import exclusive
from sysid_pipeline.support.errors import InputError, unknown_name
from sysid_pipeline.support.storage import digest, read_artifact, read_json, restricted, sha256, write_json

if TYPE_CHECKING:
    from sysid_pipeline.campaign.config.schema import Config

SUMMARY, REPORT = "runs/summary.json", "runs/report.html"
UNPACKED = ".dvc/tmp/sysid-runs"  # a folder for each run that has been read, named by its identity
_CURRENT = "history/current.json"
_PER_RECORDING = ("ingest", "align", "chunk")


def exact_text(path: Path) -> str:
    """A file as text from which its bytes can be had again."""
    return path.read_bytes().decode(errors="surrogateescape")


def _file_of(root: Path, number: int) -> Path:
    return root / "history" / f"{number}.json"


def _numbers(root: Path) -> list[int]:
    return sorted(int(file.stem) for file in (root / "history").glob("*.json") if file.stem.isdecimal())


def kept_runs(root: Path) -> list[RunRecord]:
    """Oldest first."""
    return [read_artifact(_file_of(root, number), RunRecord) for number in _numbers(root)]


def kept_run(root: Path, number: int) -> RunRecord:
    """One run, by its number."""
    if not _file_of(root, number).is_file():
        raise unknown_name(root / "history", "run", str(number), map(str, _numbers(root)))
    return read_artifact(_file_of(root, number), RunRecord)


def _finished_summary(root: Path) -> Summary | None:
    """The summary in runs/, if its run went to the end and its asset is still there."""
    with suppress(InputError, OSError):
        summary = read_artifact(root / SUMMARY, Summary)
        if not summary["stopped"] and sha256(root / str(summary["asset"])) == summary["asset_sha256"]:
            return summary
    return None


def _marked_run(root: Path) -> RunRecord | None:
    """The run that last finished or was restored."""
    numbers = _numbers(root)
    marked = read_json(root / _CURRENT)["number"] if (root / _CURRENT).is_file() else None
    return kept_run(root, marked if marked in numbers else numbers[-1]) if numbers else None


def mark_current(root: Path, number: int) -> None:
    """Make a run the workspace's result."""
    write_json(root / _CURRENT, {"number": number})


def _output_files(root: Path, config: "Config") -> list[Path]:
    folders = ["inputs", "source", "analysis", *config.campaign]
    folders += [f"{stage}/{name}" for stage in _PER_RECORDING for name in config.recordings]
    files = [root / SUMMARY, root / REPORT]
    files += [root / each.path for each in config.recordings.values() if each.simulate]
    files += [file for folder in folders for file in sorted((root / "runs" / folder).rglob("*"))]
    return [file for file in files if file.is_file() and not file.name.startswith(".")]


def keep_run(root: Path) -> None:
    """Make the finished result in runs/ the current run. The caller holds the workspace's lock."""
    summary = _finished_summary(root)
    if summary is None:
        return
    identity = digest([summary, {key: value for key, value in read_stamp(root).items() if key != "composed"}])
    marked, numbers = _marked_run(root), _numbers(root)
    same = [run for run in (marked, marked and kept_run(root, numbers[-1])) if run and run["identity"] == identity]
    if same and is_whole(root, same[0]):
        if same[0] is not marked:
            mark_current(root, same[0]["number"])
        return
    params, files = read_params(root), RunFiles(root)
    texts = ["params.yaml", "dvc.lock"]
    texts += [str(each.mapping) for name, each in params.config.recordings.items() if is_own_mapping(root, name, each)]
    if params.conf_digest == conf_digest(root):
        texts += [file.relative_to(root).as_posix() for file in conf_files(root)]
    record: RunRecord = {
        "number": same[0]["number"] if same else max(numbers, default=0) + 1,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "accepted": summary["accepted"],
        "overrides": params.overrides,
        "recordings": {name: each.role for name, each in params.config.recordings.items()},
        "held_out": summary["held_out"],
        "asset_sha256": summary["asset_sha256"],
        "identity": identity,
        "summary": summary,
        "texts": {name: exact_text(root / name) for name in texts if (root / name).is_file()},
        "outputs": {file.relative_to(root).as_posix(): files.add(file) for file in _output_files(root, params.config)},
        "tracked": True,
    }
    write_json(_file_of(root, record["number"]), record)
    mark_current(root, record["number"])
    _track(root)


def is_whole(root: Path, run: RunRecord) -> bool:
    """Whether all of a run's files are on this machine."""
    return all(map(RunFiles(root).find, run["outputs"].values()))


def _migrate(root: Path, run: RunRecord) -> None:
    """Bring under history/files a run whose files were only in DVC's cache, where `dvc gc` could remove them."""
    files = RunFiles(root)
    for name, md5 in list(run["outputs"].items()):
        if files.find(md5):
            continue
        if (root / name).is_file() and md5_of(root / name) == md5:
            files.add(root / name)
        elif name.startswith("runs/inputs/"):  # the stage `configure` writes these again
            del run["outputs"][name]
    if is_whole(root, run):
        run["tracked"] = True
        write_json(_file_of(root, run["number"]), run)


def _track(root: Path) -> None:
    runs = kept_runs(root)
    for run in runs:
        if not run.get("tracked"):
            _migrate(root, run)
    if runs or (root / "history" / "files.dvc").is_file():
        RunFiles(root).track({md5 for run in runs if run.get("tracked") for md5 in run["outputs"].values()})
    for folder in (root / UNPACKED).glob("*"):
        if not folder.name.startswith((".", *(run["identity"][:16] for run in runs))):
            shutil.rmtree(folder, ignore_errors=True)


def update_history(root: Path) -> None:
    """Follow what DVC, git or the user has done to runs/ and history/. The caller holds the workspace's lock."""
    summary, marked = _finished_summary(root), _marked_run(root)
    if summary and not (marked and marked["summary"] == summary):
        if same := [run["number"] for run in kept_runs(root) if run["summary"] == summary]:
            mark_current(root, same[-1])
        else:
            with suppress(InputError):  # params.yaml is damaged, and the run that follows will rewrite it
                keep_run(root)
    _track(root)


def current_run(root: Path) -> RunRecord | None:
    """The workspace's result: the run that last finished or was restored. None until one has finished."""
    summary, marked = _finished_summary(root), _marked_run(root)
    if (marked and not marked.get("tracked")) or (summary and not (marked and marked["summary"] == summary)):
        _update_if_idle(root)
        return _marked_run(root)
    return marked


def _update_if_idle(root: Path) -> None:
    with suppress(InputError, OSError), exclusive(root):  # a run that is under way has done this
        update_history(root)


def list_runs(root: Path) -> list[ListedRun]:
    """Oldest first."""
    _update_if_idle(root)
    current = _marked_run(root)
    return [
        {
            **restricted(run, RunEntry),
            "disturbances": run["summary"].get("disturbances", []),
            "current": current is not None and run["number"] == current["number"],
            "restorable": is_whole(root, run),
        }
        for run in kept_runs(root)
    ]


def way_back(root: Path) -> str:
    """A sentence that points to the last accepted run; empty if there is none."""
    numbers = [run["number"] for run in kept_runs(root) if run["accepted"]]
    if not numbers:
        return ""
    return f"Run {numbers[-1]} was accepted and is kept: sysid restore -C {shlex.quote(str(root))} {numbers[-1]}"

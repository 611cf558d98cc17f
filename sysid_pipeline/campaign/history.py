"""Every finished run, kept as a small index in history/ of files in DVC's cache."""

import hashlib
import shlex
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from sysid_pipeline.artifacts.history import ListedRun, RunEntry, RunRecord
from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.campaign.config.params import conf_digest, read_params, read_stamp, write_params
from sysid_pipeline.campaign.freshness import note_reached
from sysid_pipeline.campaign.processes import dvc_cache, exclusive
from sysid_pipeline.support.errors import InputError, listing, unknown_name
from sysid_pipeline.support.events import report
from sysid_pipeline.support.storage import (
    digest,
    read_artifact,
    replacing,
    restricted,
    sha256,
    write_bytes,
    write_json,
    write_text,
)

if TYPE_CHECKING:
    from sysid_pipeline.campaign.config.schema import Config

_SUMMARY = "runs/summary.json"
_PER_RECORDING = ("ingest", "align", "chunk")


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _cached(cache: Path, md5: str) -> Path:
    return cache / "files" / "md5" / md5[:2] / md5[2:]


def _exact_text(path: Path) -> str:
    return path.read_bytes().decode(errors="surrogateescape")


def _copy(source: Path, target: Path) -> None:
    with replacing(target) as scratch:
        shutil.copyfile(source, scratch)


def kept_runs(root: Path) -> list[RunRecord]:
    """Oldest first."""
    files = [file for file in (root / "history").glob("*.json") if file.stem.isdecimal()]
    return [read_artifact(file, RunRecord) for file in sorted(files, key=lambda file: int(file.stem))]


def kept_run(root: Path, number: int) -> RunRecord:
    """One run, by its number."""
    if not (file := root / "history" / f"{number}.json").is_file():
        raise unknown_name(root / "history", "run", str(number), [str(run["number"]) for run in kept_runs(root)])
    return read_artifact(file, RunRecord)


def _finished(root: Path) -> tuple[Summary, str] | None:
    """The summary in runs/ and a digest of it and its config, if that run went to its end."""
    try:
        summary = read_artifact(root / _SUMMARY, Summary)
        if summary["stopped"] or sha256(root / str(summary["asset"])) != summary["asset_sha256"]:
            return None
        config = {key: value for key, value in read_stamp(root).items() if key != "composed"}
    except (InputError, OSError):
        return None
    return summary, digest([summary, config])


def _output_files(root: Path, config: "Config") -> list[Path]:
    folders = ["inputs", "source", "analysis", *config.campaign]
    folders += [f"{stage}/{name}" for stage in _PER_RECORDING for name in config.recordings]
    files = [root / _SUMMARY, root / "runs" / "report.html"]
    files += [root / each.path for each in config.recordings.values() if each.simulate]
    files += [file for folder in folders for file in sorted((root / "runs" / folder).rglob("*"))]
    return [file for file in files if file.is_file() and not file.name.startswith(".")]


def _conf_files(root: Path) -> list[str]:
    return [file.relative_to(root).as_posix() for file in sorted((root / "conf").rglob("*.yaml"))]


def _own_mappings(config: "Config") -> list[str]:
    """The mapping files that were written for this workspace. A user's own are never overwritten."""
    return [
        f"data/{name}.mapping.yaml"
        for name, each in config.recordings.items()
        if each.mapping == f"data/{name}.mapping.yaml"
    ]


def keep_run(root: Path, unless: str | None = None) -> None:
    """Add the result in runs/ to the history, unless it is the last entry or has this identity."""
    runs = kept_runs(root)
    if not (finished := _finished(root)) or finished[1] in (unless, *(run["identity"] for run in runs[-1:])):
        return
    summary, identity = finished
    params, cache = read_params(root), dvc_cache(root)
    outputs = {file.relative_to(root).as_posix(): _md5(file) for file in _output_files(root, params.config)}
    for name, md5 in outputs.items():
        if not _cached(cache, md5).is_file():  # what DVC does not cache, or has not yet
            _copy(root / name, _cached(cache, md5))
    texts = ["params.yaml", "dvc.lock", *_own_mappings(params.config)]
    texts += _conf_files(root) if params.conf_digest == conf_digest(root) else []
    record: RunRecord = {
        "number": runs[-1]["number"] + 1 if runs else 1,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "accepted": summary["accepted"],
        "overrides": params.overrides,
        "recordings": {name: each.role for name, each in params.config.recordings.items()},
        "held_out": summary["held_out"],
        "asset_sha256": summary["asset_sha256"],
        "identity": identity,
        "summary": summary,
        "texts": {name: _exact_text(root / name) for name in texts if (root / name).is_file()},
        "outputs": outputs,
    }
    write_json(root / "history" / f"{record['number']}.json", record)


def adopt_current_run(root: Path) -> str | None:
    """Keep the result in runs/ if the history has never seen it, and return its identity."""
    if not (finished := _finished(root)):
        return None
    if all(run["summary"] != finished[0] for run in kept_runs(root)):
        with suppress(InputError):  # params.yaml is damaged, and the run that follows will rewrite it
            keep_run(root)
    return finished[1]


def list_runs(root: Path) -> list[ListedRun]:
    """Oldest first."""
    with suppress(InputError), exclusive(root):  # a run that is under way has done this
        adopt_current_run(root)
    finished, cache = _finished(root), dvc_cache(root)
    runs = kept_runs(root)
    current = [run["number"] for run in runs if finished and run["identity"] == finished[1]][-1:]
    return [
        {
            **restricted(run, RunEntry),
            "current": run["number"] in current,
            "restorable": all(_cached(cache, md5).is_file() for md5 in run["outputs"].values()),
        }
        for run in runs
    ]


def way_back(root: Path) -> str:
    """A sentence that points to the last accepted run; empty if there is none."""
    numbers = [run["number"] for run in kept_runs(root) if run["accepted"]]
    if not numbers:
        return ""
    return f"Run {numbers[-1]} was accepted and is kept: sysid restore -C {shlex.quote(str(root))} {numbers[-1]}"


def check_out(root: Path, run: RunRecord, folder: Path) -> None:
    """Write a run's outputs and params.yaml into a folder."""
    cache = dvc_cache(root)
    for name in (*run["outputs"], *run["texts"]):
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise InputError(
                root / "history" / f"{run['number']}.json", f"{name} is outside the workspace", "Delete this entry."
            )
    if not all(_cached(cache, md5).is_file() for md5 in run["outputs"].values()):
        cause = f"the files of run {run['number']} are not in DVC's cache"
        raise InputError(
            cache,
            cause,
            "They were pruned, or made on another machine. Choose a run that `sysid history` lists as restorable.",
        )
    for name, md5 in run["outputs"].items():
        _copy(_cached(cache, md5), folder / name)
    write_text(folder / "params.yaml", run["texts"]["params.yaml"])


def restore_run(root: Path, number: int) -> None:
    """Bring back a run's config and outputs. Its overrides are saved in conf/, so that the next run repeats it."""
    from sysid_pipeline.campaign.config.conf_files import write_conf
    from sysid_pipeline.campaign.config.editing import as_changes, edit_config

    with exclusive(root):
        adopt_current_run(root)
        run = kept_run(root, number)
        check_out(root, run, root)
        _set_aside_edits(root, run)
        for name, text in run["texts"].items():
            write_bytes(root / name, text.encode(errors="surrogateescape"))
        config = read_params(root).config
        if "conf/config.yaml" in run["texts"] and run["overrides"]:
            with suppress(InputError):
                edit_config(root, as_changes(run["overrides"]))
        if not _composes_to(root, config):
            write_conf(
                root / "conf" / "config.yaml",
                [f"The whole config of run {number}."],
                config.model_dump(mode="json", exclude_defaults=True),
            )
        write_params(root, config, [])
        note_reached(root, "end")


def _composes_to(root: Path, config: "Config") -> bool:
    from sysid_pipeline.campaign.config.composition import compose_config

    try:
        return compose_config(root) == config
    except InputError:
        return False


def _set_aside_edits(root: Path, run: RunRecord) -> None:
    """Copy what a restore may overwrite and no run has kept."""
    kept = {item for each in kept_runs(root) for item in each["texts"].items()}
    names = [
        name for name in {*run["texts"], "conf/config.yaml"} - {"params.yaml", "dvc.lock"} if (root / name).is_file()
    ]
    if edited := [name for name in sorted(names) if (name, _exact_text(root / name)) not in kept]:
        folder = root / "history" / f"unsaved_{digest([sha256(root / name) for name in edited])[:8]}"
        for name in edited:
            _copy(root / name, folder / name)
        report(f"Edits that no run had used are in {folder}: {listing(edited)}")

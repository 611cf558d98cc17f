"""Whether a check or a run is still that of the config and the files as they are, judged by content alone."""

import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from sysid_pipeline.assets.formats import robot_files
from sysid_pipeline.campaign.attempts import Inputs
from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.campaign.provenance.fingerprints import companions_of, workspace_name
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import digest, read_json, sha256

_LISTING = threading.Lock()
_robots: dict[Path, dict[Path, str | None]] = {}  # the files of each robot, with their digests when they were listed


@lru_cache(4096)
def _remembered_digest(path: Path, stamps: tuple[object, ...]) -> str:
    return sha256(path)


def content_digest(path: Path) -> str | None:
    """`sha256`, or None for a missing file. The page asks every second, so an untouched file is read only once.

    Moving another file over one changes its inode and its change time, whatever its modification time.
    """
    try:
        states = [(file, file.stat()) for file in (path, *sorted(path.rglob("*")))]
        stamps = tuple((file, each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for file, each in states)
        return _remembered_digest(path, stamps)
    except OSError:
        return None


def robot_digests(robot: Path) -> dict[Path, str | None]:
    """Of a robot's file and of those that it includes, which are listed again only when one has changed."""
    with _LISTING:
        known = _robots.get(robot)
        if known is None or any(content_digest(file) != seen for file, seen in known.items()):
            try:
                _robots[robot] = {file: content_digest(file) for file in robot_files(robot)}
            except InputError:
                return {robot: content_digest(robot)}
        return _robots[robot]


def _config_digest(config: Config) -> str:
    return digest([config.model_dump(mode="json"), list(config.recordings)])


def present_inputs(root: Path, config: Config) -> Inputs:
    """What a run would read if it started now."""
    others = [*robot_digests(root / config.robot.path), *(root / file for file in config.robot.bam_files.values())]
    others += [file for each in config.recordings.values() for files in companions_of(root, each) for file in files]
    files = {each.path: content_digest(root / each.path) for each in config.recordings.values()}
    files |= {workspace_name(root, file): content_digest(file) for file in others}
    return {"config": _config_digest(config), "files": {name: found for name, found in files.items() if found}}


def used_inputs(config: Config, output: Callable[[str], Path | None]) -> Inputs:
    """What a run or a check did read, as its own stages recorded. `output` finds a file such as runs/summary.json."""

    def read(name: str) -> dict:
        file = output(name)
        return read_json(file) if file else {}

    records = list(read("runs/source/asset/robot.provenance.json").get("source", {}).get("files", []))
    for name in config.recordings:
        if report := read(f"runs/chunk/{name}/chunks.json"):
            records += [report, *report["files"]]
    return {"config": _config_digest(config), "files": {each["path"]: each["sha256"] for each in records}}


def changed_files(used: Inputs, present: Inputs) -> list[str]:
    """The paths whose content differs, or that only one of the two has."""
    return [name for name in used["files"] | present["files"] if used["files"].get(name) != present["files"].get(name)]

"""The mapping files that a workspace keeps under data/ for its recordings. A user's own is only ever read."""

import itertools
import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sysid_pipeline.campaign.config.schema import Config, RecordingConfig

# The first line says that the file is the workspace's, so that a restore or a fix may rewrite it.
HEADER = "Inferred from the log. Correct it if it is wrong; docs/logs.md describes the format."
_NAME = re.compile(r"data/([\w-]+)(?:\.\d+)?\.mapping\.yaml")


def recording_of(file: str) -> str | None:
    """The recording that a file such as data/NAME.mapping.yaml is for. None for any other file."""
    named = _NAME.fullmatch(file)
    return named[1] if named else None


def has_header(file: Path) -> bool:
    """Whether this tool wrote a mapping file."""
    return file.is_file() and file.read_bytes().startswith(f"# {HEADER}".encode())


def is_own_mapping(root: Path, name: str, recording: "RecordingConfig") -> bool:
    """Whether a recording's mapping is a file that was written for it."""
    stated = recording.mapping
    return isinstance(stated, str) and recording_of(stated) == name and has_header(root / stated)


def free_mapping_file(root: Path, name: str) -> str:
    """A path for a recording's mapping at which there is no file yet."""
    numbered = (f"data/{name}.{number}.mapping.yaml" for number in itertools.count(2))
    return next(file for file in itertools.chain([f"data/{name}.mapping.yaml"], numbered) if not (root / file).exists())


def editable_mapping_file(root: Path, config: "Config", name: str) -> str:
    """Where a change to one recording's mapping goes: its own file, or a new one if that is the user's or shared."""
    recording = config.recordings[name]
    readers = [each for each in config.recordings.values() if each.mapping == recording.mapping]
    if is_own_mapping(root, name, recording) and len(readers) == 1:
        return str(recording.mapping)
    return free_mapping_file(root, name)

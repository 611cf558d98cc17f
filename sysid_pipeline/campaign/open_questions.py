"""The questions that a workspace's mappings still hold."""

from contextlib import suppress
from pathlib import Path

from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.findings import Finding, merged
from sysid_pipeline.telemetry.mapping import load_mapping
from sysid_pipeline.telemetry.questions import open_questions_finding


def open_questions(root: Path, config: Config) -> Finding | None:
    """One finding for all the recordings, with each question once."""
    found = []
    for name, recording in config.recordings.items():
        with suppress(InputError):  # its own stage says what is wrong with it
            mapping = load_mapping(
                root / recording.mapping if isinstance(recording.mapping, str) else recording.mapping
            )
            if mapping.open_questions:
                found.append(open_questions_finding(mapping).of(name))
    return merged(found)[0] if found else None

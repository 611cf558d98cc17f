"""Bring a user's logs into a workspace's config."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sysid_pipeline.campaign.asking import raise_open_questions
from sysid_pipeline.campaign.config.composition import compose_config
from sysid_pipeline.campaign.config.conf_files import choose, chosen, write_conf
from sysid_pipeline.campaign.config.editing import drafting
from sysid_pipeline.campaign.drafted_mappings import draft_mappings
from sysid_pipeline.campaign.provenance.fingerprints import refuse_inputs_among_outputs
from sysid_pipeline.campaign.workspace import is_workspace
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.transactions import recover
from sysid_pipeline.telemetry.canonical import sidecar_path
from sysid_pipeline.telemetry.manifests import EVENTS, manifest_beside
from sysid_pipeline.telemetry.readers import COMPRESSORS, log_root

HOLDOUT = 0.15
_COMMENTS = {
    "role": "train is fitted, validation decides the gates, test is only reported",
    "holdout": "the share at the end that is kept for validation",
    "mapping": "which field is which channel",
}


def recordings_for(roles: dict[str, list[Path]], mapping: Path | Json | None) -> list[Json]:
    """Without validation logs or a manifest, the end of each training log is held out."""
    found = []
    for role, paths in roles.items():
        for path in map(log_root, paths):
            manifest = manifest_beside(path) if role == "train" and path.exists() else None
            holdout = {"holdout": HOLDOUT} if role == "train" and not roles["validation"] else {}
            found.append(
                {"path": path, "role": role, "mapping": mapping}
                | holdout
                | ({"manifest": manifest} if manifest else {})
            )
    return found


def safe_name(path: Path, taken: Sequence[str]) -> str:
    """A name from a file's, fit for a folder and a stage, and not among `taken`."""
    path = path.with_suffix("") if path.is_file() and path.suffix.lower() in COMPRESSORS else path
    stem = re.sub(r"[^A-Za-z0-9_-]+", "_", path.resolve().name if path.is_dir() else path.stem).strip("_-") or "log"
    stem = stem if stem[0].isalpha() else f"log_{stem}"
    options = (stem if number == 1 else f"{stem}_{number}" for number in range(1, len(taken) + 2))
    return next(name for name in options if name.casefold() not in map(str.casefold, taken))


@dataclass(frozen=True)
class UserFiles:
    """How the config names a user's file: relative if it is in the workspace, so that the workspace can move."""

    root: Path
    draft: Path
    copy: bool
    scratch: Path | None = None  # a folder that will not last, whose files are always copied

    def is_scratch(self, path: Path) -> bool:
        """Whether a file was written only to hold something that the user has in memory."""
        return self.scratch is not None and path.is_relative_to(self.scratch)

    def name(self, path: Path, folder: str, companions: Sequence[Path] = ()) -> str:
        """The path to put in the config. A copy goes to data/FOLDER, with its companions."""
        if not path.exists():
            raise InputError(path, "the file does not exist", "Check the path.")
        real = path.parent.resolve() / path.name if path.is_file() else path.resolve()
        root = self.root.resolve()
        if root.is_relative_to(real):
            raise InputError(path, "the workspace would be inside this recording", "Put the workspace elsewhere.")
        if real.is_relative_to(root):
            return real.relative_to(root).as_posix()
        if not (self.copy or self.is_scratch(path)):
            return real.as_posix()
        files = [real, *(each.resolve() for each in companions if each.is_file())]
        base = next(parent for parent in real.parents if all(file.is_relative_to(parent) for file in files))
        for file in (
            child for each in files for child in ([each] if each.is_file() else each.rglob("*")) if child.is_file()
        ):
            target = self.draft / "data" / folder / file.relative_to(base)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
        return (Path("data") / folder / real.relative_to(base)).as_posix()


def write_recordings(conf: Path, recordings: Sequence[Json], files: UserFiles) -> list[str]:
    """Write a file in conf/recording/ for each, under a name that is free, and return the names."""
    taken, names = [file.stem for file in conf.glob("recording/*.yaml")], list[str]()
    if (files.copy or files.scratch) and is_workspace(files.root):  # a copy goes into a folder of its recording's name
        taken += [folder.name for folder in files.root.glob("data/*")]
    for recording in recordings:
        names.append(name := safe_name(recording["path"], [*taken, *names]))
        content = {
            key: files.name(value, name, [value.with_name(EVENTS) if key == "manifest" else sidecar_path(value)])
            if isinstance(value, Path)
            else value
            for key, value in recording.items()
        }
        write_conf(conf / "recording" / f"{name}.yaml", [f"@package recordings.{name}"], content, _COMMENTS)
    return names


def add_recordings(
    root: Path,
    roles: dict[str, list[Path]],
    mapping: Path | Json | None,
    copy: bool,
    *,
    scratch: Path | None = None,
    keeps_questions: bool = False,
) -> list[str]:
    """Add logs by role, and return their names. One laid out like a log of the campaign starts from its mapping.

    A log with open questions is refused, unless it `keeps_questions`: then it is added, and they are raised.
    """
    recover(root)
    config = compose_config(root)
    recordings = recordings_for(roles, mapping)
    if not recordings:
        raise InputError(root, "no log was given", "Name one with --train, --validation or --test.")
    for recording in recordings:
        if not recording["path"].exists():
            raise InputError(recording["path"], "the file does not exist", "Check the path.")
        if any(known.role == "validation" for known in config.recordings.values()):
            recording.pop("holdout", None)
        for name, known in config.recordings.items():
            if mapping is None and (root / known.path).resolve() == recording["path"].resolve():
                fix = f"To change its role, edit conf/recording/{name}.yaml."
                raise InputError(recording["path"], f"it is already the recording '{name}'", fix)
    with drafting(root) as draft:
        names = write_recordings(draft / "conf", recordings, UserFiles(root, draft, copy, scratch))
        earlier = chosen(draft / "conf", "recording") or []
        choose(draft / "conf", "recording", [*([earlier] if isinstance(earlier, str) else earlier), *names])
        refuse_inputs_among_outputs(root, compose_config(draft))
        unmapped = {name: each for name, each in zip(names, recordings) if not isinstance(each["mapping"], str)}
        robot = root / config.robot.path
        draft_mappings(
            root, draft, compose_config(draft), robot, unmapped, borrowing=True, keeps_questions=keeps_questions
        )
    if keeps_questions:
        raise_open_questions(root, compose_config(root))
    return names

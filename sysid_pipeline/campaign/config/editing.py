"""Change conf/ as a person would, but all at once, and only if the result is valid."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sysid_pipeline.campaign.config.composition import compose_config, parse_overrides
from sysid_pipeline.campaign.config.conf_files import GROUPS, UNSET, choose, chosen, owner_of, set_key
from sysid_pipeline.support.errors import InputError, unknown_name
from sysid_pipeline.support.storage import sha256
from sysid_pipeline.support.transactions import recover, write_together


def as_changes(overrides: Sequence[str]) -> dict[str, Any]:
    """KEY=VALUE overrides as dotted keys and their values."""
    changes = {}
    for override in parse_overrides(overrides):
        if override.is_sweep_override():
            raise InputError(override.input_line, "only one value can be saved for a key", "Give lists as [A,B].")
        changes[override.key_or_group] = UNSET if override.is_delete() else override.value()
    return changes


def apply_changes(conf: Path, changes: Mapping[str, Any]) -> None:
    """Put each value in the file that owns its key, so that a later edit of that file is not masked."""
    for key, value in changes.items():
        keys = key.split(".")
        if any("/" in name or "\\" in name for name in keys[:2]):  # these name files
            raise InputError(key, "this is not a key of the config", "Join names with dots, not slashes.", key=key)
        file, inside = owner_of(conf, keys)
        if len(keys) == 1 and (conf / key).is_dir() and isinstance(value, str | list):
            options = sorted(option.stem for option in (conf / key).glob("*.yaml"))
            for unknown in set([value] if isinstance(value, str) else value) - set(options):
                raise unknown_name(conf / key, key, unknown, options)
            choose(conf, key, value)
        elif isinstance(value, dict) and value and (not inside or key == "robot" or key in GROUPS):
            apply_changes(conf, {f"{key}.{name}": item for name, item in value.items()})
        elif not inside and value is UNSET and keys[0] == "recordings":
            choose(conf, "recording", [name for name in chosen(conf, "recording") if name != keys[1]])
        elif inside:
            set_key(file, inside, value)
        else:
            raise InputError(file, f"`{key}` is a whole file", "Set one of its keys.", key=key)


def save_overrides(conf: Path, overrides: Sequence[str]) -> None:
    """`apply_changes`, for KEY=VALUE overrides."""
    apply_changes(conf, as_changes(overrides))


@contextmanager
def errors_as_in(root: Path, draft: Path) -> Iterator[None]:
    """An error about a draft names the workspace's own files."""
    try:
        yield
    except InputError as error:
        where, file = (text and text.replace(str(draft), str(root)) for text in (error.where, error.file))
        renamed = type(error)(where, error.cause, error.fix, file=file, key=error.key, changes=error.changes)
        renamed.questions, renamed.draft = error.questions, error.draft
        raise renamed from None


@contextmanager
def drafting(root: Path) -> Iterator[Path]:
    """Yield a folder with a copy of conf/. What the block writes there reaches the workspace if it composes."""
    recover(root)
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch)
        shutil.copytree(
            root / "conf", draft / "conf", ignore=shutil.ignore_patterns(".*"), copy_function=shutil.copyfile
        )
        before = {file: sha256(file) for file in draft.rglob("*") if file.is_file()}
        with errors_as_in(root, draft):
            yield draft
            compose_config(draft)
        # config.yaml comes last, since it names the others.
        files = sorted(draft.rglob("*"), key=lambda file: (file == draft / "conf" / "config.yaml", file))
        changed = [file for file in files if file.is_file() and (file not in before or sha256(file) != before[file])]
        write_together(root, {file.relative_to(draft).as_posix(): file for file in changed})


def edit_config(root: Path, changes: Mapping[str, Any], unset: Sequence[str] = ()) -> None:
    """Save values under their dotted keys in conf/. Nothing is written if the result is not a valid config."""
    with drafting(root) as draft:
        apply_changes(draft / "conf", dict.fromkeys(unset, UNSET))
        apply_changes(draft / "conf", changes)

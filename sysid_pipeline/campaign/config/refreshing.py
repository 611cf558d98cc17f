"""Compose params.yaml again without losing what was set in it directly, as `dvc exp run -S` does.

Such a value stands in params.yaml for as long as that is not composed. Before it is, the value is saved in conf/.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from sysid_pipeline.campaign.config.composition import compose_config
from sysid_pipeline.campaign.config.editing import edit_config
from sysid_pipeline.campaign.config.params import conf_digest, read_params, read_stamp, settings_digest
from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.events import report
from sysid_pipeline.support.storage import read_bytes, sha256, write_bytes


def differences(composed: Any, stated: Any, key: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Each dotted key at which two configs differ, with both values. A name with a dot cannot be part of a key."""
    if isinstance(composed, dict) and isinstance(stated, dict) and not any("." in name for name in composed | stated):
        for name in composed | stated:
            yield from differences(composed.get(name), stated.get(name), f"{key}.{name}" if key else name)
    elif composed != stated:
        yield key, [composed, stated]


def _value_at(content: Any, key: str) -> Any:
    for name in key.split("."):
        content = content.get(name) if isinstance(content, dict) else None
    return content


def params_edits(root: Path) -> Json | None:
    """By dotted key, the value that conf/ gave and the one that was then set in params.yaml.

    None if it was edited and conf/ has changed too, so that what conf/ gave is no longer known.
    """
    stamp = read_stamp(root)
    composed = stamp.get("composed", {})
    noted = composed.get("edited", {})
    if composed.get("settings") == settings_digest(stamp):
        return noted
    if composed.get("conf") != conf_digest(root):
        if "settings" not in composed:
            return noted
        return {} if compose_config(root, composed["overrides"]) == read_params(root).config else None
    given = compose_config(root, composed.get("overrides", [])).model_dump(mode="json")
    found = dict(differences(given, read_params(root).config.model_dump(mode="json")))
    if "settings" not in composed:
        # With no digest, a default that has changed since the file was written looks like an edit too.
        # Only a family's settings are stored without their defaults.
        if dropped := [key for key in found if ".parameters." not in key]:
            report(f"params.yaml and conf/ differ in {listing(dropped)}. The values from conf/ are used.")
        return {key: values for key, values in found.items() if key not in dropped}
    return found


def keep_params_edits(root: Path) -> None:
    """Save `params_edits` in conf/, except where conf/ has itself been given another value since."""
    edits: Json | None = {}
    with suppress(InputError):  # a params.yaml that is damaged holds nothing to keep
        edits = params_edits(root)
    if edits is None:
        copy = root / "history" / f"unsaved_{sha256(root / 'params.yaml')[:8]}" / "params.yaml"
        write_bytes(copy, read_bytes(root / "params.yaml"))
        report(f"params.yaml and conf/ have both been edited. conf/ is used, and that params.yaml is kept as {copy}.")
    elif edits:
        present = compose_config(root).model_dump(mode="json")
        kept = {key: value for key, (was, value) in edits.items() if _value_at(present, key) == was}
        if kept:
            edit_config(root, {key: value for key, value in kept.items() if value is not None}, unset=list(kept))
            report(f"Saved in conf/, since it was set in params.yaml alone: {listing(kept, 20)}")


def next_config(root: Path, overrides: Sequence[str] = ()) -> Config:
    """The config for a run that is about to start."""
    keep_params_edits(root)
    return compose_config(root, overrides)

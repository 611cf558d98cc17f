"""params.yaml: the composed config, which DVC tracks key by key and every stage reads."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import yaml

from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, SysidError, first_line
from sysid_pipeline.support.storage import FORMAT, check_format, digest, read_bytes, sha256, write_text

if TYPE_CHECKING:
    from sysid_pipeline.campaign.config.schema import Config

_RECEIPT = ".dvc/tmp/sysid-composed"
_REACHES_OUTSIDE = re.compile(rb"\$\{|searchpath")
_NOT_CONFIG = ("format", "plan", "composed")
_HEADER = "# Composed from conf/ by `sysid run` or `dvc repro`. Edit conf/, not this file.\n"


class Params(NamedTuple):
    """The content of params.yaml."""

    config: "Config"
    plan: Json
    conf_digest: str  # of conf/ when this was composed
    overrides: list[str]


_read_ahead: dict[bytes, Params] = {}


def conf_files(root: Path) -> list[Path]:
    """Every file under conf/ that Hydra could read. Hidden ones are editors' own, or were never finished."""
    return sorted(file for file in (root / "conf").rglob("*.yaml") if file.is_file() and not file.name.startswith("."))


def conf_digest(root: Path) -> str:
    """A digest of `conf_files`."""
    return digest({file.relative_to(root).as_posix(): sha256(file) for file in conf_files(root)})


def _parse_stamp(text: str | bytes, where: object) -> Json:
    try:
        content = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        check_format(content["format"], where)
    except (yaml.YAMLError, KeyError, TypeError) as error:
        raise InputError(where, f"damaged ({first_line(error)})", "Run `sysid run` to compose it again.") from None
    return content


def read_stamp(root: Path) -> Json:
    """params.yaml as plain data, whether or not its config is valid."""
    return _parse_stamp(read_bytes(root / "params.yaml"), root / "params.yaml")


def parse_params(text: str | bytes, where: object, root: Path) -> Params:
    """The text of a params.yaml of the workspace at `root`, validated."""
    from sysid_pipeline.campaign.config.schema import Config

    content = _parse_stamp(text, where)
    _, plan, composed = (content.pop(key, {}) for key in _NOT_CONFIG)
    for phase in content.get("phases", {}).values():
        phase.get("parameters", {}).pop("hidden_servo", None)  # a stored run of format 1 may list it
    return Params(
        Config.with_plugins(content, where, root), plan, composed.get("conf", ""), composed.get("overrides", [])
    )


def read_params(root: Path) -> Params:
    """params.yaml, validated."""
    text = read_bytes(root / "params.yaml")
    return _read_ahead.get(text) or parse_params(text, root / "params.yaml", root)


def read_params_ahead(root: Path) -> None:
    """For a process that only forks stages, so that none of hundreds need parse the same long file."""
    with suppress(SysidError):  # the stage will say what is wrong
        text = read_bytes(root / "params.yaml")
        if text not in _read_ahead:
            _read_ahead[text] = parse_params(text, root / "params.yaml", root)


def settings_digest(stamp: Json) -> str:
    """Of the config in params.yaml. It differs from the one that the file states once something else has edited it."""
    return digest({key: value for key, value in stamp.items() if key not in _NOT_CONFIG})[:16]


def write_params(root: Path, config: "Config", overrides: Sequence[str], edited: Json | None = None) -> None:
    """Write params.yaml, unless it already has this content.

    `edited` has, for each key that was set in params.yaml and not in conf/, conf/'s value and that one.
    """
    settings = config.model_dump(mode="json", exclude=set() if config.plugins else {"plugins"})
    for name, phase in config.phases.items():
        # DVC copies these into dvc.lock for several stages, and a family has many settings that are seldom used.
        settings["phases"][name] |= phase.model_dump(mode="json", include={"parameters"}, exclude_defaults=True)
    composed: Json = {"conf": conf_digest(root), "overrides": list(overrides), "settings": settings_digest(settings)}
    composed |= {"edited": edited} if edited else {}
    content = {"format": FORMAT, "composed": composed, "plan": config.plan()} | settings
    text = _HEADER + yaml.safe_dump(content, sort_keys=False, default_flow_style=None, allow_unicode=True, width=120)
    if not (root / "params.yaml").is_file() or read_bytes(root / "params.yaml") != text.encode():
        write_text(root / "params.yaml", text)


def _receipt(root: Path, overrides: Sequence[str]) -> str:
    code = [(file.name, file.stat().st_mtime_ns) for file in sorted(Path(__file__).parents[2].rglob("*.py"))]
    return digest([conf_digest(root), list(overrides), sha256(root / "params.yaml"), code])


def note_composed(root: Path, overrides: Sequence[str]) -> None:
    """Record that params.yaml is what this code makes of conf/ and these overrides."""
    write_text(root / _RECEIPT, _receipt(root, overrides))


def is_composed(root: Path, overrides: Sequence[str]) -> bool:
    """Whether composing would write the same params.yaml again. Hydra takes as long as the rest of an idle run."""
    if not ((root / _RECEIPT).is_file() and (root / "params.yaml").is_file()):
        return False
    texts = list(map(read_bytes, conf_files(root)))
    if any(map(_REACHES_OUTSIDE.search, [*texts, *map(os.fsencode, overrides)])):
        return False
    return read_bytes(root / _RECEIPT) == _receipt(root, overrides).encode()

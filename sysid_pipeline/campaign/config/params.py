"""params.yaml: the composed config, which DVC tracks key by key and every stage reads."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, first_line
from sysid_pipeline.support.storage import FORMAT, check_format, digest, read_bytes, sha256, write_text

_HEADER = "# Composed from conf/ by `sysid run` or `dvc repro`. Edit conf/, not this file.\n"


class Params(NamedTuple):
    """The content of params.yaml."""

    config: Config
    plan: Json
    conf_digest: str  # of conf/ when this was composed
    overrides: list[str]


def conf_digest(root: Path) -> str:
    """A digest of every file under conf/."""
    return digest(
        {file.relative_to(root).as_posix(): sha256(file) for file in (root / "conf").rglob("*.yaml") if file.is_file()}
    )


def read_stamp(root: Path) -> Json:
    """params.yaml as plain data, whether or not its config is valid."""
    path = root / "params.yaml"
    try:
        content = yaml.load(read_bytes(path), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        check_format(content["format"], path)
    except (yaml.YAMLError, KeyError, TypeError) as error:
        raise InputError(path, f"damaged ({first_line(error)})", "Run `sysid run` to compose it again.") from None
    return content


def read_params(root: Path) -> Params:
    """params.yaml, validated."""
    content = read_stamp(root)
    _, plan, composed = (content.pop(key, {}) for key in ("format", "plan", "composed"))
    return Params(
        Config.parse(content, root / "params.yaml"), plan, composed.get("conf", ""), composed.get("overrides", [])
    )


def write_params(root: Path, config: Config, overrides: Sequence[str]) -> None:
    """Write params.yaml, unless it already has this content."""
    content: Json = {
        "format": FORMAT,
        "composed": {"conf": conf_digest(root), "overrides": list(overrides)},
        "plan": config.plan(),
    }
    content |= config.model_dump(mode="json")
    for name, phase in config.phases.items():
        # DVC copies these into dvc.lock for several stages, and a family has many settings that are seldom used.
        content["phases"][name] |= phase.model_dump(mode="json", include={"parameters"}, exclude_defaults=True)
    text = _HEADER + yaml.safe_dump(
        content,
        sort_keys=False,
        default_flow_style=None,
        allow_unicode=True,
        width=120,
    )
    if not (root / "params.yaml").is_file() or read_bytes(root / "params.yaml") != text.encode():
        write_text(root / "params.yaml", text)

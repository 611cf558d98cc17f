"""Write and edit the files under conf/, keeping their comments."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import SingleQuotedScalarString

from sysid_pipeline.campaign.composition import parse_overrides
from sysid_pipeline.campaign.config import SAFE_NAME
from sysid_pipeline.model.errors import InputError
from sysid_pipeline.model.storage import read_text, write_text

_GROUPS = {"phases": "phase", "recordings": "recording"}
_YAML_WORDS = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")


def _as_text(value: Any, interpolates: bool) -> Any:
    """Quote a user's strings, so that neither YAML nor OmegaConf takes them for anything else."""
    if isinstance(value, dict):
        return {_as_text(key, False): _as_text(item, interpolates) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_text(item, interpolates) for item in value]
    if not isinstance(value, str) or (SAFE_NAME.fullmatch(value) and value.lower() not in _YAML_WORDS):
        return value
    return SingleQuotedScalarString(value.replace("${", "\\${") if interpolates else value)


def _yaml() -> YAML:
    yaml = YAML()
    yaml.default_flow_style, yaml.preserve_quotes, yaml.width = None, True, 120
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    return yaml


def _dump(path: Path, header: str, content: Any) -> None:
    text = io.StringIO()
    _yaml().dump(content, text)
    write_text(path, header + text.getvalue())


def write_conf(
    path: Path,
    header: Sequence[str],
    content: dict[str, Any],
    comments: dict[str, str] | None = None,
    interpolates: bool = True,
) -> None:
    from ruamel.yaml.comments import CommentedMap

    document = CommentedMap(_as_text(content, interpolates))
    document.fa.set_block_style()
    for key, comment in (comments or {}).items():
        if key in document and not isinstance(document[key], dict | list):
            document.yaml_add_eol_comment(comment, key, column=0)
    _dump(path, "".join(f"# {' '.join(line.split())}\n" for line in header), document)


def set_key(path: Path, keys: Sequence[str], value: Any) -> None:
    document = node = _yaml().load(read_text(path))
    for key in keys[:-1]:
        if not isinstance(node.get(key), dict):
            node[key] = {}
        node = node[key]
    if isinstance(value, dict) and isinstance(node.get(keys[-1]), dict):
        node[keys[-1]].update(_as_text(value, True))
    else:
        node[keys[-1]] = _as_text(value, True)
    _dump(path, "", document)


def save_overrides(conf: Path, overrides: Sequence[str]) -> None:
    """Put each override in the file that owns its key, so that a later edit of that file is not masked."""
    for override in parse_overrides(overrides):
        keys = override.key_or_group.split(".")
        if override.is_delete() or override.is_sweep_override() or (conf / override.key_or_group).is_dir():
            raise InputError(
                override.input_line,
                "only plain KEY=VALUE settings can be saved",
                "Give lists as [A,B], and choose a recipe with --recipe.",
            )
        owner, inside = conf / "config.yaml", keys
        if keys[0] == "robot":
            owner = next((conf / "robot").glob("*.yaml"))
            inside = keys[1:]
        elif keys[0] in _GROUPS and len(keys) > 2 and (own := conf / _GROUPS[keys[0]] / f"{keys[1]}.yaml").is_file():
            owner, inside = own, keys[2:]
        set_key(owner, inside, override.value())

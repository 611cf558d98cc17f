"""Write and edit the files under conf/, keeping their comments."""

import io
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.scalarstring import SingleQuotedScalarString

from sysid_pipeline.campaign.config.schema import SAFE_NAME
from sysid_pipeline.support.errors import InputError, SysidError, first_line
from sysid_pipeline.support.storage import read_document, read_text, write_text

GROUPS = {"phases": "phase", "recordings": "recording"}
UNSET = object()
_KEY = re.compile(r"((?:phases|recordings|robot|simulation|simsim|parity|campaign)(?:\.[\w-]+)*)(?:$|[: ])")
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


def conf_yaml() -> YAML:
    """A reader and writer that keeps comments and quotes, and lays a file out as those under conf/ are."""
    yaml = YAML()
    yaml.default_flow_style, yaml.preserve_quotes, yaml.width = None, True, 120
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    return yaml


def _dump(path: Path, header: str, content: Any) -> None:
    text = io.StringIO()
    conf_yaml().dump(content, text)
    write_text(path, header + text.getvalue())


def write_conf(
    path: Path,
    header: Sequence[str],
    content: dict[str, Any],
    comments: dict[str, str] | None = None,
    interpolates: bool = True,
) -> None:
    """Write a new file, with `header` as comment lines and `comments` beside their keys."""
    document = CommentedMap(_as_text(content, interpolates))
    document.fa.set_block_style()
    for key, comment in (comments or {}).items():
        if key in document and not isinstance(document[key], dict | list):
            document.yaml_add_eol_comment(comment, key, column=0)
    _dump(path, "".join(f"# {' '.join(line.split())}\n" for line in header), document)


def read_conf(path: Path) -> Any:
    """A file under conf/, with its comments attached."""
    text = read_text(path)
    try:
        document = conf_yaml().load(text)
    except YAMLError as error:
        raise InputError(path, f"not valid YAML ({first_line(error)})", "Correct its syntax.") from None
    if document is None:
        (document := CommentedMap()).yaml_set_start_comment(text)
    return document


def copy_with_header(source: Path, target: Path, header: str) -> None:
    """Copy a user's YAML file with its comments, as UTF-8 and below this first line."""
    text = io.StringIO()
    conf_yaml().dump(conf_yaml().load(read_document(source)) or {}, text)
    heading = f"# {header}\n"
    write_text(target, heading + text.getvalue().removeprefix(heading))


def set_key(path: Path, keys: Sequence[str], value: Any) -> None:
    """Set one key of a file. A dict is merged into the one that is there, and `UNSET` removes the key."""
    document = node = read_conf(path)
    for key in keys[:-1]:
        if keys[-2:-1] == ["parameters"] == [key] and isinstance(node.get(key), list):
            node[key] = {family: {} for family in node[key]}
        if not isinstance(node.get(key), dict):
            node[key] = {}
        node = node[key]
    if value is UNSET:
        node.pop(keys[-1], None)
    elif isinstance(value, dict) and isinstance(node.get(keys[-1]), dict):
        node[keys[-1]].update(_as_text(value, True))
    else:
        node[keys[-1]] = _as_text(value, True)
    _dump(path, "", document)


def _update(node: Any, content: dict[str, Any]) -> None:
    for key in set(node) - set(content):
        del node[key]
    for key, value in content.items():
        if isinstance(value, dict) and isinstance(node.get(key), dict):
            _update(node[key], value)
        elif key not in node or node[key] != value:
            node.update(_as_text({key: value}, False))


def update_mapping(path: Path, content: dict[str, Any]) -> None:
    """Give a mapping file this content. Keys that stay as they were keep their comments."""
    document = read_conf(path)
    document.fa.set_block_style()
    _update(document, content)
    _dump(path, "", document)


def chosen(conf: Path, group: str) -> Any:
    """What the defaults of config.yaml choose from a group: a name, a list of names, or None."""
    entries = read_conf(conf / "config.yaml").get("defaults", ())
    return next((entry[group] for entry in entries if isinstance(entry, dict) and group in entry), None)


def choose(conf: Path, group: str, choice: str | list[str]) -> None:
    """Change what the defaults of config.yaml choose from a group."""
    document = read_conf(conf / "config.yaml")
    entries = document.setdefault("defaults", ["_self_"])
    if entry := next((entry for entry in entries if isinstance(entry, dict) and group in entry), None):
        entry[group] = _as_text(choice, False)
    else:
        entries.insert(entries.index("_self_") if "_self_" in entries else 0, {group: _as_text(choice, False)})
    _dump(conf / "config.yaml", "", document)


def _states(path: Path, keys: Sequence[str]) -> bool:
    node = read_conf(path) if path.is_file() else None
    for key in keys:
        if not isinstance(node, dict) or key not in node:
            return False
        node = node[key]
    return True


def built_on(recipe: Path) -> list[str]:
    """The other recipes that a recipe's `defaults` name."""
    return [entry for entry in read_conf(recipe).get("defaults", ()) if isinstance(entry, str) and entry != "_self_"]


def recipe_files(conf: Path) -> list[Path]:
    """The chosen recipe, then the one that its `defaults` build on, and so on. An earlier one's values count."""
    files, names = list[Path](), [chosen(conf, "recipe")]
    while names:
        file = conf / "recipe" / f"{names.pop()}.yaml"
        if file.is_file() and file not in files:
            files.append(file)
            names += built_on(file)
    return files


def _is_included(file: Path, *choosers: Path) -> bool:
    """A file of a group takes effect only if a defaults list names it."""
    entries = [entry for chooser in choosers for entry in read_conf(chooser).get("defaults", ())]
    named = " ".join(str(entry) for entry in entries if not isinstance(entry, str) or "/" in entry)
    return bool(re.search(rf"(?<![\w-]){re.escape(file.stem)}(?![\w-])", named))


def stating_files(conf: Path, keys: Sequence[str]) -> list[tuple[Path, Sequence[str]]]:
    """Each file that gives a key a value, with the key within that file. The first one's value counts."""
    choosers = [conf / "config.yaml", *recipe_files(conf)]
    places = [(file, keys) for file in choosers]
    if keys[0] in GROUPS and len(keys) > 1:
        file = conf / GROUPS[keys[0]] / f"{keys[1]}.yaml"
        if _is_included(file, *choosers):
            places.append((file, keys[2:]))
    return [(file, inside) for file, inside in places if _states(file, inside)]


def owner_of(conf: Path, keys: Sequence[str]) -> tuple[Path, Sequence[str]]:
    """The file in which to set a key so that it takes effect, and the key within that file.

    A recipe that another builds on is left as it is, and so are its phases.
    """
    config, recipes = conf / "config.yaml", recipe_files(conf)
    if _states(config, keys):
        return config, keys
    if any(_states(recipe, keys) for recipe in recipes):
        return recipes[0], keys
    if keys[0] == "robot" and len(keys) > 1:
        file = conf / "robot" / f"{chosen(conf, 'robot')}.yaml"
        if file.is_file():
            return file, keys[1:]
    if keys[0] in GROUPS and len(keys) > 1:
        file = conf / GROUPS[keys[0]] / f"{keys[1]}.yaml"
        if file.is_file() and _is_included(file, config, *recipes[:1]):
            return file, keys[2:]
    is_of_a_phase = keys[0] == "phases" and len(keys) > 1
    if is_of_a_phase and recipes and (recipes[0].stem.startswith("custom") or _states(recipes[0], keys[:2])):
        return recipes[0], keys
    return config, keys


def file_at_fault(conf: Path, key: str) -> Path:
    """The file that states a dotted key, or else the one in which to set it."""
    keys = key.split(".")
    stating = stating_files(conf, keys)
    file, _ = stating[0] if stating else owner_of(conf, keys)
    return file


def locate(error: SysidError, root: Path) -> SysidError:
    """Fill in the config key that an error's place names, and the file that holds that key."""
    if named := _KEY.match(getattr(error, "where", "")):
        error.key = error.key or named[1]
    if error.key and not error.file:
        with suppress(SysidError):
            error.file = str(file_at_fault(root / "conf", error.key))
    return error

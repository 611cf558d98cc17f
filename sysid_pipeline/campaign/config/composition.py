"""Compose conf/ and overrides with Hydra."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.utils import setup_globals
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from sysid_pipeline.campaign.config.conf_files import GROUPS, file_at_fault
from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.support.errors import InputError, first_line
from sysid_pipeline.support.storage import read_text

_COMPOSING = threading.Lock()


@contextmanager
def hydra_errors(where: object) -> Iterator[None]:
    """Turn Hydra's, OmegaConf's and YAML's errors into the user's."""
    try:
        yield
    except (HydraException, OmegaConfBaseException, YAMLError, ValueError) as error:
        raise InputError(
            where,
            first_line(error).partition(" Config search path")[0].partition(" See https")[0],
            "Correct the file or the KEY=VALUE override.",
        ) from None


def parse_overrides(overrides: Sequence[str]) -> list[Any]:
    """KEY=VALUE lines as Hydra's `Override` objects."""
    for override in overrides:
        if "=" not in override and not override.startswith("~"):
            raise InputError(override, "this is neither an option nor an override", "Write overrides as KEY=VALUE.")
    with hydra_errors(" ".join(overrides)):
        return OverridesParser.create().parse_overrides(list(overrides))


def forced(root: Path, overrides: Sequence[str]) -> list[str]:
    """Let an override set any key, stated in conf/ or not. The schema catches misspellings."""
    return [
        line
        if line[0] in "+~" or parsed.key_or_group.startswith("hydra") or (root / "conf" / parsed.key_or_group).is_dir()
        else f"++{line}"
        for line, parsed in zip(overrides, parse_overrides(overrides))
    ]


def use_hydra() -> None:
    """Hydra's version base and resolvers are global. A host program's own choice of base is kept."""
    if version.getbase() is version._UNSPECIFIED_:
        version.setbase("1.3")
    setup_globals()


def _require_packages(conf: Path, choosers: str) -> None:
    """Without its first line, Hydra puts a file's keys where nothing expects them. `choosers` names those in use."""
    lines = {file: f"{key}.{file.stem}" for key, group in GROUPS.items() for file in conf.glob(f"{group}/*.yaml")}
    for file, package in (lines | dict.fromkeys(conf.glob("recipe/*.yaml"), "_global_")).items():
        if "@package" not in read_text(file) and re.search(rf"\b{re.escape(file.stem)}\b", choosers):
            cause, fix = "it does not say where its keys belong", f"Make its first line `# @package {package}`."
            raise InputError(file, cause, fix)


def compose_config(root: Path, overrides: Sequence[str] = ()) -> Config:
    """conf/ with the overrides on top, validated. An error names the key, and the file that sets it."""
    where = f"{root / 'conf'}{' with ' + ' '.join(overrides) if overrides else ''}"
    # A loader of our own: `hydra.compose` goes through one global, which threads and host programs share.
    with _COMPOSING, hydra_errors(where):
        use_hydra()
        loader = ConfigLoaderImpl(create_config_search_path(str(root.resolve() / "conf")))
        composed = loader.load_configuration("config", forced(root, overrides), RunMode.RUN, from_shell=False)
        with open_dict(composed):
            del composed["hydra"]
        content = OmegaConf.to_container(composed, resolve=True, throw_on_missing=True)
    try:
        return Config.with_plugins(content, where, root)
    except InputError as error:
        choosers = map(read_text, [root / "conf" / "config.yaml", *(root / "conf").glob("recipe/*.yaml")])
        _require_packages(root / "conf", " ".join([*choosers, *overrides]))
        stated = [f"{line.lstrip('+~').partition('=')[0]}." for line in overrides]
        if not error.key or any(key.startswith(f"{error.key}.") or f"{error.key}.".startswith(key) for key in stated):
            raise
        file = file_at_fault(root / "conf", error.key)
        raise InputError(f"{file}: {error.key}", error.cause, error.fix, file=file, key=error.key) from None

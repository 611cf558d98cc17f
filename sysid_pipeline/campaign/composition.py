"""Compose conf/ and overrides with Hydra."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from sysid_pipeline.campaign.config import Config
from sysid_pipeline.model.errors import InputError, first_line


@contextmanager
def hydra_errors(where: object) -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, YAMLError, ValueError) as error:
        raise InputError(
            where,
            first_line(error).partition(" Config search path")[0].partition(" See https")[0],
            "Correct the file or the KEY=VALUE override.",
        ) from None


def parse_overrides(overrides: Sequence[str]) -> list[Any]:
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


def compose_config(root: Path, overrides: Sequence[str] = ()) -> Config:
    where = f"{root / 'conf'}{' with ' + ' '.join(overrides) if overrides else ''}"
    # Inside a sweep's job Hydra is already set up, and refuses to be set up twice.
    folder = str(root.resolve() / "conf")
    setup = nullcontext() if GlobalHydra().is_initialized() else initialize_config_dir(folder, version_base="1.3")
    with hydra_errors(where), setup:
        content = OmegaConf.to_container(
            compose("config", forced(root, overrides)), resolve=True, throw_on_missing=True
        )
    return Config.parse(content, where)

"""The page's changes to the phases. A recipe that came with the workspace is built on, and stays what it was."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from sysid_pipeline.campaign.config.composition import compose_config
from sysid_pipeline.campaign.config.conf_files import (
    UNSET,
    choose,
    chosen,
    owner_of,
    read_conf,
    recipe_files,
    set_key,
    stating_files,
    write_conf,
)
from sysid_pipeline.campaign.config.editing import apply_changes, drafting
from sysid_pipeline.campaign.config.refreshing import differences
from sysid_pipeline.campaign.config.schema import SAFE_NAME
from sysid_pipeline.campaign.scaffold import template_folder
from sysid_pipeline.estimation.phase import PhaseConfig
from sysid_pipeline.estimation.terms.selection import EVERY
from sysid_pipeline.operations.guide.intents import Intent, changes_for
from sysid_pipeline.operations.guide.plan import plan_of
from sysid_pipeline.operations.guide.project import Project
from sysid_pipeline.operations.guide.survey import Survey
from sysid_pipeline.support.errors import InputError, error_from_json, unknown_name


def _build_on_recipe(conf: Path) -> None:
    """Choose a new recipe that takes everything from the present one, and so holds only what is changed from now on."""
    names = itertools.chain(["custom"], (f"custom_{number}" for number in itertools.count(2)))
    name = next(name for name in names if not (conf / "recipe" / f"{name}.yaml").exists())
    base = chosen(conf, "recipe")
    header = ["@package _global_", f"The recipe {base}, with your changes. What is not set here still comes from it."]
    write_conf(conf / "recipe" / f"{name}.yaml", header, {"defaults": [base, "_self_"]})
    choose(conf, "recipe", name)


def choose_recipe(project: Project, name: str) -> None:
    """`custom` is made on first use, and builds on the recipe that is chosen then."""
    with drafting(project.root) as draft:
        if name == "custom" and not (draft / "conf" / "recipe" / "custom.yaml").exists():
            _build_on_recipe(draft / "conf")
        apply_changes(draft / "conf", {"recipe": name})


@contextmanager
def _own_recipe(project: Project, survey: Survey) -> Iterator[Path]:
    """A draft's conf/, with a recipe of the user's own. A change that keeps a phase from running is refused."""
    with drafting(project.root) as draft:
        if (template_folder() / "conf" / "recipe" / f"{chosen(draft / 'conf', 'recipe')}.yaml").is_file():
            _build_on_recipe(draft / "conf")
        yield draft / "conf"
        before, after = (plan_of(config, survey)["phases"] for config in (project.config, compose_config(draft)))
        for name, phase in after.items():
            if phase["error"] and not before.get(name, {}).get("error"):
                raise error_from_json(phase["error"])


def change_values(project: Project, survey: Survey, given: Intent) -> None:
    """Carry out an intent on the config as it is now."""
    phases = plan_of(project.config, survey)["phases"]
    if given.phase not in phases:
        raise unknown_name("the plan", "phase", given.phase, phases)
    if given.family not in (families := phases[given.phase]["families"]):
        raise unknown_name(f"phases.{given.phase}", "family", given.family, families)
    changes = changes_for(given, project.config.phases[given.phase].parameters[given.family], families[given.family])
    if changes:
        with _own_recipe(project, survey) as conf:
            for keys, value in changes.items():
                _set_value(conf, ("phases", given.phase, "parameters", given.family, *keys), value)


def _set_value(conf: Path, keys: Sequence[str], value: Any) -> None:
    """Hydra cannot lay a table of members over one pair of bounds, so such a pair is first spelled `{all: PAIR}`."""
    owner = owner_of(conf, keys)
    for file, inside in stating_files(conf, keys) if isinstance(value, dict) else ():
        stated = reduce(getitem, inside, read_conf(file))
        if isinstance(stated, list) and (file, inside) != owner:
            set_key(file, inside, {EVERY: list(stated)})
    set_key(*owner, value)


def change_phases(project: Project, survey: Survey, changes: Mapping[str, Any], added: str | None) -> None:
    """Set dotted keys of `phases`, or `campaign`. A phase that is `added` starts with friction alone."""
    config = project.config
    if added is not None and (not SAFE_NAME.fullmatch(added) or added in config.campaign):
        fix = "Use letters, digits, _ and -, and a name that the plan does not have."
        raise InputError("campaign", f"'{added}' cannot name a new phase", fix)
    for key in (key for key in changes if key != "campaign" and not key.startswith("phases.")):
        raise InputError(key, "this route does not set it", "Use /api/config.", key=key)
    with _own_recipe(project, survey) as conf:
        if added:
            _start_afresh(conf, added)
            apply_changes(conf, {"campaign": [*config.campaign, added]})
        apply_changes(conf, changes)


def _start_afresh(conf: Path, name: str) -> None:
    """Make a phase fit friction with the default settings, whatever an unused phase of that name has."""
    for file in (conf / "config.yaml", *recipe_files(conf)[:1]):
        if name in read_conf(file).get("phases", ()):
            set_key(file, ("phases", name), UNSET)
    file, inside = owner_of(conf, ("phases", name))
    if not inside:
        write_conf(file, [f"@package phases.{name}"], {"parameters": {"friction": {}}})
    apply_changes(conf, {f"phases.{name}.parameters.friction": {}})
    # What is left comes from the recipe that this one builds on, and can only be overridden.
    present = compose_config(conf.parent).phases[name].model_dump(mode="json")
    fresh = PhaseConfig.parse({"parameters": ["friction"]}, name).model_dump(mode="json")
    for key, (_, value) in differences(present, fresh, f"phases.{name}"):
        is_family = key.rpartition(".")[0] == f"phases.{name}.parameters"
        apply_changes(conf, {key: False if is_family else value})

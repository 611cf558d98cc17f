"""The page's changes to the phases. The recipes that came with the workspace are never among the files changed."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sysid_pipeline.campaign.config.composition import compose_config
from sysid_pipeline.campaign.config.conf_files import choose, chosen, owner_of, read_conf, set_key, write_conf
from sysid_pipeline.campaign.config.editing import apply_changes, drafting
from sysid_pipeline.campaign.config.schema import SAFE_NAME
from sysid_pipeline.campaign.scaffold import template_folder
from sysid_pipeline.operations.guide.intents import Intent, changes_for
from sysid_pipeline.operations.guide.plan import plan_of
from sysid_pipeline.operations.guide.project import Project
from sysid_pipeline.operations.guide.survey import Survey
from sysid_pipeline.support.errors import InputError, error_from_json, unknown_name


def _copy_recipe(project: Project, conf: Path) -> None:
    """Choose a new recipe that holds the campaign's phases, and those that anything else refers to."""
    config, names = project.config, itertools.chain(["custom"], (f"custom_{number}" for number in itertools.count(2)))
    name = next(name for name in names if not (conf / "recipe" / f"{name}.yaml").exists())
    needed = {*config.campaign, *read_conf(conf / "config.yaml").get("phases", ())}
    needed |= {other for phase in config.phases.values() for other in phase.retry}
    phases = {
        key: each.model_dump(mode="json", exclude_defaults=True) for key, each in config.phases.items() if key in needed
    }
    header = ["@package _global_", f"Phases built by hand, from the recipe {chosen(conf, 'recipe')}."]
    write_conf(conf / "recipe" / f"{name}.yaml", header, {"campaign": config.campaign, "phases": phases})
    choose(conf, "recipe", name)


def choose_recipe(project: Project, name: str) -> None:
    """`custom` is made on first use, from the phases that are in the campaign then."""
    with drafting(project.root) as draft:
        if name == "custom" and not (draft / "conf" / "recipe" / "custom.yaml").exists():
            _copy_recipe(project, draft / "conf")
        apply_changes(draft / "conf", {"recipe": name})


@contextmanager
def _own_recipe(project: Project, survey: Survey) -> Iterator[Path]:
    """A draft's conf/, on a copy of a recipe that is ours. A change that keeps a phase from running is refused."""
    with drafting(project.root) as draft:
        if (template_folder() / "conf" / "recipe" / f"{chosen(draft / 'conf', 'recipe')}.yaml").is_file():
            _copy_recipe(project, draft / "conf")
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
                set_key(*owner_of(conf, ("phases", given.phase, "parameters", given.family, *keys)), value)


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
            unused = compose_config(conf.parent).phases.get(added)
            families: dict[str, Any] = dict.fromkeys(unused.parameters if unused else (), False) | {"friction": {}}
            apply_changes(conf, {f"phases.{added}.parameters.{name}": value for name, value in families.items()})
            apply_changes(conf, {"campaign": [*config.campaign, added]})
        apply_changes(conf, changes)

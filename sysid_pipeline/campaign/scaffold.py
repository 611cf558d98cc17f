"""Make a new workspace."""

import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

import sysid_pipeline
from sysid_pipeline.assets.appearance import appearance_files
from sysid_pipeline.assets.formats import robot_files
from sysid_pipeline.campaign.asking import raise_open_questions
from sysid_pipeline.campaign.config.composition import compose_config
from sysid_pipeline.campaign.config.conf_files import set_key, write_conf
from sysid_pipeline.campaign.config.editing import errors_as_in, save_overrides
from sysid_pipeline.campaign.config.params import note_composed, write_params
from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.campaign.drafted_mappings import draft_mappings
from sysid_pipeline.campaign.execution.runner import prepare_dvc
from sysid_pipeline.campaign.installing import building
from sysid_pipeline.campaign.plugins import load_plugins
from sysid_pipeline.campaign.provenance.fingerprints import named_inputs
from sysid_pipeline.campaign.recording_files import UserFiles, safe_name, write_recordings
from sysid_pipeline.model.placement import PLACEMENT
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, unknown_name
from sysid_pipeline.support.settings import read_settings_file
from sysid_pipeline.support.storage import write_bytes, write_text


@dataclass(frozen=True)
class Blueprint:
    """What a workspace is to hold. Each recording is its config, with `Path`s for the user's files."""

    robot: Path
    recordings: list[Json]
    recipe: str = "auto"
    phases: dict[str, Json] = field(default_factory=dict)  # if given, these are the campaign
    robot_settings: Json = field(default_factory=dict)
    settings: Json = field(default_factory=dict)  # dotted keys of conf/config.yaml
    overrides: Sequence[str] = ()
    copy: bool = False  # copy the robot and the logs into data/, instead of pointing at them
    scratch: Path | None = None  # a folder that will not last, whose files are always copied


def calibration_phase() -> tuple[str, Json]:
    """The name and the settings of a calibration's phase."""
    return "calibrate", {"parameters": {PLACEMENT: {}}, "solver": {"search": True}}


def template_folder() -> Path:
    """The wheel's copy of the repository's dvc.yaml, stages/ and conf/, or in a checkout the originals."""
    package = Path(sysid_pipeline.__file__).parent
    return package / "template" if (package / "template").is_dir() else package.parent


def recipes() -> list[str]:
    """The names of the recipes that a new workspace gets."""
    return sorted(file.stem for file in (template_folder() / "conf" / "recipe").glob("*.yaml") if file.stem != "demo")


def recipe_phase(recipe: str) -> tuple[str, Json]:
    """The name and the settings of the first phase of one of `recipes`."""
    from omegaconf import OmegaConf

    conf = template_folder() / "conf"
    settings = read_settings_file(conf / "recipe" / f"{recipe}.yaml")
    name = settings["campaign"][0]
    merged_phase = OmegaConf.merge(read_settings_file(conf / "phase" / f"{name}.yaml"), settings["phases"][name])
    return name, cast(Json, OmegaConf.to_container(merged_phase))


def listed_phase(families: Sequence[str]) -> tuple[str, Json]:
    """The name and the settings of a phase that fits just these families."""
    return "fit", {"parameters": {family: {} for family in families}, "solver": {"optimizer": "auto", "seed": 0}}


def copy_pipeline(template: Path, root: Path) -> None:
    """Copy dvc.yaml and stages/, and write the ignore files."""
    shutil.copytree(
        template / "stages",
        root / "stages",
        ignore=shutil.ignore_patterns("__pycache__"),
        copy_function=shutil.copyfile,
        dirs_exist_ok=True,
    )
    (root / "stages").chmod(0o755)
    shutil.copyfile(template / "dvc.yaml", root / "dvc.yaml")
    write_text(root / ".gitignore", "/runs/\n/dvc_plots/\n__pycache__/\n")
    write_text(root / ".dvcignore", ".gitignore\n__pycache__/\n")


def create_workspace(root: Path, blueprint: Blueprint, *, keeps_questions: bool = False) -> Config:
    """Write a new workspace. A refusal leaves nothing behind, unless it `keeps_questions` for `sysid fix` to answer."""
    if not blueprint.phases and blueprint.recipe not in recipes():
        raise unknown_name("--recipe", "recipe", blueprint.recipe, recipes())
    with building(root) as draft:
        copy_pipeline(template_folder(), draft)
        files = UserFiles(root, draft, blueprint.copy, blueprint.scratch)
        names = _write_conf(draft / "conf", blueprint, files)
        with errors_as_in(root, draft):
            save_overrides(draft / "conf", blueprint.overrides)
            _name_plugins(draft / "conf", files)
            config = _with_controller_named(draft, files)
        recordings = dict(zip(names, blueprint.recordings))
        config = draft_mappings(root, draft, config, blueprint.robot, recordings, keeps_questions=keeps_questions)
        _require_files(root, draft, config)
        write_params(draft, config, [])
    prepare_dvc(root)
    note_composed(root, [])
    raise_open_questions(root, config)
    return config


def _with_controller_named(draft: Path, files: UserFiles) -> Config:
    """The config, in which a controller's file that the command line named is named from the workspace."""
    config = compose_config(draft)
    given = config.robot.controller.file
    if not given or not Path(given).exists():
        return config
    save_overrides(draft / "conf", [f"robot.controller.file={json.dumps(files.name(Path(given), 'plugins'))}"])
    return compose_config(draft)


def _name_plugins(conf: Path, files: UserFiles) -> None:
    """The command line names a plugin's file from the current folder, and the config does from the workspace."""
    given = read_settings_file(conf / "config.yaml").get("plugins")
    if given:
        plugins = [given] if isinstance(given, str) else list(map(str, given))
        paths = {
            name: Path(name) if Path(name).exists() else files.root / name for name in plugins if name.endswith(".py")
        }
        named = [files.name(paths[name], "plugins") if name in paths else name for name in plugins]
        load_plugins([str(paths[name].absolute()) if name in paths else name for name in plugins])
        set_key(conf / "config.yaml", ["plugins"], named)


def create_demo(root: Path) -> None:
    """Write the demo's workspace: a Franka Panda, and the scenario from which its log is simulated."""
    with building(root) as draft:
        copy_pipeline(template_folder(), draft)
        for folder in ("conf", "data/panda"):
            for file in (template_folder() / folder).rglob("*.*"):
                write_bytes(draft / file.relative_to(template_folder()), file.read_bytes())
        write_params(draft, compose_config(draft), [])
    prepare_dvc(root)


def _require_files(root: Path, draft: Path, config: Config) -> None:
    """An override may name a file too."""
    for key, path in named_inputs(config).items():
        if not (Path(os.path.normpath(root.absolute() / path)).exists() or (draft / path).exists()):
            raise InputError(root / path, "the file does not exist", f"Correct `{key}`.", key=key)


def _write_conf(conf: Path, blueprint: Blueprint, files: UserFiles) -> list[str]:
    template = template_folder() / "conf"
    robot = safe_name(blueprint.robot, [])
    for recipe in recipes():
        phases = read_settings_file(template / "recipe" / f"{recipe}.yaml")["defaults"][0]["/phase"]
        for name in (f"recipe/{recipe}.yaml", *(f"phase/{phase}.yaml" for phase in phases)):
            write_text(conf / name, (template / name).read_text(encoding="utf-8"))
    for name, phase in blueprint.phases.items():
        hint = (
            "A family takes `joints`, `initial`, and `bounds: [LOW, HIGH]` or `scale: [LOW, HIGH]`; {} is the defaults."
        )
        if PLACEMENT in phase["parameters"]:
            hint = "`placement` takes `joints` and `components`, such as [zero]; {} is all of them."
        write_conf(conf / "phase" / f"{name}.yaml", [f"@package phases.{name}", hint], phase)
    if blueprint.phases:
        write_conf(
            conf / "recipe" / "custom.yaml",
            ["@package _global_"],
            {"defaults": [{"/phase": list(blueprint.phases)}], "campaign": list(blueprint.phases)},
        )
    is_whole_copy = blueprint.copy and not files.is_scratch(blueprint.robot)
    companions = [*robot_files(blueprint.robot), *appearance_files(blueprint.robot)] if is_whole_copy else []
    path = files.name(blueprint.robot, "robot", companions)
    settings = {"path": path, "controller": {"feedforward": "auto"}} | blueprint.robot_settings
    write_conf(
        conf / "robot" / f"{robot}.yaml",
        ["controller.feedforward is none, gravity or inverse_dynamics; auto is what the asset says."],
        settings,
    )
    names = write_recordings(conf, blueprint.recordings, files)
    write_text(conf / "config.yaml", (template / "config.yaml").read_text(encoding="utf-8"))
    defaults = [
        {"robot": robot},
        {"recording": names},
        {"recipe": "custom" if blueprint.phases else blueprint.recipe},
        "_self_",
    ]
    for key, value in ({"defaults": defaults, "align": "none"} | blueprint.settings).items():
        set_key(conf / "config.yaml", key.split("."), value)
    return names

"""Make a new workspace."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import sysid_pipeline
from sysid_pipeline.assets.formats import ReadOptions, Selection, load_robot, robot_files
from sysid_pipeline.campaign.composition import compose_config
from sysid_pipeline.campaign.conf_files import save_overrides, set_key, write_conf
from sysid_pipeline.campaign.config import Config
from sysid_pipeline.campaign.params import write_params
from sysid_pipeline.campaign.runner import prepare_dvc
from sysid_pipeline.model.arrays import Json
from sysid_pipeline.model.errors import InputError, unknown_name
from sysid_pipeline.model.progress import report
from sysid_pipeline.model.settings import read_settings_file
from sysid_pipeline.model.storage import write_text
from sysid_pipeline.telemetry.canonical import sidecar_path
from sysid_pipeline.telemetry.inference import infer_mapping
from sysid_pipeline.telemetry.ingest import open_log
from sysid_pipeline.telemetry.manifests import EVENTS, manifest_beside
from sysid_pipeline.telemetry.mapping import joint_facts, load_mapping
from sysid_pipeline.telemetry.readers import log_root

HOLDOUT = 0.15
_COMMENTS = {
    "role": "train is fitted, validation decides the gates, test is only reported",
    "holdout": "the share at the end that is kept for validation",
    "feedforward": "none, gravity or inverse_dynamics; auto is what the asset says",
    "mapping": "which field is which channel",
}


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


def template_folder() -> Path:
    """The wheel's copy of the repository's dvc.yaml, stages/ and conf/, or in a checkout the originals."""
    package = Path(sysid_pipeline.__file__).parent
    return package / "template" if (package / "template").is_dir() else package.parent


def recipes() -> list[str]:
    return sorted(file.stem for file in (template_folder() / "conf" / "recipe").glob("*.yaml") if file.stem != "demo")


def recordings_for(roles: dict[str, list[Path]], mapping: Path | None) -> list[Json]:
    """Without validation logs or a manifest, the end of each training log is held out."""
    found = []
    for role, paths in roles.items():
        for path in map(log_root, paths):
            manifest = manifest_beside(path) if role == "train" and path.exists() else None
            holdout = {"holdout": HOLDOUT} if role == "train" and not roles["validation"] else {}
            found.append(
                {"path": path, "role": role, "mapping": mapping}
                | holdout
                | ({"manifest": manifest} if manifest else {})
            )
    return found


def safe_name(path: Path, taken: Sequence[str]) -> str:
    stem = re.sub(r"[^A-Za-z0-9_-]+", "_", path.resolve().name if path.is_dir() else path.stem).strip("_-") or "log"
    stem = stem if stem[0].isalpha() else f"log_{stem}"
    options = (stem if number == 1 else f"{stem}_{number}" for number in range(1, len(taken) + 2))
    return next(name for name in options if name.casefold() not in map(str.casefold, taken))


@contextmanager
def _building(root: Path) -> Iterator[Path]:
    """Build beside the target and move in at the end, so that a refusal leaves nothing behind."""
    if root.exists() and (
        clash := [
            name
            for name in ("dvc.yaml", "params.yaml", "conf", "stages", "runs")
            if root.is_file() or (root / name).exists()
        ]
    ):
        raise InputError(
            root, f"it already has {clash[0]}", f"Choose a new folder, or continue this one with `sysid run -C {root}`."
        )
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(scratch)
        for file in sorted(path for path in Path(scratch).rglob("*") if path.is_file()):
            target = root / file.relative_to(scratch)
            if target.exists() and file.name.endswith("ignore"):
                write_text(target, f"{target.read_text()}\n{file.read_text()}")
            elif target.exists():
                raise InputError(target, "it already exists", "Choose a new folder.")
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(file, target)
    (root / "data").mkdir(exist_ok=True)


def copy_pipeline(template: Path, root: Path) -> None:
    shutil.copytree(
        template / "stages",
        root / "stages",
        ignore=shutil.ignore_patterns("__pycache__"),
        copy_function=shutil.copyfile,
        dirs_exist_ok=True,
    )
    (root / "stages").chmod(0o755)
    shutil.copyfile(template / "dvc.yaml", root / "dvc.yaml")
    write_text(root / ".gitignore", "/runs/\n__pycache__/\n")
    write_text(root / ".dvcignore", ".gitignore\n__pycache__/\n")


def create_workspace(root: Path, blueprint: Blueprint) -> Config:
    if not blueprint.phases and blueprint.recipe not in recipes():
        raise unknown_name("--recipe", "recipe", blueprint.recipe, recipes())
    with _building(root) as draft:
        copy_pipeline(template_folder(), draft)
        files = _Files(root, draft, blueprint.copy)
        names = _write_conf(draft / "conf", blueprint, files)
        save_overrides(draft / "conf", blueprint.overrides)
        try:
            config = compose_config(draft)
        except InputError as error:
            raise InputError(error.where.replace(str(draft), str(root)), error.cause, error.fix) from None
        _infer_mappings(draft, config, blueprint.robot, dict(zip(names, blueprint.recordings)))
        config = compose_config(draft)
        write_params(draft, config, [])
    prepare_dvc(root)
    return config


@dataclass(frozen=True)
class _Files:
    """How the config names a user's file: relative if it is in the workspace, so that the workspace can move."""

    root: Path
    draft: Path
    copy: bool

    def name(self, path: Path, folder: str, companions: Sequence[Path] = ()) -> str:
        if not path.exists():
            raise InputError(path, "the file does not exist", "Check the path.")
        real = path.parent.resolve() / path.name if path.is_file() else path.resolve()
        root = self.root.resolve()
        if root.is_relative_to(real):
            raise InputError(path, "the workspace would be inside this recording", "Put the workspace elsewhere.")
        if real.is_relative_to(root):
            return real.relative_to(root).as_posix()
        if not self.copy:
            return real.as_posix()
        files = [real, *(each.resolve() for each in companions if each.is_file())]
        base = next(parent for parent in real.parents if all(file.is_relative_to(parent) for file in files))
        for file in (
            child for each in files for child in ([each] if each.is_file() else each.rglob("*")) if child.is_file()
        ):
            target = self.draft / "data" / folder / file.relative_to(base)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
        return (Path("data") / folder / real.relative_to(base)).as_posix()


def _write_conf(conf: Path, blueprint: Blueprint, files: _Files) -> list[str]:
    template = template_folder() / "conf"
    robot = safe_name(blueprint.robot, [])
    names = list[str]()
    for recipe in recipes():
        phases = read_settings_file(template / "recipe" / f"{recipe}.yaml")["campaign"]
        for name in (f"recipe/{recipe}.yaml", *(f"phase/{phase}.yaml" for phase in phases)):
            write_text(conf / name, (template / name).read_text())
    for name, phase in blueprint.phases.items():
        hint = (
            "A family takes `joints`, `initial`, and `bounds: [LOW, HIGH]` or `scale: [LOW, HIGH]`; {} is the defaults."
        )
        write_conf(conf / "phase" / f"{name}.yaml", [f"@package phases.{name}", hint], phase)
    if blueprint.phases:
        write_conf(
            conf / "recipe" / "custom.yaml",
            ["@package _global_"],
            {"defaults": [{"/phase": list(blueprint.phases)}], "campaign": list(blueprint.phases)},
        )
    path = files.name(blueprint.robot, "robot", robot_files(blueprint.robot) if blueprint.copy else ())
    settings = {"path": path, "controller": {"feedforward": "auto"}} | blueprint.robot_settings
    write_conf(conf / "robot" / f"{robot}.yaml", [f"controller.feedforward is {_COMMENTS['feedforward']}."], settings)
    for recording in blueprint.recordings:
        names.append(safe_name(recording["path"], names))
        content = {
            key: files.name(value, names[-1], [value.with_name(EVENTS) if key == "manifest" else sidecar_path(value)])
            if isinstance(value, Path)
            else value
            for key, value in recording.items()
        }
        write_conf(conf / "recording" / f"{names[-1]}.yaml", [f"@package recordings.{names[-1]}"], content, _COMMENTS)
    write_text(conf / "config.yaml", (template / "config.yaml").read_text())
    defaults = [
        {"robot": robot},
        {"recording": names},
        {"recipe": "custom" if blueprint.phases else blueprint.recipe},
        "_self_",
    ]
    for key, value in ({"defaults": defaults, "align": "none"} | blueprint.settings).items():
        set_key(conf / "config.yaml", key.split("."), value)
    return names


def _infer_mappings(draft: Path, config: Config, robot_file: Path, recordings: dict[str, Json]) -> None:
    """Complete each mapping that needs it, show it, and keep it in the workspace for editing."""
    joints = joint_facts(
        load_robot(robot_file, ReadOptions(Selection(prim=config.robot.prim, variants=config.robot.variants)))
    )
    for name, recording in recordings.items():
        stated = config.recordings[name].mapping
        given = load_mapping(stated if isinstance(stated, dict) else recording.get("mapping"))
        if given.complete or (isinstance(stated, str) and not recording.get("mapping")):
            continue
        mapping, findings = infer_mapping(open_log(recording["path"], given), joints, given)
        file = f"data/{name}.mapping.yaml"
        header = [
            "Inferred from the log. Correct it if it is wrong; docs/logs.md describes the format.",
            *(finding.message for finding in findings),
        ]
        write_conf(draft / file, header, mapping.to_json(), interpolates=False)
        set_key(draft / "conf" / "recording" / f"{name}.yaml", ["mapping"], file)
        report(f"{file}:\n" + "\n".join(f"  {line}" for line in (draft / file).read_text().splitlines()[1:]))

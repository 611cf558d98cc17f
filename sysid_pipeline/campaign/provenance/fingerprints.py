"""Small files that stand, in DVC's graph, for what it cannot list itself: installed code, a robot's layers,
mappings.
"""

import platform
import re
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

import sysid_pipeline
from sysid_pipeline.artifacts.recordings import FileRecord
from sysid_pipeline.artifacts.solution import CodeRecord
from sysid_pipeline.assets.formats import robot_files
from sysid_pipeline.campaign.config.schema import REWRITTEN_FOLDERS, Config, RecordingConfig
from sysid_pipeline.campaign.plugins import plugin_files
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import digest, read_json, sha256, write_json
from sysid_pipeline.telemetry.canonical import sidecar_path
from sysid_pipeline.telemetry.manifests import EVENTS

_PACKAGE = Path(sysid_pipeline.__file__).parent
# The folders whose code each stage runs.
_SIMULATING = ("model", "assets", "engines", "estimation")
_FOLDERS = {
    "source": ("model", "assets"),
    "generate": (*_SIMULATING, "telemetry", "known_truth"),
    "ingest": ("model", "telemetry"),
    "align": (*_SIMULATING, "telemetry"),
    "chunk": ("model", "assets", "telemetry"),
    "check": (*_SIMULATING, "telemetry"),
    "baseline": _SIMULATING,
    "solve": _SIMULATING,
    "apply": _SIMULATING,
    "replay": _SIMULATING,
    "gate": (*_SIMULATING, "campaign/parity.py", "campaign/engine_comparison.py"),
    "analyse": (*_SIMULATING, "campaign/units.py"),
    "report": (
        "model",
        "assets",
        "report",
        "estimation/conclusions/trust.py",
        "estimation/identifiability.py",
        "estimation/verdict.py",
        "campaign/edits.py",
        "telemetry/mending.py",
    ),
}
_CLOCK_GRAIN = 2.0  # s, of the coarsest file systems
# The settings of `robot` that decide what a log means.
_DYNAMICS = {"base", "base_rpy", "prim", "variants", "transmissions"}
_SHARED = (
    "actuator",
    "support",
    "artifacts",
    "campaign/workspace.py",
    "campaign/planning.py",
    "campaign/summary.py",
    "campaign/surroundings.py",
    "campaign/stages/calibration",
    "campaign/config",
    "campaign/provenance",
)


@cache
def _versions() -> dict[str, str]:
    """Of every library that the package declares, so that none can be forgotten."""
    required = [line for line in metadata.requires("sysid-pipeline") or () if "extra ==" not in line]
    libraries = [re.split(r"[^\w.-]", line)[0] for line in required]
    own = {"sysid-pipeline": sysid_pipeline.__version__, "python": platform.python_version()}
    return own | {library: metadata.version(library) for library in libraries}


@cache
def _source_digest(part: str) -> str:
    files = sorted((_PACKAGE / part).rglob("*")) if (_PACKAGE / part).is_dir() else [_PACKAGE / part]
    return digest(
        {
            file.relative_to(_PACKAGE).as_posix(): sha256(file)
            for file in files
            if file.suffix in (".py", ".html", ".css", ".js")
        }
    )


def code_of(stage: str, folders: Iterable[str] | None = None) -> CodeRecord:
    """The digest of the source that a stage runs, and the libraries' versions."""
    folders = tuple(folders or _FOLDERS[stage])
    script = f"campaign/stages/{'replay' if stage == 'baseline' else stage}.py"
    return {"sha256": digest([_source_digest(part) for part in (*folders, *_SHARED, script)]), "versions": _versions()}


def workspace_name(root: Path, path: Path) -> str:
    """A file's path, relative to the workspace if it is inside it."""
    # A sweep's job reaches the workspace's files through links, and must give them the same names.
    links = [child for child in (*root.iterdir(), *root.glob("data/*")) if child.is_symlink()]
    homes = [(root.resolve(), Path())] + [(link.resolve(), link.relative_to(root)) for link in links]
    real = path.resolve()
    return next((name / real.relative_to(home) for home, name in homes if real.is_relative_to(home)), real).as_posix()


def file_record(root: Path, path: Path) -> FileRecord:
    """A file's `workspace_name` and digest."""
    return {"path": workspace_name(root, path), "sha256": sha256(path)}


def companions_of(root: Path, recording: RecordingConfig) -> tuple[list[Path], list[Path]]:
    """The other files that decide how a log is read, and those that decide how it is cut into chunks."""
    named = [root / file for file in (recording.mapping, recording.simulate) if isinstance(file, str)]
    reading = [*named, sidecar_path(root / recording.path)]
    cutting = [root / recording.manifest, (root / recording.manifest).with_name(EVENTS)] if recording.manifest else []
    return [file for file in reading if file.is_file()], [file for file in cutting if file.is_file()]


def named_inputs(config: Config) -> dict[str, str]:
    """The path of each file that a config names, by key."""
    wanted = {"robot.path": config.robot.path} | {
        f"robot.bam.{joint}": file for joint, file in config.robot.bam_files.items()
    }
    if config.robot.controller.file:
        wanted["robot.controller.file"] = config.robot.controller.file
    wanted |= {f"plugins.{place}": name for place, name in enumerate(config.plugins) if name.endswith(".py")}
    for name, each in config.recordings.items():
        stated = {
            "path": None if each.simulate else each.path,
            "mapping": each.mapping,
            "manifest": each.manifest,
            "simulate": each.simulate,
        }
        wanted |= {f"recordings.{name}.{key}": value for key, value in stated.items() if isinstance(value, str)}
    return wanted


def refuse_inputs_among_outputs(root: Path, config: Config) -> None:
    """A stage's folder is emptied before it runs, and a file of the user's would go with it."""
    emptied = [(root / "runs" / name).resolve() for name in (*REWRITTEN_FOLDERS, *config.phases)]
    for key, path in named_inputs(config).items():
        for folder in emptied:
            if (root / path).resolve().is_relative_to(folder):
                cause = f"it is in runs/{folder.name}, which a run deletes and writes again"
                raise InputError(
                    root / path, cause, "Copy it to another folder, such as data/, and name that.", key=key
                )


def require_inputs(root: Path, config: Config) -> None:
    """Refuse a config that names a missing file, or one that a run would delete."""
    refuse_inputs_among_outputs(root, config)
    for key, path in named_inputs(config).items():
        if not (root / path).exists():
            raise InputError(
                root / path, "the file does not exist", f"Restore it, or correct `{key}` under conf/.", key=key
            )


def require_unchanged(root: Path, stage: str, name: str | None) -> None:
    """Fail a stage if a file that it may have read was saved after `write_fingerprints`.

    DVC would cache its outputs as those of the earlier content, and hand them out when that content came back.
    """
    folder = root / "runs" / "inputs"
    for fingerprint in (folder / "robot.json", folder / stage / f"{name}.json"):
        if not fingerprint.is_file():
            continue
        written = fingerprint.stat().st_mtime - _CLOCK_GRAIN
        content = read_json(fingerprint)
        for record in (*content.get("files", ()), *content.get("plugins", ())):
            file = root / record["path"]
            if file.is_file() and max(file.stat().st_mtime, file.stat().st_ctime) < written:
                continue
            if not file.is_file() or sha256(file) != record["sha256"]:
                raise InputError(file, "it was changed during the run", "Run again, to use it as it is now.")


def write_fingerprints(root: Path, config: Config) -> None:
    """Write all of runs/inputs."""
    folder = root / "runs" / "inputs"
    require_inputs(root, config)
    users_code = [*config.plugins, *filter(None, [config.robot.controller.file])]
    plugins = [file_record(root, file) for file in plugin_files(users_code, root)]
    robot = [file_record(root, file) for file in robot_files(root / config.robot.path)]
    robot += [file_record(root, root / file) for file in dict.fromkeys(config.robot.bam_files.values())]
    for stage in _FOLDERS:
        # A stored workspace's dvc.yaml lists neither of these keys.
        doubts = (
            config.robot.uncertainty.model_dump(exclude_defaults=True) if stage in ("check", "solve", "analyse") else {}
        )
        unlisted: Json = {"uncertainty": doubts, "total_mass": config.robot.total_mass if stage == "check" else None}
        unlisted["plugins"] = plugins
        if config.calibration:  # even its tables are read with the robot's geometry
            settings = [part.model_dump(mode="json") for part in (config.calibration, config.robot)]
            phases = [phase.model_dump(mode="json", exclude={"gate"}) for phase in config.phases.values()]
            unlisted["calibration"] = digest([settings, robot, phases if stage == "solve" else None])
        write_json(
            folder / "code" / f"{stage}.json", code_of(stage) | {key: each for key, each in unlisted.items() if each}
        )
    # A stored workspace's dvc.yaml lists none of these keys.
    stated: Json = {"bam": config.robot.bam_files, "spheres": [sphere.model_dump() for sphere in config.robot.spheres]}
    stated["transmissions"] = config.robot.model_dump(mode="json", exclude_defaults=True).get("transmissions")
    stated["plugins"] = plugins
    write_json(folder / "robot.json", {"files": robot} | {key: value for key, value in stated.items() if value})

    for name, each in config.recordings.items():
        reading, chunking = ({"files": [file_record(root, file) for file in own]} for own in companions_of(root, each))
        write_json(folder / "ingest" / f"{name}.json", reading)
        judged_by = [
            robot,
            config.robot.model_dump(mode="json", include=_DYNAMICS),
            config.waive,
            config.robot.controller.states_a_law,
        ]
        write_json(folder / "chunk" / f"{name}.json", chunking | {"inputs": digest(judged_by)})
        # Only an estimated offset depends on the robot and on how it is simulated.
        align: Json = {"align": config.align_of(name), "code": code_of("align", ["model"])}
        if config.align_of(name) == "auto":
            settings = [part.model_dump(mode="json") for part in (config.robot, config.simulation, each)]
            align |= {"code": code_of("align"), "inputs": digest([robot, chunking, settings])}
        write_json(folder / "align" / f"{name}.json", align)

"""The folders that the user has opened. The server reads no other file."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sysid_pipeline.assets.formats import is_robot_file
from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.campaign.provenance.fingerprints import named_inputs
from sysid_pipeline.operations.guide.project import Project
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, SysidError
from sysid_pipeline.telemetry.readers import READERS, user_reader_of

_MOST_ENTRIES = 1000


class Forbidden(InputError):
    """A path outside the opened folders."""


def is_one_log(folder: Path) -> bool:
    """Whether a folder can only be meant as one log, as a LeRobot dataset or a ROS 2 bag can."""
    return bool(READERS["lerobot"](folder)) or (folder / "metadata.yaml").is_file()


class OpenedFolders:
    """The workspace is always open. So is a file that its config already names."""

    def __init__(self, project: Project, folders: Iterable[Path]) -> None:
        self._project, self.folders = project, [project.root]
        for folder in folders:
            self.open(folder)

    def open(self, folder: Path) -> Path:
        """Let the page read in and below a folder, or a file's."""
        real = folder.expanduser().resolve()
        if not (real := real.parent if real.is_file() else real).is_dir():
            raise InputError(folder, "there is no such folder", "Check the path.", key="folder")
        self.folders += [real] * (real not in self.folders)
        return real

    def allowed(self, given: str | Path, key: str | None = None) -> Path:
        """The path, which may be relative to the workspace. Links are followed before it is judged."""
        path, named = self._project.root / given, []
        with suppress(SysidError):
            named = [each.resolve() for each in self._project.inputs()]
        if not any(path.resolve().is_relative_to(each) for each in (*self.folders, *named)):
            raise Forbidden(path, "it is not in a folder that you have opened", "Open its folder first.", key=key)
        return path

    def vet(self, config: Config) -> None:
        """Refuse a config that names a file elsewhere, or a controller that the workspace does not run already."""
        key = "robot.controller.file"
        if config.robot.controller.file not in (None, self._project.config.robot.controller.file):
            cause = "the page runs no Python file that the workspace does not name already"
            raise Forbidden(key, cause, "Name it in the robot's file under conf/robot.", key=key)
        for key, path in named_inputs(config).items():
            self.allowed(path, key)
        for name, each in config.recordings.items():
            self.allowed(each.path, f"recordings.{name}.path")
            self.vet_mapping(each.mapping)

    def vet_mapping(self, mapping: object) -> None:
        """A mapping can name the files that define its ROS messages."""
        named = mapping.get("definitions") if isinstance(mapping, dict) else None
        for path in [named] if isinstance(named, str) else named if isinstance(named, list) else ():
            self.allowed(Path(str(path)).expanduser().absolute(), "definitions")

    def listing(self, given: str) -> Json:
        """A folder's entries, each marked if it could be a `robot` or a `log`. The folder may be a `log` itself."""
        folder = self.allowed(given).resolve()
        paths = sorted(
            (each for each in folder.iterdir() if each.name[0] != "."), key=lambda each: each.name.casefold()
        )
        above = any(folder.parent.is_relative_to(each) for each in self.folders) and folder.parent != folder
        return {
            "path": str(folder),
            "log": self._entry(folder)["log"] and not self._project.root.is_relative_to(folder),
            "parent": str(folder.parent) if above else None,
            "entries": sorted(map(self._entry, paths[:_MOST_ENTRIES]), key=lambda entry: not entry["folder"]),
            "more": max(len(paths) - _MOST_ENTRIES, 0),
        }

    def _entry(self, path: Path) -> Json:
        entry: Json = {
            "name": path.name,
            "path": str(path),
            "folder": False,
            "robot": False,
            "log": False,
            "size": None,
        }
        with suppress(OSError):
            entry |= {"folder": path.is_dir(), "robot": path.is_file() and is_robot_file(path)}
            if any(path.resolve().is_relative_to(each) for each in self.folders):
                entry["size"] = path.stat().st_size if path.is_file() else None
                entry["log"] = bool(user_reader_of(path)) or any(reads(path) for reads in READERS.values())
        return entry

"""The robot and the logs that `identify` is given, as files or as objects."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from sysid_pipeline.assets.formats import ReadOptions, load_robot
from sysid_pipeline.campaign.recording_files import safe_name
from sysid_pipeline.campaign.surroundings import with_touchers
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.touchers import touchers_of
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import sha256, write_text
from sysid_pipeline.telemetry.ingest import open_log
from sysid_pipeline.telemetry.log import Log
from sysid_pipeline.telemetry.mapping import Mapping
from sysid_pipeline.telemetry.readers import log_root
from sysid_pipeline.telemetry.readers.arrays import array_log, named_arrays


@dataclass(frozen=True)
class GivenRobot:
    """A robot file, or a copy of the user's `MjSpec`."""

    path: Path  # for a spec, where its file would be
    spec: Any = None

    @classmethod
    def of(cls, robot: Any) -> "GivenRobot":
        """From a path or an `MjSpec`."""
        if isinstance(robot, str | PathLike):
            return cls(Path(robot).absolute())
        import mujoco

        if not isinstance(robot, mujoco.MjSpec):
            raise InputError("robot", f"a {type(robot).__name__} is not a robot", "Give a file's path, or an MjSpec.")
        return cls(Path(robot.modelfiledir).absolute() / "robot.xml", robot.copy())

    def read(self) -> Robot:
        """Able to read its collision shapes when something needs them."""
        if self.spec is None:
            return with_touchers(load_robot(self.path), self.path)
        from sysid_pipeline.assets.mjcf.reader import read_spec

        def read_copy(*, shapes: bool) -> Robot:
            return read_spec(self.spec.copy(), self.path, ReadOptions(shapes=shapes))

        return replace(read_copy(shapes=False), read_touchers=cache(lambda: touchers_of(read_copy(shapes=True), ())))

    def as_file(self, folder: Path) -> Path:
        """Its own file, or one that is written into the folder and finds the same meshes and textures."""
        if self.spec is None:
            return self.path
        spec = self.spec.copy()
        spec.meshdir, spec.texturedir = (str(self.path.parent / name) for name in (spec.meshdir, spec.texturedir))
        write_text(folder / self.path.name, spec.to_xml())
        return folder / self.path.name


@dataclass(frozen=True)
class GivenLog:
    """A log file, or named arrays."""

    name: str
    role: str
    path: Path  # for arrays, only a name for messages
    arrays: dict[str, Any] | None = None

    @property
    def sha256(self) -> str:
        """The same for two logs that are the same."""
        if self.arrays is None:
            return sha256(self.path)
        return hashlib.sha256(b"".join(array.tobytes() for array in self.arrays.values())).hexdigest()

    def read(self, mapping: Mapping) -> Log:
        """Its tables."""
        return open_log(self.path, mapping) if self.arrays is None else array_log(self.path, "arrays", self.arrays, {})

    def as_file(self, folder: Path) -> Path:
        """Its own file, or one that is written into the folder and is read as the same arrays."""
        if self.arrays is None:
            return self.path
        np.savez(folder / f"{self.name}.npz", **self.arrays)
        return folder / f"{self.name}.npz"


def given_logs(**by_role: Any) -> list[GivenLog]:
    """Each role has one log or a list of them. A log is a path, a DataFrame, or a dictionary of arrays."""
    logs: list[GivenLog] = []
    for role, given in by_role.items():
        for log in given if isinstance(given, Sequence) and not isinstance(given, str) else [given]:
            taken = [earlier.name for earlier in logs]
            if isinstance(log, str | PathLike):
                logs.append(GivenLog(safe_name(Path(log), taken), role, log_root(Path(log).absolute())))
            else:
                name = safe_name(Path(f"{role}.npz"), taken)
                logs.append(GivenLog(name, role, Path(f"the arrays of {name}"), named_arrays(log, role)))
    return logs

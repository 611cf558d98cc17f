"""Logs and robots that the user holds in memory, as files for the calls that work on files."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from sysid_pipeline.support.arrays import Json


class ScratchFiles:
    """Writes into a `folder` that lasts only as long as the call."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def log(self, log: Any, name: str = "log") -> Path:
        """From a path, a DataFrame or a dictionary of arrays."""
        if isinstance(log, str | PathLike):
            return Path(log)
        from sysid_pipeline.operations.identify_inputs import given_logs

        return given_logs(**{name: [log]})[0].as_file(self._new_folder())

    def logs(self, **by_role: Any) -> dict[str, list[Path]]:
        """Each role has one log or a list of them."""
        found = {}
        for role, given in by_role.items():
            several = isinstance(given, Sequence | Iterator | set) and not isinstance(given, str)
            found[role] = [self.log(log, role) for log in (given if several else [given])]
        return found

    def robot(self, robot: Any) -> Path:
        """From a path or an `MjSpec`."""
        if isinstance(robot, str | PathLike):
            return Path(robot)
        from sysid_pipeline.operations.identify_inputs import GivenRobot

        return GivenRobot.of(robot).as_file(self._new_folder())

    def either(self, given: Any) -> Path:
        """A robot or a log."""
        return self.robot(given) if type(given).__name__ == "MjSpec" else self.log(given)


@contextmanager
def as_files() -> Iterator[ScratchFiles]:
    """For the length of one call."""
    with tempfile.TemporaryDirectory(prefix="sysid-") as folder:
        yield ScratchFiles(Path(folder).resolve())


def mapping_as_given(mapping: Any) -> Path | Json | None:
    """A file, or the mapping itself."""
    return mapping if mapping is None or isinstance(mapping, dict) else Path(mapping)

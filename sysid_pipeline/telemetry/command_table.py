"""A table of position commands alone, as `sysid excite` writes it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sysid_pipeline.model.recording import Signal
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.telemetry.canonical import write_table
from sysid_pipeline.telemetry.readers import read_log


def write_commands(path: Path, joints: Sequence[str], commands: Signal) -> None:
    """Write position commands as a canonical CSV."""
    columns = {f"position_command.{name}": column for name, column in zip(joints, commands.values.T)}
    write_table(path, {"time": commands.time} | columns)


def read_commands(path: Path) -> tuple[list[str], Signal]:
    """The joints and position commands of a canonical CSV that need have nothing else."""
    table = next(iter(read_log(path).tables.values()))
    time = table.find("time")
    commands = table.find("position_command")
    if not (
        time
        and commands
        and commands.names
        and np.isfinite(commands.values).all()
        and (np.diff(time.values[:, 0]) > 0).all()
    ):
        raise InputError(
            path, "not a table of commands", "Give it an increasing `time` and full `position_command.JOINT` columns."
        )
    return list(commands.names), Signal(time.values[:, 0], commands.values)

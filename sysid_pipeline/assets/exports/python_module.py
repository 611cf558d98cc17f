"""Generated Python, in which users' text can only ever be a string or a comment."""

import re
from collections.abc import Sequence
from pathlib import Path

from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.storage import write_text


def pattern(name: str) -> str:
    """Both frameworks match joints by regular expression."""
    return re.escape(name)


def call(function: str, arguments: Json) -> str:
    """The source of a call, with a keyword on each line."""
    lines = [
        f"        {name}={round(value, 12) if isinstance(value, float) else value!r},"
        for name, value in arguments.items()
    ]
    return "\n".join([f"{function}(", *lines, "    )"])


def write_module(path: Path, comments: Sequence[str], code: Sequence[str], title: str = "Actuator config") -> None:
    """Write a module under a header that gives its provenance and what it lacks."""
    # The first two lines must not hold anything that Python could take for an encoding declaration.
    write_text(
        path,
        "\n".join([f"# {title} from system identification.", "#", *(f"# {line}" for line in comments), "", *code, ""]),
    )

"""Generated Python, in which users' text can only ever be a string or a comment."""

import ast
from collections.abc import Sequence
from pathlib import Path
from pprint import pformat
from typing import Any

from sysid_pipeline.support.storage import plain, write_text

RUNTIMES = Path(__file__).with_name("runtimes")


def literal(value: Any) -> str:
    """The source of plain data."""
    return pformat(plain(value), width=110, compact=True, sort_dicts=False)


def joined(runtimes: Sequence[str], definitions: Sequence[str] = ()) -> list[str]:
    """The code of one module, from files in `runtimes/`: the last one's docstring, `definitions`, and then each."""
    docstring, code = "", []
    for name in runtimes:
        source = (RUNTIMES / f"{name}.py").read_text(encoding="utf-8")
        lines, (first, *statements) = source.splitlines(), ast.parse(source).body
        docstring = "\n".join(lines[: first.end_lineno])
        own_imports = [found for found in statements if isinstance(found, ast.ImportFrom) and found.level]
        for dropped in reversed([first, *own_imports]):
            del lines[dropped.lineno - 1 : dropped.end_lineno]
        code += [*lines, ""]
    return [docstring, "", *definitions, *code]


def write_module(path: Path, comments: Sequence[str], code: Sequence[str], title: str = "Actuator config") -> None:
    """Write a module under a header that gives its provenance and what it lacks."""
    # The first two lines must not hold anything that Python could take for an encoding declaration.
    write_text(
        path,
        "\n".join([f"# {title} from system identification.", "#", *(f"# {line}" for line in comments), "", *code, ""]),
    )

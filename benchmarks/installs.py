"""The package as users install it, in an environment of its own."""

import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).parent.parent
_UV = Path(sys.executable).with_name("uv")


def _run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def installed(folder: Path, commit: str | None = None) -> Path:
    """The Python of a plain install of this checkout's wheel; or of a commit's, with the libraries that it pinned."""
    source, pins = REPOSITORY, []
    folder.mkdir(parents=True)
    if commit:
        source = folder / "source"
        source.mkdir()
        _run("git", "-C", REPOSITORY, "archive", "--output", folder / "source.tar", commit)
        _run("tar", "-x", "-f", folder / "source.tar", "-C", source)
        pins = ["--constraint", source / "constraints.txt"]
    _run(_UV, "build", "--wheel", "--out-dir", folder, source)
    _run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    python = folder / "venv/bin/python"
    # pip compiles the bytecode by default, and uv on request.
    _run(_UV, "pip", "install", "--compile-bytecode", "--python", python, *pins, *folder.glob("*.whl"))
    return python

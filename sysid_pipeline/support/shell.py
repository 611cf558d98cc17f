"""Commands for the user to copy into a shell."""

import os
import shlex
import subprocess
from pathlib import Path


def command_line(*words: object) -> str:
    """A `sysid` command, with each word quoted as this system's shell needs. Windows' cmd knows no single quotes."""
    texts = [f"./{word}" if isinstance(word, Path) and str(word).startswith("-") else str(word) for word in words]
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(["sysid", *texts])

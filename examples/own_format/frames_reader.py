"""A reader for a recorder that writes one binary frame for each sample."""

from pathlib import Path

import numpy as np

SUFFIXES = (".frames",)
FRAME = np.dtype([("time", "<f8"), ("position", "<f4", 3), ("position_command", "<f4", 3)])


def read(path: Path) -> dict[str, np.ndarray]:
    """An array for each signal, with a row for each sample."""
    frames = np.fromfile(path, dtype=FRAME)
    return {name: frames[name] for name in FRAME.names}

"""The default campaigns on the real SO-101 and Go2 and on a simulated walk, against the same at another commit.

Usage: python -m benchmarks.commands DATASETS COMMIT
"""

import sys
import tempfile
from pathlib import Path

from benchmarks import walking
from benchmarks.harness import measured
from benchmarks.installs import installed
from benchmarks.real_robots import campaigns


def fit(python: Path, options: list[object]) -> tuple[float, float]:
    """Seconds and GB, with the package that this Python has. A check comes first, so that no compilation counts."""
    with tempfile.TemporaryDirectory() as scratch:
        measured("init", Path(scratch) / "first", *options, python=python)
        measured("run", "-C", Path(scratch) / "first", "--until", "check", python=python)
        return measured("fit", Path(scratch) / "timed", *options, python=python)


if __name__ == "__main__":
    datasets = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        pythons = installed(folder / "other", sys.argv[2]), installed(folder / "this")
        walking.simulated_walk(datasets, "go2", 200, folder / "walk.npz")
        cases = {name: campaigns(datasets)[name][0] for name in ("so101", "go2-xing")}
        cases["go2 walking"] = ["--robot", datasets / walking.MODELS["go2"], "--train", folder / "walk.npz"]
        for python in pythons:  # MuJoCo's time loop is compiled only after the check
            measured("fit", python.parents[2] / "first", *campaigns(datasets)["widowx"][0], python=python)
        for name, options in cases.items():
            (before, _), (now, memory) = (fit(python, options) for python in pythons)
            print(
                f"{name}: {now:.1f} s and {memory:.2f} GB, {now / before:.2f}x the other's {before:.1f} s", flush=True
            )

"""The default campaigns on the real SO-101 and Go2, against the same at another commit, with its own libraries.

Usage: python -m benchmarks.commands DATASETS COMMIT
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import plain_mujoco as plain
from benchmarks.growth import chain_log
from benchmarks.harness import measured
from benchmarks.real_robots import campaigns

REPOSITORY = Path(__file__).parent.parent


def fit(python: Path, options: list[object]) -> tuple[float, float]:
    """Seconds and GB, with the package that this Python has."""
    with tempfile.TemporaryDirectory() as folder:
        return measured("fit", folder, *options, python=python)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        other = Path(scratch)
        archive = subprocess.run(["git", "-C", REPOSITORY, "archive", sys.argv[2]], check=True, capture_output=True)
        subprocess.run(["tar", "-x", "-C", other], input=archive.stdout, check=True)
        subprocess.run(["make", "-C", other, "setup"], check=True, capture_output=True)
        pythons = other / ".venv/bin/python", Path(sys.executable)
        (other / "chain.xml").write_text(plain.chain_xml(2))
        log = plain.write_csv(other / "log.csv", chain_log(2, 8), ["j0", "j1"])
        for python in pythons:  # so that no time counts the kernels' compilation
            fit(python, ["--robot", other / "chain.xml", "--train", log])
        for name in ("so101", "go2-xing", "go2-iit"):
            (before, _), (now, memory) = (fit(each, campaigns(Path(sys.argv[1]))[name][0]) for each in pythons)
            print(
                f"{name}: {now:.0f} s and {memory:.1f} GB, {now / before:.2f}x the other's {before:.0f} s", flush=True
            )

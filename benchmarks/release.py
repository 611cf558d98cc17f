"""This checkout against the first release: rollouts, CMA-ES, and default campaigns on real logs."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.real_robots import campaigns, peak_memory

RELEASE = "a292420"
CHECKOUT = Path(__file__).parent.parent
_ROLLOUTS = re.compile(r"^(\w+), 64 candidates.* problem.cost ([\d.]+) s", re.MULTILINE)


def python_in(tree: Path, *arguments: object) -> psutil.Popen:
    command = [sys.executable, "-P", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(tree)}
    return psutil.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)


def rollouts(trees: list[Path]) -> None:
    rounds = [
        [dict(_ROLLOUTS.findall(python_in(tree, "-m", "benchmarks.rollouts").communicate()[0])) for tree in trees]
        for _ in range(2)
    ]
    for robot in rounds[0][0]:
        then, now = np.min([[float(each[robot]) for each in pair] for pair in rounds], axis=0)
        print(f"{robot} rollouts: {then:.4f} s then, {now:.4f} s now, {then / now:.1f}x as fast")


def populations(trees: list[Path]) -> None:
    then, now = (python_in(tree, CHECKOUT / "benchmarks/populations.py").communicate()[0].split() for tree in trees)
    print(f"CMA-ES rollouts for each seed: {', '.join(then)} then, {', '.join(now)} now")


def campaign(tree: Path, options: list[object]) -> tuple[float, float]:
    """Seconds and GB."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        gigabytes = peak_memory(process := python_in(tree, "-m", "sysid_pipeline", "fit", folder, *options))
        if process.returncode:
            sys.exit(f"The campaign failed in {tree}.")
        return time.perf_counter() - start, gigabytes


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        archive = subprocess.run(["git", "-C", CHECKOUT, "archive", RELEASE], check=True, capture_output=True).stdout
        subprocess.run(["tar", "x", "-C", scratch], input=archive, check=True)
        subprocess.run([sys.executable, "-m", "compileall", "-q", scratch], check=True)
        rollouts(trees := [Path(scratch), CHECKOUT])
        populations(trees)
        if not (datasets := os.environ.get("SYSID_DATASETS")):
            print("Campaigns skipped: SYSID_DATASETS is not set")
            sys.exit()
        for name in ("go2-xing", "so101"):
            (then, _), (now, peak) = (campaign(tree, campaigns(Path(datasets))[name][0]) for tree in trees)
            print(f"{name}: {then:.0f} s then, {now:.0f} s now, {now / then:.2f}x the time; {peak:.2f} GB", flush=True)

"""How the time grows with a chain's joints, and with the number of files that the same data comes in.

Usage: python -m benchmarks.growth [rollouts] [chains] [recordings]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, fastest, problem_from, robot_from, sysid

NOISE = {"position": 1e-4, "velocity": 5e-3, "effort": 0.02}


def chain_log(joints: int, seconds: float, seed: int = 0) -> plain.Log:
    commands = plain.multisine(seconds, np.zeros(joints), seed, reach=0.5 / np.sqrt(joints))
    return plain.noisy(plain.record(plain.chain_xml(joints, 0.25, 0.15, 0.02), *commands), seed, levels=NOISE)


def rollouts(joints: int) -> float:
    problem = problem_from(dataset_from(robot_from(plain.chain_xml(joints)), chain_log(joints, 24)), "friction,viscous")
    candidates = problem.initial * np.random.default_rng(0).uniform(0.5, 2, (64, len(problem.names)))
    return fastest(lambda: problem.cost(candidates), 5)[0]


def campaign(joints: int, files: int, seconds: float) -> float:
    """The whole `sysid fit` on defaults, with this much data in all."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, names = Path(scratch), [f"j{index}" for index in range(joints)]
        (folder / "chain.xml").write_text(plain.chain_xml(joints))
        logs = [
            plain.write_csv(folder / f"log{seed}.csv", chain_log(joints, seconds / files, seed), names)
            for seed in range(files)
        ]
        return fastest(lambda: sysid("fit", folder / "work", "--robot", folder / "chain.xml", "--train", *logs), 1)[0]


CASES = {
    "rollouts": ("64 rollouts of {} joints", (6, 12, 24, 48), rollouts),
    "chains": ("a campaign on {} joints", (6, 30), lambda joints: campaign(joints, 1, 24)),
    "recordings": ("a campaign on 400 s in {} recordings", (10, 100), lambda files: campaign(3, files, 400)),
}

if __name__ == "__main__":
    for label, sizes, measure in (CASES[name] for name in sys.argv[1:] or CASES):
        times = []
        for size in sizes:
            times.append(measure(size))
            print(f"{label.format(size)}: {times[-1]:.3g} s, {times[-1] / times[0]:.1f}x", flush=True)

"""A designed Panda motion against random multisines of the same length and limits, each confirmed by `sysid simsim`."""

import json
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import plain_mujoco as plain
from benchmarks.harness import sysid

RANDOM_MOTIONS = 7


def widest_intervals(workspace: Path, *options: object) -> tuple[float, float]:
    """As predicted by the design, and as `simsim` then finds."""
    design = json.loads(sysid("excite", "-C", workspace, "--json", *options))
    truth = [
        f"simsim.truth.{family}={{{','.join(f'{joint}:{value}' for joint, value in zip(plain.PANDA_JOINTS, values))}}}"
        for family, values in plain.PANDA_TRUTH.items()
    ]
    found = json.loads(
        sysid("simsim", "-C", workspace, "--json", "--commands", design["files"][0], "simsim.noise.effort=0.1", *truth)
    )
    return max(design["predicted"].values()), found["worst_relative_interval"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "panda.xml").write_text(plain.panda_xml(plain.PANDA_NOMINAL))
        log = plain.noisy(plain.record(plain.panda_xml(plain.PANDA_TRUTH), *plain.multisine(24, plain.PANDA_HOME)))
        plain.write_csv(folder / "log.csv", log, plain.PANDA_JOINTS)
        sysid(
            "fit",
            folder / "work",
            "--robot",
            folder / "panda.xml",
            "--train",
            folder / "log.csv",
            "--identify",
            "friction,viscous,armature",
        )
        designed = np.array(widest_intervals(folder / "work"))
        typical = np.median(
            [widest_intervals(folder / "work", "--kind", "random", "--seed", seed) for seed in range(RANDOM_MOTIONS)],
            axis=0,
        )
    for label, ours, theirs in zip(("predicted", "in simsim"), designed, typical):
        print(
            f"widest relative interval, {label}: designed {ours:.2%}, "
            f"median of {RANDOM_MOTIONS} random {theirs:.2%}; {theirs / ours:.1f}x narrower"
        )

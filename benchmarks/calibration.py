"""How well `sysid calibrate` finds a known geometry, and how long it takes.

python -m benchmarks.calibration DATASETS
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import mujoco
import numpy as np

from benchmarks.simulated_arms import TrueArm, random_arm, socket_places
from sysid_pipeline.artifacts.analysis import Estimate
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.estimation.calibration.checks import chain_to
from sysid_pipeline.estimation.calibration.solution import calibrate
from sysid_pipeline.estimation.settings import FamilySettings, SolverSettings
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.telemetry.mapping import Mapping
from sysid_pipeline.telemetry.pose_tables import read_poses, with_roles, with_spacing
from tests.inputs import FILES

KINDS = ("sockets", "point", "pose")
_SPACING = 0.1  # m


def solution_of(robot: Path, link: str, recording: Path, spacing: float | None = None) -> Json:
    """What the solve stage finds with the default settings."""
    chain = chain_to(load_robot(robot), link)
    poses = with_roles(read_poses(recording, Mapping(), chain.robot, chain.link, "log").poses, "train", 0.15)
    return calibrate(chain, with_spacing([poses], spacing), FamilySettings(), SolverSettings(search=True))


def simulated_arm(seed: int, folder: Path) -> tuple[TrueArm, Json]:
    """An arm with 60 poses of one of `KINDS`, and its calibration."""
    arm, kind = random_arm(seed, folder / "arm.xml"), KINDS[seed % len(KINDS)]
    if kind == "sockets":
        recording = arm.write_touches(folder / "touches", socket_places(arm, _SPACING), 30)
    else:
        recording = arm.write_tracked(folder / "tracked.csv", arm.any_poses(60), oriented=kind == "pose")
    return arm, solution_of(folder / "arm.xml", arm.link, recording, _SPACING if kind == "sockets" else None)


def simulated_so101(seed: int, robot: Path, folder: Path) -> tuple[TrueArm, Json]:
    """Each zero is 5 degrees out. It has 40 touches of two sockets, read to the servos' 4096 steps."""
    spec, random = mujoco.MjSpec.from_file(str(robot)), np.random.default_rng(seed)
    for part in [*spec.geoms, *spec.meshes]:
        spec.delete(part)
    zeros, tip = np.radians(5.0) * random.choice([-1, 1], 5), spec.site("gripperframe").pos.copy()
    arm = TrueArm(spec.compile(), "gripper", tip, zeros, random, 2 * np.pi / 4096 / np.sqrt(12), 2e-4)
    places = np.array([[0.15, -0.05, 0.02], [0.25, 0.05, 0.02]])
    return arm, solution_of(robot, "gripper", arm.write_touches(folder / "touches", places, 20))


def holds(entry: Estimate, truth: float) -> bool:
    """Whether an interval holds the truth."""
    return entry["low"] <= truth <= entry["high"]


def coverage(seeds: range) -> dict[str, list[bool]]:
    """Whether each interval holds the truth: for all values, by kind of measurement, and for the determined zeros."""
    found: dict[str, list[bool]] = {name: [] for name in ("all", *KINDS, "determined", "determined zeros")}
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            arm, solution = simulated_arm(seed, Path(folder))
        for name in arm.truth.keys() & solution["estimates"].keys():
            entry = solution["estimates"][name]
            sure = ["determined", *["determined zeros"] * name.endswith(".zero")] * (entry["verdict"] == "identifiable")
            for group in ("all", KINDS[seed % len(KINDS)], *sure):
                found[group].append(holds(entry, arm.truth[name]))
    return found


def _seconds(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "sysid_pipeline", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def _time_commands(datasets: Path) -> None:
    data, small = datasets / "calibration", FILES / "setups"
    commands = {
        "calibrate": ("--robot", data / "urdf/panda.urdf", "--link", "ball_link", "--train", data / "panda_1/front"),
        "fit": ("--robot", small / "arm.xml", "--train", small / "plain.csv"),
    }
    with tempfile.TemporaryDirectory() as folder:
        times = [
            [_seconds(name, Path(folder) / f"{name}{repeat}", *options) for name, options in commands.items()]
            for repeat in range(7)
        ]
    calibration, fit = np.median(times, axis=0)
    print(f"The Panda's calibration takes {calibration / fit:.2f} of the small arm's fit.")


def main(datasets: Path) -> None:
    """Print the coverage, the SO-101's zeros, and the time."""
    for name, held in coverage(range(50)).items():
        print(f"{name}: {np.mean(held):.1%} of {len(held)} intervals hold the truth")
    errors: dict[str, list[tuple[float, bool, bool]]] = {}
    for seed in range(20):
        with tempfile.TemporaryDirectory() as folder:
            arm, solution = simulated_so101(seed, datasets / "so101/so101_new_calib.xml", Path(folder))
        for name, truth in arm.truth.items():
            entry = solution["estimates"][name]
            outcome = abs(entry["value"] - truth), entry["verdict"] == "identifiable", holds(entry, truth)
            errors.setdefault(name, []).append(outcome)
    for name, outcomes in errors.items():
        sizes, determined, held = np.transpose(outcomes)
        print(
            f"SO-101 {name}: {np.degrees(np.median(sizes)):.2f} degrees off, at most {np.degrees(sizes.max()):.2f}; "
            f"determined on {determined.sum():.0f} of {len(sizes)} arms, and in its interval on {held.sum():.0f}"
        )
    _time_commands(datasets)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

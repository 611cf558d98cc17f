"""First attempts on real robots, with their files as their owners saved them, and only the facts that no file states.

Usage: python -m benchmarks.owners_logs CLONES [NAME...]. CLONES holds a git clone of each repository below from
github.com, in a folder of the repository's name, or as OWNER+NAME/repo. Several have no licence, so their files are
never committed. An attempt is `sysid fit`, and then `sysid fix` at most twice. What counts as right is model-labelled,
from the owners' own values and from plain fits.
"""

import contextlib
import io
import json
import pickle
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness import measured
from sysid_pipeline import SysidError, Workspace
from tests.inputs import FILES

Summary = Any


class Case(NamedTuple):
    """Paths and patterns are within the files of `sources`, which are OWNER/NAME@COMMIT:PATH."""

    sources: list[str]
    robot: str
    train: list[str]
    facts: dict[str, Any]
    is_right: Callable[[Summary], bool]  # of an accepted fit
    right_refusal: str | None = None  # a finding's code
    validation: tuple[str, ...] = ()
    prepare: Callable[[], None] | None = None


def _within(summary: Summary, family: str, joints: str, low: float, high: float) -> bool:
    values = [row["value"] for key, row in summary["parameters"].get(family, {}).items() if re.search(joints, key)]
    return bool(values) and low <= min(values) and max(values) <= high


def _error(summary: Summary, channel: str = "position", when: str = "after") -> float:
    return float(summary["held_out"][when].get(f"{channel}_rmse", np.inf))


def _replays_episodes(_: Summary) -> bool:
    """Some long episodes from all over the log, to 140 mrad. The owner's own values give 266."""
    errors = []
    for episode in json.loads(Path("src/sysid/dataset/response.json").read_text())["data"][2::15]:
        count = min(len(episode["actions"]), len(episode["sensor_data"]))
        if count >= 50:
            position, command = (np.pi * np.array(episode[key][:count]) for key in ("sensor_data", "actions"))
            log = {"time": np.arange(count) / 50, "position.servo": position, "position_command.servo": command}
            errors.append(Workspace("work").evaluate(log)["position_rmse"])
    return bool(np.sqrt(np.mean(np.square(errors))) < 0.14)


class _ArraysOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name not in ("ndarray", "dtype", "scalar", "_reconstruct"):
            raise pickle.UnpicklingError(f"{module}.{name} is not part of an array")
        return getattr(np._core.multiarray, name)


def _save_pupper_as_npz() -> None:
    saved = _ArraysOnly(io.BytesIO(Path(_PUPPER_LOG).read_bytes())).load()
    roll, pitch = np.array(saved["IMU"])[:, :2].T
    np.savez("log.npz", t=saved["t"], MotorAngle=saved["MotorAngle"], action=saved["action"], roll=roll, pitch=pitch)


_PUPPER_LOG = "puppersim/data/system_id/env_real_bf_log.txt"
_PUPPER_LEGS = ("rightFront", "leftFront", "rightRear", "leftRear")
_PUPPER_SIGNS = {"scale": {"rightFrontLegMotor": -1, "rightRearLegMotor": -1}}
_REBOT = "urdf/reBot-DevArm_fixend_description/urdf/reBot-DevArm_fixend.urdf"
_HUMANOID = "models/lerobot_humanoid/datasets/baseline_controller_v1/experiment_2s_"
_HUMANOID_SETS = ("sinus_1.0", "sinus_2.5", "step_inv")
_Y1 = "source/Y1_1Pace/Y1_1Pace/tasks/manager_based/assets/y1_1_description/urdf/y1_1.urdf"
_Y1_LOGS = [f"data/Atom3motors/raw_csv/{motion}_y1_1_leftleg_aligned.csv" for motion in ("Step", "Sin_5Hz")]
_GO2_LOG = "resources/sysid/20250617_motor_response_real_200Hz.csv"
_GEN3_LOG = "pyDynaMapp/data/kinova/validation_data/opti_traj_testing{}.csv"
_UR10E_LOGS = (
    "dataset_ur10e/identification_data/ur-20_02_10-30sec_12harm.csv",
    "dataset_ur10e/validation_data/ur-20_01_17-ptp_10_points.csv",
)
_UR5E = ("models/flex-cell/ur5e_gripper_2fg7.urdf", "data/flex-cell/input/physical_twin/ur5e_actual.csv")


def _of(repository: str, *paths: str) -> list[str]:
    return [f"{repository}:{path}" for path in paths]


CASES = {
    "miuzei": Case(
        _of("mauicv/servo-sysid@e4a4840", "src/sysid/desc", "src/sysid/dataset/response.json"),
        "src/sysid/desc/robot.xml",
        ["src/sysid/dataset/response.json"],
        {"time": {"rate": 50}, "position": {"scale": np.pi}, "position_command": {"scale": np.pi}},
        _replays_episodes,
    ),
    "rebot": Case(
        ["keertimanney/reBot-DevArm@6c81352:data", f"HJX-exoskeleton/reBotArm_develop_hjx@bcd584c:{_REBOT}"],
        _REBOT,
        ["data"],
        {"unit": "deg"},
        lambda summary: _error(summary) < 0.012 and _within(summary, "armature", "", 0, 0.5),
    ),
    "go2": Case(
        _of("lupinjia/genesis_lr@2df485d", _GO2_LOG, "resources/robots/go2/urdf"),
        "resources/robots/go2/urdf/go2.urdf",
        [_GO2_LOG],
        {"time": {"rate": 200}},
        lambda summary: (
            _within(summary, "armature", "calf", 0.008, 0.04) and _error(summary) < _error(summary, when="before") / 2
        ),
    ),
    "humanoid": Case(
        [
            *_of("Virgileboat/lerobot-humanoid-identification@437efbb", *(_HUMANOID + name for name in _HUMANOID_SETS)),
            "mundodr/lerobot-humanoid-runtime@e3a7aff:robot/models/bipedal_plateform_no_arms/mjcf",
        ],
        "robot/models/bipedal_plateform_no_arms/mjcf/robot.xml",
        [f"{_HUMANOID}*/left_*"],
        {
            "unit": "deg",
            "stiffness": {"value": 2 * [80, 80, 100, 100, 30, 30]},
            "damping": {"value": 2 * [4, 4, 5, 5, 1, 1]},
        },
        lambda summary: (
            _within(summary, "friction", "knee_left", 0.6, 1.5)
            and _within(summary, "armature", "knee_left", 0.07, 0.16)
        ),
    ),
    "y1_leg": Case(
        _of("zhaobohao-byte/Y1_1Pace@f8ce365", _Y1, *_Y1_LOGS),
        _Y1,
        _Y1_LOGS,
        {},
        lambda summary: _within(summary, "friction", "left_ankle", 0, 1.7) and _error(summary) < 0.05,
    ),
    "pupper": Case(
        _of("jietan/puppersim@8dd1b19", _PUPPER_LOG, "puppersim/data/pupper_v2a.urdf"),
        "puppersim/data/pupper_v2a.urdf",
        ["log.npz"],
        {
            "joints": [f"{leg}{part}LegMotor" for leg in _PUPPER_LEGS for part in ("", "Upper", "Lower")],
            "position": _PUPPER_SIGNS,
            "position_command": _PUPPER_SIGNS,
            "stiffness": {"value": 4},
            "damping": {"value": 0.4},
        },
        lambda summary: summary["base"] == "free",
        "on_the_ground",
        prepare=_save_pupper_as_npz,
    ),
    "go1": Case(
        [
            "aeroman66/ActuatorNet@6034836:data_sets/go1_dataset_x0.5.json",
            "Improbable-AI/walk-these-ways@0e7236b:resources/robots/go1/urdf/go1.urdf",
        ],
        "resources/robots/go1/urdf/go1.urdf",
        ["data_sets/go1_dataset_x0.5.json"],
        {"time": {"rate": 50}},
        lambda summary: summary["base"] == "free" and _within(summary, "friction", "", 0, 3),
        "on_the_ground",
    ),
    "gen3": Case(
        _of("wissem01chiha/dynamapp@90ba37d", "pyDynaMapp/robot/kinova/gen3.urdf", *map(_GEN3_LOG.format, (1, 2))),
        "pyDynaMapp/robot/kinova/gen3.urdf",
        [_GEN3_LOG.format(1)],
        {"effort": {"field": [f"TorqueCur{number}" for number in range(1, 8)]}},
        lambda summary: _error(summary, "effort") < 2.2 and _within(summary, "friction", "", 0.8, 6),
        validation=(_GEN3_LOG.format(2),),
    ),
    "med7": Case(
        _of(
            "lbr-stack/dynamic_parameter_identification@58b4d88", "src/test/measurements.csv", "urdf/med/med7dock.urdf"
        ),
        "urdf/med/med7dock.urdf",
        ["src/test/measurements.csv"],
        {"time": {"rate": 100}},
        lambda summary: _error(summary, "effort") < 0.5 and not _within(summary, "friction", "", 1.5, np.inf),
    ),
    "ur10e": Case(
        _of("shamilmamedov/dynamic_calibration@11af40e", "URe/urdf/ur10e.urdf", *_UR10E_LOGS),
        "URe/urdf/ur10e.urdf",
        [_UR10E_LOGS[0]],
        {"effort": {"unit": "A"}},
        lambda summary: _within(summary, "friction", "shoulder", 7, 24),
        validation=_UR10E_LOGS[1:],
    ),
    "ur5e": Case(
        _of("INTO-CPS-Association/DTaaS-examples@548459e", *_UR5E),
        _UR5E[0],
        [_UR5E[1]],
        {},
        lambda summary: _within(summary, "friction", "joint[012]$", 2, 14),
        "too_little_motion",
    ),
}


def unpack(clones: Path, source: str) -> None:
    """Into the current folder. A partial clone may lack large meshes, which no fit needs."""
    owner, name, commit, path = re.split("[/@:]", source, maxsplit=3)
    clone = clones / name if (clones / name).exists() else clones / f"{owner}+{name}" / "repo"
    git = ["git", "-C", str(clone)]
    for file in subprocess.check_output([*git, "ls-tree", "-r", "--name-only", commit, path], text=True).splitlines():
        shown = subprocess.run([*git, "show", f"{commit}:{file}"], capture_output=True, check=False)
        if not shown.returncode:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_bytes(shown.stdout)


def outcome(case: Case, clones: Path) -> str:
    """`right`, `stopped` or `accepted wrong`. It works in the current folder."""
    for source in case.sources:
        unpack(clones, source)
    if case.prepare:
        case.prepare()
    train = [path for pattern in case.train for path in sorted(Path().glob(pattern))]
    with contextlib.suppress(SysidError):
        Workspace.create("work", robot=case.robot, train=train, validation=case.validation, mapping=case.facts).run()
    if not Path("work/runs/summary.json").exists():
        return "stopped"
    workspace = Workspace("work")
    for _ in range(2):
        with contextlib.suppress(SysidError):
            if not workspace.summary()["accepted"]:
                workspace.fix()
                workspace.run()
    summary = workspace.summary()
    if summary["accepted"]:
        return "right" if case.is_right(summary) else "accepted wrong"
    errors = [finding["code"] for finding in summary["findings"] if finding["severity"] == "error"]
    return "right" if case.right_refusal in errors else "stopped"


def small_campaign() -> float:
    """Seconds, for the second of two default fits of a simulated arm of three joints, since the first may compile."""
    files = "--robot", FILES / "setups/arm.xml", "--train", FILES / "setups/plain.csv"
    with tempfile.TemporaryDirectory() as scratch:
        return [measured("fit", Path(scratch) / str(run), *files)[0] for run in range(2)][1]


if __name__ == "__main__":
    if len(sys.argv) < 2:
        print("skipped: name a folder of clones, as the top of benchmarks/owners_logs.py describes")
        sys.exit()
    ends: Counter[str] = Counter()
    small = small_campaign()
    print(f"the small arm's campaign takes {small:.1f} s")
    for chosen in sys.argv[2:] or CASES:
        folder, start = Path(sys.argv[1]).resolve(), time.perf_counter()
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            ended = outcome(CASES[chosen], folder)
        ends[ended] += 1
        seconds = time.perf_counter() - start
        print(f"{chosen}: {ended}, in {seconds:.0f} s, {seconds / small:.1f}x the small arm's", flush=True)
    print(dict(ends))

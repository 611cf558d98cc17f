"""A real UR10e's torque model, against UR's own controller and against least squares with Pinocchio.

Usage: python -m benchmarks.torque_models CLONES, as for `owners_logs`. The logs and the drive gains are those of
`SOURCE`. Their columns are time, and six each of position, velocity, current and target current.
"""

import contextlib
import runpy
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pinocchio
from scipy.signal import butter, filtfilt

from benchmarks.harness import fastest, without_dvc
from benchmarks.owners_logs import unpack
from benchmarks.plain_mujoco import Floats
from sysid_pipeline import Workspace
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.optimizers.levenberg_marquardt import refine
from sysid_pipeline.estimation.phase import PhaseConfig, open_parameters
from sysid_pipeline.estimation.settings import SimulationSettings
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.model.recording import MEASURED, Recording, Signal

SOURCE, ROBOT = "shamilmamedov/dynamic_calibration@11af40e", "URe/urdf/ur10e.urdf"
LOGS = {
    "train": "dataset_ur10e/identification_data/ur-20_02_10-30sec_12harm.csv",
    "unloaded": "dataset_ur10e/identification_data/ur-20_02_19_14harm50sec.csv",
    "loaded": "dataset_ur10e/identification_data/ur-20_02_19_14harm50secLoad.csv",
    "held_out": "dataset_ur10e/validation_data/ur-20_01_17-ptp_10_points.csv",
}
LOAD = 2.805  # kg
OWNERS_GAINS = np.array([14.87, 13.26, 11.13, 10.62, 11.03, 11.47])  # N m/A
ROWS = slice(700, 4200)


def table(name: str) -> Floats:
    return np.loadtxt(LOGS[name], delimiter=",")


def motion_of(rows: Floats) -> tuple[Floats, Floats, Floats]:
    """Position, velocity and acceleration, as the owners filter them."""
    velocity = filtfilt(*butter(5, 0.15), rows[:, 7:13], axis=0)
    return rows[:, 1:7], velocity, filtfilt(*butter(5, 0.15), np.gradient(velocity, rows[:, 0], axis=0), axis=0)


def fitted(folder: str, robot: Any, logs: list[str], recipe: str = "auto", **settings: Any) -> Workspace:
    mapping: dict[str, Any] = {"time": {"field": "0"}, "joints": load_robot(Path(ROBOT)).joint_names}
    mapping |= {name: {"field": [str(6 * place + k) for k in range(1, 7)]} for place, name in enumerate(MEASURED)}
    mapping["effort"]["unit"] = "A"
    train = [Path(f"{name}.csv") for name in logs]
    for name, file in zip(logs, train):
        file.write_bytes(Path(LOGS[name]).read_bytes())
    workspace = Workspace.create(folder, robot=robot, train=train, mapping=mapping, recipe=recipe)
    with without_dvc():
        workspace.run([f"{key}={value}" for key, value in settings.items()])
    return workspace


def pinocchio_rows(model: Any, motion: tuple[Floats, Floats, Floats]) -> Floats:
    """(N J, 14 J) the regressor, with each joint's armature, viscous and Coulomb friction, and offset."""
    data = model.createData()
    links = np.array([pinocchio.computeJointTorqueRegressor(model, data, *state).copy() for state in zip(*motion)])
    terms = (motion[2], motion[1], np.sign(motion[1]), np.ones(motion[0].shape))
    joints = [term[..., None] * np.eye(model.nv) for term in terms]
    return np.concatenate([links, *joints], axis=2).reshape(-1, 14 * model.nv)


def pinocchio_fit(model: Any, rows: Floats) -> Floats:
    return np.linalg.lstsq(pinocchio_rows(model, motion_of(rows)), (rows[:, 13:19] * OWNERS_GAINS).ravel(), 1e-8)[0]


def our_fit(robot: Any, rows: Floats) -> Floats:
    """The same values, with priors and physical inertials, and with no search or intervals."""
    signals = (rows[:, 1:7], rows[:, 7:13], rows[:, 13:19] * OWNERS_GAINS)
    channels = {name: Signal(rows[:, 0], values) for name, values in zip(MEASURED, signals)}
    chunk = Chunk("all", "train", Recording("log", tuple(robot.joint_names), channels), by_torque=True)
    dataset = Dataset(robot, [chunk], Controller(), SimulationSettings())
    phase = PhaseConfig.parse({"parameters": ["inertia", "friction", "viscous", "armature"]}, "phase")
    problem = dataset.problem(open_parameters(dataset, phase, "phase"), phase.residuals, dataset.fast_engine())
    return refine(problem, problem.initial, 25)[0]


def show_errors(module: dict[str, Any]) -> None:
    rows = table("held_out")
    motion, current = motion_of(rows), rows[:, 13:19]
    ours = module["torque"](*motion) / module["EFFORT_SCALE"]
    for name, predicted in (("UR's controller", rows[:, 19:25]), ("ours", ours)):
        percent = 100 * np.linalg.norm((predicted - current)[ROWS], axis=0) / np.linalg.norm(current[ROWS], axis=0)
        print(f"held-out error of {name}, % of the current: {percent.round(1)}")


def show_speeds(module: dict[str, Any]) -> None:
    row = np.full(6, 0.3)
    seconds = fastest(lambda: [module["torque"](row, row, row) for _ in range(1000)])[0]
    print(f"torque() for one row: {1000 * seconds:.0f} microseconds")
    rows, model, robot = table("train"), pinocchio.buildModelFromUrdf(ROBOT), load_robot(Path(ROBOT))
    for rate in (None, 500, 1000):  # the log as it is, and resampled to the rates of RTDE and of other arms
        time = rows[:, 0] if rate is None else np.arange(rows[0, 0], rows[-1, 0], 1 / rate)
        given = np.column_stack([np.interp(time, rows[:, 0], column) for column in rows.T])
        ours = fastest(lambda given=given: our_fit(robot, given))[0]
        theirs = fastest(lambda given=given: pinocchio_fit(model, given))[0]
        print(
            f"{len(given)} samples: the fit is {theirs / ours:.1f} times as fast as Pinocchio with lstsq ({ours:.2f} s)"
        )


def show_loads(unloaded: Workspace) -> None:
    unloaded.export("usd", "fitted.usda")
    weighed = fitted("weighed", "fitted.usda", ["loaded"], "payload").summary()["parameters"]["payload"]
    mass = next(entry for key, entry in weighed.items() if key.endswith(".mass"))
    print(f"the load of {LOAD} kg weighs {mass['value']:.2f} ({mass['low']:.2f} to {mass['high']:.2f})")
    summary = fitted("known", ROBOT, ["unloaded", "loaded"], **{"recordings.loaded.load": LOAD}).summary()
    for joint, entry in summary["current_scale"].items():
        print(
            f"given that, {joint}: {1 / entry['value']:.2f} N m/A ({1 / entry['high']:.2f} to {1 / entry['low']:.2f})"
        )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        print("skipped: name a folder of clones, as the top of benchmarks/owners_logs.py describes")
        sys.exit()
    clones = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for path in (ROBOT, *LOGS.values()):
            unpack(clones, f"{SOURCE}:{path}")
        arm = fitted("arm", ROBOT, ["train"])
        arm.export("torque", "arm_model.py")
        exported = runpy.run_path("arm_model.py")
        show_errors(exported)
        show_speeds(exported)
        show_loads(arm)

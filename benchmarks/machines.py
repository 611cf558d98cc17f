"""Controllers and transmissions: what heavy rods cost in accuracy, what each costs in time, and a real coupled wrist.

Usage: python -m benchmarks.machines [CLONES]. CLONES is as for `owners_logs`, with
thanhndv212/figaroh-examples, whose authors call the origin of its Staubli TX40 logs unconfirmed.
"""

import contextlib
import json
import runpy
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.signal import butter, decimate, filtfilt

from benchmarks import plain_machines as machines
from benchmarks import plain_mujoco as plain
from benchmarks.harness import measured, recording_from, robot_from
from benchmarks.owners_logs import unpack
from sysid_pipeline import Workspace
from sysid_pipeline.engines.base import whole_rollout
from sysid_pipeline.engines.preparation import prepare
from sysid_pipeline.engines.registry import engine_named
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.controller import Controller
from tests.inputs import write_inputs

TX40 = "thanhndv212/figaroh-examples@c0b5c7f:examples/staubli_TX40"
REDUCTIONS, RATE = np.array([32.0, 32.0, 45.0, -48.0, 45.0, 32.0]), 5000
ZEROS = [0, -np.pi / 2, np.pi / 2, 0, 0, 0]
WRIST = {"joint_6": {"joint_5": 1, "joint_6": 1}}
EXAMPLE = Path(__file__).parents[1] / "examples/cartesian_controller.py"


def show_rods() -> None:
    joints = [*machines.ANKLE_MOTORS, "pitch", "roll"]
    for mass in (0.005, 0.05, 0.2, 0.5):
        xml = machines.ankle_xml(mass)
        log = machines.servo_log(xml, joints, 10)
        log["position_command"] = np.pad(log["position_command"], ((0, 0), (0, 2)), constant_values=np.nan)
        experiment = prepare(robot_from(xml), Chunk("all", "train", recording_from(log, joints)), Controller(), 0.002)
        experiment.restarts.position[:] = experiment.restarts.velocity[:] = 0
        replayed = whole_rollout(engine_named("featherstone"), experiment, experiment.robot.dynamics)[:, 0]
        worst = np.abs(replayed - experiment.measured_position).max()
        print(f"rods of {1000 * mass:g} g: at most {1000 * worst:.2g} mrad from MuJoCo")


def campaign(name: str, robot: Path, log: Path, *overrides: str) -> float:
    """The seconds of the second of two default fits, since the first may compile."""
    return [measured("fit", f"{name}{run}", "--robot", robot, "--train", log, *overrides)[0] for run in range(2)][1]


def show_times(folder: Path) -> None:
    Path("leg.xml").write_text(plain.legs_xml(1))
    time, commands = plain.multisine(16, np.zeros(3), rate=250)
    log = plain.record(plain.legs_xml(1, friction=0.25, viscous=0.15, armature=0.02), time, commands)
    plain.write_csv(Path("leg.csv"), plain.noisy(log, levels={"position": 1e-4}), ["shoulder", "elbow", "wrist"])
    arm, linkage = (
        campaign("leg", Path("leg.xml"), Path("leg.csv")),
        campaign("linkage", folder / "linkage.xml", folder / "linkage.csv"),
    )
    print(f"linkage: {linkage:.1f} s, {linkage / arm:.1f} times a three-joint arm's with as many samples")
    files = folder / "panda.xml", folder / "cartesian.csv"
    same_unknowns = (
        "+robot.controller.cartesian={joint_stiffness: 5, joint_damping: 1, rest: [0, -0.4, 0, -2.1, 0, 1.8, 0.7]}"
    )
    built_in = campaign("built_in", *files, same_unknowns)
    users = campaign("users", *files, f"robot.controller.file={EXAMPLE}", "robot.controller.feedforward=gravity")
    one, other = (
        {
            (family, place): entry["value"]
            for family, entries in Workspace(name).summary()["parameters"].items()
            for place, entry in enumerate(entries.values())
        }
        for name in ("built_in1", "users1")
    )
    apart = max(abs(other[key] / value - 1) for key, value in one.items())
    print(f"Cartesian: {built_in:.1f} s built in, and {users / built_in:.1f} times that as a class")
    print(f"  their values lie within {apart:.2%}")


def show_tx40(clones: Path) -> None:
    unpack(clones, TX40)
    folder, joints = Path("examples/staubli_TX40"), [f"joint_{number}" for number in range(1, 7)]
    columns = [name.capitalize() for name in joints]
    mapping = {
        "joints": joints,
        "time": {"rate": RATE},
        "motor_angles": WRIST,
        "position": {
            "source": "pos_read_data.csv",
            "field": columns,
            "scale": (1 / REDUCTIONS).tolist(),
            "offset": ZEROS,
        },
        "effort": {"source": "curr_data.csv", "field": columns, "scale": REDUCTIONS.tolist(), "meaning": "motor"},
    }
    Path("mapping.yaml").write_text(json.dumps(mapping))
    robot = folder / "urdf/tx40_mdh_modified.urdf"
    workspace = Workspace.create("tx40", robot=robot, train=[folder / "data"], mapping="mapping.yaml")
    workspace.run(["+robot.transmissions.wrist.motors.joint_6={joint_5: 1, joint_6: 1}"])
    errors = [workspace.summary()["held_out"][when]["effort_rmse"] for when in ("before", "after")]
    print(f"TX40, held out and filtered as the fit is: {errors[0]:.2f} N m before, {errors[1]:.2f} after")
    workspace.export("torque", "model.py")
    matrix = np.diag(REDUCTIONS)
    matrix[5, 4] = REDUCTIONS[5]
    angles, efforts = (
        np.loadtxt(folder / "data" / name, delimiter=",", skiprows=1) for name in ("pos_read_data.csv", "curr_data.csv")
    )
    # FIGAROH filters the positions at 100 Hz, and takes every tenth sample of the torques, filtered at 200 Hz.
    position = filtfilt(*butter(4, 100, fs=RATE), np.linalg.solve(matrix, angles.T).T + ZEROS, axis=0)
    velocity = np.gradient(position, 1 / RATE, axis=0)
    left = (
        runpy.run_path("model.py")["torque"](position, velocity, np.gradient(velocity, 1 / RATE, axis=0))
        - efforts @ matrix
    )
    left, time = decimate(left, 10, axis=0), np.arange(0, len(left), 10) / RATE
    (chunk,) = (
        chunk
        for chunk in json.loads(Path("tx40/runs/chunk/data/chunks.json").read_text())["chunks"]
        if chunk["role"] != "train"
    )
    moving = np.abs(velocity[::10]).max(axis=1) > 0.1
    parts = {
        "training": time < chunk["start"],
        "held out": time >= chunk["start"],
        "held out, moving": (time >= chunk["start"]) & moving,
        "all": time >= 0,
    }
    print(
        "TX40, at FIGAROH's bandwidth: "
        + ", ".join(f"{name} {np.sqrt(np.mean(left[rows] ** 2)):.2f}" for name, rows in parts.items())
    )


if __name__ == "__main__":
    folders = [Path(name).resolve() for name in sys.argv[1:]]
    show_rods()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        if folders:
            show_tx40(folders[0])
        show_times(write_inputs(Path("inputs").resolve()) / "machines")

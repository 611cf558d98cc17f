"""Simulate a Go2 that squats and sways with a load on its trunk, in MuJoCo alone and at a quarter of the model's step.

Usage: simulate_standing.py GO2_XML OUT_CSV base_pose|base_orientation
"""

import sys
from pathlib import Path

import mujoco
import numpy as np

SECONDS, RATE, STEP = 20, 200, 0.0005
LOAD, LOAD_AT = 3.0, (0.03, -0.01, 0.08)  # kg, and m in the trunk's frame
STIFFNESS, DAMPING = 50.0, 2.0
NOISE = {"position": 3e-4, "velocity": 0.02, "base": 1e-3, "quaternion": 1e-3}  # rad, rad/s, m, and about 2 mrad


def loaded_robot(path: Path) -> mujoco.MjModel:
    """The published model on a floor, with the load, and without the meshes that only show it."""
    spec = mujoco.MjSpec.from_file(str(path))
    for part in [*(geom for geom in spec.geoms if geom.meshname), *spec.meshes]:
        spec.delete(part)
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    spec.body("base").add_body(pos=LOAD_AT).add_geom(size=[0.04, 0, 0], mass=LOAD, contype=0, conaffinity=0)
    spec.option.timestep = STEP
    return spec.compile()


def targets(time: float) -> np.ndarray:
    """(12,) rad: hip, thigh and calf of the front left, front right, rear left and rear right leg."""
    squat, roll, pitch, surge, sway = min(max(time, 0), 1) * np.sin(
        2 * np.pi * np.array([0.43, 0.31, 0.23, 0.53, 0.19]) * time * (1 + time / 100)
    )
    bend = 0.8 + 0.15 * squat + 0.02 * roll * np.array([1, -1, 1, -1]) + 0.025 * pitch * np.array([1, 1, -1, -1])
    return np.column_stack([np.full(4, 0.04 * sway), bend + 0.05 * surge, -2 * bend]).ravel()


def record(model: mujoco.MjModel) -> tuple[np.ndarray, ...]:
    """Times, commands, `qpos` and `qvel`, from a second after it is put down."""
    data, rows = mujoco.MjData(model), []
    data.qpos[2], data.qpos[7:] = 0.32, targets(0)
    for time in np.arange(-RATE, SECONDS * RATE) / RATE:
        rows.append((time, target := targets(time), data.qpos.copy(), data.qvel.copy()))
        for _ in range(round(1 / RATE / STEP)):
            data.qfrc_applied[6:] = STIFFNESS * (target - data.qpos[7:]) - DAMPING * data.qvel[6:]
            mujoco.mj_step(model, data)
    return tuple(map(np.array, zip(*rows[RATE:])))


def main(robot: str, output: str, base_channel: str) -> None:
    """Write a canonical CSV."""
    model, random = loaded_robot(Path(robot)), np.random.default_rng(0)
    time, commands, qpos, qvel = record(model)
    joints = [model.joint(index).name for index in range(1, model.njnt)]
    channels = {
        "position_command": commands,
        "position": random.normal(qpos[:, 7:], NOISE["position"]),
        "velocity": random.normal(qvel[:, 6:], NOISE["velocity"]),
        "stiffness": np.full_like(commands, STIFFNESS),
        "damping": np.full_like(commands, DAMPING),
    }
    columns = {f"{name}.{joint}": each for name, values in channels.items() for joint, each in zip(joints, values.T)}
    pose = random.normal(qpos[:, :7], [NOISE["base"]] * 3 + [NOISE["quaternion"]] * 4)
    for name, values in zip(("x", "y", "z", "qw", "qx", "qy", "qz"), pose.T):
        if base_channel == "base_pose" or name.startswith("q"):
            columns[f"{base_channel}.{name}"] = values
    table = np.column_stack([time, *columns.values()])
    np.savetxt(output, table, "%.7g", ",", header=",".join(["time", *columns]), comments="")


if __name__ == "__main__":
    main(*sys.argv[1:])

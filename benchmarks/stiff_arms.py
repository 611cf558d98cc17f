"""Simulated arms under a cascade controller that the fit does not know: how often the intervals hold the truth.

Usage: python -m benchmarks.stiff_arms [COUNT [FIRST_SEED]]. Each arm runs in plain MuJoCo, and logs commands, 17-bit
encoders and noisy currents. Its model has no joint terms, masses that are 10% off, and centres that are 5 mm off.
"""

import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import Any

import mujoco
import numpy as np

from benchmarks.plain_mujoco import Floats, Log, multisine
from benchmarks.random_arms import TERMS, Arm, draw_arm
from sysid_pipeline import SysidError, identify

STEP, EVERY = 0.001, 4  # s, and steps between logged samples
ENCODER = 2 * np.pi / 2**17  # rad
CURRENT_NOISE = 0.03  # share of each current's RMS
_BANDWIDTH = 400.0  # rad/s, of the speed loop


def draw_stiff_arm(random: np.random.Generator) -> tuple[Arm, Arm, Floats]:
    """The user's model, the robot, and its motors' N m for each ampere."""
    truth = draw_arm(random)[1]
    count = len(truth.mass)
    model = replace(
        truth,
        mass=truth.mass * np.exp(random.normal(0, 0.1, count)),
        com=truth.com + random.normal(0, 0.005, (count, 3)),
        **dict.fromkeys(TERMS, np.zeros(count)),
    )
    return model, truth, random.uniform(3.0, 12.0) * np.exp(random.normal(0, 0.2, count))


def cascade_log(arm: Arm, random: np.random.Generator, seconds: float = 20.0) -> Log:
    """Commands, quantised positions and exact torque. A position loop with speed feedforward drives a PI speed loop."""
    count = len(arm.mass)
    time, path = multisine(seconds, np.zeros(count), int(random.integers(1 << 30)), 1 / STEP, 1.0, highest=0.8)
    speed = np.gradient(path, time, axis=0)
    model = mujoco.MjModel.from_xml_string(arm.xml(STEP))
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_ACTUATION
    model.dof_solimp[:, :2] = 0.9999  # friction that holds, as a gear's does
    data, integral, rows = mujoco.MjData(model), np.zeros(count), []
    inertia = np.zeros((count, count))
    mujoco.mj_forward(model, data)
    for step in range(len(time)):
        error = _BANDWIDTH / 6 * (path[step] - data.qpos) + speed[step] - data.qvel
        integral += STEP * _BANDWIDTH / 6 * error
        mujoco.mj_fullM(model, data, inertia)
        data.qfrc_applied = inertia @ (_BANDWIDTH * (error + integral))
        rows.append((data.qpos.copy(), data.qfrc_applied.copy()))
        mujoco.mj_step(model, data)
    position, effort = np.moveaxis(rows[::EVERY], 1, 0)
    read = np.round(position / ENCODER) * ENCODER
    return {"time": time[::EVERY], "position_command": path[::EVERY], "position": read, "effort": effort}


def with_currents(log: Log, constants: Floats, random: np.random.Generator) -> Log:
    """With its effort as noisy currents in A."""
    current = log["effort"] / constants
    return log | {
        "effort": current + random.normal(size=current.shape) * CURRENT_NOISE * np.sqrt(np.mean(current**2, 0))
    }


def true_term(arm: Arm, name: str) -> float:
    """One of the terms that a base parameter sums, such as `link2.zz`, worked out from MuJoCo's own model."""
    owner, term = name.split(".")
    if term == "armature":
        return float(arm.armature[arm.joints.index(owner)])
    body, axes = mujoco.MjModel.from_xml_string(arm.xml()).body(owner), np.zeros(9)
    mujoco.mju_quat2Mat(axes, body.iquat)
    mass, com, turn = body.mass[0], body.ipos, axes.reshape(3, 3)
    tensor = turn * body.inertia @ turn.T + mass * (com @ com * np.eye(3) - np.outer(com, com))
    if term.startswith("m"):
        return float(mass if term == "mass" else mass * com["xyz".index(term[1])])
    return float(tensor["xyz".index(term[0]), "xyz".index(term[1])])


def truths_held(summary: Any, truth: Arm, constants: Floats) -> dict[str, list[bool]]:
    """By family, whether each interval holds the robot's value."""
    found = {name: (summary["parameters"][name], getattr(truth, name)) for name in TERMS}
    found["current_scale"] = summary["current_scale"], 1 / constants
    pairs = {
        family: [(entry, values[truth.joints.index(joint)]) for joint, entry in entries.items()]
        for family, (entries, values) in found.items()
    }
    pairs["base parameters"] = [
        (entry, sum(factor * true_term(truth, name) for name, factor in entry["terms"].items()))
        for entry in summary["analysis"]["base_parameters"].values()
    ]
    return {family: [entry["low"] <= value <= entry["high"] for entry, value in rows] for family, rows in pairs.items()}


def attempt(seed: int) -> dict[str, list[bool]]:
    """`truths_held` for one arm on default settings; empty unless it is accepted, and fitted by torque."""
    random = np.random.default_rng(seed)
    model, truth, constants = draw_stiff_arm(random)
    log = with_currents(cascade_log(truth, random), constants, random)
    try:
        summary = identify(mujoco.MjSpec.from_string(model.xml()), log, mapping={"effort": {"unit": "A"}}).summary
    except SysidError as error:
        print(f"arm {seed}: {error}")
        return {}
    if not summary["accepted"] or not summary["torque_errors"]:
        print(f"arm {seed}: {summary['next']}")
        return {}
    return truths_held(summary, truth, constants)


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 50
    first = int(sys.argv[2]) if sys.argv[2:] else 0
    held = defaultdict(list)
    with ProcessPoolExecutor() as pool:
        arms = list(pool.map(attempt, range(first, first + count)))
    for arm in arms:
        for family, flags in arm.items():
            held[family] += flags
            held["all"] += flags
    print(f"{sum(map(bool, arms))} of {count} arms accepted")
    for family, flags in held.items():
        print(f"{family}: {np.mean(flags):.1%} of {len(flags)} intervals hold the truth")

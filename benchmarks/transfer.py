"""Whether a controller tuned on our draws beats one tuned on the source model with hand-set ranges. All simulated.

Each arm differs from its model, and has a hidden delay. The controller adds feedforward and feedback to the servos'
targets, and is tuned for its mean tracking error over the randomised robots. It is then tried on the true arm, on
another path. Tuning and trial are in plain MuJoCo.
Usage: python -m benchmarks.transfer [COUNT [FIRST_SEED]]
"""

import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import mujoco
import numpy as np

from benchmarks.harness import fit_in_process
from benchmarks.plain_mujoco import Floats, multisine, write_csv
from benchmarks.random_arms import STEP, TERMS, Arm, Conditions, draw_arm, simulate
from sysid_pipeline import Workspace

_PERIOD, _SECONDS, _MOST_JOINTS = 10, 3.0, 3  # steps between the controller's calls; of a path; so that it is quick
_ROBOTS, _POPULATION, _GENERATIONS = 8, 16, 30
_MOST_DELAY = 0.02  # s, of the truth and of the hand-set range alike
# Usual sizes of the weights on: the path's speed, its acceleration, its direction, the path, and the two errors.
_SIZES = np.array([0.05, 0.002, 0.01, 0.05, 0.5, 0.02])[:, None]
Robot = tuple[Arm, Floats]  # and each joint's delay, s


def hand_set(source: Arm, random: np.random.Generator) -> Robot:
    """Joint terms within 50%, masses and gains within 20%, and a delay."""
    count = len(source.mass)
    widths = dict.fromkeys(TERMS, 0.5) | {"mass": 0.2, "gain": 0.2}
    drawn = {
        name: getattr(source, name) * random.uniform(1 - width, 1 + width, count) for name, width in widths.items()
    }
    return replace(source, **drawn), np.full(count, random.uniform(0, _MOST_DELAY))


def from_sample(source: Arm, sample: dict[str, float]) -> Robot:
    """One row of the `ranges` export's `samples`. An effect that these arms cannot have is left out."""
    links = [f"link{number + 1}" for number in range(len(source.mass))]

    def values(family: str, names: list[str], usual: Floats) -> Floats:
        return np.array([sample.get(f"{family}.{name}", value) for name, value in zip(names, usual)])

    drawn = {
        name: values(name, source.joints, getattr(source, name)) for name in (*TERMS, "gain", "stiffness", "damping")
    }
    com = np.array([values("com", [f"{link}.{axis}" for axis in "xyz"], row) for link, row in zip(links, source.com)])
    arm = replace(source, **drawn, mass=values("mass", links, source.mass), com=com)
    return arm, values("delay", source.joints, 0 * source.mass)


def path_of(count: int, seed: int) -> Floats:
    """(T, 4, n) speed, acceleration, direction and position."""
    time, position = multisine(_SECONDS, np.zeros(count), seed, 1 / (_PERIOD * STEP), 0.6)
    speed = np.gradient(position, time, axis=0)
    return np.stack([speed, np.gradient(speed, time, axis=0), np.tanh(speed / 0.05), position], axis=1)


def tracking_errors(robot: Robot, weights: Floats, path: Floats) -> Floats:
    """(P,) rad RMS, for controllers (P, 6, n)."""
    model, late = mujoco.MjModel.from_xml_string(robot[0].xml()), np.round(robot[1] / STEP).astype(int)
    simulations, sent = [mujoco.MjData(model) for _ in weights], np.zeros((len(path) + 10, *weights[:, 0].shape))
    edges, squares = sorted({0, _PERIOD, *(late % _PERIOD).tolist()}), np.zeros(len(weights))
    for row, wanted in enumerate(path):
        errors = wanted[[3, 0]] - np.array([[data.qpos, data.qvel] for data in simulations])
        squares += np.minimum(errors[:, 0] ** 2, 1.0).mean(axis=1)
        corrections = (weights[:, :4] * wanted).sum(axis=1) + (weights[:, 4:] * errors).sum(axis=1)
        sent[row] = np.clip(wanted[3] + corrections, -3.0, 3.0)
        for first, last in pairwise(edges):
            arrived = sent[(row * _PERIOD + first - late) // _PERIOD, :, np.arange(len(late))].T
            for data, target in zip(simulations, arrived):
                data.ctrl = target
                mujoco.mj_step(model, data, last - first)
    return np.sqrt(squares / len(path))


def tuned(robots: list[Robot], path: Floats, seed: int) -> Floats:
    """(6, n) by the cross-entropy method."""
    random, mean = np.random.default_rng(seed), np.zeros((len(_SIZES), path.shape[2]))
    deviation = _SIZES + mean
    for _ in range(_GENERATIONS):
        tried = mean + deviation * random.standard_normal((_POPULATION, *mean.shape))
        costs = np.mean([tracking_errors(robot, tried, path) for robot in robots], axis=0)
        best = tried[np.argsort(costs)[: _POPULATION // 4]]
        mean, deviation = best.mean(axis=0), np.sqrt(0.7 * deviation**2 + 0.3 * ((best - mean) ** 2).mean(axis=0))
    return mean


def trial(seed: int) -> list[float]:
    """Errors on the true arm, rad, after tuning on hand-set ranges, on our draws, and on the truth itself."""
    random = np.random.default_rng(seed)
    source, arm = draw_arm(random)
    while len(arm.mass) > _MOST_JOINTS:
        source, arm = draw_arm(random)
    count, delay = len(arm.mass), STEP * round(random.uniform(0, _MOST_DELAY) / STEP)
    arm = replace(arm, mass=arm.mass * random.normal(1, 0.08, count), gain=random.normal(1, 0.1, count))
    log = simulate(arm, random, 12.0, Conditions(delay=delay))
    with tempfile.TemporaryDirectory() as scratch:
        folder, logged = Path(scratch), {name: log[name] for name in ("time", "position", "position_command")}
        (folder / "arm.xml").write_text(source.xml())
        fit_in_process(folder / "work", folder / "arm.xml", write_csv(folder / "log.csv", logged, arm.joints))
        Workspace(folder / "work").export("ranges", folder / "ranges.json")
        samples = json.loads((folder / "ranges.json").read_text())["samples"]
    truth = (arm, np.full(count, delay))
    sets = (
        [hand_set(source, random) for _ in range(_ROBOTS)],
        [from_sample(source, dict(zip(samples["names"], row))) for row in samples["values"][:_ROBOTS]],
        [truth],
    )
    controllers = np.array([tuned(robots, path_of(count, seed), seed) for robots in sets])
    errors = tracking_errors(truth, controllers, path_of(count, seed + 1000))
    print(f"seed {seed}: {np.round(1000 * errors, 2)} mrad", flush=True)
    return errors.tolist()


if __name__ == "__main__":
    count, first = (*map(int, sys.argv[1:]), *(10, 0)[len(sys.argv) - 1 :])
    with ProcessPoolExecutor(2) as pool:
        by_hand, ours, on_truth = np.transpose(list(pool.map(trial, range(first, first + count))))
    print(
        f"ours is better on {(ours < by_hand).sum()} of {count}. Median mrad: {1000 * np.median(by_hand):.1f} with "
        f"hand-set ranges, {1000 * np.median(ours):.1f} with our draws, {1000 * np.median(on_truth):.1f} on the truth"
    )

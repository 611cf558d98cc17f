"""Logs with faults of random kind, joint and size. Nothing here imports the product."""

import ast
import csv
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.plain_mujoco import Floats, Log, write_csv
from benchmarks.random_arms import TERMS, Conditions, draw_arm, simulate

_SECONDS = 16.0
_SIGNED = ("position", "velocity", "effort", "position_command", "velocity_command", "effort_command")


@dataclass
class Fault:
    """`joint` and `other` are columns. `random` draws its size."""

    kind: str
    joint: int
    other: int
    random: np.random.Generator

    def factor(self, least: float, most: float) -> float:
        """Between `least` and `most` times, or that much smaller."""
        return float(np.exp(self.random.uniform(np.log(least), np.log(most)) * self.random.choice([-1, 1])))

    def stretch(self, seconds: float) -> tuple[float, float]:
        start = self.random.uniform(0.15, 0.5) * seconds
        return start, start + self.random.uniform(0.12, 0.3) * seconds

    def scale(self, log: Log, factor: float, *channels: str) -> None:
        for name in (name for name in channels or _SIGNED if name in log):
            log[name][:, self.joint] *= factor


def _swap(fault: Fault, log: Log, *channels: str) -> None:
    for name in (name for name in channels or log if name != "time"):
        log[name][:, [fault.joint, fault.other]] = log[name][:, [fault.other, fault.joint]]


def _gear(fault: Fault, log: Log) -> None:
    ratio = fault.factor(1.5, 6)
    fault.scale(log, ratio, "position", "velocity", "position_command")
    fault.scale(log, 1 / ratio, "effort")


def _offset(fault: Fault, log: Log, channel: str, size: float) -> None:
    log[channel][:, fault.joint] += size * fault.random.choice([-1, 1])


def _shifted(fault: Fault, log: Log, seconds: float) -> None:
    rows = np.searchsorted(log["time"], log["time"] - seconds).clip(0, len(log["time"]) - 1)
    log["position_command"] = log["position_command"][rows]


def _failed_reads(fault: Fault, log: Log) -> None:
    rows = fault.random.choice(len(log["time"]) - 10, fault.random.integers(1, 15), replace=False) + 5
    columns = slice(None) if fault.random.random() < 0.5 else fault.joint
    log["position"][rows, columns] = fault.random.choice([-np.pi, 0.0, 6.28, 65.535])


def _frozen(fault: Fault, log: Log) -> None:
    first, last = np.searchsorted(log["time"], fault.stretch(log["time"][-1]))
    for name in (name for name in ("position", "velocity") if name in log):
        log[name][first:last, fault.joint] = log[name][first, fault.joint] * (name == "position")


def _stale(fault: Fault, log: Log) -> None:
    every = fault.random.integers(2, 6)
    for name in (name for name in ("position", "velocity", "effort") if name in log):
        log[name] = log[name][np.arange(len(log["time"])) // every * every]


def _slope(log: Log, channel: str) -> Floats:
    return np.gradient(log[channel], log["time"], axis=0)


def _pd_output(fault: Fault, log: Log) -> None:
    speed = log.get("velocity", _slope(log, "position"))
    log["effort_command"] = log["stiffness"] * (log["position_command"] - log["position"]) - log["damping"] * speed


def _unsent_effort(fault: Fault, log: Log) -> None:
    waves = np.sin(log["time"][:, None] * fault.random.uniform(2, 9, log["position"].shape[1]))
    log["effort_command"] = waves * log["stiffness"] * fault.random.uniform(0.02, 0.1)


# By kind: the codes that name it rightly, the channels that it needs, and what it does to a log.
IN_THE_LOG: dict[str, tuple[set[str], set[str], Callable[[Fault, Log], None]]] = {
    "reversed": ({"reversed_joint", "outside_limits"}, set(), lambda fault, log: fault.scale(log, -1)),
    "swapped": ({"swapped_joints"}, set(), _swap),
    "gear": ({"joint_scale"}, set(), _gear),
    "commands swapped": ({"swapped_joints"}, set(), lambda fault, log: _swap(fault, log, "position_command")),
    "command sign": ({"flipped_sign"}, set(), lambda fault, log: fault.scale(log, -1, "position_command")),
    "command scale": (
        {"command_scale", "degrees"},
        set(),
        lambda fault, log: fault.scale(log, fault.factor(1.4, 60), "position_command"),
    ),
    "position scale": (
        {"position_scale", "degrees"},
        set(),
        lambda fault, log: fault.scale(log, fault.factor(1.4, 60), "position"),
    ),
    "command offset": (
        {"command_offset"},
        set(),
        lambda fault, log: _offset(fault, log, "position_command", fault.random.uniform(0.2, 1.6)),
    ),
    "velocity scale": (
        {"velocity_mismatch"},
        {"velocity"},
        lambda fault, log: fault.scale(log, fault.factor(1.15, 10), "velocity"),
    ),
    "effort scale": (
        {"effort_mismatch"},
        {"effort"},
        lambda fault, log: fault.scale(log, fault.factor(1.4, 10), "effort"),
    ),
    "effort offset": (
        {"effort_mismatch"},
        {"effort"},
        lambda fault, log: _offset(
            fault, log, "effort", log["effort"][:, fault.joint].std() * fault.random.uniform(0.3, 2)
        ),
    ),
    "commands early": (
        {"commands_early"},
        set(),
        lambda fault, log: _shifted(fault, log, -fault.random.uniform(0.6, 1.5)),
    ),
    "commands late": (
        {"commands_late"},
        set(),
        lambda fault, log: _shifted(fault, log, fault.random.uniform(0.25, 1.5)),
    ),
    "channels exchanged": (
        {"exchanged_channels"},
        set(),
        lambda _, log: log.update(position=log["position_command"], position_command=log["position"]),
    ),
    "failed reads": ({"failed_reads"}, set(), _failed_reads),
    "frozen": ({"frozen_sensor", "not_following"}, set(), _frozen),
    "stale": ({"stale_samples"}, set(), _stale),
    "PD output as a command": ({"command_is_output"}, {"stiffness"}, _pd_output),
    "effort logged, not sent": ({"command_not_sent"}, {"stiffness"}, _unsent_effort),
    "velocity logged, not sent": (
        {"command_not_sent"},
        {"stiffness"},
        lambda _, log: log.update(velocity_command=_slope(log, "position_command")),
    ),
}


def _on_one_joint(fault: Fault, count: int, factor: Callable[[float], float]) -> Callable[[float], Floats]:
    return lambda time: np.where(np.arange(count) == fault.joint, factor(time), 1.0)


def _limp(fault: Fault, conditions: Conditions, friction: Floats) -> None:
    start, end = fault.stretch(_SECONDS)
    conditions.strength.append(_on_one_joint(fault, len(friction), lambda time: not start <= time < end))


def _switch(fault: Fault, conditions: Conditions, friction: Floats) -> None:
    moment, factor = fault.random.uniform(0.3, 0.7) * _SECONDS, fault.factor(1.5, 3)
    conditions.strength.append(lambda time: np.full(len(friction), factor if time > moment else 1.0))


def _drift(fault: Fault, conditions: Conditions, friction: Floats) -> None:
    loss = fault.random.uniform(0.1, 0.3)
    conditions.strength.append(lambda time: np.full(len(friction), 1 - loss * time / _SECONDS))


def _ripple(fault: Fault, conditions: Conditions, friction: Floats) -> None:
    size = friction * (np.arange(len(friction)) == fault.joint) * fault.random.uniform(0.5, 1.0)
    cycles = fault.random.integers(20, 60)
    conditions.torque.append(lambda position: size * np.sin(cycles * position))


# The same, for those that change how the robot moves.
IN_THE_ROBOT: dict[str, tuple[set[str], Callable[[Fault, Conditions, Floats], None]]] = {
    "limp": ({"not_following"}, _limp),
    "gains switch": ({"gains_switch"}, _switch),
    "drift": ({"drift"}, _drift),
    "ripple": ({"ripple"}, _ripple),
    "clipped goal": (
        {"clipped_goal"},
        lambda fault, conditions, _: setattr(conditions, "clip", fault.random.uniform(0.08, 0.15)),
    ),
    "velocity sent, not logged": (
        {"command_not_logged"},
        lambda _, conditions, __: setattr(conditions, "velocity_targets", True),
    ),
}


def right_codes(kind: str) -> set[str]:
    return (IN_THE_LOG.get(kind) or IN_THE_ROBOT[kind])[0]


@dataclass
class Case:
    """`truth` has each of `TERMS` by joint, where that is known."""

    name: str
    robot: Path
    log: Path
    faults: list[Fault]
    truth: dict[str, dict[str, float]] = field(default_factory=dict)


class RealLog(NamedTuple):
    robot: Path
    joints: list[str]
    log: Log


def real_logs(datasets: Path) -> dict[str, RealLog]:
    """One log of the Go2 and one of the SO-101, as plain arrays."""
    go2 = np.load(datasets / "go2/xing_traj_0.npz")
    shape, names = go2["dof_pos"].shape, [str(each) for each in go2["joint_names"]]
    quadruped = {"time": go2["time"], "position": go2["dof_pos"], "position_command": go2["des_dof_pos"]}
    quadruped |= {
        "velocity": go2["dof_vel"],
        "stiffness": np.ones(shape) * go2["kp"],
        "damping": np.ones(shape) * go2["kd"],
    }

    def table(name: str) -> tuple[Floats, Floats]:
        with (datasets / "so101/friction_gravity" / name).open() as file:
            rows = list(csv.DictReader(file))
        values = np.array([ast.literal_eval(row["positions"])[:5] for row in rows])
        return np.array([float(row["timestamp"]) for row in rows]) / 1e6, values

    (time, position), (sent, commands) = table("state_motor.csv"), table("control.csv")
    held = commands[(np.searchsorted(sent, time + 0.01) - 1).clip(0)]
    arm = {"time": time - time[0], "position": position, "position_command": held}
    joints = ["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll"]
    return {
        "go2": RealLog(datasets / "go2/go2.xml", names, quadruped),
        "so101": RealLog(datasets / "so101/so101_new_calib.xml", joints, arm),
    }


def _draw_faults(random: np.random.Generator, count: int, kinds: list[str], joints: int) -> list[Fault]:
    chosen = random.choice(kinds, count, replace=False)
    return [Fault(str(kind), *map(int, random.choice(joints, 2, replace=False)), random) for kind in chosen]


def make_case(seed: int, faults: int, folder: Path, real: tuple[str, RealLog] | None = None) -> Case:
    """A log with this many faults: of a random arm, or else a real one."""
    random, truth = np.random.default_rng(seed), {}
    if real:
        name, (robot, joints, log) = real
        log = {channel: np.array(values, dtype=float) for channel, values in log.items()}
        kinds = [kind for kind, (_, needs, _) in IN_THE_LOG.items() if needs <= set(log)]
        drawn, logs_gains = _draw_faults(random, faults, kinds, len(joints)), True
    else:
        model, arm = draw_arm(random)
        name, joints, robot = f"{len(arm.mass)} joints", arm.joints, folder / "arm.xml"
        robot.write_text(model.xml())
        drawn, conditions = _draw_faults(random, faults, [*IN_THE_LOG, *IN_THE_ROBOT], len(joints)), Conditions()
        for fault in (each for each in drawn if each.kind in IN_THE_ROBOT):
            IN_THE_ROBOT[fault.kind][1](fault, conditions, arm.friction)
        log = simulate(arm, random, _SECONDS, conditions)
        needed = {channel for each in drawn if each.kind in IN_THE_LOG for channel in IN_THE_LOG[each.kind][1]}
        for channel in ("velocity", "effort"):
            if channel not in needed and random.random() < 0.5:
                del log[channel]
        log |= {gain: np.ones_like(log["position"]) * getattr(arm, gain) for gain in ("stiffness", "damping")}
        truth = {term: dict(zip(joints, getattr(arm, term).tolist())) for term in TERMS}
        logs_gains = random.random() < 0.3
    # A channel that a recorder works out comes from the true signals, and is spoilt with them.
    for fault in sorted(drawn, key=lambda each: "stiffness" not in IN_THE_LOG.get(each.kind, ((), ()))[1]):
        if fault.kind in IN_THE_LOG:
            IN_THE_LOG[fault.kind][2](fault, log)
    kept = {channel: values for channel, values in log.items() if logs_gains or channel not in ("stiffness", "damping")}
    return Case(name, robot, write_csv(folder / "log.csv", kept, joints), drawn, truth)

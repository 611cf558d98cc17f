"""Simulated arms that have one effect or family, fitted with the search forbidden to add it.

A fit is honest if its intervals hold the joints' true terms, it invents no effect, and it replays a wider motion no
worse than its source and within three times the larger error that it claimed. A refusal is as good.
Usage: python -m benchmarks.left_out_kinds [ARMS_FOR_EACH_KIND [FIRST_SEED [KIND...]]]
"""

import contextlib
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harness import dataset_from, robot_from, without_dvc
from benchmarks.plain_mujoco import Floats, Log, multisine, write_csv
from benchmarks.random_arms import TERMS, Arm, draw_arm
from sysid_pipeline import SysidError, Workspace
from sysid_pipeline.actuator.registry import EFFECT_OF
from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.known_truth.synthesis import simulate
from sysid_pipeline.model.dynamics import Dynamics

KINDS = (
    *("delay", "stiffness", "gain", "damping", "com", "mass", "inertia", "payload", "mount", "encoder_bias", "limits"),
    *("effort_limit", "integral", "sticking"),
    *(name for name in EFFECT_OF if name != "motor"),  # which a log's gain register opens, and no search
)
_EFFECTS = {*EFFECT_OF, "effort_limit", "integral", "limits", "mount", "encoder_bias", "payload"}
_SECONDS, _NOISE, _MOST_JOINTS = 15.0, 1e-4, 4
_WIDER = 1.6  # times the reach of the motion that is fitted


def _replayed(arm: Arm, truth: Dynamics, time: Floats, commands: Floats) -> Floats:
    """Position, velocity and effort (3, S, J), in the known-truth simulator."""
    planned = {"time": time, "position": commands, "position_command": commands, "effort": 0 * commands}
    return simulate(dataset_from(robot_from(arm.xml()), planned).training[0], truth, interpolate=False)


def with_kind(kind: str, arm: Arm, time: Floats, commands: Floats, random: np.random.Generator) -> Dynamics:
    """The arm's true values, with that kind at a size that these commands show."""
    plain = robot_from(arm.xml()).dynamics
    position, speed, effort = np.abs(_replayed(arm, plain, time, commands)).max(axis=1)
    count, link = len(arm.mass), np.arange(len(plain.mass)) == len(plain.mass) - 1

    def between(low: float, high: float) -> Floats:
        return random.uniform(low, high, count)

    if kind in ("mass", "com", "inertia", "payload"):
        factor = np.where(link, random.uniform(1.5, 2.5), 1.0)
        heavier = replace(plain, mass=plain.mass * factor, inertia=plain.inertia * factor[:, None, None])
        shifted = plain.com + link[:, None] * random.normal(0, 0.15 * arm.lengths[-1], 3)
        return {
            "mass": heavier,
            "com": replace(plain, com=shifted),
            "inertia": replace(plain, inertia=plain.inertia * factor[:, None, None] ** 2),
            "payload": replace(heavier, com=shifted),
        }[kind]
    if kind == "mount":
        return replace(plain, scene={"mount": random.normal(0, 0.25, (1, 2))})
    values = {
        "delay": {"delay": np.full(count, random.uniform(0.01, 0.04))},
        "stiffness": {"stiffness": arm.stiffness * between(0.4, 0.7)},
        "gain": {"gain": between(0.6, 0.85)},
        "damping": {"damping": arm.damping * between(1.5, 2.5)},
        "encoder_bias": {"encoder_bias": between(-0.25, 0.25)},
        "limits": {"lower": -position * between(0.7, 0.9), "upper": position * between(0.7, 0.9)},
        "effort_limit": {"effort_limit": effort * between(0.6, 0.85)},
        "integral": {"integral": arm.stiffness * between(0.5, 3.0)},
        "sticking": {"sticking": np.ones(count)},
        "target_lag": {"target_lag": between(0.02, 0.08)},
        "target_acceleration": {"target_acceleration": speed * between(3.0, 6.0)},
        "target_speed": {"target_speed": speed * between(0.5, 0.8)},
        "torque_speed": {"stall_effort": effort * between(1.2, 1.8), "no_load_speed": speed * between(1.0, 1.4)},
        "angle_friction": {"angle_slope": between(-1.0, 1.0), "angle_reach": position},
        "stiction": {"stiction_excess": arm.friction * between(0.5, 1.5), "stiction_speed": between(0.1, 0.3)},
        "load_friction": dict.fromkeys(("load_motor", "load_external"), between(0.1, 0.3)),
        "spring": {"spring_rate": arm.stiffness * between(0.03, 0.1), "spring_angle": between(-0.6, 0.6)},
        "backlash": {"backlash": between(0.003, 0.015), "encoder_side": np.full(count, 2.0)},
        "elasticity": {"gear_stiffness": arm.stiffness * between(2.0, 5.0), "gear_damping": arm.damping * 0.3},
        "cascade": {"cascade_rate": between(1.0, 4.0)},
        "dead_band": {"dead_band": between(0.005, 0.02)},
        "friction_feedforward": {"friction_feedforward": arm.friction * between(0.5, 1.0)},
    }
    return plain.with_values(**values[kind])


def _faults(summary: Summary, arm: Arm, kind: str, source: float, wider: float) -> list[str]:
    """How an accepted fit is not honest."""
    claimed = max(summary["held_out"]["after"]["position_rmse"], summary["unlike_motion"]["position_rmse"])
    missed = [
        f"{term} of {joint} ({true:.3g}, {entry['low']:.3g} to {entry['high']:.3g})"
        for term in TERMS
        for joint, true in zip(arm.joints, getattr(arm, term))
        if (entry := summary["parameters"].get(term, {}).get(joint)) and not entry["low"] <= true <= entry["high"]
    ]
    faults = [f"interval: misses {', '.join(missed)}"] if missed else []
    faults += [f"invents: {family}" for family in summary["parameters"] if family in _EFFECTS - {kind}]
    faults += [f"replay: {wider / source:.2g} times the source's error"] * (wider > source)
    return faults + [f"replay: {wider / claimed:.2g} times the claimed error"] * (wider > 3 * claimed)


def trial(kind: str, seed: int) -> tuple[bool, list[str], bool]:
    """Whether the fit was accepted; if it was, its faults, and whether its trust says that the values may be biased."""
    random = np.random.default_rng([seed, KINDS.index(kind)])
    model, arm = draw_arm(random)
    while len(arm.mass) > _MOST_JOINTS:
        model, arm = draw_arm(random)
    motions = [
        multisine(_SECONDS, np.zeros(len(arm.mass)), int(random.integers(1 << 30)), reach=reach)
        for reach in (0.6, 0.6 * _WIDER)
    ]
    truth = with_kind(kind, arm, *motions[0], random)
    logs: list[Log] = []
    for time, commands in motions:
        position = _replayed(arm, truth, time, commands)[0] + random.normal(0, _NOISE, commands.shape)
        logs.append({"time": time, "position": position, "position_command": commands})
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "arm.xml").write_text(model.xml())
        fitted, wider = (write_csv(folder / f"log{number}.csv", log, arm.joints) for number, log in enumerate(logs))
        ban = f"phases.joints.solver.search_without=[{kind}]"
        with without_dvc(), contextlib.suppress(SysidError):
            Workspace.create(folder / "work", robot=folder / "arm.xml", train=fitted, test=wider, overrides=[ban]).run()
        summary = Workspace(folder / "work").summary()
    if not summary["accepted"]:
        return False, [], False
    source, error = (summary["test"][when]["position_rmse"] or np.inf for when in ("before", "after"))
    faults = _faults(summary, arm, kind, source, error)
    if faults:
        added = [family for family in summary["parameters"] if family not in TERMS]
        print(f"{kind}, seed {seed}, adds {added}: {'; '.join(faults)}", flush=True)
    return True, faults, any("may be biased" in reason for reason in summary["trust"]["reasons"])


if __name__ == "__main__":
    count, first = (*map(int, sys.argv[1:3]), *(4, 0)[len(sys.argv) - 1 :])
    cases = [(kind, seed) for kind in sys.argv[3:] or KINDS for seed in range(first, first + count)]
    with ProcessPoolExecutor(2) as pool:
        outcomes = list(pool.map(trial, *zip(*cases)))
    refused = sum(not accepted for accepted, _, _ in outcomes)
    honest = sum(accepted and not faults for accepted, faults, _ in outcomes)
    causes = Counter(cause for _, faults, _ in outcomes for cause in {fault.partition(":")[0] for fault in faults})
    print(f"{len(cases)} fits: {refused} refused and {honest} honest, which is {(refused + honest) / len(cases):.0%}")
    print(f"The others fail by: {dict(causes)}")
    print(f"Of those, {sum(warned for _, faults, warned in outcomes if faults)} say that their values may be biased")

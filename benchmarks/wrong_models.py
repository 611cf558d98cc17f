"""How often intervals and exported ranges hold the truth, for simulated arms that are not quite their model.

- `wrong`: other masses, centres and motor gains, a sampled controller, a delay, a clock that is off, and a tenth of
  the model's step. The log has positions and commands alone.
- `weak`: the same, and all the motors are 15% weak together.
- `exact`: only the joints' terms differ, and effort is logged too. This shows how far the intervals narrow.
Usage: python -m benchmarks.wrong_models [COUNT [FIRST_SEED [CASE...]]]
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.harness import fit_in_process
from benchmarks.plain_mujoco import Log, write_csv
from benchmarks.random_arms import STEP, TERMS, Arm, Conditions, draw_arm, simulate
from sysid_pipeline import Workspace
from sysid_pipeline.support.storage import read_json

CASES = ("wrong", "weak", "exact")
_SECONDS = 12.0


class Outcome(NamedTuple):
    """Of one value."""

    term: str
    held: bool
    in_range: bool
    wrongly_sure: bool
    half_width: float  # over the true value
    error: float


def _robot_and_log(case: str, arm: Arm, random: np.random.Generator) -> tuple[Arm, Log]:
    if case == "exact":
        log = simulate(arm, random, _SECONDS, Conditions())
        return arm, {name: values for name, values in log.items() if name != "velocity"}
    count = len(arm.mass)
    arm = replace(
        arm,
        mass=arm.mass * (1 + random.normal(0, 0.08, count)),
        com=arm.com + random.normal(0, 0.004, (count, 3)),
        gain=(1 + random.normal(0, 0.1, count)) * (0.85 if case == "weak" else 1.0),
    )
    conditions = Conditions(STEP / 10, float(random.choice([0.001, 0.002, 0.005])), random.uniform(0, 0.008))
    log = simulate(arm, random, _SECONDS, conditions)
    time = log["time"] * (1 + random.normal(0, 0.015))
    return arm, {"time": time, "position": log["position"], "position_command": log["position_command"]}


def trial(seed: int, case: str = "wrong") -> list[Outcome]:
    """Empty if the fit is not accepted."""
    random = np.random.default_rng(seed)
    model, arm = draw_arm(random)
    arm, log = _robot_and_log(case, arm, random)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "arm.xml").write_text(model.xml())
        summary = fit_in_process(folder / "work", folder / "arm.xml", write_csv(folder / "log.csv", log, arm.joints))
        if not summary["accepted"]:
            print(f"seed {seed} was not accepted: {summary['next']}")
            return []
        Workspace(folder / "work").export("ranges", folder / "ranges.json")
        ranges = read_json(folder / "ranges.json")["parameters"]
    outcomes = [
        Outcome(
            term,
            held := entry["low"] <= true <= entry["high"],
            ranges[term][joint]["low"] <= true <= ranges[term][joint]["high"],
            entry["verdict"] == "identifiable" and not held and abs(entry["value"] / true - 1) > 0.1,
            (entry["high"] - entry["low"]) / 2 / true,
            abs(entry["value"] / true - 1),
        )
        for term in TERMS
        for joint, true in zip(arm.joints, getattr(arm, term))
        if (entry := summary["parameters"].get(term, {}).get(joint))
    ]
    if wrong := [each.term for each in outcomes if each[3]]:
        print(f"seed {seed} is wrongly sure of {wrong}, having fitted {list(summary['parameters'])}", flush=True)
    return outcomes


def report(outcomes: list[Outcome]) -> str:
    """One line."""
    held, in_range, wrongly_sure = np.mean([each[1:4] for each in outcomes], axis=0)
    half_width, error = np.median([each[4:] for each in outcomes], axis=0)
    return (
        f"{len(outcomes)} values: {held:.1%} in their interval, {in_range:.1%} in their range, {wrongly_sure:.1%} "
        f"identifiable but outside and over 10% off; "
        f"median half-width {100 * half_width:.3g}% and error {100 * error:.3g}%"
    )


if __name__ == "__main__":
    count, first = (*map(int, sys.argv[1:3]), *(100, 0)[len(sys.argv) - 1 :])
    for case in sys.argv[3:] or CASES:
        with ProcessPoolExecutor(2) as pool:
            trials = list(pool.map(partial(trial, case=case), range(first, first + count)))
        outcomes = [outcome for found in trials for outcome in found]
        print(f"{case}: {sum(map(bool, trials))} of {count} accepted\n  all: {report(outcomes)}")
        for term in TERMS:
            print(f"  {term}: {report([outcome for outcome in outcomes if outcome.term == term])}", flush=True)

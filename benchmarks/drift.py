"""How often `sysid drift` names a change in a simulated arm, and how often it finds one where there is none.

Each arm differs from its model as in `wrong_models`. The new log is another motion, of positions and commands alone.
Usage: python -m benchmarks.drift [COUNT [FIRST_SEED]]
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harness import fit_in_process
from benchmarks.plain_mujoco import write_csv
from benchmarks.random_arms import STEP, Arm, Conditions, draw_arm, simulate
from sysid_pipeline import Workspace

KINDS = ("friction", "gain", "payload")
_SECONDS, _LOAD = 12.0, 0.2


def changed(arm: Arm, kind: str, joint: int) -> tuple[Arm, str]:
    """With 25% more friction, 20% less gain, or a load at its end; and the key that should be named."""
    one = np.arange(len(arm.mass)) == joint
    if kind == "payload":
        return replace(arm, load=_LOAD), f"link{len(one)}.mass"
    factor = np.where(one, 1.25 if kind == "friction" else 0.8, 1)
    return replace(arm, **{kind: factor * getattr(arm, kind)}), arm.joints[joint]


def trial(seed: int) -> tuple[bool, bool]:
    """Whether the change is named first, and whether an unchanged pair raises an alarm."""
    random = np.random.default_rng(seed)
    model, arm = draw_arm(random)
    count, kind = len(arm.mass), KINDS[seed % len(KINDS)]
    arm = replace(arm, mass=arm.mass * random.normal(1, 0.08, count), gain=random.normal(1, 0.1, count))
    conditions = Conditions(STEP / 4, float(random.choice([0.001, 0.002])), random.uniform(0, 0.008))
    other, key = changed(arm, kind, int(random.integers(count)))
    with tempfile.TemporaryDirectory() as scratch:
        folder, logs = Path(scratch), []
        for number, each in enumerate((arm, arm, other)):
            log = simulate(each, random, _SECONDS, conditions)
            logged = {name: log[name] for name in ("time", "position", "position_command")}
            logs.append(write_csv(folder / f"log{number}.csv", logged, arm.joints))
        (folder / "arm.xml").write_text(model.xml())
        fit_in_process(folder / "work", folder / "arm.xml", logs[0])
        alarms, found = (
            [(each["family"], each["key"]) for each in Workspace(folder / "work").drift(log)["changes"]]
            for log in logs[1:]
        )
    if alarms or found != [(kind, key)]:
        print(f"seed {seed}: {kind}.{key} gave {found}; unchanged gave {alarms}", flush=True)
    return found[:1] == [(kind, key)], bool(alarms)


if __name__ == "__main__":
    count, first = (*map(int, sys.argv[1:]), *(50, 0)[len(sys.argv) - 1 :])
    with ProcessPoolExecutor(2) as pool:
        named, alarms = np.sum(list(pool.map(trial, range(first, first + count))), axis=0)
    print(f"of {count} changes, {named} are named first; of {count} unchanged pairs, {alarms} raise an alarm")

"""Every command, public call and step of the page, on a small simulated arm and on ten times as much.

Usage: python -m benchmarks.interfaces [SIZE...]. It prints a Markdown table, from a plain install of the wheel.
"""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import mujoco
import numpy as np

from benchmarks import plain_mujoco as plain
from benchmarks.browser import CHROMIUM, IS_SETTLED, chromium, serving
from benchmarks.installs import installed
from benchmarks.simulated_arms import random_arm

_SEED = 4200
_NOISE = {"position": 2e-4, "velocity": 8e-3, "effort": 0.03}
_TRUTH = {"friction": 0.21, "viscous": 0.12, "armature": 0.024}
_POLICY = """import numpy as np


class Policy:
    period, joints, start = 0.02, {joints!r}, [0.0] * {count}

    def __call__(self, state):
        return np.full({count}, 0.1 * np.sin(3 * state.time))
"""
_OTHER_EXPORTS = ("urdf", "usd", "isaaclab", "mjlab", "controller", "torque", "runspec")
_STEPS = ("robot", "data", "parameters", "check", "solve", "results")


class Size(NamedTuple):
    """An input, and the one that it is ten times as large as."""

    against: str
    legs: int = 1
    chain: int = 0  # joints, in place of the legs
    seconds: float = 24.0
    logs: int = 1

    def xml(self, **terms: float) -> str:
        return plain.chain_xml(self.chain, **terms) if self.chain else plain.legs_xml(self.legs, **terms)


SIZES = {
    "small": Size("small"),
    "limbs": Size("small", legs=10),
    "chain": Size("small", chain=30),
    "samples": Size("small", seconds=240.0),
    "logs": Size("samples", seconds=240.0, logs=10),
}


def write_inputs(size: Size) -> list[Path]:
    """Into the current folder. Returns the training logs; `later.csv` is one more like them."""
    Path("robot.xml").write_text(size.xml())
    model = mujoco.MjModel.from_xml_string(size.xml())
    joints = [model.joint(index).name for index in range(model.njnt)]
    Path("policy.py").write_text(_POLICY.format(joints=joints, count=len(joints)))
    logs, reach = [Path(f"log{number}.csv") for number in range(size.logs)], 0.5 / np.sqrt(size.chain or 1)
    for seed, log in enumerate([*logs, Path("later.csv")], _SEED):
        seconds = size.seconds / (size.logs if log in logs else 1)
        commands = plain.multisine(seconds, np.zeros(len(joints)), seed, reach=reach)
        plain.write_csv(log, plain.noisy(plain.record(size.xml(**_TRUTH), *commands), seed, levels=_NOISE), joints)
    return logs


def time_commands(python: Path, size: Size) -> dict[str, float]:
    """Seconds by command. They leave a workspace, `work`, in the current folder."""
    logs, seconds = write_inputs(size), dict[str, float]()
    files, inside = ("--robot", "robot.xml", "--train", *logs), ("-C", "work")

    def timed(label: str, *words: object, statuses: tuple[int, ...] = (0,)) -> None:
        start = time.perf_counter()
        done = subprocess.run([python, "-P", "-m", "sysid_pipeline", *map(str, words)], capture_output=True, text=True)
        if done.returncode not in statuses:
            raise RuntimeError(f"{label}: {done.stderr or done.stdout}")
        seconds[label] = max(seconds.get(label, 0.0), time.perf_counter() - start)

    timed("compiling", "fit", "unused", *files)  # once for an installation, and a little for each robot
    del seconds["compiling"]
    timed("init", "init", "first", *files)
    timed("run --until check", "run", "-C", "first", "--until", "check")
    timed("fit", "fit", "work", *files)
    timed("run, with nothing to do", "run", *inside)
    timed("inspect ROBOT", "inspect", "robot.xml")
    timed("inspect LOG", "inspect", "later.csv", "--robot", "robot.xml")
    timed("convert", "convert", "later.csv", "converted.csv")
    timed("evaluate", "evaluate", *inside, "later.csv")
    timed("export --to mjcf", "export", *inside, "--to", "mjcf", "--output", "out.xml")
    timed("export --to ranges", "export", *inside, "--to", "ranges", "--output", "ranges.json")
    for target, suffix in zip(_OTHER_EXPORTS, ("urdf", "usda", "py", "py", "py", "py", "json")):
        timed("export, the slowest other", "export", *inside, "--to", target, "--output", f"{target}_out.{suffix}")
    timed("import-runspec", "import-runspec", "runspec_out.json", "imported")
    timed("audit", "audit", Path("work") / json.loads(Path("work/runs/summary.json").read_text())["asset"], *inside)
    timed("drift", "drift", *inside, "later.csv", statuses=(0, 3))
    timed("rehearse", "rehearse", *inside, "--policy", "policy.py")
    timed("parity", "parity", *inside, "--engines", "featherstone")
    timed("simsim", "simsim", *inside, statuses=(0, 3))
    timed("excite", "excite", *inside)
    if size.seconds == SIZES["small"].seconds:  # these two read no log
        timed("excite --robot", "excite", "--robot", "robot.xml", "--output", "motion")
        timed("record --driver sim", "record", "motion", "--driver", "sim", "--output", "recorded.csv", "--yes")
    timed("sweep, of two", "sweep", *inside, "simulation.friction=auto,creeping")
    timed("run, with one setting changed", "run", *inside, "robot.uncertainty.mass=0.2")
    timed("history", "history", *inside)
    timed("compare", "compare", *inside, 1, 2)
    timed("restore", "restore", *inside, 1)
    timed("add", "add", "-C", "first", "--test", "later.csv")
    timed("fix", "fix", *inside, statuses=(0, 2))
    if size.legs == 1 and not size.chain and size.logs == 1:
        arm = random_arm(_SEED, Path("arm.xml"))
        poses = arm.write_tracked(Path("poses.csv"), arm.any_poses(round(2.5 * size.seconds)), oriented=True)
        timed("calibrate", "calibrate", "geometry", "--robot", "arm.xml", "--link", arm.link, "--train", poses)
    return {
        f"`sysid {label.replace(',', '`,', 1)}{'`' * (',' not in label)}": value for label, value in seconds.items()
    }


def time_calls(python: Path) -> dict[str, float]:
    """Likewise for the calls that no command wraps."""
    script = Path(__file__).with_name("calls.py")
    printed = subprocess.run([python, "-P", script, "."], check=True, stdout=subprocess.PIPE, text=True).stdout
    return {
        f"`{name.replace(',', '`,')}{'`' * (',' not in name)}": value for name, value in json.loads(printed).items()
    }


def time_page(python: Path) -> dict[str, float]:
    """Until each step, opened in turn on a new server, waits for nothing more."""
    seconds = {}
    with chromium() as browser:
        page, start = browser.new_page(), time.perf_counter()
        with serving(Path("work").resolve(), python=python) as served:
            for step in _STEPS:
                page.goto(f"{served.address}#{step}")
                page.wait_for_selector(f'nav a[href="#{step}"][aria-current]', timeout=300_000)
                while not page.evaluate(IS_SETTLED):
                    page.wait_for_timeout(50)
                seconds[f"The page's {step.capitalize()} step"] = time.perf_counter() - start
                start = time.perf_counter()
    return seconds


def table(times: dict[str, dict[str, float]]) -> str:
    """Seconds for the small input, and for each other how many times as long it takes as the one that it is against."""
    others = [name for name in times if name != "small" and SIZES[name].against in times]
    lines = [f"| | Small | {' | '.join(name.capitalize() for name in others)} |", "|---" * (2 + len(others)) + "|"]
    for row, seconds in times["small"].items():
        factors = [
            f"{times[name][row] / times[SIZES[name].against][row]:.1f}" if row in times[name] else "" for name in others
        ]
        lines.append(f"| {row} | {seconds:.{1 if seconds >= 0.95 else 2}f} s | {' | '.join(factors)} |")
    return "\n".join(lines)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        interpreter, found = installed(Path(scratch) / "install"), {}
        for name in ["small", *(sys.argv[1:] or list(SIZES)[1:])]:
            folder = Path(scratch) / name
            folder.mkdir()
            with contextlib.chdir(folder):
                found[name] = time_commands(interpreter, SIZES[name])
                found[name] |= time_calls(interpreter) | (time_page(interpreter) if CHROMIUM else {})
            print(name, json.dumps(found[name]), file=sys.stderr, flush=True)
    print(table(found))

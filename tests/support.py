"""Helpers that drive the product as a user does."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import plain_mujoco as plain

REPOSITORY = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
LEG_JOINTS = ["shoulder", "elbow", "wrist"]
LEG_NOISE = {"position": 1e-4, "velocity": 5e-3, "effort": 0.01}


def environment(**extra):
    return os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | extra


def run(*command, cwd=None, **extra):
    return subprocess.run(list(map(str, command)), cwd=cwd, env=environment(**extra), capture_output=True, text=True)


def sysid(*arguments, **options):
    return run(BIN / "sysid", *arguments, **options)


def succeed(*arguments, **options):
    done = sysid(*arguments, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def as_json(*arguments):
    return json.loads(succeed(*arguments, "--json").stdout)


def refused(*arguments, **options):
    """The message of a command that must exit 2."""
    done = sysid(*arguments, **options)
    assert done.returncode == 2 and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done.stderr[done.stderr.index("error:") :]


def stages_run(done):
    return re.findall(r"^(\w+)(?: \S+)?: running$", done.stderr, re.MULTILINE)


def summary_of(root):
    return json.loads((root / "runs" / "summary.json").read_text())


def codes(findings, *severities):
    entries = [each if isinstance(each, dict) else each.to_json() for each in findings]
    return {each["code"] for each in entries if not severities or each["severity"] in severities}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def run_example(script, *arguments):
    done = run("bash", REPOSITORY / "examples" / script, *arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def copy_demo(root):
    for name in ("conf", "stages", "data/panda"):
        shutil.copytree(REPOSITORY / name, root / name)
    for name in ("dvc.yaml", "params.yaml", ".dvcignore", ".gitignore"):
        shutil.copy(REPOSITORY / name, root)
    return root


def leg_log(seconds=8, seed=0, delay=0.0, noise=LEG_NOISE, **truth):
    clean = plain.record(plain.legs_xml(1, **truth), *plain.multisine(seconds, np.zeros(3), seed), delay=delay)
    return plain.noisy(clean, seed, levels=noise)


class LegFiles(NamedTuple):
    robot: Path
    log: Path


def write_leg(folder):
    (folder / "leg.xml").write_text(plain.legs_xml(1))
    return LegFiles(
        folder / "leg.xml", plain.write_csv(folder / "log.csv", leg_log(friction=0.25, viscous=0.15), LEG_JOINTS)
    )

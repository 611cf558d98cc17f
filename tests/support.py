"""Helpers that drive the product as a user does."""

import contextlib
import io
import json
import logging
import os
import re
import runpy
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import mujoco
import numpy as np

from benchmarks import plain_mujoco as plain
from benchmarks.harness import without_dvc
from sysid_pipeline.cli.main import main
from sysid_pipeline.estimation.settings import Uncertainty
from sysid_pipeline.report.bundle import content_of

REPOSITORY = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
LEG_JOINTS = ["shoulder", "elbow", "wrist"]
# For a simulated robot that is its model in all that is not fitted.
ALL_KNOWN = f"robot.uncertainty={{{','.join(f'{name}:0' for name in Uncertainty.model_fields)}}}"
LEG_NOISE = {"position": 1e-4, "velocity": 5e-3, "effort": 0.01}


def environment(**extra):
    return os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | extra


def run(*command, cwd=None, **extra):
    return subprocess.run(list(map(str, command)), cwd=cwd, env=environment(**extra), capture_output=True, text=True)


def in_detail(arguments):
    """So that a test can see which stages ran."""
    return (*arguments, "--verbose") if arguments[0] in ("run", "fit") else arguments


def sysid_process(*arguments, **options):
    """The real command, through DVC."""
    return run(BIN / "sysid", *in_detail(arguments), **options)


def sysid(*arguments, cwd=".", dvc=False, verbose=True, **variables):
    """The command, in this process. Its stages run here too, unless `dvc` is set."""
    out, err = io.StringIO(), io.StringIO()
    import_module("sysid_pipeline.operations.simsim")  # before the name that it imports is patched
    with (
        contextlib.nullcontext() if dvc else without_dvc(),
        contextlib.chdir(cwd),
        mock.patch.dict(os.environ, variables),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            status = main(list(map(str, in_detail(arguments) if verbose and arguments else arguments)))
        except SystemExit as ended:
            status = ended.code
        finally:
            logging.getLogger("sysid_pipeline").handlers.clear()
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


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


def report_of(root):
    """The data that runs/report.html draws."""
    return json.loads(content_of((root / "runs/report.html").read_text()))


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

    @property
    def fit_options(self):
        return "--robot", self.robot, "--train", self.log, "--identify", "friction,viscous", "--copy"


def write_leg(folder):
    (folder / "leg.xml").write_text(plain.legs_xml(1))
    return LegFiles(
        folder / "leg.xml", plain.write_csv(folder / "log.csv", leg_log(friction=0.25, viscous=0.15), LEG_JOINTS)
    )


def replay_in_plain_mujoco(module, model_file, time, commands, start):
    model = mujoco.MjModel.from_xml_path(str(model_file))
    data, actuators, rows = mujoco.MjData(model), runpy.run_path(str(module))["Controller"](model), []
    data.qpos[actuators.places] = start
    actuators.reset(data, commands[1][0])
    actuators.signals["cascade_sum"] = 0.0  # as the known-truth simulator starts
    steps = np.arange(time[0], time[-1] + model.opt.timestep, model.opt.timestep)
    for row in np.maximum(np.searchsorted(commands[0], steps + model.opt.timestep / 2) - 1, 0):
        rows.append(actuators.read(data))
        actuators.apply(data, commands[1][row])
        mujoco.mj_step(model, data)
    return np.column_stack([np.interp(time, steps, column) for column in np.transpose(rows)])

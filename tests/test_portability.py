"""What macOS and Windows lack, taken away on Linux."""

import errno
import os
import re
import shutil
import stat
import subprocess
import sys
import threading
import tomllib
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import numpy as np
import psutil
import pytest
from packaging.requirements import Requirement

from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, robot_from
from sysid_pipeline import Workspace
from sysid_pipeline.actuator.registry import EFFECT_OF, VALUES
from sysid_pipeline.engines import mujoco_engine
from sysid_pipeline.engines.compiled import machine_code
from sysid_pipeline.estimation.settings import SimulationSettings
from sysid_pipeline.support.errors import Cancelled
from sysid_pipeline.support.events import StageStarted
from tests.support import (
    BIN,
    LEG_JOINTS,
    REPOSITORY,
    codes,
    environment,
    leg_log,
    run,
    succeed,
    summary_of,
    sysid_process,
)
from tests.test_engines import CONTROLLERS, rollout

WITHOUT = """
import os, sys

def refuse(*_, **__):
    raise OSError(1314, "A required privilege is not held by the client")

del os.fork, os.killpg
os.symlink = refuse
sys.modules["llvmlite"] = None
"""
TENDON = '<tendon><fixed name="t"><joint joint="elbow" coef="1"/><joint joint="wrist" coef=".5"/></fixed></tendon>'


def assert_same_in_numpy(dataset, monkeypatch, **values):
    candidates = dataset.robot.dynamics.with_values(**values).batch(2)
    candidates.delay[1], candidates.gain[1] = 0.0071, 0.8
    compiled = rollout("mujoco", dataset.training[0], candidates)
    monkeypatch.setattr(mujoco_engine, "why_uncompiled", lambda: "it is a test")
    monkeypatch.setattr(mujoco_engine, "kernel", None)
    assert rollout("mujoco", dataset.training[0], candidates) == pytest.approx(compiled, abs=1e-6)


@pytest.mark.parametrize(("controller", "meaning"), list(zip(CONTROLLERS, ["link", "motor", "commanded"] * 2)))
def test_plain_mujoco_follows_every_controller(controller, meaning, monkeypatch):
    log = leg_log(0.6)
    log |= {"velocity_command": log["velocity"], "effort_command": log["effort"] / 3}
    log["stiffness"] = np.where(log["time"] < 0.3, 20.0, 35.0)[:, None] * np.ones(3)
    dataset = dataset_from(robot_from(plain.legs_xml(1)), log, meaning=meaning, **CONTROLLERS[controller])
    windowed = replace(dataset, simulation=SimulationSettings(window=0.25))
    assert_same_in_numpy(windowed, monkeypatch, integral=np.array([0.0, 30.0, 10.0]))


@pytest.mark.parametrize("family", EFFECT_OF)
def test_plain_mujoco_has_every_effect(family, monkeypatch):
    examples = {name: each.example for name, each in VALUES.items() if each.family == family and each.example}
    assert_same_in_numpy(dataset_from(robot_from(plain.legs_xml(1)), leg_log(0.6)), monkeypatch, **examples)


def test_plain_mujoco_drives_a_tendon(monkeypatch):
    xml = plain.legs_xml(1).replace("<actuator>", f"{TENDON}<actuator>").replace('joint="wrist" kp', 'tendon="t" kp')
    dataset = dataset_from(robot_from(xml), leg_log(0.6), feedforward="gravity")
    assert not dataset.training[0].transmission.drives.is_direct
    assert_same_in_numpy(dataset, monkeypatch)


def test_a_function_that_the_system_lacks_is_an_error_and_no_crash(monkeypatch):
    source = "@nowhere_defined = external global i8\ndefine ptr @f() { ret ptr @nowhere_defined }"
    code = machine_code.object_code(source, machine_code.this_machine(), optimise=False)
    monkeypatch.setattr(machine_code, "RUNTIME_FUNCTIONS", ("memset", "nowhere_defined"))
    with pytest.raises(RuntimeError, match=r"has no nowhere_defined$"):
        machine_code.load(code, ["f"])


@pytest.mark.parametrize(
    "library", ["dvc", "dvc-data", "hydra-core", "llvmlite", "mujoco-core", "numba", "rosbags", "xacro"]
)
def test_a_library_whose_private_parts_are_used_stops_at_the_tested_release(library):
    listed = map(Requirement, tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"])
    allowed = next(each.specifier for each in listed if each.name == library)
    major, minor, *_ = (tested := metadata.version(library)).split(".")
    assert tested in allowed and f"{major}.{int(minor) + 1}" not in allowed


@pytest.mark.installation
@pytest.mark.parametrize("engine", ["featherstone", "mujoco_steps"])
def test_the_loader_knows_every_function_that_macos_and_windows_need(engine):
    if not shutil.which("llvm-nm"):
        pytest.skip("llvm-nm is not installed")
    llvm, source = machine_code.llvm, machine_code.kernel_source(f"sysid_pipeline.engines.{engine}.kernel", False)
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    for triple, cpu, prefix in (("arm64-apple-darwin", "apple-m1", "_"), ("x86_64-pc-windows-msvc-elf", "haswell", "")):
        machine = llvm.Target.from_triple(triple).create_target_machine(
            cpu=cpu, opt=3, codemodel="jitdefault", jit=True
        )
        own = re.sub(r'target datalayout = ".*"', f'target datalayout = "{machine.target_data}"', source)
        own = re.sub(r'target triple = ".*"', f'target triple = "{triple}"', own)
        listing = subprocess.run(
            ["llvm-nm", "-"],
            input=machine_code.object_code(own, machine, optimise=True),
            capture_output=True,
            check=True,
        ).stdout.decode()
        assert f" T {prefix}{machine_code.ENTRY}" in listing
        assert set(re.findall(rf" U {prefix}(\S+)", listing)) <= set(machine_code.RUNTIME_FUNCTIONS), listing


@pytest.fixture
def hobbled(tmp_path, monkeypatch):
    """The options of a small fit. Every Python that starts from now on has no fork, symlinks, killpg or LLVM."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(WITHOUT)
    (tmp_path / "leg.xml").write_text(plain.legs_xml(1))
    log = plain.write_csv(tmp_path / "log.csv", leg_log(4, friction=0.25), LEG_JOINTS)
    options = "--robot", tmp_path / "leg.xml", "--train", log, "--identify", "friction", "--copy"
    options += "simulation.engine=auto", "analysis.enabled=false"
    succeed("fit", tmp_path / "compiled", *options)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    return options


def friction_of(root):
    return [each["value"] for each in summary_of(root)["parameters"]["friction"].values()]


@pytest.mark.installation
def test_a_campaign_and_a_sweep_need_no_fork_symlinks_killpg_or_compiled_code(hobbled, tmp_path):
    done = sysid_process("fit", root := tmp_path / "work", *hobbled)
    assert done.returncode == 0 and (done.stdout + done.stderr).count("Compiled code does not load") == 1, done.stderr
    assert "engine_fallback" in codes(summary_of(root)["findings"], "warning")
    assert friction_of(root) == pytest.approx(friction_of(tmp_path / "compiled"), rel=1e-4)
    swept = sysid_process("sweep", "-C", root, "phases.fit.solver.max_iterations=2,3")
    assert swept.returncode == 0 and not any(each.is_symlink() for each in root.rglob("*")), swept.stderr
    assert all(summary_of(root / f"runs/sweep/{job}")["accepted"] for job in (0, 1))


@pytest.mark.installation
@pytest.mark.parametrize("how", ["cancel", "kill"])
def test_nothing_outlives_a_run_there(hobbled, tmp_path, how, monkeypatch):
    root, family = tmp_path / "compiled", []
    monkeypatch.delattr("os.killpg")
    if how == "cancel":
        flag, others = threading.Event(), set(psutil.Process().children(recursive=True))

        def cancel_in_a_stage(event):
            if isinstance(event, StageStarted) and event.stage == "source":
                family.extend(set(psutil.Process().children(recursive=True)) - others)
                flag.set()

        with pytest.raises(Cancelled):
            Workspace(root).run(on_event=cancel_in_a_stage, cancel=flag)
    else:
        command = [BIN / "sysid", "run", "--verbose", "-C", root]
        with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, text=True) as process:
            next(line for line in process.stderr if line.startswith("source"))
            family = psutil.Process(process.pid).children(recursive=True)
            process.kill()
    _, alive = psutil.wait_procs(family, timeout=1)
    assert len(family) > 1 and all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


# Root writes anywhere, unless it gives that right up. This runs a command without it, on Linux.
WITHOUT_ROOTS_RIGHT = """
import ctypes, os, sys
PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1
ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, ctypes.c_ulong(CAP_DAC_OVERRIDE))
os.execvp(sys.argv[1], sys.argv[1:])
"""


def test_a_read_only_workspace_is_exported_and_evaluated(leg, tmp_path):
    as_user = [sys.executable, "-c", WITHOUT_ROOTS_RIGHT] if os.geteuid() == 0 else []
    shutil.rmtree(leg / ".dvc/tmp")
    run("chmod", "-R", "a-w", leg)
    assert run(*as_user, "touch", leg / "file").returncode != 0
    commands = [("export", "--to", "usd", "--output", tmp_path / "a.usda"), ("evaluate", leg / "data/log/log.csv")]
    results = [run(*as_user, BIN / "sysid", *command, "-C", leg) for command in commands]
    run("chmod", "-R", "u+w", leg)
    assert [done.returncode for done in results] == [0, 0], [done.stderr for done in results]
    succeed("audit", tmp_path / "a.usda", "-C", leg)


def test_files_that_windows_would_not_delete_or_replace_are_made_writable_first(leg, monkeypatch):
    def unless_read_only(change):
        def changed(*paths, **options):
            target = Path(paths[-1])
            if not options.get("dir_fd") and target.is_file() and not target.stat().st_mode & stat.S_IWRITE:
                raise PermissionError(errno.EACCES, "Access is denied", str(target))
            return change(*paths, **options)

        return changed

    succeed("run", "-C", leg, "align=0.001")
    for file in (*leg.glob("history/*/*"), leg / "runs/summary.json"):
        file.chmod(0o444)
    for name in ("unlink", "replace"):
        monkeypatch.setattr(os, name, unless_read_only(getattr(os, name)))
    succeed("restore", "-C", leg, 1)
    (leg / Workspace(leg).history()[1]["record"]).unlink()
    succeed("history", "-C", leg)
    assert len(list(leg.glob("history/run-*/"))) == 1


@pytest.mark.parametrize("stated", ["~/shared cache", "../beside"])
def test_the_history_is_kept_in_the_cache_that_dvcs_global_config_names(leg, tmp_path, monkeypatch, stated):
    monkeypatch.setenv("DVC_GLOBAL_CONFIG_DIR", str(tmp_path / "settings"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "settings").mkdir()
    (tmp_path / "settings/config").write_text(f"[cache]\n    dir = {stated}\n")
    shutil.rmtree(leg / ".dvc/cache")
    succeed("history", "-C", leg)
    cache = Path(run(BIN / "dvc", "cache", "dir", cwd=leg).stdout.strip())
    assert len(list(cache.glob("files/md5/*/*"))) > 20 and not (leg / ".dvc/cache").exists()

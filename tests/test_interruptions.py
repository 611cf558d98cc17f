"""A campaign that is killed, interrupted or out of space loses nothing."""

import resource
import shutil
import signal
import subprocess
import threading
import time

import numpy as np
import psutil
import pytest

from sysid_pipeline import Workspace
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.support.errors import Cancelled
from sysid_pipeline.support.events import Iteration
from tests.support import BIN, environment, succeed

pytestmark = pytest.mark.installation  # these run whole campaigns through real DVC
SLOW = (
    "phases.fit.solver.optimizer=cma_es",
    "phases.fit.solver.max_iterations=150",
    "phases.fit.solver.patience=150",
    "align=0.001",
)
ASSET = "runs/fit/gate/robot.usda"


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory, fitted_leg):
    root = shutil.copytree(fitted_leg, tmp_path_factory.mktemp("unbroken") / "work")
    succeed("run", "-C", root, *SLOW, dvc=True)
    return (root / ASSET).read_bytes()


def stop_at(root, stage, how):
    """Signal `sysid` alone once a stage has started, and wait for all of its descendants to go."""
    with subprocess.Popen(
        [BIN / "sysid", "run", "--verbose", "-C", root, *SLOW], env=environment(), stderr=subprocess.PIPE, text=True
    ) as process:
        next(line for line in process.stderr if line.startswith(stage))
        while stage == "solve" and sum(file.stat().st_size for file in root.glob("runs/checkpoints/*/*")) < 2000:
            time.sleep(0.01)
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(how)
        process.wait(10)
    _, alive = psutil.wait_procs(family, timeout=0.5)
    assert family and all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
    return process.returncode


def test_kills_at_several_points_then_a_rerun_give_the_same_bytes(leg, unbroken):
    assert stop_at(leg, "chunk", signal.SIGKILL) == -signal.SIGKILL
    assert stop_at(leg, "baseline", signal.SIGINT) == 130
    stop_at(leg, "solve", signal.SIGKILL)
    assert stop_at(leg, "solve fit: resuming", signal.SIGTERM) == 130
    stop_at(leg, "replay", signal.SIGKILL)
    succeed("run", "-C", leg, *SLOW, dvc=True)
    assert (leg / ASSET).read_bytes() == unbroken


def test_a_checkpoint_from_other_inputs_is_not_used(leg):
    stop_at(leg, "solve", signal.SIGKILL)
    assert "resuming" not in succeed("run", "-C", leg, "phases.fit.solver.seed=3", dvc=True).stderr


def test_a_torn_journal_is_used_up_to_the_tear(tmp_path):
    journal, questions = Journal(file := tmp_path / "solve.journal"), [np.full(2, float(number)) for number in range(3)]
    for question in questions:
        journal.answer("cost", question, lambda: np.ones(1))
    file.write_bytes(file.read_bytes()[:-3])
    resumed = Journal(file)
    assert [resumed.answer("cost", question, lambda: np.zeros(1))[0] for question in questions] == [1, 1, 0]


def test_no_room_to_write_gives_a_message_and_a_rerun_recovers(leg, unbroken):
    def cap_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    done = subprocess.run(
        [BIN / "sysid", "run", "-C", leg, *SLOW],
        env=environment(),
        capture_output=True,
        text=True,
        preexec_fn=cap_files,
    )
    assert done.returncode == 2 and "Traceback" not in done.stderr and "run again" in done.stderr
    succeed("run", "-C", leg, *SLOW, dvc=True)
    assert (leg / ASSET).read_bytes() == unbroken


def test_a_cancelled_run_stops_at_once_and_resumes_to_the_same_bytes(leg, unbroken):
    flag, seen = threading.Event(), {}
    others = set(psutil.Process().children(recursive=True))

    def cancel_in_the_solve(event):
        if isinstance(event, Iteration) and event.iteration == 20:
            seen["family"] = set(psutil.Process().children(recursive=True)) - others
            flag.set()
        elif flag.is_set():
            seen["after the flag"] = event

    with pytest.raises(Cancelled):
        Workspace(leg).run(SLOW, on_event=cancel_in_the_solve, cancel=flag)
    _, alive = psutil.wait_procs(seen["family"], timeout=0.5)
    assert list(seen) == ["family"] and len(seen["family"]) > 1
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
    assert "resuming" in succeed("run", "-C", leg, *SLOW, dvc=True).stderr
    assert (leg / ASSET).read_bytes() == unbroken

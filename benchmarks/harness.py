"""What the benchmarks, and the tests that need no workspace, share."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest import mock

import psutil

from benchmarks.plain_mujoco import Log
from sysid_pipeline import Workspace
from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.campaign.execution.in_process import run_stages
from sysid_pipeline.campaign.processes import LOCK_HELD
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.estimation.posterior import Posterior, posterior
from sysid_pipeline.estimation.problem import Problem
from sysid_pipeline.estimation.search.excerpts import Excerpts
from sysid_pipeline.estimation.search.starts import Scope
from sysid_pipeline.estimation.search.stepwise import Choice, choose_model
from sysid_pipeline.estimation.settings import (
    ALL_KNOWN,
    FamilySettings,
    ResidualSettings,
    SimulationSettings,
    SolverSettings,
    Uncertainty,
)
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.selection import nuisance_parameters, select_parameters
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.model.recording import EffortMeaning, Recording, Signal
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import SysidError
from sysid_pipeline.support.events import current_listener


def robot_from(xml: str) -> Robot:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "robot.xml").write_text(xml)
        return load_robot(file)


def recording_from(log: Log, joints: Sequence[str], name: str = "log", meaning: EffortMeaning = "motor") -> Recording:
    return Recording(
        name,
        tuple(joints),
        {key: Signal(log["time"][: len(values)], values) for key, values in log.items() if key != "time"},
        meaning,
    )


def dataset_from(robot: Robot, *logs: Log, meaning: EffortMeaning = "motor", **controller: Any) -> Dataset:
    """Every log is one training chunk, with a column for each of the robot's first joints."""
    joints = robot.joint_names[: logs[0]["position"].shape[1]]
    chunks = [
        Chunk("all", "train", recording_from(log, joints, f"log{number}", meaning)) for number, log in enumerate(logs)
    ]
    return Dataset(robot, chunks, Controller(**controller), SimulationSettings())


def problem_from(
    dataset: Dataset,
    families: str | dict[str, Any],
    engine: str = "auto",
    residuals: dict[str, Any] | None = None,
    **solver: Any,
) -> Problem:
    given = {name: {} for name in families.split(",")} if isinstance(families, str) else families
    parameters = select_parameters(
        {name: FamilySettings(**own) for name, own in given.items()}, dataset.magnitudes, "parameters"
    )
    parameters += nuisance_parameters(dataset.magnitudes)
    return dataset.problem(
        parameters, ResidualSettings(**residuals or {}), dataset.engine(engine)[0], SolverSettings(**solver)
    )


def fastest(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The shortest of several timings in seconds, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def sysid(*arguments: object) -> str:
    return subprocess.run(
        [sys.executable, "-m", "sysid_pipeline", *map(str, arguments)], check=True, capture_output=True, text=True
    ).stdout


def measured(*arguments: object, python: object = sys.executable, **variables: str) -> tuple[float, float]:
    """The seconds that `sysid` takes, and the peak GB of it and all that it starts. It must give a result."""
    start, peak = time.perf_counter(), 0
    command = [str(python), "-P", "-m", "sysid_pipeline", *map(str, arguments)]
    process = psutil.Popen(command, env=os.environ | variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.1)
    if process.returncode not in (0, 3):
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak / 1e9


def in_new_process(module: str, *arguments: object) -> list[float]:
    """The numbers that a module prints. A process of its own gives it its own peak memory."""
    done = subprocess.run(
        [sys.executable, "-m", module, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True
    )
    return [float(word) for word in done.stdout.split()]


def peak_gigabytes() -> float:
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def reproduce_in_process(
    root: Path, targets: Sequence[str] = (), threads: int | None = None, cancel: object = None
) -> None:
    """What `dvc repro` does with an empty cache, with no new process. `test_dvc.py` holds the two to the same bytes."""
    with mock.patch.dict(os.environ, {LOCK_HELD: "1"}):
        run_stages(root, current_listener(), targets)


@contextmanager
def without_dvc() -> Iterator[None]:
    with (
        mock.patch("sysid_pipeline.campaign.execution.runner.reproduce", reproduce_in_process),
        mock.patch("sysid_pipeline.campaign.execution.dvc_child._started", contextlib.nullcontext),
        mock.patch("sysid_pipeline.operations.simsim.reproduce", reproduce_in_process),
    ):
        yield


def fit_in_process(root: Path, robot: Path, log: Path) -> Summary:
    """`sysid fit` on defaults, however it ends."""
    with without_dvc(), contextlib.suppress(SysidError):
        Workspace.create(root, robot=robot, train=[log]).run()
    return Workspace(root).summary()


def posterior_at(dataset: Dataset, problem: Problem, values: Floats, uncertainty: Uncertainty = ALL_KNOWN) -> Posterior:
    """About these values of a problem's parameters. By default, every assumption is exact."""
    fitted = replace(dataset.with_dynamics(problem.space.dynamics(values[None])[0]), uncertainty=uncertainty)
    found = posterior(fitted, problem.starting_at(values).space.parameters, problem.objective.settings)
    if found is None:
        raise ValueError("the replay diverges at these values")
    return found


def searched(dataset: Dataset, first: Sequence[Parameter]) -> Choice:
    """The model search on its defaults."""
    return choose_model(Excerpts(dataset.training_only(), ResidualSettings(), Journal(None)), first, Scope())

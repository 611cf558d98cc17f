"""Hydra multirun over campaigns. Each job is a workspace of its own on the same DVC cache."""

import logging
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Quote, QuotedString

from sysid_pipeline.campaign.attempts import Inputs
from sysid_pipeline.campaign.config.composition import compose_config, forced, hydra_errors, parse_overrides, use_hydra
from sysid_pipeline.campaign.config.params import write_params
from sysid_pipeline.campaign.config.refreshing import keep_params_edits
from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.campaign.execution.runner import reproduce
from sysid_pipeline.campaign.freshness import present_inputs
from sysid_pipeline.campaign.linked_workspace import make_linked_workspace
from sysid_pipeline.campaign.processes import exclusive, exit_with_parent
from sysid_pipeline.campaign.provenance.fingerprints import require_inputs
from sysid_pipeline.campaign.sweep_table import write_table
from sysid_pipeline.campaign.workspace import SWEEP_INPUTS, WorkspaceFiles
from sysid_pipeline.engines.base import thread_count
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, SysidError
from sysid_pipeline.support.events import Message, as_line, current_listener, listening, report
from sysid_pipeline.support.storage import digest, read_json, remove_folder, write_json

_MULTIRUN = threading.Lock()  # Hydra's multirun works on global state


def run_sweep(
    workspace: WorkspaceFiles, overrides: Sequence[str], launcher: str | None, jobs: int | None
) -> list[Json]:
    """Writes runs/sweep.csv and runs/sweep.png, and returns the rows, best first."""
    root = workspace.root.resolve()
    settings = [line for line in overrides if line.lstrip("+~").startswith("hydra")]
    swept = [line for line in overrides if line not in settings]
    launcher = next(
        (line.partition("=")[2] for line in settings if line.startswith("hydra/launcher=")), launcher or "joblib"
    )
    if launcher.startswith("submitit") and find_spec("submitit") is None:
        raise InputError(
            "--launcher", "the submitit launcher is not installed", "Install this package with its `cluster` extra."
        )
    with hydra_errors(" ".join(swept)):
        combinations = [list(each) for each in BasicSweeper.split_arguments(parse_overrides(swept), None)[0]]
    at_once = (
        min(jobs or thread_count(), len(combinations))
        if launcher == "joblib"
        else len(combinations)
        if launcher == "submitit_local"
        else 1
    )
    # A cluster's scheduler gives each job its own cores.
    threads = None if launcher == "submitit_slurm" else max(1, thread_count() // max(at_once, 1))
    with exclusive(root):
        keep_params_edits(root)
        configs = _compose_all(root, combinations)
        folder = root / "runs" / "sweep"
        remove_folder(folder)
        inputs = _inputs_of(root)
        _run_shared_stages(root, folder / "shared", [config for config in configs if config])
        logs = QuotedString(str(folder / "hydra").replace("${", "\\${"), Quote.single)
        defaults = [
            f"hydra/launcher={launcher}",
            f"hydra.sweep.dir={logs.with_quotes()}",
            "hydra.output_subdir=null",
            "hydra.job.chdir=false",
            "hydra/job_logging=none",
            "hydra/hydra_logging=none",
        ]
        defaults += {
            "joblib": [f"hydra.launcher.n_jobs={at_once}"],
            "submitit_local": ["hydra.launcher.timeout_min=1440"],
        }.get(launcher, [])
        chosen = {line.partition("=")[0]: line for line in (*defaults, *settings)}
        task = partial(_job, root, combinations, threads, os.getpid())
        with _reporting_jobs(folder, combinations):
            _multirun(root, [*chosen.values(), *forced(root, swept)], task)
        write_json(root / SWEEP_INPUTS, {"inputs": inputs})
        rows = write_table(root, combinations)
    return rows


def _inputs_of(root: Path) -> Inputs | None:
    """None for a config that is valid only with the sweep's overrides."""
    try:
        return present_inputs(root, compose_config(root))
    except InputError:
        return None


def _compose_all(root: Path, combinations: list[list[str]]) -> list[Config | None]:
    """None for a job whose config is wrong. If every one is, that is the user's error and nothing runs."""
    configs, errors = list[Config | None](), []
    for combination in combinations:
        try:
            require_inputs(root, config := compose_config(root, combination))
            configs.append(config)
        except InputError as error:
            configs.append(None)
            errors.append(error)
    if len(errors) == len(configs):
        raise errors[0]
    return configs


def _run_shared_stages(root: Path, folder: Path, configs: list[Config]) -> None:
    """Jobs that start together would each run what they have in common, so that is run first, once."""
    groups: dict[str, list[Config]] = {}
    for config in configs:
        groups.setdefault(
            digest(config.model_dump(mode="json", include={"robot", "recordings", "align", "simulation"})), []
        ).append(config)
    for first, *_ in groups.values():
        make_linked_workspace(root, folder, first)
        write_params(folder, first, [])
        with suppress(SysidError):  # each job that this concerns will report it
            reproduce(folder, [f"baseline@{first.campaign[0]}"])
        remove_folder(folder)


def _multirun(root: Path, overrides: list[str], task: Any) -> None:
    """What `@hydra.main` does for --multirun, which it offers only on a script's own command line."""
    logging.getLogger("submitit").setLevel(logging.ERROR)
    with _MULTIRUN:
        host = GlobalHydra.instance().hydra  # of a program that uses Hydra itself
        GlobalHydra.instance().clear()
        try:
            with hydra_errors("sweep"):
                use_hydra()
                hydra = Hydra.create_main_hydra2("sysid", create_config_search_path(str(root / "conf")))
                hydra.multirun("config", task, overrides)
        except InputError:
            raise
        except Exception as error:  # a launcher lost a job; the others' results are on disk
            report(f"the launcher stopped: {error}")
        finally:
            GlobalHydra.instance().hydra = host


@contextmanager
def _reporting_jobs(folder: Path, combinations: list[list[str]]) -> Iterator[None]:
    """Jobs may run on other machines, so their ends are seen through their files."""
    over, listener, waiting = threading.Event(), current_listener(), dict(enumerate(combinations))

    def look() -> None:
        for number in [number for number in waiting if (folder / str(number) / "job.json").is_file()]:
            outcome = "failed" if read_json(folder / str(number) / "job.json")["failure"] else "finished"
            text = f"job {number + 1} of {len(combinations)} {outcome}: {' '.join(waiting.pop(number))}"
            listener(Message(None, None, text))

    def watch() -> None:
        while not over.wait(0.2):
            look()

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    finally:
        over.set()
        watcher.join()
    look()


def _job(root: Path, combinations: list[list[str]], threads: int | None, launcher_process: int, _: Any) -> None:
    number = int(HydraConfig.get().job.num)
    folder = root / "runs" / "sweep" / str(number)
    failure = None
    if threads and os.getpid() != launcher_process:
        exit_with_parent()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        config = compose_config(root, combinations[number])
        make_linked_workspace(root, folder, config)
        write_params(folder, config, combinations[number])
        with (
            (folder / "log.txt").open("w", buffering=1, encoding="utf-8") as log,
            listening(lambda event: log.write(as_line(event))),
        ):
            reproduce(folder, threads=threads)
    except (SysidError, OSError) as error:
        failure = {"message": str(error), "rejected": getattr(error, "exit_status", 2) == 3}
    write_json(folder / "job.json", {"failure": failure})

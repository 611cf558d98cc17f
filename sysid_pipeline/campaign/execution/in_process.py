"""Run a workspace's stages in this process, with no DVC and no cache."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from sysid_pipeline.artifacts.solution import SolutionRecord
from sysid_pipeline.campaign.config.params import read_params
from sysid_pipeline.campaign.execution.progress import PHASE_STAGES, stages_of
from sysid_pipeline.campaign.execution.stage_process import perform
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.support.events import Listener


def run_stages(
    root: Path, listener: Listener, targets: Sequence[str] = (), solved: Mapping[str, SolutionRecord] | None = None
) -> None:
    """Up to the last of the `targets`, or all. A phase whose solution is among `solved` is not solved again."""
    from sysid_pipeline.campaign.stages.solve import store_solution

    config = read_params(root).config
    stages = stages_of(config.plan())
    wanted = [index for index, (stage, name) in enumerate(stages) if {stage, f"{stage}@{name}"} & set(targets)]
    for stage, name in stages[: max(wanted, default=len(stages)) + 1]:
        if name and stage == "generate":
            (root / config.recordings[name].path).unlink(missing_ok=True)
        elif name and stage in PHASE_STAGES:
            shutil.rmtree(root / "runs" / name / stage, ignore_errors=True)
        if name and solved and name in solved and stage == "solve":
            store_solution(WorkspaceFiles(root), name, solved[name])
        else:
            perform(root, stage, [name] if name else [], listener)

"""Score a written asset. `baseline` and `replay` are this one function, in a process that has seen no fit."""

from pathlib import Path

from sysid_pipeline.analysis.validation.scoring import score
from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.campaign.surroundings import found_disturbances
from sysid_pipeline.campaign.workspace import ASSET, WorkspaceFiles
from sysid_pipeline.support.storage import write_json, write_npz


def _score(workspace: WorkspaceFiles, phase: str, asset: Path, folder: Path, skipped: list[Disturbance]) -> None:
    bench, residuals = (
        workspace.bench(asset, workspace.chunks()).skipping(skipped),
        workspace.config.phases[phase].residuals,
    )
    scores, replays = score(bench, residuals, bench.reference_engine())
    if residuals.base != "any" and (own := bench.on_base(residuals.base)).experiments("train"):
        scores["judged"] = score(own, residuals, bench.reference_engine())[0]["roles"]
    write_json(folder / "scores.json", scores)
    chunks = [
        {
            "label": each.experiment.chunk.label,
            "role": each.experiment.chunk.role,
            "joints": each.experiment.joint_names,
            "skipped": each.experiment.chunk.skipped,
        }
        for each in replays
    ]
    write_npz(
        folder / "traces.npz",
        {"chunks": chunks},
        {f"{index}.{name}": values for index, each in enumerate(replays) for name, values in each.trace.items()},
    )


def baseline(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/baseline, for the phase's input."""
    asset = workspace.input_asset(phase)
    _score(workspace, phase, asset, workspace.runs / phase / "baseline", found_disturbances(asset))


def replay(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/replay, for the phase's candidate, and for what it is compared with if that needs it."""
    folder, candidate = workspace.runs / phase / "replay", workspace.runs / phase / "apply" / ASSET
    parent, skipped = workspace.input_asset(phase), found_disturbances(candidate)
    _score(workspace, phase, candidate, folder, skipped)
    # Before and after must leave out the same stretches.
    if skipped != found_disturbances(parent):
        _score(workspace, phase, parent, folder / "input", skipped)
    if skipped and parent != workspace.source_asset:
        _score(workspace, phase, workspace.source_asset, folder / "source", skipped)

"""Score a written asset. `baseline` and `replay` are this one function, in a process that has seen no fit."""

from pathlib import Path

from sysid_pipeline.analysis.validation.scoring import score
from sysid_pipeline.campaign.workspace import ASSET, WorkspaceFiles
from sysid_pipeline.support.storage import write_json, write_npz


def _score(workspace: WorkspaceFiles, phase: str, asset: Path, folder: Path) -> None:
    bench = workspace.bench(asset)
    scores, replays = score(bench, workspace.config.phases[phase].residuals, bench.reference_engine())
    write_json(folder / "scores.json", scores)
    chunks = [
        {
            "label": each.experiment.chunk.label,
            "role": each.experiment.chunk.role,
            "joints": each.experiment.joint_names,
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
    _score(workspace, phase, workspace.input_asset(phase), workspace.runs / phase / "baseline")


def replay(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/replay, for the phase's candidate."""
    _score(workspace, phase, workspace.runs / phase / "apply" / ASSET, workspace.runs / phase / "replay")

"""Score a written asset. `baseline` and `replay` are this one function, in a process that has seen no fit."""

from pathlib import Path

from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.campaign.surroundings import found_disturbances
from sysid_pipeline.campaign.workspace import ASSET, WorkspaceFiles
from sysid_pipeline.estimation.scoring import phase_scores
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.storage import digest, read_bytes, read_json, sha256, write_bytes, write_json, write_npz

_INPUTS = "inputs.json"


def _score(workspace: WorkspaceFiles, phase: str, asset: Path, folder: Path, skipped: list[Disturbance]) -> None:
    dataset, residuals = (
        workspace.dataset(asset, workspace.chunks()).skipping(skipped),
        workspace.config.phases[phase].residuals,
    )
    scores, replays = phase_scores(dataset, residuals)
    write_json(folder / "scores.json", scores)
    chunks = [
        {
            "label": each.experiment.chunk.label,
            "role": each.experiment.chunk.role,
            "joints": each.experiment.joint_names,
            "skipped": each.experiment.chunk.skipped,
            "judged": "effort" if each.experiment.chunk.by_torque else "position",
        }
        for each in replays
    ]
    write_npz(
        folder / "traces.npz",
        {"chunks": chunks},
        {f"{index}.{name}": values for index, each in enumerate(replays) for name, values in each.trace.items()},
    )


def _inputs(workspace: WorkspaceFiles, phase: str, asset_sha256: str) -> Json:
    """All that a replay's outcome depends on."""
    config, runs = workspace.config, workspace.runs
    settings = [
        each.model_dump(mode="json") for each in (config.robot, config.simulation, config.phases[phase].residuals)
    ]
    chunks = [sha256(runs / "chunk" / name / "chunks.npz") for name in config.recordings]
    files = [sha256(runs / "inputs" / name) for name in ("robot.json", "code/replay.json")]
    return {"inputs": digest([asset_sha256, settings, chunks, files])}


def _same_replay(workspace: WorkspaceFiles, phase: str, asset: Path) -> Path | None:
    """A gate passes on its own input, or its candidate with only the verdict added."""
    for last in workspace.outcomes(asset)[-1:]:
        earlier = workspace.runs / last["name"] / ("replay" if last["accepted"] else "baseline")
        wanted = _inputs(workspace, phase, last["candidate_sha256"] if last["accepted"] else sha256(asset))
        if (earlier / _INPUTS).is_file() and read_json(earlier / _INPUTS)["inputs"] == wanted["inputs"]:
            return earlier
    return None


def baseline(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/baseline, for the phase's input. The phase before has usually replayed just that."""
    asset, folder = workspace.input_asset(phase), workspace.runs / phase / "baseline"
    if earlier := _same_replay(workspace, phase, asset):
        for name in ("scores.json", "traces.npz"):
            write_bytes(folder / name, read_bytes(earlier / name))
    else:
        _score(workspace, phase, asset, folder, found_disturbances(asset))
    write_json(folder / _INPUTS, _inputs(workspace, phase, sha256(asset)))


def replay(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/replay, for the phase's candidate, and for what it is compared with if that needs it."""
    folder, candidate = workspace.runs / phase / "replay", workspace.runs / phase / "apply" / ASSET
    parent, skipped = workspace.input_asset(phase), found_disturbances(candidate)
    _score(workspace, phase, candidate, folder, skipped)
    write_json(folder / _INPUTS, _inputs(workspace, phase, sha256(candidate)))
    # Before and after must leave out the same stretches.
    if skipped != found_disturbances(parent):
        _score(workspace, phase, parent, folder / "input", skipped)
    if skipped and parent != workspace.source_asset:
        _score(workspace, phase, workspace.source_asset, folder / "source", skipped)

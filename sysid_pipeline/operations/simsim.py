"""Known-truth recovery: the production pipeline, on simulated logs of the workspace's own commands."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.campaign.config.params import write_params
from sysid_pipeline.campaign.config.refreshing import next_config
from sysid_pipeline.campaign.config.schema import Config, RecordingConfig
from sysid_pipeline.campaign.execution.runner import reproduce
from sysid_pipeline.campaign.linked_workspace import make_linked_workspace
from sysid_pipeline.campaign.processes import exclusive
from sysid_pipeline.campaign.provenance.fingerprints import require_inputs
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.engines.preparation import prepare
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.terms.choices import with_values_from_data
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.selection import select_parameters, with_inherited
from sysid_pipeline.estimation.terms.space import ParameterSpace
from sysid_pipeline.known_truth.recovery import score_recovery, true_values
from sysid_pipeline.known_truth.synthesis import noisy_recording
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.recording import MEASURED, Signal
from sysid_pipeline.operations.excitation.design import planned_chunk
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, VerdictError, unknown_name
from sysid_pipeline.support.storage import remove_folder, write_json
from sysid_pipeline.telemetry.canonical import write_canonical
from sysid_pipeline.telemetry.chunking import ChunkSettings
from sysid_pipeline.telemetry.command_table import read_commands
from sysid_pipeline.telemetry.manifests import listed_chunks


def campaign_parameters(config: Config, dataset: Dataset) -> list[Parameter]:
    """Everything that any phase would open on this dataset."""
    opened = [
        each
        for name in config.campaign
        for each in select_parameters(config.phases[name].parameters, dataset.magnitudes, f"phases.{name}.parameters")
    ]
    if not opened:
        raise InputError(
            "campaign", "no phase has a family that applies to these logs", "Give a phase some parameters."
        )
    return with_inherited([], opened, dataset.magnitudes)


def run_simsim(workspace: WorkspaceFiles, overrides: Sequence[str], commands: Path | None) -> Json:
    """Runs in runs/simsim, and writes runs/simsim.json."""
    root, folder = workspace.root, workspace.runs / "simsim"
    with exclusive(root):
        config = next_config(root, overrides)
        require_inputs(root, config)
        settings = config.simsim
        random = np.random.default_rng(config.simsim.seed)
        for channel in set(settings.noise) - set(MEASURED):
            raise unknown_name("simsim.noise", "channel", channel, MEASURED)
        remove_folder(folder)
        make_linked_workspace(root, folder, config)
        write_params(folder, config, overrides)
        reproduce(folder, ["chunk"])
        dataset = WorkspaceFiles(folder).dataset(WorkspaceFiles(folder).source_asset)
        if any(chunk.by_torque for chunk in dataset.chunks):
            cause = "it simulates the logged commands, and these logs are fitted by torque, with no controller"
            fix = "`sysid excite` says what a motion determines. To test a replay, set their `residual` to replay."
            raise InputError("simsim", cause, fix)
        if commands:
            dataset = replace(dataset, chunks=_designed_chunks(dataset, commands))
        parameters = campaign_parameters(config, dataset)
        space = ParameterSpace(with_values_from_data(dataset.robot, parameters, dataset.magnitudes), parameters)
        truth = space.dynamics(true_values(space, settings.truth, random)[None])[0]

        recordings = {}
        noise = type(settings)().noise | settings.noise
        for number, chunk in enumerate(dataset.chunks):
            experiment = prepare(
                dataset.robot, _with_commands_on_rows(chunk), dataset.controller, settings.timestep or dataset.timestep
            )
            recording = noisy_recording(experiment, truth, dataset.controller.commands == "interpolate", noise, random)
            name = f"simulated_{number}_{chunk.role}"
            write_canonical(folder / "simulated" / f"{name}.csv", recording)
            recordings[name] = RecordingConfig(
                path=f"simulated/{name}.csv", role=chunk.role, weight=chunk.weight, excitation=chunk.excitation
            )
        waived = (*config.waive, "outside_limits")
        write_params(
            folder, config.model_copy(update={"recordings": recordings, "align": "none", "waive": waived}), overrides
        )
        with suppress(VerdictError):
            reproduce(folder)
        summary = WorkspaceFiles(folder).summary()
        found = load_robot(WorkspaceFiles(folder).asset).dynamics
        result = score_recovery(parameters, dataset, truth, found, summary["parameters"], settings.tolerance)
        result |= {
            "data": "simulated",
            "findings": [entry for entry in summary["findings"] if entry["severity"] != "note"],
            "phases": [{key: phase[key] for key in ("name", "accepted", "reasons")} for phase in summary["phases"]],
        }
        write_json(workspace.runs / "simsim.json", result)
    return result | {"file": str(workspace.runs / "simsim.json")}


def _with_commands_on_rows(chunk: Chunk) -> Chunk:
    """The chunk as a canonical CSV can hold it: no history, and commands that change only at samples."""
    channels = {
        name: signal if name in (*MEASURED, "pose") else Signal(chunk.time, signal.held_at(chunk.time))
        for name, signal in chunk.data.channels.items()
    }
    return replace(chunk, data=replace(chunk.data, channels=channels))


def _designed_chunks(dataset: Dataset, path: Path) -> list[Chunk]:
    """Chunks from a command CSV, by the manifest beside it if there is one; otherwise it replaces the training
    chunks.
    """
    template = dataset.training[0].chunk.data
    joints, commands = read_commands(path)
    for name in set(joints) - set(template.joints):
        raise unknown_name(path, "joint", name, template.joints)
    parts = [ChunkSettings.parse(entry, path) for entry in listed_chunks(path.with_name("chunks.json"))] or [
        ChunkSettings(name="designed")
    ]
    chunks = []
    for part in parts:
        own = commands.rows((commands.time >= (part.start or -np.inf)) & (commands.time < (part.end or np.inf)))
        chunks.append(
            replace(planned_chunk(template, joints, own.time, own.values), name=part.name, role=part.role or "train")
        )
    return chunks + [chunk for chunk in dataset.chunks if chunk.role not in {part.role for part in parts}]

"""A recording's signals beside the replays of the source and of the result."""

import numpy as np
import pandas as pd

from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.engines.base import whole_rollout
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.inverse_dynamics import InverseDynamicsEngine
from sysid_pipeline.engines.registry import engine_named
from sysid_pipeline.estimation.residuals.replay import Comparison
from sysid_pipeline.model.recording import MEASURED
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import unknown_name


def traces(workspace: WorkspaceFiles, recording: str, channel: str = "position") -> pd.DataFrame:
    """A row for each sample and joint, in SI, replayed in MuJoCo. What was not logged is NaN."""
    if recording not in workspace.config.recordings:
        raise unknown_name(workspace.root, "recording", recording, workspace.config.recordings)
    if channel not in MEASURED:
        raise unknown_name(recording, "channel", channel, MEASURED)
    datasets = [workspace.dataset(asset, workspace.chunks()) for asset in (workspace.source_asset, workspace.asset)]
    frames = []
    for before, after in zip(*(dataset.experiments() for dataset in datasets)):
        chunk = after.chunk
        if chunk.data.name != recording:
            continue
        names = after.joint_names
        logged = {
            "command": chunk.data.channels.get(f"{channel}_command"),
            "measured": chunk.data.channels.get(channel),
        }
        series = {
            name: after.joints.gather(signal.held_at(chunk.time) if name == "command" else signal.values)
            if signal
            else np.full((len(chunk.time), len(names)), np.nan)
            for name, signal in logged.items()
        } | {"before": _simulated(before, channel), "after": _simulated(after, channel)}
        labels = {
            "time": np.repeat(chunk.time, len(names)),
            "joint": np.tile(names, len(chunk.time)),
            "chunk": chunk.name,
            "role": chunk.role,
        }
        frames.append(pd.DataFrame(labels | {name: values.ravel() for name, values in series.items()}))
    return pd.concat(frames, ignore_index=True).sort_values("time", kind="stable", ignore_index=True)


def _simulated(experiment: Experiment, channel: str) -> Floats:
    """(T, joints): as the log would have measured it, or where it did not, the simulator's own value."""
    engine = InverseDynamicsEngine(engine_named("mujoco"))
    dynamics, comparison = experiment.robot.dynamics, Comparison.of(experiment)
    if channel not in comparison.channels:
        return whole_rollout(engine, experiment, dynamics)[:, MEASURED.index(channel)]
    batch = dynamics.batch()
    values = np.vstack([comparison.simulated(motion, batch)[0] for motion in engine.rollout(experiment, batch)])
    return values[:, comparison.columns(channel)]

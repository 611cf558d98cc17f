"""Stumbles, slips and pushes of a robot on the ground.

The ground takes up a push in ways that the joints cannot tell apart, so no force is looked for. A window between two
restarts is left out if its replay is far worse than the usual one.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.engines.base import Engine, whole_rollout
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.estimation.outliers.skipping import MOST_SHARE
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

# Times the median window's error. Under the true model, about one in twenty of a simulated walk's windows passes this,
# where a foot scuffs.
_STUMBLE = 3.0
_LEAST_ERROR = 0.02  # rad; a smaller one is no stumble, however exact the rest


def _windows(experiment: Experiment, engine: Engine, dynamics: Dynamics) -> Iterator[tuple[float, str, Disturbance]]:
    """Each one's RMS error and role, and itself as a disturbance."""
    chunk = experiment.chunk
    squares = np.nan_to_num((whole_rollout(engine, experiment, dynamics)[:, 0] - experiment.measured_position) ** 2)
    window = np.searchsorted(experiment.restarts.steps, experiment.sample_steps, side="right")
    for rows in (np.flatnonzero((window == each) & chunk.counted()) for each in np.unique(window)):
        if len(rows) > 1:
            by_joint = squares[rows].mean(axis=0)
            found: Disturbance = {
                "recording": chunk.data.name,
                "start": max(round(float(chunk.time[rows[0]]) - 1e-4, 4), 0.0),
                "end": round(float(chunk.time[rows[-1]]) + 1e-4, 4),
                "joints": [experiment.joint_names[each] for each in np.argsort(-by_joint)[:3]],
                "links": [],
                "force": None,
            }
            yield float(np.sqrt(by_joint.mean())), chunk.role, found


def find_stumbles(
    experiments: Sequence[Experiment], engine: Engine, dynamics: Dynamics
) -> list[tuple[str, Disturbance]]:
    """Each with its chunk's role, in order of time. What is usual comes from the training chunks, if there are any."""
    windows = [each for own in experiments if own.chunk.support.has_impacts for each in _windows(own, engine, dynamics)]
    if not windows:
        return []
    usual = np.median([error for error, role, _ in windows if role == "train"] or [each[0] for each in windows])
    found = []
    for role in dict.fromkeys(each[1] for each in windows):
        own = sorted((each for each in windows if each[1] == role), key=lambda each: -each[0])
        worst = own[: int(MOST_SHARE * len(own))]
        found += [(role, each) for error, _, each in worst if error > max(_STUMBLE * usual, _LEAST_ERROR)]
    return sorted(found, key=lambda each: (each[1]["recording"], each[1]["start"]))


def stumble_findings(stumbles: Sequence[Disturbance]) -> Iterator[Finding]:
    """One for each recording that has any."""
    for name in dict.fromkeys(each["recording"] for each in stumbles):
        own = [each for each in stumbles if each["recording"] == name]
        times = listing((f"{each['start']:.1f} to {each['end']:.1f} s" for each in own), 4)
        cause = f"The replay is far worse from {times}, as after a stumble or a push. That is left out."
        yield Finding("stumbled", "note", cause, time=own[0]["start"]).of(name)

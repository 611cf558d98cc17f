"""Whether the held-out data can prove anything."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from sysid_pipeline.artifacts.recordings import RecordingReport
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.model.chunk import Chunk, Role
from sysid_pipeline.model.smoothing import spread_over
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.changes import (
    set_recording,
)
from sysid_pipeline.support.findings import Finding

_WINDOW, _MOST_WINDOWS = np.linspace(0.0, 1.0, 9), 5000  # s
_TWIN = 0.15  # of a window's own spread
_STILL = 0.05  # of the training motion's travel


def _travel(dataset: Dataset, role: Role) -> float:
    """The furthest (rad or m) that any joint moves within a chunk of this role."""
    positions = (each.data.position.interpolated_at(each.time) for each in dataset.chunks if each.role == role)
    return max((float(np.nanmax(np.ptp(each, axis=0))) for each in positions), default=0.0)


def _repeats(dataset: Dataset) -> bool:
    """Whether most held-out windows that move have a twin in the training data."""
    trained = [each for each in dataset.chunks if each.role == "train" and each.duration > _WINDOW[-1]]
    held_out = [each for each in dataset.chunks if each.role == "validation" and each.duration > _WINDOW[-1]]
    distances = []
    for chunk in held_out:
        starts = np.linspace(chunk.time[0], chunk.time[-1] - _WINDOW[-1], 5)
        own = _windows(chunk, starts)
        spread = own.reshape(len(own), len(_WINDOW), -1).var(axis=1).mean(axis=1)
        nearest = np.full(len(own), 1e9)  # finite, for the percentile
        for other in (each for each in trained if each.data.joints == chunk.data.joints):
            theirs = _windows(other, spread_over(other.time[other.time < other.time[-1] - _WINDOW[-1]], _MOST_WINDOWS))
            nearest = np.minimum(nearest, [((theirs - window) ** 2).mean(axis=1).min() for window in own])
        moving = spread > max(_STILL**2 * spread.max(), 1e-8)
        distances += np.sqrt(nearest[moving] / spread[moving]).tolist()
    return bool(distances) and float(np.percentile(distances, 75)) < _TWIN


def _windows(chunk: Chunk, starts: Floats) -> Floats:
    """(W, points x joints) the positions in each."""
    positions = chunk.data.position.interpolated_at((starts[:, None] + _WINDOW).ravel())
    return np.nan_to_num(positions).reshape(len(starts), -1)


def check_held_out(dataset: Dataset, recordings: dict[str, RecordingReport]) -> Iterator[Finding]:
    """There must be validation data that moves, and that shares no samples with the training data."""
    if not any(chunk.role == "validation" for chunk in dataset.chunks):
        fix = (
            "Add a validation recording, or set `holdout: 0.2` on a training one. "
            "If waived, the gate judges on training data."
        )
        yield Finding(
            "no_held_out",
            "error",
            "No chunk has the role `validation`, so the fit cannot be proved.",
            fix,
            "recordings",
            changes=(set_recording("holdout", 0.2),),
        )
    elif _travel(dataset, "validation") < _STILL * _travel(dataset, "train"):
        cause = "The held-out data hardly moves, so the gate cannot tell a good fit from a bad one."
        yield Finding("held_out_still", "warning", cause, "Hold out a stretch with motion.", "recordings")
    elif _repeats(dataset):
        cause = "The held-out motion nearly repeats the training motion, so it proves little about other motions."
        fix = "Record a different motion, and add it with `sysid add --validation`."
        yield Finding("held_out_repeats", "warning", cause, fix, "recordings")
    for one, other in combinations(dataset.chunks, 2):
        first, second = recordings[one.data.name], recordings[other.data.name]
        if first["sha256"] != second["sha256"] or (one.role == "train") == (other.role == "train"):
            continue
        own, theirs = (each["mapping"].get("episodes") for each in (first, second))
        if own == theirs:
            overlap = max(one.time[0], other.time[0]) <= min(one.time[-1], other.time[-1])
        else:  # each selection has its own clock, so only the episodes can be compared; none stated means all
            overlap = not own or not theirs or bool(set(own) & set(theirs))
        if overlap:
            yield Finding(
                "held_out_overlap",
                "error",
                f"{one.label} and {other.label} share samples or episodes of the same log.",
                "Hold out another recording, or another stretch.",
                first["path"],
            )

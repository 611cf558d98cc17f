"""Whether the held-out data can prove anything."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from sysid_pipeline.artifacts.recordings import RecordingReport
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.model.chunk import Chunk, Role
from sysid_pipeline.model.smoothing import spread_over
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.changes import set_recording
from sysid_pipeline.support.findings import Finding

_WINDOW, _MOST_WINDOWS = np.linspace(0.0, 1.0, 9), 5000  # s
_TWIN = 0.15  # of a window's own spread
_STILL = 0.05  # of the training motion's travel
_PROBES, _PROBE_SAMPLES = 8, 100  # stretches of a held-out chunk that are looked for in the training data
_SAME_READING = 1e-6  # rad or m; what saving a log in another format may change


def _travel(dataset: Dataset, role: Role) -> float:
    """The furthest (rad or m) that any joint moves within a chunk of this role."""
    positions = (each.data.position.interpolated_at(each.time) for each in dataset.chunks if each.role == role)
    return max((float(np.nanmax(np.ptp(each, axis=0))) for each in positions), default=0.0)


def _repeats(dataset: Dataset) -> bool:
    """Whether most held-out windows that move have a twin in the training data."""
    trained = [each for each in dataset.chunks if each.role == "train" and each.duration > _WINDOW[-1]]
    held_out = [each for each in dataset.chunks if each.role == "validation" and each.duration > _WINDOW[-1]]
    seen: dict[tuple[str, ...], list[Floats]] = {}
    for chunk in trained if held_out else ():
        starts = spread_over(chunk.time[chunk.time < chunk.time[-1] - _WINDOW[-1]], _MOST_WINDOWS)
        seen.setdefault(chunk.data.joints, []).append(_windows(chunk, starts))
    distances = []
    for chunk in held_out:
        starts = np.linspace(chunk.time[0], chunk.time[-1] - _WINDOW[-1], 5)
        own = _windows(chunk, starts)
        spread = own.reshape(len(own), len(_WINDOW), -1).var(axis=1).mean(axis=1)
        nearest = np.full(len(own), 1e9)  # finite, for the percentile
        for theirs in seen.get(chunk.data.joints, ()):
            squares = (theirs**2).sum(axis=1) - 2 * own @ theirs.T + (own**2).sum(axis=1, keepdims=True)
            nearest = np.minimum(nearest, np.maximum(squares.min(axis=1), 0.0) / own.shape[1])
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
    pairs = [*_overlapping(dataset.chunks, recordings), *_copied(dataset.chunks)]
    for one, other in {frozenset((one.label, other.label)): (one, other) for one, other in pairs}.values():
        yield Finding(
            "held_out_overlap",
            "error",
            f"{one.label} and {other.label} share samples or episodes of the same log.",
            "Hold out another recording, or another stretch.",
            recordings[one.data.name]["path"],
        )


def _overlapping(chunks: Sequence[Chunk], recordings: dict[str, RecordingReport]) -> Iterator[tuple[Chunk, Chunk]]:
    """Each training chunk and held-out chunk that cover the same part of one file."""
    for one, other in combinations(chunks, 2):
        first, second = recordings[one.data.name], recordings[other.data.name]
        if first["sha256"] != second["sha256"] or (one.role == "train") == (other.role == "train"):
            continue
        if _overlap_in_one_log(one, other, first["mapping"], second["mapping"]):
            yield one, other


def _overlap_in_one_log(one: Chunk, other: Chunk, mapping: Json, other_mapping: Json) -> bool:
    episodes, other_episodes = mapping.get("episodes"), other_mapping.get("episodes")
    if episodes == other_episodes:
        return bool(max(one.time[0], other.time[0]) <= min(one.time[-1], other.time[-1]))
    # Each selection has its own clock, so only the episodes can be compared. None stated means all.
    return not episodes or not other_episodes or bool(set(episodes) & set(other_episodes))


def _copied(chunks: Sequence[Chunk]) -> Iterator[tuple[Chunk, Chunk]]:
    """Each training chunk and held-out chunk of two files, of which one was saved from the other."""
    for joints in dict.fromkeys(chunk.data.joints for chunk in chunks):
        trained = [chunk for chunk in chunks if chunk.data.joints == joints and chunk.role == "train"]
        held_out = [chunk for chunk in chunks if chunk.data.joints == joints and chunk.role != "train"]
        if len({chunk.data.name for chunk in (*trained, *held_out)}) > 1 and trained and held_out:
            yield from _found_within(trained, held_out)
            yield from ((part, whole) for whole, part in _found_within(held_out, trained))


def _found_within(wholes: Sequence[Chunk], parts: Sequence[Chunk]) -> Iterator[tuple[Chunk, Chunk]]:
    """Each part, after the chunk of another recording in which at least half of its moving stretches stand too.

    A robot that repeats a motion never repeats its encoders' readings for a hundred samples on end.
    """
    tables = [_readings(whole) for whole in wholes]
    readings, owners = np.concatenate(tables), np.repeat(np.arange(len(wholes)), list(map(len, tables)))
    # A stretch is looked up by the sum of its first row, so that the time does not grow with the pairs of logs.
    sums = readings[: max(len(readings) - _PROBE_SAMPLES + 1, 0)].sum(axis=1)
    order = np.argsort(sums)
    sums, slack = sums[order], _SAME_READING * readings.shape[1]
    for part in parts:
        probes, found = _probes(_readings(part)), Counter[int]()
        for probe in probes:
            starts = order[sums.searchsorted(probe[0].sum() - slack) : sums.searchsorted(probe[0].sum() + slack)]
            for row, reading in enumerate(probe):
                starts = starts[np.abs(readings[starts + row] - reading).max(axis=1) <= _SAME_READING]
                if not len(starts):
                    break
            found.update(set(owners[starts].tolist()))
        for index, count in found.items():
            if 2 * count >= len(probes) and wholes[index].data.name != part.data.name:
                yield wholes[index], part


def _probes(readings: Floats) -> list[Floats]:
    """Stretches (samples, J), spread over these readings, in which a joint moves."""
    if len(readings) < _PROBE_SAMPLES:
        return []
    starts = np.linspace(0, len(readings) - _PROBE_SAMPLES, _PROBES).astype(int)
    stretches = [readings[start : start + _PROBE_SAMPLES] for start in starts]
    return [stretch for stretch in stretches if np.ptp(stretch, axis=0).max() > 1000 * _SAME_READING]


def _readings(chunk: Chunk) -> Floats:
    """(N, J) the logged positions within a chunk, with zero for a missing one."""
    position = chunk.data.position
    first, stop = position.time.searchsorted(chunk.time[0]), position.time.searchsorted(chunk.time[-1], "right")
    return np.nan_to_num(position.values[first:stop])

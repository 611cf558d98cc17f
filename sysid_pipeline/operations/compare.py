"""Two runs side by side."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sysid_pipeline.artifacts.history import RunComparison, RunEntry
from sysid_pipeline.artifacts.recordings import RecordingRecord
from sysid_pipeline.artifacts.scores import Figures
from sysid_pipeline.campaign.history.frozen import FrozenRun
from sysid_pipeline.campaign.history.keeping import list_runs
from sysid_pipeline.campaign.history.records import kept_run
from sysid_pipeline.campaign.provenance.audit import changed_source
from sysid_pipeline.campaign.provenance.record import provenance_of
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.estimation.replays import errors, replay
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.operations.calibrated import compared_errors
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.storage import digest, restricted

_SAME_SHARE = 1e-3  # of a log's length


def compare_runs(root: Path, first: int, second: int) -> RunComparison:
    """Both assets are replayed on every held-out chunk of either run that neither was fitted on."""
    list_runs(root)
    runs = [kept_run(root, number) for number in (first, second)]
    pair = [FrozenRun(root, run) for run in runs]
    data = [{name: restricted(each, RecordingRecord) for name, each in run.recording_reports().items()} for run in pair]
    whole, stated = (
        [dict(_flattened(run.config.model_dump(mode="json", exclude_defaults=brief))) for run in pair]
        for brief in (False, True)
    )
    # A phase or a log that only one run has is listed by what was stated for it, and not by all its defaults.
    settings = {key: [own.get(key, said.get(key)) for own, said in zip(whole, stated)] for key in stated[0] | stated[1]}
    settings = {key: both for key, both in settings.items() if not _only_holds(key, both, whole)}
    settings |= _mappings(pair)
    held_out, notes = compared_errors([*pair]) if any(run.config.calibration for run in pair) else _held_out(pair)
    families = _side_by_side([run["summary"]["parameters"] for run in runs])
    return {
        "runs": [restricted(run, RunEntry) for run in runs],
        "config": {key: values for key, values in settings.items() if values[0] != values[1]},
        "data": _side_by_side(data),
        "parameters": {family: _side_by_side([each or {} for each in both]) for family, both in families.items()},
        "held_out": held_out,
        "notes": notes,
    }


def _mappings(pair: Sequence[WorkspaceFiles]) -> dict[str, list[Any]]:
    """How each run read the recordings that both have. The config holds only the names of the mapping files."""
    reports = [run.recording_reports() for run in pair]
    shared = [name for name in reports[0] if name in reports[1]]
    mappings = [{name: {"mapping": found[name]["mapping"]} for name in shared} for found in reports]
    return _side_by_side([dict(_flattened(found, "recordings.")) for found in mappings])


def _only_holds(key: str, both: list[Any], whole: list[Json]) -> bool:
    """Whether both runs have keys below this one, which show any difference themselves."""
    return {} in both and all(any(name.startswith(f"{key}.") for name in own) for own in whole)


def _side_by_side(pair: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    return {key: [each.get(key) for each in pair] for key in {**pair[0], **pair[1]}}


def _flattened(config: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        if isinstance(value, dict) and value:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


class _Placed(NamedTuple):
    """A chunk, with the digests of its log and of its mapping, and the offset by which its commands were moved."""

    chunk: Chunk
    log: str
    mapping: str
    offset: float
    duration: float  # s, of the whole log

    def overlaps(self, other: "_Placed") -> bool:
        first, second = self.chunk.time, other.chunk.time
        if self.log == other.log and self.mapping != other.mapping and self.is_like(other):
            return True  # whatever the two mappings make of its clock
        return self.log == other.log and first[0] < second[-1] and second[0] < first[-1]

    def is_like(self, other: "_Placed") -> bool:
        """Whether both are the same rows of one log, however those were read."""
        is_named_alike = self.log == other.log and self.chunk.name == other.chunk.name
        spans = [np.array([placed.chunk.time[0], placed.chunk.time[-1]]) / placed.duration for placed in (self, other)]
        return is_named_alike and bool(np.allclose(spans[0], spans[1], atol=_SAME_SHARE))


def _placed(files: WorkspaceFiles) -> list[_Placed]:
    reports, placed = files.recording_reports(), []
    for chunk in files.chunks():
        report = reports[chunk.data.name]
        log, mapping = digest([report["sha256"], report["mapping"].get("episodes")]), digest(report["mapping"])
        placed.append(_Placed(chunk, log, mapping, report["alignment"]["offset"], report["duration"]))
    return placed


def _as_read_in(run: Sequence[_Placed], wanted: _Placed) -> _Placed | None:
    """A chunk as a run read its log. None if it read that otherwise than the chunk is, and cut it otherwise too."""
    of_the_log = [placed for placed in run if placed.log == wanted.log]
    if not of_the_log or any(placed.mapping == wanted.mapping for placed in of_the_log):
        return wanted
    return next((placed for placed in of_the_log if placed.is_like(wanted)), None)


def _held_out(pair: Sequence[WorkspaceFiles]) -> tuple[dict[str, list[Figures]], list[str]]:
    runs = [_placed(files) for files in pair]
    everything = [*runs[0], *runs[1]]
    used = [placed for placed in everything if placed.chunk.role == "train"]
    fair: list[_Placed] = []
    for placed in everything:
        is_unseen = placed.chunk.role != "train" and not any(placed.overlaps(other) for other in (*used, *fair))
        if is_unseen and all(_as_read_in(run, placed) for run in runs):
            fair.append(placed)
    if not fair:
        return {}, ["The two runs have no held-out chunk in common, so their errors cannot be compared."]
    notes, figures = [], []
    remapped = [
        placed.chunk.data.name for placed in fair if any(_as_read_in(run, placed) is not placed for run in runs)
    ]
    if remapped:
        notes.append(
            f"The runs read {listing(dict.fromkeys(remapped))} with different mappings, so each is replayed on its own "
            "reading. A mapping that shrinks the motion shrinks the error too."
        )
    for files, run in zip(pair, runs):
        changed = changed_source(files.root, provenance_of(files.asset))
        notes += [f"Since the run, {problem}; the replay uses it as it is now." for problem in changed]
        dataset = files.dataset(files.asset, [_as_aligned_in(files, run, placed) for placed in fair])
        engine = dataset.reference_engine()
        replays = [replay(experiment, engine) for experiment in dataset.experiments()]
        figures.append({"all": errors(replays)} | {made.experiment.chunk.label: errors([made]) for made in replays})
    return _side_by_side(figures), list(dict.fromkeys(notes))


def _as_aligned_in(files: WorkspaceFiles, run: Sequence[_Placed], wanted: _Placed) -> Chunk:
    """A chunk as this run read and aligned its log, or would have."""
    placed, stated = _as_read_in(run, wanted), files.config.align
    assert placed is not None
    otherwise = placed.offset if stated == "auto" else 0.0 if stated == "none" else stated
    offset = next((known.offset for known in run if known.log == placed.log), otherwise)
    return replace(placed.chunk, data=placed.chunk.data.shifted(offset - placed.offset))

"""Two runs side by side."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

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
from sysid_pipeline.support.storage import digest, restricted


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
    """A chunk, with its log's digest and the offset by which its commands were moved."""

    chunk: Chunk
    log: str
    offset: float

    def overlaps(self, other: "_Placed") -> bool:
        own, theirs = self.chunk.time, other.chunk.time
        return self.log == other.log and own[0] < theirs[-1] and theirs[0] < own[-1]


def _placed(files: WorkspaceFiles) -> list[_Placed]:
    reports = files.recording_reports()
    return [
        _Placed(chunk, digest([report["sha256"], report["mapping"].get("episodes")]), report["alignment"]["offset"])
        for chunk in files.chunks()
        for report in [reports[chunk.data.name]]
    ]


def _held_out(pair: Sequence[WorkspaceFiles]) -> tuple[dict[str, list[Figures]], list[str]]:
    placed = [_placed(files) for files in pair]
    everything = [*placed[0], *placed[1]]
    used = [each for each in everything if each.chunk.role == "train"]
    fair: list[_Placed] = []
    for each in everything:
        if each.chunk.role != "train" and not any(each.overlaps(other) for other in (*used, *fair)):
            fair.append(each)
    if not fair:
        return {}, ["Every held-out chunk of one run was fitted by the other, so their errors cannot be compared."]
    notes, figures = [], []
    for files, own in zip(pair, placed):
        changed = changed_source(files.root, provenance_of(files.asset))
        notes += [f"Since the run, {problem}; the replay uses it as it is now." for problem in changed]
        offsets = {each.log: each.offset for each in own}
        stated = files.config.align
        chunks = []
        for each in fair:  # aligned as this run aligned that log, or would have
            offset = offsets.get(each.log, each.offset if stated == "auto" else 0.0 if stated == "none" else stated)
            chunks.append(replace(each.chunk, data=each.chunk.data.shifted(offset - each.offset)))
        dataset = files.dataset(files.asset, chunks)
        engine = dataset.reference_engine()
        replays = [replay(experiment, engine) for experiment in dataset.experiments()]
        figures.append({"all": errors(replays)} | {each.experiment.chunk.label: errors([each]) for each in replays})
    return _side_by_side(figures), list(dict.fromkeys(notes))

"""A log on disk in a form from which any stretch can be plotted at once, without holding the log in memory."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from sysid_pipeline.campaign.plugins import load_plugins
from sysid_pipeline.model.recording import COMMANDS, JOINT_CHANNELS, MEASURED, Recording
from sysid_pipeline.report.series import envelope, extremes, series
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import write_json
from sysid_pipeline.telemetry.checks.lag import response_lag
from sysid_pipeline.telemetry.chunking import SplitSettings, planned_chunks, within_span
from sysid_pipeline.telemetry.columns import column_joints, fetch, field_names
from sysid_pipeline.telemetry.ingest import interpret, open_log
from sysid_pipeline.telemetry.loading import understand
from sysid_pipeline.telemetry.log import Log
from sysid_pipeline.telemetry.mapping import JointFacts, Mapping
from sysid_pipeline.telemetry.mending import with_value
from sysid_pipeline.telemetry.questions import as_drafted, questions_in

VIEW = "view.json"  # written last
RECORDING = "recording.npz"  # as the ingest stage would save it
_BLOCK = 64  # samples whose least and greatest values are kept, for wide views
_TRACE_ROWS, _TRACE_POINTS = 4000, 300
_LAG_SAMPLES = 200_000  # from which the motion's lag is taken


def _columns(log: Log, mapping: Mapping) -> Json:
    """The position's `columns`, and the `channel_columns` of every channel that has one for each joint."""
    found = {name: _columns_of(log, mapping, name) for name in mapping.channels if name in JOINT_CHANNELS}
    return {"columns": found.get("position", []), "channel_columns": found}


def _columns_of(log: Log, mapping: Mapping, channel: str) -> list[Json]:
    """Each column of a channel: its `name` in the log if it has one, and the `joint` that it is taken for."""
    entry = mapping.channels[channel]
    if entry.value is not None:
        return []
    try:
        data = fetch(log.table(entry.source, field_names(channel, entry), channel), entry, channel, "")
    except InputError:
        return []
    names = data.names or (None,) * data.values.shape[1]
    joints: list[str | None] = [None] * len(names)
    with suppress(InputError):
        joints = column_joints(data, entry.joints or mapping.joints, "")
    return [{"name": name, "joint": joint, "by_name": data.by_name} for name, joint in zip(names, joints)]


def _candidates(log: Log, draft: Mapping) -> list[Json]:
    """The draft's open questions. Each option has its `changes`, and the `traces` of one joint as it reads them."""
    found = []
    for key, question in zip(draft.open_questions, questions_in(draft)):
        record: Json = dict(question.to_json())
        channels = [key] if key in MEASURED + COMMANDS else ["position", "position_command"]
        for shown, option in zip(record["options"], question.options):
            content = draft.to_json()
            for change in option.changes:
                content = with_value(content, change.key, change.value)
            shown["traces"] = _traces(log, Mapping.parse(content, log.path), channels)
        found.append(record)
    return found


def _traces(log: Log, mapping: Mapping, channels: list[str]) -> list[Json]:
    """Of the first column that moves: each channel's `name` in the log, and its first `values`, thinned."""
    traces, column = [], None
    for channel in (name for name in channels if name in mapping.channels):
        entry = mapping.channels[channel]
        names = field_names(channel, entry)
        with suppress(InputError, IndexError):
            values = fetch(log.table(entry.source, names, channel), entry, channel, "").values[:_TRACE_ROWS]
            if column is None:
                column = int(np.argmax(np.nan_to_num(np.fmax.reduce(values) - np.fmin.reduce(values)) > 0))
            known = values[np.isfinite(values[:, column]), column]
            name = names[column] if len(names) == values.shape[1] else names[0]
            traces.append({"channel": channel, "name": name, "values": known[:: len(known) // _TRACE_POINTS + 1]})
    return traces


def _save_signals(recording: Recording, folder: Path) -> None:
    for name, signal in recording.channels.items():
        if name in MEASURED + COMMANDS:
            values: Any = signal.values.astype(np.float32)
            low, high = extremes(values, values, np.arange(0, len(values), _BLOCK))
            for part, array in (("time", signal.time), ("values", values), ("low", low), ("high", high)):
                np.save(folder / f"{name}.{part}.npy", array)


def store_log(
    path: Path,
    name: str,
    given: Mapping,
    joints: list[JointFacts],
    split: SplitSettings,
    root: Path,
    folder: Path,
    plugins: Sequence[str],
) -> None:
    """Read a log into `folder`. If the mapping does not fit it, the view has its `sources` and an `error`."""
    load_plugins(plugins, root)
    log = open_log(path, given, every_source=True)
    view: Json = {"sources": log.describe(), "mapping": given.to_json(), "error": None} | _columns(log, given)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        if "position" in given.stated:
            mapping = given
            view["questions"] = _candidates(log, given)
            recording = interpret(log, given, joints, name)
        else:
            found = understand(log, given, joints, name)
            mapping, view["questions"] = found.mapping, _candidates(log, found.mapping)
            if view["questions"]:
                view |= {"guess": as_drafted(mapping).to_json()} | _columns(log, mapping)
            recording = found.confirmed()
        view |= {"mapping": mapping.to_json(), "read": recording.columns} | _columns(log, mapping)
        del log
        _save_signals(recording, folder)
        recording.save(folder / RECORDING)
        time = recording.position.time
        lag = response_lag(within_span(recording, 0.0, time[:_LAG_SAMPLES][-1]))
        view |= {"joints": recording.joints, "channels": list(recording.channels), "origin": recording.origin}
        view |= {"duration": time[-1], "rate": 1 / recording.position.period, "response_lag": lag, "chunks": []}
        view["chunks"] = [each.model_dump(exclude_none=True) for each in planned_chunks(recording, split, root)]
    except InputError as error:
        view["error"] = error.to_json()
    write_json(folder / VIEW, view)


def _mapped(folder: Path, channel: str, part: str) -> Any:
    return np.load(folder / f"{channel}.{part}.npy", mmap_mode="r")


def window(folder: Path, channel: str, start: float, end: float, points: int, *, sampled: bool = False) -> Json:
    """A `series` named after the channel, reaching one sample past each end. `sampled` thins by skipping samples."""
    time = _mapped(folder, channel, "time")
    first, stop = max(int(np.searchsorted(time, start)) - 1, 0), min(int(np.searchsorted(time, end)) + 1, len(time))
    if sampled or stop - first <= _BLOCK * points:
        rows = slice(first, stop, max(-(-(stop - first) // points), 1) if sampled else 1)
        return series(np.array(time[rows]), {channel: np.array(_mapped(folder, channel, "values")[rows])}, points)
    blocks = slice(first // _BLOCK, -(-stop // _BLOCK))
    low, high = (np.array(_mapped(folder, channel, part)[blocks]) for part in ("low", "high"))
    return envelope(time[::_BLOCK][blocks], {channel: (low, high)}, points)

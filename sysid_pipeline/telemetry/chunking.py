"""Cut a recording into chunks. Training and held-out samples never overlap, and whatever is left out is reported."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from sysid_pipeline.model.chunk import MAX_DELAY, Chunk, Role, Stretch
from sysid_pipeline.model.recording import (
    ALL_COMMANDS,
    GAINS,
    SENT,
    Recording,
    Signal,
)
from sysid_pipeline.model.smoothing import noise_level
from sysid_pipeline.model.supports import GROUND
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.changes import (
    set_recording,
)
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.support.settings import PerJoint, Settings, per_joint
from sysid_pipeline.telemetry.breaks import segments, stale_rows
from sysid_pipeline.telemetry.manifests import manifest_chunks
from sysid_pipeline.telemetry.resampling import on_clock

_LEAST_SAMPLES = 8
_AT_REST = 0.02  # of the largest travel: a robot this near its first or last pose has not left it
_SLACK = 1e-7  # s, so that a sample exactly on a boundary falls on one side whatever the round-off
_CLOCK_FIX = "Correct the times. `clock: log` makes them the log's own instead of seconds from its start."


class Span(Settings):
    """From `start` up to but not including `end`, in seconds."""

    start: float | None = None
    end: float | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.start is not None and self.end is not None and self.start >= self.end:
            raise ValueError(f"start {self.start:g} is not before end {self.end:g}. Swap or correct them.")
        return self


class ChunkSettings(Span):
    """One entry of a recording's `chunks`."""

    name: str
    role: Role | None = None  # by default the recording's
    weight: Annotated[float, Field(gt=0)] = 1.0
    excitation: str = "unspecified"
    stiffness: PerJoint | None = None  # the gains in force, if the log lacks them
    damping: PerJoint | None = None


class SplitSettings(Span):
    """`chunks` or a `manifest`, if given, take the place of `holdout`, and may each state another role."""

    role: Role = "train"
    weight: Annotated[float, Field(gt=0)] = 1.0
    excitation: str = "unspecified"
    holdout: Annotated[float, Field(ge=0, lt=1)] = (
        0.0  # the share at the end of a training recording kept for validation
    )
    chunks: tuple[ChunkSettings, ...] = ()
    manifest: str | None = None
    clock: Literal["start", "log"] = "start"  # times count from the first sample, or are the log's own
    exclude: tuple[Stretch, ...] = ()  # replayed, but left out of the cost
    base: Literal["auto", "fixed", "free"] | None = None  # by default the robot's
    residual: Literal["auto", "replay", "torque"] = "auto"  # auto takes torque where a replay would show nothing
    load: Annotated[float, Field(ge=0)] = 0.0  # kg that the last link is known to carry in this log, beyond the model

    @field_validator("exclude")
    @classmethod
    def _forwards(cls, stretches: tuple[Stretch, ...]) -> tuple[Stretch, ...]:
        for start, end in stretches:
            if start >= end:
                raise ValueError(f"start {start:g} is not before end {end:g}. Swap or correct them.")
        return stretches


def cut(recording: Recording, settings: SplitSettings, root: Path = Path()) -> tuple[list[Chunk], list[Finding]]:
    """`root` is what a relative manifest path is relative to."""
    recording = recording.replayable()
    if not recording.commanded.any():
        fix = "Record the commands or the effort too, and map them as position_command, effort_command or effort."
        raise InputError(recording.name, "the log has no commands, so there is nothing to replay", fix)
    time = recording.position.time
    findings = list[Finding]()
    offset = recording.origin if settings.clock == "log" else 0.0
    usable = _rows(recording, settings, offset, "start and end") & _commanded(recording, findings)
    if usable.sum() < _LEAST_SAMPLES:
        raise InputError(
            recording.name,
            f"only {usable.sum()} samples have both a position and a command",
            "Check the clocks of both, and `align`.",
        )
    planned, from_start = _planned(recording, settings, usable, root)
    spans = {
        each.name: _rows(recording, each, 0.0 if from_start else offset, f"chunk '{each.name}'") & usable
        for each in planned
    }
    if len(spans) < len(planned):
        raise InputError(recording.name, "two chunks have one name", "Give each its own.")
    roles = {each.name: each.role or settings.role for each in planned}
    for one, other in combinations(planned, 2):
        if roles[one.name] != roles[other.name] and (spans[one.name] & spans[other.name]).any():
            cause = f"the {roles[one.name]} chunk '{one.name}' overlaps the {roles[other.name]} chunk '{other.name}'"
            raise InputError(recording.name, cause, "Move one, so that held-out samples are never fitted.")
    measured = {name: on_clock(signal, time) for name, signal in recording.channels.items() if name not in SENT}
    if (stale := stale_rows(recording.position)).any():
        measured = {name: np.where(stale[:, None], np.nan, values) for name, values in measured.items()}
    integral = recording.error_integral() if "position_command" in recording.channels else None
    runs = segments(recording)
    chunks, excluded = [], excluded_stretches(recording, settings)
    used = np.zeros(len(time), dtype=bool)
    for each in planned:
        pieces = [
            (run, rows)
            for run in runs
            if len(rows := np.flatnonzero(spans[each.name][run]) + run.start) >= _LEAST_SAMPLES
        ]
        if not pieces:
            raise InputError(
                recording.name,
                f"chunk '{each.name}' has fewer than {_LEAST_SAMPLES} unbroken samples",
                "Lengthen it, or check the recording for gaps.",
            )
        for number, (run, rows) in enumerate(pieces, 1):
            data = _excerpt(
                recording, measured, slice(rows[0], rows[-1] + 1), time[run.start] if run.start else -np.inf, each
            )
            carried = None if integral is None else integral[rows[0]] - integral[run.start]
            name = each.name if len(pieces) == 1 else f"{each.name}.{number}"
            chunk = Chunk(name, roles[each.name], data, each.weight * settings.weight, each.excitation, carried)
            first = np.nan_to_num(recording.position.interpolated_at(time[run.start : run.start + 1])[0])
            chunk = replace(chunk, first_position=first).skipping(excluded)
            chunk = replace(chunk, excluded=chunk.skipped).skipping(recording.skipped)
            if chunk.counted().sum() >= _LEAST_SAMPLES:
                chunks.append(_on_its_base(chunk, settings))
            used[rows] = True
    if not chunks:
        raise InputError(recording.name, "`exclude` leaves nothing of it", "Exclude less, or remove the recording.")
    if left := int((usable & ~used).sum()):
        findings.append(
            Finding(
                "unused_samples",
                "note",
                f"{left} of {len(time)} samples are in no chunk, or in a stretch too short to replay.",
            )
        )
    return chunks, findings


def planned_chunks(recording: Recording, settings: SplitSettings, root: Path) -> list[ChunkSettings]:
    """The chunks that `cut` would make before it splits them at breaks, in seconds from the recording's start."""
    recording, time = recording.replayable(), recording.position.time
    offset = recording.origin if settings.clock == "log" else 0.0
    usable = _rows(recording, settings, offset, "start and end") & _commanded(recording, [])
    planned, from_start = _planned(recording, settings, usable if usable.any() else ~usable, root)
    shift = 0.0 if from_start else offset
    first, last = (
        each if given is None else given - offset for each, given in ((0.0, settings.start), (time[-1], settings.end))
    )
    return [
        each.model_copy(
            update={
                "role": each.role or settings.role,
                "start": float(first if each.start is None else each.start - shift),
                "end": float(last if each.end is None else each.end - shift),
            }
        )
        for each in planned
    ]


def excluded_stretches(recording: Recording, settings: SplitSettings) -> list[Stretch]:
    """Those of `exclude`, in seconds from the recording's start."""
    last, offset = recording.position.time[-1], recording.origin if settings.clock == "log" else 0.0
    for start, end in settings.exclude:
        if start - offset > last or end - offset < 0:
            cause = f"exclude has {start:g} to {end:g} s, but the recording runs from {offset:g} to {last + offset:g} s"
            raise InputError(recording.name, cause, _CLOCK_FIX)
    return [(start - offset, end - offset) for start, end in settings.exclude]


def _on_its_base(chunk: Chunk, settings: SplitSettings) -> Chunk:
    if settings.base != "free":
        return chunk
    if not {"base_pose", "base_orientation"} & set(chunk.data.channels):
        cause = "its base is free, but the log has neither base_pose nor base_orientation to say where that is"
        fix = (
            "Map one of them; an IMU's quaternion is enough. "
            f"If the robot hangs in this log, set recordings.{chunk.data.name}.base=fixed."
        )
        raise InputError(chunk.label, cause, fix, changes=[set_recording("base", "fixed")])
    return replace(chunk, support=GROUND)


def within_span(recording: Recording, start: float, end: float) -> Recording:
    """The recording with only the measurements between two times."""
    channels = {
        name: signal if name in SENT else signal.rows(slice(*np.searchsorted(signal.time, [start, end + _SLACK])))
        for name, signal in recording.channels.items()
    }
    return replace(recording, channels={name: signal for name, signal in channels.items() if len(signal.time)})


def _rows(recording: Recording, span: Span, offset: float, what: str) -> np.ndarray:
    time, slack = recording.position.time, 1.5 * recording.position.period
    start, end = (
        default if value is None else value - offset
        for value, default in ((span.start, time[0]), (span.end, time[-1] + slack))
    )
    if start < time[0] - slack or start > time[-1] or end > time[-1] + slack:
        cause = (
            f"{what} runs from {start + offset:g} to {end + offset:g} s, "
            f"but the recording from {time[0] + offset:g} to {time[-1] + offset:g} s"
        )
        raise InputError(recording.name, cause, _CLOCK_FIX)
    tolerance = _SLACK + 2 * np.spacing(offset)
    return (time >= start - tolerance) & (time < end - tolerance)


def _commanded(recording: Recording, findings: list[Finding]) -> np.ndarray:
    """The samples during which the command is known."""
    time, first, last = recording.position.time, -np.inf, np.inf
    for signal in (recording.channels[name] for name in ALL_COMMANDS if name in recording.channels):
        if len(signal.time) > 1:
            first = max(first, signal.time[0] - min(signal.period, recording.position.period) - _SLACK)
            # Commands that are sent only when they change stay in force. A steady stream that stops has ended.
            if len(signal.time) > 20 and np.percentile(np.diff(signal.time), 98) < 2 * signal.period:
                last = min(last, signal.time[-1] + 3 * signal.period)
    known = (time >= first) & (time <= last)
    if not known.all():
        cause = (
            f"{(time < first).sum()} samples before the first command and {(time > last).sum()} "
            "after the last cannot be replayed, and are left out."
        )
        findings.append(
            Finding(
                "uncommanded_samples", "note" if known.mean() > 0.8 else "warning", cause, "Record commands throughout."
            )
        )
    return known


def _planned(
    recording: Recording, settings: SplitSettings, usable: np.ndarray, root: Path
) -> tuple[list[ChunkSettings], bool]:
    """The chunks, and whether their times count from the recording's start whatever `clock` says."""
    if settings.chunks:
        return list(settings.chunks), False
    if settings.manifest and (listed := manifest_chunks(root / settings.manifest, recording)):
        return [ChunkSettings.parse(entry, settings.manifest) for entry in listed], True
    if settings.role != "train" or not settings.holdout:
        return [ChunkSettings(name="all", role=settings.role, excitation=settings.excitation)], True
    time = _without_long_rests(
        recording.position if usable.all() else recording.position.rows(usable), settings.holdout
    )
    boundary = float(time[min(round(len(time) * (1 - settings.holdout)), len(time) - 1)])
    return [
        ChunkSettings(name="train", end=boundary, excitation=settings.excitation),
        ChunkSettings(name="holdout", role="validation", start=boundary, excitation=settings.excitation),
    ], True


def _without_long_rests(position: Signal, holdout: float) -> Floats:
    """The times over which the share is counted. A recorder that ran long would leave one side with no motion."""
    count, moved = len(position.time), np.zeros((2, len(position.time)), dtype=bool)
    columns = np.flatnonzero(position.present).tolist()
    travel = max((np.ptp(position.column(index)[1]) for index in columns), default=0.0)
    for index in columns:  # one at a time, since a long log fills much of the memory
        values = np.interp(position.time, *position.column(index))
        away = max(_AT_REST * travel, 8 * noise_level(values))
        moved |= [np.abs(side - side[0]) > away for side in (values, values[::-1])]
    first, after = moved.argmax(axis=1).tolist()
    moving = position.time[first if first > count / 3 else 0 : count - after if after > count * holdout / 3 else count]
    return moving if len(moving) * holdout >= _LEAST_SAMPLES else position.time


def _excerpt(
    recording: Recording, measured: dict[str, Floats], rows: slice, run_start: float, settings: ChunkSettings
) -> Recording:
    """Commands reach back before the first sample, for the delay, but never across a break."""
    time = recording.position.time[rows]
    channels = {
        name: Signal(time, values[rows]) for name, values in measured.items() if np.isfinite(values[rows]).any()
    }
    earliest = max(time[0] - MAX_DELAY, run_start)
    for name, signal in recording.channels.items():
        if name not in measured:
            later = signal.rows(
                (signal.time > earliest + _SLACK) & (signal.time <= time[-1] + 2 * min(signal.period, 0.5))
            )
            opening = np.array([earliest])
            channels[name] = Signal(
                np.append(opening, later.time), np.vstack([signal.held_at(opening + _SLACK), later.values])
            )
    for name in GAINS:
        if (given := getattr(settings, name)) is not None:
            logged = channels[name].values[0] if name in channels else np.full(len(recording.joints), np.nan)
            channels[name] = Signal(
                time[:1], per_joint(given, recording.joints, logged, f"{recording.name}: chunk '{settings.name}'")[None]
            )
    return replace(recording, channels=channels, findings=())

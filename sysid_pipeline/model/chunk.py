"""An unbroken stretch of a recording, with a part to play in the campaign."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from sysid_pipeline.artifacts.recordings import ChunkRecord
from sysid_pipeline.model.recording import SENT, EffortMeaning, Recording, Signal
from sysid_pipeline.model.supports import GROUND, STAND, Support
from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.support.storage import read_npz, write_npz

Role = Literal["train", "validation", "test"]
ROLES: tuple[Role, ...] = ("train", "validation", "test")
Stretch = tuple[float, float]  # s, start and end

# A chunk carries this much of the commands from before its start, which bounds any delay.
MAX_DELAY = 2.0
_LEAST_SAMPLES = 8


class Smoothing(NamedTuple):
    """What was done to a chunk that is fitted by torque. Arrays are (J,), by the recording's columns."""

    period: float  # s between the log's own samples
    cutoff: float  # Hz
    effort_noise: Floats  # that the filter has left, in the log's unit
    effort_sign: Floats  # by which the logged effort has been multiplied
    found_meaning: EffortMeaning | None = None  # what a regression took the effort for, where the mapping does not say


@dataclass(frozen=True, eq=False)
class Chunk:
    """In `data`, measured channels share the position's clock and commands keep their own."""

    name: str
    role: Role
    data: Recording
    weight: float = 1.0
    excitation: str = "unspecified"
    error_integral: Floats | None = None  # (J,) rad s, of command less position, from the recording's start
    unit: str | None = None  # which physical robot made it
    skipped: tuple[Stretch, ...] = ()  # replayed but not scored; the replay restarts after each
    support: Support = STAND
    excluded: tuple[Stretch, ...] = ()  # those of `skipped` that the user named
    first_position: Floats | None = None  # (J,) rad, where `error_integral` began, if that was before this chunk
    by_torque: bool = False  # it is not replayed: the torque that its motion takes is compared with its effort
    load: float = 0.0  # kg that the robot is known to carry in this log
    smoothing: Smoothing | None = None  # a dataset gives one to each chunk that is `by_torque`; no file holds it

    @property
    def integrated_from(self) -> Floats:
        """(J,) rad, the position at which the integral of the error is zero."""
        first = self.data.position.interpolated_at(self.time[:1])[0]
        return np.nan_to_num(first if self.first_position is None else self.first_position)

    @property
    def time(self) -> Floats:
        """(S,) s, of the measured samples."""
        return self.data.position.time

    @property
    def duration(self) -> float:
        """In seconds."""
        return float(self.time[-1] - self.time[0])

    @property
    def label(self) -> str:
        """RECORDING/CHUNK."""
        return f"{self.data.name}/{self.name}"

    def counted(self, samples: slice = slice(None), settle: float = 0.0) -> Mask:
        """(S,) the samples that are not skipped, nor within `settle` seconds after that."""
        time = self.time[samples]
        counted = np.ones(len(time), dtype=bool)
        for start, end in self.skipped:
            counted[np.searchsorted(time, start) : np.searchsorted(time, end + settle, side="right")] = False
        return counted

    def skipping(self, stretches: Iterable[Stretch]) -> "Chunk":
        """With those of these stretches that fall in it skipped too."""
        own = {(start, end) for start, end in stretches if start <= self.time[-1] and end >= self.time[0]}
        return replace(self, skipped=tuple(sorted({*self.skipped, *own}))) if own else self

    def head(self, seconds: float) -> "Chunk":
        """The first part, for analyses that need not see all of a long log."""
        if self.duration <= seconds:
            return self
        end = max(self.time[0] + seconds, self.time[min(8, len(self.time) - 1)])
        channels = {name: signal.rows(signal.time <= end) for name, signal in self.data.channels.items()}
        return replace(self, data=replace(self.data, channels=channels))

    def between(self, start: float, end: float, name: str) -> "Chunk":
        """A part as a chunk of its own, with the commands from before it. Times are in seconds."""
        first = min(int(np.searchsorted(self.time, start)), max(len(self.time) - _LEAST_SAMPLES, 0))
        rows = slice(first, max(int(np.searchsorted(self.time, end, side="right")), first + _LEAST_SAMPLES))
        start, end, channels = self.time[rows][0], self.time[rows][-1], {}
        for channel, signal in self.data.channels.items():
            if channel in SENT:
                opening = np.array([max(start - MAX_DELAY, signal.time[0])])
                later = signal.rows((signal.time > opening[0]) & (signal.time <= end + 2 * min(signal.period, 0.5)))
                channels[channel] = Signal(
                    np.append(opening, later.time), np.vstack([signal.held_at(opening), later.values])
                )
            else:
                channels[channel] = signal.rows(rows)
        integral = self.error_integral
        if integral is not None:
            integral = integral + self.data.error_integral()[first]
        data, origin = replace(self.data, channels=channels), None if integral is None else self.integrated_from
        return replace(self, name=name, data=data, error_integral=integral, first_position=origin)

    def describe(self) -> ChunkRecord:
        """As JSON holds it, without the signals."""
        return {
            "name": self.name,
            "role": self.role,
            "weight": self.weight,
            "excitation": self.excitation,
            "start": float(self.time[0]),
            "end": float(self.time[-1]),
            "samples": len(self.time),
            "base": self.support.base,
            "residual": "torque" if self.by_torque else "replay",
        }


def save_chunks(path: Path, chunks: Sequence[Chunk]) -> None:
    """Write chunks to one npz file."""
    headers, arrays = [], {}
    for index, chunk in enumerate(chunks):
        header, signals = chunk.data.to_arrays(f"{index}.")
        fields = {name: value for name, value in vars(chunk).items() if name != "support"}
        headers.append(fields | {"data": header, "standing": chunk.support == GROUND})
        arrays.update(signals)
    write_npz(path, {"chunks": headers}, arrays)


def load_chunks(path: Path) -> list[Chunk]:
    """The inverse of `save_chunks`."""
    header, arrays = read_npz(path)
    return [
        Chunk(
            entry["name"],
            entry["role"],
            Recording.from_arrays(entry["data"], arrays, f"{index}."),
            entry["weight"],
            entry["excitation"],
            None if entry["error_integral"] is None else np.array(entry["error_integral"], dtype=float),
            entry.get("unit"),
            tuple(map(tuple, entry.get("skipped", ()))),
            GROUND if entry.get("standing") else STAND,
            tuple(map(tuple, entry.get("excluded", ()))),
            None if entry.get("first_position") is None else np.array(entry["first_position"], dtype=float),
            entry.get("by_torque", False),
            entry.get("load", 0.0),
        )
        for index, entry in enumerate(header["chunks"])
    ]

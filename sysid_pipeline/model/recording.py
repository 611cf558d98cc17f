"""A log in SI units, with each channel on its own clock."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from sysid_pipeline.support.arrays import Floats, Json, Mask
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.support.storage import read_npz, write_npz

EffortMeaning = Literal["commanded", "motor", "link", "current"]
# By channel, for each column that it read: the log's own name for it, if any, and its joint, or None if skipped.
Columns = dict[str, list[list[str | None]]]
MEASURED = ("position", "velocity", "effort")
COMMANDS = ("position_command", "velocity_command", "effort_command")
GAINS = ("stiffness", "damping")
SERVO_SETTINGS = ("duty_gain", "voltage", "max_duty", "torque_enable")  # 1/rad, V, a share, and 1 or 0
SETTINGS = GAINS + SERVO_SETTINGS  # what a log states of the drive, in place of the asset's values
ALL_COMMANDS = (*COMMANDS, "pose_command")
SENT = ALL_COMMANDS + SETTINGS  # what is held from one sample to the next, on a clock of its own
JOINT_CHANNELS = MEASURED + COMMANDS + SETTINGS
POSE_COLUMNS = ("x", "y", "z", "qx", "qy", "qz", "qw")
# The channels whose columns are not joints. The base's are in the world, with z up.
POSES = {
    "pose": POSE_COLUMNS,
    "pose_command": POSE_COLUMNS,
    "point": POSE_COLUMNS[:3],
    "base_pose": POSE_COLUMNS,
    "base_orientation": POSE_COLUMNS[3:],
}
# And so are a gyroscope's (rad/s) and an accelerometer's (m/s^2, +9.81 up at rest), in the base's own frame.
IMU = ("base_angular_velocity", "base_acceleration")
POSES |= dict.fromkeys(IMU, POSE_COLUMNS[:3])


@dataclass(frozen=True, eq=False)
class Signal:
    """One channel's samples."""

    time: Floats  # (N,) s, increasing
    values: Floats  # (N, J), NaN where missing; a pose is (N, 7), in the order of POSE_COLUMNS

    @property
    def period(self) -> float:
        """The usual time between samples; inf for a single one."""
        return float(np.median(np.diff(self.time))) if len(self.time) > 1 else np.inf

    @property
    def present(self) -> Mask:
        """(J,) which columns have any value."""
        early = np.asarray(np.isfinite(self.values[:16]).any(axis=0))
        return early if early.all() else np.asarray(np.isfinite(self.values).any(axis=0))

    def column(self, index: int) -> tuple[Floats, Floats]:
        """One column's times and values, without its missing samples."""
        known = np.isfinite(self.values[:, index])
        return self.time[known], self.values[known, index]

    def slope(self) -> "Signal":
        """Each column's rate of change, on the same clock."""
        if len(self.time) < 2:
            return Signal(self.time, 0 * self.values)
        return Signal(self.time, np.gradient(self.held_at(self.time), self.time, axis=0))

    def held_at(self, time: Floats) -> Floats:
        """(T, J) the last value given at or before each time; before the first sample, the first."""
        held = np.full((len(time), self.values.shape[1]), np.nan)
        for index in np.flatnonzero(self.present):
            stamps, values = self.column(int(index))
            held[:, index] = values[np.maximum(np.searchsorted(stamps, time + 1e-9, side="right") - 1, 0)]
        return held

    def interpolated_at(self, time: Floats) -> Floats:
        """(T, J) linear interpolation, across missing samples too."""
        result = np.full((len(time), self.values.shape[1]), np.nan)
        for index in np.flatnonzero(self.present):
            result[:, index] = np.interp(time, *self.column(int(index)))
        return result

    def rows(self, rows: Any) -> "Signal":
        """Some of the samples."""
        return Signal(self.time[rows], self.values[rows])


@dataclass(frozen=True, eq=False)
class Recording:
    """Times count from the first position sample, which the log's own clock stamps `origin`."""

    name: str
    joints: tuple[str, ...]
    channels: dict[str, Signal]
    effort_meaning: EffortMeaning = "motor"
    pose_link: str | None = None
    origin: float = 0.0  # s
    command_shift: float = 0.0  # s by which commands have been moved later since they were recorded
    findings: tuple[Finding, ...] = ()
    replays_effort: bool = False  # `effort_command` is the measured effort, since the log has no commands
    skipped: tuple[tuple[float, float], ...] = ()  # s: where a motor or a sensor was off
    meaning_is_known: bool = False  # the mapping or the log says what the effort is, so no regression overrules it
    columns: Columns = field(default_factory=dict)  # known only where the log has just been read
    unused: tuple[str, ...] = ()  # likewise: the log's columns that no channel reads

    @property
    def position(self) -> Signal:
        """The one channel that every recording has."""
        return self.channels["position"]

    def has(self, *channels: str) -> Mask:
        """(J,) the joints for which any of these channels has values."""
        found = np.zeros(len(self.joints), dtype=bool)
        for channel in channels:
            if channel in self.channels:
                found |= self.channels[channel].present
        return found

    @property
    def commanded(self) -> Mask:
        """(J,) the joints that have a command. A pose target counts for them all."""
        return self.has(*COMMANDS) | ("pose_command" in self.channels)

    def error_integral(self) -> Floats:
        """(N, J) the integral of position command less position, up to each position sample: a PID's state."""
        time = self.position.time
        position = self.position.interpolated_at(self.position.time)
        error = self.channels["position_command"].held_at(time[:-1]) - (position[:-1] + position[1:]) / 2
        return np.cumsum(np.vstack([np.zeros(len(self.joints)), np.nan_to_num(error) * np.diff(time)[:, None]]), axis=0)

    def shifted(self, seconds: float) -> "Recording":
        """Commands, and the gains that were sent with them, moved later."""
        moved = {
            name: Signal(signal.time + seconds, signal.values) if name in SENT else signal
            for name, signal in self.channels.items()
        }
        return replace(self, channels=moved, command_shift=self.command_shift + seconds)

    def replayable(self) -> "Recording":
        """Itself, or with no commands, driven by its measured effort."""
        if self.commanded.any() or "effort" not in self.channels:
            return self
        kept = {name: signal for name, signal in self.channels.items() if name not in ("effort", *SETTINGS)}
        driven = kept | {"effort_command": self.channels["effort"]}
        return replace(self, channels=driven, replays_effort=self.effort_meaning != "commanded")

    def to_arrays(self, prefix: str = "") -> tuple[Json, dict[str, Floats]]:
        """A header and named arrays, for an npz file."""
        header = vars(self) | {"channels": list(self.channels)}
        del header["columns"], header["unused"]
        parts = ("time", "values")
        return header, {
            f"{prefix}{name}.{part}": getattr(signal, part) for name, signal in self.channels.items() for part in parts
        }

    @classmethod
    def from_arrays(cls, header: Json, arrays: dict[str, Floats], prefix: str = "") -> "Recording":
        """The inverse of `to_arrays`."""
        return cls(
            header["name"],
            tuple(header["joints"]),
            {
                name: Signal(arrays[f"{prefix}{name}.time"], arrays[f"{prefix}{name}.values"])
                for name in header["channels"]
            },
            header["effort_meaning"],
            header["pose_link"],
            header["origin"],
            header["command_shift"],
            tuple(Finding.from_json(entry) for entry in header["findings"]),
            header.get("replays_effort", False),
            tuple(map(tuple, header.get("skipped", ()))),
            header.get("meaning_is_known", False),
        )

    def save(self, path: Path) -> None:
        """Write an npz file."""
        write_npz(path, *self.to_arrays())

    @classmethod
    def load(cls, path: Path) -> "Recording":
        """The inverse of `save`."""
        return cls.from_arrays(*read_npz(path))

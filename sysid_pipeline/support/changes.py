"""What would mend a finding or an error, as data. The terminal, the page and `sysid fix` all work from this.

A check knows what is wrong with a log, but not what its mapping says already. So it states a `Change`, such as
"halve this joint's velocity". That becomes an `Edit`, a value for one key of one file, which is the same however
often it is applied.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from typing_extensions import TypedDict

Action = Literal["config", "recording", "exclude", "mapping", "rescale", "swap_joints", "swap_channels", "turn_imu"]
MAPPING_ACTIONS = ("mapping", "rescale", "swap_joints", "swap_channels", "turn_imu")  # these change how a log is read


class Edit(TypedDict):
    """`file` is relative to the workspace. `key` is dotted: of the mapping in a mapping file, else of the config."""

    file: str
    key: str
    value: Any


@dataclass(frozen=True)
class Change:
    """Made by the functions below. One that concerns a log and names no `recording` concerns them all."""

    action: Action
    key: str
    value: Any = field(hash=False)  # plain data, as JSON holds it
    recording: str | None = None

    def to_json(self) -> dict[str, Any]:
        """The keywords that make it again."""
        return dict(vars(self))


def set_config(key: str, value: Any) -> Change:
    """Give a value to a dotted key of the config."""
    return Change("config", key, value)


def set_recording(key: str, value: Any) -> Change:
    """Give a value to a key under `recordings.NAME`."""
    return Change("recording", key, value)


def exclude(stretches: list[list[float]]) -> Change:
    """Leave out these stretches of a recording, in seconds from its first sample, beside those that already are."""
    return Change("exclude", "exclude", stretches)


def set_mapping(key: str, value: Any) -> Change:
    """Give a value to a dotted key of the mapping. None removes the key."""
    return Change("mapping", key, value)


def rescale(channel: str, factor: float, joint: str | None = None, offset: float = 0.0) -> Change:
    """Multiply a channel, or `time`, by a factor and then add an offset in SI: on one joint, or on all."""
    return Change("rescale", channel, {"factor": float(factor), "offset": float(offset), "joint": joint})


def swap_joints(renamed: dict[str, str], channel: str = "") -> Change:
    """Take the columns of each joint for those of another: in one channel, or in all."""
    return Change("swap_joints", channel, renamed)


def swap_channels(one: str, other: str) -> Change:
    """Exchange what two channels read."""
    return Change("swap_channels", one, other)


def turn_imu(rpy: list[float]) -> Change:
    """Take the IMU to be turned by this roll, pitch and yaw (rad) in the base's frame, beyond what the mapping says."""
    return Change("turn_imu", "imu_rpy", rpy)

"""A stretch of a recording in which an outside force acts."""

from typing_extensions import TypedDict


class Disturbance(TypedDict):
    """Times are in seconds from the recording's first sample."""

    recording: str
    start: float
    end: float
    joints: list[str]  # that feel it, most first
    links: list[str]  # on any of which it could act, likeliest first
    force: list[float] | None  # (3,) N at its peak, on the world's axes, where the torques determine it

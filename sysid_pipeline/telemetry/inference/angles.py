"""The unit of positions that are too large to be radians."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.telemetry.mapping import JointFacts

_LARGEST_RADIANS, _LARGEST_DEGREES = 7.0, 400.0
_LEAST_TICKS = 4096


class AngleUnit(NamedTuple):
    """rad = value * scale + offset. One that a mapping has a `name` for needs neither."""

    label: str
    scale: float
    offset: float = 0.0
    name: str | None = None


_DEGREES = AngleUnit("Degrees (`unit: deg`)", np.pi / 180, name="deg")
_RADIANS = AngleUnit("Radians", 1.0, name="rad")
_NORMALIZED = AngleUnit("-100 to 100 spans each joint's range (`unit: normalized`)", np.pi / 180, name="normalized")


def possible_units(values: Floats, robot: Sequence[JointFacts], *, is_lerobot: bool) -> list[AngleUnit]:
    """For positions (N, J), the likeliest first. Empty if they can be radians."""
    peaks = np.abs(values).max(axis=0, initial=0.0)
    reaches = [max(-joint.lower, joint.upper) for joint in robot if not joint.prismatic]
    most = max([_LARGEST_RADIANS, *(1.1 * reach for reach in reaches if np.isfinite(reach))])
    if is_lerobot:
        return [_DEGREES, _NORMALIZED] if peaks.max() > _LARGEST_RADIANS else []
    if (robot and not reaches) or 2 * (peaks > most).sum() <= (peaks > 0).sum():
        return []
    if np.median(peaks[peaks > 0]) <= _LARGEST_DEGREES:
        return [_DEGREES, _RADIANS]
    others = [AngleUnit("Milliradians (`unit: mrad`)", 1e-3, name="mrad"), _DEGREES, _RADIANS]
    if (values == np.round(values)).mean() < 0.5:
        return others
    is_signed = values.min() < 0
    least = max(_LEAST_TICKS, 2 ** int(np.ceil(np.log2((1 + is_signed) * peaks.max() + 1))))
    return [*(_ticks(count, is_signed=is_signed) for count in (least, 4 * least)), *others]


def _ticks(count: int, *, is_signed: bool) -> AngleUnit:
    zero = 0 if is_signed else count // 2
    scale = float(f"{2 * np.pi / count:.10g}")
    return AngleUnit(f"Encoder ticks, {count} to a turn, with zero at {zero}", scale, float(f"{-zero * scale:.10g}"))

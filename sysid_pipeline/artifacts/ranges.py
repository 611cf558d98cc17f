"""What `sysid export --to ranges` writes."""

from typing_extensions import TypedDict

from sysid_pipeline.artifacts.analysis import ValueVerdict


class RangeRecord(TypedDict):
    """One value in SI, to be drawn uniformly from `low` to `high`. `basis` says what set the width."""

    value: float
    low: float
    high: float
    unit: str
    verdict: ValueVerdict
    basis: str  # interval, usual or units


class Samples(TypedDict):
    """Whole robots, a row each, in which values that stand in for each other vary together."""

    names: list[str]
    values: list[list[float]]


class Randomisation(TypedDict):
    """Ranges by family and then by joint or link, joint samples, and how draws from the ranges replayed."""

    parameters: dict[str, dict[str, RangeRecord]]
    samples: Samples
    verified: dict[str, float]

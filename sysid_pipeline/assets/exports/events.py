"""Randomisation ranges as the events of Isaac Lab and mjlab, whose managers have the same shape."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sysid_pipeline.artifacts.ranges import RangeRecord
from sysid_pipeline.assets.exports.ranges import SAFE_SHARE
from sysid_pipeline.assets.exports.result import Result
from sysid_pipeline.support.arrays import Json


class Event(NamedTuple):
    """One term, on one joint, actuator or body."""

    name: str
    function: str
    selects: Json  # the arguments of its SceneEntityCfg
    parameters: Json


class Spans:
    """A result's ranges, in the forms that the events take. A value that was not fitted has None."""

    def __init__(self, result: Result) -> None:
        self.result, self.ranges = result, result.randomisation()["parameters"]

    def losses(self) -> list[str]:
        """A phrase, if the events' independent draws spoil the replay."""
        share = self.result.randomisation()["verified"].get("share_within", 1.0)
        phrase = (
            f"correlations between values. The module's events() draws each on its own, and {share:.0%} of "
            "such draws replay your logs. Narrow its ranges before you train with it, or give each environment "
            "one row of `samples` from `--to ranges`"
        )
        return [phrase] * (share < SAFE_SHARE)

    def absolute(self, family: str, key: str) -> tuple[float, float] | None:
        """Low and high, in SI."""
        entry = self.ranges.get(family, {}).get(key)
        return (float(entry["low"]), float(entry["high"])) if entry else None

    def scale(self, key: str, *families: str) -> tuple[float, float] | None:
        """The factors that keep every one of these families within its range."""
        entries = [entry for name in families if (entry := self.ranges.get(name, {}).get(key)) and entry["value"] > 0]
        factors = [(float(each["low"] / each["value"]), float(each["high"] / each["value"])) for each in entries]
        return (max(low for low, _ in factors), min(high for _, high in factors)) if factors else None

    def drive(self, joint: str) -> tuple[tuple[float, float], tuple[float, float]] | None:
        """Factors on the delivered stiffness and damping."""
        stiffness, damping = (self.scale(joint, name, "gain") for name in ("stiffness", "damping"))
        return (stiffness or (1.0, 1.0), damping or (1.0, 1.0)) if stiffness or damping else None

    def links(self) -> Iterator[tuple[str, tuple[float, float] | None, dict[str, tuple[float, float]]]]:
        """Each link's name, the factors on its mass, and the offsets (m) of its centre by axis."""
        for name in self.result.robot.link_names:
            centres = {
                axis: self.ranges.get("com", {}).get(f"{name}.{axis}")
                or self.ranges.get("inertia", {}).get(f"{name}.{axis}")
                for axis in "xyz"
            }
            offsets = {
                axis: (float(each["low"] - each["value"]), float(each["high"] - each["value"]))
                for axis, each in centres.items()
                if each
            }
            factors = self.scale(name, "mass") or self.scale(f"{name}.mass", "inertia")
            yield (name, *self._load(name)) if self.absolute("payload", f"{name}.mass") else (name, factors, offsets)

    def _load(self, name: str) -> tuple[tuple[float, float], dict[str, tuple[float, float]]]:
        """The same for a link whose mass includes a fitted load."""
        loads, robot = self.ranges["payload"], self.result.robot
        load, whole = loads[f"{name}.mass"], robot.dynamics.mass[robot.link_names.index(name)]

        def change(entry: RangeRecord, factor: float) -> tuple[float, float]:
            return float(factor * (entry["low"] - entry["value"])), float(factor * (entry["high"] - entry["value"]))

        least, most = change(load, 1 / whole)
        places = {axis: loads[f"{name}.{axis}"] for axis in "xyz" if f"{name}.{axis}" in loads}
        return (1 + least, 1 + most), {axis: change(each, abs(load["value"]) / whole) for axis, each in places.items()}

    def delay_steps(self) -> dict[str, tuple[int, ...]]:
        """The fewest and most whole steps, by joint."""
        delays = self.ranges.get("delay", {})
        return {
            name: tuple(round(end / self.result.timestep) for end in (each["low"], each["high"]))
            for name, each in delays.items()
        }


def events_code(imports: Sequence[str], events: Sequence[Event], spans: Spans) -> list[str]:
    """The lines of a function that returns the terms by name, so that the actuators need none of its imports."""
    lines = [
        "",
        f"DELAY_STEPS = {spans.delay_steps()!r}  # for randomising the actuators' least and most delay",
        "",
        "",
        'def events(asset="robot"):',
        '    """Domain randomisation. Each range covers a 95% interval of the fit."""',
        *(f"    # Not represented: {phrase}." for phrase in spans.losses()),
        *(f"    {line}" for line in imports),
        "",
        "    return {",
    ]
    for event in events:
        selects = ", ".join(f"{key}={value!r}" for key, value in event.selects.items())
        parameters = ", ".join(f"{key!r}: {value!r}" for key, value in event.parameters.items())
        lines += [
            f"        {event.name!r}: EventTermCfg(",
            f"            func={event.function},",
            '            mode="startup",',
            f"            params={{'asset_cfg': SceneEntityCfg(asset, {selects}), {parameters}}},",
            "        ),",
        ]
    return [*lines, "    }"]

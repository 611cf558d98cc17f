"""Read a new log with an earlier log's mapping, keeping only those corrections that its own numbers do not contradict.

The layout says which field is which channel, and carries over. A unit, a sign, a scale or an offset may have been
mended in the recorder since, and one that is wrongly applied can pass every check: radians taken for degrees are
just a very gentle motion.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.recording import COMMANDS, MEASURED, Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.chunking import within_span
from sysid_pipeline.telemetry.ingest import interpret
from sysid_pipeline.telemetry.log import Log
from sysid_pipeline.telemetry.mapping import Mapping, joint_facts
from sysid_pipeline.telemetry.mending import with_value
from sysid_pipeline.telemetry.reading.evidence import Evidence, Setting
from sysid_pipeline.telemetry.reading.registry import read_meaning

_SECONDS = 60.0  # of a log, on which a reading is judged
_OTHER_SIZE = 3.0  # a correction smaller than this cannot be told from a gentler or a harder motion
_BETTER_BALANCE = 0.7


class Misfit(NamedTuple):
    """What speaks against one way of reading a log."""

    errors: float  # findings that would block the fit
    sizes: dict[str, float]  # the logarithm of each channel's and each joint's size, over the earlier log's
    imbalance: float  # of the robot's dynamics

    def is_below(self, other: "Misfit") -> bool:
        """Whether this reading is clearly the better one."""
        if self.errors != other.errors:
            return self.errors < other.errors
        resized = [key for key in self.sizes if abs(self.sizes[key] - other.sizes.get(key, 0)) > np.log(_OTHER_SIZE)]
        if resized:
            return sum(abs(self.sizes[key]) - abs(other.sizes.get(key, 0)) for key in resized) < 0
        return self.imbalance < _BETTER_BALANCE * other.imbalance


def _corrections(mapping: Json, joints: tuple[str, ...]) -> Json:
    """By dotted key."""
    found = {"unit": mapping["unit"]} if "unit" in mapping else {}
    for channel in ("time", *MEASURED, *COMMANDS):
        for setting in ("unit", "scale", "offset"):
            stated = mapping.get(channel, {}).get(setting)
            if isinstance(stated, list) and len(stated) == len(joints):
                stated = dict(zip(joints, stated))
            if isinstance(stated, dict):
                found |= {f"{channel}.{setting}.{joint}": value for joint, value in stated.items()}
            elif stated is not None:
                found[f"{channel}.{setting}"] = stated
    return found


def _groups(keys: list[str]) -> Iterator[frozenset[str]]:
    """Those that a change to the recorder would make needless together: all, a joint's, a kind's, a channel's, one."""
    names = {key: [*key.split(".", 2), "", ""][:3] for key in keys}
    yield frozenset(keys)
    yield frozenset(key for key in keys if not names[key][2] and names[key][0] != "time")
    for part in (2, 1, 0):
        for name in dict.fromkeys(each[part] for each in names.values() if each[part]):
            yield frozenset(key for key in keys if names[key][part] == name)
    yield from (frozenset([key]) for key in keys)


def sizes_of(recording: Recording) -> dict[str, float]:
    """The period, and the RMS of each channel of each joint."""
    sizes = {"time": recording.position.period}
    for channel in (name for name in MEASURED + COMMANDS if name in recording.channels):
        for index, joint in enumerate(recording.joints):
            values = recording.channels[channel].column(index)[1]
            if values.any():
                sizes[f"{channel}.{joint}"] = float(np.sqrt(np.mean(values**2)))
    return sizes


def misfit_of(recording: Recording, usual: dict[str, float], robot: Robot | None) -> Misfit:
    """`usual` are the `sizes_of` a log that is known to be read rightly."""
    joints, start = joint_facts(robot) if robot else [], float(recording.position.time[0])
    recording = within_span(recording, start, start + _SECONDS)
    errors = sum(finding.severity == "error" for finding in read_meaning(recording, joints).findings)
    setting = Setting({joint.name: joint for joint in joints}, robot)
    sizes = {key: float(np.log(size / usual[key])) for key, size in sizes_of(recording).items() if key in usual}
    return Misfit(errors, sizes, np.inf if errors else Evidence(recording, setting).imbalance())


def borrow_mapping(log: Log, mapping: Mapping, earlier: Recording, robot: Robot) -> tuple[Mapping, list[Finding]]:
    """`mapping` read `earlier`. The finding lists the corrections kept and dropped."""
    joints, usual = joint_facts(robot), sizes_of(earlier)
    corrections = _corrections(mapping.to_json(), earlier.joints)
    if not corrections:
        return mapping, []

    def without(dropped: frozenset[str]) -> Mapping:
        content = mapping.to_json()
        for key in {".".join(key.split(".", 2)[:2]) for key in dropped}:
            content = with_value(content, key, None)
        for key in (key for key in corrections if key not in dropped):
            content = with_value(content, key, corrections[key])
        return Mapping.parse(content, log.path) if dropped else mapping

    def misfit(dropped: frozenset[str]) -> Misfit:
        try:
            return misfit_of(interpret(log, without(dropped), joints, log.path.name), usual, robot)
        except InputError:
            return Misfit(np.inf, {}, np.inf)

    dropped, best = frozenset[str](), misfit(frozenset())
    while True:
        chosen = dropped
        for group in dict.fromkeys(_groups([key for key in corrections if key not in dropped])):
            if group and (trial := misfit(dropped | group)).is_below(best):
                chosen, best = dropped | group, trial
        if chosen == dropped:
            break
        dropped = chosen
    kept, gone = (
        listing((f"`{key}: {value}`" for key, value in corrections.items() if (key in dropped) == side), 12)
        for side in (False, True)
    )
    said = [f"This log's own numbers contradict {earlier.name}'s {gone}, so it is read without."] * bool(gone)
    said += [f"It takes {earlier.name}'s {kept}, which its own numbers do not contradict."] * bool(kept)
    return without(dropped), [Finding("borrowed_mapping", "note", " ".join(said))]

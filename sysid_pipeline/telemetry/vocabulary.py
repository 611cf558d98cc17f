"""What people often call things in logs. These words only break ties: no log needs to use them."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from sysid_pipeline.telemetry.log import Table
from sysid_pipeline.telemetry.units import TIME_UNITS

_QUANTITIES = {
    "position": "q pos position positions qpos angle angles theta ang",
    "velocity": "qd dq qdot v vel velocity velocities qvel speed omega dtheta",
    "effort": "tau torque torques effort efforts trq force",
    "stiffness": "kp stiffness",
    "damping": "kd kv damping",
}
_QUANTITY_OF = {word: quantity for quantity, words in _QUANTITIES.items() for word in words.split()}
COMMAND_WORDS = {
    "cmd",
    "command",
    "commands",
    "commanded",
    "des",
    "desired",
    "target",
    "targets",
    "ref",
    "reference",
    "setpoint",
    "goal",
}
_FIELD_COMMAND_WORDS = COMMAND_WORDS | {"con", "ctrl", "control", "action", "ff", "sp", "set", "tgt", "demand"}
MEASURED_WORDS = {
    "meas",
    "measured",
    "actual",
    "present",
    "feedback",
    "fb",
    "fbk",
    "real",
    "state",
    "act",
    "cur",
    "current",
}
# These mark another version of a signal, or nothing at all.
_VERSIONS = {"raw", "filt", "filtered", "smooth", "smoothed", "clipped", "est", "estimated", "ticks", "counts", "prev"}
_FILLERS = {"joint", "joints", "motor", "store", "data", "value", "log", "deg", "rad", "rpm", "s", "nm", "dps"}
_COMPOUNDS = {"qdes": ["q", "des"], "qref": ["q", "ref"], "qcmd": ["q", "cmd"], "dqdes": ["dq", "des"]}
_IRRELEVANT = {
    "error",
    "err",
    "fric",
    "friction",
    "ext",
    "external",
    "limit",
    "max",
    "min",
    "output",
    "multi",
    "layout",
    "imu",
    "base",
    "ee",
    "tcp",
    "pose",
    "foot",
    "scaling",
    "fraction",
}
_TIME_WORDS = {"time", "timestamp", "timestamps", "stamp", "t", "ts", "times", "tout"}


class Hint(NamedTuple):
    """What a name suggests that its columns hold."""

    channel: str | None = None
    is_command: bool = False  # with no `channel`, the name does not say of what
    is_other: bool = False  # it names something that is no channel, such as an error or a limit
    unit: str | None = None


def words_of(name: str) -> list[str]:
    """A field's name as its words."""
    return list(_words_of(name))


@lru_cache(maxsize=4096)
def _words_of(name: str) -> tuple[str, ...]:
    found = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+", name)
    return tuple(part for word in found for part in _COMPOUNDS.get(word.lower(), [word.lower()]))


def find_joint(words: list[str], joints: Sequence[str]) -> tuple[str | None, list[str]]:
    """The robot's joint with the longest name in these words, and the words that remain."""
    for drop_suffix in (False, True):
        spellings = [
            (own[:-1] if drop_suffix and own[-1:] == ["joint"] else own, joint)
            for joint in joints
            if (own := words_of(joint))
        ]
        for own, joint in sorted(spellings, key=lambda pair: -len(pair[0])):
            for start in range(len(words) - len(own) + 1):
                if own and words[start : start + len(own)] == own:
                    return joint, words[:start] + words[start + len(own) :]
    return None, words


def hint_of(words: Sequence[str], source_words: Collection[str] = ()) -> Hint:
    """From the words of a name, less its joint. `source_words` are those of its topic or file."""
    said, source = set(words or source_words), set(source_words)
    unit = next((word for word in words if word in ("deg", "rad", "rpm")), None)
    quantities = {_QUANTITY_OF[word] for word in said if word in _QUANTITY_OF}
    from_source = source & COMMAND_WORDS or ("control" in source and len(source) < 3)
    is_command = bool(said & _FIELD_COMMAND_WORDS or from_source)
    if is_command and not quantities and said & {"data", *_FIELD_COMMAND_WORDS}:
        quantities = {_QUANTITY_OF[word] for word in source if word in _QUANTITY_OF and len(word) > 2}
        if not quantities:
            return Hint(is_command=True, unit=unit)
    if len(quantities) != 1 or said & _IRRELEVANT:
        return Hint(is_other=bool(said & _IRRELEVANT), unit=unit)
    (quantity,) = quantities
    if is_command and quantity not in ("stiffness", "damping"):
        return Hint(f"{quantity}_command", True, unit=unit)
    return Hint(quantity, unit=unit)


def unknown_words(words: Sequence[str]) -> list[str]:
    """Those that say nothing of what a field holds, and so may name a joint."""
    known = _FIELD_COMMAND_WORDS | MEASURED_WORDS | _VERSIONS | _FILLERS
    return [word for word in words if word not in known and word not in _QUANTITY_OF]


def oddness(name: str) -> float:
    """Of two fields that could be one channel, the plainer name is the likelier."""
    words = words_of(name)
    return (
        len(unknown_words(words)) + 2 * len(_VERSIONS & set(words)) - 0.5 * bool(set(words) & {*MEASURED_WORDS, "rad"})
    )


def names_time(name: str) -> bool:
    """Whether a field is named like a clock."""
    return bool(set(words_of(name)) & _TIME_WORDS)


def time_fields(table: Table) -> list[str]:
    """The fields that could be the time, or only `time` itself if there is one."""
    named = [name for name, field in table.fields.items() if field.values.shape[1] == 1 and names_time(name)]
    return (
        [name for name in named if name.lower() == "time"]
        or [name for name in named if name.lower() == "timestamp"]
        or named
    )


def time_field(table: Table) -> str | None:
    """The table's time field, if exactly one could be it."""
    return found[0] if len(found := time_fields(table)) == 1 else None


def unit_in_name(name: str) -> str | None:
    """The unit of time that a field's name ends in, if any."""
    return next((word for word in words_of(name)[1:] if word in TIME_UNITS), None)

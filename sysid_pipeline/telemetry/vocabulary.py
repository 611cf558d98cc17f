"""What people call things in logs."""

import re
from collections.abc import Sequence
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


class Reading(NamedTuple):
    """What a field's name says that it holds."""

    channel: str | None  # None for a command whose quantity the name does not give
    words: tuple[str, ...]  # what the name says, less the joint: columns with the same words belong together
    joint: str | int | None  # a robot's joint, or an index
    unit: str | None


def words_of(name: str) -> list[str]:
    """A field's name as its words."""
    found = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+", name)
    return [part for word in found for part in _COMPOUNDS.get(word.lower(), [word.lower()])]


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


def read_name(name: str, joints: Sequence[str], source_words: set[str]) -> Reading | None:
    """What a field's name says that it holds, or None. `source_words` are those of its topic or file."""
    joint: str | int | None
    joint, words = find_joint(words_of(name), joints)
    if joint is None and len(digits := [word for word in words if word.isdigit()]) == 1:
        joint = int(digits[0])
        words = [word for word in words if not word.isdigit()]
    unit = next((word for word in words if word in ("deg", "rad", "rpm")), None)
    quantities = {_QUANTITY_OF[word] for word in words if word in _QUANTITY_OF}
    command = bool(
        set(words) & _FIELD_COMMAND_WORDS
        or source_words & COMMAND_WORDS
        or ("control" in source_words and len(source_words) < 3)
    )
    if command and not quantities and set(words) & {"data", *_FIELD_COMMAND_WORDS}:
        quantities = {_QUANTITY_OF[word] for word in source_words if word in _QUANTITY_OF and len(word) > 2}
        if not quantities:
            return Reading(None, tuple(words), joint, unit)
    if len(quantities) != 1 or set(words) & _IRRELEVANT:
        return None
    (quantity,) = quantities
    return Reading(
        f"{quantity}_command" if command and quantity not in ("stiffness", "damping") else quantity,
        tuple(words),
        joint,
        unit,
    )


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

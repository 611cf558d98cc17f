"""The units that a mapping or a file's header may state, and their SI values."""

import math
import re

from sysid_pipeline.support.errors import unknown_name

TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0, "h": 3600.0, "day": 86400.0}
ANGLES = {"rad": 1.0, "mrad": 1e-3, "deg": math.pi / 180, "rev": 2 * math.pi}
LENGTHS = {"m": 1.0, "cm": 1e-2, "mm": 1e-3}
# LeRobot's units: the joint's range as -100 to 100, or for a gripper as 0 to 100.
RANGE_UNITS = {"normalized": -100.0, "percent": 0.0}
_POSITIONS = ANGLES | LENGTHS
_VELOCITIES = _POSITIONS | {f"{name}/s": value for name, value in _POSITIONS.items()} | {"rpm": math.pi / 30}
CURRENTS = {"a": 1.0, "ma": 1e-3}
_EFFORTS = {"nm": 1.0, "mnm": 1e-3, "ncm": 1e-2, "nmm": 1e-3, "n": 1.0} | CURRENTS
_GAINS = {
    form.format(name): 1 / value
    for name, value in _POSITIONS.items()
    for form in ("{}", "nm/{}", "n/{}", "nms/{}", "ns/{}")
}
_BY_QUANTITY = {
    "time": TIME_UNITS,
    "position": _POSITIONS,
    "velocity": _VELOCITIES,
    "effort": _EFFORTS,
    "stiffness": _GAINS,
    "damping": _GAINS,
    "duty_gain": {f"1/{name}": 1 / value for name, value in _POSITIONS.items()},
    "voltage": {"v": 1.0, "mv": 1e-3},
    "max_duty": {},
    "torque_enable": {},
    "pose": LENGTHS,
    "base_orientation": ANGLES,
    "base_angular_velocity": _VELOCITIES,
    "base_acceleration": {"m/s^2": 1.0, "m/s2": 1.0, "g": 9.80665},
}
_SPELLINGS = {
    r"degrees?|[\u00b0\u00ba]": "deg",
    r"radians?": "rad",
    r"(seconds?|secs?)$": "s",
    r"^milli": "m",
    r"^micro": "u",
    r"^nano": "n",
    r"^min(ute)?s?$": "min",
    r"^(hours?|hrs?)$": "h",
    r"^days$": "day",
    r"^dps$": "deg/s",
    r"^rps$": "rev/s",
    r"^(rev|r)/min$": "rpm",
    r"revolutions?|turns?": "rev",
    r"met(er|re)s?": "m",
    r"[ *\u00b7]s\^?(-1|\u207b\u00b9)$": "/s",
    r"^[\u00b5\u03bc]s$": "us",
    r"normalised": "normalized",
    r"[ .*\u00b7_-]": "",
}


def spelled(unit: str) -> str:
    """A unit in the spelling that the tables use."""
    unit = unit.strip().lower()
    for pattern, plain in _SPELLINGS.items():
        unit = re.sub(pattern, plain, unit)
    return unit


def is_unit(text: str) -> bool:
    """Whether text names a unit of any channel."""
    return any(spelled(text) in table for table in _BY_QUANTITY.values())


def si_factor(channel: str, unit: str, where: str) -> float:
    """What multiplies a value in this unit to give SI."""
    table = _BY_QUANTITY[channel.removesuffix("_command")]
    if spelled(unit) not in table:
        raise unknown_name(where, "unit", unit, [*table, *(RANGE_UNITS if table is _POSITIONS else ())])
    return table[spelled(unit)]

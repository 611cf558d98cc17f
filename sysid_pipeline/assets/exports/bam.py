"""BAM's parameter JSON, which its MuJoCo controller, mjlab and Isaac Lab read: a file for one servo, else a folder."""

import json
from pathlib import Path
from urllib.parse import quote

import numpy as np

from sysid_pipeline.actuator.registry import VALUES, value_of
from sysid_pipeline.assets.bam import NAMES, NO_SPEED_LIMIT
from sysid_pipeline.assets.exports.result import DynamicResult
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.storage import write_text

SUPPORTS = ("sticking", "motor", "stiction", "load_friction", "target_speed")
KEEPS = ("loops",)
_LIMITS_SPEED = "sts3215"
_SLOW = ("load_friction_motor_stribeck", "load_friction_external_stribeck")
_QUADRATIC = ("load_friction_motor_quad", "load_friction_external_quad")
_LOAD = ("load_friction_motor", "load_friction_external")
_STRIBECK = ("friction_stribeck", "dtheta_stribeck", "alpha")


def _parameters(values: dict[str, float], servo: str) -> Json:
    """In the smallest of BAM's models that holds the values."""
    theirs = {key: values[name] if name in values else VALUES[name].neutral for key, name in NAMES.items()}
    # Without the key, BAM gives an STS3215 a limit of its own. It has none for other servos.
    speed = theirs.pop("max_velocity")
    theirs |= {"max_velocity": min(speed, NO_SPEED_LIMIT)} if servo.startswith(_LIMITS_SPEED) else {}
    if theirs["error_gain_ratio"] == 1:
        del theirs["error_gain_ratio"]
    if not theirs["friction_stribeck"]:
        theirs |= dict.fromkeys((*_SLOW, *_QUADRATIC), 0.0)
    if any(theirs[key] for key in _QUADRATIC):
        model, unused = "m6", tuple[str, ...]()
    elif any(theirs[key] for key in (*_LOAD, *_SLOW)):
        model, unused = "m5", _QUADRATIC
    else:
        model, unused = ("m2", ()) if theirs["friction_stribeck"] else ("m1", _STRIBECK)
        unused += (*_LOAD, *_SLOW, *_QUADRATIC)
    kept = {key: value for key, value in theirs.items() if key not in unused}
    return kept | {"q_offset": -values["encoder_bias"], "model": model, "actuator": servo}


def write(result: DynamicResult, path: Path) -> list[str]:
    """Write the parameters, and return what BAM cannot represent."""
    dynamics = result.robot.dynamics
    servos = (value_of(dynamics, "motor_kt") > 0) & (value_of(dynamics, "duty_gain") > 0)
    if not servos.any():
        raise InputError(
            result.asset,
            "BAM's models are of a servo with a gain register, and no joint has one",
            "Map `duty_gain` and `voltage`, and fit the family `motor`; or export --to controller.",
        )
    servo = result.servo_name()
    if servo is None:
        raise InputError(
            result.asset,
            "BAM needs the servo's name, and no log states it",
            "Set robot.bam to one of BAM's parameter files for it.",
        )
    lost = result.lost(("law", "integral", "inertials", "limits", "passive", "feedforward", "clamp", "tilt", "surface"))
    if dynamics.delay[servos].any():
        lost.append("the delay: BAM ignores `command_delay`, so delay its commands yourself")
    if np.isfinite(value_of(dynamics, "target_speed")[servos]).any() and not servo.startswith(_LIMITS_SPEED):
        lost.append(f"the target_speed, which BAM does not model for a {servo}")
    if (dynamics.gain[servos] != 1).any():
        lost.append("the gain on the servos' effort")
    volts = listing(dict.fromkeys(f"{each:g}" for each in value_of(dynamics, "voltage")[servos]))
    lost.append(f"the supply of {volts} V and the gain register: give them to BAM, which otherwise assumes its own")
    if others := np.array(result.robot.joint_names)[result.commanded & ~servos].tolist():
        lost.append(f"the drives of {listing(others)}, which have no `motor`")
    for index in np.flatnonzero(servos).tolist():
        file = path if servos.sum() == 1 else path / f"{quote(result.robot.joint_names[index], safe='')}.json"
        content = _parameters(dynamics.of_joint(index), servo) | {"provenance": result.comment_lines(lost)}
        write_text(file, json.dumps(content, indent=4) + "\n")
    return lost

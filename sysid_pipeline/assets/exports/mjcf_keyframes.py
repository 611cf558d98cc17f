"""Keep a keyframe's controls meaningful when the actuators change."""

from typing import Any
from xml.etree.ElementTree import Element

from sysid_pipeline.assets.exports.mjcf_elements import set_attributes
from sysid_pipeline.assets.exports.result import Result
from sysid_pipeline.assets.mjcf.compile import compile_mjcf
from sysid_pipeline.assets.mjcf.names import joint_name


def actuators_of(root: Element) -> list[Element]:
    """In compiled order, without comments."""
    return [each for each in root.iterfind("actuator/*") if isinstance(each.tag, str)]


def update_keyframes(root: Element, before: list[Element], result: Result) -> list[str]:
    """`before` are the source's actuators. Returns what was lost."""
    keys = root.findall("keyframe/key")
    if not any("ctrl" in key.attrib for key in keys):
        return []
    model = compile_mjcf(result.source)
    if (model.nu, model.nkey) != (len(before), len(keys)):
        for key in keys:
            key.attrib.pop("ctrl", None)
        return ["the keyframes' `ctrl`"]
    for number, key in enumerate(keys):
        if "ctrl" in key.attrib:
            controls = [_control(model, number, before, each, result) for each in actuators_of(root)]
            set_attributes(key, {"ctrl": controls})
    return []


def _control(model: Any, key: int, before: list[Element], actuator: Element, result: Result) -> float:
    """A control that meant the same before keeps its value. A new servo holds the keyframe's pose."""
    old = before.index(actuator) if actuator in before else None
    control = 0.0 if old is None else float(model.key_ctrl[key, old])
    names = result.robot.joint_names
    if old is not None and "tendon" in actuator.attrib and actuator.tag == "position":
        gain, bias, gear = _law(model, old)
        return -gain * control / (bias[1] * gear) if bias[1] else control
    if actuator.get("joint") not in names or not result.commanded[joint := names.index(actuator.get("joint", ""))]:
        return control
    gain, bias, gear = (1.0, (0.0, 0.0, 0.0), 1.0) if old is None else _law(model, old)
    if result.servo[joint]:
        if bias[1]:
            return -gain * control / (bias[1] * gear)
        own = next(index for index in range(model.njnt) if joint_name(model, index) == names[joint])
        return float(model.key_qpos[key, model.jnt_qposadr[own]])
    if result.speed_servo[joint]:
        return -gain * control / (bias[2] * gear) if bias[2] and not bias[1] else 0.0
    return 0.0 if any(bias) else gain * gear * control


def _law(model: Any, actuator: int) -> tuple[float, tuple[float, ...], float]:
    bias = model.actuator_biasprm[actuator, :3] * bool(model.actuator_biastype[actuator])
    gear = model.actuator_gear[model.actuator_outadr[actuator], 0]
    return float(model.actuator_gainprm[actuator, 0]), tuple(bias.tolist()), float(gear)

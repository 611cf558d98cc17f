"""MuJoCo's `pid` and `dcmotor` actuators, as a PD drive and the effects that stand for the rest of their laws.

The places of their numbers in `gainprm`, `dynprm` and `biasprm` are those of MuJoCo's `mj_fwdActuation`.
"""

from dataclasses import replace
from typing import Any

import mujoco
import numpy as np

from sysid_pipeline.assets.mjcf.actuators import UNLIMITED, AffineActuator

_INPUT = mujoco.mjtCtrlInput
_CONTROLLED = int(_INPUT.mjINPUT_POS) | int(_INPUT.mjINPUT_VEL) | int(_INPUT.mjINPUT_FF)
_ANY_VOLTAGE = 1e6  # V, for a motor whose input has no range


def _with_loop(
    plain: AffineActuator, inputs: int, gains: tuple[float, float, float], integral_limit: float, slew: float
) -> AffineActuator:
    """`gains` are proportional, integral and derivative. A limit of 0 means none."""
    (proportional, integral, derivative), gear = gains, abs(plain.gear)
    further = {"integral": integral * gear**2}
    if integral_limit > 0:
        further["integral_limit"] = integral_limit / gear
    if slew > 0:
        further["target_speed"] = slew / gear
    # The range is that of the first input, which clips a position only if that is one.
    control_range = plain.control_range if inputs & int(_INPUT.mjINPUT_POS) else UNLIMITED
    bias = (0.0, -proportional, -derivative)
    return replace(plain, gain=proportional or 1.0, bias=bias, control_range=control_range, further=further)


def pid(model: Any, index: int, plain: AffineActuator) -> AffineActuator:
    """`plain` has the actuator's gear, ranges and delay."""
    gains = (-model.actuator_biasprm[index, 1], model.actuator_gainprm[index, 0], -model.actuator_biasprm[index, 2])
    integral_limit, slew = model.actuator_dynprm[index, :2]
    return _with_loop(plain, int(model.actuator_ctrlspec[index]), gains, integral_limit, slew)


def dc_motor(model: Any, index: int, plain: AffineActuator) -> AffineActuator:
    """Its controller cancels the back-EMF until the supply runs out, which is a torque-speed line."""
    resistance, constant, _, _, proportional, integral, derivative, supply = model.actuator_gainprm[index, :8]
    dynamics, mechanics = model.actuator_dynprm[index], model.actuator_biasprm[index]
    inputs, gear = int(model.actuator_ctrlspec[index]), abs(plain.gear)
    if inputs & _CONTROLLED:
        motor = _with_loop(plain, inputs, (proportional, integral, derivative), dynamics[8], dynamics[7])
        line = {"stall_effort": gear * constant * supply / resistance, "no_load_speed": supply / (gear * constant)}
        further = motor.further | (line if supply > 0 else {})
    else:
        motor = replace(plain, gain=constant / resistance, bias=(0.0, 0.0, 0.0), control_range=UNLIMITED)
        voltage = min(float(np.abs(plain.control_range).max()), _ANY_VOLTAGE)
        further = {"motor_kt": gear * constant, "motor_resistance": resistance, "voltage": voltage}
    if dynamics[5] > 0:
        further["friction"] = gear * mechanics[3]
    parts = {
        "inductance": dynamics[0] > 0,
        "heating": dynamics[2] > 0,
        "cogging": mechanics[0] != 0,
        "LuGre friction beyond its Coulomb part": dynamics[5] > 0,
    }
    return replace(motor, further=further, left_out=tuple(part for part, has_it in parts.items() if has_it))


# By MuJoCo's type of gain.
NATIVE_SERVOS = {int(mujoco.mjtGain.mjGAIN_PID): pid, int(mujoco.mjtGain.mjGAIN_DCMOTOR): dc_motor}

"""A voltage-driven servo: a clipped duty cycle on a DC motor, whose back-EMF brakes it.

With a gain register, `duty_gain` is the duty for each radian of error. Without one, the PD law says what is asked
of the motor at standstill.
"""

from numpy import absolute, clip, where

from sysid_pipeline.actuator.effect import Effect, Number, Range, Scales, Value

_USUAL_VOLTAGE = 12.0  # V; where a log states none, only the stall effort and the no-load speed mean anything


def drive_motor(
    effort: Number,
    drive_damping: Number,
    target: Number,
    reading: Number,
    rate: Number,
    motor_kt: Number,
    motor_resistance: Number,
    duty_gain: Number,
    duty_ratio: Number,
    voltage: Number,
    max_duty: Number,
) -> Number:
    """effort = kt (voltage duty - kt rate) / R."""
    per_volt = motor_kt / motor_resistance
    asked = where(duty_gain > 0.0, duty_ratio * duty_gain * (target - reading) * voltage * per_volt, effort)
    stall, braking = max_duty * voltage * per_volt, motor_kt * per_volt
    responsive = where((duty_gain <= 0.0) & (absolute(asked) < stall), drive_damping, 0.0)
    effort = where(motor_kt > 0.0, clip(asked, -stall, stall) - braking * rate, effort)
    drive_damping = where(motor_kt > 0.0, responsive + braking, drive_damping)
    return effort, drive_damping


def _voltage(size: Scales) -> float:
    return size.logged.get("voltage", _USUAL_VOLTAGE)


def _kt(size: Scales) -> Range:
    unloaded = _voltage(size) / size.speed  # the constant at which the peak speed would be the no-load speed
    return Range(unloaded / 50, 3 * unloaded, unloaded / 500, positive=True, start=unloaded / 1.5)


def _resistance(size: Scales) -> Range:
    stalled = _voltage(size) ** 2 / (size.speed * size.effort)
    return Range(stalled / 1000, 10 * stalled, stalled / 10_000, positive=True, start=stalled / 3)


EFFECT = Effect(
    "motor",
    {"drive": drive_motor},
    switches=("motor_kt",),
    values=(
        Value("motor_kt", "N m/A", 0.0, 2.0, "motor", "kt", _kt),
        Value("motor_resistance", "ohm", 1.0, 9.0, "motor", "resistance", _resistance),
        Value("voltage", "V", _USUAL_VOLTAGE),
        Value("duty_gain", "1/rad", 0.0),
        Value("duty_ratio", "", 1.0),  # a correction to the register's scale
        Value("max_duty", "", 1.0),
    ),
    needs="servo",
    exposed_by="large steps, at several gains",
)

"""The actuator's effects once more, for the known-truth simulator, written apart from `actuator` on purpose."""

import math

import numpy as np

from sysid_pipeline.support.arrays import Floats

KNOWN = {
    "sticking",
    "effort_centre",
    "target_lag",
    "target_speed",
    "target_acceleration",
    "dead_band",
    "friction_feedforward",
    "cascade",
    "motor",
    "angle_friction",
    "stiction",
    "load_friction",
    "spring",
    "torque_speed",
    "backlash",
    "elasticity",
}
AT_THE_JOINT = {"sticking", "angle_friction", "stiction", "load_friction", "spring"}
Values = dict[str, Floats]  # every declared value, each (n,)


def lagged(commands: Floats, values: Values, step: float) -> Floats:
    """Commands (K, n) through the first-order filter."""
    result = commands.copy()
    for joint in np.flatnonzero(values["target_lag"]):
        keep = math.exp(-step / values["target_lag"][joint])
        for row in range(1, len(commands)):
            result[row, joint] = keep * result[row - 1, joint] + (1 - keep) * commands[row - 1, joint]
    return result


def profiled(goals: Floats, values: Values, step: float) -> Floats:
    """The firmware's own targets (K, n) for these goals."""
    result = goals.copy()
    limits = zip(values["target_acceleration"], values["target_speed"], values["target_release"])
    for joint, (acceleration, fastest, release) in enumerate(limits):
        if math.isinf(acceleration) and math.isinf(fastest):
            continue
        column = goals[:, joint].tolist()
        target, ramp, speed, since = column[0], column[0], 0.0, 0
        for row in range(1, len(column)):
            gap, since = column[row] - target, since + 1 if abs(column[row] - column[row - 1]) < 1e-9 else 0
            if math.isinf(acceleration) or since * step > release:
                target, speed = column[row], 0.0
            else:
                half = acceleration * step / 2
                wanted = math.copysign(
                    min(math.sqrt(half**2 + 2 * acceleration * abs(gap)) - half, abs(gap) / step, fastest), gap
                )
                speed = min(max(wanted, speed - acceleration * step), speed + acceleration * step)
                target += speed * step
            result[row, joint] = ramp = ramp + min(max(target - ramp, -fastest * step), fastest * step)
    return result


def motor_effort(asked: Floats, slope: Floats, error: Floats, speed: Floats, values: Values) -> tuple[Floats, Floats]:
    """The effort (n,) of a voltage-driven servo and its fall with speed; where there is none, those given."""
    kt, resistance, volts, register = (
        values[name] for name in ("motor_kt", "motor_resistance", "voltage", "duty_gain")
    )
    duty = np.where(
        register > 0, values["duty_ratio"] * register * error, asked * resistance / (np.maximum(kt, 1e-30) * volts)
    )
    current = (volts * np.clip(duty, -values["max_duty"], values["max_duty"]) - kt * speed) / resistance
    passes = (register == 0) & (np.abs(duty) < values["max_duty"])
    return np.where(kt > 0, kt * current, asked), np.where(kt > 0, slope * passes + kt**2 / resistance, slope)


def friction_loss(
    coulomb: Floats, angle: Floats, speed: Floats, motor: Floats, external: Floats, values: Values
) -> Floats:
    """The most that dry friction can resist (n,), under the motor's and the outside torque."""
    place = (angle - values["angle_centre"]) / values["angle_reach"]
    size = np.minimum(np.abs(place), 1.0)
    eased = np.sign(place) * np.where(size < 0.8, size, 0.9 - 2.5 * (1 - size) ** 2)
    total = coulomb * np.exp(values["angle_slope"] * eased + values["angle_curve"] * eased**2)
    total += np.abs(values["load_motor"] * motor - values["load_external"] * external)
    near_rest = values["stiction_excess"] + np.abs(
        values["load_motor_stribeck"] * motor - values["load_external_stribeck"] * external
    )
    driving = np.abs(motor) > np.abs(external)
    near_rest += (motor * external < 0) * np.where(
        driving, values["load_external_quad"] * external**2, values["load_motor_quad"] * motor**2
    )
    curve = np.exp(-(np.abs(speed / values["stiction_speed"]) ** values["stiction_shape"]))
    return total + (values["stiction_excess"] > 0) * curve * near_rest


def friction_push(targets: Floats, values: Values, step: float) -> Floats:
    """The effort (K, n) that is fed forward along these targets."""
    period, behind, push = values["feedforward_period"], targets[0], np.zeros(targets.shape)
    for row, target in enumerate(targets if values["friction_feedforward"].any() else ()):
        behind = behind + (1 - np.exp(-step / period)) * (target - behind)
        push[row] = np.clip((target - behind) / period / values["feedforward_speed"], -1, 1)
    return push * values["friction_feedforward"]

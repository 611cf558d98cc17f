"""The effects in the order in which they act, and what follows from their declarations."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib import import_module

import numpy as np

from sysid_pipeline.actuator.effect import UNLIMITED, Effect, Number, Value, signature_of
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats, Mask

_MODULES = (
    "encoder",
    "target_lag",
    "target_acceleration",
    "target_speed",
    "friction_feedforward",
    "dead_band",
    "pd",
    "cascade",
    "integral",
    "gain",
    "motor",
    "torque_speed",
    "clamp",
    "friction",
    "angle_friction",
    "stiction",
    "load_friction",
    "spring",
    "gear_play",
)
EFFECTS: dict[str, Effect] = {name: import_module(f"{__package__}.{name}").EFFECT for name in _MODULES}
VALUES: dict[str, Value] = {value.name: value for effect in EFFECTS.values() for value in effect.values}
# The effect behind each family that an effect declares.
EFFECT_OF = {value.family: effect for effect in EFFECTS.values() for value in effect.values if value.family}
# Of the switches that are not declared values.
_NEUTRAL = {"integral": 0.0} | {name: value.neutral for name, value in VALUES.items()}
USER_EFFECTS: dict[str, str] = {}  # the plugin that defines each effect of the user's, by the effect's name


def add_effect(effect: Effect, plugin: str) -> None:
    """A user's effect acts after the built-in ones. It replaces an earlier one of the user's with its name."""
    USER_EFFECTS[effect.name] = plugin
    EFFECTS[effect.name] = effect
    for value in effect.values:
        VALUES[value.name], _NEUTRAL[value.name] = value, value.neutral
        if value.family:
            EFFECT_OF[value.family] = effect


def user_values() -> set[str]:
    """The names of the values that the user's effects declare."""
    return {value.name for name in USER_EFFECTS for value in EFFECTS[name].values}


def value_of(dynamics: Dynamics, name: str) -> Floats:
    """(..., J) a declared value, which is neutral where the robot does not state it."""
    stated = dynamics.effects.get(name)
    return np.full(dynamics.gain.shape, VALUES[name].neutral) if stated is None else stated


def switched_on(effect: Effect, values: Mapping[str, Floats]) -> Mask | bool:
    """Where an effect acts, in the shape of the values."""
    on: Mask | bool = not effect.switches
    for name in effect.switches:
        if name in values:
            on = on | (np.minimum(values[name], UNLIMITED) != min(_NEUTRAL[name], UNLIMITED))
    return on


def features_of(dynamics: Dynamics) -> dict[str, Mask]:
    """What a robot has beyond a plain drive and plain friction, by family, each with its joints (J,).

    Whatever an engine or an export does not list as supported is refused or reported from this.
    """
    found: dict[str, Mask] = {}
    for name, stated in dynamics.effects.items():
        value = VALUES[name]
        if any(name in effect.switches for effect in EFFECTS.values()) or name in ("sticking", "effort_centre"):
            on = stated > 0 if name == "sticking" else stated != value.neutral
            if (on := on.reshape(-1, on.shape[-1]).any(axis=0)).any():
                found[value.family or name] = np.logical_or(found.get(value.family or name, on), on)
    return found


def without(dynamics: Dynamics, features: Iterable[str]) -> Dynamics:
    """The robot with these features neutral."""
    dropped = set(features)
    return replace(
        dynamics,
        effects={name: each for name, each in dynamics.effects.items() if (VALUES[name].family or name) not in dropped},
    )


def run_hook(hook: str, effects: Iterable[Effect], signals: dict[str, Number]) -> None:
    """Run a hook's steps on arrays, updating `signals`, which also holds the values and the state."""
    for step in (effect.steps[hook] for effect in effects if hook in effect.steps):
        reads, writes = signature_of(step)
        result = step(*(signals[name] for name in reads))
        signals.update(zip(writes, result if len(writes) > 1 else [result]))

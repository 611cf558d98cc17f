"""The parameter families: what each changes, where it applies, and its default range.

Those of the actuator's effects come from their declarations.
"""

from functools import lru_cache

import numpy as np

from sysid_pipeline.actuator.effect import Range
from sysid_pipeline.actuator.registry import EFFECT_OF, EFFECTS, USER_EFFECTS, add_effect
from sysid_pipeline.actuator.vetting import vet_effect
from sysid_pipeline.estimation.settings import Uncertainty
from sysid_pipeline.estimation.terms.family import EffectFamily, Family
from sysid_pipeline.estimation.terms.magnitudes import Magnitudes
from sysid_pipeline.estimation.terms.scene_families import SCENE_FAMILIES
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.inertia import from_entries, from_second_moment, to_entries, to_second_moment
from sysid_pipeline.model.robot import FRAME_MASS
from sysid_pipeline.support.arrays import Floats, Mask


class _Mass(Family):
    """Changes density, so the inertia scales too."""

    def write(self, batch: Dynamics, index: int, values: Floats) -> None:
        batch.inertia[:, index] *= (values[:, 0] / batch.mass[:, index])[:, None, None]
        batch.mass[:, index] = values[:, 0]


@lru_cache(maxsize=1024)
def _spread_of_mass(mass: float, inertia: tuple[float, ...]) -> Floats:
    """(6,) the entries of `_Inertia`'s U. Each of a link's ten parameters asks for them, many times."""
    variances, axes = np.linalg.eigh(to_second_moment(np.reshape(inertia, (3, 3))) / mass)
    covariance = axes * np.maximum(variances, 1e-12 if variances[0] > 0 else 1e-4 * variances[2] + 1e-8) @ axes.T
    return to_entries(np.linalg.cholesky(covariance[::-1, ::-1])[::-1, ::-1])


class _Inertia(Family):
    """All ten numbers of a link, as the Cholesky factor of its pseudo-inertia (Rucker and Wensing, 2022).

    The factor is sqrt(mass) [[U, com], [0, 1]], where U U^T is the covariance of the mass about its centre and U is
    upper triangular. Mass and U's diagonal are searched as logarithms, so every candidate is a physical body.
    """

    def read(self, dynamics: Dynamics, index: int) -> Floats:
        mass, com, inertia = dynamics.of_link(index)
        return np.concatenate([[mass], com, _spread_of_mass(float(mass), tuple(inertia.ravel().tolist()))])

    def write(self, batch: Dynamics, index: int, values: Floats) -> None:
        upper = np.triu(from_entries(values[:, 4:]))
        batch.mass[:, index], batch.com[:, index] = values[:, 0], values[:, 1:4]
        batch.inertia[:, index] = values[:, :1, None] * from_second_moment(upper @ np.swapaxes(upper, 1, 2))


def _source(sizes: Magnitudes, field: str, index: int) -> float:
    return float(getattr(sizes.robot.dynamics, field)[index])


def _friction(sizes: Magnitudes, joint: int, _: int) -> Range:
    return Range(0.0, max(sizes.effort[joint], 5 * _source(sizes, "friction", joint)), 0.002 * sizes.effort[joint])


def _viscous(sizes: Magnitudes, joint: int, _: int) -> Range:
    most = 2 * sizes.effort[joint] / sizes.speed[joint]
    return Range(0.0, max(most, 10 * _source(sizes, "viscous", joint)), 0.001 * most)


def _armature(sizes: Magnitudes, joint: int, _: int) -> Range:
    most = max(10 * sizes.inertia[joint], 2 * sizes.effort[joint] / sizes.acceleration[joint])
    return Range(0.0, max(most, 10 * _source(sizes, "armature", joint)), 0.0005 * most)


def _stiffness(sizes: Magnitudes, joint: int, _: int) -> Range:
    # Full effort at an error of between 2 rad and 5 mrad, or anything within the per-degree mistake of the asset's.
    stated = _source(sizes, "stiffness", joint)
    effort = sizes.effort[joint]
    lower = min(effort / 2, stated / 200 if stated else np.inf)
    return Range(lower, max(200 * effort, 100 * stated), lower)


def _damping(sizes: Magnitudes, joint: int, _: int) -> Range:
    most = 20 * sizes.effort[joint] / sizes.speed[joint]
    return Range(0.0, max(most, 100 * _source(sizes, "damping", joint)), 0.0002 * most)


def _integral(sizes: Magnitudes, joint: int, _: int) -> Range:
    stiffness = _source(sizes, "stiffness", joint) or 50 * sizes.effort[joint]
    return Range(0.0, max(20 * stiffness, 10 * _source(sizes, "integral", joint)), 0.01 * stiffness)


def _delay(sizes: Magnitudes, joint: int, _: int) -> Range:
    return Range(
        0.0, max(float(np.clip(1.5 * sizes.lag, 0.1, 0.6)), min(2 * _source(sizes, "delay", joint), 2.0)), 0.002, False
    )


def _encoder_bias(sizes: Magnitudes, joint: int, _: int) -> Range:
    most = max(0.02 if sizes.robot.joints[joint].prismatic else 0.2, 2 * abs(_source(sizes, "encoder_bias", joint)))
    return Range(-most, most, most / 20, False, spread=most / 4)


def _effort_limit(sizes: Magnitudes, joint: int, _: int) -> Range:
    stated = _source(sizes, "effort_limit", joint)
    upper = 3 * (stated if np.isfinite(stated) else sizes.effort[joint])
    return Range(upper / 100, upper, upper / 100, positive=True)


def _limit(sizes: Magnitudes, joint: int, side: int) -> Range:
    """From a little inside the furthest measured position to beyond the asset's limit."""
    outward, furthest = (1.0, sizes.highest[joint]) if side else (-1.0, sizes.lowest[joint])
    stated = _source(sizes, ("lower", "upper")[side], joint)
    travel = max(sizes.highest[joint] - sizes.lowest[joint], 0.01)
    beyond = max(outward * (stated - furthest), 0.0) if np.isfinite(stated) else 0.0
    lower, upper = sorted((furthest - 0.2 * outward * travel, furthest + outward * (beyond + 0.3 * travel)))
    return Range(lower, upper, 0.1 * travel, False, spread=travel)


def _link_size(sizes: Magnitudes, link: int) -> float:
    """A length (m) that spans the link."""
    robot = sizes.robot
    mass, com, inertia = robot.source_dynamics.of_link(link)
    reach = [np.linalg.norm(child.link_to_parent[:3, 3]) for child in robot.links if child.parent == link]
    return float(max(2 * np.sqrt(np.trace(inertia) / (2 * mass)), np.linalg.norm(com), *reach, 0.02))


def _mass(sizes: Magnitudes, link: int, _: int) -> Range:
    mass = sizes.robot.source_dynamics.mass[link]
    return Range(mass / 20, 20 * mass, mass / 100, positive=True)


def _com(sizes: Magnitudes, link: int, axis: int) -> Range:
    centre = sizes.robot.source_dynamics.com[link, axis]
    size = _link_size(sizes, link)
    return Range(centre - size, centre + size, size / 5, False, spread=size / 20)


def _inertia(sizes: Magnitudes, link: int, component: int) -> Range:
    if component < 4:
        return _com(sizes, link, component - 1) if component else _mass(sizes, link, 0)
    entry = FAMILIES["inertia"].read(sizes.robot.source_dynamics, link)[component]
    size = _link_size(sizes, link)
    if component < 7:
        return Range(min(entry / 30, size / 300), max(3 * entry, size), size / 50, spread=0.25, positive=True)
    return Range(entry - size / 2, entry + size / 2, size / 10, False, spread=size / 20)


def _current_scale(sizes: Magnitudes, joint: int, _: int) -> Range:
    guess = _source(sizes, "current_scale", joint)
    if sizes.by_torque[joint] and guess > 0:
        return Range(guess / 30, 30 * guess, guess / 1000, positive=True, spread=0.5)
    return Range(-30 * abs(guess), 30 * abs(guess), abs(guess) / 10, False)


def _effort_offset(sizes: Magnitudes, joint: int, _: int) -> Range:
    effort = sizes.effort[joint]
    return Range(-effort, effort, effort / 50, False, spread=effort / 100)


def _effort_lag(sizes: Magnitudes, *_: int) -> Range:
    return Range(-0.05, 0.05, 0.005, False, spread=sizes.uncertainty.effort_lag or Uncertainty().effort_lag)


def _moving_links(sizes: Magnitudes) -> Mask:
    robot = sizes.robot
    moved = [
        sizes.support.moves_base or sizes.simulated[robot.joints_above(link)].any() for link in range(len(robot.links))
    ]
    return np.array(moved) & (robot.source_dynamics.mass > FRAME_MASS)


_FACTOR = ("mass", "x", "y", "z", "u_xx", "u_yy", "u_zz", "u_xy", "u_xz", "u_yz")
FAMILIES: dict[str, Family] = {
    "friction": Family("N m", "slow reversals", _friction, lambda sizes: sizes.has_motor, ("friction",)),
    "viscous": Family("N m s/rad", "sweeps at several speeds", _viscous, lambda sizes: sizes.has_motor, ("viscous",)),
    "armature": Family("kg m^2", "fast chirps", _armature, lambda sizes: sizes.has_motor, ("armature",)),
    "stiffness": Family(
        "N m/rad", "holds under load, and steps", _stiffness, lambda sizes: sizes.asset_stiffness, ("stiffness",)
    ),
    "damping": Family(
        "N m s/rad",
        "steps or chirps, with velocity targets or effort logged",
        _damping,
        lambda sizes: sizes.asset_damping,
        ("damping",),
    ),
    "integral": Family("N m/(rad s)", "long holds under load", _integral, lambda sizes: sizes.servo, ("integral",)),
    "gain": Family(
        "",
        "holds under load, or any motion with effort logged",
        lambda *_: Range(0.1, 4.0, 0.1, positive=True),
        lambda sizes: sizes.commanded & ~sizes.strength_in_law,
        ("gain",),
    ),
    "delay": Family("s", "steps or fast chirps", _delay, lambda sizes: sizes.commanded, ("delay",), shared=True),
    "encoder_bias": Family(
        "rad",
        "holds at many poses under gravity",
        _encoder_bias,
        lambda sizes: sizes.simulated,
        ("encoder_bias",),
        signed=True,
    ),
    "effort_limit": Family(
        "N m",
        "steps large enough to saturate the motor",
        _effort_limit,
        lambda sizes: sizes.commanded,
        ("effort_limit",),
    ),
    "limits": Family(
        "rad",
        "pushing gently against both stops",
        _limit,
        lambda sizes: sizes.simulated,
        ("lower", "upper"),
        ("lower", "upper"),
        signed=True,
    ),
    "mass": _Mass(
        "kg", "holds at many poses, with known gains or effort logged", _mass, _moving_links, ("mass",), on_links=True
    ),
    "com": Family(
        "m",
        "holds at many poses, with known gains or effort logged",
        _com,
        _moving_links,
        ("com",),
        ("x", "y", "z"),
        True,
        signed=True,
    ),
    "inertia": _Inertia(
        "m",
        "fast multisines on all joints at once, with effort logged",
        _inertia,
        _moving_links,
        ("mass", "com", "inertia"),
        _FACTOR,
        True,
        signed=True,
    ),
    "effort_offset": EffectFamily(
        "N m",
        "motion both ways, at many poses",
        _effort_offset,
        lambda sizes: sizes.by_torque,
        ("effort_offset",),
        signed=True,
    ),
    "effort_lag": EffectFamily(
        "s",
        "reversals and fast motion",
        _effort_lag,
        lambda sizes: sizes.by_torque,
        ("effort_lag",),
        shared=True,
        signed=True,
    ),
    **{name: EffectFamily.declared(name) for name in EFFECT_OF},
    **SCENE_FAMILIES,
}
EFFORT_SENSOR = ("effort_offset", "effort_lag")  # the families that go with any fit by torque
# Fitted beside any family when effort is logged as current. It describes the log, and not how the robot moves.
CURRENT_SCALE = "current_scale"
_NUISANCE = EffectFamily(
    "per N m", "any motion", _current_scale, lambda sizes: sizes.logs_current, (CURRENT_SCALE,), signed=True
)


def family_named(name: str) -> Family:
    """An entry of `FAMILIES`, or the scale of a logged current."""
    return _NUISANCE if name == CURRENT_SCALE else FAMILIES[name]


def add_user_effect(given: object, plugin: str) -> None:
    """Register a plugin's effect, and a family for each that it declares."""
    name = getattr(given, "name", "")
    if EFFECTS.get(name) is given:
        return
    replaced = [family for family, effect in EFFECT_OF.items() if effect.name == name and name in USER_EFFECTS]
    effect = vet_effect(given, plugin, FAMILIES.keys() - replaced)
    add_effect(effect, plugin)
    FAMILIES.update({value.family: EffectFamily.declared(value.family) for value in effect.values if value.family})

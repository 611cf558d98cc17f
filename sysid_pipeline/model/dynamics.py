"""Every number of a robot that a fit can change."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sysid_pipeline.support.arrays import Floats

JOINT_DEFAULTS = {
    "friction": 0.0,
    "viscous": 0.0,
    "armature": 0.0,
    "stiffness": 0.0,
    "damping": 0.0,
    "integral": 0.0,
    "gain": 1.0,
    "delay": 0.0,
    "encoder_bias": 0.0,
    "effort_limit": np.inf,
    "lower": -np.inf,
    "upper": np.inf,
}
LINK_FIELDS = ("mass", "com", "inertia")


@dataclass(frozen=True, eq=False)
class Dynamics:
    """Values for J joints and L links. A batch of B candidates has one more leading axis on each.

    With target q*, v*, commanded effort f*, each `delay` seconds old, and encoder reading e = q + encoder_bias:

        u   = stiffness (q* - e) + damping (v* - v) + integral INT(q* - e) + f*
        tau = clamp(gain u + feedforward)
        (M(q) + armature) a + c(q, v) + viscous v + friction sign(v) = tau

    `actuator` has these terms and the further effects.

    Units are for a revolute joint. For a prismatic one, read m for rad and N for N m.
    """

    friction: Floats  # (J,) N m
    viscous: Floats  # (J,) N m s/rad
    armature: Floats  # (J,) kg m^2
    stiffness: Floats  # (J,) N m/rad
    damping: Floats  # (J,) N m s/rad
    integral: Floats  # (J,) N m/(rad s)
    gain: Floats  # (J,) delivered over commanded effort
    delay: Floats  # (J,) s
    encoder_bias: Floats  # (J,) rad
    effort_limit: Floats  # (J,) N m, inf for none
    lower: Floats  # (J,) rad, -inf for none
    upper: Floats  # (J,) rad, inf for none
    mass: Floats  # (L,) kg
    com: Floats  # (L, 3) m, in the link's frame
    inertia: Floats  # (L, 3, 3) kg m^2, about the centre of mass, on the link's axes
    effects: dict[str, Floats] = field(default_factory=dict)  # (J,) values that `actuator` declares; neutral if absent
    # What surrounds the robot, which its asset does not hold: see `model.scene`.
    scene: dict[str, Floats] = field(default_factory=dict)

    @property
    def current_scale(self) -> Floats:
        """(J,) logged current for each N m; 1 until a fit has found it."""
        return self.effects.get("current_scale", np.ones(self.gain.shape))

    def map(self, change: Callable[..., Floats], *others: "Dynamics") -> "Dynamics":
        """Apply `change` to each field, with the same field of `others` as further arguments."""

        def changed(parts: list[Any]) -> Any:
            if isinstance(parts[0], dict):
                return {name: change(*(part[name] for part in parts)) for name in parts[0]}
            return change(*parts)

        return Dynamics(**{name: changed([getattr(each, name) for each in (self, *others)]) for name in vars(self)})

    def with_values(self, **values: Any) -> "Dynamics":
        """With these fields and effects' values replaced. One number stands for every joint."""
        given = {
            name: np.array(np.broadcast_to(each, getattr(self, name, self.gain).shape), dtype=float)
            for name, each in values.items()
        }
        own: dict[str, Any] = {name: each for name, each in given.items() if name in vars(self)}
        return replace(
            self, **own, effects=self.effects | {name: each for name, each in given.items() if name not in own}
        )

    def batch(self, size: int = 1) -> "Dynamics":
        """`size` writable copies of one robot's values."""
        return self.map(lambda values: np.repeat(values[None], size, axis=0))

    def as_bytes(self) -> list[tuple[str, bytes]]:
        """Every value as it is now, for comparing exactly."""
        plain = {name: each for name, each in vars(self).items() if not isinstance(each, dict)}
        return [(name, each.tobytes()) for part in (plain, self.effects, self.scene) for name, each in part.items()]

    def of_joint(self, joint: int) -> dict[str, float]:
        """One joint's values by name."""
        arrays = {name: getattr(self, name) for name in JOINT_DEFAULTS} | self.effects
        return {name: float(values[joint]) for name, values in arrays.items()}

    def of_link(self, link: int) -> tuple[float, Floats, Floats]:
        """One link's mass, centre (3,) and inertia (3, 3)."""
        return float(self.mass[link]), self.com[link], self.inertia[link]

    def __getitem__(self, candidates: Any) -> "Dynamics":
        return self.map(lambda values: values[candidates])

    def __len__(self) -> int:
        """The number of candidates in a batch."""
        return len(self.mass)

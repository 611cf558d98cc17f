"""How a robot's base is held: on a stand, or by the ground. Other code asks what follows from that, and never which."""

from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True)
class Support:
    """What a replay and a fit must know of it. The defaults are those of a stand."""

    base: Literal["fixed", "free"] = "fixed"  # as the config and the records say it
    description: str = "is fixed"
    # The base moves as six more joints, so every link's mass shows, a load may be on the trunk, and it has no mount.
    moves_base: bool = False
    joins_limbs: bool = False  # so each value needs a rollout of its own, and shows little
    has_unknown_forces: bool = False  # no joint's torque follows from the motion alone
    has_impacts: bool = False  # which make the cost rough, and look like noise to a smoother
    window: float | None = None  # s between restarts
    affordable_seconds: float = np.inf  # of training data, for what needs thousands of rollouts
    hidden_families: tuple[str, ...] = ()  # that its logs cannot show
    # Of the surface: it is level, its height is known to this share of the robot's size, and it grips at least so well.
    is_level: bool = False
    height_doubt: float = 1 / 5
    least_friction: float = 0.02
    first_creep: float | None = None


STAND = Support()
GROUND = Support(
    "free",
    "stands on the ground",
    moves_base=True,
    joins_limbs=True,
    has_unknown_forces=True,
    has_impacts=True,
    window=0.25,  # about one step, after which a foot that lands a millimetre early has changed the replay
    affordable_seconds=8.0,
    # A restart places the feet by the encoders as they read, and the base's load is all that shows of the links.
    hidden_families=("encoder_bias", "mass", "com"),
    is_level=True,
    height_doubt=1 / 200,  # the feet are put on it at each restart, so its height is only how far they sink
    least_friction=0.2,
    first_creep=0.03,
)
SUPPORTS: dict[str, Support] = {support.base: support for support in (STAND, GROUND)}


def least_held(*supports: Support) -> Support:
    """The one that decides for several logs together."""
    return max((STAND, *supports), key=lambda support: support.moves_base)

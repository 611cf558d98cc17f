"""The values of a calibration, with the widths of their priors before any pose has been seen."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from sysid_pipeline.estimation.calibration.chain import Chain
from sysid_pipeline.model.placement import PLACEMENT, ZERO

# The values of a kind share one width, which the poses may widen or narrow. Only the first three reach the asset.
Kind = Literal["zeros", "shifts", "tilts", "sag", "backlash_by_weight", "backlash_by_travel", "tip", "setup"]
RIGID: tuple[Kind, ...] = ("zeros", "shifts", "tilts")
GIVING: tuple[Kind, ...] = ("sag", "backlash_by_weight", "backlash_by_travel")

# In rad. A length's width is as much of the arm's reach: so a machining error is 1 mm in a metre, and 0.06 degrees.
_MACHINING = 1e-3
_ZERO = np.radians(1.0)  # a zero is set by hand or by a homing routine
_GIVE = np.radians(0.1)


class Term(NamedTuple):
    """One value, whose prior is about zero."""

    name: str  # FAMILY.KEY
    kind: Kind
    unit: str
    width: float


def placement_terms(chain: Chain) -> Iterator[Term]:
    """Six for each joint, in the chain's order."""
    for joint, motions in zip(chain.names, chain.motions):
        for component, motion in motions.items():
            kind: Kind = "zeros" if component == ZERO else "shifts" if motion.prismatic else "tilts"
            width = _ZERO if component == ZERO else _MACHINING
            yield _term(f"{PLACEMENT}.{joint}.{component}", kind, width, chain, slides=motion.prismatic)


def giving_terms(chain: Chain) -> Iterator[Term]:
    """For each of `GIVING`, one for each joint.

    Sag is how far a joint gives under the most weight that it ever carries. Backlash is the whole play. A joint rests
    at the end of it to which its load pulls it, or at the one that trails its last move.
    """
    for kind, pattern in zip(GIVING, ("sag.{}", "backlash.{}.by_weight", "backlash.{}.by_travel")):
        for joint in chain.joints:
            yield _term(pattern.format(joint.name), kind, _GIVE, chain, slides=joint.prismatic)


def tip_terms(chain: Chain, tip: str) -> list[Term]:
    """From the link's origin. A model often has a link just there, and where it has none, the poses widen this."""
    return vector_terms(f"tip.{tip}", "tip", "m", _MACHINING * chain.reach)


def _term(name: str, kind: Kind, angle: float, chain: Chain, *, slides: bool) -> Term:
    return Term(name, kind, "m", angle * chain.reach) if slides else Term(name, kind, "rad", angle)


def vector_terms(prefix: str, kind: Kind, unit: str, width: float) -> list[Term]:
    """Three, along x, y and z."""
    return [Term(f"{prefix}.{axis}", kind, unit, width) for axis in "xyz"]

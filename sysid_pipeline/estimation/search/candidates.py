"""What the search may add to a model, and at what price."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sysid_pipeline.actuator.registry import EFFECT_OF
from sysid_pipeline.actuator.torque_laws import shows_in_torque
from sysid_pipeline.engines.base import EXTERNAL_SUPPORTS
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.model import Model
from sysid_pipeline.estimation.search import starts
from sysid_pipeline.estimation.search.score import Price
from sysid_pipeline.estimation.search.starts import Scope
from sysid_pipeline.estimation.terms.assumptions import JOINT_TERMS
from sysid_pipeline.estimation.terms.like_motors import tied
from sysid_pipeline.estimation.trials import Fit
from sysid_pipeline.support.errors import unknown_name

# Prices are gains: see `score`. This one is for a family that most robots need, such as a delay. Effects that gained
# less on the public robots' training logs gained nothing on their other logs.
USUAL_PRICE = 0.05
# For saying that the robot is built or set up otherwise than its model, as with a tilted base or a spring. A true case
# halves the error or better, whereas these families can imitate an error in the links' weights, or a controller's lag.
SET_UP_PRICE = 0.35
# The best of p useless changes gains by luck as much as log p values would (Foster and George, 1994).
_BY_LUCK = float(np.log(len(EFFECT_OF)))
# Every robot has a delay, a gain and masses, which the posterior leaves free anyway. Only priors hold them back.
_ASSUMED = Price(USUAL_PRICE, most_values=0.0)
# Once nothing else is worth adding, so that they can take no effect's place, the drives' few values come for less.
LAST_OF_ALL, LAST_PRICE = ("delay", "gain"), Price(0.01, most_values=0.0)
# Every gear loses a share of its load. Without that term, a loaded joint's Coulomb friction takes it up.
LAST_BY_TORQUE = ("load_friction",)
# The factor by which a converged fit may gain more than its forecast. On the public robots it was at most about 4.
# Effort is linear in the links' inertials, so their forecasts are better. Their factor is a judgement.
USUAL_SHORTFALL, _OF_INERTIALS = 4.0, 2.0
_USUAL, _ONE_OF_MANY, _SET_UP = Price(USUAL_PRICE), Price(USUAL_PRICE, _BY_LUCK), Price(SET_UP_PRICE, _BY_LUCK)


def _tieable() -> tuple[str, ...]:
    """The families that like motors may have in common."""
    return ("stiffness", "gain", "effort_limit", "integral", *EFFECT_OF)


@dataclass(frozen=True, eq=False)
class Candidate:
    """One thing that a model may have."""

    name: str
    sets: tuple[str, ...]  # the families and set values that go when it is taken out; the first shows that it is there
    starts: Callable[[Fit, Scope], list[Model]]
    price: Price = _USUAL
    afresh: bool = False  # the asset's values may be too far off to descend from
    shortfall: float = USUAL_SHORTFALL  # infinite if its start may be so far off that only a fit can tell its worth

    def is_in(self, model: Model) -> bool:
        """Whether a model has it."""
        return bool(set(self.sets[:1]) & model.contents)

    def allowed_starts(self, fit: Fit, scope: Scope) -> list[Model]:
        """`starts`, also with like motors tied, and with nothing that the user has banned or has chosen otherwise."""
        found = self.starts(fit, scope)
        if self.name in _tieable() and self.name not in scope.customised:
            sizes, shared = fit.trials.whole.magnitudes, []
            for start in found:
                in_common = tied(starts.added_to(fit.model, start), self.name, sizes)
                shared += [start.adding(in_common)] if in_common else []
            found = shared if shared and f"{self.name}_by_joint" in scope.without else shared + found
        banned = set(scope.without) - fit.model.families - {"surface"}
        chosen = {value.name for value in fit.model.parameters if value.family in scope.customised}
        allowed = [
            replace(start, parameters=tuple(value for value in start.parameters if value.family not in banned))
            for start in found
        ]
        return [start for start in allowed if start.parameters and chosen <= start.contents]


def _family(name: str, price: Price = _USUAL) -> Candidate:
    return Candidate(name, (name,), partial(starts.with_family, family=name), price)


def _effect(name: str) -> Candidate:
    choices = [value.name for value in EFFECT_OF[name].values if value.options]
    special = {
        "elasticity": starts.elasticity,
        "torque_speed": starts.torque_speed,
        "load_friction": starts.load_friction,
    }
    price = _SET_UP if name in ("spring", "elasticity") else _ONE_OF_MANY
    return Candidate(name, (name, *choices), special.get(name) or partial(starts.with_family, family=name), price)


def all_candidates() -> tuple[Candidate, ...]:
    """Every one, with the user's own effects."""
    return (
        _family("delay", _ASSUMED),
        Candidate("stiffness", ("stiffness", "damping"), starts.drive, afresh=True, shortfall=np.inf),
        Candidate("gain", ("gain",), starts.gain, _ASSUMED),
        _family("damping"),
        Candidate("com", ("com",), partial(starts.inertials, family="com"), _ASSUMED, shortfall=_OF_INERTIALS),
        Candidate("mass", ("mass",), partial(starts.inertials, family="mass"), _ASSUMED, shortfall=_OF_INERTIALS),
        Candidate(
            "inertia", ("inertia",), partial(starts.inertials, family="inertia"), afresh=True, shortfall=_OF_INERTIALS
        ),
        Candidate("sticking", ("sticking",), starts.sticking, _ONE_OF_MANY),
        Candidate("effort_limit", ("effort_limit",), starts.effort_limits, _ONE_OF_MANY),
        _family("integral", _ONE_OF_MANY),
        # A motor's constants show only through a gain register, and a log that has one opens them from the start.
        *(_effect(name) for name in EFFECT_OF if name != "motor"),
        Candidate("feedforward", ("feedforward",), starts.feedforward, _SET_UP),
        Candidate("commands", ("commands",), starts.commands, _SET_UP),
        Candidate("mount", ("mount",), starts.mount, _SET_UP),
        Candidate("encoder_bias", ("encoder_bias",), starts.encoder_zeros, _SET_UP),
        Candidate("limits", ("limits",), starts.stops, _SET_UP),
        Candidate("payload", ("payload",), starts.payload, _SET_UP),
        Candidate("tip_depth", (), starts.tip_depth, _SET_UP),
        Candidate("surface_tilt", starts.TILTS, starts.surface_tilt, _SET_UP),
        *(
            Candidate(f"{name}_by_joint", (), partial(starts.by_joint, family=name), _ONE_OF_MANY)
            for name in ("delay", *JOINT_TERMS, *_tieable())
        ),
    )


def candidates_for(dataset: Dataset, scope: Scope) -> list[Candidate]:
    """Those that the config allows, and that the engine which the result is for can simulate."""
    names = ["surface", *(candidate.name for candidate in all_candidates())]
    banned = set(scope.without)
    for name in banned - set(names):
        raise unknown_name("solver.search_without", "change", name, names)
    if not dataset.engine()[0].fast:
        banned |= {"mount", *(name for name in EFFECT_OF if name not in EXTERNAL_SUPPORTS)}
    banned |= set(dataset.magnitudes.support.hidden_families)
    if dataset.by_torque:
        banned |= {"sticking", "commands", "limits", "effort_limit"}
        banned |= {name for name, effect in EFFECT_OF.items() if not shows_in_torque(effect)}
    if {"mass", "com"} & {*banned, *scope.customised}:
        banned.add("inertia")  # which holds a mass and a centre too
    if dataset.by_torque and "inertia" not in banned:
        banned |= {"mass", "com"}  # since the search ends with `inertia` anyway
    return [candidate for candidate in all_candidates() if candidate.name not in banned]

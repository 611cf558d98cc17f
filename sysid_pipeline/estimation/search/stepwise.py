"""Choose a model, by forward and backward steps on one score.

Every step looks at all the neighbours of the present model, so the result does not depend on the candidates' order.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sysid_pipeline.artifacts.solution import Outcome, SearchStep
from sysid_pipeline.estimation.linear_model import share_removed
from sysid_pipeline.estimation.model import Model
from sysid_pipeline.estimation.search.candidates import (
    LAST_BY_TORQUE,
    LAST_OF_ALL,
    LAST_PRICE,
    USUAL_PRICE,
    Candidate,
    candidates_for,
)
from sysid_pipeline.estimation.search.excerpts import Excerpts
from sysid_pipeline.estimation.search.moves import Move, additions, best_move, removals, without_idle_values
from sysid_pipeline.estimation.search.second_looks import first_of_two, in_place_of_stand_ins
from sysid_pipeline.estimation.search.starts import Scope, started
from sysid_pipeline.estimation.stability import least_armature
from sysid_pipeline.estimation.terms.assumptions import JOINT_TERMS
from sysid_pipeline.estimation.terms.families import EFFORT_SENSOR, family_named
from sysid_pipeline.estimation.terms.like_motors import is_tied, like_motors, tied, untied
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.selection import lacking
from sysid_pipeline.estimation.trials import Fit
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.events import StageProgress, emit, report
from sysid_pipeline.support.findings import Finding

_USUAL_STEPS = 4  # only the time left depends on this
_MOST_STEPS = 24  # the excerpts can change between steps, so nothing else bounds their number
_ALWAYS_BY_TORQUE = (*EFFORT_SENSOR, "inertia")
_MOST_OF_THE_ERROR = np.log(4.0)  # the gain that halves its size


@dataclass(frozen=True, eq=False)
class Choice:
    """The chosen model, near its best values, and what else was tried."""

    model: Model
    path: list[SearchStep]
    findings: list[Finding]


def choose_model(excerpts: Excerpts, first: Sequence[Parameter], scope: Scope) -> Choice:
    """Start from the parameters `first`."""
    return _ModelSearch(excerpts, first, scope).run()


class _ModelSearch:
    def __init__(self, excerpts: Excerpts, first: Sequence[Parameter], scope: Scope) -> None:
        self.excerpts, self.dataset, self.sizes, self.scope = (
            excerpts,
            excerpts.dataset,
            excerpts.dataset.magnitudes,
            scope,
        )
        self.informed = self.sizes.moves.copy()  # the joints that move, or whose like motors do
        for joints in like_motors(self.sizes):
            self.informed[joints] = self.sizes.moves[joints].any()
        self.first = Model(tuple(filter(self._is_needed, first)) or tuple(first))
        # On the ground each value needs a rollout of its own, and shows little, so like motors begin by sharing them.
        for family in JOINT_TERMS:
            if self.sizes.support.joins_limbs and family not in scope.customised:
                self.first = self.first.adding(tied(self.first.parameters, family, self.sizes))
        self.candidates = candidates_for(self.dataset, scope)
        self.path: dict[str, SearchStep] = {}  # for the report only
        self.staying: set[str] = set()  # candidates that are not taken out again

    def _is_needed(self, parameter: Parameter) -> bool:
        """A joint of which the logs say nothing keeps the asset's values, unless it cannot be driven with them."""
        family = family_named(parameter.family)
        if family.on_links or family.member or parameter.family in (*self.scope.customised, "stiffness", "damping"):
            return True
        dynamics = self.dataset.robot.dynamics
        # Like motors say more than a zero does, and less than a value that the asset states.
        needed = self.sizes.moves if parameter.value_in(dynamics) else self.informed
        if parameter.family == "armature":
            needed = needed | (least_armature(self.dataset.training[0], dynamics) > dynamics.armature)
        return bool(needed[list(parameter.members)].any())

    def run(self) -> Choice:
        fit = self.excerpts.trials.fit(self.first, afresh=True)
        added: list[Move] = []
        for step in range(1, _MOST_STEPS if np.isfinite(fit.cost) else 0):
            emit(StageProgress(None, None, step / (max(_USUAL_STEPS, step) + 2)))
            fit = self._settled(fit)
            # Contacts that stay in would bend the joints' effects. A surface that explains them lets them be left out.
            if self.excerpts.keeps_contacts() and self._with_surface(fit):
                self.excerpts.proven = True
                fit = self._settled(fit)
            if not fit.linear.is_finite:
                break
            added = additions(fit, self.candidates, self.scope)
            move = best_move(fit, added, self.scope)
            move = move or best_move(fit, list(removals(fit, self._removable(), self.first)), self.scope)
            move = move or in_place_of_stand_ins(fit, self.candidates, self.scope)
            move = move or first_of_two(fit, added, self.candidates, self.scope)
            self._record_moves(added, move)
            if move and (not move.adds or move.margin < 0):
                self.staying.add(move.candidate.name)
            better = move.fit if move else self._with_last_moves(fit, added)
            better = better or self._on_a_surface(fit) or self._with_every_link(fit)
            if better is None:
                break
            fit = better
        return self._choice(fit.model, list(_implausible_alternatives(added)))

    def _with_last_moves(self, fit: Fit, tried: Sequence[Move]) -> Fit | None:
        """All that are worth making. Each changes too little for the other candidates to need another look between."""
        names = LAST_BY_TORQUE if self.dataset.by_torque else LAST_OF_ALL
        cheap = [replace(found, price=LAST_PRICE) for found in self.candidates if found.name in names]
        fits = {frozenset(move.start.contents): move.fit for move in tried}
        moves = [
            replace(move, fit=fits.get(frozenset(move.start.contents))) for move in additions(fit, cheap, self.scope)
        ]
        better = None
        while True:
            move = best_move(better or fit, moves, self.scope)
            if move is None or move.fit is None:
                return better
            self.staying.add(move.candidate.name)
            self._record_moves((), move)
            better, cheap = move.fit, [candidate for candidate in cheap if candidate is not move.candidate]
            moves = additions(better, cheap, self.scope)

    def _removable(self) -> list[Candidate]:
        """One that was taken out and has come back stays, or a close call could go on for ever."""
        return [candidate for candidate in self.candidates if candidate.name not in self.staying]

    def _settled(self, fit: Fit) -> Fit:
        """Refitted without idle values and outside forces, and weighted by the error that it leaves."""
        model = without_idle_values(
            fit,
            [
                *self.first.families,
                *self.scope.customised,
                "surface",
                "tip",
                *_ALWAYS_BY_TORQUE * self.dataset.by_torque,
            ],
        )
        if model is not fit.model:
            fit = fit.trials.fit(model)
        model = self.excerpts.undisturbed(fit.model)
        trials = self.excerpts.trials
        return trials.fit(trials.weigh_by(fit if fit.trials is trials else trials.as_it_is(model)))

    def _with_surface(self, fit: Fit) -> tuple[Model, float] | None:
        """If there are contacts and a surface explains them: the model with it, and its gain around them."""
        if "surface" in self.scope.without or self.dataset.by_torque or not self.dataset.engine()[0].fast:
            return None
        tried = self.excerpts.try_surface(fit)
        if tried is None:
            return None
        if tried[0] is None:
            self._record("surface", "dropped", tried[1], "it does not explain the contacts")
            return None
        return tried[0], tried[1]

    def _on_a_surface(self, fit: Fit) -> Fit | None:
        """Only once the motion in the air is explained, since contacts mislead the choice of the joints' effects."""
        found = self._with_surface(fit)
        if found is None:
            return None
        model, gain = found
        self._record("surface", "kept", gain, "it explains the contacts")
        report(f"adding a surface, which removes {share_removed(gain):.0%} of the error around the contacts")
        self.excerpts.take_in_contacts(model)
        return self.excerpts.trials.fit(model)

    def _with_every_link(self, fit: Fit) -> Fit | None:
        """A fit by torque ends with every link's inertial, and the effort's offsets and lag.

        They come last, since so many values would bend to a tilted base or a tool, and then hide it.
        """
        if not self.sizes.by_torque.any() or self.staying.issuperset(EFFORT_SENSOR):
            return None
        self.staying.update(_ALWAYS_BY_TORQUE)
        # The set-up's high price is for imitating an error of the links, which the links can now explain themselves.
        self.candidates = [
            replace(candidate, price=candidate.price._replace(gain=USUAL_PRICE)) for candidate in self.candidates
        ]
        names = {*EFFORT_SENSOR, *({"inertia"} & {candidate.name for candidate in self.candidates})}
        kept = [value for value in fit.model.parameters if value.family not in ("mass", "com")]
        added = lacking(kept, sorted(names), self.sizes)
        return fit.trials.fit(fit.model.adding([started(value, value.value_in(fit.dynamics)) for value in added]))

    def _choice(self, model: Model, findings: list[Finding]) -> Choice:
        """With a key for each joint again."""
        shared = list(filter(is_tied, model.parameters))
        model = model.adding([one for value in shared for one in untied(value, self.sizes, held_together=True)])
        still = listing(np.array(self.dataset.robot.joint_names)[self.sizes.simulated & ~self.sizes.moves], 6)
        if still:
            cause = f"{still} hardly move in the training data, and keep the asset's values or those of like motors."
            findings.append(Finding("kept_source", "note", cause, "Record a motion that uses them."))
        if "tip" in model.families and "tip_held" in model.scene:
            cause = "The surface's height depends on where the model's tip is: a longer tool on a lower table fits too."
            findings.append(
                Finding("held_fixed", "note", cause, "Give the model collision shapes, or set robot.spheres.")
            )
        order = {"kept": 0, "removed": 1, "dropped": 2}
        return Choice(model, sorted(self.path.values(), key=lambda step: order[step["outcome"]]), findings)

    def _record_moves(self, added: Sequence[Move], chosen: Move | None) -> None:
        for move in added:
            name = move.candidate.name
            if name not in self.path or self.path[name]["outcome"] == "dropped":
                self._record(name, "dropped", move.advantage.gain, move.reason)
        if chosen and chosen.adds:
            name, gain = chosen.candidate.name, chosen.advantage.gain
            self._record(name, "kept", gain, "it holds on unlike halves of the data")
            report(f"adding {name}, which removes {share_removed(gain):.0%} of the squared error")
        elif chosen:
            reason = "beside the others, it does not earn its values"
            self._record(chosen.candidate.name, "removed", chosen.advantage.gain, reason)

    def _record(self, change: str, outcome: Outcome, gain: float, reason: str) -> None:
        self.path.pop(change, None)
        self.path[change] = {
            "change": change,
            "outcome": outcome,
            "gain": max(share_removed(gain), 0.0),
            "reason": reason,
        }


def _implausible_alternatives(moves: Sequence[Move]) -> Iterator[Finding]:
    """A change far outside its priors is not made. If it would explain most of the error, the set-up is wrong."""
    for move in moves:
        if move.implausible and move.advantage.gain > _MOST_OF_THE_ERROR:
            yield move.implausible
        elif move.implausible:
            cause = f"{move.implausible.cause} That change was not made."
            yield replace(move.implausible, severity="warning", cause=cause)

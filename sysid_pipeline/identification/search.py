"""Choose a model, by forward and backward steps on one score.

Every step looks at all the neighbours of the present model, and remembers nothing of earlier steps. So the result does
not depend on the order of the candidates.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sysid_pipeline.artifacts.solution import Outcome, SearchStep
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.checkpoint import Journal
from sysid_pipeline.fitting.families import family_named
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.stability import least_armature
from sysid_pipeline.identification.candidates import candidates_for
from sysid_pipeline.identification.excerpts import Excerpts
from sysid_pipeline.identification.models import Model
from sysid_pipeline.identification.policy import WRONG_SET_UP
from sysid_pipeline.identification.pooling import pooled, tied
from sysid_pipeline.identification.priors import JOINT_TERMS
from sysid_pipeline.identification.score import Advantage, share_removed
from sysid_pipeline.identification.steps import Move, Scope, additions, best_move, removals
from sysid_pipeline.identification.tidying import held_pairs, hold_inseparable, widened, without_idle_values
from sysid_pipeline.identification.trials import Fit, Trials
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.events import StageProgress, emit, report
from sysid_pipeline.support.findings import Finding

_USUAL_STEPS = 4  # only the time left depends on this
_MOST_STEPS = 24  # the excerpts can change between steps, so nothing else bounds their number
_POLISH = 3  # iterations on all the data, before like motors are pooled


@dataclass(frozen=True, eq=False)
class Choice:
    """The chosen model, near its best values on all the training data, and what else was tried."""

    model: Model
    path: list[SearchStep]
    findings: list[Finding]
    evaluations: int


def choose_model(bench: ReplayBench, first: Sequence[Parameter], scope: Scope, journal: Journal) -> Choice:
    """Start from the parameters `first`."""
    return _ModelSearch(bench, first, scope, journal).run()


class _ModelSearch:
    def __init__(self, bench: ReplayBench, first: Sequence[Parameter], scope: Scope, journal: Journal) -> None:
        self.bench, self.sizes, self.scope = bench, bench.magnitudes, scope
        self.excerpts = Excerpts(bench)
        self.trials = Trials(self.excerpts.chosen(), bench, scope.residuals, journal)
        self.first = Model(tuple(each for each in first if self._is_needed(each)) or tuple(first))
        # On the ground each value needs a rollout of its own, and shows little, so like motors begin by sharing them.
        for family in JOINT_TERMS if self.sizes.standing else ():
            self.first = (family not in scope.stated and tied(self.first, family, self.sizes)) or self.first
        self.candidates = candidates_for(bench, scope.without)
        self.path: dict[str, SearchStep] = {}  # for the report only

    def _is_needed(self, parameter: Parameter) -> bool:
        """A joint that hardly moves keeps the asset's values, unless it cannot be driven with them."""
        family = family_named(parameter.family)
        if family.on_links or family.member or parameter.family in (*self.scope.stated, "stiffness", "damping"):
            return True
        needed, dynamics = self.sizes.moves, self.bench.robot.dynamics
        if parameter.family == "armature":
            needed = needed | (least_armature(self.bench.training[0], dynamics) > dynamics.armature)
        return bool(needed[list(parameter.members)].any())

    def run(self) -> Choice:
        fit = self.trials.fit(self.first, afresh=True)
        if not np.isfinite(fit.cost):
            return self._choice(fit.model, [])
        for step in range(1, _MOST_STEPS):
            emit(StageProgress(None, None, step / (max(_USUAL_STEPS, step) + 2)))
            fit = self._settled(fit)
            # Contacts that stay in would bend the joints' effects. A surface that explains them lets them be left out.
            if self.excerpts.keeps_contacts() and self._with_surface(fit):
                self.excerpts.proven = True
                fit = self._settled(fit)
            added = additions(self.trials, fit, self.candidates)
            move = best_move(self.trials, fit, added, self.scope) or best_move(
                self.trials, fit, list(removals(self.trials, fit, self.candidates, self.first)), self.scope
            )
            self._record_moves(added, move)
            if (better := move.fit if move else self._on_a_surface(fit)) is None:
                break
            fit = better
        return self._finished(fit, list(_doubts(added)))

    def _settled(self, fit: Fit) -> Fit:
        """Refitted with room in its bounds, without outside forces, and weighted by the error that it leaves."""
        tidiers = (
            lambda each: widened(each.model, self.scope.stated),
            lambda each: widened(each.model, self.scope.stated),
            lambda each: hold_inseparable(each, self.sizes),
            without_idle_values,
        )
        for tidy in tidiers:
            if np.isfinite(fit.cost) and (model := tidy(fit)) is not fit.model:
                fit = self.trials.fit(model)
        if self.scope.residuals.skip_disturbances:
            fit = self._undisturbed(fit)
        self.trials.weigh_by(fit)
        return self.trials.fit(fit.model)

    def _undisturbed(self, fit: Fit) -> Fit:
        """Any family would bend to an outside force. Each better model shows anew where there is one."""
        for _ in range(2):
            if not self.excerpts.look(fit):
                break
            fit = self._on_new_excerpts(fit.model)
        return fit

    def _with_surface(self, fit: Fit) -> tuple[Model, Advantage] | None:
        """If there are contacts, and a surface explains them."""
        wanted = "surface" not in self.scope.without and self.bench.engine()[0].fast
        if not wanted or (tried := self.excerpts.try_surface(self.trials, fit)) is None:
            return None
        if tried[0] is None:
            self._record("surface", "dropped", tried[1], "it does not explain the contacts")
            return None
        return tried[0], tried[1]

    def _on_a_surface(self, fit: Fit) -> Fit | None:
        """Only once the motion in the air is explained, since contacts mislead the choice of the joints' effects."""
        if (found := self._with_surface(fit)) is None:
            return None
        model, advantage = found
        self._record("surface", "kept", advantage, "it explains the contacts")
        report(f"adding a surface, which removes {share_removed(advantage.gain):.0%} of the error around the contacts")
        self.excerpts.take_in_contacts()
        return self._on_new_excerpts(model)

    def _on_new_excerpts(self, model: Model) -> Fit:
        self.trials = self.trials.on(self.excerpts.chosen(model))
        return self.trials.fit(model)

    def _finished(self, fit: Fit, doubts: list[Finding]) -> Choice:
        report("fitting the chosen model to all the training data")
        self.trials = self.trials.on(self.bench.skipping(self.excerpts.skipped))
        model, findings = pooled(self.trials.fit(fit.model, _POLISH), self.sizes)
        if still := listing(np.array(self.bench.robot.joint_names)[self.sizes.simulated & ~self.sizes.moves], 6):
            cause = f"{still} hardly move in the training data, and keep the asset's values or those of like motors."
            findings.append(Finding("kept_source", "note", cause, "Record a motion that uses them."))
        return self._choice(model, doubts + findings + held_pairs(model, self.sizes))

    def _choice(self, model: Model, findings: list[Finding]) -> Choice:
        order = {"kept": 0, "removed": 1, "dropped": 2}
        path = sorted(self.path.values(), key=lambda step: order[step["outcome"]])
        return Choice(model, path, findings, self.trials.evaluations)

    def _record_moves(self, added: Sequence[Move], chosen: Move | None) -> None:
        for move in added:
            name, (gain, penalty, price, _) = move.candidate.name, move.advantage
            if move.doubt:
                reason = "its values are far outside their priors"
            elif gain > max(penalty, price):
                reason = "the gain is within the folds' scatter" if move.fit else "it only hides the error"
            else:
                reason = f"it must remove {share_removed(max(penalty, price)):.0%}"
            if name not in self.path or self.path[name]["outcome"] == "dropped":
                self._record(name, "dropped", move.advantage, reason)
        if chosen and chosen.adds:
            self._record(chosen.candidate.name, "kept", chosen.advantage, "it predicts other stretches better")
            share = share_removed(chosen.advantage.gain)
            report(f"adding {chosen.candidate.name}, which removes {share:.0%} of the squared error")
        elif chosen:
            worth = chosen.advantage._replace(gain=-chosen.advantage.gain)
            self._record(chosen.candidate.name, "removed", worth, "beside the others, it does not earn its values")

    def _record(self, change: str, outcome: Outcome, advantage: Advantage, reason: str) -> None:
        share = max(share_removed(advantage.gain), 0.0)
        self.path.pop(change, None)
        self.path[change] = {
            "change": change,
            "outcome": outcome,
            "gain": share,
            "scatter": advantage.scatter * (1 - share),
            "reason": reason,
        }


def _doubts(moves: Sequence[Move]) -> Iterator[Finding]:
    """A change far outside its prior is not made. If it would explain most of the error, the set-up is wrong."""
    for move in moves:
        if move.doubt and move.advantage.gain > -np.log(WRONG_SET_UP):
            yield move.doubt
        elif move.doubt and move.advantage.margin > 0:
            yield replace(move.doubt, severity="warning", cause=f"{move.doubt.cause} That change was not made.")

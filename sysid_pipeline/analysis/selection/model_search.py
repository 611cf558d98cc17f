"""Choose a model: add what cross-validation supports, and drop what the rest makes needless."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sysid_pipeline.analysis.selection.extensions import BENDING, TIEABLE, Extension, extensions_for
from sysid_pipeline.analysis.selection.outside import EXPLAINS, OutsideForces
from sysid_pipeline.analysis.selection.pooling import pooled, tied
from sysid_pipeline.analysis.selection.tidying import held_pairs, hold_inseparable, widened, without_idle_values
from sysid_pipeline.analysis.selection.trials import Advantage, Fit, Model, Trials
from sysid_pipeline.artifacts.solution import Outcome, SearchStep
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.checkpoint import Journal
from sysid_pipeline.fitting.families import family_named
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.settings import ResidualSettings
from sysid_pipeline.identification.acceptance import implausible
from sysid_pipeline.identification.intervals import error_patterns
from sysid_pipeline.identification.policy import NEAR_NOISE, WRONG_SET_UP
from sysid_pipeline.identification.uncertainty import Uncertainty
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.events import StageProgress, emit, report
from sysid_pipeline.support.findings import Finding

_SECONDS, _SECONDS_IN_MUJOCO = 100.0, 12.0  # of training data on which models are compared
_SECONDS_STANDING = 8.0  # the ground joins the limbs, so each value needs a rollout of its own
_SCREENING, _TRIAL = 2, 10  # iterations
_LOOKS = 2
_USUAL_ROUNDS = 4.5  # in which extensions are tried; only the time left depends on this
_FLOOR_WINS = 10.0
_STALE = 1.5  # times the present cost
_SUBTLE = 0.75  # an effect is not tried while a plainer change removes this much
_NEGLIGIBLE, _BEYOND_INTEGRATION = 0.002, 0.3  # of the tracking error; the share that an effect must then remove


@dataclass(frozen=True, eq=False)
class Choice:
    """The chosen model, near its best values on all the training data, and how the search came to it."""

    model: Model
    path: list[SearchStep]
    findings: list[Finding]
    evaluations: int


@dataclass(frozen=True)
class Scope:
    """What the config asks of a search."""

    residuals: ResidualSettings
    stated: Collection[str] = ()  # families whose members or bounds the user chose
    without: Collection[str] = ()  # what may not be added
    uncertainty: Uncertainty = field(default_factory=Uncertainty)


def choose_model(bench: ReplayBench, first: Sequence[Parameter], scope: Scope, journal: Journal) -> Choice:
    """Start from the parameters `first`."""
    return _ModelSearch(bench, first, scope, journal).run()


class _ModelSearch:
    def __init__(self, bench: ReplayBench, first: Sequence[Parameter], scope: Scope, journal: Journal) -> None:
        self.bench, self.sizes, self.scope = bench, bench.magnitudes, scope
        seconds = _SECONDS if bench.fast_engine().name.startswith("featherstone") else _SECONDS_IN_MUJOCO
        seconds = min(seconds, _SECONDS_STANDING) if self.sizes.standing else seconds
        self.outside = OutsideForces(bench, seconds)
        self.trials = Trials(self.outside.excerpts(), bench, scope.residuals, journal)
        self.first = Model(tuple(each for each in first if self._is_needed(each)) or tuple(first))
        self.patterns = error_patterns(self.trials.bench.training, self.sizes.moves)
        self.kept: list[Extension] = []
        self.proven: set[Extension] = set()  # came in at the full price, so were not picked by luck
        self.refused: dict[Extension, tuple[Finding, float]] = {}  # why it is implausible, and the cost that it left
        self.path: dict[str, SearchStep] = {}
        self.extensions = extensions_for(bench, scope.without)
        self.last_tried: dict[Extension, tuple[float, float]] = {}  # the cost before and after

    def _is_needed(self, parameter: Parameter) -> bool:
        """A joint that hardly moves keeps the asset's values, unless it has none to be driven with."""
        family = family_named(parameter.family)
        if family.on_links or family.member or parameter.family in (*self.scope.stated, "stiffness", "damping"):
            return True
        return bool(self.sizes.moves[list(parameter.members)].any())

    def run(self) -> Choice:
        fit = self._tidied(self.trials.fit(self.first, _TRIAL, afresh=True))
        if not np.isfinite(fit.cost):
            return self._choice(fit.model, [])
        fit = self._undisturbed(fit)
        while better := self._grown(fit):
            fit = self._undisturbed(better)
        return self._finished(self._pruned(fit))

    def _undisturbed(self, fit: Fit) -> Fit:
        """Any family would bend to an outside force. Each better model shows anew where there is one."""
        if not self.scope.residuals.skip_disturbances:
            return fit
        for _ in range(_LOOKS):
            if not self.outside.look(fit):
                break
            fit = self._on_new_excerpts(fit.model)
        wanted = "surface" not in self.scope.without and self.bench.engine()[0].fast
        if wanted and (tried := self.outside.try_surface(self.trials, fit)):
            model, advantage = tried
            why = "it explains the contacts" if model else f"it must gain {EXPLAINS:.0%} around the contacts"
            self._record("surface", "kept" if model else "dropped", advantage, why)
            if model:
                report(f"adding a surface, which removes {advantage.share:.0%} of the cost around the contacts")
                if self.trials.problem(model).engine.name != "featherstone":
                    self.outside.seconds = _SECONDS_IN_MUJOCO
                return self._on_new_excerpts(model)
        return fit

    def _on_new_excerpts(self, model: Model) -> Fit:
        spent, self.trials = self.trials.evaluations, self.trials.on(self.outside.excerpts())
        self.trials.evaluations = spent
        return self.trials.fit(model, _TRIAL)

    def _score(self, fit: Fit) -> float:
        """Akaike's criterion; lower is better. At the noise floor, nothing is left that repeats."""
        patterns = fit.problem.independent if fit.at_floor else self.patterns
        return float(np.log(fit.cost + 1e-300) + 2 * fit.model.size / patterns - _FLOOR_WINS * fit.at_floor)

    def _least(self, extension: Extension, larger: Fit, smaller: Fit, price: float) -> float:
        """The share of the cost that an extension must remove. `price` is 2 for Akaike's criterion."""
        least = extension.least
        if not larger.at_floor or smaller.at_floor:
            # The best of many useless changes gains by luck alone (Foster and George, 1994).
            lucky = extension.effect and extension not in self.proven
            values = larger.model.size - smaller.model.size + lucky * np.log(len(self.extensions))
            least = max(least, 1 - np.exp(-price * values / self.patterns))
        if extension.effect and self.trials.position_errors(smaller).share < _NEGLIGIBLE:
            least = max(least, _BEYOND_INTEGRATION)
        return float(least)

    def _promise(self, extension: Extension, fit: Fit) -> float:
        """The share of the cost that it may remove. What it did beside a much larger error says nothing."""
        before, after = self.last_tried.get(extension, (np.inf, np.inf))
        if extension.last_resort:
            return extension.least
        if before > _STALE * fit.cost:
            return _SUBTLE if extension.subtle else 1.0
        return min(max(before - after, 0.0) / fit.cost, 1.0)

    def _grown(self, fit: Fit) -> Fit | None:
        """The best extension that earns its place. One that did poorly before is tried only if the others fail."""
        good: dict[Extension, tuple[Fit, Advantage]] = {}
        ordered = sorted(self.extensions, key=lambda each: (each.last_resort, -self._promise(each, fit)))
        for place, extension in enumerate(ordered):
            # The first fit counts as half a round, and pruning with the last descent as one.
            rounds = 0.5 + len(self.kept) + place / len(ordered)
            emit(StageProgress(None, None, rounds / (max(_USUAL_ROUNDS, rounds + 0.5) + 1)))
            best = min((trial for trial, _ in good.values()), key=lambda trial: trial.cost, default=None)
            promise, gained = self._promise(extension, fit), 1 - best.cost / fit.cost if best else 0.0
            if promise <= gained or (best and (best.at_floor or extension.last_resort)):
                break
            hopeless = promise < extension.least / 2 or (
                fit.at_floor and (extension.effect or extension.least > 1.1 - 1 / fit.cost)
            )
            if extension in self.kept or hopeless or (trial := self._tried(extension, fit)) is None:
                continue
            self.last_tried[extension], share = (fit.cost, trial.cost), 1 - trial.cost / fit.cost
            # Two missing families hide each other's worth, so one is let in at half price and pruned at full.
            least = self._least(extension, trial, fit, 1.0) if share > extension.least else extension.least
            # Cross-validation can only lessen a gain, so one that is too small already needs none.
            advantage = Advantage.of(trial, fit) if share > least else Advantage(max(share, 0.0), 0.0)
            why = f"it must gain {least:.0%}" if advantage.share <= least else "the gain is within the folds' scatter"
            self._record(extension.name, "dropped", advantage, why)
            if advantage.exceeds(least) and self._is_plausible(extension, trial, advantage):
                good[extension] = trial, advantage
        if not good:
            return None
        # Of two like gains, the one that a single stretch makes is the less sure.
        chosen = min(good, key=lambda each: self._score(good[each][0]) + good[each][1].scatter)
        trial, advantage = good[chosen]
        self.kept.append(chosen)
        if advantage.exceeds(self._least(chosen, trial, fit, 2.0)):
            self.proven.add(chosen)
        self._record(chosen.name, "kept", advantage, "it predicts other stretches better")
        report(f"adding {chosen.name}, which removes {advantage.share:.0%} of the cross-validated cost")
        return self._tidied(trial)

    def _is_plausible(self, extension: Extension, trial: Fit, advantage: Advantage) -> bool:
        """A change that is far outside its prior is not made. If it explains most of the error, the set-up is wrong."""
        own = [
            each
            for each in trial.model.parameters
            if each.family in extension.sets and each.family not in self.first.families
        ]
        found = (
            []
            if trial.cost < NEAR_NOISE**2
            else list(implausible(own, trial.dynamics, self.bench.robot.dynamics, self.scope.uncertainty))
        )
        if found:
            self._record(extension.name, "dropped", advantage, "its values are far outside their priors")
            self.refused[extension] = found[0], trial.cost
        return not found

    def _tried(self, extension: Extension, fit: Fit) -> Fit | None:
        if not (starts := extension.starts(self.trials, fit)):
            return None
        best = min((self.trials.fit(start, _SCREENING) for start in starts), key=lambda each: each.cost)
        if best.cost < (1 - extension.least / 2) * fit.cost or 1.05 * fit.cost < best.cost < 2 * fit.cost:
            afresh = extension.afresh and best.cost < (1 - extension.least) * fit.cost
            best = self.trials.fit(best.model, _TRIAL, afresh=afresh)
        if best.cost < (1 - extension.least) * fit.cost:
            best = self._tied_if_better(extension, best)
        return best if best.cost <= extension.most_cost else None

    def _tied_if_better(self, extension: Extension, fit: Fit) -> Fit:
        shared = tied(fit.model, extension.name, self.sizes) if extension.name in TIEABLE else None
        return min(self.trials.fit(shared, _TRIAL), fit, key=self._score) if shared else fit

    def _tidied(self, fit: Fit) -> Fit:
        tidiers = (
            lambda each: widened(each.model, self.scope.stated),
            lambda each: widened(each.model, self.scope.stated),
            lambda each: hold_inseparable(each, self.sizes),
            without_idle_values,
        )
        for tidy in tidiers:
            if np.isfinite(fit.cost) and (model := tidy(fit)) is not fit.model:
                fit = self.trials.fit(model, _TRIAL)
        return self.trials.fit(fit.model, _TRIAL)

    def _pruned(self, fit: Fit) -> Fit:
        """An early addition may only have stood in for a later one."""
        added = [each for each in self.kept if each.sets]
        for extension in added:
            others = {name for each in self.kept if each is not extension for name in each.sets}
            smaller = fit.model.without(set(extension.sets) - others - self.first.families)
            if "damping" in extension.sets:
                absent = [
                    each for each in self.first.parameters if each.name not in {own.name for own in smaller.parameters}
                ]
                smaller = smaller.adding(absent)
            plainer = self.trials.fit(smaller, _TRIAL)
            if not (advantage := Advantage.of(fit, plainer)).exceeds(self._least(extension, fit, plainer, 2.0)):
                fit = plainer
                self.kept.remove(extension)
                self._record(extension.name, "removed", advantage, "beside the others, it does not earn its values")
            elif extension is not self.kept[-1]:
                fit = self._tied_if_better(extension, fit)
        return self._restored(fit, [each for each in added if each not in self.kept][:-1])

    def _restored(self, fit: Fit, removed: Sequence[Extension]) -> Fit:
        """One that was needless only beside another, which has gone too, gets a last try at the full price."""
        for extension in reversed(removed):
            if (trial := self._tried(extension, fit)) is None:
                continue
            if (advantage := Advantage.of(trial, fit)).exceeds(self._least(extension, trial, fit, 2.0)):
                fit = trial
                self.kept.append(extension)
                self._record(extension.name, "kept", advantage, "it predicts other stretches better")
        return fit

    def _finished(self, fit: Fit) -> Choice:
        doubts = [
            finding
            if cost < WRONG_SET_UP * fit.cost
            else replace(finding, severity="warning", cause=f"{finding.cause} That change was not made.")
            for extension, (finding, cost) in self.refused.items()
            if extension not in self.kept and cost < (1 - extension.least) * fit.cost
        ]
        report("fitting the chosen model to all the training data")
        everything = self.trials.on(self.bench.skipping(self.outside.skipped))
        fit = self._bent_if_better(everything, everything.fit(fit.model, _SCREENING + 1))
        model, findings = pooled(fit, self.sizes)
        self.trials.evaluations += everything.evaluations
        if still := listing(np.array(self.bench.robot.joint_names)[self.sizes.simulated & ~self.sizes.moves], 6):
            cause = f"{still} hardly move in the training data, and keep the asset's values or those of like motors."
            findings.append(Finding("kept_source", "note", cause, "Record a motion that uses them."))
        return self._choice(model, doubts + findings + held_pairs(model, self.sizes))

    def _bent_if_better(self, trials: Trials, fit: Fit) -> Fit:
        if fit.at_floor or BENDING.name in self.scope.without or not (starts := BENDING.starts(trials, fit)):
            return fit
        bent = trials.fit(starts[0], 2 * _SCREENING)
        advantage, least = Advantage.of(bent, fit), self._least(BENDING, bent, fit, 2.0)
        if not advantage.exceeds(least):
            return fit
        self._record(BENDING.name, "kept", advantage, "links that bend explain the contacts better than a soft surface")
        return bent

    def _choice(self, model: Model, findings: list[Finding]) -> Choice:
        order = {"kept": 0, "removed": 1, "dropped": 2}
        path = sorted(self.path.values(), key=lambda step: order[step["outcome"]])
        return Choice(model, path, findings, self.trials.evaluations)

    def _record(self, change: str, outcome: Outcome, advantage: Advantage, reason: str) -> None:
        self.path.pop(change, None)
        self.path[change] = {
            "change": change,
            "outcome": outcome,
            "gain": advantage.share,
            "scatter": advantage.scatter,
            "reason": reason,
        }

"""What has changed in a robot between the logs that it was fitted to and a new one.

Both are explained by one robot with every assumption carried, so that what they share cancels out. The new log alone
may have a few changes, which are added one at a time for as long as each is beyond chance.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.posterior import Z_95
from sysid_pipeline.estimation.search.candidates import USUAL_PRICE
from sysid_pipeline.estimation.settings import FamilySettings
from sysid_pipeline.estimation.terms.assumptions import assumptions
from sysid_pipeline.estimation.terms.families import family_named
from sysid_pipeline.estimation.terms.like_motors import loosened
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.selection import select_parameters
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.scene import PAYLOAD, POINT_LOAD
from sysid_pipeline.operations.two_logs import FAR_WORSE, TwoLogs, Verdict

_MAY_CHANGE = ("friction", "viscous", "armature", "gain", "delay", "encoder_bias")
_MOST_CHANGES = 24
_SPECK = 0.01  # of a link's mass: a load must weigh something for its place to have a slope
_FALSE_ALARMS = 0.01  # the chance that an unchanged robot shows any change; a convention, which suits a nightly job
# A change of less than this share counts only if it doubles the error. Real friction varies as much as a motor warms.
_LEAST_CHANGE = 0.1


class Change(NamedTuple):
    """Of one value, in SI, with a 95% interval for what it is now."""

    parameter: Parameter
    before: float
    after: float
    low: float
    high: float
    strength: float  # the cost that the new log would be left with, without this change


def _pinned(parameter: Parameter) -> Parameter:
    """Known in the old logs, and so free only to change."""
    return replace(parameter, centre=parameter.initial, prior=1e-3 * parameter.typical, linear_prior=True, alike=None)


def _unknowns(dataset: Dataset, fitted: Sequence[Parameter]) -> list[Parameter]:
    """Every value that may have changed or been wrong all along, each joint's and link's on its own."""
    sizes, present = dataset.magnitudes, dataset.robot.dynamics
    others = [value for value in fitted if value.family not in (*_MAY_CHANGE, "payload", "mass", "com", "inertia")]
    unknowns = {value.name: value for value in (*loosened(others, sizes), *assumptions(others, sizes))}
    changing = [name for name in _MAY_CHANGE if name not in sizes.support.hidden_families]
    refitted = {value.family for value in fitted} - {"gain"}
    for value in select_parameters({name: FamilySettings(when="useful") for name in changing}, sizes, "drift"):
        unknowns[value.name] = value if value.family in refitted else unknowns.get(value.name, _pinned(value))
    for load in select_parameters({"payload": FamilySettings(when="useful", components=PAYLOAD[:7])}, sizes, "drift"):
        link, carried = load.members[0], load.value_in(present)
        if load.component == 0:  # a load may also have been taken off
            load = replace(
                load, initial=carried + _SPECK * present.mass[link], lower=carried - 0.9 * present.mass[link]
            )
        elif load.component < len(POINT_LOAD) and "payload" not in present.scene:
            load = replace(load, initial=float(np.clip(present.com[link, load.component - 1], load.lower, load.upper)))
        unknowns[load.name] = _pinned(load)
    return list(unknowns.values())


def find_changes(old: Dataset, new: Dataset, fitted: Sequence[Parameter]) -> tuple[list[Change], Dynamics]:
    """The significant changes, largest first, and robots with them. Both datasets have the accepted values."""
    comparison = TwoLogs(old, new, _unknowns(old, fitted))
    space, moves = comparison.space, old.magnitudes.moves & new.magnitudes.moves
    by_owner: dict[str, list[int]] = {}
    for index, each in enumerate(space.parameters):
        family = family_named(each.family)
        of_a_joint = not (family.on_links or family.member) and each.family not in ("stiffness", "damping")
        if (each.family == "payload" and moves.any()) or (of_a_joint and moves[list(each.members)].any()):
            by_owner.setdefault(each.owner if each.family == "payload" else each.name, []).append(index)
    candidates, chosen = list(by_owner.values()), list[list[int]]()
    significant = _FALSE_ALARMS / max(len(candidates), 1)
    for _ in range(min(_MOST_CHANGES, len(candidates))):
        verdict, best = _likeliest(
            comparison, chosen, [group for group in candidates if group not in chosen], significant
        )
        # Several changes at once hide each other, as each counts as the others' error. So while the new log replays
        # far worse than the old ones, the likeliest is taken on trial, for as long as that helps.
        excess, on_trial = comparison.excess_error, verdict.chance[-1] > significant
        if on_trial and excess < FAR_WORSE:
            break
        chosen.append(best)
        comparison.refit(_columns(chosen))
        if on_trial and excess - comparison.excess_error < USUAL_PRICE:
            break
    # An early choice may only have stood in for a later one.
    while chosen and (chance := comparison.judge(chosen).chance).max() > significant:
        chosen.pop(int(chance.argmax()))
        comparison.refit(_columns(chosen))
    changes = _changes(comparison, chosen, old.robot.dynamics)
    return changes, comparison.changed_robots(_columns(chosen)) if chosen else old.robot.dynamics.batch()


def _columns(groups: list[list[int]]) -> list[int]:
    return [column for group in groups for column in group]


def _likeliest(
    comparison: TwoLogs, chosen: list[list[int]], candidates: list[list[int]], significant: float
) -> tuple[Verdict, list[int]]:
    """The change to add to those `chosen`: of those beyond chance, if any, the one that explains most."""
    # A load is tried as a point, or its moments would stand in for armature. Once taken, it has them too.
    trials = [(comparison.judge([*chosen, group[: len(POINT_LOAD)]]), group) for group in candidates]
    trials.sort(key=lambda trial: (trial[0].chance[-1] > significant, trial[0].left))
    best, single = trials[0], next((trial for trial in trials if len(trial[1]) == 1), trials[0])
    if single is best or single[0].chance[-1] > significant:
        return best
    # To first order, a load can mimic a single value, such as an encoder's zero. Only replays tell them apart.
    earlier = _columns(chosen)
    return min(single, best, key=lambda trial: comparison.cost_with([*earlier, *trial[1]]))


def _changes(comparison: TwoLogs, chosen: list[list[int]], present: Dynamics) -> list[Change]:
    if not chosen:
        return []
    verdict, columns, found = comparison.judge(chosen), _columns(chosen), []
    for group in chosen:
        place, parameter = columns.index(group[0]), comparison.space.parameters[group[0]]
        before, half = parameter.value_in(present), Z_95 * verdict.deviation[place]
        change = float(comparison.change[group[0]] + verdict.shift[place])
        after, without = before + change, comparison.without(group, chosen)
        is_large = abs(change) > _LEAST_CHANGE * max(abs(before), parameter.typical)
        if is_large or without > np.exp(FAR_WORSE) * comparison.cost:
            low = after - half if parameter.lower < 0 else max(after - half, 0.0)
            found.append(Change(parameter, before, after, low, after + half, without))
    return sorted(found, key=lambda change: -change.strength)

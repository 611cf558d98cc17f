"""Refuse a user's effect that no engine could run, with the reason."""

import ast
from collections.abc import Collection, Iterator

from sysid_pipeline.actuator.effect import HOOKS, Effect, Step, signature_of, source_of
from sysid_pipeline.actuator.registry import EFFECTS, USER_EFFECTS
from sysid_pipeline.model.dynamics import JOINT_DEFAULTS
from sysid_pipeline.support.errors import InputError, listing

_OPERATIONS = ("where", "clip", "absolute", "exp", "log", "sqrt")


def vet_effect(effect: object, plugin: str, families: Collection[str]) -> Effect:
    """`families` are those that exist without it."""
    if not isinstance(effect, Effect):
        raise InputError(
            plugin, "its EFFECT is not a `sysid_pipeline.Effect`", "See docs/own-format.md.", key="plugins"
        )
    for cause, fix in _faults(effect, families):
        raise InputError(f"{plugin}: {effect.name}", cause, fix, key="plugins")
    return effect


def _faults(effect: Effect, families: Collection[str]) -> Iterator[tuple[str, str]]:
    others = [known for name, known in EFFECTS.items() if name != effect.name or name not in USER_EFFECTS]
    signals = {name for hook in HOOKS.values() for name in (*hook.given, *hook.taken)}
    known = {"timestep", *JOINT_DEFAULTS, *(name for other in others for name in other.state)}
    known |= {value.name for other in others for value in other.values}
    declared = [*(value.name for value in effect.values), *effect.state]
    taken = [name for name in declared if name in known | signals or not name.isidentifier()]
    taken += [effect.name] * any(other.name == effect.name for other in others)
    taken += [value.family for value in effect.values if value.family and value.family in families]
    if taken:
        yield f"the name {listing(map(str, taken))} is taken, or is no Python name", "Choose another."
    if not effect.switches or not set(effect.switches) <= {value.name for value in effect.values}:
        yield "it has no `switches` among its values", "Name the values that switch it on, so that it can be absent."
    for value in effect.values:
        if value.family and not value.default_range:
            yield f"its value {value.name} has a family but no `default_range`", "Give it one."
    for hook, step in effect.steps.items():
        if hook not in HOOKS:
            yield f"'{hook}' is no hook", f"Use one of: {listing(HOOKS)}."
        yield from _faults_of_step(step, known | {*declared, *HOOKS[hook].given, *HOOKS[hook].taken})


def _faults_of_step(step: Step, known: set[str]) -> Iterator[tuple[str, str]]:
    function = ast.parse(source_of(step)).body[0]
    last = function.body[-1] if isinstance(function, ast.FunctionDef) else None
    returned = last.value if isinstance(last, ast.Return) else None
    if not all(
        isinstance(part, ast.Name) for part in (returned.elts if isinstance(returned, ast.Tuple) else [returned])
    ):
        yield f"{step.__name__} does not end by returning names", "End it as in `return applied`."
    reads, writes = signature_of(step)
    unknown = [name for name in (*reads, *writes) if name not in known]
    if unknown:
        yield (
            f"{step.__name__} reads or returns {listing(unknown)}, which its hook does not have",
            "See docs/own-format.md.",
        )
    outside = [name for name in step.__code__.co_names if name not in _OPERATIONS]
    if outside or any(isinstance(node, ast.If | ast.IfExp | ast.For | ast.While) for node in ast.walk(function)):
        cause = f"{step.__name__} uses {listing(outside) or 'a branch or a loop'}, which the engines cannot compile"
        yield cause, f"Use only arithmetic, comparisons, and {listing(_OPERATIONS)}, imported from numpy by name."

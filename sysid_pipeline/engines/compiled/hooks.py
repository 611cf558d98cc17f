"""Each of `actuator`'s hooks as one compiled function: `hook(slots, joint, acting, timestep, *given) -> taken`."""

from types import FunctionType
from typing import Any

from sysid_pipeline.actuator.effect import HOOKS, signature_of
from sysid_pipeline.actuator.registry import EFFECTS
from sysid_pipeline.engines.compiled import lanes
from sysid_pipeline.engines.compiled.lanes import inline
from sysid_pipeline.engines.compiled.layout import slot_names

_OPERATIONS = {name: getattr(lanes, name) for name in ("where", "clip", "absolute", "exp", "log", "sqrt")}
SLOTS = len(slot_names())


def _compiled(hook: str) -> Any:
    """Signals are local variables, and each step's call stands under its effect's bit."""
    given, taken = HOOKS[hook]
    lines = [f"def {hook}(slots, joint, acting, timestep, {', '.join(given)}):"]
    steps: dict[str, Any] = {}

    def places(names: tuple[str, ...]) -> str:
        slots = slot_names()
        return ", ".join(f"slots[joint * {SLOTS} + {slots.index(name)}]" if name in slots else name for name in names)

    for bit, effect in enumerate(EFFECTS.values()):
        if step := effect.steps.get(hook):
            reads, writes = signature_of(step)
            steps[f"step{bit}"] = inline(FunctionType(step.__code__, _OPERATIONS))
            condition = f"if acting & {1 << bit}: " if effect.switches else ""
            lines.append(f"    {condition}{places(writes)} = step{bit}({places(reads)})")
    lines.append(f"    return {', '.join(taken)}")
    exec("\n".join(lines), steps)
    return inline(steps[hook])


first_command, start, sense, command, drive, joint_terms = map(_compiled, HOOKS)


def _start_from_numbers() -> Any:
    """`start`, with its signals as one tuple of numbers, which adding `zero` spreads over the lanes."""
    signals = ", ".join(f"zero + signals[{place}]" for place in range(len(HOOKS["start"].given)))
    names = {"start": start}
    header = "def start_from(slots, joint, acting, timestep, zero, signals):"
    exec(f"{header} return start(slots, joint, acting, timestep, {signals})", names)
    return inline(names["start_from"])


start_from = _start_from_numbers()

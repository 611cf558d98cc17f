"""`actuator`'s hooks as the source of Warp functions, in double precision.

Each is `NAME_hook(slots, acting, timestep, *given) -> taken`, where `slots` is one joint's row of `slot_names()`.
"""

import ast

from sysid_pipeline.actuator.effect import HOOKS, Step, signature_of, source_of
from sysid_pipeline.actuator.registry import EFFECTS
from sysid_pipeline.engines.compiled.layout import slot_names

_OPERATIONS = {"where": "where", "clip": "clamp", "absolute": "abs", "exp": "exp", "log": "log", "sqrt": "sqrt"}


class _ToWarp(ast.NodeTransformer):
    """Warp converts no number by itself, has no `a = b = c`, and joins truth values only with `and` and `or`."""

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return ast.parse(f"wp.float64({node.value!r})", mode="eval").body

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(f"wp.{_OPERATIONS[node.id]}") if node.id in _OPERATIONS else node

    def visit_Assign(self, node: ast.Assign) -> list[ast.Assign]:
        first, *others = node.targets
        value = self.visit(node.value)
        return [ast.Assign([name], source, lineno=0) for name, source in [(first, value), *zip(others, node.targets)]]

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.BitAnd | ast.BitOr):
            return ast.BoolOp(ast.And() if isinstance(node.op, ast.BitAnd) else ast.Or(), [node.left, node.right])
        return node


def _function(name: str, leading: list[str], numbers: tuple[str, ...], body: list[str]) -> str:
    arguments = ", ".join([*leading, *(f"{each}: wp.float64" for each in numbers)])
    return "\n    ".join([f"@wp.func\ndef {name}({arguments}):", *body])


def _step(name: str, step: Step) -> str:
    function = ast.parse(source_of(step)).body[0]
    assert isinstance(function, ast.FunctionDef)
    lines = _ToWarp().visit(ast.Module([line for line in function.body if not isinstance(line, ast.Expr)], []))
    body = ast.unparse(lines).splitlines()
    return _function(name, [], signature_of(step)[0], body)


def _hook(hook: str) -> list[str]:
    given, taken = HOOKS[hook]
    places = {name: f"slots[{index}]" for index, name in enumerate(slot_names())}
    functions, body, known = [], [], {*given, *places}
    for bit, effect in enumerate(EFFECTS.values()):
        if step := effect.steps.get(hook):
            reads, writes = signature_of(step)
            functions.append(_step(name := f"{hook}_{effect.name}", step))
            body += [f"{each} = wp.float64(0.0)" for each in writes if each not in known]
            known |= set(writes)
            results = [f"{effect.name}_{each}_after" for each in writes]
            call = [f"{', '.join(results)} = {name}({', '.join(places.get(each, each) for each in reads)})"]
            call += [f"{places.get(each, each)} = {result}" for each, result in zip(writes, results)]
            body += [f"if (acting & {1 << bit}) != 0:", *(f"    {line}" for line in call)] if effect.switches else call
    body.append(f"return {', '.join(taken)}")
    return [
        *functions,
        _function(f"{hook}_hook", ["slots: wp.array[wp.float64]", "acting: int"], ("timestep", *given), body),
    ]


def _start_from_array() -> str:
    """The `start` hook, with its many signals in one array."""
    signals = ", ".join(f"signals[{place}]" for place in range(len(HOOKS["start"].given)))
    arguments = ["slots: wp.array[wp.float64]", "acting: int", "timestep: wp.float64", "signals: wp.array[wp.float64]"]
    return _function("start_from", arguments, (), [f"return start_hook(slots, acting, timestep, {signals})"])


def actuator_source() -> str:
    """A module with a function for each hook."""
    functions = [function for hook in HOOKS for function in _hook(hook)]
    return "\n\n\n".join(["import warp as wp", *functions, _start_from_array()]) + "\n"

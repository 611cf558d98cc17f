"""The effects' own steps and a robot's values, as the source that `runtimes/drives.py` runs."""

from collections.abc import Mapping

import numpy as np

from sysid_pipeline.actuator.effect import HOOKS, signature_of, source_of
from sysid_pipeline.actuator.registry import EFFECTS, switched_on
from sysid_pipeline.assets.exports.python_module import literal
from sysid_pipeline.assets.exports.result import Actuators
from sysid_pipeline.support.arrays import Floats, Json


def actuator_code(actuators: Actuators, constants: Json, drawn: Mapping[str, Floats] | None = None) -> list[str]:
    """The definitions of `runtimes/numbers.py`. An effect acts wherever the fit or any `drawn` robot (D, n) has it."""
    values, functions = dict(actuators.values), []
    steps: dict[str, list[str]] = {hook: [] for hook in HOOKS}
    for effect in EFFECTS.values():
        in_draws = np.atleast_2d(switched_on(effect, drawn or {})).any(axis=0)
        acts = np.broadcast_to(switched_on(effect, values) | in_draws, len(actuators.joints))
        if not acts.any():
            continue
        switch = None if acts.all() else f"has_{effect.name}"
        if switch:
            values[switch] = acts.astype(float)
        for hook, step in effect.steps.items():
            functions.append(source_of(step) + "\n")
            steps[hook].append(f"        ({step.__name__}, *{signature_of(step)!r}, {switch!r}),")
    gearing = {"MIXING": actuators.drives, "MOTORS": actuators.motors}
    constants = constants | {name: None if found.is_direct else found.matrix for name, found in gearing.items()}
    return [
        "from typing import Any\n\nNumber = Any\n\n",
        *functions,
        *(f"{name} = {literal(value)}" for name, value in (constants | {"VALUES": values}).items()),
        "# By hook: each step, the names that it reads and returns, and the value that marks its joints.",
        "STEPS = {",
        *(line for hook, rows in steps.items() for line in (f"    {hook!r}: [", *rows, "    ],")),
        "}",
    ]

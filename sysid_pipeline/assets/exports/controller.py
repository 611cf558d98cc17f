"""One Python module that needs only NumPy and MuJoCo, and applies the whole identified actuator at each step."""

from pathlib import Path
from pprint import pformat

import numpy as np

from sysid_pipeline.actuator.effect import HOOKS, signature_of, source_of
from sysid_pipeline.actuator.registry import EFFECTS, switched_on
from sysid_pipeline.assets.exports.python_module import write_module
from sysid_pipeline.assets.exports.result import Result
from sysid_pipeline.model.inertia import principal
from sysid_pipeline.support.storage import plain

SUPPORTS = None
KEEPS = ("gearing", "loops")
_RUNTIME = Path(__file__).with_name("controller_runtime.py")
_PLACEHOLDERS = "# The export writes the steps and the robot's numbers here."


def write(result: Result, path: Path) -> list[str]:
    """Write the module, and return what it cannot represent."""
    robot, actuators = result.robot, result.actuators
    lost = result.lost(("interpolation", "tilt", "surface", "path_feedforward"))
    lost += [] if actuators.cartesian else result.lost(("law",))
    simulated = actuators.joints
    values = actuators.values
    effects = [effect for effect in EFFECTS.values() if np.any(switched_on(effect, values))]
    steps = [(hook, effect.steps[hook], effect) for hook in HOOKS for effect in effects if hook in effect.steps]
    moments, axes = principal(robot.dynamics.inertia)
    source, names = robot.source_dynamics, robot.link_names
    constants = {
        "TIMESTEP": result.timestep,
        "JOINTS": [robot.joint_names[index] for index in simulated],
        "VALUES": values,
        "MIXING": None if actuators.drives.is_direct else actuators.drives.matrix,
        "MOTORS": actuators.motors.matrix,
        "CARTESIAN": actuators.cartesian,
        "INERTIALS": {
            names[link]: [robot.dynamics.mass[link], robot.dynamics.com[link], moments[link], axes[link]]
            for link in result.changed_links
        },
        "COMPENSATED": {
            names[link]: [share * source.mass[link], source.com[link]]
            for link, share in enumerate(result.gravity_compensation)
            if share
        },
    }
    code = [source_of(step) + "\n" for _, step, _ in steps]
    code += [
        f"{name} = {pformat(plain(value), width=110, compact=True, sort_dicts=False)}"
        for name, value in constants.items()
    ]
    code.append(
        "# By hook: each step, the names that it reads and returns, and the joints on which it acts.\nSTEPS = {"
    )
    for hook in HOOKS:
        code.append(f"    {hook!r}: [")
        for _, step, effect in (each for each in steps if each[0] == hook):
            acts = np.broadcast_to(switched_on(effect, values), len(simulated))
            code.append(f"        ({step.__name__}, *{signature_of(step)!r}, {None if acts.all() else acts.tolist()}),")
        code.append("    ],")
    before, _, after = _RUNTIME.read_text(encoding="utf-8").partition(_PLACEHOLDERS)
    write_module(path, result.comment_lines(lost), [before, *code, "}", after[after.index("\n\n\nclass") + 1 :]])
    return lost

"""One Python module that needs only NumPy and MuJoCo, and applies the whole identified actuator at each step."""

from pathlib import Path

from sysid_pipeline.assets.exports.actuator_code import actuator_code
from sysid_pipeline.assets.exports.python_module import joined, write_module
from sysid_pipeline.assets.exports.result import DynamicResult
from sysid_pipeline.model.inertia import principal

SUPPORTS = None
KEEPS = ("gearing", "loops")


def write(result: DynamicResult, path: Path) -> list[str]:
    """Write the module, and return what it cannot represent."""
    robot, actuators = result.robot, result.actuators
    lost = result.lost(("interpolation", "tilt", "surface", "path_feedforward"))
    lost += [] if actuators.cartesian else result.lost(("law",))
    moments, axes = principal(robot.dynamics.inertia)
    source, names = robot.source_dynamics, robot.link_names
    constants = {
        "PHYSICS_DT": result.timestep,
        "JOINTS": [robot.joint_names[index] for index in actuators.joints],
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
    code = joined(("numpy_arrays", "drives", "controller"), actuator_code(actuators, constants))
    write_module(path, result.comment_lines(lost), code)
    return lost

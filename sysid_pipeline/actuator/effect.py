"""What an effect declares: its values, its state, and its steps.

A step is a plain function. Its arguments are bound by name, to the signals of its hook, to any effect's values and
state, and to `timestep`. It ends by returning, by name, what it has changed. It may use arithmetic, comparisons, `&`,
`|`, and NumPy's `where`, `clip`, `absolute`, `exp`, `log` and `sqrt`, and nothing else of its module. The same source
then runs on arrays, compiles for both engines, and is copied into an exported controller. Units are for a revolute
joint.
"""

import ast
import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

Number = Any  # an array over candidates and joints, or the kernel's lanes
Step = Callable[..., Any]
UNLIMITED = 1e30  # what a step sees in place of infinity, so that differences stay finite


class Hook(NamedTuple):
    """The signals that an engine hands to a hook's steps, and those that it takes back."""

    given: tuple[str, ...]
    taken: tuple[str, ...]


_COMMANDS = ("target", "velocity_target", "effort_command")
# Means of the log just after a restart. `load` is less any weight that is fed forward, and a sum runs from the restart.
AHEAD = (
    *("mean_load", "mean_travel", "mean_velocity", "mean_acceleration", "mean_direction"),
    *("mean_error", "mean_error_sum", "mean_speed_target", "mean_speed_target_sum"),
)
# Each time step runs the last four in this order. Within a hook, effects run in the registry's order.
HOOKS = {
    # Once, on the oldest command. The `command` steps then run through the commands from before the replay.
    "first_command": Hook(_COMMANDS, ()),
    # At each restart. `load` is the torque that the link needs; `position` goes from the logged one to the link's.
    "start": Hook(("position", "velocity", "load", "logged_integral", *AHEAD), ("position",)),
    # `reading` and `rate` are what the drive sees. `shown` is what a log holds, less the encoder's bias.
    "sense": Hook(("position", "velocity"), ("reading", "rate", "shown", "shown_rate")),
    # On the delayed commands.
    "command": Hook(_COMMANDS, _COMMANDS),
    # `drive_damping` is how fast effort falls with speed, which the engine integrates implicitly.
    "drive": Hook((*_COMMANDS, "feedforward", "reading", "rate"), ("commanded", "effort", "drive_damping")),
    # The engine applies `applied`, dry friction of up to `budget`, viscous `drag`, and `inertia` as the armature.
    # `outside` is the last step's torque from gravity, motion, stops and contact.
    "joint": Hook(
        ("velocity", "reading", "rate", "effort", "drive_damping", "outside"),
        ("applied", "budget", "drag", "inertia", "drive_damping"),
    ),
}


class Range(NamedTuple):
    """A parameter's default bounds and scale, in SI."""

    lower: float
    upper: float
    typical: float  # a value nearer zero than this counts as zero when a relative error is judged
    logarithmic: bool = True  # search in log(value + typical)
    spread: float | None = None  # the default prior's standard deviation: relative if logarithmic, else absolute
    positive: bool = False  # zero itself is not physical
    start: float | None = None  # where a search begins if the asset lacks the effect


class Scales(NamedTuple):
    """The size of things at one joint, from the model and the training motion."""

    effort: float  # N m, a generous peak
    speed: float  # rad/s, peak
    acceleration: float  # rad/s^2, peak
    inertia: float  # kg m^2, of the links
    lowest: float  # rad, as logged
    highest: float
    command_period: float  # s
    logged: dict[str, float]  # the first of each setting that the log states


@dataclass(frozen=True)
class Value:
    """One number of each joint. The asset holds it as `sysid:NAME`, unless it is neutral."""

    name: str
    unit: str
    neutral: float
    example: float | None = None  # a plausible value on a 0.2 m, 1 kg link, for the shared tests
    family: str | None = None  # the family that fits it, within `default_range`
    component: str = ""
    default_range: Callable[[Scales], Range] | None = None
    signed: bool = False  # it may be negative
    on_request: bool = False  # fitted only if `components` lists it
    from_data: Callable[[Scales], float] | None = None  # set when the effect is first fitted
    options: Callable[[Scales], tuple[float, ...]] | None = None  # the solve tries each, and keeps the best


@dataclass(frozen=True, eq=False)
class Effect:
    """With no `switches` it always acts. Otherwise it acts on joints where one of those values is not neutral."""

    name: str
    steps: dict[str, Step]  # by hook
    switches: tuple[str, ...] = ()
    values: tuple[Value, ...] = ()
    state: tuple[str, ...] = ()
    # The joints on which it can show.
    needs: Literal["simulated", "has_motor", "has_gear", "driven", "commanded", "servo"] = "has_motor"
    exposed_by: str = ""  # the motion that determines it


def source_of(step: Step) -> str:
    """The step's own source."""
    return textwrap.dedent(inspect.getsource(step))


@cache
def signature_of(step: Step) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names that a step reads, and those that it returns."""
    function = ast.parse(source_of(step)).body[0]
    assert isinstance(function, ast.FunctionDef)
    last = function.body[-1]
    assert isinstance(last, ast.Return)
    returned = last.value.elts if isinstance(last.value, ast.Tuple) else [last.value]
    return tuple(each.arg for each in function.args.args), tuple(
        each.id for each in returned if isinstance(each, ast.Name)
    )

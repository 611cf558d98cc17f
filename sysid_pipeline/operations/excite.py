"""Design the next recording for a workspace."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from sysid_pipeline.analysis.excitation import motions
from sysid_pipeline.analysis.excitation.design import Designer
from sysid_pipeline.assets.formats import ReadOptions
from sysid_pipeline.campaign.provenance.record import accepted_parameters, provenance_of
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.selection import with_inherited
from sysid_pipeline.fitting.settings import Positive
from sysid_pipeline.model.recording import Recording, Signal
from sysid_pipeline.operations.outputs import writing
from sysid_pipeline.operations.simsim import campaign_parameters
from sysid_pipeline.report.figures import draw_signals
from sysid_pipeline.support.arrays import Floats, Json, Mask
from sysid_pipeline.support.errors import InputError, listing, unknown_name
from sysid_pipeline.support.settings import Settings
from sysid_pipeline.support.storage import refuse_protected, write_json
from sysid_pipeline.telemetry.command_table import write_commands

SAFETY = (
    "This motion is NOT certified as safe for hardware. It was checked only in simulation, against the stated limits "
    "and the asset's own shapes, with no surroundings. "
    "Review it, bring the robot to its first pose, and run it slowly first."
)
_MARGIN = 0.05  # of a joint's range, kept from each limit


class ExciteSettings(Settings):
    """The options of `sysid excite`, in SI."""

    kind: Literal["multisine", "random", "chirp", "reversals", "holds"] = "multisine"
    parameters: list[str] | None = None
    duration: Annotated[float, Field(ge=2, le=3600)] = 20.0
    rate: Positive | None = None
    max_frequency: Positive = 3.0
    centre: list[float] | None = None
    max_reach: list[Positive] | None = None
    max_velocity: list[Positive] | None = None
    max_acceleration: list[Positive] | None = None
    max_effort: list[Positive] | None = None
    rounds: Annotated[int, Field(ge=1)] = 120
    seed: Annotated[int, Field(ge=0)] = 0


def _limits(bench: ReplayBench, joints: list[int], settings: ExciteSettings) -> motions.Envelope:
    robot, values = bench.robot, bench.robot.dynamics

    def chosen(key: str, default: Floats | float) -> Floats:
        if (given := getattr(settings, key)) is not None and len(given) not in (1, len(joints)):
            raise InputError(
                f"--{key.replace('_', '-')}",
                f"{len(given)} values are given for {len(joints)} joints",
                "Give one, or one for each.",
            )
        return np.zeros(len(joints)) + (default if given is None else given)

    size = np.array([0.1 if robot.joints[index].prismatic else 1.0 for index in joints])
    margin = _MARGIN * np.nan_to_num(values.upper - values.lower, posinf=0.0)[joints]
    lower, upper = values.lower[joints] + margin, values.upper[joints] - margin
    reach = chosen("max_reach", 0.6 * size)
    room = np.minimum(reach, (upper - lower) / 2) / 2
    centre = chosen("centre", np.clip(bench.training[0].joints.held[joints], lower + room, upper - room))
    if (outside := (centre <= lower) | (centre >= upper)).any():
        raise InputError(
            "--centre",
            "it is at or beyond the limits of "
            f"{listing(robot.joint_names[index] for index in np.array(joints)[outside])}",
            "Move it inwards.",
        )
    speed = np.minimum(np.array([robot.joints[index].velocity_limit for index in joints]) / 2, 2 * size)
    return motions.Envelope(
        centre,
        np.maximum(lower, centre - reach),
        np.minimum(upper, centre + reach),
        chosen("max_velocity", speed),
        chosen("max_acceleration", 10 * size),
        chosen("max_effort", 0.8 * values.effort_limit[joints]),
    )


def _wanted(parameters: list[Parameter], names: list[str] | None, reported: Json) -> Mask:
    for name in names or ():
        if not any(name in (each.family, each.name) for each in parameters):
            raise unknown_name(
                "--parameters",
                "or unfitted parameter",
                name,
                dict.fromkeys([*(each.family for each in parameters), *(each.name for each in parameters)]),
            )
    if names:
        return np.array([each.family in names or each.name in names for each in parameters])
    weak = np.array([reported.get(each.family, {}).get(each.key, {}).get("verdict") == "weak" for each in parameters])
    return weak if weak.any() else ~weak


def make_designer(workspace: WorkspaceFiles, settings: ExciteSettings) -> Designer:
    """A designer for the final asset, aimed at the parameters that are asked for or weak."""
    bench = workspace.bench(workspace.asset, options=ReadOptions(shapes=True))
    first = bench.training[0]
    if not first.actuation.servo.any():
        raise InputError(
            workspace.root,
            "the first training recording has no position commands",
            "A designed motion needs a position loop to follow it.",
        )
    joints = first.joints.simulated[first.actuation.servo].tolist()
    # Families that a gate dropped for want of evidence count only if they are asked for.
    parameters = with_inherited([], accepted_parameters(provenance_of(workspace.asset)), bench.magnitudes)
    asked = [
        each
        for each in campaign_parameters(workspace.config, bench)
        if not parameters or {each.family, each.name} & set(settings.parameters or ())
    ]
    parameters = with_inherited(parameters, asked, bench.magnitudes)
    wanted = _wanted(parameters, settings.parameters, workspace.summary()["parameters"])
    return Designer(
        bench,
        [bench.robot.joint_names[index] for index in joints],
        _limits(bench, joints, settings),
        parameters,
        wanted,
        bench.noise,
    )


def design_motion(workspace: WorkspaceFiles, settings: ExciteSettings, output: Path | None) -> Json:
    """Writes commands.csv (training, then validation at other frequencies), chunks.json and commands.png."""
    folder = output or workspace.root / "runs" / "excite"
    with writing(folder / "commands.csv", workspace=workspace.root):
        refuse_protected(folder / "chunks.json")
        return _design_into(folder, make_designer(workspace, settings), settings)


def _design_into(folder: Path, designer: Designer, settings: ExciteSettings) -> Json:
    random = np.random.default_rng(settings.seed)
    rate = settings.rate or float(f"{1 / designer.bench.training[0].chunk.data.position.period:.3g}")
    count = len(designer.joints)
    highest = min(settings.max_frequency, rate / 10)
    time, shorter = (np.arange(round(share * settings.duration * rate)) / rate for share in (1, 0.5))
    frequencies = motions.tones(settings.duration, highest, count)
    shapes = {
        "random": lambda: motions.random_multisine(time, frequencies, random),
        "chirp": lambda: motions.chirp(time, highest, count),
        "reversals": lambda: motions.reversals(time, count),
        "holds": lambda: motions.holds(time, count, random),
    }
    training = (
        designer.optimise(time, frequencies, settings.rounds, random)
        if settings.kind == "multisine"
        else designer.feasible(time, shapes[settings.kind]())
    )
    validation = designer.feasible(
        shorter,
        motions.random_multisine(shorter, motions.tones(settings.duration, highest, count, between=True), random),
    )
    commands = Signal(
        np.arange(len(time) + len(shorter)) / rate, designer.limits.centre + np.vstack([training, validation])
    )

    write_commands(folder / "commands.csv", designer.joints, commands)
    draw_signals(
        folder / "commands.png", Recording("designed motion", tuple(designer.joints), {"position_command": commands})
    )
    chunks = [
        {"name": settings.kind, "role": "train", "excitation": settings.kind, "start": 0.0, "end": len(time) / rate},
        {
            "name": "validation",
            "role": "validation",
            "excitation": "other_multisine",
            "start": len(time) / rate,
            "end": len(commands.time) / rate,
        },
    ]
    widths = designer.relative_intervals(time, training)
    result = {
        "safety": SAFETY,
        "clock": "start",
        "chunks": chunks,
        "joints": designer.joints,
        "limits": vars(designer.limits),
        "self_collision": designer.collisions.describe(),
        "predicted": {
            each.name: width for each, width, wanted in zip(designer.parameters, widths, designer.wanted) if wanted
        },
    }
    write_json(folder / "chunks.json", result)
    return result | {"files": [str(folder / name) for name in ("commands.csv", "chunks.json", "commands.png")]}

"""Design a motion to record: a first one from a model alone, or the next one for a workspace."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from sysid_pipeline.assets.formats import ReadOptions, load_robot
from sysid_pipeline.assets.visuals import read_visuals
from sysid_pipeline.campaign.config.composition import compose_config
from sysid_pipeline.campaign.provenance.audit import changed_source
from sysid_pipeline.campaign.provenance.record import accepted_parameters, provenance_of
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.identifiability import WIDE
from sysid_pipeline.estimation.settings import Positive
from sysid_pipeline.estimation.terms.assumptions import assumptions
from sysid_pipeline.estimation.terms.like_motors import loosened
from sysid_pipeline.estimation.terms.selection import with_inherited
from sysid_pipeline.model import motions
from sysid_pipeline.model.recording import Signal
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.scene import gravity_on, surface_pose, upright
from sysid_pipeline.operations.excitation.collisions import Surroundings
from sysid_pipeline.operations.excitation.design import Designer
from sysid_pipeline.operations.excitation.first_motion import (
    dataset_without_logs,
    free_joints,
    middle_pose,
    start_pose,
    with_usual_gains,
)
from sysid_pipeline.operations.excitation.knowledge import FIRST_AIMS, Knowledge
from sysid_pipeline.operations.excitation.solids import Solids, solids_of
from sysid_pipeline.operations.motion_files import COMMANDS, write_motion
from sysid_pipeline.operations.motion_setup import MountedRobot, setup_of
from sysid_pipeline.operations.outputs import writing
from sysid_pipeline.operations.retuning import read_gains
from sysid_pipeline.operations.simsim import campaign_parameters
from sysid_pipeline.support.arrays import Floats, Json, Mask
from sysid_pipeline.support.errors import InputError, listing, unknown_name

SAFETY = (
    "This motion is NOT certified as safe for hardware. It was checked only in simulation, against the limits, shapes "
    "and surroundings that you gave. Watch its preview, clear the space around the robot, and stay by its power switch."
)
_FIRST_PASS = (0.2, 0.5)  # the least and the most of a joint's reach
_DEAD_BANDS = 3.0  # times the error that friction holds, for a joint to follow its first pass plainly
_WORTH_MOTION = 2 / 3  # of an interval: if endless motion would leave more, no motion is spent on it
_LEAST_TRACKING = 0.15  # rad
# Times the furthest that any draw lags. Draws from the priors alone already span what real robots are like.
_MARGIN_AFTER_A_FIT, _MARGIN_AT_FIRST = 2.0, 1.25
_MARGIN = 0.05  # of a joint's range, kept from each limit


class ExciteSettings(MountedRobot):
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
    floor: float | None = None
    scene: Path | None = None
    joints: list[str] | None = None
    controller_joints: list[str] | None = None
    gains: Path | None = None
    rounds: Annotated[int, Field(ge=1)] = 60
    seed: Annotated[int, Field(ge=0)] = 0


def _limits(robot: Robot, joints: list[int], pose: Floats, settings: ExciteSettings) -> motions.Envelope:
    """About the settings' centre, or else as near to `pose` (J,) as leaves room."""
    values = robot.dynamics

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
    centre = chosen("centre", np.clip(pose[joints], lower + room, upper - room))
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
        chosen("max_effort", 0.8 * np.where(values.effort_limit > 0, values.effort_limit, np.inf)[joints]),
        np.array([lower - margin / 2, upper + margin / 2]),
    )


def _chosen_joints(robot: Robot, usual: list[int], names: list[str] | None) -> list[int]:
    for name in set(names or ()) - {robot.joint_names[each] for each in usual}:
        raise unknown_name("--joints", "or coupled joint", name, [robot.joint_names[each] for each in usual])
    if not usual:
        raise InputError(robot.name, "it has no joint that a position command could move", "Check the model and log.")
    return [each for each in usual if not names or robot.joint_names[each] in names]


def knowledge_of(workspace: WorkspaceFiles, dataset: Dataset, asked: Collection[str] = ()) -> Knowledge:
    """The posterior of a run's result. Families that a gate dropped count only if they are `asked` for."""
    provenance = provenance_of(workspace.asset)
    accepted = with_inherited([], accepted_parameters(provenance), dataset.magnitudes)
    more = [
        each
        for each in campaign_parameters(workspace.config, dataset)
        if not accepted or {each.family, each.name} & set(asked)
    ]
    fitted = loosened(with_inherited(accepted, more, dataset.magnitudes), dataset.magnitudes)
    return Knowledge(dataset, [*fitted, *assumptions(fitted, dataset.magnitudes)], len(fitted), logged=True)


def make_designer(workspace: WorkspaceFiles, settings: ExciteSettings) -> Designer:
    """For the final asset, with all that its logs have shown."""
    _require_as_fitted(workspace, settings)
    dataset = workspace.dataset(workspace.asset).on_base("fixed")
    if not dataset.experiments("train") or settings.gains:
        cause = "a design for a workspace uses the gains of a training log in which the base is fixed"
        raise InputError(workspace.root, cause, "Design from the model alone: sysid excite --robot FILE.")
    first, source = dataset.training[0], workspace.root / workspace.config.robot.path
    driven = first.joints.having(first.chunk.data, "position_command") | first.actuation.by_law
    driven = first.actuation.commanded if first.chunk.by_torque else driven
    joints = _chosen_joints(dataset.robot, first.joints.simulated[driven].tolist(), settings.joints)
    surroundings = _surroundings(dataset.robot, settings)
    return Designer(
        knowledge_of(workspace, dataset, settings.parameters or ()),
        [dataset.robot.joint_names[index] for index in joints],
        _limits(dataset.robot, joints, first.joints.held, settings),
        surroundings,
        _solids(source, MountedRobot.of(workspace.config.robot), surroundings),
    )


def _require_as_fitted(workspace: WorkspaceFiles, settings: ExciteSettings) -> None:
    """A design is for the run's robot, which must still be the user's."""
    if MountedRobot.of(settings) != MountedRobot():
        cause = "a design for a workspace takes its prim, variants and mount from the config"
        raise InputError(workspace.root, cause, "Leave those options out, or design from the model with --robot FILE.")
    fitted, present = workspace.config.robot, compose_config(workspace.root).robot
    changes = changed_source(workspace.root, provenance_of(workspace.asset))
    keys = ("path", *MountedRobot.model_fields)
    changes += [f"robot.{key} has changed" for key in keys if getattr(fitted, key) != getattr(present, key)]
    if changes:
        cause = f"the result is not that of the robot as it is now: {changes[0]}"
        raise InputError(workspace.root, cause, "Fit again first, or design from the model with --robot FILE.")


def _surroundings(robot: Robot, settings: ExciteSettings) -> Surroundings:
    """A floor that the user gives is level, however the base was found to lean. By default it is the fitted one."""
    if settings.floor is None and "surface" in robot.dynamics.scene and not robot.support.moves_base:
        point, axes = surface_pose(robot.gravity, robot.dynamics)
        return Surroundings(float(point @ axes[:, 2]), settings.scene, tuple(axes[:, 2].tolist()))
    up = upright(gravity_on(robot.gravity, robot.dynamics))[:, 2]
    return Surroundings(settings.floor, settings.scene, tuple(up.tolist()))


def _solids(file: Path, mounted: MountedRobot, surroundings: Surroundings) -> Solids:
    robot = load_robot(file, ReadOptions(mounted, shapes=True)).tilted(mounted.base_rpy)
    solids = solids_of(robot, read_visuals(file, mounted, robot))
    if solids.incomplete and (surroundings.floor is not None or surroundings.scene):
        cause = (
            f"a collision mesh of {listing(solids.incomplete, 4)} is missing or cannot be read, so a motion cannot be "
            "kept clear of the floor or the scene"
        )
        raise InputError(file, cause, "Supply the mesh, or put a box or a cylinder of its size in its place.")
    return solids


def first_designer(file: Path, settings: ExciteSettings) -> tuple[Designer, list[str]]:
    """For a model that no log has tested, and the joints whose gains had to be assumed."""
    robot = load_robot(file, ReadOptions(settings)).tilted(settings.base_rpy)
    surroundings = _surroundings(robot, settings)
    solids = _solids(file, settings, surroundings)
    joints, pose = _chosen_joints(robot, free_joints(robot), settings.joints), middle_pose(robot)
    if settings.centre is None:
        pose = start_pose(solids.robot, joints, _limits(robot, joints, pose, settings).reach, surroundings)
    limits = _limits(robot, joints, pose, settings)
    pose[joints] = limits.centre
    if settings.gains:
        robot = replace(robot, dynamics=robot.dynamics.with_values(**read_gains(settings.gains, robot)))
    robot, assumed = with_usual_gains(robot, joints, pose)
    dataset = dataset_without_logs(robot, joints, pose, limits)
    unknown = sorted(assumptions([], dataset.magnitudes), key=lambda parameter: parameter.family not in FIRST_AIMS)
    knowledge = Knowledge(dataset, unknown, sum(parameter.family in FIRST_AIMS for parameter in unknown), logged=False)
    return Designer(knowledge, [robot.joint_names[index] for index in joints], limits, surroundings, solids), assumed


def design_motion(workspace: WorkspaceFiles, settings: ExciteSettings, output: Path | None) -> Json:
    """The next motion for a workspace. See `motion_files` for what is written."""
    folder, source = output or workspace.root / "runs" / "excite", workspace.root / workspace.config.robot.path
    designer = make_designer(workspace, settings)
    with writing(folder / COMMANDS, settings.scene, workspace=workspace.root):
        visuals = read_visuals(source, workspace.config.robot, designer.dataset.robot)
        commands, plan = _designed(designer, settings)
        plan["workspace"] = str(workspace.root.resolve())
        plan["designed_for"] = setup_of(source, MountedRobot.of(workspace.config.robot), settings.scene)
        return write_motion(folder, designer, commands, plan | _as_reported(plan, workspace), visuals)


def _as_reported(plan: Json, workspace: WorkspaceFiles) -> Json:
    """A fit's intervals also allow for late logging, and for a better model. The forecast starts from those."""
    entries: Json = workspace.summary().get("parameters", {})
    factors = {}
    for name, width in plan["now"].items():
        family, _, key = name.partition(".")
        factors[name] = max((entries.get(family, {}).get(key, {}).get("relative_interval") or width) / width, 1.0)
    return {when: {name: plan[when][name] * each for name, each in factors.items()} for when in ("now", "predicted")}


def design_first_motion(robot: Path, settings: ExciteSettings, folder: Path) -> Json:
    """The same from a model alone."""
    with writing(folder / COMMANDS, robot, settings.scene, settings.gains):
        designer, assumed = first_designer(robot, settings)
        commands, plan = _designed(designer, settings)
        plan |= {"robot": str(robot.resolve()), "assumed_gains": assumed}
        plan["designed_for"] = setup_of(robot, MountedRobot.of(settings), settings.scene)
        return write_motion(folder, designer, commands, plan, read_visuals(robot, settings, designer.dataset.robot))


def _aims(designer: Designer, time: Floats, probe: Floats, names: list[str] | None) -> tuple[Mask, dict[str, str]]:
    """(P,) the values to design for; and for the wide ones that no motion can narrow, what would."""
    knowledge = designer.knowledge
    parameters, now = knowledge.space.parameters[: knowledge.fitted], knowledge.widths(knowledge.covariance())
    valid = dict.fromkeys([*(each.family for each in parameters), *(each.name for each in parameters)])
    for name in set(names or ()) - set(valid):
        raise unknown_name("--parameters", "or unfitted parameter", name, valid)
    asked = np.zeros(len(now), dtype=bool)
    asked[: len(parameters)] = [not names or each.family in names or each.name in names for each in parameters]
    floors, cures = knowledge.floors(designer.hessian(time, probe), time[-1])
    narrows = floors < _WORTH_MOTION * now
    # Torque depends only on sums of a link's values, so no log at all would settle those one by one.
    is_summed = [knowledge.dataset.by_torque and value.family == "inertia" for value in knowledge.space.parameters]
    stuck = np.flatnonzero(asked & (floors > WIDE) & ~np.array(is_summed))
    wanted = asked & narrows if (asked & narrows).any() and not names else asked
    return wanted, {parameters[index].name: cures[index] for index in stuck}


def _controller_joints(designer: Designer, settings: ExciteSettings) -> list[str]:
    """Those that the ROS goal names. A trajectory controller rejects a goal that lacks one of its own."""
    named = list(dict.fromkeys(settings.controller_joints or designer.joints))
    for name in named:
        if name not in designer.dataset.robot.joint_names:
            raise unknown_name("--controller-joints", "joint", name, designer.dataset.robot.joint_names)
    lacking = [name for name in designer.joints if name not in named]
    if lacking:
        fix = "Add it, or name only the controller's joints with --joints."
        raise InputError("--controller-joints", f"it lacks {listing(lacking)}, which the motion moves", fix)
    return named


def _designed(designer: Designer, settings: ExciteSettings) -> tuple[Signal, Json]:
    """The commands (training, then validation at other frequencies), and the plan that goes with them."""
    if touching := designer.clearance.touching_at_rest:
        cause = f"at the start pose, the link {listing(touching)} would touch the floor or the scene"
        raise InputError("excite", cause, "Check --floor, which is in the model's world, or give a pose with --centre.")
    controller_joints = _controller_joints(designer, settings)
    random, limits, count = np.random.default_rng(settings.seed), designer.limits, len(designer.joints)
    first_pass = np.clip(_DEAD_BANDS * designer.dead_bands, *np.outer(_FIRST_PASS, limits.reach))
    logged = designer.dataset.training[0].chunk
    rate = settings.rate or float(f"{1 / (logged.smoothing or logged.data.position).period:.3g}")
    highest = min(settings.max_frequency, rate / 10)
    time, shorter = (np.arange(round(share * settings.duration * rate)) / rate for share in (1, 0.5))
    frequencies = motions.tones(settings.duration, highest, count)
    probe = motions.random_multisine(time, frequencies, random)
    wanted, unsettled = _aims(designer, time, motions.scaled(time, probe, limits), settings.parameters)
    shapes = {
        "multisine": lambda: designer.optimise(time, frequencies, wanted, settings.rounds, random),
        "random": lambda: probe,
        "chirp": lambda: motions.chirp(time, highest, count),
        "reversals": lambda: motions.reversals(time, count),
        "holds": lambda: motions.holds(time, count, random),
    }
    training, limited_by = designer.feasible(time, shapes[settings.kind]())
    between = motions.tones(settings.duration, highest, count, between=True)
    validation = designer.feasible(shorter, motions.random_multisine(shorter, between, random)).offsets
    alone = motions.one_by_one(rate, first_pass)
    alone = designer.feasible(np.arange(len(alone)) / rate, alone, most=1.0).offsets
    commands = Signal(np.arange(len(time) + len(shorter)) / rate, limits.centre + np.vstack([training, validation]))
    knowledge, split = designer.knowledge, len(time) / rate
    names, now = knowledge.space.names, knowledge.widths(knowledge.covariance())
    # Intervals rest on excerpts of all the logs, which a gentler motion can dilute, but it cannot undo what is known.
    widths = np.minimum(designer.relative_intervals(time, training), now)
    slides = [
        designer.dataset.robot.joints[designer.dataset.robot.joint_names.index(name)].prismatic
        for name in designer.joints
    ]
    margin = _MARGIN_AFTER_A_FIT if designer.knowledge.logged else _MARGIN_AT_FIRST
    lag = designer.tracking_errors(commands.time, commands.values - limits.centre)
    return commands, {
        "safety": SAFETY,
        "clock": "start",
        "chunks": [
            {"name": settings.kind, "role": "train", "excitation": settings.kind, "start": 0.0, "end": split},
            {
                "name": "validation",
                "role": "validation",
                "excitation": "other_multisine",
                "start": split,
                "end": len(commands.time) / rate,
            },
        ],
        "joints": designer.joints,
        "controller_joints": controller_joints,
        "rate": rate,
        "limits": vars(limits),
        "limited_by": dict(zip(designer.joints, limited_by)),
        "self_collision": designer.clearance.describe(),
        "floor": designer.surroundings.floor,
        "up": designer.surroundings.up,
        "caveats": designer.solids.caveats,
        "scene": settings.scene and str(settings.scene.resolve()),
        "first_pass": np.abs(alone).max(axis=0),
        "sag": designer.sag[0] * (designer.sag * designer.sag[0] > 0).all(axis=0),
        "most_tracking_error": np.maximum(margin * lag, _LEAST_TRACKING * np.where(slides, 0.1, 1.0)),
        "now": {names[index]: now[index] for index in np.flatnonzero(wanted)},
        "predicted": {names[index]: widths[index] for index in np.flatnonzero(wanted)},
        "unsettled": unsettled,
    }

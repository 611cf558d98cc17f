"""What an export is made from."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from sysid_pipeline.actuator.registry import value_of, without
from sysid_pipeline.artifacts.analysis import Estimate
from sysid_pipeline.artifacts.provenance import Provenance
from sysid_pipeline.artifacts.ranges import Randomisation
from sysid_pipeline.assets.visuals import Visuals
from sysid_pipeline.model.dynamics import LINK_FIELDS, Dynamics
from sysid_pipeline.model.gearing import Gearing
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.scene import SURFACE, scene_value
from sysid_pipeline.support.arrays import Floats, Json, Mask
from sysid_pipeline.support.errors import listing

CONTROLLER_TERMS = (
    "feedforward",
    "clamp",
    "velocity_targets",
    "interpolation",
    "explicit",
    "tilt",
    "surface",
    "torque_enable",
    "register",
    "path_feedforward",
    "law",
)


class Actuators(NamedTuple):
    """The n simulated joints, as the actuator's steps and the engines saw them in the fit."""

    joints: list[int]
    values: dict[str, Floats]  # each (n,), and finite
    drives: Gearing
    motors: Gearing
    cartesian: Json | None  # the Cartesian law's frame and gains, if it has that law
    was_clipped: Mask  # (n,) some training command lay beyond the range that the model allows


class Drawn(NamedTuple):
    """D whole robots that this one could be."""

    robots: Dynamics  # a batch
    actuators: dict[str, Floats]  # each (D, n, ...), as in `Actuators`
    record: Randomisation
    warnings: list[str]  # phrases, if they replay badly


class HeldOutLog(NamedTuple):
    """One chunk, for a replay in another tool."""

    name: str
    pose: Floats  # (J,) its median
    arrays: Json  # as `runtimes/replay.py` reads them


class TorqueUse(NamedTuple):
    """What a torque model takes from the training logs."""

    effort_scale: Floats  # (n,) N m for each unit of their effort
    at_the_link: bool  # their effort is measured beyond the joints' own terms, and nothing else has shown those
    rest_speed: Floats  # (J,) rad/s
    held: Floats  # (J,) their median pose


@dataclass(frozen=True, eq=False)
class Result:
    """An accepted asset, with all that the export of a model needs to know of its campaign."""

    asset: Path  # the accepted USD
    robot: Robot  # as that reads
    original: Robot  # before the campaign
    source: Path  # the user's own file
    source_kind: str
    commanded: Mask  # (J,) driven in the training data
    servo: Mask  # (J,) driven by position commands
    speed_servo: Mask  # (J,) driven by velocity commands, with no position commands
    gravity_compensation: Floats  # (L,) the share of each link's weight that the fit's controller carried
    motor_compensates: Mask  # (J,) that was motor effort, not an outside force
    timestep: float
    controller_terms: dict[str, str]  # what the fit's controller and stand did beyond PD, by name, as phrases
    parameters: dict[str, dict[str, Estimate]]  # as in the summary
    provenance: Provenance
    header: list[str]  # provenance as lines of text
    visuals: Callable[[], Visuals]  # of the source
    destination: Path | None  # the file that the export will become; None in an archive, which carries what it needs
    whole: Dynamics | None = None  # the accepted values, if `robot` was refitted without some of their effects
    feet: tuple[int, ...] = ()  # the links that stood on the ground, if the robot did
    retuned: bool = False  # its step or values are not the accepted asset's

    @property
    def fitted_joints(self) -> list[int]:
        """The joints that are driven, or whose passive terms were fitted."""
        return sorted({*np.flatnonzero(self.commanded).tolist(), *self.changed("friction"), *self.changed("viscous")})

    @property
    def ground(self) -> dict[str, float]:
        """The fitted contact between the feet and the ground, by the names of `SURFACE`."""
        return dict(zip(SURFACE, scene_value(self.robot.dynamics, "surface")[0].tolist()))

    def with_motors_as_drives(self) -> Self:
        """A powered voltage-driven servo is a drive that saturates at its stall effort, on a more viscous joint."""
        values = self.robot.dynamics
        kt, resistance, voltage, duty = (
            value_of(values, name) for name in ("motor_kt", "motor_resistance", "voltage", "max_duty")
        )
        stall = np.where(kt > 0, duty * voltage * kt / resistance, np.inf)
        plain = without(values, ["motor"]).with_values(
            viscous=values.viscous + kt**2 / resistance, effort_limit=np.minimum(values.effort_limit, stall)
        )
        return replace(self, robot=replace(self.robot, dynamics=plain))

    def changed(self, field: str) -> list[int]:
        """The joints or links on which a field of `Dynamics` differs from the source's."""
        new, old = (getattr(each.dynamics, field) for each in (self.robot, self.original))
        return np.flatnonzero((new != old).reshape(len(new), -1).any(axis=1)).tolist()

    @property
    def changed_links(self) -> list[int]:
        """The links whose inertial differs from the source's."""
        return sorted({link for field in LINK_FIELDS for link in self.changed(field)})

    def delivered(self, joint: int) -> dict[str, float]:
        """A joint's values, with `gain` folded into its drive's."""
        values = self.robot.dynamics.of_joint(joint)
        return values | {name: values[name] * values["gain"] for name in ("stiffness", "damping", "integral")}

    def lost(self, fields: Collection[str]) -> list[str]:
        """Phrases for those of these fields, and of the controller's terms, that the robot has and the target lacks."""
        return [phrase for field in fields if (phrase := self.controller_terms.get(field) or self._held(field))]

    def _held(self, field: str) -> str | None:
        """What the robot holds of a field of `Dynamics` or of a group of them, if anything."""
        values = self.robot.dynamics
        if field in CONTROLLER_TERMS:
            return None
        if field == "inertials":
            links = listing(self.robot.links[link].name for link in self.changed_links)
            return f"the identified inertials of {links}, which the mjcf and usd exports hold" if links else None
        if field == "target_range":
            clipped = self.servo & np.isfinite([joint.target_range for joint in self.robot.joints]).any(axis=1)
            what, joints = "the range that clips the position commands of", set(np.flatnonzero(clipped).tolist())
        elif field == "spring":
            what, joints = (
                "the spring of",
                {index for index, each in enumerate(self.robot.joints) if each.spring_stiffness},
            )
        elif field == "lag_of_others":
            what, joints = (
                "the target_lag of",
                set(np.flatnonzero(value_of(values, "target_lag") * ~self.servo).tolist()),
            )
        elif field == "limits":
            what, joints = "the identified limits of", {*self.changed("lower"), *self.changed("upper")}
        elif field == "passive":
            fitted = {joint for name in ("friction", "viscous", "armature") for joint in self.changed(name)}
            what, joints = "the identified values of the passive", {each for each in fitted if not self.commanded[each]}
        elif field == "effort_gain":
            scaled = self.commanded & ~self.servo & ~self.speed_servo & (values.gain != 1)
            what, joints = "the gain on the effort commands of", set(np.flatnonzero(scaled).tolist())
        else:
            what, joints = f"the {field} of", set(np.flatnonzero(getattr(values, field)).tolist())
        return f"{what} {listing((self.robot.joint_names[each] for each in sorted(joints)), 4)}" if joints else None

    def comment_lines(self, lost: list[str]) -> list[str]:
        """The header and the losses, each on one line of printable text, whatever a user's names hold."""
        lines = [*self.header, *(f"Not represented: {phrase}" for phrase in lost)]
        return ["".join(character if character.isprintable() else " " for character in line) for line in lines]


@dataclass(frozen=True, eq=False, kw_only=True)
class DynamicResult(Result):
    """That of a fit to motion, with what the targets that are code need too. A calibration has none of this."""

    actuators: Actuators
    torque_use: TorqueUse
    drawn: Callable[[], Drawn]  # takes many rollouts, so only a target that needs it calls
    held_out: Callable[[], list[HeldOutLog]]
    servo_name: Callable[[], str | None]  # as BAM calls it, if a log or a parameter file says

"""What an export is made from."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sysid_pipeline.model.arrays import Json, Mask
from sysid_pipeline.model.dynamics import LINK_FIELDS
from sysid_pipeline.model.errors import listing
from sysid_pipeline.model.robot import Robot


@dataclass(frozen=True, eq=False)
class Result:
    asset: Path  # the accepted USD
    robot: Robot  # as that reads
    original: Robot  # before the campaign
    source: Path  # the user's own file
    source_kind: str
    commanded: Mask  # (J,) driven in the training data
    servo: Mask  # (J,) driven by position commands
    speed_servo: Mask  # (J,) driven by velocity commands, with no position commands
    timestep: float
    controller_terms: dict[str, str]  # what the fit's controller did beyond PD, by name, as phrases
    parameters: Json  # as in the summary
    provenance: Json
    header: list[str]  # provenance as lines of text

    def changed(self, field: str) -> list[int]:
        """The joints or links on which a field of `Dynamics` differs from the source's."""
        new, old = (getattr(each.dynamics, field) for each in (self.robot, self.original))
        return np.flatnonzero((new != old).reshape(len(new), -1).any(axis=1)).tolist()

    @property
    def changed_links(self) -> list[int]:
        return sorted({link for field in LINK_FIELDS for link in self.changed(field)})

    def delivered(self, joint: int) -> dict[str, float]:
        """A joint's values, with `gain` folded into its drive's."""
        values = self.robot.dynamics.of_joint(joint)
        return values | {name: values[name] * values["gain"] for name in ("stiffness", "damping", "integral")}

    def lost(self, fields: Collection[str]) -> list[str]:
        """Phrases for those of these fields, and of the controller's terms, that the robot has and the target lacks."""
        values = self.robot.dynamics
        names = np.array(self.robot.joint_names)
        phrases = []
        for field in fields:
            if field in self.controller_terms:
                phrases.append(self.controller_terms[field])
            elif field == "inertials":
                phrases += [
                    f"the identified inertials of {listing(self.robot.links[link].name for link in self.changed_links)}"
                ] * bool(self.changed_links)
            elif field == "limits":
                moved = sorted({*self.changed("lower"), *self.changed("upper")})
                phrases += [f"the identified limits of {listing(names[moved])}"] * bool(moved)
            elif field == "passive":
                fitted = {joint for name in ("friction", "viscous", "armature") for joint in self.changed(name)}
                if passive := [joint for joint in sorted(fitted) if not self.commanded[joint]]:
                    phrases.append(f"the identified values of the passive {listing(names[passive])}")
            elif field == "effort_gain":
                scaled = self.commanded & ~self.servo & ~self.speed_servo & (values.gain != 1)
                phrases += [f"the gain on the effort commands of {listing(names[scaled])}"] * bool(scaled.any())
            elif hasattr(values, field) and (having := getattr(values, field) != 0).any():
                phrases.append(f"the {field} of {listing(names[having], 4)}")
        return phrases

    def comment_lines(self, lost: list[str]) -> list[str]:
        """The header and the losses, each on one line of printable text, whatever a user's names hold."""
        lines = [*self.header, *(f"Not represented: {phrase}" for phrase in lost)]
        return ["".join(character if character.isprintable() else " " for character in line) for line in lines]


CONTROLLER_TERMS = ("feedforward", "clamp", "velocity_targets", "interpolation", "explicit")

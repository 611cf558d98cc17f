"""Collects what a reader finds, and checks that it is a robot that can be simulated."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sysid_pipeline.actuator.registry import VALUES
from sysid_pipeline.model.dynamics import JOINT_DEFAULTS, Dynamics
from sysid_pipeline.model.inertia import from_second_moment, to_second_moment
from sysid_pipeline.model.rigid_body import mass_matrix
from sysid_pipeline.model.robot import Coupling, Joint, Link, Robot
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.findings import Finding, Severity

Inertial = tuple[float, Floats, Floats]  # mass, centre of mass, inertia about it
MASSLESS: Inertial = (0.0, np.zeros(3), np.zeros((3, 3)))

MAX_JOINTS, MAX_LINKS = 200, 2000  # a humanoid with two hands has about 80 joints

_HARMLESS_INERTIA, _HARMLESS_SHARE = 1e-6, 0.05  # kg m^2, and of what a joint feels
_SIGNED = ("encoder_bias", "lower", "upper")
# Code to severity, cause and fix. The cause is followed by the joints or links concerned.
_REMARKS: dict[str, tuple[Severity, str, str]] = {
    "zero_effort_limit": ("note", "An effort limit of 0 is read as no limit on", "State the real limit if it matters."),
    "empty_limits": ("note", "A position range with no width is read as no limit on", "State the real range."),
    "derived_inertia": ("warning", "Inertia is derived from geometry for", "Give inertials, or fit `inertia`."),
    "impossible_inertia": ("warning", "Inertia breaks the triangle inequality on", "Correct it, or fit `inertia`."),
    "repaired_inertia": (
        "warning",
        "A negative moment of inertia, too small to matter, is repaired to the nearest possible tensor on",
        "Correct it in the model.",
    ),
    "unsimulated_attributes": (
        "warning",
        "These attributes are not simulated here:",
        "A simulator that applies them will move differently from the fit. Remove those that you do not need.",
    ),
    "contact_attributes": (
        "note",
        "These attributes of contact are not used, since the only surface simulated here has its own:",
        "",
    ),
    "acceleration_drive": (
        "warning",
        "Acceleration drives become force drives, scaled by the inertia at the zero pose, on",
        "Fit `stiffness` and `damping` if the robot moves far from that pose.",
    ),
    "friction_coefficient": (
        "warning",
        "physxJoint:jointFriction is a coefficient of joint load, not an effort, so it is not simulated on",
        "Fit `friction`, which replaces it.",
    ),
    "two_owners": ("warning", "An actuator is simulated in place of the drive on", "Zero the drive's gains."),
    "competing_attributes": (
        "warning",
        "Newton, PhysX and MuJoCo attributes disagree on",
        "The first non-zero one is used.",
    ),
    "unstated_units": (
        "warning",
        "No metersPerUnit is stated, which means centimetres, in",
        "State it in the root layer.",
    ),
    "edited_asset": ("warning", "Attributes differ from the identified values on", "Run `sysid audit` on the asset."),
    "missing_layers": (
        "note",
        "Files that the asset refers to are missing:",
        "That is harmless if they hold only meshes.",
    ),
}


def check_count(path: Path, what: str, count: int, limit: int) -> None:
    """Refuse a model beyond a stated limit."""
    if count > limit:
        raise InputError(
            path, f"it has more than the limit of {limit:,} {what}", "Give only the robot that was logged."
        )


class RobotBuilder:
    """Collects links and joints from any format's reader, and checks the whole."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.links: list[Link] = []
        self.joints: list[Joint] = []
        self.couplings: list[Coupling] = []
        self._inertials: list[Inertial] = []
        self._source_inertials: list[Inertial] = []
        self._values: list[dict[str, float]] = []
        self._remarks: dict[str, list[str]] = {}
        self._repairs: dict[int, float] = {}  # kg m^2 by which each link's tensor was changed

    def remark(self, code: str, name: str) -> None:
        """Note that a finding applies to this link or joint."""
        self._remarks.setdefault(code, []).append(name)

    def has_remark(self, code: str) -> bool:
        """Whether this finding has been noted for anything."""
        return code in self._remarks

    def add_link(self, link: Link, inertial: Inertial, source_inertial: Inertial | None = None) -> int:
        """Add a link after its parent, and return its index."""
        mass, com, inertia = inertial
        finite = all(np.isfinite(part).all() for part in (mass, com, inertia, link.link_to_parent))
        check_count(self.path, "links", len(self.links) + 1, MAX_LINKS)
        if not finite or mass < 0:
            cause = f"link '{link.name}' has a negative or non-finite mass, inertia or pose"
            raise InputError(self.path, cause, "Correct its inertial.")
        if np.linalg.eigvalsh(inertia)[0] < -1e-6 * abs(np.trace(inertia)):
            moments, axes = np.linalg.eigh(to_second_moment(inertia))
            inertial = mass, com, from_second_moment(axes * np.maximum(moments, 0) @ axes.T)
            self._repairs[len(self.links)] = float(np.linalg.norm(inertial[2] - inertia, 2))
            self.remark("repaired_inertia", link.name)
        elif np.linalg.eigvalsh(to_second_moment(inertia))[0] < -1e-3 * np.trace(inertia):
            self.remark("impossible_inertia", link.name)
        self.links.append(link)
        self._inertials.append(inertial)
        self._source_inertials.append(source_inertial or inertial)
        return len(self.links) - 1

    def add_joint(self, joint: Joint, **given: float) -> None:
        """Add a joint with its values in SI."""
        check_count(self.path, "joints", len(self.joints) + 1, MAX_JOINTS)
        values = JOINT_DEFAULTS | given
        length = np.linalg.norm(joint.axis)
        if not length > 0:
            raise InputError(self.path, f"joint '{joint.name}' has no axis", "Give it a non-zero axis.")
        for name, value in values.items():
            if np.isnan(value) or (value < 0 and name in JOINT_DEFAULTS and name not in _SIGNED):
                raise InputError(self.path, f"joint '{joint.name}' has {name} {value}", "Give it a value of 0 or more.")
        if values["effort_limit"] == 0:
            self.remark("zero_effort_limit", joint.name)
            values["effort_limit"] = np.inf
        if values["lower"] >= values["upper"]:
            self.remark("empty_limits", joint.name)
            values["lower"], values["upper"] = -np.inf, np.inf
        self.joints.append(replace(joint, axis=joint.axis / length))
        self._values.append(values)

    def mimic(self, follower: str, leader: str, offset: float, multiplier: float) -> None:
        """follower = offset + multiplier * leader."""
        attributes = {"joint1": follower, "joint2": leader, "polycoef": [offset, multiplier, 0, 0, 0]}
        element = {"section": "equality", "tag": "joint", "attributes": attributes}
        self.couplings.append(
            Coupling(f"the equality constraint by which {follower} follows {leader}", (follower, leader), (element,))
        )

    def finish(self, name: str, **properties: Any) -> Robot:
        """The robot, with a finding for each kind of remark."""
        if not self.joints:
            raise InputError(
                self.path, "the robot has no revolute or prismatic joint", "Check the file, and `robot.prim`."
            )
        for kind, parts in (("joint", self.joints), ("link", self.links)):
            repeated, count = Counter(part.name for part in parts).most_common(1)[0]
            if count > 1:
                raise InputError(self.path, f"{count} {kind}s are named '{repeated}'", "Give each its own name.")
        known = {joint.name for joint in self.joints}
        for coupling in self.couplings:
            if missing := set(coupling.joints) - known:
                raise InputError(
                    self.path, f"{coupling.description} needs {listing(missing)}", "Correct the joint's name."
                )
        findings = tuple(
            Finding(code, severity, f"{cause} {listing(dict.fromkeys(names), 60 if 'attributes' in code else 8)}.", fix)
            for code, names in self._remarks.items()
            for severity, cause, fix in [_REMARKS[code]]
        )
        dynamics = self._dynamics(self._inertials)
        source = self._dynamics(self._source_inertials)
        links = tuple(self.links)
        joints = tuple(self.joints)
        couplings = tuple(self.couplings)
        robot = Robot(name, links, joints, dynamics, source, couplings=couplings, findings=findings, **properties)
        if self._repairs:
            self._require_harmless_repairs(robot)
        return robot

    def _require_harmless_repairs(self, robot: Robot) -> None:
        felt = np.diag(mass_matrix(robot, robot.dynamics, np.zeros(len(robot.joints))))
        for link, change in self._repairs.items():
            turning = [felt[joint] for joint in robot.joints_above(link) if not robot.joints[joint].prismatic]
            if change > max(_HARMLESS_INERTIA, _HARMLESS_SHARE * min(turning, default=np.inf)):
                cause = f"link '{robot.links[link].name}' has a negative moment of inertia, too large to repair"
                raise InputError(self.path, cause, "Correct its inertial: check the products of inertia first.")

    def _dynamics(self, inertials: list[Inertial]) -> Dynamics:
        mass, com, inertia = (np.array(column, dtype=float) for column in zip(*inertials))
        joint_values = {
            name: np.array([values[name] for values in self._values], dtype=float) for name in JOINT_DEFAULTS
        }
        effects = {
            name: np.array([values.get(name, value.neutral) for values in self._values], dtype=float)
            for name, value in VALUES.items()
            if any(values.get(name, value.neutral) != value.neutral for values in self._values)
        }
        fields: dict[str, Any] = joint_values | {"mass": mass, "com": com, "inertia": inertia}
        return Dynamics(**fields, effects=effects)

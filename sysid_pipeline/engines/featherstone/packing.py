"""Turn an experiment and its candidates into the fast engine's records."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sysid_pipeline.actuator.effect import UNLIMITED
from sysid_pipeline.actuator.transmissions.ties import Tie, TieKind
from sysid_pipeline.engines.compiled.records import LaneRecords, Record
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.featherstone.layout import Tree
from sysid_pipeline.engines.featherstone.unrolling import with_unrolled_code
from sysid_pipeline.engines.softness import limit_margin, limit_softness, softness
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.inertia import linear_parameters
from sysid_pipeline.model.rigid_body import joint_motion
from sysid_pipeline.model.rotations import about_axis, inverse, transform, z_onto
from sysid_pipeline.model.scene import CONTACT_SOLIMP, gravity_on, scene_value, surface_pose
from sysid_pipeline.model.touchers import as_spheres
from sysid_pipeline.support.arrays import Floats

_X, _, _Z = np.eye(3)
# Joints from the base to the average body. In a shallower tree, factorising the mass matrix takes less time.
_DEEP = 7


def _tidy(values: Floats) -> Floats:
    """Zeros and ones as such, so that unrolled code can leave them out."""
    return np.round(values, 14)


def _sine_and_cosine(angles: Floats) -> Floats:
    return _tidy(np.stack([np.sin(angles), np.cos(angles)], axis=1))


def _as_turns(parents: list[int], placements: Floats) -> tuple[Floats, ...]:
    """`Tree`'s offset, swivel, tilt and phase from poses (n, 4, 4), and the angle by which each frame was turned.

    Turning a body's frame about its own axis takes away its first child's swivel.
    """
    rotations = placements[:, :3, :3]
    x, y, z = rotations[:, :, 2].T
    swivels, tilts = np.arctan2(x, -y), np.arctan2(np.hypot(x, y), z)
    rest = about_axis(_X, -tilts) @ about_axis(_Z, -swivels) @ rotations
    turns = np.array([swivels[parents.index(body)] if body in parents else 0.0 for body in range(len(parents))])
    above = np.append(turns, 0.0)[parents]
    offsets = (about_axis(_Z, -above) @ placements[:, :3, 3:])[..., 0]
    return offsets, swivels - above, tilts, np.arctan2(rest[:, 1, 0], rest[:, 0, 0]) + turns, turns


def _rows_of_matrix(parents: list[int], groups: Sequence[Iterable[int]]) -> list[list[int]]:
    """For each joint, those at or before it that its row of the factored matrix has entries for.

    In a tree they are its ancestors. A group's joints act on each other too, and eliminating them fills in more.
    """
    earlier = [{parent} - {-1} for parent in parents]
    for group in map(set, groups):
        earlier[max(group, default=0)] |= group - {max(group, default=0)}
    for joints in reversed(earlier):
        if joints:
            earlier[max(joints)] |= joints - {max(joints)}
    rows: list[list[int]] = []
    for joint, joints in enumerate(earlier):
        rows.append([*(rows[max(joints)] if joints else ()), joint])
    return rows


class Bodies:
    """The robot with its fixed and held links merged into the simulated links that carry them."""

    def __init__(self, experiment: Experiment) -> None:
        robot, self.experiment = experiment.robot, experiment
        body_of_joint = {int(joint): body for body, joint in enumerate(experiment.joints.simulated)}
        joint_of = robot.joint_of_link()
        owners = list[int]()
        frames = list[Floats]()
        parents = list[int]()
        placements = []
        for index, link in enumerate(robot.links):
            owner = owners[link.parent] if link.parent >= 0 else -1
            # Gravity is uniform, so moving the world's origin to the base changes nothing but round-off.
            frame = (
                frames[link.parent] if link.parent >= 0 else transform(position=-robot.links[0].link_to_parent[:3, 3])
            )
            frame = frame @ link.link_to_parent
            own = joint_of.get(index)
            if own in body_of_joint:
                on_joint = transform(z_onto(robot.joints[own].axis), robot.joints[own].anchor)
                parents.append(owner)
                placements.append(frame @ on_joint)
                owner, frame = body_of_joint[own], inverse(on_joint)
            elif own is not None:
                frame = frame @ joint_motion(robot.joints[own], experiment.joints.held[own])
            owners.append(owner)
            frames.append(frame)
        self.owners, self.spheres = owners, as_spheres(experiment.touching)
        self._unrolled: Record | None = None
        self.parents = np.array(parents)
        self.offsets, self.swivels, self.tilts, self.phases, turns = _as_turns(parents, np.array(placements))
        self.link_to_body = np.array(
            [transform(about_axis(_Z, -turns[owner] * (owner >= 0))) @ frame for owner, frame in zip(owners, frames)]
        )
        self.ties = experiment.transmission.ties
        self.tied = [self._joints_of(tie) for tie in self.ties]
        self.chains = _rows_of_matrix(
            parents, [*self.tied, *map(np.flatnonzero, experiment.transmission.motors.matrix)]
        )
        self.columns = np.concatenate(self.chains)
        self.members = [np.flatnonzero(np.array(owners) == body) for body in range(experiment.size)]

    def _end_of(self, tie: Tie, side: int) -> tuple[int, Floats]:
        """The body, or -1 for the base, and the point in its frame."""
        link, point = tie.links[side], np.append(tie.points[side], 1.0)
        if link < 0:
            return -1, point[:3] - self.experiment.robot.links[0].link_to_parent[:3, 3]
        return self.owners[link], (self.link_to_body[link] @ point)[:3]

    def _joints_of(self, tie: Tie) -> list[int]:
        bodies = {self._end_of(tie, side)[0] for side in (0, 1)} - {-1}
        return sorted({*bodies, *np.flatnonzero(tie.coefficients).tolist()})

    def _tie_fields(self) -> dict[str, Any]:
        ties, ends = self.ties, [self._end_of(tie, side) for tie in self.ties for side in (0, 1)]
        return {
            "ties": len(ties),
            "tie_kind": [int(tie.kind) for tie in ties],
            "tie_softness": [softness(tie.solref, tie.solimp, self.experiment.timestep) for tie in ties],
            "tie_constant": [tie.constant for tie in ties],
            "tie_inverse_weight": [tie.inverse_weight for tie in ties],
            "tie_bodies": [body for body, _ in ends],
            "tie_points": [point for _, point in ends],
            "tie_coefficients": np.ravel([np.vstack([tie.coefficients, tie.sides]) for tie in ties]),
            "tie_last": [max(joints, default=0) for joints in self.tied],
        }

    def _share_rods(self, links: Floats, mass: Floats, com: Floats) -> None:
        """Replace each rod's `linear_parameters` in `links` (B, L, 10) by a point mass at each of its ends."""
        for tie in (tie for tie in self.ties if tie.kind == TieKind.ROD):
            (rod, far_link), line = tie.links, tie.points[2] - tie.points[0]
            far_share = np.clip((com[:, rod] - tie.points[0]) @ line / (line @ line), 0.0, 1.0)
            links[:, rod] = 0.0
            for side, (link, share) in enumerate(((rod, 1 - far_share), (far_link, far_share))):
                if link >= 0:
                    point = np.tile(self._end_of(tie, side)[1], (len(mass), 1))
                    links[:, link] += linear_parameters(share * mass[:, rod], point, np.zeros((3, 3)))

    @property
    def loads_matrix(self) -> bool:
        """Whether more than a diagonal is added to the mass matrix."""
        transmission = self.experiment.transmission
        is_direct = transmission.drives.is_direct and transmission.motors.is_direct
        return bool(self.spheres or self.ties or not is_direct)

    def inertials(self, mass: Floats, com: Floats, inertia: Floats) -> dict[str, Floats]:
        """Those arrays of `Work`, each (B, n, ...), from the links' (B, L, ...)."""
        rotation = self.link_to_body[:, :3, :3]
        centres = (rotation @ com[..., None])[..., 0] + self.link_to_body[:, :3, 3]
        links = linear_parameters(mass, centres, rotation @ inertia @ np.swapaxes(rotation, 1, 2))
        self._share_rods(links, mass, com)
        bodies = np.stack([links[:, members].sum(axis=1) for members in self.members], axis=1)
        carried = bodies[..., 0].copy()
        for body in np.flatnonzero(self.parents >= 0)[::-1]:
            carried[:, self.parents[body]] += carried[:, body]
        return {"mass": bodies[..., 0], "moment": bodies[..., 1:4], "inertia": bodies[..., 4:], "subtree_mass": carried}

    @cached_property
    def tree(self) -> Record:
        """The `Tree` record."""
        experiment = self.experiment
        source = experiment.robot.source_dynamics
        joints = [experiment.robot.joints[index] for index in experiment.joints.simulated]
        lengths = np.array([len(chain) for chain in self.chains])
        carried = self.inertials(
            (source.mass * experiment.actuation.gravity_compensation)[None], source.com[None], source.inertia[None]
        )
        names = ("prismatic", "reference", "spring_stiffness", "spring_rest")
        copied: dict[str, Any] = {name: [getattr(joint, name) for joint in joints] for name in names}
        return Record(
            Tree(
                size=experiment.size,
                parent=self.parents,
                depth=lengths - 1,
                row=np.cumsum(lengths) - lengths,
                column=self.columns,
                offset=_tidy(self.offsets),
                swivels=self.swivels != 0,
                swivel=_sine_and_cosine(self.swivels),
                tilt=_sine_and_cosine(self.tilts),
                phase=self.phases,
                rotation=_tidy(about_axis(_Z, self.swivels) @ about_axis(_X, self.tilts)),
                compensates=int(carried["mass"].any()),
                compensated_mass=carried["subtree_mass"][0],
                compensated_moment=carried["moment"][0],
                limit_softness=[limit_softness(joint, experiment.timestep) for joint in joints],
                spheres=len(self.spheres),
                sphere_body=[self.owners[sphere.link] for sphere in self.spheres],
                sphere_radius=[sphere.shape.size[0] for sphere in self.spheres],
                articulated=int(lengths.mean() > _DEEP and not self.loads_matrix),
                **self._tie_fields(),
                **copied,
            )
        )

    def unrolled_tree(self, joints: LaneRecords, work: LaneRecords) -> Record:
        """The same, with code of its own for records that are laid out as these."""
        if self._unrolled is None:
            self._unrolled = Record(with_unrolled_code(self.tree.fields, joints, work, loads_matrix=self.loads_matrix))
        return self._unrolled

    def candidate_values(self, candidates: Dynamics) -> dict[str, Floats]:
        """Those arrays of `Work` that hold a candidate's values, each (B, ...)."""
        experiment = self.experiment
        simulated = experiment.joints.simulated
        margin = np.array([limit_margin(experiment.robot.joints[index]) for index in simulated])
        values = self.inertials(candidates.mass, candidates.com, candidates.inertia) | {
            "lower": np.clip(candidates.lower[:, simulated], -UNLIMITED, UNLIMITED) + margin,
            "upper": np.clip(candidates.upper[:, simulated], -UNLIMITED, UNLIMITED) - margin,
            "lift": -gravity_on(experiment.robot.gravity, candidates),
        }
        return values | (self._contact_values(candidates) if self.spheres else {})

    def _contact_values(self, candidates: Dynamics) -> dict[str, Floats]:
        experiment, robot = self.experiment, self.experiment.robot
        point, axes = surface_pose(robot.gravity, candidates)
        normal = axes[..., 2]
        *_, friction, time_constant, creep, spinning, rolling = scene_value(candidates, "surface")[:, 0].T
        solref = np.stack([time_constant, np.ones(len(candidates))], axis=1)
        links = [sphere.link for sphere in self.spheres]
        movable = np.array([[sphere.movable] for sphere in self.spheres])
        centres = np.array([sphere.shape.shape_to_link[:3, 3] for sphere in self.spheres])
        centres = centres + movable * scene_value(candidates, "tip")[:, links]

        def in_body(points: Floats) -> Floats:
            return np.einsum("kij,bkj->bki", self.link_to_body[links, :3, :3], points) + self.link_to_body[links, :3, 3]

        return {
            "surface_frame": np.swapaxes(axes, 1, 2)[:, [2, 0, 1]],
            "surface_offset": ((point - robot.links[0].link_to_parent[:3, 3]) * normal).sum(axis=1),
            "surface_friction": friction,
            "surface_turning": np.stack([spinning, rolling, rolling], axis=1),
            "surface_grip": friction**2 * creep,
            "surface_softness": np.stack(
                np.broadcast_arrays(*softness(solref, CONTACT_SOLIMP, experiment.timestep)), axis=1
            ),
            "sphere_centre": in_body(centres),
            # MuJoCo sizes a contact at its body's centre of mass. A movable sphere has a body of its own.
            "sphere_link_com": in_body(np.where(movable, centres, candidates.com[:, links])),
        }

"""Turn an experiment and its candidates into the fast engine's records."""

from functools import cached_property

import numpy as np

from sysid_pipeline.actuator.effect import UNLIMITED
from sysid_pipeline.engines.compiled.records import Record
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.featherstone.layout import Tree
from sysid_pipeline.engines.softness import limit_margin, limit_softness, softness
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.inertia import combine, to_entries
from sysid_pipeline.model.rigid_body import joint_motion
from sysid_pipeline.model.rotations import inverse, transform, z_onto
from sysid_pipeline.model.scene import CONTACT_SOLIMP, gravity_on, scene_value, surface_pose
from sysid_pipeline.support.arrays import Floats


class Bodies:
    """The robot with its fixed and held links merged into the simulated links that carry them."""

    def __init__(self, experiment: Experiment) -> None:
        robot, self.experiment = experiment.robot, experiment
        body_of_joint = {int(joint): body for body, joint in enumerate(experiment.joints.simulated)}
        joint_of = robot.joint_of_link()
        owners = list[int]()
        frames = list[Floats]()
        parents = []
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
        self.owners = owners
        self.parents = np.array(parents)
        self.placements = np.array(placements)
        self.link_to_body = np.array(frames)
        self.members = [np.flatnonzero(np.array(owners) == body) for body in range(experiment.size)]

    def inertials(self, mass: Floats, com: Floats, inertia: Floats) -> tuple[Floats, Floats, Floats]:
        """Mass (B, n), centre (B, n, 3) and tensor entries (B, n, 6) from the links' (B, L, ...)."""
        rotation = self.link_to_body[:, :3, :3]
        com = (rotation @ com[..., None])[..., 0] + self.link_to_body[:, :3, 3]
        inertia = rotation @ inertia @ np.swapaxes(rotation, 1, 2)
        merged = [combine(mass[:, links], com[:, links], inertia[:, links]) for links in self.members]
        total, centre, tensor = (np.stack(column, axis=1) for column in zip(*merged))
        return total, centre, to_entries(tensor)

    @cached_property
    def tree(self) -> Record:
        """The `Tree` record."""
        experiment = self.experiment
        source = experiment.robot.source_dynamics
        joints = [experiment.robot.joints[index] for index in experiment.joints.simulated]
        mass, centre, _ = self.inertials(
            (source.mass * experiment.actuation.gravity_compensation)[None], source.com[None], source.inertia[None]
        )
        copied = ("prismatic", "reference", "spring_stiffness", "spring_rest")
        return Record(
            Tree(
                size=experiment.size,
                parent=self.parents,
                rotation=self.placements[:, :3, :3],
                offset=self.placements[:, :3, 3],
                compensates=int(mass.any()),
                compensated_mass=mass,
                compensated_moment=mass[..., None] * centre,
                limit_softness=[limit_softness(joint, experiment.timestep) for joint in joints],
                limit_margin=[limit_margin(joint) for joint in joints],
                spheres=len(experiment.touching),
                sphere_body=[self.owners[each.link] for each in experiment.touching],
                sphere_radius=[each.shape.size[0] for each in experiment.touching],
                **{name: [getattr(joint, name) for joint in joints] for name in copied},
            )
        )

    def candidate_values(self, candidates: Dynamics) -> dict[str, Floats]:
        """Those arrays of `Work` that hold a candidate's values, each (B, ...)."""
        experiment = self.experiment
        values = {
            name: np.clip(getattr(candidates, name)[:, experiment.joints.simulated], -UNLIMITED, UNLIMITED)
            for name in ("lower", "upper")
        }
        values["mass"], values["com"], values["inertia"] = self.inertials(
            candidates.mass, candidates.com, candidates.inertia
        )
        values["gravity"] = gravity_on(experiment.robot.gravity, candidates)
        return values | (self._contact_values(candidates) if experiment.touching else {})

    def _contact_values(self, candidates: Dynamics) -> dict[str, Floats]:
        experiment, robot = self.experiment, self.experiment.robot
        point, axes = surface_pose(robot.gravity, candidates)
        normal = axes[..., 2]
        *_, friction, time_constant, creep, spinning, rolling = scene_value(candidates, "surface")[:, 0].T
        solref = np.stack([time_constant, np.ones(len(candidates))], axis=1)
        centres = [
            (each.shape.shape_to_link[:3, 3] + each.movable * scene_value(candidates, "tip")[:, each.link])
            @ self.link_to_body[each.link, :3, :3].T
            + self.link_to_body[each.link, :3, 3]
            for each in experiment.touching
        ]
        return {
            "surface_frame": np.swapaxes(axes, 1, 2)[:, [2, 0, 1]],
            "surface_offset": ((point - robot.links[0].link_to_parent[:3, 3]) * normal).sum(axis=1),
            "surface_friction": friction,
            "surface_turning": np.stack([spinning, rolling, rolling], axis=1),
            "surface_grip": friction**2 * creep,
            "surface_softness": np.stack(
                np.broadcast_arrays(*softness(solref, CONTACT_SOLIMP, experiment.timestep)), axis=1
            ),
            "sphere_centre": np.stack(centres, axis=1),
        }

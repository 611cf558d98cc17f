"""The families that describe what a robot carries, stands on and touches."""

import numpy as np

from sysid_pipeline.actuator.controllers.cartesian import unit_of
from sysid_pipeline.actuator.controllers.law import LAW_VALUES
from sysid_pipeline.actuator.effect import Range
from sysid_pipeline.estimation.terms.family import Family
from sysid_pipeline.estimation.terms.magnitudes import Magnitudes
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.inertia import from_entries, linear_parameters, nearest_possible, to_entries
from sysid_pipeline.model.rigid_body import robot_size
from sysid_pipeline.model.scene import FOOTING, PAYLOAD, SURFACE, add_to_link, scene_value
from sysid_pipeline.support.arrays import Floats, Mask


class _SceneFamily(Family):
    """Its first field names an array of `Dynamics.scene`."""

    def read(self, dynamics: Dynamics, index: int) -> Floats:
        return scene_value(dynamics, self.fields[0])[index]

    def write(self, batch: Dynamics, index: int, values: Floats) -> None:
        batch.scene.setdefault(self.fields[0], scene_value(batch, self.fields[0]))[:, index] = values

    def is_absent(self, dynamics: Dynamics, index: int) -> bool:
        return self.fields[0] not in dynamics.scene


class _Tip(_SceneFamily):
    """Does not move along `tip_held`."""

    def write(self, batch: Dynamics, index: int, values: Floats) -> None:
        held = scene_value(batch, "tip_held")[:, index]
        super().write(batch, index, values - held * (values * held).sum(axis=1, keepdims=True))


class _Payload(_SceneFamily):
    """The link's inertial always includes its payload, so a new one replaces the old there."""

    def write(self, batch: Dynamics, index: int, values: Floats) -> None:
        def linear(load: Floats) -> Floats:
            return linear_parameters(load[:, 0], load[:, 1:4], from_entries(load[:, 4:]))

        values = np.hstack([values[:, :4], to_entries(nearest_possible(from_entries(values[:, 4:])))])
        add_to_link(batch, index, linear(values) - linear(scene_value(batch, "payload")[:, index]))
        super().write(batch, index, values)


class _OfTheLaw(_SceneFamily):
    """Its members are the control law's unknown values."""

    def members(self, sizes: Magnitudes) -> list[str]:
        return [value.name for value in sizes.law_values]

    def unit_of(self, key: str, component: int) -> str:
        return unit_of(key)

    def read(self, dynamics: Dynamics, index: int) -> Floats:
        """An asset that has not been fitted under this law holds none."""
        return dynamics.scene[LAW_VALUES][index] if LAW_VALUES in dynamics.scene else np.full(1, np.nan)

    def write(self, batch: Dynamics, index: int, values: Floats) -> None:
        batch.scene[LAW_VALUES][:, index] = values


def _payload(sizes: Magnitudes, link: int, component: int) -> Range:
    mass, length = float(sizes.robot.source_dynamics.mass.sum()), robot_size(sizes.robot) / 2
    if component == 0:
        return Range(0.0, 2 * mass, mass / 200, False, spread=mass / 4, start=mass / 100)
    if component < 4:
        length /= 2 if sizes.support.moves_base else 1
        reach = length * (1 if sizes.support.moves_base else 3)  # a trunk's load is on it, where a tool reaches out
        return Range(-reach, reach, length / 10, False, length / 2)
    most = mass * length**2 / 4
    return Range(0.0 if component < 7 else -most / 2, most, most / 200, False, most / 20)


def _carrier(sizes: Magnitudes) -> Mask:
    """The base of a free robot. Of an arm, the last link with mass, not counting a gripper's fingers."""
    robot = sizes.robot
    chosen = np.zeros(len(robot.links), dtype=bool)
    if sizes.support.moves_base:
        fixed = [not robot.joints_above(link) for link in range(len(chosen))]
        chosen[np.argmax(robot.source_dynamics.mass * fixed)] = True
        return chosen
    chosen[robot.tool_links(np.flatnonzero(sizes.simulated))] = True
    return chosen


def _surface(sizes: Magnitudes, _: int, component: int) -> Range:
    length, height = robot_size(sizes.robot), scene_value(sizes.robot.dynamics, "surface")[0, 0]
    play = length * sizes.support.height_doubt
    return (
        Range(height - play, height + play, play / 4, False),
        Range(-0.2, 0.2, 0.05, False, 0.03),
        Range(-0.2, 0.2, 0.05, False, 0.03),
        Range(sizes.support.least_friction, 3.0, 0.02, positive=True, spread=1.0),
        Range(0.004, 0.2, 0.001, positive=True, spread=1.0),
        Range(0.001, 10.0, 0.001, positive=True, start=sizes.support.first_creep),
        *[Range(length / 10_000, length / 10, length / 1000, positive=True, start=length / 200)] * 2,
    )[component]


def _tip(sizes: Magnitudes, link: int, axis: int) -> Range:
    length = robot_size(sizes.robot) / 3
    return Range(-length, length, length / 10, False, length / 3)


def _with_tips(sizes: Magnitudes) -> Mask:
    return np.isin(np.arange(len(sizes.robot.links)), [each.link for each in sizes.robot.touching if each.movable])


SCENE_FAMILIES: dict[str, Family] = {
    "mount": _SceneFamily(
        "rad",
        "holds at many poses, with known gains or effort logged",
        lambda *_: Range(-4.0, 4.0, 0.1, False, spread=1.0),
        lambda sizes: np.array([not sizes.support.moves_base]),
        ("mount",),
        ("roll", "pitch"),
        signed=True,
        member="base",
    ),
    "surface": _SceneFamily(
        "m",
        "pressing and sliding at several places",
        _surface,
        lambda sizes: np.array(
            [sizes.support == sizes.robot.support and (sizes.support.moves_base or bool(sizes.robot.touching))]
        ),
        ("surface",),
        SURFACE,
        signed=True,
        member="plane",
        units=("m", "rad", "rad", "", "s", "", "m", "m"),
        on_request=FOOTING,
    ),
    "tip": _Tip(
        "m",
        "touching with the last link at several angles",
        _tip,
        _with_tips,
        ("tip",),
        ("x", "y", "z"),
        True,
        signed=True,
    ),
    "load": _SceneFamily(
        "m",
        "any motion with the known load",
        lambda sizes, _, axis: _payload(sizes, 0, 1 + axis),
        lambda sizes: np.array([sizes.loaded]),
        ("load",),
        ("x", "y", "z"),
        signed=True,
        member="centre",
    ),
    LAW_VALUES: _OfTheLaw(
        "",
        "fast and slow moves of the tool in every direction, with effort logged",
        lambda sizes, index, _: sizes.law_values[index].range,
        lambda sizes: np.ones(len(sizes.law_values), dtype=bool),
        (LAW_VALUES,),
        signed=True,
        member="law",
    ),
    "payload": _Payload(
        "kg",
        "holds at many poses, with known gains or effort logged",
        _payload,
        _carrier,
        ("payload", "mass", "com", "inertia"),
        PAYLOAD,
        True,
        signed=True,
        units=("kg", *["m"] * 3, *["kg m^2"] * 6),
    ),
}

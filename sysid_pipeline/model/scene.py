"""What surrounds a robot: the tilt of its mount, and a surface that it touches. `Dynamics.scene` holds the numbers."""

import numpy as np

from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.inertia import from_entries, linear_parameters, point_inertia
from sysid_pipeline.model.rotations import about_axis, z_onto
from sysid_pipeline.support.arrays import Floats

# Height (m) above the world's origin; tilt about x and y (rad); friction coefficient; the contact's time constant (s);
# how fast it slides within its friction, as MuJoCo's 1 / impratio; and the friction against spinning and rolling (m).
SURFACE = ("height", "tilt_x", "tilt_y", "friction", "softness", "creep", "spinning", "rolling")
LEVEL_GROUND = (0.0, 0.0, 0.0, 1.0, 0.02, 1.0, 0.0, 0.0)  # MuJoCo's defaults
CONTACT_SOLIMP = (0.9, 0.95, 0.001, 0.5, 2.0)  # likewise
LEVEL_SURFACE = ("height", "friction", "softness")  # those that are fitted first
FOOTING = SURFACE[5:]  # and those that only a robot's whole weight shows
PAYLOAD = ("mass", "x", "y", "z", "xx", "yy", "zz", "xy", "xz", "yz")
POINT_LOAD = PAYLOAD[:4]  # without moments of its own


def scene_value(dynamics: Dynamics, name: str) -> Floats:
    """Stated or not: `mount` (..., 1, 2), `surface` (..., 1, 8), `load` (..., 1, 3), `tip` and `tip_held`
    (..., L, 3), or `payload` (..., L, 10).
    """
    if name in dynamics.scene:
        return dynamics.scene[name]
    *batch, links = dynamics.mass.shape
    rows, row = {
        "mount": (1, (0.0, 0.0)),
        "surface": (1, LEVEL_GROUND),
        "load": (1, (0.0,) * 3),  # m, where a recording's known load is in the last link's frame
        "tip": (links, (0.0,) * 3),
        "tip_held": (links, (0.0,) * 3),  # a unit vector along which a fit may not move the tip
        "payload": (links, (0.0,) * 10),
    }[name]
    return np.tile(row, (*batch, rows, 1))


def add_to_link(dynamics: Dynamics, link: int, added: Floats) -> None:
    """Add a body, given by its `linear_parameters` (..., 10), to one link in place."""
    parts = dynamics.mass[..., link], dynamics.com[..., link, :], dynamics.inertia[..., link, :, :]
    total = linear_parameters(*parts) + added
    mass, com = total[..., 0], total[..., 1:4] / np.maximum(total[..., :1], 1e-12)
    dynamics.mass[..., link], dynamics.com[..., link, :] = mass, com
    dynamics.inertia[..., link, :, :] = from_entries(total[..., 4:]) - point_inertia(mass, com)


def tilt_rotation(tilt: Floats) -> Floats:
    """(..., 3, 3) from roll and then pitch (..., 2), about the world's axes."""
    return about_axis(np.array([0.0, 1.0, 0.0]), tilt[..., 1]) @ about_axis(np.array([1.0, 0.0, 0.0]), tilt[..., 0])


def gravity_on(gravity: Floats, dynamics: Dynamics) -> Floats:
    """(..., 3) gravity as the robot feels it. Turning the base one way is turning gravity the other."""
    if "mount" not in dynamics.scene:
        return np.broadcast_to(gravity, (*dynamics.mass.shape[:-1], 3))
    return gravity @ tilt_rotation(dynamics.scene["mount"][..., 0, :])


def upright(gravity: Floats) -> Floats:
    """(3, 3) a rotation that takes z to the direction that is up."""
    return z_onto(-gravity / np.linalg.norm(gravity)) if gravity[:2].any() or gravity[2] > 0 else np.eye(3)


def surface_pose(gravity: Floats, dynamics: Dynamics) -> tuple[Floats, Floats]:
    """A point (..., 3) of the surface, and its axes (..., 3, 3), whose z is the normal."""
    values, level = scene_value(dynamics, "surface")[..., 0, :], upright(gravity)
    return values[..., :1] * level[:, 2], level @ tilt_rotation(values[..., 1:3])

"""The base parameters: those combinations of the links' inertials and the armatures that joint torque depends on.

No motion can tell the others apart, so a link's own values rest partly on the priors. These do not, given enough
motion. They are found numerically, as by Gautier (1991), and each is named after its first term.
"""

import numpy as np

from sysid_pipeline.artifacts.analysis import BaseParameter
from sysid_pipeline.estimation.posterior import Posterior
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.inertia import linear_parameters
from sysid_pipeline.model.newton_euler import regressor
from sysid_pipeline.model.robot import FRAME_MASS
from sysid_pipeline.model.scene import gravity_on
from sysid_pipeline.support.arrays import Floats, Ints

# Those of `linear_parameters`, in the link's frame and about its origin.
_TERMS = ("mass", "mx", "my", "mz", "xx", "yy", "zz", "xy", "xz", "yz")
_UNITS = ("kg", *["kg m"] * 3, *["kg m^2"] * 6)
_ORDER = (6, 4, 5, 7, 8, 9, 1, 2, 3, 0)  # within a link; an earlier term takes in those that it cannot be told from
_STATES, _DIGITS = 60, 4
_NEGLIGIBLE = 1e-3  # a model's right angles are often written to only four digits


def _terms_of(batch: Dynamics) -> Floats:
    """(B, 10 L + J)."""
    inertials = linear_parameters(batch.mass, batch.com, batch.inertia)[..., _ORDER]
    return np.hstack([inertials.reshape(len(batch), -1), batch.armature])


def _columns(found: Posterior) -> Floats:
    """(rows, 10 L + J) the regressor at random states of the joints that the logs move."""
    experiment, robot = found.dataset.training[0], found.dataset.robot
    moving, random = experiment.joints.simulated, np.random.default_rng(0)
    motion = np.zeros((3, _STATES, len(robot.joints)))
    motion[0] = experiment.joints.held
    motion[..., moving] += random.uniform(-2.0, 2.0, (3, _STATES, len(moving)))
    inertials = regressor(robot, motion, gravity_on(robot.gravity, robot.dynamics))[..., _ORDER]
    inertials[:, :, robot.dynamics.mass <= FRAME_MASS] = 0.0
    rotors = motion[2][..., None] * np.eye(len(robot.joints)) * (experiment.chunk.data.effort_meaning != "link")
    columns = np.concatenate([inertials.reshape(_STATES, len(robot.joints), -1), rotors], axis=2)
    return columns[:, moving].reshape(-1, columns.shape[2])


def _independent(columns: Floats) -> Ints:
    """Each column that is no mixture of those before it."""
    chosen, basis = [], np.zeros((len(columns), 0))
    for index, column in enumerate(columns.T):
        left = column - basis @ (basis.T @ column)
        if np.sqrt(np.mean(left**2)) > _NEGLIGIBLE * max(np.sqrt(np.mean(column**2)), 1.0):
            chosen.append(index)
            basis = np.column_stack([basis, left / np.linalg.norm(left)])
    return np.array(chosen, dtype=np.int64)


def base_parameters(found: Posterior, source: Dynamics) -> dict[str, BaseParameter]:
    """Each with its 95% interval, for the posterior of a fit by torque."""
    robot, columns = found.dataset.robot, _columns(found)
    names = [f"{link}.{_TERMS[term]}" for link in robot.link_names for term in _ORDER]
    names += [f"{joint}.armature" for joint in robot.joint_names]
    units = [_UNITS[term] for term in _ORDER] * len(robot.links)
    units += ["kg" if joint.prismatic else "kg m^2" for joint in robot.joints]
    chosen = _independent(columns)
    mixtures = np.linalg.lstsq(columns[:, chosen], columns)[0].round(_DIGITS)
    low, high = found.intervals_of(lambda batch: _terms_of(batch) @ mixtures.T)
    before, after = (_terms_of(dynamics.batch())[0] @ mixtures.T for dynamics in (source, robot.dynamics))
    return {
        names[column]: {
            "value": after[row],
            "low": low[row],
            "high": high[row],
            "initial": before[row],
            "unit": units[column],
            "terms": {names[term]: mixtures[row, term] for term in np.flatnonzero(mixtures[row])},
        }
        for row, column in enumerate(chosen)
    }

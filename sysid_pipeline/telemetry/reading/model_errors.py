"""How well a log balances if the model is wrong, and not the log: a link is not as modelled, or carries a load.

A fault of the log is named only if it beats that. Both sides are scored as the estimator scores a fit: each joint's
misfit counts about ten times, and an error of the model has a prior with heavy tails, sized by the robot.
"""

from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.newton_euler import regressor
from sysid_pipeline.support.arrays import Floats, Ints
from sysid_pipeline.telemetry.reading.evidence import Evidence
from sysid_pipeline.telemetry.reading.regression import FLOOR

_WINDOWS = 160
_ERRORS_FOR_EACH_JOINT = 10
_USUAL_ERROR = 0.2  # of the links' effort
_STEPS = 12
FAULT_COST = 0.36  # of each fault of a log, in the units of `misfit_of_best_model`: about one log in forty has it


class Balance(NamedTuple):
    """One joint's drive on some windows, with the joint's own terms projected out."""

    joint: int
    projector: Floats  # (T, T)
    target: Floats  # (T,)
    floor: float  # the least squared residual that counts


def joint_balances(evidence: Evidence) -> tuple[Ints, list[Balance]]:
    """A sample of the windows, and each driven joint's balance on those."""
    usable = np.flatnonzero(evidence.sliding[:, evidence.driven].any(axis=1))
    rows = usable[np.linspace(0, len(usable) - 1, min(_WINDOWS, len(usable))).astype(int)]
    balances = []
    for joint in evidence.driven:
        used, drive = evidence.sliding[rows, joint], evidence.drive[rows, joint]
        terms = np.column_stack([term[rows] * used for term in evidence.own_terms(joint).values()])
        terms = terms / np.maximum(np.linalg.norm(terms, axis=0), 1e-300)
        projector = np.diag(used * 1.0) - terms @ np.linalg.pinv(terms, 1e-8)
        floor = used.sum() * (FLOOR * drive[used].std()) ** 2 + 1e-300
        balances.append(Balance(joint, projector, projector @ drive, float(floor)))
    return rows, balances


def beats_model_errors(as_logged: Evidence, mended: Evidence, faults: int = 1) -> bool:
    """Whether the mended log, with this many faults, is likelier than the log as it is of a robot unlike its model."""
    return misfit_of_best_model(mended) + faults * FAULT_COST < misfit_of_best_model(as_logged)


def misfit_of_best_model(evidence: Evidence) -> float:
    """The sum of the logarithms of the joints' unexplained shares, with the cost of the link that best lowers it."""
    robot = evidence.setting.robot
    if robot is None or not evidence.driven:
        return 0.0
    rows, balances = joint_balances(evidence)
    motion = evidence.of_the_robot(evidence.motion[:, rows])
    slopes = regressor(robot, motion, robot.gravity)[:, evidence.places[evidence.driven]]
    projectors = np.array([balance.projector for balance in balances])
    targets = np.array([balance.target / np.sqrt(balance.floor) for balance in balances])
    size = float(np.linalg.norm(evidence.rigid.under(robot.gravity)[rows][:, evidence.driven]))
    best = np.inf
    # A controller that compensates gravity does so for the model, and not for what the model lacks.
    for gravity in (robot.gravity, np.zeros(3)):
        loads = np.einsum("jst,tj->js", projectors, evidence.rigid.under(gravity)[rows][:, evidence.driven])
        for link in {robot.joints[place].link for place in evidence.places[evidence.driven]}:
            best = min(best, _with_link_changed(targets, loads, projectors, slopes[:, :, link], size))
    return float(best)


def _with_link_changed(targets: Floats, loads: Floats, projectors: Floats, slopes: Floats, size: float) -> float:
    """Gauss-Newton on one link's ten inertials. Each joint's drive has a positive scale of its own.

    `targets` and `loads` are (J, T), `slopes` (T, J, 10), and `size` is the norm of the model's efforts.
    """
    # In this basis, a change's length is the effort that it adds, over the usual error.
    _, strengths, directions = np.linalg.svd(slopes.reshape(-1, 10), full_matrices=False)
    felt = strengths > 1e-6 * strengths[0]
    basis = directions[felt].T / strengths[felt] * _USUAL_ERROR * max(size, 1e-12)
    terms = projectors @ np.moveaxis(slopes @ basis, 1, 0)
    change, best = np.zeros(terms.shape[2]), np.inf
    for _ in range(_STEPS):
        efforts = loads + terms @ change
        powers = np.maximum((efforts**2).sum(axis=1), 1e-300)
        scales = np.maximum((efforts * targets).sum(axis=1), 0.0) / powers
        left = targets - scales[:, None] * efforts
        variances = (left**2).sum(axis=1) + 1
        cost = 2 * np.log1p(change @ change) / _ERRORS_FOR_EACH_JOINT
        best = min(best, np.log(variances).sum() / 2 + cost)
        # A joint that the model cannot explain at all still pulls, at the scale of its size.
        sizes = np.minimum(np.linalg.norm(targets, axis=1) / np.sqrt(powers), 1e12)
        along = np.einsum("jt,jtk->jk", efforts, terms) / powers[:, None] * (scales > 0)[:, None]
        jacobian = (terms - efforts[..., None] * along[:, None]) * np.where(scales > 0, scales, sizes)[:, None, None]
        prior = 4 / (1 + change @ change) / _ERRORS_FOR_EACH_JOINT
        curvature = np.einsum("jtk,jtl,j->kl", jacobian, jacobian, 1 / variances) + prior * np.eye(len(change))
        pull = np.einsum("jtk,jt,j->k", jacobian, left, 1 / variances) - prior * change
        change = change + np.linalg.lstsq(curvature, pull, rcond=None)[0]
    return float(best)

"""A written asset's error on poses of every role.

The asset gives the geometry, and its record the tip and any sag or backlash. Only where each socket or tracker stood
is fitted here, by plain least squares: to a recording's training poses if it has any, and else to all of its poses.
"""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from sysid_pipeline.artifacts.calibration import PoseErrors, Slip
from sysid_pipeline.artifacts.scores import Figures, RoleScores, Scores
from sysid_pipeline.estimation.calibration.chain import Chain
from sysid_pipeline.estimation.calibration.fit import first_guess, fitted
from sysid_pipeline.estimation.calibration.residual import PoseResidual
from sysid_pipeline.estimation.calibration.slips import FAR, MOST_SLIPPED, named_slips, slipped_poses
from sysid_pipeline.estimation.calibration.terms import GIVING
from sysid_pipeline.model.tool_poses import ToolPoses
from sysid_pipeline.support.arrays import Floats, Mask

ENGINE = "kinematics"
_LEVER = 0.1  # share of the reach, at which an error of orientation counts as one of place
_ROUNDS = 6


class PoseScorer:
    """`known` has the tip, sag and backlash by name. A tip that it lacks is fitted too."""

    def __init__(self, chain: Chain, recordings: Sequence[ToolPoses], known: Mapping[str, float]) -> None:
        self.residual = residual = PoseResidual(chain, recordings)
        is_known = residual.of_kinds("tip", *GIVING) & np.isin(residual.names, list(known))
        self.start = np.where(is_known, [known.get(name, 0.0) for name in residual.names], residual.start)
        self.free = residual.of_kinds("tip", "setup") & ~is_known
        self.roles = np.concatenate([poses.roles for poses in recordings])
        self.places_setup = ~np.concatenate([poses.held_out for poses in recordings])
        self.row_weights = np.where(np.arange(residual.size) < 3, 1.0, _LEVER * chain.reach)

    def placed(self, left_out: Mask) -> tuple[Floats, Floats]:
        """The values (P,) and errors (N, D), where the poses `left_out` (N,) have no say in any setup."""
        values, used = self.start.copy(), self.places_setup & ~left_out
        for _ in range(_ROUNDS):
            linear = self.residual.linearised(values, plainly=True)
            slopes = (linear.slopes[used][..., self.free] * self.row_weights[:, None]).reshape(-1, self.free.sum())
            values[self.free] -= np.linalg.lstsq(slopes, (linear.errors[used] * self.row_weights).ravel(), 1e-8)[0]
        return values, self.residual.linearised(values, plainly=True).errors

    def with_held_out_slips(self, slipped: Mask) -> list[Slip]:
        """The training poses that have `slipped` (N,), and held-out ones far from their recording's others."""
        found, is_held_out = slipped, self.roles != "train"
        for _ in range(_ROUNDS):
            distances = np.linalg.norm(self.placed(found)[1][:, :3], axis=1)
            before, found = found, slipped.copy()
            for setup in self.residual.setups:
                here, tested = distances[setup.rows], is_held_out[setup.rows]
                usual = max(np.median(here[part]) for part in (tested, ~tested) if part.any())
                far = tested & (here > FAR * usual)
                found[setup.rows] |= far & (far.sum() <= np.round(MOST_SLIPPED * tested.sum()))
            if (found == before).all():
                break
        return list(named_slips(self.residual, found, distances))

    def scores(self, slips: Sequence[Slip] = ()) -> Scores:
        """Every held-out pose counts. Those that have slipped are left out only of `undisturbed`."""
        slipped = slipped_poses(self.residual, slips)
        values, errors = self.placed(slipped & (self.roles == "train"))
        calm_errors = self.placed(slipped)[1] if slips else errors
        roles: dict[str, RoleScores] = {}
        for role in dict.fromkeys(self.roles.tolist()):
            roles[role] = self._role_scores(errors, self.roles == role)
            if (slipped & (self.roles == role)).any():
                roles[role]["undisturbed"] = self._role_scores(calm_errors, (self.roles == role) & ~slipped)
        poses = self._pose_errors(values, errors)
        return {"engine": ENGINE, "timestep": 0.0, "roles": roles, "poses": poses, "reach": self.residual.chain.reach}

    def _figures(self, errors: Floats, rows: Mask) -> Figures:
        squares = errors[rows] ** 2
        figures: Figures = {
            "cost": float(np.mean(squares @ self.row_weights**2)),
            "pose_rmse": float(np.sqrt(squares[:, :3].sum(axis=1).mean())),
        }
        oriented = self.residual.is_measured[rows, 3:].any(axis=1)
        if oriented.any():
            figures["orientation_rmse"] = float(np.sqrt(squares[oriented, 3:].sum(axis=1).mean()))
        return figures

    def _role_scores(self, errors: Floats, rows: Mask) -> RoleScores:
        indices = np.arange(len(rows))
        chunks = {
            setup.poses.name: self._figures(errors, rows & np.isin(indices, indices[setup.rows]))
            for setup in self.residual.setups
            if rows[setup.rows].any()
        }
        breakdowns = {"diverged": False, "joints": {}, "chunks": chunks, "excitations": {}}
        return cast(RoleScores, self._figures(errors, rows) | breakdowns)

    def _pose_errors(self, values: Floats, errors: Floats) -> list[PoseErrors]:
        found, spacings = [], iter(self.residual.spacings(values)[0])
        for setup in self.residual.setups:
            distances, roles = np.linalg.norm(errors[setup.rows, :3], axis=1), self.roles[setup.rows]
            spacing = float(next(spacings)) if setup.poses.spacing else None
            for role in dict.fromkeys(roles.tolist()):
                here = distances[roles == role]
                entry = PoseErrors(recording=setup.poses.name, role=role, errors=here.tolist(), mean=float(here.mean()))
                if spacing is not None and role == setup.poses.role:
                    entry["spacing_error"] = spacing
                found.append(entry)
        return found


def source_scores(chain: Chain, recordings: Sequence[ToolPoses], slips: Sequence[Slip] = ()) -> Scores:
    """The best that an uncalibrated model does: with its tip fitted to the training poses, or at the link's origin."""
    residual = PoseResidual(chain, [poses for poses in recordings if poses.role == "train"])
    used = residual.is_training & ~slipped_poses(residual, slips)
    fit = fitted(first_guess(residual), residual.of_kinds("tip", "setup"), used)
    tips = {name: value for name, value, is_tip in zip(residual.names, fit.values, residual.of_kinds("tip")) if is_tip}
    both = [PoseScorer(chain, recordings, known).scores(slips) for known in (tips, dict.fromkeys(tips, 0.0))]
    return min(both, key=lambda scores: judged(scores)["cost"] or 0.0)


def judged(scores: Scores) -> RoleScores:
    """The figures that decide: of the validation poses if there are any, without those that have slipped."""
    role = scores["roles"].get("validation", scores["roles"]["train"])
    return role.get("undisturbed", role)

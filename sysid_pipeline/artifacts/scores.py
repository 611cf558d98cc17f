"""runs/PHASE/baseline/scores.json and runs/PHASE/replay/scores.json."""

from collections.abc import Mapping
from typing import NotRequired, cast

from typing_extensions import TypedDict

Figure = float | None  # None where a replay diverged
Figures = dict[str, Figure]  # CHANNEL_rmse in SI, and maybe `cost`


class RoleScores(TypedDict):
    """The error on one role's chunks: in all, and broken down."""

    cost: Figure
    position_rmse: Figure
    velocity_rmse: NotRequired[Figure]
    effort_rmse: NotRequired[Figure]
    pose_rmse: NotRequired[Figure]
    orientation_rmse: NotRequired[Figure]
    diverged: bool
    joints: dict[str, Figures]
    chunks: dict[str, Figures]
    excitations: dict[str, Figures]


class Scores(TypedDict):
    """One asset's replay of every chunk."""

    engine: str
    timestep: float
    roles: dict[str, RoleScores]
    every_sample: NotRequired[
        dict[str, Figures]
    ]  # by role, where stretches are left out of `roles`: with none left out
    judged: NotRequired[dict[str, RoleScores]]  # on the chunks of the phase's `residuals.base`, if it has one


class BeforeAndAfter(TypedDict, total=False):
    """Empty if no chunk has the role."""

    before: Figures
    after: Figures


def headline(figures: Mapping[str, object]) -> Figures:
    """The cost and each channel's RMSE, without the breakdowns."""
    return {name: cast(Figure, value) for name, value in figures.items() if name == "cost" or name.endswith("_rmse")}

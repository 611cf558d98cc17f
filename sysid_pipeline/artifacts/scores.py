"""runs/PHASE/baseline/scores.json and runs/PHASE/replay/scores.json."""

from collections.abc import Mapping
from typing import NotRequired, cast

from typing_extensions import TypedDict

from sysid_pipeline.artifacts.calibration import PoseErrors

Figure = float | None  # None where a replay diverged
Figures = dict[str, Figure]  # CHANNEL_rmse in SI, and maybe `cost`


class Yardstick(TypedDict):
    """What one joint's error is measured against: in rad or m, or for a fit by torque in N m or N."""

    guess: float  # RMS error of a guess that needs no model
    still: float  # RMS error of holding it still
    noise: float
    travel: float | None  # in the training data; None if it hardly moves there
    worst_recording: str  # where the replay is furthest off
    worst_time: float
    sliding_error: NotRequired[Figure]  # of a fit by torque, where the joint moves
    percent: NotRequired[Figure]  # its error on every sample, as a percentage of the effort's RMS


class RoleScores(TypedDict):
    """The error on one role's chunks: in all, and broken down."""

    cost: Figure
    position_rmse: NotRequired[Figure]  # absent if every chunk is fitted by torque
    velocity_rmse: NotRequired[Figure]
    effort_rmse: NotRequired[Figure]
    pose_rmse: NotRequired[Figure]
    orientation_rmse: NotRequired[Figure]
    diverged: bool
    joints: dict[str, Figures]
    chunks: dict[str, Figures]
    excitations: dict[str, Figures]
    yardsticks: NotRequired[dict[str, Yardstick]]  # by joint
    undisturbed: NotRequired["RoleScores"]  # without the stretches that are `left_out`
    left_out: NotRequired[list[tuple[str, float, float]]]  # recording, start and end


class Scores(TypedDict):
    """One asset's replay of every chunk."""

    engine: str
    timestep: float
    roles: dict[str, RoleScores]
    poses: NotRequired[list[PoseErrors]]  # of a calibration
    reach: NotRequired[float]  # m, of a calibration's arm
    every_sample: NotRequired[dict[str, Figures]]  # by role, where any stretch is left out or excluded: with none
    judged: NotRequired[dict[str, RoleScores]]  # on the chunks of the phase's `residuals.base`, if it has one


class BeforeAndAfter(TypedDict, total=False):
    """Empty if no chunk has the role."""

    before: Figures
    after: Figures


def headline(figures: Mapping[str, object]) -> Figures:
    """The cost and each channel's RMSE, without the breakdowns."""
    return {name: cast(Figure, value) for name, value in figures.items() if name == "cost" or name.endswith("_rmse")}


def main_channel(figures: Mapping[str, object]) -> str:
    """The one by which these figures are judged: position, effort for a fit by torque, or a calibration's pose."""
    return next((channel for channel in ("position", "effort", "pose") if f"{channel}_rmse" in figures), "position")


def main_error(figures: Mapping[str, object]) -> Figure:
    """The RMSE of `main_channel`, in SI."""
    return cast(Figure, figures.get(f"{main_channel(figures)}_rmse"))

"""What a calibration adds to the other artifacts. Lengths are in m, and angles in rad."""

from typing import NotRequired

from typing_extensions import TypedDict


class Slip(TypedDict):
    """Poses at which the tool was not where the others say. Rows count from 1, below any header."""

    recording: str
    table: str
    rows: list[int]
    role: str
    error: float  # their mean


class PoseErrors(TypedDict):
    """One recording's poses of one role, with every pose counted."""

    recording: str
    role: str
    errors: list[float]  # each pose's distance from where it should be
    mean: float
    spacing_error: NotRequired[float]  # by which the model puts its two sockets too far apart


class NextPoses(TypedDict):
    """The poses that would most improve the geometry over the whole of the joints' ranges."""

    joints: list[str]
    positions: list[list[float]]
    socket: list[float] | None  # where to put it, in the model's world frame; None for a tracker
    expected: float  # RMS error of the tip over those ranges, as it is now
    expected_after: float


class Rigid(TypedDict):
    """For a model with sag or backlash: the placements and tips that do best without, and their held-out error."""

    values: dict[str, float]
    pose_rmse: float


class CalibrationRecord(TypedDict):
    """A calibration's result, beyond its values."""

    link: str
    model: list[str]  # zeros, and any of geometry, sag and backlash
    tips: dict[str, list[float]]  # `touch` or `marker`, in the link's frame
    slipped: list[Slip]
    rigid: NotRequired[Rigid]
    next_poses: NextPoses


class CalibrationReport(CalibrationRecord):
    """The same with its errors, for the summary."""

    before: list[PoseErrors]
    after: list[PoseErrors]

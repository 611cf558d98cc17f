"""runs/PHASE/solve/solution.json."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from sysid_pipeline.artifacts.analysis import Estimate
from sysid_pipeline.artifacts.calibration import CalibrationRecord
from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.artifacts.scores import Figure
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.findings import FindingRecord


class ParameterRecord(TypedDict):
    """See `Parameter`."""

    family: str
    key: str
    members: list[int]
    component: int
    initial: float
    lower: float
    upper: float
    typical: float
    logarithmic: bool
    prior: float | None
    centre: NotRequired[float]
    linear_prior: NotRequired[bool]
    measured: NotRequired[bool]
    alike: NotRequired[str]
    alike_width: NotRequired[float]


Outcome = Literal["kept", "removed", "dropped"]


class SearchStep(TypedDict):
    """A change that the model search tried. `gain` is the share of the squared error that it removed."""

    change: str
    outcome: Outcome
    gain: float
    reason: str


class TraceRow(TypedDict):
    """One iteration. `evaluations` counts rollouts of the training data so far."""

    iteration: int
    cost: Figure
    best_cost: Figure
    evaluations: int


class CodeRecord(TypedDict):
    """The digest of a stage's source, and the versions of Python and the libraries."""

    sha256: str
    versions: dict[str, str]


class SolutionRecord(TypedDict):
    """A phase with nothing to fit has only the required keys."""

    config: Json
    code: CodeRecord
    parameters: list[ParameterRecord]
    values: list[float]
    held: list[str]
    bound_hits: list[str]
    trace: list[TraceRow]
    fixed: NotRequired[dict[str, list[Figure]]]  # by joint: the values that were set and not searched; None is no limit
    names: NotRequired[list[str]]
    cost: NotRequired[float]
    initial_cost: NotRequired[Figure]
    data_cost: NotRequired[float]
    optimizer: NotRequired[str]
    reason: NotRequired[str]
    converged: NotRequired[bool]
    evaluations: NotRequired[int]
    engine: NotRequired[str]
    timestep: NotRequired[float]
    path: NotRequired[list[SearchStep]]
    controller: NotRequired[dict[str, str]]  # found by the search, in place of the config's `auto`
    scene: NotRequired[dict[str, list[list[float]]]]  # the parts of `Dynamics.scene` that the fit began with
    levels: NotRequired[dict[str, list[Figure]]]  # by channel and joint: the errors that the last descent weighted by
    independent_errors: NotRequired[float]  # which weigh the data against the priors
    unlike_factors: NotRequired[dict[str, float]]  # by channel: the error on unlike motion, over that in training
    leftover: NotRequired[str]  # where the remaining error is, and with what it varies
    disturbances: NotRequired[list[Disturbance]]  # of every role; these are left out
    findings: NotRequired[list[FindingRecord]]
    calibration: NotRequired[CalibrationRecord]
    estimates: NotRequired[dict[str, Estimate]]  # of a calibration, whose one solve is the whole campaign's

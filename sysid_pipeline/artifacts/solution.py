"""runs/PHASE/solve/solution.json."""

from typing import NotRequired

from typing_extensions import TypedDict

from sysid_pipeline.artifacts.scores import Figure
from sysid_pipeline.support.arrays import Json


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
    fixed: NotRequired[
        dict[str, list[Figure]]
    ]  # by joint: the effects' values that were not searched; None is no limit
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

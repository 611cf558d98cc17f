"""runs/PHASE/check/check.json and runs/analysis/analysis.json."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from sysid_pipeline.artifacts.calibration import CalibrationReport
from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.artifacts.scores import BeforeAndAfter, Figure
from sysid_pipeline.support.findings import FindingRecord

ValueVerdict = Literal["identifiable", "weak", "coupled", "no_effect", "at_bound"]


class Estimate(TypedDict):
    """One value in SI, with its 95% interval from `low` to `high`."""

    value: float
    low: float
    high: float
    verdict: ValueVerdict
    unit: str
    bounds: list[float]
    relative_interval: float
    sensitivity: float
    at_bound: bool
    held_by_prior: bool
    joint_refit: float
    initial: NotRequired[Figure]  # the source's; None for a limit that it does not have
    moved: NotRequired[bool]
    limited_by: NotRequired[str]  # of a wide interval: `data`, or the assumption that accounts for most of it


def by_family(estimates: dict[str, Estimate]) -> dict[str, dict[str, Estimate]]:
    """From keys FAMILY.KEY."""
    nested: dict[str, dict[str, Estimate]] = {}
    for name, entry in estimates.items():
        family, _, key = name.partition(".")
        nested.setdefault(family, {})[key] = entry
    return nested


class CoupledGroup(TypedDict):
    """Values that the data determines only in combination."""

    parameters: list[str]
    text: str


class Assessment(TypedDict, total=False):
    """What a Jacobian says of the parameters. Empty if the rollout diverged."""

    size: int
    rank: int
    condition: float
    parameters: dict[str, Estimate]
    groups: list[CoupledGroup]


class DriveRecord(TypedDict):
    """See `DriveResponse`."""

    joint: str
    stiffness: float
    inertia: float
    natural_frequency: float
    damping_ratio: float
    stable_step: float


class EffortGain(TypedDict):
    """A joint's `gain` and `delay` from logged effort alone, the share that they explain, and the asset's gain."""

    gain: float
    delay: float
    explained: float
    fitted: float


class Check(Assessment, total=False):
    """What was known before a phase's solve."""

    engine: str
    engine_reason: str
    timestep: float
    drives: list[DriveRecord]
    effort_gain: dict[str, EffortGain]
    gradient_agreement: dict[str, float]
    understood: list[str]  # a line for each thing that the logs were taken to be
    findings: list[FindingRecord]


class UnopenedFamily(TypedDict):
    """The share of the cost that opening a family is predicted to remove."""

    family: str
    parameters: int
    predicted_gain: float


class WorstJoint(TypedDict):
    """A joint whose training error is far above its noise."""

    joint: str
    position_rmse: Figure
    noise_ratio: float


class LeftOut(TypedDict):
    """The fit without one recording."""

    values: dict[str, float]
    others_improve: Figure
    own_cost_ratio: Figure


class StepDependence(TypedDict):
    """How one value changes with the time step."""

    at_half_step: float
    change_to_zero_step: float
    belongs_to_step: bool


class Advice(TypedDict):
    """A next step. `settings` take it, by dotted key, and `config` shows the same as YAML."""

    action: Literal["refit", "widen", "open", "set", "record", "stop"]
    text: str
    config: NotRequired[str]
    settings: NotRequired[dict[str, Any]]
    fix: NotRequired[str]
    family: NotRequired[str]
    families: NotRequired[list[str]]
    parameters: NotRequired[list[str]]


class Trust(TypedDict):
    """How far to trust a result, and why."""

    level: Literal["values", "motion", "none"]
    reasons: list[str]


class UnitResult(TypedDict):
    """One physical robot's own fit. `asset` is None unless its held-out data accepts it."""

    accepted: bool
    reasons: list[str]
    asset: str | None
    asset_sha256: str | None
    held_out: BeforeAndAfter
    parameters: dict[str, dict[str, Estimate]]
    disturbances: NotRequired[list[Disturbance]]
    every_sample: NotRequired[BeforeAndAfter]  # held out
    undisturbed: NotRequired[BeforeAndAfter]


class Weighing(TypedDict):
    """A standing robot's whole mass in kg, and how it would change if the joints' terms were otherwise."""

    mass: float
    from_torque: float | None  # by inverse dynamics alone, if torque is logged
    per_gain: float  # if the motors deliver 1% more than is assumed
    per_friction: float  # if friction is 10% higher


class Assumed(TypedDict):
    """What the log says of something that the fit took as given, in SI."""

    value: float
    deviation: float  # standard


class Covered(TypedDict):
    """How far the training data takes one joint, in SI. The model is untested beyond."""

    lowest: float
    highest: float
    speed: float  # the 99th percentile
    load: float  # the same of its motor's simulated effort


class BaseParameter(TypedDict):
    """A sum of the links' inertials and the armatures, with its 95% interval and the source's value, in SI."""

    value: float
    low: float
    high: float
    initial: float
    unit: str
    terms: dict[str, float]  # what multiplies each LINK.TERM or JOINT.armature


class TorqueReading(TypedDict):
    """How a log's effort becomes torque."""

    meaning: str  # motor, link or current
    cutoff: float | None  # Hz, of the filter on both the motion and the effort
    effort_scale: dict[str, float]  # by joint, N m for each unit of the effort; negative where its sign is reversed


class Analysis(Assessment, total=False):
    """The whole campaign, judged at its final asset."""

    noise: dict[str, list[Figure]]
    unexplained: dict[str, float]  # by role: the error over that of a guess which needs no model
    covered: dict[str, Covered]
    units: dict[str, UnitResult]
    noise_ratio: dict[str, float]
    worst_joints: list[WorstJoint]
    drives: list[DriveRecord]
    effort_gain: dict[str, EffortGain]
    unopened: list[UnopenedFamily]
    refit_gain: float
    leave_one_out: dict[str, LeftOut]
    step_dependence: dict[str, StepDependence]
    weighing: Weighing
    torque: TorqueReading
    base_parameters: dict[str, BaseParameter]
    assumed: dict[str, Assumed]
    calibration: CalibrationReport
    trust: Trust  # of an accepted calibration
    advice: list[Advice]
    findings: list[FindingRecord]

"""What a phase's config can say about parameters, residuals and the solver."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from sysid_pipeline.engines.base import Loss
from sysid_pipeline.support.settings import Settings

Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]
OptimizerName = Literal["auto", "levenberg_marquardt", "cma_es", "bayesian", "adam"]
Interval = tuple[float, float]
Channel = Literal["position", "velocity", "effort", "pose"]


class FamilySettings(Settings):
    """Numbers and intervals are for every member, or by name in a dictionary. Scales multiply the asset's value."""

    joints: tuple[str, ...] | None = None  # names or glob patterns; by default all on which the family has an effect
    links: tuple[str, ...] | None = None
    components: tuple[str, ...] | None = None  # such as [x, z] or [forearm.x] of `com`; by default all
    initial: float | dict[str, float] | None = None
    initial_scale: float | dict[str, float] | None = None
    bounds: Interval | dict[str, Interval] | None = None
    scale: Interval | dict[str, Interval] | None = None
    offset: Interval | dict[str, Interval] | None = None  # bounds as offsets from the asset's value
    shared: bool | None = None  # one value for all
    tie: dict[str, tuple[str, ...]] = {}  # one value for each named group
    prior: Literal["auto", "none"] | Positive = "auto"
    when: Literal["always", "useful", "no_gains", "logged_gains", "effort_known", "gain_register"] = "always"

    @field_validator("initial", "initial_scale", "bounds", "scale", "offset", mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        """A null takes back one member's entry, even one that another file of conf/ states."""
        if not isinstance(given, dict):
            return given
        return {key: entry for key, entry in given.items() if entry is not None} or None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for key in ("bounds", "scale", "offset"):
            given = getattr(self, key)
            for low, high in given.values() if isinstance(given, dict) else [given] if given else []:
                if low >= high:
                    raise ValueError(
                        f"{key} [{low:g}, {high:g}] are inverted or empty. Give the lower bound first, below the upper."
                    )
        for keys in (("bounds", "scale", "offset"), ("initial", "initial_scale")):
            if len(given := [key for key in keys if isinstance(getattr(self, key), tuple | float)]) > 1:
                raise ValueError(
                    f"{' and '.join(given)} both apply to every member. Keep one, and set the other to null."
                )
        return self


class ResidualSettings(Settings):
    """A phase's `residuals`."""

    # Of squared error in SI. With none above zero, channels are weighted by their noise and a zero drops one.
    weights: dict[Channel, NotNegative] = {}
    loss: Loss = "squared"
    loss_scale: Positive = 3.0  # weighted errors beyond this count as outliers
    settle: NotNegative = 0.2  # s left out of the cost at the start of a chunk, up to a tenth of it
    skip_disturbances: bool = True  # find where an outside force acts, and leave that out
    base: Literal["any", "fixed", "free"] = "any"  # fit and judge only the recordings with this base

    @property
    def by_noise(self) -> bool:
        """Whether channels are weighted by their noise."""
        return not any(self.weights.values())


class SolverSettings(Settings):
    """A phase's `solver`."""

    optimizer: OptimizerName = "auto"
    search: bool = False  # also choose the model: add the families and effects that cross-validation supports
    search_without: tuple[str, ...] = ()  # what that search may not add
    seed: Annotated[int, Field(ge=0)] = 0
    max_iterations: Count | None = None  # by default the optimizer's own
    max_evaluations: Count | None = None  # rollouts of the training data, checked after each iteration
    population: Annotated[int, Field(ge=2)] | None = None
    tolerance: NotNegative = 1e-4  # a relative fall in cost below this is no progress
    patience: Count | None = None  # iterations without progress before stopping
    step: Positive | None = None  # CMA-ES's widest first step or Adam's learning rate, as a share of the range
    restarts: Count = 3  # of Adam

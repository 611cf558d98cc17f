"""What the config can say about the simulation, the priors, a phase's parameters, its residuals and its solver."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from sysid_pipeline.engines.base import Loss
from sysid_pipeline.engines.registry import EngineName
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

    @property
    def is_customised(self) -> bool:
        """Whether the user has said anything of this family beyond when it applies."""
        return bool(self.model_dump(exclude_defaults=True, exclude={"when"}))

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
    search: bool = False  # also choose the model: add the families and effects that the logs support
    search_without: tuple[str, ...] = ()  # what that search may not add
    seed: Annotated[int, Field(ge=0)] = 0
    max_iterations: Count | None = None  # by default the optimizer's own
    max_evaluations: Count | None = None  # rollouts of the training data, checked after each iteration
    population: Annotated[int, Field(ge=2)] | None = None
    tolerance: NotNegative = 1e-4  # a relative fall in cost below this is no progress
    patience: Count | None = None  # iterations without progress before stopping
    step: Positive | None = None  # CMA-ES's widest first step or Adam's learning rate, as a share of the range
    restarts: Count = 3  # of Adam


class SimulationSettings(Settings):
    """The config's `simulation`."""

    engine: EngineName = "auto"
    friction: Literal["auto", "sticking", "creeping"] = "auto"  # the asset's, unless a fit of an effect finds better
    timestep: Literal["auto"] | Positive = "auto"  # the asset's, since that is where the result will be used
    window: Literal["auto", "none"] | Positive = (
        "auto"  # s between restarts; automatic for joints with no position loop
    )


class AnalysisConfig(Settings):
    """How much is worked out after the last gate."""

    enabled: bool = True  # false leaves only the intervals and verdicts
    refit_iterations: Annotated[int, Field(ge=0)] = 0  # above 0, leave-one-out and half-step fits are real refits


class Uncertainty(Settings):
    """The config's `robot.uncertainty`: the width of each assumption's prior. 0 says that it is known."""

    mass: NotNegative = 0.1  # share of each link's
    com: NotNegative = 0.005  # m, along each axis
    gain: NotNegative = 0.12  # share of the effort that the motors deliver together, and of each one's beside that
    friction: NotNegative = 1.0  # times the usual width, where it is not fitted; and so the next three
    viscous: NotNegative = 1.0
    armature: NotNegative = 1.0
    damping: NotNegative = 1.0
    delay: NotNegative = 0.01  # s
    clock: NotNegative = 0.02  # share of the rate of the log's clock
    period: NotNegative = 0.004  # s between the controller's updates, about a mean of as much
    step: NotNegative = 0.35  # share of the error of the time step, about a mean of half of it
    velocity_lag: NotNegative = 0.003  # s by which a filter delays the logged velocity
    effort_lag: NotNegative = 0.003  # s, the same for effort
    laws: NotNegative = 0.0  # share of every value, by which the robot departs from the simulator's laws unseen
    logging: NotNegative = 0.25  # share of a sample by which commands were logged late, about a mean of as much


ALL_KNOWN = Uncertainty.model_validate(dict.fromkeys(Uncertainty.model_fields, 0.0))

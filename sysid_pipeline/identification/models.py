"""A model: which values are fitted, and which are set."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sysid_pipeline.artifacts.solution import SolutionRecord
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.choices import with_values_from_data
from sysid_pipeline.fitting.magnitudes import Magnitudes
from sysid_pipeline.fitting.parameters import Parameter, ParameterSpace
from sysid_pipeline.fitting.problem import Problem
from sysid_pipeline.fitting.residuals import Noise, Objective
from sysid_pipeline.fitting.selection import overlap
from sysid_pipeline.fitting.settings import ResidualSettings, SolverSettings
from sysid_pipeline.support.arrays import Floats

_LAST_DESCENT = 30  # iterations


@dataclass(frozen=True, eq=False)
class Model:
    """What is searched, from each parameter's `initial`, and what is set."""

    parameters: tuple[Parameter, ...]
    fixed: dict[str, Floats] = field(default_factory=dict)  # (J,) by field of `Dynamics` or value of an effect
    controller: dict[str, str] = field(default_factory=dict)  # in place of the config's `auto`
    scene: dict[str, Floats] = field(default_factory=dict)  # the parts of `Dynamics.scene` that it brings
    levels: Noise | None = None  # the errors by which joints and channels are weighted, in place of their noise

    @property
    def families(self) -> set[str]:
        """Those that it fits."""
        return {each.family for each in self.parameters}

    @property
    def contents(self) -> set[str]:
        """Every name that `without` could take out of it."""
        return {*self.families, *(each.name for each in self.parameters), *self.fixed, *self.controller, *self.scene}

    @property
    def setting(self) -> str:
        """The same for two models whose chunks are prepared alike."""
        return repr((sorted(self.controller.items()), [(name, rows.tolist()) for name, rows in self.scene.items()]))

    def on(self, bench: ReplayBench) -> ReplayBench:
        """The bench with this model's controller and scene."""
        return bench.with_found(self.controller).in_scene(self.scene)

    def space(self, bench: ReplayBench, sizes: Magnitudes) -> ParameterSpace:
        """Its parameters, on the bench's robot with the set values."""
        robot = with_values_from_data(bench.robot, self.parameters, sizes)
        return ParameterSpace(replace(robot, dynamics=robot.dynamics.with_values(**self.fixed)), self.parameters)

    def problem(
        self, bench: ReplayBench, residuals: ResidualSettings, solver: SolverSettings, engine: str | None = None
    ) -> Problem:
        """The last descent, on all the training data. The search has already tried other starts."""
        own = self.on(bench)
        if solver.optimizer == "auto":
            solver = solver.model_copy(
                update={"optimizer": "levenberg_marquardt", "max_iterations": solver.max_iterations or _LAST_DESCENT}
            )
        objective = Objective(own.training, bench.noise, residuals, self.levels)
        return Problem(self.space(own, bench.magnitudes), objective, own.engine(engine)[0], solver)

    @classmethod
    def of(cls, solution: SolutionRecord) -> "Model":
        """As a solve stage left it, starting where its descent did."""
        fixed = {
            name: np.array([np.inf if each is None else each for each in values])
            for name, values in solution.get("fixed", {}).items()
        }
        scene = {name: np.array(rows) for name, rows in solution.get("scene", {}).items()}
        levels = {name: np.array(row, dtype=float) for name, row in solution.get("levels", {}).items()}
        parameters = tuple(map(Parameter.from_json, solution["parameters"]))
        return cls(parameters, fixed, solution.get("controller", {}), scene, levels or None)

    def at(self, values: Floats) -> "Model":
        """Starting from other values (P,), within the bounds."""
        moved = (
            replace(each, initial=float(np.clip(value, each.lower, each.upper)))
            for each, value in zip(self.parameters, values)
        )
        return replace(self, parameters=tuple(moved))

    def adding(self, parameters: Sequence[Parameter] = (), /, **fixed: Floats) -> "Model":
        """With more parameters, which replace those that set the same quantity, and with more set values."""
        kept = [each for each in self.parameters if not any(overlap(each, new) for new in parameters)]
        return replace(self, parameters=(*kept, *parameters), fixed=self.fixed | fixed)

    def without(self, names: Collection[str]) -> "Model":
        """With these families, parameters or set values as the asset has them."""
        kept = tuple(each for each in self.parameters if each.family not in names and each.name not in names)
        return replace(
            self,
            parameters=kept,
            fixed={name: values for name, values in self.fixed.items() if name not in names},
            controller={key: value for key, value in self.controller.items() if key not in names},
            scene={name: rows for name, rows in self.scene.items() if name not in names},
        )

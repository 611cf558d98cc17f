"""A model: which values are fitted, and which are set."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse

import numpy as np

from sysid_pipeline.actuator.registry import value_of
from sysid_pipeline.artifacts.solution import SolutionRecord
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.noise import Weighting
from sysid_pipeline.estimation.problem import Problem
from sysid_pipeline.estimation.residuals.replay import Objective
from sysid_pipeline.estimation.settings import ResidualSettings, SolverSettings
from sysid_pipeline.estimation.terms.choices import with_values_from_data
from sysid_pipeline.estimation.terms.families import family_named
from sysid_pipeline.estimation.terms.magnitudes import Magnitudes
from sysid_pipeline.estimation.terms.parameters import Parameter, stored_parameters
from sysid_pipeline.estimation.terms.selection import overlap
from sysid_pipeline.estimation.terms.space import ParameterSpace
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats, Mask

_LAST_DESCENT = 30  # iterations
_UNFELT = 0.05  # a fall in chi-squared, which moves a value by a tenth of its interval at most


@dataclass(frozen=True, eq=False)
class Model:
    """What is searched, from each parameter's `initial`, and what is set."""

    parameters: tuple[Parameter, ...]
    fixed: dict[str, Floats] = field(default_factory=dict)  # (J,) by field of `Dynamics` or value of an effect
    controller: dict[str, str] = field(default_factory=dict)  # in place of the config's `auto`
    scene: dict[str, Floats] = field(default_factory=dict)  # the parts of `Dynamics.scene` that it brings
    weighting: Weighting | None = None  # from the errors that its last fit left

    @property
    def families(self) -> set[str]:
        """Those that it fits."""
        return {each.family for each in self.parameters}

    @property
    def initial(self) -> Floats:
        """(P,) its parameters' values."""
        return np.array([parameter.initial for parameter in self.parameters])

    @property
    def contents(self) -> set[str]:
        """Every name that `without` could take out of it."""
        return {*self.families, *(each.name for each in self.parameters), *self.fixed, *self.controller, *self.scene}

    @property
    def setting(self) -> str:
        """The same for two models whose chunks are prepared alike."""
        return repr((sorted(self.controller.items()), [(name, rows.tolist()) for name, rows in self.scene.items()]))

    def on(self, dataset: Dataset) -> Dataset:
        """The dataset with this model's controller and scene."""
        return dataset.with_found(self.controller).in_scene(self.scene)

    def space(self, dataset: Dataset, sizes: Magnitudes) -> ParameterSpace:
        """Its parameters, on the dataset's robot with the set values."""
        robot = with_values_from_data(dataset.robot, self.parameters, sizes)
        return ParameterSpace(replace(robot, dynamics=robot.dynamics.with_values(**self.fixed)), self.parameters)

    def dynamics(self, dataset: Dataset, sizes: Magnitudes) -> Dynamics:
        """The dataset's robot with this model's initial values."""
        space = self.space(dataset, sizes)
        return space.dynamics(space.initial[None])[0]

    def problem(
        self, dataset: Dataset, residuals: ResidualSettings, solver: SolverSettings, engine: str | None = None
    ) -> Problem:
        """The last descent, on all the training data. Other starts have been tried already."""
        own = self.on(dataset)
        objective = Objective(own.training, dataset.noise, residuals, self.weighting)
        if solver.optimizer == "auto":
            last = {"optimizer": "levenberg_marquardt", "max_iterations": solver.max_iterations or _LAST_DESCENT}
            if solver.tolerance == SolverSettings().tolerance:
                last["tolerance"] = max(solver.tolerance, _UNFELT / objective.independent_errors)
            solver = solver.model_copy(update=last)
        return Problem(self.space(own, dataset.magnitudes), objective, own.engine(engine)[0], solver)

    @classmethod
    def of(cls, solution: SolutionRecord) -> "Model":
        """As a solve stage left it, starting where its descent did."""
        fixed = {
            name: np.array([np.inf if each is None else each for each in values])
            for name, values in solution.get("fixed", {}).items()
        }
        scene = {name: np.array(rows) for name, rows in solution.get("scene", {}).items()}
        levels = {name: np.array(row, dtype=float) for name, row in solution.get("levels", {}).items()}
        count = solution.get("independent_errors")
        weighting = Weighting(levels or None, count) if levels or count else None
        return cls(
            tuple(stored_parameters(solution["parameters"])), fixed, solution.get("controller", {}), scene, weighting
        )

    def at(self, values: Floats) -> "Model":
        """Starting from other values (P,), within the bounds."""
        moved = (
            replace(parameter, initial=float(min(max(value, parameter.lower), parameter.upper)))
            for parameter, value in zip(self.parameters, values)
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

    def without_joints(self, joints: Mask, source: Dynamics) -> "Model":
        """With these joints (J,) as the source has them, unless it gives them no drive at all."""

        def is_dropped(parameter: Parameter) -> bool:
            family, members = family_named(parameter.family), list(parameter.members)
            if family.on_links or family.member or not joints[members].all():
                return False
            return parameter.family not in ("stiffness", "damping") or bool(source.stiffness[members[0]])

        fixed = {name: np.where(joints, value_of(source, name), values) for name, values in self.fixed.items()}
        return replace(self, parameters=tuple(filterfalse(is_dropped, self.parameters)), fixed=fixed)

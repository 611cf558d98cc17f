"""The nearest model that lacks some effects, for a simulator that cannot hold them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sysid_pipeline.actuator.registry import without
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.model import Model
from sysid_pipeline.estimation.optimizers.levenberg_marquardt import refine
from sysid_pipeline.estimation.settings import FamilySettings, ResidualSettings
from sysid_pipeline.estimation.terms.assumptions import JOINT_TERMS
from sysid_pipeline.estimation.terms.families import family_named
from sysid_pipeline.estimation.terms.like_motors import tied
from sysid_pipeline.estimation.terms.logged_gains import with_logged_gains
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.selection import nuisance_parameters, select_parameters, with_inherited
from sysid_pipeline.operations.serial import as_serial

_STAND_INS = ("friction", "viscous", "armature", "delay")
_SECONDS, _ITERATIONS = 240.0, 20


def nearest_plain(
    dataset: Dataset,
    fitted: Sequence[Parameter],
    residuals: ResidualSettings,
    dropped: Collection[str],
    fixed: Collection[str] = (),
) -> Dataset:
    """Refit the joints and drives on the training data, without the `dropped` features and parts of the transmission.

    Inertials and the `fixed` families stay as they are.
    """
    start = replace(dataset, simulation=dataset.simulation.model_copy(update={"friction": "auto"}))
    start = start.with_dynamics(without(dataset.robot.dynamics, dropped))
    start = as_serial(start, dropped)
    excerpts = start.excerpts(_SECONDS)
    kept = [
        each
        for each in fitted
        if each.family not in (*dropped, *fixed)
        and not (family_named(each.family).on_links or family_named(each.family).member)
    ]
    opened = {name: FamilySettings(when="useful") for name in _STAND_INS if name not in fixed}
    if {"gearing", "loops"} & set(dropped):
        opened |= {name: FamilySettings(when="useful") for name in ("stiffness", "damping")}
        opened["gain"] = FamilySettings(when="logged_gains")
    if "motor" in dropped:
        opened |= {"gain": FamilySettings(when="gain_register"), "effort_limit": FamilySettings(when="useful")}
    parameters = with_inherited(
        [], [*select_parameters(opened, excerpts.magnitudes, "export"), *kept], excerpts.magnitudes
    )
    if excerpts.magnitudes.support.joins_limbs:  # as in the search, like motors share their values
        model = Model(tuple(parameters))
        for family in JOINT_TERMS:
            model = model.adding(tied(parameters, family, excerpts.magnitudes))
        parameters = list(model.parameters)
    problem = excerpts.problem(
        [*parameters, *nuisance_parameters(excerpts.magnitudes)], residuals, excerpts.fast_engine()
    )
    values = problem.space.dynamics(refine(problem, problem.initial, _ITERATIONS)[0][None])[0]
    return start.with_dynamics(with_logged_gains(start.robot, values, [each.chunk for each in start.training]))

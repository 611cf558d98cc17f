"""The engines by name, and the choice among them."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from sysid_pipeline.engines.base import Engine
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.model.errors import InputError, unknown_name

# Imported on use, since each brings heavy libraries.
ENGINES = {
    "mujoco": "mujoco_engine:MujocoEngine",
    "featherstone": "featherstone.engine:FeatherstoneEngine",
}


def engine_named(name: str) -> Engine:
    if name not in ENGINES:
        raise unknown_name("simulation.engine", "engine", name, ["auto", *ENGINES])
    module, _, attribute = ENGINES[name].partition(":")
    return getattr(import_module(f"{__package__}.{module}"), attribute)()


def refusal(engine: Engine, experiments: Sequence[Experiment]) -> str | None:
    return next(filter(None, map(engine.refusal, experiments)), None)


def choose_engine(name: str, experiments: Sequence[Experiment]) -> tuple[Engine, str]:
    """The engine, and why it was chosen."""
    engine = engine_named("featherstone" if name == "auto" else name)
    if (refused := refusal(engine, experiments)) is None:
        return engine, "the robot is a fixed-base tree" if name == "auto" else "the config names it"
    if name != "auto":
        raise InputError("simulation.engine", f"{name} cannot simulate {refused}", "Use mujoco or auto.")
    return engine_named("mujoco"), f"featherstone cannot simulate {refused}"

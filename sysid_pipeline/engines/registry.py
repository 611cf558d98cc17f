"""The engines by name, and the choice among them."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Literal, get_args

from sysid_pipeline.engines.base import Engine
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.support.errors import InputError, unknown_name

if TYPE_CHECKING:
    from sysid_pipeline.engines.external.engine import SceneWriter

# Imported on use, since each brings heavy libraries.
ENGINES = {"mujoco": "mujoco_engine:MujocoEngine", "featherstone": "featherstone.engine:FeatherstoneEngine"}
EXTERNAL_ENGINES = ("newton", "physx")  # each has a script in external/workers
EngineName = Literal["auto", "mujoco", "featherstone", "newton", "physx", "warp"]


def engine_named(name: str, write_scene: "SceneWriter | None" = None) -> Engine:
    """An engine. One that imports USD itself needs `write_scene`."""
    if name in EXTERNAL_ENGINES:
        from sysid_pipeline.engines.external.engine import ExternalEngine

        if write_scene is None:
            raise InputError(
                f"engine '{name}'", "it reads only USD", "Give a USD asset, such as runs/source/asset/robot.usda."
            )
        return ExternalEngine(name, write_scene)
    if name == "warp":
        from sysid_pipeline.engines.warp.engine import WarpEngine

        return WarpEngine()
    if name not in ENGINES:
        raise unknown_name("simulation.engine", "engine", name, get_args(EngineName))
    module, _, attribute = ENGINES[name].partition(":")
    return getattr(import_module(f"{__package__}.{module}"), attribute)()


def choose_engine(
    name: str, experiments: Sequence[Experiment], write_scene: "SceneWriter | None" = None
) -> tuple[Engine, str]:
    """The engine, and why it was chosen."""
    engine = engine_named("featherstone" if name == "auto" else name, write_scene)
    if (refused := next(filter(None, map(engine.refusal, experiments)), None)) is None:
        return engine, "the robot is a tree" if name == "auto" else "the config names it"
    if name != "auto":
        raise InputError(
            "simulation.engine",
            f"{name} cannot simulate {refused}",
            "Use newton." if "neural" in refused else "Use mujoco or auto.",
        )
    if also := next(filter(None, map(engine_named("mujoco").refusal, experiments)), None):
        return choose_engine("newton", experiments, write_scene)[0], f"only Newton can simulate {also}"
    return engine_named("mujoco"), f"featherstone cannot simulate {refused}"

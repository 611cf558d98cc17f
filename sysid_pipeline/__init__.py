"""Make a simulated robot move like the real one: model and logs in, validated asset out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sysid_pipeline.actuator.effect import Effect, Number, Range, Value
    from sysid_pipeline.api import Workspace, audit, convert, evaluate, excite, inspect, install_engine, record
    from sysid_pipeline.assets.exports.runtimes.start_at_rest import start_at_rest
    from sysid_pipeline.operations.identify import Estimate, identify
    from sysid_pipeline.support import events
    from sysid_pipeline.support.errors import Cancelled, InputError, SysidError, VerdictError

__version__ = "0.1.0"
__all__ = [
    "Cancelled",
    "Effect",
    "Estimate",
    "InputError",
    "Number",
    "Range",
    "SysidError",
    "Value",
    "VerdictError",
    "Workspace",
    "__version__",
    "audit",
    "convert",
    "evaluate",
    "events",
    "excite",
    "identify",
    "inspect",
    "install_engine",
    "record",
    "start_at_rest",
]


def __getattr__(name: str) -> Any:
    # Every stage is a new process, so importing the package must cost nothing.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name == "events":
        return import_module(f"{__name__}.support.events")
    if name in ("Effect", "Number", "Range", "Value"):
        return getattr(import_module(f"{__name__}.actuator.effect"), name)
    if name == "start_at_rest":
        return import_module(f"{__name__}.assets.exports.runtimes.start_at_rest").start_at_rest
    if name in ("identify", "Estimate"):
        return getattr(import_module(f"{__name__}.operations.identify"), name)
    return getattr(
        import_module(f"{__name__}.{'support.errors' if name.endswith(('Error', 'Cancelled')) else 'api'}"), name
    )

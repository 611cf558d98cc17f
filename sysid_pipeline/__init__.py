"""Make a simulated robot move like the real one: model and logs in, validated asset out."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sysid_pipeline.campaign.workspace import Workspace
    from sysid_pipeline.model.errors import SysidError

__version__ = "0.1.0"
__all__ = ["SysidError", "Workspace", "__version__"]

_HOMES = {"Workspace": "campaign.workspace", "SysidError": "model.errors"}


def __getattr__(name: str) -> Any:
    # Every stage is a new process, so importing the package must cost nothing.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

"""Where released modules and names live now. Importing one from its released path goes through this table."""

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

_ROOT = "sysid_pipeline"


def _into(old: str, new: str, names: str) -> dict[str, str]:
    return {f"{old}{name}": f"{new}{name}" for name in names.split()}


# A released module, and the modules in which to look for its names.
MODULES = {
    **_into("model.", "support.", "errors storage arrays settings findings"),
    "model.progress": "support.events",
    **_into("assets.usd_", "assets.usd.", "articulation base bodies generator layer reader scene stage"),
    "assets.usd_joints": "assets.usd.joints assets.usd.joint_writer",
    **_into("assets.mjcf_", "assets.mjcf.", "actuators compile couplings names reader"),
    "assets.urdf_reader": "assets.urdf.reader",
    "engines.participation": "engines.joint_roles",
    **_into("engines.featherstone.", "engines.compiled.", "lanes compiler"),
    "engines.featherstone.softness": "engines.softness",
    **_into("analysis.", "analysis.uncertainty.", "intervals identifiability robustness"),
    **_into("analysis.", "analysis.validation.", "gate parity recovery synthesis correction"),
    "analysis.scoring": "analysis.validation.scoring artifacts.scores",
    **_into("analysis.", "analysis.selection.", "advice diagnosis rivals"),
    **_into("analysis.", "analysis.checks.", "alignment lag effort_gain"),
    "fitting.problem": "fitting.least_squares",
    "fitting.optimizers": "fitting.settings",
    "campaign.config": "campaign.config.schema",
    **_into("campaign.", "campaign.config.", "composition conf_files params"),
    **_into("campaign.", "campaign.execution.", "runner dvc_process stage_process"),
    "campaign.fingerprints": "campaign.provenance.fingerprints",
    "campaign.scaffold": "campaign.recording_files",
    "campaign.warm_start": "campaign.execution.fork_server",
    "campaign.satellites": "campaign.linked_workspace",
    "campaign.provenance": "campaign.provenance.record",
    "campaign.audit": "campaign.provenance.audit",
    "campaign.runspec_export": "campaign.runspec.exporting",
    "campaign.runspec_import": "campaign.runspec.importing",
    "campaign.runspec_names": "campaign.runspec.names",
    "campaign.evaluation": "operations.evaluate",
    "campaign.exporting": "operations.export operations.export_result",
    "campaign.excite": "operations.excite",
    "campaign.inspection": "operations.inspect",
    "campaign.simsim": "operations.simsim",
}
# By released module: a name that was changed or went elsewhere, and its MODULE:NAME now.
NAMES = {
    "analysis.bench": {"Bench": "analysis.bench:ReplayBench"},
    "fitting.solve": {"unfelt": "fitting.solve:has_no_effect"},
    "campaign.conf_files": {"save_overrides": "campaign.config.editing:save_overrides"},
    "campaign.stages.generate": {"Scenario": "analysis.validation.scenario:Scenario"},
    "campaign.workspace": {"Workspace": "api:Workspace"},
    "campaign.satellites": {"make_satellite": "campaign.linked_workspace:make_linked_workspace"},
    "engines.participation": {
        "Participation": "engines.joint_roles:JointRoles",
        "participation": "engines.joint_roles:joint_roles",
    },
}
_PACKAGES = {module.rpartition(".")[0] for module in MODULES}


def _look_up(released: str) -> Callable[[str], Any]:
    def find(name: str) -> Any:
        if name in NAMES.get(released, ()):
            home, _, renamed = NAMES[released][name].partition(":")
            return getattr(import_module(f"{_ROOT}.{home}"), renamed)
        if f"{released}.{name}" in MODULES:
            return import_module(f"{_ROOT}.{released}.{name}")
        for home in () if name.startswith("__") else MODULES.get(released, "").split():
            if name in (names := vars(import_module(f"{_ROOT}.{home}"))):
                return names[name]
        raise AttributeError(f"module '{_ROOT}.{released}' has no attribute {name!r}")

    return find


class _Loader(SourceFileLoader):
    """Runs the module's file, if it still has one, and answers for the names that have left it."""

    def exec_module(self, module: ModuleType) -> None:
        if self.path:
            super().exec_module(module)
        vars(module)["__getattr__"] = _look_up(self.name.removeprefix(f"{_ROOT}."))


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        released = name.removeprefix(f"{_ROOT}.")
        if released == name or not (released in MODULES or released in NAMES or released in _PACKAGES):
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader = _Loader(name, spec.origin or "")
        return spec


def serve_released_paths() -> None:
    """Called once, when the package is imported."""
    sys.meta_path.insert(0, _Finder)

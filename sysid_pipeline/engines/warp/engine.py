"""Hand whole batches to a worker that runs MuJoCo Warp. It simulates the very model that the MuJoCo engine does."""

import tempfile
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import mujoco
import numpy as np

from sysid_pipeline.actuator.registry import EFFECT_OF, USER_EFFECTS
from sysid_pipeline.engines.actuators import unsupported
from sysid_pipeline.engines.base import Motion, Target
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.external.environments import engine_python
from sysid_pipeline.engines.external.worker_process import Worker
from sysid_pipeline.engines.mujoco_model import compile_model
from sysid_pipeline.engines.standing import as_simulated, target_as_simulated
from sysid_pipeline.engines.warp.actuator_source import actuator_source
from sysid_pipeline.engines.warp.packing import drive_arrays, target_arrays, world_arrays
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.events import report

SUPPORTS = (
    *(family for family, effect in EFFECT_OF.items() if effect.name not in USER_EFFECTS),
    "sticking",
    "effort_centre",
    "contact",
    "loops",
)


class WarpEngine:
    """An `Engine` that is also `Reducing`."""

    name = "warp"
    fast = False  # one rollout takes as long as a whole population
    difference_step = 1e-3  # it holds its state in single precision

    def __init__(self) -> None:
        engine_python(self.name)
        self._templates: WeakKeyDictionary[Experiment, Any] = WeakKeyDictionary()

    @cached_property
    def _worker(self) -> Worker:
        worker = Worker(self.name)
        report(f"MuJoCo Warp runs on {worker.call('prepare', actuator_source())}; its first run compiles for minutes")
        return worker

    def refusal(self, experiment: Experiment) -> str | None:
        """See `Engine`."""
        return listing(unsupported(experiment, SUPPORTS), 3) or None

    def rollout(self, experiment: Experiment, candidates: Dynamics) -> Iterator[Motion]:
        """See `Engine`."""
        with tempfile.TemporaryDirectory() as scratch:
            values = self._run(Path(scratch), experiment, candidates, None)
            for slab in experiment.slabs():
                yield Motion(slab.samples, np.array(values[:, slab.samples, :, -experiment.size :]))

    def costs(self, experiment: Experiment, candidates: Dynamics, target: Target) -> Floats:
        """See `Reducing`."""
        with tempfile.TemporaryDirectory() as scratch:
            return np.array(self._run(Path(scratch), experiment, candidates, target))

    def _run(self, folder: Path, given: Experiment, candidates: Dynamics, target: Target | None) -> Any:
        experiment, (batch,) = as_simulated(given, [candidates])
        if experiment not in self._templates:
            self._templates[experiment] = compile_model(experiment)
        batch = experiment.as_driven(batch)
        model, worlds = world_arrays(experiment, self._templates[experiment], batch)
        mujoco.mj_saveModel(model, str(folder / "model.mjb"))
        np.savez(folder / "worlds.npz", **worlds)
        arrays = drive_arrays(experiment, model, batch, worlds["dof_invweight0"])
        np.savez(
            folder / "replay.npz", **arrays, **(target_arrays(target_as_simulated(given, target)) if target else {})
        )
        slabs = [[each.steps.stop, each.samples.start, each.samples.stop] for each in experiment.slabs()]
        self._worker.call("run", str(folder), slabs)
        return np.load(folder / "result.npy", mmap_mode="r")

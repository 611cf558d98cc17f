"""MuJoCo for the chunks in which a mesh or a rounded shape meets the surface, and the fast engine for the rest."""

from collections.abc import Iterator

from sysid_pipeline.engines.base import Motion
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.featherstone.engine import FeatherstoneEngine
from sysid_pipeline.engines.mujoco_engine import MujocoEngine
from sysid_pipeline.model.dynamics import Dynamics


class SplitEngine:
    """An `Engine`."""

    name = "featherstone+mujoco"
    fast = True
    difference_step = MujocoEngine.difference_step

    def __init__(self) -> None:
        self._fast, self._general = FeatherstoneEngine(), MujocoEngine()

    def refusal(self, experiment: Experiment) -> str | None:
        """See `Engine`."""
        return self._general.refusal(experiment)

    def rollout(self, experiment: Experiment, candidates: Dynamics) -> Iterator[Motion]:
        """See `Engine`."""
        return (self._general if self._fast.refusal(experiment) else self._fast).rollout(experiment, candidates)

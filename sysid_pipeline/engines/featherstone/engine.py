"""Run the compiled kernel."""

import threading
from collections.abc import Iterator
from weakref import WeakKeyDictionary, proxy

from sysid_pipeline.engines.actuators import unsupported
from sysid_pipeline.engines.base import Motion, Target
from sysid_pipeline.engines.compiled.compiler import kernel, load_failure
from sysid_pipeline.engines.compiled.records import LaneRecords, Record
from sysid_pipeline.engines.compiled.rollouts import Batches, Physics, Rollout, as_parts
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.featherstone.layout import Work, work_lengths
from sysid_pipeline.engines.featherstone.packing import Bodies
from sysid_pipeline.engines.softness import unsupported_softness
from sysid_pipeline.engines.standing import as_simulated, target_as_simulated, with_free_base
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.touchers import as_spheres
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing

_KERNEL = f"{__package__}.kernel"
_BODIES: WeakKeyDictionary[Experiment, Bodies] = WeakKeyDictionary()


class FeatherstoneEngine:
    """An `Engine` that is also `Differentiable` and `Reducing`."""

    name = "featherstone"
    fast = True
    difference_step = 1e-7

    def __init__(self) -> None:
        self._packing = threading.Lock()
        self._last: tuple[object, Rollout, Record, LaneRecords] | None = None

    def refusal(self, experiment: Experiment) -> str | None:
        """See `Engine`."""
        robot = experiment.robot
        reasons = [*filter(None, [experiment.transmission.obstacle]), *unsupported(experiment, None)]
        reasons += [
            f"the contact of a {toucher.shape.kind} on '{robot.links[toucher.link].name}'"
            for toucher in as_spheres(experiment.touching)
            if toucher.shape.kind != "sphere"
        ]
        reasons += ["a scene"] * bool(robot.scenery)
        travel = robot.dynamics.upper - robot.dynamics.lower
        for index in experiment.joints.simulated:
            if reason := unsupported_softness(robot.joints[index], travel[index]):
                reasons.append(reason)
        if not reasons and (failure := load_failure(_KERNEL)):
            return f"anything on this computer, where its compiled code does not load ({failure})"
        return listing(reasons, 3) or None

    def rollout(self, experiment: Experiment, candidates: Dynamics) -> Iterator[Motion]:
        """See `Engine`."""
        return with_free_base(self._run, experiment, [candidates])

    def differentiate(self, experiment: Experiment, below: Dynamics, above: Dynamics) -> Iterator[Motion]:
        """See `Differentiable`."""
        if experiment.law.stepped(below):  # a user's code carries no tangents
            pairs = zip(self.rollout(experiment, below), self.rollout(experiment, above))
            return (
                Motion(low.samples, (high.values + low.values) / 2, (high.values - low.values) / 2)
                for low, high in pairs
            )
        return with_free_base(self._run, experiment, [below, above])

    def costs(self, experiment: Experiment, candidates: Dynamics, target: Target) -> Floats:
        """See `Reducing`."""
        rollout, physics = self._packed(*as_simulated(experiment, [candidates]))
        return rollout.costs(physics, target_as_simulated(experiment, target))

    def _run(self, experiment: Experiment, batches: Batches) -> Iterator[Motion]:
        rollout, physics = self._packed(experiment, batches)
        return rollout.run(physics)

    def _packed(self, experiment: Experiment, batches: Batches) -> tuple[Rollout, Physics]:
        """A search replays one batch on many short chunks, and packing it takes longer than such a replay."""
        values = [each.as_bytes() for each in batches]
        with self._packing:
            if self._last is None or self._last[0] != (experiment.setup, values):
                self._last = (experiment.setup, values), *self._pack(experiment, batches)
            _, rollout, tree, unused = self._last
        work = unused.copy()
        return rollout.repeated_on(experiment), Physics(kernel(_KERNEL, rollout.dual), tree, work.address)

    def _pack(self, experiment: Experiment, batches: Batches) -> tuple[Rollout, Record, LaneRecords]:
        if experiment not in _BODIES:
            _BODIES[experiment] = Bodies(proxy(experiment))  # a value that held its key would never be freed
        batches = [experiment.transmission.with_rod_bearings(experiment.as_driven(batch)) for batch in batches]
        bodies, rollout = _BODIES[experiment], Rollout(experiment, batches)
        lengths = work_lengths(bodies.tree.fields)
        work = LaneRecords(Work, experiment.size, lengths, rollout.rows, rollout.dual)
        for name, parts in as_parts(batches, bodies.candidate_values).items():
            work.fill(name, parts)
        return rollout, bodies.tree if rollout.dual else bodies.unrolled_tree(rollout.joints, work), work

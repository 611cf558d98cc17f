"""Run the compiled kernel: a thread for each block of lanes."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from weakref import WeakKeyDictionary

import numpy as np

from sysid_pipeline.engines.base import Motion, thread_count
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.featherstone.compiler import kernel
from sysid_pipeline.engines.featherstone.layout import WIDTH, Slab
from sysid_pipeline.engines.featherstone.packing import Bodies, Record, pack_candidates, pack_schedule, pack_work
from sysid_pipeline.engines.featherstone.softness import unsupported_softness
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing


class FeatherstoneEngine:
    """An `Engine` that is also `Differentiable`."""

    name = "featherstone"
    fast = True
    difference_step = 1e-7

    def __init__(self) -> None:
        self._bodies: WeakKeyDictionary[Experiment, Bodies] = WeakKeyDictionary()

    def refusal(self, experiment: Experiment) -> str | None:
        """See `Engine`."""
        robot = experiment.robot
        reasons = [coupling.description for coupling in experiment.joints.couplings]
        reasons += [f"the ball joint of '{link.name}'" for link in robot.links if link.ball is not None]
        travel = robot.dynamics.upper - robot.dynamics.lower
        for index in experiment.joints.simulated:
            if reason := unsupported_softness(robot.joints[index], travel[index]):
                reasons.append(reason)
        return listing(reasons, 3) or None

    def rollout(self, experiment: Experiment, candidates: Dynamics) -> Iterator[Motion]:
        """See `Engine`."""
        return self._run(experiment, self._merged(experiment).candidate_values(candidates), None)

    def differentiate(self, experiment: Experiment, below: Dynamics, above: Dynamics) -> Iterator[Motion]:
        """See `Differentiable`."""
        low, high = (self._merged(experiment).candidate_values(each) for each in (below, above))
        middle = {name: (high[name] + low[name]) / 2 for name in low}
        return self._run(experiment, middle, {name: (high[name] - low[name]) / 2 for name in low})

    def _merged(self, experiment: Experiment) -> Bodies:
        if experiment not in self._bodies:
            self._bodies[experiment] = Bodies(experiment)
        return self._bodies[experiment]

    def _run(
        self, experiment: Experiment, values: dict[str, Floats], tangents: dict[str, Floats] | None
    ) -> Iterator[Motion]:
        dual, count = tangents is not None, len(values["gain"])
        run_slab = kernel(dual)
        tree = self._merged(experiment).tree(
            bool(values["integral"].any() or (tangents and tangents["integral"].any()))
        )
        schedule = pack_schedule(experiment)
        candidates = pack_candidates(values, tangents, experiment.commands.history)
        blocks = len(candidates.lanes)
        work = pack_work(experiment.size, blocks, dual)

        def run_block(block: int, slab: Record) -> None:
            run_slab(tree.address, schedule.address, candidates.address(block), work.address(block), slab.address)

        with ThreadPoolExecutor(min(thread_count(), blocks)) as pool:
            for steps, samples in experiment.slabs():
                shape = (
                    1 + dual,
                    blocks * WIDTH,
                    samples.stop - samples.start,
                    len(experiment.channels),
                    experiment.size,
                )
                output = np.empty(shape)
                slabs = [
                    Record(
                        Slab(
                            steps.start,
                            steps.stop,
                            samples.start,
                            samples.stop,
                            output[0, first : first + WIDTH],
                            output[0].size,
                        )
                    )
                    for first in range(0, blocks * WIDTH, WIDTH)
                ]
                list(pool.map(run_block, range(blocks), slabs))
                yield Motion(samples, output[0, :count], output[1, :count] if dual else None)

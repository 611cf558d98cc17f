"""A control law's part in a compiled rollout: its fields of the records, and the loop that calls a user's class."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sysid_pipeline.actuator.controllers.law import State, Stepped
from sysid_pipeline.engines.compiled.records import LaneRecords
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.recording import POSE_COLUMNS
from sysid_pipeline.support.arrays import Floats

# The arrays of `Joints` that do not have an entry for each joint.
LAW_LENGTHS = {
    "tool_position": 1,
    "tool_rotation": 1,
    "pose_error": 1,
    "pose_target": len(POSE_COLUMNS),
    "tool_gains": 2,
}
_KEEPING_THE_LOCK = ctypes.PYFUNCTYPE(None, *[ctypes.c_void_p] * 6)  # for one step, handing it over takes longer


def pause_steps(experiment: Experiment, stepped: Stepped) -> int:
    """The steps between two calls of a user's law."""
    return max(round(stepped.period / experiment.timestep), 1)


def law_fields(experiment: Experiment, candidates: Dynamics) -> dict[str, Any]:
    """Those of `Drives` that describe the law."""
    law, impedance, stepped = experiment.law, experiment.law.impedance(candidates), experiment.law.stepped(candidates)
    # A free base comes before the robot's own joints, of which the law knows.
    chain = law.tool and law.tool.chain(experiment.joint_names, experiment.joints.held[-len(law.robot.joints) :])
    return {
        "has_law": int(experiment.actuation.by_law.any()),
        "by_law": experiment.actuation.by_law,
        "chain_size": len(chain.joints) if chain else 0,
        "chain_joint": chain.joints if chain else [],
        "chain_prismatic": chain.prismatic if chain else [],
        "chain_rotation": chain.frames[:, :3, :3] if chain else [],
        "chain_offset": chain.frames[:, :3, 3] if chain else [],
        "has_impedance": int(impedance is not None),
        "follows_pose": int(impedance is None or impedance.follows_pose),
        "pause_every": pause_steps(experiment, stepped) if stepped else 0,
    }


def law_gains(experiment: Experiment, candidates: Dynamics) -> dict[str, Floats]:
    """Those arrays of `Joints` that hold the Cartesian law's gains, each (B, ...)."""
    impedance, names = experiment.law.impedance(candidates), experiment.law.robot.joint_names
    if impedance is None:
        return {}
    of_joints = np.zeros((len(candidates), experiment.size, 3))
    for column in np.flatnonzero(experiment.actuation.by_law):
        of_joints[:, column] = impedance.of_joints[:, names.index(experiment.joint_names[column])]
    return {"tool_gains": impedance.of_tool, "joint_gains": of_joints}


class UsersSteps:
    """Calls a user's law on a whole batch, whenever the time loop pauses."""

    def __init__(self, experiment: Experiment, stepped: Stepped) -> None:
        self._experiment, self._start, self._every = experiment, stepped.start, pause_steps(experiment, stepped)
        self.columns = [experiment.joint_names.index(name) for name in stepped.joints]
        # The first call at or after each restart.
        self._restarts = set((-(-experiment.restarts.steps // self._every) * self._every).tolist())
        self._law = stepped.start()

    def steps_within(self, steps: slice) -> range:
        """Those at which it is called."""
        return range(-(-steps.start // self._every) * self._every, steps.stop, self._every)

    def effort(self, step: int, *signals: Floats) -> Floats:
        """(B, its joints) for the fields of `State` after its time."""
        if step in self._restarts:
            self._law = self._start()
        return self._law(State(step * self._experiment.timestep, *signals))

    def advance(
        self,
        run_slab: Callable[..., None],
        calls: Sequence[tuple[int, ...]],
        joints: LaneRecords,
        steps: slice,
        count: int,
    ) -> None:
        """Take every block through a slab. `calls` has each block's arguments, and the batch has `count` candidates."""
        run = ctypes.cast(run_slab, _KEEPING_THE_LOCK)  # type: ignore[arg-type]
        pointers = [tuple(map(ctypes.c_void_p, call)) for call in calls]
        size, starts = len(self.columns), joints.starts
        columns = np.array(self.columns)
        wanted = [starts[name] + columns for name in ("reading", "rate", "target", "speed_target", "push")]
        wanted += [np.arange(starts["tool_position"], starts["law_effort"])]
        wanted += [(starts["jacobian"] + 6 * columns + np.arange(6)[:, None]).ravel()]
        read = joints.places(np.concatenate(wanted))
        # Lanes that are left over repeat a candidate, and need its effort too.
        written, source = joints.places(starts["law_effort"] + columns, every_lane=True), joints.rows.ravel()
        memory, tool = joints.memory, 5 * size
        with np.errstate(all="ignore"):
            for step in self.steps_within(steps):
                for call in pointers:
                    run(*call)
                seen = memory.take(read)
                effort = self.effort(
                    step,
                    *(seen[:, first : first + size] for first in range(0, tool, size)),
                    seen[:, tool : tool + 3],
                    seen[:, tool + 3 : tool + 12].reshape(count, 3, 3),
                    seen[:, tool + 12 : tool + 18],
                    seen[:, tool + 18 :].reshape(count, 6, size),
                )
                memory[written] = effort[source]
        for call in pointers:
            run(*call)

"""The actuator's steps in NumPy, one time step at a time, for a simulator in another process."""

from typing import Any

import numpy as np

from sysid_pipeline.actuator.effect import HOOKS
from sysid_pipeline.actuator.registry import run_hook
from sysid_pipeline.engines.actuators import acting, actuator_values
from sysid_pipeline.engines.commands import delayed
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.start_signals import start_signals
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats

_TABLES = {
    "target": "position",
    "velocity_target": "velocity",
    "effort_command": "effort",
    "feedforward": "feedforward",
}


class SteppedActuators:
    """For a batch of one, under a chunk's first settings. `signals` holds every signal, value and state, each (n,)."""

    def __init__(self, experiment: Experiment, candidate: Dynamics) -> None:
        self._experiment, commands = experiment, experiment.commands
        values = actuator_values(experiment, candidate)
        self._effects = list(acting(values))
        self.signals: dict[str, Any] = {name: each[0] for name, each in values.items()} | {
            "timestep": experiment.timestep
        }
        for name, logged in commands.settings.items():
            self.signals[name] = np.where(np.isnan(logged[0]), self.signals.get(name, 0.0), logged[0])
        lag, rows = (
            candidate.delay[:, experiment.joints.simulated] / experiment.timestep,
            slice(0, len(commands.position)),
        )
        self._commands = {
            signal: 0 * commands.position
            if (table := getattr(commands, name)) is None
            else delayed(table, rows, lag)[0]
            for signal, name in _TABLES.items()
        }
        self._take_commands(0, "first_command")
        for row in range(1, commands.history):
            self._take_commands(row, "command")

    def _take_commands(self, row: int, hook: str) -> None:
        self.signals |= {name: table[row] for name, table in self._commands.items()}
        run_hook(hook, self._effects, self.signals)

    def restart(self, step: int) -> tuple[Floats, Floats] | None:
        """The position and velocity to start from, if the replay restarts at this step."""
        restarts = self._experiment.restarts
        if step not in restarts.steps:
            return None
        window = int(np.searchsorted(restarts.steps, step))
        self.signals.update(zip(HOOKS["start"].given, start_signals(self._experiment, self._effects)[window].T))
        run_hook("start", self._effects, self.signals)
        return self.signals["position"], self.signals["velocity"]

    def drive(self, step: int, position: Floats, velocity: Floats, carried: Floats) -> None:
        """Find this step's `effort`. `carried` is the motors' gravity compensation."""
        self._take_commands(self._experiment.commands.history + step, "command")
        self.signals |= {
            "position": position,
            "velocity": velocity,
            "feedforward": self.signals["feedforward"] + carried,
        }
        run_hook("sense", self._effects, self.signals)
        run_hook("drive", self._effects, self.signals)

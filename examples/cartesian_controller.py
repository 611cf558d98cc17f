"""Cartesian impedance for a Panda, written as a user's controller. See docs/machines.md."""

from typing import Any

import numpy as np

REST = np.array([0, -0.4, 0, -2.1, 0, 1.8, 0.7])


class Controller:
    """Each array has a row for each robot of a batch."""

    joints = tuple(f"joint{number}" for number in range(1, 8))
    link = "link7"
    values = {"stiffness": [300, 300, 300, 20, 20, 20], "damping": [30, 30, 30, 3, 3, 3]}

    def __call__(self, state: Any, values: dict[str, np.ndarray]) -> np.ndarray:
        """The efforts (B, 7), in N m."""
        speed = np.einsum("bij,bj->bi", state.jacobian, state.velocity)
        wrench = values["stiffness"] * state.pose_error - values["damping"] * speed
        return np.einsum("bi,bij->bj", wrench, state.jacobian) + 5 * (REST - state.position) - state.velocity

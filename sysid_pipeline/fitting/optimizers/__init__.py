"""The optimizers, each in the module of its name.

A module has `ITERATIONS`, its default budget, and `run(search) -> str`, which says what it did.
"""

from typing import Literal, get_args

OptimizerName = Literal["auto", "levenberg_marquardt", "cma_es", "bayesian", "adam"]
OPTIMIZERS: tuple[str, ...] = get_args(OptimizerName)

"""The optimizers, each in the module of its name.

A module has `ITERATIONS`, its default budget, and `run(search) -> str`, which says what it did.
"""

from typing import get_args

from sysid_pipeline.estimation.settings import OptimizerName

OPTIMIZERS: tuple[str, ...] = get_args(OptimizerName)

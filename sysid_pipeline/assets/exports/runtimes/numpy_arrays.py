"""What the effects' steps may call, on NumPy's arrays."""

from numpy import absolute, clip, concatenate, exp, log, sqrt, stack, where  # noqa: F401

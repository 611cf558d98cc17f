"""What the effects' steps may call, on torch's tensors."""

from typing import Any

from torch import absolute, concatenate, exp, log, sqrt, stack, where  # noqa: F401


def clip(value: Any, least: Any, most: Any) -> Any:
    """Torch's own refuses one bound that is a number beside one that is a tensor."""
    return value.clamp(min=least).clamp(max=most)

"""Array type names."""

from typing import TYPE_CHECKING, Any

Json = dict[str, Any]

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]
    Ints = NDArray[np.int64]
    Mask = NDArray[np.bool_]
else:
    Floats = Ints = Mask = Any  # a run with nothing to do need not import NumPy

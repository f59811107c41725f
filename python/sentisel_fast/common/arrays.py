"""The kinds of array that the modules pass to each other."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Scores = NDArray[np.float64]
Floats = NDArray[np.float32]


def narrowed(counts: NDArray[Any]) -> NDArray[Any]:
    """Whole numbers from 0, in the smallest type that holds them."""
    return counts.astype(np.min_scalar_type(int(counts.max(initial=0))))

"""The kinds of array that the modules pass to each other."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Scores = NDArray[np.float64]
Floats = NDArray[np.float32]


_Array = TypeVar("_Array", bound=NDArray[Any])


def read_only(array: _Array) -> _Array:
    """The same array, locked, so that no user's edit can change the result that holds it."""
    array.flags.writeable = False
    return array


def narrowed(counts: NDArray[Any]) -> NDArray[Any]:
    """Whole numbers from 0, in the smallest type that holds them."""
    return counts.astype(np.min_scalar_type(int(counts.max(initial=0))))

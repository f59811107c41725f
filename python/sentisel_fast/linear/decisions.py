"""From a model's decision values to probabilities and answers. This needs only NumPy.

Decision values have a row for each document, and a column for each of the model's outputs. There
is an output for each class or tag, but two classes have only one: the log odds of the second.
"""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

# NumPy reduces a last axis of up to this length more slowly than it adds the columns.
_SHORT_AXIS = 12


def by_class(decisions: NDArray[Any]) -> NDArray[Any]:
    """A column for each class, also where there are two."""
    return decisions if decisions.shape[1] > 1 else decisions * (0, 1)


def softmax(decisions: NDArray[Any]) -> NDArray[np.float64]:
    """Each class's probability."""
    values = by_class(decisions)
    if values.shape[1] > _SHORT_AXIS:
        shares = np.exp(values - values.max(axis=1, keepdims=True))
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))
    shares = np.exp(values - reduce(np.maximum, values.T)[:, np.newaxis])
    return np.asarray(shares / sum(shares.T)[:, np.newaxis])  # type: ignore[index]


def logistic(decisions: NDArray[Any]) -> NDArray[np.float64]:
    """Each tag's probability."""
    return np.asarray(np.exp(-np.logaddexp(0, -decisions)))


def winners(decisions: NDArray[Any], offsets: NDArray[Any] | float = 0) -> NDArray[np.intp]:
    """The position of each row's likeliest class, once each class's offset is added."""
    return np.asarray((by_class(decisions) + offsets).argmax(axis=1))


def answers(
    decisions: NDArray[Any], offsets: NDArray[Any], has_tags: bool
) -> tuple[NDArray[Any], NDArray[np.float64], NDArray[np.float64]]:
    """Each row's answer, the probability that it is right, and that of each class or tag.

    An answer is a class's position, or a row of booleans with a column for each tag.
    """
    if has_tags:
        chosen, shares = decisions + offsets > 0, logistic(decisions)
        return chosen, np.where(chosen, shares, 1 - shares).prod(axis=1), shares
    positions, shares = winners(decisions, offsets), softmax(decisions)
    return positions, shares[np.arange(len(positions)), positions], shares

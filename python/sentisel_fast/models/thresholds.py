"""Moving the borders between classes, or of tags, to where the mean of their F1 is highest."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The offsets tried, in log odds. The smallest come first, and win ties.
_OFFSETS = np.array(sorted(np.linspace(-6, 6, 97), key=abs))
# An offset is judged with its neighbours, or two lucky rows of a rare class could decide it.
_BANDWIDTH = 0.4
_SWEEPS = 2


def best_offsets(
    probabilities: NDArray[np.float64], classes: NDArray[Any], weights: NDArray[Any]
) -> NDArray[np.float64]:
    """What to add to each class's log probability before the highest is picked.

    A row counts half by its true class and half by its ``probabilities``, which are rows × classes.
    With a few dozen rows of a class, the labels alone would put its border almost anywhere.
    """
    n_rows, n_classes = probabilities.shape
    truth = probabilities * weights[:, np.newaxis] / 2
    truth[np.arange(n_rows), classes] += weights / 2
    scores, sizes = np.log(np.maximum(probabilities, 1e-300)), truth.sum(axis=0)
    offsets = np.zeros(n_classes)

    def total_f1(predicted: NDArray[np.intp]) -> float:
        hits = np.bincount(predicted, truth[np.arange(n_rows), predicted], n_classes)
        return float((hits / (sizes + np.bincount(predicted, weights, n_classes) + 1e-9)).sum())

    # With two classes, one offset does the work of both.
    for at in [1] if n_classes == 2 else [*range(n_classes)] * _SWEEPS:
        offsets[at] = -np.inf
        rivals = (scores + offsets).argmax(axis=1)
        gaps = scores[np.arange(n_rows), rivals] + offsets[rivals] - scores[:, at]
        offsets[at] = _best([total_f1(np.where(x > gaps, at, rivals)) for x in _OFFSETS])
    return offsets


def best_tag_offset(
    probabilities: NDArray[Any], has_tag: NDArray[Any], weights: NDArray[Any]
) -> float:
    """What to add to one tag's log odds, so that giving it above 0 has the highest F1."""
    truth = weights * (probabilities + has_tag) / 2
    order = np.argsort(-probabilities, kind="stable")
    n_given = np.searchsorted(-probabilities[order], -1 / (1 + np.exp(_OFFSETS)))
    hits, given = (np.append(0, x[order].cumsum(dtype=float))[n_given] for x in (truth, weights))
    return _best(hits / (truth.sum() + given + 1e-9))


def _best(f1: ArrayLike) -> float:
    """The offset with the highest smoothed ``f1``."""
    nearness = np.exp(-((np.subtract.outer(_OFFSETS, _OFFSETS) / _BANDWIDTH) ** 2) / 2)
    smoothed = (nearness * np.asarray(f1)).sum(axis=1) / nearness.sum(axis=1)
    return float(_OFFSETS[smoothed.round(6).argmax()])

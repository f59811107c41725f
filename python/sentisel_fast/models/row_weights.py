"""``sample_weight`` and ``class_weight``, as scikit-learn defines them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def of_rows(sample_weight: Any, n_rows: int) -> NDArray[np.float64]:
    """The checked weight of each row."""
    try:
        weights = np.asarray(sample_weight, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise TypeError(f"sample_weight must be a number for each row: {error}.") from error
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(
            f"sample_weight has shape {weights.shape}, but there are {n_rows:,} labelled "
            "documents. Pass one weight for each."
        )
    return _checked("sample_weight", weights)


def of_classes(class_weight: Any, classes: list[Any], totals: NDArray[Any]) -> NDArray[np.float64]:
    """The weight of each of ``classes``, whose rows' own weights add up to ``totals``."""
    if class_weight is None:
        return np.ones(len(classes))
    if isinstance(class_weight, str) and class_weight == "balanced":
        return balanced(totals)
    if not isinstance(class_weight, Mapping):
        error = ValueError if isinstance(class_weight, str) else TypeError
        raise error(
            f'class_weight must be "balanced" or a dict from class to weight, not {class_weight!r}.'
        )
    # A fold of a grid search may lack a class, so a spare label is fine if no class is left out.
    unknown = class_weight.keys() - set(classes)
    if unknown and not class_weight.keys() >= set(classes):
        raise ValueError(
            f"class_weight has {min(unknown, key=str)!r}, which is not one of the classes, "
            f"{classes!r:.200}. Write the labels as in y."
        )
    weights = np.array([class_weight.get(label, 1) for label in classes], dtype=np.float64)
    _checked("class_weight", weights * (totals > 0))
    return weights


def balanced(totals: NDArray[Any]) -> NDArray[np.float64]:
    """The class weights that make the ``totals`` equal."""
    return np.asarray(totals.mean() / np.where(totals > 0, totals, np.inf))


def _checked(name: str, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise ValueError(f"{name} must hold finite numbers from 0, and at least one above 0.")
    return weights

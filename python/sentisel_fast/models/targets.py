"""What a model is to learn: classes or tags, and the weights of the classes and the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Mask
from ..scoring.patterns import Addend, total
from ..scoring.table import CountTable
from .tags import TagForm, indicator


@dataclass(frozen=True)
class Targets:
    """With tags, a row's class is its set of tags, so that counting need not know of them."""

    # The classes, or the tags.
    names: NDArray[Any]
    # Classes × tags.
    tags: Mask | None = None

    @classmethod
    def of(cls, classes: NDArray[Any], form: TagForm | None) -> Self:
        if form is None:
            return cls(classes)
        names = form.names(classes.tolist())
        return cls(names, indicator(classes.tolist(), names.tolist()))

    @property
    def width(self) -> int:
        """The number of the model's outputs."""
        return 1 if self.tags is None and len(self.names) == 2 else len(self.names)

    def truth(self, classes: NDArray[Any]) -> NDArray[Any]:
        """The right answers for rows of these ``classes``."""
        return classes if self.tags is None else self.tags[classes]

    def strata(self, classes: NDArray[np.uint32]) -> NDArray[np.uint32]:
        """What each fold should have its share of: a row's class, or the rarest of its tags."""
        if self.tags is None:
            return classes
        sizes = np.bincount(classes, minlength=len(self.tags)) @ self.tags
        rarest = np.where(self.tags, sizes, np.inf).argmin(axis=1)
        return np.where(self.tags.any(axis=1), rarest + 1, 0).astype(np.uint32)[classes]

    def balancing_weights(self, totals: NDArray[Any]) -> NDArray[np.float64]:
        """What makes equal the ``totals`` of the classes, or those without and with each tag."""
        if self.tags is not None:
            totals = np.column_stack([totals @ ~self.tags, totals @ self.tags])
        mean = totals.mean(axis=-1, keepdims=True)
        return np.asarray(mean / np.where(totals > 0, totals, np.inf))

    def counts(self, table: CountTable) -> CountTable:
        """With tags, the counts of the rows that have each, and last of the rows that have none."""
        if self.tags is None:
            return table
        is_untagged = ~self.tags.any(axis=1, keepdims=True)
        members = np.hstack([self.tags, is_untagged]) if is_untagged.any() else self.tags
        # One addend for each set's first tag, one for its second, and so on.
        ranks = members.cumsum(axis=1) * members
        nth = (ranks == n for n in range(1, ranks.max() + 1))
        places = (np.where(x.any(axis=1), x.argmax(axis=1), -1) for x in nth)
        n_classes = members.shape[1]
        patterns = total(
            [Addend(table.patterns, None, x) for x in places], n_classes, table.n_terms
        )
        names = np.append(self.names.astype(object), np.array([None]))[:n_classes]
        return replace(table, classes=names, n_docs=table.n_docs @ members, patterns=patterns)


def row_weights(sample_weight: Any, n_rows: int) -> NDArray[np.float64]:
    """``sample_weight`` as scikit-learn defines it, checked."""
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


def class_weights(class_weight: Any, targets: Targets, totals: NDArray[Any]) -> NDArray[np.float64]:
    """``class_weight`` for each class, or for the rows that have each tag against the rest.

    ``totals`` are the sums of the rows' own weights in each class.
    """
    names: Sequence[Any] = targets.names.tolist()
    own = totals if targets.tags is None else totals @ targets.tags
    if class_weight is None:
        return np.ones(len(names))
    if isinstance(class_weight, str) and class_weight == "balanced":
        balanced = targets.balancing_weights(totals)
        return (
            balanced if targets.tags is None else balanced[:, 1] / np.maximum(balanced[:, 0], 0.5)
        )
    if not isinstance(class_weight, Mapping):
        error = ValueError if isinstance(class_weight, str) else TypeError
        raise error(
            f'class_weight must be "balanced" or a dict from class to weight, not {class_weight!r}.'
        )
    # A fold of a grid search may lack a class, so a spare label is fine if no class is left out.
    unknown = class_weight.keys() - set(names)
    if unknown and not class_weight.keys() >= set(names):
        raise ValueError(
            f"class_weight has {min(unknown, key=str)!r}, which is not one of the classes, "
            f"{names!r:.200}. Write the labels as in y."
        )
    weights = np.array([class_weight.get(label, 1) for label in names], dtype=np.float64)
    _checked("class_weight", weights * (own > 0))
    return weights


def _checked(name: str, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise ValueError(f"{name} must hold finite numbers from 0, and at least one above 0.")
    return weights

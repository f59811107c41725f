"""From predictions to tallies, and from tallies to scores."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Scores

# Its last axis is the class. The one before has three counts: the rows rightly predicted as the
# class, all rows predicted as it, and the rows that truly have it.
Tallies = NDArray[np.int64]

METRICS = ("accuracy", "precision", "recall", "f1", "f1_micro")


class TrueClasses(NamedTuple):
    """The class and the fold of each test row."""

    classes: NDArray[np.integer[Any]]
    folds: NDArray[np.integer[Any]]
    n_classes: int
    n_folds: int

    def take(self, rows: slice) -> "TrueClasses":
        return self._replace(classes=self.classes[rows], folds=self.folds[rows])

    def tally(self, predicted: NDArray[np.integer[Any]]) -> Tallies:
        """Tallies of models × folds × 3 × classes, from predictions of models × rows."""
        starts, size = self.folds.astype(np.intp) * self.n_classes, self.n_folds * self.n_classes
        tallies = np.empty((len(predicted), 3, size), dtype=np.int64)
        tallies[:, 2] = np.bincount(starts + self.classes, minlength=size)
        for own, answers in zip(tallies, predicted, strict=True):
            # Each fold and predicted class has two bins: wrong, then right.
            bins = np.bincount(2 * (starts + answers) + (answers == self.classes), None, 2 * size)
            own[0], own[1] = bins[1::2], bins[::2] + bins[1::2]
        return tallies.reshape(-1, 3, self.n_folds, self.n_classes).swapaxes(1, 2)


def check_metric(metric: str) -> str:
    if metric not in METRICS:
        raise ValueError(f"No metric is named {metric!r}. Choose from {', '.join(METRICS)}.")
    return metric


def score(tallies: Tallies, metric: str) -> Scores:
    """Precision, recall and F1 are means over the classes that occur, as in scikit-learn."""
    right, predicted, actual = np.moveaxis(tallies, -2, 0)
    match check_metric(metric):
        # With one label a document, every error is one false positive and one false negative.
        case "accuracy" | "f1_micro":
            return np.asarray(right.sum(axis=-1) / actual.sum(axis=-1))
        case "precision":
            shares = right / np.maximum(predicted, 1)
        case "recall":
            shares = right / np.maximum(actual, 1)
        case _:
            shares = 2 * right / np.maximum(predicted + actual, 1)
    return np.asarray(shares.sum(axis=-1) / np.count_nonzero(predicted + actual, axis=-1))

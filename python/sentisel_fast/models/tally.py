"""A model's answers beside the right ones, summed into the few arrays that its measures need."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Mask
from .tags import distinct_rows

_MIN_PROBABILITIES = np.append(np.arange(20) / 20, [0.98, 0.99, 0.999])


class Answers(NamedTuple):
    """Each array has an item for each row that was tested."""

    # Its position in the input.
    rows: NDArray[Any]
    # Positions among the labels. With tags, booleans with a column for each.
    truth: NDArray[Any]
    predicted: NDArray[Any]
    # The probability that the model gave to its answer.
    probabilities: NDArray[Any]
    weights: NDArray[Any] | None = None
    # Equal for rows that are not independent, such as the copies of a text.
    clusters: NDArray[Any] | None = None

    def are_right(self) -> Mask:
        agree = self.truth == self.predicted
        return np.asarray(agree if agree.ndim == 1 else agree.all(axis=1))


class Tally(NamedTuple):
    # Three rows: each true and predicted answer that occur together, and in how many rows.
    pairs: NDArray[Any]
    # The total weight of each pair, if the rows have weights.
    weights: NDArray[Any] | None = None
    # With tags, an answer is a row of this matrix, which has a column for each tag.
    tag_sets: Mask | None = None
    # How many independent rows would tell the accuracy as precisely.
    effective_rows: NDArray[np.float64] | None = None
    # Three rows: thresholds, the share of rows that reach each, and the accuracy of those.
    coverage: NDArray[np.float64] | None = None
    # For each wrong answer, surest first: its row, its place in ``pairs`` and its probability.
    mistake_rows: NDArray[Any] | None = None
    mistake_pairs: NDArray[Any] | None = None
    mistake_probabilities: NDArray[Any] | None = None

    @classmethod
    def of(cls, answers: Answers) -> Self:
        rows, truth, predicted, probabilities, weights, clusters = answers
        is_right, tag_sets = answers.are_right(), None
        if truth.ndim == 2:
            tag_sets, numbers = distinct_rows(np.vstack([truth, predicted]))
            truth, predicted = np.split(numbers, 2)
        keys = truth.astype(np.int64) << 32 | predicted
        keys, pair_ids, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        wrong = np.flatnonzero(~is_right)
        wrong = wrong[np.lexsort((rows[wrong], -probabilities[wrong]))]
        by_row = np.ones(len(rows)) if weights is None else weights.astype(np.float64)
        return cls(
            pairs=np.array([keys >> 32, keys & 0xFFFFFFFF, sizes]),
            weights=None if weights is None else np.bincount(pair_ids, weights),
            tag_sets=tag_sets,
            effective_rows=np.array(_effective_rows(is_right, by_row, clusters)),
            coverage=_coverage(probabilities, is_right, by_row),
            mistake_rows=rows[wrong],
            mistake_pairs=pair_ids[wrong],
            mistake_probabilities=probabilities[wrong],
        )

    def fits(self, n_labels: int) -> bool:
        """Whether arrays that came from a file agree with each other."""
        truth, predicted, sizes = self.pairs
        n_answers = n_labels if self.tag_sets is None else len(self.tag_sets)
        mistakes = self.mistake_rows, self.mistake_pairs, self.mistake_probabilities
        return bool(
            self.pairs.min() >= 0
            and max(truth.max(), predicted.max()) < n_answers
            and sizes.all()
            and (self.tag_sets is None or self.tag_sets.shape[1] == n_labels)
            and (self.weights is None or self.weights.shape == sizes.shape)
            and len({np.shape(x) for x in mistakes}) == 1  # type: ignore[arg-type]
            and (self.mistake_pairs is None or self.mistake_pairs.max(initial=0) < len(sizes))
        )


def _coverage(
    probabilities: NDArray[Any], is_right: Mask, weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    counted = weights > 0
    probabilities, is_right, weights = probabilities[counted], is_right[counted], weights[counted]
    bins = np.searchsorted(_MIN_PROBABILITIES, probabilities, side="right") - 1
    answered, right = (
        np.bincount(bins, x)[::-1].cumsum()[::-1] for x in (weights, weights * is_right)
    )
    return np.array([_MIN_PROBABILITIES[: len(answered)], answered / answered[0], right / answered])


def _effective_rows(
    is_right: Mask, weights: NDArray[np.float64], clusters: NDArray[Any] | None
) -> float:
    """By the cluster-robust variance of the accuracy. With no error to go by, by Kish's formula."""
    ids = (
        np.arange(len(weights)) if clusters is None else np.unique(clusters, return_inverse=True)[1]
    )
    shares = weights / weights.sum()
    accuracy = float(np.average(is_right, weights=weights))
    if accuracy * (1 - accuracy) < 1e-12:
        return float(1 / (np.bincount(ids, shares) ** 2).sum())
    variance = (np.bincount(ids, shares * (is_right - accuracy)) ** 2).sum()
    # Clusters can agree by chance, but that makes them no better than independent rows.
    return float(1 / max(variance / (accuracy * (1 - accuracy)), (shares**2).sum()))

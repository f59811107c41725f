"""How a model did on labelled rows. Only the frames need pandas."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..common import archive, escaping
from ..output import frame
from ..output.tables import Table, four_decimals
from .tags import LISTS, in_form
from .tally import Tally

if TYPE_CHECKING:
    import pandas as pd

_NAMED_CLASSES = 5
_COVERAGE = ["min_probability", "answered", "accuracy"]
# The normal quantile of a 95% interval.
_Z = 1.959964


class Performance:
    """What ``Classifier.held_out_`` and ``Classifier.test`` give. Printed, it is a short report.

    With tags, a row is right only if all its tags are. With ``sample_weight``, every share counts
    held-out rows by their weight.

    Attributes
    ----------
    accuracy : float
    accuracy_low, accuracy_high : float
        Wilson's 95% interval. It is wider where held-out rows are copies or share a group.
    baseline : float
        The accuracy of always giving the commonest answer.
    micro_f1, macro_f1 : float
        The F1 of all classes or tags together, and the mean of each one's.
    rows : int
    by_class : DataFrame
        Each class's or tag's ``precision``, ``recall``, ``f1`` and ``rows``. A share of none is 0.
    confusion : DataFrame
        A row for each true class and a column for each predicted one. With tags, each tag's
        ``true_positives``, ``false_positives``, ``false_negatives`` and ``true_negatives``.
    coverage : DataFrame or None
        For each ``min_probability``, the share of rows that are ``answered`` with at least that
        probability, and their ``accuracy``. None for a model that 0.2.0 trained.
    mistakes : DataFrame or None
        Each wrong answer's ``row`` in the input, ``label``, ``predicted`` label and its
        ``probability``, surest first. None for a model that 0.2.0 trained.
    """

    def __init__(self, labels: list[Any], tally: Tally, n_unknown: int = 0) -> None:
        # The last `n_unknown` labels are not the model's.
        self._labels, self._tally, self._n_unknown = labels, tally, n_unknown

    @property
    def rows(self) -> int:
        return int(self._tally.pairs[2].sum())

    @property
    def accuracy(self) -> float:
        truth, predicted, _ = self._tally.pairs
        return float(np.average(truth == predicted, weights=self._weights()))

    @property
    def accuracy_low(self) -> float:
        return max(self._wilson(-_Z), 0.0)

    @property
    def accuracy_high(self) -> float:
        return min(self._wilson(_Z), 1.0)

    @property
    def baseline(self) -> float:
        totals = np.bincount(self._tally.pairs[0], self._weights())
        return float(totals.max() / totals.sum())

    @property
    def micro_f1(self) -> float:
        hits, sizes, given = self._sums(self._weights())
        return float(_share(2 * hits.sum(), sizes.sum() + given.sum()))

    @property
    def macro_f1(self) -> float:
        hits, sizes, given = self._sums(self._weights())
        # As in scikit-learn, a class that is neither true nor predicted is left out, but no tag is.
        counted = (sizes + given > 0) | (self._tally.tag_sets is not None)
        return float(_share(2 * hits, sizes + given)[counted].mean())

    @property
    def by_class(self) -> "pd.DataFrame":
        return frame(self._columns(), index=self._index("class"))

    @property
    def confusion(self) -> "pd.DataFrame":
        weights = self._weights()
        if self._tally.tag_sets is not None:
            hits, sizes, given = self._sums(weights)
            cells = {
                "true_positives": hits,
                "false_positives": given - hits,
                "false_negatives": sizes - hits,
                "true_negatives": weights.sum() - sizes - given + hits,
            }
            return frame(cells, index=self._index("class"))
        matrix = np.zeros((len(self._labels),) * 2, dtype=weights.dtype)
        matrix[tuple(self._tally.pairs[:2])] = weights
        return frame(matrix, index=self._index("true"), columns=self._index("predicted"))

    @property
    def coverage(self) -> "pd.DataFrame | None":
        if (coverage := self._tally.coverage) is None:
            return None
        return frame(coverage.T.copy(), columns=_COVERAGE)

    @property
    def mistakes(self) -> "pd.DataFrame | None":
        tally = self._tally
        if tally.mistake_rows is None:
            return None
        truth, predicted = (self._spelt(x) for x in tally.pairs[:2, tally.mistake_pairs])
        rows, probabilities = tally.mistake_rows.astype(np.int64), tally.mistake_probabilities
        columns = {"row": rows, "label": truth, "predicted": predicted}
        return frame(columns | {"probability": np.array(probabilities, np.float64)})

    def summary(self) -> str:
        """The accuracy beside the baseline, and with tags the F1.

        Returns
        -------
        str
        """
        has_tags = self._tally.tag_sets is not None
        summary = (
            f"accuracy {self.accuracy:.4f} ({self.accuracy_low:.4f} to {self.accuracy_high:.4f}) "
            f"on {self.rows:,} texts, against {self.baseline:.4f} for always answering the "
            f"commonest {'set of tags' if has_tags else 'class'}"
        )
        if has_tags:
            summary = f"macro F1 {self.macro_f1:.4f}, micro F1 {self.micro_f1:.4f}\n{summary}"
        if self._n_unknown:
            rows = self._sums(self._tally.pairs[2])[1][-self._n_unknown :].sum()
            names = _listed(self._labels[-self._n_unknown :])
            summary += f"\nThe model has no {names}. Rows that count as misses for that: {rows:,}."
        return summary

    def table(self) -> Table:
        """``by_class``, for a terminal or a file.

        Returns
        -------
        Table
        """
        columns = {"class": list(map(str, self._labels))} | self._columns()
        return Table(columns, format_number=four_decimals)

    def coverage_table(self) -> Table:
        """Three rows of ``coverage``, for a terminal.

        Returns
        -------
        Table
            The highest thresholds that answer nine rows in ten, three in four, and half.
        """
        coverage = np.empty((3, 0)) if self._tally.coverage is None else self._tally.coverage
        last = np.searchsorted(-coverage[1], [-0.9, -0.75, -0.5], side="right") - 1
        # Where they would coincide, they are the neighbours below.
        last = np.minimum.accumulate((last - np.arange(3))[::-1])[::-1].clip(0) + np.arange(3)
        shown = coverage[:, last[last < coverage.shape[1]]].tolist()
        return Table(dict(zip(_COVERAGE, shown, strict=True)), format_number=four_decimals)

    def never_found(self) -> str:
        """Names the classes of which no row was recognized.

        Returns
        -------
        str
            A sentence, or nothing if every class was found.
        """
        hits, sizes, _ = self._sums(self._tally.pairs[2])
        is_missed = ((hits == 0) & (sizes > 0))[: len(self._labels) - self._n_unknown]
        missed = [self._labels[at] for at in np.flatnonzero(is_missed)]
        return f"The model never found {_listed(missed)}." if missed else ""

    def __repr__(self) -> str:
        return f"{self.summary()}\n{self.table().to_text()}\n{self.never_found()}".rstrip()

    def __getstate__(self) -> dict[str, Any]:
        state = {"labels": self._labels, "tally": self._tally._asdict()}
        return archive.versioned(state | {"n_unknown": self._n_unknown})

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = archive.current("Performance", state)
        self._labels, self._n_unknown = state["labels"], state["n_unknown"]
        self._tally = Tally(**state["tally"])

    def _weights(self) -> NDArray[Any]:
        weights = self._tally.weights
        return self._tally.pairs[2].astype(np.int64) if weights is None else weights

    def _wilson(self, z: float) -> float:
        effective = self._tally.effective_rows
        p, n = self.accuracy, self.rows if effective is None else float(effective)
        margin = z * math.sqrt(p * (1 - p) / n + z**2 / (4 * n**2))
        return (p + z**2 / (2 * n) + margin) / (1 + z**2 / n)

    def _sums(self, weights: NDArray[Any]) -> list[NDArray[Any]]:
        """For each label, the weight of the rows rightly given it, its own, and all given it."""
        (truth, predicted, _), tag_sets = self._tally.pairs, self._tally.tag_sets
        weights = weights.astype(np.promote_types(weights.dtype, np.uint32))
        if tag_sets is not None:
            truth, predicted = tag_sets[truth], tag_sets[predicted]
            return [weights @ x for x in (truth & predicted, truth, predicted)]
        parts = (truth, weights * (truth == predicted)), (truth, weights), (predicted, weights)
        return [np.bincount(x, w, len(self._labels)).astype(weights.dtype) for x, w in parts]

    def _columns(self) -> dict[str, list[Any]]:
        hits, sizes, given = self._sums(self._weights())
        return {
            "precision": _share(hits, given).tolist(),
            "recall": _share(hits, sizes).tolist(),
            "f1": _share(2 * hits, sizes + given).tolist(),
            "rows": self._sums(self._tally.pairs[2])[1].tolist(),
        }

    def _spelt(self, answers: NDArray[Any]) -> Any:
        if (tag_sets := self._tally.tag_sets) is None:
            return list(map(self._labels.__getitem__, answers.tolist()))
        return in_form(tag_sets[answers], self._labels, LISTS)

    def _index(self, name: str) -> Any:
        import pandas as pd

        return pd.Index(self._labels, name=name, tupleize_cols=False)


def _share(part: Any, whole: Any) -> NDArray[np.float64]:
    return np.asarray(part / np.where(whole > 0, whole, 1))


def _listed(classes: list[Any]) -> str:
    more = len(classes) - _NAMED_CLASSES
    names = ", ".join(map(repr, classes[:_NAMED_CLASSES])) + f" and {more:,} more" * (more > 0)
    return escaping.visible(f"class{'es' * (len(classes) > 1)} {names}")

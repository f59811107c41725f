"""How a model did on labelled rows. Only the frames need pandas."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..common import escaping
from ..output.tables import Table, four_decimals

if TYPE_CHECKING:
    import pandas as pd

_NAMED_CLASSES = 5


def tally(truth: NDArray[Any], predicted: NDArray[Any]) -> NDArray[np.int64]:
    """Three rows: each true class and predicted class that occur together, and how often."""
    pairs, counts = np.unique(truth.astype(np.int64) << 32 | predicted, return_counts=True)
    return np.array([pairs >> 32, pairs & 0xFFFFFFFF, counts])


@dataclass(frozen=True, eq=False, repr=False)
class Performance:
    """What ``Classifier.held_out_`` and ``Classifier.test`` give. Printed, it is a short report.

    Attributes
    ----------
    accuracy : float
    baseline : float
        The commonest class's share, which is the accuracy of always answering that class.
    rows : int
    by_class : DataFrame
        Each class's ``precision``, ``recall``, ``f1`` and ``rows``. A share of no rows is 0.
    confusion : DataFrame
        The number of rows, with a row for each true class and a column for each predicted one.
    """

    # The model's classes, then any other labels that the rows had.
    _labels: list[Any]
    # As ``tally`` gives it.
    _tally: NDArray[np.int64]
    # How many of the labels, at the end, are not the model's classes.
    _n_unknown: int = 0

    @property
    def rows(self) -> int:
        return int(self._tally[2].sum())

    @property
    def accuracy(self) -> float:
        return int(self._sums()[0].sum()) / self.rows

    @property
    def baseline(self) -> float:
        return int(self._sums()[1].max()) / self.rows

    @property
    def by_class(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self._columns(), index=pd.Index(self._labels, name="class"))

    @property
    def confusion(self) -> "pd.DataFrame":
        import pandas as pd

        truth, predicted, counts = self._tally
        matrix = np.zeros((len(self._labels),) * 2, dtype=np.int64)
        matrix[truth, predicted] = counts
        index, columns = (pd.Index(self._labels, name=name) for name in ("true", "predicted"))
        return pd.DataFrame(matrix, index=index, columns=columns)

    def summary(self) -> str:
        summary = (
            f"accuracy {self.accuracy:.4f} on {self.rows:,} reviews, "
            f"against {self.baseline:.4f} for always answering the commonest class"
        )
        if self._n_unknown:
            rows = self._sums()[1][-self._n_unknown :].sum()
            names = _listed(self._labels[-self._n_unknown :])
            summary += f"\nThe model has no {names}. Rows that count as misses for that: {rows:,}."
        return summary

    def table(self) -> Table:
        """``by_class``, for a terminal or a file."""
        columns = {"class": list(map(str, self._labels))} | self._columns()
        return Table(columns, format_number=four_decimals)

    def never_found(self) -> str:
        """A sentence that names the classes of which no row was recognized, if there are any."""
        hits, sizes, _ = self._sums()
        is_missed = ((hits == 0) & (sizes > 0))[: len(self._labels) - self._n_unknown]
        missed = [self._labels[at] for at in np.flatnonzero(is_missed)]
        return f"The model never found {_listed(missed)}." if missed else ""

    def __repr__(self) -> str:
        return f"{self.summary()}\n{self.table().to_text()}\n{self.never_found()}".rstrip()

    def _sums(self) -> list[NDArray[np.int64]]:
        """For each class: the rows rightly given to it, its own rows, and all those given to it."""
        truth, predicted, counts = self._tally
        parts = (truth, counts * (truth == predicted)), (truth, counts), (predicted, counts)
        return [np.bincount(*part, len(self._labels)).astype(np.int64) for part in parts]

    def _columns(self) -> dict[str, list[Any]]:
        hits, sizes, given = self._sums()
        return {
            "precision": (hits / np.maximum(given, 1)).tolist(),
            "recall": (hits / np.maximum(sizes, 1)).tolist(),
            "f1": (2 * hits / np.maximum(sizes + given, 1)).tolist(),
            "rows": sizes.tolist(),
        }


def _listed(classes: list[Any]) -> str:
    more = len(classes) - _NAMED_CLASSES
    names = ", ".join(map(repr, classes[:_NAMED_CLASSES])) + f" and {more:,} more" * (more > 0)
    return escaping.visible(f"class{'es' * (len(classes) > 1)} {names}")

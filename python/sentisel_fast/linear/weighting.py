"""What the class counts alone say about each term's weights."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Floats, Indices
from ..scoring.table import CountTable

# Added to each DF before its log is taken. Naive Bayes shares it among the classes.
_SMOOTHING, _LEAST_SMOOTHING = 2.0, 0.3
# A variance by contrast is the spread of a term's log ratios to this power, plus the floor.
_POWER, _FLOOR = 1.75, 0.15
# The same for a variance by purity.
_PURITY_POWER, _PURITY_FLOOR = 1.5, 0.25
# A term's purity is pulled towards that of the rare terms of its kind, as if by this many rows.
_PURITY_ROWS = 6
_LEAST_USUAL_PURITY = 0.02
# The share of the classes' covariance that treats them as independent.
_UNCOUPLED = 0.05
# Coupling takes time in the square of the number of classes.
_MOST_COUPLED = 256
_CELLS_FOR_COUPLING = 1 << 19
# More classes than this are topics, not ratings, and rare words tell topics apart.
_MOST_RATINGS = 10
# The mean variance by purity that guides greedy selection best.
_MEAN_VARIANCE_OF_TOPICS = 20.0


class TermStatistics(NamedTuple):
    """Three numbers for each term. All treat the classes as if they were of one size."""

    df: Floats
    # Twice the standard deviation, over the classes, of the log of its DF.
    spread: Floats
    # How much more often than by chance two of its rows share a class: 0 for no more often, up to
    # the number of other classes. No row is paired with itself, so rare terms are not flattered.
    agreement: Floats

    @classmethod
    def of(cls, table: CountTable, terms: Indices | None = None) -> Self:
        scales, n_classes = _class_scales(table), len(table.classes)
        patterns, parts = (table if terms is None else table.take(terms)).patterns, []
        for block in patterns.blocks():
            df, scale = block.df.astype(np.float64), scales[block.classes]
            logs, total = np.log1p(df * scale / _SMOOTHING), block.sum(df)
            variance = block.sum(logs**2) / n_classes - (block.sum(logs) / n_classes) ** 2
            shared = n_classes * block.sum(df * (df - 1) * scale)
            agreement = shared / np.maximum(total * (total - 1), 1) - 1
            parts.append(np.array([total, 2 * np.sqrt(np.maximum(variance, 0)), agreement], "f"))
        return cls(*np.hstack(parts).take(patterns.of_terms, axis=1))

    def by_contrast(self) -> Floats:
        """Variances that grow with the naive Bayes log-count ratio (Wang and Manning, 2012)."""
        return np.asarray(self.spread**_POWER + _FLOOR)

    def by_purity(self, kinds: NDArray[np.uint8], table: CountTable) -> Floats:
        """Variances that grow as a term keeps to one class. Few rows suffice to estimate them."""
        n_classes, scales = len(table.classes), _class_scales(table)
        others = np.maximum(self.df - 1, 0)
        rarity = (others > 0) / (others + 1) ** 2
        usual = np.bincount(kinds, rarity * self.agreement) / (np.bincount(kinds, rarity) + 1e-9)
        usual = np.maximum(usual, _LEAST_USUAL_PURITY * (n_classes - 1)).astype(np.float32)
        agreement = (others * self.agreement + _PURITY_ROWS * usual[kinds]) / (
            others + _PURITY_ROWS
        )
        # 1 is for a term that keeps to the smallest class.
        purity = np.log1p(np.maximum(agreement, 0)) / np.float32(np.log(n_classes * scales.max()))
        return np.asarray((purity + _PURITY_FLOOR) ** _PURITY_POWER)

    def idf(self, n_rows: int) -> Floats:
        return np.asarray(np.log((1 + n_rows) / (1 + self.df)) + 1)


class Prior(NamedTuple):
    """A normal prior on a model's weights, which is the same as scaling each term's values.

    ``coupling`` is the covariance among the classes of one term's weights. It lets what is learnt
    about 5 stars inform 4, and is 1 × 1 for two classes.
    """

    variances: Floats
    coupling: Floats

    @classmethod
    def of(cls, table: CountTable, terms: Indices) -> Self:
        """For greedy selection: by contrast, or for topics by purity. The classes are coupled."""
        statistics = TermStatistics.of(table, terms)
        variances = statistics.by_contrast()
        if len(table.classes) > _MOST_RATINGS:
            variances = statistics.by_purity(np.zeros(len(terms), np.uint8), table)
            variances *= statistics.idf(table.total_docs) ** 2
            variances *= _MEAN_VARIANCE_OF_TOPICS / np.average(variances, weights=statistics.df + 1)
        commonest = terms[np.argsort(-statistics.df, kind="stable")]
        return cls(variances, loosened(class_covariance(table, commonest)))

    def take(self, terms: Indices) -> "Prior":
        return Prior(self.variances[terms], self.coupling)


def class_covariance(table: CountTable, terms: Indices) -> NDArray[np.float64]:
    """Which classes use the same ``terms``. Those come commonest first, and the first few suffice.

    The diagonal averages a half, so that the log odds between two classes have variance 1.
    """
    n_classes = len(table.classes)
    if n_classes == 2:
        return np.ones((1, 1))
    if n_classes > _MOST_COUPLED:
        return np.eye(n_classes) / 2
    terms = terms[: _CELLS_FOR_COUPLING // n_classes]
    ratios = _log_ratios(table, terms, _SMOOTHING).astype(np.float64)
    # The ratios of common terms have the least noise.
    covariance = (ratios.T * table.take(terms).total_df()) @ ratios
    return np.asarray(covariance * n_classes / 2 / max(np.trace(covariance), 1e-9))


def loosened(covariance: NDArray[np.float64], independence: float = _UNCOUPLED) -> Floats:
    """A coupling, of which the share ``independence`` treats the classes as unrelated."""
    unrelated = np.eye(len(covariance)) / min(len(covariance), 2)
    return ((1 - independence) * covariance + independence * unrelated).astype(np.float32)


def naive_bayes(table: CountTable, terms: Indices) -> Floats:
    """Naive Bayes' weights: a row for each term, and a column for each of a model's outputs."""
    ratios = _log_ratios(table, terms, max(_SMOOTHING / len(table.classes), _LEAST_SMOOTHING))
    return np.diff(ratios, axis=1) if len(table.classes) == 2 else ratios


def _log_ratios(table: CountTable, terms: Indices, smoothing: float) -> Floats:
    """Terms × classes: log DF, scaled to classes of equal size, minus the term's mean."""
    patterns, scales = table.take(terms).patterns, _class_scales(table) / smoothing
    logs = np.zeros((patterns.n_patterns, len(scales)), np.float32)
    for block in patterns.blocks():
        rows = block.each(np.arange(len(block.lengths)))
        logs[block.patterns][rows, block.classes] = np.log1p(block.df * scales[block.classes])
    logs -= logs.mean(axis=1, keepdims=True)
    return logs.take(patterns.of_terms, axis=0)


def _class_scales(table: CountTable) -> NDArray[Any]:
    """What makes each class's counts those of a class of the mean size."""
    # The 1 avoids dividing by zero for a class whose documents hold no term.
    sizes = table.class_df + 1
    return np.asarray(sizes.mean() / sizes)

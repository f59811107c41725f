"""What the class counts alone say about each term's weights.

A normal prior on the weights is the same as scaling each term's values. There are two:

- The *log-ratio prior* expects large weights where a term's rates differ much between the classes
  (Wang and Manning, 2012). It suits sentiment: few classes, many rows, and telling phrases.
- The *IDF prior* expects them of rare terms that keep to one class. It suits topics and intents,
  many classes, and few rows.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Floats, Indices
from ..scoring.table import CountTable

# Added to each DF before its log is taken. Naive Bayes shares it among the classes.
_SMOOTHING = 2.0
# The log-ratio prior's variance is the spread of a term's log ratios to this power, plus the floor.
_SPREAD_POWER, _SPREAD_FLOOR = 1.75, 0.15
# The IDF prior's variance is IDF², times a term's purity plus the floor to this power.
_PURITY_POWER, _PURITY_FLOOR = 1.5, 0.25
# The share of the coupling that treats the classes as unrelated.
_UNCOUPLED = 0.05
# Coupling takes time in the square of the number of classes.
_MOST_COUPLED = 256
_CELLS_FOR_COUPLING = 1 << 19


class TermStatistics(NamedTuple):
    """Three numbers for each term. All treat the classes as if they were of one size."""

    df: Floats
    # Twice the standard deviation, over the classes, of the log of its DF.
    spread: Floats
    # How much more often than by chance two of its rows share a class: 0 for no more often, up to
    # the number of other classes. No row is paired with itself, so rare terms are not flattered.
    agreement: Floats

    @classmethod
    def of(cls, table: CountTable) -> Self:
        scales, n_classes, parts = _class_scales(table), len(table.classes), []
        for block in table.patterns.blocks():
            df, scale = block.df.astype(np.float64), scales[block.classes]
            logs, total = np.log1p(df * scale / _SMOOTHING), block.sum(df)
            variance = block.sum(logs**2) / n_classes - (block.sum(logs) / n_classes) ** 2
            shared = n_classes * block.sum(df * (df - 1) * scale)
            agreement = shared / np.maximum(total * (total - 1), 1) - 1
            parts.append(np.array([total, 2 * np.sqrt(np.maximum(variance, 0)), agreement], "f"))
        return cls(*np.hstack(parts).take(table.patterns.of_terms, axis=1))

    def log_ratio_prior(self) -> Floats:
        return np.asarray(self.spread**_SPREAD_POWER + _SPREAD_FLOOR)

    def idf_prior(self, table: CountTable) -> Floats:
        agreement = np.maximum(self.agreement, 0)
        if (is_twice := self.df == 2).any():
            # A term in one row has no pairs, so it is taken to be like those in two.
            agreement[self.df == 1] = agreement[is_twice].mean()
        # 1 is for a term that keeps to the smallest class.
        highest = np.float32(np.log(len(table.classes) * _class_scales(table).max()))
        purity = np.log1p(agreement) / highest
        return np.asarray((purity + _PURITY_FLOOR) ** _PURITY_POWER * self.idf(table) ** 2)

    def idf(self, table: CountTable) -> Floats:
        return np.asarray(np.log((1 + table.total_docs) / (1 + self.df)) + 1)


def class_coupling(table: CountTable, terms: Indices) -> Floats:
    """Which classes use the same ``terms``. Those come commonest first, and the first few suffice.

    The diagonal averages a half, so that the log odds between two classes have variance 1.
    """
    n_classes = len(table.classes)
    if n_classes == 2:
        return np.ones((1, 1), np.float32)
    unrelated = np.eye(n_classes, dtype=np.float32) / 2
    if n_classes > _MOST_COUPLED:
        return unrelated
    terms = terms[: _CELLS_FOR_COUPLING // n_classes]
    ratios = log_ratios(table, terms, _SMOOTHING).astype(np.float64)
    # The ratios of common terms have the least noise.
    covariance = (ratios.T * table.take(terms).total_df()) @ ratios
    covariance *= n_classes / 2 / max(np.trace(covariance), 1e-9)
    return np.asarray((1 - _UNCOUPLED) * covariance + _UNCOUPLED * unrelated, np.float32)


def log_ratios(table: CountTable, terms: Indices, smoothing: float | None = None) -> Floats:
    """Naive Bayes' weights, terms × classes: each log DF, minus the term's mean."""
    patterns = table.take(terms).patterns
    scales = _class_scales(table) / (smoothing or _SMOOTHING / len(table.classes))
    logs = np.zeros((patterns.n_patterns, len(scales)), np.float32)
    for block in patterns.blocks():
        rows = block.each(np.arange(len(block.lengths)))
        logs[block.patterns][rows, block.classes] = np.log1p(block.df * scales[block.classes])
    logs -= logs.mean(axis=1, keepdims=True)
    return logs.take(patterns.of_terms, axis=0)


def _class_scales(table: CountTable) -> NDArray[Any]:
    """What makes each class's counts those of a class of the mean size."""
    sizes = table.class_df + 1
    return np.where(sizes > 1, sizes.mean() / sizes, 1)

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
    """All treat the classes as if they were of one size. With tags, the last two are by tag."""

    df: Floats
    # Twice the standard deviation, over the classes, of the log of the term's DF.
    spread: Floats
    # From 0, if two of its rows share a class no more often than by chance, to 1, if it keeps to
    # the smallest class. No row is paired with itself, so rare terms are not flattered.
    purity: Floats

    @classmethod
    def of(cls, table: CountTable) -> Self:
        scales, n_classes, parts = _class_scales(table), len(table.classes), []
        for block in table.patterns.blocks():
            df, scale = block.df.astype(np.float64), scales[block.classes]
            logs, total = np.log1p(df * scale / _SMOOTHING), block.sum(df)
            variance = block.sum(logs**2) / n_classes - (block.sum(logs) / n_classes) ** 2
            spread, pairs = 2 * np.sqrt(np.maximum(variance, 0)), block.sum(df * (df - 1) * scale)
            parts.append(np.array([total, spread, n_classes * pairs], np.float32))
        df, spread, pairs = np.hstack(parts).take(table.patterns.term_patterns, axis=1)
        return cls(df, spread, _purity(pairs, df, n_classes * scales.max()))

    @classmethod
    def of_tags(cls, counts: "TagCounts") -> Self:
        """As ``of`` gives them for two classes: the rows with a tag, and the rest."""
        tagged, df, (of_tagged, of_rest) = counts.tagged, counts.df, counts.scales()
        rest = df[:, np.newaxis] - tagged
        pairs = tagged * (tagged - 1) * of_tagged + rest * (rest - 1) * of_rest
        purity = _purity(2 * pairs, df, 2 * np.maximum(of_tagged, of_rest))
        return cls(df, np.abs(counts.log_ratios(_SMOOTHING)), purity)

    def log_ratio_prior(self) -> Floats:
        return np.asarray(self.spread**_SPREAD_POWER + _SPREAD_FLOOR)

    def idf_prior(self, n_rows: int) -> Floats:
        return scaled((self.purity + _PURITY_FLOOR) ** _PURITY_POWER, self.idf(n_rows) ** 2)

    def idf(self, n_rows: int) -> Floats:
        return np.asarray(np.log((1 + n_rows) / (1 + self.df)) + 1)


class TagCounts(NamedTuple):
    """Each term's DF in the rows that have each tag, and in all rows."""

    tagged: Floats
    df: Floats

    def scales(self) -> tuple[Floats, Floats]:
        """For each tag, what makes its rows' counts and the other rows' equally large."""
        tagged, total = self.tagged.sum(axis=0, dtype=float), self.df.sum(dtype=float)
        of_tagged, of_rest = ((total / 2 + 1) / (x + 1) for x in (tagged, total - tagged))
        return of_tagged.astype(np.float32), of_rest.astype(np.float32)

    def log_ratios(self, smoothing: float = _SMOOTHING / 2) -> Floats:
        """Naive Bayes' weights, terms × tags."""
        of_tagged, of_rest = self.scales()
        rest = (self.df[:, np.newaxis] - self.tagged) * of_rest
        return np.asarray(np.log((self.tagged * of_tagged + smoothing) / (rest + smoothing)))


def scaled(variances: Floats, factors: NDArray[Any]) -> Floats:
    """``variances`` times a factor for each term, also if they have a column for each tag."""
    return np.asarray((variances.T * factors.astype(np.float32)).T)


def _purity(pairs: Floats, df: Floats, highest: Any) -> Floats:
    """From the ``pairs`` of each term's rows that share a class, each divided by its chance."""
    lift = np.maximum(scaled(pairs, 1 / np.maximum(df * (df - 1), 1)), 1)
    if (df == 2).any():
        # A term in one row has no pairs, so it is taken to be like those in two.
        lift[df == 1] = lift[df == 2].mean(axis=0)
    return np.asarray(np.log(lift) / np.log(highest), np.float32)


def class_coupling(table: CountTable, terms: Indices) -> Floats:
    """Which classes use the same ``terms``. Those come commonest first, and the first few suffice.

    The diagonal averages a half, so that the log odds between two classes have variance 1.
    """
    n_classes = len(table.classes)
    if n_classes == 2:
        return np.ones((1, 1), np.float32)
    unrelated = np.eye(n_classes, dtype=np.float32) * np.float32(0.5)
    if n_classes > _MOST_COUPLED:
        return unrelated
    terms = terms[: _CELLS_FOR_COUPLING // n_classes]
    ratios = _log_ratios(table, terms, _SMOOTHING).astype(np.float64)
    # The ratios of common terms have the least noise.
    covariance = (ratios.T * table.take(terms).total_df()) @ ratios
    covariance *= n_classes / 2 / max(np.trace(covariance), 1e-9)
    return np.asarray((1 - _UNCOUPLED) * covariance + _UNCOUPLED * unrelated, np.float32)


def naive_bayes(table: CountTable, terms: Indices) -> Floats:
    """Naive Bayes' weights, terms × outputs."""
    ratios = _log_ratios(table, terms, _SMOOTHING / len(table.classes))
    return np.diff(ratios, axis=1) if len(table.classes) == 2 else ratios


def _log_ratios(table: CountTable, terms: Indices, smoothing: float) -> Floats:
    """Terms × classes: each log DF, minus the term's mean."""
    patterns, scales = table.take(terms).compacted().patterns, _class_scales(table) / smoothing
    logs = np.zeros((patterns.n_patterns, len(scales)), np.float32)
    for block in patterns.blocks():
        rows = block.each(np.arange(len(block.lengths)))
        logs[block.patterns][rows, block.classes] = np.log1p(block.df * scales[block.classes])
    logs -= logs.mean(axis=1, keepdims=True)
    return logs.take(patterns.term_patterns, axis=0)


def _class_scales(table: CountTable) -> NDArray[Any]:
    """What makes each class's counts those of a class of the mean size."""
    sizes = table.class_df + 1
    return np.where(sizes > 1, sizes.mean() / sizes, 1)

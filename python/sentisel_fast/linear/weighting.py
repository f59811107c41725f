"""What the class counts alone say about each term's weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Floats
from ..scoring.table import CountTable

# Added to each DF before its log is taken.
_SMOOTHING = 2.0
# A term's variance is the spread of its log ratios to this power, plus the floor.
_POWER = 1.75
_FLOOR = 0.15
# The share of the classes' covariance that treats them as independent.
_UNCOUPLED = 0.05


@dataclass(frozen=True)
class Prior:
    """A normal prior on a model's weights, which is the same as scaling each term's values.

    A term's variance grows with its naive Bayes log-count ratio, as in NBSVM (Wang and Manning,
    2012). ``coupling`` is the covariance among the classes of one term's weights. It lets what is
    learnt about 5 stars inform 4, and is 1 × 1 for two classes.
    """

    variances: Floats
    coupling: Floats

    @classmethod
    def of(cls, counts: CountTable, terms: NDArray[np.intp]) -> Self:
        df, ratios = counts.df.take(terms, axis=1), _log_ratios(counts, terms, _SMOOTHING)
        spread = 2 * np.sqrt((ratios**2).mean(axis=0))
        variances = (spread**_POWER + _FLOOR).astype(np.float32)
        if len(df) == 2:
            return cls(variances, np.ones((1, 1), dtype=np.float32))
        # The ratios of common terms have the least noise.
        covariance = (ratios * df.sum(axis=0)) @ ratios.T
        covariance *= len(df) / 2 / max(np.trace(covariance), 1e-9)
        coupling = (1 - _UNCOUPLED) * covariance + _UNCOUPLED / 2 * np.eye(len(df))
        return cls(variances, coupling.astype(np.float32))

    def take(self, terms: NDArray[np.intp]) -> "Prior":
        return Prior(self.variances[terms], self.coupling)


def naive_bayes(counts: CountTable, terms: NDArray[np.intp]) -> Floats:
    """Naive Bayes' weights: a row for each term, and a column for each of a model's outputs."""
    ratios = _log_ratios(counts, terms, smoothing=1.0)
    return np.ascontiguousarray((np.diff(ratios, axis=0) if len(ratios) == 2 else ratios).T, "f")


def _log_ratios(
    counts: CountTable, terms: NDArray[np.intp], smoothing: float
) -> NDArray[np.float64]:
    """Classes × terms: log DF, scaled to classes of equal size, minus the term's mean."""
    # The 1 avoids dividing by zero for a class whose documents hold no term.
    sizes = counts.df.sum(axis=1, keepdims=True) + 1
    logs = np.log(counts.df.take(terms, axis=1) / sizes * sizes.mean() + smoothing)
    return np.asarray(logs - logs.mean(axis=0))

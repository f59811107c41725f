"""How sure and how large the difference is that a set of phrases makes to a class."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ...common.arrays import Scores
from .significance import FALSE_DISCOVERY_RATE


class Figures(NamedTuple):
    """Parallel arrays, with an entry for each set. ``rust/findings/figures.rs`` defines them."""

    documents: Scores
    documents_rest: Scores
    expected: Scores
    evidence: Scores
    z: Scores
    z_less: Scores
    numerator: Scores
    denominator: Scores
    spread: Scores
    length_ratio: Scores

    @property
    def p(self) -> Scores:
        """For the set being more common in its class."""
        return _tail(self.z)

    @property
    def p_less(self) -> Scores:
        return _tail(self.z_less)

    def ratios(self, z: float) -> tuple[Scores, Scores, Scores]:
        """Mantel and Haenszel's risk ratio, and the ends of its score interval at ``z``.

        If no comparable text outside the class holds the set, the ratio is given as its lower end,
        and the upper end is that of half a text.
        """
        top, bottom = self.numerator, self.denominator
        with np.errstate(divide="ignore", invalid="ignore"):
            # The roots of (top - ratio × bottom)² = z² × ratio × spread, after Sato (1990).
            middle = top * bottom + z * z * self.spread / 2
            far = middle + np.sqrt(middle**2 - (top * bottom) ** 2)
            low, high = top**2 / far, far / np.where(bottom > 0, bottom, self.spread / top / 2) ** 2
            ratio = np.where(bottom > 0, top / bottom, low)
            # What is left of length within the bands may explain some of it, but never adds to it.
            explained = self.length_ratio.clip(np.minimum(ratio, 1), np.maximum(ratio, 1))
            ratio, low, high = ratio / explained, low / explained, high / explained
        # The test is more exact than the interval, so it decides whether that holds 1.
        return np.maximum(ratio, floor := np.where(self.z >= z, 1, 0)), np.maximum(low, floor), high


def selective_z(n_chosen: int, n_tests: int) -> float:
    """For lower bounds that hold 19 times in 20, though only the best of many tests are shown.

    This is Benjamini and Yekutieli's (2005) false coverage rate.

    >>> round(selective_z(1, 1), 2), round(selective_z(40, 100_000), 2)
    (1.96, 4.11)
    """
    tail = FALSE_DISCOVERY_RATE * min(max(n_chosen, 1) / max(n_tests, 1), 0.5)
    return -NormalDist().inv_cdf(tail)


def _tail(z: Scores) -> Scores:
    return np.array([math.erfc(x / math.sqrt(2)) / 2 for x in z.tolist()])

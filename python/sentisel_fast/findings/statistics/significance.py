"""Whether a term is in more of a class's documents than chance would put it in.

A term is in ``total`` documents, and ``observed`` of them are in the class. If the class made no
difference, each would be in it as often as the others of its stratum are, and these chances add up
to ``expected``. The test takes ``observed`` for a binomial of ``total`` draws with that mean, which
errs on the safe side when the chances differ (Hoeffding 1956).
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from ...common.arrays import Indices, Scores

FALSE_DISCOVERY_RATE = 0.05
# The evidence that a term is more common at all ranks "not" and "they" first, and its ratio alone
# ranks rarities first. So terms are ranked by the evidence that they are this many times as common.
_NOTABLE_RATIOS = (1.5, 2.5)


class Tallies(NamedTuple):
    """Parallel arrays, with one entry for each pair of a term and a class."""

    observed: Scores
    expected: Scores
    total: Scores

    def take(self, pairs: Indices) -> "Tallies":
        return Tallies(*(values[pairs] for values in self))

    def ratios(self) -> Scores:
        """Roughly how many times as common each term is in its class as outside it."""
        observed, expected, total = self
        with np.errstate(divide="ignore", invalid="ignore"):
            return observed * (total - expected) / (expected * (total - observed))

    def deviance(self, ratio: float = 1.0) -> Scores:
        """Twice the log likelihood ratio that the term is over ``ratio`` times as common, or 0."""
        observed, expected, total = self
        expected = total * ratio * expected / (total + (ratio - 1) * expected)
        inside = special.rel_entr(observed, expected)
        outside = special.rel_entr(total - observed, total - expected)
        return np.where(observed > expected, np.maximum(2 * (inside + outside), 0), 0)

    def evidence(self) -> Scores:
        """What findings are ranked by. Among weak ones, plain significance decides."""
        return np.asarray(sum(map(self.deviance, _NOTABLE_RATIOS)) + 1e-3 * self.deviance())

    def p_values(self) -> Scores:
        observed, expected, total = self
        return np.asarray(special.betainc(observed, total - observed + 1, expected / total))


def q_values(ascending_p: Scores, n_tests: int) -> Scores:
    """The false discovery rate at each of the lowest p-values of ``n_tests``."""
    rates = ascending_p * n_tests / np.arange(1, len(ascending_p) + 1)
    return np.minimum.accumulate(rates[::-1])[::-1]


class Discoveries:
    """Benjamini and Hochberg's control of the false discovery rate, over ``n_tests`` in all.

    Attributes
    ----------
    pairs, p
        The places in ``tallies`` of the discoveries, and their p-values.
    """

    def __init__(self, tallies: Tallies, n_tests: int) -> None:
        self._n_tests = n_tests
        # The exact tail is slow. This bound is never above it (Zubkov and Serov 2013), so what the
        # bound cannot pass, the tail cannot.
        bounds = special.ndtr(-np.sqrt(tallies.deviance()))
        pairs = np.flatnonzero(bounds * n_tests < FALSE_DISCOVERY_RATE * len(bounds))
        for _ in range(3):
            pairs = pairs[bounds[pairs] * n_tests < FALSE_DISCOVERY_RATE * len(pairs)]
        p = tallies.take(pairs).p_values()
        order = np.argsort(p)
        self._p = p[order]
        self._later_q = np.append(q_values(self._p, n_tests), 1)
        passes = self._later_q[:-1] < FALSE_DISCOVERY_RATE
        self.pairs, self.p = pairs[order[passes]], self._p[passes]

    def q_of(self, p: Scores) -> Scores:
        """The rate at which a p-value stands among these, whether or not it is one of them."""
        at = np.searchsorted(self._p, p, side="right")
        q: Scores = np.minimum(p * self._n_tests / np.maximum(at, 1), self._later_q[at])
        return q

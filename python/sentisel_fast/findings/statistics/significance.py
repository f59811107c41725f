"""Control of the false discovery rate."""

import numpy as np

from ...common.arrays import Scores

FALSE_DISCOVERY_RATE = 0.05


def q_values(p: Scores, n_tests: int) -> Scores:
    """Benjamini and Hochberg's rate at each p-value, if the others of ``n_tests`` are higher."""
    order, q = np.argsort(p), np.empty(len(p))
    rates = p[order] * n_tests / np.arange(1, len(p) + 1)
    q[order] = np.minimum.accumulate(rates[::-1])[::-1]
    return q

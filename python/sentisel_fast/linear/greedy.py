"""Forward selection: each term is the one that most improves a model of those before it.

Terms are added in rounds. A round fits a logistic regression to the terms so far, estimates from
its residuals what each other term would gain, and picks among the best one at a time, so that a
pick discounts its near copies. No round depends on ``k``, so a smaller ``k`` gives a prefix.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common.arrays import Floats, Indices, Scores
from . import copies, regression
from .weighting import Prior

# Terms are picked from this many of the best by information gain.
CANDIDATES = 30_000
# By now a model has so many terms that repeats cost it little.
MOST_PICKS = 10_000
# A round adds this share of the terms so far, from a shortlist a few times as long.
_GROWTH = 0.4
_FEWEST_PER_ROUND, _MOST_PER_ROUND = 8, 400
_SHORTLIST = 3
_COST = 6.0
_TOLERANCE = 5e-3
# A few terms can be chosen from a sample of the rows.
_FEWEST_ROWS, _ROWS_PER_TERM, _MOST_ROWS = 30_000, 300, 500_000


def pick_terms(
    examples: _core.Examples, prior: Prior, k: int, limits: _core.Limits
) -> tuple[Indices, Scores]:
    """Up to ``k`` columns in order, and the log loss that each was to save, in nats a row."""
    n_columns = len(prior.variances)
    if not (kept := copies.rows_to_learn(examples.classes(limits), examples.digests(limits))).all():
        examples = examples.take(np.arange(n_columns), kept, limits)
    classes, scales = examples.classes(limits), examples.scales(limits)
    ridges = 1 / (_COST * prior.variances)
    picked, gains = np.empty(0, dtype=np.intp), np.empty(0)
    while len(picked) < min(k, n_columns, MOST_PICKS):
        n_rows = min(max(_FEWEST_ROWS, _ROWS_PER_TERM * len(picked)), _MOST_ROWS, len(examples))
        sample = np.ones(n_rows, dtype=bool)
        model = examples.take(picked, sample, limits)
        (fit,) = regression.solve(model, prior.take(picked), [_COST], limits, _TOLERANCE)
        loss = _Loss(classes[:n_rows], fit.residuals, prior.coupling)

        # Taking each count as 1 in the curvature lets one pass give it along with the slopes.
        columns = np.column_stack([loss.slopes, loss.bends * scales[:n_rows]])
        sums = np.ascontiguousarray(examples.correlate(columns, limits).T)
        estimates = loss.gains(sums[:-1], sums[-1], ridges)
        estimates[picked] = -1
        size = min(max(int(_GROWTH * len(picked)), _FEWEST_PER_ROUND), _MOST_PER_ROUND)
        length = min(_SHORTLIST * size + 50, n_columns - len(picked))
        shortlist = _highest(estimates, length)

        rows = examples.take(shortlist, sample, limits)
        means = rows.correlate(loss.bends[:, np.newaxis], limits)[:, 0]
        # The model has an intercept, so only a term's variation about its mean counts.
        gram = rows.gram(loss.bends, limits) - np.outer(means, means / loss.bends.sum())
        picks = loss.pick(sums[:-1, shortlist], gram, ridges[shortlist], min(size, length))
        places, saved = zip(*picks, strict=True)
        picked = np.append(picked, shortlist[list(places)])
        gains = np.append(gains, np.divide(saved, n_rows))
    return picked[: min(k, MOST_PICKS)], gains[: min(k, MOST_PICKS)]


def _highest(values: Floats, n: int) -> Indices:
    """The places of the ``n`` highest values. Ties go by place."""
    near = np.flatnonzero(values >= np.partition(values, -n)[-n])
    return near[np.argsort(-values[near], kind="stable")[:n]]


class _Loss:
    """The log loss near a model, as a parabola along each of a few independent mixes of classes.

    Each row's Hessian is taken to be its ``bends`` times one that all rows share.
    """

    def __init__(self, classes: NDArray[np.uint32], residuals: Floats, coupling: Floats) -> None:
        outputs = np.arange(len(coupling)) if len(coupling) > 1 else np.array([1])
        shares = (classes == outputs[:, np.newaxis]) - residuals.T.astype(np.float64, order="C")
        hessian = np.diag(shares.sum(axis=1)) - np.einsum("ar,br->ab", shares, shares)
        self.bends = np.maximum((shares - shares**2).sum(axis=0), 1e-6).astype(np.float32)
        root = np.linalg.cholesky(coupling)
        stiffness, axes = np.linalg.eigh(root.T @ hessian @ root / self.bends.sum())
        self._stiffness = np.maximum(stiffness, 1e-6).astype(np.float32)[:, np.newaxis]
        # Not a BLAS product, whose threads would spin on the cores that the next pass needs.
        self.slopes = np.einsum("ra,ab->rb", residuals, (root @ axes).astype(np.float32))

    def gains(self, slopes: Floats, bends: Floats, ridges: Floats) -> Floats:
        """The fall to the bottom of each term's parabolas. ``slopes`` are mixes × terms."""
        return np.asarray((slopes**2 / (self._stiffness * bends + ridges)).sum(axis=0) / 2)

    def pick(
        self, slopes: Floats, gram: Floats, ridges: Floats, n: int
    ) -> Iterator[tuple[int, float]]:
        """Pivoted Cholesky: after each pick, the others keep only what it does not explain."""
        bends, factors = np.maximum(gram.diagonal(), 0), np.zeros((n, len(gram)), np.float32)
        is_free = np.ones(len(gram), dtype=bool)
        for turn in range(n):
            gains = np.where(is_free, self.gains(slopes, bends, ridges), -1)
            best = int(gains.argmax())
            yield best, gains[best]
            is_free[best] = False
            pivot = np.sqrt(bends[best] + ridges[best] / self._stiffness[-1])
            overlap = gram[best] - np.einsum("t,ts->s", factors[:turn, best], factors[:turn])
            factors[turn] = factor = overlap / pivot
            slopes = slopes - slopes[:, best, np.newaxis] / pivot * factor
            bends = np.maximum(bends - factor**2, 0)

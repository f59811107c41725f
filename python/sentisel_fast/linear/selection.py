"""The best terms by any method: by a score of their counts, or greedily from the documents.

Greedy selection adds the term that most improves a model of those before it. It works in rounds:

1. Fit a logistic regression to the terms picked so far.
2. Estimate from its residuals how much each other term would lower the loss. Shortlist the best.
3. Pick from the shortlist one at a time. Each pick lowers the estimates of the terms that occur
   with it, so once "worst" is picked, "the worst" has little left to add.

No round depends on ``k``, so a smaller ``k`` gives a prefix.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common import checks
from ..common.arrays import Floats, Indices, Mask, Scores
from ..scoring.methods import MethodLike, check_method, is_greedy
from ..scoring.ranking import Ranker
from ..scoring.table import CountTable
from . import copies, regression
from .priors import TermStatistics, class_coupling

# Terms are picked from this many of the best by the default score.
CANDIDATES = 30_000
# Past this many terms, redundant ones cost a model little, and information gain is quicker.
MOST_PICKS = 10_000
# A round adds this share of the terms so far, from a shortlist a few times as long.
_GROWTH = 0.4
_FEWEST_PER_ROUND, _MOST_PER_ROUND = 8, 400
_SHORTLIST = 3
# The C and the tolerance of each round's regression, which only has to rank terms.
_COST = 6.0
_TOLERANCE = 5e-3
# A few terms can be chosen from a sample of the rows.
_FEWEST_ROWS, _ROWS_PER_TERM, _MOST_ROWS = 30_000, 300, 500_000
# Each round holds several arrays of rows × classes.
_MOST_RESIDUALS = 2_500_000
# More classes than this are topics, not ratings, and rare words tell topics apart.
_MOST_RATINGS = 10
# The mean variance of the IDF prior that guides the picks best.
_MEAN_VARIANCE_OF_TOPICS = 20.0


def select_terms(
    ranker: Ranker,
    method: MethodLike | None,
    k: int,
    params: Mapping[str, Any] | None,
    documents: Callable[[Indices], _core.TrainingRows],
    limits: _core.Limits,
    tags: Mask | None = None,
) -> tuple[Indices, Scores]:
    """The ``k`` best terms, best first, and their scores. A smaller ``k`` gives a prefix.

    Only ``"greedy"`` calls ``documents``, for the training rows with some terms in ascending order.
    ``tags`` are as in ``Problem``.
    """
    check_method(method, params)
    if not is_greedy(method):
        return ranker.rank(method, params).best(k)
    k = checks.whole_number("k", k)
    ranked, _ = ranker.rank(None).best(max(k, CANDIDATES))
    candidates = np.sort(ranked[:CANDIDATES])
    variances, coupling = _prior(ranker.table.take(candidates))
    if tags is not None:
        coupling = np.eye(tags.shape[1], dtype=np.float32)
    problem = regression.Problem(documents(candidates), variances, coupling, tags)
    picked, gains = _pick_terms(problem.times(_COST), k, limits)
    # Past the last pick, the default score decides.
    rest = ranked[~np.isin(ranked, candidates[picked])][: k - len(picked)]
    return np.append(candidates[picked], rest), np.append(gains, np.zeros(len(rest)))


def _prior(table: CountTable) -> tuple[Floats, Floats]:
    """The terms' variances and the classes' coupling."""
    statistics = TermStatistics.of(table)
    variances = statistics.log_ratio_prior()
    if len(table.classes) > _MOST_RATINGS:
        variances = statistics.idf_prior(table.total_docs)
        variances *= _MEAN_VARIANCE_OF_TOPICS / np.average(variances, weights=statistics.df + 1)
    return variances, class_coupling(table, np.argsort(-statistics.df, kind="stable"))


def _pick_terms(
    problem: regression.Problem, k: int, limits: _core.Limits
) -> tuple[Indices, Scores]:
    """Up to ``k`` columns in order, and the log loss that each was to save, in nats a row."""
    rows, n_columns = problem.rows, len(problem.variances)
    _, classes, scales, _, digests = rows.headers(limits)
    if not (kept := copies.first_copies(classes, digests)).all():
        rows = rows.take(np.arange(n_columns), kept, limits)
        classes, scales = classes[kept], scales[kept]
    ridges = np.reciprocal(problem.variances)
    picked, gains = np.empty(0, dtype=np.intp), np.empty(0)
    most_rows = min(_MOST_ROWS, _MOST_RESIDUALS // len(problem.coupling), len(rows))
    while len(picked) < min(k, n_columns, MOST_PICKS):
        n_rows = min(max(_FEWEST_ROWS, _ROWS_PER_TERM * len(picked)), most_rows)
        sample = np.ones(n_rows, dtype=bool)
        so_far = problem._replace(
            rows=rows.take(picked, sample, limits),
            variances=problem.variances[picked],
            tolerance=_TOLERANCE,
        )
        (residuals,) = regression.solve([so_far], limits, residuals=True)
        loss = _QuadraticLoss(problem, classes[:n_rows], residuals)

        # Taking each count as 1 in the curvature lets one pass give it along with the slopes.
        columns = np.column_stack([loss.slopes, loss.curvatures * scales[:n_rows]])
        sums = np.ascontiguousarray(rows.correlate(columns, limits).T)
        estimates = loss.gains(sums[:-1], sums[-1], ridges)
        estimates[picked] = -1
        size = min(max(int(_GROWTH * len(picked)), _FEWEST_PER_ROUND), _MOST_PER_ROUND)
        length = min(_SHORTLIST * size + 50, n_columns - len(picked))
        shortlist = _highest(estimates, length)

        listed = rows.take(shortlist, sample, limits)
        means = listed.correlate(loss.curvatures[:, np.newaxis], limits)[:, 0]
        # The model has an intercept, so only a term's variation about its mean counts.
        gram = listed.gram(loss.curvatures, limits) - np.outer(means, means / loss.curvatures.sum())
        picks = loss.pick(sums[:-1, shortlist], gram, ridges[shortlist], min(size, length))
        places, saved = zip(*picks, strict=True)
        picked = np.append(picked, shortlist[list(places)])
        gains = np.append(gains, np.divide(saved, n_rows))
    return picked[: min(k, MOST_PICKS)], gains[: min(k, MOST_PICKS)]


def _highest(values: Floats, n: int) -> Indices:
    """The places of the ``n`` highest values. Ties go by place."""
    near = np.flatnonzero(values >= np.partition(values, -n)[-n])
    return near[np.argsort(-values[near], kind="stable")[:n]]


class _QuadraticLoss:
    """A quadratic approximation of the log loss near a fitted model.

    Each row's Hessian over the classes is taken to be one shared matrix, times the row's entry in
    ``curvatures``. Along each eigenvector of that matrix, the loss is then a separate parabola.
    """

    def __init__(
        self, problem: regression.Problem, classes: NDArray[np.uint32], residuals: Floats
    ) -> None:
        coupling, tags = problem.coupling, problem.tags
        outputs = np.arange(len(coupling)) if len(coupling) > 1 else np.array([1])
        truth = classes == outputs[:, np.newaxis] if tags is None else tags[classes].T
        shares = truth - residuals.T.astype(np.float64, order="C")
        products = np.einsum("ar,br->ab", shares, shares)
        # Unlike classes, tags do not compete.
        hessian = np.diag(shares.sum(axis=1)) - (
            products if tags is None else np.diag(products.diagonal())
        )
        self.curvatures = np.maximum((shares - shares**2).sum(axis=0), 1e-6).astype(np.float32)
        root = np.linalg.cholesky(coupling)
        eigenvalues, axes = np.linalg.eigh(root.T @ hessian @ root / self.curvatures.sum())
        self._eigenvalues = np.maximum(eigenvalues, 1e-6).astype(np.float32)[:, np.newaxis]
        # Not a BLAS product, whose threads would spin on the cores that the next pass needs.
        self.slopes = np.einsum("ra,ab->rb", residuals, (root @ axes).astype(np.float32))

    def gains(self, slopes: Floats, curvatures: Floats, ridges: Floats) -> Floats:
        """The loss that each term's best weights would save. ``slopes`` are axes × terms."""
        return np.asarray((slopes**2 / (self._eigenvalues * curvatures + ridges)).sum(axis=0) / 2)

    def pick(
        self, slopes: Floats, gram: Floats, ridges: Floats, n: int
    ) -> Iterator[tuple[int, float]]:
        """Yields ``n`` terms and their gains, by a pivoted Cholesky factorization of ``gram``.

        After each pick, the other terms keep only the part that it does not explain.
        """
        curvatures, factors = np.maximum(gram.diagonal(), 0), np.zeros((n, len(gram)), np.float32)
        is_free = np.ones(len(gram), dtype=bool)
        for turn in range(n):
            gains = np.where(is_free, self.gains(slopes, curvatures, ridges), -1)
            best = int(gains.argmax())
            yield best, gains[best]
            is_free[best] = False
            pivot = np.sqrt(curvatures[best] + ridges[best] / self._eigenvalues[-1])
            overlap = gram[best] - np.einsum("t,ts->s", factors[:turn, best], factors[:turn])
            factors[turn] = factor = overlap / pivot
            slopes = slopes - slopes[:, best, np.newaxis] / pivot * factor
            curvatures = np.maximum(curvatures - factor**2, 0)

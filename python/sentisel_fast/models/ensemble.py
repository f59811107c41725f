"""Choosing a model's terms, and the regressions to blend with naive Bayes.

There is a regression for each prior of ``linear/priors.py``. Only the IDF prior's has subwords.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common import checks
from ..common.arrays import Floats, Indices, Mask
from ..common.labels import FEW_CLASSES
from ..counts import ranker_of
from ..linear import priors, regression, selection
from ..linear.regression import Problem
from ..scoring.methods import GREEDY
from ..scoring.table import CountTable
from .parameters import Parameters
from .pruning import SUBWORD
from .training_set import TrainingSet

# Without a k, a model has about this many weights, which keeps its file under 10 MB.
_MOST_WEIGHTS, _FEWEST_COLUMNS, _MOST_COLUMNS = 3_200_000, 40_000, 200_000
# Multiplies the IDF prior of subwords, words, pairs and longer phrases.
_VARIANCE_OF_KINDS = np.array([0.3, 1, 0.3, 0.12], np.float32)
# Among several classes the log-ratio prior's C is this much lower, since ratings are noisy.
_COST_OF_RATINGS = 1 / 4
_IDF_COST = 1.0
_TAG_COST = 1.0
_TAG_COUPLING = False
_BALANCE = False


@dataclass(frozen=True)
class Ensemble:
    """The models of some rows, not yet fitted. It is as if only those rows had been read."""

    data: TrainingSet
    # Among the columns of `data`: the chosen terms, and then the chosen subwords.
    columns: Indices
    n_terms: int
    # The rows' counts of the chosen terms, by class or by tag.
    counts: CountTable
    # For C=1. Each has the first so many of `columns`.
    regressions: list[Problem]

    @classmethod
    def of(cls, data: TrainingSet, kept: Mask, parameters: Parameters) -> Self:
        """Which regressions there are does not depend on ``kept``, since folds share a blend."""
        by_class = data.table_of(kept)
        columns = data.pruning.columns(by_class, data.kinds)
        if not data.can_be_tuned:
            # Nothing could show that subwords help.
            columns = columns[data.kinds[columns] != SUBWORD]
        by_class, kinds = by_class.take(columns), data.kinds[columns]
        counts = data.targets.counts(by_class)

        df = by_class.total_df().astype(np.float32)
        statistics = priors.TermStatistics.of(counts)._replace(df=df)
        variances = [statistics.idf_prior(counts) * _VARIANCE_OF_KINDS[kinds]]
        has_tags = data.targets.tags is not None
        if data.can_be_tuned and (has_tags or data.targets.width <= FEW_CLASSES):
            by_ratio = statistics.log_ratio_prior() * np.sqrt(statistics.idf(counts))
            variances.append(by_ratio * (kinds != SUBWORD))

        most = _most_columns(parameters, data.targets.width)
        if len(columns) <= most:
            best = np.arange(len(columns))
        elif parameters.k is None and parameters.method is None:
            best = _most_used(df, variances, int(most))
        else:
            best = _selected(data, kept, columns, counts, int(most), parameters)
        # Common terms side by side keep the solver's weights in the cache.
        rarity = ~np.minimum(df[best], 2**16 - 1).astype(np.uint16)
        best = best[np.lexsort((rarity, kinds[best] == SUBWORD))]
        terms = best[kinds[best] != SUBWORD]

        coupling, class_weights = np.eye(data.targets.width, dtype=np.float32), None
        if has_tags and _TAG_COUPLING:
            w = data.targets.width
            coupling = 2 * priors.class_coupling(counts, terms)[:w, :w]
            coupling = (_TAG_COUPLING * coupling + (1 - _TAG_COUPLING) * np.eye(w)).astype("f")
        if not has_tags:
            coupling = priors.class_coupling(counts, terms)
            class_weights = data.class_weights.astype(np.float32)
        length, rows = float((data.scales[kept] ** -2).sum(dtype=float)), {}
        costs = (
            _IDF_COST,
            _TAG_COST if has_tags else 1 if data.targets.width == 1 else _COST_OF_RATINGS,
        )
        regressions = []
        for prior, used, cost in zip(variances, (best, terms), costs, strict=False):
            if len(used) not in rows:
                rows[len(used)] = data.take(columns[used], kept)
            # Scaled so that a usual row's decision has a variance near C.
            scale = cost * length / max(float((prior[used] * df[used]).sum(dtype=float)), 1e-9)
            cw = class_weights
            if _BALANCE and not regressions and not has_tags and data.can_be_tuned:
                t = np.bincount(data.classes[kept], data.weights[kept], len(cw))
                cw = (t.mean() / np.where(t > 0, t, np.inf) * (cw > 0)).astype("f")
            problem = Problem(rows[len(used)], prior[used], coupling, data.targets.tags, cw)
            regressions.append(problem.times(scale))
        counts = replace(counts, terms=_core.Terms.from_list([])).take(terms)
        return cls(data, columns[best], len(terms), counts, regressions)

    def naive_bayes(self) -> Floats:
        return self.data.targets.naive_bayes(self.counts, np.arange(self.n_terms))

    def fit(self, cost: float, scales: Sequence[float]) -> Floats:
        """The sum of the regressions' weights and naive Bayes', each times its entry of ``scales``.

        The last row holds the intercepts.
        """
        used = [(x, scale) for x, scale in zip(self.regressions, scales, strict=False) if scale > 0]
        solved = regression.solve([problem.times(cost) for problem, _ in used], self.data.limits)
        # Calibration keeps the first regression, which has every column.
        weights = solved.pop(0)
        weights *= used[0][1]
        for _, scale in used[1:]:
            part = solved.pop(0)
            part *= scale
            weights[: len(part) - 1] += part[:-1]
            weights[-1] += part[-1]
        if len(scales) > len(self.regressions) and scales[-1] > 0:
            part = self.naive_bayes()
            part *= scales[-1]
            weights[: len(part)] += part
        return weights


def _most_columns(parameters: Parameters, width: int) -> float:
    if parameters.k is not None:
        return checks.k_or_all(parameters.k) or np.inf
    return min(max(_MOST_WEIGHTS // width, _FEWEST_COLUMNS), _MOST_COLUMNS)


def _selected(
    data: TrainingSet,
    kept: Mask,
    columns: Indices,
    counts: CountTable,
    k: int,
    parameters: Parameters,
) -> Indices:
    """The best ``k`` of ``columns`` by the user's method."""
    method = parameters.method
    if method is None and k <= selection.MOST_PICKS:
        method = GREEDY
    best, _ = selection.select_terms(
        ranker_of(replace(data.counts, table=counts), data.limits),
        method,
        k,
        parameters.method_params,
        lambda terms: data.take(columns[terms], kept),
        data.limits,
        data.targets.tags,
    )
    return np.sort(best)


def _most_used(df: Floats, variances: list[NDArray[np.float32]], n: int) -> Indices:
    """The ``n`` columns that should add the most variance to the decisions on new rows."""
    # A rare term is less common in new rows than in those that happened to show it.
    shares = sum(x / (x * df).sum() for x in variances) * (df - 0.75)
    cut = np.partition(shares, -n)[-n]
    is_kept = shares > cut
    is_kept[np.flatnonzero(shares == cut)[: n - np.count_nonzero(is_kept)]] = True
    return np.flatnonzero(is_kept)

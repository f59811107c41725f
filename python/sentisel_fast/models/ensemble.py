"""Choosing a model's terms, and the regressions to blend with naive Bayes.

There is a regression for each prior of ``linear/priors.py``. Only the IDF prior's has subwords.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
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
from .calibration import Calibration
from .parameters import Parameters
from .pruning import SUBWORD
from .training_set import TrainingSet

# Without a k, a model has about this many weights, which keeps its file under 10 MB.
_MOST_WEIGHTS, _FEWEST_COLUMNS, _MOST_COLUMNS = 3_200_000, 40_000, 200_000
# Multiplies the IDF prior of subwords, words, pairs and longer phrases.
_VARIANCE_OF_KINDS = np.array([0.3, 1, 0.3, 0.12], np.float32)
# What multiplies C for the IDF prior and for the log-ratio prior. Several classes are usually
# ratings, whose labels are noisy, and balancing a rare tag multiplies its rows' weight already.
_COSTS_OF_TWO, _COSTS_OF_SEVERAL, _COSTS_OF_TAGS = (2, 1), (2, 0.25), (0.4, 1)
# A far heavier row would keep the solver from converging.
_MOST_BALANCE = 200
# With this many rows in every class, the IDF prior is seldom used. Where it is of no use it is also
# slow to converge, and where it is, so much more tolerance skips a pass at most.
_ROWS_TO_DOUBT_IDF, _SLACK_IN_DOUBT = 1000, 4
# With tags, the priors and their copies hold so many values for each weight.
_VALUES_PER_TAG_WEIGHT = 6
REMEDY = "Raise memory_limit, lower k, or use fewer classes."


@dataclass(frozen=True)
class Ensemble:
    """The models of some rows, not yet fitted. It is as if only those rows had been read."""

    data: TrainingSet
    # Among the columns of `data`: the chosen terms, and then the chosen subwords.
    columns: Indices
    n_terms: int
    # For C=1. Each has the first so many of `columns`.
    regressions: list[Problem]
    # Whether the first regression must prove its worth.
    doubts_idf: bool
    # Makes the terms' weights on request, since with many classes they are large.
    naive_bayes: Callable[[], Floats]
    _reservation: _core.Reservation

    @classmethod
    def of(cls, data: TrainingSet, kept: Mask, parameters: Parameters) -> Self:
        """Which regressions there are does not depend on ``kept``, since folds share a blend."""
        targets, table = data.targets, data.table_of(kept)
        columns = data.pruning.columns(table, data.kinds)
        if not data.can_be_tuned:
            # Nothing could show that subwords help.
            columns = columns[data.kinds[columns] != SUBWORD]
        table, kinds = table.take(columns), data.kinds[columns]
        counts, df = targets.counts(table), table.total_df().astype(np.float32)
        statistics = priors.TermStatistics.of(counts)._replace(df=df)
        variances = _variances(data, statistics, kinds, table.total_docs)

        most = most_columns(parameters, targets.width)
        if len(columns) <= most:
            best = np.arange(len(columns))
        elif parameters.k is None and parameters.method is None:
            best = _most_used(df, variances, int(most))
        else:
            best = _selected(data, kept, columns, counts, int(most), parameters)
        # Common terms side by side keep the solver's weights in the cache.
        rarity = ~np.minimum(df[best], 2**16 - 1).astype(np.uint16)
        best = best[np.lexsort((rarity, kinds[best] == SUBWORD))]
        columns, kinds, df = columns[best], kinds[best], df[best]
        n_terms = int(np.count_nonzero(kinds != SUBWORD))

        n_values = 0 if targets.tags is None else _VALUES_PER_TAG_WEIGHT * targets.width * len(best)
        reservation = data.limits.reserve(4 * n_values, "the tags' priors", REMEDY)
        if targets.tags is None:
            variances, terms = [x[best] for x in variances], best[:n_terms]
            coupling = priors.class_coupling(counts, terms)
            unnamed = replace(counts, terms=_core.Terms.from_list([]))
            naive_bayes = partial(priors.naive_bayes, unnamed, terms)
        else:
            tagged = counts.take(best).patterns.dense("df", len(counts.classes))[: targets.width]
            by_tag = priors.TagCounts(tagged.T.astype(np.float32, order="C"), df)
            statistics = priors.TermStatistics.of_tags(by_tag)
            variances = _variances(data, statistics, kinds, table.total_docs)
            coupling = np.eye(targets.width, dtype=np.float32)
            naive_bayes = partial(
                priors.TagCounts(by_tag.tagged[:n_terms], df[:n_terms]).log_ratios
            )
        regressions = _regressions(
            data, kept, (columns, columns[:n_terms]), variances, df, coupling
        )
        has_rows = targets.tags is None and data.table.n_docs.min() >= _ROWS_TO_DOUBT_IDF
        if doubts_idf := bool(has_rows and len(regressions) == 2 and not len(data.subwords)):
            regressions[0] = regressions[0]._replace(slack=_SLACK_IN_DOUBT)
        return cls(data, columns, n_terms, regressions, doubts_idf, naive_bayes, reservation)

    def solve(self, cost: float) -> list[Floats]:
        """Each regression's weights, with a last row of intercepts."""
        return regression.solve([x.times(cost) for x in self.regressions], self.data.limits)

    def blend(self, solved: list[Floats], calibration: Calibration) -> Floats:
        """The calibrated sum of naive Bayes and the ``solved`` regressions, which are used up."""
        scales = calibration.scales.tolist()
        # The first regression has every column.
        weights = solved.pop(0)
        weights *= scales.pop(0)
        # An untuned model has a scale only for the first.
        while solved and scales:
            part = solved.pop(0)
            part *= scales.pop(0)
            weights[: len(part) - 1] += part[:-1]
            weights[-1] += part[-1]
        if any(scales):
            part = self.naive_bayes()
            part *= scales[0]
            weights[: len(part)] += part
        weights[-1] += calibration.shifts
        return weights


def _variances(
    data: TrainingSet, statistics: priors.TermStatistics, kinds: NDArray[np.uint8], n_rows: int
) -> list[Floats]:
    """The IDF prior and, unless there are many classes or few texts, the log-ratio prior."""
    variances = [priors.scaled(statistics.idf_prior(n_rows), _VARIANCE_OF_KINDS[kinds])]
    if data.can_be_tuned and (data.targets.tags is not None or data.targets.width <= FEW_CLASSES):
        factors = np.sqrt(statistics.idf(n_rows)) * (kinds != SUBWORD)
        variances.append(priors.scaled(statistics.log_ratio_prior(), factors))
    return variances


def _regressions(
    data: TrainingSet,
    kept: Mask,
    columns: tuple[Indices, Indices],
    variances: list[Floats],
    df: Floats,
    coupling: Floats,
) -> list[Problem]:
    """A problem for each prior of ``variances``, on its entry of ``columns``."""
    targets, regressions = data.targets, list[Problem]()
    costs: tuple[float, float] = _COSTS_OF_TAGS
    class_weights = None
    if targets.tags is None:
        costs = _COSTS_OF_TWO if targets.width == 1 else _COSTS_OF_SEVERAL
        class_weights = data.class_weights.astype(np.float32)
    length = float((data.scales[kept] ** -2).sum(dtype=float))
    for prior, cost, used in zip(variances, costs, columns, strict=False):
        n = len(used)
        has_same_columns = regressions and n == len(columns[0])
        rows = regressions[0].rows if has_same_columns else data.take(used, kept)
        # Scaled so that a usual row's decision has a variance near C.
        total = np.maximum(priors.scaled(prior[:n], df[:n]).sum(axis=0, dtype=float), 1e-9)
        scaled = prior[:n] * np.asarray(cost * length / total, np.float32)
        regressions.append(Problem(rows, scaled, coupling, targets.tags, class_weights))
    if data.can_be_tuned:
        # So that a rare class is not drowned. Calibration undoes the effect on the odds.
        totals = np.bincount(data.classes[kept], data.weights[kept], len(data.table.classes))
        balanced = np.minimum(targets.balancing_weights(totals), _MOST_BALANCE).astype(np.float32)
        balanced *= 1 if class_weights is None else class_weights > 0
        regressions[0] = regressions[0]._replace(class_weights=balanced)
    return regressions


def most_columns(parameters: Parameters, width: int) -> float:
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

"""Each method's figure, and tests of the differences between methods."""

import warnings
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ..common.arrays import Scores
from ..common.process_settings import temporary_warning_filters
from .metrics import score
from .outcome import Outcome
from .settings import Cell


class MethodScore(NamedTuple):
    """A method's best cell overall, its figure, and its scores by repeat and fold."""

    best: Cell
    mean: float
    scores: Scores


def method_score(outcome: Outcome, cells: list[Cell], metric: str) -> MethodScore:
    """Under selection="fold", each fold is scored with the cell that won on the other folds."""
    tallies = np.stack([outcome.tallies[cell] for cell in cells])
    scores = score(tallies, metric)
    best = int(_first_best(score(outcome.by_split(cells), metric).mean(axis=(1, 2))))
    chosen = tallies[best]
    if cells[0].selection == "fold":
        # Only folds of the same repeat vote, since another repeat's hold this fold's documents.
        winners = _first_best(scores.sum(axis=2, keepdims=True) - scores)
        chosen = tallies[(winners, *np.indices(winners.shape))]
    pooled = chosen.sum(axis=(0, 1)) if outcome.has_test else chosen
    return MethodScore(cells[best], float(score(pooled, metric).mean()), score(chosen, metric))


def _first_best(scores: Scores) -> Any:
    """A tie goes to the fewest terms, whatever the order of additions."""
    return scores.round(12).argmax(axis=0)


def paired_tests(
    methods: Mapping[str, MethodScore], overlapping: bool
) -> Iterator[tuple[Any, ...]]:
    """Nadeau and Bengio's t-test of each pair, and its p-value after Holm's correction."""
    from scipy.special import stdtr

    if not (pairs := list(combinations(methods, 2))):
        return
    gaps = np.array([methods[a].scores - methods[b].scores for a, b in pairs])
    n, n_folds = gaps[0].size, gaps.shape[2]
    # Folds share training documents, so more of them shrink the variance only so far.
    variance = gaps.var(axis=(1, 2), ddof=1) * (1 / n + overlapping / (n_folds - 1))
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.nan_to_num(gaps.mean(axis=(1, 2)).round(12) / np.sqrt(variance))
    p = 2 * stdtr(n - 1, -np.abs(t))
    order, holm = np.argsort(p), np.empty_like(p)
    holm[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    for (a, b), own, adjusted in zip(pairs, p, holm, strict=True):
        yield a, b, methods[a].mean - methods[b].mean, own, adjusted


def anova(methods: Mapping[str, MethodScore]) -> Iterator[tuple[Any, ...]]:
    if len(methods) > 1:
        test = _test("f_oneway", methods)
        yield float(test.statistic), float(test.pvalue)


def tukey(methods: Mapping[str, MethodScore]) -> Iterator[tuple[Any, ...]]:
    if len(methods) > 1:
        test = _test("tukey_hsd", methods)
        for (i, a), (j, b) in combinations(enumerate(methods), 2):
            yield a, b, test.statistic[i, j], test.pvalue[i, j]


def _test(name: str, methods: Mapping[str, MethodScore]) -> Any:
    """SciPy's test of the first repeat only: it would take later ones for new documents."""
    from scipy import integrate, stats

    # Scores that never vary give NaN, which says enough.
    with temporary_warning_filters(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", stats.DegenerateDataWarning)
        warnings.simplefilter("ignore", integrate.IntegrationWarning)
        return getattr(stats, name)(*(own.scores[0] for own in methods.values()))

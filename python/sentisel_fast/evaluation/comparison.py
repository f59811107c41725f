"""Each method's figure, and tests of the differences between methods."""

import warnings
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ..common.arrays import Scores
from ..common.process_settings import temporary_warning_filters
from .grid import Cell
from .metrics import score
from .run import Outcome


class Standing(NamedTuple):
    """A method's best cell overall, its figure, and its scores by repeat and fold."""

    best: Cell
    mean: float
    scores: Scores


def standing(outcome: Outcome, cells: list[Cell], metric: str) -> Standing:
    """Under selection="fold", no fold has a say in the cell that it is scored with."""
    tallies = np.stack([outcome.tallies[cell] for cell in cells])
    scores = score(tallies, metric)
    best = int(_first_best(score(outcome.by_split(cells), metric).mean(axis=(1, 2))))
    chosen = tallies[best]
    if cells[0].selection == "fold":
        # Only of the same repeat: another repeat's folds hold this fold's documents.
        winners = _first_best(scores.sum(axis=2, keepdims=True) - scores)
        chosen = tallies[(winners, *np.indices(winners.shape))]
    pooled = chosen.sum(axis=(0, 1)) if outcome.has_test else chosen
    return Standing(cells[best], float(score(pooled, metric).mean()), score(chosen, metric))


def _first_best(scores: Scores) -> Any:
    """A tie goes to the fewest terms, whatever the order of additions."""
    return scores.round(12).argmax(axis=0)


def paired_tests(standings: Mapping[str, Standing], overlapping: bool) -> Iterator[tuple[Any, ...]]:
    """Nadeau and Bengio's t-test of each pair, and its p-value after Holm's correction."""
    from scipy.special import stdtr

    if not (pairs := list(combinations(standings, 2))):
        return
    gaps = np.array([standings[a].scores - standings[b].scores for a, b in pairs])
    n, n_folds = gaps[0].size, gaps.shape[2]
    # Folds share training documents, so more of them shrink the variance only so far.
    variance = gaps.var(axis=(1, 2), ddof=1) * (1 / n + overlapping / (n_folds - 1))
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.nan_to_num(gaps.mean(axis=(1, 2)).round(12) / np.sqrt(variance))
    p = 2 * stdtr(n - 1, -np.abs(t))
    order, holm = np.argsort(p), np.empty_like(p)
    holm[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    for (a, b), own, adjusted in zip(pairs, p, holm, strict=True):
        yield a, b, standings[a].mean - standings[b].mean, own, adjusted


def anova(standings: Mapping[str, Standing]) -> Iterator[tuple[Any, ...]]:
    if len(standings) > 1:
        test = _test("f_oneway", standings)
        yield float(test.statistic), float(test.pvalue)


def tukey(standings: Mapping[str, Standing]) -> Iterator[tuple[Any, ...]]:
    if len(standings) > 1:
        test = _test("tukey_hsd", standings)
        for (i, a), (j, b) in combinations(enumerate(standings), 2):
            yield a, b, test.statistic[i, j], test.pvalue[i, j]


def _test(name: str, standings: Mapping[str, Standing]) -> Any:
    """On the first repeat, since these tests would take the others for new documents."""
    from scipy import integrate, stats

    # Scores that never vary give NaN, which says enough.
    with temporary_warning_filters(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", stats.DegenerateDataWarning)
        warnings.simplefilter("ignore", integrate.IntegrationWarning)
        return getattr(stats, name)(*(own.scores[0] for own in standings.values()))

"""The test, the ratio and the false discovery rate, against SciPy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from planting import WORDS, noise, planted
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable

import sentisel_fast as sf
from sentisel_fast import _core
from sentisel_fast.findings.statistics.figures import Figures
from sentisel_fast.findings.statistics.significance import q_values


def figures(classes, groups, holds):
    """Of class 1, among texts of one length."""
    n, rows = len(classes), np.flatnonzero(holds).astype(np.uint32)
    ids = (np.asarray(x, np.uint32) for x in (classes, groups, np.full(n, 9)))
    strata = _core.Strata(*ids, np.zeros(n, np.uint64), None)
    return Figures(*strata.figures([1], [rows], [0], _core.Limits(1, 10**9))[:, None])


@pytest.mark.parametrize(
    "table",
    [[18, 2, 2, 18], [5, 5, 0, 3000], [40, 10, 15, 35], [900, 100, 700, 300], [9, 91, 30, 970]],
)
def test_one_stratum_gives_fishers_p(table):
    found = figures(
        np.repeat([1, 1, 0, 0], table), np.zeros(sum(table)), np.repeat([1, 0, 1, 0], table)
    )
    exact = stats.fisher_exact(np.reshape(table, (2, 2)), alternative="greater").pvalue
    assert found.p[0] == pytest.approx(exact, rel=0.1)
    assert found.p_less[0] > 0.9


def simulated(random, n, n_groups, true_ratio):
    """The groups differ both in their classes and in how common the phrase is."""
    groups = random.integers(n_groups, size=n)
    classes = (random.random(n) < 0.15 + 0.12 * (groups % 6)).astype(int)
    return classes, groups, random.random(n) < 0.01 * (1 + groups % 6) * true_ratio**classes


def test_many_small_strata_give_the_exact_conditional_p():
    classes, groups, holds = simulated(np.random.default_rng(0), 2000, 400, 4)
    pmf = [1]
    for own in groups == np.unique(groups)[:, None]:
        margins = own.sum(), classes[own].sum(), holds[own].sum()
        pmf = np.convolve(pmf, stats.hypergeom.pmf(range(margins[2] + 1), *margins))
    exact = pmf[(classes * holds).sum() :].sum()
    assert figures(classes, groups, holds).p[0] == pytest.approx(exact, rel=0.05)


def test_the_ratio_is_mantel_and_haenszels():
    classes, groups, holds = simulated(np.random.default_rng(0), 3000, 6, 3)
    tables = [pd.crosstab(1 - classes[groups == g], ~holds[groups == g]) for g in range(6)]
    ratio, _, _ = figures(classes, groups, holds).ratios(1.96)
    assert ratio[0] == pytest.approx(StratifiedTable(tables).riskratio_pooled)


def test_the_plain_interval_covers_the_true_ratio_19_times_in_20():
    random = np.random.default_rng(0)
    ratios = [figures(*simulated(random, 3000, 6, 3)).ratios(1.96) for _ in range(1000)]
    assert 0.93 < np.mean([low < 3 < high for _, low, high in ratios]) < 0.97


def test_lower_bounds_allow_for_having_been_picked():
    labels, lows = np.arange(1200) % 2, []
    for seed in range(15):
        chances = np.where(labels, 0.1, 0.05)[:, None]
        holds = np.random.default_rng(seed).random((1200, len(WORDS))) < chances
        holds[:, 20:] = np.random.default_rng(99 + seed).random((1200, len(WORDS) - 20)) < 0.05
        lows += [*sf.contrast([". ".join(WORDS[x]) for x in holds], labels).table["ratio_low"]]
    assert len(lows) > 30
    assert np.mean(np.array(lows) > 2) <= 0.01


def test_a_phrase_that_the_rest_never_uses_has_only_a_lower_bound():
    labels = np.arange(1000) % 2
    found = sf.contrast(planted(noise(1000), "Leaks.", 0.1 * labels), labels)
    (row,) = found.table.itertuples()
    assert 1 < row.ratio == row.ratio_low < 10 < row.ratio_high
    assert f"over {row.ratio_low:.1f}×" in str(found)


def test_q_is_benjamini_and_hochbergs():
    p = np.random.default_rng(0).random(500) ** 4
    np.testing.assert_allclose(q_values(p, 500), stats.false_discovery_control(p))

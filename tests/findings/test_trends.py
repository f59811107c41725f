"""Trends, on planted changes and beside statsmodels."""

import numpy as np
import pytest
from scipy import sparse
from statsmodels.stats.contingency_tables import StratifiedTable, Table
from statsmodels.stats.proportion import proportion_confint

import sentisel_fast as sf
from sentisel_fast.findings.statistics import trends

N = 8000


def followed(periods, lengths, holds, values=None, field="year"):
    values = np.arange(periods.max() + 1) if values is None else np.array(values)
    fields = {field: (periods.astype(np.int32), values)}
    following = trends.Trends(np.zeros(len(periods), int), 1, lengths, fields)
    for row in holds:
        following.add(0, np.flatnonzero(row))
    return following.finish()[field]


def sample(seed, n_periods=8, growth=0.0, n=N):
    random = np.random.default_rng(seed)
    periods = random.integers(n_periods, size=n)
    lengths = np.exp(random.normal(3.5 + growth * periods / (n_periods - 1), 0.5)).astype(int)
    return random, periods, lengths


def adjusted(trend):
    return trends.adjusted_shares(trend.inside + trend.outside, trend.sizes[0], trend.expected)


@pytest.mark.parametrize("growth", [0, 0.5])
@pytest.mark.parametrize(
    ("rates", "direction"),
    [
        (np.linspace(4, 12, 8), "rising"),
        (np.linspace(14, 4, 8), "falling"),
        (np.geomspace(1, 16, 12), "rising"),
        ([4, 4, 4, 12, 12, 12], "rising"),
        ([4, 12], "rising"),
        ([4, 4, 4, 12], "spike"),
        ([5] * 7 + [14], "spike"),
        ([5] * 23 + [20], "spike"),
    ],
)
def test_a_planted_change_is_named_among_forty_steady_phrases(rates, direction, growth):
    named = []
    for seed in range(5):
        random, periods, lengths = sample(seed, len(rates), growth)
        chances = [np.array(rates)[periods] / 100, *[np.full(N, 0.05)] * 40]
        holds = random.random((41, N)) < chances * (lengths / lengths.mean())
        named.append(followed(periods, lengths, holds).directions[0])
    assert named == [direction] * 5


@pytest.mark.parametrize("n_periods", [2, 5, 40])
@pytest.mark.parametrize("cause", ["length", "square of length", "its own sentence", "rare"])
def test_lengths_that_grow_while_nothing_else_changes_give_no_direction(cause, n_periods):
    n_false = 0
    for seed in range(20):
        random, periods, lengths = sample(seed, n_periods, growth=1.2)
        chances = {"length": lengths / 600, "square of length": (lengths / 300) ** 2, "rare": 0.001}
        holds = random.random((1 if "own" in cause else 10, N)) < chances.get(cause, 0.3)
        lengths += 10 * holds[0] * ("own" in cause)
        n_false += set(followed(periods, lengths, holds).directions) != {"none"}
    assert n_false <= 2


def test_the_band_holds_the_steady_share_though_the_plain_share_triples():
    random, periods, lengths = sample(0, growth=1.2)
    holds = random.random((100, N)) < lengths / 600
    trend = followed(periods, lengths, holds)
    plain, (_, low, high) = (trend.inside / trend.sizes).mean(axis=0), adjusted(trend)
    truth = lengths.mean() / 600
    assert plain[-1] > 3 * plain[0]
    assert 0.93 < np.mean((low < truth) & (truth < high)) < 0.98


def test_a_rise_survives_where_the_phrase_is_what_makes_a_text_long():
    random, periods, _ = sample(0)
    holds = random.random((1, N)) < 0.05 + 0.02 * periods
    trend = followed(periods, 6 + 5 * holds[0], holds)
    assert trend.directions == ["rising"]
    assert adjusted(trend)[0] == pytest.approx(trend.inside / trend.sizes, rel=1e-6)


def test_periods_that_wobble_by_more_than_chance_seldom_have_a_direction():
    random, periods, lengths = sample(0, 24, n=100_000)
    chances = 0.1 * np.exp(random.normal(0, 0.2, (40, 24)))
    holds = random.random((40, len(periods))) < chances[:, periods]
    assert followed(periods, lengths, holds).directions.count("none") >= 37


def test_a_last_period_of_three_texts_is_no_spike():
    random, periods, lengths = sample(0)
    periods[:3] = 8
    holds = random.random((1, N)) < 0.01
    holds[0, :3] = True, False, False
    assert followed(periods, lengths, holds).directions == ["none"]


def test_documents_that_are_left_out_are_in_no_share():
    fields = {"year": (np.array([0, 0, 1, 1, -1], np.int32), np.array([2020, 2021]))}
    following = trends.Trends(np.array([0, -1, 1, 1, 0]), 2, np.full(5, 9), fields)
    following.add(1, np.array([0, 2, 4]))
    _, *counts, _, _ = following.finish()["year"]
    assert [x.tolist() for x in counts] == [[[1, 0], [0, 2]], [[0, 1]], [[1, 0]]]


def test_only_dates_and_numbers_have_a_direction():
    random, periods, lengths = sample(0, 3)
    holds = random.random((1, N)) < 0.1 + 0.1 * periods
    for field, values, direction in [
        ("month", ["2020-01", "2020-02", "2020-03"], "rising"),
        ("price", [0.5, 2, 90], "rising"),
        ("shop", ["a", "b", "c"], "none"),
        ("product", [11, 52, 97], "none"),
    ]:
        assert followed(periods, lengths, holds, values, field).directions == [direction]


def test_the_tests_and_the_band_are_those_of_statsmodels():
    random, periods, _ = sample(0, 4, n=2000)
    holds = random.random(2000) < 0.1 + 0.02 * periods
    observed, totals = np.bincount(periods[holds]), np.bincount(periods)
    pooled = trends._Table(sparse.csr_array(totals[:, None]))
    linear = Table([totals - observed, observed]).test_ordinal_association()
    corrected = (linear.statistic - linear.null_mean - 0.5) / linear.null_sd
    assert pooled.tests(observed, observed.sum(keepdims=True))[0, 0] == pytest.approx(corrected)

    late, bands = periods // 2, (periods + random.integers(4, size=2000)) // 3
    counts = np.zeros((2, 2, 3))
    np.add.at(counts, (late, holds.astype(int), bands), 1)
    by_band = trends._Table(sparse.csr_array(counts.sum(axis=1)))
    z = by_band.tests(counts[:, 1].sum(axis=1), counts[:, 1].sum(axis=0))[0, 0]
    assert z**2 == pytest.approx(StratifiedTable(counts).test_null_odds(correction=True).statistic)

    _, *band = adjusted(followed(periods, np.full(2000, 9), [holds]))
    wilson = proportion_confint(observed, totals, method="wilson")
    assert np.array(band)[:, 0] == pytest.approx(np.array(wilson), rel=1e-5)


def test_a_share_that_halves_is_falling_though_it_doubles_in_its_class():
    random = np.random.default_rng(0)
    years = random.integers(2003, 2008, N)
    unhappy = random.random(N) < np.interp(years, [2003, 2007], [0.4, 0.1])
    dirty = unhappy & (random.random(N) < np.interp(years, [2003, 2007], [0.3, 0.6]))
    words = random.integers(3000, size=(N, 12)).astype(str)
    texts = [" ".join(words[at]) + (". Dirty." if dirty[at] else ". Plain.") for at in range(N)]
    found = sf.contrast(texts, unhappy, fields={"year": years})
    trend = found.trend("year", "dirty")
    assert list(trend)[-5:] == ["share_all", "share_adjusted", "low", "high", "direction"]
    assert trend["share_all"].tolist() == [dirty[years == x].mean() for x in range(2003, 2008)]
    assert trend["share"].iloc[-1] > 1.6 * trend["share"].iloc[0]
    assert set(trend["direction"]) == {"falling"}
    assert (trend["low"] <= trend["share_adjusted"]).all()
    assert (trend["share_adjusted"] <= trend["high"]).all()
    assert "is falling" in found.to_html()

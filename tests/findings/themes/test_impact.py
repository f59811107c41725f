import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from sentisel_fast.common import resources
from sentisel_fast.findings.themes.impact import impacts


def fitted(outcome, strata, tags):
    postings = [np.flatnonzero(column).astype(np.uint32) for column in tags.T]
    with resources.limits(1, None, False) as limits:
        return impacts(outcome, strata, postings, limits)


def sample(seed, n=400):
    rng = np.random.default_rng(seed)
    strata = rng.integers(0, 9, n)
    tags = rng.random((n, 4)) < 0.1 + strata[:, None] / 30
    return tags @ [-1, 0, 0.5, -2] + strata + rng.normal(size=n), strata, tags


@pytest.mark.parametrize("seed", range(5))
def test_impact_is_the_share_times_minus_the_coefficient_of_statsmodels(seed):
    outcome, strata, tags = sample(seed)
    outcome[::7] = np.nan
    known = ~np.isnan(outcome)
    columns = np.column_stack([tags, pd.get_dummies(strata)]).astype(float)
    fit = sm.OLS(outcome[known], columns[known]).fit()
    ends = np.column_stack([fit.params, fit.conf_int()[:, ::-1]])[:4]
    expected = -tags[known].mean(axis=0)[:, None] * ends
    np.testing.assert_allclose(fitted(outcome, strata, tags), expected, atol=1e-10)
    np.testing.assert_allclose(fitted(outcome + 1e9, strata, tags), expected, atol=1e-6)


def test_themes_that_cannot_be_told_apart_have_no_impact_and_spoil_no_other():
    outcome, strata, tags = sample(0)
    nowhere, one_stratum = np.zeros(len(tags), bool), strata == 3
    found = fitted(outcome, strata, np.column_stack([tags, tags[:, 0], one_stratum, nowhere]))
    assert np.isnan(found[[0, 4, 5]]).all()
    assert found[6].tolist() == [0, 0, 0]
    np.testing.assert_allclose(found[1:4], fitted(outcome, strata, tags)[1:], atol=1e-10)


def test_too_many_themes_are_refused():
    with pytest.raises(ValueError, match="3,000 themes at most"):
        fitted(np.zeros(2), np.zeros(2, int), np.ones((2, 3001), bool))

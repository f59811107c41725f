"""Each method keeps as many copies of a text as suit it, and reports what it did with the rest."""

import re

import numpy as np
import pytest

import sentisel_fast as sf

RANDOM = np.random.default_rng(0)
WORDS = [a + b + c for a in "bdfgk" for b in "aeiou" for c in "lmnprst"]
TEXTS = [" ".join(RANDOM.choice(WORDS, 40)) for _ in range(600)]
EVALUATION = {"methods": "chi2", "k": 20}


def with_copies(originals):
    texts = TEXTS + [TEXTS[row] for row in originals]
    return texts, [row % 2 for row in [*range(600), *originals]]


@pytest.mark.parametrize("originals", [[0] * 700, RANDOM.integers(600, size=700).tolist()])
def test_models_and_findings_agree_on_the_number_of_texts(originals):
    rows = with_copies(originals)
    for report in sf.Classifier().fit(*rows).report_, sf.contrast(*rows).report:
        assert report.read == report.used + report.skipped.get("duplicate", 0) == 1300
        assert report.used * (1 - report.repeats) == pytest.approx(600)


def test_evaluate_reports_the_copies_that_it_leaves_out():
    line = sf.evaluate(*with_copies([0] * 700), **EVALUATION).reports()["data"]
    # A text keeps √600 / 2 = 12 of its rows.
    assert line == "1,300 rows read, 611 used, 689 skipped (689 duplicate)"


def test_evaluate_reports_the_copies_that_it_keeps():
    line = sf.evaluate(*with_copies([*range(600), *range(100)]), **EVALUATION).reports()["data"]
    assert re.match("1,300 rows read, 1,300 used; about 54% of the texts are repeats", line)

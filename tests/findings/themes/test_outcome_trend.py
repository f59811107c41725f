import pickle

import numpy as np
import pandas as pd
import pytest
from commands import EXAMPLES, run
from scipy import stats

import sentisel_fast as sf
from sentisel_fast.findings.statistics.trends import outcome_trend

CODEBOOK = {"late": ["late"]}


def followed(months, stars, field="month"):
    texts = [f"Order {n} was {'late' if n % 3 else 'fine'}" for n in range(len(stars))]
    return sf.themes(texts, codebook=CODEBOOK, outcome=stars, fields={field: months})


@pytest.mark.parametrize(("slope", "direction"), [(0.1, "rising"), (-0.1, "falling"), (0, "none")])
def test_the_mean_outcome_has_its_interval_and_direction(slope, direction):
    rng = np.random.default_rng(0)
    months = rng.integers(1, 9, 800)
    stars = pd.Series(3 + slope * months + rng.normal(size=800), name="stars").mask(months == 4)
    found = pickle.loads(pickle.dumps(followed(months, stars)))
    table, groups = found.outcome_trend("month"), stars.groupby(months)
    assert table["documents"].tolist() == groups.count().tolist()
    ends = stats.t.interval(0.95, groups.count() - 1, groups.mean(), groups.sem())
    assert np.allclose(table[["low", "high"]].T, ends, equal_nan=True)
    assert set(table["direction"]) == {direction}
    change = f"is {direction}" if slope else "shows no clear change"
    assert f"The mean stars of these texts {change} by month" in found.to_html()
    assert f"{groups.mean()[1]:.2f} in 1, and {groups.mean()[8]:.2f} in 8." in found.to_html()


@pytest.mark.parametrize("swing", [0, 0.3])
def test_chance_and_good_or_bad_months_seldom_make_a_direction(swing):
    rng, months = np.random.default_rng(0), np.arange(2400, dtype=np.int32) % 24
    draws = (rng.normal(size=2400) + swing * rng.normal(size=24)[months] for _ in range(400))
    assert np.mean([outcome_trend(x, months, 24, True).direction != "none" for x in draws]) < 0.15


def test_products_have_means_but_no_direction():
    found = followed(["a", "b"] * 50, [1, 5] * 50, "product")
    table = found.outcome_trend("product")
    assert table[["mean", "direction"]].to_numpy().tolist() == [[1, "none"], [5, "none"]]
    assert "The mean" not in str(found)
    with pytest.raises(ValueError, match="outcome="):
        sf.themes(["late"], codebook=CODEBOOK, fields={"day": [1]}).outcome_trend("day")


def test_one_class_of_all_ratings_counts_a_codebook_in_all_texts(tmp_path):
    (tmp_path / "themes.csv").write_text("theme,phrase\nlate,late\n")
    command = "themes", EXAMPLES / "meal_kits.csv", "--codebook", tmp_path / "themes.csv"
    advice = " ".join(run(*command).stdout.split())
    assert "--class low=0..3 --class high=7..10." in advice
    assert "--class all=0..10." in advice
    shown = run(*command, "--class", "all=0..10", "--trend", "date:quarter").stdout
    assert "The mean score of these texts" in shown
    assert " vs " not in shown


def test_a_page_that_was_written_does_not_flood_a_notebook(tmp_path):
    page = followed([1, 2], [1, 2]).to_html(tmp_path / "page.html")
    assert page == (tmp_path / "page.html").read_text("utf-8")
    assert len(repr(page)) < 80


def test_a_question_is_called_the_score_in_a_sentence():
    stars = pd.Series([1, 2, 4, 5], name="How likely are you to recommend us?")
    assert "The mean score of these texts" in str(followed([1, 1, 2, 2], stars))

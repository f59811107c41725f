"""Each promise of discovery, and each of its steps, on reviews whose themes are known."""

import pickle

import numpy as np
import pandas as pd
import pytest
from commands import EXAMPLES, run
from theme_samples import CAUSES, best_f1, in_an_unknown_language, reviews

import sentisel_fast as sf

WORDINGS = {frozenset(wordings.split()) for wordings, _ in CAUSES.values()}
FIGURES = ["class", "theme", "documents", "share", "share_rest", "ratio", "ratio_low"]
MEAL_KITS = EXAMPLES / "meal_kits.csv"


def words_of(table, label="unhappy"):
    return [set(" ".join(x).split()) for x in table.loc[table["class"] == label, "phrases"]]


def assert_a_theme_for_each_cause(found, wordings=WORDINGS):
    every = frozenset().union(*wordings)
    assert {
        frozenset(words & every) for words in words_of(found.table) if words & every
    } == wordings


def survey():
    return sf.read(MEAL_KITS).relabel({"detractor": "0..6", "promoter": "9..10"})


def test_each_cause_is_a_theme_and_verdicts_are_set_aside():
    texts, labels, has = reviews()
    found = sf.themes(texts, labels)
    assert_a_theme_for_each_cause(found)
    assert set().union(*words_of(found.verdicts)) >= {"terrible", "awful", "shun", "boycott"}
    assert not set().union(*words_of(found.table)) & {"terrible", "awful", "shun", "boycott"}
    truth = sorted((own[labels == "unhappy"].sum() for own in has.values()), reverse=True)
    table = found.table[found.table["class"] == "unhappy"]
    assert sorted(table["documents"][:4], reverse=True) == pytest.approx(truth, rel=0.02)


def test_a_language_with_no_lists_has_its_verdicts_found_by_their_place():
    texts, labels, _ = reviews()
    found = sf.themes(in_an_unknown_language(texts), labels)
    assert_a_theme_for_each_cause(found, {frozenset(in_an_unknown_language(x)) for x in WORDINGS})
    assert set().union(*words_of(found.verdicts)) >= set(in_an_unknown_language(["awful", "shun"]))


def test_causes_that_open_their_texts_are_no_verdicts():
    assert_a_theme_for_each_cause(sf.themes(*reviews(causes_first=True)[:2]))


def test_in_short_answers_the_lists_tell_verdicts_and_filler_from_causes():
    answers = ["Terrible", "Worst app", "Waste of time", "I finally tried", "Price", "Bad battery"]
    others = ["The app works", "My app", "App is quick", "A handy app"]
    texts = [*answers * 30, *others * 60]
    found = sf.themes(texts, ["unhappy"] * 180 + ["happy"] * 240)
    assert set().union(*words_of(found.table)) - {"bad"} == {"price", "battery"}
    assert set().union(*words_of(found.verdicts)) >= {"terrible", "worst", "waste"}


@pytest.mark.parametrize("n_sentences", [0, 1])
def test_answers_of_one_word_are_each_a_theme(n_sentences):
    texts, labels, _ = reviews(300 * n_sentences + 1)
    answers = ["Price"] * 90 + ["Staff"] * 60 + ["Parking"] * 40 + ["They are"] * 30
    found = sf.themes(
        [*texts, *answers, *["Quality"] * 200], [*labels, *["unhappy"] * 220, *["happy"] * 200]
    )
    assert all({word} in words_of(found.table) for word in ["price", "staff", "parking"])
    assert "they" not in set().union(*words_of(found.table))


def test_a_small_survey_has_themes_whose_words_are_each_too_rare():
    rows = pd.read_csv(MEAL_KITS).query("score <= 6")
    found = sf.themes(survey())
    names = found.table.query("`class` == 'detractor'")["theme"]
    tags = sf.tag(rows["comment"], found.codebook)[names]
    assert (best_f1(tags, rows["problems"].str.get_dummies(";")) > 0.6).sum() >= 7


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_labels_have_no_themes(seed):
    texts, labels, _ = reviews(600)
    found = sf.themes(texts, np.random.default_rng(seed).permutation(labels), outcome=range(600))
    assert found.table.empty
    assert found.verdicts.empty
    assert found.codebook == {}
    rows = pd.read_csv(MEAL_KITS)
    shuffled = np.random.default_rng(seed).permutation(rows["score"] > 6)
    assert sf.themes(rows["comment"], shuffled).table.empty


def test_impact_holds_the_true_cost():
    texts, labels, has = reviews()
    stars = 4 - has["bill"] - 0.5 * has["seat"] + np.random.default_rng(2).normal(size=len(texts))
    table = sf.themes(texts, labels, outcome=stars).table
    for name, word, cost in [
        ("bill", "surcharge", 1),
        ("seat", "lumpy", 0.5),
        ("queue", "queued", 0),
    ]:
        row = table[[word in " ".join(x) for x in table["phrases"]]].iloc[0]
        assert row["impact_low"] < cost * has[name].mean() < row["impact_high"]
        assert (row["impact_low"] > 0) == (cost > 0)


def test_threads_and_row_order_change_nothing():
    rows = pd.read_csv(MEAL_KITS)
    tables = [
        sf.themes(x["comment"], x["score"] > 6, outcome=x["score"], n_jobs=n_jobs).table
        for x, n_jobs in [(rows, 1), (rows.sample(frac=1, random_state=0), 3)]
    ]
    assert len(tables[0]) > 5
    pd.testing.assert_frame_equal(*tables, rtol=1e-9)


def test_a_short_table_is_the_head_of_a_long_one():
    short, long = (sf.themes(survey(), k=k).table for k in (3, 12))
    head = long.groupby("class").head(3).reset_index(drop=True)
    pd.testing.assert_frame_equal(short[FIGURES], head[FIGURES])


def test_names_are_different_phrases_of_their_theme_and_no_two_are_alike():
    # The first two classes say the same things.
    texts, labels, _ = reviews(3000)
    labels[(labels == "unhappy") & (np.arange(3000) % 2 == 0)] = "angry"
    table = sf.themes(texts, labels).table
    assert table["class"].value_counts()[["angry", "unhappy"]].min() >= 4
    assert table["theme"].is_unique
    for name, phrases in zip(table["theme"], table["phrases"], strict=True):
        parts = name.split(" (")[0].split(", ")
        assert set(parts) <= set(phrases)
        assert len(set(parts)) == len(parts) <= 3


@pytest.mark.parametrize("analyzer", ["review", sf.Analyzer(stem="english"), "sklearn", "saig"])
def test_tag_and_the_saved_codebook_give_the_same_figures(tmp_path, analyzer):
    found = sf.themes(survey(), analyzer=analyzer)
    found.save_codebook(tmp_path / "themes.csv")
    again = sf.themes(survey(), codebook=tmp_path / "themes.csv", analyzer=analyzer).table
    again = found.table[["class", "theme"]].merge(again)
    pd.testing.assert_frame_equal(again[[*FIGURES, "impact"]], found.table[[*FIGURES, "impact"]])
    texts, labels = zip(*survey().dropna(), strict=True)
    tags = sf.tag(texts, found.codebook, analyzer=analyzer).groupby(np.array(labels)).sum()
    assert [tags.loc[x, y] for x, y in again[["class", "theme"]].values] == [*again["documents"]]


def test_the_outcome_is_the_rating_only_where_the_classes_were_made_of_it():
    found = sf.themes(survey())
    assert found.table["impact"].equals(sf.themes(survey(), outcome="score").table["impact"])
    assert "score" in repr(pickle.loads(pickle.dumps(found)))
    corpus = sf.read(MEAL_KITS)
    for other in corpus, corpus.relabel({"detractor": "0..6"}, rest="others"):
        assert "impact" not in sf.themes(other).table


@pytest.mark.parametrize("outcome", ["brand", "date", "nothing"])
def test_an_outcome_that_is_no_number_is_refused(outcome):
    with pytest.raises(ValueError, match=outcome):
        sf.themes(survey(), outcome=outcome)


def test_the_command_saves_a_codebook_and_replaces_it_only_by_force(tmp_path):
    arguments = "themes", MEAL_KITS, "--class", "detractor=0..6", "--class", "promoter=9..10"
    saving = *arguments, "--save-codebook", tmp_path / "themes.csv"
    done = run(*saving, "--trend", "date:quarter", "-o", tmp_path / "page.html", check=True)
    first = sf.themes(survey()).table["theme"][0]
    assert first in done.stdout
    assert first in (tmp_path / "page.html").read_text("utf-8")
    (tmp_path / "themes.csv").write_text("theme,phrase\nmine,late\n")
    refused = run(*saving)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "--force" in refused.stderr
    assert "mine" in run(*arguments, "--codebook", tmp_path / "themes.csv", check=True).stdout
    run(*saving, "--force", check=True)
    assert first in (tmp_path / "themes.csv").read_text("utf-8")

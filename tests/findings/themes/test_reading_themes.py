"""What an analyst reads: the order of themes, their quotes, and the sentences about them."""

import pandas as pd
import pytest
from commands import EXAMPLES

import sentisel_fast as sf

MEAL_KITS = EXAMPLES / "meal_kits.csv"
CODEBOOK = {"late": ["late", "delay*"], "billing": ["charged", "refund*"]}


def said(found):
    return " ".join(repr(found).split())


def first_quote(texts, codebook, theme):
    return sf.themes(texts, codebook=codebook).examples(theme, k=1)["passage"][0]


def test_a_sentence_with_several_of_a_themes_phrases_is_quoted_first():
    texts = [f"We skipped week {n} and still had to pay for the box they sent." for n in range(90)]
    texts.append(best := "All of the ice had melted and the box leaked on the step.")
    assert first_quote(texts, {"box, ice": ["box", "ice", "leak*"]}, "box, ice") == best


def test_a_sentence_about_another_theme_too_is_quoted_last():
    texts = [f"The bathroom was spacious but a bit dingy, {x} we thought." for x in "abcdefg"]
    texts.append(best := "The bathroom on the 2nd floor was as spacious as a ballroom.")
    assert first_quote(texts, {"space": ["spacious"], "wear": ["dingy"]}, "space") == best


def test_a_quote_does_not_start_with_the_end_of_an_ellipsis():
    assert first_quote(["We rang...they were late"], {"a": ["late"]}, "a") == "they were late"


def test_a_common_theme_of_long_texts_comes_before_a_rare_one_of_short_texts():
    rows = pd.read_csv(MEAL_KITS).query("score <= 6 or score >= 9")
    table = sf.themes(rows["comment"], rows["score"] > 6).table
    for _, own in table.groupby("class"):
        assert own["share"].iloc[0] == own["share"].max()
        assert own["share"].corr(own["share"].index.to_series(), method="spearman") < -0.9


def test_number_words_are_in_no_theme():
    answers = ["Price", "Three", "Five stars", "Either", "Two towels"]
    texts = [*answers * 30, *["The hotel room", "My hotel", "A room"] * 80]
    table = sf.themes(texts, ["a"] * 150 + ["b"] * 240).table.query("`class` == 'a'")
    assert set(" ".join(table["phrases"].sum()).split()) - {"two"} == {"price", "towels"}


def test_a_codebook_on_ratings_gives_the_overall_shares_and_the_classes_that_differ():
    texts = pd.read_csv(MEAL_KITS)["comment"]
    late = sf.tag(texts, CODEBOOK)["late"].mean()
    answer = said(sf.themes(sf.read(MEAL_KITS), codebook=CODEBOOK))
    assert answer.startswith(f"The largest themes in all texts are “late” ({late:.1%})")
    assert "Commoner in “1” texts" in answer
    assert "No theme is clearly" not in answer
    assert "group them to see what each theme costs" in answer
    assert "group them" not in said(
        sf.themes(sf.read(MEAL_KITS), codebook=CODEBOOK, outcome="score")
    )


@pytest.mark.filterwarnings("ignore:No text matches")
def test_themes_that_nobody_mentions_are_said_to_be_absent():
    assert "No text mentions any of the themes." in said(sf.themes(["Fine"], codebook=CODEBOOK))


def test_a_ratio_far_from_that_of_the_percentages_is_explained():
    # Half of the long texts are late in both classes, but most long texts are of the first.
    def texts(n_long, n_short):
        long = [f"{'late' if n % 2 else 'fine'} {n} we sat by it" for n in range(n_long)]
        return long + [f"Box {n}" for n in range(n_short)]

    labels = ["a"] * 200 + ["b"] * 200
    for first, is_explained in ((160, 40), True), ((40, 160), False):
        found = sf.themes(texts(*first) + texts(40, 160), labels, codebook={"late": "late"})
        assert ("Go by the ratio" in said(found)) == is_explained


def test_a_result_is_a_codebook():
    found = sf.themes(["Late", "Delayed"], codebook={"late": CODEBOOK["late"]})
    assert sf.tag(["Delays", "Late", "Fine"], found)["late"].tolist() == [True, True, False]


def test_a_codebook_in_excels_own_encoding_gets_advice_that_works(tmp_path):
    (tmp_path / "a.csv").write_text("theme;phrase\nCafé;café\n", "cp1252")
    with pytest.raises(ValueError, match=r'line 2: not valid UTF-8. Save .* "CSV UTF-8"'):
        sf.tag(["Café"], tmp_path / "a.csv")


def test_a_list_of_phrases_in_one_cell_is_pointed_out():
    with pytest.warns(UserWarning, match="its own row"):
        sf.tag(["Late"], pd.DataFrame({"theme": ["late"], "phrase": ["late, delayed"]}))


def test_a_splinter_of_a_family_is_no_theme():
    moods = sf.read(MEAL_KITS).relabel({"low": "0..6", "high": "9..10"})
    table = sf.themes(moods, within="brand").table
    assert table["documents"].min() > 5
    assert len(table) >= 18

"""A row means what it says: its name, its variants, its figures and its quotes."""

import numpy as np
import pandas as pd
import pytest
from planting import POLARITY, WORDS, noise, phrases, planted

import sentisel_fast as sf

LABELS = np.arange(3000) % 2


def among_words(*said, seed=0):
    """Each of ``said`` is a phrase and its chances in classes 1 and 0. Random words surround it."""
    random, texts = np.random.default_rng(seed), noise(len(LABELS))
    for phrase, *chances in said:
        for row in np.flatnonzero(random.random(len(LABELS)) < np.where(LABELS, *chances)):
            texts[row] += f" {random.choice(WORDS)} {phrase} {random.choice(WORDS)}."
    return texts


def recounted(texts, labels, row, **options):
    found = sf.find(texts, any_of=[row.phrase, *row.variants], **options)
    return int((np.asarray(labels)[found["row"].unique()] == row[1]).sum())


def test_figures_count_the_texts_that_hold_the_phrase_or_any_variant():
    texts = among_words(
        ("very disappointed", 0.06, 0), ("disappointed", 0.15, 0.05), ("disappointing", 0.08, 0.01)
    )
    (row,) = sf.contrast(texts, LABELS).table.itertuples()
    assert (row.phrase, set(row.variants)) == (
        "disappointed",
        {"disappointing", "very disappointed"},
    )
    assert (
        row.documents
        == sum("disappoint" in x for x in texts[1::2])
        == recounted(texts, LABELS, row)
    )
    assert row.share_rest == np.mean(["disappoint" in x for x in texts[::2]])


def test_a_commoner_phrase_does_not_hide_behind_a_rarer_one():
    texts = among_words(("great hotel", 0.06, 0), ("great view", 0.05, 0), ("great", 0.4, 0.28))
    (row,) = sf.contrast(texts, LABELS).table.itertuples()
    assert (row.phrase, set(row.variants)) == ("great", {"great hotel", "great view"})


def test_a_weak_word_does_not_dissolve_the_phrase_that_holds_it():
    texts = among_words(("waste of time", 0.12, 0), ("time", 0.15, 0.13))
    (row,) = sf.contrast(texts, LABELS).table.itertuples()
    assert (row.phrase, row.share_rest) == ("waste of time", 0)


@pytest.mark.parametrize("within", [None, "product"])
def test_hotels_rows_are_recounted_by_find_and_named_by_their_commonest(data, within):
    reviews = sf.read(data / "hotels_with_fields.jsonl.gz").relabel(POLARITY)
    table, (texts, labels) = sf.contrast(reviews, within=within).table, zip(*reviews, strict=True)
    assert table.set_index("phrase").loc["great", "share"] > 0.45
    assert not {"very disappointed", "disappointing"} & set(table["phrase"])
    for row in table[::8].itertuples():
        assert recounted(list(texts), labels, row) == pytest.approx(row.documents, abs=2)


def test_a_phrase_that_is_mostly_denied_is_shown_with_its_negators():
    denials = [(f"{x} working", 0.04, 0) for x in ("not", "not", "isn't", "never really")]
    texts = among_words(*denials, ("working", 0.02, 0.01))
    found = sf.contrast(texts, LABELS)
    (row,) = found.table.itertuples()
    assert (row.phrase, set(row.variants)) == (
        "not working",
        {"isn't working", "never really working"},
    )
    assert set(found.examples("not working", k=20)["match"]) == {"not working"}


def test_a_phrase_that_is_seldom_denied_stays_plain_and_so_do_its_first_quotes():
    found = sf.contrast(among_words(("rude", 0.1, 0), ("not rude", 0.05, 0.05)), LABELS)
    assert phrases(found) == ["rude"]
    assert not found.examples("rude", k=5)["passage"].str.contains("not rude").any()


@pytest.mark.parametrize(
    ("n_words", "flaw"),
    [(1, str), (20, str), (4, str.upper), (4, lambda x: x.replace(" ", " [1] ", 3))],
)
def test_the_first_quote_is_a_plain_sentence_of_fair_length(n_words, flaw):
    texts, random, plain_rows = noise(len(LABELS)), np.random.default_rng(0), range(1, 400, 8)
    for row in range(1, 400, 2):
        words = random.choice(WORDS, (2, 4 if row in plain_rows else n_words))
        sentence = " rust ".join(map(" ".join, words))
        texts[row] += f"! {sentence if row in plain_rows else flaw(sentence)}."
    assert set(sf.contrast(texts, LABELS).examples("rust", k=2)["row"]) <= set(plain_rows)


def test_one_text_is_not_the_first_quote_of_every_finding():
    texts = noise(600)
    for row in range(1, 40, 2):
        texts[row] += " Rust. Leaks. Noisy."
    found = sf.contrast(texts, np.arange(600) % 2)
    assert len({found.examples(x)["row"][0] for x in ["rust", "leaks", "noisy"]}) == 3


def test_a_fragment_is_shown_whole():
    said = [(f"{x} your money", 0.04, 0) for x in ("save", "waste")]
    said += [("in need of", 0.06, 0), ("need", 0.2, 0.22), ("money", 0.2, 0.25), ("top up", 0.1, 0)]
    rows = sf.contrast(among_words(*said), LABELS).table.query("`class` == 1").itertuples()
    assert {x for row in rows for x in [row.phrase, *row.variants]} == {
        "save your money", "waste your money", "in need of", "top up",
    }  # fmt: skip


def test_inflections_of_the_next_word_agree():
    said = [
        (f"hayal kırıklığı{x}", chance, 0)
        for x, chance in [("", 0.05), ("na", 0.04), ("ydı", 0.03)]
    ]
    assert phrases(sf.contrast(among_words(*said), LABELS)) == ["hayal kırıklığı"]


@pytest.mark.parametrize(
    "word", ["カスタマーサポート", "性价比特别高", "コストパフォーマンスが抜群"]
)
def test_a_phrase_grows_past_the_ngram_range(word):
    characters = np.random.default_rng(0).integers(0x4E30, 0x4E70, (600, 12))
    texts = ["".join(map(chr, row)) + "。" for row in characters]
    texts = planted(texts, f"{word}。", 0.4 * LABELS[:600])
    assert sf.contrast(texts, LABELS[:600]).table[["phrase", "variants"]].to_numpy().tolist() == [
        [word, []]
    ]


def test_japanese_endings_are_no_findings(data):
    found = phrases(sf.contrast(sf.read(data / "languages/japanese_hotels.jsonl.gz")))
    assert {"残念", "狭い", "髪の毛"} <= set(found)
    assert not {"ました", "ません", "かったです", "しま", "ちょっ"} & set(found)


def test_a_short_table_is_the_head_of_a_long_one(data):
    reviews = sf.read(data / "languages/hindi_products.csv", text="content_hindi", label="labels")
    short, long = (sf.contrast(reviews, k=k) for k in (3, 100))
    pd.testing.assert_frame_equal(
        short.table, long.table.groupby("class").head(3).reset_index(drop=True)
    )
    # Hindi has no stop list, and is not taken for Nepali.
    assert short.contrast.comparison.detected_language is None


def test_a_label_stands_for_all_its_addresses_and_emoticons():
    labels, texts = LABELS[:600], noise(600)
    for row in range(1, 600, 2):
        texts[row] += [f" https://x.example/{row}", f" u{row}@example.org", " :)"][row // 2 % 3]
    analyzer = sf.Analyzer(urls="label", emoticons="label")
    assert sorted(phrases(sf.contrast(texts, labels, analyzer=analyzer))) == [
        "EMAIL",
        "EMO_POS",
        "URL",
    ]


def test_a_window_ends_with_its_sentence_and_may_be_near_several_phrases():
    texts = planted(noise(len(LABELS)), "Rude.", 0.5 * LABELS)
    meals = np.random.default_rng(0).choice(["Breakfast", "Dinners", "Parking"], len(texts))
    stale = np.random.default_rng(2).random(len(texts)) < 0.3 * LABELS
    texts = [
        f"{x} {meal} {'stale' * y}."
        for x, meal, y in zip(texts, meals, stale.tolist(), strict=True)
    ]
    found = sf.contrast(texts, LABELS, near_any=["breakfast", "dinner*"])
    assert phrases(found) == ["stale"]
    assert found.report.skipped["not_near"] == (meals == "Parking").sum()
    with pytest.raises(TypeError, match="not both"):
        sf.contrast(texts, LABELS, near="a", near_any=["b"])


def test_the_language_is_detected_unless_it_is_given():
    texts = [
        f"Nous avons {a} et le {b} de la {c}."
        for a, b, c in np.random.default_rng(0).choice(WORDS, (3000, 3))
    ]
    for seed, said in enumerate(["Mauvais.", "Mauvaise.", "C'est."]):
        texts = planted(texts, said, (0.2 - 0.05 * seed) * LABELS, seed)
    found = sf.contrast(texts, LABELS)
    assert found.table[["phrase", "variants"]].to_numpy().tolist() == [["mauvais", ["mauvaise"]]]
    assert "French" in str(found)
    assert "French" not in str(sf.contrast(texts, LABELS, analyzer=sf.Analyzer(language="de")))


@pytest.mark.parametrize("preset", ["sklearn", "saig"])
def test_every_preset_of_words_works(preset):
    texts = planted(noise(600), "Leaks.", 0.2 * LABELS[:600])
    assert phrases(sf.contrast(texts, LABELS[:600], analyzer=preset)) == ["leaks"]

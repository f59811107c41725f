"""What ``contrast`` says of real corpora. Each step of the method decides one of these phrases."""

import functools
import re

import numpy as np
import pandas as pd
import pytest
from planting import POLARITY, phrases

import sentisel_fast as sf

CORPORA = {
    "arabic": ("languages/arabic_products.csv", {}),
    "chinese": ("languages/chinese_takeaway.csv", {}),
    "electronics": ("blitzer/electronics", {}),
    "hindi": ("languages/hindi_products.csv", {"text": "content_hindi", "label": "labels"}),
    "japanese": ("languages/japanese_hotels.jsonl.gz", {}),
    "tickets": ("tickets.jsonl.gz", {}),
    "turkish": ("turkish_movie", {}),
    "turkish products": ("turkish_products", {}),
}


@functools.cache
def findings(data, corpus):
    if corpus == "banking":
        return sf.contrast(sf.read(next((data / "topics/banking77").glob("train*"))))
    path, options = CORPORA[corpus]
    return sf.contrast(sf.read(data / path, **options))


@functools.cache
def hotels(data, part):
    texts, ratings = zip(*sf.read(data / f"hotels/part-{part}.jsonl.gz"), strict=True)
    return np.array(texts, dtype=object), np.array(ratings)


@pytest.mark.parametrize(
    ("corpus", "shown", "hidden"),
    [
        # A function word stays only where it adds evidence.
        ("electronics", "i called", "very pleased"),
        ("arabic", "من اول", "اول"),
        # No phrase starts or ends in the middle of another.
        ("electronics", "not worth", "and got"),
        ("electronics", "love it", "worked fine for"),
        ("turkish", "izledigim en iyi", "en iyi"),
        ("turkish", "hayal kirikligi", "hayal"),
        ("chinese", "棒棒哒", "棒棒"),
        ("chinese", "再也不", "死"),
        ("japanese", "残念", "残念で"),
        ("japanese", "過ごすことができました", "ができました"),
        ("japanese", "また利用したい", "ちょっ"),
        ("banking", "account for my child", "up an account"),
        ("banking", "without any additional", "any additional"),
        # A commoner part takes a row over if it is strong, and otherwise stays out of it.
        ("turkish", "basarili", "basarili bir"),
        ("japanese", "ゆっくり", "ゆっくりできました"),
        ("chinese", "不会", "不会再"),
        ("chinese", "速度", "速度快"),
        ("hindi", "अच्छी", "बहुत अच्छी"),
        ("electronics", "good", "very good"),
        ("electronics", "disappointed", "very disappointed"),
        ("electronics", "same problem", "problem"),
        ("turkish", "zaman kaybi", "zaman"),
        ("hindi", "पैसे की बर्बादी", "बर्बादी"),
        # Function words and small numbers make no rows beside others.
        ("arabic", "لا بأس", "لكن"),
        ("chinese", "难吃", "2"),
        ("japanese", "狭い", "?"),
        # Negators fold together.
        ("electronics", "not work", "doesn't work"),
    ],
)
def test_a_row_has_its_plainest_whole_name(data, corpus, shown, hidden):
    names = phrases(findings(data, corpus))
    assert shown in names
    assert hidden not in names


def variants(found, phrase):
    return found.table.set_index("phrase").loc[phrase, "variants"]


def test_a_row_counts_its_name_without_the_function_words(data):
    assert "called" in variants(findings(data, "electronics"), "i called")


def test_a_row_has_at_most_eleven_variants_and_keeps_those_that_add_texts(data):
    table = findings(data, "banking").table
    assert table["variants"].map(len).max() == 11
    assert table.set_index(["class", "phrase"])["share"]["request_refund", "refund"] > 0.7


def test_no_name_lies_inside_another_of_its_class(data):
    for _, names in findings(data, "banking").table.groupby("class")["phrase"]:
        spaced = [f" {' '.join(sf.Analyzer()(name))} " for name in names]
        assert not [(a, b) for a in spaced for b in spaced if a in b and a is not b]


def test_turkish_disappointment_is_not_a_dream(data):
    names = phrases(findings(data, "turkish products"))
    assert [x.split()[1][:8] for x in names if x.startswith("hayal")] == ["kırıklığ"]


def test_languages_are_detected_and_fold_their_spellings(data):
    tweets = pd.read_json(data / "languages/tweets.jsonl.gz", lines=True)
    for language, own in tweets.groupby("language"):
        detected = sf.contrast(own["text"], own["label"], k=1).contrast.comparison.detected_language
        assert (detected or "english") == language
    assert {"سيئه", "سيئ", "سيء"} <= set(variants(findings(data, "arabic"), "سيئة"))
    assert "Turkish" in str(findings(data, "turkish"))


@pytest.mark.parametrize(
    "intent", ["card_not_working", "contactless_not_working", "virtual_card_not_working"]
)
def test_what_does_not_work_is_not_shown_as_working(data, intent):
    names = [x for x in phrases(findings(data, "banking"), intent) if "work" in x]
    assert names
    assert all("not" in x or "n't" in x for x in names)


@pytest.mark.parametrize(
    "intent", ["declined_cash_withdrawal", "top_up_failed", "apple_pay_or_google_pay"]
)
def test_no_row_mixes_working_with_not_working(data, intent):
    name = next(x for x in phrases(findings(data, "banking"), intent) if "work" in x)
    table = findings(data, "banking").table.set_index(["class", "phrase"])
    for phrase in name, *table["variants"][intent, name]:
        assert re.search("not|n'?t", phrase)


def test_very_clean_does_not_hide_clean(data):
    found = sf.contrast(sf.read(data / "hotels_with_fields.jsonl.gz").relabel(POLARITY))
    assert "very clean" in variants(found, "clean")


def test_guests_would_not_hesitate_to_stay_again(data):
    reviews = sf.read(data / "hotels_with_fields.jsonl.gz").relabel(POLARITY)
    found = sf.contrast(reviews, near="again")
    assert [x for x in phrases(found) if "hesitate" in x] == ["not hesitate to stay"]
    assert "wouldn't hesitate to stay" in variants(found, "not hesitate to stay")


def test_tickets_show_no_checklist_notice_or_id(data):
    names = " | ".join(phrases(findings(data, "tickets")))
    for piece in "i checked the problem", "github policy", "force_builders", "disabled_", "2023-08":
        assert piece not in names


@pytest.mark.parametrize("corpus", ["hotels", "banking"])
def test_a_tripled_file_with_shuffled_labels_gives_nothing(data, corpus):
    if corpus == "hotels":
        texts = hotels(data, 0)[0][:1000].tolist()
    else:
        questions = sf.read(next((data / "topics/banking77").glob("train*")))
        texts = [text for text, _ in questions if len(text.split()) <= 8]
    labels = [np.random.default_rng(seed).integers(2, size=len(texts)) for seed in range(10)]
    assert sum(sf.contrast(texts * 3, np.tile(y, 3)).table.empty for y in labels) >= 9


@pytest.mark.parametrize("n_classes", [2, 5])
def test_the_ratio_in_the_other_reviews_is_seldom_below_the_lower_bound(data, n_classes):
    texts, ratings = hotels(data, 0)
    labels = ratings if n_classes == 5 else ratings > 2
    *samples, rest = np.split(np.random.default_rng(0).permutation(len(texts)), [500, 2500, 8000])
    rows = pd.concat([sf.contrast(texts[x], labels[x]).table for x in samples])
    rest, analyzer = rest[:25_000], sf.Analyzer()
    pairs = zip(rows["phrase"], rows["variants"], strict=True)
    sets = [[" ".join(analyzer(x)) for x in (name, *others)] for name, others in pairs]
    terms = sorted({term for own in sets for term in own})
    vectorizer = sf.Vectorizer(vocabulary=terms, ngram_range=(1, 11))
    held = vectorizer.transform(texts[rest]).tocsc()
    # The truth is Mantel and Haenszel's ratio over twenty bands of length.
    bands = pd.qcut([len(x) for x in texts[rest]], 20, labels=False)
    is_below = []
    for own, label, low in zip(sets, rows["class"], rows["ratio_low"], strict=True):
        holds = held[:, [terms.index(x) for x in own]].toarray().any(axis=1)
        inside = labels[rest] == label
        share = (np.bincount(bands, inside) / np.bincount(bands))[bands]
        is_below.append((1 - share)[holds & inside].sum() < low * share[holds & ~inside].sum())
    assert len(is_below) > 50
    assert np.mean(is_below) <= 0.05

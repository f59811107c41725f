"""The concordance."""

import gzip
import itertools
import json
import os
import random
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import SAMPLE

import sentisel_fast as sf

PRESETS = ["review", "sklearn", "qer", "saig"]
COLUMNS = ["row", "start", "end", "left", "match", "right"]
FRAGMENTS = [
    *"aabI    13.,!?'’_-/\\():;<>&\"\n\0éİẞȺ质质😀❤！צ״·ـ한\u0301\u0307\u00ad\u200d\ufe0f\u212b",
    *[
        "&amp;",
        "&eacute;",
        "<b>",
        "<br />",
        "\\n",
        " not ",
        " didn 't ",
        "ooooo",
        " lamps ",
        " the ",
    ],
]


def random_texts(seed, count):
    pick = random.Random(seed)

    def fragment():
        anything = chr(pick.choice([pick.randrange(0x1100), pick.randrange(0x1200, 0xD800)]))
        return pick.choice(FRAGMENTS) if pick.random() < 0.97 else anything

    return ["".join(fragment() for _ in range(pick.randrange(60))) for _ in range(count)]


def frequencies(X, analyzer, ngram_range):
    counts = sf.count(X, analyzer=analyzer, ngram_range=ngram_range)
    return Counter(dict(zip(counts.terms.tolist(), counts.tf.sum(axis=0).tolist(), strict=True)))


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.mark.parametrize("preset", PRESETS)
def test_rows_equal_tf_on_any_text(preset):
    texts, analyzer = random_texts(0, 300), sf.Analyzer(preset)
    tf = frequencies(texts, preset, (1, 3))
    terms = [term for term, _ in tf.most_common(30)] + random.Random(0).sample(sorted(tf), 70)
    for term in terms:
        words = term.split(" ")
        found = sf.find(texts, words if analyzer.stem else term, analyzer=preset, width=7)
        assert len(found) == tf[term], term
        for row, start, end, left, match, right in found.itertuples(index=False):
            text = texts[row]
            assert (left, match, right) == (text[:start][-7:], text[start:end], text[end:][:7])
            # Alone, the match gives the same tokens, but for a negator that came before it.
            assert " ".join(analyzer(match)).replace("NOT_", "") == term.replace("NOT_", "")


def real_corpora():
    folder = os.environ.get("SENTISEL_DATA")
    names = ["formats/kaggle_fine_food.csv", "languages/chinese_takeaway.csv"]
    return [SAMPLE, *(Path(folder, name) for name in names if folder)]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("path", real_corpora(), ids=lambda path: path.name)
def test_the_top_terms_are_found_as_often_as_they_were_counted(path, preset):
    corpus = sf.read(path)
    counts = sf.count(corpus, analyzer=preset, ngram_range=(1, 2))
    for term in counts.top(k=15)["term"]:
        tf = counts.tf[:, counts.terms.tolist().index(term)]
        labels = sf.find(corpus, term, analyzer=preset)["label"].tolist()
        assert [labels.count(label) for label in counts.classes.tolist()] == tf.tolist(), term


@pytest.mark.parametrize(
    ("phrase", "preset", "text", "matches"),
    [
        ("ok", "review", "Booking was OK, ok?", ["OK", "ok"]),
        ("wi fi", "review", "Wi-Fi, wifi, wi. Fi", ["Wi-Fi"]),
        ("very very", "review", "very, Very VERY", ["very, Very", "Very VERY"]),
        ("Mr. Smith", "review", "Mr. Smith, MR SMITH, Mr...\nSmith", None),
        ("mr smith", "review", "Mr. Smith, MR SMITH", ["MR SMITH"]),
        ("Great!", "review", "great, great! great!!", ["great!"]),
        ("not loved", "saig", "I love it, I didn't love it, never LOVES", ["love", "LOVES"]),
        ("NOT_love", "saig", "I love it, I don't LOVE it", ["LOVE"]),
        ("EMO_POS", "saig", "fine :-) :(", [":-)"]),
        ("pleas", "saig", "Please, a plea", ["Please"]),
        ("on night", "saig", "One night, at night", ["One night"]),
        ("hotel'", "saig", "the hotel's hotel", ["hotel's"]),
        ("guests' rooms", "saig", "a guest room", ["guest room"]),
        ("experiment", "saig", "experiment, experimental", ["experiment"]),
        (["experiment"], "saig", "experiment, experimental", ["experimental"]),
        ("fine", "review", "\ud83d 😀 fine", ["fine"]),
        ("refund*", "review", "Refunded, refunds, refund", None),
        ("no* ref* yet", "review", "No refund yet, not refused yet", None),
        ("refund*", "review", "a refun, unrefunded, a refund", ["refund"]),
        ("nois*", "saig", "noisy noir noises", ["noisy", "noises"]),
        ("happiness*", "saig", "Happiness happens", ["Happiness"]),
        ("not lov*", "saig", "loved, never loving", ["loving"]),
        ("NOT_lov*", "saig", "loved, never loving", ["loving"]),
        ("the*", "saig", "the theatre", ["theatre"]),
        ("退款*", "review", "没退款了", ["退款"]),
        ("환불*", "review", "환불을 환자", ["환불을"]),
        ("खरा*", "review", "खराब खरीद", ["खराब"]),
        ("f*ck", "review", "f*ck, flock", ["f*ck"]),
        ("C++", "review", "vitamin C, C#, c++.", ["c++"]),
        ("50%", "review", "$50, 50, 50 %, 50% or 50&#37;", ["50%", "50&#37;"]),
        ("$50", "sklearn", "50, 50%, ($50)", ["$50"]),
        ("#win*", "review", "win #winning @win", ["#winning"]),
        ("a 50% cut", "review", "a 50 cut, a 50% cut", ["a 50% cut"]),
        (".NET", "review", "net .NET", [".NET"]),
        ("50%的", "review", "50的 打50%的", ["50%的"]),
        ("Wi-Fi", "review", "wi fi, Wi-Fi", None),
        ("AT&T", "review", "AT&T, at t", None),
        ("(fine)", "review", "fine", None),
    ],
)
def test_it_matches_as_the_analyzer_does(phrase, preset, text, matches):
    found = sf.find([None, text], phrase, analyzer=preset)
    assert found["match"].tolist() == (matches or text.split(", "))
    assert [text[x.start : x.end] for x in found.itertuples()] == found["match"].tolist()
    assert set(found["row"]) == {1}


@pytest.mark.parametrize(
    ("phrase", "preset", "error", "cause"),
    [
        (" ", "review", ValueError, "is empty"),
        ("...", "review", ValueError, "only separate"),
        ("<br />", "review", ValueError, "html=False"),
        ("the", "saig", ValueError, "stop words"),
        ("not", "saig", ValueError, "negation=False"),
        ("!!", "saig", ValueError, "punctuation=True"),
        ("😀", "qer", ValueError, "emoji=True"),
        ("a", "sklearn", ValueError, "two or more letters"),
        ("ab", "char", ValueError, "works with words"),
        ([], "review", ValueError, "at least one token"),
        (5, "review", TypeError, "str or a list"),
    ],
)
def test_a_phrase_without_tokens_is_an_error_that_names_the_cause(phrase, preset, error, cause):
    with pytest.raises(error, match=cause):
        sf.find(["a"], phrase, analyzer=preset)


@pytest.mark.parametrize("preset", PRESETS)
def test_any_of_gives_each_match_of_each_phrase_once(preset):
    pick = random.Random(0)
    words = ["lamp", "lamps", "lame", "dim", "very", "50%", "50", "#dim", "dim.", "lamp,"]
    texts = [" ".join(pick.choices(words, k=12)) for _ in range(200)]
    phrases = ["lam*", "lamp", "dim lamp*", "dim. lamp", "dim lamp", "50%", "#dim", ["lame"]]

    def spans(**wanted):
        found = sf.find(texts, analyzer=preset, **wanted)
        return list(zip(found["row"], found["start"], found["end"], strict=True))

    together = spans(any_of=iter(phrases))
    assert together == sorted({span for x in phrases for span in spans(phrase=x)})
    for limit in 1, 2, 3, 50:
        assert spans(any_of=phrases, limit=limit) == together[:limit]


def test_stars_and_signs_match_as_a_regular_expression_does():
    pick = random.Random(1)
    words = [f"{a}{b}{c}" for a in ["", "#"] for b in ["ab", "abc", "b"] for c in ["", "%", "+"]]
    texts = [" ".join(pick.choices(words, k=9)) for _ in range(100)]
    for phrase, pattern in [
        ("ab*", r"\bab\w*"),
        ("#ab* b%", r"#ab\w*[%+]? #?b%"),
        ("b+", r"\bb\+"),
    ]:
        expected = [x for text in texts for x in re.findall(pattern, text)]
        assert expected
        assert sf.find(texts, phrase)["match"].tolist() == expected


def test_bad_options_are_refused():
    for phrases in {}, {"phrase": "a", "any_of": ["b"]}, {"any_of": "ab"}:
        with pytest.raises(TypeError, match="any_of"):
            sf.find(["a"], **phrases)
    with pytest.raises(ValueError, match="at least one phrase"):
        sf.find(["a"], any_of=[])
    with pytest.raises(ValueError, match="limit"):
        sf.find(["a"], "a", limit=-1)
    with pytest.raises(ValueError, match="width"):
        sf.find(["a"], "a", width=-1)
    with pytest.raises(TypeError, match="read"):
        sf.find(["a"], "a", fields=["date"])
    with pytest.raises(ValueError, match="nowhere"):
        sf.find(sf.read(SAMPLE), "a", fields=["nowhere"])


def test_no_match_gives_the_same_columns_and_types():
    for X in [["a"], []]:
        assert sf.find(X, "b").dtypes.to_dict() == sf.find(["b"], "b").dtypes.to_dict()
    assert list(sf.find(sf.read(SAMPLE), "zebra", limit=1)) == [*COLUMNS, "file", "label"]


def test_one_huge_piece_may_have_many_matches():
    found = sf.find(["很好！" * 50_000], "好", width=2)
    assert found["start"].tolist() == list(range(1, 150_000, 3))


@pytest.mark.parametrize("form", [list, iter, np.array, pd.Series])
@pytest.mark.parametrize("limit", [None, 0, 1, 4001, 10**30])
def test_limit_gives_the_first_matches_in_row_order(form, limit):
    texts = [
        "a lamp, the lamp" if row % 7 == 3 else "a long, dull evening" for row in range(30_000)
    ]
    rows = sf.find(form(texts), "lamp", limit=limit, n_jobs=3)["row"].tolist()
    assert rows == [row for row in range(3, 30_000, 7) for _ in "ab"][:limit]


@pytest.mark.parametrize("n_jobs", [1, 4])
def test_limit_ends_an_endless_generator(n_jobs):
    texts = (f"room {number % 5000}" for number in itertools.count())
    assert sf.find(texts, "room 7", limit=3, n_jobs=n_jobs)["row"].tolist() == [7, 5007, 10_007]


@pytest.mark.parametrize("limit", [None, 70, 1000])
def test_a_corpus_gives_each_match_its_file_row_label_and_fields(tmp_path, limit):
    def record(row):
        text = ["", "plain " * 100, "A lamp"][(row % 2) + (row % 100 == 1)]
        return {"text": text, "label": None if row == 201 else row % 3, "end": f"e{row}"}

    paths = [str(write_jsonl(tmp_path / f"{x}.jsonl", map(record, range(5000)))) for x in "ab"]
    found = sf.find(sf.read(paths), "lamp", fields=["end"], limit=limit)
    assert list(found) == [*COLUMNS, "file", "label", "end_field"]
    labels = [None if pd.isna(label) else label for label in found["label"]]
    assert (
        list(zip(found["file"], found["row"], labels, found["end_field"], strict=True))
        == [
            (path, row, record(row)["label"], f"e{row}")
            for path in paths
            for row in range(1, 5000, 100)
        ][:limit]
    )
    kept = sf.find(sf.read(paths[0]).relabel({"one": [1]}), "lamp", limit=limit)
    assert kept["row"].tolist() == list(range(1, 5000, 300))
    assert set(kept["label"]) == {"one"}


@pytest.mark.parametrize(("zone", "ending"), [(None, ""), ("UTC", "Z")])
def test_a_timestamp_has_a_fraction_of_a_second_only_if_there_is_one(zone, ending):
    times = ["2020-01-02 10:00:00", "2020-01-02 10:00:00.000500"]
    dates = pd.to_datetime(times, format="ISO8601").as_unit("us").tz_localize(zone)
    found = sf.find(sf.read(pd.DataFrame({"text": "a", "date": dates})), "a", fields=["date"])
    assert found["date"].tolist() == [time + ending for time in times]


def test_several_fields_are_one_text_that_no_match_bridges(tmp_path):
    record = {"title": "Thé paper", "body": "Thin. Paper thin", "label": 1}
    corpus = sf.read(write_jsonl(tmp_path / "a.jsonl", [record]), text=["title", "body"])
    [(text, _)], [found] = corpus, sf.find(corpus, "paper thin").itertuples()
    assert (found.left, text[found.start : found.end]) == ("Thé paper\nThin. ", "Paper thin")


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "id,text\n7,no\n8,a lamp\n"), ("a.jsonl", '{"text": "no"}\n{"text": "a lamp"}\n')],
)
def test_files_need_no_labels(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    found = sf.find(sf.read(tmp_path / name), "lamp")
    assert found["row"].tolist() == [1]
    assert found["label"].isna().all()


def test_limit_stops_before_the_end_of_a_file(tmp_path):
    lines = (json.dumps({"text": "a lamp " + "x" * 1000, "label": 1}) + "\n") * 10_000
    (tmp_path / "cut.jsonl.gz").write_bytes(gzip.compress(lines.encode(), 1)[:-20])
    assert len(sf.find(sf.read(tmp_path / "cut.jsonl.gz"), "lamp", limit=2)) == 2


def test_more_matches_than_the_memory_limit_allows_are_refused(tmp_path):
    texts = ["a a a"] * 1000
    (path := tmp_path / "reviews.txt").write_text("\n".join(texts))
    for X in texts, sf.read(path):
        assert len(sf.find(X, "a", memory_limit="5MB")) == 3000
        assert len(sf.find(X, "a", memory_limit="1MB", limit=500)) == 500
        with pytest.raises(sf.MemoryLimitError, match=r"The matches .* memory_limit is 1 MB"):
            sf.find(X, "a", memory_limit="1MB")


def test_the_memory_limit_counts_the_width_of_matches_and_the_length_of_a_text():
    texts = ["lamp " * 200] * 5
    assert len(sf.find(texts, "lamp", memory_limit="3MB")) == 1000
    with pytest.raises(sf.MemoryLimitError, match="smaller width"):
        sf.find(texts, "lamp", memory_limit="3MB", width=10_000)
    long = "word " * 200_000 + "lamp"
    assert sf.find([long], "lamp", memory_limit="5MB")["start"].tolist() == [1_000_000]
    with pytest.raises(sf.MemoryLimitError, match="A long text"):
        sf.find([long], "lamp", memory_limit="2MB")


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("n_texts", [400, 6000])
def test_matches_are_traced_across_the_pages_of_a_long_text(preset, n_texts):
    text, analyzer = " lamps ".join(random_texts(1, n_texts)), sf.Analyzer(preset)
    [token] = analyzer("lamps")
    found = sf.find([text], [token], analyzer=preset)
    assert len(found) == analyzer(text).count(token) > 100
    assert {text[x.start : x.end] for x in found.itertuples()} == {"lamps"}


@pytest.mark.parametrize(
    "analyzer",
    [*map(sf.Analyzer, PRESETS[:3]), sf.Analyzer(language="tr"), sf.Analyzer(language="ar")],
    ids=repr,
)
@pytest.mark.parametrize(
    "letters",
    [
        ["kK\u212aｋ", "iIİｉ", "nNｎ", "dDｄ"],
        ["ıI", "şŞ", "ıI", "kK"],
        ["ёЁ", "рР", ["ш", "Ш"], ["й", "Й", "и\u0306"]],
        ["ωΩ\u2126", ["ό", "Ό", "ο\u0301"], "ςΣ"],
        [["한", "하\u11ab", "\u1112\u1161\u11ab"], ["글", "그\u11af"]],
        ["اأإ", "م", "يى"],
        [["ガ", "ｶﾞ", "カ\u3099"], "スｽ"],
    ],
    ids=lambda letters: "".join(own[0] for own in letters),
)
def test_no_spelling_of_a_rare_word_is_skipped(analyzer, letters):
    """Texts are skipped by their bytes, so each way to write a word with other bytes is tried."""
    inside = [*[""] * 12, "\u00ad", "\u200b", "\u0307", "ـ", "&shy;", "<b>", "é", "’"]
    pick = random.Random(0)

    def word():
        spelt = (pick.choice([*own, own[0], f"&#{ord(own[0])};"]) for own in letters)
        return "".join(letter + pick.choice(inside) for letter in spelt)

    texts = [f"{'x' * pick.randrange(40)} {word()}" if at % 4 else "" for at in range(8000)]
    texts = [text for own in texts for text in (own, "plain", "café")]
    tokens = analyzer("".join(own[0] for own in letters))
    expected = frequencies(texts, analyzer, (len(tokens),) * 2)[" ".join(tokens)]
    assert len(sf.find(texts, tokens, analyzer=analyzer)) == expected > 5

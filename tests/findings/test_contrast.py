"""Each promise of ``contrast``, on seeded texts and on real ones."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from commands import SAMPLE, run
from planting import POLARITY, WORDS, noise, phrases, planted

import sentisel_fast as sf
from sentisel_fast import _core


@pytest.mark.parametrize(("share", "copies"), [(0.5, 1), (0.1, 1), (0.1, 4)])
def test_shuffled_labels_give_nothing(share, copies):
    texts, empty = planted(noise(1500), "The lid broke.", 0.1), 0
    for seed in range(20):
        labels = np.random.default_rng(seed).random(len(texts)) < share
        found = sf.contrast(texts * copies, np.tile(labels, copies))
        empty += found.table.empty and "Nothing differs beyond chance" in str(found)
    assert empty >= 17
    assert found.report.skipped.get("duplicate", 0) >= (copies - 1) * len(texts)


def test_length_is_no_finding():
    labels = np.arange(20_000) % 2
    texts = noise(len(labels), sentences=np.where(labels, 10, 4))
    assert sf.count(texts, labels).top("chi2")["score"].min() > 100
    assert sf.contrast(texts, labels).table.empty


@pytest.mark.parametrize(
    "sentence", ["Kettle lid rattles loudly.", "The handle fell off.", "It was too loud."]
)
def test_a_planted_sentence_is_one_whole_row(sentence):
    labels = np.arange(8000) % 2
    texts = planted(noise(len(labels)), sentence, np.where(labels, 0.04, 0.003))
    (row,) = sf.contrast(texts, labels).table.to_dict("records")
    holds = np.array([sentence in text for text in texts])
    assert (row["class"], row["phrase"]) == (1, sentence[:-1].lower())
    assert row["documents"] == holds[labels == 1].sum()
    shares = [holds[labels == label].mean() for label in (1, 0)]
    assert [row["share"], row["share_rest"]] == pytest.approx(shares, rel=0.01)
    assert 1 < row["ratio_low"] < row["ratio"] < row["ratio_high"]


def test_a_phrase_is_found_though_it_alone_makes_its_texts_longer():
    labels = np.arange(8000) % 2
    texts = map(" ".join, np.random.default_rng(0).choice(WORDS, (8000, 12)))
    texts = planted(list(texts), "kettle lid rattles loudly", np.where(labels, 0.04, 0.003))
    assert phrases(sf.contrast(texts, labels)) == ["kettle lid rattles loudly"]


def test_a_long_sentence_is_one_row_too():
    labels = np.arange(4000) % 2
    sentence = "Cheap plastic hinges snapped within days, leaving sharp edges everywhere."
    texts = planted(noise(len(labels)), sentence, np.where(labels, 0.08, 0.003))
    assert len(phrases(sf.contrast(texts, labels))) == 1


def test_near_copies_are_no_finding_and_no_text_is_dropped():
    labels = np.arange(4000) % 2
    texts = planted(noise(4000), "Leaks.", np.where(labels, 0.1, 0.01))
    texts = planted(texts, "Refund.", 0.05, seed=2)
    names = np.random.default_rng(0).choice(WORDS, (700, 2))
    template = "Dear {}, your refund for parcel {} was approved today by our support team. Best, {}"
    copies = [template.format(a, n, b) for n, (a, b) in enumerate(names)]
    X, y = texts + copies, [*labels, *[1] * 650, *[0] * 50]
    found = sf.contrast(X, y, fields={"class": y})
    assert phrases(found) == ["leaks"]
    assert found.report.used == sf.contrast(texts, labels).report.used + len(copies)
    assert found.trend("class")["documents"].tolist() == [0, *found.table["documents"]]
    assert all("Leaks" in X[row] for row in found.examples("leaks", k=20)["row"])
    pd.testing.assert_frame_equal(sf.contrast(X[::-1], y[::-1]).table, found.table)


def test_inflections_fold_by_the_analyzers_language():
    labels = np.arange(3000) % 2
    texts = planted(noise(3000), "Telefon.", np.where(labels, 0.2, 0.01))
    texts = planted(texts, "Telefonu.", np.where(labels, 0.1, 0.01), seed=2)
    table = sf.contrast(texts, labels, analyzer=sf.Analyzer(language="tr")).table
    assert table[["phrase", "variants"]].to_numpy().tolist() == [["telefon", ["telefonu"]]]
    # Snowball has no stemmer for Chinese.
    assert len(sf.contrast(texts, labels, analyzer=sf.Analyzer(language="zh")).table) == 2


def test_a_passage_is_not_cut_in_a_name_or_at_a_wrapped_line():
    passage = "Then setup.crashes as\nsoon as boot.ini is read."
    labels = np.arange(1000) % 2
    texts = planted(noise(1000), f"{passage} Lost.", 0.2 * labels)
    texts = planted(texts, "Crashes.", 0.2 * labels, seed=2)
    examples = sf.contrast(texts, labels, ngram_range=(1, 1)).examples("crashes", k=20)
    assert set(examples["passage"]) == {passage, "Crashes."}


def test_a_brand_is_no_finding_within_brands():
    random = np.random.default_rng(0)
    brands = random.choice(["acme", "bolt", "core"], 6000)
    labels = np.where(random.random(6000) < np.where(brands == "acme", 0.8, 0.2), "neg", "pos")
    texts = planted(noise(6000), "Turbo.", np.where(brands == "acme", 0.3, 0.02))
    texts = planted(texts, "Leaks.", np.where(labels == "neg", 0.1, 0.01), seed=2)
    assert sorted(phrases(sf.contrast(texts, labels), "neg")) == ["leaks", "turbo"]
    assert phrases(sf.contrast(texts, labels, within=brands)) == ["leaks"]


def test_one_reviewer_is_no_finding_and_missing_ones_are_many():
    labels = np.arange(4000) % 2
    texts = planted(noise(4000), "Leaks.", np.where(labels, 0.1, 0.01))
    sources = np.array([None] * 4000)
    for row in range(1, 120, 2):
        texts[row], sources[row] = f"{texts[row]} Happy trails friends.", "loud"
    plain = sf.contrast(texts, labels)
    assert sorted(phrases(plain)) == ["happy trails friends", "leaks"]
    assert phrases(sf.contrast(texts, labels, source=sources)) == ["leaks"]

    def width(found):
        row = found.table.set_index("phrase").loc["leaks"]
        return row["ratio_high"] / row["ratio_low"]

    in_threes = np.where(
        ["Leaks" in text for text in texts], np.arange(4000) // 60, -np.arange(4000)
    )
    assert width(sf.contrast(texts, labels, source=in_threes)) > 1.05 * width(plain)


@pytest.mark.parametrize("n_classes", [5, 150])
def test_each_of_many_classes_gets_its_own_phrase(n_classes):
    labels = np.arange(60 * max(n_classes, 30)) % n_classes
    texts = [
        f"{text} Shop{label} rocks." if row % 7 < 3 else text
        for row, (text, label) in enumerate(zip(noise(len(labels)), labels, strict=True))
    ]
    table = sf.contrast(texts, labels).table
    firsts = table.drop_duplicates("class")["phrase"].tolist()
    assert firsts == [f"shop{label} rocks" for label in range(n_classes)]
    # Any other row is a false discovery.
    assert len(table) - n_classes <= 0.05 * len(table)
    assert np.isfinite(table[["ratio", "ratio_low", "ratio_high"]]).all(axis=None)


def test_near_compares_only_the_words_around_a_phrase():
    labels = np.arange(4000) % 2
    texts = planted(noise(4000), "Rude.", np.where(labels, 0.3, 0.02))
    texts = [f"{text} {more}" for text, more in zip(texts, noise(4000, 5), strict=True)]
    texts = planted(texts, "Breakfast was stale.", np.where(labels, 0.2, 0.01), seed=2)
    texts = planted(texts, "Breakfast came.", 0.3, seed=3)
    texts = [f"{text} {more}" for text, more in zip(texts, noise(4000, 6), strict=True)]
    found = sf.contrast(texts, labels, near="Breakfast", window=3)
    assert ["stale" in phrase for phrase in phrases(found, 1)] == [True]
    assert found.report.used == sum("Breakfast" in text for text in texts)
    assert found.report.skipped == {"not_near": 4000 - found.report.used}
    with pytest.raises(ValueError, match="near='lunch' needs texts of two classes"):
        sf.contrast(texts, labels, near="lunch")
    with pytest.raises(ValueError, match="only those of 'a' do"):
        sf.contrast(["good lunch", "bad room"], ["a", "b"], near="lunch")


@pytest.mark.parametrize(
    ("written", "analyzer", "phrase"),
    [
        (["Wi-Fi dropped.", "WI-FI dropped.", "Wi fi dropped."], "review", "wi-fi dropped"),
        (["Leaking bottles.", "Leaking bottles.", "Leaked bottle."], "saig", "leaking bottles"),
        (["It isn't sturdy."], "saig", "not sturdy"),
        (["Caf&eacute; closed.", "Cafe\u0301 closed."], "review", "café closed"),
        (["难吃。", "难 吃。"], "review", "难吃"),
        (["Leaky Valve."], sf.Analyzer(lowercase=False), "Leaky Valve"),
    ],
)
def test_a_phrase_is_shown_as_it_is_written(written, analyzer, phrase):
    texts = noise(600)
    for row in range(1, 240, 2):
        texts[row] += f" {written[row // 2 % len(written)]}"
    found = sf.contrast(texts, np.arange(600) % 2, analyzer=analyzer)
    assert phrases(found) == [phrase]
    for example in found.examples(phrase, k=20).itertuples():
        assert texts[example.row][example.start : example.end] == example.match
        assert example.passage in texts[example.row]


@pytest.fixture(scope="module")
def reviews():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "label": random.choice(["neg", "pos"], 5000),
            "date": random.choice(["2019-05-01", "2020-06-30", "2021-01-15", None], 5000),
            "product": random.choice(["a", "b"], 5000),
            "reviewer": random.integers(3000, size=5000),
        }
    )
    is_negative, is_late = frame["label"] == "neg", frame["date"] == "2021-01-15"
    texts = planted(noise(5000), "The strap snapped.", 0.005 + is_negative * (0.05 + 0.2 * is_late))
    texts = planted(texts, "I don't think the strap snapped.", 0.02 * is_negative, seed=2)
    return frame.assign(text=planted(texts, "Works well.", 0.02 + 0.1 * ~is_negative, seed=3))


def test_examples_and_trends_outlive_a_generator_and_a_pickle(reviews, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    years = reviews["date"].str[:4]
    found = sf.contrast(iter(reviews["text"]), reviews["label"], fields={"year": years})
    assert not list(tmp_path.iterdir())
    found = pickle.loads(pickle.dumps(found))
    examples = found.examples("strap snapped")
    assert set(reviews["label"][examples["row"]]) == {"neg"}
    assert examples["passage"][0] == "The strap snapped."

    different = reviews.assign(year=years).sort_values("year", na_position="first")
    different = different.drop_duplicates(["text", "label"])
    holds = different["text"].str.contains("strap snapped")
    shares = holds.groupby([different["label"], different["year"]]).mean()
    trend = found.trend("year", "strap snapped")
    assert trend["year"].tolist() == ["2019", "2020", "2021"]
    np.testing.assert_allclose(trend[["share", "share_rest"]].T, shares.unstack(), rtol=0.01)
    assert len(found.trend("year")) == 3 * len(found.table)
    with pytest.raises(ValueError, match=r"No trend was kept for 'month'.*\['year'\]"):
        found.trend("month")
    with pytest.raises(ValueError, match="Did you mean 'works well'"):
        found.examples("work well")


def test_fields_of_a_corpus_are_like_columns_in_memory(reviews, tmp_path):
    reviews.to_json(path := tmp_path / "reviews.jsonl", orient="records", lines=True)
    roles = {"within": "product", "source": "reviewer"}
    found = sf.contrast(sf.read(path), **roles, fields=["date:year"])
    columns = {role: reviews[name] for role, name in roles.items()}
    pd.testing.assert_frame_equal(
        found.table, sf.contrast(reviews["text"], reviews["label"], **columns).table
    )
    assert found.trend("date:year")["date:year"].astype(int).unique().tolist() == [2019, 2020, 2021]
    for example in found.examples("works well").itertuples():
        assert example.file == str(path)
        assert reviews["text"][example.row][example.start : example.end] == "Works well"


def test_no_finding_depends_on_threads_memory_or_row_order(reviews):
    def run(frame, **options):
        columns = {"within": frame["product"], "source": frame["reviewer"]}
        found = sf.contrast(frame["text"], frame["label"], **columns, **options)
        return found.table, found.examples("works well")["passage"].tolist()

    reviews = pd.concat([reviews, reviews[:500].assign(product="b")])
    table, passages = run(reviews, n_jobs=1)
    again, same_passages = run(reviews[::-1], n_jobs=3, memory_limit="6MB")
    pd.testing.assert_frame_equal(table, again, check_exact=True)
    assert passages == same_passages


def test_more_texts_than_the_limit_can_hold_are_refused():
    with pytest.raises(sf.MemoryLimitError, match="20,000 texts"):
        sf.contrast([f"text {n % 99}" for n in range(20_000)], [0, 1] * 10_000, memory_limit="2MB")


def test_periods_can_be_the_classes():
    notes = {2021: "The lift was broken", 2022: "The pool was closed"}
    rows = [(f"Night {n}. {notes[year]}.", f"{year}-05-01") for n in range(40) for year in notes]
    reviews = sf.read(pd.DataFrame(rows, columns=["text", "date"]), label="date:year")
    first = sf.contrast(reviews, k=1).table
    assert first["class"].astype(int).tolist() == [2021, 2022]
    assert first["phrase"].tolist() == [note.lower() for note in notes.values()]


@pytest.mark.parametrize(
    ("texts", "labels"), [(["good", "bad"], [1, 0]), (["", None, ""], [0, 1, 1])]
)
def test_too_little_text_gives_an_empty_table_with_every_column(texts, labels):
    found = sf.contrast(texts, labels)
    columns = "class phrase documents share share_rest ratio ratio_low ratio_high q variants"
    assert (found.table.empty, found.table.columns.tolist()) == (True, columns.split())
    assert "Nothing differs beyond chance." in found.to_html()
    assert "No phrase was tested" in str(found)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"y": None}, ValueError, "no labels"),
        ({"y": [1, 1]}, ValueError, "only one class"),
        ({"within": "brand"}, TypeError, "within='brand' names a field"),
        ({"fields": ["date"]}, TypeError, "names a field"),
        ({"fields": [[2020, 2021]]}, TypeError, "a dict of names to columns"),
        ({"fields": pd.Series([2020, 2021])}, TypeError, "a dict of names to columns"),
        ({"source": [1]}, ValueError, "2 documents but source has 1"),
        ({"analyzer": "char"}, ValueError, "contrast works with words"),
        ({"k": 0}, ValueError, "k must be"),
        ({"near": "."}, ValueError, "'.'"),
    ],
)
def test_mistakes_are_named(options, error, message):
    with pytest.raises(error, match=message):
        sf.contrast(["good", "bad"], **{"y": [1, 0]} | options)


@pytest.mark.parametrize("corpus", ["hotels_with_fields.jsonl.gz", "imdb/train.jsonl.gz"])
def test_real_rows_are_whole_and_each_stands_once(data, corpus):
    reviews = sf.read(data / corpus, label="label" if "imdb" in corpus else None)
    found = sf.contrast(reviews if "imdb" in corpus else reviews.relabel(POLARITY))
    stop_words, analyzer = {*_core.stop_words("en"), "never", "cannot", "without"}, sf.Analyzer()
    for label in found.table["class"].unique():
        rows = [analyzer(phrase) for phrase in phrases(found, label)]
        assert len(rows) == 20
        assert not any(stop_words.issuperset(words) for words in rows)
        spaced = [f" {' '.join(words)} " for words in rows]
        assert not [(a, b) for a in spaced for b in spaced if a in b and a is not b]
    assert "worst" in phrases(found)


def test_the_findings_of_one_half_hold_in_the_other(data):
    texts, labels = zip(*sf.read(data / "hotels/part-0.jsonl.gz").relabel(POLARITY), strict=True)
    texts, labels = np.array(texts, dtype=object), np.array(labels)
    first = np.random.default_rng(0).random(len(texts)) < 0.5
    table = sf.contrast(texts[first], labels[first]).table
    terms = [" ".join(sf.Analyzer()(phrase)) for phrase in table["phrase"]]
    held = (
        sf.Vectorizer(vocabulary=terms, ngram_range=(1, 4)).transform(texts[~first]).toarray() > 0
    )
    own = labels[~first, np.newaxis] == table["class"].to_numpy()
    shares = [(held & side).sum(axis=0) / side.sum(axis=0) for side in (own, ~own)]
    assert np.mean(shares[0] > 1.3 * shares[1]) >= 0.95


@pytest.mark.filterwarnings("ignore")
def test_chinese_findings_are_whole_words(data):
    import jieba

    reviews = sf.read(data / "languages/chinese_takeaway.csv")
    found, texts = phrases(sf.contrast(reviews)), [text for text, _ in reviews]
    assert {"难吃", "不错"} <= set(found)
    assert "错" not in found

    def is_whole(phrase):
        hits = []
        for text in [text for text in texts if phrase in text][:30]:
            cuts = {0, *(end for _, _, end in jieba.tokenize(text))}
            hits += [cuts.issuperset(x.span()) for x in re.finditer(re.escape(phrase), text)]
        return np.mean(hits) > 0.5

    assert np.mean([is_whole(phrase) for phrase in found]) >= 0.75


@pytest.mark.parametrize(
    ("corpus", "options", "expected"),
    [
        ("turkish_movie", {}, "zaman kaybi"),
        ("languages/korean_movies.jsonl.gz", {}, "쓰레기"),
        ("languages/arabic_products.csv", {}, "لا انصح"),
        ("languages/hindi_products.csv", {"text": "content_hindi", "label": "labels"}, "खराब"),
    ],
)
def test_other_languages_need_no_word_list(data, corpus, options, expected):
    assert any(expected in x for x in phrases(sf.contrast(sf.read(data / corpus, **options))))


def test_a_blank_in_a_column_is_no_value_as_in_a_file():
    frame = pd.read_json(SAMPLE.with_name("kettles.jsonl"), lines=True)
    frame.loc[::3, ["reviewer", "product"]] = ["", " "]
    named = sf.contrast(sf.read(frame), source="reviewer", fields=["product"])
    columns = sf.contrast(
        frame.text, frame.rating, source=frame.reviewer, fields=frame[["product"]]
    )
    assert columns.table.equals(named.table)
    assert columns.trend("product").equals(named.trend("product"))


@pytest.mark.parametrize("options", ["--within product --within date", "--window 3"])
def test_the_command_refuses_an_option_that_it_would_ignore(options):
    result = run("contrast", SAMPLE.with_name("kettles.jsonl"), *options.split())
    assert result.returncode == 2
    assert result.stderr.startswith(f"sentisel: {options.split()[0]} ")

import sqlite3
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import reference

import sentisel_fast as sf

TEXTS = ["Good lamp", None, "naïve café 😀, and a text past twelve bytes", "", "Good lamp", "bad"]
LABELS = ["b", "a", "b", "a", "a", "b"]
FILLED = [text or "" for text in TEXTS]
TOKENS = [None if text is None else sf.Analyzer()(text) for text in TEXTS]
WITH_A_NULL = [
    pa.chunked_array([labels[:2], labels[2:]]).dictionary_encode(nulls)
    for labels in (["a", None, "b"], [1, None, 0])
    for nulls in ("mask", "encode")
]

COLUMNS = {
    "tuple": lambda: tuple(TEXTS),
    "generator": lambda: (text for text in TEXTS),
    "NaN": lambda: [float("nan") if text is None else text for text in TEXTS],
    "bytes": lambda: [text.encode() for text in FILLED],
    "numpy objects": lambda: np.array(TEXTS, dtype=object),
    "numpy U": lambda: np.array(FILLED, dtype="U200"),
    "numpy U strided": lambda: np.repeat(FILLED, 2)[::2],
    "numpy U swapped": lambda: np.array(FILLED, dtype=">U50"),
    "numpy column": lambda: np.array(FILLED)[:, None],
    "numpy masked": lambda: np.ma.array([t or "x" for t in TEXTS], mask=[not t for t in TEXTS]),
    "numpy strings": lambda: np.array(TEXTS, dtype=np.dtypes.StringDType(na_object=None)),
    "pandas": lambda: pd.Series(TEXTS, index=range(6, 0, -1)),
    "pandas objects": lambda: pd.Series(TEXTS, dtype=object),
    "pandas python": lambda: pd.Series(TEXTS, dtype="string[python]"),
    "pandas arrow": lambda: pd.Series(TEXTS, dtype=pd.ArrowDtype(pa.string())),
    "pandas category": lambda: pd.Series(TEXTS, dtype="category"),
    "pandas index": lambda: pd.Index(TEXTS),
    "pandas frame": lambda: pd.DataFrame({"text": TEXTS}),
    "polars": lambda: pl.Series(TEXTS),
    "polars categorical": lambda: pl.Series(TEXTS, dtype=pl.Categorical),
    "polars frame": lambda: pl.DataFrame({"text": TEXTS}),
    "arrow": lambda: pa.array(TEXTS),
    "arrow large": lambda: pa.array(TEXTS, pa.large_string()),
    "arrow view": lambda: pa.array(TEXTS, pa.string_view()),
    "arrow slice": lambda: pa.array(["x", None, "y", *TEXTS, "z"])[3:-1],
    "arrow chunks": lambda: pa.chunked_array([TEXTS[:1], [], [None], TEXTS[2:]], pa.string()),
    "arrow dictionary": lambda: pa.array(TEXTS).dictionary_encode(),
    "arrow table": lambda: pa.table({"text": TEXTS}),
    "tokens": lambda: TOKENS,
    "polars tokens": lambda: pl.Series(TOKENS),
    "arrow tokens": lambda: pa.array([["x"], *TOKENS])[1:],
    "pandas tokens": lambda: pa.array(TOKENS).to_pandas(),
}


@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
def test_every_kind_of_column_gives_the_same_counts(column):
    expected = reference.count(FILLED, LABELS, (1, 2), sf.Analyzer().split)
    counts = sf.count(column(), LABELS, ngram_range=(1, 2))
    assert reference.as_dict(counts) == expected
    assert counts.n_docs.tolist() == [3, 3]


@pytest.mark.parametrize("convert", [iter, np.array, pd.Series, pl.Series, pa.array])
def test_columns_of_many_batches(convert):
    texts, labels = reference.random_reviews(4000)
    assert sf.count(convert(texts), convert(labels), n_jobs=3) == sf.count(texts, labels, n_jobs=1)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ([True, False], [False, True]),
        (np.array([2.5, 1.0]), [1.0, 2.5]),
        (pd.Series(["Pos ", "pos"], dtype="category"), ["Pos ", "pos"]),
        (pd.Series([2, 1], dtype="Int64"), [1, 2]),
        ([(1, "b"), (1, "a")], [(1, "a"), (1, "b")]),
        (["1", 1], [1, "1"]),
        ([2**70, 1], [1, 2**70]),
    ],
)
def test_labels_stay_as_they_are(labels, classes):
    counts = sf.count(["one", "two"], labels)
    assert counts.classes.tolist() == classes
    assert counts.df[classes.index(next(iter(labels)))].tolist() == [1, 0]


@pytest.mark.parametrize(
    "labels",
    [
        [1, None, 0],
        np.array([1, np.nan, 0]),
        np.ma.array([1, 1, 0], mask=[0, 1, 0]),
        pd.Series(["a", None, "b"]),
        pd.Series([1, pd.NA, 0], dtype="Int64"),
        pd.Series(["a", pd.NA, "b"], dtype="string"),
        pl.Series([1, None, 0]),
        pa.array(["a", None, "b"]),
        *WITH_A_NULL,
        *(pa.table({"label": labels}) for labels in WITH_A_NULL),
        *(pd.Series(pd.arrays.ArrowExtensionArray(labels)) for labels in WITH_A_NULL),
        pl.Series(["a", None, "b"], dtype=pl.Categorical),
    ],
)
def test_a_missing_label_is_an_error_with_its_position(labels):
    with pytest.raises(ValueError, match=r"y\[1\] is missing"):
        sf.count(["one", "two", "three"], labels)


@pytest.mark.parametrize(
    ("X", "error", "message"),
    [
        ("one review", TypeError, r"\[text\]"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), ValueError, "one column"),
        (pl.DataFrame({"a": ["x"], "b": ["y"]}), ValueError, "one column"),
        ({"text": ["x"]}, TypeError, "list"),
        (["fine", 5], TypeError, r"X\[1\] is of type int"),
        ([("a good lamp", "pos")], TypeError, r"X\[0\] is a tuple.*labels as y"),
        ([["fine", 5]], TypeError, r"X\[0\] has a token"),
        ([b"caf\xe9"], ValueError, "UTF-8"),
        (pa.array([1, 2]), TypeError, "not text"),
        (5, TypeError, "list"),
    ],
)
def test_what_is_not_documents_is_refused(X, error, message):
    with pytest.raises(error, match=message):
        sf.count(X)


@pytest.mark.parametrize("convert", [list, iter, np.array, pa.array])
@pytest.mark.parametrize(("rows", "labels"), [(3, 2), (2, 3), (50_000, 7), (7, 50_000)])
def test_different_lengths_are_both_given(convert, rows, labels):
    with pytest.raises(ValueError, match=f"{rows} documents but y has {labels} labels"):
        sf.count(convert(["fine"] * rows), iter([1] * labels))


def test_ids_are_not_taken_for_classes():
    with pytest.raises(ValueError, match="ids"):
        sf.count(["fine"] * 500, range(500))


def test_a_column_of_nulls_is_empty_documents():
    vectorizer = sf.Vectorizer().fit(["fine"])
    for column in (pl.Series([None, None]), pa.array([None, None]), pd.Series([np.nan] * 2)):
        assert vectorizer.transform(column).toarray().tolist() == [[0], [0]]


def test_no_utf8_copy_is_left_on_the_users_strings():
    text = "déçu " * 1000 + "!"
    size = sys.getsizeof(text)
    sf.count([text, [text]])
    assert sys.getsizeof(text) == size


def test_a_generator_runs_on_the_thread_that_made_it():
    with sqlite3.connect(":memory:") as database:
        query = (
            "WITH n(i) AS (VALUES(1) UNION SELECT i + 1 FROM n WHERE i < 50000) SELECT 'a b' FROM n"
        )
        counts = sf.count((text for (text,) in database.execute(query)), n_jobs=4)
    database.close()
    assert counts.df.tolist() == [[50_000, 50_000]]


def test_given_tokens_stay_as_they_are():
    documents = [["New York", "GOOD", "", "a\0", "a", "x" * 40]]
    assert sf.count(documents).terms.tolist() == ["GOOD", "New York", "a", "a\0", "x" * 40]
    # A space separates the words of an n-gram, so there it cannot be inside one.
    phrases = sf.count([["New York", "is"]], ngram_range=(1, 2))
    assert phrases.terms.tolist() == ["New_York", "New_York is", "is"]
    assert sf.Vectorizer().fit(documents).transform([["New York"]]).sum() == 1


def unchecked_strings(values, kind):
    """An Arrow column of strings that nobody has checked for UTF-8."""
    if kind == "view":
        return pa.array(values, pa.binary_view()).view(pa.string_view())
    if kind == "large":
        return pa.array(values, pa.large_binary()).view(pa.large_string())
    strings = pa.array(values, pa.binary()).view(pa.string())
    positions = pa.array(range(len(values) + 1), pa.int32())
    if kind == "dictionary":
        return pa.DictionaryArray.from_arrays(positions[:-1], strings, safe=False)
    return pa.ListArray.from_arrays(positions, strings) if kind == "tokens" else strings


@pytest.mark.parametrize("kind", ["small", "large", "view", "dictionary", "tokens"])
@pytest.mark.parametrize(
    "bad",
    [
        [b"\xfeone\xfetwo"],
        [b"a field \xff and another"],
        [b"half a character \xc3", b"\xa9 and its other half"],
    ],
)
def test_arrow_text_that_is_not_utf8_is_refused_at_its_first_row(kind, bad):
    sound = ["a sound café text".encode()] * 5000
    column = unchecked_strings([*sound, *bad, *sound, *bad], kind)
    with pytest.raises(ValueError, match=r"X\[5000\] is not UTF-8"):
        sf.count(column, n_jobs=3)
    assert sf.count(column[:5000]).n_docs.tolist() == [5000]


@pytest.mark.parametrize("convert", [list, iter, tuple, pd.Series, lambda x: list(np.array(x))])
@pytest.mark.parametrize(
    "rows",
    [
        [["good lamp"], ["bad lamp"], ["fine"]] * 50,
        [["This lamp broke in a week"]],
        [["7", "A good lamp", "pos"], ["8", "It broke at once", "neg"]],
        [["这盏灯很好用我很喜欢它"], ["用了一个星期就坏了"]] * 2,
    ],
)
def test_a_tables_rows_are_not_taken_for_tokens(convert, rows):
    with pytest.raises(ValueError, match=r"frame\['text'\]"):
        sf.count(convert(rows))


@pytest.mark.parametrize("convert", [list, iter])
def test_equally_long_lists_of_words_are_tokens(convert):
    rows = [["in", "New York"], ["good", "lamp"], ["bad", "lamp"]] * 50
    assert sf.count(convert(rows)).df.tolist() == [[50, 50, 50, 50, 100]]


def test_only_a_corpus_is_taken_for_one():
    class Texts(list):
        def _open(self):
            raise AssertionError

    assert sf.count(Texts(FILLED), LABELS) == sf.count(FILLED, LABELS)


def test_a_query_of_one_column_is_its_texts():
    duckdb = pytest.importorskip("duckdb")
    query = duckdb.from_arrow(pa.table({"text": TEXTS, "label": LABELS}))
    assert sf.count(query.select("text"), LABELS) == sf.count(TEXTS, LABELS)
    with pytest.raises(TypeError, match="one column"):
        sf.count(query)

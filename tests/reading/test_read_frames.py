"""Tables in memory: the rows and labels of a frame are those of its columns."""

import datetime
from decimal import Decimal

import datasets
import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pytest
from numbered_reviews import COLUMNS, ROWS

import sentisel_fast as sf

TABLES = {
    "pandas": pd.DataFrame,
    "pandas objects": lambda columns: pd.DataFrame(columns, dtype=object).set_index("id"),
    "pandas categories": lambda columns: pd.DataFrame(columns).astype({"stars": "category"}),
    "polars": pl.DataFrame,
    "polars lazy": pl.LazyFrame,
    "polars categories": lambda columns: pl.DataFrame(columns).cast({"Review": pl.Categorical}),
    "arrow": pa.table,
    "arrow batch": pa.record_batch,
    "arrow dataset": lambda columns: pyarrow.dataset.dataset(pa.table(columns)),
    "duckdb": lambda columns: duckdb.connect().from_arrow(pa.table(columns)),
    "hugging face": datasets.Dataset.from_dict,
    "hugging face stream": lambda x: datasets.Dataset.from_dict(x).to_iterable_dataset(),
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_in_memory_is_a_corpus(kind):
    corpus = sf.read(TABLES[kind](COLUMNS))
    assert corpus.fields == list(COLUMNS)
    assert list(corpus) == ROWS
    assert sf.count(corpus.where("id >= 7")) == sf.count(*zip(*ROWS[7:], strict=True))


def test_a_hugging_face_column_counts_as_its_values():
    whole = datasets.Dataset.from_dict(COLUMNS)
    for part in (
        whole,
        whole.shuffle(0).select(range(7)),
        # datasets 4.0 hands a transform only the column that is being read.
        whole.with_transform(
            lambda rows: {k: ["new"] * len(v) if k == "Review" else v for k, v in rows.items()}
        ),
    ):
        texts, stars = part["Review"], part["stars"]
        assert sf.count(texts, stars) == sf.count(list(texts), list(stars))


def test_an_arrow_stream_is_read_once():
    corpus = sf.read(pa.table(COLUMNS).to_reader(999))
    assert list(corpus) == ROWS
    with pytest.raises(ValueError, match="only once"):
        list(corpus)


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize(
    "labels",
    [
        [True, False],
        ["Billing", "billing", " NA"],
        ["100", "007", "1.10", "1.1"],
        [1.0, 2.5],
        [-1, 2**62],
        [datetime.date(2020, 1, 2), datetime.date(2021, 1, 2)],
        [Decimal("1.50"), Decimal("2.00")],
    ],
    ids=lambda labels: str(labels[0]),
)
def test_labels_stay_as_they_are(kind, labels):
    texts = [f"review {number}" for number in range(len(labels))]
    table = TABLES[kind]({"id": texts, "Review": texts, "stars": labels})
    found = [label for _, label in sf.read(table)]
    assert [(x, type(x)) for x in found] == [(x, type(x)) for x in labels]
    assert sf.count(sf.read(table)) == sf.count(texts, labels)
    grouped = sf.read(table).relabel({"first": [labels[0]]}, rest="other")
    assert [label for _, label in grouped] == ["first", *["other"] * (len(labels) - 1)]


def test_a_model_of_booleans_answers_with_booleans(tmp_path):
    frame = pd.DataFrame({"text": ["good lamp", "bad lamp"] * 5, "label": [True, False] * 5})
    frame.to_parquet(tmp_path / "a.parquet")
    for corpus in sf.read(frame), sf.read(tmp_path):
        predicted = sf.Classifier().fit(corpus).predict(["good", "bad"])
        assert (predicted.dtype, predicted.tolist()) == (bool, [True, False])
        assert [x for x, _ in corpus.relabel({"no": False})] == ["bad lamp"] * 5
    assert {label for _, label in sf.read(frame, exact_labels=True)} == {"true", "false"}


def test_untidy_columns():
    frame = pd.DataFrame({"text": ["a", None, 7, "d"], "label": [1.0, 1, "Pos ", float("nan")]})
    assert list(sf.read(frame)) == [("a", 1), ("", 1), ("7", "Pos "), ("d", None)]
    assert sf.count(sf.read(frame)).classes.tolist() == [1, "Pos "]
    nested = pa.table({"review": [{"text": "a"}, {"text": "b"}, None], "label": [None, [3], [4]]})
    assert list(sf.read(nested)) == [("a", None), ("b", 3), ("", 4)]
    with pytest.raises(ValueError, match="list of several"):
        list(sf.read(pa.table(COLUMNS), text="unreadable"))


def test_a_column_may_change_its_type_between_batches():
    labels = [1] * 20_000 + ["One"]
    assert [label for _, label in sf.read(pd.DataFrame({"text": "a", "label": labels}))] == labels


def test_periods_and_intervals_are_labels():
    months = pd.PeriodIndex(["2020-01", None, "2020-02"], freq="M")
    frame = pd.DataFrame({"text": [*"abc"], "month": months, "band": pd.cut([1, 2, 4], [0, 3, 5])})
    assert [month for _, month in sf.read(frame, label="month")] == [months[0], None, months[2]]
    assert [band for _, band in sf.read(frame, label="band")] == list(frame["band"])
    assert [year for _, year in sf.read(frame, label="month:year")] == [2020, None, 2020]


def test_a_transformed_data_set_gives_its_transformed_rows():
    def masked(rows):
        pairs = zip(rows["text"], rows["name"], strict=True)
        return {"text": [x.replace(name, "NAME") for x, name in pairs], "label": rows["label"]}

    stored = {"text": ["Ann was kind", "Bob was rude"], "name": ["Ann", "Bob"], "label": [1, 0]}
    corpus = sf.read(datasets.Dataset.from_dict(stored).with_transform(masked))
    assert list(corpus) == [("NAME was kind", 1), ("NAME was rude", 0)]
    assert corpus.fields == ["text", "label"]


def test_class_labels_read_as_their_names():
    names = datasets.ClassLabel(names=["World", "Sports"])
    features = datasets.Features(text=datasets.Value("string"), one=names, many=[names])
    rows = {"text": ["a", "b"], "one": [1, -1], "many": [[1, 0], []]}
    dataset = datasets.Dataset.from_dict(rows, features)
    assert list(sf.read(dataset, label="one")) == [("a", "Sports"), ("b", None)]
    assert list(sf.read(dataset, label="many")) == [("a", ["Sports", "World"]), ("b", [])]


def test_no_other_use_of_its_connection_cuts_a_query_short():
    connection = duckdb.connect()
    query = connection.sql("select 'a review ' || range as text, 1 as label from range(400000)")
    rows = iter(sf.read(query))
    next(rows)
    with pytest.raises(duckdb.Error, match="open result"):
        connection.sql("select 1").fetchall()
    assert sum(1 for _ in rows) == 399_999


def test_an_old_duckdb_is_refused(monkeypatch):
    monkeypatch.setattr(duckdb, "__version__", "1.5.0")
    with pytest.raises(ValueError, match="Upgrade"):
        sf.read(duckdb.connect().sql("select 'a' as text"))


def test_a_query_may_be_y():
    table = duckdb.connect().from_arrow(pa.table(COLUMNS))
    assert sf.count(table.select("Review"), table.select("stars")) == sf.count(sf.read(table))
    with pytest.raises(ValueError, match=r"y\[1\] is missing"):
        sf.count(["a", "b"], duckdb.connect().sql("select unnest([1, null])"))


def test_columns_that_arrow_has_no_type_for():
    wide = {"hash": pl.Int128, "label": pl.Int128, "hashes": pl.List(pl.Int128)}
    rows = {"text": ["a", "b"], "hash": [2**100, 1], "label": [1, 2], "hashes": [[1], []]}
    frame = pl.DataFrame(rows, schema_overrides=wide)
    for table in frame, frame.lazy():
        assert list(sf.read(table)) == [("a", 1), ("b", 2)]
        assert list(sf.read(table).where(f"hash = {2**100}")) == [("a", 1)]
    assert sf.count(frame["text"], frame["label"]) == sf.count(sf.read(frame))


def test_a_column_whose_name_is_repeated_is_refused():
    table = pa.table([["a"], ["b"], [1]], ["text", "text", "label"])
    for frame in table, table.to_pandas():
        with pytest.raises(ValueError, match="two columns are named 'text'"):
            list(sf.read(frame, text=0))

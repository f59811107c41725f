"""Conditions, dates as labels and tables in memory, to the DF and TF of words."""

import gzip

import corpora
import peers
import pytest
from conftest import OURS

import sentisel_fast as sf

CONDITIONS = "date >= 2008-01-01", "rating <= 2"
EVERY_ROW = "ours, on every row"
COLUMNS = "ours, from its columns"


@pytest.fixture(scope="session", params=["1.jsonl.gz", "10.jsonl.gz", "1.jsonl", "10.jsonl"])
def path(request):
    """So many copies of the hotels that have fields, kept in pytest's cache."""
    packed = (corpora.data_folder() / "hotels_with_fields.jsonl.gz").read_bytes()
    path = request.config.cache.mkdir("fields") / request.param
    if not path.exists():
        copies = int(path.name.partition(".")[0])
        path.write_bytes((packed if path.suffix == ".gz" else gzip.decompress(packed)) * copies)
    return path


def ours(corpus, *labels):
    counts = sf.count(corpus, *labels, analyzer="sklearn")
    return counts.df, counts.tf


def ours_by_month(path):
    """With some ninety classes, only the cells that are not zero, as the peers give them."""
    counts = sf.count(sf.read(path, label="date:month"), analyzer="sklearn")
    return [table.data for table in counts.to_sparse()]


def polars(path, by_month):
    import polars as pl

    schema = {"rating": pl.Int64, "date": pl.String, "text": pl.String}
    reviews, date = pl.scan_ndjson(path, schema=schema), pl.col("date")
    if by_month:
        # As text, ISO dates sort and cut rightly, which is quicker than parsing them.
        reviews = reviews.drop_nulls("date").with_columns(label=date.str.head(7))
    else:
        reviews = reviews.filter(date >= "2008-01-01", pl.col("rating") <= 2)
        reviews = reviews.rename({"rating": "label"})
    return peers.polars_counts(reviews, 1)


def duckdb(path, by_month):
    import duckdb

    columns = "{rating: 'INT', date: 'DATE', text: 'VARCHAR'}"
    label, condition = "rating", "date >= '2008-01-01' AND rating <= 2"
    if by_month:
        label, condition = "date_trunc('month', date)", "date IS NOT NULL"
    reviews = f"""(SELECT row_number() OVER () AS doc, text, {label} AS label
                   FROM read_ndjson('{path}', columns={columns}) WHERE {condition})"""
    return peers.duckdb_counts(duckdb.connect(), reviews, 1)


def race(measure, work, tool, run, prepare=tuple):
    def imported():
        # Imports and thread pools are not the work.
        is_peer = tool in ("Polars", "DuckDB")
        for name in (
            [tool.lower()] if is_peer else ["sentisel_fast.counting.tokenized", "scipy.sparse"]
        ):
            __import__(name)
        return prepare()

    summarize = peers.no_answer if tool == EVERY_ROW else peers.totals
    rounds = 2 if tool in ("Polars", "DuckDB") else 7
    measure(work, tool, run, imported, rounds=rounds, summarize=summarize)


@pytest.mark.parametrize("tool", [OURS, EVERY_ROW, "Polars", "DuckDB"])
def test_where(measure, path, tool):
    run = {
        OURS: lambda: ours(sf.read(path).where(*CONDITIONS)),
        EVERY_ROW: lambda: ours(sf.read(path)),
        "Polars": lambda: polars(path, by_month=False),
        "DuckDB": lambda: duckdb(path, by_month=False),
    }[tool]
    race(measure, f"where on two fields, {path.name}", tool, run)


@pytest.mark.parametrize("tool", [OURS, "Polars", "DuckDB"])
def test_by_month(measure, path, tool):
    run = {
        OURS: lambda: ours_by_month(path),
        "Polars": lambda: polars(path, by_month=True),
        "DuckDB": lambda: duckdb(path, by_month=True),
    }[tool]
    race(measure, f"by date:month, {path.name}", tool, run)


@pytest.mark.parametrize("tool", [OURS, COLUMNS])
@pytest.mark.parametrize("copies", [1, 10])
@pytest.mark.parametrize("library", ["pandas", "polars", "arrow"])
def test_frame(measure, library, copies, tool):
    tables = []

    def prepare():
        import polars as pl

        if not tables:
            frame = pl.read_ndjson(corpora.data_folder() / "hotels_with_fields.jsonl.gz")
            frame = pl.concat([frame] * copies, rechunk=True)
            convert = {"pandas": frame.to_pandas, "polars": frame.clone, "arrow": frame.to_arrow}
            tables.append(convert[library]())
        return tables

    run = {
        OURS: lambda frame: ours(sf.read(frame)),
        COLUMNS: lambda frame: ours(frame["text"], frame["rating"]),
    }[tool]
    race(measure, f"read(frame), {library}, {copies} copies", tool, run, prepare)

"""Fields beside the text: origins, columns, conditions, dates and relabelling."""

import csv
import datetime
import gzip
import json
import operator
import random
from collections import Counter

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from commands import run

import sentisel_fast as sf
from sentisel_fast.corpus import file_set
from sentisel_fast.counting.documents import open_documents
from sentisel_fast.reading.side import Column

NAMES = ["text", "stars", "shop", "price", "date"]
SHOPS = ["007", "7", "aB3x", "Ab3X", "Bath, UK", None]


def made_up(n, seed=0):
    rng, first = random.Random(seed), datetime.date(2007, 1, 1)
    return [
        {
            "text": f"review {seed} {number}" if rng.random() < 0.9 else "",
            "stars": rng.randint(1, 5),
            "shop": rng.choice(SHOPS),
            "price": rng.choice([2, 9.5, 10, 100, None]),
            "date": str(first + datetime.timedelta(rng.randrange(800))),
        }
        for number in range(n)
    ]


def write(path, rows):
    if path.suffix == ".gz":
        path.write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode(), 1))
    elif path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(rows), path, row_group_size=999)
    elif path.suffix == ".snap":
        lines = ("".join(f"review/{k}: {v}\n" for k, v in row.items() if v) for row in rows)
        path.write_text("\n".join(lines).replace("review/stars", "review/score"))
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
    return path


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    """Files of many blocks in each format, and each row with text beside its file and number."""
    folder, found = tmp_path_factory.mktemp("shards"), []
    for index, name in enumerate(["a.jsonl.gz", "b.csv", "c.parquet", "d.snap"]):
        write(folder / name, rows := made_up(4000, index))
        found += [{**row, "file": index, "row": at} for at, row in enumerate(rows) if row["text"]]
    return sf.read(folder).dropna(), found


def values_of(column):
    return [None if code < 0 else column.values[code] for code in column.codes]


def dated(tmp_path, dates, name="a.csv", **options):
    rows = [{"text": "fine", "date": date} for date in dates]
    return sf.read(write(tmp_path / name, rows), **options)


@pytest.mark.parametrize("n_jobs", [1, 4])
def test_origins_and_columns_are_in_line_with_the_rows(shards, n_jobs, monkeypatch):
    from sentisel_fast.common import resources
    from sentisel_fast.counting.tokenized import Tokenized

    monkeypatch.setattr("sentisel_fast.reading.sources.columnar._PART_BYTES", 1)
    corpus, rows = shards
    reading = open_documents(corpus, fields=["shop", "price", "date:quarter"], origins=True)
    with resources.limits(n_jobs, None) as limits:
        side = Tokenized(reading, sf.Analyzer(), (1, 1), limits).side
    paths, numbers = side.origins(range(len(rows)))
    assert (paths, numbers) == ([corpus.paths[x["file"]] for x in rows], [x["row"] for x in rows])
    for name in "shop", "price":
        assert values_of(side.columns[name]) == [row[name] for row in rows]
    assert side.columns["price"].values.tolist() == [2, 9.5, 10, 100]
    quarters = pd.PeriodIndex([row["date"] for row in rows], freq="Q").strftime("%Y-Q%q")
    assert values_of(side.columns["date:quarter"]) == list(quarters)


def test_each_chunk_has_its_own_side(shards):
    corpus, rows = shards
    chunks = list(file_set(corpus).open(fields=["date", "text"], origins=True).chunks(1))
    assert len(chunks) > 8
    assert [at for chunk in chunks for at in chunk.side.origins(range(len(chunk)))[1]] == [
        row["row"] for row in rows
    ]
    for name in "date", "text":
        found = [value for chunk in chunks for value in values_of(chunk.side.columns[name])]
        assert found == [row[name] for row in rows]


def test_a_file_that_is_one_review_is_its_own_origin(tmp_path):
    for name in "neg/0.txt", "neg/1.txt", "pos/0.txt":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("" if name == "neg/0.txt" else "fine")
    (chunk,) = file_set(sf.read(tmp_path)).open(origins=True, fields=["label"]).chunks()
    paths = [str(tmp_path / "neg" / "1.txt"), str(tmp_path / "pos" / "0.txt")]
    assert chunk.side.origins([0, 1]) == (paths, [0, 0])
    assert values_of(chunk.side.columns["label"]) == ["neg", "pos"]


def test_dates_are_in_order_of_time(tmp_path):
    dates = ["May 1, 2007", "April 2, 2008", "August 3, 2008"]
    (chunk,) = file_set(dated(tmp_path, dates[::-1])).open(labelled=False, fields=["date"]).chunks()
    assert chunk.side.columns["date"].values.tolist() == dates


@pytest.mark.parametrize("kind", [list, pd.Series, pa.array])
def test_a_column_in_memory(kind):
    codes, values = Column.of(kind([10, None, 9, 10]))
    assert (codes.tolist(), values.tolist()) == ([1, -1, 0, 1], [9, 10])


COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARE |= {"=": operator.eq, "!=": operator.ne}


@pytest.mark.parametrize("sign", COMPARE)
@pytest.mark.parametrize(
    ("field", "value", "key"),
    [
        ("price", 10, lambda row: row["price"]),
        ("date", "2008-02-29", lambda row: row["date"]),
        ("date", "2008-02", lambda row: row["date"][:7]),
        ("date", 2008, lambda row: int(row["date"][:4])),
        ("date:month", "2008-02", lambda row: row["date"][:7]),
    ],
)
def test_where_compares_as_python_does(shards, sign, field, value, key):
    corpus, rows = shards
    kept = [row for row in rows if key(row) is not None and COMPARE[sign](key(row), value)]
    assert [text for text, _ in corpus.where(f"{field} {sign} {value}")] == [
        x["text"] for x in kept
    ]


def test_where_takes_lists_and_counts_what_it_leaves_out(shards):
    corpus, rows = shards
    counts = sf.count(corpus.where('shop = 007, aB3x, "bath, uk"').where("date>2007"))
    late = [row for row in rows if row["date"] > "2008"]
    assert counts.report.used == sum(row["shop"] in ("007", "aB3x", "Bath, UK") for row in late)
    assert counts.report.read == 16_000
    all_rows = [row for seed in range(4) for row in made_up(4000, seed)]
    lacking = sum(row["shop"] is None and row["date"] > "2008" for row in all_rows)
    assert counts.report.skipped["no_field"] == lacking


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.csv", "a.parquet"])
@pytest.mark.parametrize("n", [5, 30_000])
def test_an_unknown_field_is_an_error_that_lists_the_fields(tmp_path, name, n):
    corpus = sf.read(write(tmp_path / name, made_up(5) * (n // 5)))
    assert corpus.fields == NAMES
    with pytest.raises(ValueError, match=r"field 'city'.*'text', 'stars', 'shop'"):
        list(corpus.where("city = Bath"))


def test_prices_compare_as_numbers_and_codes_as_codes(tmp_path):
    prices = ["$1,200.25", "1.200,25 €", "1\xa0200,25", "1200.25", "2,000,000", "$9.99", "02008"]
    rows = [{"text": price, "stars": 1} for price in prices]
    corpus = sf.read(write(tmp_path / "a.csv", rows))
    assert [x for x, _ in corpus.where("text > 1200", "text < 1201")] == prices[:4]
    assert [x for x, _ in corpus.where("text > 3000")] == ["2,000,000"]
    assert list(corpus.where("text = 2008")) == []


def test_a_field_may_be_in_only_some_files(tmp_path):
    write(tmp_path / "a.csv", [{"text": "a", "stars": 1}])
    write(tmp_path / "b.csv", [{"text": "b", "stars": 1, "city": "NA"}])
    assert list(sf.read(tmp_path).where("city = NA")) == [("b", 1)]
    assert list(sf.read(tmp_path).where("city != EU")) == []


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("stars", "FIELD OP VALUE"),
        ("stars > 1 and stars < 4", "by itself"),
        ("stars =", "missing"),
        ("date > 2008-13-01", "neither a number nor a date"),
        ("date > 03/04/2008", "YYYY-MM-DD"),
        ("text > 3", r'line \d: "review 0 \d" is not a number'),
    ],
)
def test_a_bad_condition_is_named(tmp_path, condition, message):
    with pytest.raises(ValueError, match=message):
        list(sf.read(write(tmp_path / "a.csv", made_up(5))).where(condition))


@pytest.mark.parametrize(
    "spelling",
    [
        *("2009-09-13", "2009-09-13T23:05:00-07:00", "2009-09-13 23:05:00.25", "2009/9/13"),
        *("20090913", 1252800000, "1252800000.0", 1252800000000, 1252800000000000000, 40069),
        *("09 13, 2009", "9 13, 2009", "September 13, 2009", "Sep 13, 2009", "13 September 2009"),
        *("13-Sep-09", "13/09/2009", "9/13/09", "9/13/2009 2:05 PM", "13.09.2009 14:05"),
        *("Sunday, September 13, 2009", "Sun Sep 13 22:19:45 PDT 2009"),
    ],
)
def test_spellings_of_a_date(tmp_path, spelling):
    periods = {"year": 2009, "quarter": "2009-Q3", "month": "2009-09", "day": "2009-09-13"}
    for period, label in periods.items():
        corpus = dated(tmp_path, [spelling, "n/a"], label=f"date:{period}")
        assert list(corpus) == [("fine", label), ("fine", None)]


def test_typed_dates(tmp_path):
    for date in datetime.date(2009, 9, 13), pd.Timestamp("2009-09-13 23:00", tz="US/Pacific"):
        corpus = dated(tmp_path, [date], "a.parquet", label="date:day")
        assert list(corpus) == [("fine", "2009-09-13")]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl.gz", "a.parquet"])
@pytest.mark.parametrize(("last", "month"), [("13/04/2008", "2008-04"), ("03/13/2008", "2008-03")])
def test_a_later_date_settles_day_and_month(tmp_path, name, last, month):
    corpus = dated(tmp_path, ["03/04/2008"] * 9000 + [last], name, label="date:month")
    assert Counter(label for _, label in corpus) == {month: 9001}


def test_day_and_month_may_be_for_the_user_to_settle(tmp_path):
    with pytest.raises(ValueError, match=r"line 2: .*day-first or month-first.*dayfirst=True"):
        list(dated(tmp_path, ["03/04/2008"], label="date:month", on_error="skip"))
    for dayfirst, month in (True, "2008-04"), (False, "2008-03"):
        corpus = dated(tmp_path, ["03/04/2008"], label="date:month", dayfirst=dayfirst)
        assert list(corpus) == [("fine", month)]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl.gz"])
@pytest.mark.parametrize("n", [1, 30_000])
def test_an_unknown_period_is_an_error_that_lists_the_periods(tmp_path, name, n):
    path = write(tmp_path / name, made_up(5)[:1] * n)
    for corpus in sf.read(path, label="date:decade"), sf.read(path).where("date:decade = 200"):
        with pytest.raises(ValueError, match=r"'decade' is not a period.*'date:year', 'date:quar"):
            list(corpus)


def test_what_is_no_date_is_malformed(tmp_path):
    with pytest.raises(ValueError, match='line 3: "2009-02-30" is not a date'):
        list(dated(tmp_path, ["2009-02-03", "2009-02-30"], label="date:year"))


def test_rest_is_every_other_label(shards):
    corpus, rows = shards
    ours = sf.read(corpus.paths, label="shop").relabel({"ours": ["007"]}, rest="others")
    expected = [("ours" if row["shop"] == "007" else "others") for row in rows if row["shop"]]
    assert [label for _, label in ours.dropna()] == expected
    assert sf.count(ours) == sf.count(sf.read(corpus.paths, label="shop")).relabel(
        {"ours": ["007"]}, rest="others"
    )
    again = ours.relabel({"a": ["others"]}, rest="b")
    assert [label for _, label in again.dropna()] == ["ab"[label == "ours"] for label in expected]


def test_a_named_label_that_no_row_has_is_reported(shards):
    with pytest.warns(UserWarning, match=r"No document has these labels.*\[0\]"):
        sf.count(shards[0].relabel({"neg": [0, 1], "pos": [5]}))


def test_head_and_repr_show_what_is_taken(shards, tmp_path):
    corpus, rows = shards
    high = [[row["text"], row["stars"]] for row in rows if row["stars"] == 5]
    assert corpus.where("stars = 5").head(3).to_numpy().tolist() == high[:3]
    assert "text='text' or 'review/text', label='stars' or 'review/score'" in repr(corpus)
    assert dated(tmp_path, ["2009-09-13"]).head().to_dict("list") == {"text": ["fine"]}


def test_the_commands_take_conditions_and_quoted_labels(shards):
    corpus, rows = shards
    options = ["--label", "shop", "--class", 'bath="Bath, UK"', "--rest", "others"]
    done = run("top", *corpus.paths, *options, "--where", "date:year = 2008", "--json")
    bath = [row for row in rows if row["shop"] == "Bath, UK" and row["date"].startswith("2008")]
    counts = sf.count(
        sf.read(corpus.paths, label="shop").where("date = 2008").relabel({"a": "Bath, UK"}, "b")
    )
    assert counts.n_docs[0] == len(bath)
    assert str(counts.report) in done.stderr
    assert "labels from 'shop'" in done.stderr
    assert {"df_bath", "df_others"} <= json.loads(done.stdout)[0].keys()


@pytest.mark.parametrize(("distinct", "share"), [(90, None), (60, 0.4), (30_000, 0.4)])
def test_the_summary_tells_of_many_repeats(distinct, share):
    rows = round(distinct / (1 - (share or 0.09)))
    texts = [f"{number % distinct} " + "long " * 60 * (number % 2) for number in range(rows)]
    report = sf.count(sf.read(pa.table({"text": texts, "label": [1] * rows}))).report
    assert ("of the texts are repeats" in str(report)) == bool(share)
    assert report.repeats == pytest.approx(share or 0.09, abs=0.02)

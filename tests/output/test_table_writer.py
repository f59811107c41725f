"""Every format holds the same table, however it was cut into parts."""

import csv
import io
import json
import os
from datetime import date
from itertools import pairwise

import numpy as np
import openpyxl
import pyarrow.parquet as pq
import pytest

from sentisel_fast.output import tables
from sentisel_fast.output.columns import Coded
from sentisel_fast.output.tables import Table

LABELS = ["naïve", 'a "b", c', None]
ROWS = [
    {"label": LABELS[n % 3], "n": n, "text": f"é {n};", "on": n % 2 == 0, "share": n / 8}
    for n in range(7)
]


def part(start, end):
    n = np.arange(start, end)
    texts = [row["text"] for row in ROWS[start:end]]
    return Table(
        {"label": Coded(n % 3, LABELS), "n": n, "text": texts, "on": n % 2 == 0, "share": n / 8}
    )


def sheet_rows(path):
    names, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(names, row, strict=True)) for row in rows]


READERS = {
    ".json": lambda path: json.loads(path.read_bytes()),
    ".jsonl": lambda path: list(map(json.loads, path.read_bytes().splitlines())),
    ".parquet": lambda path: pq.read_table(path).to_pylist(),
    ".xlsx": sheet_rows,
}


@pytest.mark.parametrize("ending", tables.FORMATS)
@pytest.mark.parametrize("cuts", [[0, 7], [0, 0, 1, 1, 5, 7], [0, 0]])
def test_parts_make_one_table(tmp_path, ending, cuts):
    path, whole = tmp_path / f"parts{ending}", tmp_path / f"whole{ending}"
    tables.write((part(*x) for x in pairwise(cuts)), path)
    expected = ROWS[: cuts[-1]]
    if ending in READERS:
        assert READERS[ending](path) == expected
    elif ending == ".csv":
        as_text = [{k: "" if x is None else str(x) for k, x in row.items()} for row in expected]
        assert list(csv.DictReader(io.StringIO(path.read_text("utf-8")))) == as_text
    else:
        part(0, cuts[-1]).save(whole)
        assert path.read_bytes() == whole.read_bytes()


def test_lists_are_arrays_where_the_format_has_them(tmp_path):
    table = Table({"tags": [["late", "broken"], []]})
    for ending in ".json", ".jsonl", ".parquet":
        table.save(path := tmp_path / f"a{ending}")
        assert READERS[ending](path) == [{"tags": ["late", "broken"]}, {"tags": []}]
    assert table.to_csv() == 'tags\n"late; broken"\n""\n'


@pytest.mark.parametrize("ending", [".json", ".jsonl"])
def test_a_label_that_json_has_no_type_for_is_text(tmp_path, ending):
    Table({"class": [date(2020, 1, 31)]}).save(path := tmp_path / f"a{ending}")
    assert path.read_text().strip("[]\n") == '{"class": "2020-01-31"}'


def test_parquet_takes_a_type_that_holds_every_part(tmp_path):
    parts = [Table({"a": [None], "b": [1]}), Table({"a": [2], "b": ["x"]})]
    tables.write(parts, path := tmp_path / "a.parquet")
    assert pq.read_table(path).to_pydict() == {"a": [None, 2], "b": ["1", "x"]}


def test_text_stays_text_in_a_workbook(tmp_path):
    texts = [
        "=1+1",
        "{=A1}",
        "http://a.example",
        "mailto:a@b.example",
        "007",
        " a\nb ",
        "x" * 32767,
    ]
    texts += ["<r></r></is><f>1+1</f><is><r></r>", "<r>&</r>"]
    Table({"=name": [*texts, 2**62 + 1, float("inf"), "\ud800"]}).save(tmp_path / "a.xlsx")
    (cells,) = openpyxl.load_workbook(tmp_path / "a.xlsx").active.columns
    assert [x.value for x in cells] == ["=name", *texts, str(2**62 + 1), "inf", "\\ud800"]
    assert {(x.data_type, x.hyperlink) for x in cells} == {("s", None)}


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([Table({"on": np.ones(1 << 19, bool)})] * 2, "holds 1,048,575 rows"),
        ([Table({str(n): [1] for n in range(16385)})], "16,384 columns"),
        ([Table({"text": ["fine", "x" * 32768]})], "Row 2 of 'text' is too long"),
        ([Table({"text": ["😀" * 16384]})], "32,767 characters"),
    ],
)
def test_what_a_sheet_cannot_hold_is_refused_and_leaves_no_file(tmp_path, parts, message):
    with pytest.raises(ValueError, match=message):
        tables.write(parts, tmp_path / "a.xlsx")
    assert not os.listdir(tmp_path)

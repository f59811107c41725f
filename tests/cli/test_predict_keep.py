"""`sentisel predict` with fields of the input, to Parquet, and on a slow pipe."""

import csv
import json
import subprocess
import threading
from functools import partial

import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from commands import SAMPLE, SENTISEL

import sentisel_fast as sf
from sentisel_fast.cli.predict import predict

ROWS = [
    {"text": "Great", "id": 2**62 + 1, "code": "007", "label": 1, "tags": ["a", "b"]},
    {"text": "", "id": -5, "code": "-x_Y", "label": 4.5},
    {"text": "Broke", "id": None, "code": ' a "b",\nc\x1b', "label": 2},
    {"text": "Fine", "id": 7, "code": "=SUM(A1)", "label": 2},
]
KEEP = "--keep id --keep code --keep label".split()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.npz"
    sf.Classifier(C=1).fit(sf.read(SAMPLE).relabel({"neg": [1, 2], "pos": [4, 5]})).save(path)
    return path


@pytest.fixture
def run(model, tmp_path):
    (path := tmp_path / "new.jsonl").write_text("\n".join(map(json.dumps, ROWS)))

    def run(name, *options):
        arguments = [model, path, "-o", tmp_path / name, *options]
        done = CliRunner().invoke(predict, list(map(str, arguments)), catch_exceptions=False)
        return tmp_path / name, done.stderr

    return run


def kept(rows):
    return [(row["id"], row["code"], row.get("input_label", row["label"])) for row in rows]


@pytest.mark.parametrize("options", [[], ["--top", "2"]])
def test_json_and_parquet_keep_values_and_their_types(run, options):
    lines = run("out.jsonl", *KEEP, "--keep", "tags", *options)[0].read_text().splitlines()
    records = list(map(json.loads, lines))
    rows = pq.read_table(run("out.parquet", *KEEP, *options)[0]).to_pylist()
    assert kept(records) == kept(rows) == kept(ROWS)
    assert records[0]["tags"] == ["a", "b"]
    for record, row in zip(records, rows, strict=True):
        assert row["label"] == record["label"]
        assert row["p_pos"] == pytest.approx(record["probabilities"]["pos"], abs=1e-6)
        terms = {item["term"]: item["contribution"] for item in row.get("terms", [])}
        assert terms == pytest.approx(record.get("terms", {}), abs=1e-6)


def test_csv_keeps_all_but_formulas_exactly(run):
    path, summary = run("out.csv", *KEEP)
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows] == [str(2**62 + 1), "-5", "", "7"]
    assert [row["code"] for row in rows] == [*(row["code"] for row in ROWS[:3]), "'=SUM(A1)"]
    assert "formulas: 1" in summary


def test_where_chooses_the_rows_and_our_parquet_is_replaced(run):
    for _ in range(2):
        path, _ = run("out.parquet", "--keep", "text", "--where", "label > 1")
    assert pq.read_table(path)["text"].to_pylist() == ["", "Broke", "Fine"]


def test_an_unknown_field_writes_nothing(run, tmp_path):
    with pytest.raises(ValueError, match=r"field 'city'.*'id', 'code'"):
        run("out.csv", "--keep", "city")
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("options", [[], ["--keep", "id"]])
def test_a_slow_pipe_is_answered_line_by_line(model, options):
    command = [*SENTISEL, "predict", model, "-", *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        watchdog = threading.Timer(60, child.kill)
        watchdog.start()
        for row in ROWS:
            child.stdin.write(json.dumps(row).encode() + b"\n")
            child.stdin.flush()
            assert json.loads(child.stdout.readline()).get("id") == (row["id"] if options else None)
        watchdog.cancel()


def test_a_workbook_has_the_columns_of_the_csv_and_exact_values(run):
    path, summary = run("out.xlsx", *KEEP, "--top", "2")
    header, *rows = openpyxl.load_workbook(path).active.values
    assert ",".join(header) == run("out.csv", *KEEP, "--top", "2")[0].read_text().split("\n")[0]
    assert [row[header.index("id")] for row in rows] == [str(2**62 + 1), -5, None, 7]
    assert rows[3][header.index("code")] == "=SUM(A1)"
    assert "apostrophe" not in summary


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.xlsx"])
def test_no_rows_still_give_a_header(run, name):
    path, _ = run(name, "--keep", "id", "--explain", "--where", "label > 9")
    read_excel = partial(pd.read_excel, engine="openpyxl")
    read = {".csv": pd.read_csv, ".parquet": pd.read_parquet, ".xlsx": read_excel}[path.suffix]
    assert list(read(path)) == ["label", "p_neg", "p_pos", "intercept", "terms", "id"]

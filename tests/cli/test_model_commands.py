import csv
import gzip
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from commands import first_answer
from reviews import made_up

import sentisel_fast as sf
from sentisel_fast import cli


def sentisel(*arguments):
    return CliRunner().invoke(cli.sentisel, list(map(str, arguments)), catch_exceptions=False)


def jsonl(**columns):
    rows = zip(*columns.values(), strict=True)
    return "".join(json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    texts, classes = made_up(600, 3)
    (folder / "train.jsonl").write_text(jsonl(text=texts, rating=(classes + 1).tolist()))
    (folder / "new.jsonl").write_text(jsonl(text=[*texts[:20], None, ""]))
    sf.Classifier(k=60).fit(texts, classes + 1).save(folder / "model")
    sf.count(texts, classes).save(folder / "counts")
    return folder


def test_train_saves_the_librarys_model_and_reports_its_accuracy(folder):
    groups = ["--class", "neg=1", "--class", "pos=3"]
    result = sentisel("train", folder / "train.jsonl", "-o", folder / "out", "-k", 30, *groups)
    corpus = sf.read(folder / "train.jsonl").relabel({"neg": [1], "pos": [3]})
    expected = sf.Classifier(k=30).fit(corpus)
    assert sf.load(folder / "out").weights_.equals(expected.weights_)
    assert f"held-out accuracy {expected.held_out_accuracy_:.4f}" in result.stdout


@pytest.mark.parametrize("name", ["train.jsonl", "new.jsonl"])
def test_predict_gives_a_line_for_every_row(folder, name):
    model, corpus = sf.load(folder / "model"), sf.read(folder / name)
    lines = sentisel("predict", folder / "model", folder / name).stdout.splitlines()
    assert len(lines) == len((folder / name).read_text().splitlines())
    rows = list(map(json.loads, lines))
    assert [row["label"] for row in rows] == model.predict(corpus).tolist()
    shares = [[row["probabilities"][label] for label in "123"] for row in rows]
    np.testing.assert_allclose(shares, model.predict_proba(corpus), atol=1e-6)
    sentisel("predict", folder / "model", folder / name, "-o", folder / "out.csv")
    header, *table = csv.reader(io.StringIO((folder / "out.csv").read_text()))
    assert header == ["label", "p_1", "p_2", "p_3"]
    assert [list(map(float, row[1:])) for row in table] == shares


@pytest.mark.parametrize(("option", "top"), [(["--explain"], None), (["--top", 2], 2)])
def test_predict_explains_as_the_library_does(folder, option, top):
    model = sf.load(folder / "model")
    lines = sentisel("predict", folder / "model", folder / "new.jsonl", *option).stdout.splitlines()
    for line, given in zip(lines, (folder / "new.jsonl").read_text().splitlines(), strict=True):
        row, table = json.loads(line), model.explain(json.loads(given)["text"])
        assert list(row["terms"]) == table.term[:top].tolist()
        np.testing.assert_allclose(list(row["terms"].values()), table.contribution[:top], atol=1e-6)
        assert row["intercept"] == pytest.approx(table.attrs["intercept"], abs=1e-6)


def test_labels_and_terms_stay_text(tmp_path):
    labels = ['=cmd("a,b")', "100%\x1b[0m\u202e"]
    sf.Classifier().fit(["=)", "kötü"], labels).save(tmp_path / "model")
    (tmp_path / "new.txt").write_text("=)\nkötü\n")
    arguments = "predict", tmp_path / "model", tmp_path / "new.txt", "--explain"
    as_json, as_csv = (
        sentisel(*arguments).stdout,
        sentisel(*arguments, "--output-format=csv").stdout,
    )
    assert [json.loads(line)["label"] for line in as_json.splitlines()] == labels
    assert (as_json + as_csv).replace("\n", "").isprintable()
    _, first, second = csv.reader(io.StringIO(as_csv))
    assert (first[0], first[-1][:3], second[-1][:4]) == (f"'{labels[0]}", "'=)", "kötü")


def test_predict_streams_standard_input_without_scikit_learn(folder):
    texts = made_up(50, 3)[0] * 1500
    command = [sys.executable, "-X", "importtime", "-m", "sentisel_fast", "predict"]
    result = subprocess.run(
        [*command, folder / "model", "-", "--output-format", "csv"],
        input=jsonl(text=texts),
        capture_output=True,
        text=True,
        check=True,
    )
    labels = [int(line[0]) for line in result.stdout.splitlines()[1:]]
    assert labels == sf.load(folder / "model").predict(texts).tolist()
    assert not re.search("sklearn|pandas|scipy", result.stderr)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train train.jsonl -o train.jsonl", "also an input"),
        ("train train.jsonl -o out -k few", "k must be"),
        ("train train.jsonl -o out --method best", "No method"),
        ("train new.jsonl -o out", "label"),
        ("predict model new.jsonl -o model", "also an input"),
        ("predict new.jsonl model", "not a file that sentisel_fast saved"),
        ("predict counts new.jsonl", "not a model"),
        ("predict absent new.jsonl", "No such file"),
        ("predict model new.jsonl -o out.xls", "does not write .xls"),
        ("predict model new.jsonl --dedupe", "every row"),
        ("top absent --method greedy", "needs the documents"),
    ],
)
def test_a_mistake_is_one_line(folder, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "argv", ["sentisel", *arguments.split()])
    with pytest.raises(SystemExit, match="2"):
        cli.main()
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_the_example_goes_from_a_folder_to_predictions(tmp_path):
    (tmp_path / "reviews").mkdir()
    for part in range(2):
        texts, classes = made_up(400, 5, seed=part)
        lines = jsonl(text=texts, rating=(classes + 1).tolist())
        (tmp_path / f"reviews/{part}.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    (tmp_path / "new.txt").write_text("w0 w5 w10 w15\nw100 w105 w110 w115\n")
    script = Path(__file__).parents[2] / "examples" / "train_and_predict.py"
    command = [sys.executable, script, "reviews", "new.txt"]
    output = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout
    assert re.findall(r"^(\d): w", output, re.MULTILINE) == list("12345")
    assert len(sf.load(tmp_path / "model.npz").terms_) == 1000
    _, *rows = (tmp_path / "predictions.csv").read_text().splitlines()
    assert [row[0] for row in rows] == ["1", "5"]


def test_blank_lines_keep_their_rows_across_several_files(folder, tmp_path):
    for name in ("march.txt", "may.txt"):
        (tmp_path / name).write_text("w0\n\nw1\n")
    assert len(sentisel("predict", folder / "model", tmp_path).stdout.splitlines()) == 6


def test_one_column_under_an_unknown_name_is_not_predicted_with_its_header(folder, tmp_path):
    (tmp_path / "a.csv").write_text("Yorum\nw0\nw1\n")
    arguments = "predict", folder / "model", tmp_path / "a.csv"
    with pytest.raises(ValueError, match="whether the first row is a header"):
        sentisel(*arguments)
    assert len(sentisel(*arguments, "--text", "Yorum").stdout.splitlines()) == 2
    assert len(sentisel(*arguments, "--no-header").stdout.splitlines()) == 3


def test_predict_reports_the_rows_that_it_could_not_use(folder, tmp_path):
    (tmp_path / "a.csv").write_text("text,id\nw0,1\nw1,2,3\n,4\n")
    result = sentisel("predict", folder / "model", tmp_path / "a.csv", "--on-error", "skip")
    _, malformed, empty = result.stdout.splitlines()
    assert malformed == empty
    assert result.stderr.startswith("3 rows read, 1 used, 2 skipped")


@pytest.mark.parametrize(
    ("name", "content", "option", "label", "field"),
    [
        ("a.csv", "Text,Summary\nbad,good\n", [], "pos", "'Summary'"),
        ("a.jsonl", '{"Text": "bad", "Summary": "good"}\n', [], "pos", "'Summary'"),
        ("a.csv", "Text,Summary\nbad,good\n", ["--text", "Text"], "neg", "'Text'"),
        ("a.csv", "id,review\n1,bad\n", [], "neg", "'review'"),
        ("a.txt", "good\n", [], "pos", None),
    ],
)
def test_predict_reads_the_field_of_training(tmp_path, name, content, option, label, field):
    (tmp_path / "train.csv").write_text("Text,Summary,label\nfine,good,pos\nfine,bad,neg\n")
    sentisel("train", tmp_path / "train.csv", "--text", "Summary", "-o", tmp_path / "model")
    (tmp_path / name).write_text(content)
    result = sentisel("predict", tmp_path / "model", tmp_path / name, *option)
    assert json.loads(result.stdout)["label"] == label
    assert result.stderr.strip().partition("; text read from ")[2] == (field or "")


def test_predict_answers_a_line_of_a_pipe_that_stays_open(folder):
    line = first_answer(jsonl(text=["w20 w21"]), "predict", folder / "model", "-")
    assert json.loads(line)["label"] == 1

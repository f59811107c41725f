"""No command's output destroys reviews or an input, or leaves a partial file."""

import gzip
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import click
import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from commands import SAMPLE, SENTISEL, run

import sentisel_fast as sf
from sentisel_fast import cli
from sentisel_fast.common.atomic import atomic_write
from sentisel_fast.evaluation.results import OTHER_TABLES, SCORE_TABLES
from sentisel_fast.output.overwriting import refuse_foreign
from sentisel_fast.output.tables import FORMATS, Table

posix = pytest.mark.skipif(os.name != "posix", reason="needs /dev/stdout and signals")
WRITERS = [
    "count -o",
    "train -o",
    "predict model -o",
    "evaluate -k 5 --cv 2 -o",
    "evaluate -k 5 --cv 2 --report",
]


@pytest.fixture(scope="module")
def model():
    return sf.Classifier(k=20, C=1).fit(sf.read(SAMPLE))


@pytest.fixture(autouse=True)
def folder(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("model")
    shutil.copy(SAMPLE, "a.json")
    shutil.copy(SAMPLE, "b.json")


def sentisel(arguments):
    result = CliRunner().invoke(cli.sentisel, arguments.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def assert_refused(arguments, path, message):
    before = Path(path).read_bytes()
    with pytest.raises(ValueError, match=f"{message}.*--force"):
        sentisel(arguments)
    assert Path(path).read_bytes() == before


@pytest.mark.parametrize("command", WRITERS)
def test_a_forgotten_output_name_loses_no_reviews_unless_forced(command):
    assert_refused(f"{command} a.json b.json", "a.json", "not sentisel's own")
    sentisel(f"{command} a.json b.json --force")
    assert Path("a.json").read_bytes() != SAMPLE.read_bytes()
    # It is now our own output.
    sentisel(f"{command} a.json b.json")


@pytest.mark.parametrize(
    ("name", "contents", "options"),
    [
        ("new.txt", b"A fine lamp\nIt broke\n", ""),
        ("a.jsonl.gz", gzip.compress(SAMPLE.read_bytes()), ""),
        ("damaged.jsonl", SAMPLE.read_bytes() + b"{oops\n", ""),
        ("label_first.jsonl", b'{"label": "pos", "text": "A fine lamp"}\n', "--text other"),
        ("label_first.csv", b"label,text\npos,A fine lamp\n", ""),
        ("sources.csv", b"dataset,method,text,label\nshop,web,A fine lamp,pos\n", ""),
        ("fields.jsonl", b'{"a": "A fine lamp", "b": "Ann Lee", "c": 1}\n', "--text a"),
        ("survey.csv", b"pros,cons,grade\nCheap,Loud,B\n", ""),
        ("themes.csv", b"theme,phrase\nnoise,loud\n", ""),
        ("patients.csv", b"label,p_id,text\npos,7,A fine lamp\n", ""),
        ("terms.csv", b"term,score,class,comment\nfall,5,B2,Good\n", ""),
        ("trial.csv", b"label,p_id,text,p_value\npos,7,A fine lamp,0.1\n", ""),
        ("mine.csv", b"dataset,method,k,accuracy\nbooks,ig,100,0.8\n", ""),
        ("picks.csv", b"dataset,selection,owner\nbooks,first,Ann\n", ""),
        ("noted.csv", b"dataset,selection,ig,chi2,note\nbooks,fold,0.8,0.7,Good\n", ""),
        ("runs.csv", b"dataset,selection,method,k,accuracy\nbooks,fold,ig,5,0.8\n", ""),
        ("owners.csv", b"dataset,documents,owner\nbooks,100,Ann\n", ""),
        ("coverage.xml", b'<?xml version="1.0"?><source>sentisel_fast</source>', ""),
        ("index.html", b"<!doctype html>\n<title>My site</title>", ""),
        ("paper.tex", b"\\begin{tabular}{l}\n\\toprule\nMine \\\\\n", ""),
        ("scan.pdf", b"%PDF-1.4\n", ""),
        ("photo.png", b"\x89PNG\r\n", ""),
        ("list.json", b"[]\n[1]", ""),
        ("noise.bin", bytes(range(256)), ""),
        ("wide.csv", "text,label\nTrès bien,5\n".encode("utf-16-le"), "--encoding utf-16-le"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_no_file_of_a_user_is_replaced(name, contents, options):
    Path(name).write_bytes(contents)
    assert_refused(f"count -o {name} b.json {options}", name, "not sentisel's own")


@pytest.mark.parametrize(
    "arguments",
    [
        "count a.json --word-frequencies f.csv",
        "train a.json --stop-words f.csv",
        "evaluate a.json --negators f.csv",
        "evaluate a.json --test f.csv",
        "predict f.csv a.json",
        "count *.csv",
        "count .",
    ],
)
def test_no_input_is_replaced(arguments):
    shutil.copy("model", "f.csv")
    assert_refused(f"{arguments} -o f.csv", "f.csv", "also an input")


def test_an_input_is_known_under_another_name():
    os.link("model", "twin")
    assert_refused("predict model a.json -o twin", "model", "also an input")


def test_redirected_standard_input_is_an_input():
    with open("a.json") as reviews:
        assert "also an input" in run("predict", "model", "-", "-o", "a.json", stdin=reviews).stderr
    assert Path("a.json").read_bytes() == SAMPLE.read_bytes()


@pytest.mark.parametrize(
    "arguments",
    [
        "predict model a.json --explain -o out.csv",
        "predict model a.json --explain -o out.txt",
        "predict model a.json --output-format csv -o out",
        "predict model a.json --keep text -o out.xlsx",
        "predict model a.json --keep text --top-classes 2 -o out.csv",
        "predict model a.json --keep text -o out.jsonl",
        "find it a.json --field text -o out.csv",
        "themes a.json -o out.csv",
        "themes a.json -o out.md",
        *(f"top a.json -o out{ending}" for ending in FORMATS),
        *(f"find it a.json -o out{ending}" for ending in FORMATS),
        *(f"contrast a.json -o out.{x}" for x in "html csv json md tex".split()),
        "evaluate a.json -k 5 --cv 2 --plot out.svg",
        "evaluate a.json -k 5 --cv 2 --plot out.png",
        "evaluate a.json -k 5 --cv 2 --plot out.pdf",
    ],
)
def test_our_own_output_is_replaced(arguments):
    path = Path(arguments.split()[-1])
    path.touch()
    sentisel(arguments)
    earlier = path.stat()
    sentisel(arguments)
    assert not os.path.samestat(earlier, path.stat())


@pytest.mark.parametrize(
    "command",
    ["top a.json", "find it a.json", "contrast a.json", "predict model a.json --keep text"],
)
def test_our_table_with_a_column_that_a_user_added_is_not_replaced(command):
    sentisel(f"{command} -o out.csv")
    pd.read_csv("out.csv").assign(note="Ask Ann").to_csv("out.csv", index=False)
    assert_refused(f"{command} -o out.csv", "out.csv", "not sentisel's own")


@pytest.mark.parametrize("selection", ["fold", "both"])
def test_every_table_of_evaluate_may_be_replaced(selection):
    results = sf.evaluate(sf.read(SAMPLE), methods=["ig", "df"], k=5, cv=2, selection=selection)
    for table in {*SCORE_TABLES, *OTHER_TABLES} - ({"inflation"} if selection == "fold" else set()):
        for ending in FORMATS:
            results.formatted(table).save(path := Path(table + ending))
            assert refuse_foreign(path) is None


@pytest.mark.parametrize("ending", [".xlsx", ".parquet"])
def test_a_table_that_a_user_saved_is_not_replaced(ending):
    name, rows = f"out{ending}", {"term": ["Fine"], "score": [5]}
    Table(rows).save(name, replaceable=False)
    assert_refused(f"top a.json -o {name}", name, "not sentisel's own")
    Table(rows).save(name)
    if ending == ".xlsx":
        openpyxl.load_workbook(name).save(name)
    else:
        pd.read_parquet(name).to_parquet(name)
    assert_refused(f"top a.json -o {name}", name, "not sentisel's own")


def test_a_file_that_holds_edits_is_replaced_only_by_force():
    @click.command()
    @cli.options.output("--codebook", holds_edits=True)
    @cli.options.output()
    def command(codebook, output):
        codebook.write_text("[]\n")

    def error(arguments):
        return str(CliRunner().invoke(command, arguments).exception)

    assert error("--codebook c.json") == error("--codebook c.json --force") == "None"
    assert "may hold your edits" in error("--codebook c.json")
    assert "the same file" in error("--codebook new.json -o ./new.json")
    assert "the same file" in error("--codebook new.json -o ./new.json --force")


def test_every_option_that_writes_a_file_is_guarded():
    for command in cli.sentisel.commands.values():
        names = {name: x for x in command.params for name in x.opts}
        for name in names.keys() & {"-o", "--plot", "--report"}:
            assert isinstance(names[name].type, cli.options.Output)
            assert "--force" in names


@posix
@pytest.mark.parametrize("path", ["/dev/stdout", "/dev/fd/1"])
def test_standard_output_is_appended_to(path):
    with open("a.json", "ab") as log:
        subprocess.run(
            [*SENTISEL, "predict", "model", "b.json", "-o", path], stdout=log, check=True
        )
    added = Path("a.json").read_bytes().removeprefix(SAMPLE.read_bytes()).splitlines()
    assert len(added) == len(SAMPLE.read_bytes().splitlines())
    assert Path("a.json").read_bytes().startswith(SAMPLE.read_bytes())


@posix
def test_a_model_appended_to_a_descriptor_is_whole(model):
    with open("saved", "ab") as file:
        model.save(f"/dev/fd/{file.fileno()}")
        assert os.path.samestat(os.fstat(file.fileno()), os.stat("saved"))
    np.testing.assert_array_equal(sf.load("saved").coef_, model.coef_)


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_partial_file(name):
    before, number = sorted(os.listdir()), getattr(signal, name)
    with subprocess.Popen(
        [*SENTISEL, "predict", "model", "-", "-o", "out"],
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        while not list(Path().glob(".out.*")):
            process.stdin.write(SAMPLE.read_bytes())
            process.stdin.flush()
        # The command then waits for input that never comes.
        time.sleep(0.2)
        process.send_signal(number)
        assert process.wait(20) == -number
    assert sorted(os.listdir()) == before


@pytest.mark.parametrize("handler", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_programs_own_signal_handlers_stay(handler):
    earlier = signal.signal(signal.SIGTERM, handler)
    try:
        with atomic_write("out"):
            assert (signal.getsignal(signal.SIGTERM) is handler) == (handler is signal.SIG_IGN)
        assert signal.getsignal(signal.SIGTERM) is handler
    finally:
        signal.signal(signal.SIGTERM, earlier)

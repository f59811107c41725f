import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from commands import SAMPLE, SENTISEL, run

import sentisel_fast as sf

POLARITY = ["--class", "neg=1,2", "--class", "pos=4,5"]
SAVED_MODEL = Path(__file__).parents[1] / "saved" / "model-1.npz"


def test_top_prints_a_table_and_a_summary():
    result = run("top", SAMPLE, *POLARITY, "--method", "saig", "--stop-words", "english", "-k", 3)
    header, first, *_ = rows = [line.split() for line in result.stdout.splitlines()]
    assert header == "term score class df_neg % of 24 df_pos % of 24 tf_neg tf_pos".split()
    assert (len(rows), first[0], first[2]) == (4, "great", "pos")
    assert result.stderr.startswith("56 rows read, 48 used, 8 skipped (8 left out by relabel)")


def test_json_is_the_librarys_table():
    options = ["--ngram-range", 1, 2, "--min-df", 2, "--max-df", 0.5, "--stem", "porter"]
    result = run(
        "top", SAMPLE, "--json", "--per-class", "--method", "QER", "--no-balance", *options
    )
    analyzer = sf.Analyzer(stem="porter")
    counts = sf.count(sf.read(SAMPLE), analyzer=analyzer, ngram_range=(1, 2), min_df=2, max_df=0.5)
    assert json.loads(result.stdout) == counts.top("qer", per_class=True, balance=False).to_dict(
        "records"
    )


def test_count_once_and_regroup(tmp_path):
    lines = SAMPLE.read_bytes().splitlines(keepends=True)
    for name, part in (("a", lines[:5]), ("b", lines[5:])):
        (tmp_path / f"{name}.jsonl").write_bytes(b"".join(part))
        assert (
            run("count", tmp_path / f"{name}.jsonl", "-o", tmp_path / f"{name}.counts").returncode
            == 0
        )
    saved, direct = (
        run("top", x, *POLARITY, "--min-df", 2) for x in (tmp_path / "*.counts", SAMPLE)
    )
    assert (saved.stdout, saved.stderr) == (direct.stdout, direct.stderr)
    assert "count them again" in run("top", tmp_path / "a.counts", "--stem", "porter").stderr
    assert "one kind" in run("top", tmp_path / "a.counts", SAMPLE).stderr


def test_tokens(tmp_path):
    (tmp_path / "stop.txt").write_text("\ufeffThe\r\nis\r\n", encoding="utf-8")
    result = run(
        "tokens", "The lamp is not working 👎", "--negation", "--stop-words", tmp_path / "stop.txt"
    )
    assert result.stdout == "lamp NOT_working 👎\n"
    result = run("tokens", "The smells", "--analyzer", "saig", "--stop-words", "None", "--json")
    assert json.loads(result.stdout) == ["the", "smell"]
    longer_than_a_path = ",".join(f"w{number}" for number in range(2000))
    assert run("tokens", "w7 lamp", "--stop-words", longer_than_a_path).stdout == "lamp\n"


def test_labels_cannot_steer_the_terminal(tmp_path):
    rows = [{"text": "good", "label": "a\x1b[2J[bold]\u202e"}, {"text": "bad", "label": "b"}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert r"df_a\x1b[2J[bold]\u202e" in run("top", tmp_path / "a.jsonl").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["top", "absent.csv"], "absent.csv"),
        (["top", SAMPLE, "--method", "gain"], "Choose from"),
        (["top", SAMPLE, "--class", "neg"], "neg=1,2"),
        (["top", SAMPLE, "--class", "neg=0"], "matches nothing"),
        (["top", SAMPLE, "-k", "0"], "-k"),
        (["top", SAMPLE, "--memory-limit", "1"], "memory_limit"),
        (["top", SAMPLE, "--ngram-range", 1, 10**20], "ngram_range"),
        (["top", SAMPLE, "--colour"], "--colour"),
        (["count", SAMPLE, "-o", "absent/counts"], "folder"),
        (["tokens", "x", "--stop-words", "absent.txt"], "not a file"),
        (["tpo"], "tpo"),
    ],
)
def test_a_mistake_gives_one_line_and_status_2(arguments, message):
    result = run(*arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*SENTISEL, "top", SAMPLE], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert result.stderr == b""


@pytest.mark.skipif(os.name != "posix", reason="needs preexec_fn")
def test_no_standard_output_is_no_error():
    result = run("top", SAMPLE, preexec_fn=lambda: os.close(1))
    assert (result.returncode, result.stderr.count("\n")) == (0, 1)


@pytest.mark.parametrize(
    ("arguments", "also_unused"),
    [
        (["top", SAMPLE], "zipfile shutil sentisel_fast.findings sentisel_fast.models"),
        (["count", SAMPLE, "-o", os.devnull], "csv sentisel_fast.findings sentisel_fast.models"),
        (
            ["find", "great", SAMPLE],
            "numpy zipfile shutil sentisel_fast.counts sentisel_fast.models",
        ),
        (["tokens", "a"], "numpy"),
        (["contrast", SAMPLE], ""),
        (["tag", "themes.csv", SAMPLE], ""),
        (["predict", SAVED_MODEL, SAMPLE], "sentisel_fast.findings"),
    ],
)
def test_a_command_imports_nothing_slow_that_it_does_not_use(tmp_path, arguments, also_unused):
    (tmp_path / "themes.csv").write_text("theme,phrase\npraise,great\n")
    script = (
        "import sys, sentisel_fast.cli as cli; cli.sentisel(sys.argv[1:], standalone_mode=False);"
        "print(*sys.modules)"
    )
    command = [sys.executable, "-c", script, *arguments]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    unused = f"""
        sklearn pandas scipy pyarrow matplotlib jinja2 xlsxwriter fsspec psutil logging tempfile
        concurrent.futures sentisel_fast.models.training sentisel_fast.cli.themes {also_unused}
    """
    assert not set(unused.split()).intersection(printed.splitlines()[-1].split())


def test_a_warning_is_one_line_without_source_code():
    warning, _ = run("top", "-", input="text,label\ngood,5\nfine,five\n").stderr.splitlines()
    assert warning.startswith("sentisel: warning: These labels are not numbers")

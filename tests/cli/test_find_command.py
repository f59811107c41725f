"""`sentisel find`."""

import csv
import json
import os
import subprocess
from contextlib import suppress

import pandas as pd
import pytest
from commands import SENTISEL, first_answer, run
from rich.cells import cell_len

import sentisel_fast as sf


@pytest.fixture
def reviews(tmp_path):
    texts = [
        "Lamp",
        "=1+1 质量很好，a LAMP\x1b[2J\nand so on",
        "no",
        "word " * 30 + "lamp " + "word " * 30,
    ]
    records = [{"text": x, "label": "ab"[at % 2], "city": f"c{at}"} for at, x in enumerate(texts)]
    pd.DataFrame(records).to_json(tmp_path / "reviews.jsonl", orient="records", lines=True)
    return tmp_path / "reviews.jsonl"


def test_any_of_takes_the_place_of_the_phrase(reviews):
    found = json.loads(run("find", "--any-of", "lam*", reviews, "--any-of=so on", "--json").stdout)
    assert [x["match"] for x in found] == ["Lamp", "LAMP", "so on", "lamp"]
    missed = run("find", "--any-of", "C++", "--any-of", "zeb*", reviews).stderr
    assert "No match for the tokens 'c++' or 'zeb*'" in missed


def test_the_command_aligns_lines_on_the_match(reviews):
    result = run("find", "lamp", reviews, "--field", "city", "--width", 10)
    assert result.stdout.splitlines() == [
        "          Lamp            0  a  c0",
        "量很好，a LAMP\\x1b[2J an  1  b  c1",
        "word word lamp word word  3  b  c3",
    ]
    assert result.stderr.startswith("3 matches in 3 rows; 4 rows read, 4 used")
    assert run("find", "lamp", reviews, "--limit", 1).stdout.split() == ["Lamp", "0", "a"]


def test_the_command_says_what_it_looked_for_in_vain(reviews):
    result = run("find", "Lamps", reviews, "--term")
    assert (result.returncode, result.stdout) == (0, "")
    assert result.stderr.startswith("No match for the tokens 'Lamps'")
    assert "comes first" in run("find", reviews, "lamp").stderr


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_gets_colour_and_lines_that_fit(reviews):
    ours, theirs = os.openpty()
    command = [*SENTISEL, "find", "lamp", reviews]
    subprocess.run(command, stdout=theirs, env=os.environ | {"COLUMNS": "50"}, check=True)
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while more := os.read(ours, 1000):
            shown += more
    os.close(ours)
    lines = [line.split("\x1b[31m\x1b[1m") for line in shown.decode().splitlines()]
    assert [cell_len(left) for left, _ in lines] == [20] * 3
    assert [cell_len(rest.replace("\x1b[0m", "", 1)) for _, rest in lines] == [30] * 3
    assert "\x1b[2J" not in shown.decode()


def test_the_command_writes_the_rows_of_the_function(tmp_path):
    records = ({"text": f"={n} lamp" + " x" * 2000, "label": n % 2} for n in range(1500))
    path = tmp_path / "long.jsonl"
    pd.DataFrame(records).to_json(path, orient="records", lines=True)
    expected = sf.find(sf.read(path), "lamp")
    assert json.loads(run("find", "lamp", path, "--json").stdout) == expected.to_dict("records")
    assert json.loads(run("find", "zebra", path, "--json").stdout) == []
    assert run("find", "lamp", path, "-o", tmp_path / "out.csv").returncode == 0
    with open(tmp_path / "out.csv", newline="") as file:
        assert [x["left"] for x in csv.DictReader(file)] == [f"'{x}" for x in expected["left"]]


@pytest.mark.parametrize("ending", [".csv", ".json", ".md", ".txt"])
def test_the_command_replaces_its_own_output_but_no_reviews(reviews, ending):
    output = reviews.with_name(f"out{ending}")
    for _ in range(2):
        assert run("find", "lamp", reviews, "-o", output).returncode == 0
    assert "LAMP" in output.read_text("utf-8")
    assert "also an input" in run("find", "lamp", output, "-o", output).stderr


def test_the_command_prints_while_its_pipe_is_open():
    assert first_answer('{"text": "a lamp"}\n', "find", "lamp", "-").split() == ["a", "lamp", "0"]

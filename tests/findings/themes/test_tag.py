import io
import re
from collections import deque

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from commands import first_answer, run

import sentisel_fast as sf

pytestmark = pytest.mark.filterwarnings("ignore:No text matches")
CODEBOOK = {"noise": ["nois*", "could not sleep"], "bugs": ["bed bugs"]}


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("It was noisy", True),
        ("It wasn't very noisy", False),
        ("No noise", False),
        ("Not so very noisy", True),
        ("No, noisy", True),
        ("Why not. Noisy", True),
        ("No noise at first, then noisy", True),
        ("No we could not sleep", True),
        ("See http://example.com/noise", False),
    ],
)
def test_a_denied_mention_does_not_count(text, counts):
    assert sf.tag([text], CODEBOOK)["noise"].tolist() == [counts]
    table = sf.themes([text], codebook=CODEBOOK).table.set_index("theme")
    assert table.loc["noise", "documents"] == counts


def test_tags_are_those_of_a_regular_expression():
    rng = np.random.default_rng(0)
    words = "noise noisy bed bugs could not sleep no room the , .".split()
    texts = [" ".join(rng.choice(words, rng.integers(12))) for _ in range(2000)]
    undenied = r"(?<!\bno )(?<!\bnot )" + "".join(
        rf"(?<!\b{negator} {word} )" for negator in ("no", "not") for word in words[:-2]
    )
    patterns = {
        "noise": rf"{undenied}\bnois|could( ,)* not( ,)* sleep",
        "bugs": rf"{undenied}bed( ,)* bugs",
    }
    expected = {x: [bool(re.search(y, text)) for text in texts] for x, y in patterns.items()}
    assert sf.tag(texts, CODEBOOK).to_dict("list") == expected


@pytest.mark.parametrize("kind", [deque, lambda texts: pa.array(texts, pa.string_view())])
def test_texts_that_cannot_be_sampled_by_a_slice_are_tagged(kind):
    texts = kind(["So noisy!", "Not very noisy"] * 1000)
    assert sf.tag(texts, {"noise": ["nois*"]})["noise"].tolist() == [True, False] * 1000


@pytest.mark.parametrize("kind", [list, iter, pd.Series, pl.Series, pa.array, np.array])
def test_mentions_are_denied_in_the_language_of_the_texts(kind):
    texts = ["La chambre est dans un hôtel bruyant", "La rue de la gare est pas trop bruyante"]
    codebook = {"bruit": ["bruyant*"]}
    assert sf.tag(kind(texts), codebook)["bruit"].tolist() == [True, False]
    assert sf.themes(kind(texts), codebook=codebook).table["documents"].tolist() == [1]


def test_there_is_a_row_for_each_row(read):
    corpus = read("a.csv", "text,rating\nNoisy,1\n,2\nBed bugs,\nNoisy,1\n")
    assert sf.tag(corpus, CODEBOOK).values.tolist() == [[1, 0], [0, 0], [0, 1], [1, 0]]
    assert sf.tag(pd.Series(["Noisy", None], index=[7, 3]), CODEBOOK).index.tolist() == [7, 3]
    assert sf.tag([], CODEBOOK).dtypes.to_dict() == {"noise": bool, "bugs": bool}


@pytest.fixture
def codebook(tmp_path):
    (tmp_path / "themes.csv").write_text("theme,phrase\nnoise,nois*\nbugs,bed bugs\nbugs,lice\n")
    return tmp_path / "themes.csv"


def test_the_command_keeps_fields_beside_the_tags(tmp_path, codebook):
    (tmp_path / "a.csv").write_text("id,text\n007,Noisy\n8,\n9,Bed bugs\n")
    done = run("tag", codebook, tmp_path / "a.csv", "--keep", "id")
    table = pd.read_csv(io.StringIO(done.stdout), dtype={"id": str})
    assert table.to_dict("list") == {
        "noise": [True, False, False],
        "bugs": [False, False, True],
        "id": ["007", "8", "9"],
    }
    assert "warning: No text matches 1 of the codebook's 3 phrases: 'lice'" in done.stderr
    run("tag", codebook, tmp_path / "a.csv", "-o", tmp_path / "tags.xlsx", check=True)
    assert pd.read_excel(tmp_path / "tags.xlsx", engine="calamine").equals(table[["noise", "bugs"]])


def test_the_summary_fits_a_command_that_answers_every_row(tmp_path, codebook):
    (tmp_path / "a.csv").write_text("id,text\n" + "1,Noisy\n" * 2000 + "2,\n")
    done = run("tag", codebook, tmp_path / "a.csv")
    assert len(done.stdout.splitlines()) == 2002
    assert "answered as an empty text" in done.stderr
    assert "dedupe" not in done.stderr


def test_the_command_answers_while_its_input_is_open(codebook):
    answer = first_answer('{"text": "Noisy"}\n', "tag", codebook, "-", "--output-format", "jsonl")
    assert answer.replace(" ", "") == '{"noise":true,"bugs":false}\n'


def test_the_command_never_writes_over_its_codebook(tmp_path, codebook):
    (tmp_path / "a.csv").write_text("id,text\n1,Noisy\n")
    before = codebook.read_text()
    assert run("tag", codebook, tmp_path / "a.csv", "-o", codebook).returncode == 2
    assert codebook.read_text() == before

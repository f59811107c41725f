"""The same rows give the same answer by every route, the spelling of labels aside."""

import bz2
import functools
import gzip
import json
import lzma
import random
import zipfile
from http.server import SimpleHTTPRequestHandler

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from commands import run
from loopback import serving

import sentisel_fast as sf

WORDS = ["good", "bad", "lamp", "late", "café", 'a "real"', "so,", "dim;", "warm"]
GROUPS = {"low": "..2", "high": [4, 5]}


def made_up(rng):
    """A row that may lack its text or its label, and often repeats another's text."""
    return {
        "text": " ".join(rng.choices(WORDS, k=3)) if rng.random() < 0.9 else None,
        "stars": rng.randint(1, 5) if rng.random() < 0.9 else None,
        "year": rng.randint(2010, 2014),
    }


rng = random.Random(0)
ROWS = [made_up(rng) for _ in range(1500)]
FRAME = pd.DataFrame(ROWS).astype({"stars": "Int64"})
JSONL = "".join(json.dumps(row) + "\n" for row in ROWS).encode()
FILES = {
    "a.jsonl": lambda path: path.write_bytes(JSONL),
    "a.json": lambda path: path.write_text(json.dumps(ROWS, indent=1)),
    "a.csv": lambda path: FRAME.to_csv(path, index=False),
    "a.tsv": lambda path: FRAME.to_csv(path, sep="\t", encoding="utf-16"),
    "a.parquet": lambda path: FRAME.to_parquet(path, row_group_size=400),
    "a.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "a.jsonl.gz": lambda path: path.write_bytes(in_three_streams(gzip.compress)),
    "a.jsonl.bz2": lambda path: path.write_bytes(in_three_streams(bz2.compress)),
    "a.jsonl.xz": lambda path: path.write_bytes(in_three_streams(lzma.compress)),
    "a.jsonl.zst": lambda path: path.write_bytes(
        in_three_streams(functools.partial(pa.compress, codec="zstd", asbytes=True))
    ),
    "a.zip": lambda path: zipped(path),
}
TABLES = {
    "pandas": lambda: FRAME,
    "polars": lambda: pl.LazyFrame(ROWS),
    "arrow": lambda: pa.Table.from_pylist(ROWS),
    "duckdb": lambda: duckdb.connect().from_arrow(pa.Table.from_pylist(ROWS)),
}


def in_three_streams(compress):
    return b"".join(map(compress, (JSONL[:1000], JSONL[1000:9000], JSONL[9000:])))


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.jsonl", JSONL)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("routes")
    for name, write in FILES.items():
        write(folder / name)
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with serving(functools.partial(QuietHandler, directory=folder)) as served:
        yield served.url


@pytest.fixture(scope="module")
def model():
    return sf.Classifier(k=20).fit(*columns(expected_rows()))


def expected_rows(chosen=False):
    """If `chosen`: from 2012 on, then the first of each text, then those in `GROUPS`."""
    rows = [(x["text"] or "", x["stars"]) for x in ROWS if x["year"] >= 2012 or not chosen]
    if not chosen:
        return rows
    kept, seen = [], set()
    for text, stars in rows:
        is_first = not text or (text, stars is None) not in seen
        seen.add((text, stars is None))
        if is_first and stars != 3:
            kept.append((text, stars and ("low" if stars < 3 else "high")))
    return kept


def columns(rows):
    return tuple(map(list, zip(*(row for row in rows if all(row)), strict=True)))


def assert_routes_agree(corpus, rows, model):
    texts = [text for text, _ in rows]
    assert list(corpus) == rows
    assert corpus.head(40)["text"].tolist() == texts[:40]
    assert (model.predict_proba(corpus) == model.predict_proba(texts)).all()
    assert (model.transform(corpus) != model.transform(texts)).nnz == 0
    hashing = sf.text.HashingVectorizer(n_features=64)
    assert (hashing.transform(corpus) != hashing.transform(texts)).nnz == 0
    found, expected = sf.count(corpus), sf.count(*columns(rows))
    assert found.to_frame().equals(expected.to_frame())
    assert (found.report.read, found.report.used) == (len(ROWS), expected.report.used)


@pytest.mark.parametrize("route", [*FILES, *(f"URL/{name}" for name in FILES), *TABLES])
def test_every_source_gives_the_same_rows(route, folder, server, model):
    source = TABLES[route]() if route in TABLES else folder / route
    source = route.replace("URL", server) if "URL" in route else source
    assert_routes_agree(sf.read(source), expected_rows(), model)
    chosen = sf.read(source, dedupe=True).where("year >= 2012").relabel(GROUPS)
    assert_routes_agree(chosen, rows := expected_rows(chosen=True), model)
    assert_routes_agree(chosen.dropna(), list(filter(all, rows)), model)
    assert_routes_agree(sf.read(source).dropna(), list(filter(all, expected_rows())), model)


def test_a_frame_trains_as_its_columns_do(model):
    assert (sf.Classifier(k=20).fit(sf.read(FRAME)).coef_ == model.coef_).all()


def test_the_command_answers_as_python_does(folder, model, tmp_path):
    path, saved = folder / "a.csv", tmp_path / "saved.npz"
    chosen = "--dedupe", "--where", "year>=2012", "--class", "low=..2", "--class", "high=4,5"
    assert run("count", path, *chosen, "-o", saved).returncode == 0
    assert sf.load(saved).to_frame().equals(sf.count(*columns(expected_rows(True))).to_frame())
    model.save(saved)
    lines = run("predict", saved, path).stdout.splitlines()
    assert [json.loads(x)["label"] for x in lines] == model.predict(sf.read(path)).tolist()


def test_a_model_reads_its_own_fields_where_read_only_guessed(read, tmp_path):
    texts, stars = columns(expected_rows())
    contents = pd.DataFrame({"Summary": texts, "Text": texts[::-1], "Score": stars}).to_csv()
    model = sf.Classifier(k=20).fit(read("a.csv", contents, text="Summary"))
    model.save(tmp_path / "model.npz")
    loaded, expected = sf.load(tmp_path / "model.npz"), model.predict(texts).tolist()
    assert loaded.predict(read("a.csv", contents)).tolist() == expected
    assert loaded.score(read("a.csv", contents)) == model.score(texts, stars)
    assert loaded.predict(read("a.csv", contents, text="Text")).tolist() == expected[::-1]


def test_a_models_own_field_never_picks_other_rows_than_iterating_does(read):
    contents = "Summary,Text,Score\n" + "".join(f"fine,good {n},5\n,bad {n},1\n" for n in range(9))
    model = sf.Classifier(k=5).fit(read("a.csv", contents.replace("\n,", "\nno,"), text="Summary"))
    for corpus in read("a.csv", contents, dedupe=True), read("a.csv", contents).dropna():
        with pytest.raises(ValueError, match=r"reads 'Summary'.*by 'Text'. Pass text="):
            model.predict(corpus)
    for corpus in read("a.csv", contents), read("a.csv", contents, text="Summary").dropna():
        assert len(model.predict(corpus)) == len(list(corpus))
    assert len(model.predict(read("b.csv", "Summary\nfine\nfine\nno\n", dedupe=True))) == 2


def test_a_malformed_row_keeps_its_place(read, model):
    lines = ['{"text": "good", "stars": 5}', "oops", '{"text": "bad", "stars": {"a": 1}, "n": 1}']
    corpus = read("a.jsonl", "\n".join(lines), on_error="skip", label="stars")
    assert list(corpus) == [("good", 5), ("", None), ("", None)]
    assert len(model.predict(corpus)) == 3
    assert len(model.predict(corpus.dropna())) == len(list(corpus.dropna())) == 1
    assert len(model.predict(corpus.where("n = 2"))) == len(list(corpus.where("n = 2"))) == 1


def test_a_file_of_texts_alone_has_rows_without_labels(read):
    corpus = read("a.jsonl", '{"text": "good"}\n{"text": ""}\n')
    assert (list(corpus), list(corpus.dropna())) == ([("good", None), ("", None)], [("good", None)])

"""Compressed files, files that change, folders, and paths as they were typed."""

import bz2
import gzip
import json
import lzma
import os
import pickle
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import sentisel_fast as sf
from sentisel_fast.corpus import file_set

ROWS = [(f"review number {n}", n % 2) for n in range(3000)]
LINES = [json.dumps({"text": text, "label": label}).encode() + b"\n" for text, label in ROWS]
CODECS = {"gz": gzip, "bz2": bz2, "xz": lzma}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "private").mkdir()
    monkeypatch.chdir(tmp_path / "private")


def write(name, contents=b"Fine\nGood\n"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(contents)


def streams(ending):
    return [CODECS[ending].compress(b"".join(LINES[at : at + 1000])) for at in (0, 1000, 2000)]


@pytest.mark.parametrize("ending", CODECS)
@pytest.mark.parametrize("padding", [0, 4, 100_000])
def test_every_stream_of_a_file_is_read_whatever_its_name(ending, padding):
    parts = [CODECS[ending].compress(b""), *streams(ending)]
    for name in f"a.jsonl.{ending}", "a.jsonl":
        write(name, b"".join(part + bytes(padding) for part in parts))
        assert list(sf.read(name)) == ROWS


@pytest.mark.parametrize("ending", CODECS)
@pytest.mark.parametrize("damage", ["header", "middle", "cut", "cut header", "garbage"])
def test_a_damaged_stream_is_an_error(ending, damage):
    first, second, third = streams(ending)
    middle = len(second) // 2
    rest = {
        "header": b"?" + second[1:] + third,
        "middle": second[:middle] + bytes([second[middle] ^ 255]) + second[middle + 1 :] + third,
        "cut": second + third[:-9],
        "cut header": second + third[:2],
        "garbage": second + third + b"some further bytes",
    }
    write(name := f"a.jsonl.{ending}", first + rest[damage])
    with pytest.raises(ValueError, match=f"^{name}: the compressed data is (damaged|cut short)"):
        sf.count(sf.read(name, on_error="skip"))


def test_text_that_starts_like_bzip2_is_text():
    write("pos.txt", b"BZh9 is a fine name\n")
    assert list(sf.read("pos.txt")) == [("BZh9 is a fine name", "pos")]


@pytest.mark.parametrize("change", ["rewritten", "cut"])
@pytest.mark.parametrize("has_begun", [False, True])
def test_a_file_that_changes_during_a_pass_is_an_error(change, has_begun):
    write("a.jsonl", b"".join(LINES) * 60)
    os.utime("a.jsonl", (0, 0))
    chunks = file_set(sf.read("a.jsonl", on_error="skip")).open().chunks(1)
    if has_begun:
        next(chunks)
    with open("a.jsonl", "r+b") as file:
        file.seek(len(b"".join(LINES)) * 50)
        file.truncate() if change == "cut" else file.write(b"".join(LINES).upper())
    with pytest.raises(ValueError, match=r"^a\.jsonl: the file changed while"):
        list(chunks)


def test_a_parquet_file_that_changes_after_its_first_batch_is_an_error():
    frame = pd.DataFrame(ROWS * 60, columns=["text", "label"])
    frame.to_parquet("a.parquet")
    chunks = file_set(sf.read("a.parquet")).open().chunks(1)
    next(chunks)
    frame.assign(label=1 - frame["label"]).to_parquet("a.parquet")
    os.utime("a.parquet", (0, 0))
    with pytest.raises(ValueError, match="the file changed while"):
        list(chunks)


def test_a_file_may_change_between_passes():
    write("a.jsonl", b"".join(LINES))
    corpus = sf.read("a.jsonl")
    assert list(corpus) == ROWS
    write("a.jsonl", LINES[0])
    assert list(corpus) == ROWS[:1]


@pytest.mark.parametrize("member", ["a.zip/in/a.jsonl", "a.zip\\in\\a.jsonl"])
def test_a_member_of_a_zip_is_found_with_either_slash(member):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("in/a.jsonl", b"".join(LINES))
        archive.writestr("in/b.jsonl", LINES[0])
    assert list(sf.read(member)) == ROWS


@pytest.mark.parametrize("pattern", ["topics", "topics/*.txt"])
def test_a_class_file_named_as_a_licence_is_not_left_out_in_silence(pattern, recwarn):
    for name in "billing", "login", "license":
        write(f"topics/{name}.txt")
    with pytest.warns(UserWarning, match=r"license\.txt is taken for a licence"):
        assert {label for _, label in sf.read(pattern)} == {"billing", "login"}
    assert len({label for _, label in sf.read([pattern, "topics/license.txt"])}) == 3
    assert not recwarn


def test_a_licence_beside_other_kinds_of_file_is_left_out_quietly(recwarn):
    write("data/a.jsonl", b"".join(LINES))
    write("data/LICENSE.txt")
    assert list(sf.read("data")) == ROWS
    assert not recwarn


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*.csv", "a.csv a1.csv a[1].csv"),
        ("a[1].csv", "a[1].csv"),
        ("a[0-9].csv", "a1.csv"),
        ("x[1]/*.csv", "x[1]/b.csv"),
        ("*/", "x1/b.csv x1/y/c.csv x[1]/b.csv"),
        ("*/b.csv", "x1/b.csv x[1]/b.csv"),
        ("./x1/**", "./x1/b.csv ./x1/y/c.csv"),
        ("**/[bc].csv", "x1/b.csv x1/y/c.csv x[1]/b.csv"),
        (".*/*.csv", ".git/b.csv"),
    ],
)
def test_globs(pattern, expected):
    for name in "a.csv a1.csv a[1].csv x1/b.csv x1/y/c.csv x[1]/b.csv .git/b.csv".split():
        write(name, b"text,label\nFine,1\n")
    files = file_set(sf.read(pattern)).files
    assert [file.shown.replace(os.sep, "/") for file in files] == expected.split()


def test_a_folder_that_cannot_be_listed_is_an_error(monkeypatch):
    write("a/a.jsonl", LINES[0])
    write("b/a.jsonl", LINES[0])

    def scandir(path, real=os.scandir):
        if path.endswith("b"):
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    with pytest.raises(PermissionError, match="denied: 'b'"):
        sf.read("*/a.jsonl")


@pytest.mark.parametrize("typed", ["in/a.jsonl", "in", "in/*.jsonl", "~/in"])
def test_results_and_messages_keep_a_path_as_it_was_typed(typed, tmp_path, monkeypatch):
    rows = [(f"{'bad good'.split()[n % 2]} lamp {n}", n % 2) for n in range(200)]
    write(
        "in/a.jsonl",
        pd.DataFrame(rows, columns=["text", "label"]).to_json(orient="records").encode(),
    )
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, os.getcwd())
    corpus = pickle.loads(pickle.dumps(sf.read(typed)))
    monkeypatch.chdir(tmp_path)
    assert list(corpus) == rows
    (shown,) = set(sf.find(corpus, "good")["file"])
    assert shown.replace(os.sep, "/") == "~/" * typed.startswith("~") + "in/a.jsonl"
    assert corpus.paths == [shown]
    found = sf.contrast(corpus)
    assert set(found.examples(found.table["phrase"][0])["file"]) == {shown}
    assert "private" not in found.to_html() + repr(corpus) + str(pickle.dumps(found))
    for spoil in lambda path: path.write_text('[{"text": 1'), Path.unlink:
        spoil(tmp_path / "private/in/a.jsonl")
        with pytest.raises((ValueError, OSError), match=r"a\.jsonl") as caught:
            list(corpus)
        assert "private" not in str(caught.value)

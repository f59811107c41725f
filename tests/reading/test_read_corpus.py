"""Paths, relabelling, deduplication, the report, pipes, and the passes that other modules make."""

import gzip
import io
import json
import os
import pickle
import random
import signal
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

import sentisel_fast as sf
from sentisel_fast.corpus import file_set

MIXED = """\
{"text": "good", "stars": 5}
{"text": " ", "stars": 5}
{"text": "unrated"}
{"text": "so-so", "stars": 3}
{"text": "good", "stars": 1}
oops
{"text": "bad", "stars": 1}
"""
POLARITY = {"neg": [1, 2], "pos": ["4", 5.0]}


def write(folder, contents):
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture
def mixed(tmp_path):
    write(tmp_path, {"a.jsonl": MIXED})
    return sf.read(tmp_path, dedupe=True, on_error="skip").relabel(POLARITY)


@pytest.fixture
def shards(tmp_path):
    """Four gzip files of many blocks each, and their rows."""
    rng = random.Random(0)
    rows = [(f"review number {rng.randrange(15_000)}", rng.randint(1, 5)) for _ in range(40_000)]
    for part in range(4):
        lines = (json.dumps({"text": x, "stars": y}) for x, y in rows[part * 10_000 :][:10_000])
        (tmp_path / f"{part}.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode(), 1))
    return tmp_path, rows


def first_of_each(rows):
    firsts = {}
    for text, label in rows:
        firsts.setdefault(text, label)
    return list(firsts.items())


def test_the_report_accounts_for_every_row(mixed):
    report = sf.count(mixed).report
    reasons = ["no_text", "no_label", "relabel", "duplicate", "malformed"]
    assert (report.read, report.used, report.skipped) == (7, 2, dict.fromkeys(reasons, 1))
    assert list(mixed.dropna()) == [("good", "pos"), ("bad", "neg")]


@pytest.mark.parametrize("labelled", [True, False])
def test_every_row_keeps_outputs_in_line(mixed, labelled):
    (chunk,) = file_set(mixed).open(labelled=labelled, every_row=True).chunks()
    assert chunk.texts() == ["good", "", "unrated", "", "bad"]
    assert chunk.classes.tolist() == [0, -1, -1, -1, int(labelled)]
    if labelled:
        assert chunk.labels() == ["pos", None, None, None, "neg"]


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("a.txt", "Fine, thanks\n\nBad\n"),
        ("a.csv", 'text\n"Fine, thanks"\n""\nBad\n'),
        ("a.jsonl", '{"text": "Fine, thanks"}\n{}\n{"text": "Bad"}\n'),
    ],
)
def test_unlabelled_files_have_rows_to_predict(tmp_path, name, contents):
    corpus = sf.read(write(tmp_path, {name: contents}))
    (chunk,) = file_set(corpus).open(labelled=False, every_row=True).chunks()
    assert chunk.texts() == ["Fine, thanks", "", "Bad"]


@pytest.mark.parametrize("n_jobs", [1, 2, 5])
@pytest.mark.parametrize("dedupe", [False, True])
def test_counts_from_files_equal_counts_from_lists(shards, n_jobs, dedupe):
    folder, rows = shards
    rows = first_of_each(rows) if dedupe else rows
    counts = sf.count(sf.read(folder, dedupe=dedupe), n_jobs=n_jobs)
    expected = sf.count([text for text, _ in rows], [label for _, label in rows])
    assert list(counts.terms) == list(expected.terms)
    np.testing.assert_array_equal(counts.tf, expected.tf)


def test_parts_dedupe_across_machines_by_digest(shards):
    folder, rows = shards
    parts = [
        pickle.loads(pickle.dumps(part))
        for part in file_set(sf.read(folder, dedupe=True)).split(99, 1 << 20)
    ]
    digests = np.concatenate([part.digests() for part in parts])
    keep = np.zeros(len(digests), bool)
    keep[np.unique(digests, axis=0, return_index=True)[1]] = True
    kept = [part.keeping(mask) for part, mask in zip(parts, np.split(keep, 4), strict=True)]
    assert [row for part in kept for row in sf.Corpus(part)] == first_of_each(rows)


def test_a_group_that_matches_nothing_is_an_error_only_for_the_whole(tmp_path):
    write(tmp_path, {"a.csv": "text,stars\nbad,1\n", "b.csv": "text,stars\nso-so,3\n"})
    corpus = sf.read(tmp_path).relabel(POLARITY)
    with pytest.raises(ValueError, match="pos"):
        list(corpus)
    parts = file_set(corpus).split(99, 1 << 20)
    assert [list(sf.Corpus(part)) for part in parts] == [[("bad", "neg")], []]
    with pytest.raises(ValueError, match="pos"):
        file_set(corpus).regrouping.check_classes(["neg"])


def test_na_beside_regions_is_a_class_or_not_as_relabel_says(tmp_path):
    corpus = sf.read(write(tmp_path, {"a.csv": "text,label\na,NA\nb,EU\nc,\n"}))
    with pytest.raises(ValueError, match=r"Beside 'eu', the label NA .* relabel"):
        list(corpus)
    assert list(corpus.relabel({"NA": "NA", "EU": "EU"}).dropna()) == [("a", "NA"), ("b", "EU")]
    assert sf.count(corpus.relabel({"EU": "EU"})).report.skipped == {"no_label": 2}


def test_relabel_chains(mixed):
    assert list(mixed.dropna().relabel({"Happy": ["pos"]})) == [("good", "Happy")]
    assert "classes=['neg', 'pos']" in repr(mixed)


@pytest.mark.parametrize(
    ("names", "pattern", "labels"),
    [
        (["x/pos.txt", "x/neg.txt", "x/README.md", "x/.DS_Store"], "x", ["neg", "pos"]),
        (["pos.txt", "neg.txt", "dataset_infos.json", "load.py"], "", ["neg", "pos"]),
        (["reviews_1star.txt", "reviews_5star.txt"], "*.txt", ["1star", "5star"]),
        (["-1.txt", "0.txt", "1.txt", "4.5.txt"], "*.txt", [-1, 0, 1, 4.5]),
        (["not-pos.txt", "pos.txt", "very_pos.txt"], "*.txt", ["not_pos", "pos", "very_pos"]),
        (["pos/1.txt", "pos/2.txt", "neg/1.txt"], "", ["neg", "pos", "pos"]),
        (["1/a.txt", "1/b.txt", "5/a.txt"], "*/*.txt", [1, 1, 5]),
        (["EU/1.txt", "NA/1.txt", "NA/2.txt"], "", ["eu", "na", "na"]),
        (["fee/1.txt", "fee/2.txt", "license/1.txt", "LICENSE.md"], "", ["fee", "fee", "license"]),
        (["fee/1.txt", "fee/2.txt", "readme/1.txt"], "*/*", ["fee", "fee", "readme"]),
        (["a [b]/pos.txt"], "a [b]/pos.txt", ["pos"]),
    ],
)
def test_classes_come_from_names(tmp_path, names, pattern, labels):
    write(tmp_path, dict.fromkeys(names, "Some text"))
    assert [label for _, label in sf.read(tmp_path / pattern)] == labels


def test_files_beside_class_folders_are_pointed_out(tmp_path):
    names = ["words.csv", "train/urls.txt", "train/ham/1.txt", "train/ham/2.txt", "test/spam/_.txt"]
    write(tmp_path, dict.fromkeys(names, "Some text"))
    with pytest.warns(UserWarning, match="'urls.txt', 'words.csv'"):
        assert [label for _, label in sf.read(tmp_path)] == ["spam", "ham", "ham"]


@pytest.mark.parametrize(
    "names", [["train.txt", "test.txt"], ["part-0.txt", "part-1.txt"], ["pos/a.txt", "neg/a.txt"]]
)
def test_doubtful_names_need_a_format(tmp_path, names):
    write(tmp_path, dict.fromkeys(names, "One\nTwo\n"))
    with pytest.raises(ValueError, match="format="):
        sf.count(sf.read(tmp_path))
    assert sorted(Counter(y for _, y in sf.read(tmp_path, format="lines")).values()) == [2, 2]


@pytest.mark.parametrize("folders", [["test", "train"], ["de", "en"]])
def test_class_files_in_folders_are_not_taken_for_one_review_each(tmp_path, folders):
    names = [f"{folder}/{label}.txt" for folder in folders for label in ("ham", "spam")]
    write(tmp_path, dict.fromkeys(names, "One\nTwo\n"))
    with pytest.raises(ValueError, match="one review or many"):
        sf.read(tmp_path)
    assert Counter(y for _, y in sf.read(tmp_path, format="lines")) == {"ham": 4, "spam": 4}
    assert Counter(y for _, y in sf.read(tmp_path, format="folders")) == dict.fromkeys(folders, 2)


@pytest.mark.parametrize("paths", [None, {"text": ["fine"]}, [{"text": "fine"}], io.BytesIO()])
def test_what_is_no_path_or_table_is_refused(paths):
    with pytest.raises(TypeError, match="paths must be"):
        sf.read(paths)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"format": "xml"}, ValueError),
        ({"on_error": "ignore"}, ValueError),
        ({"encoding": "klingon"}, ValueError),
        ({"text": []}, ValueError),
        ({"label": -1}, ValueError),
        ({"label": 1.5}, TypeError),
        ({"quoting": 3}, TypeError),
        ({"header": 0}, TypeError),
    ],
)
def test_bad_options_are_refused_at_once(options, error):
    with pytest.raises(error, match=next(iter(options))):
        sf.read("-", **options)


def test_a_missing_file_is_refused_at_once(tmp_path):
    with pytest.raises(FileNotFoundError, match="nothing"):
        sf.read(tmp_path / "nothing*.csv")


def test_standard_input_is_read_once():
    script = "import sentisel_fast as sf; c = sf.read('-'); print(list(c)); list(c)"
    piped = gzip.compress(b"text,label\nfine,1\n")
    result = subprocess.run([sys.executable, "-c", script], input=piped, capture_output=True)
    assert result.stdout.strip() == b"[('fine', 1)]"
    assert b"standard input can be read only once" in result.stderr


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("lines", [0, 20_000])
def test_ctrl_c_stops_a_wait_on_a_silent_pipe(tmp_path, lines):
    os.mkfifo(pipe := tmp_path / "pipe")
    script = "import sys, sentisel_fast as sf; sf.count(sf.read(sys.argv[1]))"
    with (
        subprocess.Popen([sys.executable, "-c", script, pipe], stderr=subprocess.PIPE) as child,
        open(pipe, "wb") as feed,
    ):
        feed.write(b"__label__1 fine\n__label__2 poor\n" * lines)
        feed.flush()
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=30)[1]


def stars(*counts):
    return dict(enumerate(counts, 1))


@pytest.mark.parametrize(
    ("path", "options", "expected"),
    [
        ("hotels", {}, stars(12_430, 16_358, 21_402, 63_920, 84_315)),
        ("imdb", {"label": "label"}, {"neg": 25_000, "pos": 25_000}),
        ("polarity2", {}, {"neg": 1000, "pos": 1000}),
        ("blitzer", {}, {"negative": 4000, "positive": 4000}),
        ("turkish_movie", {}, {"neg": 5330, "pos": 5330}),
        ("turkish_products", {}, 5600),
        ("uci_sentences", {}, {0: 1500, 1: 1500}),
        ("languages/korean_movies.jsonl.gz", {}, 50_000),
        ("languages/tweets.jsonl.gz", {}, 11_034),
        ("languages/chinese_takeaway.csv", {}, {1: 4000, 0: 7987}),
        ("languages/arabic_products.csv", {}, 4272),
        ("languages/hindi_products.csv", {"text": "content_hindi", "label": "labels"}, 884),
        ("formats/hindi_products.xlsx", {"text": "content_hindi", "label": "rating"}, 884),
        ("formats/snap_finefoods.txt", {"encoding": "cp1252"}, stars(98, 47, 75, 138, 642)),
        ("formats/amazon2018_fashion.json", {}, 3176),
        ("formats/aws_gift_cards.tsv", {}, stars(54, 14, 33, 85, 1266)),
        ("formats/kaggle_fine_food.csv", {}, stars(95, 56, 69, 151, 629)),
        ("formats/amazon_polarity.ft.txt", {}, {1: 498, 2: 502}),
        ("formats/yelp_polarity_headerless.csv", {}, {1: 5, 2: 4}),
        ("formats/sst2_vietnamese.parquet", {}, {"negative": 428, "positive": 444}),
    ],
)
def test_published_corpora(data, path, options, expected):
    counts = sf.count(sf.read(data / path, **options))
    if isinstance(expected, int):
        assert counts.report.read == expected
    else:
        assert dict(zip(counts.classes, counts.n_docs, strict=True)) == expected


def test_the_command_line_passes_every_option():
    rows = ['"é\tgood\t5.0', "é\tbad\t1", "é\tbad\t1", "oops", "é\tfair\t3"]
    options = "--format tsv --no-quoting --no-header --encoding cp1252 --text 0 --text 1 --label 2"
    groups = "--dedupe --class neg=1.0 --class pos=5 --on-error skip --json"
    command = [sys.executable, "-c", "from sentisel_fast.cli import main; main()", "top", "-"]
    piped = "\n".join(rows).encode("cp1252")
    result = subprocess.run(
        [*command, *options.split(), *groups.split()], input=piped, capture_output=True
    )
    assert b"5 rows read, 2 used" in result.stderr
    assert {row["term"] for row in json.loads(result.stdout)} >= {"good", "bad", "é"}


@pytest.mark.parametrize(
    ("files", "options", "taken"),
    [
        ({"a.csv": "Summary, Text ,Score\nOk,Fine,1\n"}, {}, [("Text",)]),
        (
            {"a.csv": "Summary,Text,Score\nOk,Fine,1\n"},
            {"text": [0, "text"]},
            [("Summary", "Text")],
        ),
        ({"a.csv": "text,text,label\nOk,Fine,1\n"}, {"text": 1}, [(1,)]),
        ({"a.csv": "1,Fine\n0,Poor\n"}, {}, [(1,)]),
        ({"pos.txt": "Fine\n", "neg.txt": "Poor\n"}, {}, []),
        (
            {"a.jsonl": '{"reviewText": "Fine", "overall": 5}\n', "b.csv": "body,stars\nPoor,1\n"},
            {},
            [("reviewText",), ("body",)],
        ),
    ],
)
def test_a_pass_names_the_text_fields_that_it_takes(tmp_path, files, options, taken):
    assert file_set(sf.read(write(tmp_path, files), **options)).open().text_fields == taken


def test_preferred_text_fields_are_taken_where_a_file_has_them(tmp_path):
    write(tmp_path, {"a.csv": "Summary,Text\nOk,Fine\n", "b.jsonl": '{"text": "Poor"}\n'})
    for options, texts in ({}, ["Ok", "Poor"]), ({"text": "text"}, ["Fine", "Poor"]):
        files = file_set(sf.read(tmp_path, **options))
        (chunk,) = files.open(labelled=False, preferred_text=("Summary",)).chunks()
        assert chunk.texts() == texts

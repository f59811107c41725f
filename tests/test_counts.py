"""Adding, regrouping, pruning and saving counts."""

import errno
import json
import os
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st

import sentisel_fast as sf

SAVED = Path(__file__).with_name("saved")


def count(rows, **options):
    return sf.count(
        [f"ab {text}" for text, _ in rows], [y for _, y in rows], ngram_range=(1, 2), **options
    )


@given(reference.labelled, reference.labelled, reference.labelled)
def test_adding_is_exact_and_associative(a, b, c):
    together = count(a + b + c)
    assert (count(a) + count(b)) + count(c) == together == count(c) + (count(b) + count(a))
    assert sum(map(count, (a, b, c))).report == together.report


@pytest.mark.parametrize(
    ("options", "message"),
    [({"analyzer": "sklearn"}, "analyzer"), ({"min_df": 2}, "pruned"), ({"max_df": 1}, "pruned")],
)
def test_counts_whose_sum_would_be_wrong_are_refused(options, message):
    rows = [("good", 1), ("bad", 0)]
    with pytest.raises(ValueError, match=message):
        count(rows) + count(rows, **options)
    with pytest.raises(ValueError, match="ngram_range"):
        count(rows) + sf.count(["good"], [1])


@given(reference.labelled, st.sampled_from([0, 2, 0.5]))
def test_pruning_afterwards_equals_pruning_while_counting(rows, min_df):
    rows += [("", 1)]
    pruned = count(rows).prune(min_df)
    assert (pruned, pruned.pruned) == (direct := count(rows, min_df=min_df), direct.pruned)


def test_pruning_cannot_promise_terms_that_are_gone(tmp_path):
    texts, labels = ["a b c d", "a b c", "a b", "a"], [1, 2, 2, 3]
    sf.count(texts, labels, min_df=2, max_df=3).save(tmp_path / "counts")
    counts = sf.load(tmp_path / "counts")
    assert counts.prune() == counts.prune(2, 3) == counts
    assert counts.prune(min_df=3).terms.tolist() == ["b"]
    with pytest.raises(ValueError, match="fewer than 2 documents, which min_df=1 would keep"):
        counts.prune(min_df=1)
    with pytest.raises(ValueError, match="fewer than 3 documents"):
        counts.prune(min_df=3).prune(min_df=2)
    with pytest.raises(ValueError, match=r"max_df=1\.0 would keep"):
        counts.prune(max_df=1.0)
    # Without class 3, "a" is in three documents.
    with pytest.raises(ValueError, match="max_df=3 would keep"):
        counts.relabel({"low": 1, "high": 2}).prune(max_df=3)


@given(reference.labelled)
def test_relabel_equals_counting_the_new_labels(rows):
    rows += [("one", 1), ("two", 2), ("three", 3), ("four", 4)]
    new = {1: "low", 2: "low", 4: "high"}
    relabelled = count(rows).relabel({"low": [1, 2], "high": 4})
    assert relabelled == count([(text, new[y]) for text, y in rows if y in new])
    assert relabelled.report.skipped == {"relabel": sum(y == 3 for _, y in rows)}


@pytest.mark.parametrize(
    ("groups", "message"),
    [({"a": [1], "b": ["0"]}, "'b' matches nothing"), ({"a": [1], "b": [1]}, "both")],
)
def test_bad_groups(groups, message):
    with pytest.raises(ValueError, match=message):
        count([("good", 1), ("bad", 0)]).relabel(groups)


@pytest.mark.parametrize("labels", [[1, 0], ["pös", "neg"], [True, False], [1.5, "x"], None])
def test_saved_counts_open_whole(tmp_path, labels):
    analyzer = sf.Analyzer(stop_words=["the"], spelling={"good": 1})
    counts = sf.count(["godo 😀 lamp", "the lamp"], labels, analyzer=analyzer, ngram_range=(1, 2))
    for _ in range(33):
        counts += counts
    counts.save(tmp_path / "counts")
    for copy in (sf.load(tmp_path / "counts"), pickle.loads(pickle.dumps(counts))):
        assert (copy, copy.analyzer, copy.report) == (counts, analyzer, counts.report)
        assert (copy + counts).tf.max() >= 2**34
    assert os.listdir(tmp_path) == ["counts"]


def test_format_version_1_opens():
    counts = sf.load(SAVED / "counts-v1.npz")
    assert reference.as_dict(counts) == {
        "bad": {1: (1, 1)},
        "café": {1: (1, 1), 5: (1, 1)},
        "good": {5: (1, 2)},
    }
    assert (counts.analyzer, counts.n_docs.tolist()) == (sf.Analyzer(stop_words=["the"]), [1, 1])


def test_a_damaged_file_is_an_error_or_unharmed(tmp_path):
    whole, path = (SAVED / "counts-v1.npz").read_bytes(), tmp_path / "damaged"
    expected, refused = sf.load(SAVED / "counts-v1.npz"), 0
    for at in range(0, len(whole), 3):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x41]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            try:
                assert sf.load(path) == expected
            except ValueError as error:
                refused += str(error).startswith(str(path))
    assert refused > len(whole) / 2


def test_the_checksum_of_a_large_member_is_verified_before_its_header_is_believed(tmp_path):
    counts = sf.count([[f"w{n}" for n in range(20_000)]] * 800, [0, 1] * 400)
    counts.save(path := tmp_path / "counts")
    whole = path.read_bytes()
    for member in re.finditer(b"\x93NUMPY", whole):
        # The low byte of the header's length.
        at = member.start() + 8
        for bit in range(8):
            path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << bit]) + whole[at + 1 :])
            with pytest.raises(ValueError, match="damaged"):
                sf.load(path)


@pytest.mark.parametrize(("df", "tf"), [(-1, 1), (2, 2), (1, 0), (0, 1)])
def test_counts_that_no_documents_could_have_are_refused(tmp_path, df, tf):
    with np.load(SAVED / "counts-v1.npz") as members:
        members = dict(members) | {"df": np.full((2, 3), df), "tf": np.full((2, 3), tf)}
    np.savez(tmp_path / "counts.npz", **members)
    with pytest.raises(ValueError, match=r"damaged.*no documents could have"):
        sf.load(tmp_path / "counts.npz")


def test_every_array_is_read_only(tmp_path):
    counts = count([("good", 1), ("bad", 0)])
    counts.save(tmp_path / "counts")
    copies = sf.load(tmp_path / "counts"), pickle.loads(pickle.dumps(counts))
    for each in (counts, counts + counts, counts.prune(2), counts.relabel({"a": 1}), *copies):
        for array in (each.df, each.tf, each.n_docs, each.classes, each.terms):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = array[-1]


def test_foreign_and_newer_files_are_told_apart(tmp_path):
    np.savez(tmp_path / "foreign.npz", x=np.arange(3))
    with pytest.raises(ValueError, match="not a file that sentisel_fast saved"):
        sf.load(tmp_path / "foreign.npz")
    header = np.frombuffer(json.dumps({"format_version": 99}).encode(), np.uint8)
    np.savez(tmp_path / "newer.npz", sentisel_fast=header)
    with pytest.raises(ValueError, match=r"version 99.*Upgrade"):
        sf.load(tmp_path / "newer.npz")
    with pytest.raises(FileNotFoundError):
        sf.load(tmp_path / "absent")


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch, error):
    def fail(descriptor):
        raise error

    (path := tmp_path / "counts").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(error)):
        sf.count(["fine"]).save(path)
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["counts"])


def test_dates_are_not_saved_as_numbers(tmp_path):
    counts = sf.count(["good", "bad"], np.array(["2020", "2021"], dtype="datetime64[ns]"))
    with pytest.raises(TypeError, match=r"2020.* cannot be saved"):
        counts.save(tmp_path / "counts")


@pytest.mark.parametrize("unit", ["D", "M", "s", "ns"])
def test_relabel_takes_dates_from_the_classes(unit):
    months = np.array(["2020-01", "2020-02", "2020-03"], f"M8[{unit}]")
    counts = sf.count(["good", "bad", "bad"], months)
    merged = counts.relabel({"early": counts.classes[:2]}, rest="late")
    assert merged == sf.count(["good", "bad", "bad"], ["early", "early", "late"])

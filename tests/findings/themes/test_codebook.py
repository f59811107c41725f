import json
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import sentisel_fast as sf

CODEBOOK = {"noise": ["nois*", "loud", "could not sleep"], "bugs": ["bed bugs"]}
TEXTS = ["So noisy", "No bed bugs", "Bed bugs, and loud", "We could not sleep", "Fine"]
NOISE, BUGS = [True, False, True, True, False], [False, False, True, False, False]
CLEAN = "theme,phrase\nnoise,nois*\nnoise,loud\nnoise,could not sleep\nbugs,bed bugs\n"


def written(tmp_path, contents, name="themes.csv"):
    (tmp_path / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return tmp_path / name


@pytest.mark.parametrize(
    "contents",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("theme,phrase", "Theme, Phrase").replace("noise,loud", "Noise , loud"),
        CLEAN.replace("bugs,", "\n,\nbugs,") + "noise,loud\n,\n",
        "note,phrase,theme\n,nois*,noise\nnew,loud,noise\n,could not sleep,noise\n,bed bugs,bugs",
    ],
)
def test_a_table_as_spreadsheets_save_it_is_the_same_codebook(tmp_path, contents):
    tags = sf.tag(TEXTS, written(tmp_path, contents))
    assert tags.to_dict("list") == {"noise": NOISE, "bugs": BUGS}


@pytest.mark.parametrize("ending", ["csv", "xlsx", "json", "jsonl", "parquet"])
def test_a_saved_codebook_opens_as_it_was(tmp_path, ending):
    codebook = {"=1+1": ["-5", "@home"], "1": ["NA", "5.0"], "a, b": ['say "no"', "太慢", "true"]}
    texts = ["It was -5 @home", "NA or 5.0", 'They say "no". 太慢 true']
    found = sf.themes(texts, codebook=codebook)
    found.save_codebook(path := tmp_path / f"themes.{ending}")
    assert sf.themes(texts, codebook=path).codebook == found.codebook == codebook


def test_a_phrase_may_be_a_list_of_tokens():
    assert sf.themes(TEXTS, codebook={"noise": [["so", "noisy"]]}).table["documents"][0] == 1


def test_a_frame_is_a_codebook(tmp_path):
    for table in (pd.read_csv(written(tmp_path, CLEAN)), pl.read_csv(written(tmp_path, CLEAN))):
        assert sf.tag(TEXTS, table).to_dict("list") == {"noise": NOISE, "bugs": BUGS}


def test_a_codebook_is_replaced_only_by_force(tmp_path):
    found, path = sf.themes(TEXTS, codebook={"noise": "loud"}), written(tmp_path, CLEAN)
    with pytest.raises((ValueError, OSError), match="force"):
        found.save_codebook(path)
    assert path.read_text() == CLEAN
    found.save_codebook(path, force=True)
    assert path.read_text("utf-8-sig").split() == ["theme,phrase", "noise,loud"]


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("a.csv", CLEAN + ",smell\n", "line 6: 'smell' has no theme"),
        ("a.csv", CLEAN + "\n\nsmell,\n", "line 8: the theme 'smell' has no phrase"),
        ("a.csv", CLEAN + "smell,...\n", "line 6: the phrase '...' has no tokens"),
        ("a.csv", CLEAN + "smell,odor,stink\n", "line 6: 3 fields"),
        ("a.csv", "topic,word\nnoise,loud\n", "needs the columns theme and phrase"),
        ("a.csv", "theme,phrase\n", "has no themes"),
        ("a.jsonl", json.dumps({"theme": "a", "phrase": "b"}) + '\n{"theme": "c"}', "line 2: "),
    ],
)
def test_a_mistake_names_its_line(tmp_path, name, contents, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        sf.tag(TEXTS, written(tmp_path, contents, name))


@pytest.mark.parametrize(
    ("codebook", "error", "message"),
    [
        ({}, ValueError, "no themes"),
        ({"noise": []}, ValueError, "noise.*at least one phrase"),
        ({"noise": ["loud", ""]}, ValueError, "noise.*empty"),
        ({"noise": [3]}, TypeError, "noise"),
        ({3: ["loud"]}, TypeError, "name"),
        (["loud"], TypeError, "dict"),
    ],
)
def test_a_mistake_in_a_dict_names_its_theme(codebook, error, message):
    with pytest.raises(error, match=message):
        sf.themes(TEXTS, codebook=codebook)


@pytest.mark.parametrize("call", [sf.tag, lambda X, x: sf.themes(X, codebook=x)])
def test_only_a_phrase_that_matches_nothing_gets_a_warning(call, recwarn):
    call(TEXTS, CODEBOOK)
    assert not recwarn.list
    with pytest.warns(UserWarning, match=r"1 of the codebook's 2 phrases: 'nosiy' \(noise\)"):
        call(TEXTS, {"noise": ["loud", "nosiy"]})


def test_without_labels_a_theme_has_its_share_of_all_texts():
    table = sf.themes(TEXTS, codebook=CODEBOOK).table
    assert table[["theme", "documents", "share"]].values.tolist() == [
        ["noise", 3, 0.6],
        ["bugs", 1, 0.2],
    ]


def test_without_labels_or_a_codebook_the_error_says_what_to_pass(read):
    for X in (TEXTS, read("a.csv", "id,text\n1,So noisy\n2,Fine\n")):
        with pytest.raises(ValueError, match=r"(labels y|--label).*--codebook"):
            sf.themes(X)


def test_every_theme_is_tested_in_every_class_in_both_directions():
    # Each text has its own number and three words, so none is a repeat or longer than another.
    words = ["loud"] * 30 + ["fine"] * 70 + ["loud"] * 10 + ["fine"] * 90
    texts = [f"{at} {word} {'bugs' if at % 10 == 0 else 'bed'}" for at, word in enumerate(words)]
    codebook = {"bugs": ["bugs"], "noise": ["loud"]}
    table = sf.themes(texts, ["ours"] * 100 + ["rivals"] * 100, codebook=codebook).table
    assert table[["class", "theme", "documents"]].values.tolist() == [
        ["ours", "noise", 30],
        ["ours", "bugs", 10],
        ["rivals", "bugs", 10],
        ["rivals", "noise", 10],
    ]
    np.testing.assert_allclose(table["ratio"], [3, 1, 1, 1 / 3])
    exact = 2 * stats.fisher_exact([[30, 70], [10, 90]]).pvalue
    assert table["q"].tolist() == pytest.approx([exact, 1, 1, exact], rel=0.6)


def test_a_theme_is_one_in_any_unicode_form_and_with_a_full_stop(tmp_path):
    path = tmp_path / "themes.csv"
    path.write_text("theme,phrase\nCaf\xe9,tea\ncafe\u0301,milk\n\uff43af\xe9.,cake\n", "utf-8")
    tags = sf.tag(["tea", "milk", "cake", "bed"], path)
    assert tags.to_dict("list") == {"Caf\xe9": [True, True, True, False]}

"""What the drop-in vectorizers must do beyond giving scikit-learn's matrices."""

import copy
import inspect
import io
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.feature_extraction import text as theirs
from test_text_properties import assert_same, check

import sentisel_fast as sf
from sentisel_fast import text as ours

NAMES = ["CountVectorizer", "HashingVectorizer", "TfidfVectorizer"]
FITTED = ["CountVectorizer", "TfidfVectorizer"]
TEXTS = ["Good lamp, good price", "", "The café is not good", "Bad lamp"]


def both(name, **options):
    return getattr(ours, name)(**options), getattr(theirs, name)(**options)


@pytest.mark.parametrize("name", NAMES)
def test_the_class_and_its_parameters_are_scikit_learns(name):
    vectorizer, plain = both(name)
    assert isinstance(vectorizer, type(plain))
    assert clone(vectorizer).get_params() == plain.get_params() | {"n_jobs": -1}
    for method in "fit", "fit_transform", "transform":
        signatures = (inspect.signature(getattr(x, method)) for x in (vectorizer, plain))
        assert len({tuple(signature.parameters) for signature in signatures}) == 1


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"analyzer": "char", "ngram_range": (1, 3)},
        {"analyzer": "char_wb", "ngram_range": (2, 3), "strip_accents": "ascii"},
        {"token_pattern": r"[\w']+", "ngram_range": (1, 2)},
        {"token_pattern": r"[^,]+", "ngram_range": (1, 2)},
        {"preprocessor": str.upper},
        {"tokenizer": str.split, "token_pattern": None, "ngram_range": (1, 2)},
        {"analyzer": str.split},
    ],
)
def test_the_core_does_the_counting(name, options, monkeypatch):
    vectorizer, plain = both(name, **options)
    expected = plain.fit_transform(TEXTS)
    # scikit-learn's own way of counting cannot do without these.
    monkeypatch.setattr("sklearn.feature_extraction.FeatureHasher.transform", None)
    monkeypatch.setattr("scipy.sparse.csr_array.sort_indices", None)
    monkeypatch.setattr("scipy.sparse.csr_matrix.sort_indices", None)
    matrices = vectorizer.fit_transform(TEXTS), vectorizer.transform(TEXTS)
    monkeypatch.undo()
    for matrix in matrices:
        assert_same(matrix, expected)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("options", [{}, {"analyzer": "char"}, {"analyzer": str.split}])
def test_inputs(name, options, tmp_path):
    vectorizer, plain = both(name, **options)
    expected, missing = plain.fit_transform(TEXTS), [text or None for text in TEXTS]
    pd.DataFrame({"text": TEXTS, "label": [1, 0, 1, 0]}).to_csv(tmp_path / "a.csv", index=False)
    for documents in [
        sf.read(tmp_path / "a.csv"),
        pa.chunked_array([missing[:2], missing[2:]]),
        pl.Series(missing),
        pd.Series(TEXTS, dtype="string[pyarrow]"),
        pd.Series(TEXTS, dtype=object),
        np.array(TEXTS),
        [text.encode() for text in TEXTS],
    ]:
        assert_same(vectorizer.fit_transform(documents), expected)
        assert_same(vectorizer.transform(documents), expected)
    assert_same(vectorizer.fit_transform(iter(TEXTS)), expected)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("options", [{}, {"analyzer": str.split}])
def test_arrow_streams_and_bytes(name, options):
    vectorizer, plain = both(name, **options)
    table = pa.table({"text": TEXTS})
    for documents in table.to_reader(), pl.Series([text.encode() for text in TEXTS]):
        assert_same(vectorizer.fit_transform(documents), plain.fit_transform(TEXTS))


@pytest.mark.parametrize("name", NAMES)
def test_a_column_of_lists_needs_an_analyzer_as_in_scikit_learn(name):
    column = pl.Series([["Good", "lamp"], ["a b"]])
    check(name, {}, column)
    assert_same(*(x.fit_transform(column) for x in both(name, analyzer=list)))


@pytest.mark.parametrize("options", [{}, {"tokenizer": str.split}])
def test_hashing_takes_a_list_as_ngram_range(options):
    pair = both("HashingVectorizer", ngram_range=[1, 2], **options)
    assert_same(*(x.transform(TEXTS) for x in pair))


@pytest.mark.parametrize("name", NAMES)
def test_files_are_read_once_whatever_they_hold(name):
    for texts in TEXTS, ["a b,c", "c"]:
        options = {"input": "file", "token_pattern": "[^,]+", "ngram_range": (1, 2)}
        assert_same(*(x.fit_transform(map(io.StringIO, texts)) for x in both(name, **options)))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "documents",
    [["ok", None], ["ok", np.nan], pd.Series(["ok", np.nan]), [["ok"]], [b"\xff"], "ok", 3],
)
def test_bad_documents_give_scikit_learns_errors(name, documents):
    check(name, {}, documents)
    check(name, {}, TEXTS, documents)


@pytest.mark.parametrize("name", FITTED)
def test_no_documents(name):
    check(name, {}, [])
    check(name, {}, TEXTS, [])
    check(name, {"vocabulary": ["lamp"]}, [])


@pytest.mark.parametrize("name", FITTED)
def test_terms_that_are_not_strings(name):
    check(name, {"analyzer": list}, [[3, 1, 3], [2]], [[1, 7]])
    check(name, {"analyzer": list}, [["a"], ["b"]], [["a", ("a", "b")]])
    results = (x.fit_transform([iter(["a"]), iter([""])]) for x in both(name, analyzer=list))
    assert_same(*results)


def test_a_generator_may_refill_one_list():
    def documents():
        tokens = []
        for word in "abc":
            tokens[:] = word
            yield tokens

    assert_same(*(x.fit_transform(documents()) for x in both("CountVectorizer", analyzer=list)))


@pytest.mark.parametrize("name", NAMES)
def test_replaced_methods_are_used(name):
    def subclass(base):
        class Splitting(base):
            def build_tokenizer(self):
                return lambda text: text.split("o")

        return Splitting(ngram_range=(1, 2))

    vectorizer, plain = (subclass(type(x)) for x in both(name))
    assert_same(
        vectorizer.fit_transform(["bold", "solo x"]), plain.fit_transform(["bold", "solo x"])
    )
    with pytest.raises(TypeError, match="Splitting replaces part of the analysis"):
        vectorizer.to_sklearn()
    pair = [x.fit(TEXTS) for x in both(name)]
    for x in pair:
        x.transform(TEXTS)
        x.decode = lambda text: text[5:]
    assert_same(*(x.transform(TEXTS) for x in pair))


@pytest.mark.parametrize("name", NAMES)
def test_parameters_changed_after_fitting(name):
    stop_words = ["the"]
    pair = [x.fit(TEXTS) for x in both(name, ngram_range=(1, 2), stop_words=stop_words)]
    assert_same(*(x.transform(TEXTS) for x in pair))
    stop_words.append("is")
    for change in {}, {"binary": True}, {"lowercase": False}, {"ngram_range": (1, 1)}:
        assert_same(*(x.set_params(**change).transform(TEXTS) for x in pair))
    change = {"analyzer": "char", "ngram_range": (2, 4), "stop_words": None}
    assert_same(*(x.set_params(**change).transform(TEXTS) for x in pair))


def test_an_edited_vocabulary_is_followed():
    pair = [x.fit(TEXTS) for x in both("CountVectorizer")]
    for edit in [
        lambda x: x.vocabulary_.update(new=len(x.vocabulary_)),
        lambda x: x.vocabulary_.__setitem__("bulb", x.vocabulary_.pop("lamp")),
        lambda x: setattr(x, "vocabulary_", {"good": 1, "new": 0}),
        lambda x: x.vocabulary_.update({7: 2}),
    ]:
        for x in pair:
            x.transform(TEXTS)
            edit(x)
        expected = pair[1].transform(["new good bulb lamp"])
        for x in pair[0], pickle.loads(pickle.dumps(pair[0])), copy.deepcopy(pair[0]):
            assert_same(x.transform(["new good bulb lamp"]), expected)
            assert x.vocabulary_ == pair[1].vocabulary_


def test_a_matrix_of_one_row_is_whole_and_its_own():
    vectorizer = ours.TfidfVectorizer().fit(TEXTS)
    first, second = vectorizer.transform(TEXTS[:1]), vectorizer.transform(TEXTS[3:])
    first.check_format()
    first.resize(2, 3)
    assert_same(second, vectorizer.transform(TEXTS)[3:])


@pytest.mark.parametrize("name", NAMES)
def test_pickles_name_only_the_public_module(name):
    vectorizer = getattr(ours, name)(ngram_range=(1, 2)).fit(TEXTS)
    expected = vectorizer.transform(TEXTS)
    getattr(vectorizer, "vocabulary_", None)
    saved = pickle.dumps(vectorizer)
    assert b"sentisel_fast.text." not in saved
    assert_same(pickle.loads(saved).transform(TEXTS), expected)


def test_to_sklearn_serves_without_this_package():
    options = [(name, {}) for name in NAMES] + [("TfidfVectorizer", {"use_idf": False})]
    fitted = [getattr(ours, name)(**x).fit(TEXTS) for name, x in options]
    pairs = [(x.to_sklearn(), x.transform(TEXTS)) for x in fitted]
    script = (
        "import pickle, sys; sys.modules['sentisel_fast'] = None\n"
        "for plain, expected in pickle.load(sys.stdin.buffer):\n"
        f"    assert abs(plain.transform({TEXTS!a}) - expected).max() < 1e-12"
    )
    subprocess.run([sys.executable, "-c", script], input=pickle.dumps(pairs), check=True)

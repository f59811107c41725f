"""Character n-grams as analyzers, against scikit-learn's."""

import pickle
import random

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

import sentisel_fast as sf

GRAMMARS = ["char", "char_wb"]
ALPHABET = "aab B.  \t\n\0\1\x1c\x85\u3000éİΣσ质😀"


def sample(n_docs, seed=0, longest=60):
    rng = random.Random(seed)
    texts = ["".join(rng.choices(ALPHABET, k=rng.randrange(longest))) for _ in range(n_docs)]
    return texts, np.array([rng.randrange(3) for _ in texts])


@pytest.mark.parametrize("grammar", GRAMMARS)
@pytest.mark.parametrize("ngram_range", [(1, 1), (1, 4), (2, 2), (4, 6), (30, 31)])
@pytest.mark.parametrize("min_df", [1, 3])
def test_counts_and_matrices_are_scikit_learns(grammar, ngram_range, min_df):
    texts, labels = sample(200)
    texts += ["xy" * 60] * 3
    labels = np.append(labels, [0, 1, 2])
    options = {"analyzer": grammar, "ngram_range": ngram_range, "min_df": min_df}
    theirs = CountVectorizer(**options)
    matrix = theirs.fit_transform(texts)
    counts = sf.count(texts, labels, **options)
    assert counts.terms.tolist() == theirs.get_feature_names_out().tolist()
    for label in range(3):
        assert counts.tf[label].tolist() == matrix[labels == label].sum(axis=0).A1.tolist()
        assert counts.df[label].tolist() == matrix[labels == label].getnnz(axis=0).tolist()
    ours, new = sf.Vectorizer(**options), sample(30, seed=1)[0]
    assert (ours.fit_transform(texts) != matrix).nnz == 0
    for vectorizer in ours, pickle.loads(pickle.dumps(ours)):
        assert (vectorizer.transform(new) != theirs.transform(new)).nnz == 0


@pytest.mark.parametrize("grammar", GRAMMARS)
def test_threads_spilling_adding_and_saving_change_nothing(grammar, tmp_path):
    texts, labels = sample(200, longest=300)
    texts, labels = texts * 20, np.tile(labels, 20)
    options = {"analyzer": grammar, "ngram_range": (2, 3)}
    whole = sf.count(texts, labels, n_jobs=1, **options)
    assert sf.count(texts, labels, n_jobs=2, memory_limit="4MB", **options) == whole
    spilled = sf.Vectorizer(n_jobs=2, memory_limit="4MB", **options).fit_transform(texts)
    assert spilled.sum(axis=0).A1.tolist() == whole.tf.sum(axis=0).tolist()
    sf.count(texts[:99], labels[:99], **options).save(tmp_path / "part.npz")
    assert sf.load(tmp_path / "part.npz") + sf.count(texts[99:], labels[99:], **options) == whole
    with pytest.raises(ValueError, match="analyzer"):
        whole + sf.count(texts, labels, analyzer="sklearn", ngram_range=(2, 3))


@pytest.mark.parametrize("grammar", GRAMMARS)
def test_a_stem_is_found_under_any_ending(grammar, tmp_path):
    rng = random.Random(0)
    labels = [0, 1] * 100
    ending = lambda: "".join(rng.choices("klmnprst", k=5))  # noqa: E731
    texts = [f"{ending()}{['bozu', 'güze'][label]}{ending()}" for label in labels]
    options = {"analyzer": grammar, "ngram_range": (4, 4)}
    best = sf.Vectorizer(k=2, **options).fit(texts, labels)
    assert best.get_feature_names_out().tolist() == ["bozu", "güze"]
    results = sf.evaluate(texts, labels, methods=["ig"], k=[2], **options)
    assert results.table["accuracy"].min() == 1
    sf.Classifier(**options).fit(texts, labels).save(tmp_path / "model.npz")
    assert sf.load(tmp_path / "model.npz").predict(["xbozuk", "güzel"]).tolist() == [0, 1]


@pytest.mark.parametrize("grammar", GRAMMARS)
def test_no_ngram_bridges_two_fields(grammar, tmp_path):
    (tmp_path / "a.csv").write_text("title,body,label\nab,cd,x\nab,cd,y\n")
    corpus = sf.read(tmp_path / "a.csv", text=["title", "body"])
    terms = sf.count(corpus, analyzer=grammar, ngram_range=(2, 2)).terms.tolist()
    assert terms == (["ab", "cd"] if grammar == "char" else [" a", " c", "ab", "b ", "cd", "d "])


@pytest.mark.parametrize("grammar", GRAMMARS)
def test_a_list_of_tokens_counts_as_its_words(grammar):
    options = {"analyzer": grammar, "ngram_range": (1, 3)}
    assert sf.count([["ab", "c"], ["d"]], **options) == sf.count(["ab c", "d"], **options)


def test_steps():
    assert sf.Analyzer("char")("Ab \n c\t") == ["a", "b", " ", "c", "\t"]
    assert sf.Analyzer("char", html=True, lowercase=False)("A&amp;") == ["A", "&"]
    assert sf.Analyzer("char_wb")("Well-made,  É!") == ["well-made,", "é!"]
    assert sf.Analyzer("char") != sf.Analyzer("char_wb")
    with pytest.raises(ValueError, match="'char' preset rules out stem"):
        sf.Analyzer("char", stem="porter")

"""Folds that keep groups together, and scikit-learn's splitters."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from commands import run
from sklearn import model_selection as splitters
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import sentisel_fast as sf

BASELINE = {"methods": "ig", "k": "all", "analyzer": "sklearn"}


@pytest.fixture(scope="module")
def reviews():
    """A product's name gives away its label, and nothing else does."""
    random = np.random.default_rng(0)
    product = random.permutation(np.arange(600) % 60)
    words = random.integers(50, size=(600, 8))
    texts = [
        f"name{own} name{own} " + " ".join(f"w{word}" for word in row)
        for own, row in zip(product, words, strict=True)
    ]
    return pd.DataFrame({"text": texts, "label": product % 2, "product": product})


def accuracy(*arguments, **options):
    return sf.evaluate(*arguments, **BASELINE, **options).table["accuracy"].tolist()


def test_groups_keep_a_product_out_of_its_own_training(reviews):
    X, y, products = reviews["text"], reviews["label"], reviews["product"]
    assert np.mean(accuracy(X, y)) > 0.95
    grouped = accuracy(X, y, groups=products)
    assert np.mean(grouped) < 0.6
    assert accuracy(X[::-1], y[::-1], groups=products[::-1].tolist()) == grouped
    assert accuracy(sf.read(reviews), groups="product") == grouped
    assert accuracy({"a": (X, y)}, groups={"a": products}) == grouped


def test_the_command_takes_a_field(reviews, tmp_path):
    reviews.to_csv(path := tmp_path / "reviews.csv", index=False)
    result = run("evaluate", path, "--groups", "product", "-k", "all", "--json")
    assert json.loads(result.stdout)[0]["accuracy"] < 0.6


def test_rows_without_a_group_are_not_one_group(reviews):
    assert np.mean(accuracy(reviews["text"], reviews["label"], groups=[None] * 600)) > 0.95


@pytest.mark.parametrize(
    "cv",
    [
        splitters.KFold(3),
        splitters.GroupKFold(4),
        splitters.LeaveOneGroupOut(),
        splitters.RepeatedStratifiedKFold(n_splits=2, n_repeats=3, random_state=0),
        splitters.ShuffleSplit(3, train_size=0.1, test_size=0.2, random_state=0),
        splitters.GroupShuffleSplit(1, random_state=0),
        splitters.TimeSeriesSplit(3),
        [(np.arange(50), np.arange(50, 90)), (np.arange(600) > 500, np.arange(600) < 99)],
    ],
    ids=lambda cv: type(cv).__name__,
)
def test_a_splitter_gives_scikit_learns_scores(reviews, cv):
    X, y = reviews["text"], reviews["label"]
    groups = reviews["product"] % 7 if "Group" in type(cv).__name__ else None
    model = make_pipeline(CountVectorizer(), MultinomialNB())
    results = sf.evaluate(X, y, cv=cv, groups=groups, **BASELINE)
    expected = splitters.cross_val_score(model, X, y, cv=cv, groups=groups)
    assert results.table["accuracy"].tolist() == pytest.approx(expected.tolist())
    assert results.table["repeat"].nunique() == getattr(cv, "n_repeats", 1)
    assert pickle.loads(pickle.dumps(results)).summary()["accuracy"].notna().all()


@pytest.mark.parametrize("options", [{"groups": np.arange(900) % 11}, {"cv": splitters.KFold(5)}])
def test_identical_texts_are_never_on_both_sides(options):
    texts = [f"only{n} here{n}" for n in range(300)] * 3
    labels = np.tile(np.random.default_rng(0).integers(2, size=300), 3)
    assert np.mean(accuracy(texts, labels, **options)) < 0.6


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"groups": [1, 2]}, ValueError, "2 values for 600 documents"),
        ({"groups": "product"}, TypeError, "only a Corpus"),
        ({"groups": np.arange(600) % 3}, ValueError, "only 3 different values"),
        ({"groups": np.arange(600) % 3, "cv": [([0, 1], [3])]}, ValueError, "group on both sides"),
        ({"cv": splitters.KFold}, TypeError, r"KFold\(\)"),
        ({"cv": splitters.KFold(), "n_repeats": 2}, ValueError, "RepeatedKFold"),
        ({"cv": splitters.KFold(), "test": (["a"], [1])}, ValueError, "test fixes the split"),
        ({"cv": [([0], [600])]}, ValueError, "among the 600 documents"),
        ({"cv": []}, ValueError, "no splits"),
    ],
)
def test_bad_groups_and_splitters(reviews, options, error, message):
    with pytest.raises(error, match=message):
        accuracy(reviews["text"], reviews["label"], **options)

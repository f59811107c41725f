"""evaluate beside the two usual ways to run a grid, and its own cost around slow classifiers."""

import time
from contextlib import ExitStack
from unittest.mock import patch

import corpora
import numpy as np
import peers
import pytest
from conftest import OURS
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import sentisel_fast as sf
from sentisel_fast.counting.matrices import class_counts


def load(name):
    if name == "polarity2":
        paths = sorted(corpora.data_folder().glob("polarity2/*/*.txt"))
        return [path.read_text() for path in paths], [path.parent.name for path in paths]
    if name == "100 reviews":
        return [column[::500] for column in corpora.load("imdb")]
    return corpora.load(name)


def grid_search(texts, labels, ngram_range=(1, 1)):
    """scikit-learn's quickest score stands in for all six, which favours it."""
    pipeline = make_pipeline(
        CountVectorizer(ngram_range=ngram_range), SelectKBest(), MultinomialNB()
    )
    grid = {
        "selectkbest__score_func": [chi2] * len(peers.GRID_METHODS),
        "selectkbest__k": peers.GRID_SIZES,
    }
    search = GridSearchCV(pipeline, grid, cv=peers.folds(), n_jobs=2, refit=False).fit(
        texts, labels
    )
    return np.concatenate([search.cv_results_[f"split{n}_test_score"] for n in range(5)])


TOOLS = {OURS: peers.our_grid, "careful script": peers.careful_grid, "GridSearchCV": grid_search}
GRIDS = [
    *(("polarity2", 1, tool) for tool in TOOLS),
    *(
        (name, longest, tool)
        for name, longest in [("hotels", 1), ("100 reviews", 1), ("korean", 1), ("polarity2", 2)]
        for tool in (OURS, "careful script")
    ),
]


@pytest.mark.parametrize(("name", "longest", "tool"), GRIDS)
def test_naive_bayes_grid(measure, name, longest, tool):
    measure(
        f"6 methods × 6 sizes × 5 folds with nb: {name}, 1-{longest}-grams",
        tool,
        TOOLS[tool],
        lambda: (*load(name), (1, longest)),
        rounds=3 if tool == OURS else 1,
        summarize=lambda scores: f"{len(scores)} fits, best fold {scores.max():.3f}",
        note=str,
    )


CLASSIFIERS = {"svm": LinearSVC, "lr": LogisticRegression, "tree": DecisionTreeClassifier}


def share_outside(texts, labels, classifier, methods, sizes):
    """The share of the process's CPU time, over all threads, that is not in fit or predict."""
    inside, kind = [], CLASSIFIERS[classifier]

    def clocked(method):
        def call(*arguments, **options):
            started = time.thread_time()
            result = method(*arguments, **options)
            inside.append(time.thread_time() - started)
            return result

        return call

    with ExitStack() as stack:
        for name in ("fit", "predict"):
            stack.enter_context(patch.object(kind, name, clocked(getattr(kind, name))))
        started, wall = time.process_time(), time.perf_counter()
        sf.evaluate(texts, labels, methods=methods, k=sizes, classifiers=classifier).summary()
        busy, wall = time.process_time() - started, time.perf_counter() - wall
    return f"{1 - sum(inside) / busy:.1%} outside the classifier, {busy / wall:.2f} cores busy"


SHAPES = {
    "6 × 6": (peers.GRID_METHODS, peers.GRID_SIZES),
    "2 × 10 small": (["ig", "saig"], range(10, 101, 10)),
    "1 cell": (["ig"], [1000]),
}


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", ["polarity2", "turkish"])
def test_time_outside_the_classifiers(measure, name, shape, classifier):
    arguments = classifier, *SHAPES[shape]
    measure(
        f"{shape} with {classifier}: {name}",
        OURS,
        share_outside,
        lambda: (*load(name), *arguments),
        rounds=1 if shape == "6 × 6" else 2,
        summarize=str,
        note=str,
    )


def by_products(X, classes, n_classes):
    members = sparse.csr_array(np.eye(n_classes, dtype=np.int64)[classes].T)
    present = sparse.csr_array((X.data != 0, X.indices, X.indptr), X.shape)
    return (members @ present).toarray(), (members @ X).toarray()


@pytest.mark.parametrize("tool", [OURS, "SciPy products"])
def test_class_counts(measure, tool):
    def prepare():
        texts, labels = load("hotels")
        return sf.Vectorizer().fit_transform(texts), np.unique(labels, return_inverse=True)[1], 5

    def ours(X, classes, n_classes):
        patterns = class_counts(X, classes, n_classes)
        return patterns.dense("df", n_classes), patterns.dense("tf", n_classes)

    run = ours if tool == OURS else by_products
    measure("DF and TF of a matrix: hotels", tool, run, prepare, summarize=lambda x: np.sum(x))

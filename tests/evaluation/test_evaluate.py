"""evaluate against plain scikit-learn on the same folds, and against leaks."""

import pickle
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from evaluation_samples import noise, reviews
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_info

import sentisel_fast as sf
from sentisel_fast.common import resources
from sentisel_fast.common.splits import stratified_folds
from sentisel_fast.counting.documents import open_documents
from sentisel_fast.counting.tokenized import Tokenized
from sentisel_fast.scoring.scores import METHODS

METRICS = ["accuracy", "precision", "recall", "f1", "f1_micro"]


def splits(texts, labels, cv):
    """The folds of evaluate, with the training rows in the order in which it fits them."""
    with resources.limits() as call:
        tokenized = Tokenized(open_documents(texts, labels), sf.Analyzer(), (1, 1), call, keep=True)
        classes, digests = tokenized.class_ids(), tokenized.digests()
    folds, order = stratified_folds(classes, digests, cv, 0), np.lexsort((classes, digests))
    return [(order[folds[order] != fold], np.flatnonzero(folds == fold)) for fold in range(cv)]


def by_hand(texts, labels, seen, train, test, method, k, model, binary=False, **options):
    """Every metric of ``model``, on the terms that the rows ``seen`` give."""
    texts, labels = np.array(texts, dtype=object), np.array(labels)
    vectorizer = CountVectorizer(**options).fit(texts[seen])
    X = vectorizer.transform(texts)
    X = sf.Selector(method, k).fit(X[seen], labels[seen]).transform(X).astype(float)
    X = X.sign() if binary else X
    X = X.toarray() if isinstance(model, GaussianNB) else X
    actual, predicted = labels[test], clone(model).fit(X[train], labels[train]).predict(X[test])
    macro = metrics.precision_recall_fscore_support(
        actual, predicted, average="macro", zero_division=0
    )
    micro = metrics.f1_score(actual, predicted, average="micro")
    return [metrics.accuracy_score(actual, predicted), *macro[:3], micro]


@settings(max_examples=14)
@given(
    seed=st.integers(0, 999),
    n_classes=st.sampled_from([2, 3, 5, 7]),
    method=st.sampled_from(list(METHODS)),
    options=st.fixed_dictionaries(
        {
            "binary": st.booleans(),
            "min_df": st.sampled_from([1, 3, 0.04]),
            "max_df": st.sampled_from([1.0, 0.6]),
            "ngram_range": st.sampled_from([(1, 1), (1, 2)]),
        }
    ),
)
def test_naive_bayes_equals_scikit_learn_under_both_protocols(seed, n_classes, method, options):
    # Odd class sizes leave no exact ties between classes for rounding to break.
    texts, labels = reviews(121, n_classes, seed)
    results = sf.evaluate(
        texts, labels, methods=method, k=[25, 10_000, "all"], cv=2, selection="both", **options
    )
    folds = splits(texts, labels, 2)
    assert len(results.table) == 2 * 3 * 2
    for row in results.table.itertuples():
        train, test = folds[row.fold]
        seen = train if row.selection == "fold" else np.arange(len(texts))
        model = MultinomialNB()
        expected = by_hand(texts, labels, seen, train, test, method, row.k, model, **options)
        assert [getattr(row, name) for name in METRICS] == pytest.approx(expected)


MODELS = {
    "svm": LinearSVC(dual=False),
    "lr": LogisticRegression(solver="newton-cg"),
    "tree": DecisionTreeClassifier(criterion="entropy", random_state=0),
    "knn": KNeighborsClassifier(),
}
OWN_MODELS = {
    "dense": GaussianNB(),
    "weighted": LogisticRegression(class_weight={"c0": 1, "c1": 5, "c2": 1}),
}


@pytest.mark.parametrize("classifiers", [list(MODELS), OWN_MODELS], ids=["named", "own"])
def test_other_classifiers_equal_scikit_learn(classifiers):
    texts, labels = reviews(150, 3)
    jobs = 2 if classifiers is not OWN_MODELS else 1
    grid = {"methods": "chi2", "k": [8, 30, "all"], "classifiers": classifiers, "cv": 2}
    table = sf.evaluate(texts, labels, n_jobs=jobs, **grid).table
    folds = splits(texts, labels, 2)
    assert len(table) == 3 * len(classifiers) * 2
    for row in table.itertuples():
        (train, test), model = folds[row.fold], (MODELS | OWN_MODELS)[row.classifier]
        expected = by_hand(texts, labels, train, train, test, "chi2", row.k, model)
        assert [getattr(row, name) for name in METRICS] == pytest.approx(expected)


@pytest.mark.parametrize("selection", ["fold", "corpus"])
def test_a_test_set_is_scored_whole_without_its_copies_in_training(selection):
    texts, labels = reviews(200, 3)
    train, test = np.arange(130), np.arange(130, 200)
    copies = [text.upper() for text in texts[130:150]]
    results = sf.evaluate(
        texts[:130] + copies,
        labels[:150],
        test=(texts[130:], labels[130:]),
        methods="ig",
        k=20,
        min_df=2,
        selection=selection,
    )
    seen = train if selection == "fold" else np.r_[train, test, test[:20]]
    expected = by_hand(texts, labels, seen, train, test, "ig", 20, MultinomialNB(), min_df=2)
    assert results.table[METRICS].to_numpy().tolist() == [pytest.approx(expected)]
    assert results.summary("f1")["f1"].tolist() == [pytest.approx(expected[3])]
    assert results.datasets()["removed"].tolist() == [20]


@pytest.mark.parametrize("copies", [1, 2])
def test_random_labels_score_half_under_every_method(copies):
    (texts, labels), methods = noise(400), [*METHODS, "greedy"]
    results = sf.evaluate(texts * copies, labels * copies, methods=methods, k=[50, 500, "all"])
    assert results.means()["accuracy"].between(0.4, 0.6).all()
    assert results.summary()["accuracy"].between(0.4, 0.6).all()


@pytest.mark.parametrize("text", ["", "no comment"])
@pytest.mark.parametrize("copies", [["c0", "c1"] * 4000, ["c1"] * 8000], ids=["mixed", "one label"])
def test_a_large_group_of_copies_does_not_decide_the_figure(text, copies):
    texts, labels = reviews(1600, signal=0.2)
    grid = {"methods": "ig", "k": [100, "all"]}
    results = sf.evaluate(texts + [text] * 8000, labels + copies, **grid)
    # Of 1,601 different texts, each keeps at most 20 copies.
    assert results.datasets()[["documents", "removed"]].values.tolist() == [[1620, 7980]]
    few = sf.evaluate(texts + [text] * 20, labels + copies[:20], **grid)
    pd.testing.assert_frame_equal(results.table, few.table)
    alone = sf.evaluate(texts, labels, **grid).summary()["accuracy"].tolist()
    assert results.summary()["accuracy"].tolist() == pytest.approx(alone, abs=0.035)


def test_greedy_selects_from_the_training_rows_as_a_pipeline_does():
    texts, labels = map(np.array, reviews(151, 3))
    table = sf.evaluate(texts, labels, methods="greedy", k=[6, 15], cv=2, min_df=2).table
    for row in table.itertuples():
        train, test = splits(texts, labels, 2)[row.fold]
        model = make_pipeline(sf.Vectorizer("greedy", row.k, min_df=2), MultinomialNB())
        model.fit(texts[train], labels[train])
        assert row.accuracy == model.score(texts[test], labels[test])


def test_ranking_on_the_corpus_inflates_random_labels():
    inflation = sf.evaluate(*noise(), methods=["ig", "qer"], k=500, selection="both").inflation()
    assert inflation["fold"].between(0.38, 0.62).all()
    assert (inflation["corpus"] > 0.9).all()
    assert inflation["inflation"].tolist() == (inflation["corpus"] - inflation["fold"]).tolist()


def test_a_users_score_sees_the_counts_of_the_training_rows():
    texts, labels = reviews()
    seen = []

    def frequent(counts, power):
        seen.append(counts)
        return counts.df.sum(axis=0) ** power

    methods, params = [frequent, "DF"], {"frequent": {"power": 2}}
    results = sf.evaluate(texts, labels, methods=methods, method_params=params, k=9, min_df=2)
    for train, _ in splits(texts, labels, 5):
        assert sf.count([texts[i] for i in train], [labels[i] for i in train], min_df=2) in seen
    ours, builtin = (rows["accuracy"].tolist() for _, rows in results.table.groupby("method"))
    assert ours == builtin


def test_one_seed_gives_one_table_for_any_threads_and_row_order():
    texts, labels = reviews(90)
    models = ["nb", "knn", LinearSVC(dual=True, C=0.01), RandomForestClassifier(3, n_jobs=-1)]
    grid = {"methods": "ig", "k": 20, "classifiers": models, "cv": 2, "n_repeats": 2}
    first = sf.evaluate(texts, labels, n_jobs=1, **grid).table
    again = sf.evaluate(iter(texts[::-1]), labels[::-1], n_jobs=2, progress=True, **grid).table
    pd.testing.assert_frame_equal(first, again)
    other = sf.evaluate(texts, labels, n_jobs=1, random_state=1, **grid).table
    draws = [tuple(rows["f1"]) for x in (first, other) for _, rows in x.groupby("repeat")]
    assert len(set(draws)) == 4


def test_a_warning_from_every_fit_is_given_once():
    with pytest.warns(ConvergenceWarning) as caught:
        sf.evaluate(*reviews(), methods="ig", k=30, classifiers=LinearSVC(max_iter=1), n_jobs=1)
    assert len(caught) == 1


def test_calls_that_overlap_leave_warnings_and_blas_as_they_were(monkeypatch):
    first_began, second_began, first_ended = (threading.Event() for _ in range(3))
    fit, during = LinearSVC.fit, []

    def blas_threads():
        return [x["num_threads"] for x in threadpool_info() if x["user_api"] == "blas"]

    def settings():
        # Python's own hook shows whether warnings still go to a finished call's list.
        return [*warnings.filters], warnings.showwarning, warnings._showwarnmsg_impl, blas_threads()

    def interleaved_fit(self, X, y):
        """The call that began first also ends first, which nested contexts never do."""
        is_first = self.random_state == 1
        (first_began if is_first else second_began).set()
        assert (second_began if is_first else first_ended).wait(30)
        during.extend(blas_threads())
        return fit(self, X, y)

    def evaluate(seed):
        sf.evaluate(*reviews(), k="all", classifiers=["svm"], cv=2, n_jobs=1, random_state=seed)

    evaluate(0)
    monkeypatch.setattr(LinearSVC, "fit", interleaved_fit)
    with ThreadPoolExecutor(2) as pool:
        before, first = settings(), pool.submit(evaluate, 1)
        assert first_began.wait(30)
        second = pool.submit(evaluate, 2)
        first.result()
        first_ended.set()
        second.result()
        assert settings() == before
    assert set(during) <= {1}


def test_datasets_in_a_mapping_are_evaluated_as_if_alone(tmp_path):
    (texts, labels), path = reviews(), tmp_path / "reviews.csv"
    pd.DataFrame({"text": [*texts, ""], "label": [*labels, ""]}).to_csv(path, index=False)
    datasets = {"file": sf.read(path), "three": reviews(n_classes=3)}
    results = sf.evaluate(datasets, k=10, analyzer={"file": "review", "three": "qer"})
    for name, alone in [("file", (texts, labels)), ("three", datasets["three"])]:
        rows = results.table[results.table["dataset"] == name].reset_index(drop=True)
        pd.testing.assert_frame_equal(rows, sf.evaluate(*alone, k=10).table.assign(dataset=name))
    assert repr(pickle.loads(pickle.dumps(results))) == repr(results)


def test_unnamed_functions_and_estimators_get_names_of_their_own():
    methods = [lambda counts: counts.df[0], lambda counts: counts.df[1], "ig", "IG", None]
    models = [DummyClassifier(), DummyClassifier()]
    table = sf.evaluate(*reviews(), methods=methods, k=5, classifiers=models, n_jobs=1).table
    assert table["method"].unique().tolist() == ["lambda", "lambda (2)", "ig", "default"]
    assert table["classifier"].unique().tolist() == ["DummyClassifier", "DummyClassifier (2)"]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"methods": ["ig", "gain"]}, ValueError, "No method is named 'gain'"),
        ({"methods": []}, ValueError, "methods is empty"),
        ({"method_params": {"eta": 0.1}}, ValueError, "by method"),
        ({"method_params": ["saig"]}, TypeError, "by method"),
        ({"method_params": {"saig": 0.1}}, TypeError, "must be a dict"),
        ({"cv": [1, 2]}, TypeError, "pairs of training and test positions"),
        ({"k": [10, 0]}, ValueError, "k must be at least 1"),
        ({"k": "most"}, TypeError, "k must be"),
        ({"classifiers": "j48"}, ValueError, "Choose from nb, svm"),
        ({"classifiers": LinearSVC}, TypeError, r"LinearSVC\(\)"),
        ({"classifiers": Ridge(), "y": [0, 1] * 60, "n_jobs": 1}, ValueError, "no class"),
        ({"selection": "test"}, ValueError, "'fold', 'corpus' or 'both'"),
        ({"cv": 1}, ValueError, "cv must be at least 2"),
        ({"cv": 500}, ValueError, "cv=500"),
        ({"min_df": 110}, ValueError, "min_df=110"),
        ({"y": None}, TypeError, "needs labels"),
        ({"y": ["a"] * 120}, ValueError, "two classes"),
        ({"y": ["a", "b"] * 59 + ["a", "rare"]}, ValueError, "'rare' has too few"),
        ({"test": ["a", "b", "c"]}, TypeError, "pair"),
        ({"test": (["a"], ["new"])}, ValueError, "label 'new'"),
        ({"test": reviews()}, ValueError, "also in the test set"),
        ({"test": reviews(seed=1), "n_repeats": 2}, ValueError, "n_repeats"),
        ({"X": {"a": reviews(), "b": (["x"], [1])}, "y": None}, ValueError, "Dataset 'b'"),
        ({"X": {"a": reviews()}, "y": None, "test": reviews()}, ValueError, "same names"),
    ],
)
def test_mistakes_name_their_cause(options, error, message):
    with pytest.raises(error, match=message):
        sf.evaluate(**dict(zip("Xy", reviews(), strict=True)) | options)


def test_qer_falls_from_first_to_last_inside_the_folds(data):
    results = sf.evaluate(
        sf.read(data / "polarity2"), k=range(500, 3001, 500), selection="both", analyzer="qer"
    )
    figures = results.inflation().set_index("method")
    assert figures["corpus"].idxmax() == figures["fold"].idxmin() == "qer"
    assert figures.loc["qer", ["corpus", "fold"]].tolist() == pytest.approx([0.96, 0.727], abs=0.02)
    assert figures.loc["ig", ["corpus", "fold"]].tolist() == pytest.approx([0.903, 0.823], abs=0.02)

"""Several tags to a text, against scikit-learn's metrics and a model for each tag."""

import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from commands import run
from scipy import sparse
from sklearn import metrics
from sklearn.model_selection import cross_val_predict
from sklearn.multioutput import MultiOutputClassifier

import sentisel_fast as sf


def tagged(n, n_tags=4, seed=0):
    """Texts and a matrix of their tags. Each tag has words of its own, and the last is rarest."""
    random = np.random.default_rng(seed)
    matrix = (random.random((n, n_tags)) < np.geomspace(0.4, 0.05, n_tags)).astype(np.int64)
    texts = []
    for row in matrix:
        telling = np.append(np.flatnonzero(row).repeat(2), random.integers(n_tags))
        words = [
            *(1000 + 10 * telling + random.integers(6, size=len(telling))),
            *random.integers(200, size=8),
        ]
        texts.append(" ".join(f"w{word}" for word in random.permutation(words)))
    return texts, matrix


def as_lists(matrix):
    return [[f"t{tag:02}" for tag in np.flatnonzero(row)] for row in matrix]


@pytest.fixture(scope="module")
def model():
    texts, matrix = tagged(800)
    return sf.Classifier(optimize="f1").fit(texts, as_lists(matrix))


@pytest.mark.parametrize(
    ("form", "answer"),
    [
        (lambda m: list(map(set, as_lists(m))), lambda m: list(map(set, as_lists(m)))),
        (lambda m: pd.Series(as_lists(m)), as_lists),
        (lambda m: pl.Series(as_lists(m), dtype=pl.List(pl.String)), as_lists),
        (lambda m: [x[0] if len(x) == 1 else x[::-1] * 2 for x in as_lists(m)], as_lists),
        *(
            (x, np.ndarray.tolist)
            for x in (np.array, np.ndarray.tolist, sparse.csr_array, pd.DataFrame)
        ),
    ],
)
def test_every_form_gives_the_same_model_and_answers_in_kind(model, form, answer):
    (texts, matrix), (new, truth) = tagged(800), tagged(50, seed=1)
    other = sf.Classifier(optimize="f1", n_jobs=1).fit(texts[::-1], form(matrix[::-1]))
    assert np.array_equal(other.predict_proba(new), model.predict_proba(new))
    predicted, expected = other.predict(new), model.predict_proba(new) > model.thresholds_
    assert (predicted if isinstance(predicted, list) else predicted.tolist()) == answer(expected)
    assert other.test(new, form(truth)).macro_f1 == model.test(new, as_lists(truth)).macro_f1


def test_measures_equal_scikit_learns(model):
    texts, truth = tagged(500, seed=1)
    result, predicted = (
        model.test(texts, as_lists(truth)),
        model.predict_proba(texts) > model.thresholds_,
    )
    expected = metrics.precision_recall_fscore_support(truth, predicted)
    np.testing.assert_allclose(result.by_class.T, expected)
    for average, f1 in ("micro", result.micro_f1), ("macro", result.macro_f1):
        assert f1 == pytest.approx(metrics.f1_score(truth, predicted, average=average))
    assert result.accuracy == metrics.accuracy_score(truth, predicted) == model.score(texts, truth)
    cells = metrics.multilabel_confusion_matrix(truth, predicted).reshape(-1, 4)
    assert np.array_equal(result.confusion, cells[:, [3, 1, 2, 0]])
    assert result.mistakes.label.tolist() == as_lists(truth[result.mistakes.row])
    assert model.held_out_.macro_f1 == pytest.approx(result.macro_f1, abs=0.06)


@pytest.mark.parametrize(("n_tags", "k"), [(2, None), (19, None), (4, 40)])
def test_one_model_is_as_good_as_one_for_each_tag(n_tags, k):
    (texts, matrix), (new, truth) = tagged(700, n_tags), tagged(2000, n_tags, seed=1)
    peer = MultiOutputClassifier(sf.Classifier(k, optimize="f1")).fit(np.array(texts), matrix)
    theirs = metrics.f1_score(truth, peer.predict(np.array(new)), average="macro")
    assert (
        sf.Classifier(k, optimize="f1").fit(texts, matrix).test(new, truth).macro_f1
        > theirs - 0.015
    )


def test_a_tag_is_explained_and_saved(model, tmp_path):
    text = "w1020 w1021 w5"
    why = model.explain(text)
    assert why.attrs["label"] == "t02"
    total = why.contribution.sum() + why.attrs["intercept"]
    assert total == pytest.approx(model.decision_function([text])[0, 2])
    np.testing.assert_allclose(np.exp(model.predict_log_proba([text])), model.predict_proba([text]))
    model.save(tmp_path / "model")
    for copy in sf.load(tmp_path / "model"), pickle.loads(pickle.dumps(model)):
        assert copy.predict([text, ""]) == model.predict([text, ""]) == [["t02"], []]
        assert copy.held_out_.mistakes.equals(model.held_out_.mistakes)


def test_odd_sets_of_tags_are_learnt():
    assert sf.Classifier().fit(["late", "fine"], [["late"], []]).predict(["late"]) == [["late"]]
    texts, matrix = tagged(300)
    frame = pd.DataFrame(matrix, columns=[*"dcba"]).assign(never=0, always=1)
    for k in None, 30:
        model = sf.Classifier(k, optimize="f1").fit(texts, frame)
        assert model.classes_.tolist() == frame.columns.tolist()
        assert model.predict(texts)[:, -2:].tolist() == [[0, 1]] * 300
    shares = cross_val_predict(sf.Classifier(), texts, matrix, cv=2, method="predict_proba")
    assert metrics.roc_auc_score(matrix, shares) > 0.8


def test_a_tag_of_one_text_is_not_given_to_every_unknown_text():
    texts, matrix = tagged(300)
    model = sf.Classifier(optimize="f1").fit([*texts, "card stolen"], [*as_lists(matrix), ["a"]])
    assert model.thresholds_[0] == 0.5
    assert ["a" in x for x in model.predict(["card stolen", "hello", ""])] == [True, False, False]


def test_the_tags_0_and_1_are_no_matrix_to_a_model_of_four():
    texts, matrix = tagged(300)
    model = sf.Classifier().fit(texts, [np.flatnonzero(row) for row in matrix])
    assert model.test(texts[:2], [[0, 1], [0, 1]]).by_class.rows.tolist() == [2, 2, 0, 0]


def test_lists_of_one_item_test_a_model_of_classes():
    model = sf.Classifier().fit(["good", "bad"], ["pos", "neg"])
    assert model.score(["good", "bad"], [["pos"], ["pos"]]) == 0.5
    with pytest.raises(ValueError, match="one label a row"):
        model.score(["good", "bad"], [["pos"], []])


def test_a_tags_weight_multiplies_its_odds():
    texts, matrix = tagged(300)
    plain, tilted = (sf.Classifier(class_weight=x).fit(texts, matrix) for x in (None, {3: 5}))
    np.testing.assert_allclose(
        tilted.intercept_ - plain.intercept_, np.log([1, 1, 1, 5]), atol=0.01
    )


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.array([[1, 2], [0, 1]]), "only 0 and 1"),
        ([["a"], None], "missing"),
        ([[], []], "one class"),
    ],
)
def test_bad_tags_are_refused(y, message):
    with pytest.raises(ValueError, match=message):
        sf.Classifier().fit(["good", "bad"], y)


def test_the_commands_take_tags(model, tmp_path):
    texts, matrix = tagged(800)
    path, saved = tmp_path / "a.csv", tmp_path / "m.npz"
    pd.DataFrame({"text": texts, "label": list(map(";".join, as_lists(matrix)))}).to_csv(
        path, index=False
    )
    printed = run("train", path, "--label-sep", ";", "--optimize", "f1", "-o", saved).stdout
    assert f"macro F1 {model.held_out_.macro_f1:.4f}" in printed
    result = json.loads(run("test", saved, path, "--label-sep", ";", "--json").stdout)
    assert result["micro_f1"] == model.test(texts, as_lists(matrix)).micro_f1
    lines = list(map(json.loads, run("predict", saved, path, "--explain").stdout.splitlines()))
    assert [line["label"] for line in lines] == model.predict(texts)
    assert [line["explained"] for line in lines[:20]] == [
        model.explain(text).attrs["label"] for text in texts[:20]
    ]
    lines = run("predict", saved, path, "--min-probability", "0.8").stdout.splitlines()
    assert {(x["label"] is None, x["answered"]) for x in map(json.loads, lines)} == {(1, 0), (0, 1)}

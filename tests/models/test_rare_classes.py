"""Reports by class, thresholds and weights, against scikit-learn's metrics."""

import json

import numpy as np
import pytest
from commands import run
from reviews import made_up
from sklearn import metrics

import sentisel_fast as sf
from sentisel_fast.models.thresholds import best_offsets

SKEWED = {"shares": [0.97, 0.03], "signal": 0.05}


@pytest.fixture(scope="module")
def skewed():
    return made_up(4000, **SKEWED), made_up(6000, seed=1, **SKEWED)


def test_a_report_equals_scikit_learns():
    model, (texts, truth) = sf.Classifier(k=50).fit(*made_up(500, 4)), made_up(500, 5, seed=1)
    result, predicted = model.test(texts, truth), model.predict(texts)
    expected = metrics.precision_recall_fscore_support(truth, predicted, zero_division=0)
    np.testing.assert_allclose(result.by_class[["precision", "recall", "f1", "rows"]].T, expected)
    assert np.array_equal(result.confusion, metrics.confusion_matrix(truth, predicted))
    assert result.by_class.index.tolist() == result.confusion.columns.tolist() == [0, 1, 2, 3, 4]
    assert result.accuracy == metrics.accuracy_score(truth, predicted)
    assert result.baseline == np.bincount(truth).max() / 500
    assert f"no class 4. Rows that count as misses for that: {sum(truth == 4)}." in repr(result)
    assert "never found" not in repr(result)


def test_held_out_rows_foretell_new_ones_and_are_saved(skewed, tmp_path):
    train, test = skewed
    model = sf.Classifier(optimize="f1").fit(*train)
    held_out = model.held_out_
    assert held_out.accuracy == model.held_out_accuracy_
    assert held_out.by_class.rows.tolist() == pytest.approx(np.bincount(train[1]), rel=0.05)
    np.testing.assert_allclose(held_out.by_class.f1, model.test(*test).by_class.f1, atol=0.1)
    model.save(tmp_path / "model")
    loaded = sf.load(tmp_path / "model")
    assert loaded.held_out_.confusion.equals(held_out.confusion)
    assert np.array_equal(loaded.predict(test[0]), model.predict(test[0]))


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("shares", [[0.97, 0.03], [0.03, 0.85, 0.08, 0.04]])
def test_thresholds_raise_f1_and_leave_the_probabilities(shares, class_weight):
    train, test = (made_up(4000, len(shares), x, shares=shares, signal=0.12) for x in (0, 1))
    plain, tuned = (
        sf.Classifier(200, optimize=x, class_weight=class_weight).fit(*train)
        for x in ("accuracy", "f1")
    )
    assert tuned.test(*test).by_class.f1.mean() > plain.test(*test).by_class.f1.mean() + 0.02
    probabilities = tuned.predict_proba(test[0])
    assert np.array_equal(probabilities, plain.predict_proba(test[0]))
    assert np.array_equal(
        tuned.predict(test[0]), (probabilities / tuned.thresholds_).argmax(axis=1)
    )


def test_a_second_sweep_improves_the_thresholds(monkeypatch):
    random = np.random.default_rng(0)
    shares = random.dirichlet(np.geomspace(20, 0.3, 10), 8000)
    classes = (random.random((8000, 1)) > shares.cumsum(axis=1)).sum(axis=1)

    def f1():
        offsets = best_offsets(shares, classes, np.ones(8000))
        return metrics.f1_score(classes, (np.log(shares) + offsets).argmax(axis=1), average="macro")

    ours = f1()
    monkeypatch.setattr("sentisel_fast.models.thresholds._SWEEPS", 1)
    assert ours > f1() + 0.002


def test_two_lucky_rows_do_not_set_a_threshold():
    # Keeping only the first group has a slightly higher F1 than keeping two, by those rows alone.
    sizes = [2, 300, 9000]
    shares = np.repeat([0.06, 0.03, 0.001], sizes)
    classes = np.concatenate([np.arange(n) < x for n, x in zip(sizes, [2, 9, 25], strict=True)])
    offsets = best_offsets(np.c_[1 - shares, shares], classes.astype(int), np.ones(len(shares)))
    assert offsets[1] > 3.25


@pytest.mark.parametrize("n_classes", [1, 2, 30])
def test_a_class_with_one_row_is_a_held_out_miss(n_classes):
    texts, classes = made_up(300, n_classes)
    model = sf.Classifier().fit([*texts, "w20 w21 odd"], [*classes, 99])
    assert model.held_out_.by_class.loc[99, ["recall", "rows"]].tolist() == [0, 1]
    assert model.held_out_.rows == 301
    assert model.held_out_.accuracy == model.held_out_accuracy_


@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
def test_each_of_a_few_classes_is_tried_in_a_large_corpus():
    classes = np.repeat(np.arange(6), [15_000, 15_000, 1, 2, 2, 3])
    texts = [f"a{n % 400} b{n // 400}" for n in range(len(classes))]
    assert sf.Classifier(k=20, method="ig").fit(texts, classes).held_out_.by_class.rows.all()


def test_class_weights_multiply_the_odds(skewed):
    train, (texts, truth) = skewed
    for class_weight, odds in (None, 3 / 97), ({1: 10}, 30 / 97), ("balanced", 1):
        shares = sf.Classifier(class_weight=class_weight).fit(*train).predict_proba(texts)[:, 1]
        weights = np.where(truth, odds * 97 / 3, 1)
        assert np.average(shares, weights=weights) == pytest.approx(odds / (1 + odds), rel=0.15)


def test_sample_weights_settle_a_text_with_two_labels():
    model = sf.Classifier().fit(["so so"] * 80, [0, 1] * 40, sample_weight=[1, 4] * 40)
    assert model.predict_proba(["so so"])[0, 1] == pytest.approx(0.8, abs=0.02)


def test_nothing_is_learnt_from_rows_of_weight_zero():
    (texts, classes), (others, wrong) = made_up(500), made_up(500, seed=1)
    weights = [1] * 500 + [0] * 500
    first, second = (
        sf.Classifier().fit(texts + others, [*classes, *x], weights) for x in (wrong, 1 - wrong)
    )
    assert first.weights_.equals(second.weights_)
    assert first.held_out_.rows == 500


def test_scaling_every_weight_is_scaling_the_cost():
    texts, classes = made_up(300)
    scaled = sf.Classifier(C=1).fit(texts, classes, np.full(300, 4.0))
    assert scaled.weights_.equals(sf.Classifier(C=4).fit(texts, classes).weights_)


@pytest.mark.parametrize("weights", [[1], [1, -1], [0, 0], [1, np.nan], [[1, 1]]])
def test_bad_sample_weights_are_refused(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        sf.Classifier().fit(["good", "bad"], [1, 0], weights)


def test_the_commands_tell_of_a_class_that_is_never_found(tmp_path):
    texts, classes = made_up(1000, shares=[0.98, 0.02], signal=0)
    rows = [
        {"text": x, "label": "spam" if c else "ham"} for x, c in zip(texts, classes, strict=True)
    ]
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    output = run("train", path, "-o", tmp_path / "m.npz").stdout
    assert f"against {np.mean(classes == 0):.4f}" in output
    assert "never found class 'spam'. Try --optimize f1." in output
    run("train", path, "-o", tmp_path / "f1.npz", "--optimize", "f1", "--class-weight", "balanced")
    model = sf.load(tmp_path / "f1.npz")
    assert (model.optimize, model.class_weight) == ("f1", "balanced")
    result = model.test(sf.read(path))
    assert run("test", tmp_path / "f1.npz", path).stdout.strip() == repr(result)
    printed = json.loads(run("test", tmp_path / "f1.npz", path, "--json").stdout)
    assert printed["by_class"] == result.by_class.reset_index().to_dict("records")
    lines = run("predict", tmp_path / "f1.npz", path, "--top", "1").stdout.splitlines()
    assert [json.loads(line)["label"] for line in lines] == model.predict(texts).tolist()

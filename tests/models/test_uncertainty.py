"""Coverage, mistakes, intervals and groups."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from commands import run
from reviews import made_up
from scipy.stats import binomtest

import sentisel_fast as sf


@pytest.fixture(scope="module", params=[2, 5])
def model(request):
    return sf.Classifier(k=100, optimize="f1").fit(*made_up(800, request.param))


def test_coverage_mistakes_and_the_interval_follow_from_the_predictions(model):
    texts, truth = made_up(600, len(model.classes_), seed=1)
    result, predicted = model.test(texts, truth), model.predict(texts)
    sureness, is_right = model.predict_proba(texts)[np.arange(600), predicted], predicted == truth
    for least, answered, accuracy in result.coverage.itertuples(index=False):
        assert answered == pytest.approx(np.mean(sureness >= least))
        assert accuracy == pytest.approx(is_right[sureness >= least].mean())
    rows = result.mistakes.row
    assert sorted(rows) == np.flatnonzero(~is_right).tolist()
    assert result.mistakes.probability.is_monotonic_decreasing
    np.testing.assert_allclose(
        result.mistakes.T, [rows, truth[rows], predicted[rows], sureness[rows]]
    )
    interval = binomtest(is_right.sum(), 600).proportion_ci(method="wilson")
    assert (result.accuracy_low, result.accuracy_high) == pytest.approx(interval)


def test_a_mistakes_row_counts_the_rows_that_were_skipped():
    texts, classes = made_up(300)
    labels = [None if n % 7 == 0 else "ab"[c] for n, c in enumerate(classes)]
    corpus = sf.read(pd.DataFrame({"text": texts, "label": labels}))
    model = sf.Classifier(k=50).fit(corpus)
    for mistakes in model.held_out_.mistakes, model.test(corpus).mistakes:
        assert mistakes.label.tolist() == [labels[row] for row in mistakes.row] != []


def test_the_surest_mistakes_are_the_wrong_labels(data):
    texts, labels = map(
        np.array, zip(*sf.read(data / "topics/banking77/train.jsonl.gz"), strict=True)
    )
    random = np.random.default_rng(0)
    changed = np.where(random.random(len(labels)) < 0.05, random.permutation(labels), labels)
    rows = sf.Classifier().fit(texts, changed).held_out_.mistakes.row[:100]
    assert np.mean(changed[rows] != labels[rows]) >= 0.9


def test_held_out_rows_count_by_their_weight():
    (texts, classes), (junk, wrong) = made_up(1500), made_up(1500, seed=2, signal=0)
    model = sf.Classifier().fit(texts + junk, [*classes, *wrong], [1] * 1500 + [1e-6] * 1500)
    held_out = model.held_out_
    assert held_out.accuracy == pytest.approx(model.score(*made_up(3000, seed=1)), abs=0.03)
    alone = binomtest(round(held_out.accuracy * 1500), 1500).proportion_ci(method="wilson")
    assert held_out.accuracy_low == pytest.approx(alone.low, abs=0.003)


def test_groups_keep_near_copies_on_one_side(tmp_path):
    texts, classes = made_up(1000, signal=0.1)
    frame = pd.DataFrame(
        {"text": texts + [f"{x} w501" for x in texts], "label": np.tile(classes, 2)}
    )
    frame["source"] = np.tile(np.arange(1000), 2)
    flattered, model = (
        sf.Classifier().fit(frame.text, frame.label, groups=x) for x in (None, frame.source)
    )
    truth = model.score(*made_up(3000, seed=1, signal=0.1))
    assert flattered.held_out_accuracy_ > truth + 0.08
    assert model.held_out_accuracy_ == pytest.approx(truth, abs=0.03)
    # Two rows of a group tell little more than one.
    independent = binomtest(round(model.held_out_accuracy_ * 2000), 2000).proportion_ci()
    assert model.held_out_.accuracy_low < independent.low - 0.005
    frame[::-1].to_csv(path := tmp_path / "a.csv", index=False)
    printed = run("train", path, "--groups", "source", "-o", tmp_path / "m.npz").stdout
    assert sf.load(tmp_path / "m.npz").weights_.equals(model.weights_)
    assert len(printed.partition("min_probability")[2].splitlines()[1:]) == 3


@pytest.mark.parametrize(
    ("groups", "error", "message"),
    [
        ([1], ValueError, "1 values for 2"),
        ([7, 7], ValueError, "one group"),
        ("id", TypeError, "Corpus"),
    ],
)
def test_bad_groups_are_refused(groups, error, message):
    with pytest.raises(error, match=message):
        sf.Classifier().fit(["good", "bad"], [1, 0], groups=groups)


def test_groups_that_are_the_classes_are_refused():
    texts, labels = made_up(200)
    with pytest.raises(ValueError, match="each class in one group"):
        sf.Classifier().fit(texts, labels, groups=labels)


def test_predict_leaves_unsure_rows_unanswered_and_keeps_the_likeliest_classes(model, tmp_path):
    texts, _ = made_up(200, len(model.classes_), seed=1)
    model.save(saved := tmp_path / "m.npz")
    pd.DataFrame({"text": texts, "id": 0}).to_csv(path := tmp_path / "a.csv", index=False)
    shares, predicted = model.predict_proba(texts), model.predict(texts)
    expected = np.where(shares[np.arange(200), predicted] >= 0.7, predicted, None).tolist()
    best = np.argsort(-shares, axis=1)[:, :2]
    options = saved, path, "--min-probability", "0.7", "--top-classes", "2"
    lines = list(map(json.loads, run("predict", *options).stdout.splitlines()))
    assert [line["label"] for line in lines] == expected
    assert [list(map(int, line["probabilities"])) for line in lines] == best.tolist()
    table = pd.read_csv(io.StringIO(run("predict", *options, "--output-format", "csv").stdout))
    assert table.label.isna().tolist() == [x is None for x in expected]
    assert np.array_equal(table[["class_1", "class_2"]], best)
    np.testing.assert_allclose(
        table[["p_1", "p_2"]], np.take_along_axis(shares, best, 1), atol=1e-6
    )

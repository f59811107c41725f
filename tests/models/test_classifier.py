import json
import math
import pickle
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reviews import made_up
from scipy import optimize
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from threadpoolctl import threadpool_info, threadpool_limits

import sentisel_fast as sf

TOY = ["good lamp", "good bulb", "bad lamp", "bad bulb"], ["pos", "pos", "neg", "neg"]


@pytest.fixture(scope="module", params=[2, 5, 18])
def model(request):
    return sf.Classifier(k=300).fit(*made_up(1500, request.param))


def decide_by_hand(model, text):
    sentences = sf.Analyzer().split(text)
    counts = Counter(
        " ".join(words[at : at + n])
        for words in sentences
        for n in (1, 2, 3)
        for at in range(len(words) - n + 1)
    )
    values = [1 + math.log(min(counts[t], 255)) if t in counts else 0 for t in model.terms_]
    return model.coef_ @ values / math.sqrt(sum(map(len, sentences)) + 30) + model.intercept_


def calibration_error(model, texts, classes):
    shares = model.predict_proba(texts)
    confidence, is_right = shares.max(axis=1), shares.argmax(axis=1) == classes
    bins = np.minimum(10 * confidence, 9).astype(int)
    return np.abs(np.bincount(bins, confidence - is_right)).sum() / len(texts)


def same_model(a, b):
    return all(
        np.array_equal(getattr(a, x), getattr(b, x)) for x in ("terms_", "coef_", "intercept_")
    )


words = st.sampled_from(["w20", "W40", "w41", "w501", "w502", "new", ".", "!", "w501 " * 300])


@given(text=st.lists(words, max_size=30).map(" ".join))
def test_decisions_and_explanations_follow_the_formula(model, text):
    expected = decide_by_hand(model, text)
    np.testing.assert_allclose(np.ravel(model.decision_function([text])), expected, atol=1e-9)
    table, output = model.explain(text), expected.argmax()
    assert table.contribution.sum() + model.intercept_[output] == pytest.approx(expected[output])
    assert table.attrs["decision"] == pytest.approx(expected[output])
    assert table.contribution.abs().astype("float32").is_monotonic_decreasing
    assert set(table.term) <= set(model.terms_)


def test_any_class_can_be_explained(model):
    term = model.terms_[0]
    text = f"{term}. {term}. w40 w501"
    first = model.explain(text, label=0)
    decisions = model.decision_function([text])[0]
    expected = decisions[0] if np.ndim(decisions) else -decisions
    assert first.contribution.sum() + first.attrs["intercept"] == pytest.approx(expected)
    assert first.set_index("term")["count"][term] == 2
    with pytest.raises(ValueError, match="label='x'"):
        model.explain(text, label="x")
    with pytest.raises(TypeError, match="one text"):
        model.explain([text])


def test_labels_probabilities_and_score_agree(model):
    texts, classes = made_up(300, len(model.classes_), seed=1)
    shares, predicted = model.predict_proba(texts), model.predict(texts)
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    assert predicted.tolist() == model.classes_[shares.argmax(axis=1)].tolist()
    assert model.score(iter(texts), classes) == np.mean(predicted == classes)
    assert model.score(texts, classes, sample_weight=predicted == classes) == 1
    assert model.score(texts, classes) > 1.4 / len(model.classes_)
    assert model.predict([]).shape == (0,)
    assert model.predict_proba([None, ""]).tolist() == 2 * model.predict_proba(["new"]).tolist()


def test_the_table_of_weights_has_every_term(model):
    table = model.weights_.set_index("term").loc[model.terms_]
    assert len(table) == 300
    assert np.array_equal(table.filter(like="weight").to_numpy(), model.coef_.T)
    assert table["class"]["w0"] == 0


@pytest.mark.parametrize("k", [100, 500, "all"])
@pytest.mark.parametrize("n_classes", [2, 5])
def test_no_model_depends_on_threads_memory_or_row_order(k, n_classes):
    texts, classes = made_up(3000, n_classes)
    # Rows this long take 3 MB.
    texts = [f"{text} " + " ".join(f"x{n}" for n in range(len(text), 350)) for text in texts]
    options = {"k": k, "method": "greedy" if k == 100 else "chi2", "ngram_range": (1, 1)}
    first = sf.Classifier(**options, n_jobs=1).fit(texts, classes)
    again = sf.Classifier(**options, n_jobs=2, memory_limit="3MB")
    assert same_model(first, again.fit(texts[::-1], classes[::-1]))
    assert first.held_out_accuracy_ == again.held_out_accuracy_


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.9, 0.1), (0.05, 0.05, 0.1, 0.3, 0.5)])
@pytest.mark.parametrize("k", [200, None])
def test_probabilities_are_calibrated(shares, k):
    texts, classes = made_up(9000, len(shares), shares=shares)
    model = sf.Classifier(k=k).fit(texts[:3000], classes[:3000])
    assert calibration_error(model, texts[3000:], classes[3000:]) < 0.03
    accuracy = model.score(texts[3000:], classes[3000:])
    assert model.held_out_accuracy_ == pytest.approx(accuracy, abs=0.03)


@pytest.mark.parametrize("options", [{}, {"k": 50}, {"k": 50, "method": "ig"}])
def test_random_labels_leak_nothing_even_with_each_text_twice(options):
    texts, classes = made_up(600, signal=0)
    model = sf.Classifier(**options).fit(2 * texts, np.tile(classes, 2))
    assert model.held_out_accuracy_ < 0.57
    assert model.predict_proba(made_up(200, seed=1, signal=0)[0]).max(axis=1).mean() < 0.6


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        TOY,
        (["good", "bad"], [True, False]),
        (["good"] * 80 + ["bad"] * 70, [1.5] * 80 + [0.5] * 70),
        (["good", "great", "fine", "bad", "odd"], [5, 5, 5, 1, "other"]),
    ],
)
@pytest.mark.parametrize("k", [None, 10])
def test_tiny_corpora_are_learnt(texts, labels, k):
    assert sf.Classifier(k).fit(texts, labels).predict(texts).tolist() == labels


def test_a_class_with_one_review_is_kept():
    texts, classes = made_up(300)
    model = sf.Classifier(k=50).fit([*texts, "odd", None], [*classes, 2, 3])
    assert model.classes_.tolist() == [0, 1, 2, 3]
    assert np.isfinite(model.predict_proba(texts)).all()


def test_a_corpus_gives_the_same_model_and_a_row_for_every_row(tmp_path):
    texts, classes = made_up(300)
    rows = [{"text": text, "label": int(c)} for text, c in zip(texts, classes, strict=True)]
    rows += [{"text": "w0 w1"}, {"label": 1}]
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    corpus = sf.read(path)
    model = sf.Classifier(k=50).fit(corpus)
    assert same_model(model, sf.Classifier(k=50).fit(pd.Series(texts), classes))
    assert model.report_.skipped == {"no_label": 1, "no_text": 1}
    assert model.predict(corpus).tolist() == model.predict([*texts, "w0 w1", ""]).tolist()
    assert model.score(corpus) == model.score(texts, classes)
    with pytest.raises(ValueError, match="do not match the model's classes"):
        model.score(corpus.relabel({"neg": [0], "pos": [1]}))


def test_it_is_a_scikit_learn_estimator():
    texts, classes = made_up(200)
    search = GridSearchCV(sf.Classifier(C=3), {"k": [1, 50]}, cv=2, scoring="roc_auc")
    best = search.fit(texts, classes).best_estimator_
    assert is_classifier(best)
    assert (len(best.terms_), best.C_) == (50, 3)
    best.predict(texts)
    assert same_model(pickle.loads(pickle.dumps(best)), best)
    assert not hasattr(clone(best), "classes_")
    with pytest.raises(NotFittedError):
        clone(best).predict(texts)


def test_a_grid_search_can_set_a_step_of_the_analyzer():
    texts = [f"{word} x{n}" for n in range(10) for word in ("works", "breaks")]
    grid = {"analyzer__stem": [None, "english"], "k": [2]}
    split = [(np.arange(20), np.arange(20, 22))]
    search = GridSearchCV(sf.Classifier(), grid, cv=split)
    search.fit([*texts, "working", "breaking"], [1, 0] * 11)
    assert search.cv_results_["mean_test_score"].tolist() == [0.5, 1]
    assert search.best_estimator_.analyzer == sf.Analyzer(syllables=True, stem="english")
    assert sf.Classifier().analyzer.stem is None


def test_a_bad_keyword_names_the_class():
    with pytest.raises(TypeError, match=r"^Classifier\.__init__.*'alpha'"):
        sf.Classifier(alpha=1)


def test_without_a_random_state_numpy_picks_the_held_out_rows():
    def fitted(seed):
        np.random.seed(seed)  # noqa: NPY002
        return sf.Classifier(k=50, random_state=None).fit(*made_up(300))

    assert same_model(fitted(1), fitted(1))
    assert not same_model(fitted(1), fitted(2))


def test_log_probabilities_stay_finite(model):
    texts = [*made_up(20, seed=1)[0], " ".join(model.terms_[model.coef_[0] > 0])]
    logs = model.predict_log_proba(texts)
    np.testing.assert_allclose(np.exp(logs), model.predict_proba(texts), atol=1e-12)
    assert np.isfinite(logs).all()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"k": 0}, ValueError, "k must be"),
        ({"C": 0}, ValueError, "C must be"),
        ({"C": math.nan}, ValueError, "C must be"),
        ({"C": "auto"}, TypeError, "C must be"),
        ({"method": "best"}, ValueError, "greedy"),
        ({"min_df": 9}, ValueError, "min_df=9"),
        ({"optimize": "auc"}, ValueError, "optimize must be"),
        ({"class_weight": "even"}, ValueError, "class_weight must be"),
        ({"class_weight": {"Pos": 2}}, ValueError, "'Pos', which is not one of the classes"),
        ({"class_weight": {"pos": -1}}, ValueError, "class_weight must hold"),
        ({"random_state": -1}, ValueError, "random_state"),
    ],
)
def test_bad_options_are_named(options, error, message):
    with pytest.raises(error, match=message):
        sf.Classifier(**options).fit(*TOY)


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [(TOY[0], None, "no labels"), (TOY[0], 4 * [1], "one class"), ([], [], "no documents")],
)
def test_what_cannot_be_learnt_is_refused(texts, labels, message):
    with pytest.raises(ValueError, match=message):
        sf.Classifier().fit(texts, labels)


def test_a_loaded_model_decides_the_same(model, tmp_path):
    model.save(tmp_path / "model")
    loaded, (texts, _) = sf.load(tmp_path / "model"), made_up(100, seed=2)
    assert np.array_equal(loaded.predict_proba(texts), model.predict_proba(texts))
    assert (loaded.C_, loaded.report_) == (model.C_, model.report_)
    mistakes = len(model.held_out_.mistakes)
    assert (tmp_path / "model").stat().st_size < 9000 + model.coef_.size * 2 + 8 * mistakes


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"C": 3, "k": np.int64(300), "method": "chi2", "min_df": 5},
        {"k": "all", "max_df": 0.5, "random_state": 4, "ngram_range": (1, 2)},
        {"k": 9, "method": "log_odds", "method_params": {"alpha0": 50.0}},
        {"class_weight": {0: 2.0, 1: 1}, "optimize": "f1"},
        {"analyzer": "sklearn", "lowercase": False, "stop_words": "english"},
        {"analyzer": sf.Analyzer(stem="porter"), "stop_words": ["w501"]},
    ],
)
def test_a_loaded_model_has_the_same_parameters(tmp_path, options):
    model = sf.Classifier(**options).fit(*made_up(300))
    model.save(tmp_path / "model")
    loaded = sf.load(tmp_path / "model")
    assert loaded.get_params() == model.get_params()
    assert same_model(loaded.fit(*made_up(300)), model)


def test_stop_words_that_can_be_read_only_once_are_saved(tmp_path):
    sf.Classifier(stop_words=iter(["lamp"])).fit(*TOY).save(tmp_path / "model")
    assert sf.load(tmp_path / "model").stop_words == ["lamp"]


def test_a_function_that_was_not_saved_is_not_replaced_in_silence(tmp_path):
    def commonest(counts):
        return counts.df.sum(axis=0)

    sf.Classifier(2, commonest).fit(*TOY).save(tmp_path / "model")
    with pytest.raises(ValueError, match="commonest, which was not saved"):
        sf.load(tmp_path / "model").fit(*TOY)


@pytest.mark.parametrize(
    ("classes", "misspelt"),
    [(["pos", "neg"], "Pos"), ([1, 0], "1"), (["1", "0"], 1.0), ([True, False], "true")],
)
def test_score_refuses_a_label_that_differs_only_in_case_or_type(classes, misspelt):
    model = sf.Classifier().fit(["good", "bad"], classes)
    with pytest.raises(ValueError, match=f"{misspelt!r} differs from .* only in case or type"):
        model.score(["good", "bad"], [misspelt, classes[1]])
    assert model.score(["good", "bad"], ["other", classes[1]]) == 0.5


@pytest.mark.parametrize("copy", [lambda x: x, lambda x: pickle.loads(pickle.dumps(x))])
def test_editing_what_a_model_returns_cannot_change_it(copy):
    model, untouched = copy(sf.Classifier().fit(*TOY)), sf.Classifier().fit(*TOY)
    for name in ("terms_", "classes_"):
        with pytest.raises(ValueError, match="read-only"):
            getattr(model, name)[0] = "odd"
    model.coef_[:] = model.intercept_[:] = model.predict(TOY[0])[:] = 0
    table = model.weights_
    table.loc[:, "term"] = "odd"
    model.report_.skipped["no_text"] = 1
    assert same_model(model, untouched)
    assert model.weights_.equals(untouched.weights_)
    assert model.report_ == untouched.report_


def test_a_model_of_format_version_1_still_decides_the_same():
    model = sf.load(Path(__file__).parents[1] / "saved" / "model-1.npz")
    texts = ["İYİ, çok iyi", "KIRIK geldi", "eh işte"]
    assert model.predict(texts).tolist() == [5, 1, 3]
    np.testing.assert_allclose(
        model.predict_proba(texts).max(axis=1), [0.79144494, 0.6686709695, 0.623232543], rtol=1e-8
    )


@pytest.mark.parametrize("damage", [lambda w: w[1:], lambda w: w * np.nan, lambda w: w.T, np.ravel])
def test_weights_that_do_not_fit_are_refused(tmp_path, damage):
    sf.Classifier().fit(*TOY).save(path := tmp_path / "model.npz")
    with np.load(path) as members:
        members = dict(members)
    np.savez(path, **members | {"weights": damage(members["weights"])})
    with pytest.raises(ValueError, match="damaged"):
        sf.load(path)


def test_a_thousand_terms_are_enough_for_films(data):
    # The test half is the benchmark's.
    texts, labels = zip(*sf.read(data / "imdb/train.jsonl.gz", label="label"), strict=True)
    model = sf.Classifier(k=1000).fit(texts[::2], labels[::2])
    assert model.score(texts[1::2], labels[1::2]) > 0.88
    assert calibration_error(model, texts[1::2], np.array(labels[1::2]) == "pos") < 0.03


@pytest.mark.filterwarnings("ignore:These labels are not numbers")
@pytest.mark.parametrize("classes", [["Pos", "Neg"], [True, False], ["1", "0"]])
def test_a_model_is_tested_on_a_file_of_its_own_labels(classes, tmp_path):
    model = sf.Classifier().fit(["good", "bad"], classes)
    path = tmp_path / "a.csv"
    path.write_text("text,label\ngood,{0}\nbad,{1}\ngood,{1}\n".format(*classes))
    assert model.test(sf.read(path)).by_class.loc[:, "recall"].to_dict() == {
        classes[0]: 1,
        classes[1]: 0.5,
    }
    # Beside a label that is no class, the likeness may be chance.
    path.write_text(f"text,label\ngood,{classes[0]}\nbad,5\n")
    with pytest.raises(ValueError, match="only in case or type"):
        model.test(sf.read(path))
    with pytest.raises(ValueError, match="no labelled documents"):
        model.test([], [])


@pytest.mark.parametrize(
    ("classes", "others"),
    [
        ([False, True], [1, 2, 3, 4, 5]),
        ([False, True], [1, 1, 1, 5] * 2),
        ([0, 1], [1, 2] * 2),
        ([0, 1], [-1] * 10 + [1] * 90),
        ([1, 2], [1, 2, 3, 4, 5]),
        ([1, 2, 3, 4, 5], [0, 1, 2, 3, 4] * 10),
        ([1, 2, 3, 4, 5], [True, False] * 2),
    ],
)
def test_labels_of_another_scheme_are_refused_though_some_coincide(classes, others, tmp_path):
    model = sf.Classifier().fit([f"w{n}" for n in range(len(classes))], classes)
    (path := tmp_path / "a.csv").write_text("text,label\n" + "".join(f"w0,{x}\n" for x in others))
    for judge in model.test, model.score:
        for given_rows in (["w0"] * len(others), others), (sf.read(path),):
            with pytest.raises(ValueError, match=r"do not match the model's|only in case or type"):
                judge(*given_rows)


def test_a_rare_class_on_each_side_of_a_split_is_only_a_miss():
    model = sf.Classifier().fit(["good", "bad", "odd"], ["pos", "neg", "odd"])
    assert model.score(["good", "bad"] * 9 + ["new"] * 2, ["pos", "neg"] * 9 + ["new"] * 2) == 0.9


def test_calibration_starts_no_blas_threads(monkeypatch):
    minimize, threads = optimize.minimize, set()

    def watched(*arguments, **options):
        threads.update(x["num_threads"] for x in threadpool_info() if x["user_api"] == "blas")
        return minimize(*arguments, **options)

    monkeypatch.setattr(optimize, "minimize", watched)
    sf.Classifier().fit(*made_up(300, 2))
    assert threads == {1}
    with threadpool_limits(2):
        sf.Classifier().fit(*made_up(300, 2))
    assert threads == {1}


def test_a_thread_can_fit_after_the_main_thread_has_ended():
    program = """if True:
        import threading
        from sentisel_fast import Classifier

        def fit():
            texts = [f"{word} {number}" for number in range(50) for word in ("good", "bad")]
            print(*Classifier().fit(texts, [1, 0] * 50).predict(["good", "bad"]))

        fit()
        threading.Thread(target=lambda: (threading.main_thread().join(), fit())).start()
    """
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert ran.stdout.splitlines() == ["1 0"] * 2, ran.stderr

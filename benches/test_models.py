"""Classifier beside fastText and the usual scikit-learn recipe. docs/models.md has the method."""

import subprocess
import sys

import corpora
import model_tasks as tasks
import numpy as np
import pytest
from conftest import OURS, RESULTS
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import sentisel_fast as sf

TIMED = ["imdb", "hotels polarity", "hotels stars", "banking77", "20news"]
OWN_SIZES = {"default": {}, "k=300": {"k": 300}, "k=1000": {"k": 1000}, "k=3000": {"k": 3000}}

# The table of docs/models.md, with a figure for each of OWN_SIZES.
PUBLISHED = {
    "imdb": (0.9193, 0.8784, 0.9002, 0.9053),
    "hotels polarity": (0.9611, 0.9473, 0.9541, 0.9563),
    "hotels stars": (0.6618, 0.6217, 0.6436, 0.6517),
    "korean polarity": (0.8805, 0.8575, 0.8621, 0.8765),
    "korean ratings": (0.4999, 0.4854, 0.4949, 0.4932),
    "chinese": (0.9015, 0.8832, 0.8949, 0.8995),
    "tweets": (0.5877, 0.5147, 0.5342, 0.5496),
    "turkish": (0.8194, 0.7907, 0.8026, 0.8145),
    "arabic": (0.8257, 0.8152, 0.8129, 0.8164),
    "hindi": (0.6872, 0.6536, 0.6648, 0.6927),
    "polarity2": (0.8925, 0.85, 0.8675, 0.89),
    "kitchen": (0.8878, 0.8579, 0.8753, 0.8778),
}


def calibration_error(probabilities, is_right):
    """The expected calibration error of the likeliest class, in ten bins of equal width."""
    confidence = probabilities.max(axis=1)
    bins = np.minimum(10 * confidence, 9).astype(int)
    return np.abs(np.bincount(bins, confidence - is_right)).sum() / len(confidence)


@pytest.mark.parametrize("size", OWN_SIZES)
@pytest.mark.parametrize("task", tasks.TASKS)
def test_accuracy_of_ours(measure, tmp_path, task, size):
    texts, labels, test_texts, test_labels = tasks.load(task)

    def judge(model):
        is_right = model.predict(test_texts) == test_labels
        error = calibration_error(model.predict_proba(test_texts), is_right)
        model.save(path := tmp_path / "model")
        published = dict(zip(OWN_SIZES, PUBLISHED[task], strict=True))[size]
        standard_error = np.sqrt(published * (1 - published) / len(is_right))
        assert is_right.mean() >= published - standard_error
        # Sampling alone gives an error of about the second term.
        assert error <= 0.03 + 2.5 / np.sqrt(len(is_right))
        return (
            f"accuracy {is_right.mean():.4f}, ECE {error:.3f}, {path.stat().st_size / 1e3:,.0f} KB"
        )

    fit, tool = sf.Classifier(**OWN_SIZES[size]).fit, f"{OURS}, {size}"
    measure(
        f"accuracy, {task}", tool, fit, lambda: (texts, labels), rounds=1, summarize=judge, note=str
    )


@pytest.mark.parametrize("task", tasks.TASKS)
def test_accuracy_of_the_usual_recipe(measure, task):
    """It gets whichever C does best on the test rows."""
    texts, labels, test_texts, test_labels = tasks.load(task)

    def accuracies():
        tfidf = tasks.usual_recipe()[0]
        X, test = tfidf.fit_transform(texts), tfidf.transform(test_texts)
        for k in (600, 2000, "all"):
            select = SelectKBest(chi2, k=k).fit(X, labels).transform
            models = (LinearSVC(C=C, random_state=0).fit(select(X), labels) for C in tasks.COSTS)
            yield f"k={k} {max(model.score(select(test), test_labels) for model in models):.4f}"

    options = {"rounds": 1, "summarize": ", ".join, "note": str, "seconds": 1800}
    measure(f"accuracy, {task}", "usual recipe, 9 fits", lambda: list(accuracies()), **options)


@pytest.mark.parametrize("task", tasks.TASKS)
def test_accuracy_of_fasttext(measure, tmp_path, task):
    """It gets whichever learning rate does best on the test rows."""
    texts, labels, *test = tasks.load(task)
    tasks.write_fasttext(path := tmp_path / "train.txt", texts, labels)

    def accuracy():
        models = (tasks.fit_fasttext(path, rate) for rate in tasks.LEARNING_RATES)
        return max(tasks.fasttext_accuracy(model, *test) for model in models)

    options = {"rounds": 1, "summarize": float, "note": "accuracy {:.4f}".format}
    measure(f"accuracy, {task}", "fastText, 2 fits", accuracy, **options)


@pytest.mark.parametrize("task", tasks.TOPICS)
def test_accuracy_on_topics(measure, tmp_path, task):
    texts, labels, *test = tasks.load(task)
    peers = ["words", "1-2-grams", *["characters"] * (task != "20news")]

    def judge(model):
        is_right = model.predict(test[0]) == test[1]
        error = calibration_error(model.predict_proba(test[0]), is_right)
        model.save(path := tmp_path / "model")
        theirs = [tasks.svm_peer(x).fit(texts, labels).score(*test) for x in peers]
        figures = (
            f"accuracy {is_right.mean():.4f}, ECE {error:.3f}, "
            f"{path.stat().st_size / 1e3:,.0f} KB; "
            + ", ".join(f"{name} {x:.4f}" for name, x in zip(peers, theirs, strict=True))
        )
        assert is_right.mean() >= max(theirs) - 0.005, figures
        assert path.stat().st_size < 10e6, figures
        return figures

    options = {"rounds": 1, "summarize": judge, "note": str}
    measure(f"accuracy, {task}", OURS, sf.Classifier().fit, lambda: (texts, labels), **options)


@pytest.mark.parametrize("positives", [40, 200])
def test_accuracy_on_a_rare_class(measure, positives):
    texts, labels, test_texts, test_labels = tasks.rare_positives(positives)
    regression = LogisticRegression(class_weight="balanced")
    peer = make_pipeline(TfidfVectorizer(sublinear_tf=True), regression).fit(texts, labels)

    def judge(model):
        ours, theirs = (
            average_precision_score(test_labels, x.decision_function(test_texts))
            for x in (model, peer)
        )
        f1 = model.test(test_texts, test_labels).by_class.f1[True]
        figures = f"average precision {ours:.3f}, peer {theirs:.3f}; F1 of the positives {f1:.3f}"
        assert ours >= theirs, figures
        return figures

    fit, options = sf.Classifier(optimize="f1").fit, {"rounds": 1, "summarize": judge, "note": str}
    measure(f"accuracy, {positives} positives", OURS, fit, lambda: (texts, labels), **options)


@pytest.mark.parametrize("task", ["sst2", "turkish", "chinese", "korean polarity", "imdb"])
def test_stability(measure, task):
    """The share of predictions that one more training row changes, in five trials."""
    texts, labels, new, new_labels = tasks.load(task)

    def flips():
        first = sf.Classifier().fit(texts, labels).predict(new)
        for row in range(0, 500, 100):
            model = sf.Classifier().fit([*texts, new[row]], [*labels, new_labels[row]])
            yield np.mean(model.predict(new) != first)

    def judge(shares):
        assert np.median(shares) < 0.005, shares
        return f"median {np.median(shares):.2%}, most {max(shares):.2%}"

    measure(f"stability, {task}", OURS, lambda: list(flips()), rounds=1, summarize=judge, note=str)


@pytest.mark.parametrize(
    ("n_rows", "n_classes", "options", "megabytes"),
    [(100_000, 1000, {}, 2000), (None, 100, {"k": 1000, "memory_limit": "400MB"}, 460)],
    ids=["1,000 classes", "100 classes within 400 MB"],
)
def test_memory(measure, n_rows, n_classes, options, megabytes):
    texts, labels = tasks.dealt_hotels(n_rows, n_classes)
    work = f"fit, {n_classes:,} classes"
    measure(
        work, OURS, sf.Classifier(**options).fit, lambda: (texts, labels), rounds=1, seconds=900
    )
    assert RESULTS[work][OURS].added <= megabytes


@pytest.mark.parametrize(
    "tool", [OURS, "k=1000", "fastText", "usual", "usual, k=1000", "characters"]
)
@pytest.mark.parametrize("task", TIMED)
def test_fit(measure, tmp_path, task, tool):
    """The peers tune nothing, the SVM has its quickest C, and fastText's file is ready for it."""
    if tool == "characters" and task not in tasks.TOPICS:
        pytest.skip("character n-grams gain nothing on long reviews")
    texts, labels, *_ = tasks.load(task)
    if tool == "fastText":
        tasks.write_fasttext(tmp_path / "train.txt", texts, labels)
    fit = {
        OURS: sf.Classifier().fit,
        "k=1000": sf.Classifier(k=1000).fit,
        "fastText": lambda *_: tasks.fit_fasttext(tmp_path / "train.txt"),
        "usual": tasks.usual_recipe(cost=0.3).fit,
        "usual, k=1000": tasks.usual_recipe(1000, cost=0.3).fit,
        "characters": tasks.svm_peer("characters").fit,
    }[tool]
    options = {"megabytes": corpora.size(texts), "rounds": 1}
    measure(f"fit, {task}", tool, fit, lambda: (texts, labels), **options)


@pytest.fixture(scope="module", params=["imdb", "banking77"])
def predictors(request, tmp_path_factory):
    """The task, and each tool's ``predict`` and texts. fastText's are prepared for it."""
    texts, labels, new, _ = tasks.load(request.param)
    tasks.write_fasttext(path := tmp_path_factory.mktemp("fasttext") / "train.txt", texts, labels)
    model = sf.Classifier().fit(texts, labels)
    model.save(path.with_name("model.npz"))
    return request.param, {
        OURS: (model.predict, new),
        "Predictor": (sf.Predictor(path.with_name("model.npz")).predict, new),
        "k=1000": (sf.Classifier(k=1000).fit(texts, labels).predict, new),
        "fastText": (tasks.fit_fasttext(path).predict, tasks.fasttext_lines(new)),
        "fastText, words": (
            tasks.fit_fasttext(path, longest_ngram=1).predict,
            tasks.fasttext_lines(new),
        ),
        "usual": (tasks.usual_recipe(cost=0.3).fit(texts, labels).predict, new),
    }


@pytest.mark.parametrize("tool", [OURS, "k=1000", "fastText", "usual"])
def test_predict(measure, predictors, tool):
    task, (predict, texts) = predictors[0], predictors[1][tool]
    options = {"megabytes": corpora.size(texts), "rounds": 1}
    measure(f"predict, {task}", tool, predict, lambda: (texts,), **options)


@pytest.mark.parametrize(
    "tool", [OURS, "Predictor", "k=1000", "fastText", "fastText, words", "usual"]
)
def test_predict_one(measure, predictors, tool):
    task, (predict, texts) = predictors[0], predictors[1][tool]

    def one_at_a_time():
        for text in texts[:1000]:
            predict([text])

    measure(f"predict, 1,000 of {task} one at a time", tool, one_at_a_time)


@pytest.mark.parametrize("tool", [OURS, "fastText"])
def test_first_answer(measure, tmp_path, tool):
    """From the start of Python, with banking77. Bigrams would make fastText's file 800 MB."""
    texts, labels, *_ = tasks.load("banking77")
    path = str(tmp_path / "model")
    if tool == OURS:
        sf.Classifier().fit(texts, labels).save(path)
        script = f"import sentisel_fast; model = sentisel_fast.Predictor({path!r})"
    else:
        tasks.write_fasttext(tmp_path / "train.txt", texts, labels)
        tasks.fit_fasttext(tmp_path / "train.txt", longest_ngram=1).save_model(path)
        script = f"import fasttext; model = fasttext.load_model({path!r})"
    script += "; model.predict(['where is my card']); print(open('/proc/self/status').read())"

    def peak():
        status = subprocess.check_output([sys.executable, "-c", script], text=True)
        return int(status.partition("VmHWM:")[2].split()[0]) / 1e3

    measure("first answer, banking77", tool, peak, summarize=float, note="{:.0f} MB".format)


@pytest.mark.parametrize("tool", [OURS, "a Classifier for each tag"])
def test_tags(measure, tool):
    texts, tags, test_texts, test_tags = tasks.goemotions()
    model = sf.Classifier(optimize="f1")

    def macro_f1(fitted):
        return f1_score(test_tags, fitted.predict(test_texts), average="macro")

    fit = (model if tool == OURS else MultiOutputClassifier(model)).fit
    options = {"rounds": 1, "summarize": macro_f1, "note": "macro F1 {:.4f}".format}
    measure("fit, goemotions", tool, fit, lambda: (texts, tags), **options)

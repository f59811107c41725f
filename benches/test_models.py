"""Classifier beside fastText and the usual scikit-learn recipe. docs/models.md has the method."""

import corpora
import model_tasks as tasks
import numpy as np
import pytest
from conftest import OURS
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.svm import LinearSVC

import sentisel_fast as sf

TIMED = ["imdb", "hotels polarity", "hotels stars"]
OWN_SIZES = {"default": {}, "k=300": {"k": 300}, "k=1000": {"k": 1000}, "k=3000": {"k": 3000}}

# The table of docs/models.md, with a figure for each of OWN_SIZES.
PUBLISHED = {
    "imdb": (0.9176, 0.8793, 0.9002, 0.9082),
    "hotels polarity": (0.9597, 0.9476, 0.9538, 0.9562),
    "hotels stars": (0.6567, 0.6210, 0.6398, 0.6473),
    "korean polarity": (0.8825, 0.8561, 0.8651, 0.8772),
    "korean ratings": (0.4940, 0.4839, 0.4910, 0.4928),
    "chinese": (0.8978, 0.8911, 0.8940, 0.8990),
    "tweets": (0.5514, 0.5120, 0.5288, 0.5451),
    "turkish": (0.8204, 0.7917, 0.7996, 0.8095),
    "arabic": (0.8187, 0.8175, 0.8105, 0.8187),
    "hindi": (0.6983, 0.6369, 0.6648, 0.6983),
    "polarity2": (0.8825, 0.8525, 0.8625, 0.8800),
    "kitchen": (0.8903, 0.8554, 0.8653, 0.8853),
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


@pytest.mark.parametrize("tool", [OURS, "k=1000", "fastText", "usual", "usual, k=1000"])
@pytest.mark.parametrize("task", TIMED)
def test_fit(measure, tmp_path, task, tool):
    """The peers tune nothing, the SVM has its quickest C, and fastText's file is ready for it."""
    texts, labels, *_ = tasks.load(task)
    if tool == "fastText":
        tasks.write_fasttext(tmp_path / "train.txt", texts, labels)
    fit = {
        OURS: sf.Classifier().fit,
        "k=1000": sf.Classifier(k=1000).fit,
        "fastText": lambda *_: tasks.fit_fasttext(tmp_path / "train.txt"),
        "usual": tasks.usual_recipe(cost=0.3).fit,
        "usual, k=1000": tasks.usual_recipe(1000, cost=0.3).fit,
    }[tool]
    options = {"megabytes": corpora.size(texts), "rounds": 2 if tool in (OURS, "k=1000") else 1}
    measure(f"fit, {task}", tool, fit, lambda: (texts, labels), **options)


@pytest.fixture(scope="module")
def predictors(tmp_path_factory):
    """Each tool's ``predict`` and its texts. fastText's are lower-cased and spaced for it."""
    texts, labels, new, _ = tasks.load("imdb")
    tasks.write_fasttext(path := tmp_path_factory.mktemp("fasttext") / "train.txt", texts, labels)
    return {
        OURS: (sf.Classifier().fit(texts, labels).predict, new),
        "k=1000": (sf.Classifier(k=1000).fit(texts, labels).predict, new),
        "fastText": (tasks.fit_fasttext(path).predict, tasks.fasttext_lines(new)),
        "usual": (tasks.usual_recipe(cost=0.3).fit(texts, labels).predict, new),
    }


@pytest.mark.parametrize("tool", [OURS, "k=1000", "fastText", "usual"])
def test_predict(measure, predictors, tool):
    predict, texts = predictors[tool]
    options = {"megabytes": corpora.size(texts), "rounds": 2 if tool == "usual" else 5}
    measure("predict, 25,000 of imdb", tool, predict, lambda: (texts,), **options)


@pytest.mark.parametrize("tool", [OURS, "k=1000", "fastText", "usual"])
def test_predict_one(measure, predictors, tool):
    predict, texts = predictors[tool]

    def one_at_a_time():
        for text in texts[:1000]:
            predict([text])

    measure("predict, 1,000 of imdb one at a time", tool, one_at_a_time)

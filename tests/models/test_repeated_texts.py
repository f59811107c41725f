"""A text that repeats gets the shares of its labels, and does the other texts no harm."""

import numpy as np
import pytest
from reviews import made_up
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss

import sentisel_fast as sf

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")

N = 30_000
# Two of its words tell the class of other reviews.
REPEATED = "w15 comment w45 left"


def drawn(shares, n=N):
    return np.random.default_rng(0).choice(len(shares), n, p=shares).tolist()


@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.8, 0.2], [0.1, 0.3, 0.6], [0.1] * 10])
@pytest.mark.parametrize("text", ["good lamp here", " ".join(f"w{n}" for n in range(400))])
def test_one_text_alone_gets_the_shares_of_its_labels(text, shares):
    labels = np.repeat(range(len(shares)), np.multiply(shares, 2000).astype(int))
    model = sf.Classifier().fit([text] * len(labels), labels)
    np.testing.assert_allclose(model.predict_proba([text])[0], shares, atol=0.02)


@pytest.mark.parametrize("k", [None, 60])
@pytest.mark.parametrize(
    ("repeated", "shares"),
    [
        ([REPEATED] * N, [0.5, 0.5]),
        ([REPEATED] * N, [0.15, 0.85]),
        ([REPEATED] * N, [1.0, 0.0]),
        ([REPEATED] * N, [0.2] * 5),
        ([""] * N, [0.5, 0.5]),
        ([f"{REPEATED} id{n}" for n in range(N)], [0.5, 0.5]),
    ],
    ids=["mixed", "skewed", "one label", "five classes", "empty", "near copies"],
)
def test_copies_do_not_harm_the_other_texts(repeated, shares, k):
    texts, classes = made_up(2000, len(shares))
    test = made_up(3000, len(shares), seed=1)
    clean = sf.Classifier(k).fit(texts, classes)
    model = sf.Classifier(k).fit(texts + repeated, [*classes, *drawn(shares)])
    assert model.score(*test) > clean.score(*test) - 0.015
    assert model.held_out_accuracy_ == pytest.approx(clean.held_out_accuracy_, abs=0.02)
    sureness = [m.predict_proba(test[0]).max(axis=1).mean() for m in (model, clean)]
    assert sureness[0] == pytest.approx(sureness[1], abs=0.02)
    if k is None:
        np.testing.assert_allclose(
            model.predict_proba(repeated[:1])[0],
            shares,
            atol=0.05 if repeated[0] == REPEATED else 0.2,
        )


def test_a_repeated_sentence_gets_its_share_among_real_reviews(data):
    texts, labels = zip(*sf.read(data / "turkish_products"), strict=True)
    train, test = (texts[::2], labels[::2]), (texts[1::2], labels[1::2])
    sentence, (low, high) = "çok güzel bir ürün herkese tavsiye ederim", sorted(set(labels))
    clean = sf.Classifier().fit(*train)
    model = sf.Classifier().fit(
        [*train[0], *[sentence] * N], [*train[1], *[low, low, high] * (N // 3)]
    )
    assert model.predict_proba([sentence])[0, 1] == pytest.approx(1 / 3, abs=0.05)
    assert model.score(*test) > clean.score(*test) - 0.01


def test_surplus_copies_are_reported():
    texts, classes = made_up(500)
    report = sf.Classifier(k=50).fit(texts + [REPEATED] * 800, [*classes, *[0, 1] * 400]).report_
    assert (report.read, report.used, report.skipped) == (1300, 600, {"duplicate": 700})


def test_the_copies_that_are_kept_have_the_shares_of_the_weights():
    weights = [1, 1] * 2000 + [9, 1] * 2000
    model = sf.Classifier().fit(["so so"] * 8000, [0, 1] * 4000, weights)
    assert model.predict_proba(["so so"])[0, 0] == pytest.approx(5 / 6, abs=0.03)


def test_copies_do_not_mislead_greedy_selection():
    texts, classes = made_up(2000)
    clean = sf.Vectorizer("greedy", k=20).fit(texts, classes).get_feature_names_out()
    vectorizer = sf.Vectorizer("greedy", k=20)
    vectorizer.fit(texts + ["no comment"] * 10 * N, [*classes, *drawn([0.5, 0.5], 10 * N)])
    assert len(set(clean) & set(vectorizer.get_feature_names_out())) >= 16


def test_a_model_with_copies_depends_on_neither_threads_nor_memory_nor_order():
    texts, classes = made_up(1000, 3)
    texts, classes = texts + [REPEATED] * N, [*classes, *drawn([0.2, 0.3, 0.5])]
    first = sf.Classifier(n_jobs=1).fit(texts, classes)
    again = sf.Classifier(n_jobs=2, memory_limit="3MB").fit(texts[::-1], classes[::-1])
    assert first.weights_.equals(again.weights_)
    assert first.held_out_accuracy_ == again.held_out_accuracy_


def test_a_class_that_is_rare_among_the_copies_is_kept():
    texts, classes = made_up(300)
    model = sf.Classifier(k=50).fit(texts + [REPEATED] * N, [*classes, *[0] * (N - 1), 2])
    assert model.classes_.tolist() == [0, 1, 2]
    assert np.isfinite(model.coef_).all()


def test_a_regression_that_does_not_converge_says_so():
    with pytest.warns(ConvergenceWarning, match="Lower C"):
        sf.Classifier(k=20, method="ig", C=1e9).fit(*made_up(300, signal=0))


def test_repeating_every_row_does_not_make_a_model_too_sure():
    (texts, classes), test = made_up(300, 5), made_up(3000, 5, seed=1)
    once = sf.Classifier(k=300).fit(texts, classes)
    repeated = sf.Classifier(k=300).fit(texts * 30, np.tile(classes, 30))
    losses = [log_loss(test[1], model.predict_proba(test[0])) for model in (once, repeated)]
    assert losses[1] < 1.15 * losses[0]


def test_short_answers_that_share_a_word_each_get_their_own_shares():
    shares = {"no comment": 0.5, "no problems": 0.9, "no idea": 0.2, "no": 0.7}
    texts, classes = made_up(2000)
    for text, share in shares.items():
        n = int(200 * share)
        texts, classes = texts + [text] * 200, [*classes, *[1] * n, *[0] * (200 - n)]
    found = sf.Classifier().fit(texts, classes).predict_proba(list(shares))[:, 1]
    np.testing.assert_allclose(found, list(shares.values()), atol=0.05)

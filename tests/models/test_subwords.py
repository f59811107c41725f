"""A model's character n-grams, against the formula worked out in Python."""

import math
import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentisel_fast as sf

STEMS = [
    "refund",
    "deliver",
    "cancel",
    "şikayet",
    *(a + b for a in ("po", "ki", "zu") for b in ("lam", "ret", "vox", "sun", "dig", "fab")),
]


def inflected(n, n_classes, seed=0):
    """Each class has a stem, whose ending is hardly ever the same twice."""
    random = np.random.default_rng(seed)
    classes = np.arange(n) % n_classes
    endings = ["".join(letters) for letters in random.choice(list("aeioubcdg"), (n, 4))]
    return [f"my {STEMS[c]}{end} now" for c, end in zip(classes, endings, strict=True)], classes


@pytest.fixture(scope="module", params=[2, 4, 22])
def model(request):
    return sf.Classifier().fit(*inflected(30 * request.param, request.param))


def subwords(word):
    runs = [(at, n) for n in range(2, 6) for at in range(len(word) + 3 - n) if n < len(word) + 2]
    starred = [f"*{f' {word} '[at : at + n]}*" for at, n in runs if 2 <= len(word) <= 32]
    return [x.replace("* ", "").replace(" *", "") for x in starred]


def features(text):
    words = text.split()
    terms = Counter(
        " ".join(words[at : at + n]) for n in (1, 2, 3) for at in range(len(words) - n + 1)
    )
    values = Counter({term: 1 + math.log(count) for term, count in terms.items()})
    for word in set(words):
        for subword in subwords(word):
            values[subword] += values[word]
    return {name: value / math.sqrt(len(words) + 4) for name, value in values.items()}


words = st.sampled_from(
    ["my", "now", "a", "refunded", "şikayetim", "cancelcancel", "qq", "refund" * 6]
)


@given(text=st.lists(words, max_size=12).map(" ".join))
def test_features_decisions_and_explanations_follow_the_formula(model, text):
    values = features(text)
    expected = np.array([values.get(term, 0) for term in model.terms_])
    np.testing.assert_allclose(model.transform(["my cancels", text]).toarray()[1], expected)
    decisions = model.coef_ @ expected + model.intercept_
    np.testing.assert_allclose(np.ravel(model.decision_function([text])), decisions, atol=1e-9)
    table = model.explain(text)
    assert table.contribution.sum() + table.attrs["intercept"] == pytest.approx(decisions.max())
    assert table.term.is_unique
    assert all(f" {term} " in f" {text} " for term in table.term)


def test_a_new_word_is_known_by_its_parts(model):
    assert model.score(*inflected(200, len(model.classes_), seed=1)) > 0.98
    assert model.explain("my deliverables now", label=1).term[0] == "deliverables"
    assert model.terms_.tolist() == sorted(set(model.terms_))
    assert "*liver*" in model.get_feature_names_out()


@pytest.mark.parametrize("options", [{"k": 500}, {"k": "all"}, {"method": "chi2"}, {"min_df": 2}])
def test_terms_stay_whole_if_the_user_chooses_them(options):
    assert not any("*" in term for term in sf.Classifier(**options).fit(*inflected(200, 2)).terms_)


def test_subwords_are_left_out_where_they_mislead():
    # Only the order of two words tells the class.
    random = np.random.default_rng(0)
    pairs = random.integers(1000, 1008, size=(2000, 2))
    model = sf.Classifier().fit([f"w{a} w{b}" for a, b in pairs], pairs[:, 0] < pairs[:, 1])
    subword_weights = model.weights_[model.weights_.term.str.contains("*", regex=False)].weight
    assert subword_weights.abs().sum() < model.weights_.weight.abs().sum() / 4


def test_subwords_are_saved(model, tmp_path):
    texts, _ = inflected(50, 2, seed=2)
    model.save(tmp_path / "model")
    for copy in sf.load(tmp_path / "model"), pickle.loads(pickle.dumps(model)):
        assert np.array_equal(copy.predict_proba(texts), model.predict_proba(texts))


@pytest.mark.parametrize("n_classes", [2, 22])
def test_no_model_depends_on_threads_memory_or_row_order(n_classes):
    texts, classes = inflected(1500, n_classes)
    weights = np.arange(1500) % 5
    first = sf.Classifier(n_jobs=1).fit(texts, classes, weights)
    again = sf.Classifier(n_jobs=2, memory_limit="12MB").fit(
        texts[::-1], classes[::-1], weights[::-1]
    )
    assert first.weights_.equals(again.weights_)

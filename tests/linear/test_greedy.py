import numpy as np
import pytest
from reviews import made_up
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import sentisel_fast as sf
from sentisel_fast.linear import selection


def chosen(vectorizer):
    """Best first."""
    return vectorizer.get_feature_names_out()[np.argsort(-vectorizer.scores_)].tolist()


def test_a_phrase_takes_one_place():
    random = np.random.default_rng(0)
    classes = random.integers(2, size=2000)
    phrases = {"one of the worst": (0.6, 0.02), "superb": (0.02, 0.3), "dull": (0.25, 0.03)}
    texts = [
        ". ".join(["a film", *(p for p, rates in phrases.items() if random.random() < rates[c])])
        for c in classes
    ]
    by_ig, by_greedy = (
        sf.Vectorizer(method, k=3, ngram_range=(1, 3)).fit(texts, classes)
        for method in ("ig", "Greedy")
    )
    assert all(term in "one of the worst" for term in chosen(by_ig))
    assert chosen(by_greedy)[0] in "one of the worst"
    assert set(chosen(by_greedy)[1:]) == {"superb", "dull"}


def test_a_signature_of_65_words_does_not_fill_the_shortlist():
    random = np.random.default_rng(0)
    classes = random.integers(2, size=1000)
    phrases = {" ".join(f"w{n}" for n in range(65)): (0.6, 0.02), "superb": (0.02, 0.2)}
    texts = [
        " ".join(["film " * (99 + row), *(p for p, x in phrases.items() if random.random() < x[c])])
        for row, c in enumerate(classes)
    ]
    assert "superb" in chosen(sf.Vectorizer("greedy", k=8).fit(texts, classes))


@pytest.mark.parametrize("n_classes", [2, 5])
def test_a_smaller_k_is_a_prefix_whatever_the_row_order(n_classes):
    texts, classes = made_up(1500, n_classes)
    X = sf.Vectorizer().fit_transform(texts)
    order = sf.Selector("greedy", k=120).fit(X, classes).selected_
    assert len(set(order)) == 120
    shuffled = np.random.default_rng(0).permutation(len(texts))
    for k in (1, 9, 50):
        smaller = sf.Selector("greedy", k=k).fit(X[shuffled], classes[shuffled])
        assert smaller.selected_.tolist() == order[:k].tolist()
        assert np.flatnonzero(smaller.scores_).tolist() == sorted(order[:k])


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_matrix, lambda X: 1.0 * X.toarray()])
def test_vectorizer_and_selector_agree(form):
    texts, classes = made_up(600, 3)
    everything = sf.Vectorizer(ngram_range=(1, 2), min_df=2)
    X = everything.fit_transform(texts)
    kept = sf.Selector("greedy", k=40).fit(form(X), classes).get_support()
    vectorizer = sf.Vectorizer("greedy", k=40, ngram_range=(1, 2), min_df=2)
    assert (vectorizer.fit_transform(texts, classes) != X[:, kept]).nnz == 0
    names = vectorizer.fit(iter(texts), classes).get_feature_names_out()
    assert names.tolist() == everything.get_feature_names_out()[kept].tolist()


def test_information_gain_orders_the_terms_past_the_last_pick(monkeypatch):
    monkeypatch.setattr(selection, "CANDIDATES", 50)
    monkeypatch.setattr(selection, "MOST_PICKS", 20)
    texts, classes = made_up(300)
    X = sf.Vectorizer().fit_transform(texts)
    order, by_ig = (sf.Selector(m, k=10**6).fit(X, classes).selected_ for m in ("greedy", "ig"))
    assert order[20:].tolist() == [term for term in by_ig if term not in order[:20]]
    assert len(order) == X.shape[1]


def test_terms_that_say_nothing_are_still_ordered():
    selector = sf.Selector("greedy", k="all").fit([[1, 0, 1], [1, 0, 1]], [0, 1])
    assert sorted(selector.selected_) == [0, 1, 2]
    assert np.isfinite(selector.scores_).all()


def test_counts_say_where_greedy_works():
    counts = sf.count(["good", "bad"], [1, 0])
    for ask in (counts.top, counts.score):
        with pytest.raises(ValueError, match="Vectorizer, Selector, Classifier and evaluate"):
            ask("greedy")
    with pytest.raises(TypeError, match="no parameter 'eta'"):
        sf.Vectorizer("greedy", k=1, method_params={"eta": 1}).fit(["good", "bad"], [1, 0])


def test_greedy_beats_every_published_score_on_real_reviews(data):
    texts, labels = map(
        np.array, zip(*sf.read(data / "languages/chinese_takeaway.csv"), strict=True)
    )
    X, is_test = (
        sf.Vectorizer(ngram_range=(1, 3)).fit_transform(texts),
        np.arange(len(texts)) % 3 == 0,
    )

    def accuracy(method):
        model = make_pipeline(sf.Selector(method, k=50), LogisticRegression())
        return model.fit(X[~is_test], labels[~is_test]).score(X[is_test], labels[is_test])

    assert accuracy("greedy") > max(map(accuracy, ["qer", "saig", "ig", "chi2", "dfd", "ocfs"]))


def test_evaluate_picks_inside_the_folds():
    for signal, lowest, highest in ((0.25, 0.7, 1), (0, 0.4, 0.58)):
        texts, classes = made_up(600, signal=signal)
        results = sf.evaluate(texts, classes, methods=["greedy"], k=[30, 100], classifiers=["nb"])
        assert results.table.groupby("k").accuracy.mean().between(lowest, highest).all()


@parametrize_with_checks([sf.Selector("greedy", k=2)])
def test_a_greedy_selector_passes_scikit_learns_checks(estimator, check):
    check(estimator)

import numpy as np
import pytest
from sklearn.svm import LinearSVC

import sentisel_fast as sf


@pytest.fixture(scope="module")
def uneven_reviews():
    """Raw counts of very unequal lengths make a badly conditioned problem."""
    random = np.random.default_rng(0)
    lengths = random.lognormal(4, 1.7, 500).astype(int) + 1
    texts = [" ".join(f"w{n}" for n in random.zipf(1.2, size) % 1500) for size in lengths]
    return texts, random.integers(2, size=len(texts))


@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
def test_the_linear_classifiers_converge_on_raw_counts(uneven_reviews):
    texts, labels = uneven_reviews
    counts = sf.Vectorizer().fit_transform(texts)
    assert LinearSVC(dual=False, max_iter=100_000).fit(counts, labels).n_iter_ > 1000
    options = {"methods": "ig", "k": "all", "classifiers": ["svm", "lr"]}
    test = [f"w{n} w{n + 1}" for n in range(10)], [0, 1] * 5
    assert len(sf.evaluate(texts, labels, test=test, **options).table)

import pickle

import numpy as np
import pandas as pd
import pytest
import reference
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import sentisel_fast as sf
from sentisel_fast.scoring.scores import METHODS

TEXTS = ["good lamp", "good bright bulb", "bad lamp", "bad dim bulb"] * 5
LABELS = [1, 1, 0, 0] * 5

OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "ngram_range": reference.ngram_ranges,
        "min_df": st.sampled_from([0.0, 2, 0.3]),
        "max_df": st.sampled_from([3, 0.7]),
        "binary": st.booleans(),
        "lowercase": st.booleans(),
        "stop_words": st.sampled_from(["english", ["ab", "Ab", "déjà"]]),
        "dtype": st.sampled_from([np.float32, np.float64, np.int32, np.uint8]),
        "vocabulary": st.sampled_from(
            [
                ["the", "ab", "not good", "Ab", "ab the ab", "the  ab", " ", "good the"],
                {"ab ab ab": 1, "good": 0},
                {"the", "ab"},
            ]
        ),
    },
)


def assert_same(ours, theirs):
    assert (type(ours), ours.dtype, ours.shape) == (type(theirs), theirs.dtype, theirs.shape)
    ours.check_format(full_check=True)
    theirs.sort_indices()
    for name in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name))


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(
    st.lists(reference.texts, min_size=1, max_size=8),
    st.lists(reference.texts, min_size=1),
    OPTIONS,
)
def test_vectorizer_replaces_count_vectorizer(texts, later, options):
    ours, theirs = sf.Vectorizer(analyzer="sklearn", **options), CountVectorizer(**options)
    try:
        expected = theirs.fit_transform(texts)
    except ValueError:
        with pytest.raises(ValueError, match="No term"):
            ours.fit(texts)
        return
    assert_same(ours.fit_transform(texts), expected)
    assert_same(ours.transform(later), theirs.transform(later))
    assert ours.vocabulary_ == theirs.vocabulary_
    assert ours.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()


@pytest.mark.parametrize("n_jobs", [1, 3])
@pytest.mark.parametrize(
    "options", [{}, {"ngram_range": (1, 3)}, {"ngram_range": (2, 3), "min_df": 2}]
)
def test_many_batches(n_jobs, options):
    texts, _ = reference.random_reviews(2000)
    texts.append(" ".join(texts[:200]))
    expected = CountVectorizer(**options).fit_transform(texts)
    vectorizer = sf.Vectorizer(analyzer="sklearn", n_jobs=n_jobs, **options)
    assert_same(vectorizer.fit_transform(iter(texts)), expected)
    assert_same(vectorizer.transform(texts), expected)


@pytest.mark.parametrize("binary", [False, True])
def test_max_features(binary):
    texts = ["aa aa aa aa aa bb cc", "bb cc dd", "bb"]
    options = {"max_features": 2, "binary": binary}
    ours = sf.Vectorizer(analyzer="sklearn", **options).fit_transform(texts)
    assert_same(ours, CountVectorizer(**options).fit_transform(texts))


@pytest.mark.parametrize("method", [*METHODS, lambda counts: counts.tf[0]])
def test_vectorizer_selector_and_top_choose_the_same_terms(method):
    texts, labels = reference.random_reviews(300, words=400)
    everything = sf.Vectorizer(ngram_range=(1, 2))
    matrix = everything.fit_transform(texts)
    selector = sf.Selector(method, k=25).fit(matrix, labels)
    vectorizer = sf.Vectorizer(method, k=25, ngram_range=(1, 2))
    assert_same(vectorizer.fit_transform(texts, labels), selector.transform(matrix))
    top = sf.count(texts, labels, ngram_range=(1, 2)).top(method, k=25).sort_values("term")
    assert vectorizer.get_feature_names_out().tolist() == top["term"].tolist()
    assert vectorizer.scores_.tolist() == top["score"].tolist()


@parametrize_with_checks([sf.Selector(k=2), sf.Selector("qer")])
def test_selector_passes_scikit_learns_checks(estimator, check):
    check(estimator)


def test_selector_counts_documents_not_stored_entries():
    repeated = sparse.csr_array(([1, 1, 0, 1], [0, 0, 1, 1], [0, 3, 4]), shape=(2, 2))
    assert sf.Selector("df").fit(repeated, [0, 1]).scores_.tolist() == [1, 1]
    assert repeated.nnz == 4


def test_k_above_the_number_of_terms_keeps_all():
    assert sf.Vectorizer(k=99).fit_transform(TEXTS, LABELS).shape == (20, 6)
    assert sf.Selector(k=99).fit_transform(np.eye(2), [0, 1]).shape == (2, 2)


def test_a_pickle_holds_only_the_chosen_terms():
    texts = [" ".join(f"w{i}" for i in range(start, 100_000, 4)) for start in range(4)]
    vectorizer = sf.Vectorizer(k=2)
    matrix = vectorizer.fit_transform(texts, [0, 0, 1, 1])
    assert len(vectorizer.vocabulary_) == 2
    pickled = pickle.dumps(vectorizer)
    assert len(pickled) < 3000
    assert_same(pickle.loads(pickled).transform(texts), matrix)


def test_clone_and_refit_forget_the_old_terms():
    analyzer = sf.Analyzer(stem="porter", stop_words=["bulb"])
    vectorizer = sf.Vectorizer("saig", k=2, analyzer=analyzer, method_params={"eta": 0.5})
    assert vectorizer.fit(TEXTS, LABELS).vocabulary_ == {"bad": 0, "good": 1}
    copy = clone(vectorizer)
    assert copy.get_params() == vectorizer.get_params()
    with pytest.raises(NotFittedError):
        copy.transform(TEXTS)
    assert vectorizer.fit(["lamps", "fans"], [0, 1]).vocabulary_ == {"fan": 0, "lamp": 1}
    assert vectorizer.transform(["lamp"]).toarray().tolist() == [[0, 1]]


def test_a_fixed_vocabulary_needs_no_fit():
    vectorizer = sf.Vectorizer(vocabulary=["lamp", "bad"])
    matrix = vectorizer.transform(["Bad, bad lamp", ""])
    assert matrix.toarray().tolist() == [[1, 2], [0, 0]]
    assert [terms.tolist() for terms in vectorizer.inverse_transform(matrix)] == [
        ["lamp", "bad"],
        [],
    ]
    assert vectorizer.transform([]).shape == (0, 2)


def test_entries_that_can_never_match_are_named():
    vocabulary = ["Quiet", "loud kettle", "well-made", "lamp", "the", "!!"]
    with pytest.warns(UserWarning, match="zeros: 'Quiet', 'loud kettle', 'well-made', 'the'. "):
        sf.Vectorizer(vocabulary=vocabulary, stop_words="english").fit([])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("analyzer", ["review", "sklearn", "qer", "saig"])
def test_a_learnt_vocabulary_gives_no_warning(analyzer):
    texts = ["Didn't agree :) at ALL! 3.5/5, hiss. Déçu 质量 👍🏽", "We'll see &amp; wait :-D, no?"]
    options = {"analyzer": analyzer, "ngram_range": (1, 3)}
    learnt = sf.Vectorizer(**options).fit(texts)
    fixed = sf.Vectorizer(vocabulary=learnt.vocabulary_, **options)
    assert (fixed.fit_transform(texts) != learnt.transform(texts)).nnz == 0


def test_labels_are_needed_only_to_select():
    assert sf.Vectorizer().fit_transform(TEXTS * 9, np.linspace(0, 1, 180)).shape == (180, 6)
    with pytest.raises(ValueError, match="no labels"):
        sf.Vectorizer(k=2).fit(TEXTS)


def test_in_a_column_transformer():
    frame = pd.DataFrame({"review": TEXTS, "price": range(20)})
    columns = ColumnTransformer([("text", sf.Vectorizer(k=2), "review")], remainder="passthrough")
    model = make_pipeline(columns, LinearSVC()).fit(frame, LABELS)
    assert columns.get_feature_names_out().tolist() == [
        "text__bad",
        "text__good",
        "remainder__price",
    ]
    assert model.score(frame, LABELS) == 1


def test_in_a_parallel_grid_search():
    grid = {"vectorizer__k": [1, 2, 99], "vectorizer__method": ["chi2", "saig"]}
    search = GridSearchCV(make_pipeline(sf.Vectorizer(), LinearSVC()), grid, cv=2, n_jobs=2)
    assert search.fit(TEXTS, LABELS).cv_results_["mean_test_score"].tolist() == [1] * 6


def test_random_labels_score_about_half():
    texts, _ = reference.random_reviews(200)
    model = make_pipeline(sf.Vectorizer("chi2", k=100), MultinomialNB())
    assert 0.38 < cross_val_score(model, texts, [0, 1] * 100).mean() < 0.62


@pytest.mark.skipif("sparse_interface" not in sklearn.get_config(), reason="needs scikit-learn 1.9")
def test_sparse_interface_is_honoured():
    with sklearn.config_context(sparse_interface="sparray"):
        assert isinstance(sf.Vectorizer().fit_transform(TEXTS), sparse.csr_array)


def test_a_corpus_gets_a_row_for_every_row(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text("text,label\ngood lamp,1\n,1\nbad lamp good,\nbad lamp,0\n")
    vectorizer = sf.Vectorizer(k=2)
    matrix = vectorizer.fit_transform(sf.read(path))
    assert matrix.toarray().tolist() == [[0, 1], [0, 0], [1, 1], [1, 0]]
    assert_same(vectorizer.transform(sf.read(path)), matrix)
    assert vectorizer.report_.skipped == {"no_text": 1, "no_label": 1}

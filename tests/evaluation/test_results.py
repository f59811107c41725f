"""The tables of Results, each worked out again the slow way."""

import pickle
from itertools import combinations

import numpy as np
import pytest
from evaluation_samples import noise, reviews
from scipy import stats
from sklearn.feature_extraction.text import CountVectorizer
from test_evaluate import splits

import sentisel_fast as sf

TEXTS, LABELS = reviews(200, signal=0.1)
METHODS, SIZES = ["ig", "qer", "df"], [3, 10, 40]


@pytest.fixture(scope="module")
def results():
    grid = {"methods": METHODS, "k": [*SIZES, "all"], "classifiers": ["nb", "tree"]}
    return sf.evaluate(TEXTS, LABELS, cv=4, n_repeats=2, selection="both", **grid)


def fold_scores(results, selection, method, metric="accuracy"):
    """Each fold's score under the cell that the summary should pick for it."""
    table = results.table[results.table["selection"] == selection]
    baseline = method == "all terms"
    table = table[(table["method"] == ("ig" if baseline else method))]
    table = table[(table["k"] == "all") == baseline]
    scores = []
    for (repeat, fold), own in table.groupby(["repeat", "fold"]):
        others = table[(table["repeat"] == repeat) & (table["fold"] != fold)]
        voters = others if selection == "fold" else table
        best = voters.groupby(["k", "classifier"])[metric].mean().round(10).idxmax()
        scores.append(own.set_index(["k", "classifier"])[metric][best])
    return np.array(scores)


@pytest.mark.parametrize("metric", ["accuracy", "f1"])
def test_the_summary_scores_each_fold_with_the_winner_of_the_others(results, metric):
    summary = results.summary(metric)
    assert summary["method"].tolist() == [*METHODS, "all terms"] * 2
    for row in summary.itertuples():
        scores = fold_scores(results, row.selection, row.method, metric)
        assert (getattr(row, metric), row.std) == pytest.approx((scores.mean(), scores.std(ddof=1)))
    wide = results.by_dataset(metric)[[*METHODS, "all terms"]]
    assert wide.to_numpy().ravel().tolist() == summary[metric].tolist()


def test_the_summary_names_the_best_cell_of_each_classifier(results):
    keys = ["selection", "method", "classifier"]
    means = results.means().round(10)
    best = means.loc[means.groupby(keys)["accuracy"].idxmax()].set_index(keys)
    summary = results.summary(by_classifier=True).set_index(keys).sort_index()
    assert summary["k"].tolist() == best["k"].tolist()
    assert summary["accuracy"]["corpus"].tolist() == pytest.approx(
        best["accuracy"]["corpus"].tolist()
    )


@pytest.mark.parametrize("held_out", [False, True])
def test_the_best_of_many_cells_earns_nothing_on_noise(held_out):
    grid = {"methods": "ig", "k": range(20, 620, 20)}
    datasets = {seed: noise(100, seed) for seed in range(30)}
    test = {seed: noise(100, seed + 50) for seed in datasets} if held_out else None
    results = sf.evaluate(datasets, test=test, **grid)
    assert results.means().groupby("dataset")["accuracy"].max().mean() > 0.54
    assert results.summary()["accuracy"].mean() == pytest.approx(0.5, abs=0.03)


def test_paired_tests_are_scipys_with_a_wider_variance(results):
    tests = results.compare().query("selection == 'fold'").sort_values("p_value")
    assert len(tests) == 6
    holm = 0
    for rank, row in enumerate(tests.itertuples()):
        ours, theirs = (fold_scores(results, "fold", name) for name in (row.method, row.other))
        t = stats.ttest_rel(ours, theirs).statistic * np.sqrt((1 / 8) / (1 / 8 + 1 / 3))
        p = 2 * stats.t.sf(abs(t), 7)
        holm = min(max(holm, p * (6 - rank)), 1)
        assert row[-3:] == pytest.approx((np.mean(ours - theirs), p, holm))


def test_anova_and_post_hoc_are_scipys_on_the_first_repeat(results):
    groups = [fold_scores(results, "corpus", name)[:4] for name in (*METHODS, "all terms")]
    assert results.anova().iloc[1, 2:].tolist() == pytest.approx(list(stats.f_oneway(*groups)))
    expected = stats.tukey_hsd(*groups).pvalue[np.triu_indices(4, 1)]
    assert results.post_hoc()["p_value"][6:].tolist() == pytest.approx(expected)


def test_methods_that_agree_everywhere_do_not_differ():
    results = sf.evaluate(TEXTS, LABELS, methods={"a": "ig", "b": "ig"}, k=5)
    assert results.compare()[["difference", "p_value"]].to_numpy().tolist() == [[0, 1]]


@pytest.mark.filterwarnings("error")
def test_scores_that_never_vary_give_no_p_value_and_no_warning():
    texts = [f"{word} {n}" for n in range(10) for word in ("good", "bad")]
    results = sf.evaluate(texts, [1, 0] * 10, methods=["ig", "chi2"], k=2)
    assert results.anova()["p_value"].isna().all()
    assert results.post_hoc()["p_value"].isna().all()


def test_top_terms_and_overlap_follow_counts_top(results):
    counts, top = sf.count(TEXTS, LABELS), results.top_terms(7)
    for method in METHODS:
        expected = counts.top(method, 7)
        assert (
            top[top["method"] == method][expected.columns].values.tolist()
            == expected.values.tolist()
        )
    assert len(results.overlap()) == 9
    for row in results.overlap().itertuples():
        ours, theirs = (set(counts.top(name, row.k)["term"]) for name in (row.method, row.other))
        assert row.overlap == len(ours & theirs) / row.k


def test_stability_is_kunchevas_index_of_the_folds_own_selections():
    (row,) = sf.evaluate(TEXTS, LABELS, methods="ig", k=10).stability().itertuples()
    texts, labels = np.array(TEXTS), np.array(LABELS)
    picks = [
        set(sf.count(texts[x], labels[x]).top(k=10)["term"]) for x, _ in splits(texts, labels, 5)
    ]
    shared = np.array([len(a & b) for a, b in combinations(picks, 2)])
    n_terms = sf.count(TEXTS).n_terms
    assert row.shared == pytest.approx(shared.mean() / 10)
    assert row.stability == pytest.approx(np.mean((shared * n_terms - 100) / (10 * (n_terms - 10))))


def test_composition_counts_stop_words_punctuation_and_zeros():
    texts = [
        f"{text} {'very !!! :)' if y == 'c0' else 'the'} of a ?"
        for text, y in zip(TEXTS, LABELS, strict=True)
    ]
    results = sf.evaluate(texts, LABELS, methods="ig", k=[4, "all"])
    X = CountVectorizer(analyzer=str.split).fit_transform(texts)
    sparsity = 1 - X.nnz / np.prod(X.shape)
    selected = 1 - (3 * LABELS.count("c0") + LABELS.count("c1")) / (4 * len(texts))
    figures = results.composition()[["stop_words", "punctuation", "sparsity"]].to_numpy()
    assert figures == pytest.approx(np.array([[2 / 4, 2 / 3, selected], [1, 1, sparsity]]))
    assert results.composition(["the", "absent"])["stop_words"].tolist() == [1, 1]
    assert results.datasets().iloc[0, 1:].tolist() == [200, 2, X.shape[1], pytest.approx(sparsity)]


def test_results_of_a_lambda_can_be_pickled():
    results = sf.evaluate(TEXTS, LABELS, methods={"own": lambda counts: counts.df[0]}, k=5)
    assert pickle.loads(pickle.dumps(results)).table.equals(results.table)

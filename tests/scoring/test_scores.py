import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.feature_selection import mutual_info_classif

import sentisel_fast as sf
from sentisel_fast.scoring.frequencies import Frequencies
from sentisel_fast.scoring.scores import METHODS, qer


def from_matrix(matrix, labels):
    terms = [f"t{column:03}" for column in range(len(matrix[0]))]
    return sf.count([np.repeat(terms, row).tolist() for row in matrix], labels)


def with_df(sizes, **terms):
    """Counts in which each term is once in the first documents of each class."""
    documents = [
        [term for term, df in terms.items() if row < df[c]]
        for c, n in enumerate(sizes)
        for row in range(n)
    ]
    return sf.count(documents, np.repeat(np.arange(len(sizes)), sizes))


@pytest.fixture(params=[2, 4], ids=["2 classes", "4 classes"])
def sample(request):
    random = np.random.default_rng(request.param)
    labels = random.choice(request.param, 300, p=random.dirichlet([5] * request.param))
    matrix = random.poisson(random.random((request.param, 30))[labels])
    return matrix, labels, from_matrix(matrix, labels)


def test_ig_is_mutual_information_in_bits(sample):
    matrix, labels, counts = sample
    expected = mutual_info_classif(matrix > 0, labels, discrete_features=True) / math.log(2)
    np.testing.assert_allclose(counts.score("IG"), expected, atol=1e-12)


def test_chi2_is_scipys_weighted_by_class_share(sample):
    matrix, labels, counts = sample

    def one(present, member):
        table = stats.contingency.crosstab(present, member).count
        return member.mean() * stats.chi2_contingency(table, correction=False).statistic

    expected = [sum(one(column > 0, labels == c) for c in set(labels)) for column in matrix.T]
    np.testing.assert_allclose(counts.score("chi2"), expected)


def test_ocfs_and_df(sample):
    matrix, labels, counts = sample
    spread = [
        np.mean(labels == c) * (matrix[labels == c].mean(0) - matrix.mean(0)) ** 2
        for c in set(labels)
    ]
    np.testing.assert_allclose(counts.score("ocfs"), sum(spread))
    np.testing.assert_array_equal(counts.score("df"), (matrix > 0).sum(0))


def paper_saig(n, df, tf, tokens, eta=0.01):
    if df[1] == 0 and sum(df) / sum(n) < eta:
        a, b = tf[0], 0.5 / df[0]
    elif df[0] == 0 and sum(df) / sum(n) < eta:
        a, b = 0.5 / df[1], tf[1]
    else:
        a, b = (df[c] * tf[c] / sum(tf) / sum(df) for c in (0, 1))
    present = sum(df) / sum(n)
    given_absent = stats.entropy(np.subtract(n, df), base=2)
    given_present = stats.entropy([a, b], base=2)
    return stats.entropy(n, base=2) - present * given_present - (1 - present) * given_absent


def paper_qer(n, df, tf, tokens):
    p, q = (df[1] + 0.5) / (n[1] + 1), (df[0] + 0.5) / (n[0] + 0.5)
    return (p + q) / abs(p - q)


def paper_dfd(n, df, tf, tokens):
    return abs(df[1] - df[0]) / sum(n)


def paper_bns(n, df, tf, tokens):
    negative, positive = stats.norm.ppf(np.clip(df / n, 0.0005, 0.9995))
    return abs(positive - negative)


def paper_log_odds(n, df, tf, tokens, alpha0=500):
    alpha = alpha0 * sum(tf) / sum(tokens)
    negative, positive = np.log((tf + alpha) / (tokens + alpha0 - tf - alpha))
    return abs(positive - negative) / math.sqrt(sum(1 / (tf + alpha)))


@pytest.mark.parametrize(
    ("method", "params"),
    [(method, {"balance": b}) for method in ("saig", "qer", "dfd") for b in (True, False)]
    + [("saig", {"balance": False, "eta": 0.0}), ("bns", {}), ("log_odds", {"alpha0": 30})],
)
def test_two_class_scores_follow_their_papers(sample, method, params):
    matrix, labels, _ = sample
    # Two rare terms, each in one class only, for SAIG's first two cases.
    rare = np.zeros((len(labels), 2), dtype=int)
    rare[np.argmax(labels == 0), 0], rare[np.argmax(labels == 1), 1] = 3, 2
    matrix = np.hstack([matrix, rare])
    others = {name: value for name, value in params.items() if name != "balance"}
    expected = []
    for column in matrix.T:
        shares = [np.mean(column[labels == c] > 0) for c in sorted(set(labels))]
        if method == "log_odds":
            shares = [
                column[labels == c].sum() / matrix[labels == c].sum() for c in range(len(shares))
            ]
        positive = labels == (1 if len(shares) == 2 else np.argmax(shares))
        sides = [
            (s.sum(), (column[s] > 0).sum(), column[s].sum(), matrix[s].sum())
            for s in (~positive, positive)
        ]
        figures = np.array(sides, dtype=float).T
        if params.get("balance"):
            figures *= figures[0].mean() / figures[0]
        expected.append(globals()[f"paper_{method}"](*figures, **others))
    scores = from_matrix(matrix, labels).score(method, **params)
    np.testing.assert_allclose(scores, expected, atol=1e-12)


def test_worked_values():
    assert with_df([10, 10], a=(10, 4), b=(3, 0)).score("chi2") == pytest.approx(
        [8.57, 3.53], abs=0.005
    )
    # Two rows of the SAIG paper's Table III.
    counts = with_df([309, 309], love=(143, 46), smell=(163, 136))
    assert counts.score("ig") == pytest.approx([0.0868, 0.0055], abs=5e-5)


def test_chi2_does_not_overflow():
    small = with_df([10, 10], a=(10, 4))
    large = small
    for _ in range(36):
        large += large
    assert large.score("chi2") == pytest.approx(small.score("chi2") * 2**36)


@pytest.mark.parametrize("method", METHODS)
@given(st.lists(st.integers(1, 4), min_size=2, max_size=4), st.booleans())
def test_terms_in_every_document_or_none_give_no_nan(method, sizes, alone):
    counts = with_df(sizes, every=sizes, **{} if alone else {"one": [1, 0, 0, 0]})
    assert not np.isnan(counts.score(method)).any()
    labels = np.repeat(np.arange(len(sizes)), sizes)
    selector = sf.Selector(method).fit(np.tile([0, int(not alone)], (len(labels), 1)), labels)
    assert not np.isnan(selector.scores_).any()


def test_qer_is_best_at_its_lowest():
    # p = q needs 2 (N+ + 1) (2 DF- + 1) = (2 N- + 1) (2 DF+ + 1): even against odd. So only
    # balancing, which makes the counts fractions, can give it: here p = 3 / 6 and q = 2.75 / 5.5.
    f = Frequencies({"df": np.array([[2.25], [2.5]]), "n_docs": np.full((2, 1), 5.0)}.get)
    assert qer(f).tolist() == [np.inf]
    table = with_df([10, 10], even=(4, 4), strong=(0, 9), weak=(3, 5)).top("qer")
    assert table["term"].tolist() == ["strong", "weak", "even"]
    assert table["score"].is_monotonic_increasing


@pytest.mark.parametrize("method", METHODS)
def test_ties_go_by_df_and_then_by_term(method):
    names = [f"t{i:03}" for i in range(300)]
    counts = with_df([10, 10], **dict.fromkeys(reversed(names), (5, 1)))
    assert counts.top(method, k=7)["term"].tolist() == names[:7]


def test_higher_df_breaks_a_tie():
    counts = with_df([10, 10], a=(3, 0), b=(10, 7), c=(0, 3))
    for method in ("ig", "chi2", "dfd"):
        assert counts.top(method)["term"].tolist() == ["b", "a", "c"]


def test_the_table():
    table = sf.count(["good good", "good", "bad", "good"], ["pos", "pos", "neg", "neg"]).top(k=99)
    assert table.drop(columns="score").to_dict("list") == {
        "term": ["good", "bad"],
        "class": ["pos", "neg"],
        "df_neg": [1, 1],
        "df_pos": [2, 0],
        "tf_neg": [1, 1],
        "tf_pos": [3, 0],
    }


def test_classes_take_turns_under_a_two_class_score():
    counts = with_df([10] * 3, a1=(9, 0, 0), a2=(8, 0, 0), a3=(7, 0, 0), b=(0, 2, 0), c=(0, 0, 3))
    assert counts.top("saig", k=4)["term"].tolist() == ["a1", "b", "c", "a2"]
    assert counts.top("ig", k=4)["term"].tolist() == ["a1", "a2", "a3", "c"]


@pytest.mark.parametrize("method", ["ig", "chi2", "ocfs", "saig", lambda c: c.df[1] / c.df.sum(0)])
def test_per_class_ranks_each_class_against_the_rest(method):
    random = np.random.default_rng(0)
    labels = random.integers(0, 3, 200)
    counts = from_matrix(random.poisson(random.random((3, 40))[labels]), labels)
    table = counts.top(method, k=3, per_class=True)
    compared = counts.tf if method == "ocfs" else counts.df
    is_above = compared / counts.n_docs[:, None] > compared.sum(axis=0) / len(labels)
    splits = [counts.relabel({0: {0, 1, 2} - {c}, 1: [c]}) for c in range(3)]
    evidence = [split.score("ocfs" if method == "ocfs" else "llr") for split in splits]
    favoured = np.argmax(evidence * is_above, axis=0)
    for c in range(3):
        scores = splits[c].score(method)[favoured == c]
        assert table["score"][table["class"] == c].tolist() == pytest.approx(sorted(scores)[:-4:-1])


@pytest.mark.parametrize(
    ("method", "favoured"), [("ig", "long"), ("log_odds", "short"), ("ocfs", "short")]
)
def test_a_term_favours_the_class_that_its_score_favours(method, favoured):
    # "and" is in more of the long texts, but is commoner among the tokens of the short ones.
    texts = ["and " + "word " * 50] * 8 + ["word"] * 2 + ["and and and fine"] * 4 + ["fine"] * 6
    counts = sf.count(texts, ["long"] * 10 + ["short"] * 10)
    for per_class in (False, True):
        table = counts.top(method, per_class=per_class).set_index("term")
        assert table["class"].to_dict() == {"and": favoured, "word": "long", "fine": "short"}


@pytest.mark.parametrize("method", [*METHODS, lambda c: c.df[-1] / c.df.sum(0)])
def test_a_stray_row_takes_no_term_over(method):
    texts = ["dirty room"] * 120 + ["room"] * 280 + ["great room"] * 300 + ["dirty room"] * 9
    stars = [1] * 300 + [5] * 409
    counts = sf.count([*texts, "dirty great"], [*stars, 0])
    for per_class in (False, True):
        favoured = counts.top(method, per_class=per_class).set_index("term")["class"]
        assert favoured[["dirty", "great"]].tolist() == [1, 5]


@pytest.mark.parametrize("method", METHODS)
def test_a_stray_row_takes_no_rare_term_over(method):
    texts = ["worst room"] * 20 + ["room"] * 1980 + ["room"] * 6000 + ["worst worst worst"]
    favoured = sf.count(texts, [1] * 2000 + [5] * 6000 + [0]).top(method).set_index("term")["class"]
    assert favoured["worst"] == 1


def test_a_class_named_all_is_a_class(tmp_path):
    sf.count(["good"], ["all"]).save(tmp_path / "counts")
    named = sf.load(tmp_path / "counts")
    for method in ("ig", "df"):
        with pytest.raises(ValueError, match="only one class: the documents are all 'all'"):
            named.top(method)
    with pytest.raises(ValueError, match="the documents are all 'all'"):
        sf.Classifier().fit(["good"], ["all"])
    assert (named + sf.count(["bad"], ["some"])).classes.tolist() == ["all", "some"]
    with pytest.raises(ValueError, match="with labels and counts without"):
        named + sf.count(["bad"])


def test_a_score_cannot_change_the_counts():
    def meddling(counts):
        counts.df[:] += 1

    counts = with_df([3, 3, 3], a=[1, 2, 3])
    for per_class in (False, True):
        with pytest.raises(ValueError, match="read-only"):
            counts.top(meddling, per_class=per_class)
    assert counts == with_df([3, 3, 3], a=[1, 2, 3])


def test_a_printed_table_spells_out_control_characters():
    labels = ["\x1b[2Jneg", "pos\u202e"]
    counts = sf.count([["bad\x9b"], ["good"]], labels)
    table = counts.top()
    for shown in (table, table.head(1), table.set_index("term"), counts):
        assert str(shown).replace("\n", "").isprintable()
    assert (table["term"].tolist(), table["class"].tolist()) == (["bad\x9b", "good"], labels)


def test_a_users_own_score():
    counts = with_df([5, 5], a=(1, 0), b=(2, 2), c=(4, 1))
    assert counts.top(lambda c: [np.nan, 1, 2])["term"].tolist() == ["c", "b", "a"]
    assert counts.score(lambda c, power: c.df[0] ** power, power=2).tolist() == [1, 4, 16]
    with pytest.raises(ValueError, match="each of the 3 terms"):
        counts.score(lambda c: c.df)


def test_mistakes_are_named():
    counts = with_df([2, 2], a=(1, 0))
    with pytest.raises(ValueError, match="Choose from ig"):
        counts.top("gain")
    with pytest.raises(TypeError, match="It has eta, balance"):
        counts.top("saig", alpha=1)
    with pytest.raises(ValueError, match="k must be at least 1"):
        counts.top(k=0)
    with pytest.raises(ValueError, match=r"only one class.*all 'pos'"):
        sf.count(["a", "b"], ["pos", "pos"]).top()
    with pytest.raises(ValueError, match="no labels"):
        sf.count(["a", "b"]).top()


def test_a_score_that_is_all_nan_is_refused():
    with pytest.raises(ValueError, match="NaN for every term"):
        sf.count(["good", "bad"], [1, 0]).top(lambda counts: np.full(counts.n_terms, np.nan))


def test_nan_ranks_below_even_the_lowest_score():
    counts = sf.count(["a b c", "a"], [1, 0])
    assert counts.top(lambda _: [np.nan, -np.inf, 1])["term"].tolist() == ["c", "b", "a"]

"""Sparse tables against dense arithmetic, and what changes above 20 classes."""

import json
import pickle

import numpy as np
import pytest
from commands import run
from scipy import special, stats
from sklearn.naive_bayes import MultinomialNB

import sentisel_fast as sf
from sentisel_fast.scoring import patterns
from sentisel_fast.scoring.scores import METHODS

N_TERMS = 120
NAMES = np.array([f"t{column:03}" for column in range(N_TERMS)])


class Sample:
    """A seeded matrix with skewed classes, and terms from the rarest to one in every document."""

    def __init__(self, n_classes, seed=0):
        random = np.random.default_rng([n_classes, seed])
        sizes = 2 + random.geometric(0.2, n_classes)
        self.y = random.permutation(np.repeat(np.arange(n_classes), sizes))
        rates = np.geomspace(0.002, 2, N_TERMS) * random.gamma(0.7, size=(n_classes, N_TERMS))
        self.X = random.poisson(rates[self.y])
        self.X[random.integers(len(self.y), size=N_TERMS), np.arange(N_TERMS)] += 1
        self.X[:, -1] += random.integers(1, 300, len(self.y))
        self.texts = [np.repeat(NAMES, row).tolist() for row in self.X]
        members = self.y == np.arange(n_classes)[:, np.newaxis]
        self.sizes, self.df, self.tf = sizes, members @ np.sign(self.X), members @ self.X
        self.counts = sf.count(self.texts, self.y)

    def one_sided_g2(self):
        """Classes × terms: G² against the rest, or 0 where the class's share is not above it."""
        sizes, n = self.sizes[:, np.newaxis], len(self.y)
        present, rest = self.df.sum(0), self.df.sum(0) - self.df
        observed = np.stack([self.df, sizes - self.df, rest, n - sizes - rest])
        expected = [size * x / n for size in (sizes, n - sizes) for x in (present, n - present)]
        return 2 * special.rel_entr(observed, expected).sum(0) * (self.df * n > present * sizes)


@pytest.fixture(scope="module", params=[2, 5, 20, 21, 90])
def sample(request):
    return Sample(request.param)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(patterns, "_CELLS_PER_BLOCK", 150)


def products(n_classes, rows=6):
    """Filler from a few dozen words, and in most rows the product's own name."""
    random = np.random.default_rng(0)
    y = np.arange(n_classes * rows) % n_classes
    filler = random.integers(40, size=(len(y), 12))
    texts = [
        " ".join([*(f"w{n}" for n in words), f"once{row}", f"name{label}" * (row >= n_classes)])
        for row, (label, words) in enumerate(zip(y, filler, strict=True))
    ]
    return texts, y


def test_every_view_of_the_counts_agrees(sample):
    counts, cells = sample.counts, sample.counts.table.cells()
    for dense, sparse, expected in zip(
        (counts.df, counts.tf), counts.to_sparse(), (sample.df, sample.tf), strict=True
    ):
        assert (dense.dtype, sparse.dtype, sparse.format) == (np.int64, np.int64, "csr")
        assert np.array_equal(dense, expected)
        assert np.array_equal(sparse.toarray(), expected)
    assert np.array_equal(cells[:2], np.nonzero(sample.df.T))
    assert np.array_equal(cells.df, sample.df[cells.classes, cells.terms])
    assert np.array_equal(counts.table.n_tokens, sample.tf.sum(axis=1))
    assert (len(counts), list(counts)) == (N_TERMS, NAMES.tolist())
    for column in 0, 57, N_TERMS - 1:
        expected = {"df": sample.df[:, column].tolist(), "tf": sample.tf[:, column].tolist()}
        assert counts[NAMES[column]].to_dict("list") == expected
    assert ["t000" in counts, "a" in counts, "t0000" in counts, "z" in counts, 0 in counts] == [
        True,
        *[False] * 4,
    ]
    with pytest.raises(KeyError, match="absent"):
        counts["absent"]


def test_scores_of_all_classes_equal_their_dense_definitions(sample):
    n, sizes, df = len(sample.y), sample.sizes[:, np.newaxis], sample.df
    joint = np.stack([df, sizes - df])
    entropies = [
        stats.entropy(x, base=2) for x in (sizes, joint.sum(1), joint.reshape(-1, N_TERMS))
    ]
    a, b, c, d = df, df.sum(0) - df, sizes - df, n - sizes - df.sum(0) + df
    chi2 = n * (a * d - b * c) ** 2.0 / np.maximum((a + b) * (c + d) * (a + c) * (b + d), 1)
    expected = {
        "ig": entropies[0] + entropies[1] - entropies[2],
        "chi2": (sizes / n * chi2).sum(0),
        "ocfs": (sizes / n * (sample.tf / sizes - sample.tf.sum(0) / n) ** 2).sum(0),
        "df": df.sum(0),
    }
    for method, scores in expected.items():
        assert sample.counts.score(method) == pytest.approx(scores, rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("method", METHODS)
def test_scores_by_class_equal_those_of_that_class_against_the_rest(sample, method):
    table = sample.counts.top(method, N_TERMS, per_class=True)
    for label in table["class"].unique()[:4]:
        own = table[table["class"] == label]
        others = [other for other in sample.counts.classes if other != label]
        two = sample.counts.relabel({0: others, 1: label}) if len(others) > 1 else sample.counts
        expected = two.score(method)[np.searchsorted(NAMES, own["term"])]
        assert own["score"].to_numpy() == pytest.approx(expected, rel=1e-9, abs=1e-12)


def test_llr_is_the_g_test():
    sample = Sample(2)
    for column, score in enumerate(sample.counts.score("llr")[:-1]):
        table = [sample.df[:, column], sample.sizes - sample.df[:, column]]
        test = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood")
        assert score == pytest.approx(test.statistic, abs=1e-9)


def test_a_huge_class_does_not_drown_a_small_one_in_chi2():
    counts = sf.count(["a", "b", "c"], [0, 1, 2])
    huge = sf.count(["a", ""], [0, 0])
    for _ in range(24):
        huge += huge
    counts += huge
    n, present = int(counts.n_docs.sum()), int(counts.df[0, 0])
    cells = zip(counts.df[:, 0].tolist(), counts.n_docs.tolist(), strict=True)
    squares = sum((n * df - size * present) ** 2 / (n - size) for df, size in cells)
    assert counts.score("chi2")[0] == pytest.approx(squares / present / (n - present), rel=1e-9)


def test_sums_groups_and_files_equal_dense_arithmetic(sample, tmp_path):
    counts, other = sample.counts, Sample(len(sample.sizes), seed=1)
    assert np.array_equal((counts + other.counts).tf, sample.tf + other.tf)
    assert counts != other.counts
    classes = counts.classes
    grouped = counts.relabel({"odd": classes[1::2], "even": classes[::2]})
    assert np.array_equal(grouped.df, [sample.df[::2].sum(0), sample.df[1::2].sum(0)])
    counts.save(tmp_path / "counts")
    for copy in sf.load(tmp_path / "counts"), pickle.loads(pickle.dumps(counts)):
        assert copy == counts
        assert np.array_equal(copy.tf, sample.tf)


@pytest.mark.parametrize("name", ["term_patterns", "pattern_lengths", "cell_classes", "cell_df"])
@pytest.mark.parametrize("change", [lambda x: x + 10_000, lambda x: x[1:], lambda x: -x])
def test_arrays_that_do_not_fit_together_are_refused(tmp_path, name, change):
    Sample(5).counts.save(tmp_path / "counts")
    with np.load(tmp_path / "counts") as members:
        np.savez(tmp_path / "bad.npz", **dict(members) | {name: change(members[name].astype(int))})
    with pytest.raises(ValueError, match="damaged"):
        sf.load(tmp_path / "bad.npz")


@pytest.mark.parametrize("method", [None, *METHODS])
def test_selector_and_vectorizer_rank_as_counts_do(sample, method):
    best = sample.counts.top(method, 30)["term"].tolist()
    assert sample.counts.top(method, 7)["term"].tolist() == best[:7]
    for X in sample.X, sample.X.astype(float):
        assert NAMES[sf.Selector(method, 30).fit(X, sample.y).selected_].tolist() == best
    vectorizer = sf.Vectorizer(method, 30).fit(sample.texts, sample.y)
    assert vectorizer.get_feature_names_out().tolist() == sorted(best)
    assert len(sample.counts.top(method, 10 * N_TERMS)) == N_TERMS


def test_naive_bayes_on_sparse_counts_is_scikit_learns(sample):
    test = Sample(len(sample.sizes), seed=2)
    options = {"methods": "chi2", "k": [40, "all"], "classifiers": ["nb", MultinomialNB()]}
    results = sf.evaluate(sample.texts, sample.y, test=(test.texts, test.y), n_jobs=1, **options)
    ours, theirs = (results.table.query("classifier == @name") for name in ("nb", "MultinomialNB"))
    assert ours["f1"].tolist() == theirs["f1"].tolist()


def test_many_classes_show_the_favoured_class_and_the_rest():
    sample = Sample(90)
    frame = sample.counts.to_frame()
    assert list(frame) == ["term", "class", "df_class", "df_rest", "tf_class", "tf_rest"]
    g2 = sample.one_sided_g2() * (sample.df > 1)
    assert sample.counts.score("llr") == pytest.approx(g2.max(axis=0))
    for column, (_, label, *counts) in enumerate(frame.itertuples(index=False)):
        df, tf, best = sample.df[:, column], sample.tf[:, column], g2[:, column].argmax()
        stands_out = g2[best, column] > 0
        assert label == (best if stands_out else None)
        own = [df[best], tf[best]] if stands_out else [0, 0]
        assert counts == [own[0], df.sum() - own[0], own[1], tf.sum() - own[1]]
    assert 0 < frame["class"].isna().sum() < N_TERMS / 2
    assert sample.counts.top(per_class=True)["df_class"].min() == 2


def test_up_to_20_classes_keep_their_columns_and_their_default():
    sample = Sample(20)
    table = sample.counts.top(k=N_TERMS)
    assert table.equals(sample.counts.top("ig", N_TERMS))
    assert list(table)[3:] == [f"{name}_{label}" for name in ("df", "tf") for label in range(20)]
    favoured = sample.one_sided_g2().argmax(axis=0)
    assert table.sort_values("term")["class"].tolist() == favoured.tolist()


def test_the_default_finds_each_class_its_own_terms():
    texts, y = products(200)
    names = sorted(f"name{label}" for label in range(200))
    counts = sf.count(texts, y)
    assert sorted(counts.top(k=200)["term"]) == names
    assert sorted(counts.top(k=1, per_class=True)["term"]) == names
    assert sf.Vectorizer(k=200).fit(texts, y).get_feature_names_out().tolist() == names
    assert not counts.top("ig", 20)["term"].str.startswith("name").any()
    assert len(counts.plot(k=2).axes) == 20


def test_your_own_score_gets_each_class_against_the_rest():
    counts = sf.count(*products(30))
    table = counts.top(lambda two: two.df[1] - two.df[0], k=1, per_class=True)
    assert table["term"].tolist() == [f"name{label}" for label in range(30)]


def test_dense_arrays_that_cannot_fit_are_refused():
    texts, y = products(3000)
    with pytest.raises(sf.MemoryLimitError, match=r"3,000 classes.*to_sparse"):
        sf.Vectorizer(lambda counts: counts.df[0], 5, memory_limit="100MB").fit(texts, y)


def test_the_command_shows_sizes_and_shares_and_writes_any_format(tmp_path):
    rows = [("good", 2015)] * 2 + [("good lamp", 2016)] * 3 + [("lamp", 2016)] * 1200
    path = tmp_path / "reviews.jsonl"
    path.write_text("".join(json.dumps({"text": x, "label": y}) + "\n" for x, y in rows))
    header, first, _ = run("top", path).stdout.splitlines()
    assert header.split()[3:11] == "df_2015 % of 2 df_2016 % of 1,203".split()
    assert first.split()[2:7] == ["2016", "0", "0.0%", "1,203", "100.0%"]
    for ending in ".csv", ".json", ".md", ".tex", ".txt", ".html":
        # The second run replaces the first one's output, which is recognized as ours.
        for _ in range(2):
            assert run("top", path, "-o", tmp_path / f"top{ending}").returncode == 0
        assert "lamp" in (tmp_path / f"top{ending}").read_text()
    assert (tmp_path / "top.csv").read_text().startswith("term,score,class,df_2015,df_2016,tf_")
    assert json.loads((tmp_path / "top.json").read_text())[0]["class"] == 2016
    (other := tmp_path / "more.json").write_text(path.read_text())
    assert "--force" in run("top", path, "-o", other).stderr


def test_the_command_stays_narrow_with_many_classes(tmp_path):
    sf.count(*products(300)).save(tmp_path / "counts")
    header, first, *_ = run("top", tmp_path / "counts").stdout.splitlines()
    assert header.split()[2:] == "class documents df_class % df_rest % tf_class tf_rest".split()
    assert first.split()[3:] == ["6", "5", "83.3%", "0", "0.0%", "5", "0"]

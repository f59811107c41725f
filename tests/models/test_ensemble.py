"""Each part of Classifier's recipe beats the same recipe without it, on data that call for it."""

import numpy as np
import pytest
from reviews import made_up
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import sentisel_fast as sf
from sentisel_fast.linear import priors, selection
from sentisel_fast.models import targets, training, training_set, tuning
from sentisel_fast.scoring.patterns import Patterns


def loss(corpus, n_rows, **options):
    """The log loss on new rows. ``corpus`` makes texts and classes from a size and a seed."""
    model, (texts, classes) = sf.Classifier(**options).fit(*corpus(n_rows, 0)), corpus(3000, 1)
    return log_loss(classes, model.predict_proba(texts))


def few_telling_words(n_rows, seed):
    return made_up(n_rows, 2, seed, signal=0.05)


def many_weak_words(n_rows, seed):
    """Every word leans a little to one class, independently, as naive Bayes assumes."""
    random = np.random.default_rng(seed)
    classes = random.integers(2, size=n_rows)
    leanings = (random.random((n_rows, 40)) < 0.35) ^ classes[:, np.newaxis]
    words = 2 * random.integers(1500, size=leanings.shape) + leanings
    return [" ".join(f"w{word}" for word in row) for row in words], classes


def few_strong_words(n_rows, seed):
    """Two words of each row are likely to be its class's own, and the other forty are noise."""
    random = np.random.default_rng(seed)
    classes = random.integers(2, size=n_rows)
    leanings = (random.random((n_rows, 2)) < 0.15) ^ classes[:, np.newaxis]
    strong = 2 * random.integers(10, size=leanings.shape) + leanings
    words = np.hstack([strong, 100 + random.integers(1500, size=(n_rows, 40))])
    return [" ".join(f"w{word}" for word in row) for row in words], classes


def wordy_topics(n_rows, seed):
    """Twelve classes, whose own rare words are lost among up to 300 common ones."""
    random = np.random.default_rng(seed)
    classes = np.arange(n_rows) % 12
    own = 1000 + 12 * random.integers(8, size=(n_rows, 2)) + classes[:, np.newaxis]
    rows = ([*words, *random.zipf(1.3, random.integers(20, 300)) % 900] for words in own)
    return [" ".join(f"w{word}" for word in row) for row in rows], classes


def ratings(n_rows, seed):
    """Neighbouring classes share words."""
    return made_up(n_rows, 10, seed, signal=0.1)


def topics(n_rows, seed):
    """Each of 30 classes has many rare words of its own, among common ones that tell nothing."""
    random = np.random.default_rng(seed)
    classes = np.arange(n_rows) % 30
    own = 1000 + 30 * random.integers(12, size=(n_rows, 2)) + classes[:, np.newaxis]
    words = np.hstack([own, random.integers(60, size=(n_rows, 15))])
    return [" ".join(f"w{word}" for word in row) for row in words], classes


def no_weights(counts, terms):
    return np.zeros((len(terms), 1), np.float32)


def test_the_cost_follows_what_the_texts_tell():
    costs = [sf.Classifier().fit(*made_up(1000, signal=x)).C_ for x in (0, 0.1, 0.6)]
    assert costs[0] < costs[1] < costs[2]


@pytest.mark.parametrize(("corpus", "n_rows"), [(few_telling_words, 1500), (topics, 300)])
def test_the_cost_is_near_the_best_of_its_range(corpus, n_rows):
    tuned = loss(corpus, n_rows)
    fixed = [loss(corpus, n_rows, C=cost) for cost in (0.1, 3, 30)]
    assert tuned - 0.015 < min(fixed)
    assert tuned + 0.005 < max(fixed)


@pytest.mark.parametrize(
    ("module", "name", "off", "corpus", "n_rows", "gain"),
    [
        (training_set, "_FEWEST_FOR_TUNING", np.inf, few_telling_words, 1500, 0.05),
        (priors, "naive_bayes", no_weights, many_weak_words, 800, 0.02),
        (priors, "_SPREAD_POWER", 0, few_strong_words, 600, 0.02),
        (priors, "_MOST_COUPLED", 0, ratings, 1000, 0.015),
        (priors, "_PURITY_POWER", 0, topics, 300, 0.01),
        (priors.TermStatistics, "idf", lambda self, _: 0 * self.df + 1, topics, 300, 0.01),
    ],
    ids=["tuning", "naive Bayes", "log ratios", "class coupling", "purity", "IDF"],
)
def test_each_part_lowers_the_loss(monkeypatch, module, name, off, corpus, n_rows, gain):
    whole = loss(corpus, n_rows, k="all")
    monkeypatch.setattr(module, name, off)
    assert whole < loss(corpus, n_rows, k="all") - gain


def test_balancing_the_classes_finds_more_of_a_rare_one(monkeypatch, data):
    texts, labels = zip(*sf.read(data / "polarity2"), strict=True)
    is_rare = np.array(labels) == labels[0]
    train = np.append(np.flatnonzero(is_rare)[:20], np.flatnonzero(~is_rare)[:700])
    test = np.setdiff1d(np.arange(len(texts)), train)

    def area():
        model = sf.Classifier(k="all").fit([texts[at] for at in train], is_rare[train])
        return roc_auc_score(is_rare[test], model.decision_function([texts[at] for at in test]))

    balanced = area()
    monkeypatch.setattr(targets.Targets, "balancing_weights", lambda _, x: np.ones(len(x)))
    assert balanced > area() + 0.005


def test_doubting_the_idf_prior_helps_on_new_films(monkeypatch, data):
    train, test = (sf.read(data / f"imdb/{x}.jsonl.gz", label="label") for x in ("train", "test"))
    doubting = sf.Classifier().fit(train).score(test)
    monkeypatch.setattr(tuning, "_LEAST_GAIN_OF_IDF", 0)
    assert doubting > sf.Classifier().fit(train).score(test) + 0.001


def test_a_large_corpus_is_fitted_once_and_still_learns_from_its_held_out_rows(monkeypatch):
    # Each word has two rows, so a word of a held-out row is known by half.
    classes = np.random.default_rng(0).integers(2, size=3000).repeat(2)
    texts = [f"w{n // 2} x{n % 2}" for n in range(6000)]
    monkeypatch.setattr(tuning, "_ENOUGH_TEXTS", 200)
    monkeypatch.setattr(tuning, "_SHARE_TO_SKIP_REFIT", 0)
    twice = sf.Classifier(k="all").fit(texts, classes)
    monkeypatch.setattr(tuning, "_SHARE_TO_SKIP_REFIT", 0.05)
    once = sf.Classifier(k="all").fit(texts, classes)
    assert once.score(texts, classes) > twice.score(texts, classes) - 0.005
    monkeypatch.setattr(training, "_update", lambda *_: None)
    without = sf.Classifier(k="all").fit(texts, classes)
    losses = [log_loss(classes, x.predict_proba(texts)) for x in (once, without)]
    assert losses[0] < losses[1]


def test_many_small_classes_are_told_apart_by_their_names():
    def snippets(seed):
        texts = made_up(1000, seed=seed, signal=0)[0]
        return [f"{text} name{n % 100}" for n, text in enumerate(texts)], np.arange(1000) % 100

    for k in None, 300:
        assert sf.Classifier(k).fit(*snippets(0)).score(*snippets(1)) > 0.99


@pytest.mark.parametrize(
    ("corpus", "n_rows", "k"),
    [(topics, 300, None), (wordy_topics, 48, None), (wordy_topics, 96, 100)],
)
def test_few_rows_of_many_topics_are_learnt_as_well_as_by_tfidf(corpus, n_rows, k):
    train, test = corpus(n_rows, 0), corpus(1200, 1)
    peer = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(random_state=0))
    assert sf.Classifier(k).fit(*train).score(*test) >= peer.fit(*train).score(*test)


@pytest.mark.parametrize("without", [("_MOST_RATINGS", 99), ("_MEAN_VARIANCE_OF_TOPICS", 1)])
def test_greedy_selection_has_a_loose_prior_for_topics(monkeypatch, without):
    ours = loss(wordy_topics, 96, k=100)
    monkeypatch.setattr(selection, *without)
    assert ours < loss(wordy_topics, 96, k=100) - 0.02


def test_one_more_row_changes_few_predictions():
    (texts, classes), (new, _) = made_up(3005, signal=0.1), made_up(4000, seed=1, signal=0.1)
    first = sf.Classifier().fit(texts[5:], classes[5:]).predict(new)
    models = (
        sf.Classifier().fit([*texts[5:], texts[n]], classes[[*range(5, 3005), n]]) for n in range(5)
    )
    assert np.median([np.mean(model.predict(new) != first) for model in models]) < 0.005


@pytest.fixture(scope="module")
def large():
    """Six million tokens, for a ``min_df`` of 3. Each ``twice`` word is in two rows."""
    filler = " a" * 1500
    texts = [f"twice{n // 2} {'good' if n % 2 else 'bad'} id{n}{filler}" for n in range(4000)]
    return texts, ["bad", "good"] * 2000


def test_min_df_grows_with_the_corpus(large):
    texts, labels = large
    assert "twice7" in sf.Classifier().fit(texts[:1000], labels[:1000]).terms_
    assert "twice7" not in sf.Classifier().fit(texts, labels).terms_


def test_a_few_long_documents_do_not_raise_min_df():
    texts = [f"twice{n // 2} {'good' if n % 2 else 'bad'}" + " a" * 6000 for n in range(1000)]
    assert "twice7" in sf.Classifier().fit(texts, ["bad", "good"] * 500).terms_


def test_a_phrase_that_occurs_once_is_kept_only_among_few_rows():
    texts, classes = made_up(200)
    texts[0] = "not good"
    assert "not good" in sf.Classifier().fit(texts[:40], classes[:40]).terms_
    assert "not good" not in sf.Classifier().fit(texts, classes).terms_


def test_copies_do_not_raise_min_df(large):
    texts, labels = large
    model = sf.Classifier().fit(texts[:1000] + texts[-1:] * 3000, labels)
    assert "twice7" in model.terms_


@pytest.mark.parametrize("first", [True, False])
def test_a_small_class_keeps_the_terms_that_it_would_have_alone(large, tmp_path, first):
    spam = [f"win{n // 2} cash{n // 2} now{n // 2} once{n}" for n in range(14)]
    rows = [*zip(*large, strict=True), *((text, "cheat") for text in spam)]
    # A file numbers its classes as it meets them, and not in sorted order.
    lines = [f"{text},{label}\n" for text, label in rows[:: -1 if first else 1]]
    (tmp_path / "a.csv").write_text("text,label\n" + "".join(lines))
    model = sf.Classifier().fit(sf.read(tmp_path / "a.csv"))
    assert set(sf.count(spam, ngram_range=(1, 3), min_df=2).terms) <= set(model.terms_)
    assert not {"twice7", "once3"} & set(model.terms_)
    assert model.predict(["win3 cash3 now3"]).tolist() == ["cheat"]


def test_many_small_classes_need_no_array_of_classes_by_terms(large, monkeypatch):
    monkeypatch.delattr(Patterns, "dense")
    model = sf.Classifier().fit(large[0], np.arange(4000) // 100)
    assert "twice7" in model.terms_
    assert "id7" not in model.terms_


def test_a_min_df_that_is_given_spares_no_class(large):
    model = sf.Classifier(min_df=3).fit([*large[0][:200], "win", "win"], [*large[1][:200], *"xx"])
    assert "win" not in model.terms_


@pytest.mark.parametrize("n_sharing", range(5))
def test_subwords_that_only_some_folds_have(n_sharing):
    """Words of one letter have no parts, so the few rows with longer ones hold all the subwords."""
    letters = [chr(0xAC00 + n) for n in range(150)]
    texts = [f"{letter} {'ab'[n % 2]}" for n, letter in enumerate(letters)]
    texts[:n_sharing] = [f"{text} refund{n}" for n, text in enumerate(texts[:n_sharing])]
    model = sf.Classifier().fit(texts, [0, 1] * 75)
    assert model.held_out_accuracy_ == 1
    assert model.predict(["a", "b"]).tolist() == [0, 1]

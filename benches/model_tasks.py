"""The classification tasks, each split into training and test rows, and the peers that try them."""

import gzip
import hashlib
import json
import re
from collections import defaultdict

import corpora
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import sentisel_fast as sf
from sentisel_fast.common.splits import stratified_folds

# Each task's corpus, and the classes that its ratings are grouped into.
TASKS = {
    "imdb": ("imdb", None),
    "hotels polarity": ("hotels", {1: "neg", 2: "neg", 4: "pos", 5: "pos"}),
    "hotels stars": ("hotels", None),
    "korean polarity": ("korean", {1: "neg", 2: "neg", 3: "neg", 4: "neg", 9: "pos", 10: "pos"}),
    "korean ratings": ("korean", None),
    "chinese": ("chinese", None),
    "tweets": ("tweets", None),
    "turkish": ("turkish", None),
    "arabic": ("arabic", None),
    "hindi": ("hindi", None),
    "polarity2": ("polarity2", None),
    "kitchen": ("blitzer/kitchen", None),
}
# Tasks with many classes or short texts: each one's corpus, and its training rows for each class.
TOPICS = {
    "banking77": ("banking77", None),
    "banking77, 10 a class": ("banking77", 10),
    "20news": ("20news", None),
    "20news, 50 a class": ("20news", 50),
    "20news, 10 a class": ("20news", 10),
    "sst2": ("sst2", None),
    "sst5": ("sst5", None),
    "products": (None, 10),
}
COSTS = (0.3, 1, 10)
LEARNING_RATES = (0.1, 0.5)


def load(task):
    """Training texts and labels, then test texts and labels: a fifth, or IMDb's own half."""
    if task in TOPICS:
        return _load_topics(*TOPICS[task])
    name, groups = TASKS[task]
    if name in corpora.CORPORA:
        texts, labels = corpora.load(name)
    else:
        texts, labels = zip(*sf.read(corpora.data_folder() / name), strict=True)
    if name == "imdb":
        return texts[25_000:], labels[25_000:], texts[:25_000], labels[:25_000]
    if groups:
        texts = [text for text, label in zip(texts, labels, strict=True) if label in groups]
        labels = [groups[label] for label in labels if label in groups]
    return split(texts, labels)


def _records(path):
    with gzip.open(corpora.data_folder() / path) as lines:
        return list(map(json.loads, lines))


def _load_topics(name, rows_per_class):
    if name is None:
        return _products(rows_per_class)
    train, test = (_records(f"topics/{name}/{part}.jsonl.gz") for part in ("train", "test"))
    if rows_per_class:
        by_class = defaultdict(list)
        for row in np.random.default_rng(0).permutation(len(train)):
            by_class[train[row]["label"]].append(train[row])
        train = [row for rows in by_class.values() for row in rows[:rows_per_class]]
    return tuple([row[field] for row in x] for x in (train, test) for field in ("text", "label"))


def _products(rows_per_class):
    """The first 25 words of reviews of 100 hotels, each with a made-up name for its hotel."""
    by_product = defaultdict(list)
    for row in _records("hotels_with_fields.jsonl.gz"):
        by_product[row["product"]].append(" ".join(row["text"].split()[:25]))
    chosen = [x for x in by_product.items() if len(x[1]) >= 3 * rows_per_class][:100]
    parts = slice(rows_per_class), slice(rows_per_class, 3 * rows_per_class)
    sides = ([(f"hotel{x} {text}", x) for x, texts in chosen for text in texts[p]] for p in parts)
    return tuple(list(column) for rows in sides for column in zip(*rows, strict=True))


def goemotions():
    """Training texts and their matrix of tags, then those to test on."""
    records = _records("topics/goemotions.jsonl.gz")
    texts, splits = (np.array([row[x] for row in records], object) for x in ("text", "split"))
    tags = MultiLabelBinarizer().fit_transform([row["labels"] for row in records])
    return tuple(x[splits == part] for part in ("train", "test") for x in (texts, tags))


def dealt_hotels(n_rows, n_classes):
    """Hotel reviews, dealt to the classes in turn. A word of its own tells each class."""
    texts = corpora.load("hotels")[0][:n_rows]
    labels = np.arange(len(texts)) % n_classes
    return [f"product{label} {text}" for label, text in zip(labels, texts, strict=True)], labels


def rare_positives(n):
    """IMDb with only ``n`` of its positive training reviews, and 2% positives to test on."""
    texts, labels, test_texts, test_labels = load("imdb")

    def thinned(texts, labels, n):
        is_positive = np.array(labels) == "pos"
        positives = np.random.default_rng(0).permutation(np.flatnonzero(is_positive))[:n]
        rows = np.append(np.flatnonzero(~is_positive), positives)
        return [texts[row] for row in rows], is_positive[rows]

    return *thinned(texts, labels, n), *thinned(test_texts, test_labels, 250)


def split(texts, labels, fold=0):
    digests = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    classes = np.unique(labels, return_inverse=True)[1]
    is_test = stratified_folds(classes, np.frombuffer(digests, dtype="<u8"), 5, seed=1) == fold
    sides = np.flatnonzero(~is_test), np.flatnonzero(is_test)
    return tuple([column[row] for row in rows] for rows in sides for column in (texts, labels))


def usual_recipe(k=None, cost=1):
    selection = [] if k is None else [SelectKBest(chi2, k=k)]
    tfidf = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    return make_pipeline(tfidf, *selection, LinearSVC(C=cost, random_state=0))


def svm_peer(features):
    """TF-IDF of ``"words"``, ``"1-2-grams"``, or those and ``"characters"``, and a linear SVM."""
    parts = [TfidfVectorizer(ngram_range=(1, 1 + (features != "words")), sublinear_tf=True)]
    if features == "characters":
        parts.append(TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True))
    return make_pipeline(make_union(*parts), LinearSVC(C=1 / len(parts), random_state=0))


def fasttext_lines(texts):
    """fastText splits only at spaces, so marks and Chinese characters are set apart for it."""
    apart = re.compile(r"([.,!?;:()\"/\u3000-\u9fff\uff00-\uffef])")
    return [
        " ".join(apart.sub(r" \1 ", text.lower().replace("<br />", " ")).split()) for text in texts
    ]


def write_fasttext(path, texts, labels):
    """In random order, since fastText learns from the file as it comes."""
    lines = fasttext_lines(texts)
    order = np.random.default_rng(0).permutation(len(lines))
    path.write_text("".join(f"__label__{labels[row]} {lines[row]}\n" for row in order))


def fit_fasttext(path, learning_rate=0.5, longest_ngram=2):
    import fasttext

    # Without bigrams, and on two threads, training sometimes stops at a NaN.
    threads = 2 if longest_ngram > 1 else 10
    options = {"wordNgrams": longest_ngram, "epoch": 10, "thread": threads, "verbose": 0}
    return fasttext.train_supervised(str(path), lr=learning_rate, **options)


def fasttext_accuracy(model, texts, labels):
    predicted, _ = model.predict(fasttext_lines(texts))
    return np.mean([p[0] == f"__label__{x}" for p, x in zip(predicted, labels, strict=True)])

"""The classification tasks, each split into training and test rows, and the peers that try them."""

import hashlib
import re

import corpora
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.pipeline import make_pipeline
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
COSTS = (0.3, 1, 10)
LEARNING_RATES = (0.1, 0.5)


def load(task):
    """Training texts and labels, then test texts and labels: a fifth, or IMDb's own half."""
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


def fit_fasttext(path, learning_rate=0.5):
    import fasttext

    options = {"wordNgrams": 2, "epoch": 10, "thread": 2, "verbose": 0}
    return fasttext.train_supervised(str(path), lr=learning_rate, **options)


def fasttext_accuracy(model, texts, labels):
    predicted, _ = model.predict(fasttext_lines(texts))
    return np.mean([p[0] == f"__label__{x}" for p, x in zip(predicted, labels, strict=True)])

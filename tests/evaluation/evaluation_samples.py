"""Seeded corpora for the tests of evaluate."""

import numpy as np


def reviews(n_docs=120, n_classes=2, seed=0, signal=0.25, n_words=150):
    """Distinct texts in which each class leans to words of its own, with skewed class sizes."""
    rng = np.random.default_rng(seed)
    labels = np.sort(np.arange(n_docs) % (n_classes + 1) % n_classes)
    rng.shuffle(labels)
    texts = []
    for number, label in enumerate(labels):
        words = rng.zipf(1.2, rng.integers(5, 40)) % n_words
        leaning = rng.random(len(words)) < signal
        words[leaning] += label - words[leaning] % n_classes
        texts.append(" ".join([*(f"w{word}" for word in words), f"id{number}"]))
    return texts, [f"c{label}" for label in labels]


def noise(n_docs=200, seed=0):
    """Random texts with alternating labels."""
    words = np.random.default_rng(seed).integers(3000, size=(n_docs, 60))
    return [" ".join(f"w{word}" for word in row) for row in words], [0, 1] * (n_docs // 2)

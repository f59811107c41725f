"""Seeded texts that say nothing, and sentences to plant in them."""

import numpy as np

WORDS = np.array([a + b + c for a in "bdfgklmnprstvz" for b in "aeiou" for c in ("lk", "mp", "rz")])
POLARITY = {"unhappy": [1, 2], "happy": [4, 5]}


def noise(n, seed=0, sentences=3):
    """Texts of random sentences, ``sentences`` of them on average."""
    random = np.random.default_rng(seed)
    counts = 1 + random.poisson(np.broadcast_to(sentences, n) - 1)
    words = iter(WORDS[random.zipf(1.3, 8 * counts.sum()) % len(WORDS)].tolist())

    def sentence():
        return " ".join(next(words) for _ in range(random.integers(4, 9))) + "."

    return [" ".join(sentence() for _ in range(count)) for count in counts]


def planted(texts, sentence, chances, seed=1):
    has = np.random.default_rng(seed).random(len(texts)) < chances
    return [f"{text} {sentence}" if own else text for text, own in zip(texts, has, strict=True)]


def phrases(found, label=None):
    table = found.table
    return table["phrase"][(table["class"] == label) | (label is None)].tolist()

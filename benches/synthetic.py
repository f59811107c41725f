"""Seeded reviews whose distinct words and bigrams grow as those of real hotel reviews do.

Repeating a real corpus would add no terms. Here each word is either drawn from a long-tailed
distribution or is one of the usual successors of the word before it.

    python benches/synthetic.py FOLDER REVIEWS
"""

import sys
from pathlib import Path

import numpy as np

MEAN_WORDS = 60
REVIEWS_PER_FILE = 250_000
STARS = np.array([12_430, 16_358, 21_402, 63_920, 84_315]) / 198_425

# Fitted to the hotel reviews; test_scale.py prints both growth curves.
KNEE, TAIL = 1000, 0.61
SUCCESSOR_SHARE, SUCCESSOR_TAIL = 0.76, 0.38

_SYLLABLES = np.frombuffer(b"bacedifogukalemiposuraneticovuhawejizoyu", dtype="<u2")
_MOST_SYLLABLES = 7


def _ranks(uniform):
    """Zipf's law up to the knee, and a steeper tail after it."""
    head = np.log(KNEE)
    position = uniform * (head + 1 / TAIL)
    ranks = np.exp(position)
    far = np.flatnonzero(position > head)
    ranks[far] = KNEE * np.maximum(1 - (position[far] - head) * TAIL, 1e-12) ** (-1 / TAIL)
    return np.minimum(ranks, 20**_MOST_SYLLABLES - 1).astype(np.uint64)


def _mixed(values):
    values = values * np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ values >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return (values >> np.uint64(11)) / 2.0**53


def _word_ranks(size, random, chains=8192):
    """Many chains advance together, and are then laid end to end."""
    words = np.empty((-(-size // chains), chains), dtype=np.uint64)
    previous = _ranks(random.random(chains))
    for step in words:
        choice = np.minimum(random.pareto(SUCCESSOR_TAIL, chains), 2**30).astype(np.uint64)
        usual = _mixed(previous << np.uint64(32) | choice)
        uniform = np.where(random.random(chains) < SUCCESSOR_SHARE, usual, random.random(chains))
        step[:] = previous = _ranks(uniform)
    return words.T.ravel()[:size]


def _spelled(ranks):
    """A row of 16 bytes for each word: a syllable for each digit in base 20, a space, and NULs."""
    digits = ranks.astype(np.int64)[:, None] // 20 ** np.arange(_MOST_SYLLABLES + 1)
    rows = np.where(digits > 0, _SYLLABLES[digits % 20], 0).astype("<u2")
    rows[np.arange(len(rows)), (digits > 0).sum(axis=1)] = ord(" ")
    return rows.view("V16").ravel()


_COMMON = _spelled(np.arange(20**4))


def reviews(rows, seed=0, mean_words=MEAN_WORDS):
    """An Arrow column of texts, and their stars."""
    import pyarrow as pa

    random = np.random.default_rng(seed)
    lengths = 1 + random.negative_binomial(2, 2 / (mean_words + 1), rows)
    ranks = _word_ranks(lengths.sum(), random)
    words = _COMMON.take(ranks.astype(np.int64), mode="clip")
    rare = np.flatnonzero(ranks >= len(_COMMON))
    words[rare] = _spelled(ranks[rare])
    padded = words.view(np.uint8)
    text = padded[padded != 0]
    offsets = np.append(0, np.flatnonzero(text == ord(" "))[np.cumsum(lengths) - 1] + 1)
    texts = pa.LargeStringArray.from_buffers(rows, pa.py_buffer(offsets), pa.py_buffer(text))
    return texts, 1 + random.choice(len(STARS), rows, p=STARS)


def _complaints(stars, seed):
    """A sentence about one of ten causes, for half of the low ratings and a tenth of the rest."""
    random = np.random.default_rng([seed, 1])
    wordings = np.array([[f" {cause}q{word}" for word in "abcdefgh"] for cause in "klmnoprstu"])
    causes = random.integers(len(wordings), size=len(stars))
    words = wordings[causes, random.integers(wordings.shape[1], size=(3, len(stars)))]
    has_one = random.random(len(stars)) < np.where(stars <= 2, 0.5, 0.1)
    return np.where(has_one, "." + words[0] + words[1] + words[2], "")


def write(folder, rows, complaints=False):
    """JSON Lines files in ``folder``, unless they are there already. A shorter run is a prefix."""
    import polars as pl

    Path(folder).mkdir(parents=True, exist_ok=True)
    seeds = range(-(-rows // REVIEWS_PER_FILE))
    paths = [Path(folder, f"{'complaints-' * complaints}{seed:04}.jsonl") for seed in seeds]
    for seed, path in enumerate(paths):
        if not path.exists():
            texts, stars = reviews(REVIEWS_PER_FILE, seed)
            if complaints:
                texts = pl.Series(texts) + pl.Series(_complaints(stars, seed))
            pl.DataFrame({"rating": stars, "text": texts}).write_ndjson(
                path.with_suffix(".partial")
            )
            path.with_suffix(".partial").rename(path)
    return paths


if __name__ == "__main__":
    write(sys.argv[1], int(sys.argv[2]))

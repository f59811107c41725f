"""False discoveries, power and interval coverage of ``contrast``, beside Fisher's test.

    python benches/contrast_quality.py [RUNS]

Samples of hotel reviews get random labels, so no real phrase differs between the classes. Then ten
made-up words are planted, each three times as common in one class. The peer tests every 1-4-gram
of five texts by Fisher's exact test with Bonferroni's correction, and gives the usual 95% interval.
"""

import sys

import corpora
import numpy as np
from scipy import stats

import sentisel_fast as sf

PLANTED, RATIO = [f"planted{letter}" for letter in "abcdefghij"], 3
# For each number of texts, a share of the rest at which the words are neither sure nor hopeless.
SHARES = {40: 0.32, 100: 0.27, 200: 0.18, 1000: 0.04, 5000: 0.009, 25_000: 0.002}


def ours(texts, labels):
    table = sf.contrast(texts, labels).table
    return dict(zip(table["phrase"], table["ratio_low"], strict=True))


def fisher(texts, labels):
    counts = sf.count(texts, labels, ngram_range=(1, 4), min_df=5)
    (b, a), half = counts.df, len(texts) // 2
    cells, places = np.unique([np.maximum(a, b), a + b], axis=1, return_inverse=True)
    p = stats.hypergeom.sf(cells[0] - 1, 2 * half, half, cells[1])[places.ravel()]
    passes = 2 * p * len(p) < 0.05
    a, b = a[passes] + 0.5, b[passes] + 0.5
    lows = a / b * np.exp(-1.96 * np.sqrt(1 / a + 1 / b - 2 / (half + 0.5)))
    return dict(zip(np.asarray(counts.terms)[passes], lows, strict=True))


def measure(tool, reviews, n, runs):
    labels, false_rates, lows, n_noisy = np.arange(n) % 2, [], [], 0
    for seed in range(runs):
        random = np.random.default_rng(seed)
        texts = [reviews[row] for row in random.choice(len(reviews), n, replace=False)]
        n_noisy += bool(tool(texts, labels))
        holds = random.random((n, len(PLANTED))) < SHARES[n] * RATIO ** labels[:, None]
        added = [". ".join(np.compress(row, PLANTED)) for row in holds]
        found = tool([f"{x}. {y}" for x, y in zip(texts, added, strict=True)], labels)
        lows += [low for phrase, low in found.items() if phrase in PLANTED]
        false_rates.append(len(found.keys() - PLANTED) / max(len(found), 1))
    covered = f"{np.mean(np.array(lows) <= RATIO):.0%}" if lows else "-"
    power = len(lows) / runs / len(PLANTED)
    return f"{n_noisy} of {runs}", f"{np.mean(false_rates):.1%}", f"{power:.0%}", covered


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    reviews = list(dict.fromkeys(text for text, _ in sf.read(corpora.files("hotels")[0])))
    print("| Texts | Rows from noise | False rows | Power | Lower bound holds |")
    print("|--:|--:|--:|--:|--:|")
    for n in SHARES:
        both = (measure(tool, reviews, n, min(runs, 100_000 // n)) for tool in (ours, fisher))
        cells = [f"{own} ({peer})" for own, peer in zip(*both, strict=True)]
        print(f"| {n:,} | {' | '.join(cells)} |", flush=True)

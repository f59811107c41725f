"""Compares a new score with the six published ones, and writes scores.tex and scores.png.

python examples/compare_scores.py polarity2 blitzer/books reviews.jsonl.gz ...

Each argument is one corpus: a file, a folder or a glob.
"""

import os
import sys

import numpy as np

import sentisel_fast as sf


def arcsine(counts):
    """How far apart the classes' rates are, on the scale where every rate is equally noisy."""
    sizes = counts.n_docs[:, np.newaxis]
    angles = np.arcsin(np.sqrt((counts.df + 3 / 8) / (sizes + 3 / 4)))
    mean = np.average(angles, axis=0, weights=counts.n_docs)
    return (sizes * (angles - mean) ** 2).sum(axis=0)


if len(sys.argv) < 2:
    sys.exit(__doc__)

# Tables and plots name each corpus without the folder that they all lie in.
paths = [os.path.abspath(path) for path in sys.argv[1:]]
shared = os.path.commonpath([os.path.dirname(path) for path in paths])
results = sf.evaluate(
    {os.path.relpath(path, shared): sf.read(path) for path in paths},
    methods=[arcsine, "ig", "chi2", "saig", "qer", "dfd", "ocfs"],
    k=[10, 30, 100, 300, 1000, "all"],
    n_repeats=2,
)
print(results.to_markdown(table="by_dataset"))
print(results.to_markdown(table=results.compare().query("method == 'arcsine' and p_holm < 0.05")))
results.to_latex("scores.tex", table="by_dataset")
results.plot().savefig("scores.png", dpi=150)

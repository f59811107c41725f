"""Compares a new score with the six published ones, and writes scores.tex and scores.png.

python examples/compare_scores.py polarity2 blitzer/books reviews.jsonl.gz ...

Each argument is one corpus: a file, a folder or a glob. Where its files have several fields that
could be the label, add its name, as in imdb=label.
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

corpora = {}
for argument in sys.argv[1:]:
    path, _, label = (argument, "", "") if os.path.exists(argument) else argument.partition("=")
    corpora[os.path.abspath(path)] = sf.read(path, label=label or None)

# Tables and plots name each corpus without the folder that they all lie in.
shared = os.path.commonpath([os.path.dirname(path) for path in corpora])
results = sf.evaluate(
    {os.path.relpath(path, shared): corpus for path, corpus in corpora.items()},
    methods=["ig", "chi2", "saig", "qer", "dfd", "ocfs", arcsine],
    k=[10, 30, 100, 300, 1000, "all"],
    n_repeats=2,
)
print(results.to_markdown(table="by_dataset"))
print(results.to_markdown(table=results.compare().query("other == 'arcsine' and p_holm < 0.05")))
results.to_latex("scores.tex", table=results.by_dataset().drop(columns="selection"))
results.plot().savefig("scores.png", dpi=150)

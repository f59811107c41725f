"""Each feature through each interface, at three sizes, beside its best peer.

The corpora differ in every way that matters, and only `hotels` was tuned to. The large ones are
generated, since repeating a corpus would add no terms. File formats are in test_read.py.
"""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import corpora
import numpy as np
import peers
import pytest
import synthetic
from conftest import OURS

import sentisel_fast as sf

CYRILLIC = str.maketrans("abcdefghijklmnoprstuvwyz", "абцдефгхижклмнопрстувшыз")


def generated(rows, classes, translate=None):
    texts = synthetic.reviews(rows, seed=999)[0].to_pylist()
    texts = [text.translate(translate) for text in texts] if translate else texts
    return texts, np.random.default_rng(0).integers(0, classes, rows).tolist()


def short(rows, classes):
    texts, labels = generated(rows // 5, classes)
    parts = [
        text[at * len(text) // 5 : (at + 1) * len(text) // 5] for text in texts for at in range(5)
    ]
    return parts, labels * 5


CORPORA = {
    "100 long English, 2 classes": lambda: [x[::500] for x in corpora.load("imdb")],
    "100 short Korean, 10 classes": lambda: [x[:100] for x in corpora.load("korean")],
    "200k long English, 5 classes": lambda: corpora.load("hotels"),
    "200k Cyrillic, 10 classes": lambda: generated(200_000, 10, CYRILLIC),
    "2M short, 2 classes": lambda: short(2_000_000, 2),
}


@cache
def frozen(corpus):
    return json.dumps(CORPORA[corpus]())


def column(interface, values):
    if interface in ("list", "generator"):
        return values if interface == "list" else (value for value in values)
    if interface == "NumPy":
        return np.array(values, dtype=object if isinstance(values[0], str) else None)
    module = __import__({"pandas": "pandas", "Polars": "polars", "Arrow": "pyarrow"}[interface])
    return (module.array if interface == "Arrow" else module.Series)(values)


def scikit_learn(name, **options):
    from sklearn.feature_extraction import text

    return getattr(text, name)(**options)


# For each feature: ours, and its peers by name. All take texts and labels.
FEATURES = {
    "count": (
        lambda X, y: peers.ours(X, y, 1),
        {
            "Polars": lambda X, y: peers.polars(X, y, 1),
            "Python": lambda X, y: peers.pure_python(X, y, 1),
        },
    ),
    "count 1-2-grams": (
        lambda X, y: peers.ours(X, y, 2),
        {
            "Polars": lambda X, y: peers.polars(X, y, 2),
            "Python": lambda X, y: peers.pure_python(X, y, 2),
        },
    ),
    "fit_transform": (
        lambda X, y: sf.Vectorizer().fit_transform(X),
        {"CountVectorizer": lambda X, y: scikit_learn("CountVectorizer").fit_transform(X)},
    ),
}
INTERFACES = ["list", "generator", "NumPy", "pandas", "Polars", "Arrow"]


def cells():
    for corpus in CORPORA:
        for feature, (_, rivals) in FEATURES.items():
            # Plain Python has a chance only where starting a query is most of the work.
            names = [name for name in rivals if name != "Python" or corpus.startswith("100 ")]
            yield from ((corpus, feature, "peer", name) for name in names)
            yield from ((corpus, feature, OURS, interface) for interface in INTERFACES)


@pytest.mark.parametrize(("corpus", "feature", "side", "name"), list(cells()))
def test_in_memory(measure, corpus, feature, side, name):
    """Each peer gets the input that suits it best, and is the first row: below 1 is faster."""
    ours, rivals = FEATURES[feature]
    run, interface = (
        (ours, name) if side == OURS else (rivals[name], "Polars" if name == "Polars" else "list")
    )
    small, saved = corpus.startswith("100 "), frozen(corpus)

    def prepare():
        run(column(interface, ["warm up"]), column(interface, [0]))
        return [column(interface, values) for values in json.loads(saved)]

    rounds = 15 if small else 2 if side == OURS else 1
    measure(
        f"{feature}: {corpus}",
        f"from {name}" if side == OURS else name,
        run,
        prepare,
        rounds=rounds,
    )


POLARS_TOP = """
import sys, polars as pl
sys.path.insert(0, sys.argv[2])
import peers
peers.polars_counts(pl.scan_ndjson(sys.argv[1]).rename({"rating": "label"}), 1)
"""


def command(*arguments):
    return lambda: subprocess.run(
        [sys.executable, *map(str, arguments)], check=True, capture_output=True
    )


@pytest.mark.parametrize(
    "tool", ["a Polars script that only counts", "sentisel top", "sentisel count"]
)
@pytest.mark.parametrize("corpus", CORPORA)
def test_commands(measure, tmp_path, corpus, tool):
    path = tmp_path / "reviews.jsonl"
    texts, labels = json.loads(frozen(corpus))
    rows = ({"text": text, "rating": label} for text, label in zip(texts, labels, strict=True))
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    run = {
        "sentisel top": command("-m", "sentisel_fast", "top", path),
        "sentisel count": command("-m", "sentisel_fast", "count", path, "-o", tmp_path / "counts"),
    }.get(tool, command("-c", POLARS_TOP, path, Path(__file__).parent))
    measure(f"commands: {corpus}", tool, run, rounds=2)


def test_the_headline_command(measure):
    classes = ["--class", "neg=1,2,3", "--class", "pos=4,5"]
    run = command(
        "-m", "sentisel_fast", "top", *corpora.files("hotels"), *classes, "--method", "saig"
    )
    measure("sentisel top on hotels' four gzip files", OURS, run, rounds=5)


STARTS = {
    "import numpy": ["-c", "import numpy"],
    "import sentisel_fast": ["-c", "import sentisel_fast"],
    "sentisel --help": ["-m", "sentisel_fast", "--help"],
}


@pytest.mark.parametrize("tool", STARTS)
def test_start(measure, tool):
    measure("starting", tool, command(*STARTS[tool]), rounds=10)

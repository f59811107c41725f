"""The corpora of the interface table, kept on disk in every format.

They differ in every way that matters. The generated ones were not tuned to, and their vocabulary
grows with their size, which that of a repeated corpus would not.
"""

import multiprocessing
import pickle

import corpora
import formats
import numpy as np
import synthetic

import sentisel_fast as sf

CYRILLIC = str.maketrans("abcdefghijklmnoprstuvwyz", "абцдефгхижклмнопрстувшыз")
# The models that predict are trained on this many rows.
TRAINING_ROWS = 20_000


def generated(rows, classes, mean_words, alphabet=None):
    """Half of the reviews end in a word that tells their class, so that there is one to learn."""
    random, size = np.random.default_rng(0), 200_000
    labels = random.integers(0, classes, rows)
    hints = np.where(random.random(rows) < 0.5, labels, random.integers(0, classes, rows))
    texts = []
    for start in range(0, rows, size):
        some = synthetic.reviews(size, 1000 + start, mean_words)[0].to_pylist()
        texts += map("{}hint{}".format, some, hints[start : start + size].tolist())
    return [text.translate(alphabet) for text in texts] if alphabet else texts, labels.tolist()


def real(name, rows=None):
    """All of a corpus, or as many of each class."""
    texts, labels = corpora.load(name)
    names, classes = np.unique(labels, return_inverse=True)
    if rows is None:
        return texts, classes.tolist()
    each = [np.flatnonzero(classes == at)[::50][: rows // len(names)] for at in range(len(names))]
    picked = np.column_stack(each).ravel()
    return [texts[row] for row in picked], classes[picked].tolist()


MANY_CLASSES = "200k short Latin, 1,000 classes"
SAMPLES = {
    "100 long English, 2 classes": (100, lambda: real("imdb", 100)),
    "100 short Korean, 10 classes": (100, lambda: real("korean", 100)),
    "200k long English, 5 classes": (198_425, lambda: real("hotels")),
    "200k short Cyrillic, 10 classes": (200_000, lambda: generated(200_000, 10, 12, CYRILLIC)),
    MANY_CLASSES: (200_000, lambda: generated(200_000, 1000, 12)),
    "2M short Cyrillic, 10 classes": (2_000_000, lambda: generated(2_000_000, 10, 12, CYRILLIC)),
    "2M long Latin, 2 classes": (2_000_000, lambda: generated(2_000_000, 2, 60)),
}


def folder(cache, name):
    """Written on first use, in a child, or every contender would inherit that memory."""
    corpora.data_folder()
    path = cache.mkdir(name.replace(" ", "-").replace(",", ""))
    if not (path / "training").exists():
        child = multiprocessing.get_context("fork").Process(target=_write, args=(name, path))
        child.start()
        child.join()
    return path


def _write(name, path):
    texts, labels = SAMPLES[name][1]()
    formats.write(path, texts, labels)
    step = max(len(texts) // TRAINING_ROWS, 1)
    (path / "training").write_bytes(pickle.dumps((texts[::step], labels[::step])))


def model(path):
    if not (path / "model").exists():
        sf.Classifier().fit(*training(path)).save(path / "model")
    return path / "model"


def training(path):
    return pickle.loads((path / "training").read_bytes())


def columns(path, interface):
    """New texts and labels, in the form that ``interface`` names."""
    import pyarrow.parquet as pq

    table = pq.read_table(path / formats.NAMES["parquet"])
    both = table["text"], table["rating"]
    match interface:
        case "frame":
            return [table.to_pandas()]
        case "list":
            return [column.to_pylist() for column in both]
        case "generator":
            return [(value for value in column.to_pylist()) for column in both]
        case "NumPy":
            return [column.to_numpy() for column in both]
        case "pandas":
            return [column.to_pandas() for column in both]
        case "Polars":
            import polars as pl

            return [pl.from_arrow(column) for column in both]
    return both

"""Each feature of the interface table, as we do it and as its peers do.

A tool takes the sample's folder, does any fitting that is not the work, and returns the work: a
function of texts and labels. As a script, this is the peer of a command:

    python benches/features.py FEATURE PEER FOLDER
"""

import pickle
import re
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path

import formats
import peers

CONDITION = "rating >= 1"
DROP_INS = {
    "CountVectorizer": {},
    "TfidfVectorizer": {"ngram_range": (1, 2)},
    "HashingVectorizer": {},
}


def ours(feature, folder):
    import samples

    import sentisel_fast as sf

    if feature == "transform":
        transform = sf.Vectorizer().fit(samples.training(folder)[0]).transform
        return lambda X, y: transform(X)
    if feature == "predict":
        predict = sf.load(samples.model(folder)).predict
        return lambda X, y: predict(X)
    if feature == "find":
        phrase = _phrase(folder)
        return lambda X, y: sf.find(X, phrase)
    if feature == "tag":
        codebook = _codebook(folder)
        return lambda X, y: sf.tag(X, codebook)
    if feature in DROP_INS:
        return _drop_in("sentisel_fast.text", feature)(folder)
    return {
        "count": lambda X, y: peers.ours(X, y, 1),
        "where": lambda X, y: peers.ours(X if y else X.where(CONDITION), y, 1),
        "contrast": sf.contrast,
        "themes": sf.themes,
        "count 1-2-grams": lambda X, y: peers.ours(X, y, 2),
        "top": lambda X, y: sf.count(X, y).top("chi2"),
        "fit_transform": lambda X, y: sf.Vectorizer().fit_transform(X),
        "fit": lambda X, y: sf.Classifier().fit(X, y),
        "evaluate": peers.our_grid,
    }[feature]


def command(feature, folder):
    """The arguments of ``sentisel``, if it has the feature."""
    import samples

    if feature == "predict":
        samples.model(folder)
    if feature == "tag":
        _codebook(folder)
    file, output = folder / formats.NAMES["jsonl"], ["-o", folder / "output"]
    count = ["count", file, "--analyzer", "sklearn", *output]
    return {
        "count": count,
        "count 1-2-grams": [*count, "--ngram-range", 1, 2],
        "where": [*count, "--where", CONDITION],
        "contrast": ["contrast", file],
        "themes": ["themes", file],
        "tag": ["tag", folder / "codebook.csv", file, "-o", folder / "tags.csv"],
        "find": ["find", _phrase(folder), file, "-o", folder / "output.csv"],
        "top": ["top", file, "--method", "chi2"],
        "fit": ["train", file, *output],
        "predict": ["predict", folder / "model", file, *output],
        "evaluate": ["evaluate", file, "-k", ",".join(map(str, peers.GRID_SIZES))],
    }.get(feature)


def _phrase(folder):
    """Two words in a row from one review, which few others have."""
    texts = pickle.loads((folder / "training").read_bytes())[0]
    return re.search(r"\b\w{4,} \w{4,}\b", " . ".join(texts[len(texts) // 2 :]))[0]


def _codebook(folder):
    """12 themes of 10 words each, which are neither the commonest nor rare."""
    if not (path := folder / "codebook.csv").exists():
        texts = pickle.loads((folder / "training").read_bytes())[0]
        common = Counter(re.findall(r"[^\W\d_]{2,}", " ".join(texts).lower())).most_common(220)
        rows = [f"theme {at % 12},{word}\n" for at, (word, _) in enumerate(common[100:])]
        path.write_text("theme,phrase\n" + "".join(rows), "utf-8")
    rows = [line.split(",") for line in path.read_text("utf-8").splitlines()[1:]]
    return {theme: [word for own, word in rows if own == theme] for theme, _ in rows}


def _polars_tag(folder):
    import polars as pl

    patterns = {x: rf"\b(?:{'|'.join(words)})\b" for x, words in _codebook(folder).items()}
    tags = {name: pl.col("text").str.contains(pattern) for name, pattern in patterns.items()}
    lower = pl.col("text").str.to_lowercase()
    return lambda texts, _: (
        pl.LazyFrame({"text": texts}).select(lower).select(**tags).collect(engine="streaming")
    )


def _drop_in(module, name):
    def tool(_folder):
        make = getattr(import_module(module), name)
        return lambda X, y: make(**DROP_INS[name]).fit_transform(X)

    return tool


def _polars_where(texts, labels):
    import polars as pl

    reviews = pl.LazyFrame({"text": texts, "label": labels}).cast({"label": pl.Float64})
    return peers.polars_counts(reviews.filter(pl.col("label") >= 1), 1)


def _polars_find(folder):
    """A regular expression, which knows nothing of markup, stems or sentences."""
    import polars as pl

    phrase = r"\b" + _phrase(folder).replace(" ", r"\W+") + r"\b"

    def find(texts, _labels):
        rows = pl.LazyFrame({"text": texts}).with_row_index()
        rows = rows.filter(pl.col("text").str.contains(f"(?i){phrase}"))
        lines = pl.col("text").str.extract_all(f"(?i).{{0,40}}{phrase}.{{0,40}}")
        return rows.select("index", lines).explode("text").collect(engine="streaming")

    return find


def _count_vectorizer():
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer()


def _top(texts, labels):
    import pandas as pd
    from sklearn.feature_selection import chi2

    vectorizer = _count_vectorizer()
    scores = chi2(vectorizer.fit_transform(texts), labels)[0]
    best = (-scores).argsort()[:20]
    return pd.DataFrame({"term": vectorizer.get_feature_names_out()[best], "score": scores[best]})


def _usual_recipe():
    from model_tasks import usual_recipe

    return usual_recipe(cost=0.3)


def _fitted(make, method):
    """The estimator is kept in the folder, so that a script has only to load it."""

    def tool(folder):
        if not (path := folder / f"{make.__name__}.pickle").exists():
            import samples

            path.write_bytes(pickle.dumps(make().fit(*samples.training(folder))))
        apply = getattr(pickle.loads(path.read_bytes()), method)
        return lambda texts, labels: apply(texts)

    return tool


def _fasttext_predict(folder):
    import fasttext

    if not (path := folder / "fasttext.bin").exists():
        import model_tasks
        import samples

        model_tasks.write_fasttext(folder / "fasttext.txt", *samples.training(folder))
        model_tasks.fit_fasttext(folder / "fasttext.txt").save_model(str(path))
    model = fasttext.load_model(str(path))
    return lambda texts, labels: model.predict([x.lower().replace("\n", " ") for x in texts])


def _fasttext_fit(folder):
    """It reads its own file. A few texts only warm it up, which it does not need."""
    from model_tasks import fit_fasttext

    return lambda texts, _: len(texts) > 100 and fit_fasttext(folder / formats.NAMES["fasttext"])


def _counting(n):
    return {
        "Polars": lambda _: lambda X, y: peers.polars(X, y, n),
        "Python": lambda _: lambda X, y: peers.pure_python(X, y, n),
    }


PEERS = {
    "count": _counting(1),
    "count 1-2-grams": _counting(2),
    "where": {"Polars": lambda _: _polars_where},
    "contrast": {"Polars": _counting(2)["Polars"]},
    "themes": {"TF-IDF and NMF": lambda _: lambda X, y: peers.nmf(X)},
    "tag": {"Polars": _polars_tag},
    "find": {"Polars": _polars_find},
    **{x: {"scikit-learn": _drop_in("sklearn.feature_extraction.text", x)} for x in DROP_INS},
    "top": {"Polars": _counting(1)["Polars"], "scikit-learn": lambda _: _top},
    "fit_transform": {"scikit-learn": lambda _: lambda X, y: _count_vectorizer().fit_transform(X)},
    "transform": {"scikit-learn": _fitted(_count_vectorizer, "transform")},
    "fit": {
        "fastText": _fasttext_fit,
        "usual recipe": lambda _: lambda X, y: _usual_recipe().fit(X, y),
    },
    "predict": {"fastText": _fasttext_predict, "usual recipe": _fitted(_usual_recipe, "predict")},
    "evaluate": {"careful script": lambda _: peers.careful_grid},
}

if __name__ == "__main__":
    feature, peer, folder = *sys.argv[1:3], Path(sys.argv[3])
    PEERS[feature][peer](folder)(*formats.read("jsonl", folder / formats.NAMES["jsonl"]))

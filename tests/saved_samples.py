"""What a release saves into tests/saved, and the questions that it must answer the same for ever.

With a release installed, ``python tests/saved_samples.py FOLDER`` writes its files and answers.
"""

import json
import pickle
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from commands import EXAMPLES, SAMPLE
from sklearn.pipeline import make_pipeline

import sentisel_fast as sf
from sentisel_fast import text

TEXTS = [
    "Great battery, and easy to set up :D",
    "It didn't last a week. Awful!!",
    "Not bad, not great<br />3/5",
    "Réellement parfait 👍🏽 좋아요",
    "",
]
# The kettles and the intents share few words with `TEXTS`.
MORE_TEXTS = ["The lid leaks, and it stopped working", "Wher is my parcell? Refunding it now"]


def samples():
    stars = sf.read(SAMPLE)
    polar = stars.relabel({"neg": [1, 2], "pos": [4, 5]})
    texts, labels = zip(*polar, strict=True)
    pipeline = make_pipeline(sf.Vectorizer("chi2", 60, ngram_range=(1, 2)), sf.Selector("saig", 20))
    grid = {"methods": ["ig", "qer"], "k": [5, 20, "all"], "cv": 3}
    # From a frame, since quotes would name a file's folder.
    kettles = sf.read(pd.read_json(EXAMPLES / "kettles.jsonl", lines=True, dtype=False))
    moods = kettles.relabel({"unhappy": [1, 2], "happy": [4, 5]})
    intents = sf.read(EXAMPLES / "intents.csv", label="intent")
    survey = pd.read_csv(EXAMPLES / "meal_kits.csv")
    scores = sf.read(survey).relabel({"low": "0..6", "high": "9..10"})
    problems = sf.read(survey, label="problems", label_sep=";")
    return {
        "counts": sf.count(stars, ngram_range=(1, 2)),
        "pruned-counts": sf.count(polar, analyzer="saig", min_df=2, max_df=0.5),
        "pipeline": pipeline.fit(texts, labels),
        "classifier": sf.Classifier(k=40, method="chi2", C=3).fit(polar),
        "stars-classifier": sf.Classifier(analyzer="saig").fit(stars),
        "results": sf.evaluate(polar, **grid, n_repeats=2, selection="both"),
        "test-results": sf.evaluate(
            texts[::2], labels[::2], **grid, test=(texts[1::2], labels[1::2])
        ),
        "character-counts": sf.count(polar, analyzer="char_wb", ngram_range=(2, 3), min_df=9),
        "default-classifier": sf.Classifier().fit(polar),
        "performance": sf.Classifier(k=30).fit(stars).test(stars),
        "analyzer": sf.Analyzer("saig", stop_words=["the", "a"]),
        "subword-threshold-classifier": sf.Classifier(optimize="f1").fit(intents),
        "threshold-classifier": sf.Classifier(k=60, optimize="f1").fit(kettles),
        "count-vectorizer": text.CountVectorizer(ngram_range=(1, 2), min_df=2).fit(texts),
        "tfidf-vectorizer": text.TfidfVectorizer(sublinear_tf=True, min_df=2).fit(texts),
        "hashing-vectorizer": text.HashingVectorizer(n_features=32, analyzer="char_wb"),
        "findings": sf.contrast(
            moods, k=3, within="product", source="reviewer", fields=["date:year"]
        ),
        "near-findings": sf.contrast(moods, k=2, near="it"),
        "themes-findings": sf.themes(scores, k=3, within="brand", fields=["date:year"]),
        "tags-classifier": sf.Classifier(k=80).fit(problems),
    }


def answers(sample):
    """As values that JSON holds."""
    if isinstance(sample, sf.Counts):
        arrays = {x: getattr(sample, x) for x in ("terms", "classes", "n_docs", "df", "tf")}
        arrays["score"] = sample.score("chi2")
        others = {"top": rows(sample.top("saig", 8)), "pruned": sample.pruned}
        others |= {"report": str(sample.report), "tokens": sample.analyzer(TEXTS[1])}
    elif isinstance(sample, sf.Classifier):
        arrays = {x: getattr(sample, x) for x in ("terms_", "classes_", "coef_", "intercept_")}
        arrays |= {"proba": sample.predict_proba(TEXTS)}
        others = {"explain": rows(sample.explain(TEXTS[0])), "report": str(sample.report_)}
        others |= {"C": sample.C_, "held_out": sample.held_out_accuracy_}
        arrays |= {"thresholds": sample.thresholds_, "more": sample.predict_proba(MORE_TEXTS)}
        for name, texts in ("predict", TEXTS), ("more_predicted", MORE_TEXTS):
            others[name] = [np.asarray(label).tolist() for label in sample.predict(texts)]
        if held_out := sample.held_out_:
            others |= {"by_class": rows(held_out.by_class), "confusion": rows(held_out.confusion)}
    elif isinstance(sample, sf.Analyzer):
        arrays, others = {}, {"tokens": [sample(x) for x in TEXTS]}
    elif hasattr(sample, "confusion"):
        arrays, others = {}, {x: getattr(sample, x) for x in ("accuracy", "baseline", "rows")}
        others |= {"by_class": rows(sample.by_class), "confusion": rows(sample.confusion)}
    elif isinstance(sample, sf.Findings):
        arrays, others = {}, {"table": rows(sample.table), "report": str(sample.report)}
        others["examples"] = [rows(sample.examples(x, 20)) for x in row_names(sample)]
        with suppress(ValueError):
            others["trend"] = rows(sample.trend("date:year"))
        if "theme" in sample.table:
            others |= {"verdicts": rows(sample.verdicts), "codebook": sample.codebook}
            others["outcome_trend"] = rows(sample.outcome_trend("date:year"))
    elif isinstance(sample, text.CountVectorizer | text.HashingVectorizer):
        arrays = {"matrix": sample.transform(TEXTS).toarray()}
        arrays |= {"idf": sample.idf_} if hasattr(sample, "idf_") else {}
        others = {"vocabulary": dict(getattr(sample, "vocabulary_", {}))}
    elif isinstance(sample, sf.Results):
        tables = "summary", "means", "compare", "datasets", "top_terms", "overlap", "composition"
        arrays, others = {}, {name: rows(getattr(sample, name)()) for name in tables}
        others |= {"table": rows(sample.table), "stability": rows(sample.stability())}
    else:
        arrays = {"names": sample.get_feature_names_out(), "scores": sample[0].scores_}
        arrays |= {"matrix": sample.transform(TEXTS).toarray(), "selected": sample[1].selected_}
        others = {"vocabulary": sample[0].vocabulary_}
    return {name: values.tolist() for name, values in arrays.items()} | others


def row_names(findings):
    return findings.table["theme" if "theme" in findings.table else "phrase"]


def rows(frame):
    return json.loads(frame.to_json(orient="split", index=False, double_precision=12))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for name, sample in samples().items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(sample))
        if hasattr(sample, "save"):
            sample.save(folder / f"{name}.npz")
        (folder / f"{name}.json").write_text(json.dumps(answers(sample)) + "\n")

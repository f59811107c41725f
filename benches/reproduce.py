"""Reruns the grids of the QER and SAIG papers, and prints their figures beside ours in Markdown.

SENTISEL_DATA=FOLDER python benches/reproduce.py [--paper qer] [--classifiers nb] [--output DIR]
"""

import argparse
import csv
import os
from collections import Counter
from pathlib import Path

import pandas as pd

import sentisel_fast as sf

QER_METHODS = ["qer", "ig", "chi2", "dfd", "ocfs", "all terms"]
# Parlar, Özel and Song, tables 1, 2 and 4: the best micro F1, which is accuracy, of each method.
QER_PUBLISHED = {
    "movies": [0.9550, 0.9150, 0.9150, 0.8640, 0.8285, 0.8480],
    "books": [0.9162, 0.8879, 0.8879, 0.8628, 0.7899, 0.7619],
    "dvd": [0.9169, 0.8964, 0.8964, 0.8502, 0.7996, 0.7836],
    "electronics": [0.8878, 0.8621, 0.8621, 0.8221, 0.7821, 0.7856],
    "kitchen": [0.9106, 0.8964, 0.8964, 0.8893, 0.8157, 0.8136],
    "Turkish movies": [0.9112, 0.8883, 0.8883, 0.8864, 0.8447, 0.8248],
}
# Our copy mixes their four Turkish product domains, so it stands beside their mean.
QER_TURKISH_PRODUCTS = [
    [0.9136, 0.8671, 0.8671, 0.8650, 0.8129, 0.7957],
    [0.8996, 0.8551, 0.8564, 0.8567, 0.8337, 0.8155],
    [0.9150, 0.8864, 0.8864, 0.8771, 0.8506, 0.8317],
    [0.8790, 0.8378, 0.8378, 0.8314, 0.8017, 0.7762],
]
# Ong, Goh and Xu, tables I and II: accuracy in percent with 10, 20, ... 100 terms.
SAIG_PUBLISHED = {
    ("products", "nb", "ig"): [61.6, 55.6, 56.9, 56.1, 65.4, 66.0, 65.2, 71.3, 67.4, 65.8],
    ("products", "svm", "ig"): [68.9, 70.7, 72.8, 74.6, 77.0, 78.3, 78.5, 79.0, 78.6, 80.1],
    ("products", "knn", "ig"): [65.7, 65.8, 67.0, 70.4, 70.4, 72.5, 72.5, 72.8, 72.0, 74.6],
    ("products", "nb", "saig"): [58.2, 54.7, 52.2, 55.0, 56.3, 75.7, 73.0, 61.3, 67.4, 75.1],
    ("products", "svm", "saig"): [78.3, 78.7, 79.5, 79.9, 82.4, 83.5, 84.9, 86.2, 86.1, 85.7],
    ("products", "knn", "saig"): [74.6, 75.0, 75.2, 75.3, 74.8, 74.4, 73.6, 75.4, 73.6, 74.6],
    ("movies, 748", "nb", "ig"): [50.6, 50.1, 52.9, 58.9, 59.8, 60.5, 58.2, 56.7, 53.3, 49.1],
    ("movies, 748", "svm", "ig"): [48.4, 55.4, 56.7, 55.2, 55.5, 62.7, 61.8, 66.0, 65.4, 66.6],
    ("movies, 748", "knn", "ig"): [44.1, 54.6, 57.2, 57.5, 52.4, 56.2, 54.0, 57.4, 53.5, 57.1],
    ("movies, 748", "nb", "saig"): [60.0, 47.7, 45.8, 46.7, 46.4, 47.5, 45.5, 45.6, 46.6, 46.6],
    ("movies, 748", "svm", "saig"): [51.9, 58.7, 63.5, 65.8, 65.9, 67.9, 65.5, 66.0, 66.4, 62.0],
    ("movies, 748", "knn", "saig"): [55.5, 61.6, 67.5, 65.5, 68.2, 68.2, 57.4, 64.9, 65.1, 62.1],
}


def first_of_each_class(corpus, size):
    """The papers' own samples are not known."""
    seen, texts, labels = Counter(), [], []
    for text, label in corpus:
        seen[label] += 1
        if seen[label] <= size:
            texts.append(text)
            labels.append(label)
    return texts, labels


def amazon(data, domain, size):
    corpus = sf.read(data / "blitzer" / domain / "*.review", label="rating")
    return first_of_each_class(corpus.relabel({"neg": [1, 2], "pos": [4, 5]}), size)


def qer(data, classifiers):
    datasets = {
        "movies": sf.read(data / "polarity2"),
        **{name: amazon(data, name, 700) for name in ("books", "dvd", "electronics", "kitchen")},
        "Turkish movies": first_of_each_class(sf.read(data / "turkish_movie" / "*"), 1000),
        "Turkish products": first_of_each_class(
            sf.read(data / "turkish_products" / "train_data.csv", text=0, label=1), 700
        ),
    }
    results = sf.evaluate(
        datasets,
        methods=["qer", "ig", "chi2", "dfd", "ocfs", "saig"],
        k=[*range(500, 3001, 500), "all"],
        classifiers=classifiers or ["nb", "svm", "lr", "tree"],
        selection="both",
        analyzer={x: sf.Analyzer("qer", language="tr" if "Turk" in x else "en") for x in datasets},
        progress=True,
    )
    published = pd.DataFrame.from_dict(QER_PUBLISHED, orient="index", columns=QER_METHODS)
    published.loc["Turkish products"] = pd.DataFrame(QER_TURKISH_PRODUCTS).mean().to_numpy()
    published = published.reset_index(names="dataset").assign(selection="published")
    table = pd.concat([published, results.by_dataset()[::-1]])
    table = table.sort_values("dataset", key=lambda x: x.map([*datasets].index), kind="stable")
    return results, table[results.by_dataset().columns]


def saig(data, classifiers):
    sentences = data / "uci_sentences"
    with (sentences / "imdb_labelled.txt").open(encoding="utf-8", newline="") as lines:
        # Taking stray quotes for real ones joins the 1,000 sentences into the paper's 748.
        joined = list(zip(*csv.reader(lines, delimiter="\t"), strict=True))
    datasets = {
        "products": amazon(data, "kitchen", 309),
        "movies, 748": joined,
        "movies": sf.read(sentences / "imdb_labelled.txt"),
        "phones": sf.read(sentences / "amazon_cells_labelled.txt"),
        "restaurants": sf.read(sentences / "yelp_labelled.txt"),
    }
    results = sf.evaluate(
        datasets,
        methods=["saig", "ig", "df"],
        k=range(10, 101, 10),
        classifiers=classifiers or ["nb", "svm", "knn"],
        selection="both",
        analyzer="saig",
        progress=True,
    )
    keys = ["dataset", "classifier"]
    published = pd.DataFrame(SAIG_PUBLISHED).mean().rename_axis([*keys, "method"]).unstack() / 100
    means = results.means().groupby([*keys, "selection", "method"], sort=False)["accuracy"].mean()
    ours = means.unstack("method").unstack("selection")
    table = pd.DataFrame(
        {f"published {method}": published[method].reindex(ours.index) for method in ("saig", "ig")}
        | {f"{how} {x}": ours[x, how] for how in ("corpus", "fold") for x in ("saig", "ig", "df")}
    )
    return results, table


PAPERS = {
    "qer": (qer, "QER: the accuracy of each method over 500 to 3,000 terms and all classifiers"),
    "saig": (saig, "SAIG: the mean accuracy over 10, 20, ... 100 terms"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--paper", choices=PAPERS, help="only this one")
    parser.add_argument("--classifiers", nargs="+", help="only these")
    parser.add_argument(
        "--output", type=Path, help="a folder for every fold's figures and a report"
    )
    options = parser.parse_args()
    if "SENTISEL_DATA" not in os.environ:
        parser.error("set SENTISEL_DATA to the folder of real corpora")
    for name in [options.paper] if options.paper else PAPERS:
        rerun, title = PAPERS[name]
        results, table = rerun(Path(os.environ["SENTISEL_DATA"]), options.classifiers)
        print(f"## {title}\n\n{results.to_markdown(table=table)}")
        print(results.to_markdown(table="datasets"), flush=True)
        if options.output:
            options.output.mkdir(parents=True, exist_ok=True)
            results.to_csv(options.output / f"{name}.csv")
            results.to_html(options.output / f"{name}.html")


if __name__ == "__main__":
    main()
